// What a verb and a path lead to: a method, JSON-RPC, or a page.
#pragma once

#include "http/site.h"
#include "methods/methods.h"

// A GET that the loop's thread answers at once, even when the daemon is full or stopping.
typedef struct Page {
    const char *path;
    const char *media_type;
    bool (*write)(Site *site, Bytes *out, Problem *problem);
    bool needs_token;
    const char *headers; // further lines for the response, each ended by CRLF; may be NULL
    ShapedBytes content; // in place of `write`
} Page;

typedef struct Route {
    const char *path; // as in its table, so never a user's text; NULL if there is no route
    const Method *method;
    const Page *page;
    bool is_rpc;
} Route;

// If there is none, sets the problem and appends the verbs that the path does take to `allowed`.
Route route_find(const char *verb, ShapedBytes path, Bytes *allowed, Problem *problem);
// Gives the call the `{parameters}` of its path and those of the query. They point into
// `strings`, which starts empty.
bool route_read_arguments(Call *call, ShapedBytes path, ShapedBytes query, Bytes *strings);
