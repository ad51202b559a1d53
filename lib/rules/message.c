// Formats messages. The driver keeps them, in infer/diagnose/diagnostics.c.
#include "rules/message.h"

enum { MOST_ITEMS_SHOWN = 64 };

Argument argument_of_dim(Dim dim) {
    return (Argument){ARGUMENT_DIM, .dim = dim};
}

Argument argument_of_size(size_t size) {
    return argument_of_dim(dim_of_int((int64_t)size));
}

Argument argument_of_text(const char *text) {
    return argument_of_str(str_of(text));
}

Argument argument_of_str(Str text) {
    return (Argument){ARGUMENT_TEXT, .text = text};
}

Argument argument_of_type(const Type *type) {
    return (Argument){ARGUMENT_TYPE, .type = type};
}

Argument argument_of_list(DimList list) {
    return (Argument){ARGUMENT_LIST, .list = list};
}

Argument argument_of_shape(Shape shape) {
    return argument_of_list((DimList){shape.rank, shape.dims});
}

static void put_list(Buffer *out, DimTable *dims, DimList list) {
    put_text(out, list.count < 0 ? "[*" : "[");
    for (int i = 0; i < list.count && i < MOST_ITEMS_SHOWN; i++) {
        put_text(out, i ? ", " : "");
        put_dim(out, dims, list.at[i]);
    }
    put_text(out, list.count > MOST_ITEMS_SHOWN ? ", ...]" : "]");
}

static void put_argument(Buffer *out, const Infer *cx, const Argument *argument) {
    Buffer type = {cx->arena};
    switch (argument->kind) {
    case ARGUMENT_DIM:
        put_dim(out, cx->dims, argument->dim);
        break;
    case ARGUMENT_TEXT:
        put_printable(out, argument->text);
        break;
    case ARGUMENT_TYPE:
        put_type(&type, cx->types, argument->type);
        put_printable(out, buffer_str(&type));
        break;
    case ARGUMENT_LIST:
        put_list(out, cx->dims, argument->list);
        break;
    }
}

void put_message(Buffer *out, const Infer *cx, Message message) {
    Str format = message.arguments[0].text;
    for (int next = 1; format.size;) {
        bool is_hole = str_starts_with(format, "{}") && next < message.count;
        if (is_hole)
            put_argument(out, cx, &message.arguments[next++]);
        else
            put_char(out, format.data[0]);
        format = str_slice(format, is_hole ? 2 : 1, format.size);
    }
}
