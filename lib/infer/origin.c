#include "infer/origin.h"

#include "infer/state.h"
#include "ir/uses.h"

typedef struct Tracer {
    OriginWalk walk;
    OriginSteps steps;
} Tracer;

DimList known_elements(Infer *cx, const ValueInfo *info) {
    const Contents *contents = info->contents;
    if (!contents)
        return (DimList){0};
    bool is_small = info->type->size >= 0 && info->type->size <= MOST_KNOWN;
    if (contents->elements || (contents->literal && is_small))
        return info_elements(cx, info);
    return (DimList){dim_is_known(contents->fill), &contents->fill};
}

static bool has_size(Shape shape, Dim size) {
    for (int axis = 0; axis < shape.rank; axis++)
        if (shape.dims[axis] == size)
            return true;
    return false;
}

// Of a value with several callers, the result that has the size.
static const ValueResult *result_with(const Tracer *tracer, const Value *value, Dim size) {
    const ValueResult *first = &tracer->walk.cx->driver->analysis->values[value->id];
    for (const ValueResult *result = first; result && result->value; result = result->next)
        if (has_size(result->type->shape, size))
            return result;
    return first;
}

static ValueInfo info_of(const Tracer *tracer, const Value *value, Dim size) {
    Infer *cx = tracer->walk.cx;
    const ValueResult *result = value ? result_with(tracer, value, size) : NULL;
    ValueInfo info = !value                     ? cx->nothing
                     : tracer->walk.is_underway ? cx->infos[value->id]
                                                : (ValueInfo){result->type, result->contents};
    return info.type ? info : cx->nothing;
}

// Broken text can define a value that stands in no block, and so has no place in the answer.
static bool is_reached(const Tracer *tracer, const Value *value) {
    const Analysis *analysis = tracer->walk.cx->driver->analysis;
    return value && (tracer->walk.is_underway || analysis->values[value->id].value);
}

static DimList sizes_in(const Tracer *tracer, const ValueInfo *info, bool as_elements) {
    if (!as_elements)
        return (DimList){info->type->shape.rank, info->type->shape.dims};
    bool is_integer = dtype_is(tracer->walk.cx->types, info->type->dtype, CLASS_INTEGER);
    return is_integer ? known_elements(tracer->walk.cx, info) : (DimList){0};
}

// Passing a size on

// An op that takes the last axis, or the channels, from its weights.
static bool takes_from_weights(const Op *op, int axis, int rank) {
    static const char *const products[] = {"MatMul", "MatMulInteger", ".Gemm", ".dot_general",
                                           ".dot"};
    for (size_t i = 0; i < COUNT_OF(products); i++)
        if (str_ends_with(op->kind->name, products[i]))
            return axis == rank - 1;
    return axis == 1 && (str_ends_with(op->kind->name, "Conv") ||
                         str_ends_with(op->kind->name, "ConvTranspose"));
}

static int permuted_axis(const Op *op, int axis) {
    const Attr *order = attrs_find(op->attrs, "perm");
    order = order ? order : attrs_find(op->attrs, "permutation");
    bool is_listed = order && order->kind == ATTR_INTS && axis < order->count;
    return is_listed && order->ints[axis] >= 0 && order->ints[axis] < MAX_RANK
               ? (int)order->ints[axis]
               : -1;
}

// Equal symbolic sizes are one size, but equal numbers may be chance, so where they stand counts.
static int likelihood(const Op *op, SizePlace to, int rank, int input, SizePlace from, int count) {
    if (to.is_element || from.is_element) {
        bool is_shape_operand = !to.is_element && count == rank && from.index == to.index;
        return is_shape_operand && dim_is_int(to.size) ? 9
               : to.is_element && from.is_element      ? 2
                                                       : 1;
    }
    if (!op)
        return 2;
    if (permuted_axis(op, to.index) == from.index)
        return 9;
    int lines_up = count - from.index == rank - to.index ? 2 : from.index == to.index;
    return 2 + lines_up + (input == 1 && takes_from_weights(op, to.index, rank) ? 3 : 0);
}

// The place among the operands that most likely gave `to` its size. `op` is NULL for a call.
static SizePlace find_carrier(const Tracer *tracer, const Op *op, Values operands, SizePlace to) {
    int rank = info_of(tracer, to.value, to.size).type->shape.rank, best_likelihood = 0;
    SizePlace best = {0};
    budget_spend(tracer->walk.arena->budget, 1 + (size_t)operands.count);
    for (int input = 0; input < operands.count; input++) {
        if (!is_reached(tracer, operands.items[input]))
            continue;
        ValueInfo info = info_of(tracer, operands.items[input], to.size);
        if (!dim_is_known(to.size) && info.type->shape.rank < 0)
            return (SizePlace){operands.items[input], to.size, -1};
        if (to.index < 0) // an unknown rank comes from no single size
            continue;
        // The length of a shape operand gives a rank, and no size.
        bool is_shape = rank > 1 && info.type->shape.rank == 1 && info.type->size == rank &&
                        sizes_in(tracer, &info, true).count == rank;
        for (int as_elements = is_shape; as_elements <= dim_is_known(to.size); as_elements++) {
            DimList sizes = sizes_in(tracer, &info, as_elements);
            for (int i = 0; i < sizes.count; i++) {
                SizePlace from = {operands.items[input], sizes.at[i], i, as_elements};
                int found =
                    from.size == to.size ? likelihood(op, to, rank, input, from, sizes.count) : 0;
                if (found > best_likelihood) {
                    best = from;
                    best_likelihood = found;
                }
            }
        }
    }
    return best;
}

// The argument of a function or a body gets its sizes from the op that runs it.
static SizePlace find_in_caller(const Tracer *tracer, SizePlace to) {
    const ValueResult *result = result_with(tracer, to.value, to.size);
    if (to.value->literal || !result->value || !result->scope || !result->scope->op ||
        (tracer->walk.is_underway && result->next))
        return (SizePlace){0};
    return find_carrier(tracer, NULL, result->scope->op->inputs, to);
}

// An op with regions passes on what they give too.
static SizePlace find_in_op(const Tracer *tracer, const Op *op, SizePlace to) {
    SizePlace from = find_carrier(tracer, op, op->inputs, to);
    for (const Region *region = op->regions; region && !from.value; region = region->next)
        from = find_carrier(tracer, NULL, region->outputs, to);
    return from;
}

// Making a size

static bool names_symbol(const DimTable *dims, Dim dim, Dim symbol) {
    if (dim == symbol || dim_is_int(dim) || !dim_is_known(dim))
        return dim == symbol;
    DimView view = dim_view(dims, dim);
    for (int i = 0; i < view.count; i++)
        if (names_symbol(dims, view.operands[i], symbol))
            return true;
    return false;
}

static bool names_only_symbols_of(const DimTable *dims, Dim part, Dim whole) {
    if (dim_is_int(part) || !dim_is_known(part))
        return dim_is_int(part);
    DimView view = dim_view(dims, part);
    for (int i = 0; i < view.count; i++)
        if (!names_only_symbols_of(dims, view.operands[i], whole))
            return false;
    return view.kind != DIM_SYMBOL || names_symbol(dims, whole, part);
}

static void add_source(OriginStep *step, SizePlace source) {
    for (int i = 0; i < step->source_count; i++)
        if (step->sources[i].size == source.size)
            return;
    if (step->source_count < MOST_SOURCES)
        step->sources[step->source_count++] = source;
}

// A formula is made from operands' sizes over its own symbols. Those that the result keeps on
// other axes are less likely, and are taken only if there is no other.
static void find_formula_sources(const Tracer *tracer, OriginStep *step, Values operands,
                                 Shape kept) {
    const DimTable *dims = tracer->walk.cx->dims;
    for (int input = 0; input < operands.count; input++) {
        ValueInfo info = info_of(tracer, operands.items[input], DIM_UNKNOWN);
        for (int as_elements = 0; as_elements <= 1; as_elements++) {
            DimList sizes = sizes_in(tracer, &info, as_elements);
            budget_spend(tracer->walk.arena->budget, 1);
            for (int i = 0; i < sizes.count; i++)
                if (!dim_is_int(sizes.at[i]) && !has_size(kept, sizes.at[i]) &&
                    names_only_symbols_of(dims, sizes.at[i], step->place.size))
                    add_source(step,
                               (SizePlace){operands.items[input], sizes.at[i], i, as_elements});
        }
    }
}

// A number is made from the numbers at the same place in operands of the same rank.
static void find_number_sources(const Tracer *tracer, OriginStep *step, const ValueInfo *result) {
    SizePlace place = step->place;
    Values operands = place.value->op->inputs;
    int count = sizes_in(tracer, result, place.is_element).count;
    for (int input = 0; input < operands.count; input++) {
        ValueInfo info = info_of(tracer, operands.items[input], DIM_UNKNOWN);
        DimList sizes = sizes_in(tracer, &info, place.is_element);
        if (sizes.count == count && place.index < count && dim_is_int(sizes.at[place.index]))
            add_source(step, (SizePlace){operands.items[input], sizes.at[place.index], place.index,
                                         place.is_element});
    }
}

// Failing those, from the numbers that the first operand loses, as by a reshape's -1.
static void find_lost_numbers(const Tracer *tracer, OriginStep *step, Shape kept) {
    const Value *operand = values_at(step->place.value->op->inputs, 0);
    Shape shape = info_of(tracer, operand, DIM_UNKNOWN).type->shape;
    int64_t size = step->place.size;
    for (int axis = 0; axis < shape.rank && size > 1; axis++) {
        Dim number = shape.dims[axis];
        if (dim_is_int(number) && number > 1 && !has_size(kept, number) &&
            (number % size == 0 || size % number == 0))
            add_source(step, (SizePlace){operand, number, axis});
    }
}

static void find_sources(const Tracer *tracer, OriginStep *step) {
    DimTable *dims = tracer->walk.cx->dims;
    Dim size = step->place.size;
    ValueInfo result = info_of(tracer, step->place.value, size);
    if (dim_is_int(size)) {
        find_number_sources(tracer, step, &result);
        if (!step->source_count && !step->place.is_element)
            find_lost_numbers(tracer, step, result.type->shape);
    } else if (dim_is_known(size)) {
        Values operands = step->place.value->op->inputs;
        const Function *entry = tracer->walk.cx->graph->entry;
        find_formula_sources(tracer, step, operands, result.type->shape);
        if (!step->source_count)
            find_formula_sources(tracer, step, operands, shape_unknown());
        if (!step->source_count && dim_has_origin(dims, size, 1U << ORIGIN_DATA))
            step->kind = FROM_DATA;
        else if (!step->source_count && entry) // it came by way of floats, or of a call
            find_formula_sources(tracer, step, entry->body.inputs, SHAPE(size));
    }
}

// The walk

static OriginStep first_appearance(Tracer *tracer, SizePlace place) {
    for (int passed = 0;; passed++, tracer->walk.most_ops--) {
        const Op *op = place.value->op;
        if (tracer->walk.most_ops == 0)
            return (OriginStep){FROM_UNFOLLOWED, place, passed};
        SizePlace from = op ? find_in_op(tracer, op, place) : find_in_caller(tracer, place);
        // A number that turns from an element into an axis is worth a step: a Reshape chose it.
        if (op && from.value && from.is_element && !place.is_element && dim_is_int(place.size))
            return (OriginStep){FROM_OP, place, passed, .source_count = 1, .sources = {from}};
        if (!from.value) {
            OriginStep step = {op                     ? FROM_OP
                               : place.value->literal ? FROM_CONSTANT
                                                      : FROM_INPUT,
                               place, passed};
            if (op)
                find_sources(tracer, &step);
            return step;
        }
        place = from;
    }
}

static bool is_explained(const Tracer *tracer, Dim size) {
    array_each (step, &tracer->steps) {
        if (step->place.size == size)
            return !dim_is_int(size);
    }
    return false;
}

static void trace(Tracer *tracer, SizePlace place, int depth) {
    OriginStep step = first_appearance(tracer, place);
    step.depth = depth;
    array_push(tracer->walk.arena, &tracer->steps, step);
    for (int i = 0; i < step.source_count && tracer->steps.count < tracer->walk.most_steps; i++)
        if (step.sources[i].value && !is_explained(tracer, step.sources[i].size))
            trace(tracer, step.sources[i], depth + 1);
}

OriginSteps trace_origin(const OriginWalk *walk, SizePlace place) {
    Tracer tracer = {*walk};
    trace(&tracer, place, 0);
    return tracer.steps;
}

static void put_sources(Buffer *out, const Infer *cx, const OriginStep *step) {
    const SizePlace *sources = step->sources;
    if (step->source_count == 1 && sources[0].size == step->place.size) {
        put_message(out, cx, MESSAGE(", which reads it from `{}`", sources[0].value->name));
        return;
    }
    for (int i = 0; i < step->source_count; i++) {
        const char *joint = i == 0                        ? ", which makes it from "
                            : i + 1 == step->source_count ? " and "
                                                          : ", ";
        put_message(out, cx, MESSAGE("{}{}", joint, sources[i].size));
    }
}

void put_origin(Buffer *out, const Infer *cx, const OriginStep *step) {
    static const char *const roles[] = {
        [FROM_INPUT] = "the input ", [FROM_CONSTANT] = "the constant ", [FROM_UNFOLLOWED] = ""};
    SizePlace place = step->place;
    const Op *op = place.value->op;
    if (step->kind == FROM_OP || step->kind == FROM_DATA) {
        put_message(out, cx, MESSAGE("comes from `{}` ({})", op_label(op), op->kind->name));
        put_text(out, step->kind == FROM_DATA ? ", where data decides it" : "");
        put_sources(out, cx, step);
    } else if (place.index < 0) {
        put_message(out, cx,
                    MESSAGE("comes from {}`{}`, whose rank is unknown", roles[step->kind],
                            place.value->name));
    } else {
        put_message(out, cx,
                    MESSAGE("is {} {} of {}`{}`", place.is_element ? "element" : "axis",
                            place.index, roles[step->kind], place.value->name));
    }
}
