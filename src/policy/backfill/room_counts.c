/* room_counts.c - foresee the end of a trial placement, by counting for how many pods the nodes have room
 *
 * Every pass tries every gang for which the cluster as a whole has room, and in a backlog nearly all those
 * trials fail.  A count can show that without choosing a node for each pod. */
#include "model/devices/claims.h"
#include "policy/backfill/job_queue.h"

/* If the head leaves room for this many more of its pods, the count will stop few gangs. */
enum { MOST_USEFUL_SURPLUS = 64 };

static bool is_checked(const struct job_queue *queue, uint32_t resource)
{
    for (size_t i = 0; i < queue->config->profile_count; i++)
        if (!resources_fit_always_checks(
                profile_plugin(&queue->config->profiles[i], &resources_fit_plugin, AT_FILTER)->args,
                queue->view, resource))
            return false;
    return !resource_is_of_devices(queue->view, resource);
}

/* For how many pods with this need the nodes have room, counting no further than `enough`. */
static size_t count_room(const struct cluster *view, struct amount need, size_t enough)
{
    size_t pods = 0;
    for (uint32_t node = 0; node < view->node_slots && pods < enough; node++) {
        int64_t spare = cluster_spare(view, need.resource, node);
        if (spare >= need.value && view->nodes[node])
            pods += (size_t)(spare / need.value);
    }
    return pods;
}

bool batch_exceeds_room(const struct job_queue *queue, uint32_t gang, room_limits *known)
{
    amounts needs = queue->queued_gangs[gang].needs;
    size_t count = job_queue_batch(queue, gang);
    if (!queue->counts_room)
        return false;
    for (size_t i = 0; known && i < known->len; i++)
        if (count > known->at[i].pods &&
            amount_of(needs, known->at[i].need.resource) >= known->at[i].need.value)
            return true;
    EACH (need, needs) {
        size_t pods = count_room(queue->view, *need, count);
        if (pods < count && is_checked(queue, need->resource)) {
            if (known)
                vec_push(*known, (struct room_limit){ *need, pods });
            return true;
        }
    }
    return false;
}

static size_t room_on_node(const struct cluster *view, amounts needs, uint32_t node)
{
    int64_t pods = INT32_MAX;
    EACH (need, needs) {
        int64_t spare = cluster_spare(view, need->resource, node);
        if (spare < need->value)
            return 0;
        pods = MIN(pods, spare / need->value);
    }
    return (size_t)pods;
}

bool batch_surely_fits(struct job_queue *queue, uint32_t gang)
{
    const struct queued_gang *queued_gang = &queue->queued_gangs[gang];
    const struct shape *shape = queued_gang->shape;
    if (!queue->counts_room || !shape || shape->spec->ports.len || shape->spec->requests->gpu_milli)
        return false;
    uint32_t profile = job_queue_profile(queue, shape);
    size_t count = job_queue_batch(queue, gang);
    size_t found = 0;
    for (uint32_t node = 0; node < queue->view->node_slots && found < count; node++) {
        size_t pods = room_on_node(queue->view, queued_gang->needs, node);
        if (pods && framework_first_fit(queue->framework, queued_gang->pods.at[0], profile,
                                        &(index_vec){ &node, 1, 1 }, 0) != NONE)
            found += pods;
    }
    return found >= count && !framework_used_other_nodes(queue->framework);
}

void reservation_count_room(struct job_queue *queue, uint32_t head)
{
    const struct cluster *view = queue->view;
    struct reservation *reservation = &queue->reservation;
    struct room_limit *tightest = &reservation->tightest;
    *tightest = (struct room_limit){ .pods = SIZE_MAX };
    if (!queue->counts_room)
        return;
    EACH (need, queue->queued_gangs[head].needs) {
        size_t pods = count_room(view, *need, MIN(tightest->pods, MOST_USEFUL_SURPLUS));
        if (pods < MIN(tightest->pods, MOST_USEFUL_SURPLUS) && is_checked(queue, need->resource))
            *tightest = (struct room_limit){ *need, pods };
    }
    vec_extend(reservation->remainders, view->node_slots);
    for (uint32_t node = 0; node < view->node_slots && tightest->need.value; node++) {
        int64_t spare = cluster_spare(view, tightest->need.resource, node);
        reservation->remainders.at[node] = MAX(0, spare) % tightest->need.value;
    }
}

/* A pod that does not fit in a node's remainder takes the room of one of the head's pods. */
bool batch_surely_delays_head(const struct job_queue *queue, uint32_t gang)
{
    const struct reservation *reservation = &queue->reservation;
    struct amount heads = reservation->tightest.need;
    int64_t need = heads.value ? amount_of(queue->queued_gangs[gang].needs, heads.resource) : 0;
    int64_t count = (int64_t)job_queue_batch(queue, gang);
    if (need == 0)
        return false;
    int64_t harmless = (int64_t)reservation->tightest.pods * MIN(count, (heads.value - 1) / need + 1);
    for (uint32_t node = 0; node < queue->view->node_slots && harmless < count; node++) {
        int64_t spare = cluster_spare(queue->view, heads.resource, node);
        if (MIN(spare, reservation->remainders.at[node]) >= need)
            harmless += MIN(spare, reservation->remainders.at[node]) / need;
    }
    return harmless < count;
}
