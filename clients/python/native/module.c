// The module's functions, and its life.
#include "native.h"

// The result of a method as the pieces that it was written in. Those that point into the source,
// such as weights, are copied only once: into the `bytes` that is returned.
typedef struct Reply {
    ShapedBytes source;
    Bytes parts;  // of Part
    Bytes copies; // the pieces that are not in the source, in order
    size_t size;
} Reply;

typedef struct Part {
    const char *in_source; // NULL if it is the next of `copies`
    size_t size;
} Part;

static bool add_to_reply(void *sink, ShapedBytes piece) {
    Reply *reply = sink;
    bool is_in_source = (uintptr_t)piece.data - (uintptr_t)reply->source.data < reply->source.size;
    if (!is_in_source)
        bytes_add_view(&reply->copies, piece);
    bytes_add(&reply->parts, &(Part){is_in_source ? piece.data : NULL, piece.size}, sizeof(Part));
    reply->size += piece.size;
    return !reply->parts.failed && !reply->copies.failed;
}

static PyObject *join_reply(const Reply *reply) {
    PyObject *joined = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)reply->size);
    if (!joined)
        return NULL;
    const Part *parts = (const Part *)reply->parts.data;
    size_t at = 0, copied = 0;
    for (size_t i = 0; i < reply->parts.size / sizeof(Part); at += parts[i++].size) {
        if (parts[i].size)
            memcpy(PyBytes_AsString(joined) + at,
                   parts[i].in_source ? parts[i].in_source : reply->copies.data + copied,
                   parts[i].size);
        copied += parts[i].in_source ? 0 : parts[i].size;
    }
    return joined;
}

static PyObject *run_method(PyObject *self, PyObject *arguments, bool adds_diagnostics) {
    Module *module = PyModule_GetState(self);
    Request request;
    bool ok = request_open(&request, module, arguments);
    Reply reply = {request.call.source.bytes};
    request.call.write = add_to_reply;
    request.call.sink = &reply;
    PyObject *result = ok && request_run(&request, module, call_run) ? join_reply(&reply) : NULL;
    if (result && adds_diagnostics)
        result = Py_BuildValue("NN", result, diagnostics_of(request.call.shaped));
    bytes_free(&reply.parts);
    bytes_free(&reply.copies);
    request_close(&request, module);
    return result;
}

static PyObject *call_method(PyObject *self, PyObject *arguments) {
    return run_method(self, arguments, false);
}

static PyObject *call_and_diagnose(PyObject *self, PyObject *arguments) {
    return run_method(self, arguments, true);
}

static PyObject *analyze(PyObject *self, PyObject *arguments) {
    Module *module = PyModule_GetState(self);
    Request request;
    bool ok =
        request_open(&request, module, arguments) && request_run(&request, module, call_analyze);
    PyObject *analysis = ok ? analysis_from(&request, module) : NULL;
    request_close(&request, module);
    return analysis;
}

static PyObject *describe_format(const ShapedFormatInfo *info) {
    Bytes endings = {0};
    for (const char *const *ending = info->endings; *ending; ending++)
        bytes_add_format(&endings, ".%s ", *ending);
    PyObject *row = Py_BuildValue("sssO", info->name, bytes_string(&endings), info->media_type,
                                  info->is_binary ? Py_True : Py_False);
    bytes_free(&endings);
    return row;
}

static PyObject *list_formats(PyObject *Py_UNUSED(self), PyObject *Py_UNUSED(arguments)) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && shaped_format_info(i); i++)
        if (!append_new(list, describe_format(shaped_format_info(i))))
            Py_CLEAR(list);
    return list;
}

static int fill_module(PyObject *self) {
    Module *module = PyModule_GetState(self);
    module->error = PyErr_NewException("shaped._native.Refusal", NULL, NULL);
    if (PyModule_AddObjectRef(self, "Refusal", module->error) != 0)
        return -1;
    module->analysis_type = PyType_FromModuleAndSpec(self, &analysis_spec, NULL);
    return PyModule_AddObjectRef(self, "Analysis", module->analysis_type);
}

static void free_module(void *self) {
    Module *module = PyModule_GetState(self);
    while (module->idle_count)
        shaped_free(module->idle[--module->idle_count]);
    Py_CLEAR(module->error);
    Py_CLEAR(module->analysis_type);
}

static PyMethodDef functions[] = {
    {"call", call_method, METH_VARARGS},
    {"call_and_diagnose", call_and_diagnose, METH_VARARGS},
    {"analyze", analyze, METH_VARARGS},
    {"formats", list_formats, METH_NOARGS},
    {NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "shaped._native",
    .m_size = sizeof(Module),
    .m_methods = functions,
    .m_slots = (PyModuleDef_Slot[]){{Py_mod_exec, fill_module}, {0}},
    .m_free = free_module,
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    return PyModuleDef_Init(&definition);
}
