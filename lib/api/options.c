#include "api/options.h"

#include "support/names.h"

typedef enum OptionKind {
    OPTION_SWITCH,      // a bool
    OPTION_REPEATED,    // Strs, one for each time it is given
    OPTION_LIST,        // Strs, split at commas too
    OPTION_ASSIGNMENTS, // Strs, split by next_assignment
} OptionKind;

typedef struct OptionRow {
    ShapedOptionInfo info;
    OptionKind kind;
    size_t offset;
} OptionRow;

static const OptionRow rows[] = {
    {{"input", "NAME=D0,D1,...", "give an input this shape; each D is an integer or an expression"},
     OPTION_REPEATED,
     offsetof(Options, settings.inputs)},
    {{"value", "NAME=EXPR", "give an integer or boolean input this value, or list of values"},
     OPTION_REPEATED,
     offsetof(Options, settings.values)},
    {{"bind", "SYMBOL=N,...", "fix symbols"},
     OPTION_ASSIGNMENTS,
     offsetof(Options, settings.binds)},
    {{"assume", "CONDITION", "take a fact as given, such as 'seq <= 512'"},
     OPTION_REPEATED,
     offsetof(Options, settings.assumes)},
    {{"with", "A,B",
      "run further analyses: sizes, cost, liveness, edges, reify, elementwise, layouts, devices"},
     OPTION_LIST,
     offsetof(Options, settings.passes)},
    {{"freeze-initializers", NULL, "take an ONNX input's default as its value"},
     OPTION_SWITCH,
     offsetof(Options, settings.freezes_initializers)},
    {{"trust-declared", NULL, "take the sizes that a model declares for an op without a rule"},
     OPTION_SWITCH,
     offsetof(Options, settings.trusts_declared_sizes)},
    {{"rules", "FILE", "declare custom ops by their signatures, in JSON"},
     OPTION_REPEATED,
     offsetof(Options, rules)},
    {{"select", "NAME", "list only this value, or those that match a glob; may be repeated"},
     OPTION_REPEATED,
     offsetof(Options, selection.names)},
    {{"outputs-only", NULL, "list only the graph's outputs"},
     OPTION_SWITCH,
     offsetof(Options, selection.outputs_only)},
};

const ShapedOptionInfo *shaped_option_info(size_t index) {
    return index < COUNT_OF(rows) ? &rows[index].info : NULL;
}

static bool decode_switch(Arena *arena, const char *name, Str value) {
    bool is_on = value.size == 0 || str_is(value, "true") || str_is(value, "1");
    if (!is_on && !str_is(value, "false") && !str_is(value, "0"))
        give_up(arena->budget, SHAPED_USAGE, "%s is true or false", name);
    return is_on;
}

static void decode_list(Arena *arena, Strs *list, Str value) {
    for (size_t at = 0, begin = 0; at <= value.size; at++) {
        if (at < value.size && value.data[at] != ',')
            continue;
        if (at > begin)
            array_push(arena, list, str_trim(str_slice(value, begin, at)));
        begin = at + 1;
    }
}

static _Noreturn void refuse_option(Arena *arena, const char *name) {
    ShapedSuggestion suggestion = suggestion_for(str_of(name));
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        suggest(&suggestion, str_of(rows[i].info.name));
    give_up(arena->budget, SHAPED_USAGE, "there is no option `%s`%s", name,
            did_you_mean(arena, &suggestion));
}

static void decode_option(Arena *arena, Options *options, const ShapedOption *option) {
    const OptionRow *row = rows;
    while (row < rows + COUNT_OF(rows) && strcmp(row->info.name, option->name) != 0)
        row++;
    if (row == rows + COUNT_OF(rows))
        refuse_option(arena, option->name);
    Str value = arena_str(arena, str_of(option->value ? option->value : ""));
    array_push(arena, &options->values, value);
    void *field = (char *)options + row->offset;
    switch (row->kind) {
    case OPTION_SWITCH:
        *(bool *)field = decode_switch(arena, option->name, value);
        break;
    case OPTION_REPEATED:
        array_push(arena, (Strs *)field, value);
        break;
    case OPTION_LIST:
        decode_list(arena, field, value);
        break;
    case OPTION_ASSIGNMENTS:
        do
            array_push(arena, (Strs *)field, next_assignment(&value));
        while (value.size);
        break;
    }
}

Options decode_options(Arena *arena, const ShapedOptions *given) {
    Options options = {0};
    for (size_t i = 0; given && i < given->count; i++)
        decode_option(arena, &options, &given->items[i]);
    return options;
}
