/* Special tokens: texts that are cut out before a split, by the rules of HF tokenizers for added tokens.
 *
 * Their rules need Unicode sets that a table file does not hold, so only the Python binding offers them. */
#ifndef PRETOK_TOKENS_H
#define PRETOK_TOKENS_H

#include "workspace.h"

enum { PASSES = 2 };

typedef struct {
    Text content; /* UTF-8, and not empty */
    bool lstrip, rstrip, single_word;
} Token;

/* The code points at which membership changes, ascending. */
typedef struct {
    const uint32_t *edges;
    size_t count;
} CharSet;

/* The tokens that one pass looks for. The second pass sees each gap of the first as a whole text. */
typedef struct {
    const Token *sorted; /* by their bytes, and no two alike */
    size_t count;
    /* pretok_index_tokens fills these. */
    bool has_lstrip;
    const Isa *isa;
    Leads leads;
} Pass;

typedef struct {
    Pass passes[PASSES];
    CharSet spaces, word_characters;
    /* For the gaps after a token, where a prefix goes only before the first. Otherwise NULL. */
    const Tables *later_tables;
} Tokens;

/* token_search.c */

void pretok_index_tokens(Pass *pass, const Isa *isa);

typedef struct {
    size_t at;          /* the text's end if there is no match */
    const Token *token; /* the longest there; NULL if the text ends before any does */
    bool may_grow;      /* more text could make a longer one match */
} Match;

/* The first place from `from` on at which a token begins, or would if the text went on. */
Match pretok_find_token(const Pass *pass, Text text, size_t from);

/* token_cuts.c */

/* Is told of a text's gaps and tokens in order, each by its end. A gap may come in parts. */
typedef struct Sink Sink;
struct Sink {
    pretok_status (*gap)(Sink *sink, size_t to, bool ends);
    pretok_status (*token)(Sink *sink, size_t to);
};

/* How far a pass has come in a text that may still grow. All zero at the text's start. */
typedef struct {
    size_t begin;      /* of the text that this pass sees */
    size_t searched;   /* no token that is still to be found begins before it */
    size_t passed;     /* the end of what has gone to the next pass, or else of the held token */
    size_t spaces_end; /* from `passed` up to here all is white space */
    bool after_word;   /* a word character comes before `begin` */
    bool holds_token;  /* the last token is not yet told, since its end may move */
    bool strips;       /* and it takes the white space that follows */
} Search;

static inline Search search_from(size_t at) { return (Search){.begin = at, .searched = at, .passed = at}; }

/* Tells all that the text so far decides. Call it again when the text has grown, until it `ends`. */
pretok_status pretok_cut_tokens(const Tokens *tokens, Search searches[PASSES], Text text, bool ends,
                                Sink *sink);
/* Makes offsets count from `origin`, before which the text is to be forgotten. */
void pretok_shift_searches(const Tokens *tokens, Search searches[PASSES], Text text, size_t origin);

/* token_split.c and stream.c: the public functions, with `tokens` cut out unless that is NULL. */

pretok_status pretok_split_text_around(Workspace *workspace, const Tokens *tokens, Text text,
                                       pretok_utf8 utf8, size_t threads, pretok_spans *spans);
pretok_status pretok_split_texts_around(Workspace *workspace, const Tokens *tokens, const uint8_t *data,
                                        const int64_t *bounds, size_t count, pretok_spans *spans,
                                        int64_t *first_rows);
pretok_stream *pretok_stream_around(const Tables *tables, const Tokens *tokens);

#endif
