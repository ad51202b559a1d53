// Einstein summation. A label numbers either a letter, in ASCII order, or one of the axes under
// `...`, counted from the last.
#include "rules/shapes.h"

enum { LETTERS = 52, ELLIPSIS = -1 };

typedef struct Term {
    int labels[MAX_RANK + 1];
    int count;
    bool has_ellipsis;
} Term;

typedef struct Einsum {
    Str equation;
    size_t next;
    Place places[LETTERS + MAX_RANK]; // the latest axis with each label, and the size so far
    int uses[LETTERS + MAX_RANK];
    int ellipsis_rank;
    bool letters_stretch;
} Einsum;

static bool take_text(Einsum *einsum, const char *text) {
    Str rest = str_slice(einsum->equation, einsum->next, einsum->equation.size);
    for (; str_starts_with(rest, " "); einsum->next++)
        rest = str_slice(rest, 1, rest.size);
    if (!str_starts_with(rest, text))
        return false;
    einsum->next += strlen(text);
    return true;
}

// Stops before whatever cannot continue the term.
static Term take_term(Einsum *einsum) {
    Term term = {.count = 0};
    while (term.count <= MAX_RANK) {
        if (take_text(einsum, term.has_ellipsis ? "" : "...") && !term.has_ellipsis) {
            term.has_ellipsis = true;
            term.labels[term.count++] = ELLIPSIS;
            continue;
        }
        int letter = einsum->next < einsum->equation.size ? einsum->equation.data[einsum->next] : 0;
        if (letter >= 'A' && letter <= 'Z')
            term.labels[term.count++] = letter - 'A';
        else if (letter >= 'a' && letter <= 'z')
            term.labels[term.count++] = letter - 'a' + LETTERS / 2;
        else
            break;
        einsum->next++;
    }
    return term;
}

// A label repeated in one operand takes a diagonal. Between operands, sizes may broadcast.
static void bind_label(Infer *cx, Einsum *einsum, int label, Place place, Place *in_operand) {
    if (in_operand[label].input == place.input) {
        require_equal(cx, in_operand[label], place, "a repeated label takes a diagonal");
    } else {
        in_operand[label] = place;
        if (einsum->uses[label])
            place.size =
                label >= LETTERS || einsum->letters_stretch
                    ? require_broadcast(cx, einsum->places[label], place)
                    : require_equal(cx, einsum->places[label], place, "they share a label");
        einsum->places[label] = place;
    }
    einsum->uses[label]++;
}

static bool bind_operand(Infer *cx, Einsum *einsum, int input) {
    Term term = take_term(einsum);
    int rank = input_rank(cx, input), spare = rank - (term.count - term.has_ellipsis);
    if (spare < 0 || (spare > 0 && !term.has_ellipsis))
        return invalid_op(cx, "has {} labels for `{}`, which has rank {}",
                          term.count - term.has_ellipsis, input_name(cx, input), rank);
    if (spare > 0 && einsum->ellipsis_rank > 0 && spare != einsum->ellipsis_rank)
        may_trap(cx, "`...` stands for different numbers of axes");
    if (spare > einsum->ellipsis_rank)
        einsum->ellipsis_rank = spare;

    Place in_operand[LETTERS + MAX_RANK];
    for (size_t i = 0; i < COUNT_OF(in_operand); i++)
        in_operand[i].input = -1;
    for (int i = 0, axis = 0; i < term.count; i++) {
        if (term.labels[i] != ELLIPSIS)
            bind_label(cx, einsum, term.labels[i], input_axis(cx, input, axis++), in_operand);
        for (int left = spare; term.labels[i] == ELLIPSIS && left > 0; left--)
            bind_label(cx, einsum, LETTERS + left - 1, input_axis(cx, input, axis++), in_operand);
    }
    return !cx->failed;
}

// Without `->`: the ellipsis, then the letters that occur once.
static Term implicit_result(const Einsum *einsum) {
    Term term = {{ELLIPSIS}, 1, true};
    for (int label = 0; label < LETTERS; label++)
        if (einsum->uses[label] == 1)
            term.labels[term.count++] = label;
    return term;
}

static Shape einsum_result(Infer *cx, Einsum *einsum, const Term *term) {
    if (!term->has_ellipsis && einsum->ellipsis_rank > 0)
        may_trap(cx, "the result leaves out the axes of `...`");
    Shape shape = shape_new(cx, term->count + (term->has_ellipsis ? einsum->ellipsis_rank - 1 : 0));
    for (int i = 0, axis = 0; i < term->count; i++) {
        int label = term->labels[i];
        if (label == ELLIPSIS) {
            for (int left = einsum->ellipsis_rank; left > 0; left--)
                shape.dims[axis++] = einsum->places[LETTERS + left - 1].size;
        } else if (einsum->uses[label]) {
            shape.dims[axis++] = einsum->places[label].size;
            einsum->uses[label] = 0;
        } else {
            invalid_op(cx, "has a result label that is repeated or in no operand: \"{}\"",
                       einsum->equation);
            return shape_unknown();
        }
    }
    return shape;
}

// With three or more operands, the work depends on the order in which they are multiplied.
static Shape multiplied_sizes(Infer *cx, const Einsum *einsum) {
    if (input_count(cx) != 2)
        return input_count(cx) == 1 ? shape_copy(cx, SHAPE(0)) : shape_unknown();
    Shape sizes = {0, arena_raw_array(cx->arena, Dim, COUNT_OF(einsum->uses))};
    for (size_t label = 0; label < COUNT_OF(einsum->uses); label++)
        if (einsum->uses[label])
            sizes.dims[sizes.rank++] = einsum->places[label].size;
    return sizes;
}

Shape einsum_shape(Infer *cx, Str equation, bool letters_stretch) {
    Einsum einsum = {.equation = equation, .letters_stretch = letters_stretch};
    bool is_well_formed = true;
    for (int i = 0; i < input_count(cx) && is_well_formed; i++) {
        is_well_formed = has_input(cx, i) && (i == 0 || take_text(&einsum, ","));
        if (is_well_formed && !(require_same_dtype(cx, 0, i) && bind_operand(cx, &einsum, i)))
            return shape_unknown();
    }
    count_macs(cx, multiplied_sizes(cx, &einsum), SCALAR_SHAPE);
    Term result = take_text(&einsum, "->") ? take_term(&einsum) : implicit_result(&einsum);
    if (is_well_formed && einsum.next == equation.size)
        return einsum_result(cx, &einsum, &result);
    invalid_op(cx, "has \"{}\", which is no equation for {} operands", equation, input_count(cx));
    return shape_unknown();
}
