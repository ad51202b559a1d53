#define _GNU_SOURCE // NOLINT: for memmem
#include "documents/json_places.h"

#include "base/json.h"

static void add_ops(ShapedBytes body, Bytes *ops);

static void add_ops_of_each(ShapedBytes bodies, Bytes *ops) {
    if (!json_is(bodies, '['))
        return;
    for (ShapedBytes body; json_next(&bodies, NULL, &body);)
        add_ops(body, ops);
}

// Checked text is nested to a bounded depth, which bounds this recursion.
static void add_ops(ShapedBytes body, Bytes *ops) {
    ShapedBytes list = json_member(body, "ops");
    bool is_list = json_is(list, '[');
    for (ShapedBytes op; is_list && json_next(&list, NULL, &op);)
        json_op_and_nested(op, ops);
    add_ops_of_each(json_member(body, "blocks"), ops);
}

void json_op_and_nested(ShapedBytes op, Bytes *ops) {
    bytes_add(ops, &op, sizeof op);
    add_ops_of_each(json_member(op, "regions"), ops);
}

void json_graph_ops(ShapedBytes graph, Bytes *ops) {
    add_ops(graph, ops);
    add_ops_of_each(json_member(graph, "functions"), ops);
}

static bool is_name(ShapedBytes value) {
    return json_is(value, '"') && value.size > 2;
}

ShapedBytes json_op_name(ShapedBytes op) {
    ShapedBytes name = json_member(op, "name"), outputs = json_member(op, "outputs");
    bool is_list = json_is(outputs, '[');
    for (ShapedBytes output; !is_name(name) && is_list && json_next(&outputs, NULL, &output);)
        name = json_is(output, '{') ? json_member(output, "name") : output;
    return is_name(name) ? name : json_member(op, "op");
}

static bool contains(ShapedBytes text, const char *part) {
    return memmem(text.data, text.size, part, strlen(part));
}

// A tokenizer's vocabulary has the words `ops` and `op` as keys too, but with numbers.
bool json_looks_like_graph(ShapedBytes text) {
    ShapedBytes value;
    if (!contains(text, "\"ops\"") || !contains(text, "\"op\""))
        return false;
    return !json_check(text, &value, &(Problem){0}) || json_is(json_member(value, "ops"), '[') ||
           json_is(json_member(value, "functions"), '[');
}
