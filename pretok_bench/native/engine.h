/* The calling convention that every native engine shares. */
#ifndef PRETOK_ENGINE_H
#define PRETOK_ENGINE_H

#include "pretok.h"

/* Splits valid UTF-8 into at most `capacity` (start, end) pairs of byte offsets.
 * Returns their number, or a negative error. A context serves one thread at a time. */
typedef int64_t (*pretok_split_fn)(void *context, const uint8_t *text, size_t len, uint32_t *spans,
                                   size_t capacity);

/* The same for `count` texts laid end to end: text i is data[bounds[i] .. bounds[i + 1]).
 * Offsets count from the start of their own text, and first_rows[i] receives the index of its first pair. */
typedef int64_t (*pretok_batch_fn)(void *context, const uint8_t *data, const int64_t *bounds, size_t count,
                                   uint32_t *spans, size_t capacity, int64_t *first_rows);

/* PRETOK_ERROR_CAPACITY (-1) and PRETOK_ERROR_MEMORY (-2) mean the same for every engine. */

#endif
