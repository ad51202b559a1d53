// The files that a command reads. The daemon's requests never come here.
#pragma once

#include "base/fault.h"

#include <sys/stat.h>

// It must not move while it is open, and belongs to the thread that opened it.
typedef struct InputFile {
    const char *path;
    ShapedSource source;
    Bytes copy, folder;
    size_t mapped_size; // 0 if the bytes are in `copy`
    int descriptor;
    struct stat opened;      // the file's state before any of it was read
    struct InputFile *older; // the one that the thread opened before it
} InputFile;

// `path` may be `-`. `format` is what --from says; if it is NULL, the ending decides. Close the
// file even if this fails, and close files in the reverse order of opening.
bool input_open(InputFile *file, const char *path, const char *format, Problem *problem);
void input_close(InputFile *file);
// Call this after the last use of the bytes. If the file has been written to since it was opened,
// whatever came of them is void: this replaces the problem, and returns false.
bool input_is_unchanged(const InputFile *file, Problem *problem);
// Appends the paths of the files that hold the model's weights, each ended by a NUL.
bool input_add_external_paths(const InputFile *file, Shaped *shaped, Bytes *paths,
                              Problem *problem);

bool path_has_format(const char *path, ShapedFormat *out);
// For messages: `<stdin>` in place of `-`.
const char *input_label(const char *path);

// The whole file, for the caller to free. Complains and returns NULL if it cannot be read.
char *read_text_file(const char *path);
