/* What the two files that load tables share. */
#ifndef PRETOK_READER_H
#define PRETOK_READER_H

#include "tables.h"

#define DAMAGED PRETOK_ERROR_DAMAGED_TABLES

typedef struct {
    const uint8_t *at;
    size_t left;
} Reader;

static inline const uint8_t *take(Reader *reader, size_t size) {
    if (size > reader->left) return NULL;
    reader->at += size;
    reader->left -= size;
    return reader->at - size;
}

static inline bool read_into(Reader *reader, void *destination, size_t size) {
    const uint8_t *source = take(reader, size);
    return source && memcpy(destination, source, size);
}

/* `next` has a 16-bit word for each class and state. */
pretok_status pretok_link_states(Scanner *scanner, const uint8_t *next, size_t class_count,
                                 size_t mark_count);
/* Reads all that is left, for tables that have the rest already. */
pretok_status pretok_read_vector_forms(Reader *reader, Tables *tables);

#endif
