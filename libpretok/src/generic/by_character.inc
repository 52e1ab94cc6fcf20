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
    Bytes last = choose(has_three, from[2], from[1]);
    if (may_have_four) {
        Bytes has_four = is_at_least(from[0], 0xF0);
        top = choose(has_four, from[1] & all_of[0x0F], top);
        middle = choose(has_four, from[2], middle);
        last = choose(has_four, from[3], last);
        plane = choose(has_four, bits_up(from[0], 2, 0x1C) | bits_down(from[1], 4, 0x03), plane);
    }
    return (Decoded){choose(from[0], bits_up(middle, 6, 0xC0) | (last & all_of[0x3F]), from[0]),
                     (Bytes)((Shorts)top << 4) | bits_down(middle, 2, 0x0F),
                     minimum(plane, all_of[CODE_POINTS / 0x10000 - 1])};
}

/* The same for one character, also if it is invalid. So no split depends on which of the two has run. */
INLINE size_t decode_one(const uint8_t *at) {
    size_t two = (size_t)(at[0] & 0x1F) << 6 | (at[1] & 0x3F), three = (two << 6 | (at[2] & 0x3F)) & 0xFFFF;
    if (RARELY(at[0] >= 0xF0))
        return smaller(three >> 10 & 0x1F, CODE_POINTS / 0x10000 - 1) << 16 | (three & 0x3FF) << 6 |
               (at[3] & 0x3F);
    size_t beyond_ascii = at[0] >= 0xE0 ? three : two;
    OPAQUE(beyond_ascii); /* else GCC branches */
    return at[0] < 0x80 ? at[0] : beyond_ascii;
}

/* By the longest character that a block holds. Blocks of one kind get their classes together. */
typedef enum { ASCII, UP_TO_THREE_BYTES, FOUR_BYTES } Kind;

INLINE Kind kind_of(Row bytes) {
    Row has_four;
    FOR_PARTS (part) has_four.part[part] = is_at_least(bytes.part[part], 0xF0);
    return is_ascii(bytes) ? ASCII : is_ascii(has_four) ? UP_TO_THREE_BYTES : FOUR_BYTES;
}

INLINE uint64_t leads_of(Row bytes) {
    uint64_t leads = 0;
    FOR_PARTS (part) leads |= bits_of(is_greater(bytes.part[part], all_of[0xBF])) << part * WIDTH;
    return leads;
}

/* How far classify has come. */
typedef struct {
    size_t slot;
    size_t at;           /* the offset of the next block */
    uint64_t last_leads; /* a bit for each slot that the block before has taken */
} Progress;

/* Appends the characters of `block`, and of those after it that begin before `stop` and are of its kind.
 * ASCII gets its classes at once, and other kinds get code points. */
INLINE Progress append_blocks(const Tables *tables, Kind kind, const uint8_t *block, const uint8_t *stop,
                              Tile *tile, Progress before) {
    uint16_t *end = tile->offsets + before.slot;
    Shorts offsets = short_places + (uint16_t)before.at;
    const uint8_t *at = block;
    uint64_t leads;
    do {
        Row bytes = load_row(at);
        leads = kind == ASCII ? ~0ull : leads_of(bytes);
        if (kind == ASCII) store_row(tile->classes + (end - tile->offsets), classes_if_ascii(tables, bytes));
        FOR_PARTS (part) {
            const uint8_t *own = at + part * WIDTH;
            Bytes from[] = {bytes.part[part], load_bytes(own + 1), load_bytes(own + 2), load_bytes(own + 3)};
            Decoded decoded = decode(from, kind == FOUR_BYTES);
            Shorts codes[2], planes[2];
            join_bytes(decoded.low, decoded.high, codes);
            join_bytes(decoded.plane, (Bytes){0}, planes);
            UNROLL(2)
            for (size_t half = 0; half < 2; half++, offsets += vector_length) {
                Shorts values[] = {
                    [OFFSETS] = offsets, [CODE_POINTS_LOW] = codes[half], [PLANES] = planes[half]};
                if (kind == ASCII) end = (uint16_t *)memcpy(end, &offsets, sizeof offsets) + SHORTS;
                else end = append_selected(leads, 2 * part + half, kind == FOUR_BYTES ? 3 : 2, values, end);
            }
        }
        at += BLOCK;
    } while (at < stop && kind_of(load_row(at)) == kind);
    return (Progress){(size_t)(end - tile->offsets), before.at + (size_t)(at - block), leads};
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
        enum { STEP = 16 }; /* the last may pass the end, where any short does as a code point */
        for (; slot < stop; slot += STEP, code += STEP) {
            UNROLL(16)
            for (size_t i = 0; i < STEP; i++) slot[i] = class_of[code[i]];
            /* Keeps the two pointers apart. A store with no index register has a port of its own on Intel. */
            OPAQUE(slot);
            OPAQUE(code);
        }
    }
}

static TARGET void classify_by_character(const Tables *tables, Text text, size_t from, size_t len,
                                         Tile *tile) {
    enum { OVERREAD = 3 };
    size_t in_place = smaller(len, text.len - smaller(text.len, BLOCK + OVERREAD - 1));
    size_t first_of_kind = tile->slots;
    Kind last_kind = ASCII;
    Progress done = {.slot = tile->slots, .at = from};
    uint8_t padded[2 * BLOCK];
    while (done.at < len) {
        const uint8_t *block = text.bytes + done.at, *stop = text.bytes + in_place;
        if (done.at >= in_place) {
            store_row(padded, load_block(text, done.at));
            store_row(padded + BLOCK,
                      text.len - done.at > BLOCK ? load_block(text, done.at + BLOCK) : row_of(0));
            block = stop = padded;
        }
        Kind kind = kind_of(load_row(block));
        if (kind != last_kind) {
            if (last_kind != ASCII) classify_decoded(tables, last_kind, tile, first_of_kind, done.slot);
            last_kind = kind;
            first_of_kind = done.slot;
        }
        if (kind == ASCII) done = append_blocks(tables, ASCII, block, stop, tile, done);
        else if (kind == FOUR_BYTES) done = append_blocks(tables, FOUR_BYTES, block, stop, tile, done);
        else done = append_blocks(tables, UP_TO_THREE_BYTES, block, stop, tile, done);
    }
    /* The last block was taken whole, so what begins past the end is given back. */
    tile->slots = done.slot - (done.at > len ? count_of(done.last_leads >> len % BLOCK) : 0);
    if (last_kind != ASCII) classify_decoded(tables, last_kind, tile, first_of_kind, tile->slots);
}
