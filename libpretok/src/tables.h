/* Compiled tables as the kernel holds them. In pretok_bench, automata/scanners.py and tables/packing.py say
 * what they mean. */
#ifndef PRETOK_TABLES_H
#define PRETOK_TABLES_H

#include "common.h"

typedef struct Isa Isa;
typedef pretok_tables Tables;

enum { MARK_CONTINUE, MARK_START, MARK_DROP };
enum { CODE_POINTS = 0x110000, MAX_VECTOR_KEYS = 64, MAX_VECTOR_ENTRIES = 256, MAX_PLANES = 8 };
/* A *row* is the characters that differ only in their last byte of UTF-8. */
enum { ROW = 64, ROWS = CODE_POINTS / ROW };
/* No character has this class. In a tile it stands for a continuation byte, and changes no state. */
enum { SKIP = 0xFF };

static_assert(MAX_VECTOR_KEYS <= 0x80, "the vector scan tells SKIP from a class by its top bit");
static_assert(MAX_PLANES * 8 >= MAX_VECTOR_KEYS, "a rectangle for each state covers any relation");

/* A state for serial code. A step is one load, and so is a mark. */
typedef struct State {
    const struct State *next[256]; /* by class */
    uint16_t id;
    uint8_t marks[]; /* by the id of the other scanner's state */
} State;

typedef struct {
    uint8_t *states; /* `state_count` of State, `state_size` bytes apart */
    size_t state_count, state_size;
} Scanner;

/* A byte table for vector code, in the form that the instruction set's `prepare` leaves it in. */
typedef struct {
    alignas(64) uint8_t bytes[MAX_VECTOR_ENTRIES];
} Lookup;

enum { INEXACT = 0xFF };

/* States with equal transitions share a *row*. The next state is entries[index], where
 *
 *     index = offset[class] + min(row[state], limit[class])    or, if `is_dense`,    row[state] + class */
typedef struct {
    Lookup row, limit, offset, entries;
    Lookup entry_rows; /* row[entries[index]], in one lookup */
    uint32_t entry_count;
    uint8_t last_row; /* the one that most classes treat as they do most others */
    bool is_dense;
    Scanner serial; /* the same transitions by the model's own classes, with no marks */
    /* A state that stands for each true one, and the one true state that each stands for, or else INEXACT. */
    uint8_t of_true[MAX_VECTOR_KEYS], to_true[MAX_VECTOR_KEYS];
} PackedScanner;

/* Holds between two states if of_left[left] & of_right[right] is not 0 in some plane. */
typedef struct {
    struct {
        Lookup of_left, of_right;
    } planes[MAX_PLANES];
    uint32_t plane_count;
} Relation;

/* Two scanners and their marks, for vector code. A state may stand for several true ones. */
typedef struct {
    PackedScanner left, right;
    Relation starts, drops;
    Relation unknowns; /* holds where the true states may give different marks */
    size_t keys;       /* the most of any lookup by state or class */
} VectorForm;

typedef struct {
    /* By code point, and then for each class a page of 256 entries that all hold it. */
    uint8_t *class_of;
    /* By a character's first two bytes: the place in class_of from which the byte after them counts. */
    uint32_t *page_of;
} ClassMap;

struct pretok_tables {
    Scanner left, right;
    /* A large scanner is *partial* here: it has its first states, and a last one that stands for any. */
    VectorForm fine;
    /* Smaller scanners that confuse some classes, as automata/coarse.py explains. Most tables lack them, and
     * then this has no keys. */
    VectorForm coarse;
    Lookup coarse_classes; /* by true class */
    Lookup ascii_classes;  /* by byte, and SKIP beyond ASCII */
    Lookup ascii_nibbles;  /* if classes fit four bits: that of byte i, and above it that of byte i + 64 */
    uint8_t row_classes[ROWS];   /* the class of the whole row, or SKIP if it has several */
    uint64_t repeatable_classes; /* a bit for each, in tables that fit the vectors */
    Lookup page_classes;         /* by code point / 256: the class of all 256, or SKIP if they differ */
    ClassMap map;
    size_t class_count; /* with reset_class, which is the last */
    uint8_t reset_class;
    bool drops_text; /* if not, each piece ends where the next starts */
    const Isa *isa;
};

/* Whether a character that follows one of this class, and has it too, changes no state and starts no piece.
 */
bool pretok_is_repeatable(const Tables *tables, size_t class_id);

static inline bool has_unknowns(const VectorForm *form) { return form->unknowns.plane_count != 0; }

static inline const State *state_of(const Scanner *scanner, size_t id) {
    return (const State *)(scanner->states + id * scanner->state_size);
}

#endif
