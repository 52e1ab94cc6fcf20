/* Tables by a byte of eight bits, for instruction sets that cannot compress a vector. Each includer has its
 * own. */
#ifndef PRETOK_BITS_H
#define PRETOK_BITS_H

#include <stdalign.h>
#include <stdint.h>

static uint8_t bit_counts[256];
alignas(16) static uint16_t bit_places[256][8];
/* The byte shuffle that moves the shorts at those places to the front. */
alignas(16) static uint16_t selectors[256][8];

__attribute__((constructor)) static void fill_bit_tables(void) {
    for (unsigned bits = 0; bits < 256; bits++)
        for (uint16_t place = 0; place < 8; place++)
            if (bits >> place & 1) {
                selectors[bits][bit_counts[bits]] = (uint16_t)(0x0100 + 0x0202 * place);
                bit_places[bits][bit_counts[bits]++] = place;
            }
}

#endif
