/* Plain C that every instruction set shares, compiled for the TARGET of the file that includes it. */

/* For a character of up to three bytes, and reads three. A branch on the length would mispredict at every
 * word, so a shorter character gets a page in which the third byte makes no difference. */
INLINE uint8_t short_class_at(ClassMap map, const uint8_t *at) {
    uint16_t first_two;
    memcpy(&first_two, at, sizeof first_two);
    return map.class_of[map.page_of[__builtin_bswap16(first_two)] + (uint32_t)at[2]];
}

/* For any character, and reads four bytes. */
INLINE uint8_t inner_class_at(ClassMap map, const uint8_t *at) {
    if (!RARELY(at[0] >= 0xF0)) return short_class_at(map, at);
    uint32_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    bytes = __builtin_bswap32(bytes); /* 11110aaa 10bbbbbb 10cccccc 10dddddd */
    uint32_t pairs =
        (bytes >> 2 & 0x01C00FC0) | (bytes & 0x003F003F); /* 0000000a aabbbbbb 0000cccc ccdddddd */
    return map.class_of[smaller((pairs >> 16 << 12) | (pairs & 0xFFF), CODE_POINTS - 1)];
}

static TARGET __attribute__((noinline)) uint8_t last_class_at(ClassMap map, Text text, size_t at) {
    uint8_t padded[4] = {0};
    return inner_class_at(map, memcpy(padded, text.bytes + at, text.len - at));
}

INLINE uint8_t class_at(ClassMap map, Text text, size_t at) {
    return RARELY(at + 4 > text.len) ? last_class_at(map, text, at) : inner_class_at(map, text.bytes + at);
}

static TARGET void write_any_pairs(const uint16_t *restrict starts, const uint16_t *restrict ends,
                                   size_t count, uint32_t base, uint32_t *restrict pairs) {
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = base + starts[i];
        pairs[2 * i + 1] = base + ends[i];
    }
}
