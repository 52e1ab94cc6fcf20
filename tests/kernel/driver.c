/* Runs the kernel without Python, so that sanitizers and emulators can.
 *
 *     driver TABLES ISA each|unchecked|batch|stream|utf8|THREADS UNIT
 *
 * In: the number of texts, their bounds (both int64), their bytes. Out: the pairs, then an int64 for each
 * text: its first row or, for utf8, whether it is valid. Every buffer has its exact size, so that an overrun
 * shows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pretok.h"

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

enum { EXIT_NOT_LOADED = 3 };

static void *read_exactly(FILE *file, size_t size) {
    void *bytes = malloc(size);
    CHECK(bytes && fread(bytes, 1, size, file) == size);
    return bytes;
}

static pretok_tables *load_tables(const char *path, const char *isa) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = read_exactly(file, size);
    pretok_tables *tables;
    pretok_status status = pretok_tables_load(bytes, size, isa, &tables);
    free(bytes);
    fclose(file);
    if (status == PRETOK_OK) return tables;
    fputs(pretok_status_message(status), stderr);
    exit(EXIT_NOT_LOADED);
}

typedef struct {
    pretok_tables *tables;
    pretok_workspace *workspace;
    uint8_t *data;
    size_t len, threads;
    const int64_t *bounds; /* NULL but for a batch, of `count` texts */
    size_t count;
    int64_t *rows;
    pretok_unit unit;
} Task;

static pretok_status split(const Task *task, pretok_utf8 utf8, pretok_spans *spans) {
    spans->unit = task->unit;
    if (task->bounds)
        return pretok_split_texts(task->workspace, task->data, task->bounds, task->count, utf8, spans,
                                  task->rows);
    if (task->threads)
        return pretok_split_in_parallel(task->tables, task->data, task->len, utf8, task->threads, spans);
    return pretok_split_text(task->workspace, task->data, task->len, utf8, spans);
}

/* Splits into a buffer that grows, one that is a pair short, and one that just fits. Returns the pieces'
 * number. */
static size_t print_pairs(const Task *task, pretok_utf8 utf8) {
    pretok_spans grown = {.grows = true};
    CHECK(split(task, utf8, &grown) == PRETOK_OK);
    size_t count = grown.count, size = count * 2 * sizeof(uint32_t);
    pretok_spans exact = {.pairs = malloc(size), .capacity = count};
    if (count)
        CHECK(split(task, PRETOK_TRUST_UTF8,
                    &(pretok_spans){.pairs = exact.pairs + 2, .capacity = count - 1}) ==
              PRETOK_ERROR_CAPACITY);
    CHECK(split(task, PRETOK_TRUST_UTF8, &exact) == PRETOK_OK && exact.count == count);
    if (count)
        CHECK(memcmp(exact.pairs, grown.pairs, size) == 0 && fwrite(exact.pairs, 1, size, stdout) == size);
    free(exact.pairs);
    free(grown.pairs);
    return count;
}

/* In chunks whose sizes run from one byte to a few tiles. Returns the pieces' number. */
static size_t print_streamed(const Task *task, pretok_stream *stream) {
    static const size_t sizes[] = {1, 2, 700, 1, 0, 3, 40000, 17, 5, 16384};
    static size_t turn;
    size_t count = 0, returned = 0;
    for (size_t at = 0, size, ended = 0; !ended; at += size) {
        size = sizes[turn++ % (sizeof sizes / sizeof *sizes)];
        if (size > task->len - at) size = task->len - at;
        pretok_pieces pieces;
        CHECK(((ended = at == task->len)
                   ? pretok_stream_finish(stream, &pieces)
                   : pretok_stream_feed(stream, task->data + at, size, &pieces)) == PRETOK_OK);
        CHECK(memcmp(pieces.text, task->data + returned, pieces.len) == 0);
        for (size_t i = 0; i < 2 * pieces.count; i++)
            CHECK(pieces.pairs[i] <= pieces.len &&
                  fwrite(&(uint32_t){pieces.pairs[i] + returned}, sizeof(uint32_t), 1, stdout));
        count += pieces.count;
        returned += pieces.len;
    }
    CHECK(returned == task->len);
    return count;
}

static bool is_accepted(const Task *task) {
    pretok_spans spans = {.grows = true};
    pretok_status status = split(task, PRETOK_CHECK_UTF8, &spans);
    CHECK(status == PRETOK_OK || status == PRETOK_ERROR_INVALID_UTF8);
    free(spans.pairs);
    return status == PRETOK_OK;
}

int main(int argc, char **argv) {
    CHECK(argc == 5);
    const char *mode = argv[3];
    Task task = {.tables = load_tables(argv[1], argv[2]),
                 .threads = strtoul(mode, NULL, 10),
                 .unit = (pretok_unit)atoi(argv[4])};
    pretok_stream *stream = pretok_stream_new(task.tables);
    CHECK(stream && (task.workspace = pretok_workspace_new(task.tables)));
    CHECK(fread(&task.count, sizeof task.count, 1, stdin) == 1);
    int64_t *bounds = read_exactly(stdin, (task.count + 1) * sizeof *bounds);
    task.rows = malloc(task.count * sizeof *task.rows);

    if (strcmp(mode, "batch") == 0) {
        task.bounds = bounds;
        task.data = read_exactly(stdin, (size_t)bounds[task.count]);
        print_pairs(&task, PRETOK_CHECK_UTF8);
        free(task.data);
    }
    for (size_t i = 0, row = 0; !task.bounds && i < task.count; i++) {
        task.len = (size_t)(bounds[i + 1] - bounds[i]);
        task.data = read_exactly(stdin, task.len);
        task.rows[i] = (int64_t)row;
        if (strcmp(mode, "utf8") == 0) task.rows[i] = is_accepted(&task);
        else if (strcmp(mode, "stream") == 0) row += print_streamed(&task, stream);
        else
            row += print_pairs(&task, strcmp(mode, "unchecked") == 0 ? PRETOK_TRUST_UTF8 : PRETOK_CHECK_UTF8);
        free(task.data);
    }
    CHECK(fwrite(task.rows, sizeof *task.rows, task.count, stdout) == task.count);
    free(task.rows);
    free(bounds);
    pretok_stream_free(stream);
    pretok_workspace_free(task.workspace);
    pretok_tables_free(task.tables);
}
