// What Wave's verifier requires of every op: where its values live, and the form of its `index`.
#include "dialects/wave/mlir/check.h"

static void check_carriers(const Check *check) {
    DialectOp kind = check->subject->kind;
    int inputs = check->op->inputs.count;
    for (int i = kind == DIALECT_REGISTER; i < inputs + (check->result != NULL); i++) {
        const Node *node = i < inputs ? operand(check, i) : check->result;
        const WaveType *type = node->written;
        bool is_memory = kind == DIALECT_ALLOCATE ||
                         ((kind == DIALECT_READ || kind == DIALECT_WRITE) && i == inputs - 1);
        bool suits = type->carrier == CARRIER_TENSOR
                         ? kind == DIALECT_ITERATE || !type->space ||
                               is_memory == (type->space != SPACE_REGISTER)
                         : type->carrier == (is_memory ? CARRIER_MEMREF : CARRIER_VECTOR);
        need_type(check, suits || !node->value->written, "needs `{}` to be {}", name_of(node),
                  is_memory ? "a tensor in memory, or a memref"
                            : "a tensor in registers, or a vector of rank 1");
    }
}

// Once a kernel has hyperparameters, they must give every symbol that is not one of Wave's own.
static void need_hyperparameter(const Check *check, Str name) {
    const Constraints *constraints = check->kernel->constraints;
    need_valid(check, !constraints->hyperparameters || hyperparameter(constraints, name),
               "names {}, which is no hyperparameter", name);
}

static void check_symbols(const Check *check, const Attr *expressions) {
    Attrs names = expression_names(expressions);
    for (int i = 0; i < names.count; i++) {
        Str name = names.items[i].string;
        if (str_starts_with(name, "_Iter_")) {
            Str dimension = str_slice(name, strlen("_Iter_"), name.size);
            need_valid(
                check,
                is_in_loop_over(check->kernel, check->op, wave_name(check->kernel->cx, dimension)),
                "has an index that counts the trips over {}, but is in no such loop", dimension);
        } else if (!is_index_symbol(name)) {
            need_hyperparameter(check, name);
        }
    }
}

static void check_written_index(const Check *check, const Attr *index) {
    int wide = 0;
    for (int i = 0; i < index->count; i++) {
        Sequence sequence = written_sequence(check->kernel->constraints, &index->items[i]);
        need_valid(check,
                   (!dim_is_known(sequence.size) || sequence.size > 0) &&
                       (!dim_is_known(sequence.stride) || sequence.stride > 0),
                   "needs a positive step and stride along {} in its index", index->items[i].name);
        need_valid(check, expression_count(&index->items[i]) == 3,
                   "needs a start, a step and a stride along {} in its index",
                   index->items[i].name);
        check_symbols(check, &index->items[i]);
        need_hyperparameter(check, index->items[i].name);
        wide += sequence.size > 1;
    }
    need_valid(check, wide <= 1, "has a step above 1 along {} dimensions of one index", wide);
}

static void check_indices(const Check *check) {
    const Attr *list = attribute(check, "index");
    int slots = 0;
    for (; list && indexed_node(check->kernel, check->subject, slots); slots++)
        if (written_index(check->op, slots))
            check_written_index(check, written_index(check->op, slots));
    need_valid(check, !list || list->count == slots, "has {} entries in `index`, but needs {}",
               list->count, slots);
}

void verify_ops(Kernel *kernel) {
    array_each (each, &kernel->ops) {
        const Op *op = each->op;
        Check check = {kernel, each, op, op->inputs.count ? input_node(kernel, op, 0) : NULL,
                       op->outputs.count ? result_node(kernel, op) : NULL};
        check_carriers(&check);
        check_by_kind(&check);

        check_indices(&check);
        check_symbols(&check, attribute(&check, "expr"));
    }
}
