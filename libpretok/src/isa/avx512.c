#include "../tile.h"

#if defined(__x86_64__)
/* The tests run this file on other CPUs too, by supplying TARGET and the intrinsics themselves. */
#ifdef TARGET
static bool is_available(void) { return true; }
#else
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

static bool is_available(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2");
}
#endif

#define WIDTH 64
#define ENTRIES_PER_LOOKUP 128
#define MOST_SKIPPED_BYTES 10
#include "../generic/vector.h"

/* Bytes 0 to 63 are those of `low`, and 64 to 127 those of `high`. */
INLINE Bytes pick(Bytes low, Bytes high, Bytes keys) {
    return (Bytes)_mm512_permutex2var_epi8((__m512i)low, (__m512i)keys, (__m512i)high);
}

INLINE Row look_up(const Lookup *table, size_t size, Row row) {
    const uint8_t *bytes = table->bytes;
    Bytes keys = row.part[0];
    if (size <= 64) return (Row){{(Bytes)_mm512_permutexvar_epi8((__m512i)keys, (__m512i)load_bytes(bytes))}};
    Bytes lower = pick(load_bytes(bytes), load_bytes(bytes + 64), keys);
    if (size <= 128) return (Row){{lower}};
    return (Row){{choose(keys, pick(load_bytes(bytes + 128), load_bytes(bytes + 192), keys), lower)}};
}

INLINE Bytes look_up_or_zero(Bytes table, Bytes keys) {
    return (Bytes)_mm512_shuffle_epi8((__m512i)table, _mm512_adds_epu8((__m512i)keys, (__m512i)all_of[0x70]));
}

INLINE Bytes minimum(Bytes a, Bytes b) { return (Bytes)_mm512_min_epu8((__m512i)a, (__m512i)b); }
INLINE Bytes excess(Bytes a, Bytes b) { return (Bytes)_mm512_subs_epu8((__m512i)a, (__m512i)b); }
INLINE Bytes average(Bytes a, Bytes b) { return (Bytes)_mm512_avg_epu8((__m512i)a, (__m512i)b); }
INLINE uint64_t top_bits(Bytes bytes) { return _mm512_movepi8_mask((__m512i)bytes); }

INLINE Mask is_equal(Bytes a, Bytes b) { return _mm512_cmpeq_epi8_mask((__m512i)a, (__m512i)b); }
INLINE Mask is_greater(Bytes a, Bytes b) { return _mm512_cmpgt_epi8_mask((__m512i)a, (__m512i)b); }

INLINE Bytes where(Mask mask, Bytes if_set, Bytes if_clear) {
    return (Bytes)_mm512_mask_blend_epi8(mask, (__m512i)if_clear, (__m512i)if_set);
}

INLINE Bytes choose(Bytes selector, Bytes if_set, Bytes if_clear) {
    return where(top_bits(selector), if_set, if_clear);
}

/* Given a sum with the global itself, GCC 12 crashes as it writes debug information. */
INLINE Bytes places_from(uint8_t first) {
    return (Bytes)_mm512_add_epi8(_mm512_loadu_si512(&byte_places), _mm512_set1_epi8((char)first));
}

INLINE Bytes shift_up(Bytes before, Bytes bytes) { return pick(before, bytes, places_from(WIDTH - 1)); }
INLINE Bytes shift_down(Bytes bytes, Bytes after) { return pick(bytes, after, places_from(1)); }
INLINE Bytes zip_low(Bytes a, Bytes b) { return (Bytes)_mm512_unpacklo_epi8((__m512i)a, (__m512i)b); }
INLINE Bytes zip_high(Bytes a, Bytes b) { return (Bytes)_mm512_unpackhi_epi8((__m512i)a, (__m512i)b); }

INLINE Bytes load_segments(const uint8_t *first, size_t stride) {
    __m512i segments = _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)first));
    segments = _mm512_inserti32x4(segments, _mm_loadu_si128((const __m128i *)(first + stride)), 1);
    segments = _mm512_inserti32x4(segments, _mm_loadu_si128((const __m128i *)(first + 2 * stride)), 2);
    return (Bytes)_mm512_inserti32x4(segments, _mm_loadu_si128((const __m128i *)(first + 3 * stride)), 3);
}

INLINE Row load_short_row(const uint8_t *source, size_t size) {
    return (Row){{(Bytes)_mm512_maskz_loadu_epi8((1ull << size) - 1, source)}};
}

INLINE Words load_as_pairs(const uint16_t *source) {
    const Words places = {0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8};
    __m512i shorts = _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *)source));
    return (Words)_mm512_maskz_permutexvar_epi16(0x55555555, (__m512i)places, shorts);
}

INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]) {
    Bytes keys = (Bytes)(short_places * 0x0101 + 0x4000);
    joined[0] = (Shorts)pick(low, high, keys);
    joined[1] = (Shorts)pick(low, high, keys + all_of[SHORTS]);
}

INLINE void part_bytes(const Shorts joined[2], Bytes *low, Bytes *high) {
    Bytes keys = byte_places + byte_places;
    *low = pick((Bytes)joined[0], (Bytes)joined[1], keys);
    *high = pick((Bytes)joined[0], (Bytes)joined[1], keys + all_of[1]);
}

/* On Zen 4 a compress to memory is microcoded, and one that zeroes the rest waits for its register's old
 * value. */
INLINE uint16_t *append_selected(uint64_t word, size_t nth, size_t count, const Shorts values[],
                                 uint16_t *end) {
    uint32_t bits = (uint32_t)(word >> nth * SHORTS);
    UNROLL(3)
    for (size_t i = 0; i < count; i++)
        _mm512_storeu_si512(end + i * STREAM,
                            _mm512_mask_compress_epi16((__m512i)values[i], bits, (__m512i)values[i]));
    return end + count_of(bits);
}

INLINE uint16_t *append_joined(const uint8_t *bits, Bytes low, Bytes high, uint16_t *end) {
    uint64_t word;
    memcpy(&word, bits, sizeof word);
    Shorts joined[2];
    join_bytes(low, high, joined);
    end = append_selected(word, 0, 1, &joined[0], end);
    return append_selected(word, 1, 1, &joined[1], end);
}

INLINE uint16_t *append_places(const uint64_t *word, Shorts first, uint16_t *end) {
    uint64_t bits = *word;
    end = append_selected(bits, 0, 1, (Shorts[]){first + short_places}, end);
    return append_selected(bits, 1, 1, (Shorts[]){first + short_places + vector_length}, end);
}

#include "../generic/vector.inc"

const Isa pretok_avx512 = {
    .name = "avx512", .is_available = is_available, .most_dense_entries = 128, VECTOR_FUNCTIONS};
#endif
