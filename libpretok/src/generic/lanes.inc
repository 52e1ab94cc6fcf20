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

enum {
    WARM_UP_ROWS = 3,
    MOST_OVERRUNS = 2, /* lanes mended from end to end, before vectors take over */
    MOST_TRIALS = 8,
};

typedef struct {
    const Tables *tables;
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

static TARGET __attribute__((noinline)) Lanes deal(const Tables *tables, Tile *tile) {
    /* Whole groups of eight rows keep each lane's bits in whole bytes. */
    size_t rows = (tile->slots + 8 * LANES - 1) / (8 * LANES) * 8;
    memset(tile->classes + tile->slots, tables->reset_class, rows * LANES + 16 - tile->slots);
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
    return (Lanes){tables, tile, rows};
}

/* One scanner's way through the grid. Lanes follow each other in its direction too. */
typedef struct {
    const Scanner *scanner;
    uint8_t (*states)[LANES];
    bool backward;
    size_t entry, exit; /* edges */
} Way;

/* Seeded with the state in which it enters the tile, the guess is right at once inside most long runs. */
INLINE Way seeded_way(Lanes lanes, bool backward, uint16_t state) {
    Way way = backward ? (Way){&lanes.tables->right, lanes.tile->scratch.grid.right, true, lanes.rows, 0}
                       : (Way){&lanes.tables->left, lanes.tile->scratch.grid.left, false, 0, lanes.rows};
    store_row(way.states[way.entry], row_of((uint8_t)state));
    return way;
}

/* Runs `count` scanners in one loop, from the states at their entry edges. With a warm-up, those only seed
 * the guess. A row that is read one byte early gives each lane the classes of the lane before it, and one
 * that is read a byte late, of the lane after. */
INLINE void run_sized(size_t keys, size_t entries, bool has_skips, Lanes lanes, const Way ways[],
                      size_t count, size_t warm_up_rows) {
    PackedScanner scanners[2]; /* copies, which the stores cannot alias, may stay in registers */
    Cursor cursors[2];
    const uint8_t *classes[2];
    uint8_t *states[2];
    ptrdiff_t strides[2];
    uintptr_t needed_next[2];
    UNROLL(2)
    for (size_t i = 0; i < count; i++) {
        const Way *way = &ways[i];
        const uint8_t *grid = (const uint8_t *)lanes.tile->scratch.grid.classes;
        scanners[i] = way->scanner->packed;
        strides[i] = way->backward ? -LANES : LANES;
        states[i] = way->states[way->entry];
        needed_next[i] = way->backward ? lanes.tile->next_pairs : lanes.tile->next_text;
        cursors[i] = cursor_at(&scanners[i], keys, load_row(states[i]));
        UNROLL(1)
        for (size_t left = warm_up_rows; left > 0; left--) {
            const uint8_t *nearby =
                way->backward ? grid + (left - 1) * LANES + 1 : grid + (lanes.rows - left) * LANES - 1;
            cursors[i] = step(&scanners[i], keys, entries, has_skips, cursors[i], load_row(nearby));
        }
        store_row(states[i], cursors[i].states);
        classes[i] = grid + (way->entry - way->backward) * LANES;
    }
    for (ptrdiff_t row = 0; row < (ptrdiff_t)lanes.rows; row++) {
        UNROLL(2)
        for (size_t i = 0; i < count; i++) {
            cursors[i] = step(&scanners[i], keys, entries, has_skips, cursors[i],
                              load_row(classes[i] + row * strides[i]));
            store_row(states[i] + (row + 1) * strides[i], cursors[i].states);
            __builtin_prefetch((const void *)needed_next[i], 0, 2);
            needed_next[i] += LANES;
        }
    }
}

/* Narrow lookups cost an instruction or three for every 16 entries, so small tables get loops of their own.
 */
INLINE void run_with_keys(size_t keys, bool has_skips, Lanes lanes, const Way ways[], size_t count,
                          size_t warm_up_rows) {
    size_t entries = larger(ways[0].scanner->packed.entry_count, ways[count - 1].scanner->packed.entry_count);
    if (keys == 16 && entries <= 16) run_sized(keys, 16, has_skips, lanes, ways, count, warm_up_rows);
    else if (keys == 16 && entries <= 32) run_sized(keys, 32, has_skips, lanes, ways, count, warm_up_rows);
    else if (keys == 16 && entries <= 48) run_sized(keys, 48, has_skips, lanes, ways, count, warm_up_rows);
    else if (WIDE_LOOKUPS && entries <= 64) run_sized(keys, 64, has_skips, lanes, ways, count, warm_up_rows);
    else if (WIDE_LOOKUPS && entries <= 128)
        run_sized(keys, 128, has_skips, lanes, ways, count, warm_up_rows);
    else if (keys == 32 && entries > 64 && entries <= 80)
        run_sized(keys, 80, has_skips, lanes, ways, count, warm_up_rows);
    else run_sized(keys, entries, has_skips, lanes, ways, count, warm_up_rows);
}

INLINE void run_ways(Lanes lanes, const Way ways[], size_t count, size_t warm_up_rows) {
    if (lanes.tile->stretches_with_skips)
        WITH_KEYS(lanes.tables, run_with_keys, true, lanes, ways, count, warm_up_rows);
    else WITH_KEYS(lanes.tables, run_with_keys, false, lanes, ways, count, warm_up_rows);
}

static TARGET __attribute__((noinline)) void run_one(Lanes lanes, const Way *way, size_t warm_up_rows) {
    run_ways(lanes, way, 1, warm_up_rows);
}

/* In a run of digits no guess holds, but few states occur. A *trial* runs all lanes from one state, and so
 * tells for each where that state leads. A few trials then give every entry state from `lane` on. */
static TARGET __attribute__((noinline)) void run_by_trials(Lanes lanes, Way way, size_t lane, uint8_t state) {
    uint8_t entries[LANES], guessed_exits[LANES], exits[MAX_VECTOR_KEYS][LANES];
    uint64_t tried = 0;
    memcpy(entries, way.states[way.entry], LANES);
    memcpy(guessed_exits, way.states[way.exit], LANES);
    /* Going backward, the count wraps around past lane 0. */
    for (; lane < LANES; lane += way.backward ? SIZE_MAX : 1) {
        bool was_guessed = entries[lane] == state;
        entries[lane] = state;
        if (!was_guessed && !(tried >> state & 1)) {
            if (count_of(tried) == MOST_TRIALS) break;
            tried |= 1ull << state;
            memset(way.states[way.entry], state, LANES);
            run_one(lanes, &way, 0);
            memcpy(exits[state], way.states[way.exit], LANES);
        }
        state = was_guessed ? guessed_exits[lane] : exits[state][lane];
    }
    memcpy(way.states[way.entry], entries, LANES);
    run_one(lanes, &way, 0);
}

/* Rescans a lane of `length` slots from its true entry state, until it meets the states that the guess led
 * to. Returns true for an *overrun*: they never met, so the lane's exit state has changed. */
INLINE bool mend_lane(Lanes lanes, Way way, size_t lane, size_t length, size_t entry_state) {
    const uint8_t *classes = lanes.tile->classes + lane * lanes.rows;
    const State *state = state_of(way.scanner, entry_state);
    for (size_t done = 0;; done++) {
        size_t edge = way.backward ? length - done : done;
        if (way.states[edge][lane] == state->id) return false;
        way.states[edge][lane] = (uint8_t)state->id;
        if (done == length) return true;
        state = state->next[classes[edge - way.backward]];
    }
}

/* The lanes that entered in another state than their neighbour left in. The first has no neighbour. */
INLINE uint64_t doubtful_lanes(Way way, size_t first_lane) {
    Row exits = load_row(way.states[way.exit]);
    Row neighbours = way.backward ? shift_row_down(exits, exits) : shift_row_up(exits, exits);
    return places_that_differ(load_row(way.states[way.entry]), neighbours) | 1ull << first_lane;
}

/* Makes one scanner's states exact, and moves `*edge_state` across the tile. Lanes are taken in order, so
 * each neighbour is exact already. At worst this costs the trials and one serial scan. */
INLINE void mend(Lanes lanes, Way way, uint16_t *edge_state) {
    size_t last_lane = (lanes.tile->slots - 1) / lanes.rows,
           last_length = lanes.tile->slots - last_lane * lanes.rows;
    size_t first_lane = way.backward ? last_lane : 0, overruns = 0;
    uint64_t used = low_bits(last_lane + 1), doubtful = doubtful_lanes(way, first_lane) & used;
    while (doubtful) {
        size_t lane = (size_t)(way.backward ? 63 - __builtin_clzll(doubtful) : __builtin_ctzll(doubtful));
        size_t state =
            lane == first_lane ? *edge_state : way.states[way.exit][way.backward ? lane + 1 : lane - 1];
        uint64_t bit = 1ull << lane;
        doubtful ^= bit;
        if (RARELY(overruns == MOST_OVERRUNS)) {
            run_by_trials(lanes, way, lane, (uint8_t)state);
            doubtful = doubtful_lanes(way, first_lane) & used;
            overruns++;
        } else if (mend_lane(lanes, way, lane, lane == last_lane ? last_length : lanes.rows, state)) {
            doubtful |= (way.backward ? bit >> 1 : bit << 1) & used;
            overruns++;
        }
    }
    *edge_state = way.backward ? way.states[0][0] : way.states[last_length][last_lane];
}

/* For each lane, a bit for each of eight rows from `first` on: whether this plane of the relation holds. */
INLINE Row hits_in_eight_rows(size_t keys, const Relation *relation, size_t plane, const Tile *tile,
                              size_t first) {
    Row missed = {0};
    UNROLL(8)
    for (size_t i = 0; i < 8; i++) {
        Row miss = misses(relation, plane, keys, load_row(tile->scratch.grid.left[first + i]),
                          load_row(tile->scratch.grid.right[first + i]));
        /* The average with 0xFF or 0 shifts an even byte down, and brings in a top bit of 1 or 0. */
        FOR_PARTS (part) missed.part[part] = average(missed.part[part], miss.part[part]);
    }
    FOR_PARTS (part) missed.part[part] = ~missed.part[part];
    return missed;
}

/* One bit for each slot, in text order: whether the relation holds between its two states. */
INLINE void relate(size_t keys, const Relation *relation, Lanes lanes, uint64_t *bits) {
    size_t lane_bytes = lanes.rows / 8;
    /* Every lane stores 16 bytes at a time, which may reach into the next lane's. So the lanes' last bytes go
     * first, and each lane after the one before. */
    for (size_t first = (lane_bytes - 1) / 16 * 16; first < lane_bytes; first -= 16) {
        Bytes blocks[PARTS][16];
        UNROLL(16)
        for (size_t i = 0; i < 16; i++)
            FOR_PARTS (part) blocks[part][i] = all_of[0];
        for (size_t plane = 0; plane < relation->plane_count; plane++)
            for (size_t i = 0; i < smaller(16, lane_bytes - first); i++) {
                Row hits = hits_in_eight_rows(keys, relation, plane, lanes.tile, 8 * (first + i));
                FOR_PARTS (part) blocks[part][i] |= hits.part[part];
            }
        uint8_t *destination = (uint8_t *)bits + first;
        UNROLL(1)
        for (size_t part = 0; part < PARTS; part++) {
            Bytes block[16];
            UNROLL(16)
            for (size_t i = 0; i < 16; i++) block[i] = blocks[part][i];
            transpose(block);
            UNROLL(4)
            for (size_t segment = 0; segment < WIDTH; segment += 16) {
                UNROLL(16)
                for (size_t i = 0; i < 16; i++, destination += lane_bytes)
                    memcpy(destination, (uint8_t *)&block[i] + segment, 16);
            }
        }
    }
}

static TARGET __attribute__((noinline)) void find_marks(const Relation *relation, Lanes lanes,
                                                        uint64_t *bits) {
    WITH_KEYS(lanes.tables, relate, relation, lanes, bits);
}

static TARGET __attribute__((noinline)) void scan_in_lanes(const Tables *tables, Tile *tile, EdgeStates *edges) {
    Lanes lanes = deal(tables, tile);
    const Way ways[] = {seeded_way(lanes, false, edges->left), seeded_way(lanes, true, edges->right)};
    /* Wide lookups wait on their latency, and may as well wait together. Narrow ones need the registers. */
    if (WIDE_LOOKUPS) run_ways(lanes, ways, 2, WARM_UP_ROWS);
    for (size_t i = 0; !WIDE_LOOKUPS && i < 2; i++) run_one(lanes, &ways[i], WARM_UP_ROWS);
    mend(lanes, ways[0], &edges->left);
    mend(lanes, ways[1], &edges->right);

    find_marks(&tables->starts, lanes, tile->start_bits);
    if (tables->drops_text) find_marks(&tables->drops, lanes, tile->drop_bits);
    /* A skipped slot has got the mark of the character after it. */
    for (uint32_t rest = tile->stretches_with_skips; rest; rest &= rest - 1) {
        size_t first = (size_t)__builtin_ctz(rest) * STRETCH / BLOCK;
        for (size_t word = first; word < first + STRETCH / BLOCK; word++)
            tile->start_bits[word] &= ~top_bits_of_row(load_row(tile->classes + word * BLOCK));
    }
}

static TARGET void scan_back_in_lanes(const Tables *tables, Tile *tile, uint16_t *right) {
    Lanes lanes = deal(tables, tile);
    Way way = seeded_way(lanes, true, *right);
    run_one(lanes, &way, WARM_UP_ROWS);
    mend(lanes, way, right);
}
