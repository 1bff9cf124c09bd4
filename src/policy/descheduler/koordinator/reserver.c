#include "policy/descheduler/koordinator/reserver.h"

#include "policy/descheduler/declaration.h"
#include "policy/kube/framework/framework.h"

struct reserver {
    const struct policy *policy;
    const struct run *run;
    struct cluster *view;
    VEC(struct framework *) frameworks; /* by scheduler */
    struct map unowned;                 /* by shape id: the shape without its owner, in the view's arena */
    uint32_t scan_start;
    uint64_t revision;
};

/* In the view, each pod's id is followed by that of its reservation. */
static uint32_t pod_id(uint32_t pod)
{
    return 2 * pod;
}

static uint32_t reservation_id(uint32_t pod)
{
    return 2 * pod + 1;
}

static bool is_extended(const struct policy *policy)
{
    bool extended = policy->plugins.len > 0;
    EACH (config, policy->schedulers)
        extended |=
            (*config)->profiles[0].filter_extenders.len + (*config)->profiles[0].preemption_extenders.len > 0;
    return extended;
}

struct reserver *reserver_create(const struct policy *policy, struct engine *engine, bool reference)
{
    struct reserver *reserver = NEW(struct reserver, 1);
    const struct trace *trace = engine_run(engine)->trace;
    *reserver = (struct reserver){ .policy = policy, .run = engine_run(engine), .revision = 1 };
    reserver->view = cluster_create(engine_run(engine)->catalog, trace->demand.pvcs.at,
                                    reference ? TOPOLOGY_COUNTS_RECOUNTED : TOPOLOGY_COUNTS_KEPT);
    EACH (config, policy->schedulers)
        vec_push(reserver->frameworks,
                 framework_create(*config, reserver->view, reference ? DECIDE_REFERENCE : DECIDE_FAST));
    notes_add(&engine_run(engine)->notes, NOTE_GUESS, !policy->places_by_kube || is_extended(policy), "",
              "deschedulers place Koordinator Reservations with kube-scheduler's built-in plugins only; the "
              "policy's other schedulers, extenders and loaded plugins are not asked");
    return reserver;
}

void reserver_destroy(struct reserver *reserver)
{
    if (!reserver)
        return;
    EACH (framework, reserver->frameworks)
        framework_destroy(*framework);
    vec_release(reserver->frameworks);
    map_release(&reserver->unowned);
    cluster_destroy(reserver->view);
    free(reserver);
}

static void apply(struct reserver *reserver, struct change change)
{
    cluster_apply(reserver->view, &change);
    if (change.type == CHANGE_POD_CREATED || change.type == CHANGE_POD_FOUND)
        tiers_rank(reserver->policy->schedulers.at[0]->tiers, reserver->view, change.id);
}

void reserver_observe(struct reserver *reserver, const struct change *change)
{
    struct change own = *change;
    if (change_is_pod(change))
        own.id = pod_id(change->id);
    if (change->type != CHANGE_RESERVED)
        apply(reserver, own);
    reserver->revision++;
}

uint64_t reserver_revision(const struct reserver *reserver)
{
    return reserver->revision;
}

/* Taking all of a node's pod slots makes the node infeasible, while its pods still count for topology spread
 * and affinity. */
static void take_slots(struct reserver *reserver, uint32_t node, int64_t count)
{
    static const struct amount slot = { RESOURCE_PODS, 1 };
    static const struct requests requests = { .needs = { &slot, 1 } };
    static const struct pod_spec spec = { .requests = &requests };
    static const struct shape shape = { .spec = &spec };
    apply(reserver,
          (struct change){ .type = CHANGE_RESERVED, .node = node, .shape = &shape, .value = count });
}

/* A Reservation copies a pod's spec but not its owner, so the scheduler's default spreading of replicas does
 * not apply to it.  The copy can keep the shape's id, because these frameworks never schedule the original
 * shape. */
static const struct shape *shape_to_reserve(struct reserver *reserver, const struct shape *shape)
{
    if (own_flag(&reserver->run->settings, &spread_reservations_setting))
        return shape;
    if (!map_get(&reserver->unowned, shape->id)) {
        struct shape *copy = arena_copy(&reserver->view->arena, shape, sizeof *shape);
        copy->owner_selector = (struct selector){ 0 };
        map_set_pointer(&reserver->unowned, shape->id, copy);
    }
    return map_pointer(&reserver->unowned, shape->id);
}

uint32_t reserver_place(struct reserver *reserver, const struct pod_info *info)
{
    struct question question = { .pod = reservation_id(info->pod),
                                 .scan_start = reserver->scan_start,
                                 .sample_percent =
                                     setting_or(&reserver->run->settings, SET_PERCENTAGE_OF_NODES, -1),
                                 .seed = reserver->run->seed };
    size_t scheduler = policy_scheduler_for(reserver->policy, info->shape, &question.profile);
    if (question.profile == NONE)
        return NONE;
    struct decision decision;
    int64_t slots = reserver->view->allocatable[RESOURCE_PODS][info->node];
    apply(reserver, (struct change){ .type = CHANGE_POD_CREATED,
                                     .id = question.pod,
                                     .node = NONE,
                                     .shape = shape_to_reserve(reserver, info->shape),
                                     .identity = info->draw });
    take_slots(reserver, info->node, slots);
    decide(reserver->frameworks.at[scheduler], &question, false, &decision);
    take_slots(reserver, info->node, -slots);
    reserver->scan_start = decision.next_start;
    apply(reserver, (struct change){ .type = decision.node == NONE ? CHANGE_POD_GONE : CHANGE_POD_BOUND,
                                     .id = question.pod,
                                     .node = decision.node });
    return decision.node;
}

void reserver_remove(struct reserver *reserver, const struct pod_info *info)
{
    apply(reserver, (struct change){ .type = CHANGE_POD_GONE, .id = reservation_id(info->pod) });
}
