#include "analysis/advise/money/stress.h"

#include "analysis/advise/trial.h"
#include "analysis/fit/items.h"
#include "analysis/size/outages.h"
#include "analysis/survive/outage.h"
#include "base/text.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"

/* The nodes that are lost in turn have this label, each with its own name. */
#define LOST_LABEL "podsim/lost"

/* The nodes to lose, times the nodes of the cluster, stay near this. */
enum { NODE_LOSS_EFFORT = 1000, FEWEST_NODES_LOST = 3 };

/* Lost nodes are deleted, so that the pods of StatefulSets need room again too. */
static int lose_each(const struct stress *stress, const char *label, struct map *failed)
{
    const struct advice_request *request = stress->adviser->request;
    bool is_zone = same(label, ZONE_LABEL);
    struct text spec = { 0 };
    text_format(&spec, "%s,nodes.deleteAfter=10m", request->policy_name);
    struct policy *policy = request->load_policy(request->context, stress->trace, text_string(&spec));
    text_release(&spec);
    if (!policy)
        return -1;
    struct survival_request question = {
        .trace = stress->trace,
        .policy = policy,
        .each = label,
        .at = outages_time(stress->run),
        .options = { .seed = request->seed, .until = NEVER, .may_lack_pods = true },
        .processes = request->threads
    };
    struct survival survival;
    int status = survival_find(&question, &survival, request->err);
    stress->adviser->findings->replays += survival.cases.len;
    EACH (outage, survival.cases) {
        if (is_zone && outage->unrecovered)
            map_set(failed, hash_text(outage->lost), 1);
        for (size_t i = 0; i < outage->unrecovered; i++) {
            const struct hit_workload *hit = &outage->workloads.at[i];
            uint64_t key = key_pair(hit->namespace, hit->name);
            int64_t missing = is_zone ? MAX(1, hit->ready_before - hit->ready_at_end) : 1;
            map_set(failed, key, MAX(missing, map_get(failed, key)));
        }
    }
    survival_release(&survival);
    policy_destroy(policy);
    return status;
}

static int lose_zones(const struct stress *stress, struct map *failed)
{
    bool has_zones = false;
    node_list nodes = node_edits_at(stress->trace, outages_time(stress->run));
    EACH (node, nodes)
        has_zones |= labels_get((*node)->labels, stress->trace->catalog.zone_key) != NONE;
    vec_release(nodes);
    return has_zones ? lose_each(stress, ZONE_LABEL, failed) : 0;
}

static int fullest_first(const void *left, const void *right, void *loads)
{
    const struct object *a = *(const struct object *const *)left;
    const struct object *b = *(const struct object *const *)right;
    int order = COMPARE(map_get(loads, b->id), map_get(loads, a->id));
    return order ? order : COMPARE(a->id, b->id);
}

/* The fullest nodes of each zone, and the node of the largest pod. */
static struct map nodes_to_lose(const struct stress *stress)
{
    usec time = outages_time(stress->run);
    node_list nodes = node_edits_at(stress->trace, time);
    size_t most = MAX(FEWEST_NODES_LOST, NODE_LOSS_EFFORT / MAX(1, nodes.len));
    struct map by_id = { 0 };
    struct map loads = { 0 };
    struct map chosen = { 0 };
    uint32_t with_largest = NONE;
    double largest = 0;
    EACH (node, nodes)
        map_set_pointer(&by_id, (*node)->id, *node);
    nodes.len = 0;
    EACH (pod, stress->run->pods) {
        const struct object *node = map_pointer(&by_id, pod->node);
        if (!node || !is_placed_work(stress->run, pod) || pod->created > time || pod->ended <= time ||
            !map_get(stress->watched, workload_key_of(stress->run, pod)))
            continue;
        double share = share_of_node(pod->shape, node);
        if (!map_get(&loads, node->id))
            vec_push(nodes, node);
        map_add(&loads, node->id, 1 + (int64_t)(1e6 * fmin(share, 1)));
        with_largest = share > largest ? node->id : with_largest;
        largest = fmax(largest, share);
    }
    vec_sort_with(nodes, fullest_first, &loads);
    node_list turns = node_edits_across_zones(&stress->trace->catalog, &nodes);
    for (size_t i = 0; i < MIN(most, turns.len); i++)
        map_set(&chosen, turns.at[i]->id, 1);
    if (with_largest != NONE)
        map_set(&chosen, with_largest, 1);
    vec_release(turns);
    vec_release(nodes);
    map_release(&by_id);
    map_release(&loads);
    return chosen;
}

static int lose_nodes(const struct stress *stress, struct map *failed)
{
    struct catalog *catalog = &stress->trace->catalog;
    struct map chosen = nodes_to_lose(stress);
    EACH (step, stress->trace->demand.steps) {
        if (!step_node(step) || !map_get(&chosen, step->object->id))
            continue;
        struct object *marked = arena_copy(&catalog->arena, step->object, sizeof *marked);
        marked->labels =
            catalog_labels(catalog, catalog_labels_with(catalog, marked->labels->text, LOST_LABEL,
                                                        catalog_text(catalog, marked->name)));
        step->object = marked;
    }
    bool has_some = chosen.count;
    map_release(&chosen);
    return has_some ? lose_each(stress, LOST_LABEL, failed) : 0;
}

/* A rollout that may take a pod away first needs no spare room. */
static bool start_rollout(struct workload *workload, struct step *step)
{
    const struct workload_spec *spec = step->workload.spec;
    if (spec->strategy != UPDATE_ROLLING || spec->paused ||
        int_or_percent_of(spec->max_unavailable, step->workload.replicas, false) > 0)
        return false;
    struct revision next = workload->revisions.at[step->workload.revision];
    next.digest = hash_mix(next.digest, 1);
    next.tasks = (index_vec){ 0 };
    step->workload.revision = (uint32_t)workload->revisions.len;
    vec_push(workload->revisions, next);
    return true;
}

static bool scale_to_maximum(const struct version *autoscaler, struct step *step)
{
    const struct hpa_spec *spec = autoscaler ? autoscaler->object->decoded : NULL;
    if (!spec || spec->most <= step->workload.replicas)
        return false;
    enum { MOST_REPLICAS_TRIED = 2000 };
    step->workload.replicas = MAX(step->workload.replicas, MIN(spec->most, MOST_REPLICAS_TRIED));
    step->keeps_replicas = false;
    return true;
}

/* A quota is easily raised, and would hide that the nodes are too few. */
static void drop_quotas(struct demand *demand)
{
    size_t kept = 0;
    EACH (step, demand->steps)
        if ((step->type != STEP_PUT && step->type != STEP_DROP) || step->object->kind != KIND_RESOURCE_QUOTA)
            demand->steps.at[kept++] = *step;
    demand->steps.len = kept;
}

/* Once the run has settled, roll every Deployment out, or scale each to its maximum.  Return whether any
 * changes. */
static bool change_deployments(const struct stress *stress, enum harm kind)
{
    struct demand *demand = &stress->trace->demand;
    struct map autoscalers = final_autoscalers(stress->trace);
    struct map seen = { 0 };
    size_t steps = demand->steps.len;
    for (size_t i = steps; i-- > 0;) {
        struct step step = demand->steps.at[i];
        if ((step.type != STEP_WORKLOAD && step.type != STEP_WORKLOAD_GONE) ||
            map_add(&seen, step.subject, 1) > 1)
            continue;
        struct workload *workload = &demand->workloads.at[step.subject];
        if (step.type != STEP_WORKLOAD || workload->kind != KIND_DEPLOYMENT || step.workload.replicas == 0)
            continue;
        step.time = stress->run->end + SECOND;
        if (kind == HARM_ROLLOUT
                ? start_rollout(workload, &step)
                : scale_to_maximum(
                      map_pointer(&autoscalers, hpa_workload_key(&stress->trace->catalog, workload)), &step))
            demand_add_step(demand, step);
    }
    demand_sort_steps(demand);
    map_release(&autoscalers);
    map_release(&seen);
    return demand->steps.len > steps;
}

static int stress_deployments(const struct stress *stress, enum harm kind, struct map *failed)
{
    const struct advice_request *request = stress->adviser->request;
    if (!change_deployments(stress, kind))
        return 0;
    if (kind == HARM_MAXIMA)
        drop_quotas(&stress->trace->demand);
    struct advice_trial trial = { .trace = stress->trace,
                                  .policy = remedy_load_policy(request, NULL, stress->trace) };
    int status = trial.policy ? trial_run(&trial, stress->adviser, NEVER) : -1;
    if (status == 0)
        EACH (pod, trial.run->pods)
            if (found_no_room(pod) && pod->created > stress->run->end)
                map_set(failed, workload_key_of(trial.run, pod),
                        kind == HARM_MAXIMA ? map_get(failed, workload_key_of(trial.run, pod)) + 1 : 1);
    trial.trace = NULL;
    trial_release(&trial);
    return status;
}

int stress_replay(const struct stress *stress, enum harm kind, struct map *failed)
{
    return kind == HARM_ZONE_LOSS   ? lose_zones(stress, failed)
           : kind == HARM_NODE_LOSS ? lose_nodes(stress, failed)
                                    : stress_deployments(stress, kind, failed);
}
