#include "../tile.h"

#if defined(__x86_64__)
/* The tests run this file on other CPUs too, by supplying TARGET and the intrinsics themselves. */
#ifdef TARGET
#define is_available NULL
#else
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

static bool is_available(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
}
#endif

#define WIDTH 64
#include "../generic/vector.h"

INLINE Bytes look_up_128(const uint8_t *table, Bytes keys) {
    return (Bytes)_mm512_permutex2var_epi8((__m512i)load_bytes(table), (__m512i)keys,
                                           (__m512i)load_bytes(table + 64));
}

INLINE Row look_up(const Lookup *table, size_t size, Row row) {
    Bytes keys = row.part[0];
    if (size <= 64)
        return (Row){{(Bytes)_mm512_permutexvar_epi8((__m512i)keys, (__m512i)load_bytes(table->bytes))}};
    if (size <= 128) return (Row){{look_up_128(table->bytes, keys)}};
    return (Row){{choose((Bytes)(keys >= 128), look_up_128(table->bytes + 128, keys),
                         look_up_128(table->bytes, keys))}};
}

INLINE Bytes minimum(Bytes a, Bytes b) { return (Bytes)_mm512_min_epu8((__m512i)a, (__m512i)b); }
INLINE Bytes choose(Bytes mask, Bytes if_set, Bytes if_clear) { return (mask & if_set) | (~mask & if_clear); }
INLINE uint64_t top_bits(Bytes bytes) { return _mm512_movepi8_mask((__m512i)bytes); }
INLINE Bytes zip_low(Bytes a, Bytes b) { return (Bytes)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b); }
INLINE Bytes zip_high(Bytes a, Bytes b) { return (Bytes)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b); }

INLINE Bytes load_segments(const uint8_t *first, size_t stride) {
    __m512i segments = _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)first));
    segments = _mm512_inserti32x4(segments, _mm_loadu_si128((const __m128i *)(first + stride)), 1);
    segments = _mm512_inserti32x4(segments, _mm_loadu_si128((const __m128i *)(first + 2 * stride)), 2);
    return (Bytes)_mm512_inserti32x4(segments, _mm_loadu_si128((const __m128i *)(first + 3 * stride)), 3);
}

INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]) {
    __m512i even = (__m512i)zip_low(low, high), odd = (__m512i)zip_high(low, high);
    joined[0] = (Shorts)_mm512_permutex2var_epi64(even, _mm512_set_epi64(11, 10, 3, 2, 9, 8, 1, 0), odd);
    joined[1] = (Shorts)_mm512_permutex2var_epi64(even, _mm512_set_epi64(15, 14, 7, 6, 13, 12, 5, 4), odd);
}

/* Compress straight to memory is microcoded on Zen 4, so this compresses in a register. */
INLINE void store_selected(uint32_t bits, size_t count, const Shorts values[],
                           uint16_t *const destinations[]) {
    UNROLL(16)
    for (size_t i = 0; i < count; i++)
        _mm512_storeu_si512(destinations[i], _mm512_maskz_compress_epi16(bits, (__m512i)values[i]));
}

#include "../generic/classify.inc"
#include "../generic/scan.inc"

const Isa pretok_avx512 = {"avx512", is_available, NULL, is_utf8, classify, scan, select_values, write_pairs};
#endif
