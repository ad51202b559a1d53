// A pass is an analysis that runs after inference. It returns a struct of its own, which other
// passes may read, and says how to show that in the answer.
#pragma once

#include "infer/analysis.h"
#include "infer/record.h"
#include "ir/uses.h"
#include "rules/message.h"

// In the functions that show a result, `result` is what `run` returned. Any may be left out.
struct Pass {
    const char *name;           // for `--with`
    const char *default_domain; // it also runs unasked if an op or a type is of this domain
    const void *(*run)(Infer *cx);
    // It runs once `requires` and every shape are final, and so may not add to them.
    bool runs_last;
    bool needs_trace; // see trace.h

    // For programs: members of a value's, an op's or a symbol's entry, and of the answer itself.
    void (*record_value)(Record *out, const void *result, const Value *value);
    void (*record_op)(Record *out, const void *result, const Op *op);
    void (*record_symbol)(Record *out, const void *result, int symbol);
    void (*record_output)(Record *out, const void *result, int output); // of the entry function
    void (*record_answer)(Record *out, const void *result);

    // For people: printable lines, each ended by a newline, beside a value or an op.
    void (*remark_on_value)(Buffer *out, const void *result, const Value *value);
    void (*remark_on_op)(Buffer *out, const void *result, const Op *op);
    bool has_minor_remarks; // its remarks alone do not make the report show the full table
    // Such lines for a section of the table, which is left out if there are none.
    const char *heading;
    void (*put_section)(Buffer *out, const void *result);
    // What an editor shows after a value's name, in place of its shape. Without a newline.
    void (*put_hint)(Buffer *out, const void *result, const Value *value);
};

// A pass's result. The pass runs on first use; that alone does not put it in the answer.
const void *pass_result(Infer *cx, const Pass *pass);

// The op's row, if it is one of this dialect's and the op has the operands that the row asks for.
const OpRule *pass_rule(const Analysis *analysis, const Op *op, const Dialect *dialect);

// As written, else as inferred, else the unknown type. `value` may be NULL.
const Type *pass_declared_type(Infer *cx, const Value *value);

// By op id: whether the op has had an error so far.
bool *refused_ops(Infer *cx);

// A message as text in the arena.
Str message_str(const Infer *cx, Message message);
#define format_text(cx, ...) message_str(cx, MESSAGE(__VA_ARGS__))

// "`%3` (stencil.access, line 12)", for a message about another op.
Str op_mention(const Infer *cx, const Op *op);

// An `invalid-op` error for a value's type, on its op or else at the place where it is declared.
// `problem` follows "it".
void report_invalid_type(Infer *cx, const ValueSite *site, Str problem);
