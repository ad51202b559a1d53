// An op's name, and how the dialects' tables say that ops of that name are read.
#include "formats/mlir/parser.h"

bool name_in_dialect(Str name, const char *dialect, Str *rest) {
    size_t size = 0;
    while (size < name.size && dialect[size] && dialect[size] == name.data[size])
        size++;
    if (dialect[size] || size == name.size || name.data[size] != '.')
        return false;
    *rest = str_slice(name, size + 1, name.size);
    return true;
}

// `names` has spaces between its names.
static bool list_has(const char *names, Str name) {
    for (const char *at = names; name.size && (at = strchr(at, name.data[0])) && *at; at++)
        if ((at == names || at[-1] == ' ') && strnlen(at, name.size) == name.size &&
            memcmp(at, name.data, name.size) == 0 && (!at[name.size] || at[name.size] == ' '))
            return !memchr(name.data, ' ', name.size);
    return false;
}

// Fills in what the tables say of the name. A dialect may have several tables.
static OpForm form_in_tables(const MlirParser *parser, Str name) {
    OpForm form = {.name = name, .is_foreign = true};
    for (const MlirSyntax *const *syntax = parser->syntaxes; *syntax; syntax++) {
        Str rest;
        if (name.data[0] != (*syntax)->dialect[0] ||
            !name_in_dialect(name, (*syntax)->dialect, &rest))
            continue;
        form.is_foreign = false;
        if ((*syntax)->absent_op && !str_is(name, (*syntax)->absent_op))
            form.absent_op = (*syntax)->absent_op;
        for (const OpSyntax *row = (*syntax)->ops; row && row->name && !form.syntax; row++)
            if (list_has(row->name, rest) || row->name[0] == '*')
                form.syntax = row;
    }
    return form;
}

// NULL for a word without a dialect that is no op of `builtin` or `func`.
static const OpForm *new_form(MlirParser *parser, Str name, bool may_omit_dialect) {
    static const char *const default_dialects[] = {"builtin.", "func."};
    OpForm form = form_in_tables(parser, name);
    if (may_omit_dialect && !memchr(name.data, '.', name.size)) {
        for (size_t i = 0; i < COUNT_OF(default_dialects) && !form.syntax; i++) {
            Buffer full = {parser->arena};
            put_text(&full, default_dialects[i]);
            put_str(&full, name);
            form = form_in_tables(parser, buffer_str(&full));
        }
        if (!form.syntax)
            return NULL;
    }
    if (form.syntax) {
        form.flags = form.syntax->flags;
        form.elements = format_compile(parser, form.syntax->format ? form.syntax->format : "");
    }
    if (str_ends_with(form.name, ".return") || str_ends_with(form.name, ".yield"))
        form.flags |= SYNTAX_TERMINATOR;
    if (form.flags & SYNTAX_TERMINATOR)
        form.absent_op = NULL;
    if (!(form.flags & (SYNTAX_FUNCTION | SYNTAX_MODULE)))
        form.kind = graph_kind(parser->graph, form.name);
    return arena_copy(parser->arena, &form, sizeof form);
}

static const OpForm *form_named(MlirParser *parser, Str name, bool may_omit_dialect) {
    const OpForm *form = map_get(&parser->forms, name);
    if (!form && name.size && (form = new_form(parser, name, may_omit_dialect)))
        *map_slot(parser->arena, &parser->forms, name) = (void *)form;
    return form;
}

static const OpForm *look_up_form(MlirParser *parser) {
    Cursor start = parser->cursor;
    bool is_generic = start.next == '"';
    if (!is_generic && !char_is(start.next, CHAR_LETTER))
        mlir_fail(parser, "an op");
    Str name = is_generic ? scan_string(parser) : mlir_word(parser);
    const OpForm *form = form_named(parser, name, !is_generic);
    if (!form && !is_generic && parser->default_dialect.size) {
        name = arena_printf(parser->arena, "%.*s.%.*s", STR_ARGS(parser->default_dialect),
                            STR_ARGS(name));
        form = form_named(parser, name, false);
    }
    if (!form) {
        parser->cursor = start;
        mlir_fail(parser, "an op");
    }
    return form;
}

// Most ops have a name that was seen before, and a space after it.
void read_op_name(MlirParser *parser) {
    const OpForm **guess = &parser->cached_forms[scan_guess(parser, ' ') % CACHED_FORMS];
    const OpForm *form = *guess;
    if (form && scan_sees(parser, form->name) &&
        scan_char_at(parser, parser->cursor.at + form->name.size) == ' ') {
        scan_past(parser, parser->cursor.at + form->name.size);
    } else {
        bool is_generic = parser->cursor.next == '"';
        form = look_up_form(parser);
        *guess = is_generic ? *guess : form;
    }
    parser->draft->form = form;
    if (form->kind)
        parser->draft->op = graph_new_op(parser->graph, form->kind);
}
