// The files that a command line names. The daemon's requests never come here.
#pragma once

#include "base/fault.h"

typedef struct InputFile {
    ShapedSource source;
    size_t mapped_size; // 0 if the bytes are in `copy`
    Bytes copy, folder;
} InputFile;

// `path` may be `-`. `format` is what --from says; if it is NULL, the extension decides. Close
// the file even if this fails.
bool input_open(InputFile *file, const char *path, const char *format, Problem *problem);
void input_close(InputFile *file);
// For messages: `<stdin>` in place of `-`.
const char *input_label(const char *path);

// The whole file, for the caller to free. Complains and returns NULL if it cannot be read.
char *read_text_file(const char *path);

// Opened by the first write. A regular file appears whole or not at all.
typedef struct OutputFile {
    const char *path; // NULL or `-` is standard output
    bool is_open, replaces;
    int descriptor;
    int error;
    Bytes target, temporary, pending;
} OutputFile;

bool output_is_stdout(const OutputFile *file);
// Complains if writing the file would replace this input.
bool output_spares(const OutputFile *file, const char *input);
// A Call's `write`, with an OutputFile as the sink.
bool output_write(void *sink, ShapedBytes bytes);
// Puts the file in place if `keep`, else throws it away. Complains if any write failed.
bool output_close(OutputFile *file, bool keep);
bool wants_colour(int descriptor);
