/* A libFuzzer target: every instruction set, batches, threads, streams and units against the scalar path.
 * fuzz_kernel.py builds and runs it, and writes the tables that it loads. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../libpretok/src/tokens.h"
#include "../../libpretok/src/workspace.h"

enum { MAX_MODELS = 32, MAX_ISAS = 4, MAX_TEXTS = 64 };

typedef struct {
    pretok_tables *tables;
    pretok_workspace *workspace;
} Runner;

static Runner runners[MAX_MODELS][MAX_ISAS];
static size_t model_count, isa_count;

/* The first bytes of an input say what to do with the rest. */
typedef struct {
    uint8_t model, threads, text_step;
    uint8_t run_at, run_period, run_tiles, run_shift, run_turn;
} Recipe;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    static uint8_t bytes[1 << 22];
    while (pretok_isa_name(isa_count)) isa_count++;
    for (; model_count < MAX_MODELS; model_count++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%zu.tables", getenv("TABLES_FOLDER"), model_count);
        FILE *file = fopen(path, "rb");
        if (!file) break;
        size_t size = fread(bytes, 1, sizeof bytes, file);
        fclose(file);
        for (size_t rank = 0; rank < isa_count; rank++) {
            Runner *runner = &runners[model_count][rank];
            assert(pretok_tables_load(bytes, size, pretok_isa_name(rank), &runner->tables) == PRETOK_OK);
            assert((runner->workspace = pretok_workspace_new(runner->tables)));
        }
    }
    assert(model_count);
    return 0;
}

/* Widened so that valid text stays valid. */
static Text whole_characters(const uint8_t *input, size_t size, size_t from, size_t to) {
    while (from && !begins_character(input[from])) from--;
    while (to < size && !begins_character(input[to])) to++;
    return (Text){input + from, to - from};
}

/* Repeats a stretch of the input, so that what follows it lands near a tile's edge. The input's end, which
 * may be in another script, can take turns with it. */
static uint8_t *stretched(const Recipe *recipe, const uint8_t *input, size_t size, size_t *len) {
    size_t at = recipe->run_at % size, period = 1 + recipe->run_period % (size - at);
    size_t tiles = recipe->run_tiles < 224 ? 0 : 1 + recipe->run_tiles % 3;
    size_t run = tiles ? tiles * TILE - at - recipe->run_shift : recipe->run_tiles % 4 * recipe->run_shift;
    Text stretches[] = {whole_characters(input, size, at, at + period),
                        whole_characters(input, size, past(size, period), size)};
    size_t turn = recipe->run_turn < 128 ? SIZE_MAX : (size_t)64 << recipe->run_turn % 9;
    size_t done = (size_t)(stretches[0].bytes - input), stop = done + run;
    Text rest = {input + done, size - done};
    uint8_t *text = memcpy(malloc(run + 2 * size), input, done);
    while (done < stop) {
        Text stretch = stretches[done / turn % 2];
        memcpy(text + done, stretch.bytes, stretch.len);
        done += stretch.len;
    }
    memcpy(text + done, rest.bytes, rest.len);
    return realloc(text, *len = done + rest.len);
}

static pretok_status split(const Runner *runner, const uint8_t *text, size_t len, pretok_utf8 utf8,
                           size_t threads, pretok_spans *spans) {
    *spans = (pretok_spans){.grows = true};
    if (threads) return pretok_split_in_parallel(runner->tables, text, len, utf8, threads, spans);
    return pretok_split_text(runner->workspace, text, len, utf8, spans);
}

/* Whatever the bytes, pieces are in order, in range and not empty. */
static void assert_sane(const uint32_t *pairs, size_t first, size_t stop, size_t len) {
    for (size_t i = 2 * first; i < 2 * stop; i++)
        assert(pairs[i] <= len && (i == 2 * first || pairs[i] >= pairs[i - 1] + i % 2));
}

static void assert_same(const pretok_spans *expected, const uint32_t *pairs, size_t first, size_t stop) {
    assert(stop - first == expected->count);
    assert(first == stop ||
           memcmp(pairs + 2 * first, expected->pairs, expected->count * 2 * sizeof *pairs) == 0);
}

/* All characters in a script's ranges have one class, also those that the text does not have. */
static void check_ranges(const Tables *tables, const Script *script) {
    int class_id = -1;
    for (size_t depth = 0; depth < 2; depth++)
        for (size_t pick = 0; pick < 16; pick++) {
            const Ranges *ranges = &script->ranges[depth];
            for (size_t byte = ranges->from[pick]; byte < ranges->stop[pick]; byte++) {
                size_t picked = ranges->base + pick, lead = depth ? script->deep_lead : picked;
                size_t length = 2 + (lead >= 0xE0) + (lead >= 0xF0), bits = lead & 0x7F >> length;
                bits = (depth ? bits << 6 | picked % 64 : bits) << 6 | byte % 64;
                bool is_row = length > depth + 2;
                if (is_row && bits >= ROWS) continue;
                int own = is_row ? tables->row_classes[bits] : tables->map.class_of[bits];
                assert(own != SKIP && (class_id < 0 || own == class_id));
                class_id = own;
            }
        }
}

/* Even invalid text is split alike whatever the workspace has guessed. */
static void check_without_script(const Runner *runner, const uint8_t *text, size_t len,
                                 const pretok_spans *expected) {
    pretok_spans spans;
    runner->workspace->tile.script = (Script){.patience = SIZE_MAX};
    assert(split(runner, text, len, PRETOK_TRUST_UTF8, 0, &spans) == PRETOK_OK);
    assert_same(expected, spans.pairs, 0, spans.count);
    runner->workspace->tile.script = (Script){0};
    free(spans.pairs);
}

static void check_batch(const Runner *runner, const Runner *scalar, const uint8_t *text, size_t len,
                        size_t step) {
    int64_t bounds[MAX_TEXTS + 1] = {0}, rows[MAX_TEXTS + 1];
    size_t count = 0;
    for (size_t at = 0; at < len; bounds[++count] = (int64_t)at) {
        at += text[(at + count) % len] % 4 * step;
        if (at > len || count + 1 == MAX_TEXTS) at = len;
    }
    pretok_spans batch = {.grows = true};
    assert(pretok_split_texts(runner->workspace, text, bounds, count, PRETOK_TRUST_UTF8, &batch, rows) == 0);
    rows[count] = (int64_t)batch.count;
    for (size_t i = 0; i < count; i++) {
        size_t size = (size_t)(bounds[i + 1] - bounds[i]);
        pretok_spans alone;
        assert_sane(batch.pairs, (size_t)rows[i], (size_t)rows[i + 1], size);
        if (split(scalar, text + bounds[i], size, PRETOK_CHECK_UTF8, 0, &alone) == PRETOK_OK)
            assert_same(&alone, batch.pairs, (size_t)rows[i], (size_t)rows[i + 1]);
        free(alone.pairs);
    }
    free(batch.pairs);
}

static void check_stream(const Runner *runner, const Tokens *tokens, Text text, size_t step,
                         pretok_status verdict, const pretok_spans *expected) {
    pretok_stream *stream = pretok_stream_around(runner->tables, tokens);
    pretok_status status = PRETOK_OK;
    size_t count = 0, returned = 0;
    for (size_t at = 0, size, ended = 0; !status && !ended; at += size) {
        ended = at == text.len;
        size =
            ended ? 0 : smaller(1 + text.bytes[at * 7 % text.len] % 4 * step + text.len / 256, text.len - at);
        pretok_pieces pieces;
        status = ended ? pretok_stream_finish(stream, &pieces)
                       : pretok_stream_feed(stream, text.bytes + at, size, &pieces);
        for (size_t i = 0; !verdict && i < 2 * pieces.count; i++, count++)
            assert(count < 2 * expected->count && returned + pieces.pairs[i] == expected->pairs[count]);
        returned += pieces.len;
    }
    assert(status == verdict && (verdict || (count == 2 * expected->count && returned == text.len)));
    pretok_stream_free(stream);
}

static void check_unit(const Runner *runner, const Tokens *tokens, Text text, pretok_unit unit,
                       const pretok_spans *in_bytes) {
    pretok_spans spans = {.grows = true, .unit = unit};
    assert(pretok_split_text_around(runner->workspace, tokens, text, PRETOK_CHECK_UTF8, 1, &spans) ==
           PRETOK_OK);
    assert(spans.count == in_bytes->count);
    for (size_t i = 0, at = 0, units = 0; i < 2 * spans.count; i++) {
        for (; at < in_bytes->pairs[i]; at++)
            units += (text.bytes[at] >> 6 != 2) + (unit == PRETOK_UTF16 && text.bytes[at] >= 0xF0);
        assert(spans.pairs[i] == units);
    }
    free(spans.pairs);
}

/* With special tokens, whose rules are the bits of `rules`, a stream and other units must agree with bytes.
 */
static void check_tokens(const Runner *runner, Text text, size_t step, uint32_t rules) {
    static const char *const contents[] = {"\n", "  ", "'s", "<|", "<|endoftext|>", "a", "aA",
                                           "1",  "12", "é",  "中 "};
    static const uint32_t spaces[] = {9, 14, 32, 33, 0x3000, 0x3001},
                          words[] = {'0', ':', 'a', '{', 0xC0, 0x2000};
    static Tokens tokens = {.spaces = {spaces, 6}, .word_characters = {words, 6}};
    enum { COUNT = sizeof contents / sizeof *contents, IN_FIRST_PASS = 7 };
    Token list[COUNT];
    for (size_t i = 0; i < COUNT; i++, rules = rules >> 3 | rules << 29)
        list[i] =
            (Token){{(const uint8_t *)contents[i], strlen(contents[i])}, rules & 1, rules & 2, rules & 4};
    tokens.passes[0].sorted = list, tokens.passes[0].count = IN_FIRST_PASS;
    tokens.passes[1].sorted = list + IN_FIRST_PASS, tokens.passes[1].count = COUNT - IN_FIRST_PASS;
    pretok_index_tokens(&tokens.passes[0], runner->tables->isa),
        pretok_index_tokens(&tokens.passes[1], runner->tables->isa);

    pretok_spans spans = {.grows = true};
    pretok_status verdict =
        pretok_split_text_around(runner->workspace, &tokens, text, PRETOK_CHECK_UTF8, 1, &spans);
    check_stream(runner, &tokens, text, step, verdict, &spans);
    if (verdict == PRETOK_OK) {
        assert_sane(spans.pairs, 0, spans.count, text.len);
        check_unit(runner, &tokens, text, PRETOK_UTF16, &spans);
    }
    free(spans.pairs);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    Recipe recipe;
    if (size <= sizeof recipe) return 0;
    memcpy(&recipe, input, sizeof recipe);
    size_t len;
    uint8_t *text = stretched(&recipe, input + sizeof recipe, size - sizeof recipe, &len);
    const Runner *model = runners[recipe.model % model_count], *scalar = &model[isa_count - 1];

    pretok_spans expected, spans;
    pretok_status verdict = split(scalar, text, len, PRETOK_CHECK_UTF8, 0, &expected);
    size_t threads = recipe.threads < 192 ? 0 : 2 + recipe.threads % 2;
    size_t step = 1 + (size_t)recipe.text_step * recipe.text_step / 16;
    for (const Runner *runner = model; runner <= scalar; runner++) {
        /* A failure must not depend on what earlier inputs have taught. */
        runner->workspace->tile.script = (Script){0};
        runner->workspace->tile.coarse_pause = 0;
        assert(split(runner, text, len, PRETOK_CHECK_UTF8, threads, &spans) == verdict);
        check_ranges(runner->tables, &runner->workspace->tile.script);
        if (verdict == PRETOK_OK) {
            assert_same(&expected, spans.pairs, 0, spans.count);
        } else {
            free(spans.pairs);
            assert(split(runner, text, len, PRETOK_TRUST_UTF8, threads, &spans) == PRETOK_OK);
            if (!threads) check_without_script(runner, text, len, &spans);
        }
        assert_sane(spans.pairs, 0, spans.count, len);
        free(spans.pairs);
        if (recipe.text_step % 2) check_batch(runner, scalar, text, len, step);
        else check_stream(runner, NULL, (Text){text, len}, step, verdict, &expected);
        if (verdict == PRETOK_OK)
            check_unit(runner, NULL, (Text){text, len}, recipe.threads % 2 ? PRETOK_CHARACTERS : PRETOK_UTF16,
                       &expected);
    }
    if (len < TILE)
        check_tokens(&model[recipe.run_shift % isa_count], (Text){text, len}, step,
                     recipe.run_at * recipe.run_period * 0x9E3779B9u);
    free(expected.pairs);
    free(text);
    return 0;
}
