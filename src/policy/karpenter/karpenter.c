/* karpenter.c - what Karpenter watches, when its loops run, and which of the trace's steps it overrules */
#include "policy/karpenter/karpenter.h"

#include "base/hash.h"

static struct karpenter *karpenter_of(struct controller *base)
{
    return (struct karpenter *)base;
}

static void plan_wake(struct karpenter *karpenter)
{
    usec provisioning = provisioning_due(karpenter);
    usec disruption = disruption_due(karpenter);
    usec drains = drains_due(karpenter);
    usec first = MIN(MIN(provisioning, disruption), MIN(drains, karpenter->next_node_event));
    karpenter->base.wake_at = MAX(first, karpenter_now(karpenter));
}

static void count_change(struct karpenter *karpenter)
{
    note_change(karpenter);
    plan_wake(karpenter);
}

static void observe_pod(struct karpenter *karpenter, const struct change *change)
{
    const struct pod *pod = &karpenter->cluster->pods.at[change->id];
    bool has_finished = change->type == CHANGE_POD_GONE && !pod->terminating;
    if (change->type == CHANGE_POD_BOUND)
        note_pod_event(karpenter, change->id, change->node);
    if (change->type == CHANGE_POD_STOPPING || has_finished)
        note_pod_event(karpenter, change->id, pod->node);
    if (change->type == CHANGE_POD_GONE && karpenter->run->pods.at[change->id].outcome == OUTCOME_SUCCEEDED)
        karpenter->reversals = 0;
    if (change->type == CHANGE_POD_UPDATED && pod->node == NONE)
        add_trigger(karpenter, change->id);
}

/* A change may take its pod off a node or put it on one, so this is called before and after it. */
static void follow_residents(struct karpenter *karpenter, const struct change *change)
{
    const struct pod *pod = change_is_pod(change) && change->id < karpenter->cluster->pods.len
                                ? &karpenter->cluster->pods.at[change->id]
                                : NULL;
    if (!pod || !pod->shape)
        return;
    if (pod->node < karpenter->residents.len)
        karpenter->residents.at[pod->node].is_current = false;
    EACH (term, pod->shape->terms)
        karpenter->has_terms_on_capacity_type |= term->topology == karpenter->capacity_key;
}

static void observe(struct controller *self, const struct change *change)
{
    struct karpenter *karpenter = karpenter_of(self);
    if (change_alters_pod(change) && change->id < karpenter->cluster->pods.len)
        observe_pod(karpenter, change);
    follow_residents(karpenter, change);
    cluster_apply(karpenter->cluster, change);
    follow_residents(karpenter, change);
    if (change_node(change)) {
        follow_node(karpenter, change->object, change->type == CHANGE_PUT);
        /* A scheduler does not try its pods again for a node that is not ready. */
        if (karpenter->nodes.at[change->object->id].stage != STAGE_JOINED)
            add_trigger(karpenter, NONE);
    }
    if (change->type == CHANGE_POD_CREATED && change->node == NONE) {
        vec_push(karpenter->waiting, change->id);
        add_trigger(karpenter, change->id);
    }
    count_change(karpenter);
}

static void observe_readiness(struct controller *self, uint32_t pod)
{
    (void)pod;
    count_change(karpenter_of(self));
}

/* Nodes cannot be launched in a zone or a pool that is lost. */
static void follow_outages(struct karpenter *karpenter)
{
    for (size_t pool = 0; pool < karpenter->config->pools.len; pool++) {
        struct offer_index *index = &karpenter->planner.indices[pool];
        for (size_t offer = 0; offer < index->pool->offers.len; offer++)
            offers_put(index->available, offer,
                       engine_can_add_node(karpenter->engine, &index->pool->offers.at[offer].node));
    }
}

static void wake(struct controller *self)
{
    struct karpenter *karpenter = karpenter_of(self);
    usec now = karpenter_now(karpenter);
    planner_advance(&karpenter->planner, now);
    if (engine_has_outages(karpenter->engine))
        follow_outages(karpenter);
    if (karpenter->next_node_event <= now) {
        advance_nodes(karpenter);
        follow_commands(karpenter);
    }
    if (provisioning_due(karpenter) <= now)
        provision(karpenter);
    if (disruption_due(karpenter) <= now)
        disrupt(karpenter);
    if (drains_due(karpenter) <= now)
        follow_drains_of_nodes(karpenter);
    plan_wake(karpenter);
}

/* Expiry and interruptions go on for ever, so they keep a run going only until its planned end. */
static bool has_work(struct controller *self)
{
    const struct karpenter *karpenter = karpenter_of(self);
    return provisioning_due(karpenter) != NEVER || drains_due(karpenter) != NEVER ||
           karpenter->awaits_event || karpenter->next_node_event <= karpenter->horizon ||
           karpenter->proposal.nodes.len || karpenter->timer_acts ||
           karpenter->looked_epoch != karpenter->epoch;
}

static bool is_overruled(const struct karpenter *karpenter, uint32_t node)
{
    return node < karpenter->nodes.len && karpenter->nodes.at[node].overruled;
}

static bool overrules_arrival(struct karpenter *karpenter, const struct task *task)
{
    const struct trace *trace = karpenter->run->trace;
    bool daemon =
        task->workload != NONE && trace->demand.workloads.at[task->workload].kind == KIND_DAEMON_SET;
    if (!is_overruled(karpenter, daemon ? task->place : task->node))
        return false;
    notes_add(&karpenter->run->notes, NOTE_WARNING, !daemon && !task->is_static,
              catalog_full_name(&trace->catalog, task->shape->namespace, task->name).text,
              "pods are left out, because they are tied to a node that Karpenter removed or never launched");
    return true;
}

/* What a recorded Karpenter did to its nodes is an outcome.  So are the trace's later updates to a node that
 * this Karpenter has removed, or has never launched. */
static bool overrules(struct controller *self, const struct step *step)
{
    struct karpenter *karpenter = karpenter_of(self);
    const struct karpenter_config *config = karpenter->config;
    if (step->type == STEP_ARRIVE)
        return overrules_arrival(karpenter, &karpenter->run->trace->demand.tasks.at[step->subject]);
    if (step->type == STEP_DRAIN)
        return config->node_facts.at[step->subject].is_managed &&
               (step->by_autoscaler || is_overruled(karpenter, step->subject));
    if (!step_node(step) || !config->node_facts.at[step->object->id].is_managed)
        return false;
    struct known_node *known = &karpenter->nodes.at[step->object->id];
    bool overruled = step->by_autoscaler || known->overruled;
    known->overruled = overruled && step->type == STEP_PUT && known->stage == STAGE_ABSENT;
    return overruled;
}

static void finish(struct controller *self)
{
    explain_outcome(karpenter_of(self));
}

static void destroy(struct controller *self)
{
    struct karpenter *karpenter = karpenter_of(self);
    command_release(&karpenter->proposal);
    EACH (command, karpenter->commands)
        command_release(command);
    vec_release(karpenter->commands);
    EACH (residents, karpenter->residents)
        residents_release(residents);
    vec_release(karpenter->residents);
    vec_release(karpenter->nodes);
    vec_release(karpenter->present);
    vec_release(karpenter->waiting);
    vec_release(karpenter->triggers);
    vec_release(karpenter->draining);
    map_release(&karpenter->serials);
    map_release(&karpenter->launches_for);
    decoder_release(&karpenter->decoder);
    planner_release(&karpenter->planner);
    cluster_destroy(karpenter->cluster);
    free(karpenter);
}

/* Others ask whether any new node could take a pod.  For each zone and capacity type, the types that are the
 * largest in some resource answer that. */
static void list_addable_nodes(struct run *run, const struct node_pool *pool)
{
    struct map largest = { 0 };
    for (size_t i = pool->offers.len; i-- > 0;) {
        const struct offer *offer = &pool->offers.at[i];
        bool is_larger = false;
        EACH (amount, offer->type->allocatable) {
            uint64_t key = key_pair(offer->offering->zone, 2 * amount->resource + offer->is_spot);
            is_larger |= amount->value > map_get(&largest, key);
            map_set(&largest, key, MAX(amount->value, map_get(&largest, key)));
        }
        if (is_larger)
            vec_push(run->addable_nodes, &offer->node);
    }
    map_release(&largest);
}

void karpenter_join(const void *state, const struct policy *policy, struct engine *engine,
                    const struct replay_options *options)
{
    static const struct controller_ops ops = { .overrules = overrules,
                                               .observe = observe,
                                               .observe_readiness = observe_readiness,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .finish = finish,
                                               .destroy = destroy };
    const struct karpenter_config *config = state;
    struct run *run = engine_run(engine);
    struct karpenter *karpenter = NEW(struct karpenter, 1);
    (void)policy;
    *karpenter = (struct karpenter){
        .base = { .ops = &ops, .wake_at = 0 },
        .engine = engine,
        .run = run,
        .config = config,
        .cluster = cluster_create(run->catalog, run->trace->demand.pvcs.at,
                                  options->reference ? TOPOLOGY_COUNTS_RECOUNTED : TOPOLOGY_COUNTS_KEPT),
        .seed = options->seed,
        .reference = options->reference,
        .open_ended = options->until == NEVER,
        .horizon = options->until == NEVER ? run->trace->end : options->until,
        .capacity_key = symbols_find(&run->catalog->symbols, CAPACITY_TYPE_LABEL),
        .epoch = 1,
        .first_unseen_change = -1,
        .batch_ends = NEVER,
        .look_timer = NEVER,
        .drain_timer = NEVER,
    };
    vec_extend(karpenter->nodes, config->node_facts.len);
    planner_init(&karpenter->planner, config, karpenter->cluster, &run->settings, options->reference);
    EACH (pool, config->pools)
        list_addable_nodes(run, pool);
    run->scales_nodes = true;
    engine_add_controller(engine, &karpenter->base);
}
