/* libpretok: splits text with compiled tables, and knows no pattern.
 *
 * Text is UTF-8. Every function is safe on any bytes: a character begins at each byte that is no UTF-8
 * continuation, so invalid text gets a split that is meaningless, but in order and in range. */
#ifndef PRETOK_H
#define PRETOK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    PRETOK_OK = 0,
    PRETOK_ERROR_CAPACITY = -1,
    PRETOK_ERROR_MEMORY = -2,
    PRETOK_ERROR_TOO_LONG = -3,
    PRETOK_ERROR_INVALID_UTF8 = -4,
    PRETOK_ERROR_NO_SUCH_ISA = -5,
    PRETOK_ERROR_NOT_TABLES = -6,
    PRETOK_ERROR_NEWER_TABLES = -7,
    PRETOK_ERROR_TRUNCATED_TABLES = -8,
    PRETOK_ERROR_DAMAGED_TABLES = -9
} pretok_status;

/* One line of English, or NULL for a number that is not in the list. */
const char *pretok_status_message(int status);

/* The instruction sets that this CPU has, best first. The last is "scalar", and past it comes NULL. */
const char *pretok_isa_name(size_t rank);

/* A compiled model. It is read-only, so threads may share it. */
typedef struct pretok_tables pretok_tables;

/* Checks and copies the bytes. `isa` is one of the names above, or NULL for the best. */
pretok_status pretok_tables_load(const void *bytes, size_t size, const char *isa, pretok_tables **tables);
/* The one in use: "scalar", whatever was asked for, if the tables are too large for vectors. */
const char *pretok_tables_isa(const pretok_tables *tables);
void pretok_tables_free(pretok_tables *tables);

/* The memory with which one thread splits. Its tables must outlive it. */
typedef struct pretok_workspace pretok_workspace;

/* NULL if memory is short. */
pretok_workspace *pretok_workspace_new(const pretok_tables *tables);
void pretok_workspace_free(pretok_workspace *workspace);

/* What offsets count: bytes, code points, or the 16-bit units of UTF-16. */
typedef enum { PRETOK_BYTES, PRETOK_CHARACTERS, PRETOK_UTF16 } pretok_unit;

/* Where pieces are appended, each as two offsets: its start and its end. */
typedef struct {
    uint32_t *pairs;
    size_t count, capacity; /* in pairs */
    bool grows;             /* `pairs` is NULL or from malloc(), and is the caller's to free() */
    pretok_unit unit;
} pretok_spans;

/* With PRETOK_CHECK_UTF8, invalid text gives PRETOK_ERROR_INVALID_UTF8. */
typedef enum { PRETOK_TRUST_UTF8, PRETOK_CHECK_UTF8 } pretok_utf8;

/* Splits a text of under 4 GiB. After an error, what these functions have appended means nothing. */
pretok_status pretok_split_text(pretok_workspace *workspace, const uint8_t *text, size_t len,
                                pretok_utf8 utf8, pretok_spans *spans);

/* Splits `count` texts, of which text i is data[bounds[i] .. bounds[i + 1]). Offsets count from the start of
 * their own text, and first_rows[i] receives the index of its first pair. */
pretok_status pretok_split_texts(pretok_workspace *workspace, const uint8_t *data, const int64_t *bounds,
                                 size_t count, pretok_utf8 utf8, pretok_spans *spans, int64_t *first_rows);

/* Shares one large text among up to `threads` threads, with the same result as on one. */
pretok_status pretok_split_in_parallel(const pretok_tables *tables, const uint8_t *text, size_t len,
                                       pretok_utf8 utf8, size_t threads, pretok_spans *spans);

/* Splits a text of any length that arrives in chunks, with the result of splitting it whole. It holds only
 * what it has not yet returned. One thread uses it at a time, and its tables must outlive it. */
typedef struct pretok_stream pretok_stream;

/* A stretch of the text, with its pieces as byte offsets into it. Each stretch begins where the last ended.
 * The memory is the stream's, until the next call. */
typedef struct {
    const uint8_t *text;
    size_t len;
    const uint32_t *pairs;
    size_t count;
} pretok_pieces;

/* NULL if memory is short. */
pretok_stream *pretok_stream_new(const pretok_tables *tables);
void pretok_stream_free(pretok_stream *stream);

/* Gives the pieces that no later text can change. A chunk may end inside a character. One that is invalid
 * UTF-8, or would make the stream hold 4 GiB, is refused and changes nothing. PRETOK_ERROR_MEMORY is final.
 */
pretok_status pretok_stream_feed(pretok_stream *stream, const uint8_t *chunk, size_t len,
                                 pretok_pieces *pieces);
/* Gives the rest. The next chunk begins a new text. */
pretok_status pretok_stream_finish(pretok_stream *stream, pretok_pieces *pieces);

/* Runs only the first pass, from bytes to classes, so that it can be timed. */
void pretok_classify_text(pretok_workspace *workspace, const uint8_t *text, size_t len);

#ifdef __cplusplus
}
#endif

#endif
