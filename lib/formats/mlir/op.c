// One op: its results' names, its generic or pretty form, and the Op that its parts make.
#include "formats/mlir/parser.h"

enum { MOST_RESULTS = 1 << 16 };

// Reading

static void read_result_names(MlirParser *parser) {
    do {
        array_push(parser->arena, &parser->names, read_result_name(parser));
        if (!scan_accept(parser, ':'))
            continue;
        const char *at = parser->cursor.at;
        int64_t count = mlir_integer(parser);
        if (count < 1 || count > MOST_RESULTS)
            scan_reject(parser, at, "a name stands for 1 to %d results", MOST_RESULTS);
        parser->counted_results += (size_t)count;
        if (parser->counted_results > MOST_RESULTS + (size_t)(parser->end - parser->begin))
            give_up(parser->arena->budget, SHAPED_LIMIT,
                    "the text names more results than it has bytes");
        parser->names.items[parser->names.count - 1].count = (uint32_t)count;
    } while (scan_accept(parser, ','));
    scan_expect(parser, '=');
}

size_t draft_named_results(const MlirParser *parser) {
    size_t count = 0;
    for (size_t i = parser->draft->names; i < parser->names.count; i++)
        count += parser->names.items[i].count;
    return count;
}

size_t mlir_named_results(const MlirParser *parser) {
    return draft_named_results(parser);
}

static void read_generic_form(MlirParser *parser) {
    scan_expect(parser, '(');
    if (parser->cursor.next != ')') {
        do {
            read_use(parser);
        } while (scan_accept(parser, ','));
    }
    scan_expect(parser, ')');
    if (scan_accept(parser, '[')) {
        do {
            read_successor(parser);
        } while (scan_accept(parser, ','));
        scan_expect(parser, ']');
    }
    if (scan_accept(parser, '<')) {
        read_attr_entries(parser);
        scan_expect(parser, '>');
    }
    if (scan_accept(parser, '(')) {
        do {
            read_region(parser);
        } while (scan_accept(parser, ','));
        scan_expect(parser, ')');
    }
    if (parser->cursor.next == '{')
        read_attr_entries(parser);
    scan_expect(parser, ':');
    read_signature(parser);
}

static void read_pretty_form(MlirParser *parser) {
    const OpForm *form = parser->draft->form;
    if (form->flags & SYNTAX_FUNCTION) {
        read_function_form(parser);
    } else if (form->flags & SYNTAX_MODULE) {
        if (form->syntax->parse)
            form->syntax->parse(parser);
        read_module_form(parser);
    } else if (!form->syntax) {
        read_unknown_form(parser);
    } else {
        format_read(parser, form->elements);
        if (form->syntax->parse)
            form->syntax->parse(parser);
    }
}

// Making the Op

Attrs draft_attrs(MlirParser *parser) {
    size_t first = parser->draft->attrs, count = parser->attrs.count - first;
    if (count == 0)
        return (Attrs){0};
    return (Attrs){arena_copy(parser->arena, parser->attrs.items + first, count * sizeof(Attr)),
                   (int)count};
}

void note_if_guessed(MlirParser *parser, const Value *value) {
    if (parser->draft->is_guessed && value->written)
        *map_slot_copying(parser->arena, &parser->guessed_types, KEY_OF(value->id)) = parser;
}

// Handles a use whose type differs from its value's. If the definition wrote no type, or it was
// guessed, the value takes the use's. Otherwise this is an error.
__attribute__((noinline)) static void reconcile_use_type(MlirParser *parser, Op *op,
                                                         const Use *use) {
    Value *value = use->value;
    const TypeTable *types = parser->graph->types;
    bool is_guessed = map_get(&parser->guessed_types, KEY_OF(value->id));
    if (is_guessed)
        *map_slot_copying(parser->arena, &parser->guessed_types, KEY_OF(value->id)) = NULL;
    if (!value->written || is_guessed) {
        value->written = use->written.type;
        return;
    }
    if (op->is_broken || (value->op && value->op->is_broken) || value->written == types->unknown ||
        use->written.type == types->unknown)
        return;
    Buffer message = {parser->arena};
    put_char(&message, '`');
    put_str(&message, scan_text_of(parser, use->span));
    put_text(&message, "` is defined as ");
    put_type(&message, types, value->written);
    put_text(&message, ", but `");
    put_printable(&message, op->kind->name);
    put_text(&message, "` uses it as ");
    put_type(&message, types, use->written.type);
    if (value->written->encoding != use->written.type->encoding)
        put_text(&message, " with another encoding");
    Span span = use->span;
    span.line = op->span.line;
    report_in_text(parser, "type-mismatch", op, use->span.line == span.line ? span : op->span,
                   buffer_str(&message));
    op->is_broken = true;
}

static void add_inputs(MlirParser *parser, Op *op, Span *places, Span *types) {
    for (int i = 0; i < op->inputs.count; i++) {
        Use *use = &parser->uses.items[parser->draft->uses + (size_t)i];
        if (!use->value)
            use->value = undefined_value(parser, op, use->span);
        if (use->written.type != use->value->written && use->written.type)
            reconcile_use_type(parser, op, use);
        op->inputs.items[i] = use->value;
        places[i] = use->span;
        types[i] = span_of_type(use->written, op->span.line);
    }
}

static Str indexed_name(Arena *arena, Str name, uint32_t index) {
    Buffer text = {arena, arena_alloc(arena, name.size + 32), 0, name.size + 32};
    put_str(&text, name);
    put_char(&text, '#');
    put_int(&text, index);
    return (Str){text.data, text.size};
}

static void add_outputs(MlirParser *parser, Op *op, Span *places) {
    const Draft *draft = parser->draft;
    for (int i = 0; i < op->outputs.count; i++) {
        Written written = parser->results.items[draft->results + (size_t)i];
        Value *value = op->outputs.items[i] = graph_new_value(parser->graph, (Str){0}, op);
        value->written = written.type;
        if (draft->is_guessed)
            note_if_guessed(parser, value);
        value->span = (Span){op->span.begin, op->span.begin, op->span.line};
        places[i] = span_of_type(written, op->span.line);
    }
    Value **values = op->outputs.items;
    for (size_t i = draft->names; i < parser->names.count; i++) {
        ResultName name = parser->names.items[i];
        Str text = scan_text_of(parser, name.span);
        for (uint32_t j = 0; j < name.count; j++) {
            values[j]->name = name.count == 1 ? text : indexed_name(parser->arena, text, j);
            values[j]->span = (Span){name.span.begin, name.span.end, op->span.line};
        }
        names_define_result(parser, &name, values);
        values += name.count;
    }
}

static bool is_none(const Value *value) {
    return value->written && str_is(value->written->spelling, "none");
}

// Turns operands and results of type `none` into omitted ones. Such a result may still be used, so
// its value moves to an `absent_op` of its own.
static void leave_out_nones(MlirParser *parser, Op *op, const char *absent_op) {
    for (int i = 0; i < op->inputs.count; i++)
        if (is_none(op->inputs.items[i]))
            op->inputs.items[i] = NULL;
    Value **named = op->outputs.items;
    for (int i = 0; i < op->outputs.count; i++) {
        if (!is_none(named[i]))
            continue;
        if (op->outputs.items == named)
            op->outputs.items = arena_copy(parser->arena, named, op->outputs.count * sizeof *named);
        op->outputs.items[i] = NULL;
        Op *maker = add_implied_op(parser, parser->block, str_of(absent_op), (Values){0}, 0);
        maker->outputs = (Values){&named[i], 1};
        named[i]->op = maker;
    }
}

static void add_op(MlirParser *parser, const char *end) {
    const Draft *draft = parser->draft;
    Op *op = draft->op;
    size_t inputs = parser->uses.count - draft->uses;
    size_t count = inputs + parser->results.count - draft->results;
    OpPlaces *places = arena_alloc(parser->arena, sizeof *places + count * sizeof(Value *) +
                                                      (count + inputs) * sizeof(Span));
    Value **values = (Value **)(places + 1);
    Span *spans = (Span *)(values + count);
    *places = (OpPlaces){spans, spans + inputs, spans + count};
    op->places = places;
    op->span = (Span){scan_offset(parser, draft->begin), scan_offset(parser, end), draft->line};
    op->inputs = (Values){values, (int)inputs};
    op->outputs = (Values){values + inputs, (int)(count - inputs)};
    op->attrs = draft_attrs(parser);
    op->regions = draft->regions;
    add_inputs(parser, op, spans, spans + count);
    add_outputs(parser, op, spans + inputs);
    region_append(parser->block, op);
    if (draft->form && (draft->form->flags & SYNTAX_TERMINATOR))
        parser->block->outputs = op->inputs;
    if (draft->form && draft->form->absent_op)
        leave_out_nones(parser, op, draft->form->absent_op);
}

void read_op(MlirParser *parser) {
    const Draft *draft = parser->draft;
    if (parser->cursor.next == '%')
        read_result_names(parser);
    const char *name = parser->cursor.at;
    read_op_name(parser);
    if (*name == '"')
        read_generic_form(parser);
    else
        read_pretty_form(parser);
    scan_location(parser);

    size_t named = draft_named_results(parser);
    size_t results = draft->op ? parser->results.count - draft->results : 0;
    if (named && named != results) {
        // A lone `%name` was typed, and the op name that was read belongs to the next line.
        if (scan_line(parser, name) != draft->line && results == 0) {
            parser->draft->form = NULL;
            parser->failure = (Failure){name, "an op"};
            longjmp(*parser->escape, 1);
        }
        scan_reject(parser, draft->begin, "it has %zu result%s, but %zu %s named", results,
                    results == 1 ? "" : "s", named, named == 1 ? "is" : "are");
    }
    if (draft->op) {
        add_op(parser, parser->cursor.last_end);
    } else if (draft->form->flags & SYNTAX_FUNCTION) {
        note_argument_attrs(parser);
        add_function(parser, parser->cursor.last_end, false);
    } else {
        add_module(parser);
    }
}

// Keeps the operands and result types that were written in the op's own text.
static void trim_draft(MlirParser *parser, uint32_t end) {
    const Draft *draft = parser->draft;
    size_t kept = draft->uses;
    for (size_t i = draft->uses; i < parser->uses.count; i++) {
        Use use = parser->uses.items[i];
        if (use.value && use.span.end <= end)
            parser->uses.items[kept++] = (Use){use.value, use.span};
    }
    parser->uses.count = kept;
    while (parser->names.count > draft->names &&
           parser->names.items[parser->names.count - 1].span.end > end)
        parser->names.count--;
    size_t named = draft_named_results(parser);
    if (parser->results.count - draft->results != named ||
        parser->cursor.last_end > parser->begin + end)
        parser->results.count = draft->results;
    while (parser->results.count - draft->results < named)
        mlir_add_result(parser, NULL);
    parser->attrs.count = draft->attrs;
}

const Op *add_broken_op(MlirParser *parser, const char *end) {
    Draft *draft = parser->draft;
    if (draft->form && (draft->form->flags & SYNTAX_FUNCTION))
        add_function(parser, end, true);
    if (!draft->op && parser->names.count == draft->names)
        return NULL;
    if (!draft->op || !draft->form) {
        const OpKind *kind = graph_kind(parser->graph, str_of(UNREADABLE_OP));
        draft->op = draft->op ? draft->op : graph_new_op(parser->graph, kind);
        draft->op->kind = kind;
        draft->regions = draft->form ? NULL : draft->regions;
    }
    draft->op->is_broken = true;
    trim_draft(parser, scan_offset(parser, end));
    add_op(parser, end);
    return draft->op;
}

Op *add_implied_op(MlirParser *parser, Region *block, Str name, Values inputs, int result_count) {
    const Draft *draft = parser->draft;
    Op *op = graph_new_op(parser->graph, graph_kind(parser->graph, name));
    uint32_t begin = scan_offset(parser, draft->begin);
    op->span = (Span){begin, begin, draft->line};
    op->inputs = inputs;
    op->outputs = (Values){arena_raw_array(parser->arena, Value *, result_count), result_count};
    for (int i = 0; i < result_count; i++)
        op->outputs.items[i] = graph_new_value(parser->graph, (Str){0}, op);
    region_append(block, op);
    return op;
}
