/* A libFuzzer target: the loader on any bytes, and then the kernel with whatever tables it accepts.
 * fuzz_loader.py builds and runs it. */
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "pretok.h"

enum { SIZE_AT = 12, CRC_AT = 16, ENVELOPE = 20, TEXT = 17000 };

/* Without a true size and checksum, no mutation would get past the envelope. */
static void reseal(uint8_t *bytes, uint32_t size) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = ENVELOPE; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1) * 0xEDB88320u;
    }
    crc = ~crc;
    memcpy(bytes + SIZE_AT, &size, sizeof size);
    memcpy(bytes + CRC_AT, &crc, sizeof crc);
}

/* Damaged tables may split as they like, but only within the text and the buffer. */
static void split_with(const pretok_tables *tables, const char *unit, size_t len) {
    uint8_t *text = malloc(len);
    for (size_t i = 0, size = strlen(unit); i < len; i++) text[i] = (uint8_t)unit[i % size];
    pretok_workspace *workspace = pretok_workspace_new(tables);
    pretok_spans spans = {.pairs = calloc(len, 2 * sizeof *spans.pairs), .capacity = len};
    assert(pretok_split_text(workspace, text, len, PRETOK_TRUST_UTF8, &spans) == PRETOK_OK);
    for (size_t i = 0; i < spans.count; i++)
        assert(spans.pairs[2 * i] <= spans.pairs[2 * i + 1] && spans.pairs[2 * i + 1] <= len);
    free(spans.pairs), free(text), pretok_workspace_free(workspace);
}

static void load(const uint8_t *bytes, size_t size, const char *isa) {
    pretok_tables *tables;
    pretok_status status = pretok_tables_load(bytes, size, isa, &tables);
    assert(pretok_status_message(status) && (status == PRETOK_OK) == (tables != NULL));
    if (!tables) return;
    split_with(tables, "It's 2026:  a b\n", 40);
    split_with(tables, "Caf\xC3\xA9 au lait, 12345 times.\r\n\t ", 1000);
    split_with(tables, "\xE4\xB8\xAD \xD1\x8F!\xF0\x9F\x98\x80 a1  ", TEXT);
    split_with(tables, "\xD0\xB4\xD0\xB0\xD0\xB4\xD0\xB0 ", 2000);
    split_with(tables, "a few plain words go on for long enough that most marks are known, and it's done; ",
               3000);
    pretok_tables_free(tables);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load(data, size, NULL);
    if (size < ENVELOPE) return 0;
    uint8_t *bytes = memcpy(malloc(size), data, size);
    reseal(bytes, (uint32_t)size);
    for (size_t rank = 0; pretok_isa_name(rank); rank++) load(bytes, size, pretok_isa_name(rank));
    free(bytes);
    return 0;
}
