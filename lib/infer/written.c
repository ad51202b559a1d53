// What a graph declares, beside what is inferred. In MLIR a written type is part of the op. In
// ONNX it is a claim, often left over from one traced size, so inference wins.
#include "infer/state.h"

enum { MOST_STALE_WARNINGS = 20 };

// Formulas in MLIR text come from `torch.export`. They refer to the inputs' written shapes, so
// --input invalidates them, and hold only where every symbol is at least 2; see assume_traced_size.
static bool do_formulas_apply(Infer *cx) {
    const Settings *settings = cx->driver->settings;
    array_each (declared, &cx->graph->symbol_ranges) {
        budget_spend(cx->arena->budget, 1);
        Cond is_traced = cond_ge(cx->dims, dim_simplify(cx->dims, declared->symbol), 2);
        if (is_traced == COND_FALSE || (is_traced != COND_TRUE && settings->for_rewriting))
            return false;
    }
    return settings->inputs.count == 0;
}

static Dim usable_size(void *argument, Dim dim) {
    Infer *cx = argument;
    bool is_outdated = cx->graph->is_fully_typed && !dim_is_int(dim) && !do_formulas_apply(cx);
    if (is_outdated || dim_has_origin(cx->dims, dim, 1U << ORIGIN_HIDDEN))
        return DIM_UNKNOWN;
    Dim size = dim_simplify(cx->dims, dim);
    return dim_is_int(size) && size < 0 ? DIM_UNKNOWN : size; // `n - 1`, where n is bound to 0
}

const Type *usable_written_type(Infer *cx, const Value *value) {
    const Type *type = value->written ? value->written : cx->types->unknown;
    // In MLIR only a dialect's own tensor type, such as `!torch.vtensor`, may hold symbols.
    if (type->is_static || (cx->graph->is_fully_typed && !type->encoding))
        return type;
    return type_map_dims(cx->types, type, usable_size, cx);
}

// Only ONNX's ops have an opset, and ONNX's `value_info` often dates from one traced size.
bool doubts_declared_sizes(const Infer *cx, const Op *op) {
    return !cx->graph->is_fully_typed && graph_opset(cx->graph, op->kind->domain) > 0 &&
           !cx->driver->settings->trusts_declared_sizes;
}

static const Type *refuse_written(Infer *cx, const char *code, const Value *value,
                                  const Type *inferred) {
    report_error(cx, code, "gives `{}` the type {}, but it is written as {}", value->name, inferred,
                 value->written);
    return NULL;
}

static bool accepts_dtype(Infer *cx, DType inferred, DType written) {
    const Dialect *dialect = current_dialect(cx);
    return inferred == written || !inferred || !written ||
           (dialect->accepts_dtype && dialect->accepts_dtype(cx, inferred, written));
}

// NULL after an error.
static const Type *bind_elements(Infer *cx, const Value *value, const Type *inferred,
                                 const Type *written) {
    const Type *whole = cx->infos[value->id].type;
    if (!accepts_dtype(cx, inferred->dtype, written->dtype))
        return refuse_written(cx, "type-mismatch", value, whole);
    Shape have = inferred->shape, want = written->shape;
    if (have.rank >= 0 && want.rank >= 0 && have.rank != want.rank)
        return refuse_written(cx, "shape-mismatch", value, whole);
    Type model = {written->kind, written->dtype ? written->dtype : inferred->dtype, have};
    bool is_memref = written->encoding && type_is_memref(written);
    model.encoding = is_memref ? written->encoding : NULL;
    if (have.rank < 0 && want.rank >= 0) {
        have = shape_new(cx, want.rank);
        model.shape = have;
    }
    for (int axis = 0; axis < want.rank; axis++) {
        Dim bound = written->encoding ? type_bound(written, axis) : DIM_UNKNOWN;
        if (dim_is_known(bound) && !require_holds(cx, cond_le(cx->dims, have.dims[axis], bound))) {
            report_error(cx, "shape-mismatch",
                         "gives `{}` the type {}, but axis {} is bounded by {}", value->name, whole,
                         axis, bound);
            return NULL;
        }
        if (!dim_is_known(want.dims[axis]) || want.dims[axis] == have.dims[axis])
            continue;
        if (!require_holds(cx, cond_eq(cx->dims, have.dims[axis], want.dims[axis])))
            return refuse_written(cx, "shape-mismatch", value, whole);
        if (model.shape.dims == inferred->shape.dims)
            model.shape = shape_copy(cx, have);
        model.shape.dims[axis] = dim_simpler(cx->dims, have.dims[axis], want.dims[axis]);
    }
    bool is_same = model.kind == inferred->kind && model.dtype == inferred->dtype &&
                   model.shape.rank == inferred->shape.rank &&
                   model.shape.dims == inferred->shape.dims &&
                   is_memref == (inferred->encoding && type_is_memref(inferred));
    return is_same ? inferred : type_intern(cx->types, &model);
}

static const Type *bind_type(Infer *cx, const Value *value, const Type *inferred,
                             const Type *written) {
    if (inferred == written || written == cx->types->unknown)
        return inferred;
    if (inferred == cx->types->unknown)
        return written;
    if (type_has_elements(inferred) && type_has_elements(written))
        return bind_elements(cx, value, inferred, written);
    if (inferred->kind == TYPE_OPAQUE && written->kind == TYPE_OPAQUE)
        return written;
    if (inferred->kind != written->kind || inferred->part_count != written->part_count)
        return refuse_written(cx, "type-mismatch", value, cx->infos[value->id].type);
    const Type **parts = arena_raw_array(cx->arena, const Type *, inferred->part_count);
    for (int i = 0; i < inferred->part_count; i++) {
        parts[i] = bind_type(cx, value, inferred->parts[i], written->parts[i]);
        if (!parts[i])
            return NULL;
    }
    Type model = *inferred;
    model.parts = parts;
    return type_intern(cx->types, &model);
}

// A declared size is stale if it never equals the inferred one, or if it is a number or a name that
// is not proved equal. An open comparison with a formula or a data-dependent size is not reported.
static bool is_stale_size(Infer *cx, Dim inferred, Dim declared, Cond facts) {
    Cond are_equal = simplify_supposing(cx->dims, facts, cond_eq(cx->dims, inferred, declared));
    if (dim_is_int(are_equal) || !dim_is_known(are_equal))
        return are_equal == COND_FALSE;
    if (dim_has_origin(cx->dims, inferred, 1U << ORIGIN_DATA) ||
        dims_declared(cx->dims, declared).size)
        return false;
    return dim_is_int(declared) || (dim_has_kind(cx->dims, declared, DIM_SYMBOL) &&
                                    !dims_declared(cx->dims, inferred).size &&
                                    dim_has_kind(cx->dims, inferred, DIM_SYMBOL));
}

// Whether the declared types may be stale, and are meant to describe the inputs that are being
// analysed.
static bool are_plain_declarations(const Infer *cx) {
    return cx->graph->declares_types_apart && !cx->driver->settings->inputs.count;
}

void check_declared_input(Infer *cx, const Value *input, const Type *given) {
    // A loop's counter and condition may be declared as scalars or as lists of one.
    bool is_either_rank =
        given->size == 1 && input->written->size == 1 && given->dtype == input->written->dtype;
    if (are_plain_declarations(cx) && !is_either_rank &&
        types_conflict(cx->types, given, input->written))
        report_warning(cx, "stale-shape", "passes {} as `{}`, but that is declared as {}", given,
                       input->name, input->written);
}

static bool is_stale(Infer *cx, const Type *inferred, const Type *declared, Cond facts) {
    if (inferred == declared)
        return false;
    // A loop whose body fills an optional is declared to give the content.
    if (inferred->kind == TYPE_OPTIONAL && declared->kind != TYPE_OPTIONAL)
        inferred = inferred->parts[0];
    if (inferred->kind != TYPE_TENSOR || declared->kind != TYPE_TENSOR)
        return are_plain_declarations(cx) && types_conflict(cx->types, inferred, declared);
    if (inferred->dtype && declared->dtype && inferred->dtype != declared->dtype)
        return true;
    // With --input, the declarations describe other input shapes and are not checked.
    if (inferred->shape.rank < 0 || declared->shape.rank < 0 || cx->driver->settings->inputs.count)
        return false;
    if (inferred->shape.rank != declared->shape.rank)
        return true;
    for (int axis = 0; axis < inferred->shape.rank; axis++) {
        Dim have = inferred->shape.dims[axis], claim = declared->shape.dims[axis];
        if (have != claim && is_stale_size(cx, have, usable_size(cx, claim), facts))
            return true;
    }
    return false;
}

// Requirements that are found later may yet make the declaration right, so the warning waits.
static void suspect_stale_type(Infer *cx, const Value *value, const Type *inferred) {
    Driver *driver = cx->driver;
    if (driver->position.guard != COND_FALSE)
        array_push(
            cx->arena, &driver->suspects,
            (StaleSuspect){value, inferred,
                           facts_union(cx->dims, dims_facts(cx->dims), driver->position.guard)});
}

static void warn_of_stale_outputs(Infer *cx, Cond required) {
    const Function *entry = cx->graph->entry;
    for (int i = 0; i < entry->result_count && i < entry->body.outputs.count; i++) {
        const Type *claim = cx->graph->claimed_outputs[i];
        const Type *inferred = cx->infos[entry->body.outputs.items[i]->id].type;
        pass_at_op(cx, entry->body.last);
        if (claim && is_stale(cx, inferred, claim, required))
            report_warning(cx, "stale-shape", "returns {} as output {}, but the file lists {}",
                           inferred, i, claim);
    }
}

void warn_of_stale_types(Infer *cx) {
    const Driver *driver = cx->driver;
    if (!driver->suspects.count && !cx->graph->claimed_outputs)
        return;
    Cond required = facts_of_requirements(cx->dims, COND_TRUE, &driver->analysis->requirements);
    required = facts_of_requirements(cx->dims, required, &driver->analysis->assumptions);
    if (cx->graph->claimed_outputs)
        warn_of_stale_outputs(cx, required);
    int count = 0;
    array_each (suspect, &driver->suspects) {
        const Value *value = suspect->value;
        pass_at_op(cx, value->op);
        if (!is_stale(cx, suspect->inferred, value->written,
                      facts_union(cx->dims, required, suspect->facts)))
            continue;
        report_warning(cx, "stale-shape", "gives `{}` the type {}, but it is declared as {}",
                       value->name, suspect->inferred, value->written);
        if (driver->was_reported && ++count == MOST_STALE_WARNINGS) {
            report_detail(cx, MESSAGE("note: further stale declarations are not reported"));
            break;
        }
    }
}

// In MLIR a written size is part of the program even for a dialect whose types are only claims. It
// refines the inferred size, unless the two conflict.
static bool refines(Infer *cx, const Type *inferred, const Type *written) {
    if (!cx->graph->is_fully_typed || cx->failed || inferred->is_static ||
        inferred->kind != TYPE_TENSOR || written->kind != TYPE_TENSOR ||
        !accepts_dtype(cx, inferred->dtype, written->dtype))
        return false;
    if (inferred->shape.rank != written->shape.rank)
        return inferred->shape.rank < 0;
    for (int axis = 0; axis < written->shape.rank; axis++)
        if (cond_eq(cx->dims, inferred->shape.dims[axis], written->shape.dims[axis]) == COND_FALSE)
            return false;
    return true;
}

// Whether the written type is a plain tensor's, and says nothing that the inferred one does not.
static bool adds_nothing(const Type *inferred, const Type *written) {
    if (inferred->kind != TYPE_TENSOR || written->kind != TYPE_TENSOR || inferred->encoding ||
        written->encoding || inferred->dtype != written->dtype ||
        inferred->shape.rank != written->shape.rank)
        return false;
    for (int axis = 0; axis < written->shape.rank; axis++)
        if (written->shape.dims[axis] != inferred->shape.dims[axis] &&
            dim_is_known(written->shape.dims[axis]))
            return false;
    return true;
}

void meet_written_type(Infer *cx, int output) {
    const Value *value = cx->op->outputs.items[output];
    ValueInfo *info = &cx->infos[value->id];
    bool is_plain = info->type == value->written ? value->written->is_static
                                                 : adds_nothing(info->type, value->written);
    if (is_plain && !cx->failed)
        return;
    if (!current_dialect(cx)->written_types_bind && !refines(cx, info->type, value->written)) {
        if (!cx->driver->settings->for_rewriting &&
            is_stale(cx, info->type, value->written, COND_TRUE))
            suspect_stale_type(cx, value, info->type);
        return;
    }
    const Type *written = usable_written_type(cx, value);
    const Type *met = cx->failed ? NULL : bind_type(cx, value, info->type, written);
    if (!met || met->dtype != info->type->dtype)
        info->contents = NULL;
    info->type = met ? met : written;
}

static void trace_to_overridable(Infer *cx, const Value *value, int depth) {
    bool *is_traced = cx->driver->is_traced;
    if (!value || is_traced[value->id] || depth > 64 ||
        !tensor_is_kept(cx->types, cx->infos[value->id].type))
        return;
    is_traced[value->id] = true;
    if (value->literal && !value->op && !cx->infos[value->id].contents) {
        report(cx, SEVERITY_NOTE, "overridable-initializer",
               MESSAGE("depends on `{}`, an input with a default, which a caller may override",
                       value->name));
        report_detail(cx,
                      MESSAGE("help: pass --freeze-initializers to take the default as its value"));
    }
    for (int i = 0; value->op && i < value->op->inputs.count; i++)
        trace_to_overridable(cx, value->op->inputs.items[i], depth + 1);
}

static bool has_lost_a_size(const Infer *cx, int first_symbol) {
    for (int i = 0; i < output_count(cx); i++) {
        const Type *type = output_info(cx, i)->type;
        if (has_output(cx, i) && type->kind == TYPE_TENSOR && type->shape.rank < 0)
            return true;
        for (int axis = 0; axis < type->shape.rank; axis++)
            if (dim_has_symbol_from(cx->dims, type->shape.dims[axis], first_symbol))
                return true;
    }
    return false;
}

void note_overridable_inputs(Infer *cx, int first_symbol) {
    if (!has_lost_a_size(cx, first_symbol))
        return;
    if (!cx->driver->is_traced)
        cx->driver->is_traced = arena_array(cx->arena, bool, cx->graph->value_count);
    for (int i = 0; i < input_count(cx); i++)
        trace_to_overridable(cx, cx->op->inputs.items[i], 0);
}
