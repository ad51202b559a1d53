// The whole text: modules, functions, and the names by which functions are called.
#include "formats/mlir/fragment.h"
#include "formats/mlir/parser.h"

// Functions and modules

static void read_symbol_name(MlirParser *parser) {
    if (parser->cursor.next != '@')
        mlir_fail(parser, "a name such as `@main`");
    mlir_set_attr(parser, "sym_name", mlir_attribute(parser));
}

// A declaration's parameters have no names.
static void read_parameters(MlirParser *parser) {
    scan_expect(parser, '(');
    while (parser->cursor.next != ')' && !mlir_accept(parser, "...")) {
        if (parser->cursor.next == '%') {
            read_argument(parser);
        } else {
            array_push(parser->arena, &parser->arguments,
                       (Argument){.written = read_written_type(parser), .use = -1});
            if (parser->cursor.next == '{')
                scan_brackets(parser);
            scan_location(parser);
        }
        if (!scan_accept(parser, ','))
            break;
    }
    scan_expect(parser, ')');
}

static void read_function_results(MlirParser *parser) {
    if (!scan_accept(parser, '(')) {
        read_result_types(parser, false);
        return;
    }
    while (parser->cursor.next != ')') {
        array_push(parser->arena, &parser->results, read_written_type(parser));
        if (parser->cursor.next == '{')
            skip_result_attrs(parser);
        if (!scan_accept(parser, ','))
            break;
    }
    scan_expect(parser, ')');
}

static void read_function_signature(MlirParser *parser, __attribute__((unused)) void *result) {
    read_parameters(parser);
    if (mlir_accept(parser, "->"))
        read_function_results(parser);
    if (mlir_accept(parser, "attributes"))
        read_attr_entries(parser);
    bool has_names = parser->arguments.count > parser->draft->arguments &&
                     parser->arguments.items[parser->draft->arguments].span.end;
    if (has_names && parser->cursor.next != '{' && !mlir_find_attr(parser, "sym_visibility"))
        scan_fail_without(parser, str_of("{"));
}

void read_function_form(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    if (mlir_accept(parser, "public") || mlir_accept(parser, "private") ||
        mlir_accept(parser, "nested"))
        mlir_set_attr(parser, "sym_visibility", attr_of_string(scan_text_from(parser, begin)));
    read_symbol_name(parser);
    bool has_signature = scan_try(parser, read_function_signature, NULL);
    parser->draft->signature = NULL;
    if (!has_signature)
        fail_after_body(parser);
    if (parser->cursor.next == '{')
        read_region(parser);
    if (parser->draft->form->syntax->parse)
        parser->draft->form->syntax->parse(parser);
}

void read_module_form(MlirParser *parser) {
    if (parser->cursor.next == '@')
        read_symbol_name(parser);
    if (mlir_accept(parser, "attributes"))
        read_attr_entries(parser);
    read_region(parser);
}

// The draft's attributes, but for those that only the generic form writes as attributes.
static Attrs own_attrs(MlirParser *parser) {
    size_t kept = parser->draft->attrs;
    for (size_t i = kept; i < parser->attrs.count; i++) {
        Str name = parser->attrs.items[i].name;
        if (!str_is(name, "sym_name") && !str_is(name, "sym_visibility") &&
            !str_is(name, "function_type") && !str_is(name, "arg_attrs") &&
            !str_is(name, "res_attrs"))
            parser->attrs.items[kept++] = parser->attrs.items[i];
    }
    parser->attrs.count = kept;
    return draft_attrs(parser);
}

void add_module(MlirParser *parser) {
    Graph *graph = parser->graph;
    Attrs attrs = own_attrs(parser);
    if (graph->attrs.count == 0)
        graph->attrs = attrs;
    uint32_t begin = scan_offset(parser, parser->draft->begin);
    for (size_t i = graph->functions.count; i-- && graph->functions.items[i]->span.begin > begin;)
        if (graph->functions.items[i]->module_attrs.count == 0)
            graph->functions.items[i]->module_attrs = attrs;
}

static void read_function_type(MlirParser *parser, __attribute__((unused)) void *result) {
    scan_space(parser, parser->draft->signature);
    if (parser->draft->form->syntax->parse) {
        parser->draft->form->syntax->parse(parser);
        return;
    }
    read_parameters(parser);
    mlir_expect(parser, "->");
    read_function_results(parser);
}

// The generic form's signature is an attribute, which is read again for its parts.
static bool read_generic_signature(MlirParser *parser) {
    const Draft *draft = parser->draft;
    Cursor end = parser->cursor;
    parser->results.count = draft->results;
    bool has_read = scan_try(parser, read_function_type, NULL);
    parser->cursor = end;
    return has_read;
}

// NULL unless the generic form's signature has a type for each input.
static const Span *parameter_types(MlirParser *parser, const Function *function) {
    const Draft *draft = parser->draft;
    int count = function->body.inputs.count;
    if (!draft->signature || draft->arguments + (size_t)count > parser->arguments.count)
        return NULL;
    Span *types = arena_raw_array(parser->arena, Span, count);
    for (int i = 0; i < count; i++)
        types[i] = span_of_type(parser->arguments.items[draft->arguments + i].written, draft->line);
    return types;
}

static Str string_attr(const MlirParser *parser, const char *name) {
    const Attr *attr = mlir_find_attr(parser, name);
    return attr && attr->kind == ATTR_STRING ? attr->string : (Str){0};
}

// Modules, and the parts of a split file, may each have a function of the same name. The later ones
// are renamed `name#module`, and link_calls redirects the calls in their modules.
static Str name_in_module(MlirParser *parser, Str name, uint32_t module) {
    return arena_printf(parser->arena, "%.*s#%u", STR_ARGS(name), module);
}

static Function *new_function(MlirParser *parser, Str name, Span span, bool is_broken) {
    const Function *earlier = graph_find_function(parser->graph, name);
    if (earlier && parser->function_places.items[earlier->id].module != parser->module) {
        name = name_in_module(parser, name, parser->module);
        earlier = graph_find_function(parser->graph, name);
        parser->needs_linking = true;
    }
    if (earlier) {
        Buffer message = {parser->arena};
        put_text(&message, "`@");
        put_printable(&message, name);
        put_text(&message, "` is defined twice; the first is on line ");
        put_int(&message, earlier->span.line);
        report_in_text(parser, "syntax", NULL, span, buffer_str(&message));
    }
    parser->needs_linking |= is_broken;
    array_push(parser->arena, &parser->function_places, (FunctionPlace){parser->module, is_broken});
    Function *function = graph_add_function(parser->graph, name);
    function->span = span;
    return function;
}

static void add_results(MlirParser *parser, Function *function) {
    size_t first = parser->draft->results;
    function->result_count = (int)(parser->results.count - first);
    function->result_types = arena_raw_array(parser->arena, const Type *, function->result_count);
    Span *places = arena_raw_array(parser->arena, Span, function->result_count);
    for (int i = 0; i < function->result_count; i++) {
        Written written = parser->results.items[first + (size_t)i];
        function->result_types[i] = written.type;
        places[i] = span_of_type(written, function->span.line);
    }
    MlirFunction source = {parameter_types(parser, function), places};
    function->source.record = arena_copy(parser->arena, &source, sizeof source);
}

void add_function(MlirParser *parser, const char *end, bool is_broken) {
    Draft *draft = parser->draft;
    Str name = string_attr(parser, "sym_name"), visibility = string_attr(parser, "sym_visibility");
    bool is_generic = *draft->begin == '"';
    bool has_signature = !is_generic || (draft->signature && read_generic_signature(parser));
    if (!is_broken && (name.size == 0 || !has_signature))
        scan_reject(parser, draft->begin, "a function needs a name and a `function_type`");
    if (name.size == 0)
        return;
    Span span = {scan_offset(parser, draft->begin), scan_offset(parser, end), draft->line};
    Function *function = new_function(parser, name, span, is_broken);
    const Region *body = draft->regions;
    function->has_body = body && has_signature && (body->first || body->inputs.count);
    function->is_public = visibility.size == 0 || str_is(visibility, "public");
    function->attrs = own_attrs(parser);
    if (function->has_body) {
        function->body = *body;
        function->body.next = NULL;
    } else {
        function->body.inputs = draft_arguments(parser, NULL);
    }
    if (!is_broken)
        add_results(parser, function);
}

void read_separator(MlirParser *parser) {
    Str gap = {parser->cursor.last_end, (size_t)(parser->cursor.at - parser->cursor.last_end)};
    for (; gap.size >= strlen("// -----"); gap = str_slice(gap, 1, gap.size)) {
        if (gap.data[0] == '/' && str_starts_with(gap, "// -----")) {
            parser->module = ++parser->module_count;
            mlir_names_close(parser, (NameScope){0});
            mlir_names_open(parser, true);
            return;
        }
    }
}

// Calls

// Resolves a function's name within `module`. Returns whether that function is broken.
static bool link_symbol(MlirParser *parser, Attr *attr, uint32_t module) {
    const Function *function =
        attr->kind == ATTR_STRING ? graph_find_function(parser->graph, attr->string) : NULL;
    if (!function)
        return false;
    if (parser->function_places.items[function->id].module != module) {
        Str name = name_in_module(parser, attr->string, module);
        const Function *own = graph_find_function(parser->graph, name);
        function = own ? own : function;
        attr->string = function->name;
    }
    return parser->function_places.items[function->id].is_broken;
}

// The reader made these ops and their lists of attributes, so it may change them.
static void link_calls(MlirParser *parser, const Region *region, uint32_t module) {
    for (const Region *block = region; block; block = block->next_block) {
        for (Op *op = block->first; op; op = op->next) {
            for (int i = 0; i < op->attrs.count; i++) {
                Attr *attr = (Attr *)&op->attrs.items[i];
                if (str_is(attr->name, "callee") || str_is(attr->name, "decomposition"))
                    op->is_broken |= link_symbol(parser, attr, module);
                if (attr->kind != ATTR_LIST || !str_is(attr->name, "called_computations"))
                    continue;
                Attr *items = arena_copy(parser->arena, attr->items, attr->count * sizeof(Attr));
                attr->items = items;
                for (int j = 0; j < attr->count; j++)
                    op->is_broken |= link_symbol(parser, &items[j], module);
            }
            for (const Region *inner = op->regions; inner; inner = inner->next)
                link_calls(parser, inner, module);
        }
    }
}

// The text

Function *choose_mlir_entry(const Graph *graph, Function *nameless) {
    Function *main_function = graph_find_function(graph, str_of("main"));
    if (main_function && main_function->has_body)
        return main_function;
    array_each (function, &graph->functions) {
        if ((*function)->is_public && (*function)->has_body)
            return *function;
    }
    return nameless;
}

static void refuse_what_is_no_text(const Graph *graph) {
    Budget *budget = graph->arena->budget;
    Str source = graph->source;
    if (str_starts_with(source, "ML\xEFR"))
        give_up(budget, SHAPED_UNREADABLE,
                "this is MLIR bytecode, not text; its format is `mlirbc`, which `--from` or the "
                "ending of its name can give");
    if (str_starts_with(source, "\xFF\xFE") || str_starts_with(source, "\xFE\xFF") ||
        (source.size >= 2 && (!source.data[0] || !source.data[1])))
        give_up(budget, SHAPED_UNREADABLE, "this is UTF-16 or binary; MLIR text must be UTF-8");
    if (source.size >= UINT32_MAX)
        give_up(budget, SHAPED_LIMIT, "the MLIR text is past the size limit of 4 GiB");
}

MlirParser *mlir_parser_for(Graph *graph, const MlirSyntax *const *syntaxes) {
    MlirParser *parser = arena_new(graph->arena, MlirParser);
    parser->graph = graph;
    parser->arena = graph->arena;
    parser->syntaxes = syntaxes;
    parser->begin = parser->line_begin = graph->source.size ? graph->source.data : "";
    parser->end = parser->begin + graph->source.size;
    parser->line = 1;
    parser->line_end = scan_line_end(parser, parser->begin);
    scan_past(parser, parser->begin + (str_starts_with(graph->source, "\xEF\xBB\xBF") ? 3 : 0));
    return parser;
}

void read_mlir(Graph *graph, const MlirSyntax *const *syntaxes) {
    refuse_what_is_no_text(graph);
    graph->is_fully_typed = graph->has_lines = true;
    MlirParser *parser = mlir_parser_for(graph, syntaxes);

    Str text = str_trim(graph->source);
    if (text.size == 0)
        report_in_text(parser, "syntax", NULL, (Span){.line = 1}, str_of("the text is empty"));
    else if (str_starts_with(text, "//") && parser->line_end == parser->end &&
             !memchr(text.data, '\r', text.size))
        report_in_text(parser, "syntax", NULL, (Span){.line = 1},
                       str_of("the text is one comment with no line break; `curl -d` drops "
                              "line breaks, and `--data-binary` keeps them"));

    Region *top = parser->block = arena_new(parser->arena, Region);
    mlir_names_open(parser, true);
    read_blocks(parser, true);
    Function *nameless = NULL;
    if (top->first) {
        nameless = new_function(parser, (Str){0}, top->first->span, false);
        nameless->span.end = top->last->span.end;
        nameless->body = *top;
        nameless->body.source.record =
            arena_copy(parser->arena, &(MlirBlock){nameless->span.end}, sizeof(MlirBlock));
        nameless->has_body = true;
    }
    graph->entry = choose_mlir_entry(graph, nameless);
    for (size_t i = 0; parser->needs_linking && i < graph->functions.count; i++)
        link_calls(parser, &graph->functions.items[i]->body,
                   parser->function_places.items[i].module);
    let_dialects_finish(parser);
}
