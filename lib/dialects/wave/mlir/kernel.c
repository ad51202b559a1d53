// Gathers each function's values, ops and links, runs the analyses, and gives the answer its
// shapes.
#include "dialects/wave/mlir/kernel.h"

#include "dialects/wave/wave.h"
#include "ir/parameters.h"

bool kernel_report(Kernel *kernel, const Op *op, const char *code, Message message) {
    if (kernel->is_refused[op->id])
        return false;
    kernel->is_refused[op->id] = true;
    pass_at_op(kernel->cx, op);
    return report(kernel->cx, SEVERITY_ERROR, code, message);
}

// Attributes

Dim named_dimension(const Kernel *kernel, const Op *op, const char *attribute) {
    const Attr *name = attrs_find(op->attrs, attribute);
    return name && name->kind == ATTR_STRING ? wave_name(kernel->cx, name->string) : DIM_UNKNOWN;
}

Dim reduced_dimension(const Kernel *kernel, const Op *op) {
    Dim named = named_dimension(kernel, op, "axis");
    return dim_is_known(named) ? named : shape_dim(input_node(kernel, op, 0)->names, -1);
}

bool is_in_loop_over(const Kernel *kernel, const Op *op, Dim name) {
    while ((op = kernel->use_def->op_sites[op->id].parent))
        if (named_dimension(kernel, op, "iterator") == name)
            return true;
    return false;
}

int64_t positive_attr(const Op *op, const char *name, int64_t absent) {
    const Attr *number = attrs_find(op->attrs, name);
    return number && number->kind == ATTR_INT && number->integer > 0 ? number->integer : absent;
}

Node *indexed_node(const Kernel *kernel, const KernelOp *op, int slot) {
    int inputs = op->kind == DIALECT_MMA ? op->op->inputs.count : op->kind == DIALECT_WRITE;
    const Value *value =
        slot < inputs ? op->op->inputs.items[slot] : values_at(op->op->outputs, slot - inputs);
    return value ? node_of(kernel, value) : NULL;
}

const Attr *written_index(const Op *op, int slot) {
    const Attr *list = attrs_find(op->attrs, "index");
    bool is_there = list && list->kind == ATTR_LIST && slot < list->count;
    return is_there && list->items[slot].kind == ATTR_DICT ? &list->items[slot] : NULL;
}

int64_t written_elements(const Kernel *kernel, const Attr *index) {
    int64_t elements = index->count > 0;
    for (int i = 0; i < index->count; i++) {
        int64_t size = written_sequence(kernel->constraints, &index->items[i]).size;
        if (size < 1)
            return 0;
        elements = elements > 1 ? elements : size;
    }
    return elements;
}

static bool is_computed(const Kernel *kernel, Dim name) {
    const Attr *value = hyperparameter(kernel->constraints, dimension_text(kernel, name));
    return value && value->kind == ATTR_DICT;
}

int scaled_axis(const Kernel *kernel, const Op *op) {
    Shape from = input_node(kernel, op, 0)->names, to = result_node(kernel, op)->names;
    int scaled = -1;
    for (int axis = 0; axis < from.rank && axis < to.rank; axis++) {
        if (!is_computed(kernel, from.dims[axis]) && !is_computed(kernel, to.dims[axis]))
            continue;
        if (scaled >= 0)
            return -1;
        scaled = axis;
    }
    return scaled;
}

Str dimension_text(const Kernel *kernel, Dim name) {
    return format_text(kernel->cx, "{}", name);
}

// Types

static Space space_of(const Attr *name) {
    if (!name || name->kind != ATTR_STRING)
        return SPACE_ANY;
    return str_is(name->string, "register") ? SPACE_REGISTER
           : str_is(name->string, "shared") ? SPACE_SHARED
           : str_is(name->string, "global") ? SPACE_GLOBAL
                                            : SPACE_ANY;
}

// Returns what is wrong with the type, in words that follow "it", or NULL.
static const char *read_tensor_type(Kernel *kernel, const Type *type, WaveType *out) {
    Infer *cx = kernel->cx;
    const Attr *shape = type_parameter(type, "shape");
    out->space = space_of(type_unnamed_parameter(type, 0));
    if (!shape || !dtype_is(cx->types, out->dtype, CLASS_BOOL | CLASS_INTEGER | CLASS_FLOAT))
        return "is not `any` or a list of symbols, `of` integers or floats";
    if (shape->kind == ATTR_STRING && str_is(shape->string, "any"))
        return NULL;
    if (shape->kind != ATTR_LIST && (shape->kind != ATTR_INTS || shape->count))
        return "has a shape that is not `any` or a list of symbols";
    Shape names = shape_new(cx, shape->count);
    for (int axis = 0; axis < names.rank; axis++) {
        if (shape->items[axis].kind != ATTR_STRING)
            return "has a dimension that is no symbol";
        names.dims[axis] = wave_name(cx, shape->items[axis].string);
        if (name_index(names, names.dims[axis]) != axis)
            return "has one dimension twice";
    }
    out->names = names;
    return NULL;
}

static const WaveType *read_type(Kernel *kernel, const Value *value, const Type *type) {
    Infer *cx = kernel->cx;
    const Type *element = type_held(type, "element");
    const Attr *shape = type_parameter(type, "shape");
    WaveType out = {.dtype = element ? element->dtype : type->dtype, .names = shape_unknown()};
    if (type_is_named(type, "wave.tensor")) {
        out.carrier = CARRIER_TENSOR;
        const char *problem = read_tensor_type(kernel, type, &out);
        if (problem)
            report_invalid_type(cx, &kernel->use_def->value_sites[value->id], str_of(problem));
    } else if (type_is_named(type, "vector") && shape && shape->kind == ATTR_INTS &&
               shape->count == 1) {
        out.carrier = CARRIER_VECTOR;
        out.space = SPACE_REGISTER;
        out.length = shape->ints[0];
    } else if (type_is_memref(type)) {
        out.carrier = CARRIER_MEMREF;
    }
    return arena_copy(cx->arena, &out, sizeof out);
}

// Gathering

typedef struct Gatherer {
    Kernel *kernel;
    const WaveType **by_type_id;
    const Constraints **checked_against; // by type id
} Gatherer;

// Once a kernel has hyperparameters, they must give every dimension.
static void check_dimensions(Kernel *kernel, const Node *node) {
    Shape names = node->written->names;
    for (int axis = 0; kernel->constraints->hyperparameters && axis < names.rank; axis++) {
        Str name = dimension_text(kernel, names.dims[axis]);
        if (hyperparameter(kernel->constraints, name))
            continue;
        void **seen = map_slot(kernel->cx->arena, &kernel->constraints->missing_parameters, name);
        if (!*seen)
            report_invalid_type(
                kernel->cx, &kernel->use_def->value_sites[node->value->id],
                format_text(kernel->cx, "names {}, which is no hyperparameter", name));
        *seen = kernel;
    }
}

static void add_values(Gatherer *gatherer, Values values) {
    static const WaveType none = {.names = {RANK_UNKNOWN}};
    Kernel *kernel = gatherer->kernel;
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        const Type *type = value ? value->written : NULL;
        if (!type)
            continue;
        const WaveType **written = &gatherer->by_type_id[type->id];
        *written = *written ? *written : read_type(kernel, value, type);
        Node *node = node_of(kernel, value);
        *node = (Node){value, *written, (*written)->names};
        if (gatherer->checked_against[type->id] != kernel->constraints)
            check_dimensions(kernel, node);
        gatherer->checked_against[type->id] = kernel->constraints;
        if ((*written)->carrier == CARRIER_TENSOR)
            array_push(kernel->cx->arena, &kernel->members, node);
    }
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && !values.items[i]->written)
            *node_of(kernel, values.items[i]) = (Node){values.items[i], &none, none.names};
}

// Whether every value is present and has a node. A placeholder for an undefined name has none.
static bool are_gathered(const Kernel *kernel, Values values) {
    for (int i = 0; i < values.count; i++)
        if (!values.items[i] || !node_of(kernel, values.items[i])->value)
            return false;
    return true;
}

static const MmaType *mma_type_of(Kernel *kernel, const Op *op) {
    const Attr *kind = attrs_find(op->attrs, "kind");
    Str name = kind && kind->kind == ATTR_STRING ? kind->string : kernel->constraints->mma_type;
    if (!name.size)
        return NULL;
    pass_at_op(kernel->cx, op);
    const MmaType *type = require_mma_type(kernel->cx, name);
    kernel->is_refused[op->id] = !type;
    return type;
}

static void add_op(Kernel *kernel, const Op *op) {
    const Analysis *analysis = pass_analysis(kernel->cx);
    const OpRule *rule = pass_rule(analysis, op, &wave_dialect);
    if (!rule || !rule->variant || kernel->is_refused[op->id] || !analysis->ops[op->id].op ||
        !are_gathered(kernel, op->inputs) || !are_gathered(kernel, op->outputs) ||
        (op->regions && !(are_gathered(kernel, op->regions->inputs) &&
                          are_gathered(kernel, op->regions->outputs))))
        return;
    KernelOp added = {op, rule->variant,
                      rule->variant == DIALECT_MMA ? mma_type_of(kernel, op) : NULL};
    array_push(kernel->cx->arena, &kernel->ops, added);
    link_op(kernel, &added);
}

static void add_region(Gatherer *gatherer, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        add_values(gatherer, block->inputs);
        add_values(gatherer, block->constants);
        region_each_op (op, block) {
            add_values(gatherer, op->outputs);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                add_region(gatherer, inner);
            add_op(gatherer->kernel, op);
        }
        if (block != region && !block->next_block)
            link_branches(gatherer->kernel, region);
    }
}

// The answer

static void set_tensor_types(Kernel *kernel) {
    Infer *cx = kernel->cx;
    array_each (each, &kernel->members) {
        const Node *node = *each;
        Dim sizes[MAX_RANK];
        for (int axis = 0; axis < node->names.rank; axis++)
            sizes[axis] = dim_simplify(cx->dims, node->names.dims[axis]);
        pass_set_type(
            cx, node->value,
            type_tensor(cx->types, node->written->dtype, (Shape){node->names.rank, sizes}));
    }
}

// A type stays as it is written: with its shape filled in, a reduction's `along` would be an error.
static const Type *written_tensor_type(__attribute__((unused)) const void *state,
                                       const Value *value) {
    return type_is_named(value->written, "wave.tensor") ? value->written : NULL;
}

void analyze_dialect_kernels(ThreadShapes *shapes) {
    Infer *cx = shapes->cx;
    const Graph *graph = cx->graph;
    Kernel kernel = {cx, shapes, use_def_of(graph),
                     .nodes = arena_array(cx->arena, Node, graph->value_count),
                     .is_refused = refused_ops(cx)};
    Gatherer gatherer = {&kernel, arena_array(cx->arena, const WaveType *, cx->types->count),
                         arena_array(cx->arena, const Constraints *, cx->types->count)};
    array_each (function, &graph->functions) {
        kernel.constraints = constraints_of(cx, *function, kernel.constraints);
        kernel.members.count = kernel.ops.count = kernel.links.count = 0;
        add_region(&gatherer, &(*function)->body);
        infer_shapes(&kernel);
        verify_ops(&kernel);
        infer_elements(&kernel);
        infer_indices(&kernel);
        set_tensor_types(&kernel);
    }
    if (!pass_analysis(cx)->respeller.type_of)
        pass_analysis(cx)->respeller = (Respeller){written_tensor_type};
}
