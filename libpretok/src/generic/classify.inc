/* Bytes to one class and one offset for each character, and bits back to offsets. */

static const uint16_t counting[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                      16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

INLINE uint32_t bits_for_vector(uint64_t bits, size_t vector) {
    return (uint32_t)(bits >> (vector * SHORTS) & ((1ull << SHORTS) - 1));
}

/* The code point of the character of up to three bytes that would begin at each byte. */
INLINE void decode(const uint8_t *text, Shorts code_points[2]) {
    Bytes first = load_bytes(text), second = load_bytes(text + 1), third = load_bytes(text + 2);
    Bytes is_long = (Bytes)((SignedBytes)first < 0), has_three = is_above(first, (int8_t)0xDF);
    Bytes middle = choose(has_three, second, first), last = choose(has_three, third, second);
    /* Shifting shorts and masking is cheaper than shifting bytes. */
    Bytes low = ((Bytes)((Shorts)middle << 6) & all_of[0xC0]) | (last & all_of[0x3F]);
    Bytes high = ((Bytes)((Shorts)first << 4) & all_of[0xF0] & has_three) |
                 ((Bytes)((Shorts)middle >> 2) & all_of[0x0F]);
    join_bytes(choose(is_long, low, first), high & is_long, code_points);
}

/* Appends the code point and the offset of each character whose bit is set in `leads`. */
INLINE void gather_code_points(const uint8_t *block, uint64_t leads, Shorts offsets, Tile *tile,
                               size_t chars) {
    FOR_PARTS (part) {
        Shorts code_points[2];
        decode(block + part * WIDTH, code_points);
        UNROLL(16)
        for (size_t half = 0; half < 2; half++, offsets += SHORTS) {
            uint32_t bits = bits_for_vector(leads, 2 * part + half);
            store_selected(bits, 2, (Shorts[]){code_points[half], offsets},
                           (uint16_t *[]){tile->scratch.code_points + chars, tile->offsets + chars});
            chars += (size_t)__builtin_popcount(bits);
        }
    }
}

/* One load a character costs the same in every script, which shuffles over pages of code points do not. */
INLINE void classify_code_points(const uint8_t *restrict class_of, Tile *tile, size_t from, size_t to) {
    UNROLL(8)
    for (size_t i = from; i < to; i++) tile->classes[i] = class_of[tile->scratch.code_points[i]];
}

static TARGET void classify(const Tables *tables, const uint8_t *text, size_t len, size_t readable,
                            Tile *tile) {
    enum { BLOCK = LANES, OVERREAD = 3 };
    size_t chars = tile->chars, classified = chars;
    Shorts offsets = load_shorts(counting);
    uint8_t padded[BLOCK + OVERREAD];
    for (size_t at = 0; at < len; at += BLOCK, offsets += BLOCK) {
        const uint8_t *block = text + at;
        if (at + sizeof padded > readable) {
            memset(padded, 0, sizeof padded);
            block = memcpy(padded, block, readable - at);
        }
        size_t size = smaller(BLOCK, len - at);
        uint64_t wanted = ~0ull >> (BLOCK - size);
        Row bytes = load_row(block);
        if (!(top_bits_of_row(bytes) & wanted)) {
            classify_code_points(tables->class_of, tile, classified, chars);
            store_row(tile->classes + chars, look_up(&tables->ascii_classes, 128, bytes));
            UNROLL(16)
            for (size_t first = 0; first < BLOCK; first += SHORTS) {
                Shorts moved = offsets + (uint16_t)first;
                memcpy(tile->offsets + chars + first, &moved, sizeof moved);
            }
            classified = chars += size;
            continue;
        }

        Row is_lead, has_four;
        FOR_PARTS (part) {
            is_lead.part[part] = is_above(bytes.part[part], (int8_t)0xBF);
            has_four.part[part] = is_above(bytes.part[part], (int8_t)0xEF) & bytes.part[part];
        }
        uint64_t leads = top_bits_of_row(is_lead) & wanted;
        gather_code_points(block, leads, offsets, tile, chars);
        size_t first = chars;
        chars += (size_t)__builtin_popcountll(leads);

        uint64_t beyond_16_bits = top_bits_of_row(has_four) & wanted;
        if (__builtin_expect(beyond_16_bits != 0, 0)) {
            classify_code_points(tables->class_of, tile, classified, chars);
            classified = chars;
            for (; beyond_16_bits; beyond_16_bits &= beyond_16_bits - 1) {
                int byte = __builtin_ctzll(beyond_16_bits);
                size_t rank = (size_t)__builtin_popcountll(leads & ((1ull << byte) - 1));
                tile->classes[first + rank] = tables->class_of[decode_four_bytes(block + byte)];
            }
        }
    }
    classify_code_points(tables->class_of, tile, classified, chars);
    tile->chars = chars;
}

static TARGET size_t select_values(const uint16_t *values, const uint64_t *bits, size_t words,
                                   uint16_t *selected) {
    size_t count = 0;
    for (size_t word = 0; word < words; word++) {
        uint64_t word_bits = bits[word];
        UNROLL(16)
        for (size_t vector = 0; vector < 64 / SHORTS; vector++, values += SHORTS) {
            uint32_t own = bits_for_vector(word_bits, vector);
            store_selected(own, 1, (Shorts[]){load_shorts(values)}, (uint16_t *[]){selected + count});
            count += (size_t)__builtin_popcount(own);
        }
    }
    return count;
}
