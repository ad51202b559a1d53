// libshaped: exact symbolic shapes, requirements and speculation verdicts for ML and kernel graphs.
//
//     Shaped *shaped = shaped_new(NULL);
//     ShapedSource source = {.bytes = {data, size}, .format = SHAPED_FORMAT_ONNX};
//     ShapedBytes answer;
//     if (shaped_analyze(shaped, &source, NULL) == SHAPED_OK &&
//         shaped_write_answer(shaped, &answer) == SHAPED_OK)
//         fwrite(answer.data, 1, answer.size, stdout);
//     shaped_free(shaped);
//
// A Shaped holds one graph and its analysis at a time, and reuses its memory for the next. Use one
// from one thread at a time; different ones share nothing.
#ifndef SHAPED_H
#define SHAPED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Shaped Shaped;

typedef enum ShapedStatus {
    SHAPED_OK,         // the call worked; the graph itself may still have errors
    SHAPED_UNREADABLE, // the input is not a graph in its format
    SHAPED_USAGE,      // an option is malformed, names nothing, or contradicts another
    SHAPED_LIMIT,      // the input is past one of ShapedLimits
    SHAPED_NO_MEMORY,
    SHAPED_CANCELLED,
    SHAPED_NOT_FOUND, // a query names no value or op
} ShapedStatus;

typedef enum ShapedFormat {
    SHAPED_FORMAT_JSON,
    SHAPED_FORMAT_ONNX,
    SHAPED_FORMAT_MLIR,
    SHAPED_FORMAT_BYTECODE, // a StableHLO portable artifact
    SHAPED_FORMAT_EXPORTED, // what `jax.export.Exported.serialize()` gives
} ShapedFormat;

typedef struct ShapedFormatInfo {
    const char *name;           // such as "mlir"
    const char *const *endings; // of file names, without the dot; NULL follows the last
    const char *media_type;
    bool is_binary;
    bool is_written_as_mlir; // shaped_annotate and its like give MLIR text for it
} ShapedFormatInfo;

// Describes a ShapedFormat. They are numbered from 0, and this gives NULL past the last.
const ShapedFormatInfo *shaped_format_info(size_t format);

// Not NUL-terminated. Bytes that the library returns live until the next graph is read.
typedef struct ShapedBytes {
    const char *data;
    size_t size;
} ShapedBytes;

// The bytes are not copied: keep them alive and unchanged while the analysis is in use.
typedef struct ShapedSource {
    ShapedBytes bytes;
    ShapedFormat format;
    const char *folder; // where ONNX external data may be read from; NULL opens no file
    // May be NULL. Called with `bytes` now and then while weights are stepped over, so that a
    // caller who mapped a large file can drop the pages that have been touched.
    void (*drop_pages)(ShapedBytes bytes);
} ShapedSource;

// Options have the same names on the command line, in a query string and in JSON-RPC.
typedef struct ShapedOption {
    const char *name;  // such as "input"
    const char *value; // such as "x=batch,3"; a switch takes "true", "false", "" or NULL
} ShapedOption;

typedef struct ShapedOptions {
    const ShapedOption *items;
    size_t count;
} ShapedOptions;

typedef struct ShapedOptionInfo {
    const char *name;
    const char *argument; // such as "NAME=D0,D1,..."; NULL for a switch
    const char *help;
} ShapedOptionInfo;

// Each level of nesting takes stack: 250 levels fit in 2 MiB.
typedef struct ShapedLimits {
    size_t memory;  // bytes for one graph, its analysis and what is written from it
    size_t ops;     // ops in one graph
    size_t work;    // steps of inference and algebra
    size_t nesting; // regions, calls, types and attributes inside one another
    size_t rank;    // axes of one tensor; at most 64
} ShapedLimits;

typedef struct ShapedSummary {
    size_t ops, values, errors, warnings;
} ShapedSummary;

const char *shaped_version(void);
ShapedLimits shaped_default_limits(void);
// The option at `index`, or NULL past the last.
const ShapedOptionInfo *shaped_option_info(size_t index);

// NULL limits are the defaults. Returns NULL when out of memory.
Shaped *shaped_new(const ShapedLimits *limits);
void shaped_free(Shaped *shaped);
// `is_cancelled` is polled during long calls, which then end with SHAPED_CANCELLED.
void shaped_set_cancel(Shaped *shaped, bool (*is_cancelled)(void *), void *argument);
// Why the last call failed, with the place in the input where there is one.
const char *shaped_error(const Shaped *shaped);

typedef struct ShapedPlace {
    size_t line, column; // from 1, in characters
    size_t begin, end;   // byte offsets into the source
} ShapedPlace;

// The same place as data. False if the last call did not fail at a place in a text source.
bool shaped_error_place(const Shaped *shaped, ShapedPlace *out);

typedef struct ShapedMissing {
    size_t option;   // its index in ShapedOptions
    bool is_partial; // it is an assumption, and the graph has some of its symbols
} ShapedMissing;

// True if shaped_analyze failed because an option names an input or a symbol that the graph lacks.
bool shaped_error_missing(const Shaped *shaped, ShapedMissing *out);

typedef struct ShapedSuggestion {
    ShapedBytes typed; // a name that was not found; the rest starts as 0
    ShapedBytes best;  // the nearest candidate so far; empty if none is near
    size_t distance;
} ShapedSuggestion;

// Offers one candidate for what a mistyped name was meant to be.
void shaped_suggest(ShapedSuggestion *suggestion, ShapedBytes candidate);

// Bytes held for the current graph.
size_t shaped_memory_used(const Shaped *shaped);
// How many of those bytes are unused, such as room that an earlier, larger graph needed.
size_t shaped_memory_idle(const Shaped *shaped);

// Reads a graph in place of the current one.
ShapedStatus shaped_read(Shaped *shaped, const ShapedSource *source);
// Reads a graph and analyses it. `options` may be NULL, and is copied.
ShapedStatus shaped_analyze(Shaped *shaped, const ShapedSource *source,
                            const ShapedOptions *options);
ShapedSummary shaped_summary(const Shaped *shaped);

// After shaped_analyze: the answer as JSON, or as a table for people.
ShapedStatus shaped_write_answer(Shaped *shaped, ShapedBytes *out);
ShapedStatus shaped_write_table(Shaped *shaped, bool colour, ShapedBytes *out);
// Shorter than the table: inputs, outputs, accepted sizes, other requirements and diagnostics. It
// falls back to the table if values are selected, or if a kernel's analysis remarks on each value.
ShapedStatus shaped_write_overview(Shaped *shaped, bool colour, ShapedBytes *out);
// For Graphviz: the ops with their verdicts and errors, and types on the edges.
ShapedStatus shaped_write_dot(Shaped *shaped, ShapedBytes *out);

typedef enum ShapedSeverity { SHAPED_ERROR, SHAPED_WARNING, SHAPED_NOTE } ShapedSeverity;

typedef struct ShapedDiagnostic {
    ShapedSeverity severity;
    const char *code;
    ShapedBytes message; // stands alone
    ShapedBytes detail;  // further lines, each ended by a newline
    ShapedBytes op;      // the op's name; empty if it is about no op
    size_t op_number;    // see ShapedQuery; 0 if it is about no op
    size_t line, column; // from 1, in characters; 0 if the format has no lines
    size_t begin, end;   // the same place, as byte offsets into the source
} ShapedDiagnostic;

// After shaped_analyze: the diagnostic at `index`, or false past the last.
bool shaped_diagnostic(const Shaped *shaped, size_t index, ShapedDiagnostic *out);
// These add diagnostics to the analysis. The first is an error unless the value has the shape in
// "NAME=D0,D1,...", where `?` is any size. The second reports each requirement that the
// assumptions leave open, with sizes that break it where it finds some.
ShapedStatus shaped_expect(Shaped *shaped, const char *expectation);
ShapedStatus shaped_check_requirements(Shaped *shaped, ShapedSeverity severity);

// After shaped_read: the graph as JSON, without its weights.
ShapedStatus shaped_write_graph(Shaped *shaped, ShapedBytes *out);
// After shaped_read: a portable artifact, VHLO text or a JAX export as StableHLO text, with all its
// constants. Other MLIR text is given as it is, and any other format is SHAPED_USAGE.
ShapedStatus shaped_write_mlir(Shaped *shaped, ShapedBytes *out);

// The ops that have a rule, as JSON or as text for people. Drops the current graph.
ShapedStatus shaped_write_ops(Shaped *shaped, bool for_people, ShapedBytes *out);

// The parts of one file, in order.
typedef struct ShapedPieces {
    const ShapedBytes *items;
    size_t count;
} ShapedPieces;

// After shaped_analyze: the source in its own format, with the inferred shapes in it. Pieces that
// are unchanged point into the source, so weights are not copied.
ShapedStatus shaped_annotate(Shaped *shaped, ShapedPieces *out);

typedef struct ShapedSimplified {
    ShapedPieces pieces;
    ShapedBytes op_counts; // a table for people: how many ops of each kind went
} ShapedSimplified;

// After shaped_analyze: like shaped_annotate, but without the ops that the shapes show to be
// needless. SHAPED_USAGE if the graph has errors.
ShapedStatus shaped_simplify(Shaped *shaped, ShapedSimplified *out);
// After shaped_read: SHAPED_USAGE if the model, read from `folder` and saved as `path`, would no
// longer find the external data that it finds now.
ShapedStatus shaped_check_external_data(Shaped *shaped, const char *folder, const char *path);
// The files that a source keeps weights in, named as it names them. It opens none, and the current
// graph stays. The list lives until the next query. If the source is damaged, it has those before
// the damage.
ShapedStatus shaped_external_files(Shaped *shaped, const ShapedSource *source, ShapedPieces *out);

typedef enum ShapedEmit { SHAPED_EMIT_MLIR, SHAPED_EMIT_ONNX, SHAPED_EMIT_C } ShapedEmit;

typedef struct ShapedReify {
    ShapedEmit emit;
    const char *name; // for the function and its types; may be NULL
} ShapedReify;

typedef struct ShapedProgram {
    ShapedBytes bytes;
    ShapedBytes notes; // a line for each size that has no formula
} ShapedProgram;

// After shaped_analyze: a program that computes shapes from those of the inputs. It is for the
// values that the option `select` names, or else for the graph's outputs.
ShapedStatus shaped_reify(Shaped *shaped, const ShapedReify *what, ShapedProgram *out);

// Cost and compatibility. These need an analysis whose option `with` includes `cost`.

typedef struct ShapedFit {
    int64_t budget;     // bytes for the weights and the peak together
    const char *symbol; // the only one that the options leave open in the peak
    int64_t size; // set to the largest that fits: -1 if none does, INT64_MAX if there is no end
} ShapedFit;

// Work, weights and peak live memory, as JSON or as text for people. `fit` may be NULL.
ShapedStatus shaped_write_cost(Shaped *shaped, ShapedFit *fit, bool for_people, ShapedBytes *out);
// Adds an error unless peak live memory is proved to stay within `limit` bytes.
ShapedStatus shaped_check_peak(Shaped *shaped, int64_t limit);

// A lock file: what callers of the graph rely on, as JSON.
ShapedStatus shaped_write_lock(Shaped *shaped, ShapedBytes *out);
// Whether the text is meant as a lock file or a saved answer, rather than as a graph.
bool shaped_is_lock(ShapedBytes text);

typedef enum ShapedCompatibility {
    SHAPED_COMPATIBLE, // proved
    SHAPED_UNPROVED,
    SHAPED_BREAKING,
} ShapedCompatibility;

typedef struct ShapedDiff {
    ShapedCompatibility verdict;
    ShapedBytes json;
} ShapedDiff;

// Compares the graph with an older one's lock file or saved answer, and adds a diagnostic for each
// change. What is neither proved harmless nor shown to break a caller gets `if_unproved`.
ShapedStatus shaped_diff(Shaped *shaped, ShapedBytes old, ShapedSeverity if_unproved,
                         ShapedDiff *out);

// Queries, after shaped_analyze. What they return lives until the next query, and any number of
// them take no more memory than the largest.

// Names one value or op: by `value`, `op` or `op_number`, or else by `offset`.
typedef struct ShapedQuery {
    const char *value, *op;
    size_t line;       // these two tell equal names apart, as in the answer; may be 0 and NULL
    const char *scope; //
    size_t op_number;  // from 1, in written order: an op, then its regions; functions last
    size_t offset;     // a byte of MLIR text
    // Numbers for symbols, each "SYMBOL=N". Formulas are evaluated, and nothing is analysed again.
    const char *const *binds;
    size_t bind_count;
} ShapedQuery;

typedef struct ShapedRange {
    size_t begin, end; // byte offsets into MLIR text
} ShapedRange;

typedef struct ShapedHover {
    ShapedBytes markdown;
    ShapedRange range, definition;
} ShapedHover;

typedef struct ShapedHint {
    size_t offset; // just after the value's name
    ShapedBytes text;
} ShapedHint;

// As JSON: the value or the op, with its neighbours.
ShapedStatus shaped_query(Shaped *shaped, const ShapedQuery *query, ShapedBytes *out);
// Why a value's axis has its size. `axis` counts from the end if negative; NULL asks for all.
ShapedStatus shaped_explain(Shaped *shaped, const ShapedQuery *query, const int *axis,
                            bool for_people, ShapedBytes *out);
// As JSON: what each formula and condition of the answer comes to under the query's `binds`.
ShapedStatus shaped_evaluate(Shaped *shaped, const ShapedQuery *query, ShapedBytes *out);
ShapedStatus shaped_hover(Shaped *shaped, const ShapedQuery *query, ShapedHover *out);
// The formulas of the values in this range whose written types leave a size open.
ShapedStatus shaped_hints(Shaped *shaped, ShapedRange range, const ShapedHint **out, size_t *count);
// shaped_write_answer as a query.
ShapedStatus shaped_query_answer(Shaped *shaped, ShapedBytes *out);

typedef struct ShapedAccepts {
    bool is_proved; // if not, nothing is known, and the rest is -1 or empty
    // The nearest accepted sizes, or -1 if there is none on that side. Both are the size itself if
    // it is accepted.
    int64_t below, above;
    ShapedBytes text; // all accepted sizes, in words
} ShapedAccepts;

// Whether a size meets the requirements that name this input symbol alone, and the nearest that do.
ShapedStatus shaped_accepts(Shaped *shaped, const char *symbol, int64_t size, ShapedAccepts *out);

typedef enum ShapedProfileFormat {
    SHAPED_PROFILE_TEXT,
    SHAPED_PROFILE_JSON,
    SHAPED_PROFILE_TRTEXEC,
} ShapedProfileFormat;

typedef struct ShapedProfile {
    const char *const *ranges; // each "SYMBOL=MIN..MAX" or "SYMBOL=MIN..USUAL..MAX"
    size_t range_count;
    ShapedProfileFormat format;
    bool colour;
} ShapedProfile;

// Minimum, usual and maximum shapes of the inputs that meet all requirements; none if the graph has
// errors. `notes` may be NULL, and gets a line for each departure from the ranges.
ShapedStatus shaped_write_profile(Shaped *shaped, const ShapedProfile *what, ShapedBytes *out,
                                  ShapedBytes *notes);

// Walking an analysis: the lists of the JSON answer, as structs. What they point to lives until the
// next graph is read. An index past the end gives SHAPED_NOT_FOUND.

typedef enum ShapedList {
    SHAPED_INPUTS, // these three hold ShapedValues
    SHAPED_OUTPUTS,
    SHAPED_VALUES,
    SHAPED_OPS,
    SHAPED_SYMBOLS,
    SHAPED_REQUIRES, // these two hold ShapedConditions
    SHAPED_ASSUMES,
} ShapedList;

// A size or a condition in the graph's symbols; it may be unknown. `id` is not its value.
typedef struct ShapedFormula {
    int64_t id;
} ShapedFormula;

typedef struct ShapedValue {
    ShapedBytes name;
    ShapedBytes type; // for people: "f32[batch, 768]"
    bool is_tensor;
    ShapedBytes dtype;          // empty if it is unknown, or the value is no tensor
    int rank;                   // -1 likewise
    const ShapedFormula *shape; // one for each axis
    ShapedBytes scope;          // the region or call that it is in; empty at the top level
    size_t line;                // 0 if the format has no lines
    size_t op_number;           // of the op that makes it; 0 for an input or a constant
} ShapedValue;

typedef enum ShapedVerdict { SHAPED_ALWAYS, SHAPED_WHEN, SHAPED_NEVER } ShapedVerdict;

typedef enum ShapedHazard {
    SHAPED_HAZARD_TRAP,    // it only computes its results, but may fail
    SHAPED_HAZARD_UNKNOWN, // what it does is not known
    SHAPED_HAZARD_EFFECT,  // running it is observable
} ShapedHazard;

typedef struct ShapedOp {
    ShapedBytes name;
    ShapedBytes kind;      // "onnx.Add"
    ShapedVerdict verdict; // on running it speculatively
    ShapedFormula when;    // the condition under which that is safe
    const char *reason;    // for SHAPED_NEVER; else NULL
    ShapedHazard hazard;   // unless the verdict is SHAPED_ALWAYS
    ShapedBytes scope;
    size_t line, op_number;
} ShapedOp;

typedef struct ShapedSymbol {
    ShapedBytes name;
    bool is_data; // only a run decides it
    int64_t min;
    ShapedFormula max; // unknown if there is no bound
} ShapedSymbol;

typedef struct ShapedCondition {
    ShapedFormula condition;
    ShapedBytes op; // that needs it
    size_t op_number;
} ShapedCondition;

typedef struct ShapedSize {
    const char *symbol;
    int64_t size;
} ShapedSize;

// 0 if no graph has been analysed.
size_t shaped_count(Shaped *shaped, ShapedList list);
ShapedStatus shaped_value(Shaped *shaped, ShapedList list, size_t index, ShapedValue *out);
ShapedStatus shaped_find_value(Shaped *shaped, const ShapedQuery *query, ShapedValue *out);
ShapedStatus shaped_op(Shaped *shaped, size_t index, ShapedOp *out);
ShapedStatus shaped_symbol(Shaped *shaped, size_t index, ShapedSymbol *out);
ShapedStatus shaped_condition(Shaped *shaped, ShapedList list, size_t index, ShapedCondition *out);

// As the answer writes it, or "?" if it is unknown.
ShapedStatus shaped_formula_text(Shaped *shaped, ShapedFormula formula, ShapedBytes *out);
// Sets numbers for symbols, replacing any given before. SHAPED_USAGE if a size is outside its
// symbol's range or breaks an assumption, since the formulas need not hold there.
ShapedStatus shaped_set_sizes(Shaped *shaped, const ShapedSize *sizes, size_t count);
// The value at those sizes; a condition is 1 or 0. False if the formula is unknown, or needs a
// symbol that has no size. A dimension is right only at sizes that meet SHAPED_REQUIRES.
bool shaped_formula_value(Shaped *shaped, ShapedFormula formula, int64_t *out);

#ifdef __cplusplus
}
#endif

#endif
