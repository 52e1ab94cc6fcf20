/* The layout by character in vectors: decode, keep one code point for each character, and look it up. */

/* The low and the high byte of a code point, and its plane. */
typedef struct {
    Bytes low, high, plane;
} Decoded;

/* Decodes the character that would begin at each byte. Its bits fall into the same fields at any length:
 *
 *                  top       middle     last                   plane     high      low
 *                                       0fffffff                                   0fffffff
 *                            110ddddd   10ffffff                         00000ddd  ddffffff
 *                  1110cccc  10dddddd   10ffffff                         ccccdddd  ddffffff
 *        11110aaa  10bbcccc  10dddddd   10ffffff               000aaabb  ccccdddd  ddffffff
 *
 * Taking a lead byte's excess over its prefix both strips the prefix and gives 0 for a shorter character. */
INLINE Decoded decode(const Bytes from[4], bool may_have_four) {
    Bytes has_three = is_at_least(from[0], 0xE0), plane = {0};
    Bytes top = excess(from[0], all_of[0xE0]);
    Bytes middle = choose(has_three, from[1], excess(from[0], all_of[0xC0]));
    Bytes last = choose(has_three, from[2], choose(from[0], from[1], from[0]));
    if (may_have_four) {
        Bytes has_four = is_at_least(from[0], 0xF0);
        top = choose(has_four, from[1] & all_of[0x0F], top);
        middle = choose(has_four, from[2], middle);
        last = choose(has_four, from[3], last);
        plane = choose(has_four, bits_up(from[0], 2, 0x1C) | bits_down(from[1], 4, 0x03), plane);
    }
    return (Decoded){bits_up(middle, 6, 0xC0) | (last & all_of[0x7F]),
                     (Bytes)((Shorts)top << 4) | bits_down(middle, 2, 0x0F),
                     minimum(plane, all_of[CODE_POINTS / 0x10000 - 1])};
}

/* By the longest character that a block holds. Blocks of one kind get their classes together. */
typedef enum { ASCII, UP_TO_THREE_BYTES, FOUR_BYTES } Kind;

INLINE Kind kind_of(Row bytes) {
    Row has_four;
    FOR_PARTS (part) has_four.part[part] = is_at_least(bytes.part[part], 0xF0);
    return is_ascii(bytes) ? ASCII : is_ascii(has_four) ? UP_TO_THREE_BYTES : FOUR_BYTES;
}

INLINE uint64_t leads_of(Row bytes) {
    FOR_PARTS (part) bytes.part[part] = (Bytes)((SignedBytes)bytes.part[part] > (SignedBytes)all_of[0xBF]);
    return top_bits_of_row(bytes);
}

/* Appends the characters of the block at `*block`, and of those that follow it before `stop` and are of its
 * kind. Moves `*block` past them. ASCII gets its classes at once, and other kinds get code points. */
INLINE size_t append_blocks(const Tables *tables, Kind kind, const uint8_t **block, const uint8_t *stop,
                            size_t offset, Tile *tile, size_t slot) {
    uint16_t *end = tile->offsets + slot;
    Shorts offsets = short_places + (uint16_t)offset;
    const uint8_t *at = *block;
    do {
        Row bytes = load_row(at);
        uint64_t leads = leads_of(bytes);
        if (kind == ASCII) store_row(tile->classes + (end - tile->offsets), classes_if_ascii(tables, bytes));
        FOR_PARTS (part) {
            const uint8_t *own = at + part * WIDTH;
            Bytes from[] = {bytes.part[part], load_bytes(own + 1), load_bytes(own + 2), load_bytes(own + 3)};
            Decoded decoded = decode(from, kind == FOUR_BYTES);
            Shorts low_bits[2], planes[2];
            join_bytes(decoded.low, decoded.high, low_bits);
            join_bytes(decoded.plane, (Bytes){0}, planes);
            UNROLL(2)
            for (size_t half = 0; half < 2; half++, offsets += vector_length) {
                Shorts values[] = {
                    [OFFSETS] = offsets, [CODE_POINTS_LOW] = low_bits[half], [PLANES] = planes[half]};
                if (kind == ASCII) end = (uint16_t *)memcpy(end, &offsets, sizeof offsets) + SHORTS;
                else end = append_selected(leads, 2 * part + half, kind == FOUR_BYTES ? 3 : 2, values, end);
            }
        }
        at += BLOCK;
    } while (at < stop && kind_of(load_row(at)) == kind);
    *block = at;
    return (size_t)(end - tile->offsets);
}

/* Gives classes to the slots that `append_blocks` has filled. One load a character costs the same in every
 * script. Only lookups as wide as a page of code points beat it. */
static TARGET __attribute__((noinline)) void classify_decoded(const Tables *tables, Kind kind, Tile *tile,
                                                              size_t from, size_t to) {
    const uint8_t *class_of = tables->map.class_of;
    const uint16_t *code = tile->streams[CODE_POINTS_LOW] + from, *plane = tile->streams[PLANES] + from;
    uint8_t *slot = tile->classes + from, *stop = tile->classes + to;
#if WIDE_LOOKUPS
    if (kind == UP_TO_THREE_BYTES && to - from >= FEWEST_PAGED_SLOTS) {
        classify_by_pages(tables, tile, from, to);
        return;
    }
#endif
    if (kind == FOUR_BYTES) {
        UNROLL(4)
        for (; slot < stop; slot++) *slot = class_of[(size_t)*plane++ << 16 | *code++];
    } else {
        /* Whole steps may pass the end, so what lies there must be some code point. */
        enum { STEP = 16 };
        memset(tile->streams[CODE_POINTS_LOW] + to, 0, STEP * sizeof *code);
        for (; slot < stop; slot += STEP, code += STEP) {
            UNROLL(16)
            for (size_t i = 0; i < STEP; i++) slot[i] = class_of[code[i]];
            /* Keeps the two pointers apart. A store with no index register has a port of its own on Intel. */
            OPAQUE(slot);
            OPAQUE(code);
        }
    }
}

static TARGET void classify_by_character(const Tables *tables, Text text, size_t len, Tile *tile) {
    enum { OVERREAD = 3 };
    size_t slot = tile->slots, first_of_kind = slot;
    size_t in_place = smaller(len, text.len - smaller(text.len, BLOCK + OVERREAD - 1));
    Kind last_kind = ASCII;
    uint8_t padded[2 * BLOCK];
    for (size_t at = 0; at < len;) {
        const uint8_t *first = text.bytes + at, *stop = text.bytes + in_place;
        if (at >= in_place) {
            store_row(padded, load_block(text, at));
            store_row(padded + BLOCK, text.len - at > BLOCK ? load_block(text, at + BLOCK) : row_of(0));
            first = stop = padded;
        }
        const uint8_t *block = first;
        Kind kind = kind_of(load_row(block));
        if (kind != last_kind) {
            if (last_kind != ASCII) classify_decoded(tables, last_kind, tile, first_of_kind, slot);
            last_kind = kind;
            first_of_kind = slot;
        }
        slot = kind == ASCII        ? append_blocks(tables, ASCII, &block, stop, at, tile, slot)
               : kind == FOUR_BYTES ? append_blocks(tables, FOUR_BYTES, &block, stop, at, tile, slot)
                                    : append_blocks(tables, UP_TO_THREE_BYTES, &block, stop, at, tile, slot);
        at += (size_t)(block - first);
        /* The last block is taken whole, and what begins past the end is then given back. */
        if (at > len) slot -= count_of(leads_of(load_row(block - BLOCK)) >> len % BLOCK);
    }
    if (last_kind != ASCII) classify_decoded(tables, last_kind, tile, first_of_kind, slot);
    tile->slots = slot;
}
