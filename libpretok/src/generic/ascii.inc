/* Blocks of ASCII, and what by_byte.inc needs of vectors. */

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

/* For 128 or 256 keys. With small classes, those of the upper half of the keys are in the high nibbles. */
INLINE Row look_up_classes(const Tables *tables, const Lookup *table, size_t size, Row keys) {
    if (!has_small_classes(tables)) return look_up(table, size, keys);
    Row pairs;
    FOR_PARTS (part) pairs.part[part] = keys.part[part] & all_of[size / 2 - 1];
    pairs = look_up(table, size / 2, pairs);
    FOR_PARTS (part) {
        Bytes key = keys.part[part], pair = pairs.part[part], is_upper = size == 256 ? key : key + key;
        pairs.part[part] = choose(is_upper, (Bytes)((Shorts)pair >> 4), pair) & all_of[0x0F];
    }
    return pairs;
}

/* Other bytes get a class that means nothing. It must still be a class: the text may change as we read it. */
INLINE Row classes_if_ascii(const Tables *tables, Row bytes) {
    const Lookup *table = has_small_classes(tables) ? &tables->ascii_nibbles : &tables->ascii_classes;
    return look_up_classes(tables, table, 128, bytes);
}

INLINE size_t count_beyond_ascii(const uint8_t *block) { return count_of(top_bits_of_row(load_row(block))); }

/* Looks every block of text[at, stop) up as ASCII, and lists without a branch those that are not. */
INLINE size_t classify_with_skips(const Tables *tables, Text text, size_t at, size_t stop, Tile *tile,
                                  size_t pending) {
    for (; at < stop; at += BLOCK) {
        Row bytes = load_block(text, at), classes = classes_if_ascii(tables, bytes), leads;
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
INLINE bool classify_ascii(const Tables *restrict tables, Text text, size_t at, size_t stop,
                           uint8_t *restrict classes) {
    if (stop - at == STRETCH) {
        if (!is_ascii_stretch(text.bytes + at)) return false;
        UNROLL(2)
        for (; at < stop; at += BLOCK)
            store_row(classes + at, classes_if_ascii(tables, load_row(text.bytes + at)));
    }
    for (; at < stop; at += BLOCK) {
        Row bytes = load_block(text, at);
        if (!is_ascii(bytes)) return false;
        store_row(classes + at, classes_if_ascii(tables, bytes));
    }
    return true;
}
