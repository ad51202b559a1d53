// Writes expressions as a person would: common factors taken out, remainders as `%`, positive
// terms first and in alphabetical order. Each expression's text is made once.
#include "dim/polynomial.h"

#include <stdlib.h>

typedef enum Precedence {
    BINDS_CHOICE,
    BINDS_OR,
    BINDS_AND,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_QUOTIENT, // as tight as a product in Python, but set in parentheses inside one
    BINDS_PRODUCT,
    BINDS_ATOM,
} Precedence;

// One printed term: a coefficient times `text`.
typedef struct Piece {
    int64_t coefficient;
    Str text;
    Precedence precedence;
} Piece;

typedef Array(Piece) Pieces;

static Piece piece_of(DimTable *dims, Dim dim);

static void put_piece(Buffer *out, Piece piece, Precedence needed) {
    bool is_loose = piece.precedence < needed;
    if (is_loose)
        put_char(out, '(');
    put_str(out, piece.text);
    if (is_loose)
        put_char(out, ')');
}

static void put_operand(Buffer *out, DimTable *dims, Dim dim, Precedence needed) {
    if (dim_is_int(dim))
        put_int(out, dim);
    else
        put_piece(out, piece_of(dims, dim), needed);
}

static Piece divided(DimTable *dims, Dim a, const char *mark, Dim b) {
    Buffer out = {dims->arena};
    put_operand(&out, dims, a, BINDS_PRODUCT);
    put_text(&out, mark);
    put_operand(&out, dims, b, BINDS_ATOM);
    return (Piece){1, buffer_str(&out), BINDS_QUOTIENT};
}

static size_t digits_at(Str text, size_t at) {
    size_t end = at;
    while (end < text.size && text.data[end] >= '0' && text.data[end] <= '9')
        end++;
    return end - at;
}

// Alphabetical, but `x2` goes before `x10`.
static int compare_naturally(Str a, Str b) {
    size_t at = 0;
    while (at < a.size && at < b.size && a.data[at] == b.data[at])
        at++;
    size_t left = digits_at(a, at), right = digits_at(b, at);
    bool is_in_number = (left && right) || (at > 0 && digits_at(a, at - 1));
    if (is_in_number && left != right)
        return left < right ? -1 : 1;
    if (at == a.size || at == b.size)
        return (at < a.size) - (at < b.size);
    return (unsigned char)a.data[at] - (unsigned char)b.data[at];
}

static int compare_pieces(const void *left, const void *right) {
    const Piece *a = left, *b = right;
    if ((a->coefficient < 0) != (b->coefficient < 0))
        return a->coefficient < 0 ? 1 : -1;
    if ((a->precedence < BINDS_PRODUCT) != (b->precedence < BINDS_PRODUCT))
        return a->precedence < BINDS_PRODUCT ? 1 : -1;
    return compare_naturally(a->text, b->text);
}

// Most lists are short, and a long sum is nearly in order as it was built. So this is an insertion
// sort, which hands over to qsort if it has to move too much.
static inline void sort_pieces(Piece *pieces, size_t count,
                               int (*compare)(const void *, const void *)) {
    size_t moves = 0, sorted = 1;
    for (; sorted < count && moves <= 4 * count; sorted++) {
        Piece piece = pieces[sorted];
        size_t at = sorted;
        for (; at > 0 && compare(&pieces[at - 1], &piece) > 0; at--, moves++)
            pieces[at] = pieces[at - 1];
        pieces[at] = piece;
    }
    if (sorted < count)
        qsort(pieces, count, sizeof *pieces, compare);
}

static Piece multiplied(DimTable *dims, int64_t coefficient, Piece *factors, size_t count) {
    sort_pieces(factors, count, compare_pieces);
    Buffer out = {dims->arena};
    for (size_t i = 0; i < count; i++) {
        put_text(&out, i ? "*" : "");
        put_piece(&out, factors[i], BINDS_PRODUCT);
    }
    return (Piece){coefficient, buffer_str(&out), BINDS_PRODUCT};
}

// Where 32 divides h, 32*(h//32) is h and 8*(h//32) is h//4.
static Piece factor_piece(DimTable *dims, Dim factor, int64_t *coefficient) {
    const Node *node = node_of(dims, factor);
    int64_t shared = node->is_exact ? gcd(*coefficient, node->operands[1]) : 1;
    if (shared == 1)
        return piece_of(dims, factor);
    *coefficient /= shared;
    return shared == node->operands[1]
               ? piece_of(dims, node->operands[0])
               : divided(dims, node->operands[0], "//", node->operands[1] / shared);
}

static Piece product_piece(DimTable *dims, int64_t coefficient, DimList factors) {
    if (factors.count == 1) {
        Piece piece = factor_piece(dims, factors.at[0], &coefficient);
        return (Piece){coefficient, piece.text, piece.precedence};
    }
    Piece *pieces = arena_raw_array(dims->arena, Piece, factors.count);
    for (int i = 0; i < factors.count; i++)
        pieces[i] = factor_piece(dims, factors.at[i], &coefficient);
    return multiplied(dims, coefficient, pieces, factors.count);
}

// If the polynomial contains a multiple of a - b*(a//b), removes it and returns it as `a % b`.
static bool take_remainder(DimTable *dims, Dim *dim, Piece *piece) {
    Terms terms;
    terms_of(dims, *dim, &terms);
    for (int i = terms.count - 1; i >= 0 && terms.count > 1; i--) {
        Dim atom = newest_atom(dims, monomial_at(&terms, i), 1 << DIM_FLOOR_DIV);
        if (!dim_is_known(atom))
            continue;
        Dim a = node_of(dims, atom)->operands[0], b = node_of(dims, atom)->operands[1];
        Dim times = dim_neg(dims, dim_exact_div(dims, split_by_atom(dims, *dim, atom).factor, b));
        if (!dim_is_int(times))
            continue;
        Dim rest =
            dim_sub(dims, *dim, dim_mul(dims, times, dim_sub(dims, a, dim_mul(dims, b, atom))));
        if (!dim_is_known(rest) || term_count(dims, rest) + term_count(dims, a) >= terms.count)
            continue;
        *piece = divided(dims, a, " % ", b);
        piece->coefficient = times;
        *dim = rest;
        return true;
    }
    return false;
}

// A factor of the form atom + rest, or DIM_UNKNOWN.
static Dim linear_factor(DimTable *dims, Dim dim) {
    Terms terms;
    terms_of(dims, dim, &terms);
    for (int i = terms.count - 1; i >= 0; i--) {
        DimList factors = factors_at(dims, &terms, i);
        for (int j = 0; j < factors.count && factors.count > 1; j++) {
            Split split = split_by_atom(dims, dim, factors.at[j]);
            Dim rest = dim_exact_div(dims, split.rest, split.factor);
            if (dim_is_known(rest))
                return dim_add(dims, factors.at[j], rest);
        }
        if (factors.count > 1)
            break;
    }
    return DIM_UNKNOWN;
}

// batch*past + batch*seq as batch*(past + seq).
static bool as_factors(DimTable *dims, Dim dim, Piece *piece) {
    Array(Dim) factors = {0};
    for (Dim factor; dim_is_node(dim) && dim_is_node(factor = linear_factor(dims, dim));) {
        Dim rest = dim_exact_div(dims, dim, factor);
        if (!dim_is_known(rest))
            return false;
        array_push(dims->arena, &factors, factor);
        dim = rest;
    }
    if (factors.count == 0 || !dim_is_node(dim))
        return false;
    Terms terms;
    terms_of(dims, dim, &terms);
    int64_t content = gcd(content_of(&terms), terms.constant);
    content = coefficient_at(&terms, 0) < 0 ? -content : content;
    Dim last = dim_exact_div(dims, dim, content);
    if (!dim_is_node(last))
        return false;
    array_push(dims->arena, &factors, last);
    *piece = product_piece(dims, content, (DimList){factors.items, (int)factors.count});
    return true;
}

// (h + 1)//2 - 1 as (h - 1)//2.
static bool as_one_quotient(DimTable *dims, const Terms *terms, Piece *piece) {
    if (terms->count != 1 || coefficient_at(terms, 0) != 1 || terms->constant == 0)
        return false;
    const Node *node = node_of(dims, monomial_at(terms, 0));
    if (node->kind != DIM_FLOOR_DIV || !dim_is_int(node->operands[1]) ||
        !dim_has_kind(dims, node->operands[0], DIM_SUM) ||
        node_of(dims, node->operands[0])->operands[0] == 0)
        return false;
    Dim numerator =
        dim_add(dims, node->operands[0], dim_mul(dims, terms->constant, node->operands[1]));
    if (dim_is_known(numerator))
        *piece = divided(dims, numerator, "//", node->operands[1]);
    return dim_is_known(numerator);
}

// Returns the constant term.
static int64_t collect_pieces(DimTable *dims, Dim dim, Pieces *pieces) {
    Piece piece;
    array_reserve(dims->arena, pieces, term_count(dims, dim));
    while ((traits_of(dims, dim) & HAS_QUOTIENT) && take_remainder(dims, &dim, &piece))
        array_push(dims->arena, pieces, piece);
    Terms terms;
    terms_of(dims, dim, &terms);
    if (as_one_quotient(dims, &terms, &piece) ||
        (terms.count > 1 && (traits_of(dims, dim) & HAS_PRODUCT) &&
         as_factors(dims, dim, &piece))) {
        array_push(dims->arena, pieces, piece);
        return 0;
    }
    for (int i = 0; i < terms.count; i++)
        array_push(dims->arena, pieces,
                   product_piece(dims, coefficient_at(&terms, i), factors_at(dims, &terms, i)));
    return terms.constant;
}

static void put_magnitude(Buffer *out, int64_t number) {
    size_t start = out->size;
    put_int(out, number);
    if (number < 0)
        memmove(out->data + start, out->data + start + 1, --out->size - start);
}

static Precedence put_pieces(Buffer *out, Piece *pieces, size_t count, int64_t constant) {
    sort_pieces(pieces, count, compare_pieces);
    bool constant_leads = count == 0 || (constant > 0 && pieces[0].coefficient < 0);
    if (constant_leads)
        put_int(out, constant);
    for (size_t i = 0; i < count; i++) {
        int64_t coefficient = pieces[i].coefficient;
        bool is_first = i == 0 && !constant_leads, is_unit = coefficient == 1 || coefficient == -1;
        put_text(out, coefficient < 0 ? (is_first ? "-" : " - ") : is_first ? "" : " + ");
        if (!is_unit) {
            put_magnitude(out, coefficient);
            put_char(out, '*');
        }
        put_piece(out, pieces[i],
                  is_unit && !(is_first && coefficient < 0) ? BINDS_QUOTIENT : BINDS_PRODUCT);
    }
    if (!constant_leads && constant != 0) {
        put_text(out, constant < 0 ? " - " : " + ");
        put_magnitude(out, constant);
    }
    if (count != 1 || constant != 0 || pieces[0].coefficient < 0)
        return BINDS_SUM;
    bool is_bare = pieces[0].coefficient == 1 && pieces[0].precedence >= BINDS_QUOTIENT;
    return is_bare ? pieces[0].precedence : BINDS_PRODUCT;
}

static const char *comparison_mark(DimKind kind, bool is_strict) {
    static const char *const marks[] = {
        [COND_EQ] = " == ", [COND_NE] = " != ", [COND_LE] = " <= ", [COND_GE] = " >= "};
    return !is_strict ? marks[kind] : kind == COND_LE ? " < " : " > ";
}

// Negative terms move to the other side: `k <= vocab`, `n < m`, `n <= m + 2`, `h % 2 == 0`.
static void put_comparison(Buffer *out, DimTable *dims, const Node *node) {
    Dim subject = node->operands[0], bound = node->operands[1];
    const Node *inner = node_of(dims, subject);
    if (inner->is_exact && dim_is_known(dim_mul(dims, bound, inner->operands[1]))) {
        bound = dim_mul(dims, bound, inner->operands[1]);
        subject = inner->operands[0];
    }
    bool is_pinned = node->kind == COND_LE && bound == 0 && base_range(dims, subject).min == 0;
    Pieces pieces = {0};
    int64_t constant = collect_pieces(dims, subject, &pieces), right = 0;
    bool fits = !__builtin_sub_overflow(bound, constant, &right);
    sort_pieces(pieces.items, pieces.count, compare_pieces);
    size_t left_count = 0;
    while (left_count < pieces.count && (pieces.items[left_count].coefficient > 0 || !fits))
        left_count++;
    for (size_t i = left_count; i < pieces.count; i++)
        pieces.items[i].coefficient = -pieces.items[i].coefficient;

    Piece *first = pieces.items, *second = pieces.items + left_count;
    size_t second_count = pieces.count - left_count;
    DimKind kind = is_pinned ? COND_EQ : node->kind;
    bool is_strict = second_count && kind >= COND_LE && right == (kind == COND_LE ? -1 : 1);
    if (second_count && !is_strict && (right < 0 || left_count == 0) && right != INT64_MIN) {
        put_pieces(out, second, second_count, 0);
        put_text(out, comparison_mark(kind == COND_LE   ? COND_GE
                                      : kind == COND_GE ? COND_LE
                                                        : kind,
                                      false));
        put_pieces(out, first, left_count, -right);
        return;
    }
    put_pieces(out, first, left_count, fits ? 0 : constant);
    put_text(out, comparison_mark(kind, is_strict));
    put_pieces(out, second, second_count, is_strict ? 0 : fits ? right : bound);
}

static int compare_texts(const void *a, const void *b) {
    return compare_naturally(((const Piece *)a)->text, ((const Piece *)b)->text);
}

// Parts are sorted alphabetically. Those with a symbolic divisor stay last, after their guards.
static void put_junction(Buffer *out, DimTable *dims, const Node *node) {
    Piece *parts = arena_raw_array(dims->arena, Piece, node->count);
    size_t movable = 0;
    for (int i = 0; i < node->count; i++) {
        parts[i] = piece_of(dims, node->operands[i]);
        movable += movable == (size_t)i && !has_division(dims, node->operands[i]);
    }
    sort_pieces(parts, movable, compare_texts);
    for (int i = 0; i < node->count; i++) {
        put_text(out, i == 0 ? "" : node->kind == COND_AND ? " and " : " or ");
        put_piece(out, parts[i], BINDS_COMPARISON);
    }
}

// bcast takes two arguments: the list up to its last group, whose text is kept, and that group.
static void put_bcast(Buffer *out, DimTable *dims, Dim list) {
    int width = node_of(dims, list)->width;
    int count = width <= BCAST_GROUP ? 1 : (width - 1) % BCAST_GROUP + 1;
    Dim group[BCAST_GROUP];
    for (int i = count - 1; i >= 0; i--)
        group[i] = take_last_operand(dims, &list, DIM_BCAST);
    put_text(out, "bcast(");
    put_operand(out, dims, list, BINDS_CHOICE);
    put_text(out, ", ");
    for (int i = 1; i < count; i++)
        put_text(out, "bcast(");
    for (int i = 0; i < count; i++) {
        put_operand(out, dims, group[i], BINDS_CHOICE);
        put_text(out, i == 0 ? "" : ")");
        put_text(out, i == count - 1 ? ")" : ", ");
    }
}

static void put_extremum(Buffer *out, DimTable *dims, Dim list) {
    const Node *node = node_of(dims, list);
    const Node *before = node->width > 2 ? node_of(dims, node->operands[0]) : NULL;
    if (before && before->text) {
        put_str(out, (Str){before->text, before->text_size - 1});
        put_text(out, ", ");
        put_operand(out, dims, node->operands[1], BINDS_CHOICE);
        put_char(out, ')');
        return;
    }
    Dim *operands = arena_raw_array(dims->arena, Dim, node->width);
    int count = list_operands(dims, list, node->kind, operands);
    for (int i = 0; i < count; i++) {
        put_text(out, i ? ", " : node->kind == DIM_MIN ? "min(" : "max(");
        put_operand(out, dims, operands[i], BINDS_CHOICE);
    }
    put_char(out, ')');
}

static Precedence put_node(Buffer *out, DimTable *dims, Dim dim) {
    const Node *node = node_of(dims, dim);
    const Dim *at = node->operands;
    Pieces pieces = {0};
    switch (node->kind) {
    case DIM_FLOOR_DIV:
    case DIM_FRACTION:
        put_str(out, divided(dims, at[0], node->kind == DIM_FRACTION ? "/" : "//", at[1]).text);
        return BINDS_QUOTIENT;
    case DIM_MIN:
    case DIM_MAX:
        put_extremum(out, dims, dim);
        return BINDS_ATOM;
    case DIM_BCAST:
        put_bcast(out, dims, dim);
        return BINDS_ATOM;
    case DIM_CHOICE:
        put_operand(out, dims, at[1], BINDS_OR);
        put_text(out, " if ");
        put_operand(out, dims, at[0], BINDS_OR);
        put_text(out, " else ");
        put_operand(out, dims, at[2], BINDS_CHOICE);
        return BINDS_CHOICE;
    case DIM_PRODUCT:
    case DIM_SUM: {
        int64_t constant = collect_pieces(dims, dim, &pieces);
        return put_pieces(out, pieces.items, pieces.count, constant);
    }
    case COND_AND:
    case COND_OR:
        put_junction(out, dims, node);
        return node->kind == COND_AND ? BINDS_AND : BINDS_OR;
    default:
        put_comparison(out, dims, node);
        return BINDS_COMPARISON;
    }
}

static Piece piece_of(DimTable *dims, Dim dim) {
    Node *node = node_of(dims, dim);
    if (node->kind == DIM_SYMBOL)
        return (Piece){1, dims->symbols.items[node->newest_symbol]->name, BINDS_ATOM};
    if (!node->text) {
        Buffer out = {dims->arena};
        buffer_reserve(&out, (node->traits & HAS_CASES ? 18 : 6) * (size_t)node->size);
        node->precedence = put_node(&out, dims, dim);
        node->text = out.data;
        node->text_size = (uint32_t)out.size;
        spend_steps(dims, 2 + node->count + (node->kind == DIM_BCAST ? 0 : node->width) +
                              (int)(out.size / 64));
    }
    return (Piece){1, {node->text, node->text_size}, node->precedence};
}

Str dim_text(DimTable *dims, Dim dim) {
    return dim_is_node(dim) ? piece_of(dims, dim).text : (Str){0};
}

void put_dim(Buffer *out, DimTable *dims, Dim dim) {
    if (dim_is_known(dim))
        put_operand(out, dims, dim, BINDS_CHOICE);
    else
        put_char(out, '?');
}

void put_cond(Buffer *out, DimTable *dims, Cond condition) {
    if (dim_is_int(condition))
        put_text(out, condition == COND_FALSE ? "False" : "True");
    else
        put_dim(out, dims, condition);
}

void put_dim_json(Buffer *out, DimTable *dims, Dim dim) {
    if (!dim_is_known(dim)) {
        put_text(out, "null");
    } else if (dim_is_int(dim)) {
        put_json_int(out, dim);
    } else {
        put_char(out, '"');
        put_str(out, piece_of(dims, dim).text);
        put_char(out, '"');
    }
}
