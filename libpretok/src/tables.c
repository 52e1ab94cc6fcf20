/* Loads the bytes of pretok_bench/tables/format.py. All that the kernel later uses as an index is checked
 * here, once. */
#include <stdlib.h>
#include <string.h>

#include "tile.h"

enum { PAGE = 64, FORMAT_VERSION = 1 };

typedef struct {
    char magic[8];
    uint32_t version, size, body_crc32;
} Envelope;

static_assert(sizeof(Envelope) == 20, "the envelope has no padding");
static const char magic[8] = {'\x89', 'P', 'R', 'E', 'T', 'O', 'K', '\n'};

typedef struct {
    const uint8_t *at;
    size_t left;
} Reader;

static const uint8_t *skip(Reader *reader, size_t size) {
    if (size > reader->left) return NULL;
    reader->at += size;
    reader->left -= size;
    return reader->at - size;
}

static bool read_into(Reader *reader, void *destination, size_t size) {
    const uint8_t *source = skip(reader, size);
    return source && memcpy(destination, source, size);
}

static void *read_copy(Reader *reader, size_t size) {
    const uint8_t *source = skip(reader, size);
    void *copy = source ? malloc(size) : NULL;
    return copy ? memcpy(copy, source, size) : NULL;
}

static bool read_classes(Reader *reader, Tables *tables, size_t runs) {
    const uint8_t *starts = skip(reader, runs * sizeof(uint32_t));
    const uint8_t *classes = skip(reader, runs);
    if (!starts || !classes || !(tables->class_of = malloc(CODE_POINTS + tables->class_count * PAGE)))
        return false;
    uint32_t stop = CODE_POINTS;
    for (size_t run = runs; run--;) {
        uint32_t start;
        memcpy(&start, starts + run * sizeof start, sizeof start);
        if (start >= stop || classes[run] >= tables->reset_class) return false;
        memset(tables->class_of + start, classes[run], stop - start);
        stop = start;
    }
    return stop == 0;
}

static bool index_pages(Tables *tables) {
    if (!(tables->page_of = malloc(0x10000 * sizeof *tables->page_of))) return false;
    for (uint32_t class_id = 0; class_id < tables->class_count; class_id++)
        memset(tables->class_of + CODE_POINTS + class_id * PAGE, (int)class_id, PAGE);
    for (uint32_t bytes = 0; bytes < 0x10000; bytes++) {
        uint32_t first = bytes >> 8, bits = (first & 0x1F) << 6 | (bytes & 0x3F);
        uint32_t class_if_short = tables->class_of[first < 0x80 ? first : bits];
        tables->page_of[bytes] = first >= 0xE0 ? bits * PAGE : CODE_POINTS + class_if_short * PAGE;
    }
    return true;
}

static bool read_scanner(Reader *reader, Scanner *scanner, size_t class_count) {
    size_t cells = class_count * scanner->states;
    if (!(scanner->next = read_copy(reader, cells * sizeof(uint16_t)))) return false;
    for (size_t cell = 0; cell < cells; cell++)
        if (scanner->next[cell] >= scanner->states) return false;
    for (size_t class_id = 0; class_id < class_count; class_id++)
        scanner->column[class_id] = scanner->next + class_id * scanner->states;
    return true;
}

static bool read_packed_scanner(Reader *reader, Scanner *scanner, size_t class_count) {
    if (!read_into(reader, &scanner->entry_count, sizeof(uint32_t)) ||
        scanner->entry_count > MAX_VECTOR_ENTRIES || !read_into(reader, &scanner->row, scanner->states) ||
        !read_into(reader, &scanner->limit, class_count) ||
        !read_into(reader, &scanner->offset, class_count) ||
        !read_into(reader, &scanner->entries, scanner->entry_count))
        return false;
    for (size_t class_id = 0; class_id < class_count; class_id++)
        for (size_t state = 0; state < scanner->states; state++) {
            size_t index = scanner->offset.bytes[class_id] +
                           smaller(scanner->row.bytes[state], scanner->limit.bytes[class_id]);
            if (index >= scanner->entry_count ||
                scanner->entries.bytes[index] != scanner->column[class_id][state])
                return false;
        }
    return true;
}

static bool read_relation(Reader *reader, const Tables *tables, Relation *relation) {
    if (!read_into(reader, &relation->plane_count, sizeof(uint32_t)) || relation->plane_count > MAX_PLANES)
        return false;
    for (size_t plane = 0; plane < relation->plane_count; plane++)
        if (!read_into(reader, &relation->planes[plane].of_left, tables->left.states) ||
            !read_into(reader, &relation->planes[plane].of_right, tables->right.states))
            return false;
    return true;
}

static bool read_vector_form(Reader *reader, Tables *tables) {
    uint32_t states = tables->left.states > tables->right.states ? tables->left.states : tables->right.states;
    tables->vector_keys = states > tables->class_count ? states : tables->class_count;
    memcpy(&tables->ascii_classes, tables->class_of, 128);
    return tables->vector_keys <= MAX_VECTOR_KEYS &&
           read_packed_scanner(reader, &tables->left, tables->class_count) &&
           read_packed_scanner(reader, &tables->right, tables->class_count) &&
           read_relation(reader, tables, &tables->starts) && read_relation(reader, tables, &tables->drops);
}

static void prepare_lookups(Tables *tables) {
    void (*prepare)(Lookup *) = tables->isa->prepare;
    Scanner *scanners[] = {&tables->left, &tables->right};
    Relation *relations[] = {&tables->starts, &tables->drops};
    prepare(&tables->ascii_classes);
    for (size_t i = 0; i < 2; i++) {
        prepare(&scanners[i]->row);
        prepare(&scanners[i]->limit);
        prepare(&scanners[i]->offset);
        prepare(&scanners[i]->entries);
        for (size_t plane = 0; plane < relations[i]->plane_count; plane++) {
            prepare(&relations[i]->planes[plane].of_left);
            prepare(&relations[i]->planes[plane].of_right);
        }
    }
}

static bool read_tables(Reader *reader, Tables *tables, const Isa *isa) {
    struct {
        uint32_t classes, left_states, right_states, runs, drops_text;
    } header;
    if (!read_into(reader, &header, sizeof header) || header.classes - 1 > UINT8_MAX ||
        header.left_states - 1 >= UINT16_MAX || header.right_states - 1 >= UINT16_MAX ||
        header.runs > CODE_POINTS)
        return false;
    tables->class_count = header.classes;
    tables->reset_class = (uint8_t)(header.classes - 1);
    tables->left.states = header.left_states;
    tables->right.states = header.right_states;
    tables->drops_text = header.drops_text != 0;
    if (!read_classes(reader, tables, header.runs) || !read_scanner(reader, &tables->left, header.classes) ||
        !read_scanner(reader, &tables->right, header.classes) ||
        !(tables->marks = read_copy(reader, (size_t)header.left_states * header.right_states)))
        return false;

    tables->isa = reader->left ? isa : &pretok_scalar;
    if (reader->left && (!read_vector_form(reader, tables) || reader->left)) return false;
    if (tables->isa->prepare) prepare_lookups(tables);
    return tables->isa != &pretok_scalar || index_pages(tables);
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
    return is_whole ? PRETOK_OK : PRETOK_ERROR_DAMAGED_TABLES;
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
    if (!read_tables(&reader, tables, isa)) {
        pretok_tables_free(tables);
        return PRETOK_ERROR_DAMAGED_TABLES;
    }
    *loaded = tables;
    return PRETOK_OK;
}

void pretok_tables_free(Tables *tables) {
    if (!tables) return;
    free(tables->class_of);
    free(tables->page_of);
    free(tables->marks);
    free(tables->left.next);
    free(tables->right.next);
    free(tables);
}

const char *pretok_tables_isa(const Tables *tables) { return tables->isa->name; }
