/* What the vector algorithm needs of an instruction set. Define TARGET and WIDTH, then include this, define
 * the primitives, and include classify.inc and scan.inc. Arithmetic and comparison come from
 * the compiler's vector types. */
#include "plain.inc"

typedef uint8_t Bytes __attribute__((vector_size(WIDTH)));
typedef int8_t SignedBytes __attribute__((vector_size(WIDTH)));
typedef uint16_t Shorts __attribute__((vector_size(WIDTH)));

enum { PARTS = LANES / WIDTH, SHORTS = WIDTH / 2 };

#define FOR_PARTS(part)                                                                                      \
    UNROLL(16)                                                                                               \
    for (size_t part = 0; part < PARTS; part++)

/* One byte for each lane. */
typedef struct {
    Bytes part[PARTS];
} Row;

/* Each key is below `size`. */
INLINE Row look_up(const Lookup *table, size_t size, Row keys);
INLINE Bytes minimum(Bytes a, Bytes b);
/* `mask` is 0 or 0xFF in each byte. */
INLINE Bytes choose(Bytes mask, Bytes if_set, Bytes if_clear);
/* The top bit of each byte. */
INLINE uint64_t top_bits(Bytes bytes);
/* Interleaves the first or the second eight bytes of each 16-byte segment. */
INLINE Bytes zip_low(Bytes a, Bytes b);
INLINE Bytes zip_high(Bytes a, Bytes b);
/* 16-byte segments from places `stride` apart. */
INLINE Bytes load_segments(const uint8_t *first, size_t stride);
/* low + 256 * high, in order. */
INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]);
/* Stores, from each of `count` vectors to its own destination, the elements whose bits are set. May write a
 * whole vector. */
INLINE void store_selected(uint32_t bits, size_t count, const Shorts values[],
                           uint16_t *const destinations[]);

INLINE Bytes load_bytes(const uint8_t *source) {
    Bytes bytes;
    memcpy(&bytes, source, sizeof bytes);
    return bytes;
}

/* Given a literal, GCC rebuilds the vector in three instructions wherever registers are short. A load is
 * free. */
static Bytes all_of[256];

__attribute__((constructor)) static void fill_all_of(void) {
    for (int value = 0; value < 256; value++) memset(&all_of[value], value, WIDTH);
}

INLINE Bytes is_above(Bytes bytes, int8_t signed_bound) {
    return (Bytes)((SignedBytes)bytes > (SignedBytes)all_of[(uint8_t)signed_bound]);
}

INLINE Shorts load_shorts(const uint16_t *source) { return (Shorts)load_bytes((const uint8_t *)source); }

INLINE Row load_row(const uint8_t *source) {
    Row row;
    FOR_PARTS (part) row.part[part] = load_bytes(source + part * WIDTH);
    return row;
}

INLINE void store_row(uint8_t *destination, Row row) {
    FOR_PARTS (part) memcpy(destination + part * WIDTH, &row.part[part], WIDTH);
}

INLINE uint64_t top_bits_of_row(Row row) {
    uint64_t bits = 0;
    FOR_PARTS (part) bits |= top_bits(row.part[part]) << (part * WIDTH);
    return bits;
}
