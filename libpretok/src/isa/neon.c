#include "../tile.h"

#if defined(__aarch64__)
#include <arm_neon.h>

#include "../generic/bits.h"

#define TARGET
#define WIDTH 16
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
        UNROLL(16)
        for (size_t first = 64; first < size; first += 64)
            value = vqtbx4q_u8(value, vld1q_u8_x4(table->bytes + first),
                               vsubq_u8(key, vdupq_n_u8((uint8_t)first)));
        found.part[part] = (Bytes)value;
    }
    return found;
}

INLINE Bytes minimum(Bytes a, Bytes b) { return (Bytes)vminq_u8((uint8x16_t)a, (uint8x16_t)b); }

INLINE Bytes choose(Bytes mask, Bytes if_set, Bytes if_clear) {
    return (Bytes)vbslq_u8((uint8x16_t)mask, (uint8x16_t)if_set, (uint8x16_t)if_clear);
}

INLINE uint64_t top_bits(Bytes bytes) {
    const Bytes weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t weighted = (uint8x16_t)((Bytes)((SignedBytes)bytes < 0) & weights);
    return vaddv_u8(vget_low_u8(weighted)) | (uint64_t)vaddv_u8(vget_high_u8(weighted)) << 8;
}

INLINE Bytes zip_low(Bytes a, Bytes b) { return (Bytes)vzip1q_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE Bytes zip_high(Bytes a, Bytes b) { return (Bytes)vzip2q_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE Bytes load_segments(const uint8_t *first, __attribute__((unused)) size_t stride) {
    return load_bytes(first);
}

INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]) {
    joined[0] = (Shorts)zip_low(low, high);
    joined[1] = (Shorts)zip_high(low, high);
}

INLINE void store_selected(uint32_t bits, size_t count, const Shorts values[],
                           uint16_t *const destinations[]) {
    uint8x16_t selector = vreinterpretq_u8_u16(vld1q_u16(selectors[bits]));
    UNROLL(16)
    for (size_t i = 0; i < count; i++)
        vst1q_u16(destinations[i], vreinterpretq_u16_u8(vqtbl1q_u8((uint8x16_t)values[i], selector)));
}

#include "../generic/classify.inc"
#include "../generic/scan.inc"

const Isa pretok_neon = {"neon", NULL, NULL, is_utf8, classify, scan, select_values, write_pairs};
#endif
