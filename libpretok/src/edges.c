/* A scanner's state in the middle of a text, found without scanning all the way from the text's end or start.
 */
#include <stdlib.h>

#include "workspace.h"

static const size_t windows[] = {16, 128, 768};

static int agreed_state(size_t count, const State **states, const uint8_t *classes, size_t slots,
                        bool backward) {
    for (size_t done = 0; done < slots; done++) {
        uint8_t class_id = classes[backward ? slots - 1 - done : done];
        /* Only neighbours that meet are merged, which is enough to notice when all have. */
        size_t kept = 1;
        states[0] = states[0]->next[class_id];
        for (size_t i = 1; i < count; i++) {
            states[kept] = states[i]->next[class_id];
            kept += states[kept] != states[kept - 1];
        }
        count = kept;
    }
    return count == 1 ? states[0]->id : UNSETTLED;
}

int pretok_settle(const Scanner *scanner, size_t count, const State **states, const uint8_t *classes,
                  size_t slots, bool backward) {
    for (size_t id = 0; id < count; id++) states[id] = state_of(scanner, id);
    return agreed_state(count, states, classes, slots, backward);
}

static int nearby_state(Workspace *workspace, Text text, size_t edge, bool backward) {
    const Tables *tables = workspace->tables;
    const Scanner *scanner = backward ? &tables->right : &tables->left;
    size_t room = backward ? text.len - edge : edge;
    int outermost = backward ? workspace->last_right : 0, state = room ? UNSETTLED : outermost;
    for (size_t i = 0; state == UNSETTLED && i < sizeof windows / sizeof *windows; i++) {
        size_t size = smaller(windows[i], room), from = backward ? edge : edge - size;
        Tile *tile = &workspace->tile;
        load_tile(tables, text, from, from + size, ANY_LAYOUT, tile);
        /* A window that reaches the text's end or start begins in a known state. */
        const State *known = state_of(scanner, (size_t)outermost);
        state = size == room ? agreed_state(1, &known, tile->classes, tile->slots, backward)
                             : pretok_settle(scanner, scanner->state_count, workspace->candidates,
                                             tile->classes, tile->slots, backward);
    }
    return state;
}

int pretok_nearby_left_state(Workspace *workspace, Text text, size_t edge) {
    return nearby_state(workspace, text, edge, false);
}

/* Inside a long run, such as spaces, the state depends on how the run ends. Looking that far ahead from each
 * edge would be quadratic, so one sweep back from an edge that settles serves all the edges before it. Such
 * an edge is sought at doubling distances. */
static bool sweep_back(Workspace *workspace, Text text, size_t edge) {
    const Tables *tables = workspace->tables;
    size_t far = edge;
    int settled = UNSETTLED;
    for (size_t reach = TILE; settled == UNSETTLED; reach *= 2) {
        far = edge + smaller(reach, text.len - edge);
        settled = nearby_state(workspace, text, far, true);
    }
    size_t count = (far - edge + TILE - 1) / TILE;
    uint16_t *swept = realloc(workspace->swept, count * sizeof *swept);
    if (!swept) return false;
    workspace->swept = swept;
    workspace->swept_from = edge;
    workspace->swept_count = count;
    for (uint16_t state = (uint16_t)settled; count--; far = edge + count * TILE) {
        load_tile(tables, text, edge + count * TILE, far, ANY_LAYOUT, &workspace->tile);
        tables->isa->scan_back(tables, &workspace->tile, &state);
        swept[count] = state;
    }
    return true;
}

int pretok_right_state(Workspace *workspace, Text text, size_t edge) {
    size_t index = (edge - workspace->swept_from) / TILE;
    if (index < workspace->swept_count) return workspace->swept[index];
    int state = nearby_state(workspace, text, edge, true);
    if (state != UNSETTLED) return state;
    return sweep_back(workspace, text, edge) ? workspace->swept[0] : PRETOK_ERROR_MEMORY;
}
