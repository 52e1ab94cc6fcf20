/* A tile is the unit of work: up to TILE characters go through classify, scan, select and write. */
#ifndef PRETOK_TILE_H
#define PRETOK_TILE_H

#include "tables.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the kernel reads words and bitmaps as little-endian"
#endif

enum {
    LANES = 64,
    MAX_ROWS = 128,
    TILE = LANES * MAX_ROWS,
    SLACK = 64, /* vector stores may pass the end of an array by this much */
};

static_assert(TILE <= UINT16_MAX, "an offset within a tile is 16 bits wide");
static_assert(LANES == 64, "a set of lanes is one 64-bit word");
static_assert(MAX_ROWS == 16 * 8, "a lane's bits fill one 16-byte segment");

typedef struct {
    uint16_t left;  /* before the tile's first character going in, after its last coming out */
    uint16_t right; /* from the character after the tile on */
} EdgeStates;

typedef struct {
    size_t chars;
    alignas(64) uint8_t classes[TILE + SLACK];
    alignas(64) uint16_t offsets[TILE + SLACK]; /* of each character, in bytes from where classify began */
    alignas(64) uint64_t start_bits[TILE / 64 + SLACK / 8], drop_bits[TILE / 64 + SLACK / 8];
    union {
        alignas(64) uint16_t code_points[TILE + SLACK];
        struct {
            uint16_t states[TILE];
            uint8_t marks[TILE + SLACK];
        } serial;
        /* Lane i holds the characters from i * rows on. Row r of a scanner is its state at the edge before
         * row r. */
        struct {
            uint8_t classes[MAX_ROWS + 1][LANES], left[MAX_ROWS + 1][LANES], right[MAX_ROWS + 1][LANES];
        } grid;
    } scratch;
} Tile;

/* One tile's pieces. ends[0] closes whatever piece came before the tile, and ends[i + 1] closes starts[i]. */
typedef struct {
    size_t start_count, end_count;
    const uint16_t *ends; /* `starts` itself when nothing is dropped */
    uint16_t starts[TILE + SLACK], own_ends[TILE + SLACK];
} Cuts;

struct Isa {
    const char *name;
    bool (*is_available)(void);
    void (*prepare)(Lookup *lookup);
    bool (*is_utf8)(const uint8_t *text, size_t len);
    /* Appends the characters that begin in text[0, len). Bytes up to `readable` may be read. */
    void (*classify)(const Tables *tables, const uint8_t *text, size_t len, size_t readable, Tile *tile);
    /* Sets the tile's start bits, and its drop bits if the tables drop text. Later bits of a last word are
     * junk. */
    void (*scan)(const Tables *tables, Tile *tile, EdgeStates *states);
    /* Copies the values whose bits are set, and returns their number. */
    size_t (*select)(const uint16_t *values, const uint64_t *bits, size_t words, uint16_t *selected);
    void (*write_pairs)(const uint16_t *starts, const uint16_t *ends, size_t count, uint32_t base,
                        uint32_t *pairs);
};

extern const Isa pretok_scalar, pretok_avx2, pretok_avx512, pretok_neon;
/* NULL if this CPU lacks it. With no name, the best. */
const Isa *pretok_find_isa(const char *name);

/* Runs a scanner's first `count` states over the classes at once, using `states` for room. Returns where they
 * end if they agree, else UNSETTLED. */
int pretok_settle(const Scanner *scanner, size_t count, uint16_t *states, const uint8_t *classes,
                  size_t chars, bool backward);
enum { UNSETTLED = -1 };

static inline bool begins_character(uint8_t byte) { return (byte & 0xC0) != 0x80; }
static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t words_of(const Tile *tile) { return (tile->chars + 63) / 64; }

static inline uint32_t decode_four_bytes(const uint8_t *at) {
    uint32_t bits = (at[0] & 0x07u) << 18 | (at[1] & 0x3Fu) << 12 | (at[2] & 0x3Fu) << 6 | (at[3] & 0x3Fu);
    return bits < CODE_POINTS ? bits : CODE_POINTS - 1;
}

/* Replaces the tile's characters with those that begin in text[from, to). */
static inline void load_tile(const Tables *tables, const uint8_t *text, size_t len, size_t from, size_t to,
                             Tile *tile) {
    tile->chars = 0;
    tables->isa->classify(tables, text + from, to - from, len - from, tile);
}

#endif
