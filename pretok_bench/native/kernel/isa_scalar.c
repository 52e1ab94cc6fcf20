/* The path for any CPU and any table size. The vector paths use it too, for what is too short or too rare. */
#include "tile.h"

#define TARGET
#include "plain.inc"

/* By the lead byte's high four bits: which of its bits count, and how many bits of later bytes are not its own. */
static const uint8_t lead_mask[16] = {0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0, 0, 0, 0, 0x1F, 0x1F, 0x0F, 0x07};
static const uint8_t surplus_bits[16] = {12, 12, 12, 12, 12, 12, 12, 12, 0, 0, 0, 0, 6, 6, 0, 0};

/* Reads four bytes. Text that mixes lengths would mispredict a branch at every word, so only emoji and the like take one. */
INLINE uint32_t decode(const uint8_t *at) {
    uint32_t kind = at[0] >> 4;
    if (__builtin_expect(kind == 15, 0)) return decode_four_bytes(at);
    return ((uint32_t)(at[0] & lead_mask[kind]) << 12 | (at[1] & 0x3Fu) << 6 | (at[2] & 0x3Fu)) >> surplus_bits[kind];
}

INLINE bool is_ascii(const uint8_t *text, size_t words) {
    uint64_t seen = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t word;
        memcpy(&word, text + 8 * i, 8);
        seen |= word;
    }
    return !(seen & 0x8080808080808080u);
}

static void classify(const Tables *tables, const uint8_t *restrict text, size_t len, size_t readable, Tile *tile) {
    enum { ASCII_BLOCK = 32, MIXED_BLOCK = 128 };
    const uint8_t *restrict tag_of = tables->tag_of;
    size_t chars = tile->chars;
    for (size_t at = 0; at < len;) {
        if (at + ASCII_BLOCK <= len && is_ascii(text + at, ASCII_BLOCK / 8)) {
            for (size_t i = 0; i < ASCII_BLOCK; i++) tile->offsets[chars + i] = (uint16_t)(at + i);
#pragma GCC unroll 32
            for (size_t i = 0; i < ASCII_BLOCK; i++) tile->tags[chars + i] = tag_of[text[at + i]];
            chars += ASCII_BLOCK;
            at += ASCII_BLOCK;
            continue;
        }
        size_t first = chars, stop = smaller(at + MIXED_BLOCK, len);
#pragma GCC unroll 8
        for (; at < stop; at++) {
            tile->offsets[chars] = (uint16_t)at;
            chars += (int8_t)text[at] >= -0x40;
        }
        size_t whole = chars;
        for (; whole > first && tile->offsets[whole - 1] + 4u > readable; whole--) {
            uint8_t padded[4] = {0};
            memcpy(padded, text + tile->offsets[whole - 1], readable - tile->offsets[whole - 1]);
            tile->tags[whole - 1] = tag_of[decode(padded)];
        }
        for (size_t i = first; i < whole; i++) tile->tags[i] = tag_of[decode(text + tile->offsets[i])];
    }
    tile->chars = chars;
}

INLINE uint64_t mark_bits(const Tables *tables, const Tile *tile, size_t first, size_t count, unsigned mark) {
    const uint16_t *left = tile->scratch.serial.left + first, *right = tile->scratch.serial.right + first;
    const uint8_t *marks = tables->marks;
    size_t width = tables->right.states;
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (size_t i = count; i--;) bits = 2 * bits + ((marks[left[i] * width + right[i]] / mark) & 1);
    return bits;
}

static void scan(const Tables *tables, Tile *tile, EdgeStates *states) {
    size_t chars = tile->chars, left = states->left, right = states->right;
    /* Each step waits for the load before it, so the two scanners share a loop and wait together. */
#pragma GCC unroll 4
    for (size_t up = 0, down = chars - 1; up < chars; up++, down--) {
        tile->scratch.serial.left[up] = (uint16_t)left;
        left = tables->left.column[tile->tags[up]][left];
        right = tables->right.column[tile->tags[down]][right];
        tile->scratch.serial.right[down] = (uint16_t)right;
    }
    states->left = (uint16_t)left;
    for (size_t first = 0; first < chars; first += 64) {
        size_t count = smaller(64, chars - first);
        tile->start_bits[first / 64] = mark_bits(tables, tile, first, count, MARK_START);
        if (tables->drops_text) tile->drop_bits[first / 64] = mark_bits(tables, tile, first, count, MARK_DROP);
    }
}

static size_t select_values(const uint16_t *values, const uint64_t *bits, size_t words, uint16_t *selected) {
    size_t count = 0;
    for (size_t word = 0; word < words; word++, values += 64)
        for (uint64_t rest = bits[word]; rest; rest &= rest - 1) selected[count++] = values[__builtin_ctzll(rest)];
    return count;
}

const Isa pretok_scalar = {"scalar", NULL, NULL, is_utf8, classify, scan, select_values, write_pairs};
