/* The choice of instruction set, made at run time. */
#include <string.h>

#include "tile.h"

static const Isa *available_isa(size_t rank) {
    static const Isa *const built[] = {
#if defined(__x86_64__)
        &pretok_avx512,
        &pretok_avx2,
#elif defined(__aarch64__)
        &pretok_neon,
#endif
        &pretok_scalar,
    };
    for (size_t i = 0; i < sizeof built / sizeof *built; i++)
        if ((!built[i]->is_available || built[i]->is_available()) && rank-- == 0) return built[i];
    return NULL;
}

const char *pretok_isa_name(size_t rank) {
    const Isa *isa = available_isa(rank);
    return isa ? isa->name : NULL;
}

const Isa *pretok_find_isa(const char *name) {
    const Isa *isa = available_isa(0);
    for (size_t rank = 1; name && isa && strcmp(isa->name, name) != 0; rank++) isa = available_isa(rank);
    return isa;
}
