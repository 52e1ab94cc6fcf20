/* Plain loops that the compiler vectorises by itself. Each instruction set includes them under its own
 * TARGET. */
#include <string.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(count) PRAGMA(GCC unroll count)

INLINE uint8_t breaks_utf8(uint8_t third_last, uint8_t second_last, uint8_t last, uint8_t byte) {
    uint8_t continues = (int8_t)byte < -0x40;
    uint8_t must_continue = (last >= 0xC0) | (second_last >= 0xE0) | (third_last >= 0xF0);
    uint8_t never_used = ((byte & 0xFE) == 0xC0) | (byte > 0xF4);
    uint8_t overlong = ((last == 0xE0) & (byte < 0xA0)) | ((last == 0xF0) & (byte < 0x90));
    uint8_t no_scalar_value = ((last == 0xED) & (byte >= 0xA0)) | ((last == 0xF4) & (byte >= 0x90));
    return (continues ^ must_continue) | never_used | overlong | no_scalar_value;
}

/* Checks text[from, to), given the three bytes before. */
INLINE uint8_t any_breaks_utf8(const uint8_t *text, size_t from, size_t to) {
    uint8_t broken = 0;
    for (size_t i = from; i < to; i++) broken |= breaks_utf8(text[i - 3], text[i - 2], text[i - 1], text[i]);
    return broken;
}

static TARGET bool is_utf8(const uint8_t *text, size_t len) {
    enum { BLOCK = 512, MARGIN = 3 };
    /* Zeros on both sides show a text that begins or ends inside a character. */
    uint8_t head[2 * MARGIN] = {0}, tail[MARGIN + 1] = {0};
    size_t edge = smaller(len, MARGIN);
    memcpy(head + MARGIN, text, edge);
    memcpy(tail + MARGIN - edge, text + len - edge, edge);
    uint8_t broken = any_breaks_utf8(head, MARGIN, sizeof head) | any_breaks_utf8(tail, MARGIN, sizeof tail);

    size_t at = MARGIN;
    for (; at + BLOCK <= len; at += BLOCK) {
        uint8_t seen = text[at - 1];
        for (size_t i = 0; i < BLOCK; i++) seen |= text[at + i];
        if (seen >= 0x80) broken |= any_breaks_utf8(text + at - MARGIN, MARGIN, MARGIN + BLOCK);
    }
    return !(broken | any_breaks_utf8(text, at, len));
}

static TARGET void write_pairs(const uint16_t *restrict starts, const uint16_t *restrict ends, size_t count,
                               uint32_t base, uint32_t *restrict pairs) {
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = base + starts[i];
        pairs[2 * i + 1] = base + ends[i];
    }
}
