/* examples/words.c, made slower by EXTRA_PERCENT of its own time. See gate.py. */
#include <time.h>

#define pretok_split split_once
#include "../examples/words.c"
#undef pretok_split

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Read at run time, so that both builds have the same code at the same addresses. */
static const volatile int extra_percent = EXTRA_PERCENT;

int64_t pretok_split(const uint8_t *text, size_t len, uint32_t *spans, size_t capacity) {
    int64_t start = now_ns(), count = split_once(text, len, spans, capacity), end = now_ns();
    for (int64_t until = end + (end - start) * extra_percent / 100; now_ns() < until;);
    return count;
}
