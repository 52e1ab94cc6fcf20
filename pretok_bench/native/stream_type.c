/* A pretok_stream as a Python object. */
#include "binding.h"

typedef struct {
    PyObject_HEAD
    KernelObject *kernel;
    pretok_stream *stream;
    bool is_busy;       /* a thread has let go of the interpreter's lock in `advance` */
    pretok_pieces last; /* what `advance` gave */
    uint64_t offset;    /* of that, from the text's start */
    /* To say where invalid UTF-8 lies. */
    uint64_t fed;
    char last_bytes[3];
} StreamObject;

PyObject *new_stream(KernelObject *kernel, PyObject *Py_UNUSED(nothing)) {
    StreamObject *self = (StreamObject *)StreamType.tp_alloc(&StreamType, 0);
    if (!self) return NULL;
    self->kernel = (KernelObject *)Py_NewRef(kernel);
    if ((self->stream = pretok_stream_around(kernel->tables, kernel->tokens))) return (PyObject *)self;
    Py_DECREF(self);
    return PyErr_NoMemory();
}

static void stream_dealloc(StreamObject *self) {
    pretok_stream_free(self->stream);
    Py_DECREF(self->kernel);
    Py_TYPE(self)->tp_free(self);
}

static bool is_free(StreamObject *self) {
    if (self->is_busy) PyErr_SetString(PyExc_RuntimeError, "another thread is using the stream");
    return !self->is_busy;
}

static int advance(StreamObject *self, const Py_buffer *chunk) {
    size_t len = chunk ? (size_t)chunk->len : 0;
    /* With nothing fed, what came last was the end of another text. */
    self->offset = self->fed ? self->offset + self->last.len : 0;
    self->is_busy = true;
    PyThreadState *suspended = len >= FEWEST_BYTES_UNLOCKED ? PyEval_SaveThread() : NULL;
    int error = chunk ? pretok_stream_feed(self->stream, chunk->buf, len, &self->last)
                      : pretok_stream_finish(self->stream, &self->last);
    if (suspended) PyEval_RestoreThread(suspended);
    self->is_busy = false;
    if (error) return error;
    self->fed = chunk ? self->fed + len : 0;
    for (size_t at = past(len, sizeof self->last_bytes); at < len; at++) {
        memmove(self->last_bytes, self->last_bytes + 1, sizeof self->last_bytes - 1);
        self->last_bytes[sizeof self->last_bytes - 1] = ((const char *)chunk->buf)[at];
    }
    return PRETOK_OK;
}

static PyObject *stream_feed(StreamObject *self, PyObject *chunk) {
    Py_buffer view;
    if (get_bytes(chunk, &view) < 0) return NULL;
    bool may_run = is_free(self);
    int error = may_run ? advance(self, &view) : PRETOK_OK;
    PyBuffer_Release(&view);
    return error ? fail(error) : may_run ? Py_NewRef(Py_None) : NULL;
}

static PyObject *stream_finish(StreamObject *self, PyObject *Py_UNUSED(nothing)) {
    if (!is_free(self)) return NULL;
    int error = advance(self, NULL);
    return error ? fail(error) : Py_NewRef(Py_None);
}

static PyObject *stream_pieces(StreamObject *self, PyObject *as_str) {
    if (!is_free(self)) return NULL;
    /* Making a list can collect garbage, and so let another thread run. */
    self->is_busy = true;
    bool decodes = as_str == Py_True && self->last.count;
    PyObject *string =
        decodes ? PyUnicode_DecodeUTF8((const char *)self->last.text, (Py_ssize_t)self->last.len, NULL)
                : NULL;
    PyObject *pieces = decodes && !string ? NULL : list_pieces(string, self->last);
    Py_XDECREF(string);
    self->is_busy = false;
    return pieces;
}

static PyObject *stream_spans(StreamObject *self, PyObject *Py_UNUSED(nothing)) {
    if (!is_free(self)) return NULL;
    const uint32_t *pairs = self->last.pairs;
    uint64_t offset = self->offset;
    size_t count = 2 * self->last.count;
    PyObject *spans = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof offset));
    uint64_t *widened = spans ? (uint64_t *)PyByteArray_AS_STRING(spans) : NULL;
    for (size_t i = 0; spans && i < count; i++) widened[i] = offset + pairs[i];
    return spans;
}

static PyObject *stream_stretch(StreamObject *self, PyObject *Py_UNUSED(nothing)) {
    if (!is_free(self)) return NULL;
    pretok_pieces last = self->last;
    PyObject *text = PyBytes_FromStringAndSize((const char *)last.text, (Py_ssize_t)last.len);
    PyObject *pairs = PyByteArray_FromStringAndSize((const char *)last.pairs,
                                                    (Py_ssize_t)(last.count * 2 * sizeof *last.pairs));
    return Py_BuildValue("NN", text, pairs);
}

static PyObject *stream_place(StreamObject *self, PyObject *Py_UNUSED(nothing)) {
    size_t known = self->fed < sizeof self->last_bytes ? (size_t)self->fed : sizeof self->last_bytes;
    Text end = {(const uint8_t *)self->last_bytes + sizeof self->last_bytes - known, known};
    size_t unfinished = unfinished_bytes(end);
    return Py_BuildValue("Ky#", (unsigned long long)(self->fed - unfinished), end.bytes + known - unfinished,
                         (Py_ssize_t)unfinished);
}

PyTypeObject StreamType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pretok_bench.native._kernel.Stream",
    .tp_basicsize = sizeof(StreamObject),
    .tp_dealloc = (destructor)stream_dealloc,
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_methods =
        (PyMethodDef[]){
            {"feed", (PyCFunction)stream_feed, METH_O, NULL},
            {"finish", (PyCFunction)stream_finish, METH_NOARGS, NULL},
            {"pieces", (PyCFunction)stream_pieces, METH_O, NULL},
            {"spans", (PyCFunction)stream_spans, METH_NOARGS, NULL},
            {"stretch", (PyCFunction)stream_stretch, METH_NOARGS, NULL},
            {"place", (PyCFunction)stream_place, METH_NOARGS, NULL},
            {0},
        },
};
