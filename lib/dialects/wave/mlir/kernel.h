// What the analyses of Wave's MLIR dialect share.
//
// Shapes, elements per thread and indices are dataflow analyses over *links*: pairs of values that
// an op ties together. Each analysis seeds some values, and then propagates along links in both
// directions to a fixed point. A value that stays undetermined is no error; only a contradiction
// is.
#pragma once

#include "dialects/wave/mlir/constraints.h"
#include "dialects/wave/mlir/ops.h"
#include "dialects/wave/mma.h"
#include "dialects/wave/ops.h"
#include "infer/pass.h"

typedef enum Carrier { CARRIER_NONE, CARRIER_TENSOR, CARRIER_VECTOR, CARRIER_MEMREF } Carrier;
typedef enum Space { SPACE_ANY, SPACE_REGISTER, SPACE_SHARED, SPACE_GLOBAL } Space;

// A written type. After lowering, a vector stands for a tensor in registers.
typedef struct WaveType {
    Carrier carrier;
    Space space;
    DType dtype;
    Shape names;    // of unknown rank for `any`, and for what is no tensor
    int64_t length; // of a vector; 0 for any other
} WaveType;

typedef struct Link Link;
typedef struct IndexState IndexState;

typedef struct Node {
    const Value *value;
    const WaveType *written;
    Shape names; // as inferred
    int64_t elements;
    IndexState *index;
    Link *first_out, *first_in;
    bool is_queued;
    bool is_memory; // of a read or a write
    bool is_mma_result;
} Node;

typedef enum LinkKind {
    LINK_SAME,      // an elementwise op's operand and result
    LINK_CONVERT,   // the same, where the element types may differ
    LINK_SLICE,     // extract_slice
    LINK_SUM,       // an mma's accumulator and result
    LINK_READ,      // a memory, and the value read
    LINK_WRITE,     // a memory, and the value written
    LINK_PARENT,    // an allocation, and one inside it
    LINK_REDUCE,    // a reduction's input and result
    LINK_PARTIAL,   // a reduction's input and its `init`
    LINK_INIT,      // a reduction's `init` and result
    LINK_BROADCAST, //
    LINK_PERMUTE,   //
    LINK_BITCAST,   //
    LINK_RESHAPE,   //
    // From here on, both ends are one value at two places in the control flow.
    LINK_ENTER,  // a loop's operand, and its body's argument
    LINK_AROUND, // a yielded value, and the body's argument
    LINK_LEAVE,  // a yielded value, and the loop's result
    LINK_SKIP,   // a loop's initial value and result
    LINK_BRANCH, // a branch's operand, and the block's argument
    LINK_KIND_COUNT,
} LinkKind;

struct Link {
    LinkKind kind;
    const Op *op;
    Node *from, *to;
    Link *next_out, *next_in;
};

// What is equal at the two ends of a link.
enum { SAME_SHAPE = 1, SAME_DTYPE = 2, SAME_ELEMENTS = 4 };
extern const unsigned link_traits[LINK_KIND_COUNT];

// An op of the dialect that has the parts that its kind needs.
typedef struct KernelOp {
    const Op *op;
    DialectOp kind;
    const MmaType *mma; // for an mma whose kind is known
} KernelOp;

// One function.
typedef struct Kernel {
    Infer *cx;
    ThreadShapes *results;
    const UseDef *use_def;
    Constraints *constraints;
    Node *nodes;           // by value id
    bool *is_refused;      // by op id
    Array(Node *) members; // the function's tensors and vectors
    Array(KernelOp) ops;   // each after the ops in its regions
    Array(Link *) links;
    Array(Node *) queue;
} Kernel;

static inline Node *node_of(const Kernel *kernel, const Value *value) {
    return &kernel->nodes[value->id];
}

static inline Node *input_node(const Kernel *kernel, const Op *op, int index) {
    return node_of(kernel, op->inputs.items[index < 0 ? op->inputs.count + index : index]);
}

static inline Node *result_node(const Kernel *kernel, const Op *op) {
    return node_of(kernel, op->outputs.items[0]);
}

static inline bool has_names(const Node *node) {
    return node->names.rank != RANK_UNKNOWN;
}

// An error on the op, unless it has had one. Returns false.
bool kernel_report(Kernel *kernel, const Op *op, const char *code, Message message);
#define refuse(kernel, op, code, ...) kernel_report(kernel, op, code, MESSAGE(__VA_ARGS__))

// The dimension that an attribute such as `axis` names; DIM_UNKNOWN if there is none.
Dim named_dimension(const Kernel *kernel, const Op *op, const char *attribute);
// The dimension that a reduction drops; DIM_UNKNOWN if its input's shape is not known.
Dim reduced_dimension(const Kernel *kernel, const Op *op);
bool is_in_loop_over(const Kernel *kernel, const Op *op, Dim name);
// A positive integer attribute, or `absent`.
int64_t positive_attr(const Op *op, const char *name, int64_t absent);
// The value that entry `slot` of the op's `index` is about; NULL past the last.
Node *indexed_node(const Kernel *kernel, const KernelOp *op, int slot);
// That entry, a dictionary by dimension; NULL if it is not written.
const Attr *written_index(const Op *op, int slot);
// The elements per thread that such an entry gives; 0 if a step is no number.
int64_t written_elements(const Kernel *kernel, const Attr *index);
// The axis of a bitcast whose size is an expression of the hyperparameters; -1 for none.
int scaled_axis(const Kernel *kernel, const Op *op);
// A dimension as Wave names it.
Str dimension_text(const Kernel *kernel, Dim name);

// links.c

void link_op(Kernel *kernel, const KernelOp *op);
// Links each branch in the region's blocks to the blocks that it goes to.
void link_branches(Kernel *kernel, const Region *region);
// Queues a node about which more is known.
void node_changed(Kernel *kernel, Node *node);
// Carries what is known of `from`, one end of the link, to `to`, the other.
typedef void Flow(Kernel *kernel, const Link *link, const Node *from, Node *to);
// Follows the links of the queued nodes until none is left.
void follow_links(Kernel *kernel, Flow *flow);

// The analyses, in the order that they run

void infer_shapes(Kernel *kernel);
void verify_ops(Kernel *kernel);
void infer_elements(Kernel *kernel);
void infer_indices(Kernel *kernel);
