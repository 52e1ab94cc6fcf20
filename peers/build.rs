//! Hands the rivals' pinned versions and the compiler's target to the code, which reports them.

use std::env;

fn main() {
    for line in include_str!("Cargo.toml").lines() {
        if let Some((name, version)) = line.split_once(" = \"=") {
            println!("cargo::rustc-env={name}-version={}", version.trim_end_matches('"'));
        }
    }
    // RUSTFLAGS in the environment replaces the flags of .cargo/config.toml.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let cpu = flags.split('\x1f').filter_map(|flag| flag.split_once("target-cpu=")).next_back();
    println!("cargo::rustc-env=target-cpu={}", cpu.map_or("generic", |(_, name)| name));
    println!("cargo::rerun-if-changed=Cargo.toml");
}
