#include "../tile.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "../generic/bits.h"

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define WIDTH 32
#define ENTRIES_PER_LOOKUP 16
#define MOST_SKIPPED_BYTES 16
#include "../generic/vector.h"

static bool is_available(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

/* A shuffle holds 16 entries and gives 0 for a negative key. With 16 taken off the key for each chunk, a key
 * hits its own chunk and all before it, so each chunk is stored XORed with the last. Each half stands alone.
 */
static void prepare(Lookup *table) {
    for (size_t chunk = sizeof table->bytes / 16; chunk--;)
        for (size_t i = 0; chunk % 8 && i < 16; i++)
            table->bytes[16 * chunk + i] ^= table->bytes[16 * (chunk - 1) + i];
}

INLINE Row look_up(const Lookup *table, size_t size, Row keys) {
    Row found = {0}, moved = keys;
    UNROLL(16)
    for (size_t first = 0; first < MAX_VECTOR_ENTRIES; first += 16) {
        if (first && first >= size) break;
        __m256i chunk = _mm256_broadcastsi128_si256(_mm_load_si128((const __m128i *)(table->bytes + first)));
        FOR_PARTS (part) {
            /* Saturation keeps the keys of the other half negative. */
            if (first == 128) moved.part[part] = keys.part[part] ^ all_of[128];
            else if (first)
                moved.part[part] = (Bytes)_mm256_subs_epi8((__m256i)moved.part[part], (__m256i)all_of[16]);
            found.part[part] ^= (Bytes)_mm256_shuffle_epi8(chunk, (__m256i)moved.part[part]);
            /* Keeps GCC from putting off the XORs, which spills every shuffle to the stack. */
            if (first) __asm__("" : "+x"(found.part[part]));
        }
    }
    return found;
}

INLINE Bytes look_up_or_zero(Bytes table, Bytes keys) {
    return (Bytes)_mm256_shuffle_epi8((__m256i)table, _mm256_adds_epu8((__m256i)keys, (__m256i)all_of[0x70]));
}

INLINE Bytes minimum(Bytes a, Bytes b) { return (Bytes)_mm256_min_epu8((__m256i)a, (__m256i)b); }
INLINE Bytes excess(Bytes a, Bytes b) { return (Bytes)_mm256_subs_epu8((__m256i)a, (__m256i)b); }
INLINE Bytes average(Bytes a, Bytes b) { return (Bytes)_mm256_avg_epu8((__m256i)a, (__m256i)b); }

/* Given the intrinsic, GCC 12 first spreads each top bit over its byte. */
INLINE Bytes choose(Bytes selector, Bytes if_set, Bytes if_clear) {
    Bytes chosen;
    __asm__("vpblendvb %3, %2, %1, %0" : "=x"(chosen) : "x"(if_clear), "x"(if_set), "x"(selector));
    return chosen;
}

INLINE uint64_t top_bits(Bytes bytes) { return (uint32_t)_mm256_movemask_epi8((__m256i)bytes); }

/* The high segment of `a` and the low one of `b`. */
INLINE __m256i inner_segments(Bytes a, Bytes b) {
    return _mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x21);
}

INLINE Bytes shift_up(Bytes before, Bytes bytes) {
    return (Bytes)_mm256_alignr_epi8((__m256i)bytes, inner_segments(before, bytes), 15);
}

INLINE Bytes shift_down(Bytes bytes, Bytes after) {
    return (Bytes)_mm256_alignr_epi8(inner_segments(bytes, after), (__m256i)bytes, 1);
}

INLINE Bytes zip_low(Bytes a, Bytes b) { return (Bytes)_mm256_unpacklo_epi8((__m256i)a, (__m256i)b); }
INLINE Bytes zip_high(Bytes a, Bytes b) { return (Bytes)_mm256_unpackhi_epi8((__m256i)a, (__m256i)b); }

INLINE Bytes load_segments(const uint8_t *first, size_t stride) {
    return (Bytes)_mm256_loadu2_m128i((const __m128i *)(first + stride), (const __m128i *)first);
}

/* A masked load takes whole words of four bytes, so the last few bytes come by way of a register. */
INLINE Row load_short_row(const uint8_t *source, size_t size) {
    uint64_t last = 0;
    if (RARELY(size < 4)) {
        for (size_t i = size; i--;) last = last << 8 | source[i];
    } else {
        memcpy(&last, source + size - 4, 4);
        last >>= 32 - 8 * (size % 4);
    }
    __m256i whole_words = _mm256_set1_epi32((int)(size / 4)),
            word = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    Row row;
    FOR_PARTS (part) {
        __m256i whole = _mm256_maskload_epi32((const int *)(source + part * WIDTH),
                                              _mm256_cmpgt_epi32(whole_words, word));
        row.part[part] =
            (Bytes)(whole | (_mm256_cmpeq_epi32(whole_words, word) & _mm256_set1_epi32((int)last)));
        word = _mm256_add_epi32(word, _mm256_set1_epi32(8));
    }
    return row;
}

INLINE Words load_as_pairs(const uint16_t *source) {
    const uint32_t a = 0x80800100, b = a + 0x202, c = b + 0x202, d = c + 0x202, e = d + 0x202;
    __m256i shorts = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)source));
    return (Words)_mm256_shuffle_epi8(shorts, (__m256i)(Words){a, b, b, c, c, d, d, e});
}

INLINE void join_bytes(Bytes low, Bytes high, Shorts joined[2]) {
    __m256i even = (__m256i)zip_low(low, high), odd = (__m256i)zip_high(low, high);
    joined[0] = (Shorts)_mm256_permute2x128_si256(even, odd, 0x20);
    joined[1] = (Shorts)_mm256_permute2x128_si256(even, odd, 0x31);
}

INLINE void part_bytes(const Shorts joined[2], Bytes *low, Bytes *high) {
    Shorts mask = (Shorts)zip_low(all_of[0xFF], all_of[0]);
    __m256i lows = _mm256_packus_epi16((__m256i)(joined[0] & mask), (__m256i)(joined[1] & mask));
    __m256i highs = _mm256_packus_epi16((__m256i)(joined[0] >> 8), (__m256i)(joined[1] >> 8));
    *low = (Bytes)_mm256_permute4x64_epi64(lows, 0xD8);
    *high = (Bytes)_mm256_permute4x64_epi64(highs, 0xD8);
}

/* There is no compress, so each segment's eight shorts get a shuffle from a table. */
INLINE uint16_t *append_selected(uint64_t word, size_t nth, size_t count, const Shorts values[],
                                 uint16_t *end) {
    size_t low = octet_key(word, 2 * nth), high = octet_key(word, 2 * nth + 1);
    __m256i selector = _mm256_loadu2_m128i(selector_for(high), selector_for(low)), selected[3];
    UNROLL(3)
    for (size_t i = 0; i < count; i++) {
        selected[i] = _mm256_shuffle_epi8((__m256i)values[i], selector);
        _mm_storeu_si128((__m128i *)(end + i * STREAM), _mm256_castsi256_si128(selected[i]));
    }
    end = past_selected(end, low);
    UNROLL(3)
    for (size_t i = 0; i < count; i++)
        _mm_storeu_si128((__m128i *)(end + i * STREAM), _mm256_extracti128_si256(selected[i], 1));
    return past_selected(end, high);
}

/* The zips leave the places 0 to 7 and 16 to 23 in one vector, and the others in the second. */
INLINE uint16_t *append_joined(const uint8_t *bits, Bytes low, Bytes high, uint16_t *end) {
    __m256i zipped[] = {(__m256i)zip_low(low, high), (__m256i)zip_high(low, high)};
    UNROLL(4)
    for (size_t i = 0; i < 4; i++) {
        size_t key = key_of_octet(bits[i]);
        __m128i shorts =
            i < 2 ? _mm256_castsi256_si128(zipped[i]) : _mm256_extracti128_si256(zipped[i - 2], 1);
        _mm_storeu_si128((__m128i *)end, _mm_shuffle_epi8(shorts, _mm_load_si128(selector_for(key))));
        end += count_of(key);
        OPAQUE(end);
    }
    return end;
}

INLINE uint16_t *append_places(const uint64_t *word, Shorts first, uint16_t *end) {
    __m128i base = _mm256_castsi256_si128((__m256i)first), eight = _mm_set1_epi16(8);
    /* Else GCC keeps its seven multiples, on the stack. */
    __asm__("" : "+x"(eight));
    UNROLL(8)
    for (size_t i = 0; i < 8; i++, base = _mm_add_epi16(base, eight)) {
        size_t key = key_of_octet(((const uint8_t *)word)[i]);
        _mm_storeu_si128((__m128i *)end, _mm_add_epi16(base, _mm_load_si128(places_for(key))));
        end += count_of(key);
        OPAQUE(end);
    }
    return end;
}

#include "../generic/vector.inc"

const Isa pretok_avx2 = {.name = "avx2", .is_available = is_available, .prepare = prepare, VECTOR_FUNCTIONS};
#endif
