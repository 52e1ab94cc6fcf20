/* The path for any CPU and any table size. The vector paths use it too, for what is too short or too rare. */
#include "bits.h"
#include "tile.h"

#define TARGET
#include "plain.inc"

#define EACH_BYTE 0x0101010101010101u

INLINE uint64_t load_word(const void *source) {
    uint64_t word;
    memcpy(&word, source, sizeof word);
    return word;
}

/* The low bit of each byte. */
INLINE uint8_t low_bits(uint64_t word) { return (uint8_t)((word & EACH_BYTE) * 0x0102040810204080u >> 56); }

/* Reads four bytes. A branch on the length would mispredict at every word, so only the rare longest takes one. */
INLINE uint8_t tag_at(const uint8_t *tag_of, const uint32_t *page_of, const uint8_t *at) {
    if (__builtin_expect(at[0] >= 0xF0, 0)) return tag_of[decode_four_bytes(at)];
    return tag_of[page_of[at[0] << 8 | at[1]] + (at[2] & 0x3Fu)];
}

/* Appends the offsets of the characters that begin in text[at, stop), and returns the new count. */
INLINE size_t find_characters(const uint8_t *text, size_t at, size_t stop, uint16_t *offsets, size_t chars) {
    for (; at + 8 <= stop; at += 8) {
        uint64_t word = load_word(text + at), base = at * 0x0001000100010001u;
        uint8_t leads = low_bits(~word >> 7 | word >> 6);
        uint64_t found[2] = {load_word(bit_places[leads]) + base, load_word(bit_places[leads] + 4) + base};
        memcpy(offsets + chars, found, sizeof found);
        chars += bit_counts[leads];
    }
    for (; at < stop; at++) {
        offsets[chars] = (uint16_t)at;
        chars += begins_character(text[at]);
    }
    return chars;
}

static void classify(const Tables *tables, const uint8_t *restrict text, size_t len, size_t readable, Tile *tile) {
    enum { ASCII_BLOCK = 16, MIXED_BLOCK = 256 };
    const uint8_t *restrict tag_of = tables->tag_of;
    const uint32_t *restrict page_of = tables->page_of;
    size_t chars = tile->chars;
    for (size_t at = 0; at < len;) {
        if (at + ASCII_BLOCK <= len && !((load_word(text + at) | load_word(text + at + 8)) & 0x80 * EACH_BYTE)) {
            for (size_t i = 0; i < ASCII_BLOCK; i++) tile->offsets[chars + i] = (uint16_t)((uint16_t)at + (uint16_t)i);
#pragma GCC unroll 16
            for (size_t i = 0; i < ASCII_BLOCK; i++) tile->tags[chars + i] = tag_of[text[at + i]];
            chars += ASCII_BLOCK;
            at += ASCII_BLOCK;
            continue;
        }
        size_t first = chars, stop = smaller(at + MIXED_BLOCK, len);
        size_t whole = chars = find_characters(text, at, stop, tile->offsets, chars);
        for (; whole > first && tile->offsets[whole - 1] + 4u > readable; whole--) {
            uint8_t padded[4] = {0};
            memcpy(padded, text + tile->offsets[whole - 1], readable - tile->offsets[whole - 1]);
            tile->tags[whole - 1] = tag_at(tag_of, page_of, padded);
        }
#pragma GCC unroll 4
        for (size_t i = first; i < whole; i++) tile->tags[i] = tag_at(tag_of, page_of, text + tile->offsets[i]);
        at = stop;
    }
    tile->chars = chars;
}

/* Each step waits for the load before it, so the two scanners share a loop and wait together. Until they meet,
 * each leaves its states behind; from there on, each finds the other's and marks the character. */
static void scan(const Tables *tables, Tile *tile, EdgeStates *states) {
    const uint16_t *const *left_columns = tables->left.column, *const *right_columns = tables->right.column;
    const uint8_t *tags = tile->tags, *mark_of = tables->marks;
    uint16_t *passed = tile->scratch.serial.states;
    uint8_t *marks = tile->scratch.serial.marks;
    size_t chars = tile->chars, left = states->left, right = states->right, width = tables->right.states;
    size_t up = 0, down = chars - 1;
#pragma GCC unroll 4
    for (; up < (chars + 1) / 2; up++, down--) {
        passed[down] = (uint16_t)(right = right_columns[tags[down]][right]);
        passed[up] = (uint16_t)left;
        left = left_columns[tags[up]][left];
    }
    if (chars % 2) marks[up - 1] = mark_of[passed[up - 1] * width + right];
#pragma GCC unroll 4
    for (; up < chars; up++, down--) {
        right = right_columns[tags[down]][right];
        marks[down] = mark_of[passed[down] * width + right];
        marks[up] = mark_of[left * width + passed[up]];
        left = left_columns[tags[up]][left];
    }
    states->left = (uint16_t)left;

    memset(marks + chars, MARK_CONTINUE, 64);
    for (size_t byte = 0; byte < 8 * words_of(tile); byte++) {
        uint64_t eight = load_word(marks + 8 * byte);
        ((uint8_t *)tile->start_bits)[byte] = low_bits(eight / MARK_START);
        ((uint8_t *)tile->drop_bits)[byte] = low_bits(eight / MARK_DROP);
    }
}

static size_t select_values(const uint16_t *values, const uint64_t *bits, size_t words, uint16_t *selected) {
    size_t count = 0;
    for (size_t word = 0; word < words; word++, values += 64)
        for (uint64_t rest = bits[word]; rest; rest &= rest - 1) selected[count++] = values[__builtin_ctzll(rest)];
    return count;
}

const Isa pretok_scalar = {"scalar", NULL, NULL, is_utf8, classify, scan, select_values, write_pairs};
