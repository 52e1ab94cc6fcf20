/* What the drivers share: a thread's memory, edge states, and the way out. */
#ifndef PRETOK_WORKSPACE_H
#define PRETOK_WORKSPACE_H

#include "tile.h"

typedef struct {
    pretok_spans spans;
    size_t total, done; /* bytes of the input, from which the number of pairs is guessed */
    size_t offset;      /* of what comes next, in the unit of the spans */
    bool open;          /* the last pair has no end yet */
} Output;

typedef pretok_workspace Workspace;

struct pretok_workspace {
    Tile tile;
    Cuts cuts;
    const Tables *tables;
    uint16_t last_right; /* the right state at the text's end, which is 0 unless more text follows */
    /* The right states at `swept_count` tile edges from `swept_from` on. Set the count to 0 for a new text.
     */
    uint16_t *swept;
    size_t swept_from, swept_count;
    const State *candidates[]; /* room for every state of either scanner */
};

/* edges.c. Both overwrite the workspace's tile. */

/* The right state from `edge` on, which is a multiple of TILE inside the text; or PRETOK_ERROR_MEMORY. */
int pretok_right_state(Workspace *workspace, Text text, size_t edge);
/* The left state before `edge` if the text just before it tells, else UNSETTLED. */
int pretok_nearby_left_state(Workspace *workspace, Text text, size_t edge);

/* split.c */

/* Whether text[from, to) is UTF-8 given the bytes before it, and ends in no part of a character if it ends
 * the text. */
bool pretok_is_utf8(const Isa *isa, Text text, size_t from, size_t to);
/* From a scanned tile's bits. Spoils them. */
void pretok_select_cuts(const Isa *isa, Tile *tile, bool has_drops, Cuts *cuts);
/* Cuts the tile that begins at `from`, and moves `*left` past it. */
pretok_status pretok_cut_tile(Workspace *workspace, Text text, size_t from, pretok_utf8 utf8,
                              pretok_unit unit, uint16_t *left, Cuts *cuts);
/* Splits a part of a text, given the scanners' states at its edges, and moves the left one past it. */
pretok_status pretok_split_part(Workspace *workspace, Text part, pretok_utf8 utf8, EdgeStates *edges,
                                Output *output);
pretok_status pretok_split_whole(Workspace *workspace, Text text, pretok_utf8 utf8, Output *output);

/* batch.c and threads.c: the public functions, for an output that may be under way. */

pretok_status pretok_split_each(Workspace *workspace, const uint8_t *data, const int64_t *bounds,
                                size_t count, pretok_utf8 utf8, Output *output, int64_t *first_rows);
pretok_status pretok_split_shared(const Tables *tables, Text text, pretok_utf8 utf8, size_t threads,
                                  Output *output);

/* units.c */

/* Whether a character takes two units of UTF-16. */
bool pretok_has_surrogate_pairs(Text text);
size_t pretok_length_in(pretok_unit unit, Text text);
/* Turns the offsets of the slots from `first` on, which count the bytes of `text`, into `unit`. Returns the
 * length of those characters. */
size_t pretok_convert_offsets(Tile *tile, size_t first, const uint8_t *text, pretok_unit unit);
/* Makes the index of each of a scanned tile's bits its offset in characters, and returns their number. */
size_t pretok_number_by_character(Tile *tile);

/* spans.c */

/* Makes room for `more` pairs, which come from `bytes` more of the input. */
pretok_status pretok_reserve(Output *output, size_t more, size_t bytes);
/* Counts a tile's pieces into the output without writing them. */
void pretok_skip_cuts(Output *output, const Cuts *cuts);
void pretok_write_cuts(const Isa *isa, Output *output, const Cuts *cuts);
/* Ends the open piece, if there is one, where the output stands. */
void pretok_close_piece(Output *output);
/* Appends all of `text` as one piece. */
pretok_status pretok_write_piece(Output *output, Text text);

#endif
