#include "analysis/size/lower_bound.h"

#include <math.h>

#include "analysis/size/waiting_pods.h"
#include "base/text.h"
#include "model/devices/class_resources.h"
#include "run/node_costs.h"

/* Where the pods with the same requests, node rules and volumes may go. */
struct reach {
    int64_t other_nodes; /* how many nodes outside the pool suit them */
    uint32_t zone;       /* the pool's only zone that suits them, or NONE */
};

struct counted_pod {
    const struct run_pod *row;
    struct reach reach;
};

typedef VEC(struct counted_pod) counted_pods;

struct bounding {
    const struct bound_question *question;
    const struct trace *trace;
    size_t resources;
    node_list others;      /* every version of every node outside the pool, by id */
    struct map open_nodes; /* those of them that suit some pod that counts */
    VEC(struct reach) reaches;
    struct map reach_places;
    counted_pods pods;
    double *fixed;    /* [node * resources + resource]: what is used by pods that stay where they are */
    double *per_node; /* by resource: the most that a node of the pool can offer to the pods that count */
    bool may_preempt; /* a pod that counts could displace one that would stay */
};

PRINTF_LIKE(3) static void raise_to(struct lower_bound *bound, double nodes, const char *format, ...)
{
    /* Sums of doubles may be a little too high. */
    int64_t whole = (int64_t)ceil(MIN(nodes, 1e15) - 1e-9);
    if (whole <= bound->nodes)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(bound->reason.text, sizeof bound->reason.text, format, args);
    va_end(args);
    bound->nodes = whole;
}

static double need_of(const struct counted_pod *pod, uint32_t resource)
{
    return (double)amount_of(pod->row->shape->spec->requests->needs, resource);
}

static int by_id(const void *left, const void *right)
{
    return COMPARE((*(const struct object *const *)left)->id, (*(const struct object *const *)right)->id);
}

static void find_others(struct bounding *bounding, const struct map *in_pool)
{
    EACH (step, bounding->trace->demand.steps)
        if (step->type == STEP_PUT && step_node(step) && !map_get(in_pool, step->object->id))
            vec_push(bounding->others, step->object);
    vec_sort(bounding->others, by_id);
}

static uint32_t only_zone(const struct bounding *bounding, const struct shape *shape)
{
    const struct pool_type *type = bounding->question->type;
    const struct pool_types *pool = &bounding->question->resizing->pool;
    uint32_t found = NONE;
    for (uint32_t zone = 0; zone < type->models.len; zone++) {
        bool suits = pod_suits_node(bounding->trace, shape, type->models.at[zone].of[ON_DEMAND].example) ||
                     pod_suits_node(bounding->trace, shape, type->models.at[zone].of[SPOT].example);
        for (size_t i = 0; !suits && i < type->usable.len; i++)
            suits = pool_zone_of(pool, &bounding->trace->catalog, type->usable.at[i]) == zone &&
                    pod_suits_node(bounding->trace, shape, type->usable.at[i]);
        if (suits && found != NONE)
            return NONE;
        found = suits ? zone : found;
    }
    return found;
}

/* If the pod is on a node that does not seem to suit it, its scheduler has other rules, so any node may. */
static struct reach reach_of(struct bounding *bounding, const struct shape *shape, const struct object *node)
{
    bool is_understood = pod_suits_node(bounding->trace, shape, node);
    uint64_t key = !is_understood    ? UINT64_MAX
                   : shape->pvcs.len ? key_pair(NONE - 1, shape->id)
                                     : key_pair(shape->spec->node_rules->id, shape->spec->requests->id);
    uint32_t place = map_index(&bounding->reach_places, key);
    if (place != NONE)
        return *vec_address(bounding->reaches, place);
    struct reach reach = { .zone = is_understood ? only_zone(bounding, shape) : NONE };
    uint32_t last = NONE;
    EACH (other, bounding->others) {
        if ((*other)->id == last || (is_understood && !pod_suits_node(bounding->trace, shape, *other)))
            continue;
        last = (*other)->id;
        reach.other_nodes++;
        map_set(&bounding->open_nodes, last, 1);
    }
    map_set_index(&bounding->reach_places, key, bounding->reaches.len);
    vec_push(bounding->reaches, reach);
    return reach;
}

/* A pod's row has the requests that it was created with, which say nothing of a pod that was resized. */
static struct map resized_owners(const struct demand *demand)
{
    struct map owners = { 0 };
    EACH (step, demand->steps) {
        const struct task *task = step->type == STEP_UPDATE ? &demand->tasks.at[step->subject] : NULL;
        if (task && step->shape->spec->requests != task->shape->spec->requests)
            map_set(&owners, owner_key(task->workload, task->shape->namespace, task->name), 1);
    }
    return owners;
}

static bool must_have_node(const struct bound_question *question, const struct run_pod *pod)
{
    const struct workload *owner =
        pod->workload == NONE ? NULL : &question->run->trace->demand.workloads.at[pod->workload];
    if (!question->only_services_except)
        return !owner || !owner->batch || !question->was_cut_short;
    return owner && !owner->batch && pod->ready != NEVER &&
           !map_get(question->only_services_except, name_key(owner->kind_name, pod->namespace, owner->name));
}

static struct map static_pod_names(const struct demand *demand)
{
    struct map names = { 0 };
    EACH (task, demand->tasks)
        if (task->is_static)
            map_set(&names, key_pair(task->shape->namespace, task->name), 1);
    return names;
}

static void use(double *sums, const struct shape *shape)
{
    EACH (need, shape->spec->requests->needs)
        sums[need->resource] += (double)need->value;
}

/* Sort the pods that are on nodes at the end into those that count and those that stay.  `found` is like
 * `fixed`, for the pods that count and that the input put on their nodes. */
static void sort_pods(struct bounding *bounding, const struct map *in_pool, double *found)
{
    const struct run *run = bounding->question->run;
    const struct demand *demand = &bounding->trace->demand;
    struct map resized = resized_owners(demand);
    struct map static_pods = static_pod_names(demand);
    int32_t lowest_fixed = INT32_MAX;
    int32_t highest_counted = INT32_MIN;
    EACH (pod, run->pods) {
        if (pod->node == NONE || pod->stopping != NEVER || pod->ended != NEVER || pod->on_silent_node ||
            map_get(&resized, owner_key(pod->workload, pod->namespace, pod->name)))
            continue;
        const struct node_lifetime *host = node_lifetime_at(run, pod->node, run->end);
        bool is_daemon = is_daemon_set(demand, pod->workload) ||
                         map_get(&static_pods, key_pair(pod->namespace, pod->name));
        if (is_daemon || (pod->already_on_node && !map_get(in_pool, pod->node))) {
            use(&bounding->fixed[pod->node * bounding->resources], pod->shape);
            lowest_fixed = is_daemon ? lowest_fixed : MIN(lowest_fixed, pod->shape->priority);
        } else if (host && must_have_node(bounding->question, pod)) {
            vec_push(bounding->pods, (struct counted_pod){ pod, reach_of(bounding, pod->shape, host->node) });
            highest_counted = MAX(highest_counted, pod->shape->priority);
            if (pod->already_on_node)
                use(&found[pod->node * bounding->resources], pod->shape);
        }
    }
    bounding->may_preempt = highest_counted > lowest_fixed;
    map_release(&resized);
    map_release(&static_pods);
}

/* The pods that the input shows on a node stay there even if they overfill it. */
static void find_room_per_node(struct bounding *bounding, const double *found)
{
    EACH (node, bounding->question->resizing->nodes) {
        for (uint32_t resource = 0; resource < bounding->resources; resource++) {
            size_t cell = (*node)->id * bounding->resources + resource;
            double room = (double)amount_of((*node)->node->allocatable, resource) - bounding->fixed[cell];
            bounding->per_node[resource] = MAX(bounding->per_node[resource], MAX(room, found[cell]));
        }
    }
}

/* Allocatable amounts say nothing of a resource that a DeviceClass may provide, so it gives no bound. */
static void leave_out_class_resources(struct bounding *bounding)
{
    for (uint32_t resource = FIRST_SCALAR; resource < bounding->resources; resource++)
        if (catalog_has_class_for(&bounding->trace->catalog, resource))
            bounding->per_node[resource] = 0;
}

/* A pod that is preempted may move to any node, and leave its room to a pod that counts. */
static double room_elsewhere(const struct bounding *bounding, uint32_t resource)
{
    double sum = 0;
    double largest = 0; /* among the versions of one node */
    EACH (other, bounding->others) {
        uint32_t id = (*other)->id;
        if (other > bounding->others.at && other[-1]->id != id) {
            sum += largest;
            largest = 0;
        }
        if (bounding->may_preempt || map_get(&bounding->open_nodes, id))
            largest = MAX(largest, (double)amount_of((*other)->node->allocatable, resource) -
                                       bounding->fixed[id * bounding->resources + resource]);
    }
    return sum + largest;
}

static void bound_by_sum(const struct bounding *bounding, const counted_pods *pods, uint32_t resource,
                         double elsewhere, struct lower_bound *bound)
{
    double sum = 0;
    struct text others = { 0 };
    EACH (pod, *pods)
        sum += need_of(pod, resource);
    if (elsewhere > 0)
        text_format(&others, ", other pools have room for %s", quantity_text(resource, elsewhere).text);
    const char *name = catalog_resource_name(&bounding->trace->catalog, resource);
    raise_to(bound, (sum - elsewhere) / bounding->per_node[resource],
             "%s %s%s%s%s, and a node has room for %s",
             resource == RESOURCE_PODS ? "there are" : "the pods request", quantity_text(resource, sum).text,
             resource == RESOURCE_PODS ? " " : " of ", name, text_string(&others),
             quantity_text(resource, bounding->per_node[resource]).text);
    text_release(&others);
}

static int descending(const void *left, const void *right)
{
    return COMPARE(*(const double *)right, *(const double *)left);
}

/* A node holds only so many of the pods that have some size or more. */
static void bound_by_size(const struct bounding *bounding, const counted_pods *pods, uint32_t resource,
                          struct lower_bound *bound)
{
    VEC(double) sizes = { 0 };
    EACH (pod, *pods)
        if (need_of(pod, resource) > 0)
            vec_push(sizes, need_of(pod, resource));
    vec_sort(sizes, descending);
    for (size_t i = 0; i < sizes.len; i++) {
        double fitting = floor(bounding->per_node[resource] / sizes.at[i]);
        if (fitting >= 1 && (i + 1 == sizes.len || sizes.at[i + 1] < sizes.at[i]))
            raise_to(bound, (double)(i + 1) / fitting,
                     "%zu pods request %s of %s or more, and a node has room for %.0f of them", i + 1,
                     quantity_text(resource, sizes.at[i]).text,
                     catalog_resource_name(&bounding->trace->catalog, resource), fitting);
    }
    vec_release(sizes);
}

/* A key that is equal for pods which may not share a node, or 0.  *rule then says why. */
static uint64_t exclusion_of(const struct catalog *catalog, const struct shape *shape, const char **rule)
{
    *rule = "anti-affinity";
    EACH (term, shape->terms)
        if (term->kind == TERM_FORBIDDEN && term->topology == catalog->hostname_key &&
            term->incoming.namespaces.len &&
            pod_matcher_matches(&term->incoming, shape, &(struct labels){ 0 }))
            return term->incoming.digest;
    *rule = "host port";
    EACH (port, shape->spec->ports)
        if (!port->address && !port->of_sidecar)
            return key_pair((uint32_t)port->protocol + 1, (uint32_t)port->port);
    return 0;
}

/* Count nodes and not pods, because the input may show pods together in spite of their rule. */
static void bound_by_exclusion(const struct bounding *bounding, const counted_pods *pods,
                               struct lower_bound *bound)
{
    const struct run *run = bounding->question->run;
    struct map hosts = { 0 };
    struct map counts = { 0 };
    EACH (pod, *pods) {
        const struct run_pod *row = pod->row;
        const char *rule = NULL;
        uint64_t key = exclusion_of(run->catalog, row->shape, &rule);
        /* Pods of one reach share the same nodes in other pools. */
        key = key && pod->reach.other_nodes ? hash_mix(key, row->shape->id) : key;
        if (!key || map_add(&hosts, hash_mix(key, row->node), 1) > 1)
            continue;
        int64_t count = map_add(&counts, key, 1);
        sym name = row->workload == NONE ? row->name : run->trace->demand.workloads.at[row->workload].name;
        raise_to(bound, (double)(count - pod->reach.other_nodes),
                 "the %s of %.200s needs a separate node for each of %lld pods%s", rule,
                 catalog_full_name(run->catalog, row->namespace, name).text, (long long)count,
                 pod->reach.other_nodes ? ", some of which other pools can take" : "");
    }
    map_release(&hosts);
    map_release(&counts);
}

/* For the pods that only the pool can take, and if `zone` is not NONE, only that zone of it. */
static struct lower_bound bound_of_confined(const struct bounding *bounding, uint32_t zone)
{
    struct lower_bound bound = { 0 };
    counted_pods pods = { 0 };
    EACH (pod, bounding->pods)
        if (pod->reach.other_nodes == 0 && (zone == NONE || pod->reach.zone == zone))
            vec_push(pods, *pod);
    for (uint32_t resource = 0; resource < bounding->resources; resource++)
        if (bounding->per_node[resource] > 0)
            bound_by_sum(bounding, &pods, resource, 0, &bound);
    for (uint32_t resource = 0; resource < bounding->resources; resource++)
        bound_by_size(bounding, &pods, resource, &bound);
    bound_by_exclusion(bounding, &pods, &bound);
    vec_release(pods);
    return bound;
}

static struct lower_bound bound_of_all(const struct bounding *bounding, int64_t *zone_needs)
{
    struct lower_bound bound = bound_of_confined(bounding, NONE);
    for (uint32_t resource = 0; resource < bounding->resources; resource++)
        if (bounding->per_node[resource] > 0)
            bound_by_sum(bounding, &bounding->pods, resource, room_elsewhere(bounding, resource), &bound);
    bound_by_exclusion(bounding, &bounding->pods, &bound);
    const struct pool_types *pool = &bounding->question->resizing->pool;
    struct text shares = { 0 };
    int64_t sum = 0;
    for (uint32_t zone = 0; zone < pool->zones.len && pool->zones.len > 1; zone++) {
        int64_t nodes = bound_of_confined(bounding, zone).nodes;
        if (nodes)
            text_format(&shares, "%s%lld in %s", shares.len ? ", " : "", (long long)nodes,
                        pool_zone_name(&bounding->trace->catalog, pool->zones.at[zone]).text);
        if (zone_needs)
            zone_needs[zone] = nodes;
        sum += nodes;
    }
    raise_to(&bound, (double)sum, "pods that their volumes or selectors tie to a zone need %.200s",
             text_string(&shares));
    text_release(&shares);
    return bound;
}

struct lower_bound lower_bound_find(const struct bound_question *question, int64_t *zone_needs)
{
    const struct run *run = question->run;
    /* An autoscaler could make room in other pools. */
    if (run->scales_nodes)
        return (struct lower_bound){ 0 };
    size_t resources = run->catalog->resources.len;
    size_t cells = catalog_count(run->catalog, KIND_NODE) * resources;
    struct bounding bounding = { .question = question,
                                 .trace = run->trace,
                                 .resources = resources,
                                 .fixed = NEW(double, cells),
                                 .per_node = NEW(double, resources) };
    double *found = NEW(double, cells);
    struct map in_pool = { 0 };
    EACH (node, question->resizing->nodes)
        map_set(&in_pool, (*node)->id, 1);
    find_others(&bounding, &in_pool);
    sort_pods(&bounding, &in_pool, found);
    find_room_per_node(&bounding, found);
    leave_out_class_resources(&bounding);
    struct lower_bound bound = bound_of_all(&bounding, zone_needs);
    map_release(&in_pool);
    map_release(&bounding.open_nodes);
    map_release(&bounding.reach_places);
    vec_release(bounding.others);
    vec_release(bounding.reaches);
    vec_release(bounding.pods);
    free(bounding.fixed);
    free(bounding.per_node);
    free(found);
    return bound;
}
