// Annotating an ONNX model or a JSON graph, where a declared type is a claim that inference
// corrects. A runtime trusts a declared number, so one is written only if it holds for every input
// that the file's interface allows.
#include "transforms/annotate/mlir.h"

typedef struct Annotator {
    Graph *graph;
    Editor *editor;
    const Analysis *analysis;
    const Analysis *unassuming; // without what the interface cannot state; NULL if that is nothing
    bool inputs_changed;        // by an option, which makes every declared shape stale
} Annotator;

// Whether an option overrode a declared size or rank. Giving a name to an unnamed axis does not
// count.
static bool was_changed(const Type *written, const Type *type) {
    if (!written || written->shape.rank < 0)
        return false;
    for (int axis = 0; axis < written->shape.rank; axis++) {
        Dim dim = written->shape.dims[axis];
        if (dim_is_known(dim) && dim != shape_dim(type->shape, axis))
            return true;
    }
    return type->shape.rank != written->shape.rank;
}

static bool inputs_were_changed(const Annotator *annotator) {
    const Function *entry = annotator->graph->entry;
    for (int i = 0; entry && i < entry->body.inputs.count; i++) {
        const ValueResult *input = result_of(annotator->analysis, entry->body.inputs.items[i]);
        if (input &&
            was_changed(input->value->written,
                        imported_type(annotator->editor, annotator->analysis, input->type)))
            return true;
    }
    return false;
}

// The axes whose sizes are unknown or depend on data. A declared size is kept there, since the
// model's author may know more.
static uint64_t vague_axes(const Analysis *analysis, const Type *type) {
    uint64_t axes = 0;
    for (int axis = 0; !type->is_static && axis < type->shape.rank; axis++) {
        Dim dim = type->shape.dims[axis];
        if (!dim_is_known(dim) || dim_has_origin(analysis->graph->dims, dim, 1U << ORIGIN_DATA))
            axes |= UINT64_C(1) << axis;
    }
    return axes;
}

// Whether the declared shape agrees with the inferred one on every axis that is not vague.
static bool may_be_true(const Annotator *annotator, Shape declared, Shape inferred,
                        uint64_t vague) {
    if (annotator->inputs_changed || declared.rank != inferred.rank)
        return false;
    for (int axis = 0; axis < inferred.rank; axis++)
        if (!(vague >> axis & 1) && dim_is_known(declared.dims[axis]) &&
            declared.dims[axis] != inferred.dims[axis])
            return false;
    return true;
}

// Takes back the numbers, and the rank, that hold only under an assumption.
static const Type *without_assumed_numbers(const Annotator *annotator, const Value *value,
                                           const Type *type) {
    const Analysis *unassuming = annotator->unassuming;
    const ValueResult *plain = result_of(unassuming, value);
    if (!plain || plain->next)
        return NULL;
    const Type *general = imported_type(annotator->editor, unassuming, plain->type);
    if (type->kind != TYPE_TENSOR || general->kind != TYPE_TENSOR ||
        type->shape.rank != general->shape.rank)
        return general;
    uint64_t vague = vague_axes(unassuming, plain->type);
    Dim dims[MAX_RANK];
    for (int axis = 0; axis < type->shape.rank; axis++) {
        Dim dim = type->shape.dims[axis];
        dims[axis] = !dim_is_int(dim)    ? dim
                     : vague >> axis & 1 ? DIM_UNKNOWN
                                         : general->shape.dims[axis];
    }
    return type_with_shape(annotator->graph->types, type, (Shape){type->shape.rank, dims});
}

static void declare_tensor(const Annotator *annotator, const Value *value, const Type *type,
                           uint64_t vague) {
    const Type *written = value->written;
    if (type->shape.rank < 0 && written->shape.rank >= 0 && !annotator->inputs_changed)
        return;
    Type model = {TYPE_TENSOR, type->dtype ? type->dtype : written->dtype, type->shape,
                  .encoding = type->encoding ? type->encoding : written->encoding};
    vague = vague && may_be_true(annotator, written->shape, type->shape, vague) ? vague : 0;
    Dim dims[MAX_RANK];
    for (int axis = 0; axis < type->shape.rank; axis++) {
        bool keeps = vague >> axis & 1 && dim_is_known(written->shape.dims[axis]);
        dims[axis] = (keeps ? written : type)->shape.dims[axis];
    }
    model.shape.dims = dims;
    edit_set_type(annotator->editor, value,
                  type == written ? type : type_intern(annotator->graph->types, &model));
    edit_keep_axis_names(annotator->editor, value, vague);
}

// A declaration stays as it is if nothing reached the value, or it differs between callers.
static void declare(const Annotator *annotator, const Value *value) {
    const Analysis *analysis = annotator->analysis;
    const ValueResult *result = result_of(analysis, value);
    if (!result || result->next)
        return;
    const Type *respelled = respelled_type(analysis, value), *written = value->written;
    const Type *type =
        imported_type(annotator->editor, analysis, respelled ? respelled : result->type);
    if (annotator->unassuming && !respelled)
        type = without_assumed_numbers(annotator, value, type);
    if (!type)
        return;
    if (written && written->kind == TYPE_TENSOR && type->kind == TYPE_TENSOR)
        declare_tensor(annotator, value, type, vague_axes(analysis, result->type));
    else if (type != annotator->graph->types->unknown)
        edit_set_type(annotator->editor, value, type);
}

static void declare_all(const Annotator *annotator, Values values) {
    for (int i = 0; i < values.count; i++)
        declare(annotator, values.items[i]);
}

static bool declares_region_input(const Annotator *annotator, const Value *input) {
    const ValueResult *result = result_of(annotator->analysis, input);
    if (!result)
        return false;
    // In JSON, only a declared input whose operand gets a dialect's new type needs that type too.
    if (!annotator->graph->declares_types_apart)
        return input->written && respelled_type(annotator->analysis, input);
    // A loop's counter and condition stay as declared: ONNX Runtime takes their rank from that.
    return !input->written || input->written->size != 1 || result->type->size != 1;
}

static void annotate_region(const Annotator *annotator, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        if (annotator->graph->declares_types_apart)
            declare_all(annotator, block->constants); // they may have stale entries in value_info
        region_each_op (op, block) {
            declare_all(annotator, op->outputs);
            for (const Region *inner = op->regions; inner; inner = inner->next) {
                for (int i = 0; i < inner->inputs.count; i++)
                    if (declares_region_input(annotator, inner->inputs.items[i]))
                        declare(annotator, inner->inputs.items[i]);
                annotate_region(annotator, inner);
            }
        }
    }
}

// ONNX Runtime plans its memory by the declared shapes, so they must also hold at the empty sizes
// that an answer's `assumes` leaves out.
static const Analysis *without_assumptions(const Graph *graph, const Analyzed *analyzed) {
    if (graph->is_fully_typed || nonzero_assumptions(analyzed->analysis).count == 0)
        return analyzed->analysis;
    Settings *settings = arena_copy(graph->arena, analyzed->settings, sizeof *settings);
    settings->for_rewriting = true;
    return analyze_graph(graph, analyzed->rules, settings);
}

void annotate_graph(Graph *graph, const Analyzed *analyzed) {
    const Analysis *analysis = without_assumptions(graph, analyzed);
    bool is_stated = fix_input_values(graph, analyzed);
    if (graph->is_fully_typed) {
        annotate_mlir(graph, analyzed, is_stated);
        return;
    }
    Annotator annotator = {graph, editor_of(graph), analysis};
    annotator.inputs_changed = inputs_were_changed(&annotator);
    if (graph->entry)
        declare_all(&annotator, graph->entry->body.inputs);
    if (!is_stated)
        annotator.unassuming = analyze_interface(graph, analyzed);
    array_each (function, &graph->functions) {
        if (*function == graph->entry || !graph->functions_are_op_kinds)
            annotate_region(&annotator, &(*function)->body);
    }
}
