/* Loads the bytes of pretok_bench/tables/format.py. All that the kernel later uses as an index is checked
 * here, once. */
#include <stdlib.h>

#include "reader.h"
#include "tile.h"

enum { PAGE = 256, FORMAT_VERSION = 2 };

typedef struct {
    char magic[8];
    uint32_t version, size, body_crc32;
} Envelope;

static_assert(sizeof(Envelope) == 20, "the envelope has no padding");
static const char magic[8] = {'\x89', 'P', 'R', 'E', 'T', 'O', 'K', '\n'};

/* The cell at `index` of an array of 16-bit or 32-bit words that need not be aligned. */
static uint32_t word_at(const uint8_t *words, size_t index, size_t word_size) {
    uint32_t word = 0;
    memcpy(&word, words + index * word_size, word_size);
    return word;
}

static pretok_status read_classes(Reader *reader, Tables *tables, size_t ranges) {
    const uint8_t *starts = take(reader, ranges * sizeof(uint32_t)), *classes = take(reader, ranges);
    if (!starts || !classes) return DAMAGED;
    if (!(tables->map.class_of = aligned_alloc(64, CODE_POINTS + tables->class_count * PAGE)))
        return PRETOK_ERROR_MEMORY;
    uint32_t stop = CODE_POINTS;
    for (size_t range = ranges; range--;) {
        uint32_t start = word_at(starts, range, sizeof start);
        if (start >= stop || classes[range] >= tables->reset_class) return DAMAGED;
        memset(tables->map.class_of + start, classes[range], stop - start);
        stop = start;
    }
    return stop == 0 ? PRETOK_OK : DAMAGED;
}

/* SKIP if they differ. */
static uint8_t only_class(const uint8_t *classes, size_t count) {
    return memcmp(classes, classes + 1, count - 1) == 0 ? classes[0] : SKIP;
}

static pretok_status index_pages(Tables *tables) {
    uint8_t *class_of = tables->map.class_of;
    if (!(tables->map.page_of = malloc(0x10000 * sizeof *tables->map.page_of))) return PRETOK_ERROR_MEMORY;
    for (size_t class_id = 0; class_id < tables->reset_class; class_id++)
        memset(class_of + CODE_POINTS + class_id * PAGE, (int)class_id, PAGE);
    for (uint32_t bytes = 0; bytes < 0x10000; bytes++) {
        uint32_t first = bytes >> 8, bits = (first & 0x1F) << 6 | (bytes & 0x3F);
        /* A third byte comes with its prefix of 0x80. Only overlong forms start below that. */
        if (first >= 0xE0) tables->map.page_of[bytes] = (uint32_t)larger(bits << 6, 0x80) - 0x80;
        else tables->map.page_of[bytes] = CODE_POINTS + PAGE * class_of[first < 0x80 ? first : bits];
    }
    memset(&tables->ascii_classes, SKIP, sizeof(Lookup));
    memcpy(&tables->ascii_classes, class_of, 128);
    for (size_t byte = 0; byte < 64; byte++)
        tables->ascii_nibbles.bytes[byte] = (uint8_t)(class_of[byte] | class_of[byte + 64] << 4);
    for (size_t page = 0; page < 256; page++)
        tables->page_classes.bytes[page] = only_class(class_of + page * PAGE, PAGE);
    for (size_t row = 0; row < ROWS; row++) tables->row_classes[row] = only_class(class_of + row * ROW, ROW);
    return PRETOK_OK;
}

pretok_status pretok_link_states(Scanner *scanner, const uint8_t *next, size_t class_count,
                                 size_t mark_count) {
    if (!next) return DAMAGED;
    /* An odd number of cache lines spreads the states over the cache's sets. */
    scanner->state_size = ((sizeof(State) + mark_count + 63) / 64 | 1) * 64;
    if (!(scanner->states = aligned_alloc(64, scanner->state_count * scanner->state_size)))
        return PRETOK_ERROR_MEMORY;
    for (size_t id = 0; id < scanner->state_count; id++) {
        State *state = (State *)state_of(scanner, id);
        state->id = (uint16_t)id;
        state->next[SKIP] = state;
        for (size_t class_id = 0; class_id < class_count; class_id++) {
            uint32_t target = word_at(next, class_id * scanner->state_count + id, sizeof(uint16_t));
            if (target >= scanner->state_count) return DAMAGED;
            state->next[class_id] = state_of(scanner, target);
        }
    }
    return PRETOK_OK;
}

static pretok_status read_scanner(Reader *reader, Scanner *scanner, size_t class_count, size_t other_states) {
    const uint8_t *next = take(reader, class_count * scanner->state_count * sizeof(uint16_t));
    return pretok_link_states(scanner, next, class_count, other_states);
}

static void copy_marks(const uint8_t *marks, Tables *tables) {
    for (size_t left = 0; left < tables->left.state_count; left++)
        for (size_t right = 0; right < tables->right.state_count; right++, marks++) {
            ((State *)state_of(&tables->left, left))->marks[right] = *marks;
            ((State *)state_of(&tables->right, right))->marks[left] = *marks;
        }
}

static pretok_status read_tables(Reader *reader, Tables *tables, const Isa *isa) {
    struct {
        uint32_t classes, left_states, right_states, ranges, drops_text;
    } header;
    if (!read_into(reader, &header, sizeof header) || header.classes - 1 > UINT8_MAX ||
        header.left_states - 1 >= UINT16_MAX || header.right_states - 1 >= UINT16_MAX ||
        header.ranges > CODE_POINTS || (uint64_t)header.left_states * header.right_states > reader->left)
        return DAMAGED;
    tables->class_count = header.classes;
    tables->reset_class = (uint8_t)(header.classes - 1);
    tables->left.state_count = header.left_states;
    tables->right.state_count = header.right_states;
    tables->drops_text = header.drops_text != 0;

    pretok_status status = read_classes(reader, tables, header.ranges);
    if (!status) status = index_pages(tables);
    if (!status) status = read_scanner(reader, &tables->left, header.classes, header.right_states);
    if (!status) status = read_scanner(reader, &tables->right, header.classes, header.left_states);
    if (status) return status;
    const uint8_t *marks = take(reader, (size_t)header.left_states * header.right_states);
    if (!marks) return DAMAGED;
    copy_marks(marks, tables);
    tables->isa = reader->left ? isa : &pretok_scalar;
    return reader->left ? pretok_read_vector_forms(reader, tables) : PRETOK_OK;
}

static uint32_t crc32_of(const uint8_t *bytes, size_t size) {
    uint32_t of_byte[256], crc = UINT32_MAX;
    for (uint32_t byte = 0; byte < 256; byte++) {
        of_byte[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            of_byte[byte] = of_byte[byte] >> 1 ^ (of_byte[byte] & 1) * 0xEDB88320u;
    }
    for (size_t i = 0; i < size; i++) crc = crc >> 8 ^ of_byte[(crc ^ bytes[i]) & 0xFF];
    return ~crc;
}

static pretok_status open_envelope(Reader *reader) {
    Envelope envelope;
    size_t size = reader->left;
    if (size && memcmp(reader->at, magic, smaller(size, sizeof magic)) != 0) return PRETOK_ERROR_NOT_TABLES;
    if (!read_into(reader, &envelope, sizeof envelope)) return PRETOK_ERROR_TRUNCATED_TABLES;
    if (envelope.version > FORMAT_VERSION) return PRETOK_ERROR_NEWER_TABLES;
    if (size < envelope.size) return PRETOK_ERROR_TRUNCATED_TABLES;
    bool is_whole = envelope.version && size == envelope.size &&
                    crc32_of(reader->at, reader->left) == envelope.body_crc32;
    return is_whole ? PRETOK_OK : DAMAGED;
}

pretok_status pretok_tables_load(const void *bytes, size_t size, const char *isa_name, Tables **loaded) {
    Reader reader = {bytes, size};
    const Isa *isa = pretok_find_isa(isa_name);
    pretok_status status = isa ? open_envelope(&reader) : PRETOK_ERROR_NO_SUCH_ISA;
    *loaded = NULL;
    if (status) return status;
    Tables *tables = aligned_alloc(alignof(Tables), sizeof(Tables));
    if (!tables) return PRETOK_ERROR_MEMORY;
    memset(tables, 0, sizeof *tables);
    if ((status = read_tables(&reader, tables, isa))) pretok_tables_free(tables);
    else *loaded = tables;
    return status;
}

void pretok_tables_free(Tables *tables) {
    if (!tables) return;
    free(tables->map.class_of);
    free(tables->map.page_of);
    free(tables->left.states);
    free(tables->right.states);
    free(tables->fine.left.serial.states), free(tables->fine.right.serial.states);
    free(tables->coarse.left.serial.states), free(tables->coarse.right.serial.states);
    free(tables);
}

const char *pretok_tables_isa(const Tables *tables) { return tables->isa->name; }
