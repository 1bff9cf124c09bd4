#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "base/mem.h"

struct thread_pool {
    const struct parallel_work *work;
    size_t window;
    pthread_mutex_t lock; /* protects the fields below */
    pthread_cond_t progressed;
    bool *made;
    size_t begun, taken;
    bool taking, stopped;
};

/* take_next and make_next are called with the lock held, and return with it held. */
static void take_next(struct thread_pool *thread_pool)
{
    size_t index = thread_pool->taken;
    thread_pool->taking = true;
    pthread_mutex_unlock(&thread_pool->lock);
    bool proceed = thread_pool->work->take(thread_pool->work->context, index);
    pthread_mutex_lock(&thread_pool->lock);
    thread_pool->taking = false;
    thread_pool->stopped = !proceed;
    thread_pool->taken++;
    pthread_cond_broadcast(&thread_pool->progressed);
}

static void make_next(struct thread_pool *thread_pool)
{
    size_t index = thread_pool->begun++;
    pthread_mutex_unlock(&thread_pool->lock);
    thread_pool->work->make(thread_pool->work->context, index);
    pthread_mutex_lock(&thread_pool->lock);
    thread_pool->made[index] = true;
}

static void *run_worker(void *argument)
{
    struct thread_pool *thread_pool = argument;
    pthread_mutex_lock(&thread_pool->lock);
    while (!thread_pool->stopped && thread_pool->taken < thread_pool->work->count) {
        if (!thread_pool->taking && thread_pool->made[thread_pool->taken])
            take_next(thread_pool);
        else if (thread_pool->begun < MIN(thread_pool->work->count, thread_pool->taken + thread_pool->window))
            make_next(thread_pool);
        else
            pthread_cond_wait(&thread_pool->progressed, &thread_pool->lock);
    }
    pthread_mutex_unlock(&thread_pool->lock);
    return NULL;
}

bool parallel_run(const struct parallel_work *work, size_t threads)
{
    struct thread_pool thread_pool = { .work = work,
                                       .window = 2 * threads,
                                       .lock = PTHREAD_MUTEX_INITIALIZER,
                                       .progressed = PTHREAD_COND_INITIALIZER,
                                       .made = NEW(bool, work->count) };
    pthread_t *others = NEW(pthread_t, threads);
    size_t started = 0;
    while (started + 1 < MIN(threads, work->count) &&
           pthread_create(&others[started], NULL, run_worker, &thread_pool) == 0)
        started++;
    run_worker(&thread_pool);
    while (started)
        pthread_join(others[--started], NULL);
    free(others);
    free(thread_pool.made);
    return !thread_pool.stopped;
}

size_t parallel_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}
