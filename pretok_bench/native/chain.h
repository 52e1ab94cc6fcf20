/* A chain of stages over any regex library: the semantics of `Stage` in models/chain.py. */
#ifndef PRETOK_CHAIN_H
#define PRETOK_CHAIN_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"

/* This and `stage` are laid out again in engines/native_chain.py. Both strings are UTF-8. */
struct prefix {
    const uint8_t *text, *unless;
    size_t text_len, unless_len;
    bool first_only;
};

/* A chain ends with a stage whose matcher is NULL. A prefix is a stage of its own, before those that see it.
 */
struct stage {
    void *matcher; /* or the `struct prefix` */
    bool is_prefix;
    uint8_t cuts; /* Bit 2 * left + right: whether to cut between segments, by which are delimiters. */
    bool drops_delimiters;
    bool invert;
    bool retries_after_empty_match;
};

struct match {
    size_t start, end;
};

struct search {
    size_t from;
    bool expect_no_gap;     /* A hint: the match before this one began where its search did. */
    bool not_empty_at_from; /* An empty match at `from` does not count. */
};

struct output {
    const uint8_t *origin;
    uint32_t *next, *limit;
};

/* Returns 1 with the first match, 0 if there is none, or a negative error. */
typedef int (*find_fn)(void *matcher, const uint8_t *text, size_t len, struct search search,
                       struct match *found);
/* Returns 0 or a negative error. */
typedef int (*stage_fn)(const struct stage *stage, const uint8_t *text, size_t len, struct output *out);

/* Each library instantiates the loop with its own `find`, so that no match costs an indirect call of ours. */
#define CHAIN_INLINE static inline __attribute__((always_inline))

/* A library's own error codes are moved down by this much, clear of those in pretok.h. None of them is 0,
 * which leaves that place to the loop's own. */
enum { LIBRARY_ERROR_SHIFT = 100, CHAIN_ERROR_BACKWARD_MATCH = -LIBRARY_ERROR_SHIFT };

CHAIN_INLINE size_t next_character(const uint8_t *text, size_t len, size_t at) {
    do at++;
    while (at < len && (text[at] & 0xC0) == 0x80);
    return at;
}

/* Hands a piece to `stage` or, past the last one, writes its span. */
CHAIN_INLINE int pass_on(stage_fn run_stage, const struct stage *stage, const uint8_t *piece, size_t len,
                         struct output *out) {
    if (len == 0) return 0;
    if (stage->matcher) return run_stage(stage, piece, len, out);
    if (out->next == out->limit) return PRETOK_ERROR_CAPACITY;
    out->next[0] = (uint32_t)(piece - out->origin);
    out->next[1] = (uint32_t)(piece - out->origin + len);
    out->next += 2;
    return 0;
}

/* The piece that is being gathered, and the kind of its last segment. */
struct piece {
    size_t start;
    bool ends_in_delimiter;
};

CHAIN_INLINE int end_piece(stage_fn run_stage, const struct stage *stage, const uint8_t *text,
                           const struct piece *piece, size_t end, struct output *out) {
    if (stage->drops_delimiters && piece->ends_in_delimiter) return 0;
    return pass_on(run_stage, stage + 1, text + piece->start, end - piece->start, out);
}

CHAIN_INLINE int begin_segment(stage_fn run_stage, const struct stage *stage, const uint8_t *text,
                               struct piece *piece, size_t at, bool is_match, struct output *out) {
    bool is_delimiter = is_match != stage->invert;
    int status = 0;
    if (stage->cuts >> (2 * piece->ends_in_delimiter + is_delimiter) & 1) {
        status = end_piece(run_stage, stage, text, piece, at, out);
        piece->start = at;
    }
    piece->ends_in_delimiter = is_delimiter;
    return status;
}

static inline bool gets_prefix(const struct prefix *prefix, const uint8_t *text, size_t len, bool is_first) {
    size_t width = next_character(text, len, 0);
    for (size_t at = 0; at + width <= prefix->unless_len; at++)
        if (!memcmp(prefix->unless + at, text, width)) return false;
    return is_first || !prefix->first_only;
}

/* The later stages split a copy that begins with the prefix, as in a tokenizer. */
static inline int split_with_prefix(stage_fn run_stage, const struct stage *stage, const uint8_t *text,
                                    size_t len, struct output *out) {
    const struct prefix *prefix = stage->matcher;
    if (!gets_prefix(prefix, text, len, text == out->origin)) return run_stage(stage + 1, text, len, out);
    size_t added = prefix->text_len, total = added + len;
    if (total > INT32_MAX) return PRETOK_ERROR_TOO_LONG;
    uint32_t *spans = malloc(2 * total * sizeof *spans + total);
    if (!spans) return PRETOK_ERROR_MEMORY;
    uint8_t *copy = memcpy(spans + 2 * total, prefix->text, added);
    memcpy(copy + added, text, len);
    struct output in_copy = {copy, spans, spans + 2 * total};
    int status = run_stage(stage + 1, copy, total, &in_copy);
    for (const uint32_t *span = spans; !status && span < in_copy.next; span += 2) {
        if (span[1] <= added) continue;
        size_t start = span[0] > added ? span[0] - added : 0;
        status = pass_on(run_stage, &(struct stage){0}, text + start, span[1] - added - start, out);
    }
    free(spans);
    return status;
}

CHAIN_INLINE int split_by_stage(find_fn find, stage_fn run_stage, const struct stage *stage,
                                const uint8_t *text, size_t len, struct output *out) {
    if (stage->is_prefix) return split_with_prefix(run_stage, stage, text, len, out);
    struct piece piece = {0, false};
    struct search search = {0, true, false};
    size_t matched_to = 0;
    bool has_matched = false;
    int status;
    /* An empty match at the very end could change no piece, so it is not looked for. */
    while (search.from < len) {
        struct match match = {0, 0};
        if ((status = find(stage->matcher, text, len, search, &match)) < 0) return status;
        if (status == 0) break;
        if (match.start < matched_to || match.end < match.start) return CHAIN_ERROR_BACKWARD_MATCH;
        search.expect_no_gap = match.start == search.from;
        search.not_empty_at_from = false;
        search.from = match.end;
        if (match.start == match.end) {
            if (stage->retries_after_empty_match) {
                search.not_empty_at_from = true;
            } else if (has_matched && match.end == matched_to) {
                search.from = next_character(text, len, match.end);
                continue;
            }
        }
        if (match.start > matched_to &&
            (status = begin_segment(run_stage, stage, text, &piece, matched_to, false, out)))
            return status;
        if ((status = begin_segment(run_stage, stage, text, &piece, match.start, true, out))) return status;
        matched_to = match.end;
        has_matched = true;
    }
    if (matched_to < len && (status = begin_segment(run_stage, stage, text, &piece, matched_to, false, out)))
        return status;
    return end_piece(run_stage, stage, text, &piece, len, out);
}

CHAIN_INLINE int64_t split_by_chain(stage_fn run_stage, const struct stage *chain, const uint8_t *text,
                                    size_t len, uint32_t *spans, size_t capacity) {
    struct output out = {text, spans, spans + 2 * capacity};
    int status = pass_on(run_stage, chain, text, len, &out);
    return status ? status : (out.next - spans) / 2;
}

#endif
