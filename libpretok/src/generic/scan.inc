/* Both scanners over 64 stretches of a tile at once.
 *
 * A lane cannot know its first state before its neighbour has finished, so it guesses by reading the
 * neighbour's nearest few characters. Lanes that guessed wrong are then mended one character at a time until
 * they meet their stored states. The result is exact, and at worst costs one serial scan more. */

enum {
    WARM_UP_ROWS = 3,
    FEWEST_CHARS = 96, /* below this, the serial scan wins */
};

/* Transposes the 16 x 16 bytes in each segment. */
INLINE void transpose(Bytes block[16]) {
    UNROLL(16)
    for (int round = 0; round < 4; round++) {
        Bytes zipped[16];
        UNROLL(16)
        for (int i = 0; i < 8; i++) {
            zipped[2 * i] = zip_low(block[i], block[i + 8]);
            zipped[2 * i + 1] = zip_high(block[i], block[i + 8]);
        }
        UNROLL(16)
        for (int i = 0; i < 16; i++) block[i] = zipped[i];
    }
}

static TARGET void deal_classes(Tile *tile, size_t rows) {
    for (size_t lane = 0; lane < LANES; lane += WIDTH)
        for (size_t row = 0; row < rows; row += 16) {
            Bytes block[16];
            UNROLL(16)
            for (size_t i = 0; i < 16; i++)
                block[i] = load_segments(tile->classes + (lane + i) * rows + row, 16 * rows);
            transpose(block);
            UNROLL(16)
            for (size_t i = 0; i < 16; i++)
                memcpy(&tile->scratch.grid.classes[row + i][lane], &block[i], WIDTH);
        }
}

INLINE Row step(const Scanner *scanner, size_t keys, size_t entries, Row states, Row classes) {
    Row index = look_up(&scanner->row, keys, states);
    Row limit = look_up(&scanner->limit, keys, classes), offset = look_up(&scanner->offset, keys, classes);
    FOR_PARTS (part) index.part[part] = offset.part[part] + minimum(index.part[part], limit.part[part]);
    return look_up(&scanner->entries, entries, index);
}

INLINE void scan_lanes(const Tables *tables, size_t keys, size_t entries, Tile *tile, size_t rows) {
    const uint8_t *classes = (const uint8_t *)tile->scratch.grid.classes;
    Row left = {0}, right = {0};
    /* A row read one byte off is the neighbouring lane's. */
    for (size_t i = WARM_UP_ROWS; i > 0; i--) {
        left = step(&tables->left, keys, entries, left, load_row(classes + (rows - i) * LANES - 1));
        right = step(&tables->right, keys, entries, right, load_row(classes + (i - 1) * LANES + 1));
    }
    store_row(tile->scratch.grid.left[0], left);
    store_row(tile->scratch.grid.right[rows], right);
    for (size_t up = 0, down = rows - 1; up < rows; up++, down--) {
        left = step(&tables->left, keys, entries, left, load_row(classes + up * LANES));
        right = step(&tables->right, keys, entries, right, load_row(classes + down * LANES));
        store_row(tile->scratch.grid.left[up + 1], left);
        store_row(tile->scratch.grid.right[down], right);
    }
}

INLINE uint64_t lanes_that_differ(const uint8_t *one, const uint8_t *other) {
    Row a = load_row(one), b = load_row(other);
    FOR_PARTS (part) a.part[part] = (Bytes)(a.part[part] == b.part[part]);
    return ~top_bits_of_row(a);
}

/* Rescans a lane from `edge`, `steps` characters on in `direction`. Returns whether its last state changed.
 */
INLINE bool mend_lane(const Scanner *scanner, uint8_t *edge, const uint8_t *class_id, size_t steps,
                      ptrdiff_t direction, size_t state) {
    for (ptrdiff_t i = 0; edge[i * LANES] != state; i += direction) {
        edge[i * LANES] = (uint8_t)state;
        if (steps-- == 0) return true;
        state = scanner->column[class_id[direction > 0 ? i : i - 1]][state];
    }
    return false;
}

static TARGET void mend_lanes(const Tables *tables, Tile *tile, size_t rows, EdgeStates *states) {
    uint8_t(*left)[LANES] = tile->scratch.grid.left, (*right)[LANES] = tile->scratch.grid.right;
    uint8_t *left_cells = (uint8_t *)left, *right_cells = (uint8_t *)right;
    size_t last_lane = (tile->chars - 1) / rows, last_rows = tile->chars - last_lane * rows;
    uint64_t used = ~0ull >> (LANES - 1 - last_lane);

    for (uint64_t wrong = lanes_that_differ(left[0], left_cells + rows * LANES - 1) | 1; wrong &= used;
         wrong &= wrong - 1) {
        size_t lane = (size_t)__builtin_ctzll(wrong), state = lane ? left[rows][lane - 1] : states->left;
        if (mend_lane(&tables->left, left_cells + lane, tile->classes + lane * rows, rows, 1, state))
            wrong |= 2ull << lane;
    }
    states->left = left[last_rows][last_lane];

    for (uint64_t wrong = (lanes_that_differ(right[rows], right_cells + 1) & used) | 1ull << last_lane;
         wrong;) {
        size_t lane = (size_t)(63 - __builtin_clzll(wrong)), own_rows = lane == last_lane ? last_rows : rows;
        size_t state = lane == last_lane ? states->right : right[0][lane + 1];
        wrong ^= 1ull << lane;
        if (mend_lane(&tables->right, right_cells + own_rows * LANES + lane,
                      tile->classes + lane * rows + own_rows, own_rows, -1, state))
            wrong |= 1ull << lane >> 1;
    }
}

/* One bit for each character, in text order: whether the relation holds between its two states. */
INLINE void relate(const Relation *relation, size_t keys, const Tile *tile, size_t rows, uint64_t *bits) {
    Row clear[MAX_ROWS / 8]; /* eight rows to a byte, inverted */
    memset(clear, 0xFF, sizeof clear);
    for (size_t plane = 0; plane < relation->plane_count; plane++)
        for (size_t group = 0; group < rows / 8; group++) {
            Row misses = {0};
            UNROLL(16)
            for (size_t i = 8; i > 0; i--) {
                size_t row = 8 * group + i - 1;
                Row left =
                    look_up(&relation->planes[plane].of_left, keys, load_row(tile->scratch.grid.left[row]));
                Row right =
                    look_up(&relation->planes[plane].of_right, keys, load_row(tile->scratch.grid.right[row]));
                FOR_PARTS (part)
                    misses.part[part] +=
                        misses.part[part] - (Bytes)((left.part[part] & right.part[part]) == 0);
            }
            FOR_PARTS (part) clear[group].part[part] &= misses.part[part];
        }

    /* Each lane stores 16 bytes, and the next lane overwrites those that were not its own. */
    for (size_t part = 0; part < PARTS; part++) {
        Bytes block[16];
        UNROLL(16)
        for (size_t i = 0; i < 16; i++) block[i] = ~clear[i].part[part];
        transpose(block);
        UNROLL(16)
        for (size_t segment = 0; segment < WIDTH; segment += 16) UNROLL(16)
        for (size_t i = 0; i < 16; i++)
            memcpy((uint8_t *)bits + (part * WIDTH + segment + i) * (rows / 8),
                   (uint8_t *)&block[i] + segment, 16);
    }
}

/* Constant sizes let the lookups unroll, so there is a copy of each loop for a few table sizes. */
INLINE void scan_with_keys(const Tables *tables, size_t keys, Tile *tile, size_t rows, EdgeStates *states) {
    size_t left = tables->left.entry_count, right = tables->right.entry_count,
           entries = left > right ? left : right;
    if (entries <= 16) scan_lanes(tables, keys, 16, tile, rows);
    else if (entries <= 32) scan_lanes(tables, keys, 32, tile, rows);
    else if (entries <= 48) scan_lanes(tables, keys, 48, tile, rows);
    else if (entries <= 96) scan_lanes(tables, keys, 96, tile, rows);
    else if (entries <= 128) scan_lanes(tables, keys, 128, tile, rows);
    else scan_lanes(tables, keys, MAX_VECTOR_ENTRIES, tile, rows);
    mend_lanes(tables, tile, rows, states);
    relate(&tables->starts, keys, tile, rows, tile->start_bits);
    if (tables->drops_text) relate(&tables->drops, keys, tile, rows, tile->drop_bits);
}

static TARGET void scan(const Tables *tables, Tile *tile, EdgeStates *states) {
    if (tile->chars < FEWEST_CHARS) {
        pretok_scalar.scan(tables, tile, states);
        return;
    }
    size_t rows = (tile->chars + 8 * LANES - 1) / (8 * LANES) * 8;
    memset(tile->classes + tile->chars, tables->reset_class, rows * LANES + 16 - tile->chars);
    deal_classes(tile, rows);
    if (tables->vector_keys <= 16) scan_with_keys(tables, 16, tile, rows, states);
    else if (tables->vector_keys <= 32) scan_with_keys(tables, 32, tile, rows, states);
    else scan_with_keys(tables, MAX_VECTOR_KEYS, tile, rows, states);
}
