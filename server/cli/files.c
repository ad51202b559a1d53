// Input is mapped, so that weights are never read. Output is written beside its place and renamed.
#include "cli/files.h"

#include "base/formats.h"
#include "cli/arguments.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 64 << 10,
    // Up to here one call maps all pages sooner than faults would. Past it, most are weights.
    POPULATE_SIZE = 4 << 20,
};
// Protocol buffers end at 2 GiB, and a pipe that never ends must be stopped somewhere.
#define MAX_STREAM_SIZE ((size_t)2 << 30)

static bool choose_format(const char *path, const char *name, ShapedFormat *out, Problem *problem) {
    if (name)
        return format_find(FORMAT_NAME, view_of(name), out) ||
               format_find(FORMAT_ENDING, view_of(name), out) ||
               problem_set(problem, FAULT_USAGE, "`--from` is %s, not `%s`",
                           format_list(FORMAT_NAME).text, name);
    const char *dot = strrchr(strcmp(path, "-") == 0 ? ".json" : path, '.');
    return format_find(FORMAT_ENDING, view_of(dot ? dot + 1 : ""), out) ||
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

static int load(InputFile *file, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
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

static int load_path(InputFile *file, const char *path) {
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return errno;
    int error = load(file, descriptor);
    close(descriptor);

    const char *slash = strrchr(path, '/');
    bytes_add_view(&file->folder,
                   slash ? (ShapedBytes){path, (size_t)(slash - path) + (slash == path)}
                         : view_of("."));
    file->source.folder = bytes_string(&file->folder);
    return file->folder.failed ? ENOMEM : error;
}

bool input_open(InputFile *file, const char *path, const char *format, Problem *problem) {
    *file = (InputFile){0};
    bool is_stdin = strcmp(path, "-") == 0;
    if (!choose_format(path, format, &file->source.format, problem))
        return false;
    int error = is_stdin ? load(file, STDIN_FILENO) : load_path(file, path);
    if (error == EFBIG)
        return problem_set(problem, FAULT_LIMIT, "a stream holds at most 2 GiB; name a file");
    return !error || problem_set(problem, FAULT_UNREADABLE, "%s", strerror(error));
}

void input_close(InputFile *file) {
    if (file->mapped_size)
        munmap((void *)file->source.bytes.data, file->mapped_size);
    bytes_free(&file->copy);
    bytes_free(&file->folder);
}

const char *input_label(const char *path) {
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

char *read_text_file(const char *path) {
    Bytes text = {0};
    int descriptor = open(path, O_RDONLY);
    int error = descriptor < 0 ? errno : read_all(descriptor, &text);
    if (descriptor >= 0)
        close(descriptor);
    if (!error && strlen(bytes_string(&text)) == text.size)
        return text.data;
    complain("%s: %s", path, error ? strerror(error) : "it holds NUL bytes; save it as UTF-8");
    bytes_free(&text);
    return NULL;
}

bool output_is_stdout(const OutputFile *file) {
    return !file->path || strcmp(file->path, "-") == 0;
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool output_spares(const OutputFile *file, const char *input) {
    struct stat written, read;
    return output_is_stdout(file) || stat(file->path, &written) != 0 || !S_ISREG(written.st_mode) ||
           (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &read) : stat(input, &read)) != 0 ||
           !is_same_file(&written, &read) ||
           complain("%s is the input, and would be lost; give another output", file->path);
}

// A process writes one output at most.
static const char *volatile unfinished_path;

static void remove_unfinished(int number) {
    if (unfinished_path)
        unlink(unfinished_path);
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_signals(const char *path) {
    const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    unfinished_path = path;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (signal(numbers[i], remove_unfinished) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    }
    signal(SIGXFSZ, SIG_IGN); // the write then fails, as on a full disk
}

// `old` is the file that it will replace, or NULL.
static int open_temporary(OutputFile *file, const struct stat *old) {
    // Replace the file that a link points to, not the link.
    char *resolved = old ? realpath(file->path, NULL) : NULL;
    bytes_add_text(&file->target, resolved ? resolved : file->path);
    free(resolved);
    bytes_add_format(&file->temporary, "%s.XXXXXX", bytes_string(&file->target));
    int descriptor =
        file->target.failed || file->temporary.failed ? -1 : mkstemp(file->temporary.data);
    if (descriptor < 0) {
        file->temporary.size = 0;
        return -1;
    }
    remove_on_signals(file->temporary.data);
    mode_t mode = old ? old->st_mode & 0777 : new_file_mode();
    // Only root may give a file away. What the old group could do is not handed to another.
    if (old && fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    fchmod(descriptor, mode);
    return descriptor;
}

// Returns a descriptor, or -1 with errno set.
static int open_output(OutputFile *file) {
    struct stat status, standard;
    if (output_is_stdout(file))
        return STDOUT_FILENO;
    if (stat(file->path, &status) != 0)
        return open_temporary(file, NULL);
    // Replacing the file behind /dev/stdout would lose what `>>` had kept in it.
    if (fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&status, &standard))
        return STDOUT_FILENO;
    if (!S_ISREG(status.st_mode))
        return open(file->path, O_WRONLY);
    file->replaces = true;
    return open_temporary(file, &status);
}

static void write_all(OutputFile *file, ShapedBytes bytes) {
    if (!file->is_open) {
        file->is_open = true;
        if ((file->descriptor = open_output(file)) < 0)
            file->error = errno;
    }
    for (size_t done = 0; done < bytes.size && !file->error;) {
        ssize_t count = write(file->descriptor, bytes.data + done, bytes.size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            file->error = errno;
    }
}

static void flush(OutputFile *file) {
    write_all(file, bytes_view(&file->pending));
    file->pending.size = 0;
}

bool output_write(void *sink, ShapedBytes bytes) {
    OutputFile *file = sink;
    if (file->pending.size + bytes.size <= BLOCK_SIZE &&
        bytes_reserve(&file->pending, bytes.size)) {
        bytes_add_view(&file->pending, bytes);
    } else {
        flush(file);
        write_all(file, bytes);
    }
    return !file->error;
}

bool output_close(OutputFile *file, bool keep) {
    if (keep)
        flush(file);
    // Otherwise a crash soon after could leave neither the old contents nor the new.
    if (keep && file->replaces && !file->error && fsync(file->descriptor) != 0)
        file->error = errno;
    if (file->is_open && file->descriptor > STDOUT_FILENO && close(file->descriptor) != 0)
        file->error = errno;
    if (file->temporary.size) {
        if (keep && !file->error && rename(file->temporary.data, file->target.data) != 0)
            file->error = errno;
        if (!keep || file->error)
            unlink(file->temporary.data);
        unfinished_path = NULL;
    }
    bytes_free(&file->target);
    bytes_free(&file->temporary);
    bytes_free(&file->pending);
    return !file->error ||
           complain("cannot write %s: %s", output_is_stdout(file) ? "standard output" : file->path,
                    strerror(file->error));
}

bool wants_colour(int descriptor) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(descriptor) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}
