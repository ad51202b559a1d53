// Changes MLIR text so that it often still reads: a number becomes an awkward one, or a tensor
// type changes everywhere it is written.
#include "fuzz.h"

#include <ctype.h>

static const char *const numbers[] = {
    "0",
    "0",
    "1",
    "1",
    "2",
    "3",
    "5",
    "64",
    "65",
    "1025",
    "2147483647",
    "2147483648",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "-1",
    "-2",
    "-2147483648",
    "-9223372036854775808",
};

static void change_number(ShapedBytes text, Bytes *out) {
    size_t begin = random_below(text.size);
    while (begin < text.size && !(isdigit((unsigned char)text.data[begin]) && begin &&
                                  strchr(" <[(x:", text.data[begin - 1])))
        begin++;
    size_t end = begin;
    while (end < text.size && isdigit((unsigned char)text.data[end]))
        end++;
    bytes_add(out, text.data, begin);
    bytes_add_text(out, random_of(numbers));
    bytes_add_view(out, view_from(text, end));
}

static void add_sizes(Bytes *out, ShapedBytes sizes) {
    size_t changed = random_below(4);
    for (size_t i = 0; sizes.size || i == changed; i++) {
        size_t how = i == changed ? random_below(4) : 4; // add, drop, replace, open or keep
        ShapedBytes size = how ? view_cut(&sizes, 'x') : view_of("");
        if (how == 0 || how == 2)
            size = view_of(numbers[random_below(COUNT_OF(numbers) - 4)]);
        if (how != 1) {
            bytes_add_view(out, how == 3 ? view_of("?") : size);
            bytes_add_text(out, "x");
        }
    }
}

static void change_type(ShapedBytes text, Bytes *out) {
    ShapedBytes rest = view_from(text, random_below(text.size));
    cut_at(&rest, "tensor<");
    size_t size = 0;
    while (size < rest.size && rest.data[size] && strchr("0123456789?x*", rest.data[size]))
        size++;
    if (size == rest.size || !isalpha((unsigned char)rest.data[size]))
        return;
    Bytes before = {0}, after = {0};
    bytes_add_format(&before, "tensor<%.*s", (int)size + 1, rest.data);
    bytes_add_text(&after, "tensor<");
    if (random_below(12))
        add_sizes(&after, (ShapedBytes){rest.data, size});
    else
        bytes_add_text(&after, "*x");
    bytes_add(&after, rest.data + size, 1);
    while (bytes_add_view(out, cut_at(&text, bytes_string(&before))), text.size)
        bytes_add_view(out, bytes_view(&after));
    bytes_free(&before);
    bytes_free(&after);
}

void mutate_mlir(ShapedBytes input, Bytes *out) {
    size_t choice = random_below(4);
    if (choice < 2)
        (choice ? change_number : change_type)(input, out);
}
