// Patches MLIR text for the edits to its ops: their places, operands, names and types.
#include "formats/print.h"

#include "formats/mlir/printer.h"

void refuse_edit(const MlirPrinter *printer, uint32_t line, const char *what) {
    const char *place = line ? arena_printf(printer->arena, "line %u: ", line).data : "";
    give_up(printer->arena->budget, SHAPED_USAGE, "%sthe MLIR text has no place for %s", place,
            what);
}

static bool has_text(const Op *op) {
    return op->places != NULL;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

// The blanks that end at `offset`.
static Str blanks_before(Str source, size_t offset) {
    size_t begin = offset;
    while (begin > 0 && is_blank(source.data[begin - 1]))
        begin--;
    return str_slice(source, begin, offset);
}

// Types

// The new text of a type. `text.data` is NULL if it is unchanged.
typedef struct Retyping {
    Span span;
    Str text;
} Retyping;

static Retyping retype(const MlirPrinter *printer, Span span, const Type *old, const Type *type) {
    bool stays = old == type || !span.end;
    return (Retyping){span,
                      stays ? (Str){0} : retyped_text(printer, text_at(printer, span), old, type)};
}

static void patch_type(MlirPrinter *printer, Span span, const Type *old, const Type *type) {
    Retyping change = retype(printer, span, old, type);
    if (change.text.data)
        patch_text(printer, text_at(printer, span), change.text);
}

static void patch_argument_types(MlirPrinter *printer, const Region *block, const Span *types) {
    Values arguments = read_arguments_of(block);
    for (int i = 0; types && i < arguments.count; i++)
        patch_type(printer, types[i], read_type_of(printer->graph, arguments.items[i]),
                   arguments.items[i]->written);
}

// Mention `index` of an op: its operands come first, and then its results.
static Retyping retype_mention(const MlirPrinter *printer, const Op *op, int index) {
    const Graph *graph = printer->graph;
    if (index < op->inputs.count) {
        const Value *value = op->inputs.items[index], *old = read_inputs_of(graph, op).items[index];
        // `stablehlo.tuple` writes its operands' types only as the members of its result's.
        const Value *only = op->outputs.count == 1 ? op->outputs.items[0] : NULL;
        bool is_member = only && only->written && only->written->kind == TYPE_TUPLE &&
                         op->places->input_types[index].begin == op->places->output_types[0].begin;
        return value && old && !is_member ? retype(printer, op->places->input_types[index],
                                                   read_type_of(graph, old), value->written)
                                          : (Retyping){0};
    }
    const Value *result = op->outputs.items[index - op->inputs.count];
    Span span = op->places->output_types[index - op->inputs.count];
    if (result && !span.end && result->written != read_type_of(graph, result))
        refuse_edit(printer, op->span.line, "another type of this op's result");
    return result ? retype(printer, span, read_type_of(graph, result), result->written)
                  : (Retyping){0};
}

static bool has_new_types(const Graph *graph, const Op *op) {
    Values read = read_inputs_of(graph, op);
    for (int i = 0; i < op->inputs.count; i++)
        if (op->inputs.items[i] && read.items[i] &&
            op->inputs.items[i]->written != read_type_of(graph, read.items[i]))
            return true;
    for (int i = 0; i < op->outputs.count; i++)
        if (op->outputs.items[i] &&
            op->outputs.items[i]->written != read_type_of(graph, op->outputs.items[i]))
            return true;
    return false;
}

// `stablehlo.add %a, %b : type` writes one type for three values. If their new types differ, the op
// gets a full signature, which such short forms also accept.
static void patch_op_types(MlirPrinter *printer, const Op *op) {
    int count = op->inputs.count + op->outputs.count;
    Retyping *changes = arena_raw_array(printer->arena, Retyping, count);
    Span all = {UINT32_MAX, 0};
    bool disagree = false;
    for (int i = 0; i < count; i++) {
        Retyping change = changes[i] = retype_mention(printer, op, i);
        if (!change.span.end)
            continue;
        // Two mentions can share a span only if this one starts before the end of those so far.
        for (int j = 0; change.span.begin < all.end && j < i; j++) {
            budget_spend(printer->arena->budget, 1);
            if (changes[j].span.end && changes[j].span.begin == change.span.begin) {
                disagree |= !str_equal(changes[j].text, change.text);
                break;
            }
        }
        all.begin = change.span.begin < all.begin ? change.span.begin : all.begin;
        all.end = change.span.end > all.end ? change.span.end : all.end;
    }
    if (disagree && (op->regions || op->outputs.count != 1))
        refuse_edit(printer, op->span.line, "different types where this op writes one");
    if (disagree) {
        Buffer signature = {printer->arena};
        put_mlir_signature(printer, &signature, op);
        patch_text(printer, text_at(printer, all), buffer_str(&signature));
    }
    for (int i = 0; i < count && !disagree; i++)
        if (changes[i].text.data)
            patch_text(printer, text_at(printer, changes[i].span), changes[i].text);
}

// Names

// The results named `%b#0` and `%b#1` are written as `%b:2`.
void put_result_names(const MlirPrinter *printer, Buffer *out, const Op *op) {
    for (int i = 0; i < op->outputs.count; i++) {
        if (!op->outputs.items[i])
            refuse_edit(printer, op->span.line, "new names beside a result that is left out");
        Str name = op->outputs.items[i]->name;
        const char *mark = memchr(name.data, '#', name.size);
        int count = 1;
        while (
            mark && i + 1 < op->outputs.count && op->outputs.items[i + 1] &&
            memchr(op->outputs.items[i + 1]->name.data, '#', op->outputs.items[i + 1]->name.size) &&
            !str_ends_with(op->outputs.items[i + 1]->name, "#0"))
            count++, i++;
        put_str(out, mark ? str_slice(name, 0, (size_t)(mark - name.data)) : name);
        if (mark) {
            put_char(out, ':');
            put_int(out, count);
        }
        put_text(out, i + 1 < op->outputs.count ? ", " : " =");
    }
}

static void patch_names(MlirPrinter *printer, const Op *op) {
    const Graph *graph = printer->graph;
    bool is_renamed = false;
    for (int i = 0; i < op->outputs.count; i++)
        is_renamed |= value_changes(graph, op->outputs.items[i])->is_renamed;
    if (is_renamed) {
        Str text = text_at(printer, op->span);
        const char *equals = text.data[0] == '%' ? memchr(text.data, '=', text.size) : NULL;
        Buffer names = {printer->arena};
        put_result_names(printer, &names, op);
        put_text(&names, equals ? "" : " ");
        patch_text(printer, (Str){text.data, equals ? (size_t)(equals - text.data) + 1 : 0},
                   buffer_str(&names));
    }
    for (int i = 0; i < op->inputs.count; i++) {
        if (!use_has_new_name(graph, op->inputs, op_changes(graph, op)->read_inputs, i))
            continue;
        if (!op->inputs.items[i])
            refuse_edit(printer, op->span.line, "an operand that is left out");
        patch_text(printer, text_at(printer, op->places->uses[i]), op->inputs.items[i]->name);
    }
}

// Ops

static void patch_region(MlirPrinter *printer, const Region *region);

static void patch_op(MlirPrinter *printer, const Op *op) {
    patch_names(printer, op);
    if (has_new_types(printer->graph, op))
        patch_op_types(printer, op);
    if (op_changes(printer->graph, op)->attrs.count)
        patch_mlir_attrs(printer, op);
    for (const Region *region = op->regions; region; region = region->next)
        patch_region(printer, region);
}

// `call` may omit `func.` only directly in a function's body, and it may have moved elsewhere.
static void patch_call_name(MlirPrinter *printer, const Op *op) {
    Str text = text_at(printer, op->span);
    const char *equals = text.data[0] == '%' ? memchr(text.data, '=', text.size) : NULL;
    Str name = str_trim(str_slice(text, equals ? (size_t)(equals - text.data) + 1 : 0, text.size));
    if (str_starts_with(name, "call"))
        patch_text(printer, str_slice(name, 0, strlen("call")), op->kind->name);
}

static void put_reindented(Buffer *out, Str text, Str old_indent, Str indent) {
    for (const char *newline; (newline = memchr(text.data, '\n', text.size));) {
        size_t line = (size_t)(newline - text.data) + 1;
        put_str(out, str_slice(text, 0, line));
        text = str_slice(text, line, text.size);
        if (text.size > old_indent.size &&
            str_equal(str_slice(text, 0, old_indent.size), old_indent)) {
            put_str(out, indent);
            text = str_slice(text, old_indent.size, text.size);
        }
    }
    put_str(out, text);
}

void put_displaced_op(MlirPrinter *printer, Buffer *out, const Op *op, Str indent) {
    if (!has_text(op)) {
        put_new_op(printer, out, op, indent);
        return;
    }
    Patches outer = printer->patches;
    printer->patches = (Patches){0};
    patch_op(printer, op);
    if (str_is(op->kind->name, "func.call"))
        patch_call_name(printer, op);
    Buffer lines = {printer->arena};
    put_patched(op->regions ? &lines : out, text_at(printer, op->span), &printer->patches);
    put_reindented(out, buffer_str(&lines), blanks_before(printer->graph->source, op->span.begin),
                   indent);
    printer->patches = outer;
}

// Blocks

// An op or function that is alone on its lines is erased with them. A trailing comment stays.
static void erase_text(MlirPrinter *printer, Span span) {
    Str source = printer->graph->source;
    size_t begin = span.begin, end = span.end, line = begin - blanks_before(source, begin).size;
    bool ends_line = end == source.size || source.data[end] == '\n' || source.data[end] == '\r';
    if (ends_line && line > 0 && source.data[line - 1] == '\n')
        begin = line - 1 - (line > 1 && source.data[line - 2] == '\r');
    patch_text(printer, str_slice(source, begin, end), (Str){0});
}

// Inserts the displaced ops from `first` up to `anchor`: before that op, or else at the block's
// end.
static void insert_ops(MlirPrinter *printer, const Region *block, const Op *first,
                       const Op *anchor) {
    const MlirBlock *place = block->source.record;
    Str source = printer->graph->source;
    if (!place)
        refuse_edit(printer, first->span.line, "an op in a region that a pretty form implies");
    Str indent = anchor ? blanks_before(source, anchor->span.begin) : str_of("    ");
    Buffer text = {printer->arena};
    for (const Op *op = first; op != anchor; op = op->next) {
        if (!op_changes(printer->graph, op)->is_displaced)
            continue;
        if (!anchor) {
            put_text(&text, printer->newline);
            put_str(&text, indent);
        }
        put_displaced_op(printer, &text, op, indent);
        if (anchor) {
            put_text(&text, printer->newline);
            put_str(&text, indent);
        }
    }
    patch_text(printer, (Str){source.data + (anchor ? anchor->span.begin : place->end), 0},
               buffer_str(&text));
}

static void patch_block(MlirPrinter *printer, const Region *block) {
    const MlirBlock *source = block->source.record;
    patch_argument_types(printer, block, source ? source->argument_types : NULL);
    for (int i = 0; i < block->inputs.count; i++) {
        const Value *argument = block->inputs.items[i];
        if (argument->span.end && value_changes(printer->graph, argument)->is_renamed)
            patch_text(printer, text_at(printer, argument->span), argument->name);
    }
    array_each (departed, &block_changes(block)->departed) {
        if (has_text(*departed))
            erase_text(printer, (*departed)->span);
    }
    const Op *waiting = NULL; // the first of a run of new or moved ops
    region_each_op (op, block) {
        if (op_changes(printer->graph, op)->is_displaced) {
            waiting = waiting ? waiting : op;
        } else if (has_text(op)) {
            if (waiting)
                insert_ops(printer, block, waiting, op);
            waiting = NULL;
            patch_op(printer, op);
        }
    }
    if (waiting)
        insert_ops(printer, block, waiting, NULL);
    if (block->constants.count)
        refuse_edit(printer, 0, "a constant that is no op");
}

static void patch_region(MlirPrinter *printer, const Region *region) {
    for (const Region *block = region; block; block = block->next_block)
        patch_block(printer, block);
}

static void patch_function(MlirPrinter *printer, const Function *function) {
    const MlirFunction *source = function->source.record;
    const BlockChanges *changes = block_changes(&function->body);
    if (changes->read_inputs.items)
        patch_parameters(printer, function);
    patch_argument_types(printer, &function->body, source ? source->parameter_types : NULL);
    for (int i = 0; source && changes->read_result_types && i < function->result_count; i++)
        patch_type(printer, source->result_types[i], changes->read_result_types[i],
                   function->result_types[i]);
    patch_region(printer, &function->body);
}

// A clone is its original's text with patches of its own, and is written after the original.
static void insert_clone(MlirPrinter *printer, const Function *clone) {
    Str source = printer->graph->source;
    Buffer text = {printer->arena};
    put_text(&text, printer->newline);
    put_str(&text, blanks_before(source, clone->span.begin));
    Patches outer = printer->patches;
    printer->patches = (Patches){0};
    patch_clone_name(printer, clone);
    patch_function(printer, clone);
    put_patched(&text, text_at(printer, clone->span), &printer->patches);
    printer->patches = outer;
    patch_text(printer, (Str){source.data + clone->span.end, 0}, buffer_str(&text));
}

void print_mlir(Pieces *out, const Graph *graph) {
    Str source = graph->source;
    const char *newline = source.size ? memchr(source.data, '\n', source.size) : NULL;
    MlirPrinter printer = {graph, out->arena,
                           newline > source.data && newline[-1] == '\r' ? "\r\n" : "\n"};
    array_each (function, &graph->functions) {
        const BlockChanges *changes = block_changes(&(*function)->body);
        if (changes->is_erased && !changes->is_clone)
            erase_text(&printer, (*function)->span);
        else if (!changes->is_clone)
            patch_function(&printer, *function);
        else if (!changes->is_erased)
            insert_clone(&printer, *function);
    }
    if (graph->changes && graph->changes->has_notes)
        patch_notes(&printer);
    apply_patches(out, source, &printer.patches);
}
