/* Included ahead of isa/avx512.c, so that it runs on an x86-64 without AVX-512. */
#define TARGET
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* Older releases of SIMDe lack these two. */

static inline __m512i emulated_compress(__m512i rest, uint32_t bits, __m512i vector) {
    uint16_t values[32], kept[32];
    memcpy(values, &vector, sizeof values);
    memcpy(kept, &rest, sizeof kept);
    for (size_t count = 0; bits; bits &= bits - 1) kept[count++] = values[__builtin_ctz(bits)];
    memcpy(&vector, kept, sizeof kept);
    return vector;
}
#undef _mm512_mask_compress_epi16
#define _mm512_mask_compress_epi16 emulated_compress

static inline __m512i emulated_masked_load(uint64_t bits, const uint8_t *source) {
    uint8_t bytes[64] = {0};
    for (; bits; bits &= bits - 1) bytes[__builtin_ctzll(bits)] = source[__builtin_ctzll(bits)];
    return _mm512_loadu_si512(bytes);
}
#undef _mm512_maskz_loadu_epi8
#define _mm512_maskz_loadu_epi8 emulated_masked_load
