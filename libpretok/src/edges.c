/* A scanner's state in the middle of a text, found without scanning all the way from the text's end or start.
 */
#include <stdlib.h>

#include "workspace.h"

static const size_t windows[] = {16, 128, 768};

int pretok_settle(const Scanner *scanner, size_t count, uint16_t *states, const uint8_t *classes,
                  size_t chars, bool backward) {
    for (size_t i = 0; i < count; i++) states[i] = (uint16_t)i;
    for (size_t done = 0; done < chars; done++) {
        const uint16_t *column = scanner->column[classes[backward ? chars - 1 - done : done]];
        size_t kept = 1;
        states[0] = column[states[0]];
        for (size_t i = 1; i < count; i++) {
            states[kept] = column[states[i]];
            kept += states[kept] != states[kept - 1];
        }
        count = kept;
    }
    return count == 1 ? states[0] : UNSETTLED;
}

static int nearby_state(Workspace *workspace, Text text, size_t edge, bool backward) {
    const Tables *tables = workspace->tables;
    const Scanner *scanner = backward ? &tables->right : &tables->left;
    size_t room = backward ? text.len - edge : edge;
    int state = room ? UNSETTLED : 0;
    for (size_t i = 0; state == UNSETTLED && i < sizeof windows / sizeof *windows; i++) {
        size_t size = smaller(windows[i], room), from = backward ? edge : edge - size;
        load_tile(tables, text.bytes, text.len, from, from + size, &workspace->tile);
        state = pretok_settle(scanner, size == room ? 1 : scanner->states, workspace->candidates,
                              workspace->tile.classes, workspace->tile.chars, backward);
    }
    return state;
}

int pretok_nearby_left_state(Workspace *workspace, Text text, size_t edge) {
    return nearby_state(workspace, text, edge, false);
}

/* Inside a long run, such as spaces, the state depends on how the run ends. Looking that far ahead from each
 * edge would be quadratic, so one sweep back from the first edge that settles serves all the edges before it.
 */
static bool sweep_back(Workspace *workspace, Text text, size_t edge) {
    const Tables *tables = workspace->tables;
    size_t count = 0, far = edge;
    int settled = UNSETTLED;
    for (; settled == UNSETTLED; count++) {
        far = smaller(far + TILE, text.len);
        settled = nearby_state(workspace, text, far, true);
    }
    uint16_t *swept = realloc(workspace->swept, count * sizeof *swept);
    if (!swept) return false;
    workspace->swept = swept;
    workspace->swept_from = edge;
    workspace->swept_count = count;
    for (size_t state = (size_t)settled; count--; far = edge + count * TILE) {
        load_tile(tables, text.bytes, text.len, edge + count * TILE, far, &workspace->tile);
        for (size_t i = workspace->tile.chars; i--;)
            state = tables->right.column[workspace->tile.classes[i]][state];
        swept[count] = (uint16_t)state;
    }
    return true;
}

int pretok_right_state(Workspace *workspace, Text text, size_t edge) {
    if (edge == text.len) return 0;
    size_t index = (edge - workspace->swept_from) / TILE;
    if (index < workspace->swept_count) return workspace->swept[index];
    int state = nearby_state(workspace, text, edge, true);
    if (state != UNSETTLED) return state;
    return sweep_back(workspace, text, edge) ? workspace->swept[0] : PRETOK_ERROR_MEMORY;
}
