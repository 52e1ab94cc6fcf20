/* What the vector algorithm needs of an instruction set. Define these, include this file, define the
 * primitives, and include vector.inc. Arithmetic and comparison come from the compiler's vector types.
 *
 *     TARGET               the attribute that enables the instructions
 *     WIDTH                the bytes in a vector
 *     ENTRIES_PER_LOOKUP   how many one instruction can look up
 *     MOST_SKIPPED_BYTES   up to how many bytes of a block may be beyond ASCII, for the layout by byte to pay
 */
#include "../tile.h"

#define WIDE_LOOKUPS (ENTRIES_PER_LOOKUP >= 128)

typedef uint8_t Bytes __attribute__((vector_size(WIDTH)));
typedef int8_t SignedBytes __attribute__((vector_size(WIDTH)));
typedef uint16_t Shorts __attribute__((vector_size(WIDTH)));
typedef uint32_t Words __attribute__((vector_size(WIDTH)));

enum { PARTS = BLOCK / WIDTH, SHORTS = WIDTH / 2, PAIRS = WIDTH / 8 };
static_assert(WIDTH % 16 == 0 && BLOCK % WIDTH == 0, "a vector is whole segments, and a block whole vectors");

#define FOR_PARTS(part)                                                                                      \
    UNROLL(4)                                                                                                \
    for (size_t part = 0; part < PARTS; part++)

/* A block of text or slots, or one byte for each lane. */
typedef struct {
    Bytes part[PARTS];
} Row;

/* The primitives. */

/* A key that is not below `size` gives junk. */
INLINE Row look_up(const Lookup *table, size_t size, Row keys);
/* Each segment of `table` has the same 16 entries. A key past them gives 0. */
INLINE Bytes look_up_or_zero(Bytes table, Bytes keys);
INLINE Bytes minimum(Bytes a, Bytes b);
/* a - b, or 0 if that is less. */
INLINE Bytes excess(Bytes a, Bytes b);
/* (a + b + 1) / 2. */
INLINE Bytes average(Bytes a, Bytes b);
/* By the top bit of each byte of `selector`. */
INLINE Bytes choose(Bytes selector, Bytes if_set, Bytes if_clear);
INLINE uint64_t top_bits(Bytes bytes);
/* `bytes` moved up by one place, taking in the last of `before`; and down, taking in the first of `after`. */
INLINE Bytes shift_up(Bytes before, Bytes bytes);
INLINE Bytes shift_down(Bytes bytes, Bytes after);
/* Interleaves the first or the second eight bytes of each 16-byte segment. */
INLINE Bytes zip_low(Bytes a, Bytes b);
INLINE Bytes zip_high(Bytes a, Bytes b);
/* 16-byte segments from places `stride` apart. */
INLINE Bytes load_segments(const uint8_t *first, size_t stride);
/* Fewer than BLOCK bytes, with zeros after them. */
INLINE Row load_short_row(const uint8_t *source, size_t size);
/* The shorts a b c ... as the words a b b c c ... Reads up to half a vector. */
INLINE Words load_as_pairs(const uint16_t *source);
/* low + 256 * high, in order. */
INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]);
/* The opposite. */
INLINE void part_bytes(const Shorts joined[2], Bytes *low, Bytes *high);
/* A word has a bit for each short of several vectors, and `values` holds the nth of those from each of
 * `count` streams. Appends the shorts whose bits are set, each stream STREAM shorts after the last, and
 * returns the first stream's new end. May write a whole vector. */
INLINE uint16_t *append_selected(uint64_t word, size_t nth, size_t count, const Shorts values[],
                                 uint16_t *end);
/* Appends low + 256 * high for each place whose bit is set. May write as many shorts as there are places. */
INLINE uint16_t *append_joined(const uint8_t *bits, Bytes low, Bytes high, uint16_t *end);
/* Appends first + i for each set bit i. The shorts of `first` are all equal. May write a whole vector. */
INLINE uint16_t *append_places(const uint64_t *word, Shorts first, uint16_t *end);

/* The outcome of a comparison: a bit for each byte where there are registers for that, else a byte of 0xFF.
 */
#if WIDTH == 64
typedef uint64_t Mask;
INLINE Mask is_equal(Bytes a, Bytes b);
INLINE Mask is_greater(Bytes a, Bytes b); /* as signed bytes */
INLINE Bytes where(Mask mask, Bytes if_set, Bytes if_clear);
INLINE uint64_t bits_of(Mask mask) { return mask; }
#else
typedef Bytes Mask;
INLINE Mask is_equal(Bytes a, Bytes b) { return (Mask)(a == b); }
INLINE Mask is_greater(Bytes a, Bytes b) { return (Mask)((SignedBytes)a > (SignedBytes)b); }
INLINE Bytes where(Mask mask, Bytes if_set, Bytes if_clear) { return choose(mask, if_set, if_clear); }
INLINE uint64_t bits_of(Mask mask) { return top_bits(mask); }
#endif

/* What is built on them. */

/* Given a literal, GCC rebuilds the vector in three instructions wherever registers are short. A load is
 * free. */
static Bytes all_of[256], byte_places;
static Shorts short_places, vector_length;

AT_LOAD static void fill_constants(void) {
    for (int value = 0; value < 256; value++) memset(&all_of[value], value, WIDTH);
    for (uint8_t i = 0; i < WIDTH; i++) byte_places[i] = i;
    for (uint16_t i = 0; i < SHORTS; i++) short_places[i] = i, vector_length[i] = SHORTS;
}

INLINE size_t count_of(uint64_t bits) { return (size_t)__builtin_popcountll(bits); }

/* x86 shifts no bytes, so these shift shorts, and keep only the bits of `mask`. */
INLINE Bytes bits_up(Bytes bytes, int count, uint8_t mask) {
    return (Bytes)((Shorts)bytes << count) & all_of[mask];
}
INLINE Bytes bits_down(Bytes bytes, int count, uint8_t mask) {
    return (Bytes)((Shorts)bytes >> count) & all_of[mask];
}

/* A top bit in each byte that is `least` or more, for a `least` above 0x80. */
INLINE Bytes is_at_least(Bytes bytes, uint8_t least) { return excess(bytes, all_of[least - 0x80]); }

INLINE Bytes load_bytes(const void *source) {
    Bytes bytes;
    memcpy(&bytes, source, sizeof bytes);
    return bytes;
}

INLINE void store_words(uint32_t *destination, Words words) { memcpy(destination, &words, sizeof words); }

INLINE Row row_of(uint8_t value) {
    Row row;
    FOR_PARTS (part) row.part[part] = all_of[value];
    return row;
}

INLINE Row load_row(const uint8_t *source) {
    Row row;
    FOR_PARTS (part) row.part[part] = load_bytes(source + part * WIDTH);
    return row;
}

/* The block from `at` on, with zeros past the text's end. */
INLINE Row load_block(Text text, size_t at) {
    return RARELY(text.len - at < BLOCK) ? load_short_row(text.bytes + at, text.len - at)
                                         : load_row(text.bytes + at);
}

INLINE void store_row(uint8_t *destination, Row row) {
    FOR_PARTS (part) memcpy(destination + part * WIDTH, &row.part[part], WIDTH);
}

INLINE uint64_t top_bits_of_row(Row row) {
    uint64_t bits = 0;
    FOR_PARTS (part) bits |= top_bits(row.part[part]) << (part * WIDTH);
    return bits;
}

INLINE uint64_t places_that_differ(Row a, Row b) {
    uint64_t equal = 0;
    FOR_PARTS (part) equal |= bits_of(is_equal(a.part[part], b.part[part])) << part * WIDTH;
    return ~equal;
}

INLINE Row choose_in_row(Row selector, Row if_set, Row if_clear) {
    FOR_PARTS (part) if_set.part[part] = choose(selector.part[part], if_set.part[part], if_clear.part[part]);
    return if_set;
}

INLINE Row shift_row_up(Row before, Row row) {
    Row shifted;
    FOR_PARTS (part)
        shifted.part[part] = shift_up(part ? row.part[part - 1] : before.part[PARTS - 1], row.part[part]);
    return shifted;
}

INLINE Row shift_row_down(Row row, Row after) {
    Row shifted;
    FOR_PARTS (part)
        shifted.part[part] =
            shift_down(row.part[part], part + 1 < PARTS ? row.part[part + 1] : after.part[0]);
    return shifted;
}
