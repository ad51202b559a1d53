#include "dialects/wave/mlir/constraints.h"

#include "dialects/wave/ops.h"
#include "infer/pass.h"

typedef struct Parameter {
    const Attr *written;
    Dim value; // DIM_UNKNOWN while it is being worked out, which ends a cycle
    bool is_visited;
} Parameter;

const Attr *hyperparameter(const Constraints *constraints, Str name) {
    const Parameter *parameter = map_get(&constraints->parameters_by_name, name);
    return parameter ? parameter->written : NULL;
}

// Expressions

int expression_count(const Attr *list) {
    const Attr *results = attr_item(list, "results");
    return results && (results->kind == ATTR_LIST || results->kind == ATTR_INTS) ? results->count
                                                                                 : 0;
}

Attrs expression_names(const Attr *list) {
    const Attr *names = attr_item(list, "names");
    for (int i = 0; names && names->kind == ATTR_LIST && i < names->count; i++)
        if (names->items[i].kind != ATTR_STRING)
            return (Attrs){0};
    return names && names->kind == ATTR_LIST ? (Attrs){names->items, names->count} : (Attrs){0};
}

// A number, a map with one result, or else an unknown number.
static Attr expression_at(const Attr *list, int index) {
    const Attr *results = attr_item(list, "results");
    Attr number = {.kind = ATTR_INT, .integer = DIM_UNKNOWN};
    if (index >= expression_count(list))
        return number;
    if (results->kind == ATTR_INTS)
        return (Attr){.kind = ATTR_INT, .integer = results->ints[index]};
    Attr item = results->items[index];
    bool is_map = item.kind == ATTR_AFFINE_MAP && item.map->result_count == 1 &&
                  affine_argument_count(item.map) == expression_names(list).count;
    return is_map || item.kind == ATTR_INT ? item : number;
}

int expression_dim(const Attr *list, int index) {
    Attr expression = expression_at(list, index);
    const Attr *dims = attr_item(list, "dims");
    if (expression.kind != ATTR_AFFINE_MAP || !dims || dims->kind != ATTR_INT)
        return -1;
    const AffineNode *node = &expression.map->nodes[expression.map->results[0].node];
    return node->kind == AFFINE_ARGUMENT && node->value < dims->integer ? (int)node->value : -1;
}

// Wave's name for each, and the answer's.
static const char *const index_symbols[][2] = {
    {"WG0", "wg0"}, {"WG1", "wg1"},     {"WG2", "wg2"},     {"T0", "tid0"},     {"T1", "tid1"},
    {"T2", "tid2"}, {"GPR_NUM", "gpr"}, {"DD0", "device0"}, {"DD1", "device1"}, {"DD2", "device2"},
};

static const char *index_symbol(Str name) {
    for (size_t i = 0; i < COUNT_OF(index_symbols); i++)
        if (name.size && name.data[0] == index_symbols[i][0][0] &&
            str_is(name, index_symbols[i][0]))
            return index_symbols[i][1];
    return NULL;
}

bool is_index_symbol(Str name) {
    return index_symbol(name) || str_starts_with(name, "_");
}

static Str answer_name(Infer *cx, Str name) {
    if (index_symbol(name))
        return str_of(index_symbol(name));
    if (str_starts_with(name, "_Iter_"))
        return format_text(cx, "trip_{}", str_slice(name, strlen("_Iter_"), name.size));
    return name;
}

static Dim parameter_value(Constraints *constraints, Str name, size_t depth);

// In `constraints->formulas`.
static Dim evaluate(Constraints *constraints, const Attr *list, int index, size_t depth) {
    Infer *cx = constraints->cx;
    Attr expression = expression_at(list, index);
    if (expression.kind == ATTR_INT)
        return expression.integer;
    budget_check_nesting(cx->arena->budget, depth, "hyperparameters");
    Attrs names = expression_names(list);
    Dim *arguments = arena_raw_array(cx->arena, Dim, names.count);
    budget_spend(cx->arena->budget, (size_t)names.count);
    for (int i = 0; i < names.count; i++) {
        Str name = names.items[i].string;
        arguments[i] = hyperparameter(constraints, name)
                           ? parameter_value(constraints, name, depth + 1)
                           : dim_symbol(constraints->formulas, answer_name(cx, name));
    }
    return affine_apply(cx->arena, constraints->formulas, expression.map, arguments, NULL)[0];
}

static Dim number_or_unknown(Dim dim) {
    return dim_is_int(dim) ? dim : DIM_UNKNOWN;
}

static Dim parameter_value(Constraints *constraints, Str name, size_t depth) {
    Parameter *parameter = map_get(&constraints->parameters_by_name, name);
    if (parameter && !parameter->is_visited) {
        parameter->is_visited = true;
        parameter->value =
            parameter->written->kind == ATTR_INT
                ? parameter->written->integer
                : number_or_unknown(evaluate(constraints, parameter->written, 0, depth));
    }
    return parameter ? parameter->value : DIM_UNKNOWN;
}

Dim hyperparameter_value(Constraints *constraints, Str name) {
    return parameter_value(constraints, name, 0);
}

Dim expression_number(Constraints *constraints, const Attr *list, int index) {
    return number_or_unknown(evaluate(constraints, list, index, 0));
}

// Wave prints each mapping once, as an alias, so the uses of one share their items.
Sequence written_sequence(Constraints *constraints, const Attr *mapping) {
    Arena *arena = constraints->cx->arena;
    const void *identity = mapping->kind == ATTR_DICT ? mapping->items : NULL;
    void **slot = map_slot_copying(arena, &constraints->sequences, KEY_OF(identity));
    if (!*slot) {
        Buffer offset = {arena};
        put_dim(&offset, constraints->formulas, evaluate(constraints, mapping, 0, 0));
        Sequence sequence = {buffer_str(&offset), expression_number(constraints, mapping, 1),
                             expression_number(constraints, mapping, 2)};
        *slot = arena_copy(arena, &sequence, sizeof sequence);
    }
    return *(Sequence *)*slot;
}

// Constraints

static bool is_constraint(const Attr *constraint, const char *kind) {
    const Attr *own = attr_item(constraint, "#");
    return own && own->kind == ATTR_STRING && str_is(own->string, kind);
}

static Str text_item(const Attr *constraint, const char *name) {
    const Attr *item = attr_item(constraint, name);
    return item && item->kind == ATTR_STRING ? item->string : (Str){0};
}

static bool read_hardware(Constraints *constraints, const Attr *hardware) {
    Infer *cx = constraints->cx;
    const Attr *threads = attr_item(hardware, "threads_per_wave");
    const Attr *waves = attr_item(hardware, "waves_per_block");
    const Attr *shapes = attr_item(hardware, "vector_shapes");
    if (constraints->has_hardware)
        return invalid_op(cx, "`wave.constraints` has two hardware constraints");
    if (!threads || threads->kind != ATTR_INT || threads->integer < 1)
        return invalid_op(cx, "the hardware constraint needs a positive `threads_per_wave`");
    if (waves && (waves->kind != ATTR_INTS || waves->count != 3))
        return invalid_op(cx, "the hardware constraint needs three numbers in `waves_per_block`");
    constraints->has_hardware = true;
    constraints->has_vector_shapes = shapes != NULL;
    constraints->tiling.threads_per_wave = threads->integer;
    constraints->mma_type = text_item(hardware, "mma_type");
    for (int axis = 0; waves && axis < 3; axis++)
        constraints->waves_per_block[axis] = waves->ints[axis];
    for (int i = 0; shapes && shapes->kind == ATTR_DICT && i < shapes->count; i++)
        if (shapes->items[i].kind == ATTR_INT)
            tiling_add(cx, &constraints->tiling, wave_name(cx, shapes->items[i].name))
                ->vector_shape = shapes->items[i].integer;
    return true;
}

static bool read_tile(Constraints *constraints, const Attr *constraint) {
    Infer *cx = constraints->cx;
    bool is_workgroup = is_constraint(constraint, "wave.workgroup_constraint");
    bool is_wave = is_constraint(constraint, "wave.wave_constraint");
    if (!is_workgroup && !is_wave && !is_constraint(constraint, "wave.tiling_constraint"))
        return true;
    Str name = text_item(constraint, "dim"), axis = text_item(constraint, "workgroup_dim");
    Dim size = expression_number(constraints, attr_item(constraint, "tile_size"), 0);
    if (!name.size || size < 1)
        return invalid_op(cx,
                          "the constraint on `{}` needs a `tile_size` that the hyperparameters "
                          "make a positive number",
                          name);
    DimTiling *dim = tiling_add(cx, &constraints->tiling, wave_name(cx, name));
    Dim *tile = is_workgroup ? &dim->workgroup_tile : is_wave ? &dim->wave_tile : &dim->loop_tile;
    if (dim_is_known(*tile))
        return invalid_op(cx, "`{}` has two constraints of one kind", name);
    *tile = size;
    if (!is_workgroup)
        return true;
    if (axis.size != 1 || axis.data[0] < 'x' || axis.data[0] > 'z')
        return invalid_op(cx, "the constraint on `{}` needs a `workgroup_dim` of x, y or z", name);
    dim->axis = axis.data[0] - 'x';
    if (dim->axis == 0)
        constraints->x_dimension = wave_name(cx, name);
    return true;
}

// A workgroup has as many waves along an axis as its tile has wave tiles.
static bool count_waves(Constraints *constraints, const Attr *constraint, bool is_given) {
    Infer *cx = constraints->cx;
    Str name = text_item(constraint, "dim");
    const DimTiling *dim = tiling_of(&constraints->tiling, wave_name(cx, name));
    if (!dim_is_known(dim->axis))
        return invalid_op(cx, "`{}` has a wave constraint, but no workgroup constraint", name);
    if (dim->workgroup_tile % dim->wave_tile)
        return invalid_op(cx, "the wave tile {} of `{}` does not divide its workgroup tile {}",
                          dim->wave_tile, name, dim->workgroup_tile);
    Dim *waves = constraints->waves_per_block, count = dim->workgroup_tile / dim->wave_tile;
    if (is_given && waves[dim->axis] != count)
        return invalid_op(cx, "the tiles of `{}` make {} waves, but `waves_per_block` has {}", name,
                          count, waves[dim->axis]);
    for (int axis = 0; axis < 3; axis++)
        waves[axis] = axis == dim->axis ? count : dim_is_known(waves[axis]) ? waves[axis] : 1;
    return true;
}

static bool read_constraints(Constraints *constraints) {
    const Attr *list = constraints->list;
    int count = list && list->kind == ATTR_LIST ? list->count : 0;
    for (int i = 0; i < count; i++)
        if (!(is_constraint(&list->items[i], "wave.hardware_constraint")
                  ? read_hardware
                  : read_tile)(constraints, &list->items[i]))
            return false;
    bool has_waves = dim_is_known(constraints->waves_per_block[0]);
    for (int i = 0; i < count; i++)
        if (is_constraint(&list->items[i], "wave.wave_constraint") &&
            !count_waves(constraints, &list->items[i], has_waves))
            return false;
    tiling_find_starts(constraints->cx, &constraints->tiling);
    return true;
}

// `shaped convert` keeps a module's attributes as the graph's.
static const Attr *inherited(const Graph *graph, const Function *function, const char *name) {
    const Attr *own = attrs_find(function->attrs, name);
    return own ? own
               : attrs_find(graph->is_fully_typed ? function->module_attrs : graph->attrs, name);
}

Constraints *constraints_of(Infer *cx, const Function *function, Constraints *previous) {
    const Attr *parameters = inherited(cx->graph, function, "wave.hyperparameters");
    const Attr *list = inherited(cx->graph, function, "wave.constraints");
    if (previous && previous->hyperparameters == parameters && previous->list == list)
        return previous;
    Constraints *constraints = arena_new(cx->arena, Constraints);
    *constraints = (Constraints){cx,
                                 parameters,
                                 list,
                                 .formulas = previous ? previous->formulas : dims_new(cx->arena),
                                 .x_dimension = DIM_UNKNOWN,
                                 .waves_per_block = {DIM_UNKNOWN, DIM_UNKNOWN, DIM_UNKNOWN}};
    for (int i = 0; parameters && parameters->kind == ATTR_DICT && i < parameters->count; i++)
        *map_slot(cx->arena, &constraints->parameters_by_name, parameters->items[i].name) =
            arena_copy(cx->arena, &(Parameter){&parameters->items[i], DIM_UNKNOWN},
                       sizeof(Parameter));

    Analysis *analysis = pass_analysis(cx);
    size_t reported = analysis->diagnostics.count;
    pass_at_op(cx, NULL);
    if (!read_constraints(constraints))
        constraints->has_hardware = false;
    if (analysis->diagnostics.count > reported)
        analysis->diagnostics.items[reported].span =
            (Span){function->span.begin, function->span.begin, function->span.line};
    return constraints;
}
