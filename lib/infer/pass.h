// What passes over use-def chains share: naming places in messages, and the answer's `groups`.
#pragma once

#include "infer/analysis.h"
#include "ir/uses.h"
#include "rules/message.h"
#include "support/sets.h"

// The op's row, if it is one of this dialect's and the op has the operands that the row asks for.
const OpRule *pass_rule(const Analysis *analysis, const Op *op, const Dialect *dialect);

// As written, else as inferred, else the unknown type. `value` may be NULL.
const Type *pass_declared_type(Infer *cx, const Value *value);

// A message as text in the arena.
Str message_str(const Infer *cx, Message message);
#define format_text(cx, ...) message_str(cx, MESSAGE(__VA_ARGS__))

// "`%3` (stencil.access, line 12)", for a message about another op.
Str op_mention(const Infer *cx, const Op *op);

// An `invalid-op` error for a value's type, on its op or else at the place where it is declared.
// `problem` follows "it".
void report_invalid_type(Infer *cx, const ValueSite *site, Str problem);

typedef Array(const Value *) ValueList;

typedef struct Group {
    Array(const Op *) ops; // in written order
    ValueList inputs;      // operands made outside it, once each, by first use
    ValueList outputs;     // results used outside it
} Group;

typedef Array(Group) Groups;

// The sets of op ids whose ops are members, by first op. Makes the list `groups`.
Groups collect_groups(Infer *cx, const UseDef *use_def, Sets sets, const bool *is_member);
// Adds an entry to `groups`. `members` is more JSON for it, `"a":1`, and `remark` says the same.
void attach_group(Infer *cx, const char *kind, const Group *group, Str members, Str remark);
