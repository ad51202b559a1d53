// Output is written to a temporary file in the same folder, which is then renamed.
#include "cli/output.h"

#include "base/complain.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_SIZE = 64 << 10 };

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

static bool stat_path(const char *path, struct stat *out) {
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, out) : stat(path, out)) == 0;
}

bool paths_are_one_file(const char *a, const char *b) {
    struct stat first, second;
    return stat_path(a, &first) && stat_path(b, &second) && is_same_file(&first, &second);
}

bool output_would_replace(const OutputFile *file) {
    struct stat status;
    return !output_is_stdout(file) && stat(file->path, &status) == 0 && S_ISREG(status.st_mode);
}

bool output_spares(const OutputFile *file, const char *path, const char *role) {
    return !output_would_replace(file) || !paths_are_one_file(file->path, path) ||
           complain("%s is %s, and would be lost; give another output", file->path, role);
}

bool output_spares_all(const OutputFile *file, ShapedBytes paths, const char *role) {
    while (paths.size) {
        if (!output_spares(file, view_cut(&paths, '\0').data, role))
            return false;
    }
    return true;
}

// A process writes one output at most.
static const char *volatile unfinished_path;

void output_remove_unfinished(void) {
    if (unfinished_path)
        unlink(unfinished_path);
}

static void remove_unfinished(int number) {
    output_remove_unfinished();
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
    // Only root may change the owner. If the group cannot be kept either, the new group gets no
    // more rights than everyone has.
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

bool output_spares_external_data(const OutputFile *file, const InputFile *input, Shaped *shaped,
                                 Problem *problem) {
    Bytes paths = {0};
    bool ok = !output_would_replace(file) ||
              (input_add_external_paths(input, shaped, &paths, problem) &&
               output_spares_all(file, bytes_view(&paths), "external data of the model"));
    bytes_free(&paths);
    return ok;
}
