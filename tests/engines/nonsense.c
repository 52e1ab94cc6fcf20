/* Splitters that break the contract of `lib:`, one symbol for each way. */
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#define SPLITTER(name) int64_t name(const uint8_t *text, size_t len, uint32_t *spans, size_t capacity)

static int64_t two(uint32_t *spans, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    spans[0] = a, spans[1] = b, spans[2] = c, spans[3] = d;
    return 2;
}

SPLITTER(segfaults) { return *(volatile int *)(len - len); }
SPLITTER(hangs) {
    for (volatile int forever = 1; forever;);
    return 0;
}
SPLITTER(past_the_text) { return two(spans, 0, 1, 1, len + 1); }
SPLITTER(overlaps) { return two(spans, 0, 2, 1, len); }
SPLITTER(backwards) { return two(spans, 0, 1, 3, 2); }
SPLITTER(writes_nothing) { return 1; }
SPLITTER(claims_too_many) { return capacity + 1; }
SPLITTER(overruns) {
    spans[2 * capacity] = 0;
    return 0;
}
/* These two leave a text whole, after a look at a byte that is not theirs. */
static int64_t whole(uint32_t *spans, size_t len, uint8_t ignored) {
    spans[0] = 0, spans[1] = len + (ignored & 0);
    return len > 0;
}
SPLITTER(reads_past_the_end) {
    return whole(spans, len, len && text[len - 1] == '!' ? ((const volatile uint8_t *)text)[len] : 0);
}
SPLITTER(reads_before_the_start) {
    return whole(spans, len, len && text[0] == '!' ? ((const volatile uint8_t *)text)[-1] : 0);
}
/* These two keep their count of pieces after the first call. */
static int calls;
SPLITTER(moves_its_cut) { return calls++ ? two(spans, 0, 3, 3, len) : two(spans, 0, 2, 2, len); }
SPLITTER(stops_writing) { return calls++ ? 2 : two(spans, 0, 2, 2, len); }
SPLITTER(fails) { return -7; }
SPLITTER(cuts_a_character) { return two(spans, 0, 1, 1, len); }
SPLITTER(forks) {
    int is_parent = fork() > 0;
    usleep(is_parent * 100000); /* So that the copy comes back first. */
    return whole(spans, len, 0);
}
