/* What the drivers (split.c, batch.c, threads.c) share: a thread's memory, edge states, and the way out. */
#ifndef PRETOK_WORKSPACE_H
#define PRETOK_WORKSPACE_H

#include "tile.h"

typedef struct {
    pretok_spans spans;
    bool open; /* the last pair has no end yet */
} Output;

typedef pretok_workspace Workspace;

struct pretok_workspace {
    Tile tile;
    Cuts cuts;
    const Tables *tables;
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
pretok_status pretok_cut_tile(Workspace *workspace, Text text, size_t from, pretok_utf8 utf8, uint16_t *left,
                              Cuts *cuts);
/* The text is part of an input of `total` bytes, `before` of which are done. */
pretok_status pretok_split_tiles(Workspace *workspace, Text text, pretok_utf8 utf8, size_t before,
                                 size_t total, Output *output);

/* spans.c */

/* Makes room for `more` pairs, with which `done` of the input's `total` bytes are split. */
pretok_status pretok_reserve(Output *output, size_t more, size_t done, size_t total);
/* Counts a tile's pieces into the output without writing them. */
void pretok_skip_cuts(Output *output, const Cuts *cuts);
void pretok_write_cuts(const Isa *isa, Output *output, const Cuts *cuts, size_t base);
void pretok_end_text(Output *output, size_t len);

#endif
