/* What the drivers (split.c, threads.c) share: one thread's memory, edge states, and the way out to Output.
 */
#ifndef PRETOK_WORKSPACE_H
#define PRETOK_WORKSPACE_H

#include "tile.h"

typedef struct {
    const uint8_t *bytes;
    size_t len;
} Text;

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
    uint16_t candidates[]; /* room for every state of either scanner */
};

/* edges.c. Both overwrite the workspace's tile. */

/* The right state from `edge` on, which is a multiple of TILE or the text's end; or PRETOK_ERROR_MEMORY. */
int pretok_right_state(Workspace *workspace, Text text, size_t edge);
/* The left state before `edge` if the text just before it tells, else UNSETTLED. */
int pretok_nearby_left_state(Workspace *workspace, Text text, size_t edge);

/* split.c */

/* Cuts the tile that begins at `from`, and moves `*left` past it. Returns 0 or an error. */
int pretok_cut_tile(Workspace *workspace, Text text, size_t from, uint16_t *left, Cuts *cuts);

/* spans.c */

/* Makes room for `more` pairs. `progress` is the share of the input that they complete. Returns 0 or an
 * error. */
int pretok_reserve(Output *output, size_t more, double progress);
/* Counts a tile's pieces into `output` without writing them. */
void pretok_skip_cuts(Output *output, const Cuts *cuts);
void pretok_write_cuts(const Isa *isa, Output *output, const Cuts *cuts, size_t base);
void pretok_end_text(Output *output, size_t len);

#endif
