// What the two files of `shaped check` share.
#pragma once

#include "cli/arguments.h"
#include "cli/file_list.h"
#include "cli/report.h"

typedef struct CheckedFile {
    ListedFile listed;
    Report report;
    bool is_unreadable;
    bool is_skipped;      // it turned out to be no graph, and that is no mistake
    Bytes missing;        // of MissingOption: the options that name what this graph lacks
    Bytes external_paths; // see input_add_external_paths
} CheckedFile;

typedef struct MissingOption {
    size_t index; // in the analysis options
    Problem problem;
} MissingOption;

// Fills in the file's results. `shaped` is NULL if there was no memory for it. May run on any
// thread.
void check_file(const Arguments *arguments, Shaped *shaped, CheckedFile *file,
                bool lists_external_data);
