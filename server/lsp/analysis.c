// Brings stale files up to date: on the loop if that is quick, and otherwise on a thread each.
#include "lsp/lsp.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <uv.h>

enum {
    // Limits on what is analysed on the loop's thread. The library polls every few thousand steps
    // of work, so this is a few milliseconds, and deterministic.
    MOST_TEXT_ON_THE_LOOP = 256 << 10,
    MOST_POLLS_ON_THE_LOOP = 8,
    MOST_JOBS = 16,
};

// Until `is_finished`, the document belongs to the thread. It has its own copy of the text.
typedef struct Job {
    const Lsp *lsp;
    OpenFile *file; // NULL once that is closed
    Document document;
    uv_thread_t thread;
    atomic_bool is_cancelled, is_finished;
    struct Job *next;
} Job;

// Settings that do not fit the file, as while an argument's name is being typed, are left out. The
// file then stays stale, to be analysed without them.
static void take_result(Lsp *lsp, OpenFile *file) {
    const Problem *problem = &file->document.problem;
    if (problem->fault == FAULT_USAGE && !file->settings_problem.fault) {
        problem_set(&file->settings_problem, FAULT_USAGE,
                    "the settings for this file are left out: %s", problem->detail);
        return;
    }
    file->is_stale = false;
    lsp_publish(lsp, file, true);
}

// Threads

static bool is_job_cancelled(void *job) {
    return ((Job *)job)->is_cancelled;
}

static void run_job(void *argument) {
    Job *job = argument;
    document_analyze(&job->document, &job->lsp->limits, is_job_cancelled, job);
    job->is_finished = true;
    ssize_t written = write(job->lsp->job_pipe[1], "", 1);
    (void)written; // a full pipe wakes the loop just as well
}

static void free_job(Job *job) {
    document_free(&job->document);
    free(job);
}

// The job takes over the file's handle, whose memory is warm.
static bool start_job(Lsp *lsp, OpenFile *file) {
    Document *document = &file->document;
    Job *job = calloc(1, sizeof *job);
    if (!job)
        return false;
    *job = (Job){
        lsp, file, {.format = document->format, .shaped = document->shaped}, .next = lsp->jobs};
    document->shaped = NULL;
    bytes_add_view(&job->document.text, bytes_view(&document->text));
    if (document->text.failed ||
        !document_set_options(&job->document, document_options(document)) ||
        uv_thread_create(&job->thread, run_job, job) != 0) {
        free_job(job);
        return false;
    }
    lsp->jobs = job;
    return file->has_job = true;
}

static void finish_job(Lsp *lsp, Job *job) {
    uv_thread_join(&job->thread);
    OpenFile *file = job->file;
    if (file && job->is_cancelled) {
        file->document.shaped = job->document.shaped;
        job->document.shaped = NULL;
    } else if (file) {
        Document unanalysed = file->document;
        file->document = job->document;
        job->document = unanalysed;
        take_result(lsp, file);
    }
    if (file)
        file->has_job = false;
    free_job(job);
}

// Returns how many are still running.
static size_t collect_jobs(Lsp *lsp) {
    for (char bytes[64]; read(lsp->job_pipe[0], bytes, sizeof bytes) > 0;)
        continue;
    size_t running = 0;
    for (Job **link = &lsp->jobs, *job; (job = *link);) {
        if (job->is_finished) {
            *link = job->next;
            finish_job(lsp, job);
        } else {
            link = &job->next;
            running++;
        }
    }
    return running;
}

bool lsp_prepare_jobs(Lsp *lsp) {
    return uv_pipe(lsp->job_pipe, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE) == 0;
}

void lsp_cancel_job(Lsp *lsp, const OpenFile *file, bool is_closing) {
    for (Job *job = lsp->jobs; job; job = job->next) {
        if (job->file == file) {
            job->is_cancelled = true;
            job->file = is_closing ? NULL : job->file;
        }
    }
}

void lsp_stop_jobs(Lsp *lsp) {
    for (Job *job; (job = lsp->jobs);) {
        lsp->jobs = job->next;
        job->is_cancelled = true;
        finish_job(lsp, job);
    }
    close(lsp->job_pipe[0]);
    close(lsp->job_pipe[1]);
}

// The loop

// Whether the next message, cancelled requests aside, is another edit.
static bool is_edit_waiting(Channel *channel) {
    channel_poll(channel);
    const Message *next = STAILQ_FIRST(&channel->queue);
    while (next && next->is_cancelled)
        next = STAILQ_NEXT(next, link);
    return next && next->method && strcmp(next->method, "textDocument/didChange") == 0;
}

static bool is_past_allowance(void *polls) {
    return ++*(int *)polls > MOST_POLLS_ON_THE_LOOP;
}

// Returns false if the file has to wait for a thread to be free.
static bool analyze(Lsp *lsp, OpenFile *file, size_t *running) {
    Document *document = &file->document;
    file->is_slow |= document->text.size > MOST_TEXT_ON_THE_LOOP;
    if (file->is_slow && *running >= MOST_JOBS)
        return false;
    lsp_set_options(lsp, file->settings_problem.fault ? NULL : lsp->settings, file);
    if (!file->is_slow) {
        document_analyze(document, &lsp->limits, is_past_allowance, &(int){0});
        if (!(file->is_slow = document->problem.fault == FAULT_CANCELLED))
            take_result(lsp, file);
    } else if (start_job(lsp, file)) {
        ++*running;
    } else {
        document->problem.fault = FAULT_NONE;
        document->has_lines = false;
        bytes_string(&document->text);
        problem_no_memory(&document->problem);
        take_result(lsp, file);
    }
    return true;
}

void lsp_refresh(Lsp *lsp) {
    size_t running = collect_jobs(lsp);
    for (OpenFile *file = lsp->files; file; file = file->next) {
        while (file->is_stale && !file->has_job && !is_edit_waiting(&lsp->channel) &&
               analyze(lsp, file, &running))
            continue;
    }
}
