/* Many texts at once. Short ones share a tile, with a slot of the reset class after each. */
#include "workspace.h"

/* Fills the tile with as many whole texts as fit. A reset has the offset of its text's end. Returns the
 * number of texts, and leaves the slot of each reset in `resets`. */
static size_t pack_texts(Workspace *workspace, const uint8_t *data, const int64_t *bounds, size_t count,
                         pretok_unit unit, int64_t *resets) {
    const Tables *tables = workspace->tables;
    Tile *tile = &workspace->tile;
    size_t packed = 0;
    tile->has_offsets = true;
    tile->stretches_with_skips = 0;
    for (tile->slots = 0; packed < count; packed++) {
        size_t len = (size_t)(bounds[packed + 1] - bounds[packed]);
        if (tile->slots + len >= TILE) break;
        Text rest = {data + bounds[packed], (size_t)(bounds[count] - bounds[packed])};
        size_t first = tile->slots;
        append_slots(tables, rest, len, unit == PRETOK_BYTES ? ANY_LAYOUT : BY_CHARACTER, tile);
        bool is_ascii = tile->slots - first == len;
        if (unit != PRETOK_BYTES && !is_ascii) len = pretok_convert_offsets(tile, first, rest.bytes, unit);
        resets[packed] = (int64_t)tile->slots;
        tile->classes[tile->slots] = tables->reset_class;
        tile->offsets[tile->slots++] = (uint16_t)len;
    }
    return packed;
}

/* The baseline x86-64 has no instruction for this, and the builtin would call a slower routine. */
static size_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56;
}

/* Drops the resets, and replaces the slot of each by the row of the first piece of the text that it ends. */
static void part_texts(const Tables *tables, Tile *tile, size_t count, size_t first_row, int64_t *rows) {
    if (!tables->drops_text) memset(tile->drop_bits, 0, words_of(tile) * sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) tile->drop_bits[rows[i] / BLOCK] |= 1ull << rows[i] % BLOCK;
    mend_drops(tile);
    size_t word = 0, row_of_word = first_row;
    for (size_t i = 0; i < count; i++) {
        size_t reset = (size_t)rows[i];
        uint64_t bit = 1ull << reset % BLOCK;
        rows[i] = (int64_t)first_row;
        for (; word < reset / BLOCK; word++) row_of_word += count_bits(tile->start_bits[word]);
        first_row = row_of_word + count_bits(tile->start_bits[word] & (bit - 1));
    }
}

static bool are_utf8(const Isa *isa, const uint8_t *data, const int64_t *bounds, size_t count) {
    for (size_t i = 0; i < count && bounds[i] < bounds[count]; i++)
        if (!begins_character(data[bounds[i]])) return false;
    Text all = {data + bounds[0], (size_t)(bounds[count] - bounds[0])};
    return pretok_is_utf8(isa, all, 0, all.len);
}

pretok_status pretok_split_each(Workspace *workspace, const uint8_t *data, const int64_t *bounds,
                                size_t count, pretok_utf8 utf8, Output *output, int64_t *first_rows) {
    const Tables *tables = workspace->tables;
    if (utf8 == PRETOK_CHECK_UTF8 && !are_utf8(tables->isa, data, bounds, count))
        return PRETOK_ERROR_INVALID_UTF8;
    pretok_status status = PRETOK_OK;
    for (size_t done = 0; !status && done < count;) {
        size_t packed =
            pack_texts(workspace, data, bounds + done, count - done, output->spans.unit, first_rows + done);
        output->offset = 0;
        if (packed) {
            tables->isa->scan(tables, &workspace->tile, &(EdgeStates){0, 0});
            part_texts(tables, &workspace->tile, packed, output->spans.count, first_rows + done);
            pretok_select_cuts(tables->isa, &workspace->tile, true, &workspace->cuts);
            workspace->cuts.length = 0;
            status = pretok_reserve(output, workspace->cuts.start_count,
                                    (size_t)(bounds[done + packed] - bounds[done]));
            if (!status) pretok_write_cuts(tables->isa, output, &workspace->cuts);
            done += packed;
        } else {
            Text text = {data + bounds[done], (size_t)(bounds[done + 1] - bounds[done])};
            first_rows[done++] = (int64_t)output->spans.count;
            status = pretok_split_whole(workspace, text, PRETOK_TRUST_UTF8, output);
        }
    }
    return status;
}

pretok_status pretok_split_texts(Workspace *workspace, const uint8_t *data, const int64_t *bounds,
                                 size_t count, pretok_utf8 utf8, pretok_spans *spans, int64_t *first_rows) {
    if (!count) return PRETOK_OK;
    Output output = {.spans = *spans, .total = (size_t)(bounds[count] - bounds[0])};
    pretok_status status = pretok_split_each(workspace, data, bounds, count, utf8, &output, first_rows);
    *spans = output.spans;
    return status;
}
