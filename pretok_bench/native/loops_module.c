/* The `_loops` module: the one timing loop that all native engines share, and the way in to the match loops.
 */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "loops.h"

typedef int64_t (*library_split_fn)(const uint8_t *text, size_t len, uint32_t *spans, size_t capacity);

/* A library that forks comes back in both processes. The copy stops, or it would fork for each text left. */
static int is_forked_copy;

static void note_fork(void) { is_forked_copy = 1; }

/* For `lib:` engines, whose function takes no context: the function is the context. */
static int64_t library_split(void *function, const uint8_t *text, size_t len, uint32_t *spans,
                             size_t capacity) {
    if (is_forked_copy) return PRETOK_ERROR_CAPACITY;
    return ((library_split_fn)(uintptr_t)function)(text, len, spans, capacity);
}

/* The context of watched_split, which stands between the harness and an engine that is being checked. */
struct watch {
    pretok_split_fn split;
    void *context;
    volatile uint64_t *progress; /* Of workers/serve.py: texts done, and whether a fork has come back. */
    uint8_t *room, *room_end;    /* NULL, or room for the longest text between two guard pages. */
};

/* Only the shortest texts are also split at the front guard: among them is every way to begin a text. */
enum { LONGEST_TEXT_AT_FRONT_GUARD = 3 };

static int64_t watched_split(void *context, const uint8_t *text, size_t len, uint32_t *spans,
                             size_t capacity) {
    const struct watch *watch = context;
    if (watch->room) {
        if (len <= LONGEST_TEXT_AT_FRONT_GUARD)
            watch->split(watch->context, memcpy(watch->room, text, len), len, spans, capacity);
        text = memcpy(watch->room_end - len, text, len);
    }
    int64_t pieces = watch->split(watch->context, text, len, spans, capacity);
    watch->progress[0] += 1;
    return watch->progress[1] ? PRETOK_ERROR_CAPACITY : pieces;
}

struct job {
    pretok_split_fn split;
    pretok_batch_fn batch;
    void *context;
    const uint8_t *data;
    const int64_t *bounds;
    size_t count;
    uint32_t *spans;
    size_t capacity;
    int64_t *first_rows;
};

/* Returns the number of pieces, an engine's error, or more than the capacity if the engine claims so. */
static int64_t split_all(const struct job *job) {
    if (job->batch && job->count > 1)
        return job->batch(job->context, job->data, job->bounds, job->count, job->spans, job->capacity,
                          job->first_rows);
    size_t used = 0;
    for (size_t i = 0; i < job->count; i++) {
        size_t len = (size_t)(job->bounds[i + 1] - job->bounds[i]), room = job->capacity - used;
        int64_t pieces =
            job->split(job->context, job->data + job->bounds[i], len, job->spans + 2 * used, room);
        if (pieces < 0) return pieces;
        if ((uint64_t)pieces > room) return INT64_MAX;
        job->first_rows[i] = (int64_t)used;
        used += (size_t)pieces;
    }
    return (int64_t)used;
}

static long long now_ns(void) {
    struct timespec now;
#ifdef __APPLE__
    clock_gettime(CLOCK_UPTIME_RAW, &now); /* Its CLOCK_MONOTONIC counts whole microseconds. */
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static PyObject *repeat(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned long long split, batch, context;
    Py_buffer data, bounds, spans, rows;
    Py_ssize_t capacity, loops;
    if (!PyArg_ParseTuple(args, "KKKy*y*w*w*nn", &split, &batch, &context, &data, &bounds, &spans, &rows,
                          &capacity, &loops))
        return NULL;
    const int64_t *edges = bounds.buf;
    Py_ssize_t count = bounds.len / 8 - 1;
    PyObject *result = NULL;
    if (!split || count < 0 || edges[0] != 0 || edges[count] != data.len || rows.len / 8 < count ||
        capacity < 0 || capacity > spans.len / 8) {
        PyErr_SetString(PyExc_ValueError, "no split function, or buffers that do not fit each other");
    } else {
        struct job job = {(pretok_split_fn)(uintptr_t)split,
                          (pretok_batch_fn)(uintptr_t)batch,
                          (void *)(uintptr_t)context,
                          data.buf,
                          edges,
                          (size_t)count,
                          spans.buf,
                          (size_t)capacity,
                          rows.buf};
        long long pieces = 0, start_ns, end_ns;
        Py_BEGIN_ALLOW_THREADS
        start_ns = now_ns();
        for (Py_ssize_t loop = 0; loop < loops && pieces >= 0 && pieces <= capacity; loop++)
            pieces = split_all(&job);
        end_ns = now_ns();
        Py_END_ALLOW_THREADS
        result = Py_BuildValue("LLL", pieces, start_ns, end_ns);
    }
    PyBuffer_Release(&data);
    PyBuffer_Release(&bounds);
    PyBuffer_Release(&spans);
    PyBuffer_Release(&rows);
    return result;
}

static void free_pcre2_matcher(PyObject *capsule) { pretok_pcre2_free(PyCapsule_GetPointer(capsule, NULL)); }

static PyObject *pcre2_matcher(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *regex;
    Py_ssize_t len;
    int captures;
    if (!PyArg_ParseTuple(args, "s#p", &regex, &len, &captures)) return NULL;
    char message[PCRE2_TEXT_SIZE];
    void *matcher = pretok_pcre2_new(regex, (size_t)len, captures, message);
    if (!matcher) return PyErr_Format(PyExc_ValueError, "%s", message);
    PyObject *owner = PyCapsule_New(matcher, NULL, free_pcre2_matcher);
    if (!owner) {
        pretok_pcre2_free(matcher);
        return NULL;
    }
    return Py_BuildValue("KN", (unsigned long long)(uintptr_t)matcher, owner);
}

static PyObject *pcre2_message(PyObject *Py_UNUSED(module), PyObject *args) {
    int code;
    char message[PCRE2_TEXT_SIZE];
    if (!PyArg_ParseTuple(args, "i", &code)) return NULL;
    pretok_pcre2_message(code, message);
    return PyUnicode_FromString(message);
}

static PyObject *pcre2_about(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    char version[PCRE2_TEXT_SIZE], unicode[PCRE2_TEXT_SIZE];
    bool has_jit = pretok_pcre2_about(version, unicode);
    return Py_BuildValue("ssN", version, unicode, PyBool_FromLong(has_jit));
}

static int add_address(PyObject *module, const char *name, pretok_split_fn function) {
    PyObject *address = PyLong_FromUnsignedLongLong((uintptr_t)function);
    int status = PyModule_AddObjectRef(module, name, address);
    Py_XDECREF(address);
    return status;
}

static PyMethodDef methods[] = {
    {"repeat", repeat, METH_VARARGS, NULL},
    {"pcre2_matcher", pcre2_matcher, METH_VARARGS, NULL},
    {"pcre2_message", pcre2_message, METH_VARARGS, NULL},
    {"pcre2_about", pcre2_about, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_loops", .m_methods = methods};

PyMODINIT_FUNC PyInit__loops(void) {
    if (pthread_atfork(NULL, NULL, note_fork)) return PyErr_NoMemory();
    PyObject *module = PyModule_Create(&definition);
    if (module && (add_address(module, "ONIG_SPLIT", pretok_onig_split) ||
                   add_address(module, "PCRE2_SPLIT", pretok_pcre2_split) ||
                   add_address(module, "LIBRARY_SPLIT", library_split) ||
                   add_address(module, "WATCHED_SPLIT", watched_split) ||
                   PyModule_AddIntMacro(module, PRETOK_ERROR_TOO_LONG) ||
                   PyModule_AddIntMacro(module, CHAIN_ERROR_BACKWARD_MATCH) ||
                   PyModule_AddIntMacro(module, LIBRARY_ERROR_SHIFT)))
        Py_CLEAR(module);
    return module;
}
