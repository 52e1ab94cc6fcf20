/* The layout by run, which tile.h shows. Only keys are gathered, each with the low byte of its offset:
 *
 *     text       д     а     ␣   «     д     а
 *     keys       7F .  7F .  1F  00 .  7F .  7F .
 *     kept       1  0  0  0  1   1  0  1  0  0  0
 *     gathered   7F 00, 1F 04, 00 05, 7F 07
 *
 * Then the keys are looked up in vectors, and the misses one by one. */
#include "guess.inc"
#include "keys.inc"

enum {
    LEAST_PATIENCE = 4 * TILE,
    OLDEST_SCRIPT = 32 * TILE,
    /* A script gains a credit for each kilobyte that it serves, and loses two for each that it fails. */
    FIRST_CREDIT = 4,
    MOST_CREDIT = 16,
};

/* Gathers the keys of blocks that begin at the offset `at`. */
static TARGET __attribute__((noinline)) void append_keys(const Keyed *keyed, size_t blocks, size_t at,
                                                         Tile *tile) {
    uint16_t *end = tile->offsets + tile->slots;
    Bytes lows = byte_places + all_of[at & 0xFF];
    for (size_t block = 0; block < blocks; block++, at += BLOCK) {
        /* The next block overwrites those that are too many. */
        store_row(tile->scratch.keys.high_bytes + (end - tile->offsets), row_of((uint8_t)(at >> 8)));
        FOR_PARTS (part) {
            const uint8_t *bits = (const uint8_t *)&keyed->kept[block] + part * WIDTH / 8;
            end = append_joined(bits, lows, keyed->keys[block].part[part], end);
            lows += all_of[WIDTH];
        }
    }
    tile->slots = (size_t)(end - tile->offsets);
}

/* Gives the slots from `from` on their classes and their whole offsets. */
static TARGET __attribute__((noinline)) void classify_keys(const Tables *tables, const uint8_t *text,
                                                           Tile *tile, size_t from) {
    uint16_t *missed_slots = tile->scratch.keys.missed_slots, *end = missed_slots;
    for (size_t slot = from, to = tile->slots; slot < to; slot += BLOCK) {
        Row keys;
        FOR_PARTS (part) {
            uint16_t *offsets = tile->offsets + slot + part * WIDTH;
            Shorts joined[] = {(Shorts)load_bytes(offsets), (Shorts)load_bytes(offsets + SHORTS)};
            Bytes lows;
            part_bytes(joined, &lows, &keys.part[part]);
            join_bytes(lows, load_bytes(tile->scratch.keys.high_bytes + slot + part * WIDTH), joined);
            memcpy(offsets, &joined[0], WIDTH);
            memcpy(offsets + SHORTS, &joined[1], WIDTH);
        }
        store_row(tile->classes + slot, look_up_classes(tables, &tile->script.classes, 256, keys));
        uint64_t missed = ~places_that_differ(keys, row_of(MISS)) & low_bits(smaller(BLOCK, to - slot));
        if (missed) end = append_places(&missed, (Shorts){0} + (uint16_t)slot, end);
    }
    const uint8_t *class_of = tables->map.class_of;
    UNROLL(4)
    for (const uint16_t *slot = missed_slots; slot < end; slot++)
        tile->classes[*slot] = class_of[decode_one(text + tile->offsets[*slot])];
}

/* A guess takes a third of the time of a tile, so it gets rarer for as long as none succeeds. */
INLINE void renew_script(const Tables *tables, Text text, Script *script) {
    if (script->credit == MOST_CREDIT) script->patience = LEAST_PATIENCE;
    if (script->age < (script->credit > 0 ? OLDEST_SCRIPT : script->patience)) return;
    size_t patience = smaller(larger(2 * script->patience, LEAST_PATIENCE), OLDEST_SCRIPT);
    *script = (Script){.patience = patience};
    if (guess_script(tables, text, script)) script->credit = FIRST_CREDIT;
}

static TARGET void classify_by_run(const Tables *tables, Text text, size_t len, Tile *tile) {
    Script *script = &tile->script;
    size_t at = 0, in_place = smaller(len, past(text.len, 4)) / BLOCK * BLOCK;
    renew_script(tables, (Text){text.bytes, in_place}, script);
    script->age += len;
    while (script->credit > 0 && at < in_place) {
        size_t first_slot = tile->slots, stop = at;
        for (Keyed keyed; at < in_place; at = stop) {
            size_t blocks = smaller(KEYED_BLOCKS, (in_place - at) / BLOCK);
            stop = at + blocks * BLOCK;
            if (!make_keys(script, text.bytes + at, blocks, &keyed)) break;
            append_keys(&keyed, blocks, at, tile);
            script->credit += script->credit < MOST_CREDIT;
        }
        classify_keys(tables, text.bytes, tile, first_slot);
        if (at == stop) break;
        classify_by_character(tables, text, at, stop, tile);
        script->credit -= 2;
        at = stop;
    }
    if (at < len) classify_by_character(tables, text, at, len, tile);
}
