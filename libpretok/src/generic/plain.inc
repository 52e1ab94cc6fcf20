/* Plain loops that the compiler vectorises by itself, for the TARGET of the file that includes them. */

INLINE uint8_t highest_byte(const uint8_t *bytes, size_t len) {
    uint8_t highest = 0;
    for (size_t i = 0; i < len; i++) highest = bytes[i] > highest ? bytes[i] : highest;
    return highest;
}

static TARGET void write_any_pairs(const uint16_t *restrict starts, const uint16_t *restrict ends,
                                   size_t count, uint32_t base, uint32_t *restrict pairs) {
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = base + starts[i];
        pairs[2 * i + 1] = base + ends[i];
    }
}
