#include "../tile.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#include "../generic/bits.h"

#define TARGET
#define WIDTH 16
#define ENTRIES_PER_LOOKUP 64
#define MOST_SKIPPED_BYTES 16
#include "../generic/vector.h"

/* A table instruction holds up to 64 entries, and the extending form leaves a byte alone if its key is out of
 * range. */
INLINE Row look_up(const Lookup *table, size_t size, Row keys) {
    Row found;
    FOR_PARTS (part) {
        uint8x16_t key = (uint8x16_t)keys.part[part];
        uint8x16_t value = size <= 16   ? vqtbl1q_u8(vld1q_u8(table->bytes), key)
                           : size <= 32 ? vqtbl2q_u8(vld1q_u8_x2(table->bytes), key)
                                        : vqtbl4q_u8(vld1q_u8_x4(table->bytes), key);
        for (size_t first = 64; first < smaller(size, MAX_VECTOR_ENTRIES); first += 64)
            value = vqtbx4q_u8(value, vld1q_u8_x4(table->bytes + first),
                               vsubq_u8(key, vdupq_n_u8((uint8_t)first)));
        found.part[part] = (Bytes)value;
    }
    return found;
}

INLINE Bytes look_up_or_zero(Bytes table, Bytes keys) {
    return (Bytes)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)keys);
}

INLINE Bytes minimum(Bytes a, Bytes b) { return (Bytes)vminq_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE Bytes excess(Bytes a, Bytes b) { return (Bytes)vqsubq_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE Bytes average(Bytes a, Bytes b) { return (Bytes)vrhaddq_u8((uint8x16_t)a, (uint8x16_t)b); }

INLINE Bytes choose(Bytes selector, Bytes if_set, Bytes if_clear) {
    return (Bytes)vbslq_u8(vcltzq_s8((int8x16_t)selector), (uint8x16_t)if_set, (uint8x16_t)if_clear);
}

INLINE uint64_t top_bits(Bytes bytes) {
    const Bytes weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t weighted = (uint8x16_t)((Bytes)((SignedBytes)bytes < 0) & weights);
    return vaddv_u8(vget_low_u8(weighted)) | (uint64_t)vaddv_u8(vget_high_u8(weighted)) << 8;
}

INLINE Bytes shift_up(Bytes before, Bytes bytes) {
    return (Bytes)vextq_u8((uint8x16_t)before, (uint8x16_t)bytes, 15);
}
INLINE Bytes shift_down(Bytes bytes, Bytes after) {
    return (Bytes)vextq_u8((uint8x16_t)bytes, (uint8x16_t)after, 1);
}
INLINE Bytes zip_low(Bytes a, Bytes b) { return (Bytes)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE Bytes zip_high(Bytes a, Bytes b) { return (Bytes)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE Bytes load_segments(const uint8_t *first, __attribute__((unused)) size_t stride) {
    return load_bytes(first);
}

INLINE Row load_short_row(const uint8_t *source, size_t size) {
    uint8_t padded[BLOCK] = {0};
    return load_row(memcpy(padded, source, size));
}

INLINE Words load_as_pairs(const uint16_t *source) {
    const Words selector = {0x80800100, 0x80800302, 0x80800302, 0x80800504};
    return (Words)vqtbl1q_u8(vcombine_u8(vld1_u8((const uint8_t *)source), vdup_n_u8(0)),
                             (uint8x16_t)selector);
}

INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]) {
    joined[0] = (Shorts)zip_low(low, high);
    joined[1] = (Shorts)zip_high(low, high);
}

INLINE void part_bytes(const Shorts joined[2], Bytes *low, Bytes *high) {
    *low = (Bytes)vuzp1q_u8((uint8x16_t)joined[0], (uint8x16_t)joined[1]);
    *high = (Bytes)vuzp2q_u8((uint8x16_t)joined[0], (uint8x16_t)joined[1]);
}

INLINE uint16_t *append_selected(uint64_t word, size_t nth, size_t count, const Shorts values[],
                                 uint16_t *end) {
    size_t key = octet_key(word, nth);
    uint8x16_t selector = vld1q_u8(selector_for(key));
    UNROLL(3)
    for (size_t i = 0; i < count; i++)
        vst1q_u16(end + i * STREAM, vreinterpretq_u16_u8(vqtbl1q_u8((uint8x16_t)values[i], selector)));
    return past_selected(end, key);
}

INLINE uint16_t *append_joined(const uint8_t *bits, Bytes low, Bytes high, uint16_t *end) {
    Shorts joined[2];
    join_bytes(low, high, joined);
    end = append_selected(bits[0], 0, 1, &joined[0], end);
    return append_selected(bits[1], 0, 1, &joined[1], end);
}

INLINE uint16_t *append_places(const uint64_t *word, Shorts first, uint16_t *end) {
    uint64_t bits = *word;
    UNROLL(8)
    for (size_t i = 0; i < 8; i++, first += 8) {
        size_t key = octet_key(bits, i);
        vst1q_u16(end, vaddq_u16((uint16x8_t)first, vld1q_u16(places_for(key))));
        end = past_selected(end, key);
    }
    return end;
}

#include "../generic/vector.inc"

const Isa pretok_neon = {.name = "neon", VECTOR_FUNCTIONS};
#endif
