// Runs the real program for a test, in a temporary folder of the test's own.
#pragma once

#include "base/bytes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/types.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
// A test after which the daemon, if one was started, must stop cleanly.
#define PROGRAM_TEST(name) cmocka_unit_test_teardown(name, end_test)
#define run_program_tests(tests) cmocka_run_group_tests(tests, enter_folder, leave_folder)

int enter_folder(void **state);
int leave_folder(void **state);
int end_test(void **state);

// What these return lives until the test ends, or until free_kept.
ShapedBytes keep(Bytes *bytes);
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
ShapedBytes read_file(const char *path);
void write_file(const char *path, ShapedBytes bytes);
void free_kept(void);

#define assert_has(whole, part) check_has(whole, part, true, __FILE__, __LINE__)
#define assert_lacks(whole, part) check_has(whole, part, false, __FILE__, __LINE__)
void check_has(const char *whole, const char *part, bool wanted, const char *file, int line);

typedef struct Run {
    int status;
    const char *out, *err;
} Run;

// A shell command, with the program on the PATH.
Run run(const char *command);

#define assert_refused(command, part)                                                              \
    do {                                                                                           \
        Run refused = run(command);                                                                \
        assert_has(refused.err, part);                                                             \
        assert_string_equal(refused.out, "");                                                      \
        assert_int_equal(refused.status, 2);                                                       \
    } while (0)

typedef struct Server {
    pid_t pid;
    int port;
    int public_port; // if it was also given `--listen 0.0.0.0:0`
} Server;

// The one daemon of a test. It listens on a free port of loopback, and logs to the file `log`.
extern Server server;

void start_server(const char *options);
// `before` is for the shell, such as "ulimit -v 1000;" or "NAME=value".
void start_server_after(const char *before, const char *options);
// Returns the exit status, or -1 if it was killed.
int wait_for_server(void);
int stop_server(void);
void pause_briefly(void);
