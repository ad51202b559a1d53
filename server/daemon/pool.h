// Hands exchanges to libuv's threads, in two lanes.
//
// There is one thread more than either lane may use, so neither can shut the other out. Small
// requests go in batches, since waking a thread costs as much as answering one. A small request
// that turns out slow is stopped and starts again in the large lane.
#pragma once

#include "http/exchange.h"

#include <sys/queue.h>
#include <uv.h>

typedef enum LaneId { LANE_SMALL, LANE_LARGE, LANE_COUNT } LaneId;

typedef struct Job {
    Exchange *exchange;
    void (*done)(struct Job *job); // on the loop's thread; never called by the functions below
    LaneId lane;
    bool is_queued, is_finished;
    TAILQ_ENTRY(Job) link;
} Job;

typedef TAILQ_HEAD(Jobs, Job) Jobs;

typedef struct Lane {
    Jobs waiting;
    size_t waiting_count, workers;
} Lane;

typedef struct Pool {
    Site *site;
    uv_prepare_t dispatcher;
    size_t threads;
    struct Worker *workers; // threads + 1
    Lane lanes[LANE_COUNT];
    bool has_worked_in_turn; // the loop's own thread has, since it last polled
} Pool;

bool pool_init(Pool *pool, uv_loop_t *loop, Site *site, size_t threads);
// Waking a worker and then the loop takes as long as analysing 300 ops. So while the daemon has one
// client and nothing else to do, the loop's thread gives a graph one slice itself. Returns whether
// that finished it; if not, the job is submitted as usual.
bool pool_try_in_place(Pool *pool, Job *job);
// Sets the exchange's problem and returns false if the queue is full.
bool pool_submit(Pool *pool, Job *job);
// Returns true if the job had not started: `done` will then not be called.
bool pool_cancel(Pool *pool, Job *job);
// After the loop has ended.
void pool_free(Pool *pool);
