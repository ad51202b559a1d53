// Each input, constant and op gets a line of its own, so that the text reads and diffs well.
#include "formats/json/print.h"

#include "formats/json/print_value.h"
#include "formats/json/reader.h"
#include "formats/json/versions.h"

typedef struct Writer {
    Buffer *out;
    const Graph *graph;
    Str *names; // by value id; empty for a value that nothing defines
    size_t unnamed_count, indent;
} Writer;

// A JSON graph refers to values by name alone, so each needs one of its own in its region.
static void name_values(Writer *writer, Map *taken, Values values) {
    Arena *arena = writer->out->arena;
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (!value)
            continue;
        Str name = value->name;
        if (name.size == 0)
            name = arena_printf(arena, "%s%zu", JSON_UNNAMED, writer->unnamed_count++);
        while (map_get(taken, name))
            name = arena_printf(arena, "%.*s~%u", STR_ARGS(name), value->id);
        *map_slot(arena, taken, name) = writer;
        writer->names[value->id] = name;
    }
}

static void name_region(Writer *writer, const Region *region) {
    Map taken = {0};
    for (const Region *block = region; block; block = block->next_block) {
        name_values(writer, &taken, block->inputs);
        name_values(writer, &taken, block->constants);
        region_each_op (op, block) {
            name_values(writer, &taken, op->outputs);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                name_region(writer, inner);
        }
    }
}

// Starts a line for the next member or item, after a comma unless it is the first.
static void next_line(Writer *writer) {
    Buffer *out = writer->out;
    char last = out->data[out->size - 1];
    put_text(out, last == '{' || last == '[' ? "\n" : ",\n");
    put_spaces(out, writer->indent);
}

static void put_key(Writer *writer, const char *key) {
    next_line(writer);
    put_bytes_string(writer->out, str_of(key));
    put_text(writer->out, ": ");
}

static void open_bracket(Writer *writer, char bracket) {
    put_char(writer->out, bracket);
    writer->indent += 2;
}

static void close_bracket(Writer *writer, char bracket) {
    Buffer *out = writer->out;
    writer->indent -= 2;
    if (out->data[out->size - 1] != '[') {
        put_char(out, '\n');
        put_spaces(out, writer->indent);
    }
    put_char(out, bracket);
}

static void put_use(Writer *writer, const Value *value) {
    if (value && writer->names[value->id].size)
        put_bytes_string(writer->out, writer->names[value->id]);
    else
        put_text(writer->out, "null");
}

static void put_definition(Writer *writer, const Value *value, bool is_constant) {
    Buffer *out = writer->out;
    const TypeTable *types = writer->graph->types;
    if (!value || (!value->written && !value->literal)) {
        put_use(writer, value);
        return;
    }
    put_text(out, "{\"name\": ");
    put_use(writer, value);
    if (is_constant && value->literal)
        put_tensor_members(out, types, value->literal);
    else if (value->written)
        put_type_members(out, types, value->written);
    if (!is_constant && !value->op && value->literal) {
        put_text(out, ", \"default\": ");
        put_tensor_object(out, types, value->literal);
    }
    put_char(out, '}');
}

static void put_definitions(Writer *writer, const char *key, Values values, bool are_constants) {
    if (values.count == 0)
        return;
    put_key(writer, key);
    open_bracket(writer, '[');
    for (int i = 0; i < values.count; i++) {
        next_line(writer);
        put_definition(writer, values.items[i], are_constants);
    }
    close_bracket(writer, ']');
}

static void put_inline_list(Writer *writer, Values values, bool are_definitions) {
    put_char(writer->out, '[');
    for (int i = 0; i < values.count; i++) {
        put_text(writer->out, i ? ", " : "");
        if (are_definitions)
            put_definition(writer, values.items[i], false);
        else
            put_use(writer, values.items[i]);
    }
    put_char(writer->out, ']');
}

static void put_body(Writer *writer, const Region *region);

static void put_name(Writer *writer, Str name) {
    put_key(writer, "name");
    put_bytes_string(writer->out, name);
}

static void put_regions(Writer *writer, const Region *first) {
    open_bracket(writer, '[');
    for (const Region *region = first; region; region = region->next) {
        next_line(writer);
        open_bracket(writer, '{');
        if (region->name.size)
            put_name(writer, region->name);
        put_body(writer, region);
        close_bracket(writer, '}');
    }
    close_bracket(writer, ']');
}

static void put_op(Writer *writer, const Op *op) {
    Buffer *out = writer->out;
    put_text(out, "{\"op\": ");
    put_bytes_string(out, op->kind->name);
    if (op->name.size) {
        put_text(out, ", \"name\": ");
        put_bytes_string(out, op->name);
    }
    put_text(out, ", \"inputs\": ");
    put_inline_list(writer, op->inputs, false);
    put_text(out, ", \"outputs\": ");
    put_inline_list(writer, op->outputs, true);
    if (op->attrs.count) {
        put_text(out, ", \"attrs\": ");
        put_attrs_object(out, writer->graph->types, op->attrs);
    }
    put_text(out, op->is_broken ? ", \"broken\": true" : "");
    if (op->regions) {
        put_text(out, ", \"regions\": ");
        put_regions(writer, op->regions);
    }
    put_char(out, '}');
}

static void put_block(Writer *writer, const Region *block) {
    put_definitions(writer, "inputs", block->inputs, false);
    put_definitions(writer, "constants", block->constants, true);
    put_key(writer, "ops");
    open_bracket(writer, '[');
    region_each_op (op, block) {
        next_line(writer);
        put_op(writer, op);
    }
    close_bracket(writer, ']');
    put_key(writer, "outputs");
    put_inline_list(writer, block->outputs, false);
}

static void put_body(Writer *writer, const Region *region) {
    put_block(writer, region);
    if (!region->next_block)
        return;
    put_key(writer, "blocks");
    open_bracket(writer, '[');
    for (const Region *block = region->next_block; block; block = block->next_block) {
        next_line(writer);
        open_bracket(writer, '{');
        put_block(writer, block);
        close_bracket(writer, '}');
    }
    close_bracket(writer, ']');
}

static void put_attrs_member(Writer *writer, Attrs attrs) {
    if (attrs.count == 0)
        return;
    put_key(writer, "attrs");
    put_attrs_object(writer->out, writer->graph->types, attrs);
}

static void put_function(Writer *writer, const Function *function) {
    open_bracket(writer, '{');
    put_name(writer, function->name);
    if (function->is_public) {
        put_key(writer, "public");
        put_text(writer->out, "true");
    }
    put_attrs_member(writer, function->attrs);
    if (function->has_body)
        put_body(writer, &function->body);
    else
        put_definitions(writer, "inputs", function->body.inputs, false);
    if (function->result_count) {
        put_key(writer, "results");
        for (int i = 0; i < function->result_count; i++) {
            put_text(writer->out, i ? ", " : "[");
            put_type_object(writer->out, writer->graph->types, function->result_types[i]);
        }
        put_char(writer->out, ']');
    }
    close_bracket(writer, '}');
}

static void put_opsets(Writer *writer) {
    Buffer *out = writer->out;
    put_key(writer, "opsets");
    array_each (opset, &writer->graph->opsets) {
        put_text(out, opset == writer->graph->opsets.items ? "{" : ", ");
        put_bytes_string(out, opset->domain);
        put_text(out, ": ");
        put_json_int(out, opset->version);
    }
    put_char(out, '}');
}

static void put_symbols(Writer *writer) {
    Buffer *out = writer->out;
    put_key(writer, "symbols");
    open_bracket(writer, '[');
    array_each (symbol, &writer->graph->symbol_ranges) {
        next_line(writer);
        put_text(out, "{\"name\": ");
        put_dim_json(out, writer->graph->dims, symbol->symbol);
        put_text(out, ", \"min\": ");
        put_json_int(out, symbol->range.min);
        if (symbol->range.max != INT64_MAX) {
            put_text(out, ", \"max\": ");
            put_json_int(out, symbol->range.max);
        }
        Str declared = dims_declared(writer->graph->dims, symbol->symbol);
        if (declared.size) {
            put_text(out, ", \"declared\": ");
            put_bytes_string(out, declared);
        }
        put_char(out, '}');
    }
    close_bracket(writer, ']');
}

// An entry function without a name is the top level itself.
static void put_functions(Writer *writer) {
    const Graph *graph = writer->graph;
    const Function *top = graph->entry && !graph->entry->name.size ? graph->entry : NULL;
    if (top) {
        put_body(writer, &top->body);
    } else if (graph->entry) {
        put_key(writer, "entry");
        put_bytes_string(writer->out, graph->entry->name);
    }
    if (top && graph->functions.count == 1)
        return;
    put_key(writer, "functions");
    open_bracket(writer, '[');
    array_each (function, &graph->functions) {
        if (*function == top)
            continue;
        next_line(writer);
        put_function(writer, *function);
    }
    close_bracket(writer, ']');
}

void write_graph_json(Buffer *out, const Graph *graph) {
    Writer writer = {out, graph, arena_array(out->arena, Str, graph->value_count)};
    array_each (function, &graph->functions) {
        name_region(&writer, &(*function)->body);
    }
    open_bracket(&writer, '{');
    put_key(&writer, "version");
    put_int(out, json_version_for(graph));
    if (graph->opsets.count)
        put_opsets(&writer);
    if (graph->symbol_ranges.count)
        put_symbols(&writer);
    if (graph->rules.size) {
        put_key(&writer, "rules");
        put_str(out, graph->rules);
    }
    put_attrs_member(&writer, graph->attrs);
    put_functions(&writer);
    close_bracket(&writer, '}');
    put_char(out, '\n');
}
