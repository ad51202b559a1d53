// The names and comments that the emitters of shape programs share.
#include "shape_program/program.h"

Str unique_identifier(Arena *arena, Map *taken, Str name) {
    Buffer text = {arena};
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        bool is_digit = c >= '0' && c <= '9', is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        if (is_digit && text.size == 0)
            put_char(&text, 'v');
        if (is_digit || is_letter)
            put_char(&text, c);
        else if (text.size && text.data[text.size - 1] != '_')
            put_char(&text, '_');
    }
    put_text(&text, text.size ? "" : "v");
    Str base = buffer_str(&text), identifier = base;
    int *repeats = map_get(taken, base);
    while (repeats && map_get(taken, identifier))
        identifier = arena_printf(arena, "%.*s_%d", STR_ARGS(base), ++*repeats + 1);
    *map_slot(arena, taken, identifier) = arena_new(arena, int);
    return identifier;
}

// A C comment must not end in a backslash or hold a trigraph, so each line ends in a full stop,
// and question marks are kept apart.
static void put_line(Buffer *out, const char *prefix, Str text) {
    put_text(out, prefix);
    size_t begin = 0;
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i] == '?' && text.data[i - 1] == '?') {
            put_printable(out, str_slice(text, begin, i));
            put_char(out, ' ');
            begin = i;
        }
    }
    put_printable(out, str_slice(text, begin, text.size));
    put_text(out, ".\n");
}

void put_program_summary(Buffer *out, const ShapeProgram *program, const char *prefix) {
    Arena *arena = out->arena;
    array_each (result, &program->results) {
        Buffer line = {arena};
        put_str(&line, result->name);
        put_text(&line, " is ");
        put_type(&line, program->graph->types, result->type);
        put_line(out, prefix, buffer_str(&line));
    }
    array_each (note, &program->notes) {
        put_line(out, prefix, arena_printf(arena, "Note: %.*s", STR_ARGS(*note)));
    }
    array_each (check, &program->checks) {
        if (check->step < 0 || !program->is_used[check->step])
            put_line(
                out, prefix,
                arena_printf(arena, "Required, and not checked here: %.*s", STR_ARGS(check->text)));
    }
}
