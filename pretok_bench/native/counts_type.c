/* Counts pieces where they lie in the text, so that only the distinct ones become Python objects. */
#include "binding.h"

enum { HEAD = 8, FIRST_SLOTS = 256, LOOKED_UP_TOGETHER = 16 };

/* Most pieces fit in `head`, and are counted without a look at any other memory. */
typedef struct {
    uint64_t head; /* the first bytes, with zeros after them */
    uint32_t len;  /* 0 in an empty slot */
    uint32_t hash;
    uint64_t count;
    size_t start; /* in `store` */
} Slot;

typedef struct {
    PyObject_HEAD
    uint64_t seed;
    Slot *slots; /* a power of two of them, at most two thirds in use */
    size_t slot_count, distinct;
    uint8_t *store; /* in the order first seen, each piece's length as a uint32_t and then its bytes */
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

static Slot key_of(uint64_t seed, const uint8_t *bytes, size_t len, size_t readable) {
    uint64_t head = head_of(bytes, len, readable), hash = mixed(head, seed);
    for (size_t at = HEAD; at < len; at += HEAD)
        hash = mixed(head_of(bytes + at, len - at, readable - at) ^ hash, seed);
    return (Slot){.head = head, .len = (uint32_t)len, .hash = (uint32_t)mixed(hash, len)};
}

/* The piece's slot, or the empty one that it would take. */
static Slot *slot_of(const CountsObject *self, const Slot *key, const uint8_t *bytes) {
    for (size_t index = key->hash;; index++) {
        Slot *slot = &self->slots[index & (self->slot_count - 1)];
        if (slot->hash == key->hash && slot->head == key->head && slot->len == key->len &&
            (key->len <= HEAD || memcmp(self->store + slot->start, bytes, key->len) == 0))
            return slot;
        if (!slot->len) return slot;
    }
}

static bool double_slots(CountsObject *self) {
    size_t count = larger(2 * self->slot_count, FIRST_SLOTS);
    Slot *slots = calloc(count, sizeof *slots);
    if (!slots) return false;
    for (const Slot *old = self->slots; old && old < self->slots + self->slot_count; old++) {
        if (!old->len) continue;
        size_t index = old->hash;
        while (slots[index & (count - 1)].len) index++;
        slots[index & (count - 1)] = *old;
    }
    free(self->slots);
    self->slots = slots;
    self->slot_count = count;
    return true;
}

static bool insert(CountsObject *self, Slot *slot, Slot key, const uint8_t *bytes) {
    key.start = self->stored + sizeof key.len;
    key.count = 1;
    size_t end = key.start + key.len;
    if (end > self->capacity) {
        uint8_t *store = realloc(self->store, 2 * end);
        if (!store) return false;
        self->store = store;
        self->capacity = 2 * end;
    }
    memcpy(self->store + self->stored, &key.len, sizeof key.len);
    memcpy(self->store + key.start, bytes, key.len);
    self->stored = end;
    self->distinct++;
    *slot = key;
    return true;
}

static int add_pieces(CountsObject *self, Text text, const uint32_t *pairs, size_t count) {
    /* The slots of a few pieces are fetched together, since most of the time goes in waiting for them. */
    for (size_t first = 0; first < count; first += LOOKED_UP_TOGETHER, pairs += 2 * LOOKED_UP_TOGETHER) {
        size_t together = smaller(LOOKED_UP_TOGETHER, count - first);
        if (3 * (self->distinct + together) > 2 * self->slot_count && !double_slots(self))
            return PRETOK_ERROR_MEMORY;
        Slot keys[LOOKED_UP_TOGETHER];
        for (size_t i = 0; i < together; i++) {
            size_t start = pairs[2 * i], end = pairs[2 * i + 1];
            if (start >= end || end > text.len) return PRETOK_ERROR_CAPACITY;
            keys[i] = key_of(self->seed, text.bytes + start, end - start, text.len - start);
            __builtin_prefetch(&self->slots[keys[i].hash & (self->slot_count - 1)]);
        }
        for (size_t i = 0; i < together; i++) {
            const uint8_t *bytes = text.bytes + pairs[2 * i];
            Slot *slot = slot_of(self, &keys[i], bytes);
            if (slot->len) slot->count++;
            else if (!insert(self, slot, keys[i], bytes)) return PRETOK_ERROR_MEMORY;
        }
    }
    return PRETOK_OK;
}

static PyObject *counts_add(CountsObject *self, PyObject *arguments) {
    Py_buffer text, pairs;
    if (!PyArg_ParseTuple(arguments, "y*y*", &text, &pairs)) return NULL;
    int error = add_pieces(self, (Text){text.buf, (size_t)text.len}, pairs.buf,
                           (size_t)pairs.len / (2 * sizeof(uint32_t)));
    PyBuffer_Release(&text);
    PyBuffer_Release(&pairs);
    if (error == PRETOK_ERROR_CAPACITY)
        return PyErr_Format(PyExc_RuntimeError, "the text changed while it was split");
    return error ? fail(error) : Py_NewRef(Py_None);
}

/* The slot of the piece that is stored at `*at`, which moves on to the next. */
static const Slot *next_stored(const CountsObject *self, size_t *at) {
    uint32_t len;
    memcpy(&len, self->store + *at, sizeof len);
    size_t start = *at + sizeof len;
    Slot key = key_of(self->seed, self->store + start, len, self->stored - start);
    *at = start + len;
    return slot_of(self, &key, self->store + start);
}

static PyObject *counts_write(CountsObject *self, PyObject *arguments) {
    PyObject *dict;
    int as_str;
    if (!PyArg_ParseTuple(arguments, "O!p", &PyDict_Type, &dict, &as_str)) return NULL;
    for (size_t at = 0; at < self->stored;) {
        const Slot *slot = next_stored(self, &at);
        const char *bytes = (const char *)self->store + slot->start;
        PyObject *count = PyLong_FromUnsignedLongLong(slot->count);
        PyObject *piece = !count   ? NULL
                          : as_str ? PyUnicode_DecodeUTF8(bytes, slot->len, NULL)
                                   : PyBytes_FromStringAndSize(bytes, slot->len);
        int status = piece ? PyDict_SetItem(dict, piece, count) : -1;
        Py_XDECREF(piece);
        Py_XDECREF(count);
        if (status < 0) return NULL;
    }
    return Py_NewRef(Py_None);
}

static PyObject *new_buffer(size_t size) { return PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size); }

static PyObject *counts_columns(CountsObject *self, PyObject *Py_UNUSED(nothing)) {
    size_t distinct = self->distinct;
    PyObject *data = new_buffer(self->stored - distinct * sizeof(uint32_t));
    PyObject *bounds = new_buffer((distinct + 1) * sizeof(uint64_t)),
             *counts = new_buffer(distinct * sizeof(uint64_t));
    if (data && bounds && counts) {
        uint64_t *bound = (uint64_t *)PyByteArray_AS_STRING(bounds),
                 *count = (uint64_t *)PyByteArray_AS_STRING(counts);
        bound[0] = 0;
        for (size_t i = 0, at = 0; i < distinct; i++) {
            const Slot *slot = next_stored(self, &at);
            memcpy(PyByteArray_AS_STRING(data) + bound[i], self->store + slot->start, slot->len);
            bound[i + 1] = bound[i] + slot->len;
            count[i] = slot->count;
        }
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
            {"write", (PyCFunction)counts_write, METH_VARARGS, NULL},
            {"columns", (PyCFunction)counts_columns, METH_NOARGS, NULL},
            {0},
        },
};
