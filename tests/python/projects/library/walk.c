#include <shaped.h>
#include <stdio.h>

int main(void) {
    static char text[1 << 20];
    ShapedSource source = {.bytes = {text, fread(text, 1, sizeof text, stdin)}};
    ShapedSize sizes[] = {{"batch", 1}, {"seq", 8}, {"past", 100}};
    Shaped *shaped = shaped_new(NULL);
    if (!shaped || shaped_analyze(shaped, &source, NULL) || shaped_set_sizes(shaped, sizes, 3))
        return fprintf(stderr, "%s\n", shaped ? shaped_error(shaped) : "out of memory"), 1;

    ShapedValue output;
    for (size_t i = 0; shaped_value(shaped, SHAPED_OUTPUTS, i, &output) == SHAPED_OK; i++) {
        printf("%.*s is %.*s:", (int)output.name.size, output.name.data, (int)output.type.size,
               output.type.data);
        for (int axis = 0; axis < output.rank; axis++) {
            int64_t size = -1;
            shaped_formula_value(shaped, output.shape[axis], &size);
            printf(" %lld", (long long)size);
        }
        printf("\n");
    }
    shaped_free(shaped);
}
