// Small graphs in each format, and large ones.
#include "graphs.h"

#define ZLIB_CONST
#include <zlib.h>

#define LITERAL(text)                                                                              \
    { text, sizeof(text) - 1 }

const ShapedBytes json_sample =
    LITERAL("{\"inputs\":[{\"name\":\"x\",\"dtype\":\"f32\",\"shape\":[\"n\",3]}],"
            "\"ops\":[{\"op\":\"onnx.Relu\",\"inputs\":[\"x\"],\"outputs\":[\"y\"]}],"
            "\"outputs\":[\"y\"]}");

const ShapedBytes onnx_sample =
    LITERAL("\010\010\072\054\012\014\012\001x\022\001y\042\004Relu\022\001gZ"
            "\024\012\001x\022\017\012\015\010\001\022\011\012\003\022\001n\012\002\010\003b"
            "\003\012\001yB\004\012\000\020\021");

const ShapedBytes mlir_sample =
    LITERAL("func.func @main(%arg0: tensor<?x3xf32>) -> tensor<?x3xf32> {\n"
            "  %y = \"stablehlo.abs\"(%arg0) : (tensor<?x3xf32>) -> tensor<?x3xf32>\n"
            "  return %y : tensor<?x3xf32>\n"
            "}\n");

const ShapedBytes broken_json_sample =
    LITERAL("{\"inputs\":[{\"name\":\"a\",\"dtype\":\"f32\",\"shape\":[2]},"
            "{\"name\":\"b\",\"dtype\":\"f32\",\"shape\":[3]}],"
            "\"ops\":[{\"op\":\"onnx.Add\",\"inputs\":[\"a\",\"b\"],\"outputs\":[\"y\"]}],"
            "\"outputs\":[\"y\"]}");

const ShapedBytes broken_mlir_sample =
    LITERAL("func.func @main(%a: tensor<2xf32>, %b: tensor<3xf32>) -> tensor<2xf32> {\n"
            "  %y = \"stablehlo.add\"(%a, %b) : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>\n"
            "  return %y : tensor<2xf32>\n"
            "}\n");

// onnx_sample with its graph last, and more fields in that. `zeros` bytes follow `fields`.
static ShapedBytes onnx_sample_and(const char *fields, size_t zeros) {
    enum { GRAPH_START = 4, GRAPH_SIZE = 44 };
    Bytes out = {0};
    bytes_add(&out, onnx_sample.data, 2);
    bytes_add_view(&out, view_from(onnx_sample, GRAPH_START + GRAPH_SIZE));
    bytes_add_text(&out, "\072");
    for (size_t size = GRAPH_SIZE + strlen(fields) + zeros; size; size >>= 7)
        bytes_add(&out, &(char){(char)((size & 127) | (size > 127) << 7)}, 1);
    bytes_add(&out, onnx_sample.data + GRAPH_START, GRAPH_SIZE);
    bytes_add_text(&out, fields);
    memset(bytes_reserve(&out, zeros), 0, zeros);
    out.size += zeros;
    return keep(&out);
}

ShapedBytes onnx_with_external_data(void) {
    return onnx_sample_and(
        "\052\035\010\004\020\001\102\001w\152\022\012\010location\022\006m.data\160\001", 0);
}

ShapedBytes heavy_onnx(void) {
    return onnx_sample_and(
        "\052\217\200\200\004\010\200\200\200\004\020\002\102\001w\112\200\200\200\004", 8 << 20);
}

ShapedBytes chain_graph(int ops) {
    Bytes out = {0};
    bytes_add_text(&out, "{\"inputs\":[{\"name\":\"v0\",\"dtype\":\"f32\",\"shape\":[\"n\",3]}],"
                         "\"ops\":[");
    for (int i = 0; i < ops; i++)
        bytes_add_format(&out,
                         "%s{\"op\":\"onnx.Relu\",\"inputs\":[\"v%d\"],\"outputs\":[\"v%d\"]}",
                         i ? "," : "", i, i + 1);
    bytes_add_format(&out, "],\"outputs\":[\"v%d\"]}", ops);
    return keep(&out);
}

ShapedBytes padded(ShapedBytes graph, size_t size) {
    Bytes out = {0};
    memset(bytes_reserve(&out, size), ' ', size);
    bytes_add_view(&out, graph);
    out.size = size;
    return keep(&out);
}

ShapedBytes gzipped(ShapedBytes bytes) {
    z_stream stream = {.next_in = (const Bytef *)bytes.data, .avail_in = (uInt)bytes.size};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    Bytes out = {0};
    stream.avail_out = (uInt)deflateBound(&stream, bytes.size);
    stream.next_out = (Bytef *)bytes_reserve(&out, stream.avail_out);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    out.size = stream.total_out;
    deflateEnd(&stream);
    return keep(&out);
}

const char *answer_to(ShapedBytes graph, ShapedFormat format, const char *bind) {
    Shaped *shaped = shaped_new(NULL);
    ShapedOptions options = {&(ShapedOption){"bind", bind}, bind != NULL};
    ShapedBytes answer;
    assert_int_equal(shaped_analyze(shaped, &(ShapedSource){graph, format}, &options), SHAPED_OK);
    assert_int_equal(shaped_write_answer(shaped, &answer), SHAPED_OK);
    const char *copy = text("%.*s", (int)answer.size, answer.data);
    shaped_free(shaped);
    return copy;
}
