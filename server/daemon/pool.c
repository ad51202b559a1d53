// The queues are kept here, not in libuv, which is given work only for a thread that is free.
#include "daemon/pool.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_BATCH = 32,
    SLICE_NANOSECONDS = 10 * 1000 * 1000,
    GRACE_NANOSECONDS = 2 * 1000 * 1000,
    MOST_IN_PLACE = 2 << 20, // bytes of a body; an ordinary one takes a few milliseconds
    KEPT_MEMORY = 64 << 20,  // a handle that grew past this is not worth reusing
};

// While it is busy, all of it and its jobs belong to its thread.
typedef struct Worker {
    uv_work_t work;
    Pool *pool;
    Shaped *shaped;
    LaneId lane;
    Job *batch[MAX_BATCH];
    size_t count; // 0 if it is free
    size_t tried;
} Worker;

static void run_job(Worker *worker, Job *job, uint64_t slice_end) {
    Exchange *exchange = job->exchange;
    exchange->slice_end = slice_end;
    exchange->grace = GRACE_NANOSECONDS;
    if (!worker->shaped && !(worker->shaped = shaped_new(&exchange->site->service.limits))) {
        job->is_finished = !problem_no_memory(&exchange->problem);
        return;
    }
    job->is_finished = exchange_work(exchange, worker->shaped);
    if (shaped_memory_used(worker->shaped) > KEPT_MEMORY ||
        exchange->problem.fault == FAULT_NO_MEMORY) {
        shaped_free(worker->shaped);
        worker->shaped = NULL;
    }
}

// On a worker thread. Once a batch has used up one slice, the rest of it is handed back, so that
// the answers so far are not kept waiting.
static void run_batch(uv_work_t *work) {
    Worker *worker = work->data;
    uint64_t start = uv_hrtime(), now = start;
    for (worker->tried = 0; worker->tried < worker->count && now - start < SLICE_NANOSECONDS;
         now = uv_hrtime())
        run_job(worker, worker->batch[worker->tried++],
                worker->lane == LANE_SMALL ? now + SLICE_NANOSECONDS : 0);
}

static void enqueue(Pool *pool, Job *job, bool first) {
    Lane *lane = &pool->lanes[job->lane];
    if (first)
        TAILQ_INSERT_HEAD(&lane->waiting, job, link);
    else
        TAILQ_INSERT_TAIL(&lane->waiting, job, link);
    job->is_queued = true;
    lane->waiting_count++;
    pool->site->metrics.queued++;
}

static void dequeue(Pool *pool, Job *job) {
    Lane *lane = &pool->lanes[job->lane];
    TAILQ_REMOVE(&lane->waiting, job, link);
    job->is_queued = false;
    lane->waiting_count--;
    pool->site->metrics.queued--;
}

static void dispatch(Pool *pool);

static void after_batch(uv_work_t *work, int status) {
    (void)status;
    Worker *worker = work->data;
    Pool *pool = worker->pool;
    while (worker->count > worker->tried)
        enqueue(pool, worker->batch[--worker->count], true);
    Job *batch[MAX_BATCH];
    size_t count = worker->count;
    memcpy(batch, worker->batch, count * sizeof *batch);
    worker->count = 0;
    pool->lanes[worker->lane].workers--;
    pool->site->metrics.busy_workers--;

    // Dispatching first lets the worker start its next batch while these answers are written.
    dispatch(pool);
    for (size_t i = 0; i < count; i++) {
        Job *job = batch[i];
        if (job->is_finished || job->exchange->is_abandoned) {
            pool->site->metrics.cancelled += !job->is_finished;
            job->done(job);
        } else {
            job->lane = LANE_LARGE;
            enqueue(pool, job, false);
        }
    }
}

static void start_batch(Pool *pool, Worker *worker, LaneId id) {
    Lane *lane = &pool->lanes[id];
    size_t size = id == LANE_SMALL ? MAX_BATCH : 1;
    while (worker->count < size && lane->waiting_count) {
        Job *job = worker->batch[worker->count++] = TAILQ_FIRST(&lane->waiting);
        dequeue(pool, job);
    }
    worker->lane = id;
    lane->workers++;
    pool->site->metrics.busy_workers++;
    uv_queue_work(pool->dispatcher.loop, &worker->work, run_batch, after_batch);
}

static bool can_start(const Pool *pool, LaneId id) {
    return pool->lanes[id].waiting_count && pool->lanes[id].workers < pool->threads;
}

// The first free worker is preferred, because its memory is warm.
static void dispatch(Pool *pool) {
    for (size_t i = 0; i <= pool->threads; i++) {
        bool small = can_start(pool, LANE_SMALL), large = can_start(pool, LANE_LARGE);
        if (!small && !large)
            return;
        bool small_is_behind = pool->lanes[LANE_SMALL].workers <= pool->lanes[LANE_LARGE].workers;
        if (!pool->workers[i].count)
            start_batch(pool, &pool->workers[i],
                        small && (!large || small_is_behind) ? LANE_SMALL : LANE_LARGE);
    }
}

// Once in each turn of the loop, so that the requests read in one turn share a batch.
static void before_polling(uv_prepare_t *handle) {
    Pool *pool = handle->data;
    pool->has_worked_in_turn = false;
    dispatch(pool);
}

bool pool_init(Pool *pool, uv_loop_t *loop, Site *site, size_t threads) {
    *pool = (Pool){.site = site, .threads = threads};
    char size[24];
    snprintf(size, sizeof size, "%zu", threads + 1);
    if (setenv("UV_THREADPOOL_SIZE", size, 1) != 0 ||
        !(pool->workers = calloc(threads + 1, sizeof(Worker))))
        return false;
    for (size_t i = 0; i <= threads; i++)
        pool->workers[i] = (Worker){.work.data = &pool->workers[i], .pool = pool};
    for (int i = 0; i < LANE_COUNT; i++)
        TAILQ_INIT(&pool->lanes[i].waiting);
    uv_prepare_init(loop, &pool->dispatcher);
    pool->dispatcher.data = pool;
    return uv_prepare_start(&pool->dispatcher, before_polling) == 0;
}

bool pool_try_in_place(Pool *pool, Job *job) {
    const Exchange *exchange = job->exchange;
    const Method *method = exchange->route.method;
    const Metrics *metrics = &pool->site->metrics;
    if (metrics->connections > 1 || metrics->busy_workers || metrics->queued ||
        pool->has_worked_in_turn || exchange->request.body.size > MOST_IN_PLACE || !method ||
        (method->flags & (TAKES_GRAPH | CHANGES_STATE)) != TAKES_GRAPH || exchange->is_gzip)
        return false;
    pool->has_worked_in_turn = true;
    run_job(&pool->workers[0], job, uv_hrtime() + SLICE_NANOSECONDS);
    if (!job->is_finished)
        job->exchange->problem.fault = FAULT_NONE;
    return job->is_finished;
}

bool pool_submit(Pool *pool, Job *job) {
    Exchange *exchange = job->exchange;
    bool has_had_slice = exchange->slice_end != 0;
    job->lane =
        exchange->request.body.size <= SMALL_SIZE && !has_had_slice ? LANE_SMALL : LANE_LARGE;
    size_t limit = pool->site->limits.queue;
    if (pool->lanes[job->lane].waiting_count >= limit)
        dispatch(pool);
    if (pool->lanes[job->lane].waiting_count >= limit)
        return problem_set(&exchange->problem, FAULT_BUSY,
                           "the queue is at its limit of %zu requests (--max-queue)", limit);
    enqueue(pool, job, false);
    return true;
}

bool pool_cancel(Pool *pool, Job *job) {
    job->exchange->is_abandoned = true;
    if (!job->is_queued)
        return false;
    dequeue(pool, job);
    pool->site->metrics.cancelled++;
    return true;
}

void pool_free(Pool *pool) {
    for (size_t i = 0; pool->workers && i <= pool->threads; i++)
        shaped_free(pool->workers[i].shaped);
    free(pool->workers);
}
