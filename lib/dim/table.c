// Interning of expressions, and the memo of operations on them.
#include "dim/table.h"

enum { FIRST_SLOTS = 256, MOST_MEMO = 1 << 14, EFFORT = 400 };

DimTable *dims_new(Arena *arena) {
    DimTable *dims = arena_new(arena, DimTable);
    dims->arena = arena;
    dims->slot_count = dims->memo_count = FIRST_SLOTS;
    dims->slots = arena_array(arena, Slot, FIRST_SLOTS);
    dims->memo = arena_array(arena, MemoEntry, FIRST_SLOTS);
    dims->facts = COND_TRUE;
    dims->epoch = 1;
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
    Slot *slots = arena_array(dims->arena, Slot, mask + 1);
    for (const Slot *old = dims->slots; old < dims->slots + dims->slot_count; old++) {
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

// Each factor of a product may be taken out of a sum, and then opens a parenthesis.
static int levels_of(DimKind kind, int count) {
    return kind == DIM_PRODUCT ? count : 1;
}

static void summarise(const DimTable *dims, Node *node) {
    node->size = 1;
    node->is_linear = node->kind == DIM_SYMBOL || node->kind == DIM_SUM;
    node->has_division = node->kind == DIM_FLOOR_DIV && !dim_is_int(node->operands[1]);
    node->has_cases = PIECEWISE >> node->kind & 1;
    node->newest_symbol = node->kind == DIM_SYMBOL ? (int)node->operands[0] : -1;
    node->symbols = node->kind == DIM_SYMBOL ? UINT64_C(1) << node->operands[0] % 64 : 0;
    for (int i = 0; i < node->count; i++) {
        if (!dim_is_node(node->operands[i]))
            continue;
        const Node *operand = node_of(dims, node->operands[i]);
        node->size += operand->size;
        node->depth = operand->depth > node->depth ? operand->depth : node->depth;
        node->symbols |= operand->symbols;
        node->is_linear &= operand->is_linear;
        node->has_division |= operand->has_division;
        node->has_cases |= operand->has_cases;
        if (operand->newest_symbol > node->newest_symbol)
            node->newest_symbol = operand->newest_symbol;
    }
    node->depth += levels_of(node->kind, node->count);
}

static bool is_same(const Node *node, DimKind kind, const Dim *operands, int count) {
    if (node->kind != kind || node->count != count)
        return false;
    for (int i = 0; i < count; i++)
        if (node->operands[i] != operands[i])
            return false;
    return true;
}

Dim intern_any_size(DimTable *dims, DimKind kind, const Dim *operands, int count) {
    uint64_t hash = kind;
    for (int i = 0; i < count; i++)
        hash = hash_word(hash + 1, (uint64_t)operands[i]);
    size_t mask = dims->slot_count - 1, slot = hash & mask;
    for (; dims->slots[slot].index; slot = (slot + 1) & mask) {
        Slot found = dims->slots[slot];
        if (found.hash == (uint32_t)hash &&
            is_same(dims->nodes.items[found.index], kind, operands, count))
            return DIM_UNKNOWN + found.index;
    }

    Node *node = arena_alloc(dims->arena, sizeof *node + count * sizeof(Dim));
    *node = (Node){.kind = kind, .count = count};
    for (int i = 0; i < count; i++)
        node->operands[i] = operands[i];
    summarise(dims, node);
    uint32_t index = (uint32_t)dims->nodes.count;
    dims->slots[slot] = (Slot){index, (uint32_t)hash};
    array_push(dims->arena, &dims->nodes, node);
    if (2 * dims->nodes.count > dims->slot_count)
        grow(dims);
    return DIM_UNKNOWN + index;
}

Dim intern(DimTable *dims, DimKind kind, const Dim *operands, int count) {
    uint32_t size = 1;
    int depth = 0;
    for (int i = 0; i < count; i++) {
        if (dim_is_int(operands[i]))
            continue;
        if (!dim_is_known(operands[i]))
            return DIM_UNKNOWN;
        const Node *operand = node_of(dims, operands[i]);
        size += operand->size;
        depth = operand->depth > depth ? operand->depth : depth;
    }
    if (size > MOST_SIZE || depth + levels_of(kind, count) > MOST_DEPTH)
        return DIM_UNKNOWN;
    return intern_any_size(dims, kind, operands, count);
}

Dim intern_pair(DimTable *dims, DimKind kind, Dim a, Dim b) {
    return intern(dims, kind, (Dim[]){a, b}, 2);
}

Dim compute_and_remember(DimTable *dims, uint64_t key, Compute compute, Dim a, Dim b) {
    budget_spend(dims->arena->budget, 1);
    if (dims->nesting++ == 0)
        dims->effort = EFFORT;
    Dim result = compute(dims, a, b);
    // What was cut short for want of effort may come out better when asked for its own sake.
    if (--dims->nesting == 0 || dims->effort > 0)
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

Dim dim_simpler(const DimTable *dims, Dim a, Dim b) {
    if (!dim_is_known(a) || !dim_is_known(b))
        return dim_is_known(a) ? a : b;
    if (dim_is_int(a) || dim_is_int(b))
        return dim_is_int(a) ? a : b;
    bool a_has_data = dim_has_origin(dims, a, 1U << ORIGIN_DATA);
    if (a_has_data != dim_has_origin(dims, b, 1U << ORIGIN_DATA))
        return a_has_data ? b : a;
    return size_of(dims, b) < size_of(dims, a) ? b : a;
}
