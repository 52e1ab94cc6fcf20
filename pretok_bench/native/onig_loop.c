/* The match loop for Oniguruma. The library is the one inside onigurumacffi, which ships no header,
 * so engines/onig.py hands over the addresses of the two functions. */
#include <limits.h>

#include "loops.h"

enum { ONIG_MISMATCH = -1, ONIG_OPTION_FIND_NOT_EMPTY = 1 << 5, ONIG_OPTION_NOT_BEGIN_POSITION = 1 << 24 };

struct onig_region {
    int allocated, count;
    int *starts, *ends;
};

/* Laid out again as `_Matcher` in engines/onig.py. */
struct onig_matcher {
    int (*match)(void *regex, const uint8_t *text, const uint8_t *end, const uint8_t *at,
                 struct onig_region *region, unsigned options, void *limits);
    int (*search)(void *regex, const uint8_t *text, const uint8_t *end, const uint8_t *from,
                  const uint8_t *to, struct onig_region *region, unsigned options, void *limits);
    void *regex;
    struct onig_region *region;
    void *limits;
    bool moves_match_start; /* By \K. Only a region tells where to, and filling one takes time. */
};

CHAIN_INLINE int onig_find(void *matcher, const uint8_t *text, size_t len, struct search search,
                           struct match *found) {
    const struct onig_matcher *m = matcher;
    const uint8_t *end = text + len;
    unsigned options = 0;
    int result = ONIG_MISMATCH;
    if (search.expect_no_gap || search.not_empty_at_from) {
        result = m->match(m->regex, text, end, text + search.from, m->moves_match_start ? m->region : NULL,
                          search.not_empty_at_from ? ONIG_OPTION_FIND_NOT_EMPTY : 0, m->limits);
        if (result >= 0) {
            found->start = m->moves_match_start ? (size_t)m->region->starts[0] : search.from;
            found->end = search.from + (size_t)result;
            return 1;
        }
        search.from = next_character(text, len, search.from);
        options = ONIG_OPTION_NOT_BEGIN_POSITION;
    }
    if (result == ONIG_MISMATCH && search.from < len)
        result = m->search(m->regex, text, end, text + search.from, end, m->region, options, m->limits);
    if (result < 0) return result == ONIG_MISMATCH ? 0 : result - LIBRARY_ERROR_SHIFT;
    *found = (struct match){(size_t)m->region->starts[0], (size_t)m->region->ends[0]};
    return 1;
}

static int onig_stage(const struct stage *stage, const uint8_t *text, size_t len, struct output *out) {
    return split_by_stage(onig_find, onig_stage, stage, text, len, out);
}

int64_t pretok_onig_split(void *chain, const uint8_t *text, size_t len, uint32_t *spans, size_t capacity) {
    if (len > INT_MAX) return PRETOK_ERROR_TOO_LONG;
    return split_by_chain(onig_stage, chain, text, len, spans, capacity);
}
