/* One step of a scanner, and the marks between two, for a whole row at once.
 *
 * `keys` is a constant that is at least the form's `keys`, so that lookups by state or class unroll.
 * `entries` is at least the scanner's `entry_count`. */

/* States, with their rows in the packed scanner. */
typedef struct {
    Row states, rows;
} Cursor;

INLINE Cursor cursor_at(const PackedScanner *scanner, size_t keys, Row states) {
    return (Cursor){states, look_up(&scanner->row, keys, states)};
}

INLINE Row entry_indexes(const PackedScanner *scanner, size_t keys, Row rows, Row classes) {
    if (WIDE_LOOKUPS && scanner->is_dense) {
        FOR_PARTS (part) rows.part[part] += classes.part[part];
        return rows;
    }
    Row limit = look_up(&scanner->limit, keys, classes), offset = look_up(&scanner->offset, keys, classes);
    FOR_PARTS (part) rows.part[part] = offset.part[part] + minimum(rows.part[part], limit.part[part]);
    return rows;
}

INLINE Cursor step(const PackedScanner *scanner, size_t keys, size_t entries, bool has_skips, Cursor from,
                   Row classes) {
    Row indexes = entry_indexes(scanner, keys, from.rows, classes);
    Row states = look_up(&scanner->entries, entries, indexes);
    if (has_skips) states = choose_in_row(classes, from.states, states);
    if (!WIDE_LOOKUPS) return cursor_at(scanner, keys, states);
    /* Here a scan waits on the latency of its lookups. With the rows straight from the indexes, the next
     * step waits for one lookup and not for two. */
    Row rows = look_up(&scanner->entry_rows, entries, indexes);
    return (Cursor){states, has_skips ? choose_in_row(classes, from.rows, rows) : rows};
}

/* 0xFF where this plane of the relation does not hold, else 0. */
INLINE Row misses(const Relation *relation, size_t plane, size_t keys, Row left, Row right) {
    left = look_up(&relation->planes[plane].of_left, keys, left);
    right = look_up(&relation->planes[plane].of_right, keys, right);
    FOR_PARTS (part) left.part[part] = (Bytes)((left.part[part] & right.part[part]) == 0);
    return left;
}

/* Calls `function(keys, ...)` with the least of a few constants that serves the form. */
#define WITH_KEYS(form, function, ...)                                                                       \
    (WIDE_LOOKUPS || (form)->keys > 32 ? function(MAX_VECTOR_KEYS, __VA_ARGS__)                              \
     : (form)->keys > 16               ? function(32, __VA_ARGS__)                                           \
                                       : function(16, __VA_ARGS__))
