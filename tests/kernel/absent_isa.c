/* Stands in for an instruction set that a build has no use for. */
#include "../../libpretok/src/tile.h"

static bool never(void) { return false; }

const Isa ABSENT = {.is_available = never};
