// `shaped lsp`: a loop that takes messages, and analyses a whole file again after each burst of
// edits.
//
// Most files take less time than a keystroke, and are analysed on the loop. One that is large, or
// turns out slow, gets a thread. Requests about it are then parked, while all else goes on.
#pragma once

#include "documents/document.h"
#include "lsp/channel.h"

typedef struct OpenFile {
    char *uri;
    int version;
    Document document;
    bool is_stale;            // it has changed since its diagnostics were sent
    bool has_job;             // a thread is analysing it, or an earlier version of it
    bool is_slow;             // it was once too much for the loop
    Problem settings_problem; // why it was analysed without its settings
    struct OpenFile *next;
} OpenFile;

typedef struct Lsp {
    Channel channel;
    ShapedLimits limits;
    ShapedOptions options; // from the command line, for every file
    cJSON *settings;
    OpenFile *files;
    struct Job *jobs;
    int job_pipe[2]; // a thread that has finished writes a byte to it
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
// After a change to its text or its settings.
void lsp_mark_stale(Lsp *lsp, OpenFile *file);
void lsp_publish(Lsp *lsp, OpenFile *file, bool is_open);
Position position_of(const cJSON *position);
// These need the document's lines to have been made.
void add_position(Bytes *out, OpenFile *file, size_t offset);
void add_range(Bytes *out, OpenFile *file, ShapedRange range);

// analysis.c
bool lsp_prepare_jobs(Lsp *lsp);
// Publishes what threads have finished, and analyses the stale files unless an edit is waiting.
void lsp_refresh(Lsp *lsp);
// Tells the file's thread to stop, and does not wait for it.
void lsp_cancel_job(Lsp *lsp, const OpenFile *file, bool is_closing);
// Cancels all threads, and waits for them.
void lsp_stop_jobs(Lsp *lsp);

// settings.c
void lsp_set_settings(Lsp *lsp, const cJSON *settings);
// Gives the file the command line's options and, unless `settings` is NULL, those that match it.
void lsp_set_options(const Lsp *lsp, const cJSON *settings, OpenFile *file);

// requests.c: each appends its result.
void lsp_hover(Lsp *lsp, const cJSON *params, Bytes *out);
void lsp_definition(Lsp *lsp, const cJSON *params, Bytes *out);
void lsp_inlay_hints(Lsp *lsp, const cJSON *params, Bytes *out);
