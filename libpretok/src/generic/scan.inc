/* The vector scan, from classes to bits. */
#include "step.inc"

#include "lanes.inc"
#include "marks.inc"
#include "mend.inc"
#include "rounds.inc"
#include "unknowns.inc"

/* The coarse form pays where lookups are narrow, in a large tile with few unknown marks. */
enum { FEWEST_COARSE_SLOTS = 2048, SLOTS_PER_SERIAL_SLOT = 12, COARSE_PAUSE = 16 };

/* Returns the left state after the tile, or UNSETTLED as mark_unknowns does. */
static TARGET __attribute__((noinline)) int scan_form(const Tables *tables, const VectorForm *form,
                                                      Tile *tile, EdgeStates edges, size_t budget) {
    Lanes lanes = deal(tables, form, tile);
    const Way ways[] = {seeded_way(lanes, false, edges.left), seeded_way(lanes, true, edges.right)};
    /* A step waits on the latency of its lookups, so the two scanners wait together. */
    run_ways(lanes, ways, 2, WARM_UP_ROWS);
    uint16_t left = mend(lanes, ways[0], edges.left);
    mend(lanes, ways[1], edges.right);

    find_marks(&form->starts, lanes, tile->start_bits);
    if (tables->drops_text) find_marks(&form->drops, lanes, tile->drop_bits);
    return form == &tables->fine && !has_unknowns(form) ? left : mark_unknowns(tables, lanes, edges, budget);
}

static TARGET __attribute__((noinline)) void scan_in_lanes(const Tables *tables, Tile *tile,
                                                           EdgeStates *edges) {
    int left = UNSETTLED;
    if (tile->coarse_pause) {
        tile->coarse_pause--;
    } else if (ENTRIES_PER_LOOKUP == 16 && tables->coarse.keys && tile->slots >= FEWEST_COARSE_SLOTS) {
        left = scan_form(tables, &tables->coarse, tile, *edges, tile->slots / SLOTS_PER_SERIAL_SLOT);
        if (left == UNSETTLED) tile->coarse_pause = COARSE_PAUSE;
    }
    if (left == UNSETTLED) left = scan_form(tables, &tables->fine, tile, *edges, SIZE_MAX);
    edges->left = (uint16_t)left;
    /* A skipped slot has got the mark of the character after it. */
    for (uint32_t rest = tile->stretches_with_skips; rest; rest &= rest - 1) {
        size_t first = (size_t)__builtin_ctz(rest) * STRETCH / BLOCK;
        for (size_t word = first; word < first + STRETCH / BLOCK; word++)
            tile->start_bits[word] &= ~top_bits_of_row(load_row(tile->classes + word * BLOCK));
    }
}

static TARGET void scan(const Tables *tables, Tile *tile, EdgeStates *edges) {
    if (tile->slots >= FEWEST_LANE_SLOTS) scan_in_lanes(tables, tile, edges);
    else if (tile->slots && edges->right == 0 && !has_unknowns(&tables->fine))
        scan_in_rounds(tables, tile, edges);
    else pretok_scalar.scan(tables, tile, edges);
}

static TARGET void scan_back(const Tables *tables, Tile *tile, uint16_t *right) {
    if (tile->slots < FEWEST_LANE_SLOTS || has_unknowns(&tables->fine)) {
        pretok_scalar.scan_back(tables, tile, right);
        return;
    }
    Lanes lanes = deal(tables, &tables->fine, tile);
    Way way = seeded_way(lanes, true, *right);
    run_one(lanes, &way, WARM_UP_ROWS);
    *right = mend(lanes, way, *right);
}
