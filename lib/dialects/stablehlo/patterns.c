// Patterns are matched on the graph, and their constants through known values.
#include "dialects/stablehlo/patterns.h"

const Op *made_by(const Value *value, const char *name, int operands) {
    const Op *op = value ? value->op : NULL;
    if (!op || op->inputs.count != operands || op->is_broken ||
        !str_is(op->kind->domain, "stablehlo"))
        return NULL;
    Str own = str_slice(op->kind->name, op->kind->domain.size + 1, op->kind->name.size);
    for (int i = 0; i < operands; i++)
        if (!op->inputs.items[i])
            return NULL;
    return str_is(own, name) ? op : NULL;
}

const Value *other_operand(const Op *op, const Value *value) {
    if (!op)
        return NULL;
    Value *const *operands = op->inputs.items;
    return operands[0] == value ? operands[1] : operands[1] == value ? operands[0] : NULL;
}

// Looks through a concatenate to the value that gives entry `index`; otherwise returns the list.
static const Value *source_of_entry(Infer *cx, const Value *list, int index) {
    enum { MOST_COPIES = 8 };
    const Op *join = list->op ? made_by(list, "concatenate", list->op->inputs.count) : NULL;
    if (!join || cx->infos[list->id].type->size != join->inputs.count ||
        index >= join->inputs.count)
        return list;
    for (int i = 0; i < join->inputs.count; i++)
        if (cx->infos[join->inputs.items[i]->id].type->size != 1)
            return list;
    const Value *entry = join->inputs.items[index];
    for (int i = 0; i < MOST_COPIES; i++) {
        const Op *copy = made_by(entry, "reshape", 1);
        copy = copy ? copy : made_by(entry, "convert", 1);
        const Value *from = copy ? copy->inputs.items[0] : NULL;
        if (!from || cx->infos[from->id].type->dtype != cx->infos[entry->id].type->dtype)
            break;
        entry = from;
    }
    return entry;
}

const Value *find_addend(Infer *cx, const Value *sum, const Value *base, int index) {
    const Op *add = made_by(sum, "add", 2);
    for (int i = 0; add && i < 2; i++)
        if (cx->infos[add->inputs.items[i]->id].type == cx->infos[base->id].type &&
            source_of_entry(cx, add->inputs.items[i], index) == source_of_entry(cx, base, index))
            return add->inputs.items[1 - i];
    return NULL;
}

static bool has_string(const Op *op, const char *name, const char *value) {
    const Attr *attr = attrs_find(op->attrs, name);
    return attr && attr->kind == ATTR_STRING && str_is(attr->string, value);
}

// The comparison that made the value, if it is in this direction.
static const Op *compared(const Value *value, const char *direction) {
    const Op *op = made_by(value, "compare", 2);
    return op && has_string(op, "comparison_direction", direction) ? op : NULL;
}

static const Value *operand_of(const Op *op, int index) {
    return op ? op->inputs.items[index] : NULL;
}

static bool holds(Infer *cx, const Value *value, Dim number) {
    return value && info_fill(cx, &cx->infos[value->id]) == number;
}

// For a value that may not have been analysed yet.
static bool is_constant(Infer *cx, const Value *value, Dim number) {
    const Op *constant = made_by(value, "constant", 0);
    const Attr *literal = constant ? attrs_find(constant->attrs, "value") : NULL;
    if (!literal || literal->kind != ATTR_TENSOR)
        return false;
    ValueInfo info = info_of_literal(cx, literal->tensor);
    return info_fill(cx, &info) == number;
}

// If the value is a signed comparison of `x` with 0 in this direction, returns `x`.
static const Value *compared_with_zero(Infer *cx, const Value *value, const char *direction) {
    const Op *op = compared(value, direction);
    return holds(cx, operand_of(op, 1), 0) && !has_string(op, "compare_type", "UNSIGNED")
               ? operand_of(op, 0)
               : NULL;
}

static bool has_operands_of(const Op *op, const Op *model) {
    return op && operand_of(op, 0) == operand_of(model, 0) &&
           operand_of(op, 1) == operand_of(model, 1);
}

// select(sign(a) != sign(b) and a rem b != 0, a div b - 1, a div b)
static bool rounds_down(Infer *cx, const Op *both, const Value *corrected, const Op *division) {
    const Op *signs = compared(operand_of(both, 0), "NE");
    const Op *less = made_by(corrected, "subtract", 2);
    const Value *left_over = compared_with_zero(cx, operand_of(both, 1), "NE");
    for (int i = 0; i < 2; i++)
        if (operand_of(made_by(operand_of(signs, i), "sign", 1), 0) != operand_of(division, i))
            return false;
    return has_operands_of(made_by(left_over, "remainder", 2), division) && less &&
           operand_of(less, 0)->op == division && holds(cx, operand_of(less, 1), 1);
}

// With r = a rem b: select((r < 0) != (b < 0) and r != 0, r + b, r)
static bool follows_divisor(Infer *cx, const Op *both, const Value *corrected, const Value *r) {
    const Op *signs = compared(operand_of(both, 0), "NE");
    const Value *b = operand_of(r->op, 1);
    return compared_with_zero(cx, operand_of(signs, 0), "LT") == r &&
           compared_with_zero(cx, operand_of(signs, 1), "LT") == b &&
           compared_with_zero(cx, operand_of(both, 1), "NE") == r &&
           other_operand(made_by(corrected, "add", 2), r) == b;
}

// Whether the op is a select of its last three operands. A call to JAX's `@_where` is one, with the
// dimension variables as its first operands.
static bool selects(Infer *cx) {
    if (str_is(cx->op->kind->name, "stablehlo.select"))
        return true;
    const Function *function = graph_find_function(cx->graph, attr_string(cx, "callee", ""));
    if (!function || function->body.outputs.count != 1 || function->body.next_block)
        return false;
    Values arguments = function->body.inputs;
    const Op *select = made_by(function->body.outputs.items[0], "select", 3);
    for (int i = 0; i < 3; i++)
        if (!select || arguments.count != input_count(cx) ||
            operand_of(select, i) != arguments.items[arguments.count - 3 + i])
            return false;
    return true;
}

void recognise_floor_division(Infer *cx) {
    const Type *type = output_info(cx, 0)->type;
    if (input_count(cx) < 3 || output_count(cx) != 1 || cx->failed || !type ||
        !dtype_is(cx->types, type->dtype, CLASS_SIGNED))
        return;
    Value *const *last = cx->op->inputs.items + input_count(cx) - 3;
    const Op *both = made_by(last[0], "and", 2);
    const Op *division = both ? made_by(last[2], "divide", 2) : NULL;
    const Op *remainder = both ? made_by(last[2], "remainder", 2) : NULL;
    if (!(division && rounds_down(cx, both, last[1], division)) &&
        !(remainder && follows_divisor(cx, both, last[1], last[2])))
        return;
    const Op *truncated = last[2]->op;
    ValueInfo operands[] = {cx->infos[operand_of(truncated, 0)->id],
                            cx->infos[operand_of(truncated, 1)->id]};
    ValueInfo plain = fold_infos(cx, division ? FOLD_FLOOR_DIV : FOLD_MOD, operands, 2, type);
    if (plain.contents && selects(cx))
        set_info(cx, 0, plain);
}

static int index_among(Values values, const Value *value) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] == value)
            return i;
    return -1;
}

static bool is_made_in(const Region *region, const Op *op) {
    region_each_op (own, region) {
        if (own == op)
            return true;
    }
    return false;
}

// Whether a value of a loop's condition is the same on every trip.
static bool is_invariant(const Region *test, const Region *body, const Value *value, int depth) {
    static const struct {
        const char *name;
        int operands;
    } pure[] = {{"constant", 0}, {"convert", 1}, {"add", 2}, {"subtract", 2}, {"multiply", 2}};
    int carried = index_among(test->inputs, value);
    if (carried >= 0)
        return body->outputs.items[carried] == body->inputs.items[carried];
    if (!is_made_in(test, value->op))
        return true;
    for (size_t i = 0; depth > 0 && i < COUNT_OF(pure); i++) {
        const Op *op = made_by(value, pure[i].name, pure[i].operands);
        int found = 0;
        while (op && found < op->inputs.count &&
               is_invariant(test, body, operand_of(op, found), depth - 1))
            found++;
        if (op && found == op->inputs.count)
            return true;
    }
    return false;
}

Counter find_counter(Infer *cx, const Region *test, const Region *body) {
    enum { MOST_DEPTH = 4 };
    const Counter none = {-1, NULL};
    const Op *less = compared(test->outputs.items[0], "LT");
    int index = less ? index_among(test->inputs, operand_of(less, 0)) : -1;
    if (index < 0 || !dtype_is(cx->types, input_dtype(cx, index), CLASS_INTEGER))
        return none;
    const Op *step = made_by(body->outputs.items[index], "add", 2);
    bool is_signed = dtype_is(cx->types, input_dtype(cx, index), CLASS_SIGNED);
    if (!is_constant(cx, other_operand(step, body->inputs.items[index]), 1) ||
        has_string(less, "compare_type", is_signed ? "UNSIGNED" : "SIGNED") ||
        !is_invariant(test, body, operand_of(less, 1), MOST_DEPTH))
        return none;
    return (Counter){index, operand_of(less, 1)};
}
