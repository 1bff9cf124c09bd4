#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>

#include "base/mem.h"

struct crew {
    const struct parallel_work *work;
    size_t window;
    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t progressed;
    bool *made;
    size_t begun, taken;
    bool taking, stopped;
};

/* Each of the two is called, and returns, with the lock held. */
static void take_next(struct crew *crew)
{
    size_t index = crew->taken;
    crew->taking = true;
    pthread_mutex_unlock(&crew->lock);
    bool goes_on = crew->work->take(crew->work->context, index);
    pthread_mutex_lock(&crew->lock);
    crew->taking = false;
    crew->stopped = !goes_on;
    crew->taken++;
    pthread_cond_broadcast(&crew->progressed);
}

static void make_next(struct crew *crew)
{
    size_t index = crew->begun++;
    pthread_mutex_unlock(&crew->lock);
    crew->work->make(crew->work->context, index);
    pthread_mutex_lock(&crew->lock);
    crew->made[index] = true;
}

static void *labour(void *argument)
{
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->stopped && crew->taken < crew->work->count) {
        if (!crew->taking && crew->made[crew->taken])
            take_next(crew);
        else if (crew->begun < MIN(crew->work->count, crew->taken + crew->window))
            make_next(crew);
        else
            pthread_cond_wait(&crew->progressed, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

bool parallel_run(const struct parallel_work *work, size_t threads)
{
    struct crew crew = { .work = work,
                         .window = 2 * threads,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .progressed = PTHREAD_COND_INITIALIZER,
                         .made = NEW(bool, work->count) };
    pthread_t *others = NEW(pthread_t, threads);
    size_t started = 0;
    while (started + 1 < MIN(threads, work->count) &&
           pthread_create(&others[started], NULL, labour, &crew) == 0)
        started++;
    labour(&crew);
    while (started)
        pthread_join(others[--started], NULL);
    free(others);
    free(crew.made);
    return !crew.stopped;
}

size_t parallel_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}
