/* From text to the keys of script.h, and to a bit for each character that needs a slot. */

enum { KEYED_BLOCKS = 16 };

typedef struct {
    Row keys[KEYED_BLOCKS]; /* each at its character's first byte */
    uint64_t kept[KEYED_BLOCKS];
} Keyed;

typedef struct {
    Bytes base, from, stop;
} WideRanges;

INLINE WideRanges widened(const Ranges *ranges) {
    return (WideRanges){all_of[ranges->base], load_segments(ranges->from, 0), load_segments(ranges->stop, 0)};
}

INLINE Mask is_in_ranges(WideRanges ranges, Bytes picks, Bytes bytes) {
    picks ^= ranges.base;
    return is_greater(look_up_or_zero(ranges.from, picks), bytes) ^
           is_greater(look_up_or_zero(ranges.stop, picks), bytes);
}

/* The characters of `members` that follow another. The carry of a sum runs through a character's later bytes
 * to the first byte of the next. From left to right, for "да да":
 *
 *     leads                      1 0 1 0 1 1 0 1 0
 *     members                    1 0 1 0 0 1 0 1 0
 *     (members << 1) + ~leads    0 0 1 0 1 0 0 1 0
 *     ... & members              0 0 1 0 0 0 0 1 0 */
INLINE uint64_t repeats_among(uint64_t members, uint64_t leads) {
    return members & ((members << 1) + ~leads);
}

/* The flags are constants, so that a script pays only for the tests that it uses. */
INLINE bool make_keys_with(bool has_ranges, bool has_deep_ranges, bool has_rows, const Script *script,
                           const uint8_t *text, size_t blocks, Keyed *keyed) {
    WideRanges ranges = widened(&script->ranges[0]), deep_ranges = widened(&script->ranges[1]);
    Bytes deep_lead = all_of[script->deep_lead];
    Bytes row_leads[] = {all_of[script->row_leads[0]], all_of[script->row_leads[1]]};
    Bytes row_bytes[] = {all_of[script->row_bytes[0]], all_of[script->row_bytes[1]]};
    size_t row_length = script->row_length, characters = 0, slots = 0, misses = 0;
    uint64_t repeatable = script->is_repeatable ? ~0ull : 0;
    for (size_t block = 0; block < blocks; block++, text += BLOCK) {
        uint64_t leads = 0, members = 0, missed = 0;
        __builtin_prefetch((const void *)((uintptr_t)text + KEYED_BLOCKS * BLOCK));
        FOR_PARTS (part) {
            const uint8_t *at = text + part * WIDTH;
            Bytes first = load_bytes(at), second = load_bytes(at + 1);
            Bytes keys = choose(first, all_of[MISS], excess(first, all_of[1]));
            if (has_rows) {
                Bytes row_byte = load_bytes(at + row_length - 2);
                Bytes in_second_row = load_bytes(at + row_length - 1) | all_of[FIRST_ROW_KEY + ROW];
                keys = where(is_equal(first, row_leads[0]) & is_equal(row_byte, row_bytes[0]),
                             in_second_row ^ all_of[ROW], keys);
                keys = where(is_equal(first, row_leads[1]) & is_equal(row_byte, row_bytes[1]), in_second_row,
                             keys);
            }
            Mask is_member = {0};
            if (has_ranges) is_member = is_in_ranges(ranges, first, second);
            if (has_deep_ranges)
                is_member |=
                    is_equal(first, deep_lead) & is_in_ranges(deep_ranges, second, load_bytes(at + 2));
            if (has_ranges || has_deep_ranges) {
                keys = where(is_member, all_of[RANGE_KEY], keys);
                members |= bits_of(is_member) << part * WIDTH;
            }
            keyed->keys[block].part[part] = keys;
            leads |= bits_of(is_greater(first, all_of[0xBF])) << part * WIDTH;
            missed |= bits_of(is_equal(keys, all_of[MISS])) << part * WIDTH;
        }
        uint64_t kept = leads & ~repeats_among(members & repeatable, leads);
        keyed->kept[block] = kept;
        characters += count_of(leads);
        slots += count_of(kept);
        misses += count_of(missed & leads);
    }
    /* As measured, in units of the cost of a slot. Blocks of ASCII need no decoding either. */
    size_t cost = slots + 3 * misses + 3 * blocks, cost_of_decoding = characters + characters / 4;
    return cost <= cost_of_decoding && characters <= blocks * (BLOCK - 8);
}

/* Returns false if decoding these blocks would serve better. Reads two bytes past them. */
static TARGET __attribute__((noinline)) bool make_keys(const Script *script, const uint8_t *text,
                                                       size_t blocks, Keyed *keyed) {
#define MAKE_KEYS(ranges, deep_ranges)                                                                       \
    (script->row_length ? make_keys_with(ranges, deep_ranges, true, script, text, blocks, keyed)             \
                        : make_keys_with(ranges, deep_ranges, false, script, text, blocks, keyed))
    if (script->ranges[0].base)
        return script->ranges[1].base ? MAKE_KEYS(true, true) : MAKE_KEYS(true, false);
    return script->ranges[1].base ? MAKE_KEYS(false, true) : MAKE_KEYS(false, false);
#undef MAKE_KEYS
}
