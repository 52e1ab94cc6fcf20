/* A text that arrives in chunks. This file holds the bytes, and frontier.h says which pieces are final. */
#include <stdlib.h>

#include "frontier.h"
#include "tokens.h"

/* Memory that one large chunk has claimed is given back if it is more than this. */
enum { MOST_IDLE_BYTES = 4 << 20 };

struct pretok_stream {
    Sink sink;
    const Tables *first_tables;
    Workspace *workspace;
    const Tokens *tokens;
    uint8_t *storage;
    size_t capacity;
    /* Lies in `storage`, and all offsets count from its start. Its first `returned` bytes are the last
     * call's. */
    Text held;
    size_t returned;
    Search searches[PASSES];
    Frontier frontier;
    Output output;
    pretok_status failure;
};

static pretok_status split_gap(Sink *sink, size_t to, bool ends) {
    pretok_stream *stream = (pretok_stream *)sink;
    return pretok_frontier_advance(&stream->frontier, stream->workspace, part_of(stream->held, 0, to), ends,
                                   &stream->output);
}

/* Between two gaps, when nothing is open. */
static pretok_status restart(pretok_stream *stream, const Tables *tables, size_t at) {
    if (tables != stream->workspace->tables) {
        pretok_workspace_free(stream->workspace);
        pretok_frontier_free(&stream->frontier);
        stream->workspace = pretok_workspace_new(tables);
        if (!pretok_frontier_init(&stream->frontier, tables) || !stream->workspace)
            return PRETOK_ERROR_MEMORY;
    }
    pretok_frontier_restart(&stream->frontier, tables, at);
    return PRETOK_OK;
}

static pretok_status keep_token(Sink *sink, size_t to) {
    pretok_stream *stream = (pretok_stream *)sink;
    Text token = part_of(stream->held, stream->frontier.decided, to);
    const Tables *later = stream->tokens->later_tables;
    pretok_status status = restart(stream, later ? later : stream->first_tables, to);
    return status ? status : pretok_write_piece(&stream->output, token);
}

pretok_stream *pretok_stream_around(const Tables *tables, const Tokens *tokens) {
    pretok_stream *stream = malloc(sizeof *stream);
    if (!stream) return NULL;
    *stream = (pretok_stream){.sink = {split_gap, keep_token},
                              .first_tables = tables,
                              .workspace = pretok_workspace_new(tables),
                              .tokens = tokens,
                              .storage = malloc(BLOCK),
                              .capacity = BLOCK,
                              .output.spans.grows = true};
    stream->held.bytes = stream->storage;
    if (pretok_frontier_init(&stream->frontier, tables) && stream->workspace && stream->storage)
        return stream;
    pretok_stream_free(stream);
    return NULL;
}

pretok_stream *pretok_stream_new(const Tables *tables) { return pretok_stream_around(tables, NULL); }

void pretok_stream_free(pretok_stream *stream) {
    if (!stream) return;
    pretok_workspace_free(stream->workspace);
    pretok_frontier_free(&stream->frontier);
    free(stream->output.spans.pairs);
    free(stream->storage);
    free(stream);
}

static void forget_returned(pretok_stream *stream) {
    size_t origin = stream->returned;
    if (stream->tokens) pretok_shift_searches(stream->tokens, stream->searches, stream->held, origin);
    stream->held = part_of(stream->held, origin, stream->held.len);
    stream->returned = 0;
    stream->frontier.decided -= origin;
    stream->frontier.seen -= origin;

    pretok_spans *spans = &stream->output.spans;
    const size_t most_pairs = MOST_IDLE_BYTES / (2 * sizeof *spans->pairs);
    uint32_t *fewer = spans->capacity > most_pairs ? realloc(spans->pairs, MOST_IDLE_BYTES) : NULL;
    if (fewer) spans->pairs = fewer, spans->capacity = most_pairs;
    /* What is held begins with the open piece. */
    if ((spans->count = stream->output.open)) spans->pairs[0] = 0;
    stream->output.offset = stream->frontier.decided;
}

/* Room for `more` bytes after those held. A move leaves as much again free, so the moves take linear time. */
static uint8_t *make_room(pretok_stream *stream, size_t more) {
    size_t used = (size_t)(stream->held.bytes - stream->storage) + stream->held.len;
    size_t wanted = 2 * stream->held.len + more;
    bool is_wasteful = stream->capacity > MOST_IDLE_BYTES + 4 * wanted;
    if (used + more <= stream->capacity && !is_wasteful) return stream->storage + used;
    stream->held.bytes = memmove(stream->storage, stream->held.bytes, stream->held.len);
    if (wanted > stream->capacity || is_wasteful) {
        uint8_t *storage = realloc(stream->storage, wanted + BLOCK);
        if (!storage) return NULL;
        stream->held.bytes = stream->storage = storage;
        stream->capacity = wanted + BLOCK;
    }
    return stream->storage + stream->held.len;
}

/* Without a last character that is not all there. */
static Text whole_characters(Text text) { return part_of(text, 0, text.len - unfinished_bytes(text)); }

static pretok_status append(pretok_stream *stream, Text chunk) {
    if (chunk.len > UINT32_MAX - stream->held.len) return PRETOK_ERROR_TOO_LONG;
    if (!chunk.len) return PRETOK_OK;
    uint8_t *room = make_room(stream, chunk.len);
    if (!room) return stream->failure = PRETOK_ERROR_MEMORY;
    uint8_t last = ((uint8_t *)memcpy(room, chunk.bytes, chunk.len))[chunk.len - 1];
    size_t len = stream->held.len + chunk.len;
    /* The check would notice a first byte that no character has only at the byte after it. */
    if (last == 0xC0 || last == 0xC1 || last > 0xF4 ||
        stream->workspace->tables->isa->breaks_utf8(stream->held.bytes, stream->held.len, len))
        return PRETOK_ERROR_INVALID_UTF8;
    stream->held.len = len;
    return PRETOK_OK;
}

static pretok_status advance(pretok_stream *stream, Text chunk, bool ends, pretok_pieces *pieces) {
    *pieces = (pretok_pieces){0};
    if (stream->failure) return stream->failure;
    forget_returned(stream);
    pretok_status status = append(stream, chunk);
    if (status) return status;
    Text text = whole_characters(stream->held);
    if (ends && text.len < stream->held.len) return PRETOK_ERROR_INVALID_UTF8;

    Output *output = &stream->output;
    output->done = 0;
    output->total = text.len - stream->frontier.decided;
    stream->failure = stream->tokens
                          ? pretok_cut_tokens(stream->tokens, stream->searches, text, ends, &stream->sink)
                          : split_gap(&stream->sink, text.len, ends);
    if (ends && !stream->failure) stream->failure = restart(stream, stream->first_tables, text.len);
    if (stream->failure) return stream->failure;
    for (size_t pass = 0; ends && pass < PASSES; pass++) stream->searches[pass] = search_from(text.len);
    size_t count = output->spans.count - output->open;
    stream->returned = output->open ? output->spans.pairs[2 * count] : stream->frontier.decided;
    *pieces = (pretok_pieces){text.bytes, stream->returned, output->spans.pairs, count};
    return PRETOK_OK;
}

pretok_status pretok_stream_feed(pretok_stream *stream, const uint8_t *chunk, size_t len,
                                 pretok_pieces *pieces) {
    return advance(stream, (Text){chunk, len}, false, pieces);
}

pretok_status pretok_stream_finish(pretok_stream *stream, pretok_pieces *pieces) {
    return advance(stream, (Text){NULL, 0}, true, pieces);
}
