/* Marks serially, with the true scanners, the slots whose marks a vector form does not know.
 *
 * Partial scanners lose track in a long run, such as of spaces. Coarse ones cannot tell a contraction:
 *
 *     text       i  t  '  s  ␣  o  k
 *     marks      S  .  ?  .  S  .  .
 *     stretch          [-----)         widened until one true state is known at either end */

/* The first slot from `slot` on whose bit is `value`, or else `slots`. */
INLINE size_t next_bit(const uint64_t *bits, size_t slot, size_t slots, bool value) {
    for (; slot < slots; slot = (slot / BLOCK + 1) * BLOCK) {
        uint64_t rest = (value ? bits[slot / BLOCK] : ~bits[slot / BLOCK]) >> slot % BLOCK;
        if (rest) return smaller(slot + (size_t)__builtin_ctzll(rest), slots);
    }
    return slots;
}

INLINE void put_bit(uint64_t *bits, size_t slot, bool value) {
    bits[slot / BLOCK] = (bits[slot / BLOCK] & ~(1ull << slot % BLOCK)) | (uint64_t)value << slot % BLOCK;
}

/* The true state that the grid has for a slot, or INEXACT. */
INLINE size_t true_state_at(const PackedScanner *scanner, Grid states, Lanes lanes, size_t slot) {
    uint32_t rows = (uint32_t)lanes.rows;
    return scanner->to_true[states[(uint32_t)slot % rows][(uint32_t)slot / rows]];
}

/* Moves `*left` across the slots. */
INLINE void mark_serially(const Tables *tables, Tile *tile, size_t from, size_t to, const State **left,
                          const State *right) {
    uint16_t *rights = tile->scratch.grid.true_rights;
    for (size_t slot = to; slot-- > from;) {
        right = right->next[tile->classes[slot]];
        rights[slot] = right->id;
    }
    for (size_t slot = from; slot < to; *left = (*left)->next[tile->classes[slot++]]) {
        uint8_t mark = (*left)->marks[rights[slot]];
        put_bit(tile->start_bits, slot, mark == MARK_START);
        if (tables->drops_text) put_bit(tile->drop_bits, slot, mark == MARK_DROP);
    }
}

/* Returns the left state after the tile. Gives up, and returns UNSETTLED, once the cost passes the budget. */
static TARGET __attribute__((noinline)) int mark_unknowns(const Tables *tables, Lanes lanes, EdgeStates edges,
                                                          size_t budget) {
    enum { COST_OF_A_STRETCH = 8 }; /* beside that of each slot, which is 1 */
    Tile *tile = lanes.tile;
    uint64_t unknown[sizeof tile->start_bits / sizeof(uint64_t)];
    size_t slots = tile->slots, cost = 0;
    find_marks(&lanes.form->unknowns, lanes, unknown);
    put_bit(unknown, slots - 1, true);

    const State *left = state_of(&tables->left, edges.left);
    for (size_t done = 0, from, to; done < slots; done = to) {
        from = next_bit(unknown, done, slots, true);
        to = next_bit(unknown, from, slots, false);
        size_t left_id = left->id, right_id = edges.right, id;
        for (; from > done; from--)
            if ((id = true_state_at(&lanes.form->left, tile->scratch.grid.left, lanes, from)) != INEXACT) {
                left_id = id;
                break;
            }
        for (; to < slots; to++)
            if ((id = true_state_at(&lanes.form->right, tile->scratch.grid.right, lanes, to)) != INEXACT) {
                right_id = id;
                break;
            }
        if ((cost += COST_OF_A_STRETCH + to - from) > budget) return UNSETTLED;
        left = state_of(&tables->left, left_id);
        mark_serially(tables, tile, from, to, &left, state_of(&tables->right, right_id));
    }
    return left->id;
}
