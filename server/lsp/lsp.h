// `shaped lsp`: one thread, which analyses a whole file again after each burst of edits.
#pragma once

#include "documents/document.h"
#include "lsp/channel.h"

typedef struct OpenFile {
    char *uri;
    int version;
    Document document;
    bool is_stale;            // it has changed since its diagnostics were sent
    Problem settings_problem; // why it was analysed without its settings
    struct OpenFile *next;
} OpenFile;

typedef struct Lsp {
    Channel channel;
    ShapedLimits limits;
    ShapedOptions options; // from the command line, for every file
    cJSON *settings;
    OpenFile *files;
    bool is_initialized, is_shut_down, can_refresh_hints;
    unsigned requests_sent;
} Lsp;

// Serves the channel until it ends, frees everything, and returns the exit status.
int lsp_serve(Lsp *lsp);

// files.c
OpenFile *lsp_file(const Lsp *lsp, const cJSON *params);
void lsp_open(Lsp *lsp, const cJSON *params);
void lsp_change(Lsp *lsp, const cJSON *params);
void lsp_close(Lsp *lsp, const cJSON *params);
void lsp_close_all(Lsp *lsp);
// Analyses the stale files and publishes their diagnostics, unless a newer edit is waiting.
void lsp_refresh(Lsp *lsp);
Position position_of(const cJSON *position);
// These need the document's lines to have been made.
void add_position(Bytes *out, OpenFile *file, size_t offset);
void add_range(Bytes *out, OpenFile *file, ShapedRange range);

// settings.c
void lsp_set_settings(Lsp *lsp, const cJSON *settings);
// Gives the file the command line's options and, unless `settings` is NULL, those that match it.
void lsp_set_options(const Lsp *lsp, const cJSON *settings, OpenFile *file);

// requests.c: each appends its result.
void lsp_hover(Lsp *lsp, const cJSON *params, Bytes *out);
void lsp_definition(Lsp *lsp, const cJSON *params, Bytes *out);
void lsp_inlay_hints(Lsp *lsp, const cJSON *params, Bytes *out);
