// The daemon's open documents, under a cap on memory: the least recently used go first.
//
// An edit makes a new revision beside the old one and then swaps it in, so a query never sees half
// of one and never waits for one. The store's lock guards its lists and every `users` and `memory`;
// it is never held while a revision's is taken.
#pragma once

#include "documents/document.h"

#include <pthread.h>

#define DEFAULT_DOCUMENT_MEMORY ((size_t)512 << 20)

// One version of a document. Once it is in the store, its text and options never change and may be
// read freely; the rest of `document` is used under `lock`.
typedef struct Revision {
    Document document;
    pthread_mutex_t lock;
    unsigned indexed; // the kinds of query whose index has been built; also under `lock`
    uint64_t version;
    bool is_first; // it replaced no other
    size_t users, memory;
    struct Entry *entry; // NULL unless it is the current one
} Revision;

typedef struct Store Store;

// NULL if memory ran out.
Store *store_new(size_t most_memory);
void store_free(Store *store);

// A new private revision. It reuses the spare handle if that is not too large for `like`.
Revision *store_new_revision(Store *store, const Revision *like, Problem *problem);
// The current revision, or NULL and the problem.
Revision *store_get(Store *store, const char *id, Problem *problem);
// Ends the use of a revision from either function above. `memory` is what it takes now, or 0.
void store_release(Store *store, Revision *revision, size_t memory);
// These two are compare-and-swap: they fail unless `base` is NULL or current. store_put makes
// `revision` current, with a version that its id has never had.
bool store_put(Store *store, const char *id, Revision *revision, const Revision *base,
               Problem *problem);
bool store_remove(Store *store, const char *id, const Revision *base, Problem *problem);
// As JSON, the most recently used last.
void store_list(Store *store, Bytes *out);
