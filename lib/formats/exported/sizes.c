#include "formats/exported/sizes.h"

enum { MOST_POWER = 64 };

typedef struct SizeParser {
    Budget *budget;
    DimTable *dims;
    Str rest;
    bool makes_symbols;
    size_t depth;
} SizeParser;

static Dim parse_sum(SizeParser *parser);

static bool accept(SizeParser *parser, char c) {
    parser->rest = str_trim(parser->rest);
    bool is_there = parser->rest.size && parser->rest.data[0] == c;
    parser->rest = str_slice(parser->rest, is_there, parser->rest.size);
    return is_there;
}

static Str take_word(SizeParser *parser) {
    Str rest = str_trim(parser->rest);
    size_t size = 0;
    while (size < rest.size && !strchr(" +-*^(),", rest.data[size]))
        size++;
    parser->rest = str_slice(rest, size, rest.size);
    return str_slice(rest, 0, size);
}

static Dim number_of(DimTable *dims, Str word) {
    Dim number = word.size ? 0 : DIM_UNKNOWN;
    for (size_t i = 0; i < word.size; i++) {
        int digit = word.data[i] - '0';
        number = dim_add(dims, dim_mul(dims, number, 10),
                         digit >= 0 && digit <= 9 ? digit : DIM_UNKNOWN);
    }
    return number;
}

static Dim parse_call(SizeParser *parser, Str name) {
    static const struct {
        const char *name;
        Dim (*apply)(DimTable *, Dim, Dim);
    } functions[] = {
        {"floordiv", dim_floor_div}, {"mod", dim_mod}, {"max", dim_max}, {"min", dim_min}};
    budget_check_nesting(parser->budget, ++parser->depth, "sizes");
    Dim a = parse_sum(parser), b = accept(parser, ',') ? parse_sum(parser) : DIM_UNKNOWN;
    parser->depth--;
    if (!accept(parser, ')'))
        return DIM_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (str_is(name, functions[i].name))
            return functions[i].apply(parser->dims, a, b);
    return str_is(name, "non_negative") ? dim_max(parser->dims, a, 0) : DIM_UNKNOWN;
}

static Dim parse_atom(SizeParser *parser) {
    Str word = take_word(parser);
    if (word.size == 0 || (word.data[0] >= '0' && word.data[0] <= '9'))
        return number_of(parser->dims, word);
    if (accept(parser, '('))
        return parse_call(parser, word);
    return parser->makes_symbols || dims_find_symbol(parser->dims, word) >= 0
               ? dim_symbol(parser->dims, word)
               : DIM_UNKNOWN;
}

static Dim parse_product(SizeParser *parser) {
    Dim product = 1;
    do {
        Dim factor = parse_atom(parser);
        Dim power = accept(parser, '^') ? number_of(parser->dims, take_word(parser)) : 1;
        if (!dim_is_int(power) || power > MOST_POWER)
            return DIM_UNKNOWN;
        while (power-- > 0)
            product = dim_mul(parser->dims, product, factor);
    } while (accept(parser, '*'));
    return product;
}

static Dim parse_sum(SizeParser *parser) {
    Dim sum = 0;
    for (bool is_first = true;; is_first = false) {
        bool is_added = accept(parser, '+');
        if (accept(parser, '-'))
            sum = dim_sub(parser->dims, sum, parse_product(parser));
        else if (is_added || is_first)
            sum = dim_add(parser->dims, sum, parse_product(parser));
        else
            return sum;
    }
}

Dim parse_jax_size(Arena *arena, DimTable *dims, Str text, bool makes_symbols) {
    budget_spend(arena->budget, text.size);
    SizeParser parser = {arena->budget, dims, text, makes_symbols};
    Dim size = parse_sum(&parser);
    return parser.rest.size ? DIM_UNKNOWN : size;
}
