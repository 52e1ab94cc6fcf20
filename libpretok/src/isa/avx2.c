#include "../tile.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "../generic/bits.h"

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define WIDTH 32
#include "../generic/vector.h"

static bool is_available(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

/* A shuffle holds 16 entries and gives 0 for a negative key. With 16 taken off the key for each chunk, a key
 * hits its own chunk and all before it, so each chunk is stored XORed with the last. Each half stands alone.
 */
static void prepare(Lookup *table) {
    for (size_t i = sizeof table->bytes; i--;)
        if (i % 128 >= 16) table->bytes[i] ^= table->bytes[i - 16];
}

INLINE Row look_up(const Lookup *table, size_t size, Row keys) {
    Row found = {0}, moved = keys;
    UNROLL(16)
    for (size_t first = 0; first < size; first += 16) {
        __m256i chunk = _mm256_broadcastsi128_si256(_mm_load_si128((const __m128i *)(table->bytes + first)));
        FOR_PARTS (part) {
            Bytes key = first == 128 ? keys.part[part] ^ all_of[128] : moved.part[part];
            found.part[part] ^= (Bytes)_mm256_shuffle_epi8(chunk, (__m256i)key);
            /* Keys of the other half must stay negative. */
            moved.part[part] =
                size > 128 ? (Bytes)_mm256_subs_epi8((__m256i)key, (__m256i)all_of[16]) : key - all_of[16];
            /* Keeps GCC from putting off the XORs, which spills every shuffle to the stack. */
            if (size > 32) __asm__("" : "+x"(found.part[part]));
        }
    }
    return found;
}

INLINE Bytes minimum(Bytes a, Bytes b) { return (Bytes)_mm256_min_epu8((__m256i)a, (__m256i)b); }

INLINE Bytes choose(Bytes mask, Bytes if_set, Bytes if_clear) {
    return (Bytes)_mm256_blendv_epi8((__m256i)if_clear, (__m256i)if_set, (__m256i)mask);
}

INLINE uint64_t top_bits(Bytes bytes) { return (uint32_t)_mm256_movemask_epi8((__m256i)bytes); }
INLINE Bytes zip_low(Bytes a, Bytes b) { return (Bytes)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b); }
INLINE Bytes zip_high(Bytes a, Bytes b) { return (Bytes)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b); }

INLINE Bytes load_segments(const uint8_t *first, size_t stride) {
    return (Bytes)_mm256_loadu2_m128i((const __m128i *)(first + stride), (const __m128i *)first);
}

INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]) {
    __m256i even = (__m256i)zip_low(low, high), odd = (__m256i)zip_high(low, high);
    joined[0] = (Shorts)_mm256_permute2x128_si256(even, odd, 0x20);
    joined[1] = (Shorts)_mm256_permute2x128_si256(even, odd, 0x31);
}

INLINE void store_selected(uint32_t bits, size_t count, const Shorts values[],
                           uint16_t *const destinations[]) {
    __m256i selector =
        _mm256_loadu2_m128i((const __m128i *)selectors[bits >> 8], (const __m128i *)selectors[bits & 0xFF]);
    size_t low_count = (size_t)__builtin_popcount(bits & 0xFF);
    UNROLL(16)
    for (size_t i = 0; i < count; i++) {
        __m256i selected = _mm256_shuffle_epi8((__m256i)values[i], selector);
        _mm_storeu_si128((__m128i *)destinations[i], _mm256_castsi256_si128(selected));
        _mm_storeu_si128((__m128i *)(destinations[i] + low_count), _mm256_extracti128_si256(selected, 1));
    }
}

#include "../generic/classify.inc"
#include "../generic/scan.inc"

const Isa pretok_avx2 = {"avx2", is_available, prepare, is_utf8, classify, scan, select_values, write_pairs};
#endif
