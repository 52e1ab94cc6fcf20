/* Whole texts with special tokens: each token is a piece, and each gap is split as a text of its own. */
#include "tokens.h"

/* A shorter gap is split before a thread has started. */
enum { FEWEST_SHARED_BYTES = 16 * TILE };

typedef struct {
    Sink sink;
    Workspace *workspace;
    Text text;
    size_t at;
    pretok_utf8 utf8;
    size_t threads;
    Output *output;
    const Tables *later_tables; /* until `workspace` has become one for them, which the writer then owns */
} Writer;

static Text take_up_to(Writer *writer, size_t to) {
    Text part = part_of(writer->text, writer->at, to);
    writer->at = to;
    return part;
}

static pretok_status write_gap(Sink *sink, size_t to, bool ends) {
    (void)ends;
    Writer *writer = (Writer *)sink;
    Text gap = take_up_to(writer, to);
    if (writer->threads > 1 && gap.len > FEWEST_SHARED_BYTES)
        return pretok_split_shared(writer->workspace->tables, gap, writer->utf8, writer->threads,
                                   writer->output);
    return pretok_split_whole(writer->workspace, gap, writer->utf8, writer->output);
}

static pretok_status write_token(Sink *sink, size_t to) {
    Writer *writer = (Writer *)sink;
    Text token = take_up_to(writer, to);
    /* What it took for white space may be an overlong form. */
    if (writer->utf8 == PRETOK_CHECK_UTF8 &&
        !pretok_is_utf8(writer->workspace->tables->isa, token, 0, token.len))
        return PRETOK_ERROR_INVALID_UTF8;
    if (writer->later_tables) {
        if (!(writer->workspace = pretok_workspace_new(writer->later_tables))) return PRETOK_ERROR_MEMORY;
        writer->later_tables = NULL;
    }
    return pretok_write_piece(writer->output, token);
}

static pretok_status split_around(Workspace *workspace, const Tokens *tokens, Text text, pretok_utf8 utf8,
                                  size_t threads, Output *output) {
    if (text.len > UINT32_MAX) return PRETOK_ERROR_TOO_LONG;
    Writer writer = {{write_gap, write_token}, workspace, text, 0, utf8, threads, output, NULL};
    output->offset = 0;
    if (!tokens) return write_gap(&writer.sink, text.len, true);
    writer.later_tables = tokens->later_tables;
    pretok_status status = pretok_cut_tokens(tokens, (Search[PASSES]){{0}}, text, true, &writer.sink);
    if (writer.workspace != workspace) pretok_workspace_free(writer.workspace);
    return status;
}

pretok_status pretok_split_text_around(Workspace *workspace, const Tokens *tokens, Text text,
                                       pretok_utf8 utf8, size_t threads, pretok_spans *spans) {
    Output output = {.spans = *spans, .total = text.len};
    pretok_status status = split_around(workspace, tokens, text, utf8, threads, &output);
    *spans = output.spans;
    return status;
}

pretok_status pretok_split_texts_around(Workspace *workspace, const Tokens *tokens, const uint8_t *data,
                                        const int64_t *bounds, size_t count, pretok_spans *spans,
                                        int64_t *first_rows) {
    Text all = {data, (size_t)bounds[count]};
    Output output = {.spans = *spans, .total = (size_t)(bounds[count] - bounds[0])};
    size_t found[PASSES];
    for (size_t pass = 0; pass < PASSES; pass++)
        found[pass] = tokens ? pretok_find_token(&tokens->passes[pass], all, (size_t)bounds[0]).at : all.len;
    pretok_status status = PRETOK_OK;
    /* The texts before the next match, which may be a false one across two of them, go as one batch. */
    for (size_t done = 0; !status && done < count; done++) {
        size_t nearest = all.len, plain = 0;
        for (size_t pass = 0; pass < PASSES; pass++) {
            if (found[pass] < (size_t)bounds[done])
                found[pass] = pretok_find_token(&tokens->passes[pass], all, (size_t)bounds[done]).at;
            nearest = smaller(nearest, found[pass]);
        }
        while (done + plain < count && (size_t)bounds[done + plain + 1] <= nearest) plain++;
        status = pretok_split_each(workspace, data, bounds + done, plain, PRETOK_CHECK_UTF8, &output,
                                   first_rows + done);
        if (status || (done += plain) == count) break;
        first_rows[done] = (int64_t)output.spans.count;
        Text text = part_of(all, (size_t)bounds[done], (size_t)bounds[done + 1]);
        status = split_around(workspace, tokens, text, PRETOK_CHECK_UTF8, 1, &output);
    }
    *spans = output.spans;
    return status;
}
