#include "documents/store.h"

#include <search.h>
#include <stdlib.h>
#include <sys/queue.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { LARGE_SIZE = 1 << 20, RETIRED_SLOTS = 1 << 14 };

typedef struct Entry {
    char *id;
    Revision *current;
    TAILQ_ENTRY(Entry) link;
} Entry;

struct Store {
    pthread_mutex_t lock;
    void *by_id;                     // a tree of <search.h>
    TAILQ_HEAD(Entries, Entry) used; // the least recently first
    size_t memory, most_memory;
    Shaped *spare; // from the last revision that was replaced, for the next edit
    // The highest version of any closed document, by a hash of its id. A new document's versions
    // start above it, so an edit meant for an earlier document of that id is refused.
    uint64_t retired[RETIRED_SLOTS];
};

static uint64_t *retired_version(Store *store, const char *id) {
    return &store->retired[view_hash(view_of(id)) % RETIRED_SLOTS];
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const Entry *)a)->id, ((const Entry *)b)->id);
}

static Entry *find(const Store *store, const char *id) {
    Entry **found = tfind(&(Entry){(char *)id}, &store->by_id, compare_ids);
    return found ? *found : NULL;
}

static bool report_absent(const char *id, Problem *problem) {
    return problem_set(problem, FAULT_NOT_FOUND,
                       "no document `%s` is open: it was never opened, was closed, or was evicted "
                       "to stay under --max-document-memory; open it again",
                       id);
}

// A handle keeps the memory of its largest graph, so one that is large or mostly idle is freed.
static bool is_worth_keeping(const Store *store, const Shaped *shaped) {
    enum { SLACK = 64 << 10 };
    size_t memory = shaped ? shaped_memory_used(shaped) : SIZE_MAX;
    return memory <= store->most_memory / 8 && shaped_memory_idle(shaped) <= memory / 3 + SLACK;
}

static void drop_user(Store *store, Revision *revision) {
    if (--revision->users > 0)
        return;
    bool is_kept = is_worth_keeping(store, revision->document.shaped);
    if (!store->spare && is_kept) {
        store->spare = revision->document.shaped;
        revision->document.shaped = NULL;
    }
    document_free(&revision->document);
#ifdef __GLIBC__
    if (!is_kept && revision->memory > LARGE_SIZE)
        malloc_trim(0);
#endif
    pthread_mutex_destroy(&revision->lock);
    free(revision);
}

static void drop_current(Store *store, Entry *entry) {
    store->memory -= entry->current->memory;
    entry->current->entry = NULL;
    drop_user(store, entry->current);
}

static void remove_entry(Store *store, Entry *entry) {
    uint64_t *retired = retired_version(store, entry->id);
    if (*retired < entry->current->version)
        *retired = entry->current->version;
    tdelete(entry, &store->by_id, compare_ids);
    TAILQ_REMOVE(&store->used, entry, link);
    drop_current(store, entry);
    free(entry->id);
    free(entry);
}

static void touch(Store *store, Entry *entry) {
    TAILQ_REMOVE(&store->used, entry, link);
    TAILQ_INSERT_TAIL(&store->used, entry, link);
}

static void evict(Store *store) {
    Entry *oldest = TAILQ_FIRST(&store->used), *next;
    for (; store->memory > store->most_memory && (next = TAILQ_NEXT(oldest, link)); oldest = next)
        remove_entry(store, oldest);
}

Store *store_new(size_t most_memory) {
    Store *store = calloc(1, sizeof *store);
    if (store) {
        pthread_mutex_init(&store->lock, NULL);
        TAILQ_INIT(&store->used);
        store->most_memory = most_memory;
    }
    return store;
}

void store_free(Store *store) {
    if (!store)
        return;
    for (Entry *entry = TAILQ_FIRST(&store->used), *next; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        remove_entry(store, entry);
    }
    shaped_free(store->spare);
    pthread_mutex_destroy(&store->lock);
    free(store);
}

Revision *store_new_revision(Store *store, const Revision *like, Problem *problem) {
    Revision *revision = calloc(1, sizeof *revision);
    if (!revision) {
        problem_no_memory(problem);
        return NULL;
    }
    pthread_mutex_init(&revision->lock, NULL);
    revision->users = 1;
    pthread_mutex_lock(&store->lock);
    Shaped *spare = store->spare;
    store->spare = NULL;
    // A handle keeps its memory, which would count against a smaller document.
    if (spare && like && shaped_memory_used(spare) <= 2 * like->memory)
        revision->document.shaped = spare;
    pthread_mutex_unlock(&store->lock);
    if (!revision->document.shaped)
        shaped_free(spare);
    return revision;
}

Revision *store_get(Store *store, const char *id, Problem *problem) {
    pthread_mutex_lock(&store->lock);
    Entry *entry = find(store, id);
    Revision *revision = entry ? entry->current : NULL;
    if (entry) {
        touch(store, entry);
        revision->users++;
    }
    pthread_mutex_unlock(&store->lock);
    if (!revision)
        report_absent(id, problem);
    return revision;
}

void store_release(Store *store, Revision *revision, size_t memory) {
    if (!revision)
        return;
    pthread_mutex_lock(&store->lock);
    if (memory) {
        store->memory += revision->entry ? memory - revision->memory : 0;
        revision->memory = memory;
    }
    drop_user(store, revision);
    evict(store);
    pthread_mutex_unlock(&store->lock);
}

static Entry *add_entry(Store *store, const char *id) {
    Entry *entry = calloc(1, sizeof *entry);
    if (entry && (entry->id = strdup(id)) && tsearch(entry, &store->by_id, compare_ids)) {
        TAILQ_INSERT_TAIL(&store->used, entry, link);
        return entry;
    }
    free(entry ? entry->id : NULL);
    free(entry);
    return NULL;
}

static bool check_base(const Entry *entry, const char *id, const Revision *base, Problem *problem) {
    if (!entry)
        return report_absent(id, problem);
    return !base || entry->current == base ||
           problem_set(problem, FAULT_CONFLICT, "`%s` was changed meanwhile, to version %llu", id,
                       (unsigned long long)entry->current->version);
}

static bool put(Store *store, const char *id, Revision *revision, const Revision *base,
                Problem *problem) {
    Entry *entry = find(store, id);
    if (base && !check_base(entry, id, base, problem))
        return false;
    if (!entry && !(entry = add_entry(store, id)))
        return problem_no_memory(problem);
    revision->is_first = !entry->current;
    revision->version =
        1 + (entry->current ? entry->current->version : *retired_version(store, id));
    if (entry->current)
        drop_current(store, entry);
    entry->current = revision;
    revision->entry = entry;
    revision->users++;
    store->memory += revision->memory;
    touch(store, entry);
    evict(store);
    return true;
}

bool store_put(Store *store, const char *id, Revision *revision, const Revision *base,
               Problem *problem) {
    revision->memory = document_memory(&revision->document);
    if (revision->memory > store->most_memory)
        return problem_set(problem, FAULT_LIMIT,
                           "the document takes %zu bytes, over the limit of %zu for all "
                           "(--max-document-memory)",
                           revision->memory, store->most_memory);
    pthread_mutex_lock(&store->lock);
    bool ok = put(store, id, revision, base, problem);
    pthread_mutex_unlock(&store->lock);
    return ok;
}

bool store_remove(Store *store, const char *id, const Revision *base, Problem *problem) {
    pthread_mutex_lock(&store->lock);
    Entry *entry = find(store, id);
    bool ok = check_base(entry, id, base, problem);
    if (ok)
        remove_entry(store, entry);
    pthread_mutex_unlock(&store->lock);
    return ok;
}

void store_list(Store *store, Bytes *out) {
    pthread_mutex_lock(&store->lock);
    bytes_add_format(out, "{\"memory\":%zu,\"max_memory\":%zu,\"documents\":[", store->memory,
                     store->most_memory);
    for (const Entry *entry = TAILQ_FIRST(&store->used); entry; entry = TAILQ_NEXT(entry, link)) {
        bytes_add_text(out, entry == TAILQ_FIRST(&store->used) ? "{\"id\":" : ",{\"id\":");
        bytes_add_json_string(out, view_of(entry->id));
        bytes_add_format(out, ",\"version\":%llu,\"memory\":%zu}",
                         (unsigned long long)entry->current->version, entry->current->memory);
    }
    pthread_mutex_unlock(&store->lock);
    bytes_add_text(out, "]}\n");
}
