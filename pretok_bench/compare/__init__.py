"""Noise, drift and the gate. No text is made here."""
