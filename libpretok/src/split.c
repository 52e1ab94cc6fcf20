/* One text, or a batch of them, tile by tile on one thread. */
#include <stdlib.h>
#include <string.h>

#include "workspace.h"

Workspace *pretok_workspace_new(const Tables *tables) {
    size_t size = sizeof(Workspace) + (tables->left.states + tables->right.states) * sizeof(uint16_t);
    Workspace *workspace = aligned_alloc(alignof(Workspace), (size + 63) / 64 * 64);
    if (!workspace) return NULL;
    workspace->tables = tables;
    workspace->swept = NULL;
    workspace->swept_from = workspace->swept_count = 0;
    return workspace;
}

void pretok_workspace_free(Workspace *workspace) {
    if (workspace) free(workspace->swept);
    free(workspace);
}

static void select_cuts(const Isa *isa, Tile *tile, bool has_drops, Cuts *cuts) {
    size_t words = words_of(tile);
    uint64_t in_last_word = ~0ull >> (-tile->chars % 64);
    if (words) tile->start_bits[words - 1] &= in_last_word;
    cuts->end_count = cuts->start_count = isa->select(tile->offsets, tile->start_bits, words, cuts->starts);
    cuts->ends = cuts->starts;
    if (!has_drops || !words) return;

    /* A piece ends before a start or a drop, unless the character before was dropped. */
    uint64_t *end_bits = tile->drop_bits, carry = 0;
    for (size_t word = 0; word < words; word++) {
        uint64_t drops = tile->drop_bits[word];
        end_bits[word] = (tile->start_bits[word] | drops) & ~(drops << 1 | carry);
        carry = drops >> 63;
    }
    end_bits[words - 1] &= in_last_word;
    cuts->end_count = isa->select(tile->offsets, end_bits, words, cuts->own_ends);
    cuts->ends = cuts->own_ends;
}

int pretok_cut_tile(Workspace *workspace, Text text, size_t from, uint16_t *left, Cuts *cuts) {
    const Tables *tables = workspace->tables;
    size_t to = smaller(from + TILE, text.len);
    int right = pretok_right_state(workspace, text, to);
    if (right < 0) return right;
    EdgeStates states = {*left, (uint16_t)right};
    load_tile(tables, text.bytes, text.len, from, to, &workspace->tile);
    tables->isa->scan(tables, &workspace->tile, &states);
    select_cuts(tables->isa, &workspace->tile, tables->drops_text, cuts);
    *left = states.left;
    return 0;
}

/* The text is part of an input of `total` bytes, `before` of which are done. */
static int split_long_text(Workspace *workspace, Text text, size_t before, size_t total, Output *output) {
    if (text.len > UINT32_MAX) return PRETOK_ERROR_TOO_LONG;
    workspace->swept_count = 0;
    uint16_t left = 0;
    for (size_t from = 0; from < text.len; from += TILE) {
        double progress = (double)(before + smaller(from + TILE, text.len)) / (double)total;
        int error = pretok_cut_tile(workspace, text, from, &left, &workspace->cuts);
        if (error || (error = pretok_reserve(output, workspace->cuts.start_count, progress))) return error;
        pretok_write_cuts(workspace->tables->isa, output, &workspace->cuts, from);
    }
    pretok_end_text(output, text.len);
    return 0;
}

pretok_status pretok_split_text(Workspace *workspace, const uint8_t *text, size_t len, pretok_utf8 utf8,
                                pretok_spans *spans) {
    if (len > UINT32_MAX) return PRETOK_ERROR_TOO_LONG;
    if (utf8 == PRETOK_CHECK_UTF8 && !workspace->tables->isa->is_utf8(text, len))
        return PRETOK_ERROR_INVALID_UTF8;
    Output output = {*spans, false};
    int error = split_long_text(workspace, (Text){text, len}, 0, len, &output);
    *spans = output.spans;
    return error;
}

/* Fills the tile with as many whole texts as fit, each followed by a reset class at the offset of its end.
 * Returns their number, and leaves the place of each reset in `resets`. */
static size_t pack_texts(Workspace *workspace, const uint8_t *data, const int64_t *bounds, size_t count,
                         int64_t *resets) {
    const Tables *tables = workspace->tables;
    Tile *tile = &workspace->tile;
    size_t packed = 0;
    for (tile->chars = 0; packed < count; packed++) {
        size_t len = (size_t)(bounds[packed + 1] - bounds[packed]);
        if (tile->chars + len >= TILE) break;
        tables->isa->classify(tables, data + bounds[packed], len, (size_t)(bounds[count] - bounds[packed]),
                              tile);
        resets[packed] = (int64_t)tile->chars;
        tile->classes[tile->chars] = tables->reset_class;
        tile->offsets[tile->chars++] = (uint16_t)len;
    }
    return packed;
}

/* The baseline x86-64 has no instruction for this, and the builtin would call a slower routine. */
static size_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56;
}

/* Drops the resets, and replaces the place of each by the row of the first piece of the text that it ends. */
static void part_texts(const Tables *tables, Tile *tile, size_t count, size_t first_row, int64_t *rows) {
    if (!tables->drops_text) memset(tile->drop_bits, 0, words_of(tile) * sizeof(uint64_t));
    size_t word = 0, row_of_word = first_row;
    for (size_t i = 0; i < count; i++) {
        size_t reset = (size_t)rows[i];
        uint64_t bit = 1ull << reset % 64;
        tile->drop_bits[reset / 64] |= bit;
        rows[i] = (int64_t)first_row;
        for (; word < reset / 64; word++) row_of_word += count_bits(tile->start_bits[word]);
        first_row = row_of_word + count_bits(tile->start_bits[word] & (bit - 1));
    }
}

static int split_texts(Workspace *workspace, const uint8_t *data, const int64_t *bounds, size_t count,
                       Output *output, int64_t *first_rows) {
    const Tables *tables = workspace->tables;
    size_t total = (size_t)(bounds[count] - bounds[0]);
    for (size_t done = 0; done < count;) {
        size_t packed = pack_texts(workspace, data, bounds + done, count - done, first_rows + done);
        int error;
        if (packed) {
            tables->isa->scan(tables, &workspace->tile, &(EdgeStates){0, 0});
            part_texts(tables, &workspace->tile, packed, output->spans.count, first_rows + done);
            select_cuts(tables->isa, &workspace->tile, true, &workspace->cuts);
            done += packed;
            double progress = (double)(bounds[done] - bounds[0] + 1) / (double)(total + 1);
            if ((error = pretok_reserve(output, workspace->cuts.start_count, progress))) return error;
            pretok_write_cuts(tables->isa, output, &workspace->cuts, 0);
        } else {
            Text text = {data + bounds[done], (size_t)(bounds[done + 1] - bounds[done])};
            first_rows[done] = (int64_t)output->spans.count;
            if ((error = split_long_text(workspace, text, (size_t)(bounds[done] - bounds[0]), total, output)))
                return error;
            done++;
        }
    }
    return 0;
}

static bool are_utf8(const Isa *isa, const uint8_t *data, const int64_t *bounds, size_t count) {
    for (size_t i = 0; i < count && bounds[i] < bounds[count]; i++)
        if (!begins_character(data[bounds[i]])) return false;
    return isa->is_utf8(data + bounds[0], (size_t)(bounds[count] - bounds[0]));
}

pretok_status pretok_split_texts(Workspace *workspace, const uint8_t *data, const int64_t *bounds,
                                 size_t count, pretok_utf8 utf8, pretok_spans *spans, int64_t *first_rows) {
    if (!count) return PRETOK_OK;
    if (utf8 == PRETOK_CHECK_UTF8 && !are_utf8(workspace->tables->isa, data, bounds, count))
        return PRETOK_ERROR_INVALID_UTF8;
    Output output = {*spans, false};
    int error = split_texts(workspace, data, bounds, count, &output, first_rows);
    *spans = output.spans;
    return error;
}

void pretok_classify_text(Workspace *workspace, const uint8_t *text, size_t len) {
    for (size_t from = 0; from < len; from += TILE)
        load_tile(workspace->tables, text, len, from, smaller(from + TILE, len), &workspace->tile);
}
