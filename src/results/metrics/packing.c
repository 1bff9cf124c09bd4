/* packing.c - how a run's pods lay on its nodes: the room left unusable, and the risks of lying close
 *
 * The cluster is looked at in the middle of each 64th of the run, so the cost does not grow with the number
 * of changes.  podsim-results(5) defines the metrics. */
#include "run/metric_set.h"
#include "run/node_history.h"

enum { LOOKS = 64, QUANTILES = 16, LIMITED = 2 /* CPU and memory */ };
enum level { LEVEL_NODE, LEVEL_ZONE, LEVELS };

/* A kind of pod, and the share of the demand for one resource that it stands for. */
struct probe {
    const struct requests *requests;
    double share;
};
typedef VEC(struct probe) probes;

struct site {
    const struct object *node; /* NULL while it is not there */
    sym zone;                  /* or NONE */
    int64_t tenants;           /* pods that could have gone elsewhere */
    double limits[LIMITED];
    bool unchanged; /* since the last look, so its stranded room still holds */
};

/* Of one resource; the sums are over the looks. */
struct supply {
    probes probes;
    double *envelope; /* by resource: the most that any probe needs, so that a roomy node takes one test */
    double offered, stranded;
};

struct survey {
    const struct run *run;
    size_t resources, nodes;
    struct site *sites;
    double *stranded;  /* by node, then resource */
    double *requested; /* by node, then resource */
    struct supply *supplies;
    index_vec arriving[LOOKS], leaving[LOOKS + 1];
    index_vec replicas; /* pods of services that some look sees, by workload */
    bool has_limits[LIMITED], has_zones;
    double occupied, worst_limits[LIMITED], services, lost_share[LEVELS], lost_whole[LEVELS]; /* sums */
};

static usec look_time(const struct run *run, int look)
{
    return run->end / LOOKS / 2 * (2 * look + 1);
}

/* The first look that is not before `time`; LOOKS if there is none. */
static int look_from(const struct run *run, usec time)
{
    usec first = look_time(run, 0);
    if (time <= first)
        return 0;
    return time > look_time(run, LOOKS - 1) ? LOOKS : (int)((time + first - 1) / (2 * first));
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

/* The pods at evenly spaced quantiles of the demand for a resource.  `census` has a count of pods in `share`.
 */
static probes probes_for(const probes *topology_counts, uint32_t resource)
{
    probes asking = { 0 };
    probes chosen = { 0 };
    double total = 0;
    EACH (kind, *topology_counts) {
        double demand = kind->requests ? kind->share * (double)amount_of(kind->requests->needs, resource) : 0;
        if (demand > 0)
            vec_push(asking, (struct probe){ kind->requests, demand });
        total += demand;
    }
    vec_sort_with(asking, smallest_first, &resource);
    double passed = 0;
    int taken = 0;
    EACH (kind, asking) {
        passed += kind->share;
        int reached = (int)(passed / total * QUANTILES + 0.5);
        if (reached > taken)
            vec_push(chosen, (struct probe){ kind->requests, (double)(reached - taken) / QUANTILES });
        taken = reached;
    }
    vec_release(asking);
    return chosen;
}

static void choose_probes(struct survey *survey)
{
    probes topology_counts = { 0 };
    EACH (pod, survey->run->pods) {
        if (!pod->shape || pod->replaces != NONE || pod->only_node != NONE)
            continue;
        const struct requests *requests = pod->shape->spec->requests;
        vec_extend(topology_counts, (size_t)requests->id + 1);
        topology_counts.at[requests->id] =
            (struct probe){ requests, topology_counts.at[requests->id].share + 1 };
    }
    for (uint32_t resource = 0; resource < survey->resources; resource++) {
        struct supply *supply = &survey->supplies[resource];
        supply->envelope = NEW(double, survey->resources);
        if (resource != RESOURCE_PODS)
            supply->probes = probes_for(&topology_counts, resource);
        EACH (probe, supply->probes)
            EACH (need, probe->requests->needs)
                supply->envelope[need->resource] = MAX(supply->envelope[need->resource], (double)need->value);
    }
    vec_release(topology_counts);
}

static int by_workload(const void *left, const void *right, void *context)
{
    const struct run_pod *pods = context;
    return COMPARE(pods[*(const uint32_t *)left].workload, pods[*(const uint32_t *)right].workload);
}

static void sort_pods_into_looks(struct survey *survey)
{
    const struct run *run = survey->run;
    for (uint32_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        int from = look_from(run, pod->scheduled);
        int to = look_from(run, pod->ended);
        for (size_t resource = 0; pod->shape && resource < LIMITED; resource++)
            survey->has_limits[resource] |= pod->shape->spec->limits[resource] > 0;
        if (!pod->shape || pod->node == NONE || from >= to)
            continue;
        vec_push(survey->arriving[from], id);
        vec_push(survey->leaving[to], id);
        enum kind owner =
            pod->workload == NONE ? KIND_POD : run->trace->demand.workloads.at[pod->workload].kind;
        if (owner == KIND_DEPLOYMENT || owner == KIND_REPLICA_SET || owner == KIND_STATEFUL_SET)
            vec_push(survey->replicas, id);
    }
    vec_sort_with(survey->replicas, by_workload, run->pods.at);
}

static void move_pods(struct survey *survey, const index_vec *pods, int sign)
{
    EACH (id, *pods) {
        const struct run_pod *pod = &survey->run->pods.at[*id];
        const struct pod_spec *spec = pod->shape->spec;
        struct site *site = &survey->sites[pod->node];
        bool of_daemon = pod->workload != NONE &&
                         survey->run->trace->demand.workloads.at[pod->workload].kind == KIND_DAEMON_SET;
        site->unchanged = false;
        site->tenants += of_daemon ? 0 : sign;
        EACH (need, spec->requests->needs)
            survey->requested[pod->node * survey->resources + need->resource] += sign * (double)need->value;
        for (uint32_t resource = 0; resource < LIMITED; resource++)
            site->limits[resource] +=
                sign * (double)MAX(spec->limits[resource], amount_of(spec->requests->needs, resource));
    }
}

static void update_node(struct survey *survey, const struct node_history *at)
{
    struct site *site = &survey->sites[at->node->id];
    site->unchanged = false;
    site->node = at->present ? at->node : NULL;
    site->zone = labels_get(at->node->labels, survey->run->catalog->zone_key);
    survey->has_zones |= site->zone != NONE;
}

static bool covers(const double *room, const double *envelope, size_t resources)
{
    for (size_t resource = 0; resource < resources; resource++)
        if (envelope[resource] > 0 && envelope[resource] > room[resource])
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

/* `room` is scratch, with a place for each resource. */
static void measure_stranded(struct survey *survey, size_t node, double *room)
{
    amounts allocatable = survey->sites[node].node->node->allocatable;
    for (size_t resource = 0; resource < survey->resources; resource++)
        room[resource] = -survey->requested[node * survey->resources + resource];
    EACH (offer, allocatable)
        room[offer->resource] += (double)offer->value;
    EACH (offer, allocatable) {
        const struct supply *supply = &survey->supplies[offer->resource];
        double refused = 0;
        if (room[offer->resource] > 0 && !covers(room, supply->envelope, survey->resources))
            EACH (probe, supply->probes)
                refused += fits(probe->requests, room) ? 0 : probe->share;
        survey->stranded[node * survey->resources + offer->resource] =
            refused * MAX(0, room[offer->resource]);
    }
    survey->sites[node].unchanged = true;
}

static void look_at_nodes(struct survey *survey, double *room)
{
    double worst[LIMITED] = { 0 };
    for (size_t node = 0; node < survey->nodes; node++) {
        const struct site *site = &survey->sites[node];
        if (!site->node)
            continue;
        if (!site->unchanged)
            measure_stranded(survey, node, room);
        survey->occupied += site->tenants > 0;
        EACH (offer, site->node->node->allocatable) {
            struct supply *supply = &survey->supplies[offer->resource];
            supply->offered += (double)offer->value;
            supply->stranded += survey->stranded[node * survey->resources + offer->resource];
            if (offer->resource < LIMITED && offer->value > 0)
                worst[offer->resource] =
                    MAX(worst[offer->resource], site->limits[offer->resource] / (double)offer->value);
        }
    }
    for (size_t resource = 0; resource < LIMITED; resource++)
        survey->worst_limits[resource] += worst[resource];
}

/* `pods` are those of one workload.  `counts` is scratch, and is left empty. */
static void look_at_service(struct survey *survey, const uint32_t *pods, size_t count, usec now,
                            struct map *counts)
{
    int64_t replicas = 0;
    int64_t most[LEVELS] = { 0 };
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (size_t i = 0; i < count; i++) {
            const struct run_pod *pod = &survey->run->pods.at[pods[i]];
            if (pod->scheduled > now || MIN(pod->stopping, pod->ended) <= now)
                continue;
            sym zone = survey->sites[pod->node].zone;
            int64_t on_node = map_add(counts, pod->node, sign);
            int64_t in_zone = zone == NONE ? on_node : map_add(counts, (uint64_t)1 << 32 | zone, sign);
            replicas += sign > 0;
            most[LEVEL_NODE] = MAX(most[LEVEL_NODE], on_node);
            most[LEVEL_ZONE] = MAX(most[LEVEL_ZONE], in_zone);
        }
    }
    survey->services += replicas > 1;
    for (enum level level = 0; replicas > 1 && level < LEVELS; level++) {
        survey->lost_share[level] += (double)most[level] / (double)replicas;
        survey->lost_whole[level] += most[level] == replicas;
    }
}

static void look_at_services(struct survey *survey, usec now)
{
    const struct run_pod *pods = survey->run->pods.at;
    const uint32_t *ids = survey->replicas.at;
    struct map counts = { 0 };
    for (size_t from = 0, to = 0; from < survey->replicas.len; from = to) {
        while (to < survey->replicas.len && pods[ids[to]].workload == pods[ids[from]].workload)
            to++;
        look_at_service(survey, ids + from, to - from, now, &counts);
    }
    map_release(&counts);
}

static void add_findings(struct metrics *metrics, const struct survey *survey)
{
    static const char *const levels[LEVELS] = { "node", "zone" };
    const struct catalog *catalog = survey->run->catalog;
    metrics_add(metrics, survey->occupied / LOOKS, "nodes.occupied");
    size_t first = metrics->summary.len;
    for (uint32_t resource = 0; resource < survey->resources; resource++) {
        const struct supply *supply = &survey->supplies[resource];
        if (supply->probes.len && supply->offered > 0)
            metrics_add(metrics, 100 * supply->stranded / supply->offered, "fragmentation.%s",
                        catalog_resource_name(catalog, resource));
    }
    metrics_sort_from(metrics, first);
    for (uint32_t resource = 0; resource < LIMITED; resource++)
        if (survey->has_limits[resource])
            metrics_add(metrics, 100 * survey->worst_limits[resource] / LOOKS, "limits.%s",
                        catalog_resource_name(catalog, resource));
    for (enum level level = 0; survey->services > 0 && level < (survey->has_zones ? LEVELS : LEVEL_ZONE);
         level++) {
        metrics_add(metrics, 100 * survey->lost_share[level] / survey->services, "replicas_lost.%s",
                    levels[level]);
        metrics_add(metrics, survey->lost_whole[level] / LOOKS, "services_lost.%s", levels[level]);
    }
}

static void survey_release(struct survey *survey)
{
    for (int look = 0; look < LOOKS; look++) {
        vec_release(survey->arriving[look]);
        vec_release(survey->leaving[look + 1]);
    }
    for (size_t resource = 0; resource < survey->resources; resource++) {
        vec_release(survey->supplies[resource].probes);
        free(survey->supplies[resource].envelope);
    }
    free(survey->stranded);
    vec_release(survey->replicas);
    free(survey->sites);
    free(survey->requested);
    free(survey->supplies);
}

static void measure(struct metrics *metrics, const struct run *run)
{
    const struct catalog *catalog = run->catalog;
    if (trace_node_count(run->trace) == 0)
        return;
    struct survey survey = { .run = run,
                             .resources = catalog->resources.len,
                             .nodes = catalog_count(catalog, KIND_NODE) };
    double *room = NEW(double, survey.resources);
    survey.sites = NEW(struct site, survey.nodes);
    survey.requested = NEW(double, survey.nodes *survey.resources);
    survey.stranded = NEW(double, survey.nodes *survey.resources);
    survey.supplies = NEW(struct supply, survey.resources);
    for (size_t node = 0; node < survey.nodes; node++)
        survey.sites[node].zone = NONE;
    choose_probes(&survey);
    sort_pods_into_looks(&survey);
    struct node_history nodes = { .run = run };
    for (int look = 0; look < LOOKS; look++) {
        usec now = look_time(run, look);
        while (node_history_next(&nodes, now))
            update_node(&survey, &nodes);
        move_pods(&survey, &survey.leaving[look], -1);
        move_pods(&survey, &survey.arriving[look], 1);
        look_at_nodes(&survey, room);
        look_at_services(&survey, now);
    }
    add_findings(metrics, &survey);
    survey_release(&survey);
    free(room);
}

static const struct metric_info infos[] = {
    { "fragmentation.", "fragmentation", "%", LESS_IS_BETTER, METRIC_OVER_TIME, "Use", 220 },
    { "nodes.occupied", "nodes occupied", "", LESS_IS_BETTER, METRIC_NOT_JUDGED | METRIC_OVER_TIME, "Use",
      230 },
    { "limits.", "limits, worst node", "%", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK, "Risk", 280 },
    { "replicas_lost.node", "replicas lost with a node", "%", LESS_IS_BETTER,
      METRIC_HEADLINE | METRIC_OF_RISK, "Risk", 290 },
    { "replicas_lost.zone", "replicas lost with a zone", "%", LESS_IS_BETTER, METRIC_OF_RISK, "Risk", 300 },
    { "services_lost.node", "services on one node", "", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK,
      "Risk", 310 },
    { "services_lost.zone", "services in one zone", "", LESS_IS_BETTER, METRIC_OVER_TIME | METRIC_OF_RISK,
      "Risk", 320 },
    { 0 },
};

const struct metric_set packing_metrics = { infos, measure };
