/* Included ahead of isa/avx512.c, so that it runs on an x86-64 without AVX-512. */
#define TARGET
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#ifndef _mm512_maskz_compress_epi16
static inline __m512i emulated_compress(uint32_t bits, __m512i vector) {
    uint16_t values[32], kept[32] = {0};
    memcpy(values, &vector, sizeof values);
    for (size_t count = 0; bits; bits &= bits - 1) kept[count++] = values[__builtin_ctz(bits)];
    memcpy(&vector, kept, sizeof kept);
    return vector;
}
#define _mm512_maskz_compress_epi16 emulated_compress
#endif
