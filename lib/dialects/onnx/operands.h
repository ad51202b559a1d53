// One-line checks of an operator's operands.
//
// `require_*` is for what ONNX Runtime checks. `expect_*` is for what the specification asks but
// the kernel does not check, or the reverse: it only limits the verdict, and later ops cannot rely
// on it. An operand that is left out meets every condition here.
#pragma once

#include "dialects/onnx/onnx.h"

// For the `dtype` column of a table.
enum { AS_FIRST = LIKE_INPUT(0) };

Cond has_shape(Infer *cx, int input, Shape shape);
Cond has_size(Infer *cx, int input, Dim element_count);
// A scalar, or a list of one.
Cond is_single(Infer *cx, int input);
// Whether a float operand is a constant from 0 up to 1.
bool is_fraction_of_one(Infer *cx, int input, bool may_be_one);

// `layout` names the axes for a message: "[batch, hidden]".
bool require_shape(Infer *cx, int input, Shape shape, const char *layout);
// For an operand that has several forms; `condition` says that it has one of them.
bool require_form(Infer *cx, int input, Cond condition, const char *forms);
// Each operand from `first` to `last` is_single.
bool require_singles(Infer *cx, int first, int last);
bool require_both_or_neither(Infer *cx, int a, int b);

void expect(Infer *cx, Cond condition);
// Like expect, but these also report an operand that provably has another shape.
void expect_form(Infer *cx, int input, Cond condition, const char *forms);
void expect_shape(Infer *cx, int input, Shape shape, const char *layout);
// For an operand that ONNX's own inference refuses. That stops a model from loading in some
// settings of ONNX Runtime, and not in others.
void warn_of_form(Infer *cx, int input, const char *forms);
// ONNX Runtime refuses a list of one here, but only if it sees the shape on loading.
void expect_scalars(Infer *cx, int first, int last);
// The kernel fails where this size is 0, although the specification does not say so.
void expect_nonzero(Infer *cx, Dim size);
void expect_nonempty(Infer *cx, int input);
// Every element of the operand is in [min, max], or the kernel reads out of bounds.
void expect_indices(Infer *cx, int input, Dim min, Dim max);

// `result` if it is known. Otherwise a data symbol that is keyed by `function`, `size` and element
// `index` of operand 1, so that ops which do the same to that size share it.
Dim or_changed_by_list(Infer *cx, Dim result, const char *function, Dim size, int index);
// ONNX Runtime gives the result's axis this size. Adds a note if the specification provably gives
// another.
void note_departure(Infer *cx, int axis, Dim size, Dim by_specification);

// For flags that ONNX Runtime takes as set only if they are exactly 1, such as `keepdims`.
#define attr_is_one(cx, name, absent) (attr_int(cx, name, absent) == 1)
// An integer attribute that must be at least 1; DIM_UNKNOWN after an error. If `absent` is 0 it
// must be there.
Dim attr_positive(Infer *cx, const char *name, int64_t absent);
// The number of items in an attribute that is a list or a tensor; 0 if it is absent.
int64_t attr_length(Infer *cx, const char *name);
// The `channels_last` attribute, or else the row's variant.
ChannelOrder channel_order(Infer *cx);

// The first result has the first operand's shape.
void infer_same_shape(Infer *cx);
// The same, for an operator whose requirements are not all stated, so that it is never called safe.
void infer_same_shape_unchecked(Infer *cx);
