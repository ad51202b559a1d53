// Prints the tensors and attributes that an edit made or moved.
#include "formats/onnx/dtype.h"
#include "formats/onnx/printer.h"

#include <math.h>

static _Noreturn void refuse(const OnnxPrinter *printer, const char *what) {
    give_up(printer->wire.budget, SHAPED_USAGE, "ONNX cannot hold %s", what);
}

static uint32_t single_bits(double real) {
    uint32_t bits;
    memcpy(&bits, &(float){(float)real}, sizeof bits);
    return bits;
}

// `real` is a number that the type holds exactly.
static uint64_t half_bits(double real) {
    uint64_t sign = signbit(real) ? 0x8000 : 0;
    if (!isfinite(real))
        return sign | (isnan(real) ? 0x7E00 : 0x7C00);
    if (fabs(real) < 0x1p-14)
        return sign | (uint64_t)ldexp(fabs(real), 24);
    int exponent;
    uint64_t mantissa = (uint64_t)ldexp(frexp(fabs(real), &exponent), 11);
    return sign | (((uint64_t)(exponent + 13) << 10) + mantissa);
}

static uint64_t element_bits(const OnnxPrinter *printer, const Tensor *tensor, int64_t index) {
    DType dtype = tensor->type->dtype;
    int64_t integer;
    double real;
    if (tensor_int(printer->graph->types, tensor, index, &integer))
        return (uint64_t)integer;
    if (!tensor_float(tensor, index, &real))
        refuse(printer, "a new tensor without elements");
    if (dtype == DTYPE_F32 || dtype == DTYPE_BF16)
        return single_bits(real) >> (dtype == DTYPE_BF16 ? 16 : 0);
    if (dtype == DTYPE_F16)
        return half_bits(real);
    if (dtype != DTYPE_F64)
        refuse(printer, "a new tensor of such floats");
    memcpy(&integer, &real, sizeof integer);
    return (uint64_t)integer;
}

static void put_little_endian(Buffer *out, uint64_t bits, int size) {
    for (int byte = 0; byte < size; byte++)
        put_char(out, (char)(bits >> 8 * byte));
}

static void put_new_tensor(OnnxPrinter *printer, const Tensor *tensor, Str name) {
    Buffer *out = &printer->scratch;
    const Type *type = tensor->type;
    int width =
        type->dtype == DTYPE_I1 ? 1 : dtype_info(printer->graph->types, type->dtype)->bits / 8;
    if (width == 0 || type->size < 0 || !dtype_to_onnx(type->dtype))
        refuse(printer, "a new tensor of this type");
    for (int axis = 0; axis < type->shape.rank; axis++)
        put_number_field(out, TENSOR_DIMS, type->shape.dims[axis]);
    put_number_field(out, TENSOR_ELEMENT, dtype_to_onnx(type->dtype));
    if (name.size)
        put_bytes_field(out, TENSOR_NAME, name);
    put_number_field(out, TENSOR_RAW_DATA, type->size * width);
    for (int64_t i = 0; i < type->size; i++)
        put_little_endian(out, element_bits(printer, tensor, i), width);
}

// A sparse tensor has the name of its `values`.
static void print_renamed(OnnxPrinter *printer, uint32_t tag, Str message, bool is_sparse,
                          Str name) {
    OpenField open = open_field(printer);
    for (SourceField old; next_source_field(printer, &message, &old);) {
        if (is_sparse && old.field.tag == SPARSE_VALUES)
            print_renamed(printer, SPARSE_VALUES, old.field.bytes, false, name);
        else if (is_sparse || old.field.tag != TENSOR_NAME)
            pieces_add(printer->out, old.whole);
    }
    if (!is_sparse)
        put_bytes_field(&printer->scratch, TENSOR_NAME, name);
    close_field(printer, open, tag, (Str){0});
}

void print_tensor(OnnxPrinter *printer, uint32_t dense_tag, uint32_t sparse_tag,
                  const Tensor *tensor, Str name) {
    uint32_t tag = tensor->is_sparse ? sparse_tag : dense_tag;
    if (!tensor->source.bytes.data) {
        size_t start = begin_message(&printer->scratch, tag);
        put_new_tensor(printer, tensor, name);
        end_message(&printer->scratch, start);
        flush_scratch(printer);
    } else if (name.size) {
        print_renamed(printer, tag, tensor->source.bytes, tensor->is_sparse, name);
    } else {
        copy_message(printer, tag, tensor->source.bytes);
    }
}

// Prints a value that is no list, alone or as an item of one. Returns its field.
static uint32_t print_single(OnnxPrinter *printer, const Attr *attr, bool is_item) {
    Buffer *out = &printer->scratch;
    uint32_t tag;
    switch (attr->kind) {
    case ATTR_INT:
        put_number_field(out, tag = is_item ? ATTRIBUTE_INTS : ATTRIBUTE_INT, attr->integer);
        return tag;
    case ATTR_FLOAT:
        put_char(out, (char)(tag = is_item ? ATTRIBUTE_FLOATS : ATTRIBUTE_FLOAT));
        put_little_endian(out, single_bits(attr->real), 4);
        return tag;
    case ATTR_STRING:
        put_bytes_field(out, tag = is_item ? ATTRIBUTE_STRINGS : ATTRIBUTE_STRING, attr->string);
        return tag;
    case ATTR_TYPE:
        put_type_field(&printer->types, tag = is_item ? ATTRIBUTE_TYPES : ATTRIBUTE_TYPE,
                       attr->type, (Str){0});
        return tag;
    case ATTR_TENSOR:
        tag = attr->tensor->is_sparse ? is_item ? ATTRIBUTE_SPARSE_TENSORS : ATTRIBUTE_SPARSE_TENSOR
              : is_item               ? ATTRIBUTE_TENSORS
                                      : ATTRIBUTE_TENSOR;
        print_tensor(printer, tag, tag, attr->tensor, (Str){0});
        return tag;
    default:
        refuse(printer, "a new attribute of this kind");
    }
}

static Attr list_item(const Attr *list, int index) {
    return list->kind == ATTR_INTS     ? (Attr){.kind = ATTR_INT, .integer = list->ints[index]}
           : list->kind == ATTR_FLOATS ? (Attr){.kind = ATTR_FLOAT, .real = list->floats[index]}
                                       : list->items[index];
}

void print_attribute(OnnxPrinter *printer, const Attr *attr) {
    bool is_list = attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS || attr->kind == ATTR_LIST;
    OpenField open = open_field(printer);
    put_bytes_field(&printer->scratch, ATTRIBUTE_NAME, attr->name);
    uint32_t tag = is_list ? ATTRIBUTE_INTS : print_single(printer, attr, false);
    for (int i = 0; is_list && i < attr->count; i++) {
        Attr item = list_item(attr, i);
        tag = print_single(printer, &item, true);
    }
    int kind = 0;
    while (onnx_attribute_fields[kind] != tag)
        kind++;
    put_number_field(&printer->scratch, ATTRIBUTE_KIND, kind);
    close_field(printer, open, NODE_ATTRIBUTE, (Str){0});
}
