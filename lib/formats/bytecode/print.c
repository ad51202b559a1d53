// A stored program as StableHLO text. Ops are in the generic form, which every version of
// StableHLO parses, and their attributes are spelled from the file's own entries.
#include "formats/bytecode/bytecode.h"
#include "formats/bytecode/reader.h"

typedef struct Printer {
    Buffer *out;
    const Reader *reader;
    const TypeTable *types;
} Printer;

static void put_ops(const Printer *printer, const Region *region, size_t indent);

// Attributes

static void put_ints(Buffer *out, const Attr *list, bool are_booleans) {
    for (int i = 0; i < list->count; i++) {
        put_text(out, i ? ", " : "");
        if (are_booleans)
            put_text(out, list->ints[i] ? "true" : "false");
        else
            put_int(out, list->ints[i]);
    }
}

// A dictionary that the reader gathered from several stored attributes.
static void put_gathered(const Printer *printer, const StoredOp *op, const Attr *dictionary) {
    Buffer *out = printer->out;
    put_char(out, '#');
    put_str(out, dictionary->items[0].string);
    put_text(out, str_is(dictionary->items[0].string, "stablehlo.conv") ? "<raw " : "<");
    for (int i = 1; i < dictionary->count; i++) {
        const Attr *member = &dictionary->items[i];
        const Entry *entry = stored_entry(op, member->name);
        put_text(out, i > 1 ? ", " : "");
        put_str(out, member->name);
        put_text(out, " = ");
        if (member->kind == ATTR_INTS) {
            put_char(out, '[');
            put_ints(out, member, false);
            put_char(out, ']');
        } else if (entry && entry->form == FORM_TEXT) {
            put_str(out, stripped_text(entry));
        } else if (member->kind == ATTR_INT) {
            put_int(out, member->integer);
        } else {
            give_up(out->arena->budget, SHAPED_UNREADABLE, "the form of `%.*s` is not known",
                    STR_ARGS(member->name));
        }
    }
    put_char(out, '>');
}

static void put_symbol(Buffer *out, Str name) {
    put_char(out, '@');
    put_mlir_name(out, name);
}

static void put_symbols(const Printer *printer, const Entry *entry) {
    if (entry->form == FORM_STRING) {
        put_symbol(printer->out, entry->value.string);
    } else if (entry->form == FORM_LIST) {
        put_char(printer->out, '[');
        for (int i = 0; i < entry->parts.count; i++) {
            put_text(printer->out, i ? ", " : "");
            put_symbols(printer, entry->parts.items[i]);
        }
        put_char(printer->out, ']');
    } else {
        put_entry(printer->out, printer->types, entry);
    }
}

static void put_attr(const Printer *printer, const StoredOp *op, const Attr *attr) {
    Buffer *out = printer->out;
    budget_spend(out->arena->budget, (size_t)op->stored.count);
    const Entry *entry = stored_entry(op, attr->name);
    const OpField *field = stored_field(op->name->form, attr->name);
    FieldRole role = field ? field->role : ROLE_SAME;
    put_mlir_name(out, attr->name);
    if (role == ROLE_UNIT)
        return;
    put_text(out, " = ");
    if (!entry) {
        put_gathered(printer, op, attr);
    } else if (role == ROLE_SYMBOL) {
        put_symbols(printer, entry);
    } else if ((role == ROLE_ARRAY || role == ROLE_HINT) && attr->kind == ATTR_INTS) {
        bool are_booleans = str_is(attr->name, "window_reversal");
        put_text(out, are_booleans ? "array<i1" : "array<i64");
        put_text(out, attr->count ? ": " : "");
        put_ints(out, attr, are_booleans);
        put_char(out, '>');
    } else {
        put_entry(out, printer->types, entry);
    }
}

void put_stored_attrs(Buffer *out, const TypeTable *types, const StoredOp *op, Attrs attrs,
                      const char *opener) {
    for (int i = 0; i < attrs.count; i++) {
        put_text(out, i ? ", " : opener);
        put_attr(&(Printer){out, .types = types}, op, &attrs.items[i]);
    }
    put_text(out, attrs.count ? "}" : "");
}

// Ops

static void put_value_types(const Printer *printer, Values values, bool with_names) {
    put_char(printer->out, '(');
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        put_text(printer->out, i ? ", " : "");
        if (with_names) {
            put_str(printer->out, value->name);
            put_text(printer->out, ": ");
        }
        put_str(printer->out, printer->reader->entries_by_type_id.items[value->written->id]->text);
    }
    put_char(printer->out, ')');
}

static void put_result_names(Buffer *out, Values results) {
    if (results.count == 0)
        return;
    Str name = results.items[0]->name;
    put_str(out, str_slice(name, 0, name.size - (results.count > 1 ? strlen("#0") : 0)));
    if (results.count > 1) {
        put_char(out, ':');
        put_int(out, results.count);
    }
    put_text(out, " = ");
}

static void put_regions(const Printer *printer, const Op *op, size_t indent) {
    Buffer *out = printer->out;
    for (const Region *region = op->regions; region; region = region->next) {
        put_text(out, region == op->regions ? " ({\n" : ", {\n");
        if (region->inputs.count) {
            put_spaces(out, indent);
            put_text(out, "^bb0");
            put_value_types(printer, region->inputs, true);
            put_text(out, ":\n");
        }
        put_ops(printer, region, indent + 2);
        put_spaces(out, indent);
        put_text(out, region->next ? "}" : "})");
    }
}

static void put_ops(const Printer *printer, const Region *region, size_t indent) {
    Buffer *out = printer->out;
    region_each_op (op, region) {
        const StoredOp *stored = op->source.record;
        if (!stored->name->form)
            refuse_unknown(printer->reader, "an op");
        put_spaces(out, indent);
        put_result_names(out, op->outputs);
        put_mlir_string(out, op->kind->name);
        put_char(out, '(');
        for (int i = 0; i < op->inputs.count; i++) {
            put_text(out, i ? ", " : "");
            put_str(out, op->inputs.items[i]->name);
        }
        put_char(out, ')');
        put_regions(printer, op, indent);
        put_stored_attrs(out, printer->types, stored, op->attrs, " {");
        put_text(out, " : ");
        put_value_types(printer, op->inputs, false);
        put_text(out, " -> ");
        put_value_types(printer, op->outputs, false);
        put_char(out, '\n');
    }
}

// Functions

// `names` is NULL for results, and for a declaration's arguments.
static void put_signature_part(const Printer *printer, Entries types, Value *const *names,
                               const Entry *attrs) {
    Buffer *out = printer->out;
    put_char(out, '(');
    for (int i = 0; i < types.count; i++) {
        put_text(out, i ? ", " : "");
        if (names) {
            put_str(out, names[i]->name);
            put_text(out, ": ");
        }
        put_str(out, types.items[i]->text);
        if (attrs && i < attrs->parts.count && attrs->parts.items[i]->parts.count) {
            put_char(out, ' ');
            put_entry(out, printer->types, attrs->parts.items[i]);
        }
    }
    put_char(out, ')');
}

static void put_function(const Printer *printer, const Function *function) {
    Buffer *out = printer->out;
    const StoredOp *stored = function->source.record;
    const Entry *type = stored_entry(stored, str_of("function_type"))->type;
    put_text(out, function->is_public ? "  func.func public " : "  func.func private ");
    put_symbol(out, function->name);
    put_signature_part(printer, type->parts,
                       function->has_body ? function->body.inputs.items : NULL,
                       stored_entry(stored, str_of("arg_attrs")));
    put_text(out, " -> ");
    put_signature_part(printer, type->results, NULL, stored_entry(stored, str_of("res_attrs")));
    put_stored_attrs(out, printer->types, stored, function->attrs, " attributes {");
    if (function->has_body) {
        put_text(out, " {\n");
        put_ops(printer, &function->body, 4);
        put_text(out, "  }");
    }
    put_char(out, '\n');
}

void put_stablehlo_text(Buffer *out, const Graph *graph) {
    Printer printer = {out, graph->bytecode, graph->types};
    const StoredOp *module = printer.reader->module;
    const Entry *name = module ? stored_entry(module, str_of("sym_name")) : NULL;
    put_text(out, name ? "module " : "module");
    if (name)
        put_symbols(&printer, name);
    if (module)
        put_stored_attrs(out, graph->types, module, graph->attrs, " attributes {");
    put_text(out, " {\n");
    const Function *nameless = printer.reader->nameless;
    if (nameless)
        put_ops(&printer, &nameless->body, 2);
    array_each (function, &graph->functions) {
        if (*function != nameless)
            put_function(&printer, *function);
    }
    put_text(out, "}\n");
}
