/* Python objects to texts, and pieces back to Python objects. */
#include "binding.h"

/* numpy lends the memory of any array, and that of strings or numbers is no UTF-8. */
static bool holds_bytes(PyObject *text, const Py_buffer *view) {
    const char *format = view->format ? view->format + strspn(view->format, "@=<>!") : "B";
    return PyMemoryView_Check(text) || (*format && strchr("Bbc", *format) && !format[1]);
}

static int get_buffer(PyObject *text, Py_buffer *view) {
    if (PyBytes_Check(text)) return PyObject_GetBuffer(text, view, PyBUF_SIMPLE);
    if (PyObject_GetBuffer(text, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) == 0) {
        if (holds_bytes(text, view)) return 0;
        PyBuffer_Release(view);
    }
    PyErr_Clear();
    PyErr_Format(PyExc_TypeError, "a text must be a str or contiguous bytes, not %.100s",
                 Py_TYPE(text)->tp_name);
    return -1;
}

int get_bytes(PyObject *text, Py_buffer *view) {
    if (!PyUnicode_Check(text)) return get_buffer(text, view);
    if (PyUnicode_GetLength(text) < 0) return -1;
    if (PyUnicode_IS_ASCII(text))
        return PyBuffer_FillInfo(view, text, PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text), 1,
                                 PyBUF_SIMPLE);
    /* PyUnicode_AsUTF8 would leave a copy inside the caller's string for good. */
    PyObject *encoded = PyUnicode_AsUTF8String(text);
    int status = encoded ? PyObject_GetBuffer(encoded, view, PyBUF_SIMPLE) : -1;
    Py_XDECREF(encoded);
    return status;
}

int concatenate(PyObject *texts, uint8_t **data, int64_t *bounds) {
    size_t capacity = 0;
    bounds[0] = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(texts); i++) {
        Py_buffer view;
        if (get_bytes(PyTuple_GET_ITEM(texts, i), &view) < 0) return -1;
        bounds[i + 1] = bounds[i] + view.len;
        uint8_t *room = *data;
        if ((size_t)view.len > UINT32_MAX) room = NULL;
        else if ((size_t)bounds[i + 1] >= capacity)
            room = realloc(*data, capacity = 2 * (size_t)bounds[i + 1] + 4096);
        if (room) memcpy((*data = room) + bounds[i], view.buf, (size_t)view.len);
        else fail((size_t)view.len > UINT32_MAX ? PRETOK_ERROR_TOO_LONG : PRETOK_ERROR_MEMORY);
        PyBuffer_Release(&view);
        if (!room) return -1;
    }
    return 0;
}

static Py_ssize_t count_characters(const uint8_t *bytes, size_t from, size_t to) {
    Py_ssize_t count = 0;
    for (size_t at = from; at < to; at++) count += begins_character(bytes[at]);
    return count;
}

/* Slicing a str is cheaper than decoding each piece. */
PyObject *list_pieces(PyObject *string, pretok_pieces found) {
    PyObject *pieces = PyList_New((Py_ssize_t)found.count);
    bool is_ascii = string && PyUnicode_IS_ASCII(string);
    size_t last_end = 0;
    Py_ssize_t characters = 0;
    for (size_t i = 0; pieces && i < found.count; i++) {
        size_t start = found.pairs[2 * i], end = found.pairs[2 * i + 1];
        PyObject *piece;
        if (start > end || end > found.len)
            piece = PyErr_Format(PyExc_RuntimeError, "the text changed while it was split");
        else if (!string)
            piece = PyBytes_FromStringAndSize((const char *)found.text + start, (Py_ssize_t)(end - start));
        else if (is_ascii) piece = PyUnicode_Substring(string, (Py_ssize_t)start, (Py_ssize_t)end);
        else {
            Py_ssize_t first = characters + count_characters(found.text, last_end, start);
            characters = first + count_characters(found.text, start, end);
            piece = PyUnicode_Substring(string, first, characters);
        }
        last_end = end;
        if (piece) PyList_SET_ITEM(pieces, (Py_ssize_t)i, piece);
        else Py_CLEAR(pieces);
    }
    return pieces;
}

static CharSet set_of(PyObject *edges) {
    return (CharSet){(const uint32_t *)PyBytes_AS_STRING(edges),
                     (size_t)PyBytes_GET_SIZE(edges) / sizeof(uint32_t)};
}

static bool read_token(PyObject *fields, Token *token) {
    PyObject *content;
    int lstrip, rstrip, single_word;
    if (!PyArg_Parse(fields, "(Sppp)", &content, &lstrip, &rstrip, &single_word)) return false;
    Text text = {(const uint8_t *)PyBytes_AS_STRING(content), (size_t)PyBytes_GET_SIZE(content)};
    *token = (Token){text, lstrip, rstrip, single_word};
    return true;
}

Tokens *read_tokens(PyObject *description, const Isa *isa) {
    PyObject *lists[PASSES], *spaces, *words;
    if (!PyArg_Parse(description, "(O!O!SS)", &PyTuple_Type, &lists[0], &PyTuple_Type, &lists[1], &spaces,
                     &words))
        return NULL;
    size_t count = (size_t)(PyTuple_GET_SIZE(lists[0]) + PyTuple_GET_SIZE(lists[1]));
    Tokens *tokens = aligned_alloc(alignof(Tokens), sizeof *tokens + (count * sizeof(Token) + 63) / 64 * 64);
    if (!tokens) return (Tokens *)PyErr_NoMemory();
    tokens->spaces = set_of(spaces);
    tokens->word_characters = set_of(words);
    Token *next = (Token *)(tokens + 1);
    for (size_t depth = 0; depth < PASSES; depth++) {
        Pass *pass = &tokens->passes[depth];
        pass->sorted = next;
        pass->count = (size_t)PyTuple_GET_SIZE(lists[depth]);
        for (size_t i = 0; i < pass->count; i++)
            if (!read_token(PyTuple_GET_ITEM(lists[depth], i), next++)) {
                free(tokens);
                return NULL;
            }
        pretok_index_tokens(pass, isa);
    }
    return tokens;
}
