#include "documents/json_places.h"

#include "rpc/json.h"

#include <stdlib.h>

static ShapedBytes member_named(ShapedBytes object, ShapedBytes name) {
    if (!json_is(object, '{'))
        return (ShapedBytes){0};
    for (ShapedBytes key, value; json_next(&object, &key, &value);) {
        if (key.size == name.size && memcmp(key.data, name.data, key.size) == 0)
            return value;
    }
    return (ShapedBytes){0};
}

static ShapedBytes item_at(ShapedBytes array, size_t index) {
    if (!json_is(array, '['))
        return (ShapedBytes){0};
    for (ShapedBytes item; json_next(&array, NULL, &item);) {
        if (index-- == 0)
            return item;
    }
    return (ShapedBytes){0};
}

static void add_ops(ShapedBytes body, Bytes *ops);

static void add_ops_of_each(ShapedBytes bodies, Bytes *ops) {
    if (!json_is(bodies, '['))
        return;
    for (ShapedBytes body; json_next(&bodies, NULL, &body);)
        add_ops(body, ops);
}

// The checked text is nested to a bounded depth, and so is this.
static void add_ops(ShapedBytes body, Bytes *ops) {
    ShapedBytes list = json_member(body, "ops");
    bool is_list = json_is(list, '[');
    for (ShapedBytes op; is_list && json_next(&list, NULL, &op);) {
        bytes_add(ops, &op, sizeof op);
        add_ops_of_each(json_member(op, "regions"), ops);
    }
    add_ops_of_each(json_member(body, "blocks"), ops);
}

void json_graph_ops(ShapedBytes text, Bytes *ops) {
    if (!json_check(text, &text, &(Problem){0}))
        return;
    add_ops(text, ops);
    add_ops_of_each(json_member(text, "functions"), ops);
}

ShapedBytes json_at_path(ShapedBytes text, ShapedBytes path) {
    if (!json_check(text, &text, &(Problem){0}))
        return (ShapedBytes){0};
    while (path.size) {
        ShapedBytes indices = view_cut(&path, '.');
        ShapedBytes part = member_named(text, view_cut(&indices, '['));
        while (part.data) {
            text = part;
            if (!indices.size)
                break;
            part = item_at(text, strtoul(view_cut(&indices, '[').data, NULL, 10));
        }
        if (!part.data)
            break;
    }
    return text;
}

static bool is_name(ShapedBytes value) {
    return json_is(value, '"') && value.size > 2;
}

static ShapedBytes label_of(ShapedBytes op) {
    ShapedBytes name = json_member(op, "name"), outputs = json_member(op, "outputs");
    bool is_list = json_is(outputs, '[');
    for (ShapedBytes output; !is_name(name) && is_list && json_next(&outputs, NULL, &output);)
        name = json_is(output, '{') ? json_member(output, "name") : output;
    return is_name(name) ? name : json_member(op, "op");
}

bool json_op_is_named(ShapedBytes op, ShapedBytes name) {
    ShapedBytes label = label_of(op);
    Bytes own = {0}, wanted = {0};
    bool is_same = json_is(label, '"') && json_add_string(&own, label) &&
                   json_add_string(&wanted, name) &&
                   view_is(bytes_view(&own), bytes_string(&wanted));
    bytes_free(&own);
    bytes_free(&wanted);
    return is_same;
}
