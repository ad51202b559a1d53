// The upper-case items of syntax.h's formats, and the functions with which hooks add to the op.
#include "formats/mlir/directives.h"

// Operands

int mlir_operand_count(const MlirParser *parser) {
    return (int)(parser->uses.count - parser->draft->uses);
}

static Use *operand_at(const MlirParser *parser, int index) {
    if (index < 0 || index >= mlir_operand_count(parser))
        return NULL;
    return &parser->uses.items[parser->draft->uses + (size_t)index];
}

Written written_of_use(const Use *use) {
    if (!use)
        return (Written){0};
    return use->written.type || !use->value ? use->written : (Written){use->value->written};
}

const Type *mlir_operand_type(const MlirParser *parser, int index) {
    return written_of_use(operand_at(parser, index)).type;
}

void mlir_move_operand_last(MlirParser *parser, int index) {
    for (Use *next; (next = operand_at(parser, ++index));) {
        Use moved = next[-1];
        next[-1] = *next;
        *next = moved;
    }
}

bool is_at_value(const MlirParser *parser) {
    return parser->cursor.next == '%' &&
           !(scan_starts_line(parser) && starts_statement(parser, parser->cursor.at));
}

// Takes a comma only if a value follows it.
static bool accept_comma_before_value(MlirParser *parser) {
    if (parser->cursor.next != ',')
        return false;
    Cursor comma = parser->cursor;
    scan_past(parser, comma.at + 1);
    if (parser->cursor.next == '%')
        return true;
    parser->cursor = comma;
    return false;
}

#define DIRECTIVE(name) static void name(MlirParser *parser, __attribute__((unused)) Str argument)

DIRECTIVE(one_operand) {
    read_use(parser);
}

DIRECTIVE(any_operands) {
    if (!is_at_value(parser))
        return;
    do {
        read_use(parser);
    } while (accept_comma_before_value(parser));
}

// a0 b0 a1 b1 becomes a0 a1 b0 b1.
static void unzip(Arena *arena, void *items, size_t count, size_t size) {
    const char *old = arena_copy(arena, items, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + (i / 2 + i % 2 * ((count + 1) / 2)) * size, old + i * size, size);
}

DIRECTIVE(unzip_lists) {
    const Draft *draft = parser->draft;
    size_t arguments = parser->arguments.count - draft->arguments;
    if (arguments)
        unzip(parser->arena, &parser->arguments.items[draft->arguments], arguments,
              sizeof(Argument));
    else if (mlir_operand_count(parser) > 2 && draft->untyped == draft->uses)
        unzip(parser->arena, operand_at(parser, 0), (size_t)mlir_operand_count(parser),
              sizeof(Use));
}

// Types

// NULL if all have one.
static Use *next_untyped(MlirParser *parser) {
    Draft *draft = parser->draft;
    while (draft->untyped < parser->uses.count && parser->uses.items[draft->untyped].written.type)
        draft->untyped++;
    return draft->untyped < parser->uses.count ? &parser->uses.items[draft->untyped] : NULL;
}

static void push_result(MlirParser *parser, Written written) {
    array_push(parser->arena, &parser->results, written);
}

void mlir_add_result(MlirParser *parser, const Type *type) {
    push_result(parser, (Written){type});
}

static int index_in(Str argument) {
    return argument.data[0] - '0';
}

DIRECTIVE(operand_type) {
    Written written = read_written_type(parser);
    Use *use = argument.size ? operand_at(parser, index_in(argument)) : next_untyped(parser);
    if (use)
        use->written = written;
}

static void read_operand_types(MlirParser *parser, bool are_results_too) {
    bool is_first = true;
    for (Use *use; (use = next_untyped(parser)); is_first = false) {
        if (!is_first && !scan_accept(parser, ','))
            mlir_fail(parser, "a type for each operand");
        use->written = read_written_type(parser);
        if (are_results_too)
            push_result(parser, use->written);
    }
}

DIRECTIVE(operand_types) {
    read_operand_types(parser, false);
}

DIRECTIVE(paired_types) {
    read_operand_types(parser, true);
}

static Written read_shared_type(MlirParser *parser) {
    Written written = read_written_type(parser);
    for (Use *use; (use = next_untyped(parser));)
        use->written = written;
    return written;
}

DIRECTIVE(shared_type) {
    read_shared_type(parser);
}

DIRECTIVE(leave_untyped) {
    parser->draft->untyped = parser->uses.count;
}

void read_result_types(MlirParser *parser, bool may_be_several) {
    bool is_bracketed = scan_accept(parser, '(');
    if (is_bracketed && scan_accept(parser, ')'))
        return;
    do {
        push_result(parser, read_written_type(parser));
    } while ((is_bracketed || may_be_several) && scan_accept(parser, ','));
    if (is_bracketed)
        scan_expect(parser, ')');
}

static void read_operand_list(MlirParser *parser) {
    scan_expect(parser, '(');
    if (parser->cursor.next == ')' && next_untyped(parser))
        mlir_fail(parser, "a type for each operand");
    read_operand_types(parser, false);
    if (!scan_accept(parser, ')'))
        mlir_fail(parser, "`)` after a type for each operand");
    if (!scan_accept_str(parser, str_of("->")))
        mlir_fail(parser, "`->`");
}

// The operands' definitions predict the list of their types, so a list that has been read before is
// found by those, and only compared with the text. NULL if the list is not one to cache.
static CachedOperands *predict_operand_list(MlirParser *parser, const Use *uses, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        if (uses[i].written.type || !uses[i].value)
            return NULL;
        hash = hash_word(hash, (uintptr_t)uses[i].value->written);
    }
    return &parser->cached_operands[(hash >> 32) % CACHED_OPERANDS];
}

static void remember_operand_list(MlirParser *parser, CachedOperands *slot, const char *begin,
                                  const Use *uses, size_t count) {
    Written *types = arena_raw_array(parser->arena, Written, count);
    for (size_t i = 0; i < count; i++) {
        types[i] = uses[i].written;
        if (types[i].type->part_count) // it is read each time, so that its depth is counted
            return;
    }
    *slot = (CachedOperands){scan_text_from(parser, begin), types, count};
}

void read_signature(MlirParser *parser) {
    size_t first = parser->draft->untyped, count = parser->uses.count - first;
    Use *uses = count ? &parser->uses.items[first] : NULL;
    CachedOperands *slot = count ? predict_operand_list(parser, uses, count) : NULL;
    const char *begin = parser->cursor.at;
    if (slot && slot->count == count && scan_sees(parser, slot->text)) {
        uint32_t moved = (uint32_t)(begin - slot->text.data);
        for (size_t i = 0; i < count; i++)
            uses[i].written = (Written){slot->types[i].type, slot->types[i].begin + moved,
                                        slot->types[i].end + moved};
        scan_past(parser, begin + slot->text.size);
    } else {
        read_operand_list(parser);
        if (slot)
            remember_operand_list(parser, slot, begin, uses, count);
    }
    read_result_types(parser, false);
}

DIRECTIVE(signature) {
    read_signature(parser);
}

DIRECTIVE(same_type) {
    if (parser->cursor.next == '(')
        read_signature(parser);
    else
        push_result(parser, read_shared_type(parser));
}

DIRECTIVE(result_types) {
    read_result_types(parser, true);
}

DIRECTIVE(result_type) {
    push_result(parser, read_stripped_type(parser, argument));
}

DIRECTIVE(ignored_type) {
    read_stripped_type(parser, argument);
}

DIRECTIVE(result_like) {
    push_result(parser, written_of_use(operand_at(parser, index_in(argument))));
}

static const Type *with_dtype(MlirParser *parser, const Type *type, DType dtype) {
    if (!type || !type_has_elements(type))
        return NULL;
    Type model = *type;
    model.dtype = dtype;
    return type_intern(parser->graph->types, &model);
}

DIRECTIVE(result_mask) {
    Written written = written_of_use(operand_at(parser, index_in(argument)));
    written.type = with_dtype(parser, written.type, DTYPE_I1);
    push_result(parser, written);
}

DIRECTIVE(result_element) {
    TypeTable *types = parser->graph->types;
    const Type *type = mlir_operand_type(parser, index_in(argument));
    bool is_known = type && type->kind == TYPE_TENSOR &&
                    (dtype_info(types, type->dtype)->type ||
                     !dtype_is(types, type->dtype, CLASS_OTHER | CLASS_QUANTIZED));
    mlir_add_result(parser, is_known ? type_of_element(types, type->dtype) : NULL);
}

DIRECTIVE(result_named) {
    TypeTable *types = parser->graph->types;
    mlir_add_result(parser, argument.data[0] == '!'
                                ? type_opaque(types, argument)
                                : scalar_type(parser, dtype_named(types, argument)));
}

const Type *mlir_result_type(const MlirParser *parser, int index) {
    size_t place = parser->draft->results + (size_t)index;
    return place < parser->results.count ? parser->results.items[place].type : NULL;
}

void mlir_imply_operand_type(MlirParser *parser, int index, const Type *type) {
    Use *use = operand_at(parser, index);
    bool has_result = parser->results.count > parser->draft->results;
    if (use) {
        use->written = has_result ? parser->results.items[parser->draft->results] : (Written){0};
        use->written.type = type;
    }
}

// Attributes

void mlir_set_attr(MlirParser *parser, const char *name, Attr value) {
    array_push(parser->arena, &parser->attrs, attr_named(name, value));
}

const Attr *mlir_find_attr(const MlirParser *parser, const char *name) {
    size_t first = parser->draft->attrs, count = parser->attrs.count - first;
    return count ? attrs_find((Attrs){parser->attrs.items + first, (int)count}, name) : NULL;
}

void draft_set_attr(MlirParser *parser, Str name, Attr value) {
    value.name = name;
    array_push(parser->arena, &parser->attrs, value);
}

DIRECTIVE(attr_dictionary) {
    if (parser->cursor.next == '{')
        read_attr_entries(parser);
}

DIRECTIVE(enum_attr) {
    draft_set_attr(parser, argument, mlir_enum(parser));
}

DIRECTIVE(constant) {
    const Type *type;
    draft_set_attr(parser, argument, mlir_typed_attribute(parser, &type));
    mlir_add_result(parser, type);
}

// Regions

DIRECTIVE(arguments) {
    if (!is_at_value(parser))
        return;
    do {
        read_argument(parser);
    } while (accept_comma_before_value(parser));
}

DIRECTIVE(bindings) {
    if (!is_at_value(parser))
        return;
    do {
        Argument bound = {read_value_name(parser), .use = (ptrdiff_t)parser->uses.count};
        scan_expect(parser, '=');
        read_use(parser);
        array_push(parser->arena, &parser->arguments, bound);
        if (scan_accept(parser, ':'))
            parser->uses.items[bound.use].written = read_written_type(parser);
    } while (accept_comma_before_value(parser));
}

DIRECTIVE(region) {
    read_region(parser);
    if (!str_is(argument, "keep"))
        parser->arguments.count = parser->draft->arguments;
}

DIRECTIVE(no_region) {
    draft_add_region(parser);
}

DIRECTIVE(implied_terminator) {
    Region *last = parser->draft->last_region;
    if (!last->last || !(str_equal(last->last->kind->name, argument) || last->last->is_broken))
        add_implied_op(parser, last, argument, (Values){0}, 0);
}

DIRECTIVE(successor) {
    read_successor(parser);
}

void mlir_add_applied_region(MlirParser *parser, Str op_name, const char *terminator,
                             const Type *type) {
    Region *body = draft_add_region(parser);
    body->inputs = (Values){arena_raw_array(parser->arena, Value *, 2), 2};
    for (int i = 0; i < 2; i++) {
        body->inputs.items[i] = graph_new_value(parser->graph, (Str){0}, NULL);
        body->inputs.items[i]->written = type;
    }
    body->outputs = add_implied_op(parser, body, op_name, body->inputs, 1)->outputs;
    body->outputs.items[0]->written = type;
    add_implied_op(parser, body, str_of(terminator), body->outputs, 0);
}

// clang-format off
static const Directive directives[] = {
    {"%",         one_operand,     '%'},
    {"%*",        any_operands,    '%'},
    {"ATTRS",     attr_dictionary, '{'},
    {"SIGNATURE", signature,       '('},
    {"SAME",      same_type},
    {"PAIRS",     paired_types},
    {"OPERANDS",  operand_types},
    {"OPERAND",   operand_type},
    {"ALL",       shared_type},
    {"UNTYPED",   leave_untyped},
    {"RESULTS",   result_types},
    {"RESULT",    result_type},
    {"TYPE",      ignored_type},
    {"LIKE",      result_like},
    {"MASK",      result_mask},
    {"ELEMENT",   result_element},
    {"IS",        result_named},
    {"ENUM",      enum_attr,       '<'},
    {"CONSTANT",  constant},
    {"ARGUMENTS", arguments,       '%'},
    {"BINDINGS",  bindings,        '%'},
    {"UNZIP",     unzip_lists},
    {"REGION",    region,          '{'},
    {"NO_REGION", no_region},
    {"ENDS",      implied_terminator},
    {"BLOCK",     successor,       '^'},
};
// clang-format on

const Directive *find_directive(Str name) {
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (name.data[0] == directives[i].name[0] && str_is(name, directives[i].name))
            return &directives[i];
    return NULL;
}
