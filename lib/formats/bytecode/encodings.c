// How dialects encode their attributes and types. An entry starts with a code, which is
// its row in one of these tables. VHLO's are spelled as the StableHLO or builtin ones.
#include "formats/bytecode/reader.h"
#include "formats/mlir/parser.h"

typedef struct Encoding {
    const char *template; // see spelling.c
    Decoder *decode;      // for what no template can say
} Encoding;

static void decode_string(Stream *stream, Entry *entry) {
    Str string = take_string(stream);
    *entry = (Entry){FORM_STRING, true, attr_of_string(string), .weight = string.size};
}

static void decode_list(Stream *stream, Entry *entry) {
    Reader *reader = stream->reader;
    entry->form = FORM_LIST;
    entry->parts = take_entries(stream, attr_entry_at, take_count(stream));
    for (int i = 0; i < entry->parts.count; i++)
        attrs_push(reader->parser, entry_value(reader, entry->parts.items[i]));
    entry->value = attrs_pop_list(reader->parser, 0);
    entry->has_value = true;
}

static void decode_dictionary(Stream *stream, Entry *entry) {
    int count = take_count(stream);
    entry->form = FORM_DICT;
    entry->parts = take_entries(stream, attr_entry_at, 2 * count);
    Attr *items = arena_raw_array(stream->reader->arena, Attr, count);
    for (int i = 0; i < entry->parts.count; i += 2) {
        if (entry->parts.items[i]->form != FORM_STRING)
            refuse_damage(stream, "a dictionary's key is no string");
        items[i / 2] = entry_value(stream->reader, entry->parts.items[i + 1]);
        items[i / 2].name = entry->parts.items[i]->value.string;
    }
    entry->value = (Attr){.kind = ATTR_DICT, .count = count, .items = items};
    entry->has_value = true;
}

static void decode_integer_type(Stream *stream, __attribute__((unused)) Entry *entry) {
    static const char *const signs[] = {"i", "si", "ui", "?"};
    uint64_t width_and_sign = take_varint(stream);
    put_text(&stream->reader->spelling, signs[width_and_sign & 3]);
    put_int(&stream->reader->spelling, (int64_t)(width_and_sign >> 2));
}

static Quantization take_quantized_types(Stream *stream) {
    Quantization quantization = {(int64_t)(take_varint(stream) & 1), .axis = -1};
    quantization.storage = take_type(stream)->text;
    quantization.expressed = take_type(stream)->text;
    return quantization;
}

static void decode_quantized(Stream *stream, __attribute__((unused)) Entry *entry) {
    Arena *arena = stream->reader->arena;
    Quantization quantization = take_quantized_types(stream);
    array_push(arena, &quantization.scales, take_double(stream));
    array_push(arena, &quantization.zero_points, take_signed(stream));
    quantization.min = take_signed(stream);
    quantization.max = take_signed(stream);
    put_quantized_type(&stream->reader->spelling, &quantization);
}

static void decode_quantized_per_axis(Stream *stream, __attribute__((unused)) Entry *entry) {
    Arena *arena = stream->reader->arena;
    Quantization quantization = take_quantized_types(stream);
    quantization.axis = (int64_t)(take_varint(stream) & INT64_MAX);
    quantization.min = take_signed(stream);
    quantization.max = take_signed(stream);
    for (int left = take_count(stream); left > 0; left--)
        array_push(arena, &quantization.scales, take_double(stream));
    for (int left = take_count(stream); left > 0; left--)
        array_push(arena, &quantization.zero_points, take_signed(stream));
    put_quantized_type(&stream->reader->spelling, &quantization);
}

// `{"data", ?}p1`
static void decode_dimension_sharding(Stream *stream, __attribute__((unused)) Entry *entry) {
    Buffer *out = &stream->reader->spelling;
    size_t begin = out->size;
    spell_template(stream, "{%B");
    bool is_closed = take_byte(stream), has_priority;
    put_text(out, is_closed ? "}" : out->size == begin + 1 ? "?}" : ", ?}");
    uint64_t priority = take_flagged(stream, &has_priority);
    if (has_priority) {
        put_char(out, 'p');
        put_int(out, (int64_t)priority);
    }
}

#define SHARDING "#sdy.sharding|<%b, [%B]%(, replicated={%B}%)"

// The reduction is stored after the unreduced axes, and written before them.
static void decode_reducing_sharding(Stream *stream, __attribute__((unused)) Entry *entry) {
    static const char *const reductions[] = {"sum", "max", "min"};
    Buffer *out = &stream->reader->spelling;
    spell_template(stream, SHARDING ", unreduced=");
    size_t reduction = out->size;
    spell_template(stream, "...{%B}>");
    size_t index = checked_index(stream, (uint64_t)take_signed(stream), COUNT_OF(reductions));
    memcpy(out->data + reduction, reductions[index], strlen("..."));
}

// The factors of a sharding rule are named i to z, and then z_1, z_2 and so on.
static void put_factor(Buffer *out, int64_t factor) {
    if (factor >= 0 && factor <= 'z' - 'i') {
        put_char(out, (char)('i' + factor));
        return;
    }
    put_text(out, "z_");
    put_int(out, factor < 0 ? factor : factor - ('z' - 'i'));
}

static void spell_factors(Stream *stream, const char *before, const char *between,
                          const char *after) {
    Buffer *out = &stream->reader->spelling;
    int count = take_count(stream);
    for (int i = 0; i < count; i++) {
        put_text(out, i ? between : before);
        put_factor(out, take_signed(stream));
    }
    put_text(out, count ? after : "");
}

static void decode_dimension_mapping(Stream *stream, __attribute__((unused)) Entry *entry) {
    spell_factors(stream, "", "", "");
}

static void decode_sharding_rule(Stream *stream, __attribute__((unused)) Entry *entry) {
    static const char *const kinds[] = {" reduction={", " need_replication={", " permutation={",
                                        " blocked_propagation={"};
    Buffer *out = &stream->reader->spelling;
    int count = take_count(stream);
    Stream sizes = *stream;
    for (int i = 0; i < count; i++)
        take_signed(stream);
    spell_template(stream, "#sdy.op_sharding_rule<(%B)->(%B)");
    for (int i = 0; i < count; i++) {
        put_text(out, i ? ", " : " {");
        put_factor(out, i);
        spell_template(&sizes, i + 1 < count ? "=%i" : "=%i}");
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        spell_factors(stream, kinds[i], ", ", "}");
    put_text(out, take_byte(stream) ? ", custom>" : ">");
}

// clang-format off
static const Encoding builtin_attrs[] = {
    [0] = {.decode = decode_list},
    [1] = {.decode = decode_dictionary},
    [2] = {.decode = decode_string},
    [3] = {"%s : %t"},
    [4] = {"%y"},
    [6] = {"%t"},
    [7] = {"unit"},
    [8] = {.decode = decode_number},
    [9] = {.decode = decode_number},
    [17] = {.decode = decode_dense_array},
    [18] = {.decode = decode_elements},
};

static const Encoding builtin_types[] = {
    [0] = {.decode = decode_integer_type},
    [1] = {"index"},
    [2] = {"(%T) -> (%T)"},
    [3] = {"bf16"}, {"f16"}, {"f32"}, {"f64"}, {"f80"}, {"f128"},
    [9] = {"complex<%t>"},
    [10] = {"memref<%S%t, %a>"},
    [12] = {"none"},
    [13] = {"tensor<%S%t>"},
    [14] = {"%htensor<%S%t, %H>"},
    [15] = {"tuple<%T>"},
    [18] = {"tensor<*x%t>"},
};

static const Encoding vhlo_attrs[] = {
    [1] = {.decode = decode_list},
    [2] = {"%efalse true;"},
    [3] = {"#stablehlo<comparison_direction %eEQ NE GE GT LE LT;>"},
    [4] = {"#stablehlo<comparison_type %eNOTYPE FLOAT TOTALORDER SIGNED UNSIGNED;>"},
    [5] = {"%u : i32"},
    [6] = {.decode = decode_dictionary},
    [7] = {"#stablehlo<fft_type %eFFT IFFT RFFT IRFFT;>"},
    [8] = {.decode = decode_number},
    [9] = {.decode = decode_number},
    [10] = {"#stablehlo.output_operand_alias<output_tuple_indices = [%I], operand_index = %i, "
            "operand_tuple_indices = [%I]>"},
    [11] = {"#stablehlo<precision %eDEFAULT HIGH HIGHEST;>"},
    [12] = {"#stablehlo<rng_algorithm %eDEFAULT THREE_FRY PHILOX;>"},
    [13] = {"#stablehlo<rng_distribution %eINVALID UNIFORM NORMAL;>"},
    [14] = {.decode = decode_string},
    [15] = {.decode = decode_elements},
    [16] = {"#stablehlo<transpose %eTRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT;>"},
    [17] = {"%t"},
    [18] = {"#stablehlo.bounds<%I>"},
    [19] = {"#stablehlo.result_accuracy_mode<%eDEFAULT HIGHEST TOLERANCE;>"},
    [20] = {"#stablehlo.result_accuracy<atol = %d, rtol = %d, ulps = %i, mode = %a>"},
    [21] = {"(%i)%i"},
    [22] = {"#stablehlo.axis_ref<name = %a%(, sub_axis_info = %p%)>"},
    [23] = {"#stablehlo.replica_group_mesh_axes<mesh = %y, axes = %a>"},
    [24] = {"#stablehlo.mesh_axis<name = %a, size = %i>"},
    [25] = {"#stablehlo.mesh<axes=%a%(, device_ids=%o%)>"},
};

static const Encoding vhlo_types[] = {
    [0] = {"i1"},
    [1] = {"complex<%t>"},
    [2] = {"bf16"}, {"f16"}, {"f32"}, {"f64"}, {"f8E4M3FN"}, {"f8E5M2"},
    [8] = {"(%T) -> (%T)"},
    [9] = {"index"}, {"i4"}, {"i8"}, {"i16"}, {"i32"}, {"i64"},
    [15] = {"ui4"}, {"ui8"}, {"ui16"}, {"ui32"}, {"ui64"},
    [20] = {"tensor<%S%t>"},
    [21] = {"%htensor<%S%t, %H>"},
    [22] = {"!stablehlo.token"},
    [23] = {"tuple<%T>"},
    [24] = {.decode = decode_quantized},
    [25] = {"tensor<*x%t>"},
    [26] = {"!shape.witness"},
    [27] = {"f8E4M3FNUZ"}, {"f8E5M2FNUZ"}, {"f8E4M3B11FNUZ"},
    [30] = {.decode = decode_quantized_per_axis},
    [31] = {"i2"}, {"ui2"}, {"none"}, {"tf32"}, {"f8E4M3"}, {"f8E3M4"},
    [37] = {"f4E2M1FN"}, {"f6E2M3FN"}, {"f6E3M2FN"}, {"f8E8M0FNU"},
    [41] = {"memref<%S%t>"},
    [42] = {"!stablehlo.future<%T>"},
};

static const Encoding sdy_attrs[] = {
    [0] = {"#sdy<manual_axes{%B}>"},
    [1] = {"%s=%i"},
    [2] = {"#sdy.|mesh<[%B]%(, device_ids=[%I]%)>"},
    [3] = {"(%i)%i"},
    [4] = {"%s%(:%o%)"},
    [5] = {.decode = decode_dimension_sharding},
    [6] = {SHARDING ">"},
    [7] = {"#sdy.sharding_per_value<[%B]>"},
    [8] = {.decode = decode_dimension_mapping},
    [9] = {"[%B]"},
    [10] = {.decode = decode_sharding_rule},
    [11] = {"#sdy<axis_ref_list|{%B}|>"},
    [12] = {"#sdy<list_of_axis_ref_lists[%B]>"},
    [13] = {"{%B}: %i->%i"},
    [14] = {"#sdy<all_to_all_param_list[%B]>"},
    [15] = {SHARDING "%(, unreduced={%B}%)>"},
    [16] = {"#sdy.sharding_per_value<[%B]>"},
    [17] = {.decode = decode_reducing_sharding},
};

// Values that pass through Shardy's ops have StableHLO's own types.
static const Encoding stablehlo_attrs[] = {[13] = {"#stablehlo.bounds<%I>"}};
static const Encoding stablehlo_types[] = {{"!stablehlo.token"}, {"!stablehlo.future<%T>"}};
// clang-format on

#define ROW_OF(table, code) ((code) < COUNT_OF(table) ? (table)[code] : (Encoding){0})

void decode_entry(Stream *stream, Str dialect, bool is_type) {
    uint64_t code = take_varint(stream);
    Encoding row;
    if (str_is(dialect, "vhlo"))
        row = is_type ? ROW_OF(vhlo_types, code) : ROW_OF(vhlo_attrs, code);
    else if (str_is(dialect, "builtin"))
        row = is_type ? ROW_OF(builtin_types, code) : ROW_OF(builtin_attrs, code);
    else if (str_is(dialect, "sdy"))
        row = is_type ? (Encoding){0} : ROW_OF(sdy_attrs, code);
    else if (str_is(dialect, "stablehlo"))
        row = is_type ? ROW_OF(stablehlo_types, code) : ROW_OF(stablehlo_attrs, code);
    else
        refuse_dialect(stream->reader, dialect);
    if (row.template)
        spell_template(stream, row.template);
    else if (row.decode)
        row.decode(stream, stream->reader->open);
    else
        refuse_unknown(stream->reader,
                       arena_printf(stream->reader->arena, "a `%.*s` %s of code %llu",
                                    STR_ARGS(dialect), is_type ? "type" : "attribute",
                                    (unsigned long long)code)
                           .data);
}
