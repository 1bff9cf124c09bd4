#include "analysis/size/waiting_pods.h"

#include "base/text.h"
#include "whatif/node_room.h"

static char *copy_of(const char *text)
{
    return text ? mem_string(text) : NULL;
}

static const char *zone_in(const struct catalog *catalog, const struct node_selector *selector)
{
    if (!selector || selector->len != 1)
        return NULL;
    EACH (requirement, selector->at[0].labels)
        if (requirement->op == OP_IN && requirement->values.len == 1 &&
            strstr(catalog_text(catalog, requirement->key), "zone"))
            return catalog_text(catalog, requirement->values.at[0]);
    return NULL;
}

static const char *volume_zone_of(const struct run *run, const struct shape *shape)
{
    const struct demand *demand = &run->trace->demand;
    const char *zone = NULL;
    EACH (id, shape->pvcs) {
        const struct pvc_topology *claim = *id < demand->pvcs.len ? &demand->pvcs.at[*id] : NULL;
        if (claim && !zone)
            zone =
                claim->zone ? catalog_text(run->catalog, claim->zone) : zone_in(run->catalog, claim->nodes);
    }
    return zone;
}

static char *owner_name_of(const struct run *run, uint32_t workload, sym namespace, sym name)
{
    if (workload != NONE)
        name = run->trace->demand.workloads.at[workload].name;
    return mem_string(catalog_full_name(run->catalog, namespace, name).text);
}

static struct waiting_pods describe_pod(const struct run *run, const struct run_pod *pod,
                                        struct reason reason)
{
    struct full_name room;
    struct text name = { 0 };
    text_format(&name, "%s/%s", catalog_text(run->catalog, pod->namespace), run_pod_name(run, pod, &room));
    return (struct waiting_pods){
        .owner = owner_key(pod->workload, pod->namespace, pod->name),
        .count = 1,
        .owner_name = owner_name_of(run, pod->workload, pod->namespace, pod->name),
        .pod_name = name.at,
        .on_lost_node = pod->on_silent_node,
        .is_of_job = pod->workload != NONE && run->trace->demand.workloads.at[pod->workload].batch,
        .is_of_daemon_set = is_daemon_set(&run->trace->demand, pod->workload),
        .cause = reason.cause,
        .detail = mem_string(reason.detail ? reason.detail : ""),
        .volume_zone = copy_of(volume_zone_of(run, pod->shape)),
        .waited = pod->scheduled == NEVER || pod->on_silent_node ? NEVER : pod->scheduled - pod->created,
    };
}

/* The cause that applied last to a pod that got no node, and the one that applied longest to any other. */
static const struct run_wait *main_wait(const struct run *run, const struct run_pod *pod)
{
    const struct run_wait *main = NULL;
    for (uint32_t index = pod->first_wait; index != NONE; index = run->waits.at[index].next) {
        const struct run_wait *wait = &run->waits.at[index];
        if (wait->reason.cause != CAUSE_UNOBSERVED &&
            (!main ||
             (pod->scheduled == NEVER ? wait->until > main->until : wait->duration > main->duration)))
            main = wait;
    }
    return main;
}

struct collection {
    waiting_list list;
    struct map places; /* by owner */
};

/* Return false if the owner has no entry yet.  The caller must then add one. */
static bool count_more(struct collection *found, uint64_t owner, int64_t pods)
{
    uint32_t place = map_index(&found->places, owner);
    if (place == NONE)
        map_set_index(&found->places, owner, found->list.len);
    else
        vec_address(found->list, place)->count += pods;
    return place != NONE;
}

static bool shares_claim(const struct pod_spec *spec)
{
    EACH (entry, spec->resource_claims)
        if (entry->claim)
            return true;
    return false;
}

/* The specs of the pods that got claims of their own met in the pool.  More nodes would serve more of them.
 */
static struct map specs_served_by_pool(const struct run *run, const struct resizing *resizing)
{
    struct map in_pool = { 0 };
    struct map specs = { 0 };
    if (!catalog_count(run->catalog, KIND_RESOURCE_SLICE))
        return specs;
    EACH (node, resizing->nodes)
        map_set(&in_pool, (*node)->id, 1);
    EACH (pod, run->pods)
        if (pod->node != NONE && map_get(&in_pool, pod->node) && !shares_claim(pod->shape->spec))
            map_set(&specs, (uintptr_t)pod->shape->spec, 1);
    map_release(&in_pool);
    return specs;
}

/* Without a resizing, leave out the pods that were deleted before they got a node. */
static void add_pods(const struct run *run, const struct resizing *resizing, const struct pool_type *type,
                     struct collection *found)
{
    struct map replaced = { 0 };
    struct map served = resizing ? specs_served_by_pool(run, resizing) : (struct map){ 0 };
    EACH (pod, run->pods)
        map_set(&replaced, pod->replaces, 1);
    EACH (pod, run->pods) {
        const struct run_wait *wait = main_wait(run, pod);
        bool is_left = pod->on_silent_node && (pod->stopping == NEVER || removal_is_eviction(pod->removal));
        bool is_unplaced = pod->scheduled == NEVER && ((wait && resizing) || pod->outcome == OUTCOME_PENDING);
        if ((!is_left && !is_unplaced) || map_get(&replaced, (uint64_t)(pod - run->pods.at)) ||
            count_more(found, owner_key(pod->workload, pod->namespace, pod->name), 1))
            continue;
        vec_push(found->list, describe_pod(run, pod, wait ? wait->reason : because(CAUSE_UNOBSERVED)));
        if (!resizing)
            continue;
        struct waiting_pods *added = &vec_last(found->list);
        added->size = share_of_node(pod->shape, pool_type_example(type));
        bool lacks_room = added->cause == CAUSE_SHORTAGE || added->cause == CAUSE_FRAGMENTATION;
        bool lacks_devices = added->cause == CAUSE_CONSTRAINT && same(added->detail, "DynamicResources");
        added->lacks_only_room =
            !added->on_lost_node && pod->only_node == NONE &&
            (lacks_devices ? map_get(&served, (uintptr_t)pod->shape->spec) != 0
                           : lacks_room && resizing_has_room_for(resizing, type, pod->shape));
    }
    map_release(&replaced);
    map_release(&served);
}

static struct waiting_pods describe_gang(const struct run *run, const struct run_gang_wait *period)
{
    const struct gang *gang = &run->trace->demand.gangs.at[period->gang];
    return (struct waiting_pods){
        .owner = owner_key(gang->workload, gang->namespace, gang->name),
        .count = period->pods ? period->pods : gang->size,
        .owner_name = owner_name_of(run, gang->workload, gang->namespace, gang->name),
        .is_of_job = gang->batch,
        .cause = period->reason.cause,
        .detail = mem_string(period->reason.detail ? period->reason.detail : ""),
        .waited = period->at_end ? NEVER : period->duration,
    };
}

static void add_held_gangs(const struct run *run, struct collection *found)
{
    EACH (period, run->gang_waits) {
        const struct gang *gang = &run->trace->demand.gangs.at[period->gang];
        bool is_refused =
            period->reason.cause == CAUSE_RESOURCE_QUOTA || period->reason.cause == CAUSE_LIMIT_RANGE;
        uint64_t owner = owner_key(gang->workload, gang->namespace, gang->name);
        if (period->at_end && (period->held || is_refused) &&
            !count_more(found, owner, period->pods ? period->pods : gang->size))
            vec_push(found->list, describe_gang(run, period));
    }
}

static int largest_first(const void *left, const void *right)
{
    const struct waiting_pods *a = left;
    const struct waiting_pods *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->owner, b->owner);
}

waiting_list waiting_pods_unserved(const struct run *run, const struct resizing *resizing,
                                   const struct pool_type *type)
{
    struct collection found = { 0 };
    add_pods(run, resizing, type, &found);
    add_held_gangs(run, &found);
    vec_sort(found.list, largest_first);
    map_release(&found.places);
    return found.list;
}

waiting_list waiting_pods_at_end(const struct run *run)
{
    return waiting_pods_unserved(run, NULL, NULL);
}

struct waiting_pods waiting_pods_longest(const struct run *run, const struct map *excused)
{
    const struct run_pod *longest = NULL;
    struct run_wait cause = { 0 };
    EACH (pod, run->pods) {
        const struct run_wait *wait = pod->scheduled == NEVER ? NULL : main_wait(run, pod);
        if (wait && wait->duration > cause.duration &&
            !map_get(excused, owner_key(pod->workload, pod->namespace, pod->name))) {
            longest = pod;
            cause = *wait;
        }
    }
    const struct run_gang_wait *held = NULL;
    EACH (period, run->gang_waits)
        if (period->held && !period->at_end && period->duration > (held ? held->duration : cause.duration))
            held = period;
    if (held)
        return describe_gang(run, held);
    return longest ? describe_pod(run, longest, cause.reason) : (struct waiting_pods){ 0 };
}

struct waiting_pods waiting_pods_copy(const struct waiting_pods *pods)
{
    struct waiting_pods copy = *pods;
    copy.owner_name = copy_of(pods->owner_name);
    copy.pod_name = copy_of(pods->pod_name);
    copy.detail = copy_of(pods->detail);
    copy.volume_zone = copy_of(pods->volume_zone);
    copy.lost = copy_of(pods->lost);
    return copy;
}

void waiting_pods_release(struct waiting_pods *pods)
{
    free(pods->owner_name);
    free(pods->pod_name);
    free(pods->detail);
    free(pods->volume_zone);
    free(pods->lost);
    *pods = (struct waiting_pods){ 0 };
}

void waiting_list_release(waiting_list *list)
{
    EACH (pods, *list)
        waiting_pods_release(pods);
    vec_release(*list);
}
