/* Classes for code points below 0x10000, where one lookup covers a *page* of 256 of them.
 *
 * A first pass takes ASCII, and the pages that hold one class, as most of Han and Hangul do. Text seldom
 * mixes more than a few other pages, so each gets a pass of its own over the blocks that are not done. */

enum {
    FEWEST_PAGED_SLOTS = 2 * BLOCK,
    FEWEST_HITS_PER_BLOCK = 2, /* below this, a pass costs more than a load for each character */
    MOST_POOR_PASSES = 4,
};

/* Stores a block's classes, in which SKIP means not known yet, and lists it at `pending` if there is any. */
INLINE size_t store_known(Tile *tile, Pending block, Bytes classes, size_t pending) {
    store_row(tile->classes + block.at, (Row){{classes}});
    block.unclassified &= bits_of(is_equal(classes, all_of[SKIP]));
    tile->pending[pending] = block;
    return pending + (block.unclassified != 0);
}

INLINE void load_code_points(const uint16_t *code_points, Row *low, Bytes *high) {
    part_bytes((Shorts[]){(Shorts)load_bytes(code_points), (Shorts)load_bytes(code_points + SHORTS)},
               &low->part[0], high);
}

INLINE void classify_by_pages(const Tables *tables, Tile *tile, size_t from, size_t to) {
    static_assert(PARTS == 1, "a lookup of a page is cheap only where a vector is a whole block");
    const uint16_t *code_points = tile->streams[CODE_POINTS_LOW];
    size_t pending = 0;
    Row low;
    Bytes high;
    for (size_t at = from; at < to; at += BLOCK) {
        load_code_points(code_points + at, &low, &high);
        Bytes classes = choose((Bytes)(high != 0) | low.part[0],
                               look_up(&tables->page_classes, 256, (Row){{high}}).part[0],
                               look_up(&tables->ascii_classes, 128, low).part[0]);
        pending = store_known(tile, (Pending){low_bits(smaller(BLOCK, to - at)), at}, classes, pending);
    }

    for (size_t poor_passes = 0; pending && poor_passes < MOST_POOR_PASSES;) {
        size_t page =
            code_points[tile->pending[0].at + (size_t)__builtin_ctzll(tile->pending[0].unclassified)] >> 8;
        const Lookup page_lookup = *(const Lookup *)(tables->map.class_of + page * 256);
        size_t blocks = pending, hits = 0;
        pending = 0;
        for (size_t i = 0; i < blocks; i++) {
            Pending block = tile->pending[i];
            load_code_points(code_points + block.at, &low, &high);
            Mask on_page = is_equal(high, all_of[page]);
            hits += count_of(bits_of(on_page) & block.unclassified);
            Bytes classes =
                where(on_page, look_up(&page_lookup, 256, low).part[0], load_bytes(tile->classes + block.at));
            pending = store_known(tile, block, classes, pending);
        }
        poor_passes += hits < blocks * FEWEST_HITS_PER_BLOCK;
    }

    for (size_t i = 0; i < pending; i++)
        for (uint64_t rest = tile->pending[i].unclassified; rest; rest &= rest - 1) {
            size_t slot = tile->pending[i].at + (size_t)__builtin_ctzll(rest);
            tile->classes[slot] = tables->map.class_of[code_points[slot]];
        }
}
