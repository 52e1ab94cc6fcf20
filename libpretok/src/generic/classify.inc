/* From bytes to a class in each slot. tile.h shows the two layouts. */

INLINE bool is_ascii(Row bytes) {
    Bytes any = {0};
    FOR_PARTS (part) any |= bytes.part[part];
    return !top_bits(any);
}

INLINE bool is_ascii_stretch(const uint8_t *bytes) {
    Bytes any = {0};
    UNROLL(32)
    for (size_t i = 0; i < STRETCH; i += WIDTH) any |= load_bytes(bytes + i);
    return !top_bits(any);
}

/* A narrow lookup costs by its size, and classes of four bits halve that. */
INLINE bool has_small_classes(const Tables *tables) { return !WIDE_LOOKUPS && tables->reset_class <= 16; }

/* Junk for other bytes. */
INLINE Row classes_if_ascii(const Tables *tables, bool are_small, Row bytes) {
    if (!are_small) return look_up(&tables->ascii_classes, 128, bytes);
    Row pairs;
    FOR_PARTS (part) pairs.part[part] = bytes.part[part] & all_of[0x3F];
    pairs = look_up(&tables->ascii_nibbles, 64, pairs);
    FOR_PARTS (part) {
        Bytes bit_6 = bytes.part[part] + bytes.part[part], pair = pairs.part[part];
        pairs.part[part] = choose(bit_6, (Bytes)((Shorts)pair >> 4), pair) & all_of[0x0F];
    }
    return pairs;
}

/* By byte. */

/* Judged on a few blocks: a wrong guess only costs time. */
INLINE bool is_mostly_ascii(const uint8_t *text, size_t len) {
    size_t others = 0, blocks = 0;
    for (size_t at = 0; at + BLOCK <= len; at += len / 8, blocks++)
        others += count_of(top_bits_of_row(load_row(text + at)));
    return others <= blocks * MOST_SKIPPED_BYTES;
}

/* A loop over each block's characters would mispredict its end in every block. So each pass takes one
 * character from every block, and lists again those that have more. */
INLINE void classify_pending(const Tables *tables, Text text, size_t count, Tile *tile) {
    Pending *pending = tile->pending;
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            Pending block = pending[i];
            size_t at = block.at + (size_t)__builtin_ctzll(block.unclassified);
            tile->classes[at] = class_at(tables, text.bytes + at, text.bytes + text.len);
            block.unclassified &= block.unclassified - 1;
            pending[kept] = block;
            kept += block.unclassified != 0;
        }
        count = kept;
    }
}

/* Looks every block of text[at, stop) up as ASCII, and lists without a branch those that are not. */
INLINE size_t classify_with_skips(const Tables *tables, bool are_small, Text text, size_t at, size_t stop,
                                  Tile *tile, size_t pending) {
    for (; at < stop; at += BLOCK) {
        Row bytes = load_block(text, at), classes = classes_if_ascii(tables, are_small, bytes), leads;
        FOR_PARTS (part) {
            classes.part[part] |= (Bytes)((SignedBytes)bytes.part[part] < 0);
            leads.part[part] = is_at_least(bytes.part[part], 0xC0);
        }
        store_row(tile->classes + at, classes);
        uint64_t unclassified = top_bits_of_row(leads);
        tile->pending[pending] = (Pending){unclassified, at};
        pending += unclassified != 0;
    }
    return pending;
}

/* Gives up, and returns false, unless text[at, stop) is ASCII. */
INLINE bool classify_ascii(const Tables *restrict tables, bool are_small, Text text, size_t at, size_t stop,
                           uint8_t *restrict classes) {
    if (stop - at == STRETCH) {
        if (!is_ascii_stretch(text.bytes + at)) return false;
        UNROLL(2)
        for (; at < stop; at += BLOCK)
            store_row(classes + at, classes_if_ascii(tables, are_small, load_row(text.bytes + at)));
    }
    for (; at < stop; at += BLOCK) {
        Row bytes = load_block(text, at);
        if (!is_ascii(bytes)) return false;
        store_row(classes + at, classes_if_ascii(tables, are_small, bytes));
    }
    return true;
}

INLINE bool classify_stretches(const Tables *tables, bool are_small, Text text, size_t len, Tile *tile) {
    size_t pending = 0;
    uint32_t with_skips = 0;
    for (size_t at = 0, stop; at < len; at = stop) {
        stop = smaller(at + STRETCH, len);
        if (classify_ascii(tables, are_small, text, at, stop, tile->classes)) continue;
        /* A drop would have to pass on to the slots that it skips. */
        bool may_skip = tables->vector_keys && !tables->drops_text && len >= FEWEST_LANE_SLOTS;
        if (!with_skips && !(may_skip && is_mostly_ascii(text.bytes, len))) return false;
        with_skips |= 1u << at / STRETCH;
        pending = classify_with_skips(tables, are_small, text, at, stop, tile, pending);
    }
    classify_pending(tables, text, pending, tile);
    tile->stretches_with_skips = with_skips;
    tile->slots = len;
    return true;
}

static TARGET bool classify_by_byte(const Tables *tables, Text text, size_t len, Tile *tile) {
    return has_small_classes(tables) ? classify_stretches(tables, true, text, len, tile)
                                     : classify_stretches(tables, false, text, len, tile);
}

/* By character. */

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
        if (kind == ASCII)
            store_row(tile->classes + (end - tile->offsets),
                      classes_if_ascii(tables, has_small_classes(tables), bytes));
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
    const uint8_t *class_of = tables->class_of;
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
            __asm__("" : "+r"(slot), "+r"(code));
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
