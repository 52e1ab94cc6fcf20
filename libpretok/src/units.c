/* Offsets in characters or in UTF-16. A tile is converted before its offsets are listed, so that the cost
 * does not grow with the number of pieces. */
#include "workspace.h"

enum { FIRST_OF_FOUR_BYTES = 0xF0 };

bool pretok_has_surrogate_pairs(Text text) {
    uint8_t greatest = 0;
    for (size_t at = 0; at < text.len; at++) greatest = text.bytes[at] > greatest ? text.bytes[at] : greatest;
    return greatest >= FIRST_OF_FOUR_BYTES;
}

size_t pretok_length_in(pretok_unit unit, Text text) {
    if (unit == PRETOK_BYTES) return text.len;
    size_t length = 0;
    for (size_t at = 0; at < text.len; at++)
        length += begins_character(text.bytes[at]) +
                  (unit == PRETOK_UTF16 && text.bytes[at] >= FIRST_OF_FOUR_BYTES);
    return length;
}

size_t pretok_convert_offsets(Tile *tile, size_t first, const uint8_t *text, pretok_unit unit) {
    uint16_t *offsets = tile->offsets + first, length = 0;
    size_t count = tile->slots - first;
    if (unit == PRETOK_CHARACTERS)
        for (size_t i = 0; i < count; i++) offsets[i] = length++;
    else
        for (size_t i = 0; i < count; i++) {
            bool is_pair = text[offsets[i]] >= FIRST_OF_FOUR_BYTES;
            offsets[i] = length;
            length += 1 + is_pair;
        }
    return length;
}

/* A bit for each SKIP of a block. */
static uint64_t skips_among(const uint8_t *classes) {
    typedef uint8_t Segment __attribute__((vector_size(16)));
    const Segment weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint64_t skips = 0;
    UNROLL(4)
    for (size_t at = 0; at < BLOCK; at += sizeof(Segment)) {
        Segment segment;
        uint64_t halves[2];
        memcpy(&segment, classes + at, sizeof segment);
        segment = (Segment)(segment == SKIP) & weights;
        memcpy(halves, &segment, sizeof halves);
        /* The product's top byte is the sum of all eight. */
        skips |= (halves[0] * 0x0101010101010101u >> 56 | halves[1] * 0x0101010101010101u >> 56 << 8) << at;
    }
    return skips;
}

/* Takes the skipped slots out of the start bits. A tile with skips has no drops.
 *
 *     slots    n  é  SKIP  ␣  a         n  é  ␣  a
 *     starts   1  0  0     1  0    ->   1  0  1  0 */
static void close_up(Tile *tile) {
    size_t kept = 0;
    uint64_t unfinished = 0;
    for (size_t at = 0; at < tile->slots; at += BLOCK) {
        size_t size = smaller(BLOCK, tile->slots - at);
        uint64_t starts = tile->start_bits[at / BLOCK] & low_bits(size);
        bool has_skips = tile->stretches_with_skips >> at / STRETCH & 1;
        for (uint64_t skips = has_skips ? skips_among(tile->classes + at) & low_bits(size) : 0; skips;
             size--) {
            uint64_t below = (skips & -skips) - 1;
            starts = (starts & below) | (starts >> 1 & ~below);
            skips = (skips & (skips - 1)) >> 1;
        }
        size_t place = kept % BLOCK;
        tile->start_bits[kept / BLOCK] = unfinished |= starts << place;
        if (place + size >= BLOCK) unfinished = starts >> 1 >> (BLOCK - 1 - place);
        kept += size;
    }
    tile->start_bits[kept / BLOCK] = unfinished;
    tile->slots = kept;
}

size_t pretok_number_by_character(Tile *tile) {
    if (tile->stretches_with_skips) close_up(tile);
    tile->has_offsets = false;
    return tile->slots;
}
