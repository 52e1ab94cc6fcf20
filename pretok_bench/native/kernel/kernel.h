/* The splitter: runs compiled tables, and knows no pattern.
 *
 * Every function is safe on any bytes. A character begins at each byte that is no UTF-8 continuation, so
 * invalid text gets a split that is meaningless, but in range and the same on every instruction set. */
#ifndef PRETOK_KERNEL_H
#define PRETOK_KERNEL_H

#include <stdbool.h>

#include "../engine.h"

typedef struct Isa Isa;
typedef struct Tables Tables;       /* read-only once loaded: threads may share it */
typedef struct Workspace Workspace; /* serves one thread */

enum { PRETOK_ERROR_TOO_LONG = -3 }; /* a text whose offsets do not fit 32 bits */

/* Where pairs go. A growing buffer starts empty and is the caller's to free(). */
typedef struct {
    uint32_t *pairs;
    size_t count, capacity;
    bool grows;
    bool open; /* the last pair has no end yet */
} Spans;

/* The instruction sets that this CPU has, best first; NULL past the last, which is the scalar one. */
const Isa *pretok_isa(size_t rank);
const char *pretok_isa_name(const Isa *isa);

/* NULL for bytes that are no valid tables. Tables with no vector form take the scalar path whatever `isa` is. */
Tables *pretok_tables_load(const uint8_t *bytes, size_t size, const Isa *isa);
const Isa *pretok_tables_isa(const Tables *tables);
void pretok_tables_free(Tables *tables);

Workspace *pretok_workspace_new(const Tables *tables);
void pretok_workspace_free(Workspace *workspace);

static inline bool begins_character(uint8_t byte) { return (byte & 0xC0) != 0x80; }
bool pretok_is_utf8(const Tables *tables, const uint8_t *text, size_t len);

/* These return 0 or an error. */
int pretok_split_text(Workspace *workspace, const uint8_t *text, size_t len, Spans *spans);
int pretok_split_texts(Workspace *workspace, const uint8_t *data, const int64_t *bounds, size_t count, Spans *spans,
                       int64_t *first_rows);
/* Also checks the text, since that scales with the threads too: `*is_utf8` receives the answer. */
int pretok_split_in_parallel(const Tables *tables, const uint8_t *text, size_t len, size_t threads, Spans *spans,
                             bool *is_utf8);

/* The same with the signatures of engine.h. The context is a Workspace. */
int64_t pretok_engine_split(void *context, const uint8_t *text, size_t len, uint32_t *pairs, size_t capacity);
int64_t pretok_engine_classify(void *context, const uint8_t *text, size_t len, uint32_t *pairs, size_t capacity);
int64_t pretok_engine_batch(void *context, const uint8_t *data, const int64_t *bounds, size_t count, uint32_t *pairs,
                            size_t capacity, int64_t *first_rows);

#endif
