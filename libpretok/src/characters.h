/* UTF-8 a character at a time, for the short stretches that are not worth a tile. Safe on any bytes. */
#ifndef PRETOK_CHARACTERS_H
#define PRETOK_CHARACTERS_H

#include "common.h"

/* Each gives a code point, and moves `*at` past it. */

static inline uint32_t read_forward(Text text, size_t *at) {
    uint32_t code_point = text.bytes[(*at)++], size = 1;
    for (; size < 4 && *at < text.len && !begins_character(text.bytes[*at]); size++)
        code_point = code_point << 6 | (text.bytes[(*at)++] & 0x3F);
    /* Two, three and four bytes hold 11, 16 and 21 bits. */
    return size == 1 ? code_point : code_point & (uint32_t)low_bits(5 * size + 1);
}

/* Stops at `floor`, which is below `*at`. */
static inline uint32_t read_backward(Text text, size_t floor, size_t *at) {
    size_t start = *at - 1;
    for (floor = larger(floor, past(*at, 4)); start > floor && !begins_character(text.bytes[start]);) start--;
    *at = start;
    return read_forward(text, &start);
}

#endif
