// The file, or standard output, that a command writes its result to.
#pragma once

#include "cli/input.h"

// Opened by the first write. A regular file appears whole or not at all.
typedef struct OutputFile {
    const char *path; // NULL or `-` is standard output
    bool is_open, replaces;
    int descriptor;
    int error;
    Bytes target, temporary, pending;
} OutputFile;

// Sees through symbolic and hard links. `-` is standard input.
bool paths_are_one_file(const char *a, const char *b);

bool output_is_stdout(const OutputFile *file);
// Whether the output is a regular file that exists already.
bool output_would_replace(const OutputFile *file);
// False, with a complaint, if writing would replace the file at `path`.
// `role` says what that file is: "the input".
bool output_spares(const OutputFile *file, const char *path, const char *role);
// The same for several paths, each ended by a NUL.
bool output_spares_all(const OutputFile *file, ShapedBytes paths, const char *role);
// The same for the files that hold a model's weights.
bool output_spares_external_data(const OutputFile *file, const InputFile *input, Shaped *shaped,
                                 Problem *problem);
// A Call's `write`, with an OutputFile as the sink.
bool output_write(void *sink, ShapedBytes bytes);
// Puts the file in place if `keep`, else throws it away. Complains if any write failed.
bool output_close(OutputFile *file, bool keep);
// For a signal handler: removes the file that is being written, if there is one.
void output_remove_unfinished(void);
bool wants_colour(int descriptor);
