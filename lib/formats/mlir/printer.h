// What the files of the MLIR printer share. Changes become patches to the source text. An op that
// has moved is its own text with its own patches, inserted at its new place; a new op is written in
// the generic form.
#pragma once

#include "formats/mlir/source.h"
#include "formats/patches.h"
#include "ir/changes.h"

typedef struct MlirPrinter {
    const Graph *graph;
    Arena *arena;
    const char *newline; // as the source writes it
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

// print_value.c

void put_mlir_type(const MlirPrinter *printer, Buffer *out, const Type *type);
// `name = value`, for an attribute of this op.
void put_mlir_entry(const MlirPrinter *printer, Buffer *out, const Op *op, const Attr *attr);
// `(operand types) -> result types`.
void put_mlir_signature(const MlirPrinter *printer, Buffer *out, const Op *op);
// What takes the place of `text`, which was written for a value of the type `old`.
Str retyped_text(const MlirPrinter *printer, Str text, const Type *old, const Type *type);

// print_lists.c

void patch_mlir_attrs(MlirPrinter *printer, const Op *op);
// Takes the inputs that were dropped out of the signature.
void patch_parameters(MlirPrinter *printer, const Function *function);

// print_notes.c
void patch_notes(MlirPrinter *printer);
