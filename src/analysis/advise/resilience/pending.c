/* pending.c - pods that are still without a working node when the replay ends, and the nodes that they need
 */
#include "analysis/advise/cluster_facts.h"
#include "analysis/advise/trial.h"
#include "analysis/size/waiting_pods.h"
#include "base/bits.h"
#include "whatif/node_room.h"

enum { MOST_OWNERS_NAMED = 3, MOST_POOLS_TRIED = 3, MOST_NODES_ADDED = 1024 };

struct pending {
    struct adviser *adviser;
    waiting_list owners;
    struct map lacks_room; /* by owner_key: the services and single pods that further nodes might help */
    struct map is_cured;   /* by owner_key */
};

static bool is_lack_of_room(enum cause cause)
{
    return cause == CAUSE_SHORTAGE || cause == CAUSE_FRAGMENTATION;
}

/* Jobs are meant to queue, and in a replay a pod whose end is unknown keeps its room for good. */
static bool waits_its_turn(const struct waiting_pods *pods)
{
    return pods->is_of_job && !pods->on_lost_node &&
           (is_lack_of_room(pods->cause) ||
            BIT(pods->cause) & (BIT(CAUSE_GANG) | BIT(CAUSE_QUOTA) | BIT(CAUSE_RESERVED) |
                                BIT(CAUSE_QUEUE_HEAD) | BIT(CAUSE_ADMISSION) | BIT(CAUSE_RESOURCE_QUOTA)));
}

static const char *cause_of(const struct adviser *adviser, const struct waiting_pods *pods)
{
    struct text clause = { 0 };
    adviser->request->describe_cause(cause_name(pods->cause), pods->detail, &clause);
    return findings_keep(adviser->findings, &clause);
}

static int64_t count_pending(const struct run *run)
{
    int64_t pods = 0;
    EACH (pod, run->pods)
        pods += pod->outcome == OUTCOME_PENDING;
    return pods;
}

/* Nodes are not added for the sake of queued jobs, or of the DaemonSet pods that the new nodes bring. */
static int64_t count_pending_outside_jobs(const struct run *run)
{
    const struct demand *demand = &run->trace->demand;
    int64_t pods = 0;
    EACH (pod, run->pods)
        pods += pod->outcome == OUTCOME_PENDING && pod->only_node == NONE &&
                (pod->workload == NONE || !demand->workloads.at[pod->workload].batch);
    return pods;
}

/* NaN if a node has no price. */
static double cost_per_month(const struct run *run)
{
    double per_hour = 0;
    EACH (lifetime, run->node_costs.lifetimes)
        per_hour += lifetime->to == NEVER ? lifetime->per_hour : 0;
    return per_hour * HOURS_IN_MONTH;
}

/* The largest pool with a node that the pod could use; or NULL. */
static const char *pool_for(const struct adviser *adviser, const struct shape *shape)
{
    const struct run *run = adviser->baseline;
    struct map sizes = { 0 };
    struct full_name best = { "" };
    EACH (lifetime, run->node_costs.lifetimes) {
        if (lifetime->to != NEVER || node_is_control_plane(run->catalog, lifetime->node) ||
            !pod_suits_node(run->trace, shape, lifetime->node))
            continue;
        struct full_name pool = inferred_pool(run->catalog, lifetime->node);
        if (is_plain_name(pool.text) &&
            map_add(&sizes, hash_text(pool.text), 1) > map_get(&sizes, hash_text(best.text)))
            best = pool;
    }
    map_release(&sizes);
    return *best.text ? findings_text(adviser->findings, "%s", best.text) : NULL;
}

/* Return count_pending_outside_jobs with `count` more nodes, or INT64_MAX on failure. */
static int64_t pending_with_nodes(struct advice_trial *trial, const struct adviser *adviser, const char *pool,
                                  size_t count)
{
    struct trial_what_ifs what_ifs = { .of[WHAT_IF_ADD_NODES] =
                                           findings_text(adviser->findings, "%zu:%s", count, pool) };
    trial_release(trial);
    return trial_prepare(trial, adviser, NULL, &what_ifs) || trial_run(trial, adviser, NEVER)
               ? INT64_MAX
               : count_pending_outside_jobs(trial->run);
}

/* Mark the owners that no longer wait in `run`, and list them in a sentence.  Return false if there are none.
 */
static bool tell_cured(struct pending *pending, const struct run *run, struct text *out)
{
    waiting_list left = waiting_pods_at_end(run);
    struct map still_waits = { 0 };
    VEC(const struct waiting_pods *) cured = { 0 };
    EACH (pods, left)
        map_set(&still_waits, hash_text(pods->owner_name), 1);
    EACH (pods, pending->owners)
        if (map_get(&pending->lacks_room, pods->owner) &&
            !map_get(&still_waits, hash_text(pods->owner_name)) &&
            map_add(&pending->is_cured, pods->owner, 1) == 1)
            vec_push(cured, pods);
    for (size_t i = 0; i < cured.len; i++) {
        text_format(out, "%s", i ? "" : "Pods of ");
        append_listed(out, cured.at[i]->owner_name, i, cured.len, MOST_OWNERS_NAMED);
    }
    if (cured.len)
        text_format(out, " stay Pending, because %s.", cause_of(pending->adviser, cured.at[0]));
    vec_release(cured);
    map_release(&still_waits);
    waiting_list_release(&left);
    return out->len;
}

static void advise_nodes(struct pending *pending, const struct run *after, const char *pool, size_t count)
{
    struct findings *findings = pending->adviser->findings;
    const struct run *before = pending->adviser->baseline;
    struct counted_noun nodes = counted((double)count, "node");
    double pods_before = (double)count_pending(before);
    double pods_after = (double)count_pending(after);
    double cost = cost_per_month(after) - cost_per_month(before);
    struct text text = { 0 };
    if (!tell_cured(pending, after, &text))
        return;
    text_format(&text, " With %s more, they all get a node.", nodes.text);
    findings_advise(
        findings,
        (struct advice){
            .subject = pool,
            .title = findings_text(findings, "Add %s to the pool %s", nodes.text, pool),
            .text = findings_keep(findings, &text),
            .effects = { { "pods that stay Pending",
                           findings_text(findings, "%s", count_text(pods_before).text),
                           findings_text(findings, "%s", count_text(pods_after).text) } },
            .drawback = cost > 0 ? findings_text(findings, "That costs %s a month.", count_text(cost).text)
                                 : findings_text(findings, "You pay for %s more.", nodes.text),
            .how = "Raise the size of the node pool. `podsim size` also weighs other instance types.",
            .value = value_of_risk(RISK_PRESENT, (pods_before - pods_after) / (double)before->pods.len),
            .adds_nodes = true,
            .proof = { .command = "replay",
                       .change = findings_text(findings, "--add-nodes %zu:%s", count, pool) } });
}

/* Find the fewest nodes that do as much as one for each Pending pod. */
static void try_nodes(struct pending *pending, const char *pool)
{
    struct advice_trial trial = { 0 };
    int64_t before = count_pending_outside_jobs(pending->adviser->baseline);
    size_t too_few = 0;
    size_t enough = (size_t)MIN(count_pending(pending->adviser->baseline), MOST_NODES_ADDED);
    size_t tried = enough;
    int64_t least = pending_with_nodes(&trial, pending->adviser, pool, enough);
    while (least < before && too_few + 1 < enough) {
        tried = (too_few + enough) / 2;
        *(pending_with_nodes(&trial, pending->adviser, pool, tried) <= least ? &enough : &too_few) = tried;
    }
    if (least < before &&
        (tried == enough || pending_with_nodes(&trial, pending->adviser, pool, enough) <= least))
        advise_nodes(pending, trial.run, pool, enough);
    trial_release(&trial);
}

static void try_pools(struct pending *pending)
{
    const struct adviser *adviser = pending->adviser;
    struct map seen_shapes = { 0 };
    struct map tried_pools = { 0 };
    EACH (pod, adviser->baseline->pods) {
        uint64_t owner = owner_key(pod->workload, pod->namespace, pod->name);
        if (pod->outcome != OUTCOME_PENDING || pod->only_node != NONE ||
            tried_pools.count == MOST_POOLS_TRIED || !map_get(&pending->lacks_room, owner) ||
            map_get(&pending->is_cured, owner) || map_add(&seen_shapes, suitability_key(pod->shape), 1) > 1)
            continue;
        const char *pool = pool_for(adviser, pod->shape);
        if (pool && map_add(&tried_pools, hash_text(pool), 1) == 1)
            try_nodes(pending, pool);
    }
    map_release(&seen_shapes);
    map_release(&tried_pools);
}

static void add_gap(const struct pending *pending, const struct waiting_pods *pods)
{
    struct findings *findings = pending->adviser->findings;
    struct counted_noun count = counted((double)pods->count, "pod");
    bool is_in_doubt =
        map_get(&pending->lacks_room, pods->owner) && node_autoscaler_is_missing(pending->adviser);
    if (pods->on_lost_node)
        findings_gap(findings, GAP_NO_REMEDY, pods->owner_name,
                     "%s is left with %s on a node that has gone silent. Bring the node back, or delete it.",
                     pods->owner_name, count.text);
    else
        findings_gap(findings, is_in_doubt ? GAP_CANNOT_TELL : GAP_NO_REMEDY, pods->owner_name,
                     "%s is left waiting for %s, because %s.%s", pods->owner_name, count.text,
                     cause_of(pending->adviser, pods), is_in_doubt ? " " MISSING_AUTOSCALER : "");
}

static void add_gaps(const struct pending *pending)
{
    struct findings *findings = pending->adviser->findings;
    const struct waiting_pods *queued_job = NULL;
    double queued = 0;
    double gated = 0;
    EACH (pods, pending->owners) {
        if (pods->cause == CAUSE_GATED) {
            gated += (double)pods->count;
        } else if (waits_its_turn(pods)) {
            queued_job = queued_job ? queued_job : pods;
            queued++;
        } else if (!map_get(&pending->is_cured, pods->owner)) {
            add_gap(pending, pods);
        }
    }
    if (queued_job)
        findings_gap(findings, GAP_CANNOT_TELL, NULL,
                     "The replay ends with %s still waiting, such as %s, because %s. If running pods finish, "
                     "that may pass; a longer log or podsim/duration gives their run times.",
                     counted(queued, "job").text, queued_job->owner_name,
                     cause_of(pending->adviser, queued_job));
    findings_looked_at(
        findings, "whether every pod has a node in the end%s",
        gated > 0 ? findings_text(findings, "; not %s with scheduling gates", counted(gated, "pod").text)
                  : "");
}

/* A wait has a cause only once it has lasted, and a run may end at the instant of a pod's first refusal. */
static waiting_list find_waiting_pods(const struct adviser *adviser)
{
    const struct advice_request *request = adviser->request;
    struct replay_options options = { .seed = request->seed,
                                      .until = adviser->baseline->end + SECOND,
                                      .may_lack_pods = true };
    waiting_list owners = waiting_pods_at_end(adviser->baseline);
    bool lacks_cause = false;
    EACH (pods, owners)
        lacks_cause |= pods->cause == CAUSE_UNOBSERVED && !pods->on_lost_node;
    struct run *longer =
        lacks_cause ? policy_run(request->policy, request->trace, &options, request->err) : NULL;
    if (longer) {
        adviser->findings->replays++;
        waiting_list_release(&owners);
        owners = waiting_pods_at_end(longer);
    }
    run_destroy(longer);
    return owners;
}

static int check_pending(struct adviser *adviser)
{
    struct pending pending = { .adviser = adviser, .owners = find_waiting_pods(adviser) };
    EACH (pods, pending.owners)
        if (!pods->is_of_job && !pods->is_of_daemon_set && is_lack_of_room(pods->cause))
            map_set(&pending.lacks_room, pods->owner, 1);
    if (!adviser->baseline->scales_nodes && !node_autoscaler_is_missing(adviser) &&
        !findings_add_nodes(adviser->findings, NULL))
        try_pools(&pending);
    add_gaps(&pending);
    map_release(&pending.lacks_room);
    map_release(&pending.is_cured);
    waiting_list_release(&pending.owners);
    return 0;
}

const struct check pending_check = { "pending", check_pending };
