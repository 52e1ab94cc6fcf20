/* The path for any CPU and any table size. The vector paths use it too, for what is too short or too rare. */
#include "../generic/bits.h"
#include "../tile.h"

#define TARGET
#include "../generic/plain.inc"

#define EACH_BYTE 0x0101010101010101u

INLINE uint64_t load_word(const void *source) {
    uint64_t word;
    memcpy(&word, source, sizeof word);
    return word;
}

/* The low bit of each byte. */
INLINE uint8_t low_bits(uint64_t word) { return (uint8_t)((word & EACH_BYTE) * 0x0102040810204080u >> 56); }

/* Reads four bytes. A branch on the length would mispredict at every word, so only the rare longest takes
 * one. */
INLINE uint8_t class_at(const uint8_t *class_of, const uint32_t *page_of, const uint8_t *at) {
    if (__builtin_expect(at[0] >= 0xF0, 0)) return class_of[decode_four_bytes(at)];
    return class_of[page_of[at[0] << 8 | at[1]] + (at[2] & 0x3Fu)];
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

static void classify(const Tables *tables, const uint8_t *restrict text, size_t len, size_t readable,
                     Tile *tile) {
    enum { ASCII_BLOCK = 16, MIXED_BLOCK = 256 };
    const uint8_t *restrict class_of = tables->class_of;
    const uint32_t *restrict page_of = tables->page_of;
    size_t chars = tile->chars;
    for (size_t at = 0; at < len;) {
        if (at + ASCII_BLOCK <= len &&
            !((load_word(text + at) | load_word(text + at + 8)) & 0x80 * EACH_BYTE)) {
            for (size_t i = 0; i < ASCII_BLOCK; i++)
                tile->offsets[chars + i] = (uint16_t)((uint16_t)at + (uint16_t)i);
            UNROLL(16)
            for (size_t i = 0; i < ASCII_BLOCK; i++) tile->classes[chars + i] = class_of[text[at + i]];
            chars += ASCII_BLOCK;
            at += ASCII_BLOCK;
            continue;
        }
        size_t first = chars, stop = smaller(at + MIXED_BLOCK, len);
        size_t whole = chars = find_characters(text, at, stop, tile->offsets, chars);
        for (; whole > first && tile->offsets[whole - 1] + 4u > readable; whole--) {
            uint8_t padded[4] = {0};
            memcpy(padded, text + tile->offsets[whole - 1], readable - tile->offsets[whole - 1]);
            tile->classes[whole - 1] = class_at(class_of, page_of, padded);
        }
        UNROLL(4)
        for (size_t i = first; i < whole; i++)
            tile->classes[i] = class_at(class_of, page_of, text + tile->offsets[i]);
        at = stop;
    }
    tile->chars = chars;
}

/* Marks `lanes` stretches of `length` characters, an even number. A step waits for the load before it, so all
 * scanners share a loop and wait together. Until the two of a lane meet, each leaves its states behind; from
 * there on, each finds the other's. */
INLINE void scan_lanes(const Tables *tables, Tile *tile, size_t lanes, size_t length, size_t left[],
                       size_t right[]) {
    const uint8_t *mark_of = tables->marks;
    size_t width = tables->right.states, up = 0, down = length - 1;
    UNROLL(2)
    for (; up < length / 2; up++, down--)
        for (size_t lane = 0, first = 0; lane < lanes; lane++, first += length) {
            right[lane] = tables->right.column[tile->classes[first + down]][right[lane]];
            tile->scratch.serial.states[first + down] = (uint16_t)right[lane];
            tile->scratch.serial.states[first + up] = (uint16_t)left[lane];
            left[lane] = tables->left.column[tile->classes[first + up]][left[lane]];
        }
    for (; up < length; up++, down--)
        for (size_t lane = 0, first = 0; lane < lanes; lane++, first += length) {
            right[lane] = tables->right.column[tile->classes[first + down]][right[lane]];
            tile->scratch.serial.marks[first + down] =
                mark_of[tile->scratch.serial.states[first + down] * width + right[lane]];
            tile->scratch.serial.marks[first + up] =
                mark_of[left[lane] * width + tile->scratch.serial.states[first + up]];
            left[lane] = tables->left.column[tile->classes[first + up]][left[lane]];
        }
}

/* Whether the characters around `middle` tell both scanners' states there. */
static bool settle_middle(const Tables *tables, const Tile *tile, size_t middle, int *left, int *right) {
    uint16_t candidates[MAX_VECTOR_KEYS];
    if (tables->left.states > MAX_VECTOR_KEYS || tables->right.states > MAX_VECTOR_KEYS) return false;
    *left = *right = UNSETTLED;
    for (size_t window = 8; window <= smaller(middle / 8, 128); window *= 4) {
        if (*left == UNSETTLED)
            *left = pretok_settle(&tables->left, tables->left.states, candidates,
                                  tile->classes + middle - window, window, false);
        if (*right == UNSETTLED)
            *right = pretok_settle(&tables->right, tables->right.states, candidates, tile->classes + middle,
                                   window, true);
    }
    return *left != UNSETTLED && *right != UNSETTLED;
}

INLINE void pack_marks(const uint8_t *marks, size_t words, unsigned mark, uint64_t *bits) {
    UNROLL(8)
    for (size_t byte = 0; byte < 8 * words; byte++)
        ((uint8_t *)bits)[byte] = low_bits(load_word(marks + 8 * byte) / mark);
}

static void scan(const Tables *tables, Tile *tile, EdgeStates *states) {
    uint8_t *marks = tile->scratch.serial.marks;
    size_t chars = tile->chars, even = chars - chars % 4, left = states->left, right = states->right;
    for (size_t i = chars; i-- > even;)
        tile->scratch.serial.states[i] = (uint16_t)(right = tables->right.column[tile->classes[i]][right]);
    int middle_left, middle_right;
    if (settle_middle(tables, tile, even / 2, &middle_left, &middle_right)) {
        size_t lefts[] = {left, (size_t)middle_left}, rights[] = {(size_t)middle_right, right};
        scan_lanes(tables, tile, 2, even / 2, lefts, rights);
        left = lefts[1];
    } else {
        scan_lanes(tables, tile, 1, even, &left, &right);
    }
    for (size_t i = even; i < chars; i++) {
        marks[i] = tables->marks[left * tables->right.states + tile->scratch.serial.states[i]];
        left = tables->left.column[tile->classes[i]][left];
    }
    states->left = (uint16_t)left;

    memset(marks + chars, MARK_CONTINUE, 64);
    pack_marks(marks, words_of(tile), MARK_START, tile->start_bits);
    if (tables->drops_text) pack_marks(marks, words_of(tile), MARK_DROP, tile->drop_bits);
}

static size_t select_values(const uint16_t *values, const uint64_t *bits, size_t words, uint16_t *selected) {
    size_t count = 0;
    for (size_t word = 0; word < words; word++, values += 64)
        for (uint64_t rest = bits[word]; rest; rest &= rest - 1)
            selected[count++] = values[__builtin_ctzll(rest)];
    return count;
}

const Isa pretok_scalar = {"scalar", NULL, NULL, is_utf8, classify, scan, select_values, write_pairs};
