// Reads sizes and conditions, written in a subset of Python. The text is read twice, first only to
// check it, so that a mistake leaves no symbol behind.
#include "dim/table.h"

typedef struct Parser {
    DimTable *dims;
    Str rest;
    bool builds;
    int depth;
    const char *error;
} Parser;

typedef struct Parsed {
    Dim value;
    bool is_condition;
} Parsed;

static Parsed parse_choice(Parser *parser);

static Parsed fail(Parser *parser, const char *error) {
    parser->error = parser->error ? parser->error : error;
    parser->rest.size = 0;
    return (Parsed){DIM_UNKNOWN, false};
}

static void advance(Parser *parser, size_t size) {
    parser->rest = str_trim(str_slice(parser->rest, size, parser->rest.size));
}

static bool is_next(const Parser *parser, const char *mark) {
    return parser->rest.size && parser->rest.data[0] == mark[0] &&
           str_starts_with(parser->rest, mark);
}

static bool accept(Parser *parser, const char *mark) {
    if (!is_next(parser, mark))
        return false;
    advance(parser, strlen(mark));
    return true;
}

static bool accept_word(Parser *parser, const char *word) {
    return is_next(parser, word) && identifier_length(parser->rest) == strlen(word) &&
           accept(parser, word);
}

static Dim as_size(Parser *parser, Parsed parsed) {
    return parsed.is_condition ? fail(parser, "a condition stands where a size is needed").value
                               : parsed.value;
}

static Cond as_condition(Parser *parser, Parsed parsed) {
    return parsed.is_condition ? parsed.value
                               : fail(parser, "a size stands where a condition is needed").value;
}

static Parsed close_parenthesis(Parser *parser, Parsed inside) {
    return accept(parser, ")") ? inside : fail(parser, "a `)` is missing");
}

static Parsed parse_number(Parser *parser) {
    int64_t number = 0;
    size_t size = 0;
    for (; size < parser->rest.size && (unsigned)(parser->rest.data[size] - '0') < 10; size++)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, parser->rest.data[size] - '0', &number))
            return fail(parser, "a number does not fit 64 bits");
    if (size == 0)
        return fail(parser, "a number, a symbol or `(` is missing");
    advance(parser, size);
    return (Parsed){number, false};
}

static Parsed parse_call(Parser *parser, Compute function) {
    if (!accept(parser, "("))
        return fail(parser, "min, max and bcast need arguments");
    Dim result = as_size(parser, parse_choice(parser));
    if (!accept(parser, ","))
        return fail(parser, "min, max and bcast need two arguments or more");
    do
        result = function(parser->dims, result, as_size(parser, parse_choice(parser)));
    while (accept(parser, ","));
    return close_parenthesis(parser, (Parsed){result, false});
}

// Options may use generated names, such as `x_0`, or `batch_size` for `batch size`.
static Dim named_symbol(DimTable *dims, Str name) {
    int index = dims->parses_printed_names ? dims_find_symbol(dims, name) : -1;
    return index < 0 ? dim_symbol(dims, name) : dim_simplify(dims, dims_symbol(dims, index)->bare);
}

static Parsed parse_primary(Parser *parser) {
    if (accept(parser, "("))
        return close_parenthesis(parser, parse_choice(parser));
    Str name = str_slice(parser->rest, 0, identifier_length(parser->rest));
    if (name.size == 0)
        return parse_number(parser);
    advance(parser, name.size);
    if (!is_reserved_word(name))
        return (Parsed){parser->builds ? named_symbol(parser->dims, name) : DIM_UNKNOWN, false};
    if (str_is(name, "True") || str_is(name, "False"))
        return (Parsed){str_is(name, "True"), true};
    if (str_is(name, "min") || str_is(name, "max"))
        return parse_call(parser, str_is(name, "min") ? dim_min : dim_max);
    return str_is(name, "bcast") ? parse_call(parser, dim_bcast)
                                 : fail(parser, "a Python keyword cannot name a symbol");
}

static Parsed parse_signed(Parser *parser) {
    bool has_sign = false, is_negative = false;
    for (bool is_minus; (is_minus = accept(parser, "-")) || accept(parser, "+"); has_sign = true)
        is_negative ^= is_minus;
    Parsed parsed = parse_primary(parser);
    if (!has_sign)
        return parsed;
    return (Parsed){dim_mul(parser->dims, is_negative ? -1 : 1, as_size(parser, parsed)), false};
}

typedef struct Operator {
    const char *mark;
    Compute apply;
} Operator;

static const Operator *accept_operator(Parser *parser, const Operator *operators) {
    for (; parser->rest.size && operators->mark; operators++)
        if (accept(parser, operators->mark))
            return operators;
    return NULL;
}

static Parsed parse_chain(Parser *parser, const Operator *operators, Parsed (*operand)(Parser *)) {
    Parsed left = operand(parser);
    for (const Operator *found; (found = accept_operator(parser, operators));) {
        Dim right = as_size(parser, operand(parser));
        left = (Parsed){found->apply(parser->dims, as_size(parser, left), right), false};
    }
    return left;
}

static Parsed parse_product(Parser *parser) {
    static const Operator operators[] = {
        {"*", dim_mul}, {"//", dim_floor_div}, {"%", dim_mod}, {NULL}};
    return parse_chain(parser, operators, parse_signed);
}

static Parsed parse_sum(Parser *parser) {
    static const Operator operators[] = {{"+", dim_add}, {"-", dim_sub}, {NULL}};
    return parse_chain(parser, operators, parse_product);
}

// As in Python, `1 <= n <= 8` is two comparisons.
static Parsed parse_comparison(Parser *parser) {
    static const Operator operators[] = {{"==", cond_eq}, {"!=", cond_ne}, {"<=", cond_le},
                                         {">=", cond_ge}, {"<", cond_lt},  {">", cond_gt},
                                         {NULL}};
    Parsed left = parse_sum(parser), result = left;
    Cond all = COND_TRUE;
    for (const Operator *found; (found = accept_operator(parser, operators));) {
        Parsed right = parse_sum(parser);
        Dim a = as_size(parser, left), b = as_size(parser, right);
        all = cond_and(parser->dims, all, found->apply(parser->dims, a, b));
        result = (Parsed){all, true};
        left = right;
    }
    return result;
}

static Parsed parse_negation(Parser *parser) {
    size_t count = 0;
    while (accept_word(parser, "not"))
        count++;
    Parsed parsed = parse_comparison(parser);
    if (count == 0)
        return parsed;
    Cond condition = as_condition(parser, parsed);
    return (Parsed){count % 2 ? cond_not(parser->dims, condition) : condition, true};
}

static Parsed parse_junction(Parser *parser, Operator joint, Parsed (*operand)(Parser *)) {
    Parsed left = operand(parser);
    while (accept_word(parser, joint.mark)) {
        Cond right = as_condition(parser, operand(parser));
        left = (Parsed){joint.apply(parser->dims, as_condition(parser, left), right), true};
    }
    return left;
}

static Parsed parse_conjunction(Parser *parser) {
    return parse_junction(parser, (Operator){"and", cond_and}, parse_negation);
}

static Parsed parse_disjunction(Parser *parser) {
    return parse_junction(parser, (Operator){"or", cond_or}, parse_conjunction);
}

static Parsed parse_choice(Parser *parser) {
    if (++parser->depth > MOST_TEXT_DEPTH)
        return fail(parser, "it is nested too deeply");
    Parsed result = parse_disjunction(parser);
    if (accept_word(parser, "if")) {
        Cond condition = as_condition(parser, parse_disjunction(parser));
        if (!accept_word(parser, "else"))
            return fail(parser, "an `if` has no `else`");
        Dim otherwise = as_size(parser, parse_choice(parser));
        result = (Parsed){dim_choice(parser->dims, condition, as_size(parser, result), otherwise),
                          false};
    }
    parser->depth--;
    return result;
}

static Dim parse(DimTable *dims, Str text, Dim (*as_wanted)(Parser *, Parsed), const char **error) {
    Dim result = DIM_UNKNOWN;
    *error = NULL;
    for (int pass = 0; pass < 2 && !*error; pass++) {
        Parser parser = {dims, str_trim(text), .builds = pass == 1};
        Parsed parsed = parse_choice(&parser);
        if (parser.rest.size)
            fail(&parser, str_starts_with(parser.rest, "/")   ? "division is written `//`"
                          : str_starts_with(parser.rest, "=") ? "equality is written `==`"
                                                              : "an operator is missing");
        result = as_wanted(&parser, parsed);
        *error = parser.error;
    }
    if (!*error && !dim_is_known(result))
        *error = "it overflows, divides by zero or is too long";
    return *error ? DIM_UNKNOWN : result;
}

bool dim_is_name(Str text) {
    return text.size && identifier_length(text) == text.size && !is_reserved_word(text);
}

Dim dim_parse(DimTable *dims, Str text, const char **error) {
    // Most declared sizes are a bare name.
    *error = NULL;
    return dim_is_name(text) ? named_symbol(dims, text) : parse(dims, text, as_size, error);
}

Cond cond_parse(DimTable *dims, Str text, const char **error) {
    return parse(dims, text, as_condition, error);
}
