// Input is mapped, so that weights are never read.
#include "cli/input.h"

#include "base/complain.h"
#include "base/formats.h"
#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 64 << 10,
    // Up to this size, mapping all pages at once is quicker than faulting them in. A larger file is
    // mostly weights, which are never touched.
    POPULATE_SIZE = 4 << 20,
};
// Protocol buffers end at 2 GiB, and a pipe that never ends must be stopped somewhere.
#define MAX_STREAM_SIZE ((size_t)2 << 30)

#define CHANGED "the file changed while it was being read; try again"

// A file that changes under its mapping

static _Thread_local InputFile *newest_input;
static struct sigaction previous_actions[2]; // for SIGSEGV and SIGBUS

static bool has_changed(int descriptor, const struct stat *before) {
    struct stat now;
    return S_ISREG(before->st_mode) && fstat(descriptor, &now) == 0 &&
           (now.st_size != before->st_size || now.st_mtim.tv_sec != before->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != before->st_mtim.tv_nsec);
}

// Reading past the end of a file that has shrunk raises SIGBUS, and bytes that change after they
// were checked can lead to SIGSEGV. A fault with any other cause happens again on return, under the
// earlier handler.
static void on_fault(int number) {
    for (const InputFile *file = newest_input; file; file = file->older) {
        if (!has_changed(file->descriptor, &file->opened))
            continue;
        const char *parts[] = {"shaped: ", input_label(file->path), ": " CHANGED "\n"};
        for (size_t i = 0;
             i < COUNT_OF(parts) && write(STDERR_FILENO, parts[i], strlen(parts[i])) > 0;)
            i++;
        output_remove_unfinished();
        _exit(EXIT_USAGE);
    }
    sigaction(number, &previous_actions[number == SIGBUS], NULL);
}

static void catch_faults(void) {
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK};
    sigaction(SIGSEGV, &action, &previous_actions[0]);
    sigaction(SIGBUS, &action, &previous_actions[1]);
}

bool input_is_unchanged(const InputFile *file, Problem *problem) {
    if (!has_changed(file->descriptor, &file->opened))
        return true;
    problem->fault = FAULT_NONE;
    return problem_set(problem, FAULT_UNREADABLE, CHANGED);
}

// Opening

bool path_has_format(const char *path, ShapedFormat *out) {
    const char *dot = strrchr(strcmp(path, "-") == 0 ? ".json" : path, '.');
    return dot && format_find(FORMAT_ENDING, view_of(dot + 1), out);
}

static bool choose_format(const char *path, const char *name, ShapedFormat *out, Problem *problem) {
    if (name)
        return format_find(FORMAT_NAME, view_of(name), out) ||
               format_find(FORMAT_ENDING, view_of(name), out) ||
               problem_set(problem, FAULT_USAGE, "`--from` is %s, not `%s`",
                           format_list(FORMAT_NAME).text, name);
    return path_has_format(path, out) ||
           problem_set(problem, FAULT_USAGE,
                       "the name does not end in %s; give the format with --from %s",
                       format_list(FORMAT_ENDING).text, format_list(FORMAT_NAME).text);
}

// These return 0 or an errno.
static int read_all(int descriptor, Bytes *out) {
    while (out->size <= MAX_STREAM_SIZE) {
        char *end = bytes_reserve(out, BLOCK_SIZE);
        if (!end)
            return ENOMEM;
        ssize_t count = read(descriptor, end, BLOCK_SIZE);
        if (count == 0)
            return 0;
        if (count < 0 && errno != EINTR)
            return errno;
        out->size += count < 0 ? 0 : (size_t)count;
    }
    return EFBIG;
}

static void drop_pages(ShapedBytes mapping) {
    madvise((void *)mapping.data, mapping.size, MADV_DONTNEED);
}

static int load(InputFile *file) {
    int descriptor = file->descriptor;
    if (descriptor < 0 || fstat(descriptor, &file->opened) != 0)
        return errno;
    struct stat status = file->opened;
    if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor, 0, SEEK_CUR) == 0) {
        size_t size = (size_t)status.st_size;
        int flags = MAP_PRIVATE | (size <= POPULATE_SIZE ? MAP_POPULATE : 0);
        void *data = mmap(NULL, size, PROT_READ, flags, descriptor, 0);
        if (data != MAP_FAILED) {
            file->source.bytes = (ShapedBytes){data, size};
            file->source.drop_pages = size > POPULATE_SIZE ? drop_pages : NULL;
            file->mapped_size = size;
            return 0;
        }
    }
    int error = read_all(descriptor, &file->copy);
    file->source.bytes = bytes_view(&file->copy);
    return error;
}

static ShapedBytes folder_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (ShapedBytes){path, (size_t)(slash - path) + (slash == path)} : view_of(".");
}

bool input_open(InputFile *file, const char *path, const char *format, Problem *problem) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, catch_faults);
    *file = (InputFile){path, .descriptor = -1, .older = newest_input};
    newest_input = file;
    if (!choose_format(path, format, &file->source.format, problem))
        return false;
    bool is_stdin = strcmp(path, "-") == 0;
    if (!is_stdin) {
        bytes_add_view(&file->folder, folder_of(path));
        file->source.folder = bytes_string(&file->folder);
    }
    file->descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    int error = file->folder.failed ? ENOMEM : load(file);
    if (error == EFBIG)
        return problem_set(problem, FAULT_LIMIT, "a stream holds at most 2 GiB; name a file");
    return !error || problem_set(problem, FAULT_UNREADABLE, "%s", strerror(error));
}

void input_close(InputFile *file) {
    newest_input = file->older;
    if (file->mapped_size)
        munmap((void *)file->source.bytes.data, file->mapped_size);
    if (file->descriptor >= 0)
        close(file->descriptor);
    bytes_free(&file->copy);
    bytes_free(&file->folder);
}

static void add_paths(Bytes *paths, const char *model, ShapedPieces locations) {
    for (size_t i = 0; i < locations.count; i++) {
        if (locations.items[i].data[0] != '/') {
            bytes_add_view(paths, folder_of(model));
            bytes_add_text(paths, "/");
        }
        bytes_add_view(
            paths,
            view_cut(&(ShapedBytes){locations.items[i].data, locations.items[i].size}, '\0'));
        bytes_add(paths, "", 1);
    }
}

// A model that is reached through a link may have its weights beside the link or beside itself.
bool input_add_external_paths(const InputFile *file, Shaped *shaped, Bytes *paths,
                              Problem *problem) {
    ShapedPieces locations;
    ShapedStatus status = shaped_external_files(shaped, &file->source, &locations);
    char *real = realpath(strcmp(file->path, "-") == 0 ? "/dev/stdin" : file->path, NULL);
    add_paths(paths, file->path, locations);
    if (real)
        add_paths(paths, real, locations);
    free(real);
    if (paths->failed)
        return problem_no_memory(problem);
    // An unreadable model is left for the reader to report, with more detail.
    return status == SHAPED_UNREADABLE || problem_check(problem, shaped, status);
}

const char *input_label(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

char *read_text_file(const char *path) {
    Bytes text = {0};
    struct stat opened = {0};
    int descriptor = open(path, O_RDONLY);
    int error =
        descriptor < 0 || fstat(descriptor, &opened) != 0 ? errno : read_all(descriptor, &text);
    const char *why = error                              ? strerror(error)
                      : has_changed(descriptor, &opened) ? CHANGED
                      : strlen(bytes_string(&text)) != text.size
                          ? "it holds NUL bytes; save it as UTF-8"
                          : NULL;
    if (descriptor >= 0)
        close(descriptor);
    if (!why)
        return text.data;
    complain("%s: %s", path, why);
    bytes_free(&text);
    return NULL;
}
