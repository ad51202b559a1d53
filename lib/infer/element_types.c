// Checks an op's element types against its schema. A forbidden type leaves the shapes as they are:
// the rule still runs, since other runtimes take such models, as with a bf16 Conv at opset 17.
#include "infer/state.h"

static bool allows(DTypeSet allowed, DType dtype) {
    return dtype < DTYPE_BUILTIN_COUNT && (allowed & DTYPE_BIT(dtype));
}

static void note_allowed_types(Infer *cx, DTypeSet allowed) {
    Buffer names = {cx->arena};
    for (DType dtype = DTYPE_I1; dtype < DTYPE_BUILTIN_COUNT; dtype++) {
        if (!allows(allowed, dtype))
            continue;
        put_text(&names, names.size ? ", " : "");
        put_str(&names, builtin_dtypes[dtype].name);
    }
    if (names.size)
        report_detail(cx, MESSAGE("note: the schema allows {}", buffer_str(&names)));
}

__attribute__((cold, noinline)) static void refuse_operand(Infer *cx, int input, DTypeSet allowed) {
    report_error(cx, "forbidden-type", "does not take the element type of `{}`, which is {}",
                 input_name(cx, input), input_type(cx, input));
    note_allowed_types(cx, allowed);
    cx->failed = false;
}

__attribute__((cold, noinline)) static void refuse_pair(Infer *cx, int a, int b) {
    report_error(cx, "forbidden-type", "needs one element type, but `{}` is {} and `{}` is {}",
                 input_name(cx, a), input_type(cx, a), input_name(cx, b), input_type(cx, b));
    cx->failed = false;
}

static bool kind_was_reported(const Infer *cx) {
    enum { LOOKED_AT = 256 };
    const Analysis *analysis = cx->driver->analysis;
    size_t count = analysis->diagnostics.count;
    for (size_t i = count > LOOKED_AT ? count - LOOKED_AT : 0; i < count; i++) {
        const Diagnostic *earlier = &analysis->diagnostics.items[i];
        if (earlier->op && earlier->op->kind == cx->op->kind &&
            strcmp(earlier->code, "forbidden-type") == 0)
            return true;
    }
    return false;
}

// No schema has a sequence of sequences or of optionals, or an optional of an optional.
static bool is_nested_too_deeply(const Type *type) {
    if (type->kind != TYPE_SEQUENCE && type->kind != TYPE_OPTIONAL)
        return false;
    const Type *item = type->parts[0];
    return item->kind == TYPE_OPTIONAL || item->kind == type->kind || is_nested_too_deeply(item);
}

// Only a warning, since the table does not list containers.
__attribute__((noinline)) static void check_container(Infer *cx, int input) {
    if (is_nested_too_deeply(input_type(cx, input)) && !kind_was_reported(cx))
        report_warning(cx, "forbidden-type", "does not take `{}`, which is {}",
                       input_name(cx, input), input_type(cx, input));
}

void check_operand_types(Infer *cx, const TypeConstraints *constraints) {
    // For each variable, the type that an earlier operand gave it, and that operand.
    uint8_t bound[MOST_TYPE_VARIABLES] = {DTYPE_UNKNOWN};
    int bound_by[MOST_TYPE_VARIABLES];
    const char *letter = constraints->operands;
    Values inputs = cx->op->inputs;
    for (int i = 0; i < inputs.count && *letter; i++) {
        int variable = *letter - 'a';
        char next = letter[1];
        letter += next != '+' && next != '*';
        const Type *type = inputs.items[i] ? cx->infos[inputs.items[i]->id].type : NULL;
        if (type && type->kind != TYPE_TENSOR)
            check_container(cx, i);
        if (!type || type->kind != TYPE_TENSOR || type->dtype == bound[variable] || !type->dtype)
            continue;
        if (bound[variable] && next != '*') {
            refuse_pair(cx, bound_by[variable], i);
            return;
        }
        if (!allows(constraints->allowed[variable], type->dtype)) {
            refuse_operand(cx, i, constraints->allowed[variable]);
            return;
        }
        bound[variable] = (uint8_t)type->dtype;
        bound_by[variable] = i;
    }
}

// Only a warning, and one for each kind of op: ONNX Runtime checks operands alone, and old exports
// are full of integer constants that their opset does not have.
void check_result_type(Infer *cx, const TypeConstraints *constraints) {
    const Type *type = output_info(cx, 0)->type;
    DTypeSet allowed = constraints->allowed[constraints->result - 'a'];
    if (type->kind != TYPE_TENSOR || !type->dtype || allows(allowed, type->dtype) ||
        kind_was_reported(cx))
        return;
    report_warning(cx, "forbidden-type", "gives {}, an element type that its schema does not have",
                   type);
    note_allowed_types(cx, allowed);
}
