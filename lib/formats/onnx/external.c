// Reads the few external tensors that can decide a shape, and only from the model's own folder.
#define _XOPEN_SOURCE 700 // NOLINT: for realpath

#include "formats/onnx/external.h"

#include "formats/onnx/reader.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int64_t parse_size(Str text) {
    int64_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < '0' || text.data[i] > '9' || size >= INT64_MAX / 16)
            return -1;
        size = 10 * size + (text.data[i] - '0');
    }
    return size;
}

ExternalData external_data_of(const Wire *wire, Str tensor) {
    ExternalData data = {.length = INT64_MAX};
    for (Field field; wire_next(wire, &tensor, &field);) {
        if (field.tag != TENSOR_EXTERNAL_DATA)
            continue;
        Str key = wire_find(wire, field.bytes, ENTRY_KEY).bytes;
        Str value = wire_find(wire, field.bytes, ENTRY_VALUE).bytes;
        if (str_is(key, "location"))
            data.location = value;
        else if (str_is(key, "offset"))
            data.offset = parse_size(value);
        else if (str_is(key, "length"))
            data.length = parse_size(value);
    }
    return data;
}

// Whether the path is absolute, or leaves its folder by `..`. Such a file is never even looked up.
static bool climbs_out(Str location) {
    int depth = 0;
    for (size_t begin = 0, end = 0; begin < location.size && depth >= 0; begin = ++end) {
        while (end < location.size && location.data[end] != '/')
            end++;
        Str part = str_slice(location, begin, end);
        depth += str_is(part, "..") ? -1 : part.size && !str_is(part, ".");
    }
    return depth < 0 || str_starts_with(location, "/");
}

ExternalPlace external_data_resolve(Arena *arena, const char *folder, Str location,
                                    const char **path) {
    char root[PATH_MAX], file[PATH_MAX];
    *path = NULL;
    if (location.size == 0 || location.size >= PATH_MAX || memchr(location.data, 0, location.size))
        return EXTERNAL_MISSING;
    if (climbs_out(location))
        return EXTERNAL_OUTSIDE;
    if (!realpath(*folder ? folder : ".", root) ||
        !realpath(arena_printf(arena, "%s/%.*s", root, STR_ARGS(location)).data, file))
        return EXTERNAL_MISSING;
    *path = arena_str(arena, str_of(file)).data;
    size_t size = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(file, root, size) == 0 && file[size] == '/' ? EXTERNAL_INSIDE : EXTERNAL_OUTSIDE;
}

static bool read_range(const char *path, int64_t offset, void *bytes, size_t size) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_read = pread(file, bytes, size, offset) == (ssize_t)size;
    close(file);
    return is_read;
}

// Sizes, axes and indices are wide integers. Of other types only a flag or a list of scales counts.
static bool may_decide_shape(const Type *type) {
    return type->dtype == DTYPE_I64 || type->dtype == DTYPE_I32 || type->shape.rank <= 1;
}

// A missing file gets a note only if it may hold sizes. Most hold weights, which no shape needs.
static bool looks_like_sizes(const Type *type) {
    return type->dtype == DTYPE_I64 && type->size <= MAX_RANK;
}

static void report(OnnxReader *reader, Str tensor, Str location, Severity severity,
                   const char *why) {
    void **reported = map_slot(reader->arena, &reader->unread_files, location);
    if (*reported)
        return;
    *reported = reader;
    Str name = wire_find(&reader->wire, tensor, TENSOR_NAME).bytes;
    Str message = arena_printf(reader->arena,
                               "`%.*s` is stored in `%.*s`, which %s; sizes that depend on its "
                               "elements have no formula",
                               STR_ARGS(name), STR_ARGS(location), why);
    array_push(reader->arena, &reader->graph->diagnostics,
               (Diagnostic){severity, "external-data", .message = message});
}

const void *onnx_read_external(OnnxReader *reader, Str message, const Type *type, size_t size) {
    if (!may_decide_shape(type))
        return NULL;
    ExternalData data = external_data_of(&reader->wire, message);
    if (map_get(&reader->unread_files, data.location))
        return NULL;
    const char *path = NULL;
    ExternalPlace place = EXTERNAL_MISSING;
    if (reader->folder)
        place = external_data_resolve(reader->arena, reader->folder, data.location, &path);
    if (place == EXTERNAL_INSIDE && data.offset >= 0 &&
        (data.length == INT64_MAX || data.length == (int64_t)size)) {
        void *bytes = arena_alloc(reader->arena, size);
        if (read_range(path, data.offset, bytes, size))
            return bytes;
    }
    if (place == EXTERNAL_OUTSIDE)
        report(reader, message, data.location, SEVERITY_WARNING, "is outside the model's folder");
    else if (looks_like_sizes(type))
        report(reader, message, data.location, SEVERITY_NOTE, "could not be read");
    return NULL;
}
