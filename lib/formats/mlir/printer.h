// What the files of the MLIR printer share. Changes become patches to the source text. An op that
// has moved is its own text with its own patches, inserted at its new place; a new op is written
// from its parts.
#pragma once

#include "formats/mlir/source.h"
#include "formats/patches.h"
#include "ir/changes.h"

typedef struct MlirPrinter {
    const Graph *graph;
    Arena *arena;
    const char *newline; // as the source writes it
    const char **forms;  // by kind id: the pretty form of a new op, or NULL; made on first use
    Patches patches;     // to the text that is being printed: the file's, or a displaced op's
} MlirPrinter;

static inline Str text_at(const MlirPrinter *printer, Span span) {
    return str_slice(printer->graph->source, span.begin, span.end);
}

static inline void patch_text(MlirPrinter *printer, Str old, Str text) {
    add_patch(printer->arena, &printer->patches, old, text);
}

// print.c
_Noreturn void refuse_edit(const MlirPrinter *printer, uint32_t line, const char *what);
// `%a, %b:2 =`
void put_result_names(const MlirPrinter *printer, Buffer *out, const Op *op);
// An op that is new or has moved. Its lines after the first start with `indent`.
void put_displaced_op(MlirPrinter *printer, Buffer *out, const Op *op, Str indent);

// print_new.c
void put_new_op(MlirPrinter *printer, Buffer *out, const Op *op, Str indent);

// print_value.c

void put_mlir_type(const MlirPrinter *printer, Buffer *out, const Type *type);
void put_mlir_types(const MlirPrinter *printer, Buffer *out, Values values);
// As a pretty form writes it: without a type, and an enum without quotes.
void put_mlir_parameter(const MlirPrinter *printer, Buffer *out, const Attr *attr);
// `@name`
void put_mlir_symbol(Buffer *out, Str name);
// `name = value`, for an attribute of this op, or of none if it is NULL.
void put_mlir_entry(const MlirPrinter *printer, Buffer *out, const Op *op, const Attr *attr);
// `(operand types) -> result types`.
void put_mlir_signature(const MlirPrinter *printer, Buffer *out, const Op *op);
// The replacement for `text`, the spelling of the type `old`, when the value gets `type`.
Str retyped_text(const MlirPrinter *printer, Str text, const Type *old, const Type *type);

// print_lists.c

void patch_mlir_attrs(MlirPrinter *printer, const Op *op);
// ` {a = 1}` for a new op, without the attributes whose bits are in `skipped`. Nothing if none is
// left. Those that it took over from its model are copied from the source.
void put_mlir_attrs(const MlirPrinter *printer, Buffer *out, const Op *op, uint64_t skipped);
// The `loc(...)` that ends an op in the source; empty if it has none.
Str location_text(const MlirPrinter *printer, const Op *op);
// Gives a function's text the clone's name, and makes it private.
void patch_clone_name(MlirPrinter *printer, const Function *clone);
// Takes the inputs that were dropped out of the signature.
void patch_parameters(MlirPrinter *printer, const Function *function);

// print_notes.c
void patch_notes(MlirPrinter *printer);
