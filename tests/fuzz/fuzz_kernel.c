/* A libFuzzer target: every instruction set, batches and threads against the scalar path, on any bytes.
 * fuzz_kernel.py builds and runs it, and writes the tables that it loads. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel.h"

enum { MAX_MODELS = 32, MAX_ISAS = 4, MAX_TEXTS = 64, TILE = 8192 };

typedef struct {
    Tables *tables;
    Workspace *workspace;
} Runner;

static Runner runners[MAX_MODELS][MAX_ISAS];
static size_t model_count, isa_count;

/* The first bytes of an input say what to do with the rest. */
typedef struct {
    uint8_t model, threads, text_step;
    uint8_t run_at, run_period, run_tiles, run_shift;
} Plan;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static uint8_t bytes[1 << 22];
    while (pretok_isa(isa_count)) isa_count++;
    for (; model_count < MAX_MODELS; model_count++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%zu.tables", getenv("TABLES_FOLDER"), model_count);
        FILE *file = fopen(path, "rb");
        if (!file) break;
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        for (size_t rank = 0; rank < isa_count; rank++) {
            Runner *runner = &runners[model_count][rank];
            assert((runner->tables = pretok_tables_load(bytes, size, pretok_isa(rank))));
            assert((runner->workspace = pretok_workspace_new(runner->tables)));
        }
    }
    assert(model_count);
    return 0;
}

/* Repeats a stretch of the input, so that what follows it lands near a tile's edge. */
static uint8_t *stretch(const Plan *plan, const uint8_t *input, size_t size, size_t *len) {
    size_t at = plan->run_at % size, period = 1 + plan->run_period % (size - at);
    size_t tiles = plan->run_tiles < 192 ? 0 : 1 + plan->run_tiles % 5;
    size_t run = tiles ? tiles * TILE - at - plan->run_shift : plan->run_tiles % 4 * plan->run_shift;
    uint8_t *text = malloc(*len = size + run);
    memcpy(text, input, at);
    for (size_t i = 0; i < run; i++) text[at + i] = input[at + i % period];
    memcpy(text + at + run, input + at, size - at);
    return text;
}

static Spans split(const Runner *runner, const uint8_t *text, size_t len) {
    Spans spans = {.grows = true};
    assert(pretok_split_text(runner->workspace, text, len, &spans) == 0);
    return spans;
}

static void assert_same(const Spans *expected, const uint32_t *pairs, size_t first, size_t stop) {
    assert(stop - first == expected->count);
    assert(first == stop || memcmp(pairs + 2 * first, expected->pairs, expected->count * 2 * sizeof *pairs) == 0);
}

static void check_batch(const Runner *runner, const Runner *scalar, const uint8_t *text, size_t len, size_t step) {
    int64_t bounds[MAX_TEXTS + 1] = {0}, rows[MAX_TEXTS + 1];
    size_t count = 0;
    for (size_t at = 0; at < len; bounds[++count] = (int64_t)at) {
        at += text[(at + count) % len] % 4 * step;
        if (at > len || count + 1 == MAX_TEXTS) at = len;
    }
    Spans batch = {.grows = true};
    assert(pretok_split_texts(runner->workspace, text, bounds, count, &batch, rows) == 0);
    rows[count] = (int64_t)batch.count;
    for (size_t i = 0; i < count; i++) {
        size_t size = (size_t)(bounds[i + 1] - bounds[i]);
        /* A character that is cut short may be decoded with bytes of the next text. */
        if (!pretok_is_utf8(scalar->tables, text + bounds[i], size)) continue;
        Spans alone = split(scalar, text + bounds[i], size);
        assert_same(&alone, batch.pairs, (size_t)rows[i], (size_t)rows[i + 1]);
        free(alone.pairs);
    }
    free(batch.pairs);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    Plan plan;
    if (size <= sizeof plan) return 0;
    memcpy(&plan, input, sizeof plan);
    size_t len;
    uint8_t *text = stretch(&plan, input + sizeof plan, size - sizeof plan, &len);
    const Runner *model = runners[plan.model % model_count], *scalar = &model[isa_count - 1];

    Spans expected = split(scalar, text, len);
    bool is_utf8 = pretok_is_utf8(scalar->tables, text, len), threads_saw_utf8;
    for (size_t i = 0; i < 2 * expected.count; i++)
        assert(expected.pairs[i] <= len && (!i || expected.pairs[i] >= expected.pairs[i - 1] + i % 2));

    for (const Runner *runner = model; runner <= scalar; runner++) {
        assert(pretok_is_utf8(runner->tables, text, len) == is_utf8);
        Spans spans = {.grows = true};
        if (plan.threads < 192) spans = split(runner, text, len);
        else {
            size_t threads = 2 + plan.threads % 2;
            assert(pretok_split_in_parallel(runner->tables, text, len, threads, &spans, &threads_saw_utf8) == 0);
            assert(threads_saw_utf8 == is_utf8);
        }
        assert_same(&expected, spans.pairs, 0, spans.count);
        free(spans.pairs);
        if (plan.text_step % 2)
            check_batch(runner, scalar, text, len, 1 + (size_t)plan.text_step * plan.text_step / 16);
    }
    free(expected.pairs);
    free(text);
    return 0;
}
