// Rewrites of custom calls: those that emulate dynamic ops which StableHLO lacks, and JAX's
// assertions.
#include "dialects/stablehlo/rewrites.h"

#include "dialects/stablehlo/stablehlo.h"
#include "ir/escapes.h"

// Replaces the custom call by a StableHLO op, without the custom call's attributes.
static Op *recast_as_op(Rewriter *rw, const char *kind, int operands) {
    static const char *const names[] = {"api_version",
                                        "backend_config",
                                        "call_target_name",
                                        "called_computations",
                                        "has_side_effect",
                                        "operand_layouts",
                                        "indices_of_shape_operands",
                                        "result_layouts",
                                        "output_operand_aliases"};
    Op *op = recast(rw, kind, operands);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        edit_drop_attr(rw->editor, op, names[i]);
    return op;
}

// A condition that is true only because it is asserted has no contents here.
static void drop_true_assertion(Rewriter *rw) {
    if (input_cond(rw->cx, 0) != COND_TRUE || output_count(rw->cx))
        return;
    edit_erase_op(rw->editor, rw->cx->op);
    rw->changes++;
}

static void make_reduce_window(Rewriter *rw) {
    static const char *const names[] = {"window_dimensions", "window_strides", "base_dilations",
                                        "window_dilations"};
    Infer *cx = rw->cx;
    int first = input_count(cx) - 5;
    const Attr *called = find_attr(cx, "called_computations");
    bool has_one = called && called->kind == ATTR_LIST && called->count == 1;
    const Function *reducer =
        has_one ? graph_find_function(rw->graph, as_string(cx, called->items, "")) : NULL;
    if (!reducer || !is_one_block(reducer) || reducer == cx->function)
        return;
    DimList lists[5];
    for (int i = 0; i < 5; i++) {
        lists[i] = known_numbers(rw, first + i);
        if (lists[i].count < 0)
            return;
    }
    const Op *op = recast_as_op(rw, "stablehlo.reduce_window", first);
    for (int i = 0; i < 4; i++)
        set_list_attr(rw, op, names[i], lists[i]);
    set_padding_attr(rw, op, lists[4]);
    edit_add_region(rw->editor, op, reducer, "stablehlo.return");
}

static void make_top_k(Rewriter *rw) {
    DimList k = known_numbers(rw, 1);
    if (k.count == 1)
        set_int_attr(rw, recast_as_op(rw, "chlo.top_k", 1), "k", k.at[0]);
}

static void make_rng_bit_generator(Rewriter *rw) {
    if (has_static_results(rw) && known_numbers(rw, 1).count >= 0 &&
        find_attr(rw->cx, "rng_algorithm"))
        recast_as_op(rw, "stablehlo.rng_bit_generator", 1);
}

// Inputs, as many initial values, k, and then the results' shapes. XLA takes k as an attribute.
static void make_approximate_top_k(Rewriter *rw) {
    Infer *cx = rw->cx;
    int operands = 2 * output_count(cx);
    const Attr *config = find_attr(cx, "mhlo.backend_config");
    DimList k = known_numbers(rw, operands);
    if (!config || config->kind != ATTR_DICT || k.count != 1 || !has_static_results(rw))
        return;
    Attr *items = arena_raw_array(cx->arena, Attr, config->count + 1);
    for (int i = 0; i < config->count; i++)
        items[i] = config->items[i];
    items[config->count] = (Attr){str_of("top_k"), ATTR_INT, .integer = k.at[0]};
    const Op *op = recast(rw, "stablehlo.custom_call", operands);
    edit_drop_attr(rw->editor, op, "indices_of_shape_operands");
    edit_set_attr(rw->editor, op,
                  (Attr){config->name, ATTR_DICT, config->count + 1, .items = items}, NULL);
    edit_set_attr(rw->editor, op,
                  (Attr){str_of("call_target_name"), ATTR_STRING, .string = str_of("ApproxTopK")},
                  NULL);
}

// Removes the wrapper that StableHLO's refinement puts around each argument to keep its type.
static void unwrap_operand(Rewriter *rw) {
    const Op *op = rw->cx->op;
    if (op->inputs.count == 0 || op->outputs.count != 1 || !has_static_results(rw) ||
        op->inputs.items[0]->written != op->outputs.items[0]->written)
        return;
    edit_bypass_op(rw->editor, op, op->inputs, NULL);
    rw->changes++;
}

// Dropping operands must not renumber one that a result is aliased to.
static bool aliases_past(Infer *cx, int64_t operand) {
    const Attr *aliases = find_attr(cx, "output_operand_aliases");
    for (int i = 0; aliases && aliases->kind == ATTR_LIST && i < aliases->count; i++)
        if (as_int(cx, attr_item(&aliases->items[i], "operand_index"), 0) >= operand)
            return true;
    return false;
}

// `indices_of_shape_operands` lists operands that only give the results' shapes, and that the
// function which is called does not take.
static void drop_shape_operands(Rewriter *rw) {
    Infer *cx = rw->cx;
    const Attr *attr = find_attr(cx, "indices_of_shape_operands"),
               *layouts = find_attr(cx, "operand_layouts");
    if (!attr || !has_static_results(rw))
        return;
    DimList indices = list_of(cx, attr);
    int count = input_count(cx), kept = 0;
    bool *is_shape = arena_array(cx->arena, bool, count);
    for (int i = 0; i < indices.count; i++) {
        Dim index = indices.at[i];
        if (index < 0 || index >= count || known_numbers(rw, (int)index).count < 0 ||
            aliases_past(cx, index))
            return;
        is_shape[index] = true;
    }
    bool has_layouts = layouts && layouts->kind == ATTR_LIST && layouts->count == count;
    Value **operands = arena_raw_array(cx->arena, Value *, count);
    Attr *kept_layouts = arena_raw_array(cx->arena, Attr, count);
    for (int i = 0; i < count; i++) {
        operands[kept] = cx->op->inputs.items[i];
        kept_layouts[kept] = has_layouts ? layouts->items[i] : (Attr){0};
        kept += !is_shape[i];
    }
    const Op *op =
        edit_recast_op(rw->editor, cx->op, "stablehlo.custom_call", (Values){operands, kept});
    edit_drop_attr(rw->editor, op, "indices_of_shape_operands");
    if (has_layouts)
        edit_set_attr(rw->editor, op, (Attr){layouts->name, ATTR_LIST, kept, .items = kept_layouts},
                      NULL);
    rw->changes++;
}

void rewrite_custom_call(Rewriter *rw) {
    static const struct {
        const char *target;
        void (*rewrite)(Rewriter *rw);
    } targets[] = {
        {"shape_assertion", drop_true_assertion},
        {"stablehlo.dynamic_reduce_window", make_reduce_window},
        {"stablehlo.dynamic_top_k", make_top_k},
        {"stablehlo.dynamic_approx_top_k", make_approximate_top_k},
        {"stablehlo.dynamic_rng_bit_generator", make_rng_bit_generator},
        {"stablehlo.shape_refinement_operand_wrapper", unwrap_operand},
    };
    Str target = attr_string(rw->cx, "call_target_name", "");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (str_is(target, targets[i].target)) {
            targets[i].rewrite(rw);
            return;
        }
    }
    drop_shape_operands(rw);
}
