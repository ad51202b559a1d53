// From Python's arguments to a Call.
#include "native.h"

#include "base/formats.h"

// A handle that has grown past this is not kept for the next call.
enum { MOST_IDLE_BYTES = 64 << 20 };

void release_handle(Module *module, Shaped *shaped) {
    if (shaped && module->idle_count < COUNT_OF(module->idle) &&
        shaped_memory_used(shaped) <= MOST_IDLE_BYTES)
        module->idle[module->idle_count++] = shaped;
    else
        shaped_free(shaped);
}

static bool raise_problem(Module *module, const Problem *problem) {
    const char *detail = problem->detail;
    PyObject *message = PyUnicode_DecodeUTF8(detail, (Py_ssize_t)strlen(detail), "replace");
    if (message)
        PyErr_SetObject(module->error, message);
    Py_XDECREF(message);
    return false;
}

static bool add_parameters(Call *call, Module *module, PyObject *parameters) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(parameters); i++) {
        const char *name, *value;
        if (!PyArg_ParseTuple(PyTuple_GetItem(parameters, i), "ss", &name, &value))
            return false;
        if (!call_add_argument(call, name, value))
            return raise_problem(module, &call->problem);
    }
    return true;
}

bool request_open(Request *request, Module *module, PyObject *arguments) {
    *request = (Request){.service = {shaped_default_limits()}};
    Call *call = &request->call;
    const char *method, *format;
    PyObject *parameters;
    if (!PyArg_ParseTuple(arguments, "sSszO!", &method, &request->content, &format,
                          &call->source.folder, &PyTuple_Type, &parameters))
        return false;
    call->service = &request->service;
    call->source.bytes =
        (ShapedBytes){PyBytes_AsString(request->content), (size_t)PyBytes_Size(request->content)};
    call->method = method_named(view_of(method));
    if (!call->method || call->method->flags & CHANGES_STATE ||
        !(call->method->flags & TAKES_GRAPH)) {
        PyErr_Format(PyExc_ValueError, "there is no method `%s`", method);
        return false;
    }
    if (!format_find(FORMAT_NAME, view_of(format), &call->source.format)) {
        PyErr_Format(module->error, "`format` is %s, not `%s`", format_list(FORMAT_NAME).text,
                     format);
        return false;
    }
    call->shaped = module->idle_count ? module->idle[--module->idle_count] : shaped_new(NULL);
    if (!call->shaped) {
        PyErr_NoMemory();
        return false;
    }
    return add_parameters(call, module, parameters);
}

bool request_run(Request *request, Module *module, bool (*work)(Call *)) {
    PyThreadState *thread = PyEval_SaveThread();
    bool ok = work(&request->call);
    PyEval_RestoreThread(thread);
    return ok || raise_problem(module, &request->call.problem);
}

void request_close(Request *request, Module *module) {
    release_handle(module, request->call.shaped);
    call_free(&request->call);
}
