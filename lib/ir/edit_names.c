// Keeps names unambiguous. Files refer to values by name, and different regions may reuse one. An
// edit that brings two values of one name into the same scope renames one of them.
#include "ir/editor.h"

// An entry in the list of values that have one name. It is stale if the value has since been
// renamed, moved to another function or erased.
typedef struct Holder {
    Value *value;
    struct Holder *next;
} Holder;

typedef struct Name {
    Holder *holders;
    bool is_unambiguous; // no holder of this name needs renaming
} Name;

// The results of MLIR's `%5:2` are `%5#0` and `%5#1`, and hold the name `%5` together.
static Str held_name(const Editor *editor, Str name) {
    const char *mark =
        has_ssa_names(editor) && name.size ? memchr(name.data, '#', name.size) : NULL;
    return mark ? str_slice(name, 0, (size_t)(mark - name.data)) : name;
}

static uint32_t function_of(Editor *editor, const Value *value) {
    return block_index(editor, value_index(editor, value)->block)->function;
}

// Unlinks the stale holders at the front of a list, and returns the first live one.
static Holder *live_holder(Editor *editor, Holder **list, uint32_t function, Str name) {
    for (; *list; *list = (*list)->next) {
        const Value *value = (*list)->value;
        if (!value_changes(editor->graph, value)->is_erased &&
            str_equal(held_name(editor, value->name), name) &&
            function_of(editor, value) == function)
            break;
    }
    return *list;
}

void register_name(Editor *editor, Value *value) {
    if (value->name.size == 0)
        return;
    Map *names = &editor->names.items[function_of(editor, value)];
    void **slot = map_slot(editor->arena, names, held_name(editor, value->name));
    Name *name = *slot = *slot ? *slot : arena_new(editor->arena, Name);
    if (name->holders && name->holders->value == value)
        return;
    *name = (Name){arena_copy(editor->arena, &(Holder){value, name->holders}, sizeof(Holder))};
}

static bool is_taken(Editor *editor, uint32_t function, Str text) {
    Name *name = map_get(&editor->names.items[function], text);
    return name && live_holder(editor, &name->holders, function, text);
}

// `%`, a letter, and then letters, digits and `_`, so that a number may be appended.
static Str ssa_name(Arena *arena, Str text) {
    Buffer name = {arena};
    put_char(&name, '%');
    for (size_t i = str_starts_with(text, "%"); i < text.size; i++) {
        char c = text.data[i];
        bool is_digit = c >= '0' && c <= '9', is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        put_text(&name, is_digit && name.size == 1 ? "v" : "");
        put_char(&name, (char)(is_digit || is_letter ? c : '_'));
    }
    return buffer_str(&name);
}

static Str numbered(Editor *editor, Str stem) {
    size_t room = stem.size + 32;
    Buffer name = {editor->arena, arena_alloc(editor->arena, room), 0, room};
    put_str(&name, stem);
    put_char(&name, '_');
    put_int(&name, ++editor->serial);
    return buffer_str(&name);
}

Str free_name(Editor *editor, uint32_t function, Str name) {
    Str stem = name.size ? name : str_of("v");
    name = stem =
        has_ssa_names(editor) ? ssa_name(editor->arena, stem) : arena_str(editor->arena, stem);
    while (is_taken(editor, function, name))
        name = numbered(editor, stem);
    return name;
}

void set_name(Editor *editor, const Value *value, Str name) {
    ((Value *)value)->name = name;
    change_value(editor, value)->is_renamed = true;
    register_name(editor, (Value *)value);
}

static bool shares_its_name(const Editor *editor, const Value *value) {
    return value && (held_name(editor, value->name).size < value->name.size ||
                     (has_ssa_names(editor) && value->name.size == 0));
}

// MLIR names all of an op's results or none, and `%5:2` is one name. So renaming one unnamed or
// grouped result gives each of the others a name of its own.
void edit_rename(Editor *editor, const Value *value, Str name) {
    if (str_equal(value->name, name) && name.size)
        return;
    uint32_t function = function_of(editor, value);
    Values group = value->op && shares_its_name(editor, value) ? value->op->outputs : (Values){0};
    set_name(editor, value, free_name(editor, function, name));
    for (int i = 0; i < group.count; i++)
        if (shares_its_name(editor, group.items[i]))
            set_name(editor, group.items[i], free_name(editor, function, group.items[i]->name));
}

void renumber_results(Editor *editor, const Op *op) {
    Str group = {0};
    for (int i = 0, first = 0; i < op->outputs.count; i++) {
        const Value *result = op->outputs.items[i];
        Str name = held_name(editor, result->name);
        if (name.size == result->name.size)
            continue;
        first = str_equal(name, group) ? first : i;
        group = name;
        set_name(editor, result,
                 op->outputs.count == 1
                     ? name
                     : arena_printf(editor->arena, "%.*s#%d", STR_ARGS(name), i - first));
    }
}

// In MLIR text an argument keeps its name, unless it clashes with another argument.
static bool may_rename(Editor *editor, const Value *value) {
    return !value_index(editor, value)->is_interface && (value->op || !has_ssa_names(editor));
}

static void give_new_name(Editor *editor, const Value *value) {
    Str stem = has_ssa_names(editor) ? ssa_name(editor->arena, value->name) : value->name;
    edit_rename(editor, value, numbered(editor, stem));
}

// `stablehlo.while(%x = ...)` names an argument of both of its regions at once.
static bool are_named_together(Editor *editor, const Value *a, const Value *b) {
    return a->span.begin == b->span.begin && owner_of_block(editor, block_of_value(editor, a)) ==
                                                 owner_of_block(editor, block_of_value(editor, b));
}

static void rename_argument(Editor *editor, const Value *argument) {
    const Op *owner = owner_of_block(editor, block_of_value(editor, argument));
    give_new_name(editor, argument);
    for (const Region *region = owner->regions; region; region = region->next)
        for (int i = 0; i < region->inputs.count; i++)
            if (are_named_together(editor, argument, region->inputs.items[i]))
                set_name(editor, region->inputs.items[i], argument->name);
}

static bool is_nested_in(Editor *editor, const Value *inner, const Value *outer) {
    const Region *block = block_of_value(editor, inner), *goal = block_of_value(editor, outer);
    for (const Op *owner; (owner = owner_of_block(editor, block));) {
        block = op_index(editor, owner)->block;
        if (block == goal)
            return true;
    }
    return false;
}

void unshadow_argument(Editor *editor, const Value *argument) {
    if (!has_ssa_names(editor) || argument->name.size == 0)
        return;
    uint32_t function = function_of(editor, argument);
    Name *name = map_get(&editor->names.items[function], argument->name);
    Holder **list = &name->holders;
    for (; live_holder(editor, list, function, argument->name); list = &(*list)->next) {
        budget_spend(editor->arena->budget, 1);
        if (!(*list)->value->op && is_nested_in(editor, argument, (*list)->value)) {
            rename_argument(editor, argument);
            return;
        }
    }
}

void make_name_unique(Editor *editor, const Value *value) {
    if (value->name.size == 0) {
        edit_rename(editor, value, value->name);
        return;
    }
    uint32_t function = function_of(editor, value);
    Str text = held_name(editor, value->name);
    Name *name = map_get(&editor->names.items[function], text);
    if (name->is_unambiguous)
        return;
    Holder **list = &name->holders;
    for (; live_holder(editor, list, function, text); list = &(*list)->next) {
        const Value *other = (*list)->value;
        if (other == value || (other->op && other->op == value->op))
            continue;
        if (may_rename(editor, value)) {
            give_new_name(editor, value);
            return;
        }
        if (may_rename(editor, other))
            give_new_name(editor, other);
    }
    name->is_unambiguous = true;
}

static size_t *op_name_count(Editor *editor, Str name) {
    void **slot = map_slot(editor->arena, &editor->op_names, name);
    return *slot = *slot ? *slot : arena_new(editor->arena, size_t);
}

static void count_op_name(void *editor, const Op *op) {
    if (op->name.size)
        ++*op_name_count(editor, op->name);
}

void make_op_name_unique(Editor *editor, Op *op, bool is_copy) {
    if (op->name.size == 0)
        return;
    if (editor->op_names.count == 0)
        graph_each_op(editor->graph, count_op_name, editor);
    if (!is_copy && *op_name_count(editor, op->name) <= 1)
        return;
    Str stem = op->name;
    do {
        op->name = numbered(editor, stem);
    } while (*op_name_count(editor, op->name));
    count_op_name(editor, op);
    change_op(editor, op)->is_renamed = true;
}

void edit_name_op(Editor *editor, const Op *op, Str name) {
    if (editor->op_names.count == 0)
        graph_each_op(editor->graph, count_op_name, editor);
    ((Op *)op)->name = name;
    count_op_name(editor, op);
    make_op_name_unique(editor, (Op *)op, false);
}
