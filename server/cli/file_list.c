#include "cli/file_list.h"

#include "base/complain.h"
#include "cli/input.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

static bool add_file(Bytes *list, const char *path, bool is_from_folder) {
    ListedFile file = {strdup(path), is_from_folder};
    if (file.path)
        bytes_add(list, &file, sizeof file);
    if (file.path && !list->failed)
        return true;
    free(file.path);
    return complain("out of memory");
}

static bool add_folder(Bytes *list, const char *folder);

// A broken link with a graph's ending is listed, so that it is reported.
static bool add_entry(Bytes *list, const char *path) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(list, path);
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    return is_special || !path_has_format(path, &(ShapedFormat){0}) || add_file(list, path, true);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool add_folder(Bytes *list, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return complain("%s: %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool ok = true;
    for (int i = 0; i < count; i++) {
        Bytes path = {0};
        bytes_add_format(&path, "%s%s%s", folder, slash, entries[i]->d_name);
        ok = ok && (path.failed ? complain("out of memory") : add_entry(list, path.data));
        bytes_free(&path);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

bool file_list_add(Bytes *list, const char *path) {
    struct stat status;
    bool is_folder = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder ? add_folder(list, path) : add_file(list, path, false);
}

void file_list_free(Bytes *list) {
    for (size_t i = 0; i < list->size / sizeof(ListedFile); i++)
        free(((ListedFile *)list->data)[i].path);
    bytes_free(list);
}
