// The entry function's arguments: their written types, changed by --input and --value, over
// symbols that --bind and --assume then narrow.
#include "infer/diagnose/given_sizes.h"
#include "infer/state.h"
#include "rules/real.h"
#include "support/names.h"

typedef struct Inputs {
    Infer *cx;
    Values values;
    Map by_name;
    Str *shapes, *contents; // what the options give each; `data` is NULL if nothing
} Inputs;

static _Noreturn void refuse(Infer *cx, const char *option, Str text, const char *why) {
    Buffer shown = {cx->arena};
    put_printable(&shown, str_slice(text, 0, text.size < 200 ? text.size : 200));
    give_up(cx->arena->budget, SHAPED_USAGE, "%s `%s`: %s", option, buffer_str(&shown).data, why);
}

// A caller with several graphs may take this to mean that the option is for another one.
static _Noreturn void refuse_missing(Infer *cx, const char *option, Str text, const char *why,
                                     const char *suggestion) {
    cx->arena->budget->missing_option = (ShapedBytes){text.data, text.size};
    refuse(cx, option, text, arena_printf(cx->arena, "%s%s", why, suggestion).data);
}

const char *suggest_symbol(Arena *arena, const DimTable *dims, int count, Str name) {
    ShapedSuggestion suggestion = suggestion_for(name);
    for (int i = 0; i < count; i++)
        if (dims_symbol(dims, i)->origin != ORIGIN_HIDDEN)
            suggest(&suggestion, dims_symbol(dims, i)->name);
    return did_you_mean(arena, &suggestion);
}

static Str without_sigil(Str name) {
    return str_starts_with(name, "%") ? str_slice(name, 1, name.size) : name;
}

static Str positional_name(Arena *arena, int position) {
    Buffer name = {arena, arena_alloc(arena, 32), 0, 32};
    put_text(&name, "arg");
    put_int(&name, position);
    return buffer_str(&name);
}

// MLIR's printers rename arguments: the generic form numbers them across all functions. So `arg0`
// also means the first argument, unless another one has that name.
static void index_by_name(Inputs *inputs) {
    Arena *arena = inputs->cx->arena;
    Value **values = inputs->values.items;
    for (int i = 0; i < inputs->values.count; i++)
        if (str_starts_with(values[i]->name, "%"))
            *map_slot(arena, &inputs->by_name, positional_name(arena, i)) = &values[i];
    for (int i = 0; i < inputs->values.count; i++)
        *map_slot(arena, &inputs->by_name, without_sigil(values[i]->name)) = &values[i];
}

// Splits NAME=TEXT. A name may itself hold `=`, so each `=` is tried in turn as the separator.
static void assign(Inputs *inputs, const char *option, Str text, Str *assigned) {
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at] != '=')
            continue;
        budget_spend(inputs->cx->arena->budget, at / 16);
        Value **value = map_get(&inputs->by_name, without_sigil(str_slice(text, 0, at)));
        if (!value)
            continue;
        Str *slot = &assigned[value - inputs->values.items];
        Str given = str_trim(str_slice(text, at + 1, text.size));
        if (slot->data && !str_equal(*slot, given))
            refuse(inputs->cx, option, text, "that input has been given another already");
        *slot = given;
        return;
    }
    const char *equals = memchr(text.data, '=', text.size);
    if (!equals)
        refuse(inputs->cx, option, text, "write it as NAME=...");
    ShapedSuggestion suggestion =
        suggestion_for(without_sigil(str_slice(text, 0, (size_t)(equals - text.data))));
    for (int i = 0; i < inputs->values.count; i++)
        suggest(&suggestion, without_sigil(inputs->values.items[i]->name));
    refuse_missing(inputs->cx, option, text, "the graph has no input of that name",
                   did_you_mean(inputs->cx->arena, &suggestion));
}

static Dim parse_size(Infer *cx, const char *option, Str text) {
    const char *error = NULL;
    Dim dim = dim_parse(cx->dims, text, &error);
    if (error)
        refuse(cx, option, text, error);
    return dim;
}

// The items of `a, min(b, c)` or `[a, min(b, c)]`.
static Strs split_list(Infer *cx, Str text) {
    Strs items = {0};
    if (str_starts_with(text, "[") && str_ends_with(text, "]"))
        text = str_trim(str_slice(text, 1, text.size - 1));
    for (size_t at = 0, begin = 0, depth = 0; text.size && at <= text.size; at++) {
        char c = at < text.size ? text.data[at] : ',';
        depth += (c == '(') - (c == ')');
        if (c != ',' || (depth && at < text.size))
            continue;
        array_push(cx->arena, &items, str_trim(str_slice(text, begin, at)));
        begin = at + 1;
    }
    return items;
}

Shape parse_shape_option(Infer *cx, const char *option, Str text) {
    Strs items = split_list(cx, text);
    Shape shape = shape_new(cx, (int64_t)items.count);
    for (int axis = 0; axis < shape.rank; axis++)
        if (!str_is(items.items[axis], "?"))
            shape.dims[axis] = parse_size(cx, option, items.items[axis]);
    return shape;
}

const Type *type_with_symbols(Infer *cx, const Value *value, const Type *type,
                              SymbolOrigin origin) {
    if (type->is_complete || type->kind != TYPE_TENSOR || type->shape.rank < 0)
        return type;
    Shape shape = shape_copy(cx, type->shape);
    for (int axis = 0; axis < shape.rank; axis++) {
        if (dim_is_known(shape.dims[axis]))
            continue;
        Buffer name = {cx->arena};
        put_str(&name, without_sigil(value->name));
        put_char(&name, '_');
        put_int(&name, axis);
        shape.dims[axis] =
            dim_fresh_symbol(cx->dims, buffer_str(&name), origin, 0, type_bound(type, axis));
    }
    return type_with_shape(cx->types, type, shape);
}

typedef struct Gathered {
    Arena *arena;
    Array(Dim) dims;
} Gathered;

static Dim gather(void *argument, Dim dim) {
    Gathered *gathered = argument;
    array_push(gathered->arena, &gathered->dims, dim);
    return dim;
}

// Hides each symbol that no input has: one that occurs only in declared intermediate shapes, or in
// a shape that --input replaces.
static void hide_stray_symbols(const Inputs *inputs) {
    Infer *cx = inputs->cx;
    Gathered used = {cx->arena};
    for (int i = 0; i < inputs->values.count; i++) {
        const Type *written = inputs->values.items[i]->written;
        if (written && !written->is_static && !inputs->shapes[i].data)
            type_map_dims(cx->types, written, gather, &used);
    }
    array_each (declared, &cx->graph->symbol_ranges) {
        if (!dims_declared(cx->dims, declared->symbol).size)
            gather(&used, declared->symbol);
    }
    dims_keep_symbols(cx->dims, used.dims.items, used.dims.count);
}

static void assume(Infer *cx, const char *option, Str text, Cond condition) {
    // Cache the condition's text first, since assuming it changes how it prints.
    dim_text(cx->dims, condition);
    if (!dims_assume(cx->dims, condition))
        refuse(cx, option, text, "it contradicts the inputs' ranges or another option");
}

// A boolean is `true` or `false`, in JSON's or Python's spelling, or a size that is true unless it
// is 0.
static Dim parse_element(Infer *cx, DType dtype, Str text) {
    bool is_true = str_is(text, "true") || str_is(text, "True");
    if (is_true || str_is(text, "false") || str_is(text, "False"))
        return is_true;
    Dim element = parse_size(cx, "value", text);
    if (dim_is_int(element) && dtype_is(cx->types, dtype, CLASS_FLOAT) &&
        real_of_int(cx, element, dtype) != element)
        refuse(cx, "value", text, "the input's element type cannot hold that number");
    return dtype == DTYPE_I1 ? cond_ne(cx->dims, element, 0) : element;
}

// The contents that --value gives. A vector of dynamic length takes the length of the list.
static ValueInfo given_contents(Infer *cx, const Value *value, const Type *type, Str text) {
    if (!type_has_elements(type) ||
        !dtype_is(cx->types, type->dtype, CLASS_INTEGER | CLASS_BOOL | CLASS_FLOAT))
        refuse(cx, "value", value->name, "it holds neither numbers nor booleans");
    Strs items = split_list(cx, text);
    Dim count = (Dim)items.count;
    if (type->shape.rank == 1 && !dim_is_int(type->shape.dims[0])) {
        assume(cx, "value", value->name, cond_eq(cx->dims, type->shape.dims[0], count));
        type = type_with_shape(cx->types, type, SHAPE(count));
    }
    if (!is_small(type))
        refuse(cx, "value", value->name, "it is no small tensor of a fixed shape");
    if (type->size != count)
        refuse(cx, "value", value->name,
               arena_printf(cx->arena, "it has %d element%s, and the option gives %d",
                            (int)type->size, type->size == 1 ? "" : "s", (int)count)
                   .data);
    if (count == 1)
        return info_of_fill(cx, type, parse_element(cx, type->dtype, items.items[0]));
    ValueInfo info = {type, NULL, COND_TRUE};
    Dim *elements = info_new_elements(cx, &info);
    for (size_t i = 0; i < items.count; i++)
        elements[i] = parse_element(cx, type->dtype, items.items[i]);
    return info;
}

static ValueInfo given_input(Infer *cx, const Value *value, ValueInfo info, Str shape,
                             Str content) {
    if (shape.data) {
        bool is_optional = info.type->kind == TYPE_OPTIONAL;
        info.type = is_optional ? info.type->parts[0] : info.type;
        if (!type_has_elements(info.type))
            refuse(cx, "input", value->name, "it is no tensor, so it has no shape");
        Shape given = parse_shape_option(cx, "input", shape);
        if (cx->driver->settings->opened)
            open_given_shape(cx, value, given);
        info.type = type_tensor(cx->types, info.type->dtype, given);
        info.type = type_with_symbols(cx, value, info.type, ORIGIN_INPUT);
        info.type = is_optional ? type_optional(cx->types, info.type) : info.type;
    }
    return content.data ? given_contents(cx, value, info.type, content) : info;
}

static void assume_declared_ranges(Infer *cx, ValueInfos arguments, Values values) {
    DimTable *dims = cx->dims;
    array_each (declared, &cx->graph->symbol_ranges) {
        Cond within =
            cond_and(dims, cond_ge(dims, declared->symbol, dim_of_int(declared->range.min)),
                     cond_le(dims, declared->symbol, dim_of_int(declared->range.max)));
        if (!dims_assume(dims, within))
            give_up(cx->arena->budget, SHAPED_UNREADABLE, "symbols: a symbol's range is empty");
    }
    for (int i = 0; i < arguments.count; i++) {
        Shape shape = arguments.items[i].type->shape;
        const Type *written = values.items[i]->written;
        for (int axis = 0; axis < shape.rank; axis++) {
            if (dim_range(dims, shape.dims[axis]).min < 0 &&
                !dims_assume(dims, cond_ge(dims, shape.dims[axis], 0)))
                refuse(cx, "input", values.items[i]->name, "one of its sizes is negative");
            Dim bound = written && written->encoding ? type_bound(written, axis) : DIM_UNKNOWN;
            if (dim_is_known(bound) && !dims_assume(dims, cond_le(dims, shape.dims[axis], bound)))
                refuse(cx, "input", values.items[i]->name, "one of its sizes is past its bound");
        }
    }
}

static void apply_bind(Infer *cx, Str text) {
    size_t at = text.size;
    while (at > 0 && text.data[at - 1] != '=')
        at--;
    if (at == 0)
        refuse(cx, "bind", text, "write it as SYMBOL=N");
    Str name = str_trim(str_slice(text, 0, at - 1));
    int index = dims_find_symbol(cx->dims, name);
    if (index < 0)
        refuse_missing(cx, "bind", text, "the inputs have no symbol of that name",
                       suggest_symbol(cx->arena, cx->dims, dims_symbol_count(cx->dims), name));
    Dim symbol = dim_simplify(cx->dims, dims_symbol(cx->dims, index)->bare);
    Dim value = parse_size(cx, "bind", str_slice(text, at, text.size));
    if (!dim_is_int(value))
        refuse(cx, "bind", text, "the value must be a number");
    if (cx->driver->settings->opened)
        open_bound_size(cx, index, value);
    else
        assume(cx, "bind", text, cond_eq(cx->dims, symbol, value));
}

static void apply_assumption(Infer *cx, Str text) {
    int count = dims_symbol_count(cx->dims);
    const char *error = NULL;
    Cond condition = cond_parse(cx->dims, text, &error);
    if (error)
        refuse(cx, "assume", text, error);
    if (dims_symbol_count(cx->dims) > count) {
        Str name = dims_symbol(cx->dims, count)->name;
        cx->arena->budget->is_partly_missing =
            count > 0 && dim_has_symbol_between(cx->dims, condition, 0, count - 1);
        refuse_missing(
            cx, "assume", text,
            arena_printf(cx->arena, "the inputs have no symbol `%.*s`", STR_ARGS(name)).data,
            suggest_symbol(cx->arena, cx->dims, count, name));
    }
    assume(cx, "assume", text, condition);
}

static Inputs read_assignments(Infer *cx) {
    const Settings *settings = cx->driver->settings;
    Inputs inputs = {cx, cx->graph->entry ? cx->graph->entry->body.inputs : (Values){0}};
    inputs.shapes = arena_array(cx->arena, Str, inputs.values.count);
    inputs.contents = arena_array(cx->arena, Str, inputs.values.count);
    if (settings->inputs.count + settings->values.count)
        index_by_name(&inputs);
    array_each (text, &settings->inputs) {
        assign(&inputs, "input", *text, inputs.shapes);
    }
    array_each (text, &settings->values) {
        assign(&inputs, "value", *text, inputs.contents);
    }
    return inputs;
}

static ValueInfo declared_input(Infer *cx, const Value *value, bool is_replaced) {
    if (value->literal && !is_replaced && cx->driver->settings->freezes_initializers)
        return info_of_literal(cx, value->literal);
    cx->driver->has_overridable_inputs |= value->literal != NULL;
    const Type *type = value->written ? value->written : cx->types->unknown;
    return (ValueInfo){is_replaced ? type : type_with_symbols(cx, value, type, ORIGIN_INPUT), NULL,
                       COND_TRUE};
}

static Dim simplified(void *dims, Dim dim) {
    return dim_simplify(dims, dim);
}

static void refresh_elements(Infer *cx, ValueInfo *info) {
    const Dim *given = info->contents->elements;
    Dim *elements = info_new_elements(cx, info);
    for (int64_t i = 0; i < info->type->size; i++)
        elements[i] = dim_simplify(cx->dims, given[i]);
}

void refresh_arguments(Infer *cx, ValueInfos arguments) {
    dims_set_facts(cx->dims, COND_TRUE);
    if (dims_assumption(cx->dims, 0) == COND_TRUE)
        return;
    for (ValueInfo *info = arguments.items; info < arguments.items + arguments.count; info++) {
        if (!info->type->is_static)
            info->type = type_map_dims(cx->types, info->type, simplified, cx->dims);
        if (info->contents && !dim_is_int(info->contents->fill) &&
            dim_is_known(info->contents->fill))
            *info = info_of_fill(cx, info->type, dim_simplify(cx->dims, info->contents->fill));
        else if (info->contents && info->contents->elements && !info->contents->literal)
            refresh_elements(cx, info);
    }
}

ValueInfos entry_arguments(Infer *cx) {
    const Settings *settings = cx->driver->settings;
    Inputs inputs = read_assignments(cx);
    Values values = inputs.values;
    hide_stray_symbols(&inputs);
    ValueInfos arguments = {arena_raw_array(cx->arena, ValueInfo, values.count), values.count};
    for (int i = 0; i < values.count; i++)
        arguments.items[i] = declared_input(cx, values.items[i], inputs.shapes[i].data != NULL);
    GivenInput *given = arena_raw_array(cx->arena, GivenInput, values.count);
    for (int i = 0; i < values.count; i++) {
        arguments.items[i] = given_input(cx, values.items[i], arguments.items[i], inputs.shapes[i],
                                         inputs.contents[i]);
        given[i] = (GivenInput){inputs.shapes[i].data != NULL, inputs.contents[i].data != NULL};
    }
    cx->driver->analysis->given_inputs = given;
    if (cx->graph->entry)
        name_flags(cx, arguments);

    assume_declared_ranges(cx, arguments, values);
    array_each (text, &settings->binds) {
        apply_bind(cx, *text);
    }
    array_each (text, &settings->assumes) {
        apply_assumption(cx, *text);
    }
    if (settings->opened)
        replace_opened_sizes(cx);
    refresh_arguments(cx, arguments);
    return arguments;
}
