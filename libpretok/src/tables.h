/* Compiled tables as the kernel holds them. automata/scanners.py and tables/packing.py say what they mean. */
#ifndef PRETOK_TABLES_H
#define PRETOK_TABLES_H

#include <assert.h>
#include <stdalign.h>

#include "pretok.h"

typedef struct Isa Isa;
typedef pretok_tables Tables;

enum { MARK_CONTINUE, MARK_START, MARK_DROP };
enum { CODE_POINTS = 0x110000, MAX_VECTOR_KEYS = 64, MAX_VECTOR_ENTRIES = 256, MAX_PLANES = 8 };

/* A byte table, in the form that the instruction set's `prepare` leaves it in. */
typedef struct {
    alignas(64) uint8_t bytes[MAX_VECTOR_ENTRIES];
} Lookup;

typedef struct {
    Lookup row, limit, offset, entries;
    uint32_t entry_count;
    uint32_t states;
    uint16_t *next;              /* [class_id][state] */
    const uint16_t *column[256]; /* next[class_id], so that a step is one dependent load */
} Scanner;

typedef struct {
    struct {
        Lookup of_left, of_right;
    } planes[MAX_PLANES];
    uint32_t plane_count;
} Relation;

struct pretok_tables {
    Scanner left, right;
    Relation starts, drops;
    Lookup ascii_classes;
    /* By code point, and then a page of 64 equal entries for each class. */
    uint8_t *class_of;
    /* Scalar path only. By a character's first two bytes: the page of class_of that its third byte indexes.
     */
    uint32_t *page_of;
    uint8_t *marks; /* [left state][right state] */
    uint32_t class_count;
    uint32_t vector_keys; /* the most keys of any lookup by state or class */
    uint8_t reset_class;
    bool drops_text; /* if not, each piece ends where the next starts */
    const Isa *isa;
};

#endif
