// A finished analysis, which answers one question without writing the whole answer. Its methods
// keep the GIL, which is what lets threads share it.
#include "native.h"

typedef struct Analysis {
    PyObject base;
    Shaped *shaped;
    PyObject *content; // the source, which the handle points into
} Analysis;

static Shaped *handle_of(PyObject *self) {
    return ((Analysis *)self)->shaped;
}

static PyObject *raise_error(PyObject *self) {
    const Module *module = PyType_GetModuleState(Py_TYPE(self));
    return PyErr_Format(module->error, "%s", shaped_error(handle_of(self)));
}

static PyObject *text_of(ShapedBytes bytes) {
    return PyUnicode_DecodeUTF8(bytes.size ? bytes.data : "", (Py_ssize_t)bytes.size, "replace");
}

// An int, a str, or None where it is unknown.
static PyObject *formula_object(PyObject *self, ShapedFormula formula) {
    int64_t number;
    ShapedBytes text;
    if (shaped_formula_value(handle_of(self), formula, &number))
        return PyLong_FromLongLong(number);
    if (shaped_formula_text(handle_of(self), formula, &text) != SHAPED_OK)
        return raise_error(self);
    return view_is(text, "?") ? Py_NewRef(Py_None) : text_of(text);
}

static PyObject *shape_object(PyObject *self, const ShapedValue *value) {
    PyObject *shape = value->rank < 0 ? Py_NewRef(Py_None) : PyList_New(value->rank);
    for (int axis = 0; shape && axis < value->rank; axis++) {
        PyObject *size = formula_object(self, value->shape[axis]);
        if (!size || PyList_SetItem(shape, axis, size) != 0)
            Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *top_level_shape(PyObject *self, PyObject *arguments) {
    ShapedQuery query = {.scope = "entry"};
    ShapedValue value;
    if (!PyArg_ParseTuple(arguments, "s", &query.value))
        return NULL;
    ShapedStatus status = shaped_find_value(handle_of(self), &query, &value);
    if (status == SHAPED_NOT_FOUND)
        return PyErr_Format(PyExc_KeyError, "%s", query.value);
    return status == SHAPED_OK ? shape_object(self, &value) : raise_error(self);
}

static PyObject *list_requirements(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    PyObject *list = PyList_New(0);
    ShapedCondition each;
    ShapedBytes text;
    for (size_t i = 0; list && !shaped_condition(handle_of(self), SHAPED_REQUIRES, i, &each); i++) {
        bool failed = shaped_formula_text(handle_of(self), each.condition, &text) != SHAPED_OK;
        if (!append_new(list, failed ? raise_error(self) : text_of(text)))
            Py_CLEAR(list);
    }
    return list;
}

PyObject *diagnostics_of(Shaped *shaped) {
    PyObject *list = PyList_New(0);
    ShapedDiagnostic each;
    for (size_t i = 0; list && shaped_diagnostic(shaped, i, &each); i++) {
        PyObject *is_error = each.severity == SHAPED_ERROR ? Py_True : Py_False;
        if (!append_new(list, Py_BuildValue("OsN", is_error, each.code, text_of(each.message))))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *list_diagnostics(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    return diagnostics_of(handle_of(self));
}

static PyObject *write_answer(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    ShapedBytes json;
    if (shaped_write_answer(handle_of(self), &json) != SHAPED_OK)
        return raise_error(self);
    return PyBytes_FromStringAndSize(json.data, (Py_ssize_t)json.size);
}

static void free_analysis(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    release_handle(PyType_GetModuleState(type), handle_of(self));
    Py_XDECREF(((Analysis *)self)->content);
    PyObject_Free(self);
    Py_DECREF(type);
}

PyObject *analysis_from(Request *request, Module *module) {
    Analysis *analysis = PyObject_New(Analysis, (PyTypeObject *)module->analysis_type);
    if (!analysis)
        return NULL;
    analysis->shaped = request->call.shaped;
    analysis->content = Py_NewRef(request->content);
    request->call.shaped = NULL;
    return &analysis->base;
}

static PyMethodDef methods[] = {
    {"shape", top_level_shape, METH_VARARGS},
    {"requires", list_requirements, METH_NOARGS},
    {"diagnostics", list_diagnostics, METH_NOARGS},
    {"answer", write_answer, METH_NOARGS},
    {NULL},
};

PyType_Spec analysis_spec = {
    .name = "shaped._native.Analysis",
    .basicsize = sizeof(Analysis),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, free_analysis}, {Py_tp_methods, methods}, {0}},
};
