// The shapes of the JSON form's ops.
#include "dialects/wave/ops.h"

#include "dialects/wave/wave.h"
#include "infer/control.h"
#include "rules/require.h"

// Names

// A type whose sizes are not its names, as after `--bind`, has the names as this encoding.
static const char NAMES_ENCODING[] = "wave.names";

Dim wave_name(Infer *cx, Str text) {
    int symbol = dims_find_symbol(cx->dims, text);
    if (symbol >= 0)
        return dims_symbol(cx->dims, symbol)->bare;
    // `--input` hides the symbols of the shape that it replaces, but they are still its names.
    budget_spend(cx->arena->budget, (size_t)dims_symbol_count(cx->dims));
    for (int i = 0; i < dims_symbol_count(cx->dims); i++)
        if (str_equal(dims_symbol(cx->dims, i)->name, text))
            return dims_symbol(cx->dims, i)->bare;
    const char *error = NULL;
    Dim name = dim_parse(cx->dims, text, &error);
    return error ? dim_symbol(cx->dims, text) : name;
}

static bool has_names(const Type *type) {
    return type && type_has_elements(type) && type->is_complete;
}

Shape wave_names(const Value *value, const Type *type) {
    if (!value || !has_names(type))
        return shape_unknown();
    const Attr *encoding = type->encoding;
    if (encoding && encoding->name.data == NAMES_ENCODING && encoding->count == type->shape.rank)
        return (Shape){encoding->count, (Dim *)encoding->ints};
    bool is_declared =
        !value->op && has_names(value->written) && value->written->shape.rank == type->shape.rank;
    return is_declared ? value->written->shape : type->shape;
}

int name_index(Shape names, Dim name) {
    for (int axis = 0; axis < names.rank; axis++)
        if (names.dims[axis] == name)
            return axis;
    return -1;
}

bool names_contain(Shape names, Shape others) {
    for (int axis = 0; axis < others.rank; axis++)
        if (name_index(names, others.dims[axis]) < 0)
            return false;
    return true;
}

bool names_equal(Shape a, Shape b) {
    return a.rank == b.rank &&
           (a.rank < 1 || memcmp(a.dims, b.dims, (size_t)a.rank * sizeof *a.dims) == 0);
}

static bool names_match(Shape a, Shape b) {
    return a.rank == b.rank && names_contain(a, b);
}

static Shape input_names(Infer *cx, int input) {
    if (!has_input(cx, input))
        return shape_unknown();
    Shape names = wave_names(cx->op->inputs.items[input], input_type(cx, input));
    if (names.rank == RANK_UNKNOWN)
        not_checked(cx);
    return names;
}

static Shape distinct_names(Infer *cx, Shape names) {
    for (int axis = 0; axis < names.rank; axis++) {
        if (name_index(names, names.dims[axis]) != axis) {
            invalid_op(cx, "has the dimension {} twice in {}", names.dims[axis], names);
            return shape_unknown();
        }
    }
    return names;
}

static Dim name_of_attr(Infer *cx, const Attr *attr) {
    if (attr && attr->kind == ATTR_STRING && attr->string.size)
        return wave_name(cx, attr->string);
    return attr && attr->kind == ATTR_INT && attr->integer >= 0 ? attr->integer : DIM_UNKNOWN;
}

static Shape shape_attr(Infer *cx) {
    const Attr *attr = find_attr(cx, "shape");
    bool is_list = attr && (attr->kind == ATTR_LIST || attr->kind == ATTR_INTS);
    Shape names = shape_new(cx, is_list ? attr->count : RANK_UNKNOWN);
    for (int axis = 0; axis < names.rank && is_list; axis++) {
        Attr item = attr->kind == ATTR_LIST ? attr->items[axis]
                                            : (Attr){.kind = ATTR_INT, .integer = attr->ints[axis]};
        names.dims[axis] = name_of_attr(cx, &item);
        is_list = dim_is_known(names.dims[axis]);
    }
    if (is_list)
        return distinct_names(cx, names);
    invalid_op(cx, "needs `shape`, a list of dimension names");
    return shape_unknown();
}

static Dim dim_attr(Infer *cx) {
    Dim name = name_of_attr(cx, find_attr(cx, "dim"));
    if (!dim_is_known(name))
        invalid_op(cx, "needs `dim`, the name of a dimension");
    return name;
}

static DType dtype_attr(Infer *cx) {
    Str name = attr_string(cx, "dtype", "");
    DType dtype = name.size ? dtype_named(cx->types, name) : DTYPE_UNKNOWN;
    if (dtype_is(cx->types, dtype, CLASS_BOOL | CLASS_INTEGER | CLASS_FLOAT))
        return dtype;
    invalid_op(cx, "needs `dtype`, an element type such as f16");
    return DTYPE_UNKNOWN;
}

// The size of a dimension that no operand has is that of the first memory that has it.
static Dim size_in_memory(Infer *cx, Dim name) {
    Values memories = cx->graph->entry ? cx->graph->entry->body.inputs : (Values){0};
    for (int i = 0; i < memories.count; i++) {
        budget_spend(cx->arena->budget, 1);
        const Type *type = cx->infos[memories.items[i]->id].type;
        int axis = name_index(wave_names(memories.items[i], type), name);
        if (axis >= 0)
            return type->shape.dims[axis];
    }
    return dim_simplify(cx->dims, name);
}

// The size of a dimension, which all operands that have it agree on.
static Dim size_named(Infer *cx, Dim name) {
    Place found = named_size(DIM_UNKNOWN, NULL);
    for (int input = 0; input < input_count(cx); input++) {
        int axis = name_index(input_names(cx, input), name);
        if (axis < 0)
            continue;
        Place place = input_axis(cx, input, axis);
        if (found.input >= 0)
            place.size = require_equal(cx, found, place, "the two axes have one name");
        found = place;
    }
    return found.input >= 0 ? found.size : size_in_memory(cx, name);
}

static const Type *type_named(Infer *cx, DType dtype, Shape names, Shape sizes) {
    Type model = {.kind = TYPE_TENSOR, .dtype = dtype, .shape = sizes};
    size_t bytes = names.rank > 0 ? (size_t)names.rank * sizeof(Dim) : 0;
    if (bytes && memcmp(names.dims, sizes.dims, bytes) != 0) {
        Attr encoding = {str_of(NAMES_ENCODING), ATTR_INTS, names.rank, .ints = names.dims};
        model.encoding = arena_copy(cx->arena, &encoding, sizeof encoding);
    }
    return type_intern(cx->types, &model);
}

static void set_named(Infer *cx, DType dtype, Shape names) {
    Shape sizes = shape_new(cx, names.rank);
    for (int axis = 0; axis < names.rank; axis++)
        sizes.dims[axis] = size_named(cx, names.dims[axis]);
    set_type(cx, 0, type_named(cx, dtype, names, sizes));
}

// Reads and writes

static bool require_reordering(Infer *cx, int input, Shape order) {
    Shape names = input_names(cx, input);
    return names.rank != RANK_UNKNOWN && order.rank != RANK_UNKNOWN &&
           require(cx, names_match(names, order),
                   "has `shape` {}, which is no reordering of `{}`'s {}", order,
                   input_name(cx, input), names);
}

Shape wave_access_names(Infer *cx) {
    int memory = input_count(cx) - 1;
    if (!find_attr(cx, "shape"))
        return distinct_names(cx, input_names(cx, memory));
    Shape order = shape_attr(cx);
    return require_reordering(cx, memory, order) ? order : shape_unknown();
}

static void infer_access(Infer *cx) {
    bool reads = cx->rule->variant == WAVE_READ;
    has_effect(cx, reads ? "it reads memory" : "it writes memory");
    int64_t elements = attr_int(cx, "elements_per_thread", 1);
    if (elements < 1)
        invalid_op(cx, "has `elements_per_thread` {}, but a thread holds at least 1", elements);
    Shape names = wave_access_names(cx);
    if (reads && !cx->failed)
        set_named(cx, input_dtype(cx, 0), names);
}

// Matrix products

static const MmaType *mma_type(Infer *cx) {
    const Attr *attr = find_attr(cx, "mma");
    if (!attr)
        attr = attr_item(attrs_find(cx->graph->attrs, "wave"), "mma");
    return require_mma_type(cx, as_string(cx, attr, "F32_16x16x16_F16"));
}

bool wave_decode_mma(Infer *cx, Mma *mma) {
    Shape lhs = input_names(cx, 0), rhs = input_names(cx, 1), acc = input_names(cx, 2);
    mma->type = mma_type(cx);
    if (cx->failed || lhs.rank < 0 || rhs.rank < 0 || acc.rank < 0)
        return false;
    if (acc.rank < 2)
        return invalid_op(cx, "needs an accumulator of rank 2 or more, but `{}` is {}",
                          input_name(cx, 2), acc);
    mma->m = acc.dims[acc.rank - 2];
    mma->n = acc.dims[acc.rank - 1];

    int contracted = 0;
    for (int axis = 0; axis < lhs.rank; axis++) {
        if (name_index(rhs, lhs.dims[axis]) >= 0 && name_index(acc, lhs.dims[axis]) < 0) {
            mma->k = lhs.dims[axis];
            contracted++;
        }
    }
    bool has_sides = (name_index(lhs, mma->m) >= 0 && name_index(rhs, mma->n) >= 0) ||
                     (name_index(lhs, mma->n) >= 0 && name_index(rhs, mma->m) >= 0);
    return require(cx, contracted == 1,
                   "must sum over one dimension, but {} and {} share {} that {} lacks", lhs, rhs,
                   contracted, acc) &&
           require(cx, has_sides, "cannot make the rows and columns of {} from {} and {}", acc, lhs,
                   rhs);
}

static void infer_mma(Infer *cx) {
    Mma mma = {0};
    if (wave_decode_mma(cx, &mma) && dim_is_known(size_named(cx, mma.k)))
        set_named(cx, input_dtype(cx, 2), input_names(cx, 2));
}

// Other values

static void infer_register(Infer *cx) {
    DType dtype = dtype_attr(cx);
    set_named(cx, dtype, shape_attr(cx));
}

static void infer_binary(Infer *cx) {
    Shape a = input_names(cx, 0), b = input_names(cx, 1);
    if (a.rank == RANK_UNKNOWN || b.rank == RANK_UNKNOWN)
        return;
    if (require(cx, names_contain(a, b) || names_contain(b, a),
                "cannot combine `{}` {} and `{}` {}: neither has all the other's dimensions",
                input_name(cx, 0), a, input_name(cx, 1), b) &&
        require_same_dtype(cx, 0, 1))
        set_named(cx, input_dtype(cx, 0), names_contain(b, a) ? b : a);
}

static void infer_div(Infer *cx) {
    if (!dtype_is(cx->types, input_dtype(cx, 1), CLASS_FLOAT))
        may_trap(cx, "the divisor may be 0");
    infer_binary(cx);
}

static void infer_unary(Infer *cx) {
    set_named(cx, input_dtype(cx, 0), input_names(cx, 0));
}

static void infer_cast(Infer *cx) {
    set_named(cx, dtype_attr(cx), input_names(cx, 0));
}

static void infer_reduction(Infer *cx) {
    Dim reduced = dim_attr(cx);
    Shape names = input_names(cx, 0), initial = input_names(cx, 1);
    if (cx->failed || names.rank == RANK_UNKNOWN ||
        !require(cx, name_index(names, reduced) >= 0, "reduces {}, but `{}` is {}", reduced,
                 input_name(cx, 0), names))
        return;
    Shape kept = shape_new(cx, names.rank);
    kept.rank = 0;
    for (int axis = 0; axis < names.rank; axis++)
        if (names.dims[axis] != reduced)
            kept.dims[kept.rank++] = names.dims[axis];
    if (require(cx, names_contain(kept, initial),
                "reduces to {}, but starts from `{}`, which is {}", kept, input_name(cx, 1),
                initial))
        set_named(cx, input_dtype(cx, 0), kept);
}

static void infer_permute(Infer *cx) {
    Shape order = shape_attr(cx);
    if (require_reordering(cx, 0, order))
        set_named(cx, input_dtype(cx, 0), order);
}

static void infer_broadcast(Infer *cx) {
    Shape target = shape_attr(cx), names = input_names(cx, 0);
    if (target.rank != RANK_UNKNOWN &&
        require(cx, names_contain(target, names), "has `shape` {}, which lacks some of `{}`'s {}",
                target, input_name(cx, 0), names))
        set_named(cx, input_dtype(cx, 0), target);
}

static void infer_iterate(Infer *cx) {
    const Region *body = cx->op->regions;
    int count = input_count(cx);
    if (!body || body->next || body->inputs.count != count || body->outputs.count != count ||
        output_count(cx) != count) {
        invalid_op(cx,
                   "needs one region, and as many region inputs, region outputs and results as "
                   "its {} initial values",
                   count);
        return;
    }
    dim_attr(cx);
    ValueInfos carried = input_infos(cx, 0, count);
    for (int i = 0; i < count; i++) {
        Shape names = input_names(cx, i);
        carried.items[i].contents = NULL;
        if (names.rank != RANK_UNKNOWN)
            carried.items[i].type = type_named(cx, input_dtype(cx, i), names, input_shape(cx, i));
    }
    ValueInfos yielded = infer_region(cx, body, carried, DIM_UNKNOWN);
    for (int i = 0; i < count && i < yielded.count; i++) {
        Shape before = input_names(cx, i);
        Shape after = wave_names(body->outputs.items[i], yielded.items[i].type);
        if (before.rank == RANK_UNKNOWN || after.rank == RANK_UNKNOWN ||
            require(cx, names_match(before, after), "starts from `{}` {}, but its body yields {}",
                    input_name(cx, i), before, after))
            set_type(cx, i, carried.items[i].type);
    }
}

#define BINARY .inputs = {2, 2}, .flags = OP_ELEMENTWISE, .variant = WAVE_BINARY
#define UNARY .inputs = {1, 1}, .flags = OP_ELEMENTWISE, .variant = WAVE_UNARY

// clang-format off
static const OpRule rules[] = {
    {"read",       .inputs = {1, 1},    .infer = infer_access, .variant = WAVE_READ},
    {"write",      .inputs = {2, 2},    .infer = infer_access, .variant = WAVE_WRITE},
    {"register",   .inputs = {0, 0},    .infer = infer_register},
    {"mma",        .inputs = {3, 3},    .infer = infer_mma, .variant = WAVE_MMA, .flags = OP_MULTIPLIES},
    {"add",        BINARY,              .infer = infer_binary},
    {"sub",        BINARY,              .infer = infer_binary},
    {"mul",        BINARY,              .infer = infer_binary},
    {"div",        BINARY,              .infer = infer_div},
    {"maximum",    BINARY,              .infer = infer_binary},
    {"neg",        UNARY,               .infer = infer_unary},
    {"abs",        UNARY,               .infer = infer_unary},
    {"exp2",       UNARY,               .infer = infer_unary},
    {"reciprocal", UNARY,               .infer = infer_unary},
    {"cast",       UNARY,               .infer = infer_cast},
    {"sum",        .inputs = {1, 2},    .infer = infer_reduction},
    {"max",        .inputs = {1, 2},    .infer = infer_reduction},
    {"permute",    .inputs = {1, 1},    .infer = infer_permute, .variant = WAVE_PERMUTE},
    {"broadcast",  .inputs = {1, 1},    .infer = infer_broadcast},
    {"iterate",    .inputs = {0, MANY}, .infer = infer_iterate, .variant = WAVE_ITERATE,
                   .flags = OP_ANY_RANK},
    {0},
};
// clang-format on

static bool is_json_form(const Graph *graph) {
    return !is_in_wave_dialect(graph);
}

const Dialect wave_json_dialect = {
    .tables = (const OpTable[]){{"wave", rules}, {0}},
    .applies_to = is_json_form,
};
