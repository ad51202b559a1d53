// `shaped._native`: the library and the method table, inside Python. _native.pyi describes it.
#pragma once

// One binary serves Python 3.10 and later.
#define Py_LIMITED_API 0x030A0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "methods/methods.h"

typedef struct Module {
    PyObject *error, *analysis_type;
    // Handles that are not in use. A new one must index every rule, and has no memory yet.
    Shaped *idle[4];
    size_t idle_count;
} Module;

// What one call works on. Its strings belong to the call's arguments.
typedef struct Request {
    Call call;
    Service service;
    PyObject *content; // borrowed
} Request;

// Functions that return false or NULL have raised an exception. All need the GIL.

// Appends an item and gives up the reference to it. The item may be NULL.
static inline bool append_new(PyObject *list, PyObject *item) {
    bool ok = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return ok;
}

// From the arguments (method, content, format, folder, parameters). Close it even if this fails.
bool request_open(Request *request, Module *module, PyObject *arguments);
// Runs `work` without the GIL.
bool request_run(Request *request, Module *module, bool (*work)(Call *));
void request_close(Request *request, Module *module);
void release_handle(Module *module, Shaped *shaped);

// A list of (is_error, code, message), from the handle's last analysis.
PyObject *diagnostics_of(Shaped *shaped);

extern PyType_Spec analysis_spec;
// Takes over the request's handle, which has analysed its source.
PyObject *analysis_from(Request *request, Module *module);
