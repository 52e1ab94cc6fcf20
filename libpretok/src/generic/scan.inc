/* The vector scan, from classes to bits. */
#include "step.inc"

#include "lanes.inc"
#include "marks.inc"
#include "mend.inc"
#include "rounds.inc"

static TARGET __attribute__((noinline)) void scan_in_lanes(const Tables *tables, Tile *tile,
                                                           EdgeStates *edges) {
    Lanes lanes = deal(tables, tile);
    const Way ways[] = {seeded_way(lanes, false, edges->left), seeded_way(lanes, true, edges->right)};
    /* Wide lookups wait on their latency, and may as well wait together. Narrow ones need the registers. */
    if (WIDE_LOOKUPS) run_ways(lanes, ways, 2, WARM_UP_ROWS);
    for (size_t i = 0; !WIDE_LOOKUPS && i < 2; i++) run_one(lanes, &ways[i], WARM_UP_ROWS);
    uint16_t left = mend(lanes, ways[0], edges->left);
    mend(lanes, ways[1], edges->right);

    find_marks(&tables->starts, lanes, tile->start_bits);
    if (tables->drops_text) find_marks(&tables->drops, lanes, tile->drop_bits);
    edges->left = is_partial(tables) ? mark_unknowns(lanes, *edges) : left;
    /* A skipped slot has got the mark of the character after it. */
    for (uint32_t rest = tile->stretches_with_skips; rest; rest &= rest - 1) {
        size_t first = (size_t)__builtin_ctz(rest) * STRETCH / BLOCK;
        for (size_t word = first; word < first + STRETCH / BLOCK; word++)
            tile->start_bits[word] &= ~top_bits_of_row(load_row(tile->classes + word * BLOCK));
    }
}

static TARGET void scan(const Tables *tables, Tile *tile, EdgeStates *edges) {
    if (tile->slots >= FEWEST_LANE_SLOTS) scan_in_lanes(tables, tile, edges);
    else if (tile->slots && edges->right == 0 && !is_partial(tables)) scan_in_rounds(tables, tile, edges);
    else pretok_scalar.scan(tables, tile, edges);
}

static TARGET void scan_back(const Tables *tables, Tile *tile, uint16_t *right) {
    if (tile->slots < FEWEST_LANE_SLOTS || is_partial(tables)) {
        pretok_scalar.scan_back(tables, tile, right);
        return;
    }
    Lanes lanes = deal(tables, tile);
    Way way = seeded_way(lanes, true, *right);
    run_one(lanes, &way, WARM_UP_ROWS);
    *right = mend(lanes, way, *right);
}
