// VHLO text as StableHLO text. The source is copied, but for VHLO's types, attributes and ops, so
// comments, locations and the ops of other dialects stay as they are.
#include "formats/bytecode/reader.h"
#include "formats/mlir/fragment.h"
#include "formats/mlir/parser.h"
#include "formats/mlir/printer.h"
#include "formats/print.h"
#include "formats/read.h"
#include "ir/edit.h"

typedef struct Respelling {
    MlirParser *parser; // scans the source again
    MlirPrinter printer;
    Buffer *out;
    bool is_in_function_body; // where a return is `func.return`
} Respelling;

static void respell(Respelling *state, Str text);

// Skips the brackets at the cursor, and returns what is between them.
static Str take_bracketed(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    if (!parser->cursor.next || !strchr("({<", parser->cursor.next))
        mlir_fail(parser, "a bracket");
    scan_brackets(parser);
    Str whole = scan_text_from(parser, begin);
    return str_slice(whole, 1, whole.size - 1);
}

static Str take_name(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    scan_past(parser, scan_run(parser, begin, CHAR_NAME));
    return scan_text_from(parser, begin);
}

// Attributes

// `#vhlo<precision_v1 HIGH>`. StableHLO has an API version as a number, which is how it is read.
static void respell_enum(Respelling *state, Attr value, Str inside) {
    Str kind = {inside.data,
                (size_t)(scan_run(state->parser, inside.data, CHAR_WORD) - inside.data)};
    kind.size -= str_ends_with(kind, "_v1") ? strlen("_v1") : 0;
    Str text = value.kind == ATTR_INT
                   ? arena_printf(state->out->arena, "%d : i32", (int)value.integer)
                   : arena_printf(state->out->arena,
                                  str_is(kind, "result_accuracy_mode") ? "#stablehlo.%.*s<%.*s>"
                                                                       : "#stablehlo<%.*s %.*s>",
                                  STR_ARGS(kind), STR_ARGS(value.string));
    put_str(state->out, text);
}

// Most are a builtin attribute in a wrapper, such as `#vhlo.integer_v1<0 : i64>`.
static void respell_attr(Respelling *state) {
    static const char *const wrappers[] = {"array",   "bool",   "dict",   "float",
                                           "integer", "string", "tensor", "type"};
    MlirParser *parser = state->parser;
    Cursor start = parser->cursor;
    scan_expect(parser, '#');
    Str name = take_name(parser), inside = take_bracketed(parser);
    Cursor end = parser->cursor;
    bool is_wrapper = false;
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        is_wrapper |= str_ends_with(name, "_v1") &&
                      str_is(str_slice(name, strlen("vhlo."), name.size - 3), wrappers[i]);
    parser->cursor = start;
    if (is_wrapper) {
        respell(state, inside);
    } else if (str_is(name, "vhlo")) {
        respell_enum(state, read_attr(parser), str_trim(inside));
    } else if (str_is(name, "vhlo.result_accuracy_v1")) {
        put_text(state->out, "#stablehlo.result_accuracy<");
        respell(state, inside);
        put_char(state->out, '>');
    } else if (str_is(name, "vhlo.output_operand_alias_v1") ||
               str_is(name, "vhlo.type_extensions_v1")) {
        Attr value = read_attr(parser);
        put_mlir_parameter(&state->printer, state->out, &value);
    } else {
        mlir_fail(parser, "a known attribute");
    }
    parser->cursor = end;
}

// An op's attributes, in the form that the printer of bytecode takes.
typedef struct Stored {
    Array(Attr) attrs;
    Array(Entry *) entries;
} Stored;

static Entry *entry_for(Respelling *state, Attr value, Str source) {
    Arena *arena = state->parser->arena;
    Buffer text = {arena}, *out = state->out;
    state->out = &text;
    respell(state, source);
    state->out = out;
    Entry entry = {FORM_TEXT, true, value, buffer_str(&text)};
    entry.suffix = str_ends_with(entry.text, " : i64") ? strlen(" : i64") : 0;
    return arena_copy(arena, &entry, sizeof entry);
}

// A string, or a list of them, that names functions.
static Entry *symbol_entry(Arena *arena, Attr value) {
    Entry entry = {value.kind == ATTR_STRING ? FORM_STRING : FORM_LIST, true, value};
    int count = value.kind == ATTR_LIST ? value.count : 0;
    entry.parts = (Entries){arena_raw_array(arena, Entry *, count), count};
    for (int i = 0; i < count; i++)
        entry.parts.items[i] = symbol_entry(arena, value.items[i]);
    return arena_copy(arena, &entry, sizeof entry);
}

// Adds the entries of the `{...}` at the cursor, if there is one.
static void take_dictionary(Respelling *state, const StoredForm *form, Stored *stored) {
    MlirParser *parser = state->parser;
    if (!scan_accept(parser, '{'))
        return;
    for (bool more = parser->cursor.next != '}'; more; more = scan_accept(parser, ',')) {
        Str name = parser->cursor.next == '"' ? scan_string(parser) : take_name(parser);
        bool has_value = scan_accept(parser, '=');
        const char *begin = parser->cursor.at;
        Attr value = has_value ? read_attr(parser) : attr_of_int(1);
        Cursor end = parser->cursor;
        const OpField *field = stored_field(form, name);
        value.name = name;
        array_push(parser->arena, &stored->attrs, value);
        Entry *entry =
            !has_value ? arena_copy(parser->arena, &(Entry){.text = str_of("unit")}, sizeof(Entry))
            : field && field->role == ROLE_SYMBOL
                ? symbol_entry(parser->arena, value)
                : entry_for(state, value, scan_text_from(parser, begin));
        array_push(parser->arena, &stored->entries, entry);
        parser->cursor = end;
    }
    scan_expect(parser, '}');
}

// Functions

static void respell_inside(Respelling *state, Str text, bool is_function_body) {
    Cursor end = state->parser->cursor;
    bool outer = state->is_in_function_body;
    state->is_in_function_body = is_function_body;
    respell(state, text);
    state->is_in_function_body = outer;
    state->parser->cursor = end;
}

// VHLO writes every attribute, where `func.func` wants an empty one left out.
static void put_function_attrs(Respelling *state, Str name, const Stored *stored) {
    Buffer *out = state->out;
    const Function *function = graph_find_function(state->printer.graph, name);
    if (!function)
        mlir_fail(state->parser, "a function's name");
    put_text(out, " {sym_name = ");
    put_mlir_string(out, name);
    put_text(out, ", function_type = (");
    put_mlir_types(&state->printer, out, function->body.inputs);
    put_text(out, ") -> (");
    for (int i = 0; i < function->result_count; i++) {
        put_text(out, i ? ", " : "");
        put_mlir_type(&state->printer, out, function->result_types[i]);
    }
    put_char(out, ')');
    for (size_t i = 0; i < stored->attrs.count; i++) {
        Str key = stored->attrs.items[i].name, text = stored->entries.items[i]->text;
        if (str_is(key, "sym_name") || str_is(key, "function_type") || str_is(text, "[]") ||
            str_is(text, "\"\""))
            continue;
        put_text(out, ", ");
        put_mlir_name(out, key);
        put_text(out, " = ");
        put_str(out, text);
    }
    put_char(out, '}');
}

// `vhlo.func_v1 @f(arguments) -> (results) {body} {attributes}`, which becomes a generic op.
static void respell_function(Respelling *state) {
    MlirParser *parser = state->parser;
    const StoredForm *form = stored_form(parser->arena, str_of("vhlo"), str_of("func_v1"));
    take_name(parser);
    scan_expect(parser, '@');
    Str name = parser->cursor.next == '"' ? scan_string(parser) : take_name(parser);
    Str arguments = take_bracketed(parser);
    mlir_expect(parser, "->");
    take_bracketed(parser);
    put_text(state->out, "\"func.func\"() ({ ^bb0(");
    respell_inside(state, arguments, false);
    put_text(state->out, "):");
    respell_inside(state, take_bracketed(parser), true);
    put_text(state->out, "})");
    Stored stored = {0};
    take_dictionary(state, form, &stored);
    put_function_attrs(state, name, &stored);
    put_text(state->out, " : () -> ()");
}

// Ops

static Str kind_for(const Respelling *state, Str name) {
    return state->is_in_function_body && str_is(name, "stablehlo.return") ? str_of("func.return")
                                                                          : name;
}

// `"vhlo.name"(operands) <{properties}> (regions) {attributes}`, up to the colon.
static void respell_op(Respelling *state) {
    MlirParser *parser = state->parser;
    Str name = scan_string(parser);
    const StoredForm *form =
        stored_form(parser->arena, str_of("vhlo"), str_slice(name, strlen("vhlo."), name.size));
    if (!form)
        mlir_fail(parser, "a known op");
    bool is_function = str_is(form->name, "func.func");
    put_mlir_string(state->out, kind_for(state, form->name));
    Str operands = take_bracketed(parser);
    put_str(state->out, arena_printf(parser->arena, "(%.*s)", STR_ARGS(operands)));
    Stored stored = {0};
    if (scan_accept(parser, '<')) {
        take_dictionary(state, form, &stored);
        scan_expect(parser, '>');
    }
    if (parser->cursor.next == '(') {
        put_text(state->out, " (");
        respell_inside(state, take_bracketed(parser), is_function);
        put_char(state->out, ')');
    }
    take_dictionary(state, form, &stored);
    Attrs attrs = {stored.attrs.items, (int)stored.attrs.count};
    const Attr *symbol = attrs_find(attrs, "sym_name");
    if (is_function && symbol && symbol->kind == ATTR_STRING)
        put_function_attrs(state, symbol->string, &stored);
    else
        put_stored_attrs(state->out, parser->graph->types,
                         &(StoredOp){&(OpName){.form = form}, attrs, {0}, stored.entries.items},
                         stablehlo_attrs_of(parser->graph, form, attrs), " {");
}

// The text

static bool is_generic_op(const MlirParser *parser, Str rest) {
    const char *end = str_starts_with(rest, "\"vhlo.") ? scan_string_end(parser, rest.data) : NULL;
    return end && scan_char_at(parser, end) == '(';
}

// Returns false, having written nothing, unless `rest` starts with a part of VHLO.
static bool respell_part(Respelling *state, Str rest) {
    MlirParser *parser = state->parser;
    if (!strchr("!#\"v", rest.data[0]) ||
        (rest.data > parser->begin && rest.data[0] == 'v' && strchr("%@^.", rest.data[-1])))
        return false;
    scan_past(parser, rest.data);
    if (str_starts_with(rest, "!vhlo."))
        put_mlir_type(&state->printer, state->out, mlir_type(parser));
    else if (str_starts_with(rest, "#vhlo.") || str_starts_with(rest, "#vhlo<"))
        respell_attr(state);
    else if (is_generic_op(parser, rest))
        respell_op(state);
    else if (str_starts_with(rest, "vhlo.func_v1 "))
        respell_function(state);
    else if (mlir_accept(parser, "vhlo.return_v1"))
        put_str(state->out, kind_for(state, str_of("stablehlo.return")));
    else
        return false;
    return true;
}

// The end of the comment, string or word at `at`, or else of its one character.
static const char *token_end(const MlirParser *parser, const char *at) {
    const char *end = *at == '"' ? scan_string_end(parser, at)
                      : *at == '/' && scan_char_at(parser, at + 1) == '/'
                          ? scan_line_end(parser, at)
                          : scan_run(parser, at, CHAR_WORD);
    return end && end > at ? end : at + 1;
}

static void respell(Respelling *state, Str text) {
    MlirParser *parser = state->parser;
    scan_enter(parser, "brackets");
    budget_spend(parser->arena->budget, text.size / 16);
    for (const char *at = text.data, *end = at + text.size, *next; at < end; at = next) {
        if (respell_part(state, (Str){at, (size_t)(end - at)})) {
            next = parser->cursor.last_end;
        } else {
            next = token_end(parser, at);
            put_str(state->out, (Str){at, (size_t)(next - at)});
        }
    }
    parser->depth--;
}

static void respell_source(MlirParser *parser, void *out) {
    respell(&(Respelling){parser, {parser->graph, parser->arena}, out}, parser->graph->source);
}

// VHLO's types reach Shardy's ops through casts, which now have one type on both sides.
static void bypass_cast(void *graph, const Op *op) {
    if (str_is(op->kind->name, "builtin.unrealized_conversion_cast") && op->inputs.count == 1 &&
        op->outputs.count == 1 && op->inputs.items[0] &&
        op->inputs.items[0]->written == op->outputs.items[0]->written)
        edit_bypass_op(editor_of(graph), op, op->inputs, NULL);
}

Str vhlo_as_stablehlo(Graph *graph, const MlirSyntax *const *syntaxes) {
    Arena *arena = graph->arena;
    MlirParser *parser = mlir_parser_for(graph, syntaxes);
    parser->draft = arena_new(arena, Draft);
    Buffer text = {arena};
    if (!scan_try(parser, respell_source, &text))
        give_up(arena->budget, SHAPED_USAGE,
                "line %u: this VHLO cannot be written as StableHLO; give the portable artifact",
                scan_line(parser, parser->failure.at));
    if (!graph_has_domain(graph, "builtin"))
        return buffer_str(&text);
    Graph *respelled = graph_new(arena, SHAPED_FORMAT_MLIR, buffer_str(&text));
    read_mlir(respelled, syntaxes);
    graph_each_op(respelled, bypass_cast, respelled);
    Pieces pieces = {arena};
    print_mlir(&pieces, respelled);
    return pieces_join(&pieces);
}
