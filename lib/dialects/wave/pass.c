// The `thread_shapes` pass: chooses the form of Wave, and shows what either found.
#include "infer/pass.h"

#include "dialects/wave/index.h"
#include "dialects/wave/wave.h"

Str offset_sum(ThreadShapes *shapes, Str a, Str b) {
    if (!a.size || !b.size)
        return a.size ? a : b;
    Arena *arena = shapes->cx->arena;
    Str terms[] = {a, b};
    void **slot = map_slot_copying(arena, &shapes->offsets, KEY_OF(terms));
    if (!*slot)
        *slot = arena_copy(arena, (Str[]){format_text(shapes->cx, "{} + {}", a, b)}, sizeof(Str));
    return *(Str *)*slot;
}

void set_index(ThreadShapes *shapes, const Value *value, Shape names, const Sequence *sequences) {
    Arena *arena = shapes->cx->arena;
    struct {
        Dim name;
        Sequence sequence;
    } key[MAX_RANK];
    for (int axis = 0; axis < names.rank; axis++) {
        key[axis].name = names.dims[axis];
        key[axis].sequence = sequences[axis];
    }
    size_t rank = (size_t)names.rank;
    void **slot = map_slot_copying(arena, &shapes->indices, (Str){(char *)key, rank * sizeof *key});
    if (!*slot) {
        Index index = {names, arena_copy(arena, sequences, rank * sizeof *sequences)};
        *slot = arena_copy(arena, &index, sizeof index);
    }
    shapes->holdings[value->id].index = *slot;
}

static const void *find_thread_shapes(Infer *cx) {
    ThreadShapes *shapes = arena_new(cx->arena, ThreadShapes);
    shapes->cx = cx;
    shapes->holdings = arena_array(cx->arena, Holding, cx->graph->value_count);
    (is_in_wave_dialect(cx->graph) ? analyze_dialect_kernels : analyze_json_kernel)(shapes);
    return shapes;
}

// For programs

static const char *dimension_name(Record *out, DimTable *dims, Dim name) {
    Buffer text = {out->arena};
    put_dim(&text, dims, name);
    return buffer_str(&text).data;
}

static void record_offset(Record *out, Str offset) {
    int64_t number = 0;
    size_t digits = 0;
    while (digits < offset.size && digits < 15 && offset.data[digits] >= '0' &&
           offset.data[digits] <= '9')
        number = 10 * number + (offset.data[digits++] - '0');
    if (digits == offset.size)
        record_int(out, "offset", number);
    else if (str_is(offset, "?"))
        record_null(out, "offset");
    else
        record_text(out, "offset", offset);
}

static void record_index(Record *out, DimTable *dims, const Index *index) {
    if (record_open_shared(out, "thread_shape", &index->names)) {
        for (int axis = 0; axis < index->names.rank; axis++)
            record_int(out, dimension_name(out, dims, index->names.dims[axis]),
                       index->sequences[axis].size);
        record_close(out);
    }
    if (!record_open_shared(out, "index", &index->sequences))
        return;
    for (int axis = 0; axis < index->names.rank; axis++) {
        record_open_object(out, dimension_name(out, dims, index->names.dims[axis]));
        record_offset(out, index->sequences[axis].offset);
        record_int(out, "size", index->sequences[axis].size);
        record_dim(out, "stride", index->sequences[axis].stride);
        record_close(out);
    }
    record_close(out);
}

static void record_value(Record *out, const void *result, const Value *value) {
    const ThreadShapes *shapes = result;
    const Holding *holding = &shapes->holdings[value->id];
    if (holding->index)
        record_index(out, shapes->cx->dims, holding->index);
    else if (holding->is_refused)
        record_null(out, "thread_shape");
    if (holding->elements)
        record_int(out, "elements_per_thread", holding->elements);
}

static void record_broadcasts(Record *out, const void *result) {
    const ThreadShapes *shapes = result;
    record_open_list(out, "broadcasts");
    array_each (broadcast, &shapes->broadcasts) {
        record_open_object(out, NULL);
        record_text(out, "op", op_label(broadcast->op));
        record_int(out, "operand", broadcast->operand);
        record_text(out, "dim", str_of(dimension_name(out, shapes->cx->dims, broadcast->along)));
        record_int(out, "size", broadcast->size);
        record_close(out);
    }
    record_close(out);
}

// For people

void put_thread_shape(Buffer *out, DimTable *dims, Index index) {
    put_char(out, '{');
    for (int axis = 0; axis < index.names.rank; axis++) {
        put_text(out, axis ? ", " : "");
        put_dim(out, dims, index.names.dims[axis]);
        put_text(out, ": ");
        put_int(out, index.sequences[axis].size);
    }
    put_char(out, '}');
}

static Str offset_text(Sequence sequence) {
    return sequence.offset.size ? sequence.offset : str_of("0");
}

static void remark_on_value(Buffer *out, const void *result, const Value *value) {
    const ThreadShapes *shapes = result;
    const Holding *holding = &shapes->holdings[value->id];
    const Index *index = holding->index;
    if (holding->elements)
        put_message(out, shapes->cx, MESSAGE("elements per thread {}\n", holding->elements));
    if (!index)
        return;
    put_text(out, "thread shape ");
    put_thread_shape(out, shapes->cx->dims, *index);
    put_char(out, '\n');
    for (int axis = 0; axis < index->names.rank; axis++)
        put_message(out, shapes->cx,
                    MESSAGE("{} from {}, stride {}\n", index->names.dims[axis],
                            offset_text(index->sequences[axis]), index->sequences[axis].stride));
}

// `{M: 4 from 4*(lane//16), N: 1 from lane % 16}`: the thread shape and the offsets in one.
static void put_hint(Buffer *out, const void *result, const Value *value) {
    const ThreadShapes *shapes = result;
    const Index *index = shapes->holdings[value->id].index;
    if (!index || index->names.rank == 0)
        return;
    for (int axis = 0; axis < index->names.rank; axis++)
        put_message(out, shapes->cx,
                    MESSAGE("{}{}: {} from {}", axis ? ", " : "{", index->names.dims[axis],
                            index->sequences[axis].size, offset_text(index->sequences[axis])));
    put_char(out, '}');
}

static void put_broadcasts(Buffer *out, const void *result) {
    const ThreadShapes *shapes = result;
    array_each (broadcast, &shapes->broadcasts) {
        put_message(out, shapes->cx,
                    MESSAGE("`{}` broadcasts `{}` to {} along {}\n", op_label(broadcast->op),
                            broadcast->op->inputs.items[broadcast->operand]->name, broadcast->size,
                            broadcast->along));
    }
}

const Pass thread_shapes_pass = {
    "thread_shapes",
    "wave",
    find_thread_shapes,
    .record_value = record_value,
    .record_answer = record_broadcasts,
    .remark_on_value = remark_on_value,
    .heading = "broadcasts",
    .put_section = put_broadcasts,
    .put_hint = put_hint,
};
