// The request log.
#include "daemon/log.h"

#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_SIZE = 32 << 10, MAX_BACKLOG = 1 << 20 };

static void add_time(Log *log) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != log->second) {
        log->second = now.tv_sec;
        strftime(log->stamp, sizeof log->stamp, "%Y-%m-%dT%H:%M:%S.",
                 gmtime_r(&now.tv_sec, &(struct tm){0}));
    }
    long ms = now.tv_nsec / 1000000;
    bytes_add_text(&log->lines, log->stamp);
    bytes_add(&log->lines, (char[]){'0' + ms / 100, '0' + ms / 10 % 10, '0' + ms % 10, 'Z'}, 4);
}

bool log_request(Log *log, const RequestRecord *outcome) {
    Bytes *out = &log->lines;
    if (log->is_off)
        return true;
    if (out->size >= MAX_BACKLOG || out->failed)
        return false;
    bytes_add_text(out, "{\"time\":\"");
    add_time(log);
    bytes_add_text(out, "\",\"method\":\"");
    bytes_add_text(out, outcome->verb);
    bytes_add_text(out, "\",\"route\":\"");
    bytes_add_text(out, outcome->route);
    if (*outcome->code) {
        bytes_add_text(out, "\",\"code\":\"");
        bytes_add_text(out, outcome->code);
    }
    bytes_add_text(out, "\",\"status\":");
    bytes_add_number(out, (uint64_t)outcome->status);
    bytes_add_text(out, ",\"received\":");
    bytes_add_number(out, outcome->received);
    bytes_add_text(out, ",\"sent\":");
    bytes_add_number(out, outcome->sent);
    bytes_add_text(out, ",\"microseconds\":");
    bytes_add_number(out, outcome->microseconds);
    bytes_add_text(out, "}\n");
    if (out->size >= log->flush_at)
        log_flush(log);
    return true;
}

// Writes what it can without waiting longer than `patience` milliseconds at a time. Standard
// error is shared with other processes, so it is never made non-blocking.
static void write_lines(Log *log, int patience) {
    Bytes *lines = &log->lines;
    struct stat status;
    bool can_block = fstat(STDERR_FILENO, &status) != 0 || S_ISFIFO(status.st_mode) ||
                     S_ISSOCK(status.st_mode) || isatty(STDERR_FILENO);
    size_t done = 0;
    while (done < lines->size) {
        size_t size = lines->size - done;
        if (can_block && poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, patience) != 1)
            break;
        ssize_t count = write(STDERR_FILENO, lines->data + done,
                              can_block && size > PIPE_BUF ? PIPE_BUF : size);
        if (count <= 0)
            break;
        done += (size_t)count;
    }
    memmove(lines->data, lines->data + done, lines->size - done);
    lines->size -= done;
    lines->failed = false;
    log->flush_at = lines->size + FLUSH_SIZE;
}

void log_flush(Log *log) {
    if (log->lines.size)
        write_lines(log, 0);
}

void log_close(Log *log) {
    if (log->lines.size)
        write_lines(log, 200);
    bytes_free(&log->lines);
}
