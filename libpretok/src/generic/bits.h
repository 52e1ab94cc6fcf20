/* Tables by a byte of eight bits, for instruction sets that cannot compress a vector. */
#ifndef PRETOK_BITS_H
#define PRETOK_BITS_H

#include "../common.h"

/* For 0b00100110: the places 1 2 5; the byte shuffle 2 3 4 5 10 11, which moves the shorts at those places to
 * the front; and their size, 6 bytes. Each includer has its own copy. */
static struct {
    alignas(16) uint16_t places[256][8], selectors[256][8];
    size_t sizes[256];
} octets;

AT_LOAD static void fill_octets(void) {
    for (unsigned bits = 0; bits < 256; bits++)
        for (uint16_t place = 0, count = 0; place < 8; place++)
            if (bits >> place & 1) {
                octets.places[bits][count] = place;
                octets.selectors[bits][count++] = (uint16_t)(0x0100 + 0x0202 * place);
                octets.sizes[bits] = count * sizeof(uint16_t);
            }
}

/* Twice its value, which an address can scale to either kind of entry. */
static inline size_t key_of_octet(size_t octet) {
    size_t key = 2 * octet;
    OPAQUE(key);
    return key;
}

/* The same for one byte of `bits`, in two instructions. */
static inline size_t octet_key(uint64_t bits, size_t byte) {
    size_t turn = (8 * byte + 63) % 64, key = (bits >> turn | bits << (64 - turn)) & 0x1FE;
    OPAQUE(key);
    return key;
}

static inline const void *places_for(size_t key) { return (const char *)octets.places + 8 * key; }
static inline const void *selector_for(size_t key) { return (const char *)octets.selectors + 8 * key; }

static inline uint16_t *past_selected(uint16_t *destination, size_t key) {
    size_t size;
    memcpy(&size, (const char *)octets.sizes + sizeof size / 2 * key, sizeof size);
    destination = (uint16_t *)((char *)destination + size);
    OPAQUE(destination);
    return destination;
}

#endif
