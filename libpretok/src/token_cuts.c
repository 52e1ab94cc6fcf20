/* From matches to gaps and tokens: whole words, white space that a token takes, and the second pass. */
#include "characters.h"
#include "tokens.h"

static bool has(CharSet set, uint32_t code_point) {
    size_t low = 0;
    for (size_t high = set.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (set.edges[middle] <= code_point) low = middle + 1;
        else high = middle;
    }
    return low % 2;
}

static size_t start_of_spaces(const Tokens *tokens, Text text, size_t floor, size_t end) {
    for (size_t at = end; at > floor && has(tokens->spaces, read_backward(text, floor, &at));) end = at;
    return end;
}

static size_t end_of_spaces(const Tokens *tokens, Text text, size_t start) {
    for (size_t at = start; at < text.len && has(tokens->spaces, read_forward(text, &at));) start = at;
    return start;
}

static bool follows_word(const Tokens *tokens, const Search *search, Text text, size_t at) {
    return at == search->begin ? search->after_word
                               : has(tokens->word_characters, read_backward(text, search->begin, &at));
}

/* The next token that counts. With none, `at` is where the search must go on when there is more text. */
static Match next_token(const Tokens *tokens, const Pass *pass, const Search *search, Text text, bool ends) {
    for (size_t from = search->searched;;) {
        Match match = pretok_find_token(pass, text, from);
        size_t stop = match.at + (match.token ? match.token->content.len : 1);
        bool needs_edges = match.token && match.token->single_word;
        if (match.at == text.len || (!ends && (match.may_grow || (needs_edges && stop == text.len))))
            return (Match){.at = match.at};
        /* A token inside a word still hides those that it overlaps. */
        from = stop;
        bool is_in_word =
            needs_edges && (follows_word(tokens, search, text, match.at) ||
                            (stop < text.len && has(tokens->word_characters, read_forward(text, &stop))));
        if (match.token && !is_in_word) return match;
    }
}

typedef struct {
    const Tokens *tokens;
    Search *searches;
    Sink *sink;
} Cutter;

static pretok_status run_pass(const Cutter *cutter, size_t depth, Text text, bool ends);

static pretok_status pass_on_gap(const Cutter *cutter, size_t depth, Text text, size_t to, bool ends) {
    cutter->searches[depth].passed = to;
    bool is_last = depth + 1 == PASSES || !cutter->tokens->passes[depth + 1].count;
    return is_last ? cutter->sink->gap(cutter->sink, to, ends)
                   : run_pass(cutter, depth + 1, part_of(text, 0, to), ends);
}

static pretok_status release_token(const Cutter *cutter, size_t depth, size_t end) {
    cutter->searches[depth].holds_token = false;
    while (++depth < PASSES) cutter->searches[depth] = search_from(end);
    return cutter->sink->token(cutter->sink, end);
}

static pretok_status take_token(const Cutter *cutter, size_t depth, Text text, Match match) {
    Search *search = &cutter->searches[depth];
    size_t start = match.at, stop = search->searched = start + match.token->content.len,
           taken = search->passed;
    if (match.token->lstrip) {
        if (stop <= taken) return PRETOK_OK;
        start = larger(taken, start_of_spaces(cutter->tokens, text, taken, start));
    }
    /* A token may begin in the white space that the last one took. tokenizers gives that to both, but our
     * pieces never overlap, so the first gives way. */
    pretok_status status =
        search->holds_token ? release_token(cutter, depth, smaller(taken, start)) : PRETOK_OK;
    if (!status) status = pass_on_gap(cutter, depth, text, start, true);
    search->holds_token = true;
    search->strips = match.token->rstrip;
    search->passed = search->strips ? larger(stop, taken) : stop;
    return status;
}

/* Up to where the gap is sure to stay a gap: white space at its end may yet go to a token. */
static size_t sure_end(const Tokens *tokens, const Pass *pass, Search *search, Text text) {
    if (!pass->has_lstrip) return search->searched;
    size_t floor = larger(search->spaces_end, search->passed);
    size_t end = start_of_spaces(tokens, text, floor, search->spaces_end = search->searched);
    return end > floor ? end : search->passed;
}

static pretok_status run_pass(const Cutter *cutter, size_t depth, Text text, bool ends) {
    const Pass *pass = &cutter->tokens->passes[depth];
    Search *search = &cutter->searches[depth];
    pretok_status status;
    for (;;) {
        if (search->strips) {
            search->passed = end_of_spaces(cutter->tokens, text, search->passed);
            search->strips = !ends && search->passed == text.len;
        }
        Match match = next_token(cutter->tokens, pass, search, text, ends);
        search->searched = match.at;
        if (!match.token) break;
        if ((status = take_token(cutter, depth, text, match))) return status;
    }
    if (search->holds_token) {
        if (search->strips || search->searched < search->passed) return PRETOK_OK;
        if ((status = release_token(cutter, depth, search->passed))) return status;
    }
    return pass_on_gap(cutter, depth, text, ends ? text.len : sure_end(cutter->tokens, pass, search, text),
                       ends);
}

pretok_status pretok_cut_tokens(const Tokens *tokens, Search searches[PASSES], Text text, bool ends,
                                Sink *sink) {
    return run_pass(&(Cutter){tokens, searches, sink}, 0, text, ends);
}

void pretok_shift_searches(const Tokens *tokens, Search searches[PASSES], Text text, size_t origin) {
    for (Search *search = searches; search < searches + PASSES; search++) {
        if (origin > search->begin) search->after_word = follows_word(tokens, search, text, origin);
        search->begin = past(search->begin, origin);
        search->searched = past(search->searched, origin);
        search->passed = past(search->passed, origin);
        search->spaces_end = past(search->spaces_end, origin);
    }
}
