#include "analysis/advise/resilience/services.h"

#include "analysis/survive/loss_time.h"
#include "base/hash.h"
#include "engine/actions.h"

struct look_controller {
    struct controller base;
    struct engine *engine;
    const struct look *look;
};

static void look_now(struct controller *self)
{
    struct look_controller *controller = (struct look_controller *)self;
    self->wake_at = NEVER;
    controller->look->look(controller->look->context, controller->engine);
}

static void look_at_end(struct controller *self)
{
    if (((struct look_controller *)self)->look->at == NEVER)
        look_now(self);
}

/* A run would otherwise end once nothing more happens, which may be long before the time to look. */
static bool has_yet_to_look(struct controller *self)
{
    return self->wake_at != NEVER;
}

static void leave_to_owner(struct controller *self)
{
    (void)self;
}

static void join(void *context, struct engine *engine)
{
    struct look_controller *controller = context;
    controller->engine = engine;
    engine_add_controller(engine, &controller->base);
}

int trial_look(struct advice_trial *trial, const struct adviser *adviser, const struct look *look)
{
    static const struct controller_ops ops = {
        .wake = look_now, .has_work = has_yet_to_look, .finish = look_at_end, .destroy = leave_to_owner
    };
    struct look_controller controller = { .base = { &ops, look->at }, .look = look };
    struct replay_options options = { .seed = look->seed,
                                      .until = look->at == NEVER ? NEVER : look->at + 1,
                                      .may_lack_pods = true,
                                      .extension = { join, &controller } };
    adviser->findings->replays++;
    run_destroy(trial->run);
    trial->run = policy_run(trial->policy, trial->trace, &options, adviser->request->err);
    return trial->run ? 0 : -1;
}

usec trial_settled_time(const struct advice_trial *trial, const struct adviser *adviser, uint64_t seed)
{
    if (trial->is_unchanged && seed == adviser->request->seed)
        return usual_loss_time_of_run(adviser->baseline);
    struct survival_request request = { .trace = trial->trace,
                                        .policy = trial->policy,
                                        .options = { .seed = seed, .until = NEVER, .may_lack_pods = true } };
    return usual_loss_time(&request, adviser->request->err);
}

struct counting {
    struct service_counts *counts;
    struct findings *findings;
    struct engine *engine;
    const struct cluster *cluster;
    struct map versions;
    struct map index_of;         /* by workload */
    struct map on_node, in_zone; /* by workload and place */
};

static struct service *service_of(struct counting *counting, uint32_t index)
{
    const struct workload *workload = &engine_run(counting->engine)->trace->demand.workloads.at[index];
    if (map_index(&counting->index_of, index) == NONE) {
        const struct version *version = map_pointer(
            &counting->versions, version_key(workload->kind, workload->namespace, workload->name));
        struct full_name name =
            catalog_full_name(counting->cluster->catalog, workload->namespace, workload->name);
        map_set_index(&counting->index_of, index, counting->counts->services.len);
        vec_push(counting->counts->services,
                 (struct service){ .subject = findings_text(counting->findings, "%s", name.text),
                                   .workload = workload,
                                   .write = version && workload->modelled ? version->write : NULL });
    }
    return vec_address(counting->counts->services, map_index(&counting->index_of, index));
}

static void count_ready_pod(struct counting *counting, struct service *service, const struct run_pod *pod)
{
    const struct catalog *catalog = counting->cluster->catalog;
    sym zone = labels_get(counting->cluster->nodes[pod->node]->labels, catalog->zone_key);
    int64_t on_node = map_add(&counting->on_node, key_pair(pod->workload, pod->node), 1);
    int64_t in_zone = zone == NONE ? 0 : map_add(&counting->in_zone, key_pair(pod->workload, zone), 1);
    service->ready++;
    if (on_node > service->on_one_node) {
        service->on_one_node = (int32_t)on_node;
        service->node = findings_text(counting->findings, "%s", catalog_node_name(catalog, pod->node));
    }
    if (in_zone > service->in_one_zone) {
        service->in_one_zone = (int32_t)in_zone;
        service->zone = findings_text(counting->findings, "%s", catalog_text(catalog, zone));
    }
}

static void find_choices(const struct cluster *cluster, struct service *service)
{
    const struct catalog *catalog = cluster->catalog;
    const struct node_rules *rules = service->shape->spec->node_rules;
    for (uint32_t id = 0; service->ready && id < cluster->node_slots && !service->may_use_other_zone; id++) {
        const struct object *node = cluster->nodes[id];
        if (!node || !node_rules_select(rules, node) || !node_rules_tolerate_node(rules, node))
            continue;
        sym zone = labels_get(node->labels, catalog->zone_key);
        service->may_use_other_node |= !same(catalog_node_name(catalog, id), service->node);
        service->may_use_other_zone =
            service->zone && zone != NONE && !same(catalog_text(catalog, zone), service->zone);
    }
}

static void count_cluster(void *context, struct engine *engine)
{
    struct counting *counting = context;
    struct service_counts *counts = counting->counts;
    const struct run *run = engine_run(engine);
    const struct cluster *cluster = counting->cluster = engine_truth(engine);
    counting->engine = engine;
    EACH (pod, run->pods) {
        if (pod->stopping != NEVER || pod->ended != NEVER || !pod->shape)
            continue;
        counts->pods++;
        if (pod->workload == NONE || !workload_is_service(&run->trace->demand.workloads.at[pod->workload]))
            continue;
        struct service *service = service_of(counting, pod->workload);
        service->shape = pod->shape;
        service->waiting += pod->scheduled == NEVER;
        if (engine_pod_is_ready(engine, (uint32_t)(pod - run->pods.at)) && cluster->nodes[pod->node])
            count_ready_pod(counting, service, pod);
    }
    EACH (service, counts->services)
        find_choices(cluster, service);

    struct map zones = { 0 };
    for (uint32_t id = 0; id < cluster->node_slots; id++)
        if (cluster->nodes[id] && labels_get(cluster->nodes[id]->labels, cluster->catalog->zone_key) != NONE)
            map_set(&zones, labels_get(cluster->nodes[id]->labels, cluster->catalog->zone_key), 1);
    counts->nodes = cluster->node_count;
    counts->zones = zones.count;
    map_release(&zones);
}

int services_count(struct service_counts *counts, struct advice_trial *trial, const struct adviser *adviser,
                   uint64_t seed)
{
    *counts = (struct service_counts){ .time = trial_settled_time(trial, adviser, seed) };
    if (counts->time == NEVER)
        return -1;
    struct counting counting = { .counts = counts,
                                 .findings = adviser->findings,
                                 .versions = final_versions(trial->trace) };
    int status = trial_look(trial, adviser, &(struct look){ counts->time, seed, count_cluster, &counting });
    map_release(&counting.versions);
    map_release(&counting.index_of);
    map_release(&counting.on_node);
    map_release(&counting.in_zone);
    return status;
}
