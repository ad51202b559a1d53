// Decides which `?`s can become numbers. MLIR's verifier wants some types to be identical: a call's
// operands and its function's arguments, or a loop's values on every trip. So values and functions'
// results are joined in a union-find, and a class gets a number only if all its members have it.
// A member is pinned if its type cannot be changed, and then has only the numbers already written.
#include "transforms/annotate/mlir.h"

#include "formats/mlir/source.h"
#include "ir/escapes.h"
#include "support/sets.h"

typedef struct Member {
    const Type *written;
    Shape shape; // numbers or unknowns. At a class's root, once settled, what all agree on
    bool is_pinned;
} Member;

typedef struct Refiner {
    Graph *graph;
    const Analysis *analysis;
    Member *members;         // values by id, then functions' results
    uint32_t *first_results; // by function id
    size_t count;
    Sets classes; // of members
} Refiner;

// An op of a kind that is newer than the analysis has no row.
static TypeTies ties_of(const Analysis *analysis, const Op *op) {
    if (op->is_broken || op->kind->id >= analysis->graph->kinds.count ||
        attrs_find(op->attrs, "output_operand_aliases"))
        return TIES_FIXED;
    TypeTies ties = analysis->rules[op->kind->id].ties;
    return ties == TIES_DEFAULT ? TIES_FIXED : ties;
}

// Classes

static bool is_tensor(const Type *type) {
    return type && type->kind == TYPE_TENSOR;
}

// Values of different ranks, such as a loop's condition and what it carries, do not correspond.
static void tie_alike(Refiner *refiner, const Value *a, const Value *b) {
    if (!a || !b || !is_tensor(a->written) || !is_tensor(b->written))
        return;
    int first = a->written->shape.rank, second = b->written->shape.rank;
    if (first == second || first == RANK_UNKNOWN || second == RANK_UNKNOWN)
        sets_join(refiner->classes, a->id, b->id);
}

static void tie_from_last(Refiner *refiner, Values a, Values b) {
    for (int i = 1; i <= a.count && i <= b.count; i++)
        tie_alike(refiner, a.items[a.count - i], b.items[b.count - i]);
}

static void tie_results(Refiner *refiner, const Function *function, Values values) {
    for (int i = 0; i < values.count && i < function->result_count; i++)
        if (values.items[i])
            sets_join(refiner->classes, values.items[i]->id,
                      refiner->first_results[function->id] + (uint32_t)i);
}

static void pin(Refiner *refiner, Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i])
            refiner->members[values.items[i]->id].is_pinned = true;
}

static void pin_signature(Refiner *refiner, const Function *function) {
    pin(refiner, function->body.inputs);
    for (int i = 0; i < function->result_count; i++)
        refiner->members[refiner->first_results[function->id] + (uint32_t)i].is_pinned = true;
}

static void apply_ties(Refiner *refiner, const Op *op, TypeTies ties, Values values) {
    if (ties == TIES_FIXED) {
        pin(refiner, values);
    } else if (ties == TIES_BY_PASS) {
        for (int i = 0; i < values.count; i++)
            if (values.items[i] && is_tensor(values.items[i]->written))
                pin(refiner, (Values){&values.items[i], 1});
    } else if (ties == TIES_ALIGNED) {
        tie_from_last(refiner, values, op->inputs);
        tie_from_last(refiner, values, op->outputs);
    } else if (ties == TIES_ONE_SHAPE && op->outputs.count) {
        for (int i = 0; i < values.count; i++)
            tie_alike(refiner, values.items[i], op->outputs.items[0]);
    }
}

static void tie_function(Refiner *refiner, const Op *op, const Attr *attr, TypeTies ties) {
    const Function *function =
        attr->kind == ATTR_STRING ? graph_find_function(refiner->graph, attr->string) : NULL;
    if (!function)
        return;
    if (ties == TIES_FIXED)
        pin_signature(refiner, function);
    if (str_is(attr->name, "callee") || str_is(attr->name, "decomposition")) {
        tie_from_last(refiner, op->inputs, function->body.inputs);
        tie_results(refiner, function, op->outputs);
    }
}

// Pins the values of a dialect's own types. Only that dialect's ops are known to accept new ones.
static void pin_opaque(Refiner *refiner, Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && !is_tensor(values.items[i]->written))
            pin(refiner, (Values){&values.items[i], 1});
}

static void tie_op(void *argument, const Op *op) {
    Refiner *refiner = argument;
    TypeTies ties = ties_of(refiner->analysis, op);
    for (int i = 0; !op->places && i < op->outputs.count; i++)
        if (op->outputs.items[i]) // it may be newer than the analysis
            refiner->members[op->outputs.items[i]->id].written = op->outputs.items[i]->written;
    if (ties != TIES_BY_PASS) {
        pin_opaque(refiner, op->inputs);
        pin_opaque(refiner, op->outputs);
    }
    apply_ties(refiner, op, ties, op->inputs);
    apply_ties(refiner, op, ties, op->outputs);
    for (const Region *region = op->regions; region; region = region->next) {
        for (const Region *block = region; block; block = block->next_block) {
            apply_ties(refiner, op, ties, block->inputs);
            apply_ties(refiner, op, ties, block->outputs);
        }
    }
    for (int i = 0; i < op->attrs.count; i++)
        tie_function(refiner, op, &op->attrs.items[i], ties);
    bool is_printed_anew = !op->places && op->span.line == 0;
    for (int i = 0; i < op->outputs.count && !is_printed_anew; i++)
        if (!op->places || !op->places->output_types[i].end)
            pin(refiner, (Values){&op->outputs.items[i], 1});
}

// Shapes

static Shape meet(Arena *arena, Shape a, Shape b) {
    if (a.rank != b.rank || a.rank == RANK_UNKNOWN)
        return shape_unknown();
    Shape both = {a.rank, arena_raw_array(arena, Dim, a.rank)};
    for (int i = 0; i < a.rank; i++) {
        bool is_number = dim_is_int(a.dims[i]) && a.dims[i] >= 0;
        both.dims[i] = is_number && a.dims[i] == b.dims[i] ? a.dims[i] : DIM_UNKNOWN;
    }
    return both;
}

// The numbers that hold for all callers.
static Shape inferred_numbers(Arena *arena, const ValueResult *result) {
    Shape shape = result->type->shape;
    for (; result; result = result->next)
        shape = meet(arena, shape, is_tensor(result->type) ? result->type->shape : shape_unknown());
    return shape;
}

static Member member_for(Arena *arena, const ValueResult *result, const Analysis *unassuming) {
    Member member = {result->value->written, inferred_numbers(arena, result)};
    const ValueResult *plain = unassuming ? result_of(unassuming, result->value) : NULL;
    if (unassuming)
        member.shape =
            meet(arena, member.shape, plain ? inferred_numbers(arena, plain) : shape_unknown());
    return member;
}

static void add_members(Refiner *refiner, const Analysis *analysis, const Analysis *unassuming) {
    const Graph *graph = refiner->graph;
    refiner->first_results = arena_raw_array(graph->arena, uint32_t, graph->functions.count);
    refiner->count = graph->value_count;
    array_each (function, &graph->functions) {
        refiner->first_results[(*function)->id] = (uint32_t)refiner->count;
        refiner->count += (size_t)(*function)->result_count;
    }
    refiner->classes = sets_new(graph->arena, (uint32_t)refiner->count);
    refiner->members = arena_raw_array(graph->arena, Member, refiner->count);
    for (uint32_t i = 0; i < refiner->count; i++)
        refiner->members[i] = (Member){NULL, shape_unknown(), i < graph->value_count};
    for (uint32_t i = 0; i < analysis->graph->value_count; i++)
        if (analysis->values[i].value && analysis->values[i].type)
            refiner->members[i] = member_for(graph->arena, &analysis->values[i], unassuming);
    const bool *escapes = escaping_functions(graph);
    array_each (each, &graph->functions) {
        const Function *function = *each;
        for (int i = 0; i < function->result_count; i++)
            refiner->members[refiner->first_results[function->id] + (uint32_t)i].written =
                function->result_types[i];
        if (!function->has_body || escapes[function->id])
            pin_signature(refiner, function);
        for (const Region *block = &function->body; block; block = block->next_block)
            tie_results(refiner, function, block->outputs);
    }
}

// Computes each class's shape, and stores it at the root. A function's result is no value, so it
// has no inferred shape to contribute.
static void settle(Refiner *refiner) {
    Arena *arena = refiner->graph->arena;
    Shape *shapes = arena_raw_array(arena, Shape, refiner->count);
    bool *has_shape = arena_array(arena, bool, refiner->count);
    for (uint32_t i = 0; i < refiner->count; i++) {
        const Member *member = &refiner->members[i];
        const Type *written = member->written;
        Shape shape = member->shape;
        // A type with an encoding stays as written, since the encoding may depend on the shape.
        if (!is_tensor(written) || written->encoding || member->is_pinned)
            shape = is_tensor(written) ? written->shape : shape_unknown();
        else if (i >= refiner->graph->value_count)
            continue;
        uint32_t root = sets_find(refiner->classes, i);
        shapes[root] = has_shape[root] ? meet(arena, shapes[root], shape) : shape;
        has_shape[root] = true;
    }
    for (uint32_t i = 0; i < refiner->count; i++)
        refiner->members[i].shape = has_shape[i] ? shapes[i] : shape_unknown();
}

// Text

static uint32_t member_of(const Refiner *refiner, const Mention *mention) {
    return mention->is_result ? refiner->first_results[mention->function] + mention->slot
                              : mention->value;
}

static bool is_dialect_type(const Member *member, Str text) {
    return !is_tensor(member->written) && str_starts_with(text, "!") && str_ends_with(text, ">") &&
           !memchr(text.data, '\n', text.size);
}

static void tie_mentions(Refiner *refiner, Mentions mentions) {
    array_each (mention, &mentions) {
        uint32_t member = member_of(refiner, mention);
        Str text = str_slice(refiner->graph->source, mention->begin, mention->end);
        if (!mlir_spells_sizes(text) && !is_dialect_type(&refiner->members[member], text))
            refiner->members[member].is_pinned = true;
        if (mention > mentions.items && mention[-1].begin == mention->begin)
            sets_join(refiner->classes, member, member_of(refiner, mention - 1));
    }
}

// The written type with the numbers of its class. NULL if that changes nothing.
static const Type *refined_type(Refiner *refiner, uint32_t member) {
    const Type *written = refiner->members[member].written;
    Shape shape = refiner->members[sets_find(refiner->classes, member)].shape;
    if (!is_tensor(written) || written->is_static || shape.rank < 0 ||
        (written->shape.rank >= 0 && written->shape.rank != shape.rank))
        return NULL;
    Dim dims[MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++) {
        Dim own = shape_dim(written->shape, axis);
        dims[axis] = dim_is_int(own) || !dim_is_int(shape.dims[axis]) ? own : shape.dims[axis];
    }
    Type model = *written;
    model.shape = (Shape){shape.rank, dims};
    const Type *type = type_intern(refiner->graph->types, &model);
    return type == written ? NULL : type;
}

// By value id: the new types that a pass has for values, or NULL. They fit together only as a
// whole, so there are none if one of them cannot be written.
static const Type **find_respellings(Refiner *refiner, const Analysis *analysis) {
    Graph *graph = refiner->graph;
    const Type **types = arena_array(graph->arena, const Type *, refiner->count);
    for (uint32_t id = 0; id < analysis->graph->value_count; id++) {
        const Type *type = imported_type(editor_of(graph), analysis,
                                         respelled_type(analysis, analysis->values[id].value));
        types[id] = type == refiner->members[id].written ? NULL : type;
    }
    bool is_whole = true;
    for (uint32_t i = 0; i < refiner->count; i++)
        is_whole &= types[i] == types[sets_find(refiner->classes, i)] &&
                    !(types[i] && refiner->members[i].is_pinned);
    return is_whole ? types : NULL;
}

Refinement refine_mlir_types(Graph *graph, const Analysis *analysis, const Analysis *unassuming) {
    Refiner refiner = {graph, analysis};
    add_members(&refiner, analysis, unassuming);
    graph_each_op(graph, tie_op, &refiner);
    tie_mentions(&refiner, mlir_mentions(graph));
    settle(&refiner);

    const Type **respellings = find_respellings(&refiner, analysis);
    const Type **types =
        respellings ? respellings : arena_array(graph->arena, const Type *, refiner.count);
    for (uint32_t i = 0; i < refiner.count; i++)
        types[i] = types[i] ? types[i] : refined_type(&refiner, i);
    return (Refinement){types, types + graph->value_count, respellings != NULL};
}
