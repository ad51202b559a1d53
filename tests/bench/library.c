// Times the library in process, for run.py. `bench_library FILE [OPTION=VALUE...]` reads lines
// such as `answer 5`, does that work that many times, and prints each time in nanoseconds.
#include "shaped.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_OPTIONS = 1024 };

typedef struct Job {
    Shaped *shaped;
    ShapedSource source;
    ShapedOptions options;
} Job;

static bool read_only(const Job *job) {
    return shaped_read(job->shaped, &job->source) == SHAPED_OK;
}

static bool analyze(const Job *job) {
    return shaped_analyze(job->shaped, &job->source, &job->options) == SHAPED_OK;
}

static bool answer(const Job *job) {
    return analyze(job) && shaped_write_answer(job->shaped, &(ShapedBytes){0}) == SHAPED_OK;
}

static bool table(const Job *job) {
    return analyze(job) && shaped_write_table(job->shaped, false, &(ShapedBytes){0}) == SHAPED_OK;
}

static bool overview(const Job *job) {
    return analyze(job) &&
           shaped_write_overview(job->shaped, false, &(ShapedBytes){0}) == SHAPED_OK;
}

static bool convert(const Job *job) {
    return read_only(job) && shaped_write_graph(job->shaped, &(ShapedBytes){0}) == SHAPED_OK;
}

static bool annotate(const Job *job) {
    return analyze(job) && shaped_annotate(job->shaped, &(ShapedPieces){0}) == SHAPED_OK;
}

static bool simplify(const Job *job) {
    return analyze(job) && shaped_simplify(job->shaped, &(ShapedSimplified){0}) == SHAPED_OK;
}

static bool reify(const Job *job) {
    return analyze(job) && shaped_reify(job->shaped, &(ShapedReify){SHAPED_EMIT_C},
                                        &(ShapedProgram){0}) == SHAPED_OK;
}

static bool sizes(const Job *job) {
    return analyze(job) &&
           shaped_write_profile(job->shaped, &(ShapedProfile){.format = SHAPED_PROFILE_JSON},
                                &(ShapedBytes){0}, NULL) == SHAPED_OK;
}

// This and `diff` need the option with=cost.
static bool cost(const Job *job) {
    return analyze(job) &&
           shaped_write_cost(job->shaped, NULL, true, &(ShapedBytes){0}) == SHAPED_OK;
}

// Against the graph's own lock file, which the first call makes.
static bool diff(const Job *job) {
    static char copy[1 << 20];
    static ShapedBytes lock;
    if (!analyze(job))
        return false;
    if (!lock.data) {
        if (shaped_write_lock(job->shaped, &lock) != SHAPED_OK || lock.size > sizeof copy)
            return false;
        lock.data = memcpy(copy, lock.data, lock.size);
    }
    return shaped_diff(job->shaped, lock, SHAPED_ERROR, &(ShapedDiff){0}) == SHAPED_OK;
}

static const struct {
    const char *name;
    bool (*run)(const Job *);
} works[] = {{"read", read_only},    {"analyze", analyze},   {"answer", answer},
             {"table", table},       {"overview", overview}, {"convert", convert},
             {"annotate", annotate}, {"reify", reify},       {"cost", cost},
             {"diff", diff},         {"simplify", simplify}, {"sizes", sizes}};

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static bool time_work(const Job *job, const char *name, long count) {
    for (size_t i = 0; i < sizeof works / sizeof works[0]; i++) {
        if (strcmp(works[i].name, name) != 0)
            continue;
        for (; count > 0; count--) {
            long long start = now();
            if (!works[i].run(job))
                return false;
            printf("%lld ", now() - start);
        }
        return puts("") >= 0 && fflush(stdout) == 0;
    }
    return false;
}

static ShapedBytes load(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return (ShapedBytes){0};
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *data = malloc(size + 1);
    size = data ? fread(data, 1, size, file) : 0;
    fclose(file);
    return (ShapedBytes){data, size};
}

static ShapedFormat format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t format = 0; dot && shaped_format_info(format); format++) {
        if (strcmp(dot + 1, shaped_format_info(format)->name) == 0)
            return (ShapedFormat)format;
    }
    return SHAPED_FORMAT_MLIR;
}

int main(int argc, char **argv) {
    static ShapedOption options[MOST_OPTIONS];
    if (argc < 2 || argc - 2 > MOST_OPTIONS)
        return 2;
    for (int i = 2; i < argc; i++) {
        char *equals = strchr(argv[i], '=');
        options[i - 2] = (ShapedOption){argv[i], equals ? equals + 1 : NULL};
        if (equals)
            *equals = '\0';
    }
    Job job = {shaped_new(NULL), {load(argv[1]), format_of(argv[1])}, {options, (size_t)argc - 2}};
    bool works_so_far = true;
    for (char line[64]; works_so_far && fgets(line, sizeof line, stdin);) {
        char *count = line + strcspn(line, " ");
        *count = '\0';
        works_so_far = time_work(&job, line, strtol(count + 1, NULL, 10));
    }
    if (!works_so_far)
        fprintf(stderr, "%s: %s\n", argv[1], shaped_error(job.shaped));
    shaped_free(job.shaped);
    free((void *)job.source.bytes.data);
    return !works_so_far;
}
