#include "frontier.h"

#include <stdlib.h>

#include "characters.h"

bool pretok_frontier_init(Frontier *frontier, const Tables *tables) {
    size_t count = tables->right.state_count;
    *frontier = (Frontier){
        .marks = malloc(count), .spare_marks = malloc(count), .is_listed = calloc(count, sizeof(bool))};
    if (!frontier->marks || !frontier->spare_marks || !frontier->is_listed) return false;
    pretok_frontier_restart(frontier, tables, 0);
    return true;
}

void pretok_frontier_free(Frontier *frontier) {
    free(frontier->marks);
    free(frontier->spare_marks);
    free(frontier->is_listed);
}

static void watch_next_mark(Frontier *frontier, const Tables *tables) {
    memcpy(frontier->marks, state_of(&tables->left, frontier->left)->marks, tables->right.state_count);
    frontier->seen = frontier->decided;
    frontier->idle_class = -1;
}

void pretok_frontier_restart(Frontier *frontier, const Tables *tables, size_t at) {
    frontier->decided = at;
    frontier->left = 0;
    watch_next_mark(frontier, tables);
}

/* Takes in new characters. True as soon as they decide the first open mark. */
static bool follow(Frontier *frontier, const Tables *tables, Text text) {
    size_t count = tables->right.state_count;
    while (frontier->seen < text.len) {
        uint8_t class_id = tables->map.class_of[read_forward(text, &frontier->seen)];
        if (class_id == frontier->idle_class) continue;
        uint8_t *before = frontier->marks, *after = frontier->spare_marks;
        for (size_t id = 0; id < count; id++)
            after[id] = before[state_of(&tables->right, id)->next[class_id]->id];
        frontier->marks = after;
        frontier->spare_marks = before;
        if (memcmp(after, after + 1, count - 1) == 0) return true;
        frontier->idle_class = memcmp(after, before, count) == 0 ? class_id : -1;
    }
    return false;
}

/* The states that the right scanner may be in at `at`. */
typedef struct {
    size_t at, count;
    const State **states;
} Possible;

static Possible possible_at_end(Workspace *workspace, Text text) {
    const Scanner *right = &workspace->tables->right;
    for (size_t id = 0; id < right->state_count; id++) workspace->candidates[id] = state_of(right, id);
    return (Possible){text.len, right->state_count, workspace->candidates};
}

static void step_back(Frontier *frontier, const Tables *tables, Text text, Possible *possible) {
    uint8_t class_id = tables->map.class_of[read_backward(text, frontier->decided, &possible->at)];
    size_t kept = 0;
    for (size_t i = 0; i < possible->count; i++) {
        const State *state = possible->states[kept] = possible->states[i]->next[class_id];
        kept += !frontier->is_listed[state->id];
        frontier->is_listed[state->id] = true;
    }
    for (size_t i = 0; i < kept; i++) frontier->is_listed[possible->states[i]->id] = false;
    possible->count = kept;
}

/* Any possible right state at `to` serves, since all give the same marks before it. */
static pretok_status write_up_to(Frontier *frontier, Workspace *workspace, Text text, size_t to,
                                 uint16_t right, Output *output) {
    EdgeStates edges = {frontier->left, right};
    Text part = part_of(text, frontier->decided, to);
    pretok_status status = pretok_split_part(workspace, part, PRETOK_TRUST_UTF8, &edges, output);
    frontier->decided = to;
    frontier->left = edges.left;
    return status;
}

/* A few characters before the end, as a rule, only one right state is possible. That decides all before it.
 */
static pretok_status write_settled(Frontier *frontier, Workspace *workspace, Text text, Output *output) {
    Possible possible = possible_at_end(workspace, text);
    while (possible.count > 1 && possible.at > frontier->decided)
        step_back(frontier, workspace->tables, text, &possible);
    return write_up_to(frontier, workspace, text, possible.at, possible.states[0]->id, output);
}

/* After that, a mark is decided if it does not matter which of the possible states is the true one. */
static pretok_status write_agreed(Frontier *frontier, Workspace *workspace, Text text, Output *output) {
    const Tables *tables = workspace->tables;
    uint16_t *lefts = malloc((text.len - frontier->decided + 1) * sizeof *lefts);
    if (!lefts) return PRETOK_ERROR_MEMORY;
    size_t count = 0;
    const State *left = state_of(&tables->left, frontier->left);
    for (size_t at = frontier->decided; at < text.len;
         left = left->next[tables->map.class_of[read_forward(text, &at)]])
        lefts[count++] = left->id;

    size_t first_open = text.len;
    uint16_t right = 0;
    for (Possible possible = possible_at_end(workspace, text); count--;) {
        step_back(frontier, tables, text, &possible);
        const uint8_t *marks = state_of(&tables->left, lefts[count])->marks;
        for (size_t i = 1; i < possible.count; i++)
            if (marks[possible.states[i]->id] != marks[possible.states[0]->id])
                first_open = possible.at, right = possible.states[0]->id;
    }
    free(lefts);
    return write_up_to(frontier, workspace, text, first_open, right, output);
}

pretok_status pretok_frontier_advance(Frontier *frontier, Workspace *workspace, Text text, bool ends,
                                      Output *output) {
    const Tables *tables = workspace->tables;
    pretok_status status = PRETOK_OK;
    if (ends) {
        status = write_up_to(frontier, workspace, text, text.len, 0, output);
        pretok_frontier_restart(frontier, tables, text.len);
    } else if (follow(frontier, tables, text)) {
        status = write_settled(frontier, workspace, text, output);
        if (!status) status = write_agreed(frontier, workspace, text, output);
        watch_next_mark(frontier, tables);
        follow(frontier, tables, text);
    }
    /* A piece is final once nothing can go on with it, though what follows it is still open. */
    if (ends || !memchr(frontier->marks, MARK_CONTINUE, tables->right.state_count))
        pretok_close_piece(output);
    return status;
}
