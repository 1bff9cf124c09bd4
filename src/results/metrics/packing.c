/* packing.c - fragmentation, overcommitted limits, and replicas that share a node or a zone
 *
 * The cluster is sampled in the middle of each 64th of the run, so the cost does not grow with the number of
 * changes.  podsim-results(5) defines the metrics. */
#include "run/metric_set.h"
#include "run/node_history.h"

enum { SAMPLE_COUNT = 64, QUANTILES = 16, LIMIT_RESOURCES = 2 /* CPU and memory */ };
enum level { LEVEL_NODE, LEVEL_ZONE, LEVELS };

/* A typical pod's requests, and the share of the demand for one resource that the pod represents. */
struct probe {
    const struct requests *requests;
    double share;
};
typedef VEC(struct probe) probes;

struct node_state {
    const struct object *node; /* NULL while the node is not in the cluster */
    sym zone;                  /* or NONE */
    int64_t movable_pods;      /* pods other than DaemonSet pods */
    double limits[LIMIT_RESOURCES];
    bool unchanged; /* no change since the last sample, so the node's `stranded` amounts are still valid */
};

/* The state for one resource.  `offered` and `stranded` are sums over the samples. */
struct supply {
    probes probes;
    /* By resource: the most that any probe requests.  A node with that much free needs no test for each
     * probe. */
    double *largest_needs;
    double offered, stranded;
};

/* The running replicas of one workload. */
struct service {
    size_t first, count;           /* a range of the sampler's `replicas` */
    usec next_change;              /* the figures below hold until then */
    int64_t running, most[LEVELS]; /* `most` is the number in the fullest node or zone */
};

struct sampler {
    const struct run *run;
    size_t resources, nodes;
    struct node_state *node_states;
    double *stranded;  /* by node, then resource */
    double *requested; /* by node, then resource */
    struct supply *supplies;
    index_vec arriving[SAMPLE_COUNT], leaving[SAMPLE_COUNT + 1];
    index_vec replicas; /* pods of services that appear in some sample, sorted by workload */
    VEC(struct service) by_workload;
    bool has_limits[LIMIT_RESOURCES], has_zones;
    bool pods_changed_zone; /* since the last sample, because their node was relabelled */
    double occupied, worst_limits[LIMIT_RESOURCES], services, lost_share[LEVELS],
        lost_whole[LEVELS]; /* sums over the samples */
};

static usec sample_time(const struct run *run, int sample)
{
    return run->end / SAMPLE_COUNT / 2 * (2 * sample + 1);
}

/* The first sample at or after `time`; SAMPLE_COUNT if there is none. */
static int sample_from(const struct run *run, usec time)
{
    usec first = sample_time(run, 0);
    if (time <= first)
        return 0;
    return time > sample_time(run, SAMPLE_COUNT - 1) ? SAMPLE_COUNT : (int)((time + first - 1) / (2 * first));
}

static int smallest_first(const void *left, const void *right, void *resource)
{
    const struct requests *a = ((const struct probe *)left)->requests;
    const struct requests *b = ((const struct probe *)right)->requests;
    const uint32_t keys[] = { *(const uint32_t *)resource, RESOURCE_CPU, RESOURCE_MEMORY };
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (amount_of(a->needs, keys[i]) != amount_of(b->needs, keys[i]))
            return COMPARE(amount_of(a->needs, keys[i]), amount_of(b->needs, keys[i]));
    return COMPARE(a->id, b->id);
}

/* Choose the pods at evenly spaced quantiles of the demand for a resource.  In `by_requests`, `share` is a
 * number of pods. */
static probes probes_for(const probes *by_requests, uint32_t resource)
{
    probes asking = { 0 };
    probes chosen = { 0 };
    double total = 0;
    EACH (entry, *by_requests) {
        double demand =
            entry->requests ? entry->share * (double)amount_of(entry->requests->needs, resource) : 0;
        if (demand > 0)
            vec_push(asking, (struct probe){ entry->requests, demand });
        total += demand;
    }
    vec_sort_with(asking, smallest_first, &resource);
    double passed = 0;
    int taken = 0;
    EACH (entry, asking) {
        passed += entry->share;
        int reached = (int)(passed / total * QUANTILES + 0.5);
        if (reached > taken)
            vec_push(chosen, (struct probe){ entry->requests, (double)(reached - taken) / QUANTILES });
        taken = reached;
    }
    vec_release(asking);
    return chosen;
}

static void choose_probes(struct sampler *sampler)
{
    probes by_requests = { 0 };
    EACH (pod, sampler->run->pods) {
        if (!pod->shape || pod->replaces != NONE || pod->only_node != NONE)
            continue;
        const struct requests *requests = pod->shape->spec->requests;
        vec_extend(by_requests, (size_t)requests->id + 1);
        by_requests.at[requests->id] = (struct probe){ requests, by_requests.at[requests->id].share + 1 };
    }
    for (uint32_t resource = 0; resource < sampler->resources; resource++) {
        struct supply *supply = &sampler->supplies[resource];
        supply->largest_needs = NEW(double, sampler->resources);
        if (resource != RESOURCE_PODS)
            supply->probes = probes_for(&by_requests, resource);
        EACH (probe, supply->probes)
            EACH (need, probe->requests->needs)
                supply->largest_needs[need->resource] =
                    MAX(supply->largest_needs[need->resource], (double)need->value);
    }
    vec_release(by_requests);
}

static int by_workload(const void *left, const void *right, void *context)
{
    const struct run_pod *pods = context;
    return COMPARE(pods[*(const uint32_t *)left].workload, pods[*(const uint32_t *)right].workload);
}

static void sort_pods_into_samples(struct sampler *sampler)
{
    const struct run *run = sampler->run;
    for (uint32_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        int from = sample_from(run, pod->scheduled);
        int to = sample_from(run, pod->ended);
        for (size_t resource = 0; pod->shape && resource < LIMIT_RESOURCES; resource++)
            sampler->has_limits[resource] |= pod->shape->spec->limits[resource] > 0;
        if (!pod->shape || pod->node == NONE || from >= to)
            continue;
        vec_push(sampler->arriving[from], id);
        vec_push(sampler->leaving[to], id);
        enum kind owner =
            pod->workload == NONE ? KIND_POD : run->trace->demand.workloads.at[pod->workload].kind;
        if (owner == KIND_DEPLOYMENT || owner == KIND_REPLICA_SET || owner == KIND_STATEFUL_SET)
            vec_push(sampler->replicas, id);
    }
    vec_sort_with(sampler->replicas, by_workload, run->pods.at);
    for (size_t i = 0; i < sampler->replicas.len; i++) {
        if (i == 0 || by_workload(&sampler->replicas.at[i - 1], &sampler->replicas.at[i], run->pods.at))
            vec_push(sampler->by_workload, (struct service){ .first = i, .next_change = INT64_MIN });
        vec_last(sampler->by_workload).count++;
    }
}

static void move_pods(struct sampler *sampler, const index_vec *pods, int sign)
{
    EACH (id, *pods) {
        const struct run_pod *pod = &sampler->run->pods.at[*id];
        const struct pod_spec *spec = pod->shape->spec;
        struct node_state *state = &sampler->node_states[pod->node];
        bool of_daemon = pod->workload != NONE &&
                         sampler->run->trace->demand.workloads.at[pod->workload].kind == KIND_DAEMON_SET;
        state->unchanged = false;
        state->movable_pods += of_daemon ? 0 : sign;
        EACH (need, spec->requests->needs)
            sampler->requested[pod->node * sampler->resources + need->resource] += sign * (double)need->value;
        for (uint32_t resource = 0; resource < LIMIT_RESOURCES; resource++)
            state->limits[resource] +=
                sign * (double)MAX(spec->limits[resource], amount_of(spec->requests->needs, resource));
    }
}

static void update_node(struct sampler *sampler, const struct node_history *at)
{
    struct node_state *state = &sampler->node_states[at->node->id];
    state->unchanged = false;
    state->node = at->present ? at->node : NULL;
    sym zone = labels_get(at->node->labels, sampler->run->catalog->zone_key);
    sampler->pods_changed_zone |= zone != state->zone && state->movable_pods;
    state->zone = zone;
    sampler->has_zones |= state->zone != NONE;
}

static bool covers(const double *room, const double *largest_needs, size_t resources)
{
    for (size_t resource = 0; resource < resources; resource++)
        if (largest_needs[resource] > 0 && largest_needs[resource] > room[resource])
            return false;
    return true;
}

static bool fits(const struct requests *requests, const double *room)
{
    EACH (need, requests->needs)
        if ((double)need->value > room[need->resource])
            return false;
    return true;
}

/* Measure the node's free resources that typical pods cannot use.  `room` is scratch space, with an element
 * for each resource. */
static void measure_stranded(struct sampler *sampler, size_t node, double *room)
{
    amounts allocatable = sampler->node_states[node].node->node->allocatable;
    for (size_t resource = 0; resource < sampler->resources; resource++)
        room[resource] = -sampler->requested[node * sampler->resources + resource];
    EACH (offer, allocatable)
        room[offer->resource] += (double)offer->value;
    EACH (offer, allocatable) {
        const struct supply *supply = &sampler->supplies[offer->resource];
        double refused = 0;
        if (room[offer->resource] > 0 && !covers(room, supply->largest_needs, sampler->resources))
            EACH (probe, supply->probes)
                refused += fits(probe->requests, room) ? 0 : probe->share;
        sampler->stranded[node * sampler->resources + offer->resource] =
            refused * MAX(0, room[offer->resource]);
    }
    sampler->node_states[node].unchanged = true;
}

static void sample_nodes(struct sampler *sampler, double *room)
{
    double worst[LIMIT_RESOURCES] = { 0 };
    for (size_t node = 0; node < sampler->nodes; node++) {
        const struct node_state *state = &sampler->node_states[node];
        if (!state->node)
            continue;
        if (!state->unchanged)
            measure_stranded(sampler, node, room);
        sampler->occupied += state->movable_pods > 0;
        EACH (offer, state->node->node->allocatable) {
            struct supply *supply = &sampler->supplies[offer->resource];
            supply->offered += (double)offer->value;
            supply->stranded += sampler->stranded[node * sampler->resources + offer->resource];
            if (offer->resource < LIMIT_RESOURCES && offer->value > 0)
                worst[offer->resource] =
                    MAX(worst[offer->resource], state->limits[offer->resource] / (double)offer->value);
        }
    }
    for (size_t resource = 0; resource < LIMIT_RESOURCES; resource++)
        sampler->worst_limits[resource] += worst[resource];
}

/* `counts` is scratch space, and is left empty. */
static void count_replicas(const struct sampler *sampler, struct service *service, usec now,
                           struct map *counts)
{
    *service = (struct service){ .first = service->first, .count = service->count, .next_change = NEVER };
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (size_t i = 0; i < service->count; i++) {
            const struct run_pod *pod = &sampler->run->pods.at[sampler->replicas.at[service->first + i]];
            usec stopped = MIN(pod->stopping, pod->ended);
            if (stopped > now)
                service->next_change =
                    MIN(service->next_change, pod->scheduled > now ? pod->scheduled : stopped);
            if (pod->scheduled > now || stopped <= now)
                continue;
            sym zone = sampler->node_states[pod->node].zone;
            int64_t on_node = map_add(counts, pod->node, sign);
            int64_t in_zone = zone == NONE ? on_node : map_add(counts, (uint64_t)1 << 32 | zone, sign);
            service->running += sign > 0;
            service->most[LEVEL_NODE] = MAX(service->most[LEVEL_NODE], on_node);
            service->most[LEVEL_ZONE] = MAX(service->most[LEVEL_ZONE], in_zone);
        }
    }
}

static void sample_services(struct sampler *sampler, usec now)
{
    struct map counts = { 0 };
    EACH (service, sampler->by_workload) {
        if (service->next_change <= now || sampler->pods_changed_zone)
            count_replicas(sampler, service, now, &counts);
        sampler->services += service->running > 1;
        for (enum level level = 0; service->running > 1 && level < LEVELS; level++) {
            sampler->lost_share[level] += (double)service->most[level] / (double)service->running;
            sampler->lost_whole[level] += service->most[level] == service->running;
        }
    }
    sampler->pods_changed_zone = false;
    map_release(&counts);
}

static void add_metrics(struct metrics *metrics, const struct sampler *sampler)
{
    static const char *const levels[LEVELS] = { "node", "zone" };
    const struct catalog *catalog = sampler->run->catalog;
    metrics_add(metrics, sampler->occupied / SAMPLE_COUNT, "nodes.occupied");
    size_t first = metrics->summary.len;
    for (uint32_t resource = 0; resource < sampler->resources; resource++) {
        const struct supply *supply = &sampler->supplies[resource];
        if (supply->probes.len && supply->offered > 0)
            metrics_add(metrics, 100 * supply->stranded / supply->offered, "fragmentation.%s",
                        catalog_resource_name(catalog, resource));
    }
    metrics_sort_from(metrics, first);
    for (uint32_t resource = 0; resource < LIMIT_RESOURCES; resource++)
        if (sampler->has_limits[resource])
            metrics_add(metrics, 100 * sampler->worst_limits[resource] / SAMPLE_COUNT, "limits.%s",
                        catalog_resource_name(catalog, resource));
    for (enum level level = 0; sampler->services > 0 && level < (sampler->has_zones ? LEVELS : LEVEL_ZONE);
         level++) {
        metrics_add(metrics, 100 * sampler->lost_share[level] / sampler->services, "replicas_lost.%s",
                    levels[level]);
        metrics_add(metrics, sampler->lost_whole[level] / SAMPLE_COUNT, "services_lost.%s", levels[level]);
    }
}

static void sampler_release(struct sampler *sampler)
{
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        vec_release(sampler->arriving[sample]);
        vec_release(sampler->leaving[sample + 1]);
    }
    for (size_t resource = 0; resource < sampler->resources; resource++) {
        vec_release(sampler->supplies[resource].probes);
        free(sampler->supplies[resource].largest_needs);
    }
    free(sampler->stranded);
    vec_release(sampler->replicas);
    vec_release(sampler->by_workload);
    free(sampler->node_states);
    free(sampler->requested);
    free(sampler->supplies);
}

static void measure(struct metrics *metrics, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    if (trace_node_count(run->trace) == 0)
        return;
    struct sampler sampler = { .run = run,
                               .resources = catalog->resources.len,
                               .nodes = catalog_count(catalog, KIND_NODE) };
    double *room = NEW(double, sampler.resources);
    sampler.node_states = NEW(struct node_state, sampler.nodes);
    sampler.requested = NEW(double, sampler.nodes *sampler.resources);
    sampler.stranded = NEW(double, sampler.nodes *sampler.resources);
    sampler.supplies = NEW(struct supply, sampler.resources);
    for (size_t node = 0; node < sampler.nodes; node++)
        sampler.node_states[node].zone = NONE;
    choose_probes(&sampler);
    sort_pods_into_samples(&sampler);
    struct node_history nodes = { .run = run };
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        usec now = sample_time(run, sample);
        while (node_history_next(&nodes, now))
            update_node(&sampler, &nodes);
        move_pods(&sampler, &sampler.leaving[sample], -1);
        move_pods(&sampler, &sampler.arriving[sample], 1);
        sample_nodes(&sampler, room);
        sample_services(&sampler, now);
    }
    add_metrics(metrics, &sampler);
    sampler_release(&sampler);
    free(room);
}

static const struct metric_info infos[] = {
    { "fragmentation.", "fragmentation", "%", LESS_IS_BETTER, METRIC_OVER_TIME, "Use", 220 },
    { "nodes.occupied", "nodes occupied", "", LESS_IS_BETTER, METRIC_NOT_JUDGED | METRIC_OVER_TIME, "Use",
      230 },
    { "limits.", "limits on fullest node", "%", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK, "Risk",
      280 },
    { "replicas_lost.node", "replicas lost if node fails", "%", LESS_IS_BETTER,
      METRIC_HEADLINE | METRIC_OF_RISK, "Risk", 290 },
    { "replicas_lost.zone", "replicas lost if zone fails", "%", LESS_IS_BETTER, METRIC_OF_RISK, "Risk", 300 },
    { "services_lost.node", "services on one node", "", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK,
      "Risk", 310 },
    { "services_lost.zone", "services in one zone", "", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK,
      "Risk", 320 },
    { 0 },
};

const struct metric_set packing_metrics = { infos, measure };
