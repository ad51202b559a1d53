// Regions, their blocks, and the loop over statements that a syntax error returns to.
#include "formats/mlir/parser.h"

// A region being read.
typedef struct Body {
    jmp_buf escape;
    Draft draft;
    bool is_top_level, is_past_first_block;
    bool may_label_first_block;
    int64_t last_block;
    Map blocks_by_label; // their positions in the region
} Body;

void mlir_skip_brackets(MlirParser *parser) {
    if (!parser->cursor.next || !strchr("([{<", parser->cursor.next))
        mlir_fail(parser, "a bracket");
    scan_brackets(parser);
}

static Str read_block_name(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    if (parser->cursor.next != '^')
        mlir_fail(parser, "a block such as `^bb1`");
    scan_past(parser, scan_run(parser, begin + 1, CHAR_NAME));
    return scan_text_from(parser, begin);
}

void read_successor(MlirParser *parser) {
    Successor successor = {parser->draft->op, read_block_name(parser)};
    if (successor.op)
        array_push(parser->arena, &parser->successors, successor);
}

// Gives each branch the attribute `successors`: its blocks' positions, or -1 for an unknown label.
static void resolve_successors(MlirParser *parser, const Body *body, size_t first) {
    const Successor *all = parser->successors.items;
    for (size_t end; first < parser->successors.count; first = end) {
        Op *op = all[first].op;
        for (end = first; end < parser->successors.count && all[end].op == op;)
            end++;
        int64_t *blocks = arena_raw_array(parser->arena, int64_t, end - first);
        for (size_t i = first; i < end; i++) {
            const int64_t *block = map_get(&body->blocks_by_label, all[i].label);
            blocks[i - first] = block ? *block : -1;
        }
        Attr *attrs = arena_raw_array(parser->arena, Attr, op->attrs.count + 1);
        for (int i = 0; i < op->attrs.count; i++)
            attrs[i] = op->attrs.items[i];
        attrs[op->attrs.count] = attr_named("successors", mlir_ints(parser, blocks, end - first));
        op->attrs = (Attrs){attrs, op->attrs.count + 1};
    }
}

void read_argument(MlirParser *parser) {
    array_push(parser->arena, &parser->arguments, (Argument){read_value_name(parser), .use = -1});
    scan_expect(parser, ':');
    Written written = read_written_type(parser);
    parser->arguments.items[parser->arguments.count - 1].written = written;
    if (parser->cursor.next == '{') {
        parser->arguments.items[parser->arguments.count - 1].attributes = parser->cursor.at;
        scan_brackets(parser);
    }
    scan_location(parser);
}

int mlir_index_arguments(MlirParser *parser) {
    int count = 0;
    for (bool more = parser->cursor.next == '%'; more; more = scan_accept(parser, ','), count++) {
        Argument index = {read_value_name(parser), {scalar_type(parser, DTYPE_INDEX)}, -1};
        array_push(parser->arena, &parser->arguments, index);
        scan_location(parser);
    }
    return count;
}

Values draft_arguments(MlirParser *parser, Span *types) {
    size_t first = parser->draft->arguments, count = parser->arguments.count - first;
    Value **values = arena_raw_array(parser->arena, Value *, count);
    for (size_t i = 0; i < count; i++) {
        Argument argument = parser->arguments.items[first + i];
        if (argument.use >= 0)
            argument.written = written_of_use(&parser->uses.items[argument.use]);
        values[i] = graph_new_value(parser->graph, scan_text_of(parser, argument.span), NULL);
        values[i]->written = argument.written.type;
        values[i]->span = argument.span;
        note_if_guessed(parser, values[i]);
        if (types)
            types[i] = span_of_type(argument.written, argument.span.line);
    }
    return (Values){values, (int)count};
}

void define_arguments(MlirParser *parser) {
    size_t count = parser->arguments.count - parser->draft->arguments;
    MlirBlock *source = arena_alloc(parser->arena, sizeof *source + count * sizeof(Span));
    source->end = scan_offset(parser, parser->cursor.last_end);
    parser->block->source.record = source;
    Values inputs = parser->block->inputs = draft_arguments(parser, source->argument_types);
    for (int i = 0; i < inputs.count; i++)
        if (inputs.items[i]->name.size)
            names_define(parser, inputs.items[i]->span, &inputs.items[i], 1);
}

static void end_block(MlirParser *parser) {
    MlirBlock *source = (MlirBlock *)parser->block->source.record;
    if (source)
        source->end = scan_offset(parser, parser->cursor.last_end);
}

// `^name(arguments):`
static void read_label(MlirParser *parser, Body *body) {
    if (body->is_top_level)
        mlir_fail(parser, "an op");
    if (!body->may_label_first_block) {
        end_block(parser);
        parser->block = parser->block->next_block = arena_new(parser->arena, Region);
        parser->later_blocks += !body->is_past_first_block;
        body->is_past_first_block = true;
        body->last_block++;
    }
    body->may_label_first_block = false;
    Str label = read_block_name(parser);
    *map_slot(parser->arena, &body->blocks_by_label, label) =
        arena_copy(parser->arena, &body->last_block, sizeof body->last_block);
    if (scan_accept(parser, '(') && !scan_accept(parser, ')')) {
        do {
            read_argument(parser);
        } while (scan_accept(parser, ','));
        scan_expect(parser, ')');
    }
    scan_expect(parser, ':');
    define_arguments(parser);
}

// `{-# dialect_resources: ... #-}`, which holds weights.
static void skip_metadata(MlirParser *parser) {
    mlir_expect(parser, "{-#");
    while (!mlir_accept(parser, "#-}")) {
        const char *at = parser->cursor.at;
        const char *mark =
            at < parser->end ? memchr(at + 1, '#', (size_t)(parser->end - at) - 1) : NULL;
        scan_space(parser, mark ? mark : parser->end);
        if (!mark)
            mlir_fail(parser, "`#-}`");
    }
}

static void read_statement(MlirParser *parser, Body *body) {
    char next = parser->cursor.next;
    if (next == '^') {
        read_label(parser, body);
        return;
    }
    body->may_label_first_block = false;
    if (body->is_top_level && (next == '#' || next == '!'))
        read_alias_definition(parser);
    else if (body->is_top_level && next == '{')
        skip_metadata(parser);
    else
        read_op(parser);
}

static void drop_draft(MlirParser *parser) {
    const Draft *draft = parser->draft;
    parser->names.count = draft->names;
    parser->uses.count = draft->uses;
    parser->results.count = draft->results;
    parser->attrs.count = draft->attrs;
    parser->arguments.count = draft->arguments;
}

__attribute__((noinline)) static void read_statements(MlirParser *parser, Body *body) {
    Draft *draft = &body->draft;
    while (!scan_is_done(parser) && (parser->cursor.next != '}' || body->is_top_level)) {
        if (body->is_top_level)
            read_separator(parser);
        draft->untyped = draft->uses;
        draft->begin = draft->recovery_start = parser->cursor.at;
        draft->line = scan_line(parser, draft->begin);
        draft->form = NULL;
        draft->op = NULL;
        draft->regions = draft->last_region = NULL;
        draft->signature = NULL;
        draft->is_guessed = false;
        read_statement(parser, body);
        drop_draft(parser);
    }
}

static bool reads_without_error(MlirParser *parser, Body *body) {
    if (setjmp(body->escape))
        return false;
    read_statements(parser, body);
    return true;
}

void read_blocks(MlirParser *parser, bool is_top_level) {
    Body body;
    body.draft = (Draft){parser->names.count, parser->uses.count, parser->results.count,
                         parser->attrs.count, parser->arguments.count};
    body.is_top_level = is_top_level;
    body.is_past_first_block = false;
    body.last_block = 0;
    body.blocks_by_label = (Map){0};
    size_t first_successor = parser->successors.count;
    body.may_label_first_block = parser->block->inputs.count == 0;
    jmp_buf *outer_escape = parser->escape;
    Draft *outer_draft = parser->draft;
    size_t depth = parser->depth, first_early_use = parser->early_uses.count;
    parser->escape = &body.escape;
    parser->draft = &body.draft;
    while (!reads_without_error(parser, &body)) {
        parser->depth = depth;
        recover(parser);
        drop_draft(parser);
    }
    end_block(parser);
    parser->escape = outer_escape;
    parser->draft = outer_draft;
    resolve_successors(parser, &body, first_successor);
    parser->successors.count = first_successor;
    if (body.is_past_first_block) {
        parser->later_blocks--;
        report_unresolved_uses(parser, first_early_use);
    }
}

Region *draft_add_region(MlirParser *parser) {
    Draft *draft = parser->draft;
    Region *region = arena_new(parser->arena, Region);
    *(draft->last_region ? &draft->last_region->next : &draft->regions) = region;
    return draft->last_region = region;
}

void mlir_move_last_region_first(MlirParser *parser) {
    Draft *draft = parser->draft;
    Region *last = draft->last_region, *before = draft->regions;
    if (before == last)
        return;
    while (before->next != last)
        before = before->next;
    before->next = NULL;
    last->next = draft->regions;
    draft->regions = last;
    draft->last_region = before;
}

// An op without a table's row may let the ops in its regions omit its dialect, as `pdl.pattern`
// does.
static Str default_dialect_in(const MlirParser *parser, const OpForm *form) {
    const char *dot = memchr(form->name.data, '.', form->name.size);
    return form->syntax || !dot ? parser->default_dialect
                                : (Str){form->name.data, (size_t)(dot - form->name.data)};
}

// A module is a graph region, which allows forward references. The region of an op of an unknown
// dialect may be one too.
static void read_blocks_of(MlirParser *parser, const OpForm *form) {
    Str outer_dialect = parser->default_dialect;
    int outer_count = parser->later_blocks;
    size_t first_early_use = parser->early_uses.count;
    bool is_graph = form->is_foreign || (form->flags & SYNTAX_MODULE);
    parser->default_dialect = default_dialect_in(parser, form);
    parser->later_blocks = form->flags & SYNTAX_FUNCTION ? 0 : outer_count + is_graph;
    read_blocks(parser, false);
    parser->default_dialect = outer_dialect;
    parser->later_blocks = outer_count;
    if (is_graph)
        report_unresolved_uses(parser, first_early_use);
}

// A module's ops join the block around it, so that they end up in the function without a name.
void read_region(MlirParser *parser) {
    Draft *draft = parser->draft;
    unsigned flags = draft->form->flags;
    Region *outer_block = parser->block;
    uint32_t outer_module = parser->module;
    Span opener = scan_span(parser, parser->cursor.at, parser->cursor.at + !scan_is_done(parser));
    scan_expect(parser, '{');
    scan_enter(parser, "regions");
    NameScope scope = mlir_names_open(parser, flags & (SYNTAX_FUNCTION | SYNTAX_MODULE));
    Region contents = {0};
    if (flags & SYNTAX_MODULE) {
        parser->module = ++parser->module_count;
        parser->block = &contents;
    } else {
        // An op that may be a symbol table has function names of its own.
        if (!draft->form->syntax &&
            (draft->form->is_foreign || str_ends_with(draft->form->name, "module")))
            parser->module = ++parser->module_count;
        parser->block = draft_add_region(parser);
        define_arguments(parser);
    }
    read_blocks_of(parser, draft->form);
    for (const Region *block = &contents; block; block = block->next_block) {
        if (block->first) {
            region_append(outer_block, block->first);
            outer_block->last = block->last;
        }
    }
    mlir_names_close(parser, scope);
    parser->depth--;
    parser->block = outer_block;
    parser->module = outer_module;
    if (!scan_accept(parser, '}') && !parser->has_failed_at_end) {
        parser->has_failed_at_end = true;
        report_in_text(parser, "syntax", NULL, opener, str_of("this `{` has no `}`"));
    }
    draft->recovery_start = parser->cursor.last_end;
}
