// Bufferization turns the shape operand of a reshape into a buffer and a store for each size, or
// into a constant global. This reads such a list back.
#include "dialects/memref/memref.h"

// Past this many ops between the allocation and the use, the contents count as unknown.
enum { MOST_OPS_BETWEEN = 256 };

static bool is_op(const Op *op, const char *name) {
    return op && str_equal(op->kind->name, str_of(name));
}

// Whether the op, or one inside it, has the buffer as an operand.
static bool uses(const Op *op, const Value *buffer, int *steps) {
    bool is_used = --*steps < 0;
    for (int i = 0; i < op->inputs.count; i++)
        is_used |= op->inputs.items[i] == buffer;
    for (const Region *region = op->regions; region && !is_used; region = region->next)
        for (const Region *block = region; block && !is_used; block = block->next_block)
            for (const Op *inner = block->first; inner && !is_used; inner = inner->next)
                is_used = uses(inner, buffer, steps);
    return is_used;
}

static Dim operand_value(Infer *cx, const Op *op, int input) {
    const Value *value = op->inputs.items[input];
    return value ? info_fill(cx, relied_on(cx, &cx->infos[value->id])) : DIM_UNKNOWN;
}

static const Dim *follow_stores(Infer *cx, const Value *buffer, const Type *type) {
    Dim *elements = arena_raw_array(cx->arena, Dim, type->size);
    for (int64_t i = 0; i < type->size; i++)
        elements[i] = DIM_UNKNOWN;
    int steps = MOST_OPS_BETWEEN;
    for (const Op *op = buffer->op->next; op != cx->op; op = op->next) {
        if (!op || steps < 0)
            return NULL;
        bool only_reads =
            is_op(op, "memref.load") ||
            (is_op(op, "memref.reshape") && op->inputs.count == 2 && op->inputs.items[0] != buffer);
        if (!uses(op, buffer, &steps) || only_reads)
            continue;
        if (!is_op(op, "memref.store") || op->inputs.count != 2 + type->shape.rank ||
            op->inputs.items[1] != buffer)
            return NULL;
        Dim index = type->shape.rank ? operand_value(cx, op, 2) : 0;
        if (index < 0 || index >= type->size)
            return NULL;
        elements[index] = operand_value(cx, op, 0);
    }
    return elements;
}

// Counts the ops with this symbol name in a region, and in those inside it.
static int find_symbol(Infer *cx, const Region *region, Str name, const Op **found) {
    int count = 0;
    region_each_op (op, region) {
        budget_spend(cx->arena->budget, 1);
        const Attr *own = attrs_find(op->attrs, "sym_name");
        if (own && own->kind == ATTR_STRING && str_equal(own->string, name)) {
            *found = op;
            count++;
        }
        for (const Region *inner = op->regions; inner; inner = inner->next)
            count += find_symbol(cx, inner, name, found);
    }
    return count;
}

// Globals stand outside any function. NULL unless exactly one has the name, and it is constant.
static const Attr *constant_global(Infer *cx, const Attr *name) {
    const Function *outside = graph_find_function(cx->graph, (Str){0});
    const Op *found = NULL;
    if (!outside || !name || name->kind != ATTR_STRING ||
        find_symbol(cx, &outside->body, name->string, &found) != 1)
        return NULL;
    return is_op(found, "memref.global") && attrs_find(found->attrs, "constant")
               ? attrs_find(found->attrs, "initial_value")
               : NULL;
}

const Dim *stored_elements(Infer *cx, int input) {
    const Type *type = input_type(cx, input);
    if (!is_small(type) || type->shape.rank > 1 || !dtype_is(cx->types, type->dtype, CLASS_INTEGER))
        return NULL;
    const Value *buffer = cx->op->inputs.items[input];
    if (is_op(buffer->op, "memref.alloc") || is_op(buffer->op, "memref.alloca"))
        return follow_stores(cx, buffer, type);
    const Attr *value = is_op(buffer->op, "memref.get_global") && is_op(cx->op, "memref.reshape")
                            ? constant_global(cx, attrs_find(buffer->op->attrs, "name"))
                            : NULL;
    if (!value || value->kind != ATTR_TENSOR || value->tensor->type->size != type->size ||
        value->tensor->type->dtype != type->dtype)
        return NULL;
    ValueInfo info = info_of_literal(cx, value->tensor);
    return info_elements(cx, &info).at;
}
