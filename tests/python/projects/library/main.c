#include <shaped.h>
#include <stdio.h>

int main(void) {
    static char text[1 << 20];
    ShapedSource source = {.bytes = {text, fread(text, 1, sizeof text, stdin)}};
    Shaped *shaped = shaped_new(NULL);
    ShapedBytes answer;
    if (!shaped || shaped_analyze(shaped, &source, NULL) || shaped_write_answer(shaped, &answer))
        return fprintf(stderr, "%s\n", shaped ? shaped_error(shaped) : "out of memory"), 1;
    fwrite(answer.data, 1, answer.size, stdout);
    shaped_free(shaped);
}
