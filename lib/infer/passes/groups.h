// The answer's `groups`: sets of ops that a pass proposes to treat as one.
#pragma once

#include "infer/pass.h"
#include "support/sets.h"

typedef Array(const Value *) ValueList;

// What one pass's groups have beyond their ops and values.
typedef struct GroupKind {
    const char *name;
    void (*record)(Record *out, const Group *group);
    void (*remark)(Buffer *out, const Infer *cx, const Group *group); // without a newline
} GroupKind;

struct Group {
    const GroupKind *kind;
    const void *details;   // for `kind`
    Array(const Op *) ops; // in written order
    ValueList inputs;      // operands made outside it, once each, by first use
    ValueList outputs;     // results used outside it
};

typedef Array(Group *) Groups;

// Makes a group of each union-find set of member ops, and adds the groups to the analysis in the
// order of their first ops. Returns them, so that the caller can fill in `details`.
Groups add_groups(Infer *cx, const GroupKind *kind, const UseDef *use_def, Sets sets,
                  const bool *is_member);
