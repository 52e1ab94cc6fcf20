/* Runs the kernel without Python, so that sanitizers and emulators can.
 *
 *     driver TABLES ISA each|batch|utf8|THREADS
 *
 * In: the number of texts, their bounds (both int64), their bytes. Out: the pairs, then an int64 for each text:
 * its first row or, for utf8, whether it is valid. Every buffer has its exact size, so that an overrun shows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

enum { EXIT_MALFORMED_TABLES = 3, EXIT_NO_SUCH_ISA = 4 };

static void *read_exactly(FILE *file, size_t size) {
    void *bytes = malloc(size);
    CHECK(bytes && fread(bytes, 1, size, file) == size);
    return bytes;
}

static Tables *load_tables(const char *path, const char *isa_name) {
    const Isa *isa;
    for (size_t rank = 0; (isa = pretok_isa(rank)) && strcmp(pretok_isa_name(isa), isa_name);) rank++;
    if (!isa) exit(EXIT_NO_SUCH_ISA);
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = read_exactly(file, size);
    Tables *tables = pretok_tables_load(bytes, size, isa);
    free(bytes);
    fclose(file);
    if (!tables) exit(EXIT_MALFORMED_TABLES);
    return tables;
}

static void write_pairs(const uint32_t *pairs, size_t count) {
    if (count) CHECK(fwrite(pairs, 2 * sizeof *pairs, count, stdout) == count);
}

static void split_batch(Workspace *workspace, const int64_t *bounds, size_t count, int64_t *rows) {
    uint8_t *data = read_exactly(stdin, (size_t)bounds[count]);
    Spans spans = {.grows = true};
    CHECK(pretok_split_texts(workspace, data, bounds, count, &spans, rows) == 0);
    uint32_t *exact = malloc(spans.count * 2 * sizeof *exact);
    if (spans.count)
        CHECK(pretok_engine_batch(workspace, data, bounds, count, exact + 2, spans.count - 1, rows) ==
              PRETOK_ERROR_CAPACITY);
    CHECK(pretok_engine_batch(workspace, data, bounds, count, exact, spans.count, rows) == (int64_t)spans.count);
    write_pairs(exact, spans.count);
    free(exact);
    free(spans.pairs);
    free(data);
}

/* With no threads, by the entry points for one. Returns the number of pieces. */
static size_t split_one(const Tables *tables, Workspace *workspace, const uint8_t *text, size_t len, size_t threads) {
    Spans spans = {.grows = true};
    bool is_utf8;
    if (threads) {
        CHECK(pretok_split_in_parallel(tables, text, len, threads, &spans, &is_utf8) == 0);
        CHECK(is_utf8 == pretok_is_utf8(tables, text, len));
    } else {
        CHECK(pretok_split_text(workspace, text, len, &spans) == 0);
        size_t size = spans.count * 2 * sizeof(uint32_t);
        uint32_t *exact = malloc(size);
        CHECK(pretok_engine_split(workspace, text, len, exact, spans.count) == (int64_t)spans.count);
        CHECK(!size || memcmp(exact, spans.pairs, size) == 0);
        if (size) CHECK(pretok_engine_split(workspace, text, len, exact + 2, spans.count - 1) == PRETOK_ERROR_CAPACITY);
        free(exact);
    }
    write_pairs(spans.pairs, spans.count);
    free(spans.pairs);
    return spans.count;
}

int main(int argc, char **argv) {
    CHECK(argc == 4);
    Tables *tables = load_tables(argv[1], argv[2]);
    Workspace *workspace = pretok_workspace_new(tables);
    const char *mode = argv[3];
    size_t count;
    CHECK(workspace && fread(&count, sizeof count, 1, stdin) == 1);
    int64_t *bounds = read_exactly(stdin, (count + 1) * sizeof *bounds), *rows = malloc(count * sizeof *rows);

    if (strcmp(mode, "batch") == 0) split_batch(workspace, bounds, count, rows);
    else
        for (size_t i = 0, row = 0; i < count; i++) {
            size_t len = (size_t)(bounds[i + 1] - bounds[i]);
            uint8_t *text = read_exactly(stdin, len);
            rows[i] = (int64_t)row;
            if (strcmp(mode, "utf8") == 0) rows[i] = pretok_is_utf8(tables, text, len);
            else row += split_one(tables, workspace, text, len, strtoul(mode, NULL, 10));
            free(text);
        }
    CHECK(fwrite(rows, sizeof *rows, count, stdout) == count);
    free(rows);
    free(bounds);
    pretok_workspace_free(workspace);
    pretok_tables_free(tables);
}
