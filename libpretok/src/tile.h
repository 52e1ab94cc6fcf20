/* A tile is the unit of work: up to TILE bytes go through classify, scan, select and write.
 *
 * Classify fills *slots* with classes, in one of three layouts. For the text "a да!":
 *
 *     by byte        slots    a  ␣  д  SKIP  а  SKIP  !     a slot's index is its offset
 *     by character   slots    a  ␣  д  а  !
 *                    offsets  0  1  2  4  6
 *     by run         slots    a  ␣  д  !                    a repeatable class needs no second slot
 *                    offsets  0  1  2  6
 *
 * The first is the cheapest to make, and the last leaves the fewest slots to scan. */
#ifndef PRETOK_TILE_H
#define PRETOK_TILE_H

#include "script.h"

enum {
    BLOCK = 64, /* the bytes or slots whose bits fill a word */
    /* Tested for ASCII at once. Block by block, the outcome would be unpredictable in German. */
    STRETCH = 8 * BLOCK,
    LANES = 64,
    MAX_ROWS = 256,
    TILE = LANES * MAX_ROWS,
    SLACK = 2 * BLOCK, /* whole blocks and vectors may pass the end of an array by this many elements */
    STREAM = TILE + SLACK,
    FEWEST_LANE_SLOTS = 512, /* fewer are scanned in text order, which takes no SKIP */
    FEWEST_RUN_BYTES = 1024, /* fewer are not laid out by run */
};

static_assert(TILE + SLACK <= UINT16_MAX, "an offset within a tile is 16 bits wide");
static_assert(TILE / STRETCH <= 32, "a tile has a bit for each stretch");
static_assert(LANES == BLOCK, "the same vectors hold a block of text and a row of lanes");
static_assert(MAX_ROWS % (16 * 8) == 0, "a lane's bits fill whole 16-byte segments");

/* Each scanner's state where it enters a tile. `scan` moves the left one to where it leaves. */
typedef struct {
    uint16_t left, right;
} EdgeStates;

/* A byte for each row and lane; generic/lanes.inc has the picture. One spare row would do. With half a page
 * of them, the CPU does not mistake a load from one grid for a recent store to the next. */
typedef uint8_t Grid[MAX_ROWS + 32][LANES];

/* A block that still holds characters with no class. */
typedef struct {
    uint64_t unclassified;
    size_t at;
} Pending;

/* A short for each slot: its offset, the low 16 bits of its code point, and the others. */
enum { OFFSETS, CODE_POINTS_LOW, PLANES };

typedef struct {
    /* What earlier tiles have taught, also those of other texts. */
    Script script;
    size_t coarse_pause; /* the tiles to come that do without the coarse form, as it has failed */

    size_t slots;
    uintptr_t next_text, next_pairs; /* the scan, which touches no new memory, fetches these meanwhile */
    bool has_offsets;
    uint32_t stretches_with_skips; /* a bit for each */
    alignas(64) uint8_t classes[TILE + SLACK];
    alignas(64) uint64_t start_bits[TILE / BLOCK + SLACK / 8], drop_bits[TILE / BLOCK + SLACK / 8];
    /* Classify, the serial scan and the vector scan take turns with the room after the offsets. */
    alignas(64) union {
        uint16_t streams[3][STREAM];
        struct {
            uint16_t offsets[STREAM]; /* in bytes from where classify began */
            union {
                struct {
                    uint8_t high_bytes[TILE + SLACK]; /* of the offsets */
                    uint16_t missed_slots[STREAM];
                } keys;
                struct {
                    uint16_t states[TILE];
                    uint8_t marks[TILE + SLACK];
                } serial;
                struct {
                    Grid classes, left, right;
                    uint16_t true_rights[TILE]; /* by slot, where a partial scanner has lost track */
                } grid;
            } scratch;
        };
    };
    Pending pending[TILE / BLOCK + 1];
} Tile;

/* One tile's pieces. ends[0] closes the piece from before the tile, and ends[i + 1] closes starts[i]. */
typedef struct {
    size_t start_count, end_count;
    size_t length;        /* of the tile, in the unit of the offsets */
    const uint16_t *ends; /* `starts` itself when nothing is dropped */
    uint16_t starts[TILE + SLACK], own_ends[TILE + SLACK];
} Cuts;

/* The first two bytes of some special tokens. */
typedef struct {
    /* The tokens fall into eight groups. For the low and high nibble of each byte: the groups that allow it.
     */
    Lookup groups_by_nibble[4];
    bool is_lead[256][256];
} Leads;

static inline bool is_lead(const Leads *leads, const uint8_t *bytes) {
    return leads->is_lead[bytes[0]][bytes[1]];
}

struct Isa {
    const char *name;
    bool (*is_available)(void);
    void (*prepare)(Lookup *lookup);
    size_t most_dense_entries; /* up to which a lookup costs no more than a small one */
    /* Whether any byte of text[from, to) breaks UTF-8, given those before it. */
    bool (*breaks_utf8)(const uint8_t *text, size_t from, size_t to);
    /* All take the characters that begin in the first `len` bytes. This one fills an empty tile, or
     * returns false if another would serve better. */
    bool (*classify_by_byte)(const Tables *tables, Text text, size_t len, Tile *tile);
    /* These two append. The first leaves out the bytes before `from`, which is a multiple of BLOCK. */
    void (*classify_by_character)(const Tables *tables, Text text, size_t from, size_t len, Tile *tile);
    void (*classify_by_run)(const Tables *tables, Text text, size_t len, Tile *tile); /* may be NULL */
    /* Sets the start bits, and the drop bits if the tables drop text. Bits past the last slot are junk. */
    void (*scan)(const Tables *tables, Tile *tile, EdgeStates *states);
    /* Only moves the right scanner's state across the tile. */
    void (*scan_back)(const Tables *tables, Tile *tile, uint16_t *right);
    /* Lists the offsets of the slots whose bits are set, and returns their number. */
    size_t (*select)(const Tile *tile, const uint64_t *bits, uint16_t *selected);
    void (*write_pairs)(const uint16_t *starts, const uint16_t *ends, size_t count, uint32_t base,
                        uint32_t *pairs);
    /* The first place from `at` on that has a lead, or else the last byte. `at` is inside the text. */
    size_t (*find_lead)(const Leads *leads, Text text, size_t at);
};

extern const Isa pretok_scalar, pretok_avx2, pretok_avx512, pretok_neon;
/* NULL if this CPU lacks it. With no name, the best. */
const Isa *pretok_find_isa(const char *name);

/* Runs a scanner's first `count` states over the classes at once, using `states` for room. Returns the id of
 * the state in which they end if they agree, else UNSETTLED. */
int pretok_settle(const Scanner *scanner, size_t count, const State **states, const uint8_t *classes,
                  size_t slots, bool backward);
enum { UNSETTLED = -1 };

static inline size_t words_of(const Tile *tile) { return (tile->slots + BLOCK - 1) / BLOCK; }

/* The compiler's tables never start a dropped character, nor continue one. Forged ones may, and then starts
 * and ends would not take turns. */
static inline void mend_drops(Tile *tile) {
    uint64_t carry = 0;
    for (size_t word = 0; word < words_of(tile); word++) {
        uint64_t drops = tile->drop_bits[word];
        tile->start_bits[word] = (tile->start_bits[word] | drops << 1 | carry) & ~drops;
        carry = drops >> 63;
    }
}

typedef enum { ANY_LAYOUT, NOT_BY_RUN, BY_CHARACTER } Layout;

/* Appends the characters that begin in the first `len` bytes, with their offsets. */
static inline void append_slots(const Tables *tables, Text text, size_t len, Layout layout, Tile *tile) {
    const Isa *isa = tables->isa;
    if (len >= FEWEST_RUN_BYTES && layout == ANY_LAYOUT && isa->classify_by_run)
        isa->classify_by_run(tables, text, len, tile);
    else isa->classify_by_character(tables, text, 0, len, tile);
}

/* Replaces the tile's characters with those that begin in text[from, to). */
static inline void load_tile(const Tables *tables, Text text, size_t from, size_t to, Layout layout,
                             Tile *tile) {
    Text rest = {text.bytes + from, text.len - from};
    tile->slots = 0;
    tile->stretches_with_skips = 0;
    tile->has_offsets =
        layout == BY_CHARACTER || !tables->isa->classify_by_byte(tables, rest, to - from, tile);
    if (tile->has_offsets) append_slots(tables, rest, to - from, layout, tile);
}

#endif
