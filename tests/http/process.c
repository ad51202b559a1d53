// The temporary folder, commands, and the daemon's process.
#include "process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

Server server;
static char folder[] = "/tmp/shaped-test-XXXXXX";
static Bytes kept; // an array of pointers

void free_kept(void) {
    for (size_t i = 0; i < kept.size / sizeof(char *); i++)
        free(((char **)kept.data)[i]);
    bytes_free(&kept);
}

int enter_folder(void **state) {
    (void)state;
    signal(SIGPIPE, SIG_IGN);
    unsetenv("SHAPED_TOKEN");
    unsetenv("SHAPED_LISTEN");
    unsetenv("NO_COLOR");
    int folder_size = (int)(strrchr(PROGRAM, '/') - PROGRAM);
    setenv("PATH", text("%.*s:%s", folder_size, PROGRAM, getenv("PATH")), 1);
    return !mkdtemp(folder) || chdir(folder) != 0;
}

int leave_folder(void **state) {
    (void)state;
    int status = system(text("rm -r %s", folder));
    free_kept();
    return status;
}

int end_test(void **state) {
    (void)state;
    int status = server.pid ? stop_server() : 0;
    if (status != 0)
        print_error("the daemon ended with %d:\n%s", status, run("grep -v '^{' log").out);
    free_kept();
    return status;
}

ShapedBytes keep(Bytes *bytes) {
    bytes_string(bytes);
    assert_false(bytes->failed);
    bytes_add(&kept, &bytes->data, sizeof bytes->data);
    return bytes_view(bytes);
}

const char *text(const char *format, ...) {
    Bytes out = {0};
    FILE *stream = open_memstream(&out.data, &out.size);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    fclose(stream);
    out.capacity = out.size + 1;
    return keep(&out).data;
}

ShapedBytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    Bytes out = {0};
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, file));)
        bytes_add(&out, block, count);
    fclose(file);
    return keep(&out);
}

void write_file(const char *path, ShapedBytes bytes) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
}

void check_has(const char *whole, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(whole, part) != NULL) == wanted)
        return;
    print_error("%s `%s` in:\n%.800s\n", wanted ? "no" : "unwanted", part, whole);
    _fail(file, line);
}

static int exit_status(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

Run run(const char *command) {
    int status = system(text("(%s) </dev/null >.out 2>.err", command));
    return (Run){exit_status(status), read_file(".out").data, read_file(".err").data};
}

void start_server_after(const char *before, const char *options) {
    const char *command =
        text("%s exec shaped serve --listen 127.0.0.1:0 2>log %s", before, options);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    if ((server.pid = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
            close(descriptor);
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    close(ends[1]);
    char lines[1024] = "";
    assert_true(read(ends[0], lines, sizeof lines - 1) >= 0);
    close(ends[0]);
    const char *start = "listening on http://127.0.0.1:";
    if (strncmp(lines, start, strlen(start)) != 0)
        fail_msg("the daemon did not start: %s", read_file("log").data);
    server.port = (int)strtol(lines + strlen(start), NULL, 10);
    const char *public = strstr(lines, "0.0.0.0:");
    server.public_port = public ? (int)strtol(strchr(public, ':') + 1, NULL, 10) : 0;
}

void start_server(const char *options) {
    start_server_after("", options);
}

void pause_briefly(void) {
    usleep(10 * 1000);
}

int wait_for_server(void) {
    int status = 0;
    for (int tries = 0; waitpid(server.pid, &status, WNOHANG) == 0; tries++) {
        if (tries == 6000)
            kill(server.pid, SIGKILL);
        pause_briefly();
    }
    server.pid = 0;
    return exit_status(status);
}

int stop_server(void) {
    kill(server.pid, SIGTERM);
    return wait_for_server();
}
