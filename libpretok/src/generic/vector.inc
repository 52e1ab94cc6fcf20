/* The whole vector algorithm, for an instruction set that has defined the primitives of vector.h. */
#include "plain.inc"
#if WIDE_LOOKUPS
#include "pages.inc"
#endif

#include "ascii.inc"
#include "by_byte.inc"
#include "by_character.inc"
#include "select.inc"
#include "step.inc"
#include "utf8.inc"

#include "lanes.inc"
#include "rounds.inc"

static TARGET void scan(const Tables *tables, Tile *tile, EdgeStates *states) {
    if (!tables->vector_keys || !tile->slots) pretok_scalar.scan(tables, tile, states);
    else if (tile->slots < FEWEST_LANE_SLOTS && states->right == 0) scan_in_rounds(tables, tile, states);
    else scan_in_lanes(tables, tile, states);
}

static TARGET void scan_back(const Tables *tables, Tile *tile, uint16_t *right) {
    if (!tables->vector_keys || tile->slots < FEWEST_LANE_SLOTS) pretok_scalar.scan_back(tables, tile, right);
    else scan_back_in_lanes(tables, tile, right);
}

#define VECTOR_FUNCTIONS                                                                                     \
    .breaks_utf8 = breaks_utf8, .classify_by_byte = classify_by_byte,                                        \
    .classify_by_character = classify_by_character, .scan = scan, .scan_back = scan_back, .select = select_offsets,                  \
    .write_pairs = write_pairs
