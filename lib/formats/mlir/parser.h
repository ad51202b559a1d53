// What the files of the MLIR reader call in one another.
//
// A syntax error is a longjmp to the region being read, which keeps the partial op as a broken one
// and resumes at the next; see region.c.
#pragma once

#include "formats/mlir/scan.h"

// aliases.c

typedef struct Alias {
    const char *definition; // just after its `=`
    Attr value;             // ATTR_TYPE for a type
    Str text;               // with the aliases in it expanded
    size_t depth;
    enum { ALIAS_UNREAD, ALIAS_READING, ALIAS_READ } state;
} Alias;

// `#name = ...` or `!name = ...`.
void read_alias_definition(MlirParser *parser);
// The alias that was just read as `name`, with its `#` or `!`. Fails if there is none.
const Alias *alias_named(MlirParser *parser, Str name);
Str aliases_expanded(MlirParser *parser, Str text);

// types.c

bool is_type_word(Str word);
const Type *scalar_type(MlirParser *parser, DType dtype);

static inline Written read_written_type(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    const Type *type = mlir_type(parser);
    return (Written){type, scan_offset(parser, begin),
                     scan_offset(parser, parser->cursor.last_end)};
}

// `<...>` alone is the dialect type `name<...>`, unless `name` is empty.
Written read_stripped_type(MlirParser *parser, Str name);

// A number, or `?` as DIM_UNKNOWN.
Dim read_size(MlirParser *parser);

// parameters.c

// The parameters of the type `name`, from the `<` at `opener`, which may be NULL. The cursor stays.
const Attr *read_type_parameters(MlirParser *parser, Str name, const char *opener);

// attrs.c, dense.c, affine.c

void attrs_push(MlirParser *parser, Attr attr);
// Takes the items from `first` on off parser->attrs, as a list or a dictionary.
Attr attrs_pop(MlirParser *parser, AttrKind kind, size_t first);
// The same as a list, which is ATTR_INTS or ATTR_FLOATS where it can be.
Attr attrs_pop_list(MlirParser *parser, size_t first);
// At `affine_map` or `affine_set`.
Attr read_affine_map(MlirParser *parser);
// As it stands in a dictionary, where a number may have a type.
Attr read_attr(MlirParser *parser);
// Pushes the entries of `{...}` on parser->attrs.
void read_attr_entries(MlirParser *parser);
// After the keyword: `<...> : type`. Only a `dense` one has elements to keep.
Attr read_elements(MlirParser *parser, bool is_dense);

// names.c

typedef struct NameScope {
    size_t shadowed;
    uint32_t function_level;
} NameScope;

// An isolated scope does not see the names around it.
NameScope mlir_names_open(MlirParser *parser, bool is_isolated);
void mlir_names_close(MlirParser *parser, NameScope scope);
// Reads `%name`.
Span read_value_name(MlirParser *parser);
// The same for a result, with a count of 1.
ResultName read_result_name(MlirParser *parser);
void names_define_result(MlirParser *parser, const ResultName *name, Value **values);
void names_define(MlirParser *parser, Span name, Value **values, uint32_t count);
// Reads `%name` or `%name#1`, and pushes it on parser->uses.
void read_use(MlirParser *parser);
// Reports a use of an undefined name, and returns a placeholder value of unknown type.
Value *undefined_value(MlirParser *parser, Op *op, Span use);
// At the end of a region of several blocks: reports the forward references left unresolved.
void report_unresolved_uses(MlirParser *parser, size_t first);

// format.c, directives.c

const FormatElement *format_compile(MlirParser *parser, const char *format);
void format_read(MlirParser *parser, const FormatElement *elements);
// As the op writes it, else as the value was defined. `use` may be NULL.
Written written_of_use(const Use *use);
// `(operand types) -> result types`.
void read_signature(MlirParser *parser);
// A list in parentheses, or else one type, or several if `may_be_several`.
void read_result_types(MlirParser *parser, bool may_be_several);

// forms.c

// Whether `name` is `dialect.rest`.
bool name_in_dialect(Str name, const char *dialect, Str *rest);
// Sets the draft's form, and makes its op.
void read_op_name(MlirParser *parser);

// op.c

// Reads an op into parser->draft, and adds it to parser->block.
void read_op(MlirParser *parser);
// Adds what was read of an op that failed, and whose text ends at `end`. NULL if that is no op.
const Op *add_broken_op(MlirParser *parser, const char *end);
// An op that is not in the text, with results that have no names.
Op *add_implied_op(MlirParser *parser, Region *block, Str name, Values inputs, int result_count);
// Lets a use correct the type of a value that the draft defines, if the draft is guessed.
void note_if_guessed(MlirParser *parser, const Value *value);
Attrs draft_attrs(MlirParser *parser);
// How many results the names before the `=` declare.
size_t draft_named_results(const MlirParser *parser);

static inline Span span_of_type(Written written, uint32_t line) {
    return (Span){written.begin, written.end, written.end ? line : 0};
}

// unknown.c

// The pretty form of an op that no table has.
void read_unknown_form(MlirParser *parser);

// region.c

// `^name`, as a block that the op being read may go to.
void read_successor(MlirParser *parser);
// `%name: type`, pushed on parser->arguments.
void read_argument(MlirParser *parser);
// `{...}`, as the draft's next region, with the arguments that the draft has so far.
void read_region(MlirParser *parser);
// Reads ops into parser->block, and further blocks, up to a `}` or the end.
void read_blocks(MlirParser *parser, bool is_top_level);
Region *draft_add_region(MlirParser *parser);
// Values for the arguments that the draft has so far. `types` gets the places of their types, and
// may be NULL.
Values draft_arguments(MlirParser *parser, Span *types);
// Makes them the inputs of parser->block.
void define_arguments(MlirParser *parser);

// arguments.c

// Call after reading a function into the draft.
void note_argument_attrs(MlirParser *parser);
// Steps over the attributes of the function's result that has just been read.
void skip_result_attrs(MlirParser *parser);
// Call after reading the whole text.
void let_dialects_finish(MlirParser *parser);

// recover.c

// Past the spaces at `at`, on the same line.
const char *scan_blanks(const MlirParser *parser, const char *at);
// How far `at` is indented, or -1 if it is not first on its line.
ptrdiff_t indent_of(const MlirParser *parser, const char *at);
// Whether an op, a block's label or an alias seems to start at `at`.
bool starts_statement(const MlirParser *parser, const char *at);
// At a function's signature that could not be read: takes what parameters it can, reads the body
// if there is one, and then fails as the signature did.
_Noreturn void fail_after_body(MlirParser *parser);
// Reports parser->failure, keeps the broken op, and moves to the next one.
void recover(MlirParser *parser);

// module.c

void read_function_form(MlirParser *parser);
void read_module_form(MlirParser *parser);
void add_function(MlirParser *parser, const char *end, bool is_broken);
void add_module(MlirParser *parser);
// `main`, else the first public function, else `nameless`, which has the ops outside any.
Function *choose_mlir_entry(const Graph *graph, Function *nameless);
// Between two statements of the top level: starts afresh if a `// -----` is there.
void read_separator(MlirParser *parser);
