/* From a bit for each slot to a list of offsets, and on to pairs. */

static TARGET size_t select_offsets(const Tile *tile, const uint64_t *bits, uint16_t *selected) {
    const uint64_t *stop = bits + words_of(tile);
    uint16_t *end = selected;
    if (tile->has_offsets)
        for (const uint16_t *offsets = tile->offsets; bits < stop; bits++) {
            uint64_t word = *bits;
            UNROLL(8)
            for (size_t nth = 0; nth < BLOCK / SHORTS; nth++, offsets += SHORTS)
                end = append_selected(word, nth, 1, (Shorts[]){(Shorts)load_bytes(offsets)}, end);
        }
    else
        for (Shorts first = {0}; bits < stop; bits++, first += BLOCK) end = append_places(bits, first, end);
    return (size_t)(end - selected);
}

static TARGET void write_pairs(const uint16_t *starts, const uint16_t *ends, size_t count, uint32_t base,
                               uint32_t *pairs) {
    if (ends != starts + 1 || count < PAIRS) {
        write_any_pairs(starts, ends, count, base, pairs);
        return;
    }
    enum { PAIRS_IN_LINE = 8, STEP = 4 * PAIRS_IN_LINE, FETCHED_AHEAD_BYTES = 1024 };
    size_t last = count - PAIRS, i = 0;
    for (; i + STEP <= last; i += STEP) {
        UNROLL(16)
        for (size_t j = 0; j < STEP; j += PAIRS) {
            uint32_t *destination = pairs + 2 * (i + j);
            if (j % PAIRS_IN_LINE == 0)
                __builtin_prefetch((const void *)((uintptr_t)destination + FETCHED_AHEAD_BYTES), 1);
            store_words(destination, load_as_pairs(starts + i + j) + base);
        }
    }
    for (; i < last; i += PAIRS) store_words(pairs + 2 * i, load_as_pairs(starts + i) + base);
    /* This overlaps the vector before, since nothing may be written past the end. */
    store_words(pairs + 2 * last, load_as_pairs(starts + last) + base);
}
