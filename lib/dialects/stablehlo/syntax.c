// The pretty forms of StableHLO and CHLO. Ops that are not here have the generic form only.
#include "dialects/stablehlo/syntax.h"

#define SAME_TYPES " ATTRS : SAME"
#define ALL_TYPES " ATTRS : SIGNATURE"

// Older printers wrote the generic form without the quotes.
static void parse_constant(MlirParser *parser) {
    if (mlir_peek(parser) == '(')
        mlir_format(parser, "( ) (? < ATTRS > ?)" ALL_TYPES);
    else
        mlir_format(parser, "ATTRS CONSTANT:value");
}

// Reads the result's type alone, unless there is a whole signature. NULL in that case.
static const Type *parse_result_or_signature(MlirParser *parser) {
    bool is_signature = mlir_peek(parser) == '(';
    mlir_format(parser, is_signature ? "SIGNATURE" : "RESULT");
    return is_signature ? NULL : mlir_result_type(parser, 0);
}

static void parse_complex_types(MlirParser *parser) {
    TypeTable *types = mlir_graph(parser)->types;
    const Type *result = parse_result_or_signature(parser);
    if (!result)
        return;
    if (!dtype_is(types, result->dtype, CLASS_COMPLEX))
        mlir_reject(parser, "the result's type must be complex");
    Type part = *result;
    part.dtype = dtype_real_part(types, result->dtype);
    mlir_imply_operand_type(parser, 0, type_intern(types, &part));
    mlir_imply_operand_type(parser, 1, type_intern(types, &part));
}

static void parse_tuple_types(MlirParser *parser) {
    const Type *result = parse_result_or_signature(parser);
    if (result && (result->kind != TYPE_TUPLE || result->part_count != mlir_operand_count(parser)))
        mlir_reject(parser, "the type must be a tuple with a member for each operand");
    for (int i = 0; result && i < result->part_count; i++)
        mlir_imply_operand_type(parser, i, result->parts[i]);
}

static void parse_select_types(MlirParser *parser) {
    mlir_format(parser, mlir_peek(parser) == '(' ? "SIGNATURE" : "OPERAND , SAME");
}

// `[start:limit:stride, ...]`
static void parse_slice(MlirParser *parser) {
    int64_t starts[MAX_RANK], limits[MAX_RANK], strides[MAX_RANK];
    size_t rank = 0;
    mlir_expect(parser, "[");
    for (bool more = mlir_peek(parser) != ']'; more; more = mlir_accept(parser, ",")) {
        types_check_rank(mlir_graph(parser)->types, (int64_t)rank + 1);
        starts[rank] = mlir_integer(parser);
        mlir_expect(parser, ":");
        limits[rank] = mlir_integer(parser);
        strides[rank++] = mlir_accept(parser, ":") ? mlir_integer(parser) : 1;
    }
    mlir_set_attr(parser, "start_indices", mlir_ints(parser, starts, rank));
    mlir_set_attr(parser, "limit_indices", mlir_ints(parser, limits, rank));
    mlir_set_attr(parser, "strides", mlir_ints(parser, strides, rank));
    mlir_format(parser, "]" ALL_TYPES);
}

// `= [lhs axes] x [rhs axes]`. As in the generic form, an empty list is left out.
static Attr *parse_axis_pair(MlirParser *parser, Attr *out, const char *lhs, const char *rhs) {
    for (int side = 0; side < 2; side++) {
        mlir_expect(parser, side ? "x" : "=");
        if (mlir_peek(parser) != '[')
            mlir_fail(parser, "a list of axes");
        *out = attr_named(side ? rhs : lhs, mlir_attribute(parser));
        out += out->count > 0;
    }
    return out;
}

static void parse_dot_general(MlirParser *parser) {
    Attr fields[4], *end = fields;
    if (mlir_accept(parser, "batching_dims")) {
        end = parse_axis_pair(parser, end, "lhs_batching_dimensions", "rhs_batching_dimensions");
        mlir_expect(parser, ",");
    }
    mlir_expect(parser, "contracting_dims");
    end = parse_axis_pair(parser, end, "lhs_contracting_dimensions", "rhs_contracting_dimensions");
    mlir_set_attr(parser, "dot_dimension_numbers",
                  mlir_dict(parser, "stablehlo.dot", fields, (size_t)(end - fields)));
    mlir_format(parser, "(? , precision = $precision_config ?)");
    if (mlir_accept(parser, ",")) {
        mlir_format(parser, "algorithm = <");
        mlir_set_attr(parser, "algorithm", mlir_fields(parser, "stablehlo.dot_algorithm"));
        mlir_expect(parser, ">");
    }
    mlir_format(parser, ALL_TYPES);
}

static void parse_reduce(MlirParser *parser) {
    do {
        mlir_format(parser, "(? ( % init : % ) ?)");
    } while (mlir_accept(parser, ","));
    Str applied = mlir_accept(parser, "applies") ? mlir_word(parser) : (Str){0};
    mlir_format(parser, "UNZIP across dimensions = $dimensions" ALL_TYPES);
    if (applied.size) {
        const Type *input = mlir_operand_type(parser, 0);
        const Type *scalar = type_tensor(mlir_graph(parser)->types,
                                         input ? input->dtype : DTYPE_UNKNOWN, SCALAR_SHAPE);
        bool is_mhlo = str_starts_with(applied, "mhlo.");
        mlir_add_applied_region(parser, applied, is_mhlo ? "mhlo.return" : "stablehlo.return",
                                scalar);
        return;
    }
    mlir_expect(parser, "reducer");
    while (mlir_peek(parser) == '(')
        mlir_format(parser, "( ARGUMENTS )");
    mlir_format(parser, "UNZIP REGION");
}

// `e5m10`
static void parse_float_format(MlirParser *parser) {
    static const char *const names[] = {"exponent_bits", "mantissa_bits"};
    Str word = mlir_word(parser);
    size_t at = 0;
    for (int part = 0; part < 2; part++) {
        size_t first_digit = at + 1;
        int64_t bits = 0;
        bool is_marked = at < word.size && word.data[at] == "em"[part];
        for (at++;
             at < word.size && word.data[at] >= '0' && word.data[at] <= '9' && bits < INT32_MAX;)
            bits = 10 * bits + (word.data[at++] - '0');
        if (!is_marked || at == first_digit || (part == 1 && at < word.size))
            mlir_reject(parser, "the format must be like `e5m10`");
        mlir_set_attr(parser, names[part], attr_of_int(bits));
    }
    mlir_format(parser, SAME_TYPES);
}

static void parse_composite(MlirParser *parser) {
    if (mlir_accept(parser, "(")) {
        do {
            mlir_format(parser, "REGION");
        } while (mlir_accept(parser, ","));
        mlir_expect(parser, ")");
    }
    mlir_format(parser, ALL_TYPES);
}

static void parse_scan(MlirParser *parser) {
    int64_t inputs = mlir_operand_count(parser), results = 0;
    mlir_format(parser,
                "inits ( %* ) dimension = $dimension (? attributes ATTRS ?) REGION : SIGNATURE");
    int64_t carries = mlir_operand_count(parser) - inputs;
    while (mlir_result_type(parser, (int)results))
        results++;
    mlir_set_attr(parser, "operandSegmentSizes",
                  mlir_ints(parser, (int64_t[]){inputs, carries}, 2));
    mlir_set_attr(parser, "resultSegmentSizes",
                  mlir_ints(parser, (int64_t[]){results - carries, carries}, 2));
}

// The long spelling of `#stablehlo.bounds<3, ?>`.
static Attr parse_type_extensions(MlirParser *parser) {
    mlir_format(parser, "bounds =");
    Attr bounds = attr_named("values", mlir_attribute(parser));
    return mlir_dict(parser, "stablehlo.bounds", &bounds, 1);
}

// clang-format off
static const OpSyntax stablehlo_ops[] = {
    {"abs cbrt ceil convert cosine count_leading_zeros exponential exponential_minus_one floor "
     "imag log log_plus_one logistic negate not popcnt real round_nearest_afz round_nearest_even "
     "rsqrt sign sine sqrt tan tanh uniform_dequantize uniform_quantize",
                                 "%" SAME_TYPES},
    {"add and atan2 divide maximum minimum multiply or power remainder shift_left "
     "shift_right_arithmetic shift_right_logical subtract xor",
                                 "% , %" SAME_TYPES},
    {"bitcast_convert dynamic_pad dynamic_reshape dynamic_update_slice is_finite "
     "real_dynamic_slice reshape",
                                 "%*" ALL_TYPES},
    {"create_token partition_id replica_id",
                                 "ATTRS : RESULT"},
    {"after_all",                "%*" SAME_TYPES},
    {"broadcast",                "% , sizes = $broadcast_sizes" ALL_TYPES},
    {"broadcast_in_dim",         "% , dims = $broadcast_dimensions" ALL_TYPES},
    {"cholesky",                 "% (? , lower = $lower ?)" SAME_TYPES},
    {"clamp",                    "% , % , %" SAME_TYPES},
    {"compare",                  "$comparison_direction , % , % (? , $compare_type ?)" ALL_TYPES},
    {"complex",                  "% , % ATTRS :", parse_complex_types},
    {"composite",                "$name %*", parse_composite},
    {"concatenate",              "(? %* , ?) dim = $dimension" ALL_TYPES},
    {"constant",                 NULL, parse_constant},
    {"convolution",              NULL, parse_convolution},
    {"custom_call",              "$call_target_name ( %* )" ALL_TYPES},
    {"dot",                      "% , % (? , precision = $precision_config ?)" ALL_TYPES},
    {"dot_general",              "% , % ,", parse_dot_general},
    {"dynamic_broadcast_in_dim", "% , % , dims = $broadcast_dimensions" ALL_TYPES},
    {"dynamic_iota",             "% , dim = $iota_dimension" ALL_TYPES},
    {"dynamic_slice",            "%* , sizes = $slice_sizes" ALL_TYPES},
    {"einsum",                   "% , % , config = $einsum_config" ALL_TYPES},
    {"fft",                      "% , type = $fft_type , length = $fft_length" ALL_TYPES},
    {"get_dimension_size",       "% , dim = $dimension" ALL_TYPES},
    {"get_tuple_element",        "% [ $index ]" ALL_TYPES},
    {"iota",                     "dim = $iota_dimension ATTRS : RESULT"},
    {"optimization_barrier",     "ATTRS (? ( ) ?) (? %* : PAIRS ?)"},
    {"pad",                      "% , % , low = $edge_padding_low , high = $edge_padding_high , "
                                 "interior = $interior_padding" ALL_TYPES},
    {"reduce",                   NULL, parse_reduce},
    {"reduce_precision",         "% , format =", parse_float_format},
    {"return",                   "%* ATTRS (? : OPERANDS ?)"},
    {"reverse",                  "% , dims = $dimensions" SAME_TYPES},
    {"rng",                      "% , % , % , distribution = $rng_distribution" ALL_TYPES},
    {"rng_bit_generator",        "% , algorithm = $rng_algorithm" ALL_TYPES},
    {"select",                   "% , % , % ATTRS :", parse_select_types},
    {"set_dimension_size",       "% , % , dim = $dimension" ALL_TYPES},
    {"slice",                    "%", parse_slice},
    {"transpose",                "% , dims = $permutation" ALL_TYPES},
    {"tuple",                    "%* ATTRS :", parse_tuple_types},
    {"unary_einsum",             "% , config = $einsum_config" ALL_TYPES},
    {"while",                    "( BINDINGS ) (? : PAIRS ?) (? attributes ATTRS ?) "
                                 "cond REGION:keep do REGION"},
    {0},
};

static const OpSyntax chlo_ops[] = {
    {"_asin_acos_kernel acos acosh asin asinh atan atanh bessel_i1e conj cosh digamma erf erf_inv "
     "erfc is_inf is_neg_inf is_pos_inf lgamma sinh square tan",
                 "% ATTRS : OPERAND -> RESULT"},
    {"mulhi next_after polygamma zeta",
                 "% , % ATTRS : OPERANDS -> RESULT"},
    {"broadcast_add broadcast_and broadcast_atan2 broadcast_compare broadcast_complex "
     "broadcast_divide broadcast_maximum broadcast_minimum broadcast_multiply "
     "broadcast_next_after broadcast_or broadcast_polygamma broadcast_power broadcast_remainder "
     "broadcast_select broadcast_shift_left broadcast_shift_right_arithmetic "
     "broadcast_shift_right_logical broadcast_subtract broadcast_xor broadcast_zeta",
                 "%*" ALL_TYPES},
    {"constant", NULL, parse_constant},
    {"scan",     "( %* )", parse_scan},
    {"top_k",    "( % , k = $k (? , is_stable = $is_stable ?) ) ATTRS : OPERAND -> RESULTS"},
    {0},
};
// clang-format on

static const AttrSyntax stablehlo_attrs[] = {
    {"conv", parse_convolution_axes},
    {"type_extensions", parse_type_extensions},
    {0},
};

const MlirSyntax stablehlo_syntax = {"stablehlo", stablehlo_ops, stablehlo_attrs};
const MlirSyntax mhlo_syntax = {"mhlo", stablehlo_ops, stablehlo_attrs};
const MlirSyntax chlo_syntax = {"chlo", chlo_ops};
