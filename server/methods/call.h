// One use of a method, whether it came by REST, by JSON-RPC or from the command line.
//
// The interface fills in the arguments and runs the method's function. That ends with call_reply
// (or call_begin and any number of call_write) or with call_fail. In the daemon it runs on a
// worker thread, beside other calls.
#pragma once

#include "base/bytes.h"
#include "base/fault.h"

#define MEDIA_JSON "application/json"
#define MEDIA_ONNX "application/x-onnx"
#define MEDIA_MLIR "text/x-mlir"
#define MEDIA_DOT "text/vnd.graphviz"
#define MEDIA_TEXT "text/plain; charset=utf-8"

// What all calls of one process share. Anything here that changes needs its own lock.
typedef struct Service {
    ShapedLimits limits;
    ShapedOptions options;   // put before each call's own, such as the rules given to `serve`
    struct Store *documents; // NULL where none are kept
} Service;

typedef struct Call Call;

struct Call {
    const struct Method *method;
    Service *service;
    Shaped *shaped; // the thread's own, reused from call to call
    // What `shaped` polls. A method that uses another handle passes these to shaped_set_cancel.
    bool (*is_cancelled)(void *);
    void *cancel_argument;
    bool is_hurried; // it has a time slice, and is run again without one if that runs out

    // Arguments. They live until the call ends.
    ShapedSource source;
    // The file that the result goes to, as named and, if that is a link, as resolved. May be NULL.
    const char *output_paths[2];
    Bytes options, parameters; // arrays of ShapedOption: the library's, and the method's own
    bool for_people;           // on the command line, without --json
    bool colour;

    // The result.
    bool (*write)(void *sink, ShapedBytes bytes);
    void *sink;
    const char *media_type;
    bool created;    // HTTP 201
    bool has_errors; // the graph has errors: exit status 1
    Problem problem;
};

// Takes one named argument, as an analysis option or as a parameter of the method. The strings
// are not copied. Fails the call if the method has no such argument.
bool call_add_argument(Call *call, const char *name, const char *value);
bool call_refuse_argument(Call *call, ShapedBytes name);
ShapedOptions call_options(const Call *call);
// The last value given for one of the method's own parameters, or NULL.
const char *call_parameter(const Call *call, const char *name);
// The same for a parameter that must be there: NULL has failed the call.
const char *call_require(Call *call, const char *name);
// Adds a `const char *` to `values` for each value given. False has failed the call.
bool call_parameters(Call *call, const char *name, Bytes *values);
// On the command line, prints each line to standard error.
void call_print_notes(const Call *call, ShapedBytes notes);

// Those that return a bool return whether the call is still good, so they chain with &&.
bool call_run(Call *call);
#define call_fail(call, ...) problem_set(&(call)->problem, __VA_ARGS__)
// Fails the call with the library's message, unless `status` is SHAPED_OK.
bool call_check(Call *call, const Shaped *shaped, ShapedStatus status);
// Fails a hurried call as cancelled, so that it is run again without a time slice.
bool call_defer(Call *call);
// Defers a hurried call that is about to work through this much text, if that would take long.
bool call_has_time_for(Call *call, size_t text_size);
// shaped_analyze on the call's handle, source and options.
bool call_analyze(Call *call);
void call_begin(Call *call, const char *media_type);
// Copies or sends the bytes at once.
bool call_write(Call *call, ShapedBytes bytes);
bool call_reply(Call *call, const char *media_type, ShapedBytes bytes);
// Replies with a whole model in the source's format. Fails if that is to be saved where it would
// not find its external data.
bool call_reply_model(Call *call, ShapedPieces pieces);
// Replies with what a method built, and frees it.
bool call_reply_built(Call *call, const char *media_type, Bytes *bytes);
void call_free(Call *call);

// A `write` that appends to the Bytes at `sink`.
bool write_to_bytes(void *sink, ShapedBytes bytes);
const char *media_type_of(ShapedFormat format);
