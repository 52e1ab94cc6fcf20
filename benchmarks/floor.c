/* The least that any splitter must do: read every byte, and write two offsets for each piece. It finds no
 * pieces, so their number comes in place of a context, and its offsets mean nothing. See scoreboard.py. */
#include <stddef.h>
#include <stdint.h>

int64_t floor_loop(void *pieces, const uint8_t *text, size_t len, uint32_t *spans, size_t capacity) {
    size_t count = (size_t)pieces;
    if (count > capacity) return -1;
    uint8_t seen = 0;
    for (size_t at = 0; at < len; at++) seen ^= text[at];
    /* The offsets depend on every byte, so that the compiler cannot drop the reading. */
    uint32_t offset = seen;
    for (size_t at = 0; at < 2 * count; at++) spans[at] = offset++;
    return (int64_t)count;
}
