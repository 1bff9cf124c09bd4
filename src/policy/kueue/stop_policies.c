/* stop_policies.c - follow the stopPolicy of each ClusterQueue and LocalQueue as the input changes it
 *
 * Hold admits nothing more, and takes back the quota of jobs that still await their admission checks.
 * HoldAndDrain also evicts the admitted jobs.  They all wait until the queue is started again. */
#include "base/hash.h"
#include "model/trace.h"
#include "policy/kueue/controller.h"

typedef VEC(struct stop_change) stop_changes;

static int by_time(const void *left, const void *right)
{
    const struct stop_change *a = left;
    const struct stop_change *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

static uint64_t key_of(bool is_local, sym namespace, sym name)
{
    return hash_mix(is_local, key_pair(namespace, name));
}

/* The objects are in the order of the setup's lists.  A queue of the policy keeps its one stopPolicy. */
static struct map index_queues(const struct kueue_setup *setup, const struct resolved_queues *resolved,
                               stop_changes *changes)
{
    struct map of_input = { 0 };
    uint32_t counts[2] = { 0 };
    EACH (object, resolved->objects) {
        bool is_local = same(object->kind, "LocalQueue");
        if (!is_local && !same(object->kind, "ClusterQueue"))
            continue;
        uint32_t index = counts[is_local]++;
        enum stop_policy stop = is_local ? setup->local_queues.at[index].stop : setup->queues.at[index].stop;
        uint32_t queue = is_local ? (uint32_t)setup->queues.len + index : index;
        if (!object->is_of_policy)
            map_set_index(&of_input, key_of(is_local, object->namespace, object->name), queue);
        else if (stop)
            vec_push(*changes, (struct stop_change){ 0, changes->len, queue, stop });
    }
    return of_input;
}

/* Like the rest of a queue, its first stopPolicy holds from the start. */
void read_stop_changes(struct decoder *decoder, struct kueue_setup *setup, const struct trace *trace,
                       const struct resolved_queues *resolved)
{
    stop_changes changes = { 0 };
    struct map of_input = index_queues(setup, resolved, &changes);
    struct map last = { 0 };
    EACH (version, trace->history.versions) {
        const struct write *write = version->write;
        bool is_local = write->kind == KIND_KUEUE_LOCAL_QUEUE;
        if (!is_local && write->kind != KIND_KUEUE_CLUSTER_QUEUE)
            continue;
        uint32_t queue = map_index(&of_input, key_of(is_local, write->namespace, write->name));
        if (queue == NONE)
            continue;
        uint32_t stop = (uint32_t)decode_choice(decoder, decode_json(decoder, write->body), "spec.stopPolicy",
                                                "None Hold HoldAndDrain", 0);
        uint32_t before = map_index(&last, queue);
        if (stop != (before == NONE ? STOP_NONE : before))
            vec_push(changes, (struct stop_change){ before == NONE ? 0 : version->time, changes.len, queue,
                                                    (enum stop_policy)stop });
        map_set_index(&last, queue, stop);
    }
    vec_sort(changes, by_time);
    arena_keep(&decoder->catalog->arena, setup->stop_changes, changes);
    map_release(&of_input);
    map_release(&last);
}

enum stop_policy cluster_stop_of(const struct kueue *kueue, uint32_t job)
{
    return kueue->stops[plan_of(kueue, job)->queue];
}

enum stop_policy local_stop_of(const struct kueue *kueue, uint32_t job)
{
    uint32_t local = plan_of(kueue, job)->local_queue;
    return local == NONE ? STOP_NONE : kueue->stops[kueue->setup->queues.len + local];
}

void stop_policy_apply(struct kueue *kueue, uint32_t id)
{
    const struct job *job = &kueue->jobs.at[id];
    if (job->phase == JOB_ABSENT)
        return;
    enum stop_policy stop = MAX(cluster_stop_of(kueue, id), local_stop_of(kueue, id));
    int32_t most_requeues = kueue->setup->readiness.most_requeues;
    bool is_given_up = most_requeues >= 0 && job->timeouts > most_requeues;
    if (job->phase == JOB_ADMITTED && (stop == STOP_HOLD_AND_DRAIN || (stop && !job->has_started)))
        job_evict(kueue, id, REMOVAL_DEACTIVATED);
    else if (job->phase == (stop ? JOB_PENDING : JOB_INACTIVE) && !is_given_up)
        job_submit(kueue, id);
}

usec next_stop_change(const struct kueue *kueue)
{
    const struct kueue_setup *setup = kueue->setup;
    return kueue->stop_changes_done < setup->stop_changes.len
               ? setup->stop_changes.at[kueue->stop_changes_done].time
               : NEVER;
}

void follow_stop_changes(struct kueue *kueue, usec now)
{
    if (next_stop_change(kueue) > now)
        return;
    while (next_stop_change(kueue) <= now) {
        const struct stop_change *change = &kueue->setup->stop_changes.at[kueue->stop_changes_done++];
        kueue->stops[change->queue] = change->stop;
    }
    for (uint32_t job = 0; job < kueue->jobs.len; job++)
        stop_policy_apply(kueue, job);
}
