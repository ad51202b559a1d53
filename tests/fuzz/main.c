// libFuzzer's entry points. `--target=NAME` chooses what is fuzzed; libFuzzer ignores that flag.
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

typedef struct Target {
    const char *flag;
    void (*run)(ShapedBytes input);
    void (*mutate)(ShapedBytes input, Bytes *out);
} Target;

// clang-format off
static const Target targets[] = {
    {"--target=json",       fuzz_json},
    {"--target=ops",        fuzz_json, mutate_ops},
    {"--target=onnx",       fuzz_onnx},
    {"--target=mlir",       fuzz_mlir, mutate_mlir},
    {"--target=bytecode",   fuzz_bytecode},
    {"--target=exported",   fuzz_exported},
    {"--target=expression", fuzz_expression},
    {"--target=http",       fuzz_http},
    {"--target=lsp",        fuzz_lsp},
};
// clang-format on

static const Target *target;

const ShapedLimits fuzz_limits = {
    .memory = 64 << 20, .ops = 10000, .work = 300000, .nesting = 100, .rank = 64};

Shaped *fuzz_handle(void) {
    static Shaped *shaped;
    // The sanitizer marks all of a kept arena for each graph, which is slow if it has grown.
    if (!shaped || shaped_memory_used(shaped) > 1 << 20) {
        shaped_free(shaped);
        shaped = shaped_new(&fuzz_limits);
    }
    return shaped;
}

size_t random_below(size_t count) {
    return count ? (size_t)random() % count : 0;
}

ShapedBytes cut_at(ShapedBytes *rest, const char *separator) {
    size_t size = strlen(separator);
    ShapedBytes before = *rest;
    for (; rest->size; *rest = view_from(*rest, 1)) {
        if (rest->data[0] == separator[0] && rest->size >= size &&
            memcmp(rest->data, separator, size) == 0) {
            before.size -= rest->size;
            *rest = view_from(*rest, size);
            break;
        }
    }
    return before;
}

ShapedBytes exact_copy(ShapedBytes bytes) {
    return (ShapedBytes){memcpy(malloc(bytes.size), bytes.data, bytes.size), bytes.size};
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    for (int i = 1; i < *count; i++)
        for (size_t t = 0; t < COUNT_OF(targets); t++)
            if (strcmp((*arguments)[i], targets[t].flag) == 0)
                target = &targets[t];
    if (target)
        return 0;
    for (size_t t = 0; t < COUNT_OF(targets); t++)
        fprintf(stderr, "%s %s\n", t ? "  or" : "give", targets[t].flag);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    target->run((ShapedBytes){(const char *)data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Bytes changed = {0};
    srandom(seed);
    if (target->mutate)
        target->mutate((ShapedBytes){(const char *)data, size}, &changed);
    if (changed.size && changed.size <= capacity)
        memcpy(data, changed.data, size = changed.size);
    else
        size = LLVMFuzzerMutate(data, size, capacity);
    bytes_free(&changed);
    return size;
}
