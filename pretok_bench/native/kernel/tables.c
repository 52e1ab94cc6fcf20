/* Loads the bytes of automata/tables.py. All that the kernel later uses as an index is checked here, once. */
#include <stdlib.h>
#include <string.h>

#include "tile.h"

enum { PAGE = 64 };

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
    const uint8_t *tags = skip(reader, runs);
    if (!starts || !tags || !(tables->tag_of = malloc(CODE_POINTS + tables->tag_count * PAGE))) return false;
    uint32_t stop = CODE_POINTS;
    for (size_t run = runs; run--;) {
        uint32_t start;
        memcpy(&start, starts + run * sizeof start, sizeof start);
        if (start >= stop || tags[run] >= tables->reset_tag) return false;
        memset(tables->tag_of + start, tags[run], stop - start);
        stop = start;
    }
    return stop == 0;
}

static bool index_pages(Tables *tables) {
    if (!(tables->page_of = malloc(0x10000 * sizeof *tables->page_of))) return false;
    for (uint32_t tag = 0; tag < tables->tag_count; tag++)
        memset(tables->tag_of + CODE_POINTS + tag * PAGE, (int)tag, PAGE);
    for (uint32_t bytes = 0; bytes < 0x10000; bytes++) {
        uint32_t first = bytes >> 8, bits = (first & 0x1F) << 6 | (bytes & 0x3F);
        uint32_t tag_if_short = tables->tag_of[first < 0x80 ? first : bits];
        tables->page_of[bytes] = first >= 0xE0 ? bits * PAGE : CODE_POINTS + tag_if_short * PAGE;
    }
    return true;
}

static bool read_scanner(Reader *reader, Scanner *scanner, size_t tag_count) {
    size_t cells = tag_count * scanner->states;
    if (!(scanner->next = read_copy(reader, cells * sizeof(uint16_t)))) return false;
    for (size_t cell = 0; cell < cells; cell++)
        if (scanner->next[cell] >= scanner->states) return false;
    for (size_t tag = 0; tag < tag_count; tag++) scanner->column[tag] = scanner->next + tag * scanner->states;
    return true;
}

static bool read_packed_scanner(Reader *reader, Scanner *scanner, size_t tag_count) {
    if (!read_into(reader, &scanner->entry_count, sizeof(uint32_t)) || scanner->entry_count > MAX_VECTOR_ENTRIES ||
        !read_into(reader, &scanner->row, scanner->states) || !read_into(reader, &scanner->limit, tag_count) ||
        !read_into(reader, &scanner->offset, tag_count) || !read_into(reader, &scanner->entries, scanner->entry_count))
        return false;
    for (size_t tag = 0; tag < tag_count; tag++)
        for (size_t state = 0; state < scanner->states; state++) {
            size_t index = scanner->offset.bytes[tag] + smaller(scanner->row.bytes[state], scanner->limit.bytes[tag]);
            if (index >= scanner->entry_count || scanner->entries.bytes[index] != scanner->column[tag][state])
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
    tables->vector_keys = states > tables->tag_count ? states : tables->tag_count;
    memcpy(&tables->ascii_tags, tables->tag_of, 128);
    return tables->vector_keys <= MAX_VECTOR_KEYS && read_packed_scanner(reader, &tables->left, tables->tag_count) &&
           read_packed_scanner(reader, &tables->right, tables->tag_count) &&
           read_relation(reader, tables, &tables->starts) && read_relation(reader, tables, &tables->drops);
}

static void prepare_lookups(Tables *tables) {
    void (*prepare)(Lookup *) = tables->isa->prepare;
    Scanner *scanners[] = {&tables->left, &tables->right};
    Relation *relations[] = {&tables->starts, &tables->drops};
    prepare(&tables->ascii_tags);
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
        uint32_t tags, left_states, right_states, runs, drops_text;
    } header;
    if (!read_into(reader, &header, sizeof header) || header.tags - 1 > UINT8_MAX ||
        header.left_states - 1 >= UINT16_MAX || header.right_states - 1 >= UINT16_MAX || header.runs > CODE_POINTS)
        return false;
    tables->tag_count = header.tags;
    tables->reset_tag = (uint8_t)(header.tags - 1);
    tables->left.states = header.left_states;
    tables->right.states = header.right_states;
    tables->drops_text = header.drops_text != 0;
    if (!read_classes(reader, tables, header.runs) || !read_scanner(reader, &tables->left, header.tags) ||
        !read_scanner(reader, &tables->right, header.tags) ||
        !(tables->marks = read_copy(reader, (size_t)header.left_states * header.right_states)))
        return false;

    tables->isa = reader->left ? isa : &pretok_scalar;
    if (reader->left && (!read_vector_form(reader, tables) || reader->left)) return false;
    if (tables->isa->prepare) prepare_lookups(tables);
    return tables->isa != &pretok_scalar || index_pages(tables);
}

Tables *pretok_tables_load(const uint8_t *bytes, size_t size, const Isa *isa) {
    Tables *tables = aligned_alloc(alignof(Tables), sizeof(Tables));
    if (!tables) return NULL;
    memset(tables, 0, sizeof *tables);
    if (read_tables(&(Reader){bytes, size}, tables, isa)) return tables;
    pretok_tables_free(tables);
    return NULL;
}

void pretok_tables_free(Tables *tables) {
    if (!tables) return;
    free(tables->tag_of);
    free(tables->page_of);
    free(tables->marks);
    free(tables->left.next);
    free(tables->right.next);
    free(tables);
}

const Isa *pretok_tables_isa(const Tables *tables) { return tables->isa; }

const char *pretok_isa_name(const Isa *isa) { return isa->name; }

const Isa *pretok_isa(size_t rank) {
    static const Isa *const built[] = {
#if defined(__x86_64__)
        &pretok_avx512,
        &pretok_avx2,
#elif defined(__aarch64__)
        &pretok_neon,
#endif
        &pretok_scalar,
    };
    for (size_t i = 0; i < sizeof built / sizeof *built; i++)
        if ((!built[i]->is_available || built[i]->is_available()) && rank-- == 0) return built[i];
    return NULL;
}
