// How a dialect spells the steps of a guard, on 64-bit integers and booleans.
#pragma once

#include "ir/edit.h"
#include "shape_program/lower.h"

// Where the ops of a guard go.
typedef struct GuardSite {
    Graph *graph;
    Editor *editor;
    Point point;
} GuardSite;

// `read` and `apply` return NULL if the dialect has no way.
typedef struct Speller {
    const char *lack; // what to tell the user then
    Value *(*constant)(GuardSite *site, int64_t number);
    // The size of an input's axis, or with axis -1 its one element.
    Value *(*read)(GuardSite *site, Value *input, int axis);
    // STEP_FLOOR_DIV truncates here. STEP_SELECT has its condition first.
    Value *(*apply)(GuardSite *site, Opcode kind, Values operands);
    // Stops the run unless the boolean is true.
    void (*require)(GuardSite *site, Value *holds, Str message);
} Speller;

extern const Speller onnx_speller, stablehlo_speller, arith_speller;

// An op with one result, which is declared unless `type` is NULL.
static inline Value *insert_step(GuardSite *site, const char *kind, Values operands,
                                 const Type *type) {
    Value *result = edit_insert_op(site->editor, site->point, kind, operands, 1)->outputs.items[0];
    if (type)
        edit_set_type(site->editor, result, type);
    return result;
}

// Sets an attribute of the op that gives the value. `spelling` is as for edit_set_attr.
static inline Value *with_attr(GuardSite *site, Value *result, const char *name, Attr attr,
                               const char *spelling) {
    attr.name = str_of(name);
    edit_set_attr(site->editor, result->op, attr, spelling);
    return result;
}
