/* libpretok as the Python module `_kernel`. native/_kernel.pyi describes it. */
#include "binding.h"
#include "engine.h"

typedef struct {
    PyObject_HEAD
    pretok_spans spans;
} PairsObject;

static void pairs_dealloc(PairsObject *self) {
    free(self->spans.pairs);
    PyObject_Free(self);
}

static int pairs_get_buffer(PairsObject *self, Py_buffer *view, int flags) {
    static uint32_t no_pairs;
    Py_ssize_t size = (Py_ssize_t)(self->spans.count * 2 * sizeof(uint32_t));
    return PyBuffer_FillInfo(view, (PyObject *)self, size ? self->spans.pairs : &no_pairs, size, 0, flags);
}

static PyTypeObject PairsType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pretok_bench.native._kernel.Pairs",
    .tp_basicsize = sizeof(PairsObject),
    .tp_dealloc = (destructor)pairs_dealloc,
    .tp_as_buffer = &(PyBufferProcs){(getbufferproc)pairs_get_buffer, NULL},
    .tp_flags = Py_TPFLAGS_DEFAULT,
};

PyObject *fail(int error) {
    PyObject *type = error == PRETOK_ERROR_INVALID_UTF8 ? PyExc_UnicodeError
                     : error == PRETOK_ERROR_TOO_LONG   ? PyExc_OverflowError
                     : error == PRETOK_ERROR_MEMORY     ? PyExc_MemoryError
                                                        : PyExc_ValueError;
    return PyErr_Format(type, "%s", pretok_status_message(error));
}

/* Takes over the pairs. */
static PyObject *pairs_or_error(int error, pretok_spans *spans) {
    PairsObject *self = error ? NULL : PyObject_New(PairsObject, &PairsType);
    if (!self) {
        free(spans->pairs);
        return fail(error ? error : PRETOK_ERROR_MEMORY);
    }
    if (spans->count && spans->capacity > 2 * spans->count) {
        uint32_t *trimmed = realloc(spans->pairs, spans->count * 2 * sizeof(uint32_t));
        if (trimmed) spans->pairs = trimmed;
    }
    self->spans = *spans;
    return (PyObject *)self;
}

/* A stretch of native work: a workspace of its own and, if it is long, the interpreter's lock released. */
typedef struct {
    pretok_workspace *workspace;
    PyThreadState *suspended;
} Call;

static Call begin_call(KernelObject *self, size_t size) {
    Call call = {self->spare ? self->spare : pretok_workspace_new(self->tables), NULL};
    self->spare = NULL;
    if (size >= FEWEST_BYTES_UNLOCKED) call.suspended = PyEval_SaveThread();
    return call;
}

static void end_call(KernelObject *self, Call call) {
    if (call.suspended) PyEval_RestoreThread(call.suspended);
    pretok_workspace_free(self->spare);
    self->spare = call.workspace;
}

static int split_text(KernelObject *self, PyObject *text, const Py_buffer *view, size_t threads,
                      pretok_spans *spans) {
    pretok_utf8 utf8 = PyUnicode_Check(text) ? PRETOK_TRUST_UTF8 : PRETOK_CHECK_UTF8;
    size_t len = (size_t)view->len;
    Call call = begin_call(self, len);
    int error = call.workspace ? pretok_split_text_around(call.workspace, self->tokens,
                                                          (Text){view->buf, len}, utf8, threads, spans)
                               : PRETOK_ERROR_MEMORY;
    end_call(self, call);
    return error;
}

static PyObject *kernel_spans(KernelObject *self, PyObject *arguments) {
    PyObject *text;
    Py_ssize_t threads;
    int unit = PRETOK_BYTES;
    Py_buffer view;
    if (!PyArg_ParseTuple(arguments, "On|i", &text, &threads, &unit) || get_bytes(text, &view) < 0)
        return NULL;
    pretok_spans spans = {.grows = true, .unit = (pretok_unit)unit};
    int error = split_text(self, text, &view, (size_t)threads, &spans);
    PyBuffer_Release(&view);
    return pairs_or_error(error, &spans);
}

static PyObject *kernel_split(KernelObject *self, PyObject *text) {
    Py_buffer view;
    if (get_bytes(text, &view) < 0) return NULL;
    pretok_spans spans = {.grows = true};
    int error = split_text(self, text, &view, 1, &spans);
    PyObject *pieces =
        error ? fail(error)
              : list_pieces(PyUnicode_Check(text) ? text : NULL,
                            (pretok_pieces){view.buf, (size_t)view.len, spans.pairs, spans.count});
    free(spans.pairs);
    PyBuffer_Release(&view);
    return pieces;
}

static PyObject *split_texts(KernelObject *self, const uint8_t *data, const int64_t *bounds, size_t count,
                             int unit) {
    PyObject *first_rows = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(int64_t)));
    if (!first_rows) return NULL;
    int64_t *rows = (int64_t *)PyByteArray_AS_STRING(first_rows);
    pretok_spans spans = {.grows = true, .unit = (pretok_unit)unit};
    Call call = begin_call(self, (size_t)(bounds[count] - bounds[0]));
    int error = call.workspace ? pretok_split_texts_around(call.workspace, self->tokens, data, bounds, count,
                                                           &spans, rows)
                               : PRETOK_ERROR_MEMORY;
    end_call(self, call);
    return Py_BuildValue("NN", pairs_or_error(error, &spans), first_rows);
}

static PyObject *kernel_spans_batch(KernelObject *self, PyObject *arguments) {
    PyObject *texts, *result = NULL;
    int unit = PRETOK_BYTES;
    if (!PyArg_ParseTuple(arguments, "O!|i", &PyTuple_Type, &texts, &unit)) return NULL;
    size_t count = (size_t)PyTuple_GET_SIZE(texts);
    int64_t *bounds = malloc((count + 1) * sizeof *bounds);
    uint8_t *data = NULL;
    if (!bounds) PyErr_NoMemory();
    else if (concatenate(texts, &data, bounds) == 0) result = split_texts(self, data, bounds, count, unit);
    free(data);
    free(bounds);
    return result;
}

static PyObject *kernel_spans_packed(KernelObject *self, PyObject *arguments) {
    Py_buffer data, bounds;
    int unit;
    if (!PyArg_ParseTuple(arguments, "y*y*i", &data, &bounds, &unit)) return NULL;
    const int64_t *offsets = bounds.buf;
    size_t count = (size_t)bounds.len / sizeof *offsets - 1;
    bool are_sound = (size_t)bounds.len >= sizeof *offsets && (uintptr_t)offsets % sizeof *offsets == 0 &&
                     offsets[0] >= 0 && offsets[count] <= data.len;
    for (size_t i = 0; are_sound && i < count; i++) are_sound = offsets[i] <= offsets[i + 1];
    PyObject *result = are_sound ? split_texts(self, data.buf, offsets, count, unit)
                                 : PyErr_Format(PyExc_IndexError, "the offsets are out of order or range");
    PyBuffer_Release(&data);
    PyBuffer_Release(&bounds);
    return result;
}

/* The library with the signatures of engine.h. The context is a workspace. */

static int64_t engine_split(void *context, const uint8_t *text, size_t len, uint32_t *pairs,
                            size_t capacity) {
    pretok_spans spans = {.pairs = pairs, .capacity = capacity};
    int error = pretok_split_text(context, text, len, PRETOK_TRUST_UTF8, &spans);
    return error ? error : (int64_t)spans.count;
}

static int64_t engine_batch(void *context, const uint8_t *data, const int64_t *bounds, size_t count,
                            uint32_t *pairs, size_t capacity, int64_t *first_rows) {
    pretok_spans spans = {.pairs = pairs, .capacity = capacity};
    int error = pretok_split_texts(context, data, bounds, count, PRETOK_TRUST_UTF8, &spans, first_rows);
    return error ? error : (int64_t)spans.count;
}

static int64_t engine_classify(void *context, const uint8_t *text, size_t len, uint32_t *Py_UNUSED(pairs),
                               size_t Py_UNUSED(capacity)) {
    pretok_classify_text(context, text, len);
    return 0;
}

static void free_context(PyObject *capsule) {
    pretok_workspace_free(PyCapsule_GetPointer(capsule, NULL));
    Py_XDECREF(PyCapsule_GetContext(capsule));
}

static PyObject *kernel_new_context(KernelObject *self, PyObject *Py_UNUSED(nothing)) {
    pretok_workspace *workspace = pretok_workspace_new(self->tables);
    PyObject *owner = workspace ? PyCapsule_New(workspace, NULL, free_context) : PyErr_NoMemory();
    if (!owner) {
        pretok_workspace_free(workspace);
        return NULL;
    }
    PyCapsule_SetContext(owner, Py_NewRef(self));
    return Py_BuildValue("NN", PyLong_FromVoidPtr(workspace), owner);
}

static PyObject *kernel_isa(KernelObject *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(pretok_tables_isa(self->tables));
}

static PyObject *kernel_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    const char *bytes, *isa_name, *later = NULL;
    Py_ssize_t size, later_size = 0;
    PyObject *tokens = Py_None;
    if (!PyArg_ParseTuple(arguments, "y#s|Oy#", &bytes, &size, &isa_name, &tokens, &later, &later_size))
        return NULL;
    KernelObject *self = (KernelObject *)type->tp_alloc(type, 0);
    int error = self ? pretok_tables_load(bytes, (size_t)size, isa_name, &self->tables) : PRETOK_ERROR_MEMORY;
    if (!error && later_size)
        error = pretok_tables_load(later, (size_t)later_size, isa_name, &self->later_tables);
    if (!error && tokens != Py_None) {
        self->tokens_owner = Py_NewRef(tokens);
        self->tokens = read_tokens(tokens, self->tables->isa);
        if (self->tokens) self->tokens->later_tables = self->later_tables;
        if (!self->tokens) Py_CLEAR(self);
    }
    if (!error) return (PyObject *)self;
    Py_XDECREF(self);
    return fail(error);
}

static void kernel_dealloc(KernelObject *self) {
    pretok_workspace_free(self->spare);
    pretok_tables_free(self->tables);
    pretok_tables_free(self->later_tables);
    free(self->tokens);
    Py_XDECREF(self->tokens_owner);
    Py_TYPE(self)->tp_free(self);
}

static PyTypeObject KernelType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "pretok_bench.native._kernel.Kernel",
    .tp_basicsize = sizeof(KernelObject),
    .tp_new = kernel_new,
    .tp_dealloc = (destructor)kernel_dealloc,
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_methods =
        (PyMethodDef[]){
            {"split", (PyCFunction)kernel_split, METH_O, NULL},
            {"spans", (PyCFunction)kernel_spans, METH_VARARGS, NULL},
            {"spans_batch", (PyCFunction)kernel_spans_batch, METH_VARARGS, NULL},
            {"spans_packed", (PyCFunction)kernel_spans_packed, METH_VARARGS, NULL},
            {"new_stream", (PyCFunction)new_stream, METH_NOARGS, NULL},
            {"new_context", (PyCFunction)kernel_new_context, METH_NOARGS, NULL},
            {0},
        },
    .tp_getset = (PyGetSetDef[]){{"isa", (getter)kernel_isa, NULL, NULL, NULL}, {0}},
};

static PyObject *isa_names(void) {
    size_t count = 0;
    while (pretok_isa_name(count)) count++;
    PyObject *names = PyTuple_New((Py_ssize_t)count);
    for (size_t rank = 0; names && rank < count; rank++) {
        PyObject *name = PyUnicode_FromString(pretok_isa_name(rank));
        if (name) PyTuple_SET_ITEM(names, (Py_ssize_t)rank, name);
        else Py_CLEAR(names);
    }
    return names;
}

static PyObject *is_utf8(PyObject *Py_UNUSED(module), PyObject *text) {
    Py_buffer view;
    if (PyObject_GetBuffer(text, &view, PyBUF_SIMPLE) < 0) return NULL;
    size_t len = (size_t)view.len;
    bool is_valid = !len || pretok_is_utf8(pretok_find_isa(NULL), (Text){view.buf, len}, 0, len);
    PyBuffer_Release(&view);
    return PyBool_FromLong(is_valid);
}

PyMODINIT_FUNC PyInit__kernel(void) {
    static PyMethodDef functions[] = {{"is_utf8", is_utf8, METH_O, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_size = -1,
                                     .m_methods = functions};
    if (PyType_Ready(&PairsType) < 0 || PyType_Ready(&KernelType) < 0 || PyType_Ready(&StreamType) < 0 ||
        PyType_Ready(&CountsType) < 0)
        return NULL;
    PyObject *members = Py_BuildValue(
        "{sisOsOsNsNsNsN}", "PRETOK_ERROR_TOO_LONG", PRETOK_ERROR_TOO_LONG, "Kernel", &KernelType, "Counts",
        &CountsType, "ISAS", isa_names(), "SPLIT", PyLong_FromVoidPtr((void *)engine_split), "BATCH",
        PyLong_FromVoidPtr((void *)engine_batch), "CLASSIFY", PyLong_FromVoidPtr((void *)engine_classify));
    PyObject *module = members ? PyModule_Create(&definition) : NULL;
    if (module && PyDict_Update(PyModule_GetDict(module), members) < 0) Py_CLEAR(module);
    Py_XDECREF(members);
    return module;
}
