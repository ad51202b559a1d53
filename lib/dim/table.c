// Interning of expressions, and the memo of operations on them.
#include "dim/table.h"

enum { FIRST_SLOTS = 256, MOST_MEMO = 1 << 14 };

DimTable *dims_new(Arena *arena) {
    DimTable *dims = arena_new(arena, DimTable);
    dims->arena = arena;
    dims->slot_count = dims->memo_count = FIRST_SLOTS;
    dims->slots = arena_array(arena, InternSlot, FIRST_SLOTS);
    dims->memo = arena_array(arena, MemoEntry, FIRST_SLOTS);
    dims->facts = COND_TRUE;
    dims->epoch = 1;
    effort_start(dims);
    array_reserve(arena, &dims->nodes, FIRST_SLOTS / 2);
    array_push(arena, &dims->nodes, NULL); // index 0 is DIM_UNKNOWN
    return dims;
}

static void grow_memo(DimTable *dims, size_t count) {
    const MemoEntry *old = dims->memo;
    size_t old_count = dims->memo_count;
    dims->memo = arena_array(dims->arena, MemoEntry, count);
    dims->memo_count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *memo_entry(dims, old[i].key, old[i].a, old[i].b) = old[i];
}

static void grow(DimTable *dims) {
    size_t mask = 4 * dims->slot_count - 1;
    InternSlot *slots = arena_array(dims->arena, InternSlot, mask + 1);
    for (const InternSlot *old = dims->slots; old < dims->slots + dims->slot_count; old++) {
        size_t i = old->hash & mask;
        while (old->index && slots[i].index)
            i = (i + 1) & mask;
        if (old->index)
            slots[i] = *old;
    }
    dims->slots = slots;
    dims->slot_count = mask + 1;
    if (dims->slot_count <= MOST_MEMO)
        grow_memo(dims, dims->slot_count);
}

static bool are_equal_symbols(const Node *subject, Dim value) {
    const Dim *at = subject->operands;
    return value == 0 && subject->kind == DIM_SUM && subject->count == 5 && at[1] == 1 &&
           at[3] == -1 && !(subject->traits & HAS_NONLINEAR);
}

static void summarise_comparison(const DimTable *dims, Node *node) {
    const Node *subject = node_of(dims, node->operands[0]);
    node->subjects = subject_bit(subject, node->operands[0]);
    if (node->kind == COND_EQ)
        node->traits |=
            are_equal_symbols(subject, node->operands[1]) ? HAS_EQUAL_SYMBOLS : HAS_EQUALITY;
    if (node->kind != COND_NE && subject->kind == DIM_SUM)
        node->traits |= HAS_RELATION | (node->traits & HAS_EQUAL_SYMBOLS ? 0 : HAS_OTHER_RELATION);
}

// A flat min, max or bcast counts as one node, however many operands it has. bcast is printed in
// pairs, though: each group of operands nests one level deeper, and so does each operand in it.
static void summarise_list(const DimTable *dims, Node *node) {
    node->traits |= HAS_CASES | (node->kind == DIM_BCAST ? HAS_LOOSE_RANGE : 0);
    node->width = width_of(dims, node->operands[0], node->kind) + 1;
    if (node->width == 2)
        return;
    node->size--;
    int before = node_of(dims, node->operands[0])->depth;
    int last = dim_is_int(node->operands[1]) ? 0 : node_of(dims, node->operands[1])->depth;
    if (node->kind == DIM_BCAST) {
        before += node->width <= BCAST_GROUP || node->width % BCAST_GROUP == 1;
        last += node->width > BCAST_GROUP ? BCAST_GROUP - 1 : 0;
    }
    node->depth = before > last + 1 ? before : last + 1;
}

static void summarise_operands(const DimTable *dims, Node *node) {
    uint64_t symbols = 0, subjects = 0;
    unsigned size = 1, depth = 0, traits = 0;
    int newest = -1, oldest = INT32_MAX;
    bool repeats = false;
    for (const Dim *at = node->operands, *end = at + node->count; at < end; at++) {
        if (dim_is_int(*at))
            continue;
        const Node *operand = node_of(dims, *at);
        size += operand->size;
        depth = operand->depth > depth ? operand->depth : depth;
        repeats |= (symbols & operand->symbols) && operand->oldest_symbol <= newest &&
                   operand->newest_symbol >= oldest;
        newest = operand->newest_symbol > newest ? operand->newest_symbol : newest;
        oldest = operand->oldest_symbol < oldest ? operand->oldest_symbol : oldest;
        symbols |= operand->symbols;
        subjects |= operand->subjects;
        traits |= operand->traits;
    }
    bool is_conjunction = node->kind == COND_AND;
    node->size = size < UINT16_MAX ? size : UINT16_MAX;
    // The printer may factor each atom of a product out of a sum, which opens a parenthesis.
    node->depth = depth + (node->kind == DIM_PRODUCT ? node->count : 1);
    node->newest_symbol = newest;
    node->oldest_symbol = oldest;
    node->symbols = symbols;
    node->subjects = is_conjunction ? subjects : 0;
    node->traits = (is_conjunction ? traits : traits & (HAS_EQUAL_SYMBOLS - 1)) |
                   (repeats ? HAS_LOOSE_RANGE : 0);
}

static void summarise(const DimTable *dims, Node *node) {
    summarise_operands(dims, node);
    if (node->kind != DIM_SYMBOL && node->kind != DIM_SUM)
        node->traits |= HAS_NONLINEAR;
    switch (node->kind) {
    case DIM_SYMBOL:
        node->newest_symbol = node->oldest_symbol = (int)node->operands[0];
        node->symbols = UINT64_C(1) << node->operands[0] % 64;
        break;
    case DIM_FLOOR_DIV:
        node->traits |=
            HAS_QUOTIENT | (dim_is_int(node->operands[1]) ? 0 : HAS_DIVISION | HAS_LOOSE_RANGE);
        break;
    case DIM_MIN:
    case DIM_MAX:
    case DIM_BCAST:
        summarise_list(dims, node);
        break;
    case DIM_CHOICE:
        node->traits |= HAS_CASES | HAS_LOOSE_RANGE;
        break;
    case DIM_PRODUCT:
        node->traits |= HAS_PRODUCT | HAS_LOOSE_RANGE;
        break;
    case COND_EQ:
    case COND_NE:
    case COND_LE:
    case COND_GE:
        summarise_comparison(dims, node);
        break;
    case COND_OR:
        node->traits |= HAS_DISJUNCTION;
        break;
    default:
        break;
    }
}

static bool is_same(const Node *node, DimKind kind, const Dim *operands, int count) {
    if (node->kind != kind || node->count != count)
        return false;
    for (int i = 0; i < count; i++)
        if (node->operands[i] != operands[i])
            return false;
    return true;
}

Dim add_node(DimTable *dims, DimKind kind, const Dim *operands, int count) {
    spend_steps(dims, 1 + count / 4);
    Node *node = arena_alloc(dims->arena, sizeof *node + count * sizeof(Dim));
    *node = (Node){.kind = kind, .count = count};
    for (int i = 0; i < count; i++)
        node->operands[i] = operands[i];
    summarise(dims, node);
    array_push(dims->arena, &dims->nodes, node);
    return DIM_UNKNOWN + (Dim)(dims->nodes.count - 1);
}

Dim intern_any_size(DimTable *dims, DimKind kind, const Dim *operands, int count) {
    spend_steps(dims, 1 + count / 4);
    uint64_t hash = kind;
    for (int i = 0; i < count; i++)
        hash = hash_word(hash + 1, (uint64_t)operands[i]);
    size_t mask = dims->slot_count - 1, slot = hash & mask;
    for (; dims->slots[slot].index; slot = (slot + 1) & mask) {
        InternSlot found = dims->slots[slot];
        if (found.hash == (uint32_t)hash &&
            is_same(dims->nodes.items[found.index], kind, operands, count))
            return DIM_UNKNOWN + found.index;
    }

    Dim dim = add_node(dims, kind, operands, count);
    dims->slots[slot] = (InternSlot){(uint32_t)dim_index(dim), (uint32_t)hash};
    if (2 * ++dims->interned_count > dims->slot_count)
        grow(dims);
    return dim;
}

Dim intern(DimTable *dims, DimKind kind, const Dim *operands, int count) {
    for (int i = 0; i < count; i++)
        if (!dim_is_known(operands[i]))
            return DIM_UNKNOWN;
    Dim dim = intern_any_size(dims, kind, operands, count);
    const Node *node = node_of(dims, dim);
    dims->has_outgrown |= kind < COND_EQ && is_too_long_for_a_shape(node);
    return node->size > MOST_SIZE || node->depth > MOST_DEPTH ? DIM_UNKNOWN : dim;
}

Dim intern_pair(DimTable *dims, DimKind kind, Dim a, Dim b) {
    return intern(dims, kind, (Dim[]){a, b}, 2);
}

Dim compute_and_remember(DimTable *dims, uint64_t key, Compute compute, Dim a, Dim b) {
    begin_question(dims, a, b);
    spend_steps(dims, 1);
    Dim result = compute(dims, a, b);
    end_question(dims);
    // A nested question that ran out of effort is not memoised: asked alone, it may do better.
    if (dims->effort.nesting == 0 || has_effort(dims) || (key & 0xFF) < MEMO_FLOOR_DIV)
        *memo_entry(dims, key, a, b) = (MemoEntry){a, b, result, key};
    return result;
}

DimView dim_view(const DimTable *dims, Dim dim) {
    const Node *node = node_of(dims, dim);
    return (DimView){node->kind, node->count, node->operands};
}

bool dim_has_kind(const DimTable *dims, Dim dim, DimKind kind) {
    return dim_is_node(dim) && node_of(dims, dim)->kind == kind;
}

size_t dims_node_count(const DimTable *dims) {
    return dims->nodes.count;
}

Dim dim_fraction(DimTable *dims, Dim numerator, Dim denominator, bool is_rounded) {
    return intern(dims, DIM_FRACTION, (Dim[]){numerator, denominator, is_rounded}, 3);
}

static bool has_data(const DimTable *dims, Dim dim) {
    return (traits_of(dims, dim) & HAS_DATA) && dim_has_origin(dims, dim, 1U << ORIGIN_DATA);
}

Dim dim_simpler(const DimTable *dims, Dim a, Dim b) {
    if (!dim_is_known(a) || !dim_is_known(b))
        return dim_is_known(a) ? a : b;
    if (dim_is_int(a) || dim_is_int(b))
        return dim_is_int(a) ? a : b;
    bool a_has_data = has_data(dims, a);
    if (a_has_data != has_data(dims, b))
        return a_has_data ? b : a;
    return size_of(dims, b) < size_of(dims, a) ? b : a;
}
