#include <shapes/attention.h>
#include <stdio.h>

int main(void) {
    attention_inputs in = {.x_shape = {1, 3, 24}, .past_keys_shape = {1, 2, 7, 12}};
    attention_outputs out;
    const char *unmet = attention_shapes(&in, &out);
    if (unmet)
        printf("needs %s\n", unmet);
    else
        printf("%lld keys\n", (long long)out.keys_shape[2]);
}
