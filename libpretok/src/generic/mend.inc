/* Making the lanes' states exact where a guess was wrong. */

enum {
    MOST_OVERRUNS = 2, /* lanes mended from end to end, before vectors take over */
    MOST_TRIALS = 8,
};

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
    const State *state = state_of(&way.scanner->serial, entry_state);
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

/* Makes one scanner's states exact, and returns the one in which it leaves the tile. Lanes are taken in
 * order, so each neighbour is exact already. At worst this costs the trials and one serial scan. */
INLINE uint16_t mend(Lanes lanes, Way way, uint16_t edge_state) {
    size_t last_lane = (lanes.tile->slots - 1) / lanes.rows;
    size_t last_length = lanes.tile->slots - last_lane * lanes.rows;
    size_t first_lane = way.backward ? last_lane : 0, overruns = 0;
    uint64_t used = low_bits(last_lane + 1), doubtful = doubtful_lanes(way, first_lane) & used;
    while (doubtful) {
        size_t lane = (size_t)(way.backward ? 63 - __builtin_clzll(doubtful) : __builtin_ctzll(doubtful));
        size_t state = lane == first_lane ? state_on(way, edge_state)
                                          : way.states[way.exit][way.backward ? lane + 1 : lane - 1];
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
    return way.backward ? way.states[0][0] : way.states[last_length][last_lane];
}
