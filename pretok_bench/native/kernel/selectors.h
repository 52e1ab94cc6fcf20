/* For instruction sets with no compress: the byte shuffle that moves the chosen ones of eight shorts to the front. */
#ifndef PRETOK_SELECTORS_H
#define PRETOK_SELECTORS_H

#include <stdalign.h>
#include <stdint.h>

alignas(16) static uint16_t selectors[256][8];

__attribute__((constructor)) static void fill_selectors(void) {
    for (unsigned bits = 0; bits < 256; bits++)
        for (unsigned source = 0, count = 0; source < 8; source++)
            if (bits >> source & 1) selectors[bits][count++] = (uint16_t)(0x0100 + 0x0202 * source);
}

#endif
