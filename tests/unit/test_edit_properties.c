// In each format: a graph without edits prints as its source, and one with random edits prints as
// a file that reads back as the same graph.
#include "formats/json/print_value.h"
#include "formats/onnx/proto.h"
#include "printing.h"

#include <glob.h>
#include <stdlib.h>

// Describing a graph. A use names its definition by number, so a name that resolves to the wrong
// value shows.

typedef struct Describer {
    const Graph *graph;
    Buffer text;
    int *numbers, count;
} Describer;

static void describe_definitions(Describer *describer, Values values) {
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (!value)
            continue;
        describer->numbers[value->id] = ++describer->count;
        put_char(&describer->text, ' ');
        put_str(&describer->text, value->name);
        if (value->literal)
            put_tensor_members(&describer->text, describer->graph->types, value->literal);
        else if (value->written)
            put_type_members(&describer->text, describer->graph->types, value->written);
    }
}

static void describe_uses(Describer *describer, Values values) {
    for (int i = 0; i < values.count; i++) {
        put_text(&describer->text, " #");
        put_int(&describer->text, values.items[i] ? describer->numbers[values.items[i]->id] : 0);
    }
    put_char(&describer->text, '\n');
}

static int compare_names(const void *a, const void *b) {
    return str_compare((*(Value *const *)a)->name, (*(Value *const *)b)->name);
}

static int compare_attrs(const void *a, const void *b) {
    return str_compare(((const Attr *)a)->name, ((const Attr *)b)->name);
}

static void *sorted(Arena *arena, const void *items, int count, size_t size,
                    int (*compare)(const void *, const void *)) {
    void *copy = arena_copy(arena, items, (size_t)count * size);
    qsort(copy, (size_t)count, size, compare);
    return copy;
}

static void describe_region(Describer *describer, const Region *region) {
    Arena *arena = describer->text.arena;
    for (const Region *block = region; block; block = block->next_block) {
        Values constants = block->constants;
        constants.items =
            sorted(arena, constants.items, constants.count, sizeof(Value *), compare_names);
        describe_definitions(describer, block->inputs);
        describe_definitions(describer, constants);
        put_text(&describer->text, " {\n");
        region_each_op (op, block) {
            Attrs attrs = {
                sorted(arena, op->attrs.items, op->attrs.count, sizeof(Attr), compare_attrs),
                op->attrs.count};
            put_str(&describer->text, op->kind->name);
            put_str(&describer->text, op->name);
            put_attrs_object(&describer->text, describer->graph->types, attrs);
            describe_uses(describer, op->inputs);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                describe_region(describer, inner);
            describe_definitions(describer, op->outputs);
            put_char(&describer->text, '\n');
        }
        put_char(&describer->text, '}');
        describe_uses(describer, block->outputs);
    }
}

static const char *description_of(const Graph *graph) {
    Describer describer = {
        graph, {graph->arena}, arena_array(graph->arena, int, graph->value_count)};
    array_each (function, &graph->functions) {
        describe_region(&describer, &(*function)->body);
    }
    return buffer_str(&describer.text).data;
}

// Random edits. They keep definitions before uses, and care nothing for what the graph computes.

typedef struct Mutator {
    Graph *graph;
    Editor *editor;
    uint64_t seed;
    bool is_mlir;
    Array(const Op *) ops;
    Array(Value *) visible; // at the op that is being edited
} Mutator;

static size_t pick(Mutator *mutator, size_t count) {
    return (size_t)random_between(&mutator->seed, 0, (int64_t)count - 1);
}

static void list_op(void *argument, const Op *op) {
    Mutator *mutator = argument;
    if (!mutator->is_mlir || op->places || op_changes(mutator->graph, op)->is_displaced)
        array_push(mutator->graph->arena, &mutator->ops, op);
}

static void see(Mutator *mutator, Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && (values.items[i]->written || !mutator->is_mlir))
            array_push(mutator->graph->arena, &mutator->visible, values.items[i]);
}

static void list_visible(Mutator *mutator, const Op *op) {
    mutator->visible.count = 0;
    for (const Region *block; op; op = owner_of_block(mutator->editor, block)) {
        block = before_op(mutator->editor, op).block;
        see(mutator, block->inputs);
        see(mutator, block->constants);
        for (const Op *earlier = block->first; earlier != op; earlier = earlier->next)
            see(mutator, earlier->outputs);
    }
}

static bool are_visible(const Mutator *mutator, Values values) {
    int found = 0;
    for (int i = 0; i < values.count; i++) {
        array_each (value, &mutator->visible) {
            found += *value == values.items[i];
        }
    }
    return found == values.count;
}

// MLIR's pretty forms may write one type for several values, so there the type stays.
static Value *stand_in_for(Mutator *mutator, const Value *old) {
    for (size_t tries = old && mutator->visible.count ? 8 : 0; tries > 0; tries--) {
        Value *value = mutator->visible.items[pick(mutator, mutator->visible.count)];
        if (!mutator->is_mlir || value->written == old->written)
            return value;
    }
    return NULL;
}

static const Type *random_type(Mutator *mutator) {
    Dim size = (Dim)pick(mutator, 3) + 1;
    return type_tensor(mutator->graph->types, DTYPE_I64, SHAPE(size, 2));
}

static const Tensor *random_tensor(Mutator *mutator) {
    int64_t elements[] = {-1, 300, (int64_t)pick(mutator, 9), INT64_MAX, 0, 5};
    return edit_int_tensor(mutator->editor, random_type(mutator), elements);
}

static void set_random_attr(Mutator *mutator, const Op *op) {
    static const int64_t ints[] = {2, -1};
    Attr attrs[] = {{str_of("axis"), ATTR_INT, .integer = (int64_t)pick(mutator, 500) - 2},
                    {str_of("perm"), ATTR_INTS, 2, .ints = ints},
                    {str_of("alpha"), ATTR_FLOAT, .real = 0.375},
                    {str_of("label"), ATTR_STRING, .string = str_of("a \"b\"\n")},
                    {str_of("table"), ATTR_TENSOR, .tensor = random_tensor(mutator)}};
    edit_set_attr(mutator->editor, op, attrs[pick(mutator, COUNT_OF(attrs))], NULL);
}

static bool is_unused(Mutator *mutator, Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] && first_use(mutator->editor, values.items[i]))
            return false;
    return true;
}

static void insert_before(Mutator *mutator, const Op *op) {
    Values inputs = {mutator->visible.items, mutator->visible.count > 1 ? 2 : 0};
    Op *made =
        edit_insert_op(mutator->editor, before_op(mutator->editor, op), "test.made", inputs, 2);
    for (int i = 0; i < 2; i++)
        edit_set_type(mutator->editor, made->outputs.items[i], random_type(mutator));
    set_random_attr(mutator, made);
}

// To just before its neighbour or the op that holds it.
static void move_up(Mutator *mutator, const Op *op) {
    Editor *editor = mutator->editor;
    const Op *target = pick(mutator, 2) ? previous_op(editor, op)
                                        : owner_of_block(editor, before_op(editor, op).block);
    list_visible(mutator, target);
    bool is_listed =
        !is_unused(mutator, op->outputs) && !mutator->is_mlir && target != previous_op(editor, op);
    for (int i = 0; is_listed && i < op->outputs.count; i++)
        for (const UseLink *use = op->outputs.items[i] ? first_use(editor, op->outputs.items[i])
                                                       : NULL;
             use; use = use->next)
            target = use->op ? target : NULL; // a subgraph's output is declared there
    if (target && !op->regions && are_visible(mutator, op->inputs))
        edit_move_op(editor, op, before_op(editor, target));
}

static void inline_branch(Mutator *mutator, const Op *op) {
    Editor *editor = mutator->editor;
    if (!op->regions || op->regions->inputs.count || op->regions->next_block ||
        op->regions->outputs.count != op->outputs.count)
        return;
    Values values = edit_inline_region(editor, before_op(editor, op), op->regions, (Values){0});
    edit_bypass_op(editor, op, values, "onnx.Identity");
}

static void edit_constants(Mutator *mutator, const Op *op) {
    const Region *block = before_op(mutator->editor, op).block;
    if (block->constants.count && is_unused(mutator, (Values){block->constants.items, 1}))
        edit_drop_constant(mutator->editor, block->constants.items[0]);
    else if (block == &mutator->graph->entry->body || owner_of_block(mutator->editor, block))
        edit_add_constant(mutator->editor, block, str_of("t"), random_tensor(mutator));
}

static void edit_result(Mutator *mutator, const Op *op, const Value *result) {
    Value *other = stand_in_for(mutator, result);
    bool is_output = false;
    for (const UseLink *use = first_use(mutator->editor, result); use; use = use->next)
        is_output |= !use->op;
    size_t choice = pick(mutator, 4);
    if (choice == 0 && other && (!is_output || other->op))
        edit_replace_uses(mutator->editor, result, other);
    else if (choice == 1 && !is_output)
        edit_rename(mutator->editor, result, str_of("t"));
    else if (choice == 2 && !mutator->is_mlir)
        edit_set_type(mutator->editor, result, random_type(mutator));
    else if (choice == 3 && !op->regions && are_visible(mutator, op->inputs) && result->written)
        edit_copy_op(mutator->editor, before_op(mutator->editor, op), op, op->inputs);
}

static void edit_once(Mutator *mutator) {
    mutator->ops.count = 0;
    graph_each_op(mutator->graph, list_op, mutator);
    if (mutator->ops.count == 0)
        return;
    Editor *editor = mutator->editor;
    const Op *op = mutator->ops.items[pick(mutator, mutator->ops.count)];
    bool may_go = op->outputs.count > 0 && op->outputs.items[0];
    list_visible(mutator, op);
    int operand = op->inputs.count ? (int)pick(mutator, (size_t)op->inputs.count) : -1;
    Value *other = operand < 0 ? NULL : stand_in_for(mutator, op->inputs.items[operand]);
    size_t choice = pick(mutator, 11);
    if (choice == 0)
        insert_before(mutator, op);
    else if (choice == 1 && other)
        edit_set_operand(editor, op, operand, other);
    else if (choice == 2 && may_go && is_unused(mutator, op->outputs))
        edit_erase_op(editor, op);
    else if (choice == 3 && may_go)
        move_up(mutator, op);
    else if (choice == 4 && may_go)
        inline_branch(mutator, op);
    else if (choice == 5 && !mutator->is_mlir)
        edit_constants(mutator, op);
    else if (choice == 6 && !op->places)
        set_random_attr(mutator, op);
    else if (choice == 7 && may_go && !op->regions && are_visible(mutator, op->inputs) &&
             op->outputs.count == 1 && op->outputs.items[0]->name.size &&
             op->outputs.items[0]->written)
        edit_replace_op(editor, op, "test.heir", op->inputs);
    else if (choice > 7 && may_go)
        edit_result(mutator, op, op->outputs.items[0]);
}

static void edit_randomly(Shaped *shaped, void *seed) {
    Graph *graph = shaped->graph;
    Mutator mutator = {graph, editor_of(graph), *(uint64_t *)seed,
                       graph->format == SHAPED_FORMAT_MLIR};
    for (size_t left = 1 + pick(&mutator, 40); left > 0; left--)
        edit_once(&mutator);
}

static void check_edits(ShapedFormat format, Str source, uint64_t rounds) {
    Shaped *shaped = shaped_new(NULL), *again = shaped_new(NULL);
    for (uint64_t seed = 1; seed <= rounds; seed++) {
        Graph *graph = read_graph_from(shaped, format, source);
        const char *original = description_of(graph);
        assert_true(str_equal(printed(graph), source));
        assert_int_equal(session_run(shaped, NEEDS_GRAPH, edit_randomly, &seed), SHAPED_OK);
        Str text = printed(graph);
        const Graph *read = read_graph_from(again, format, text);
        if (strcmp(description_of(read), description_of(graph)) != 0 ||
            read->diagnostics.count > graph->diagnostics.count)
            fail_msg("seed %d gives\n%.*s\nwhich reads as\n%s\nand not\n%s", (int)seed,
                     STR_ARGS(text), description_of(read), description_of(graph));
        edit_undo_all(graph);
        assert_string_equal(description_of(graph), original);
        assert_true(str_equal(printed(graph), source));
    }
    shaped_free(shaped);
    shaped_free(again);
}

// Sources. Their branches reuse names, and each has something that the reader skips.

static void put_node(Buffer *out, const char *type, const char *input, const char *output) {
    size_t node = begin_message(out, GRAPH_NODE);
    put_bytes_field(out, NODE_INPUT, str_of(input));
    put_bytes_field(out, NODE_OUTPUT, str_of(output));
    put_bytes_field(out, NODE_NAME, str_of(type));
    put_bytes_field(out, NODE_OP_TYPE, str_of(type));
    put_bytes_field(out, BYTES(6), str_of("a doc string"));
    end_message(out, node);
}

static void put_named(Buffer *out, uint32_t tag, const char *name) {
    size_t message = begin_message(out, tag);
    bool is_tensor = tag == GRAPH_INITIALIZER;
    put_bytes_field(out, is_tensor ? TENSOR_NAME : VALUE_NAME, str_of(name));
    if (is_tensor) {
        put_number_field(out, TENSOR_ELEMENT, 7);
        put_number_field(out, TENSOR_INT64_DATA, (int64_t)out->size);
    }
    put_number_field(out, VARINT(99), 1);
    end_message(out, message);
}

static void put_branches(Buffer *out, const char *output, int depth) {
    size_t node = begin_message(out, GRAPH_NODE);
    put_bytes_field(out, NODE_INPUT, str_of("x"));
    put_bytes_field(out, NODE_OUTPUT, str_of(output));
    put_bytes_field(out, NODE_OP_TYPE, str_of("If"));
    for (int i = 0; i < 2; i++) {
        size_t attribute = begin_message(out, NODE_ATTRIBUTE);
        put_bytes_field(out, ATTRIBUTE_NAME, str_of(i ? "then_branch" : "else_branch"));
        size_t graph = begin_message(out, ATTRIBUTE_GRAPH);
        put_node(out, "Neg", "w", "t");
        if (depth)
            put_branches(out, "inner", depth - 1);
        put_node(out, "Abs", "a", "u");
        put_node(out, "Exp", depth ? "inner" : "t", "y");
        put_named(out, GRAPH_INITIALIZER, "w");
        put_named(out, GRAPH_OUTPUT, "y");
        end_message(out, graph);
        end_message(out, attribute);
    }
    end_message(out, node);
}

// The graph is written in two parts, which protobuf merges.
TEST(onnx) {
    Shaped *holder = shaped_new(NULL);
    Buffer out = {&holder->arena};
    size_t graph = begin_message(&out, MODEL_GRAPH);
    put_node(&out, "Relu", "x", "a");
    put_branches(&out, "t", 1);
    put_named(&out, GRAPH_INPUT, "x");
    end_message(&out, graph);
    put_bytes_field(&out, MODEL_DOC_STRING, str_of("between"));
    graph = begin_message(&out, MODEL_GRAPH);
    put_node(&out, "Neg", "w", "u");
    put_branches(&out, "y", 0);
    put_named(&out, GRAPH_INITIALIZER, "w");
    put_named(&out, GRAPH_VALUE_INFO, "a");
    put_named(&out, GRAPH_OUTPUT, "y");
    put_named(&out, GRAPH_OUTPUT, "t");
    end_message(&out, graph);
    check_edits(SHAPED_FORMAT_ONNX, buffer_str(&out), 300);
    shaped_free(holder);
}

// clang-format off
#define BRANCH(ops) \
    "{\"constants\": [{\"name\": \"w\", \"dtype\": \"i64\", \"shape\": [], \"value\": 4}], \"ops\": [\n" \
    "  {\"op\": \"onnx.Neg\", \"name\": \"n\", \"inputs\": [\"w\"], \"outputs\": [\"t\"], \"doc\": \"kept\"}," ops "\n" \
    "  {\"op\": \"onnx.Add\", \"inputs\": [\"a\", \"t\"], \"outputs\": [{\"name\": \"y\"}]}\n], \"outputs\": [\"y\"]}"
#define IF(output, ops) \
    "{\"op\": \"onnx.If\", \"inputs\": [\"x\"], \"regions\": [" BRANCH(ops) ", " BRANCH("") "], \"outputs\": [\"" output "\"]}"

TEST(json) {
    check_edits(SHAPED_FORMAT_JSON, str_of(
        "\xEF\xBB\xBF{\"inputs\": [\"x\"], \"ops\": [\r\n"
        "{\"op\": \"onnx.Clip\", \"inputs\": [\"x\", null, \"x\"], \"outputs\": [\"a\"], \"attrs\": {\"axis\": 1}},\n"
        IF("t", IF("inner", "") ",") ", " IF("y", "") "], \"outputs\": [\"y\", \"t\"]}\n"), 300);
}

#define T "tensor<?x2xi64>"

TEST(mlir) {
    check_edits(SHAPED_FORMAT_MLIR, str_of(
        "module {\nfunc.func @main(%x: " T ", %p: i1, %c: tensor<i1>) -> " T " {\n"
        "  %0 = stablehlo.abs %x : " T " loc(\"a\") // a comment\n"
        "  %1:2 = scf.if %p -> (" T ", " T ") {\r\n"
        "    %4 = stablehlo.add %0, %x : " T "\r\n"
        "    %5 = \"stablehlo.negate\"(%4) {a = 1 : i32} : (" T ") -> " T "\n"
        "    scf.yield %4, %5 : " T ", " T "\n  } else { scf.yield %x, %0 : " T ", " T " }\n"
        "  scf.if %p {\n    %4 = stablehlo.abs %1#0 : " T "\n  }\n"
        "  %2 = stablehlo.while(%i = %1#1) : " T "\n"
        "  cond {\n    %5 = stablehlo.abs %x : " T "\n    stablehlo.return %c : tensor<i1>\n  } do {\n"
        "    %5 = stablehlo.abs %0 : " T "\n    %6 = stablehlo.add %5, %i : " T "\n"
        "    stablehlo.return %6 : " T "\n  }\n"
        "  %5 = stablehlo.add %2, %1#0 : " T "\n  return %5 : " T "\n}\n}"), 300);
}
// clang-format on

TEST(the_examples) {
    Shaped *holder = shaped_new(NULL), *shaped = shaped_new(NULL);
    glob_t found;
    assert_int_equal(glob(PROJECT_ROOT "/examples/*.*", 0, NULL, &found), 0);
    size_t graphs = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Str path = str_of(found.gl_pathv[i]), source = file_bytes(&holder->arena, path.data);
        ShapedFormat format =
            str_ends_with(path, ".json") ? SHAPED_FORMAT_JSON : SHAPED_FORMAT_MLIR;
        if (shaped_read(shaped, &(ShapedSource){{source.data, source.size}, format}) != SHAPED_OK)
            continue; // a file of rules
        assert_true(str_equal(printed(shaped->graph), source));
        graphs++;
    }
    assert_true(graphs >= 10);
    globfree(&found);
    shaped_free(holder);
    shaped_free(shaped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(onnx),
        cmocka_unit_test(json),
        cmocka_unit_test(mlir),
        cmocka_unit_test(the_examples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
