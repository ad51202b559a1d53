// The files that `shaped check` is given, with each folder replaced by the graphs under it.
#pragma once

#include "base/bytes.h"

typedef struct ListedFile {
    char *path;
    bool is_from_folder; // rather than named on the command line
} ListedFile;

// Appends to an array of ListedFile. A folder gives, in the order of their names, the files at any
// depth that have a format's ending; hidden entries and links to folders are left out. Complains
// if a folder cannot be read.
bool file_list_add(Bytes *list, const char *path);
void file_list_free(Bytes *list);
