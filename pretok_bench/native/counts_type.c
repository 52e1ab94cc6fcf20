/* Counts pieces where they lie in the text, so that only the distinct ones become Python objects. */
#include "binding.h"

#include "../../libpretok/src/characters.h"

enum { HEAD = 8, FEWEST_ENTRIES = 64, SLOTS_PER_ENTRY = 2, LOOKED_UP_TOGETHER = 32 };

/* Most pieces fit in `head`, and are counted without a look at `store`. */
typedef struct {
    uint64_t head; /* the first bytes, with zeros after them */
    uint32_t len, hash;
    uint64_t count;
    size_t start; /* in `store` */
} Entry;

/* `entries` and `store` are in the order first seen, which keeps the common pieces together. */
typedef struct {
    PyObject_HEAD
    uint64_t seed;
    uint32_t *slots; /* by hash: 1 + the index of an entry, or 0 */
    Entry *entries;
    size_t distinct, most_entries; /* the latter is a power of two */
    uint8_t *store;                /* the pieces end to end */
    size_t stored, capacity;
} CountsObject;

/* The first bytes of a piece that has `readable` bytes from its start on. */
static uint64_t head_of(const uint8_t *bytes, size_t len, size_t readable) {
    uint64_t head = 0;
    if (RARELY(readable < HEAD)) memcpy(&head, bytes, len);
    else memcpy(&head, bytes, HEAD);
    return head & low_bits(8 * smaller(len, HEAD));
}

static uint64_t mixed(uint64_t value, uint64_t seed) {
    __uint128_t product = (__uint128_t)(value ^ seed) * 0x9E3779B97F4A7C15u;
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static Entry key_of(uint64_t seed, Text text, size_t start, size_t len) {
    const uint8_t *bytes = text.bytes + start;
    size_t readable = text.len - start;
    uint64_t head = head_of(bytes, len, readable), hash = mixed(head, seed);
    for (size_t at = HEAD; at < len; at += HEAD)
        hash = mixed(head_of(bytes + at, len - at, readable - at) ^ hash, seed);
    return (Entry){.head = head, .len = (uint32_t)len, .hash = (uint32_t)mixed(hash, len), .count = 1};
}

static uint32_t *slot_at(const CountsObject *self, size_t index) {
    return &self->slots[index & (SLOTS_PER_ENTRY * self->most_entries - 1)];
}

static bool double_entries(CountsObject *self) {
    size_t most = larger(2 * self->most_entries, FEWEST_ENTRIES);
    Entry *entries = most <= UINT32_MAX ? realloc(self->entries, most * sizeof *entries) : NULL;
    if (entries) self->entries = entries;
    uint32_t *slots = entries ? calloc(SLOTS_PER_ENTRY * most, sizeof *slots) : NULL;
    if (!slots) return false;
    free(self->slots);
    self->slots = slots;
    self->most_entries = most;
    for (size_t i = 0; i < self->distinct; i++) {
        size_t index = entries[i].hash;
        while (*slot_at(self, index)) index++;
        *slot_at(self, index) = (uint32_t)(i + 1);
    }
    return true;
}

static bool add_piece(CountsObject *self, Entry key, const uint8_t *bytes) {
    uint32_t *slot;
    for (size_t index = key.hash; *(slot = slot_at(self, index)); index++) {
        Entry *entry = &self->entries[*slot - 1];
        if (entry->hash == key.hash && entry->head == key.head && entry->len == key.len &&
            (key.len <= HEAD || memcmp(self->store + entry->start, bytes, key.len) == 0)) {
            entry->count++;
            return true;
        }
    }
    size_t end = (key.start = self->stored) + key.len;
    if (end > self->capacity) {
        uint8_t *store = realloc(self->store, 2 * end);
        if (!store) return false;
        self->store = store;
        self->capacity = 2 * end;
    }
    memcpy(self->store + key.start, bytes, key.len);
    self->stored = end;
    self->entries[self->distinct] = key;
    *slot = (uint32_t)++self->distinct;
    return true;
}

/* Much of the time goes in waiting for memory, so the slots and then the entries of a few pieces are fetched
 * together. */
static int add_pieces(CountsObject *self, Text text, const uint32_t *pairs, size_t count) {
    for (size_t first = 0; first < count; first += LOOKED_UP_TOGETHER, pairs += 2 * LOOKED_UP_TOGETHER) {
        size_t together = smaller(LOOKED_UP_TOGETHER, count - first);
        if (self->distinct + together > self->most_entries && !double_entries(self))
            return PRETOK_ERROR_MEMORY;
        Entry keys[LOOKED_UP_TOGETHER];
        for (size_t i = 0; i < together; i++) {
            size_t start = pairs[2 * i], end = pairs[2 * i + 1];
            if (start >= end || end > text.len) return PRETOK_ERROR_CAPACITY;
            keys[i] = key_of(self->seed, text, start, end - start);
            __builtin_prefetch(slot_at(self, keys[i].hash));
        }
        for (size_t i = 0; i < together; i++)
            __builtin_prefetch(&self->entries[past(*slot_at(self, keys[i].hash), 1)]);
        for (size_t i = 0; i < together; i++)
            if (!add_piece(self, keys[i], text.bytes + pairs[2 * i])) return PRETOK_ERROR_MEMORY;
    }
    return PRETOK_OK;
}

static PyObject *none_or_error(int error) {
    if (error == PRETOK_ERROR_CAPACITY)
        return PyErr_Format(PyExc_RuntimeError, "the text changed while it was split");
    return error ? fail(error) : Py_NewRef(Py_None);
}

static PyObject *counts_add(CountsObject *self, PyObject *arguments) {
    Py_buffer text, pairs;
    if (!PyArg_ParseTuple(arguments, "y*y*", &text, &pairs)) return NULL;
    int error = add_pieces(self, (Text){text.buf, (size_t)text.len}, pairs.buf,
                           (size_t)pairs.len / (2 * sizeof(uint32_t)));
    PyBuffer_Release(&text);
    PyBuffer_Release(&pairs);
    return none_or_error(error);
}

/* Makes the pairs count from the start of the first text, so that the pieces of short texts are looked up
 * together too. */
static int add_texts(CountsObject *self, Text data, const int64_t *bounds, const int64_t *first_rows,
                     size_t text_count, uint32_t *pairs, size_t count) {
    size_t start = (size_t)bounds[0], row = 0;
    if (start > data.len) return PRETOK_ERROR_CAPACITY;
    for (size_t i = 0; i < text_count; i++) {
        uint32_t shift = (uint32_t)((size_t)bounds[i] - start);
        size_t end = i + 1 < text_count ? smaller((size_t)first_rows[i + 1], count) : count;
        for (; row < end; row++) {
            pairs[2 * row] += shift;
            pairs[2 * row + 1] += shift;
        }
    }
    return add_pieces(self, (Text){data.bytes + start, data.len - start}, pairs, count);
}

static PyObject *counts_add_packed(CountsObject *self, PyObject *arguments) {
    Py_buffer data, bounds, pairs, first_rows;
    if (!PyArg_ParseTuple(arguments, "y*y*w*y*", &data, &bounds, &pairs, &first_rows)) return NULL;
    int error = PRETOK_ERROR_CAPACITY;
    if ((size_t)bounds.len == (size_t)first_rows.len + sizeof(int64_t))
        error = add_texts(self, (Text){data.buf, (size_t)data.len}, bounds.buf, first_rows.buf,
                          (size_t)first_rows.len / sizeof(int64_t), pairs.buf,
                          (size_t)pairs.len / (2 * sizeof(uint32_t)));
    PyBuffer_Release(&data);
    PyBuffer_Release(&bounds);
    PyBuffer_Release(&pairs);
    PyBuffer_Release(&first_rows);
    return none_or_error(error);
}

/* Python's decoder starts with room for ASCII, and allocates twice more for a short piece that is not. */
static PyObject *decoded(Text text) {
    Py_UCS4 code_points[64];
    Py_ssize_t count = 0;
    if (text.len > sizeof code_points / sizeof *code_points)
        return PyUnicode_DecodeUTF8((const char *)text.bytes, (Py_ssize_t)text.len, NULL);
    for (size_t at = 0; at < text.len;)
        code_points[count++] = (Py_UCS4)smaller(read_forward(text, &at), CODE_POINTS - 1);
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, code_points, count);
}

static PyObject *counts_write(CountsObject *self, PyObject *arguments) {
    PyObject *dict;
    int as_str;
    if (!PyArg_ParseTuple(arguments, "O!p", &PyDict_Type, &dict, &as_str)) return NULL;
    for (size_t i = 0; i < self->distinct; i++) {
        const Entry *entry = &self->entries[i];
        Text text = {self->store + entry->start, entry->len};
        PyObject *piece =
            as_str ? decoded(text) : PyBytes_FromStringAndSize((const char *)text.bytes, entry->len);
        PyObject *count = piece ? PyLong_FromUnsignedLongLong(entry->count) : NULL;
        int status = count ? PyDict_SetItem(dict, piece, count) : -1;
        Py_XDECREF(piece);
        Py_XDECREF(count);
        if (status < 0) return NULL;
    }
    return Py_NewRef(Py_None);
}

static PyObject *counts_columns(CountsObject *self, PyObject *Py_UNUSED(nothing)) {
    size_t distinct = self->distinct;
    PyObject *data = PyByteArray_FromStringAndSize((const char *)self->store, (Py_ssize_t)self->stored);
    PyObject *bounds = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)((distinct + 1) * sizeof(uint64_t)));
    PyObject *counts = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(distinct * sizeof(uint64_t)));
    if (bounds && counts) {
        uint64_t *bound = (uint64_t *)PyByteArray_AS_STRING(bounds),
                 *count = (uint64_t *)PyByteArray_AS_STRING(counts);
        for (size_t i = 0; i < distinct; i++)
            bound[i] = self->entries[i].start, count[i] = self->entries[i].count;
        bound[distinct] = self->stored;
    }
    return Py_BuildValue("NNN", data, bounds, counts);
}

static PyObject *counts_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    unsigned long long seed;
    CountsObject *self =
        PyArg_ParseTuple(arguments, "K", &seed) ? (CountsObject *)type->tp_alloc(type, 0) : NULL;
    if (self) self->seed = seed;
    return (PyObject *)self;
}

static void counts_dealloc(CountsObject *self) {
    free(self->slots);
    free(self->entries);
    free(self->store);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject CountsType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pretok_bench.native._kernel.Counts",
    .tp_basicsize = sizeof(CountsObject),
    .tp_new = counts_new,
    .tp_dealloc = (destructor)counts_dealloc,
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_methods =
        (PyMethodDef[]){
            {"add", (PyCFunction)counts_add, METH_VARARGS, NULL},
            {"add_packed", (PyCFunction)counts_add_packed, METH_VARARGS, NULL},
            {"write", (PyCFunction)counts_write, METH_VARARGS, NULL},
            {"columns", (PyCFunction)counts_columns, METH_NOARGS, NULL},
            {0},
        },
};
