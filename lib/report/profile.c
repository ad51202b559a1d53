#include "report/profile.h"

#include "analyses/sizes.h"
#include "dim/node.h"
#include "report/passes.h"
#include "report/text.h"

static const char *const point_names[PROFILE_POINTS] = {"min", "usual", "max"};

typedef struct Input {
    Str name;
    const Type *written, *type;
    Shape shapes[PROFILE_POINTS];
} Input;

typedef Array(Input) Inputs;

static Shape shape_at(Arena *arena, const Analysis *analysis, const Type *type,
                      const Profile *profile, int point) {
    if (!type_has_elements(type) || type->shape.rank == RANK_UNKNOWN)
        return shape_unknown();
    Shape shape = {type->shape.rank, arena_raw_array(arena, Dim, type->shape.rank)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = dim_evaluate(analysis->cx->dims, type->shape.dims[axis],
                                        profile->sizes[point], profile->symbol_count);
    return shape;
}

// All but those with a default and a fixed shape, which are weights.
static Inputs inputs_of(Arena *arena, const Analysis *analysis, const Profile *profile) {
    const Function *entry = analysis->graph->entry;
    Inputs inputs = {0};
    for (int i = 0; profile && entry && i < entry->body.inputs.count; i++) {
        const Value *value = entry->body.inputs.items[i];
        const Type *type = analysis->values[value->id].type;
        Input input = {value->name, value->written, type ? type : analysis->cx->types->unknown};
        if (value->literal && input.type->is_static)
            continue;
        for (int point = 0; point < PROFILE_POINTS; point++)
            input.shapes[point] = shape_at(arena, analysis, input.type, profile, point);
        array_push(arena, &inputs, input);
    }
    return inputs;
}

// "1x3x224x224".
static Str shape_text(Arena *arena, DimTable *dims, Shape shape) {
    Buffer text = {arena};
    put_text(&text, shape.rank == RANK_UNKNOWN ? "?" : shape.rank == 0 ? "scalar" : "");
    for (int axis = 0; axis < shape.rank; axis++) {
        put_text(&text, axis ? "x" : "");
        put_dim(&text, dims, shape.dims[axis]);
    }
    return buffer_str(&text);
}

// Text

enum { COLUMNS = 1 + PROFILE_POINTS };

static void put_shape_table(const Page *page, const Inputs *inputs) {
    Arena *arena = page->out->arena;
    Array(Str) cells = {0};
    for (int column = 0; column < COLUMNS; column++)
        array_push(arena, &cells, str_of(column ? point_names[column - 1] : "input"));
    array_each (input, inputs) {
        array_push(arena, &cells, input->name);
        for (int point = 0; point < PROFILE_POINTS; point++)
            array_push(arena, &cells,
                       shape_text(arena, page->analysis->cx->dims, input->shapes[point]));
    }
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < cells.count; i++)
        widen(&widths[i % COLUMNS], cells.items[i], WIDEST_CELL);
    put_text(page->out, page->out->size ? "\n" : "");
    for (size_t i = 0; i < cells.count; i++) {
        put_cell(page, i < COLUMNS ? STYLE_BOLD : STYLE_PLAIN, cells.items[i], widths[i % COLUMNS]);
        if (i % COLUMNS == COLUMNS - 1)
            end_line(page->out);
    }
}

void write_profile_text(Buffer *out, const Analysis *analysis, const Profile *profile,
                        bool colour) {
    if (!profile)
        return;
    const Page *page = &(Page){out, analysis, colour};
    const AcceptedSizes *sizes = accepted_sizes(analysis);
    Inputs inputs = inputs_of(out->arena, analysis, profile);
    put_pass_section(page, (PassResult){&sizes_pass, sizes});
    put_conditions(page, "requires", &sizes->others, SIZE_MAX);
    put_shape_table(page, &inputs);
    array_each (note, &profile->notes) {
        put_text(out, note == profile->notes.items ? "\nnote: " : "note: ");
        put_printable(out, *note);
        put_char(out, '\n');
    }
}

// JSON

static void record_symbols(Record *out, const Analysis *analysis, const Profile *profile) {
    record_open_list(out, "symbols");
    for (int i = 0; profile && i < profile->symbol_count; i++) {
        const Symbol *symbol = dims_symbol(analysis->cx->dims, i);
        if (symbol->origin != ORIGIN_INPUT)
            continue;
        record_open_object(out, NULL);
        record_text(out, "name", symbol->name);
        for (int point = 0; point < PROFILE_POINTS; point++)
            record_dim(out, point_names[point], profile->sizes[point][i]);
        sizes_pass.record_symbol(out, accepted_sizes(analysis), i);
        record_close(out);
    }
    record_close(out);
}

void write_profile_json(Buffer *out, const Analysis *analysis, const Profile *profile) {
    JsonRecord json;
    json_record_start(&json, out, analysis);
    Record *record = &json.record;
    put_text(out, profile ? "{\"ok\":true" : "{\"ok\":false");
    record_symbols(record, analysis, profile);
    record_open_list(record, "inputs");
    Inputs inputs = inputs_of(out->arena, analysis, profile);
    array_each (input, &inputs) {
        record_open_object(record, NULL);
        record_text(record, "name", input->name);
        for (int point = 0; point < PROFILE_POINTS; point++)
            record_shape(record, point_names[point], input->shapes[point]);
        record_close(record);
    }
    record_close(record);
    record_open_list(record, "notes");
    for (size_t i = 0; profile && i < profile->notes.count; i++)
        record_text(record, NULL, profile->notes.items[i]);
    record_close(record);
    write_diagnostics_member(out, analysis);
    put_text(out, "}\n");
}

// trtexec

// The line is pasted into a shell, and trtexec splits it at commas.
static bool is_plain_name(Str name) {
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        if (!is_letter && !(c >= '0' && c <= '9') && !(c & 0x80) && !(c && strchr("_./:%+-@", c)))
            return false;
    }
    return name.size > 0;
}

// Why trtexec cannot be told of this input, or NULL.
static const char *trtexec_problem(const Input *input) {
    if (!is_plain_name(input->name))
        return "its name would not pass through a command line";
    const Shape *shapes = input->shapes;
    if (shapes[PROFILE_MIN].rank == RANK_UNKNOWN)
        return "its shape is not known; give one with `input`";
    for (int point = 0; point < PROFILE_POINTS; point++) {
        for (int axis = 0; axis < shapes[point].rank; axis++) {
            Dim size = shapes[point].dims[axis];
            if (!dim_is_int(size) || (point && size < shapes[point - 1].dims[axis]))
                return "its sizes do not grow from the minimum to the maximum";
        }
    }
    return NULL;
}

// trtexec needs every input that the file leaves dynamic, even if an option has fixed it.
static bool is_dynamic(const Input *input) {
    return !input->type->is_static || (input->written && !input->written->is_static);
}

void write_profile_trtexec(Buffer *out, const Analysis *analysis, const Profile *profile) {
    static const char *const options[] = {"--minShapes=", " --optShapes=", " --maxShapes="};
    Inputs inputs = inputs_of(out->arena, analysis, profile);
    for (int point = 0; point < PROFILE_POINTS; point++) {
        const char *separator = options[point];
        array_each (input, &inputs) {
            if (!is_dynamic(input))
                continue;
            const char *problem = point == PROFILE_MIN ? trtexec_problem(input) : NULL;
            if (problem) {
                Buffer name = {out->arena};
                put_printable(&name, input->name);
                give_up(out->arena->budget, SHAPED_USAGE, "trtexec cannot take `%.200s`: %s",
                        buffer_str(&name).data, problem);
            }
            const char *quote = memchr(input->name.data, ':', input->name.size) ? "'" : "";
            put_str(out, arena_printf(out->arena, "%s%s%.*s%s:", separator, quote,
                                      STR_ARGS(input->name), quote));
            put_str(out, shape_text(out->arena, analysis->cx->dims, input->shapes[point]));
            separator = ",";
        }
    }
    put_text(out, out->size ? "\n" : "");
}
