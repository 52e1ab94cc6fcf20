/* The layout by byte, which tile.h shows. The scalar path shares this, and whoever includes it defines:
 *
 *     count_beyond_ascii    for a block
 *     classify_ascii        classifies a stretch, or gives up and returns false if it is not all ASCII
 *     classify_with_skips   gives SKIP to each byte beyond ASCII, and lists the blocks where characters begin
 */

/* Judged on a few blocks: a wrong guess only costs time. */
INLINE bool is_mostly_ascii(const uint8_t *text, size_t len) {
    size_t others = 0, blocks = 0;
    for (size_t at = 0; at + BLOCK <= len; at += len / 8, blocks++) others += count_beyond_ascii(text + at);
    return others <= blocks * MOST_SKIPPED_BYTES;
}

/* A loop over each block's characters would mispredict its end in every block. So each pass takes one
 * character from every block, and lists again those that have more. */
static TARGET __attribute__((noinline)) void classify_pending(ClassMap map, Text text, size_t count,
                                                              Tile *tile) {
    for (Pending *end = tile->pending + count, *kept; end > tile->pending; end = kept) {
        kept = tile->pending;
        for (const Pending *next = tile->pending; next < end; next++) {
            uint64_t unclassified = next->unclassified, rest = unclassified & (unclassified - 1);
            size_t block = next->at, at = block + (size_t)__builtin_ctzll(unclassified);
            kept->unclassified = rest;
            kept->at = block;
            kept += rest != 0;
            tile->classes[at] = class_at(map, text, at);
        }
    }
}

static TARGET bool classify_by_byte(const Tables *tables, Text text, size_t len, Tile *tile) {
    /* A drop would have to pass on to the slots that it skips. */
    bool may_skip = tables->class_count <= SKIP && !tables->drops_text && len >= FEWEST_LANE_SLOTS;
    size_t pending = 0;
    uint32_t with_skips = 0;
    for (size_t at = 0, stop; at < len; at = stop) {
        stop = smaller(at + STRETCH, len);
        if (classify_ascii(tables, text, at, stop, tile->classes)) continue;
        if (!with_skips && !(may_skip && is_mostly_ascii(text.bytes, len))) return false;
        with_skips |= 1u << at / STRETCH;
        pending = classify_with_skips(tables, text, at, stop, tile, pending);
    }
    if (pending) classify_pending(tables->map, text, pending, tile);
    tile->stretches_with_skips = with_skips;
    tile->slots = len;
    return true;
}
