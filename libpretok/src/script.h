/* A *script* is a guess at the characters that a text is made of, which lets byte compares find their classes
 * with no decoding. It gives each character a *key* of one byte:
 *
 *     00         a miss: the character has to be looked up on its own
 *     01 to 7E   ASCII, less one
 *     7F         any character of the script's ranges, which all have one class
 *     80 to FF   a character of one of its two rows, where a *row* is 64 that differ only in their last byte
 *
 * For Japanese, the ranges may be Han and kana, and the rows those of the punctuation. What a script says is
 * true of every text, so a wrong guess only costs time. */
#ifndef PRETOK_SCRIPT_H
#define PRETOK_SCRIPT_H

#include "tables.h"

enum { MISS = 0, RANGE_KEY = 0x7F, FIRST_ROW_KEY = 0x80 };

/* A test of two neighbouring bytes. The first is one of the 16 from `base` on, and picks the range in which
 * the second must lie. For Han, from E4 B8 80 on:
 *
 *     first byte    E0 ..  E3  E4  E5 ..  E9  EA ..  EF
 *     from          00     00  B8  80     80  00     00
 *     stop          00     00  C0  C0     C0  00     00 */
typedef struct {
    uint8_t from[16], stop[16];
    uint8_t base; /* 0 if the test is not used */
} Ranges;

typedef struct {
    Lookup classes; /* by key, in the form that look_up_classes takes */
    /* By *depth*: a test of a character's first and second byte, and one of its second and third. */
    Ranges ranges[2];
    uint8_t deep_lead;  /* the first byte that the latter asks for */
    bool is_repeatable; /* of the ranges' class */
    /* The first byte and the last but one of each row, in which characters have `row_length` bytes. */
    uint8_t row_leads[2], row_bytes[2], row_length; /* the length is 0 if no rows are used */
    int credit;                                     /* it is in use while this is above 0 */
    /* In bytes of text: since it was guessed, and before another guess may replace it if it fails. */
    size_t age, patience;
} Script;

#endif
