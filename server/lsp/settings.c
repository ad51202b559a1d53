// Analysis options from the editor's settings, by patterns of file names:
//
//     {"files": {"encoder.mlir": {"input": ["arg0=batch,seq"], "assume": "seq <= 512"}}}
#include "lsp/lsp.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

void lsp_set_settings(Lsp *lsp, const cJSON *settings) {
    if (!cJSON_IsObject(settings))
        return;
    cJSON_Delete(lsp->settings);
    lsp->settings = cJSON_Duplicate(settings, true);
    for (OpenFile *file = lsp->files; file; file = file->next)
        lsp_mark_stale(lsp, file);
}

static void add_unescaped(Bytes *out, const char *uri) {
    for (; *uri; uri++) {
        char c = *uri;
        if (c == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
            c = (char)strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16);
            uri += 2;
        }
        bytes_add(out, &c, 1);
    }
}

// A pattern may leave out the folders at the start of the path.
static bool matches(const char *pattern, const char *path) {
    pattern += strncmp(pattern, "**/", 3) == 0 ? 3 : 0;
    for (; path; path = strchr(path + 1, '/')) {
        if (fnmatch(pattern, path, 0) == 0 || (*path == '/' && fnmatch(pattern, path + 1, 0) == 0))
            return true;
    }
    return false;
}

// `printed` gathers the strings to free: any value but a string is passed as its JSON.
static void add_option(Bytes *options, Bytes *printed, const char *name, const cJSON *value) {
    char *json = cJSON_IsString(value) ? NULL : cJSON_PrintUnformatted(value);
    bytes_add(printed, &json, sizeof json);
    bytes_add(options, &(ShapedOption){name, json ? json : value->valuestring},
              sizeof(ShapedOption));
}

static void add_options(Bytes *options, Bytes *printed, const cJSON *object) {
    for (const cJSON *member = object->child; member; member = member->next) {
        if (!cJSON_IsArray(member))
            add_option(options, printed, member->string, member);
        for (const cJSON *item = member->child; cJSON_IsArray(member) && item; item = item->next)
            add_option(options, printed, member->string, item);
    }
}

void lsp_set_options(const Lsp *lsp, const cJSON *settings, OpenFile *file) {
    Bytes options = {0}, printed = {0}, path = {0};
    const cJSON *patterns = json_get(settings, "files");
    add_unescaped(&path, file->uri);
    bytes_add(&options, lsp->options.items, lsp->options.count * sizeof(ShapedOption));
    if (path.size && matches("*.ttgir", bytes_string(&path)))
        bytes_add(&options, &(ShapedOption){"with", "layouts"}, sizeof(ShapedOption));
    for (const cJSON *entry = cJSON_IsObject(patterns) ? patterns->child : NULL; entry;
         entry = entry->next) {
        if (cJSON_IsObject(entry) && path.size && matches(entry->string, bytes_string(&path)))
            add_options(&options, &printed, entry);
    }
    ShapedOptions all = {(const ShapedOption *)options.data, options.size / sizeof(ShapedOption)};
    document_set_options(&file->document, all);
    for (size_t i = 0; i < printed.size / sizeof(char *); i++)
        cJSON_free(((char **)printed.data)[i]);
    bytes_free(&printed);
    bytes_free(&options);
    bytes_free(&path);
}
