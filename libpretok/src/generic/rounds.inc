/* The scan of a short text, for which dealing to lanes would cost more than it saves.
 *
 * A block stays in text order. Every slot guesses its state, and in each *round* all step at once from their
 * neighbour's. The first slot's neighbour is known, so what no longer changes is exact. Most classes lead to
 * one state wherever they come, which makes two rounds enough but in a run such as of digits. */

/* The states after each slot, in the direction of reading. `behind` has them for the block read before. */
INLINE Cursor settle_block(const PackedScanner *scanner, size_t keys, bool backward, Cursor behind,
                           Row classes) {
    Cursor cursor = step(scanner, keys, scanner->entry_count, false,
                         (Cursor){.rows = row_of(scanner->last_row)}, classes);
    Row guessed;
    /* The first round is seldom the last, so no branch is spent on it. */
    for (size_t round = 0; round < 2 || places_that_differ(cursor.rows, guessed); round++) {
        guessed = cursor.rows;
        cursor.rows = backward ? shift_row_down(guessed, behind.rows) : shift_row_up(behind.rows, guessed);
        cursor = step(scanner, keys, scanner->entry_count, false, cursor, classes);
    }
    return cursor;
}

INLINE uint64_t relate_block(const Relation *relation, size_t keys, Row left, Row right) {
    uint64_t bits = 0;
    for (size_t plane = 0; plane < relation->plane_count; plane++)
        bits |= ~top_bits_of_row(misses(relation, plane, keys, left, right));
    return bits;
}

INLINE void scan_blocks(size_t keys, const Tables *tables, Tile *tile, EdgeStates *edges) {
    const PackedScanner *left = &tables->fine.left, *right = &tables->fine.right;
    uint8_t(*left_states)[LANES] = tile->scratch.grid.left;
    size_t words = words_of(tile), last = tile->slots - 1;

    Cursor cursor = cursor_at(left, keys, row_of((uint8_t)edges->left));
    for (size_t word = 0; word < words; word++) {
        Cursor behind = cursor;
        cursor = settle_block(left, keys, false, behind, load_row(tile->classes + word * BLOCK));
        store_row(left_states[word], shift_row_up(behind.states, cursor.states));
    }
    store_row(left_states[words], cursor.states);
    edges->left = left_states[words][last % BLOCK];

    cursor = cursor_at(right, keys, row_of(0));
    for (size_t word = words; word--;) {
        cursor = settle_block(right, keys, true, cursor, load_row(tile->classes + word * BLOCK));
        Row before = load_row(left_states[word]);
        tile->start_bits[word] = relate_block(&tables->fine.starts, keys, before, cursor.states);
        if (tables->drops_text)
            tile->drop_bits[word] = relate_block(&tables->fine.drops, keys, before, cursor.states);
    }
}

/* The right scanner must enter in state 0, which is where the resets after the last slot leave it. */
static TARGET void scan_in_rounds(const Tables *tables, Tile *tile, EdgeStates *edges) {
    store_row(tile->classes + tile->slots, row_of(tables->reset_class));
    WITH_KEYS(&tables->fine, scan_blocks, tables, tile, edges);
}
