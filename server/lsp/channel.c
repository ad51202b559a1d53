#include "lsp/channel.h"

#include "base/complain.h"
#include "json_syntax.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_SIZE = 64 << 10, MAX_HEADERS = 8 << 10, MAX_BODY = 1 << 30, MOST_READ_AHEAD = 1000 };

const cJSON *json_get(const cJSON *object, const char *path) {
    for (ShapedBytes rest = view_of(path); object && rest.size;) {
        ShapedBytes key = view_cut(&rest, '.');
        object = cJSON_IsObject(object) ? object->child : NULL;
        while (object && !view_is(key, object->string))
            object = object->next;
    }
    return object;
}

void channel_init(Channel *channel, int in, int out) {
    *channel = (Channel){in, out};
    STAILQ_INIT(&channel->queue);
    STAILQ_INIT(&channel->parked);
}

void message_free(Message *message) {
    cJSON_Delete(message->json);
    free(message);
}

void channel_free(Channel *channel) {
    STAILQ_CONCAT(&channel->queue, &channel->parked);
    for (Message *message; (message = channel_take(channel));)
        message_free(message);
    bytes_free(&channel->input);
}

// cJSON ends a string at NUL, and refuses half a surrogate pair. Editors hold both, and U+FFFD in
// their place keeps every position right.
static void replace_odd_escapes(char *at, const char *end) {
    while ((at = (char *)json_find_odd_escape((ShapedBytes){at, (size_t)(end - at)})))
        memcpy(at + 2, (char[]){'f', 'f', 'f', 'd'}, 4);
}

static void cancel_request(const Messages *messages, const cJSON *id) {
    for (Message *at = STAILQ_FIRST(messages); at; at = STAILQ_NEXT(at, link))
        at->is_cancelled |= cJSON_Compare(at->id, id, true);
}

static void add_message(Channel *channel, char *body, size_t size) {
    Message *message = calloc(1, sizeof *message);
    if (!message) {
        channel->has_ended = true;
        return;
    }
    replace_odd_escapes(body, body + size);
    message->json = cJSON_ParseWithLength(body, size);
    message->method = cJSON_GetStringValue(json_get(message->json, "method"));
    message->id = json_get(message->json, "id");
    message->params = json_get(message->json, "params");
    if (message->method && !message->id && strcmp(message->method, "$/cancelRequest") == 0) {
        cancel_request(&channel->queue, json_get(message->params, "id"));
        cancel_request(&channel->parked, json_get(message->params, "id"));
        message_free(message);
        return;
    }
    STAILQ_INSERT_TAIL(&channel->queue, message, link);
    channel->queued++;
}

// Takes the headers off `*rest`. False if they are not all there yet, or have ended the channel.
static bool read_headers(Channel *channel, ShapedBytes *rest, size_t *size) {
    bool has_size = false, is_whole = false;
    const char *start = rest->data;
    while (!is_whole && rest->data - start < MAX_HEADERS && memchr(rest->data, '\n', rest->size)) {
        ShapedBytes value = view_cut(rest, '\n');
        is_whole = value.size == 0 || view_is(value, "\r");
        if (view_is_any_case(view_cut(&value, ':'), "Content-Length")) {
            value = view_trim(view_cut(&value, '\r'));
            has_size = read_count(value, size) && *size <= MAX_BODY;
        }
    }
    if (is_whole ? has_size : rest->data + rest->size - start < MAX_HEADERS)
        return is_whole;
    channel->has_ended = true;
    return complain("lsp: a message needs a `Content-Length` of at most %d", MAX_BODY);
}

static void read_more(Channel *channel) {
    Bytes *input = &channel->input;
    char *room = bytes_reserve(input, READ_SIZE);
    ssize_t count = room ? read(channel->in, room, READ_SIZE) : 0;
    if (count <= 0) {
        channel->has_ended = count == 0 || (errno != EINTR && errno != EAGAIN);
        return;
    }
    input->size += (size_t)count;
    size_t used = 0, size = 0;
    for (ShapedBytes rest = bytes_view(input);
         read_headers(channel, &rest, &size) && rest.size >= size; rest = view_from(rest, size)) {
        used = (size_t)(rest.data - input->data) + size;
        add_message(channel, input->data + used - size, size);
    }
    if (used)
        memmove(input->data, input->data + used, input->size -= used);
}

static bool is_ready(int descriptor, short event, int timeout) {
    return poll(&(struct pollfd){descriptor, event}, 1, timeout) > 0;
}

void channel_poll(Channel *channel) {
    while (!channel->has_ended && channel->queued < MOST_READ_AHEAD &&
           is_ready(channel->in, POLLIN, 0))
        read_more(channel);
}

void channel_wait(Channel *channel, int other) {
    if (!channel->has_ended && !channel->queued)
        poll((struct pollfd[]){{channel->in, POLLIN}, {other, POLLIN}}, 2, -1);
    channel_poll(channel);
}

Message *channel_take(Channel *channel) {
    Message *message = STAILQ_FIRST(&channel->queue);
    if (message) {
        STAILQ_REMOVE_HEAD(&channel->queue, link);
        channel->queued--;
    }
    return message;
}

void channel_send(Channel *channel, Bytes *body) {
    Bytes frame = {.failed = body->failed};
    bytes_add_format(&frame, "Content-Length: %zu\r\n\r\n", body->size);
    bytes_add_view(&frame, bytes_view(body));
    for (size_t sent = 0; !frame.failed && sent < frame.size;) {
        ssize_t count = write(channel->out, frame.data + sent, frame.size - sent);
        if (count >= 0)
            sent += (size_t)count;
        else if (errno == EAGAIN || errno == EINTR)
            is_ready(channel->out, POLLOUT, -1);
        else
            frame.failed = true;
    }
    channel->has_ended |= frame.failed;
    bytes_free(&frame);
    bytes_free(body);
}
