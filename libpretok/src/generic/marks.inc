/* From the states in the grid to a bit for each slot. */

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
    WITH_KEYS(lanes.form, relate, relation, lanes, bits);
}
