#include "dialects/wave/tiling.h"

#include "dialects/wave/ops.h"
#include "infer/pass.h"

enum { GRID_AXES = 5 };

static const DimTiling untiled = {DIM_UNKNOWN, DIM_UNKNOWN, DIM_UNKNOWN, DIM_UNKNOWN, DIM_UNKNOWN};

const DimTiling *tiling_of(const Tiling *tiling, Dim name) {
    const DimTiling *found = map_get(&tiling->by_name, KEY_OF(name));
    return found ? found : &untiled;
}

void tiling_strides(Infer *cx, const Tiling *tiling, Shape names, Dim *strides) {
    Dim stride = 1;
    for (int axis = names.rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride = dim_mul(cx->dims, stride, tiling_of(tiling, names.dims[axis])->vector_shape);
    }
}

DimTiling *tiling_add(Infer *cx, Tiling *tiling, Dim name) {
    void **slot = map_slot_copying(cx->arena, &tiling->by_name, KEY_OF(name));
    if (!*slot) {
        DimTiling *dim = *slot = arena_copy(cx->arena, &untiled, sizeof untiled);
        dim->name = name;
        array_push(cx->arena, &tiling->dims, dim);
    }
    return *slot;
}

static void put_term(Infer *cx, Buffer *out, Dim tile, Message counter) {
    put_text(out, out->size ? " + " : "");
    if (tile != 1)
        put_message(out, cx, dim_is_int(tile) ? MESSAGE("{}*", tile) : MESSAGE("({})*", tile));
    put_message(out, cx, counter);
}

void tiling_find_starts(Infer *cx, Tiling *tiling) {
    array_each (each, &tiling->dims) {
        DimTiling *dim = *each;
        Buffer start = {cx->arena}, trip = {cx->arena};
        if (dim_is_known(dim->axis))
            put_term(cx, &start, dim->workgroup_tile, MESSAGE("wg{}", dim->axis));
        // Threads are numbered along axis 0, and whole waves along the others.
        if (dim_is_known(dim->axis) && dim_is_known(dim->wave_tile))
            put_term(cx, &start, dim->wave_tile,
                     dim->axis == 0 ? MESSAGE("(tid0//{})", tiling->threads_per_wave)
                                    : MESSAGE("tid{}", dim->axis));
        if (dim_is_known(dim->loop_tile))
            put_term(cx, &trip, dim->loop_tile, MESSAGE("trip_{}", dim->name));
        dim->start = buffer_str(&start);
        dim->trip = buffer_str(&trip);
    }
}

// The JSON form

// DIM_UNKNOWN unless it is an integer in the range.
static Dim integer_in(const Attr *attr, int64_t min, int64_t max) {
    bool fits = attr && attr->kind == ATTR_INT && attr->integer >= min && attr->integer <= max;
    return fits ? attr->integer : DIM_UNKNOWN;
}

// A positive integer, or an expression such as "BLOCK_M".
static Dim tile_size(Infer *cx, const Attr *attr) {
    const char *error = NULL;
    if (attr && attr->kind == ATTR_STRING)
        return dim_parse(cx->dims, attr->string, &error);
    return integer_in(attr, 1, INT64_MAX);
}

static bool read_vector_shape(Infer *cx, const Attr *attr, DimTiling *dim) {
    (void)cx;
    dim->vector_shape = integer_in(attr, 0, INT64_MAX);
    return dim_is_known(dim->vector_shape);
}

static bool read_workgroup(Infer *cx, const Attr *attr, DimTiling *dim) {
    dim->axis = integer_in(attr_item(attr, "axis"), 0, GRID_AXES - 1);
    dim->workgroup_tile = tile_size(cx, attr_item(attr, "tile"));
    return dim_is_known(dim->axis) && dim_is_known(dim->workgroup_tile);
}

static bool read_wave_tile(Infer *cx, const Attr *attr, DimTiling *dim) {
    dim->wave_tile = tile_size(cx, attr);
    return dim_is_known(dim->wave_tile);
}

static bool read_loop_tile(Infer *cx, const Attr *attr, DimTiling *dim) {
    dim->loop_tile = tile_size(cx, attr);
    return dim_is_known(dim->loop_tile);
}

typedef struct Section {
    const char *key;
    bool (*read)(Infer *cx, const Attr *attr, DimTiling *dim);
    const char *expected;
} Section;

static const Section sections[] = {
    {"vector_shapes", read_vector_shape, "an integer from 0"},
    {"workgroup", read_workgroup, "an `axis` from 0 to 4 and a positive `tile`"},
    {"wave_tile", read_wave_tile, "a positive size"},
    {"loop_tile", read_loop_tile, "a positive size"},
};

static bool read_section(Infer *cx, Tiling *tiling, const Section *section, const Attr *dict) {
    if (dict && dict->kind != ATTR_DICT)
        return invalid_op(cx, "needs `attrs.wave.{}` to be an object", section->key);
    for (int i = 0; dict && i < dict->count; i++) {
        DimTiling *dim = tiling_add(cx, tiling, wave_name(cx, dict->items[i].name));
        if (!section->read(cx, &dict->items[i], dim))
            return invalid_op(cx, "needs `attrs.wave.{}` to give `{}` {}", section->key,
                              dict->items[i].name, section->expected);
    }
    return true;
}

bool tiling_read(Infer *cx, Tiling *tiling) {
    const Attr *wave = attrs_find(cx->graph->attrs, "wave");
    if (wave && wave->kind != ATTR_DICT)
        return invalid_op(cx, "needs `attrs.wave` to be an object");
    const Attr *threads = attr_item(wave, "threads_per_wave");
    *tiling = (Tiling){threads ? integer_in(threads, 1, INT64_MAX) : 64};
    if (!dim_is_known(tiling->threads_per_wave) ||
        tiling->threads_per_wave & (tiling->threads_per_wave - 1))
        return invalid_op(cx, "needs `attrs.wave.threads_per_wave` to be a power of two");
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!read_section(cx, tiling, &sections[i], attr_item(wave, sections[i].key)))
            return false;
    tiling_find_starts(cx, tiling);
    return true;
}
