/* One text, tile by tile on one thread. */
#include <stdlib.h>

#include "workspace.h"

Workspace *pretok_workspace_new(const Tables *tables) {
    size_t size =
        sizeof(Workspace) + larger(tables->left.state_count, tables->right.state_count) * sizeof(State *);
    Workspace *workspace = aligned_alloc(alignof(Workspace), (size + 63) / 64 * 64);
    if (!workspace) return NULL;
    workspace->tables = tables;
    workspace->tile.next_text = workspace->tile.next_pairs = (uintptr_t)workspace;
    workspace->tile.script = (Script){0};
    workspace->tile.coarse_pause = 0;
    workspace->last_right = 0;
    workspace->swept = NULL;
    workspace->swept_from = workspace->swept_count = 0;
    return workspace;
}

void pretok_workspace_free(Workspace *workspace) {
    if (workspace) free(workspace->swept);
    free(workspace);
}

bool pretok_is_utf8(const Isa *isa, Text text, size_t from, size_t to) {
    return !(to == text.len && unfinished_bytes(text)) && !isa->breaks_utf8(text.bytes, from, to);
}

void pretok_select_cuts(const Isa *isa, Tile *tile, bool has_drops, Cuts *cuts) {
    size_t words = words_of(tile);
    uint64_t in_last_word = ~0ull >> (-tile->slots % BLOCK);
    if (words) tile->start_bits[words - 1] &= in_last_word;
    cuts->end_count = cuts->start_count = isa->select(tile, tile->start_bits, cuts->starts);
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
    cuts->end_count = isa->select(tile, end_bits, cuts->own_ends);
    cuts->ends = cuts->own_ends;
}

pretok_status pretok_cut_tile(Workspace *workspace, Text text, size_t from, pretok_utf8 utf8,
                              pretok_unit unit, uint16_t *left, Cuts *cuts) {
    const Tables *tables = workspace->tables;
    Tile *tile = &workspace->tile;
    size_t to = smaller(from + TILE, text.len);
    /* Checked tile by tile, the text comes from memory only once. */
    if (utf8 == PRETOK_CHECK_UTF8 && !pretok_is_utf8(tables->isa, text, from, to))
        return PRETOK_ERROR_INVALID_UTF8;
    int right = to == text.len ? workspace->last_right : pretok_right_state(workspace, text, to);
    if (right < 0) return (pretok_status)right;
    tile->next_text = (uintptr_t)(text.bytes + to);
    EdgeStates edges = {*left, (uint16_t)right};
    bool has_pairs = unit == PRETOK_UTF16 && pretok_has_surrogate_pairs(part_of(text, from, to));
    Layout layout = unit == PRETOK_BYTES ? ANY_LAYOUT : has_pairs ? BY_CHARACTER : NOT_BY_RUN;
    load_tile(tables, text, from, to, layout, tile);
    tables->isa->scan(tables, tile, &edges);
    if (tables->drops_text) mend_drops(tile);
    cuts->length = unit == PRETOK_BYTES ? to - from
                   : has_pairs          ? pretok_convert_offsets(tile, 0, text.bytes + from, unit)
                                        : pretok_number_by_character(tile);
    pretok_select_cuts(tables->isa, tile, tables->drops_text, cuts);
    *left = edges.left;
    return PRETOK_OK;
}

pretok_status pretok_split_part(Workspace *workspace, Text part, pretok_utf8 utf8, EdgeStates *edges,
                                Output *output) {
    workspace->swept_count = 0;
    workspace->last_right = edges->right;
    for (size_t from = 0; from < part.len; from += TILE) {
        workspace->tile.next_pairs =
            (uintptr_t)output->spans.pairs + output->spans.count * 2 * sizeof(uint32_t);
        pretok_status status =
            pretok_cut_tile(workspace, part, from, utf8, output->spans.unit, &edges->left, &workspace->cuts);
        if (!status)
            status = pretok_reserve(output, workspace->cuts.start_count, smaller(TILE, part.len - from));
        if (status) return status;
        pretok_write_cuts(workspace->tables->isa, output, &workspace->cuts);
    }
    return PRETOK_OK;
}

pretok_status pretok_split_whole(Workspace *workspace, Text text, pretok_utf8 utf8, Output *output) {
    if (text.len > UINT32_MAX) return PRETOK_ERROR_TOO_LONG;
    pretok_status status = pretok_split_part(workspace, text, utf8, &(EdgeStates){0, 0}, output);
    pretok_close_piece(output);
    return status;
}

pretok_status pretok_split_text(Workspace *workspace, const uint8_t *text, size_t len, pretok_utf8 utf8,
                                pretok_spans *spans) {
    Output output = {.spans = *spans, .total = len};
    pretok_status status = pretok_split_whole(workspace, (Text){text, len}, utf8, &output);
    *spans = output.spans;
    return status;
}

void pretok_classify_text(Workspace *workspace, const uint8_t *text, size_t len) {
    for (size_t from = 0; from < len; from += TILE)
        load_tile(workspace->tables, (Text){text, len}, from, smaller(from + TILE, len), ANY_LAYOUT,
                  &workspace->tile);
}
