/* Both scanners over 64 stretches of a tile at once.
 *
 * The slots are dealt to a grid. A lane is a column that holds one stretch, so that a row is one step of
 * every lane. With 4 lanes of 3 rows, for "It's 2026 ok":
 *
 *                    lane 0  1  2  3
 *         edge 0     ----------------     the left scanner runs down from here
 *           row 0         I  s  0  ␣
 *           row 1         t  ␣  2  o      each scanner's state is kept at every edge between rows, and a
 *           row 2         '  2  6  k      slot's mark comes from the two at the edge above it
 *         edge 3     ----------------     the right scanner runs up from here
 *
 * The bottom edge of one lane is the top edge of the next. So a lane cannot know its first state before its
 * neighbour has finished, and guesses it from the neighbour's nearest few rows. Wrong guesses are mended. */

enum { WARM_UP_ROWS = 3 };

typedef struct {
    const VectorForm *form;
    Tile *tile;
    size_t rows;
} Lanes;

/* Transposes the 16 x 16 bytes in each segment. Each round rotates a byte's 8-bit address by one place. */
INLINE void transpose(Bytes block[16]) {
    UNROLL(4)
    for (int round = 0; round < 4; round++) {
        Bytes zipped[16];
        UNROLL(8)
        for (int i = 0; i < 8; i++) {
            zipped[2 * i] = zip_low(block[i], block[i + 8]);
            zipped[2 * i + 1] = zip_high(block[i], block[i + 8]);
        }
        UNROLL(16)
        for (int i = 0; i < 16; i++) block[i] = zipped[i];
    }
}

/* To the classes of the coarse form. SKIP stays. */
INLINE void coarsen(const Tables *tables, Bytes block[16]) {
    UNROLL(16)
    for (size_t first = 0; first < 16; first += PARTS) {
        Row fine;
        FOR_PARTS (part) fine.part[part] = block[first + part];
        Row coarse = choose_in_row(fine, fine, look_up(&tables->coarse_classes, tables->class_count, fine));
        FOR_PARTS (part) block[first + part] = coarse.part[part];
    }
}

static TARGET __attribute__((noinline)) Lanes deal(const Tables *tables, const VectorForm *form, Tile *tile) {
    /* Whole groups of eight rows keep each lane's bits in whole bytes. */
    size_t rows = (tile->slots + 8 * LANES - 1) / (8 * LANES) * 8;
    memset(tile->classes + tile->slots, tables->reset_class, rows * LANES + 16 - tile->slots);
    for (size_t lane = 0; lane < LANES; lane += WIDTH)
        for (size_t row = 0; row < rows; row += 16) {
            Bytes block[16];
            const uint8_t *source = tile->classes + lane * rows + row;
            UNROLL(16)
            for (size_t i = 0; i < 16; i++, source += rows) {
                OPAQUE(source); /* else every address gets a variable of its own, on the stack */
                block[i] = load_segments(source, 16 * rows);
            }
            transpose(block);
            if (form != &tables->fine) coarsen(tables, block);
            UNROLL(16)
            for (size_t i = 0; i < 16; i++)
                memcpy(&tile->scratch.grid.classes[row + i][lane], &block[i], WIDTH);
        }
    return (Lanes){form, tile, rows};
}

/* One scanner's way through the grid. Lanes follow each other in its direction too. */
typedef struct {
    const PackedScanner *scanner;
    uint8_t (*states)[LANES];
    bool backward;
    size_t entry, exit; /* edges */
} Way;

INLINE uint8_t state_on(Way way, uint16_t true_state) {
    return way.scanner->of_true[smaller(true_state, MAX_VECTOR_KEYS - 1)];
}

/* Seeded with the state in which it enters the tile, the guess is right at once inside most long runs. */
INLINE Way seeded_way(Lanes lanes, bool backward, uint16_t state) {
    Way way = backward ? (Way){&lanes.form->right, lanes.tile->scratch.grid.right, true, lanes.rows, 0}
                       : (Way){&lanes.form->left, lanes.tile->scratch.grid.left, false, 0, lanes.rows};
    store_row(way.states[way.entry], row_of(state_on(way, state)));
    return way;
}

/* Runs `count` scanners in one loop, from the states at their entry edges. With a warm-up, those only seed
 * the guess. A row that is read one byte early gives each lane the classes of the lane before it, and one
 * that is read a byte late, of the lane after. */
INLINE void run_sized(size_t keys, const size_t entries[], bool has_skips, Lanes lanes, const Way ways[],
                      size_t count, size_t warm_up_rows) {
    /* Stores cannot alias a copy, so wide tables stay in registers. Narrow ones would push the states out. */
    PackedScanner copies[2];
    const PackedScanner *scanners[2];
    Cursor cursors[2];
    const uint8_t *classes[2];
    uint8_t *states[2];
    ptrdiff_t strides[2];
    uintptr_t needed_next[2];
    UNROLL(2)
    for (size_t i = 0; i < count; i++) {
        const Way *way = &ways[i];
        const uint8_t *grid = (const uint8_t *)lanes.tile->scratch.grid.classes;
        if (WIDE_LOOKUPS) copies[i] = *way->scanner;
        scanners[i] = WIDE_LOOKUPS ? &copies[i] : way->scanner;
        strides[i] = way->backward ? -LANES : LANES;
        states[i] = way->states[way->entry];
        needed_next[i] = way->backward ? lanes.tile->next_pairs : lanes.tile->next_text;
        cursors[i] = cursor_at(scanners[i], keys, load_row(states[i]));
        UNROLL(1)
        for (size_t away = warm_up_rows; away > 0; away--) {
            const uint8_t *nearby =
                way->backward ? grid + (away - 1) * LANES + 1 : grid + (lanes.rows - away) * LANES - 1;
            cursors[i] = step(scanners[i], keys, entries[i], has_skips, cursors[i], load_row(nearby));
        }
        store_row(states[i], cursors[i].states);
        classes[i] = grid + (way->entry - way->backward) * LANES;
    }
    for (ptrdiff_t row = 0; row < (ptrdiff_t)lanes.rows; row++) {
        UNROLL(2)
        for (size_t i = 0; i < count; i++) {
            cursors[i] = step(scanners[i], keys, entries[i], has_skips, cursors[i],
                              load_row(classes[i] + row * strides[i]));
            store_row(states[i] + (row + 1) * strides[i], cursors[i].states);
            __builtin_prefetch((const void *)needed_next[i], 0, 2);
            needed_next[i] += LANES;
        }
    }
}

/* Wide lookups get a loop for each size. In a narrow one, the branches on its size cost nothing. */
INLINE void run_with_keys(size_t keys, bool has_skips, Lanes lanes, const Way ways[], size_t count,
                          size_t warm_up_rows) {
    size_t first = ways[0].scanner->entry_count, last = ways[count - 1].scanner->entry_count;
#define RUN(...) run_sized(keys, (size_t[]){__VA_ARGS__}, has_skips, lanes, ways, count, warm_up_rows)
    if (WIDE_LOOKUPS && larger(first, last) <= 64) RUN(64, 64);
    else if (WIDE_LOOKUPS && larger(first, last) <= 128) RUN(128, 128);
    else RUN(first, last);
#undef RUN
}

INLINE void run_ways(Lanes lanes, const Way ways[], size_t count, size_t warm_up_rows) {
    if (lanes.tile->stretches_with_skips)
        WITH_KEYS(lanes.form, run_with_keys, true, lanes, ways, count, warm_up_rows);
    else WITH_KEYS(lanes.form, run_with_keys, false, lanes, ways, count, warm_up_rows);
}

static TARGET __attribute__((noinline)) void run_one(Lanes lanes, const Way *way, size_t warm_up_rows) {
    run_ways(lanes, way, 1, warm_up_rows);
}
