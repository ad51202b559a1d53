// The Language Server Protocol's messages on two descriptors. What has arrived waits in a queue,
// so that the server can see a cancellation or a newer edit before it starts on older work.
#pragma once

#include "base/bytes.h"

#include <cjson/cJSON.h>
#include <sys/queue.h>

typedef struct Message {
    cJSON *json; // NULL if the body is not JSON
    const char *method;
    const cJSON *id, *params;
    bool is_cancelled;
    bool is_outdated; // its file was edited or closed while it was parked
    STAILQ_ENTRY(Message) link;
} Message;

typedef STAILQ_HEAD(Messages, Message) Messages;

typedef struct Channel {
    int in, out;
    Bytes input;
    Messages queue;
    Messages parked; // requests that were taken, and wait for an analysis
    size_t queued;
    bool has_ended; // nothing more will be read
} Channel;

void channel_init(Channel *channel, int in, int out);
void channel_free(Channel *channel);
// Queues what has arrived, without waiting.
void channel_poll(Channel *channel);
// Unless a message is queued, waits until there is input, or until `other` can be read.
void channel_wait(Channel *channel, int other);
// The next message in the queue, or NULL.
Message *channel_take(Channel *channel);
void message_free(Message *message);
// Sends the body, and frees it.
void channel_send(Channel *channel, Bytes *body);

// A member of nested objects: json_get(params, "textDocument.uri"). NULL if it is absent.
const cJSON *json_get(const cJSON *object, const char *path);
