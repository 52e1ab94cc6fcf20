/* How far the pieces of a text are decided while more of it may come. */
#ifndef PRETOK_FRONTIER_H
#define PRETOK_FRONTIER_H

#include "workspace.h"

/* What is yet to come can leave the right scanner in any state. So a mark is decided if it is the same for
 * all of them:
 *
 *     a b ⏎ ␣ ␣        "ab" is final. The first space may start a piece, or go on with one if a ⏎ follows.
 *           ^   ^
 *     decided   seen
 *
 * `marks` has that first open mark for each right state at `seen`, and takes in a new character without
 * another look at those before it. Only when its entries agree is the text after `decided` scanned again.
 * Open marks with equal entries close together, so the tables bound how often a character is scanned. */
typedef struct {
    size_t decided, seen;
    uint16_t left; /* the state at `decided` */
    uint8_t *marks, *spare_marks;
    int idle_class;  /* one that leaves `marks` as they are, or -1 */
    bool *is_listed; /* by right state, and all false between steps */
} Frontier;

/* False if memory is short. Either way it must be freed. */
bool pretok_frontier_init(Frontier *frontier, const Tables *tables);
void pretok_frontier_free(Frontier *frontier);
/* Begins a new text at `at`. */
void pretok_frontier_restart(Frontier *frontier, const Tables *tables, size_t at);
/* Writes what the text so far decides, which is valid UTF-8. If it `ends`, a new one begins after it. */
pretok_status pretok_frontier_advance(Frontier *frontier, Workspace *workspace, Text text, bool ends,
                                      Output *output);

#endif
