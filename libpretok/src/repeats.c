/* Finds the classes of which a run needs only its first character scanned. */
#include "tables.h"

/* Whether the scanner is after two characters of the class where it is after one. */
static bool is_idempotent(const Scanner *scanner, size_t class_id) {
    for (size_t id = 0; id < scanner->state_count; id++) {
        const State *after = state_of(scanner, id)->next[class_id];
        if (after->next[class_id] != after) return false;
    }
    return true;
}

bool pretok_is_repeatable(const Tables *tables, size_t class_id) {
    if (!is_idempotent(&tables->left, class_id) || !is_idempotent(&tables->right, class_id)) return false;
    for (size_t left_id = 0; left_id < tables->left.state_count; left_id++) {
        const State *left = state_of(&tables->left, left_id);
        if (left->next[class_id] != left) continue;
        for (size_t right_id = 0; right_id < tables->right.state_count; right_id++) {
            const State *right = state_of(&tables->right, right_id)->next[class_id];
            if (left->marks[right->id] != MARK_CONTINUE) return false;
        }
    }
    return true;
}
