/* Loads and checks the part of the tables that vector code uses. */
#include "reader.h"
#include "tile.h"

static size_t packed_index(const PackedScanner *packed, size_t row, size_t class_id) {
    return packed->offset.bytes[class_id] + smaller(row, packed->limit.bytes[class_id]);
}

/* The classes of a vector form, and for each of the model's own the one that it has there. */
typedef struct {
    size_t count, true_count;
    const uint8_t *of_true;
} FormClasses;

static pretok_status read_packed_scanner(Reader *reader, PackedScanner *packed, FormClasses classes) {
    uint32_t states;
    if (!read_into(reader, &states, sizeof states) || states - 1 >= MAX_VECTOR_KEYS ||
        !read_into(reader, &packed->entry_count, sizeof(uint32_t)) ||
        packed->entry_count > MAX_VECTOR_ENTRIES || !read_into(reader, &packed->row, states) ||
        !read_into(reader, &packed->limit, classes.count) ||
        !read_into(reader, &packed->offset, classes.count) ||
        !read_into(reader, &packed->entries, packed->entry_count))
        return DAMAGED;
    for (size_t index = 0; index < packed->entry_count; index++)
        if (packed->entries.bytes[index] >= states) return DAMAGED;
    uint16_t next[MAX_VECTOR_KEYS * MAX_VECTOR_KEYS];
    for (size_t id = 0; id < states; id++) {
        packed->last_row = (uint8_t)larger(packed->last_row, packed->row.bytes[id]);
        for (size_t class_id = 0; class_id < classes.true_count; class_id++) {
            size_t index = packed_index(packed, packed->row.bytes[id], classes.of_true[class_id]);
            if (index >= packed->entry_count) return DAMAGED;
            next[class_id * states + id] = packed->entries.bytes[index];
        }
    }
    packed->serial.state_count = states;
    return pretok_link_states(&packed->serial, (const uint8_t *)next, classes.true_count, 0);
}

static bool read_relation(Reader *reader, const VectorForm *form, Relation *relation) {
    if (!read_into(reader, &relation->plane_count, sizeof(uint32_t)) || relation->plane_count > MAX_PLANES)
        return false;
    for (size_t plane = 0; plane < relation->plane_count; plane++)
        if (!read_into(reader, &relation->planes[plane].of_left, form->left.serial.state_count) ||
            !read_into(reader, &relation->planes[plane].of_right, form->right.serial.state_count))
            return false;
    return true;
}

/* Where wide lookups are cheap, an entry for every row and class saves the two lookups by class. */
static void unpack_if_small(PackedScanner *packed, size_t class_count, size_t most_entries) {
    size_t entry_count = (packed->last_row + 1u) * class_count;
    if (entry_count > most_entries) return;
    Lookup entries = {{0}};
    for (size_t index = 0; index < entry_count; index++)
        entries.bytes[index] =
            packed->entries.bytes[packed_index(packed, index / class_count, index % class_count)];
    for (size_t id = 0; id < packed->serial.state_count; id++) packed->row.bytes[id] *= (uint8_t)class_count;
    packed->last_row *= (uint8_t)class_count;
    packed->entries = entries;
    packed->entry_count = (uint32_t)entry_count;
    packed->is_dense = true;
}

static void prepare(const Isa *isa, Lookup *lookup) {
    if (isa->prepare) isa->prepare(lookup);
}

static void prepare_form(const Isa *isa, VectorForm *form, size_t class_count) {
    PackedScanner *scanners[] = {&form->left, &form->right};
    for (size_t i = 0; i < 2; i++) {
        PackedScanner *scanner = scanners[i];
        unpack_if_small(scanner, class_count, isa->most_dense_entries);
        for (size_t index = 0; index < scanner->entry_count; index++)
            scanner->entry_rows.bytes[index] = scanner->row.bytes[scanner->entries.bytes[index]];
        prepare(isa, &scanner->row), prepare(isa, &scanner->limit), prepare(isa, &scanner->offset);
        prepare(isa, &scanner->entries), prepare(isa, &scanner->entry_rows);
    }
    Relation *relations[] = {&form->starts, &form->drops, &form->unknowns};
    for (size_t i = 0; i < 3; i++)
        for (size_t plane = 0; plane < relations[i]->plane_count; plane++)
            prepare(isa, &relations[i]->planes[plane].of_left),
                prepare(isa, &relations[i]->planes[plane].of_right);
}

static pretok_status read_form(Reader *reader, const Tables *tables, FormClasses classes, VectorForm *form) {
    pretok_status status = read_packed_scanner(reader, &form->left, classes);
    if (!status) status = read_packed_scanner(reader, &form->right, classes);
    if (status) return status;
    form->keys = larger(larger(form->left.serial.state_count, form->right.serial.state_count), classes.count);
    if (!read_relation(reader, form, &form->starts) || !read_relation(reader, form, &form->drops) ||
        !read_relation(reader, form, &form->unknowns))
        return DAMAGED;
    prepare_form(tables->isa, form, classes.count);
    return PRETOK_OK;
}

/* Its states and classes have their true numbers. */
static pretok_status read_fine_form(Reader *reader, Tables *tables) {
    uint8_t same[MAX_VECTOR_KEYS];
    for (uint8_t id = 0; id < MAX_VECTOR_KEYS; id++) same[id] = id;
    VectorForm *form = &tables->fine;
    size_t classes = tables->class_count;
    if (classes > MAX_VECTOR_KEYS) return DAMAGED;
    pretok_status status = read_form(reader, tables, (FormClasses){classes, classes, same}, form);
    if (status) return status;
    if (form->left.serial.state_count > tables->left.state_count ||
        form->right.serial.state_count > tables->right.state_count)
        return DAMAGED;
    PackedScanner *scanners[] = {&form->left, &form->right};
    for (size_t i = 0; i < 2; i++) {
        size_t last = scanners[i]->serial.state_count - 1;
        for (size_t id = 0; id < MAX_VECTOR_KEYS; id++)
            scanners[i]->of_true[id] = scanners[i]->to_true[id] = (uint8_t)smaller(id, last);
        if (has_unknowns(form)) scanners[i]->to_true[last] = INEXACT;
    }
    return PRETOK_OK;
}

/* Reads `count` numbers, of which each must be below `limit` or be `exception`. */
static bool read_numbers(Reader *reader, uint8_t *numbers, size_t count, size_t limit, uint8_t exception) {
    if (count > MAX_VECTOR_KEYS || !read_into(reader, numbers, count)) return false;
    for (size_t i = 0; i < count; i++)
        if (numbers[i] >= limit && numbers[i] != exception) return false;
    return true;
}

static bool read_state_maps(Reader *reader, PackedScanner *packed, size_t true_states) {
    size_t states = packed->serial.state_count;
    return read_numbers(reader, packed->of_true, true_states, states, 0) &&
           read_numbers(reader, packed->to_true, states, true_states, INEXACT);
}

static pretok_status read_coarse_form(Reader *reader, Tables *tables) {
    VectorForm *form = &tables->coarse;
    uint8_t *of_true = tables->coarse_classes.bytes;
    uint32_t count;
    if (!read_into(reader, &count, sizeof count) || count - 1 >= tables->class_count ||
        !read_numbers(reader, of_true, tables->class_count, count, 0))
        return DAMAGED;
    pretok_status status =
        read_form(reader, tables, (FormClasses){count, tables->class_count, of_true}, form);
    if (status) return status;
    prepare(tables->isa, &tables->coarse_classes);
    bool is_whole = read_state_maps(reader, &form->left, tables->left.state_count) &&
                    read_state_maps(reader, &form->right, tables->right.state_count);
    return is_whole ? PRETOK_OK : DAMAGED;
}

pretok_status pretok_read_vector_forms(Reader *reader, Tables *tables) {
    pretok_status status = read_fine_form(reader, tables);
    if (!status && reader->left) status = read_coarse_form(reader, tables);
    if (status) return status;
    prepare(tables->isa, &tables->ascii_classes), prepare(tables->isa, &tables->ascii_nibbles);
    for (size_t class_id = 0; class_id < tables->reset_class; class_id++)
        tables->repeatable_classes |= (uint64_t)pretok_is_repeatable(tables, class_id) << class_id;
    return reader->left ? DAMAGED : PRETOK_OK;
}
