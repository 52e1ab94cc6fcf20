/* The whole vector algorithm, for an instruction set that has defined the primitives of vector.h. */
#include "plain.inc"
#if WIDE_LOOKUPS
#include "pages.inc"
#endif

#include "ascii.inc"
#include "by_byte.inc"
#include "by_character.inc"
#include "by_run.inc"
#include "leads.inc"
#include "scan.inc"
#include "select.inc"
#include "utf8.inc"

#define VECTOR_FUNCTIONS                                                                                     \
    .breaks_utf8 = breaks_utf8, .classify_by_byte = classify_by_byte,                                        \
    .classify_by_character = classify_by_character, .classify_by_run = classify_by_run, .scan = scan,        \
    .scan_back = scan_back, .select = select_offsets, .write_pairs = write_pairs, .find_lead = find_lead
