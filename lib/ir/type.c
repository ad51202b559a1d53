#include "ir/type.h"

#include "ir/attr.h"

enum { FIRST_CAPACITY = 128, MOST_PARTS = 1 << 20 };

TypeTable *types_new(Arena *arena, DimTable *dims) {
    TypeTable *types = arena_new(arena, TypeTable);
    types->arena = arena;
    types->dims = dims;
    types->capacity = FIRST_CAPACITY;
    types->slots = arena_array(arena, const Type *, FIRST_CAPACITY);
    types->unknown = type_tensor(types, DTYPE_UNKNOWN, shape_unknown());
    return types;
}

void types_check_rank(const TypeTable *types, int64_t rank) {
    Budget *budget = types->arena->budget;
    if (rank > (int64_t)budget->limits.rank)
        give_up(budget, SHAPED_LIMIT, "a tensor of %lld axes is past the rank limit of %zu",
                (long long)rank, budget->limits.rank);
}

static uint64_t hash_tensor(DType dtype, Shape shape) {
    uint64_t hash = hash_word(dtype, (uint64_t)shape.rank << 32);
    for (int i = 0; i < shape.rank; i++)
        hash = hash_word(hash, (uint64_t)shape.dims[i]);
    return hash;
}

// A tensor without an encoding hashes as hash_tensor alone, which type_tensor relies on.
static uint64_t hash_type(const Type *type) {
    uint64_t hash = hash_tensor(type->dtype, type->shape) + type->kind;
    for (int i = 0; i < type->part_count; i++)
        hash = hash_word(hash, type->parts[i]->id);
    for (size_t i = 0; i < type->spelling.size; i++)
        hash = hash_word(hash, (unsigned char)type->spelling.data[i]);
    return type->encoding ? hash_word(hash, (uintptr_t)type->encoding) : hash;
}

static bool same_shape(Shape a, Shape b) {
    if (a.rank != b.rank)
        return false;
    for (int i = 0; i < a.rank; i++)
        if (a.dims[i] != b.dims[i])
            return false;
    return true;
}

static bool same_type(const Type *a, const Type *b) {
    if (a->kind != b->kind || a->dtype != b->dtype || a->encoding != b->encoding ||
        a->part_count != b->part_count || !same_shape(a->shape, b->shape))
        return false;
    for (int i = 0; i < a->part_count; i++)
        if (a->parts[i] != b->parts[i])
            return false;
    return str_equal(a->spelling, b->spelling);
}

static void place(TypeTable *types, const Type *type) {
    size_t mask = types->capacity - 1, i = type->hash & mask;
    while (types->slots[i])
        i = (i + 1) & mask;
    types->slots[i] = type;
}

static void grow(TypeTable *types) {
    const Type **old = types->slots;
    size_t old_capacity = types->capacity;
    types->slots = arena_array(types->arena, const Type *, 4 * old_capacity);
    types->capacity = 4 * old_capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            place(types, old[i]);
}

static void summarise(Type *type) {
    bool has_elements = type_has_elements(type), overflows = false, is_empty = false;
    type->is_complete = type->is_static = !has_elements || type->shape.rank >= 0;
    type->size = 1;
    for (int i = 0; i < type->shape.rank; i++) {
        Dim dim = type->shape.dims[i];
        type->is_complete &= dim_is_known(dim);
        type->is_static &= dim_is_int(dim);
        is_empty |= dim == 0;
        overflows |= dim < 0 || __builtin_mul_overflow(type->size, dim, &type->size);
    }
    for (int i = 0; i < type->part_count; i++) {
        type->is_complete &= type->parts[i]->is_complete;
        type->is_static &= type->parts[i]->is_static;
    }
    if (!has_elements || !type->is_static)
        type->size = -1;
    else if (overflows)
        type->size = is_empty ? 0 : -1;
}

// A chain of `tuple` ops can double a type's size at each step, and walks over a type recurse. So
// both its depth and its size as a tree are limited.
static void count_parts(Budget *budget, Type *type) {
    type->depth = type->all_parts = 0;
    for (int i = 0; i < type->part_count; i++) {
        const Type *part = type->parts[i];
        type->depth = part->depth < type->depth ? type->depth : part->depth + 1;
        budget_check_nesting(budget, type->depth, "types");
        if ((type->all_parts += 1 + part->all_parts) > MOST_PARTS)
            give_up(budget, SHAPED_LIMIT, "a type is past the limit of %d parts", MOST_PARTS);
    }
}

static const Type *add_type(TypeTable *types, const Type *model, uint64_t hash) {
    Arena *arena = types->arena;
    types_check_rank(types, model->shape.rank);
    Type *type = arena_copy(arena, model, sizeof *model);
    type->shape.dims = NULL;
    if (model->shape.rank > 0)
        type->shape.dims = arena_copy(arena, model->shape.dims, model->shape.rank * sizeof(Dim));
    if (model->part_count)
        type->parts = arena_copy(arena, model->parts, model->part_count * sizeof(Type *));
    if (model->spelling.size)
        type->spelling = arena_str(arena, model->spelling);
    types->has_spellings |= model->spelling.size > 0;
    count_parts(arena->budget, type);
    type->hash = hash;
    type->id = (uint32_t)types->count++;
    summarise(type);
    if (2 * types->count > types->capacity)
        grow(types);
    place(types, type);
    return type;
}

const Type *type_intern(TypeTable *types, const Type *model) {
    budget_spend(types->arena->budget, (size_t)model->part_count + model->spelling.size / 8);
    uint64_t hash = hash_type(model);
    size_t mask = types->capacity - 1;
    for (size_t i = hash & mask; types->slots[i]; i = (i + 1) & mask)
        if (types->slots[i]->hash == hash && same_type(types->slots[i], model))
            return types->slots[i];
    return add_type(types, model, hash);
}

const Type *type_tensor(TypeTable *types, DType dtype, Shape shape) {
    uint64_t hash = hash_tensor(dtype, shape);
    size_t mask = types->capacity - 1;
    for (size_t i = hash & mask; types->slots[i]; i = (i + 1) & mask) {
        const Type *type = types->slots[i];
        if (type->hash == hash && type->kind == TYPE_TENSOR && type->dtype == dtype &&
            !type->encoding && same_shape(type->shape, shape))
            return type;
    }
    return add_type(types, &(Type){TYPE_TENSOR, dtype, shape}, hash);
}

const Type *type_with_shape(TypeTable *types, const Type *type, Shape shape) {
    Type model = *type;
    model.shape = shape;
    return type_intern(types, &model);
}

const Type *type_sequence(TypeTable *types, const Type *item, Dim length) {
    return type_intern(types, &(Type){TYPE_SEQUENCE, DTYPE_UNKNOWN, SHAPE(length), 1, &item});
}

const Type *type_optional(TypeTable *types, const Type *content) {
    return type_intern(types, &(Type){TYPE_OPTIONAL, DTYPE_UNKNOWN, shape_unknown(), 1, &content});
}

const Type *type_tuple(TypeTable *types, const Type *const *members, int count) {
    return type_intern(types, &(Type){TYPE_TUPLE, DTYPE_UNKNOWN, shape_unknown(), count, members});
}

const Type *type_opaque(TypeTable *types, Str spelling) {
    return type_intern(types, &(Type){TYPE_OPAQUE, .shape = shape_unknown(), .spelling = spelling});
}

const Type *type_map_dims(TypeTable *types, const Type *type, Dim (*change)(void *, Dim),
                          void *argument) {
    budget_spend(types->arena->budget, 1);
    Dim dims[MAX_RANK];
    bool is_same = type->part_count == 0;
    for (int i = 0; i < type->shape.rank; i++) {
        dims[i] = change(argument, type->shape.dims[i]);
        is_same &= dims[i] == type->shape.dims[i];
    }
    if (is_same)
        return type;
    Type model = *type;
    model.shape.dims = dims;
    const Type **parts = arena_raw_array(types->arena, const Type *, type->part_count);
    for (int i = 0; i < type->part_count; i++)
        parts[i] = type_map_dims(types, type->parts[i], change, argument);
    model.parts = parts;
    return type_intern(types, &model);
}

bool type_has_encoding(const Type *type, const char *name) {
    const Attr *kind = attr_item(type->encoding, "#");
    return kind && kind->kind == ATTR_STRING && str_is(kind->string, name);
}

bool types_conflict(const TypeTable *types, const Type *a, const Type *b) {
    if (a == b || a == types->unknown || b == types->unknown)
        return false;
    if (a->kind != b->kind || (a->dtype && b->dtype && a->dtype != b->dtype))
        return true;
    if (a->part_count && b->part_count)
        return types_conflict(types, a->parts[0], b->parts[0]);
    if (a->shape.rank < 0 || b->shape.rank < 0)
        return false;
    bool differs = a->shape.rank != b->shape.rank;
    for (int axis = 0; !differs && axis < a->shape.rank; axis++)
        differs = dim_is_int(a->shape.dims[axis]) && dim_is_int(b->shape.dims[axis]) &&
                  a->shape.dims[axis] != b->shape.dims[axis];
    return differs;
}

bool type_is_memref(const Type *type) {
    return type_has_encoding(type, "memref");
}

static bool has_bounds(const Type *type) {
    return type_has_encoding(type, "stablehlo.bounds");
}

Dim type_bound(const Type *type, int axis) {
    const Attr *bounds = has_bounds(type) ? attr_item(type->encoding, "values") : NULL;
    bool has_axis = bounds && bounds->kind == ATTR_INTS && axis >= 0 && axis < bounds->count;
    return has_axis && bounds->ints[axis] >= 0 ? bounds->ints[axis] : DIM_UNKNOWN;
}

const char *type_bounds_problem(const Type *type) {
    if (!has_bounds(type))
        return NULL;
    const Attr *bounds = attr_item(type->encoding, "values");
    if ((bounds ? bounds->count : 0) != type->shape.rank)
        return "the bounds need one entry for each axis";
    for (int axis = 0; axis < type->shape.rank; axis++)
        if (dim_is_int(type->shape.dims[axis]) && dim_is_known(type_bound(type, axis)))
            return "an axis of static size needs `?` as its bound";
    return NULL;
}

DType dtype_named(TypeTable *types, Str name) {
    if (str_starts_with(name, "si") && dtype_describe(name).class == CLASS_SIGNED)
        name = str_slice(name, 1, name.size);
    for (DType dtype = 0; dtype < DTYPE_BUILTIN_COUNT; dtype++)
        if (str_equal(builtin_dtypes[dtype].name, name))
            return dtype;
    void **slot = map_slot_copying(types->arena, &types->dtypes_by_name, name);
    if (!*slot) {
        DType dtype = (DType)(DTYPE_BUILTIN_COUNT + types->other_dtypes.count);
        *slot = arena_copy(types->arena, &dtype, sizeof dtype);
        array_push(types->arena, &types->other_dtypes,
                   dtype_describe(arena_str(types->arena, name)));
    }
    return *(const DType *)*slot;
}

DType dtype_of_element(TypeTable *types, const Type *element) {
    if (element->kind != TYPE_OPAQUE)
        return element->kind == TYPE_SCALAR ? element->dtype : DTYPE_UNKNOWN;
    DType dtype = dtype_named(types, element->spelling);
    if (dtype >= DTYPE_BUILTIN_COUNT)
        types->other_dtypes.items[dtype - DTYPE_BUILTIN_COUNT].type = element;
    return dtype;
}

const Type *type_of_element(TypeTable *types, DType dtype) {
    const Type *opaque = dtype_info(types, dtype)->type;
    if (opaque || dtype == DTYPE_UNKNOWN)
        return opaque ? opaque : types->unknown;
    return type_intern(types, &(Type){TYPE_SCALAR, dtype, SCALAR_SHAPE});
}

DType dtype_real_part(TypeTable *types, DType dtype) {
    Str name = dtype_info(types, dtype)->name;
    if (!dtype_is(types, dtype, CLASS_COMPLEX) || !str_ends_with(name, ">"))
        return dtype;
    DType part = dtype_named(types, str_trim(str_slice(name, strlen("complex<"), name.size - 1)));
    return dtype_is_valid(types, part) ? part : DTYPE_UNKNOWN;
}

bool dtype_is_valid(const TypeTable *types, DType dtype) {
    const DTypeInfo *info = dtype_info(types, dtype);
    bool has_no_bits =
        str_is(info->name, "i0") || str_is(info->name, "si0") || str_is(info->name, "ui0");
    return info->class != CLASS_OTHER || has_no_bits || strpbrk(info->name.data, "!<");
}
