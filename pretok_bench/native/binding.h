/* What the sources of the module `_kernel` share. */
#ifndef PRETOK_BINDING_H
#define PRETOK_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "../../libpretok/src/tokens.h"

/* Taking the lock back can cost more than splitting a short text. */
enum { FEWEST_BYTES_UNLOCKED = 2048 };

typedef struct {
    PyObject_HEAD
    pretok_tables *tables;
    pretok_tables *later_tables; /* of `tokens`, if they have any */
    Tokens *tokens;              /* NULL if none are cut out */
    PyObject *tokens_owner;      /* the immutable objects into which `tokens` points */
    pretok_workspace *spare;     /* taken and put back under the interpreter's lock */
} KernelObject;

/* Raises the exception for a pretok_status, and returns NULL. */
PyObject *fail(int error);

/* texts.c */

/* The UTF-8 of a str or the bytes of a buffer. */
int get_bytes(PyObject *text, Py_buffer *view);
/* Lays a tuple's texts end to end. The caller frees `*data`, also after an error. */
int concatenate(PyObject *texts, uint8_t **data, int64_t *bounds);
/* Slices of `string`, which has the pieces' text, or bytes if it is NULL. */
PyObject *list_pieces(PyObject *string, pretok_pieces found);
/* One block to free(), which points into the description. */
Tokens *read_tokens(PyObject *description, const Isa *isa);

/* stream_type.c and counts_type.c */

extern PyTypeObject StreamType, CountsType;
PyObject *new_stream(KernelObject *kernel, PyObject *nothing);

#endif
