// Data symbols, with value numbering: two sizes that must be equal get one symbol.
//
// A size's key is its op and the expression tree of the op's operands, up to a fixed size. Equal
// keys mean equal sizes within one run of a region, so a symbol is reused only there and in nested
// regions, never by another trip of a loop or another call. Keys are built on demand, so an op that
// makes no symbol pays nothing.
#include "infer/state.h"

enum { MOST_OPERANDS_IN_KEY = 64, MOST_COPIES_FOLLOWED = 16, MOST_BYTES_COPIED = 512 };

typedef enum KeyPart { PART_ABSENT, PART_VALUE, PART_ELEMENTS, PART_OP, PART_CAUSE } KeyPart;

typedef struct Key {
    Infer *cx;
    Buffer bytes;
    int operands_left;
} Key;

typedef struct NumberedSize {
    Dim symbol;
    const Scope *scope;
} NumberedSize;

static void put_word(Key *key, int64_t word) {
    put_str(&key->bytes, KEY_OF(word));
}

// Long data is keyed by its address. That can miss a match, but never makes a false one.
static void put_data(Key *key, const void *data, size_t size) {
    put_word(key, (int64_t)size);
    if (size <= MOST_BYTES_COPIED)
        put_str(&key->bytes, (Str){data, size});
    else
        put_word(key, (intptr_t)data);
}

static void put_attr(Key *key, const Attr *written) {
    const Attr *attr = written->kind == ATTR_REF ? resolve_attr_ref(key->cx, written) : written;
    put_data(key, written->name.data, written->name.size);
    put_word(key, attr ? attr->kind : ATTR_REF);
    if (!attr)
        return;
    if (attr->kind == ATTR_INT || attr->kind == ATTR_FLOAT)
        put_word(key, attr->integer);
    else if (attr->kind == ATTR_STRING)
        put_data(key, attr->string.data, attr->string.size);
    else if (attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS)
        put_data(key, attr->ints, attr->count * sizeof *attr->ints);
    else
        put_word(key, (intptr_t)attr);
}

// The op's rule if its results depend on its operands and attributes alone, and otherwise NULL.
static const OpRule *deterministic_rule(const Infer *cx, const Op *op) {
    if (!op || op->regions || op->is_broken)
        return NULL;
    const KindRule *kind = &cx->driver->analysis->rules[op->kind->id];
    bool is_deterministic =
        kind->rule && kind->dialect->is_stateless && !(kind->rule->flags & OP_RANDOM);
    return is_deterministic ? kind->rule : NULL;
}

// Looks through copies and reshapes, to the earliest value with the same elements in order.
static const Value *original_of(Infer *cx, const Value *value) {
    for (int steps = 0; steps < MOST_COPIES_FOLLOWED; steps++) {
        const OpRule *rule = deterministic_rule(cx, value->op);
        if (!rule || !(rule->flags & OP_MAY_COPY) || !value->op->inputs.count ||
            !value->op->inputs.items[0])
            break;
        const Value *operand = value->op->inputs.items[0];
        const Type *from = cx->infos[operand->id].type, *to = cx->infos[value->id].type;
        Dim count = shape_size(cx, from->shape);
        if (!from->dtype || from->dtype != to->dtype || !dim_is_known(count) ||
            count != shape_size(cx, to->shape))
            break;
        value = operand;
    }
    return value;
}

// False, with nothing written, unless every element is known exactly. A computed float is not: its
// formula does not say how it was rounded.
static bool put_known_elements(Key *key, const ValueInfo *info) {
    Infer *cx = key->cx;
    if (!info->contents || !is_small(info->type))
        return false;
    bool is_float = dtype_is(cx->types, info->type->dtype, CLASS_FLOAT);
    const Tensor *literal = info->contents->literal;
    DimList elements = info_elements(cx, info);
    size_t start = key->bytes.size;
    put_word(key, PART_ELEMENTS);
    put_word(key, elements.count);
    for (int i = 0; i < elements.count; i++) {
        double real = 0;
        if (is_float ? !literal || !tensor_float(literal, i, &real)
                     : !dim_is_known(elements.at[i])) {
            key->bytes.size = start;
            return false;
        }
        put_str(&key->bytes, is_float ? KEY_OF(real) : KEY_OF(elements.at[i]));
    }
    return true;
}

static int breadth_of(const Op *op) {
    return op->inputs.count + op->outputs.count + op->attrs.count;
}

static void put_op(Key *key, const Op *op);

// Writes a key for the value's elements in row-major order, ignoring its shape.
static void put_elements(Key *key, const Value *value) {
    value = original_of(key->cx, value);
    const ValueInfo *info = &key->cx->infos[value->id];
    put_word(key, info->type->dtype);
    if (put_known_elements(key, info))
        return;
    const Op *op = value->op;
    if (!deterministic_rule(key->cx, op) || breadth_of(op) > key->operands_left) {
        put_word(key, PART_VALUE);
        put_word(key, value->id);
        return;
    }
    key->operands_left -= breadth_of(op);
    put_op(key, op);
    for (int i = 0; i < op->outputs.count; i++)
        put_word(key, op->outputs.items[i] == value);
}

static void put_op(Key *key, const Op *op) {
    put_word(key, PART_OP);
    put_word(key, op->kind->id);
    put_word(key, op->attrs.count);
    for (int i = 0; i < op->attrs.count; i++)
        put_attr(key, &op->attrs.items[i]);
    put_word(key, op->outputs.count);
    for (int i = 0; i < op->outputs.count; i++)
        put_word(key, op->outputs.items[i] != NULL);
    put_word(key, op->inputs.count);
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *operand = op->inputs.items[i];
        const Type *type = operand ? key->cx->infos[operand->id].type : NULL;
        if (type && type->is_complete) {
            put_word(key, PART_ELEMENTS);
            put_word(key, type->id);
            put_elements(key, operand);
        } else {
            put_word(key, operand ? PART_VALUE : PART_ABSENT);
            put_word(key, operand ? operand->id : 0);
        }
    }
}

static Dim fresh_size(Infer *cx, int64_t min, Dim max) {
    const OpKind *kind = cx->op->kind;
    Buffer stem = {cx->arena};
    for (size_t i = kind->domain.size ? kind->domain.size + 1 : 0; i < kind->name.size; i++) {
        char c = kind->name.data[i];
        put_char(&stem, c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c);
    }
    return dim_fresh_symbol(cx->dims, buffer_str(&stem), ORIGIN_DATA, min, max);
}

static bool is_in_scope(const Infer *cx, const NumberedSize *size) {
    const Scope *scope = cx->driver->position.scope;
    while (scope && scope != size->scope)
        scope = scope->parent;
    // A symbol of a discarded trial is hidden.
    return scope == size->scope && dim_has_origin(cx->dims, size->symbol, 1U << ORIGIN_DATA);
}

// The bounds are part of the key, since each op has proved them from its own facts.
static Dim numbered_size(Key *key, int64_t min, Dim max) {
    Infer *cx = key->cx;
    put_word(key, min);
    put_word(key, max);
    budget_spend(cx->arena->budget, key->bytes.size / sizeof(Dim));
    void **slot = map_slot(cx->arena, &cx->driver->numbering.sizes, buffer_str(&key->bytes));
    NumberedSize *size = *slot;
    if (!size || !is_in_scope(cx, size)) {
        size = *slot = arena_new(cx->arena, NumberedSize);
        *size = (NumberedSize){fresh_size(cx, min, max), cx->driver->position.scope};
    }
    return size->symbol;
}

// A pass runs ops on synthetic operands, whose defining ops must not go into a key.
static bool can_number(const Infer *cx) {
    return !cx->driver->is_in_pass && deterministic_rule(cx, cx->op) &&
           breadth_of(cx->op) <= MOST_OPERANDS_IN_KEY;
}

Dim data_size(Infer *cx, int64_t min, Dim max) {
    if (!can_number(cx))
        return fresh_size(cx, min, max);
    Numbering *numbering = &cx->driver->numbering;
    if (numbering->op_run != cx->driver->ops_run)
        numbering->sizes_of_op = 0;
    numbering->op_run = cx->driver->ops_run;

    Key key = {cx, {cx->arena}, MOST_OPERANDS_IN_KEY};
    put_op(&key, cx->op);
    put_word(&key, numbering->sizes_of_op++);
    return numbered_size(&key, min, max);
}

Dim data_size_from(Infer *cx, SizeCause cause, Dim max) {
    if (!can_number(cx) || !dim_is_known(cause.sizes[0]) || !dim_is_known(cause.sizes[1]))
        return fresh_size(cx, 0, max);
    Key key = {cx, {cx->arena}, MOST_OPERANDS_IN_KEY};
    put_word(&key, PART_CAUSE);
    put_data(&key, cause.function, strlen(cause.function));
    put_str(&key.bytes, KEY_OF(cause.sizes));
    for (int i = 0; cause.inputs; i++, cause.inputs >>= 1) {
        if (cause.inputs & 1 && has_input(cx, i))
            put_elements(&key, cx->op->inputs.items[i]);
        else if (cause.inputs & 1)
            put_word(&key, -1);
    }
    return numbered_size(&key, 0, max);
}
