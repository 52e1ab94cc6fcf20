/* The UTF-8 check, after Keiser and Lemire, "Validating UTF-8 in less than one instruction per byte" (2021).
 *
 * Each fault is a set of byte pairs that three nibbles describe: the two of the first byte, and the high one
 * of the second. A lookup for each nibble gives the faults that it allows, and a pair has those that all
 * three allow. */

enum {
    CUT_SHORT = 1 << 0,        /* Cx..Fx  then no continuation */
    STRAY = 1 << 1,            /* 0x..7x  then a continuation */
    OVERLONG_TWO = 1 << 2,     /* C0, C1  then a continuation */
    OVERLONG_THREE = 1 << 3,   /* E0      then 8x, 9x */
    SURROGATE = 1 << 4,        /* ED      then Ax, Bx */
    BAD_FOUR_AT_8X = 1 << 5,   /* F0, F5..FF  then 8x */
    BAD_FOUR_PAST_8X = 1 << 6, /* F4..FF  then 9x..Bx */
    CONTINUES_AGAIN = 1 << 7,  /* 8x..Bx  then a continuation: no fault if a long character needs it */
};

static uint8_t faults_by_first_high(unsigned nibble) {
    if (nibble < 0xC) return nibble < 0x8 ? STRAY : CONTINUES_AGAIN;
    return CUT_SHORT | (nibble == 0xC) * OVERLONG_TWO | (nibble == 0xE) * (OVERLONG_THREE | SURROGATE) |
           (nibble == 0xF) * (BAD_FOUR_AT_8X | BAD_FOUR_PAST_8X);
}

static uint8_t faults_by_first_low(unsigned nibble) {
    return CUT_SHORT | STRAY | CONTINUES_AGAIN | (nibble <= 1) * OVERLONG_TWO |
           (nibble == 0) * OVERLONG_THREE | (nibble == 0xD) * SURROGATE |
           (nibble == 0 || nibble >= 5) * BAD_FOUR_AT_8X | (nibble >= 4) * BAD_FOUR_PAST_8X;
}

static uint8_t faults_by_second_high(unsigned nibble) {
    if (nibble < 0x8 || nibble > 0xB) return CUT_SHORT;
    return STRAY | OVERLONG_TWO | CONTINUES_AGAIN | (nibble <= 0x9 ? OVERLONG_THREE : SURROGATE) |
           (nibble == 0x8 ? BAD_FOUR_AT_8X : BAD_FOUR_PAST_8X);
}

/* A lookup of 16 entries needs no `prepare`. */
static Lookup by_first_high, by_first_low, by_second_high;

AT_LOAD static void fill_fault_lookups(void) {
    for (unsigned nibble = 0; nibble < 16; nibble++) {
        by_first_high.bytes[nibble] = faults_by_first_high(nibble);
        by_first_low.bytes[nibble] = faults_by_first_low(nibble);
        by_second_high.bytes[nibble] = faults_by_second_high(nibble);
    }
}

/* Not 0 where a byte of the block breaks UTF-8. Reads the three bytes before it. */
INLINE Bytes faults_in(const uint8_t *block) {
    Row first_high, first_low, second_high;
    FOR_PARTS (part) {
        Bytes first = load_bytes(block + part * WIDTH - 1);
        first_high.part[part] = bits_down(first, 4, 0x0F);
        first_low.part[part] = first & all_of[0x0F];
        second_high.part[part] = bits_down(load_bytes(block + part * WIDTH), 4, 0x0F);
    }
    first_high = look_up(&by_first_high, 16, first_high);
    first_low = look_up(&by_first_low, 16, first_low);
    second_high = look_up(&by_second_high, 16, second_high);
    Bytes faults = {0};
    FOR_PARTS (part) {
        const uint8_t *at = block + part * WIDTH;
        Bytes must_continue_again =
            is_at_least(load_bytes(at - 2), 0xE0) | is_at_least(load_bytes(at - 3), 0xF0);
        faults |= (first_high.part[part] & first_low.part[part] & second_high.part[part]) ^
                  (must_continue_again & all_of[CONTINUES_AGAIN]);
    }
    return faults;
}

static TARGET bool breaks_utf8(const uint8_t *text, size_t from, size_t to) {
    enum { MARGIN = 3 };
    size_t at = larger(from, MARGIN);
    if (at + BLOCK > to) return pretok_scalar.breaks_utf8(text, from, to);
    if (from < at && pretok_scalar.breaks_utf8(text, from, at)) return true;

    Bytes faults = faults_in(text + to - BLOCK);
    for (; at + STRETCH <= to; at += STRETCH) {
        if (!is_ascii_stretch(text + at) || text[at - 1] >= 0x80)
            for (size_t i = 0; i < STRETCH; i += BLOCK) faults |= faults_in(text + at + i);
    }
    for (; at + BLOCK < to; at += BLOCK) faults |= faults_in(text + at);
    return top_bits((Bytes)(faults != 0)) != 0;
}
