/* Spans as a list of Python objects. Only kernel_module.c includes this. */
#include <Python.h>

#include "pretok.h"

static Py_ssize_t count_characters(const uint8_t *bytes, size_t from, size_t to) {
    Py_ssize_t count = 0;
    for (size_t at = from; at < to; at++) count += (bytes[at] & 0xC0) != 0x80;
    return count;
}

/* Pieces of `text`, whose UTF-8 is `bytes`: str for a str, else bytes. Slicing a str is cheaper than
 * decoding. */
static PyObject *list_pieces(PyObject *text, const uint8_t *bytes, size_t len, const pretok_spans *spans) {
    PyObject *pieces = PyList_New((Py_ssize_t)spans->count);
    bool is_str = PyUnicode_Check(text), is_ascii = is_str && PyUnicode_IS_ASCII(text);
    size_t last_end = 0;
    Py_ssize_t characters = 0;
    for (size_t i = 0; pieces && i < spans->count; i++) {
        size_t start = spans->pairs[2 * i], end = spans->pairs[2 * i + 1];
        PyObject *piece;
        if (start > end || end > len)
            piece = PyErr_Format(PyExc_RuntimeError, "the text changed while it was split");
        else if (!is_str)
            piece = PyBytes_FromStringAndSize((const char *)bytes + start, (Py_ssize_t)(end - start));
        else if (is_ascii) piece = PyUnicode_Substring(text, (Py_ssize_t)start, (Py_ssize_t)end);
        else {
            Py_ssize_t first = characters + count_characters(bytes, last_end, start);
            characters = first + count_characters(bytes, start, end);
            piece = PyUnicode_Substring(text, first, characters);
        }
        last_end = end;
        if (piece) PyList_SET_ITEM(pieces, (Py_ssize_t)i, piece);
        else Py_CLEAR(pieces);
    }
    return pieces;
}
