// ai.onnx.ml. Models take [rows, features], or one row as a vector; their parameters are
// attributes.
#include "dialects/onnx/operands.h"

static Dim row_count(Infer *cx) {
    if (!require_rank_between(cx, 0, 1, MAX_RANK) || input_rank(cx, 0) < 0)
        return DIM_UNKNOWN;
    return input_rank(cx, 0) == 1 ? 1 : input_dim(cx, 0, 0);
}

// ONNX Runtime takes axis 1 for the features at any higher rank too.
static Dim feature_count(Infer *cx) {
    return input_dim(cx, 0, input_rank(cx, 0) == 1 ? 0 : 1);
}

// The attribute has this many numbers for each feature.
static void expect_per_feature(Infer *cx, const char *name, Dim count) {
    Cond fits =
        cond_eq(cx->dims, dim_mul(cx->dims, feature_count(cx), count), attr_length(cx, name));
    expect_form(cx, 0, cond_and(cx->dims, input_rank(cx, 0) <= 2, fits),
                "[rows, features], with as many features as the model has");
}

// Preprocessing

static void infer_array_feature_extractor(Infer *cx) {
    Shape x = input_shape(cx, 0);
    Dim picked = shape_size(cx, input_shape(cx, 1));
    require_rank_between(cx, 0, 1, MAX_RANK);
    expect_nonzero(cx, picked);
    expect_indices(cx, 1, 0, dim_sub(cx->dims, shape_dim(x, -1), 1));
    set_shape(cx, 0, x.rank == 1 ? SHAPE(1, picked) : shape_with(cx, x, -1, picked));
}

static void infer_binarizer(Infer *cx) {
    may_trap(cx, "an element may be NaN");
    infer_same_shape(cx);
}

static void infer_string_or_integer(Infer *cx) {
    DType from = input_dtype(cx, 0), to = from == DTYPE_STRING ? DTYPE_I64 : DTYPE_STRING;
    set_tensor(cx, 0, from == DTYPE_UNKNOWN ? from : to, input_shape(cx, 0));
}

// The element type of a table that is in one of four attributes, by its type.
static DType table_dtype(Infer *cx, const char *tensor_name, const char *strings,
                         const char *integers, const char *floats) {
    const Attr *tensor = find_attr(cx, tensor_name);
    return tensor && tensor->kind == ATTR_TENSOR ? tensor->tensor->type->dtype
           : find_attr(cx, strings)              ? DTYPE_STRING
           : find_attr(cx, integers)             ? DTYPE_I64
           : find_attr(cx, floats)               ? DTYPE_F32
                                                 : DTYPE_UNKNOWN;
}

static void infer_label_encoder(Infer *cx) {
    DType keys = table_dtype(cx, "keys_tensor", "keys_strings", "keys_int64s", "keys_floats");
    if (keys && input_dtype(cx, 0) && input_dtype(cx, 0) != keys)
        warn_of_form(cx, 0, "of the element type of the keys");
    DType values =
        table_dtype(cx, "values_tensor", "values_strings", "values_int64s", "values_floats");
    set_tensor(cx, 0, values, input_shape(cx, 0));
}

static void infer_feature_vectorizer(Infer *cx) {
    DimList widths = attr_ints(cx, "inputdimensions");
    Dim rows = row_count(cx), width = 0;
    for (int i = 0; i < widths.count; i++)
        width = dim_add(cx->dims, width, require_size(cx, widths.at[i], "an input's width"));
    not_checked(cx);
    set_shape(cx, 0, SHAPE(rows, width));
}

static void infer_imputer(Infer *cx) {
    bool has_floats = dtype_is(cx->types, input_dtype(cx, 0), CLASS_FLOAT);
    expect(cx, attr_length(cx, has_floats ? "imputed_value_floats" : "imputed_value_int64s") > 0);
    require_rank_between(cx, 0, 1, MAX_RANK);
    infer_same_shape(cx);
}

static void infer_normalizer(Infer *cx) {
    require_rank_between(cx, 0, 1, 2);
    infer_same_shape(cx);
}

static void infer_scaler(Infer *cx) {
    int64_t scales = attr_length(cx, "scale");
    if (require_rank_between(cx, 0, 1, MAX_RANK) && scales > 1)
        require_form(cx, 0, cond_eq(cx->dims, feature_count(cx), scales), "as wide as `scale`");
    infer_same_shape(cx);
}

static void infer_one_hot_encoder(Infer *cx) {
    int64_t categories = attr_length(cx, "cats_int64s") + attr_length(cx, "cats_strings");
    if (!attr_int(cx, "zeros", 1))
        may_trap(cx, "a category may be unknown");
    set_shape(cx, 0, shape_inserting(cx, input_shape(cx, 0), -1, categories));
}

// Maps

static void infer_cast_map(Infer *cx) {
    static const char *const targets[] = {"TO_FLOAT", "TO_STRING", "TO_INT64", NULL};
    static const char *const forms[] = {"DENSE", "SPARSE", NULL};
    int target = attr_choice(cx, "cast_to", targets);
    Dim width = attr_choice(cx, "map_form", forms) == 1 ? attr_positive(cx, "max_map", 1)
                                                        : data_size(cx, 0, DIM_UNKNOWN);
    may_trap(cx, "a key or a value may not convert");
    set_tensor(cx, 0,
               target == 0   ? DTYPE_F32
               : target == 1 ? DTYPE_STRING
                             : DTYPE_I64,
               SHAPE(1, width));
}

static void infer_dict_vectorizer(Infer *cx) {
    const Type *map = input_type(cx, 0);
    int64_t words = attr_length(cx, "string_vocabulary") + attr_length(cx, "int64_vocabulary");
    expect(cx, map->kind == TYPE_MAP);
    set_tensor(cx, 0, map->kind == TYPE_MAP ? map->parts[0]->dtype : DTYPE_UNKNOWN,
               SHAPE(1, words));
}

// Classifiers spell their integer labels in two ways.
static int64_t label_count(Infer *cx) {
    int64_t strings = attr_length(cx, "classlabels_strings");
    return strings ? strings
                   : attr_length(cx, "classlabels_ints") + attr_length(cx, "classlabels_int64s");
}

static DType label_dtype(Infer *cx) {
    return attr_length(cx, "classlabels_strings") ? DTYPE_STRING : DTYPE_I64;
}

static void infer_zip_map(Infer *cx) {
    require_rank_between(cx, 0, 1, 2);
    require_form(cx, 0, cond_eq(cx->dims, input_dim(cx, 0, -1), label_count(cx)),
                 "as wide as the list of labels");
    const Type *score = type_tensor(cx->types, DTYPE_F32, SCALAR_SHAPE);
    Type map = {TYPE_MAP, label_dtype(cx), shape_unknown(), 1, &score};
    set_type(cx, 0, type_sequence(cx->types, type_intern(cx->types, &map), row_count(cx)));
}

// Models

static void set_classified(Infer *cx, Dim scores) {
    Dim rows = row_count(cx);
    set_tensor(cx, 0, label_dtype(cx), SHAPE(rows));
    set_tensor(cx, 1, DTYPE_F32, SHAPE(rows, scores));
}

// One set of coefficients for two labels still gives two scores.
static void infer_linear_classifier(Infer *cx) {
    int64_t classes = attr_length(cx, "intercepts");
    expect_per_feature(cx, "coefficients", classes);
    count_macs(cx, input_shape(cx, 0), SHAPE(classes));
    expect(cx, label_count(cx) >= classes);
    set_classified(cx, classes == 0                           ? DIM_UNKNOWN
                       : classes == 1 && label_count(cx) == 2 ? 2
                                                              : classes);
}

static void infer_linear_regressor(Infer *cx) {
    Dim targets = attr_positive(cx, "targets", 1);
    expect_per_feature(cx, "coefficients", targets);
    count_macs(cx, input_shape(cx, 0), SHAPE(targets));
    set_shape(cx, 0, SHAPE(row_count(cx), targets));
}

// With support vectors and without probabilities, there is a score for each pair of classes.
static void infer_svm_classifier(Infer *cx) {
    DimList per_class = attr_ints(cx, "vectors_per_class");
    Dim vectors = 0, scores = label_count(cx);
    for (int i = 0; i < per_class.count; i++)
        vectors = dim_add(cx->dims, vectors, per_class.at[i]);
    expect_per_feature(cx, vectors ? "support_vectors" : "coefficients",
                       vectors ? vectors : scores);
    expect(cx, !vectors || per_class.count == scores);
    if (vectors && attr_length(cx, "prob_a") == 0)
        scores = scores > 2 ? dim_floor_div(cx->dims, dim_mul(cx->dims, scores, scores - 1), 2) : 2;
    set_classified(cx, scores);
}

static void infer_svm_regressor(Infer *cx) {
    Dim vectors = attr_int(cx, "n_supports", 0);
    expect_per_feature(cx, vectors ? "support_vectors" : "coefficients", vectors ? vectors : 1);
    set_shape(cx, 0, SHAPE(row_count(cx), 1));
}

// ONNX Runtime does not check the indices in a tree's attributes.
static const char unchecked_trees[] = "an index in its trees may be out of range";

static void infer_tree_classifier(Infer *cx) {
    may_trap(cx, unchecked_trees);
    set_classified(cx, label_count(cx));
}

static void infer_tree_regressor(Infer *cx) {
    may_trap(cx, unchecked_trees);
    set_shape(cx, 0, SHAPE(row_count(cx), attr_positive(cx, "n_targets", 0)));
}

static void infer_tree_ensemble(Infer *cx) {
    if (input_rank(cx, 0) > 0 && input_rank(cx, 0) != 2)
        warn_of_form(cx, 0, "[rows, features]");
    infer_tree_regressor(cx);
}

// clang-format off
const OpRule ml_rules[] = {
    // name                since inputs     rule                           result type    flags
    {"ArrayFeatureExtractor",  1, {2, 2},    infer_array_feature_extractor, AS_FIRST},
    {"Binarizer",              1, {1, 1},    infer_binarizer,               AS_FIRST,      OP_TOTAL | OP_ELEMENTWISE},
    {"CastMap",                1, {1, 1},    infer_cast_map,                DTYPE_UNKNOWN, OP_ANY},
    {"CategoryMapper",         1, {1, 1},    infer_string_or_integer,       DTYPE_UNKNOWN, OP_TOTAL | OP_ELEMENTWISE},
    {"DictVectorizer",         1, {1, 1},    infer_dict_vectorizer,         DTYPE_UNKNOWN, OP_ANY},
    {"FeatureVectorizer",      1, {1, MANY}, infer_feature_vectorizer,      DTYPE_F32,     OP_ANY_RANK},
    {"Imputer",                1, {1, 1},    infer_imputer,                 AS_FIRST,      OP_ANY_RANK},
    {"LabelEncoder",           1, {1, 1},    infer_string_or_integer,       DTYPE_UNKNOWN, OP_TOTAL | OP_ELEMENTWISE},
    {"LabelEncoder",           2, {1, 1},    infer_label_encoder,           DTYPE_UNKNOWN, OP_TOTAL | OP_ELEMENTWISE},
    {"LinearClassifier",       1, {1, 1},    infer_linear_classifier,       DTYPE_UNKNOWN, OP_ANY_RANK | OP_MULTIPLIES},
    {"LinearRegressor",        1, {1, 1},    infer_linear_regressor,        DTYPE_F32,     OP_ANY_RANK | OP_MULTIPLIES},
    {"Normalizer",             1, {1, 1},    infer_normalizer,              DTYPE_F32,     OP_ANY_RANK},
    {"OneHotEncoder",          1, {1, 1},    infer_one_hot_encoder,         DTYPE_F32,     OP_TOTAL},
    {"Scaler",                 1, {1, 1},    infer_scaler,                  DTYPE_F32,     OP_ANY_RANK},
    {"SVMClassifier",          1, {1, 1},    infer_svm_classifier,          DTYPE_UNKNOWN, OP_ANY_RANK | OP_MULTIPLIES},
    {"SVMRegressor",           1, {1, 1},    infer_svm_regressor,           DTYPE_F32,     OP_ANY_RANK | OP_MULTIPLIES},
    {"TreeEnsemble",           5, {1, 1},    infer_tree_ensemble,           AS_FIRST,      OP_ANY_RANK},
    {"TreeEnsembleClassifier", 1, {1, 1},    infer_tree_classifier,         DTYPE_UNKNOWN, OP_ANY_RANK},
    {"TreeEnsembleRegressor",  1, {1, 1},    infer_tree_regressor,          DTYPE_F32,     OP_ANY_RANK},
    {"ZipMap",                 1, {1, 1},    infer_zip_map},
    {NULL},
};
// clang-format on
