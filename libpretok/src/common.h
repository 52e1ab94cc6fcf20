/* What every file of the library uses. */
#ifndef PRETOK_COMMON_H
#define PRETOK_COMMON_H

#include <assert.h>
#include <stdalign.h>
#include <string.h>

#include "pretok.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the library reads tables, words and bitmaps as little-endian"
#endif

/* TARGET is the attribute that enables an instruction set, and each file of isa/ defines its own. */
#define INLINE static inline __attribute__((always_inline)) TARGET
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(count) PRAGMA(GCC unroll count)
/* Makes the compiler forget how it came by a value, so that it cannot rework the code around it. */
#define OPAQUE(value) __asm__("" : "+r"(value))
/* Runs when the library loads, ahead of any initialiser of the program that might split text. */
#define AT_LOAD __attribute__((constructor(101)))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

typedef struct {
    const uint8_t *bytes;
    size_t len;
} Text;

static inline Text part_of(Text text, size_t from, size_t to) { return (Text){text.bytes + from, to - from}; }
static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }
static inline bool begins_character(uint8_t byte) { return (byte & 0xC0) != 0x80; }
/* How far `offset` lies past `origin`, or 0. */
static inline size_t past(size_t offset, size_t origin) { return offset - smaller(offset, origin); }
/* The lowest `count` bits, for a count from 1 to 64. */
static inline uint64_t low_bits(size_t count) { return ~0ull >> (64 - count); }

/* Those of a last character that is cut short. One of n bytes has a first byte with n leading ones. */
static inline size_t unfinished_bytes(Text text) {
    for (size_t back = 1; back <= smaller(3, text.len); back++)
        if (text.bytes[text.len - back] >= (uint8_t)(0xFF << (7 - back))) return back;
    return 0;
}

#endif
