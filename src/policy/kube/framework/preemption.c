#include "policy/kube/framework/preemption.h"

#include "base/hash.h"
#include "model/selection/selecting_objects.h"
#include "policy/kube/framework/framework_internal.h"

struct args {
    int32_t percent, least;
};

static const void *configure(struct decoder *decoder, struct value value)
{
    struct args args = { decode_integer(decoder, value, "minCandidateNodesPercentage", 10, 0, 100),
                         decode_integer(decoder, value, "minCandidateNodesAbsolute", 100, 0, INT32_MAX) };
    if (args.percent == 0 && args.least == 0)
        decode_fail(decoder, "minCandidateNodesAbsolute",
                    "minCandidateNodesPercentage and minCandidateNodesAbsolute are both 0; set at least one "
                    "of them above 0");
    return arena_copy(&decoder->catalog->arena, &args, sizeof args);
}

const struct kube_plugin preemption_plugin = {
    .name = "DefaultPreemption",
    .points = BIT(AT_PRE_ENQUEUE) | BIT(AT_POST_FILTER),
    .arg_fields = FIELDS(INTEGER("minCandidateNodesPercentage"), INTEGER("minCandidateNodesAbsolute"),
                         DROP("apiVersion kind")),
    .configure = configure,
};

struct lower_pod {
    uint32_t id;
    int32_t priority;
    usec started;
    uint64_t tie;
    const struct shape *shape;
    const struct requests *requests;
    bool is_in_group, breaks_pdb, evicted;
};

struct search {
    struct framework *framework;
    struct cluster *cluster;
    const struct question *question;
    const struct preemption_options *options;
    struct preemption *out;
    VEC(struct lower_pod) lower;
    bool by_sums;           /* the filters read only a node's used amounts, so trials change only those */
    bool reuses_costs;      /* only the chosen candidate needs its victims, and victim_costs.c applies */
    struct map disruptions; /* by PodDisruptionBudget: how many of its pods on the current node are counted */
};

void preemption_release(struct preemption *preemption)
{
    vec_release(preemption->candidates);
    vec_release(preemption->victims);
}

static uint64_t drawn(const struct search *search, enum draw_purpose purpose, uint64_t object)
{
    return draw(search->question->seed, purpose, hash_mix(search->framework->cycle.pod->identity, object),
                search->question->attempt);
}

static int by_importance(const void *left, const void *right)
{
    const struct lower_pod *a = left;
    const struct lower_pod *b = right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    if (a->is_in_group != b->is_in_group)
        return COMPARE(b->is_in_group, a->is_in_group);
    if (a->started != b->started)
        return COMPARE(a->started, b->started);
    return a->tie != b->tie ? COMPARE(a->tie, b->tie) : COMPARE(a->id, b->id);
}

static void list_lower_pods(struct search *search, uint32_t node)
{
    const struct preemption_options *options = search->options;
    search->lower.len = 0;
    EACH (id, search->cluster->pods_on_node[node]) {
        const struct pod *pod = &search->cluster->pods.at[*id];
        if (pod->priority >= search->framework->cycle.pod->priority)
            continue;
        vec_push(search->lower,
                 (struct lower_pod){ .id = *id,
                                     .priority = pod->priority,
                                     .shape = pod->shape,
                                     .requests = pod->shape->spec->requests,
                                     .started = pod->started == NEVER ? options->now : pod->started });
    }
}

bool charge_budgets(const struct cluster *cluster, struct map *disruptions, const struct shape *shape)
{
    bool violates = false;
    object_ids pdbs = pdbs_selecting_by_label(cluster, shape);
    EACH (id, pdbs)
        violates |= map_add(disruptions, *id, 1) > cluster->allowance[*id];
    return violates;
}

static filter_status filter_node(const struct search *search, uint32_t node)
{
    if (!search->by_sums)
        cycle_refresh(search->framework);
    return cycle_filter(search->framework, node);
}

static void set_evicted(const struct search *search, struct lower_pod *pod, uint32_t node, bool evicted)
{
    pod->evicted = evicted;
    if (search->by_sums)
        cluster_shift_used(search->cluster, node, pod->requests, evicted ? -1 : 1);
    else if (evicted)
        cluster_try_removing(search->cluster, pod->id);
    else
        cluster_try_adding(search->cluster, pod->id, node);
}

/* Put back each pod in turn, unless the preemptor then no longer fits.  Pods whose eviction would violate a
 * PodDisruptionBudget are put back first.  This is greedy, so the set of victims may not be minimal. */
static void reprieve(struct search *search, uint32_t node)
{
    const index_vec *preferred_victims = search->options->preferred_victims;
    const struct run *run = search->options->run_with_pod_groups;
    EACH (pod, search->lower)
        pod->is_in_group = run && run_is_pod_group(run, run->pods.at[pod->id].member.gang);
    EACH (pod, search->lower)
        pod->tie = (uint64_t)(preferred_victims && index_vec_has(preferred_victims, pod->id)) << 63 |
                   drawn(search, DRAW_VICTIM_TIE, search->cluster->pods.at[pod->id].identity) >> 1;
    vec_sort(search->lower, by_importance);
    map_reset(&search->disruptions);
    EACH (pod, search->lower)
        pod->breaks_pdb = charge_budgets(search->cluster, &search->disruptions, pod->shape);
    for (int protected = 1; protected >= 0; protected --) {
        EACH (pod, search->lower) {
            if (pod->breaks_pdb != protected)
                continue;
            set_evicted(search, pod, node, false);
            if (filter_node(search, node))
                set_evicted(search, pod, node, true);
        }
    }
}

/* Upstream assumes that the first victim is the most important, even in a list that an extender wrote. */
static void set_costs(const struct search *search, struct candidate *candidate)
{
    enum { VIOLATIONS, HIGHEST_PRIORITY, PRIORITY_SUM, VICTIMS, EARLIEST_START };
    int64_t highest = INT64_MIN;
    memset(candidate->cost, 0, sizeof candidate->cost);
    candidate->cost[VIOLATIONS] = candidate->violations;
    candidate->cost[VICTIMS] = (int64_t)candidate->victim_count;
    for (size_t i = 0; i < candidate->victim_count; i++) {
        const struct pod *pod =
            &search->cluster->pods.at[search->out->victims.at[candidate->first_victim + i]];
        int64_t age = -(pod->started == NEVER ? search->options->now : pod->started);
        if (i == 0)
            candidate->cost[HIGHEST_PRIORITY] = pod->priority;
        if (pod->priority > highest || (pod->priority == highest && age > candidate->cost[EARLIEST_START]))
            candidate->cost[EARLIEST_START] = age;
        highest = MAX(highest, pod->priority);
        candidate->cost[PRIORITY_SUM] += (int64_t)pod->priority - INT32_MIN;
    }
}

/* Whether two pods of equal importance could change places without changing the node's cost. */
static bool are_interchangeable(const struct search *search, uint32_t node, const struct shape *a,
                                const struct shape *b)
{
    EACH (need, search->framework->cycle.shape->spec->requests->needs)
        if (need->value > cluster_spare(search->cluster, need->resource, node) &&
            amount_of(a->spec->requests->needs, need->resource) !=
                amount_of(b->spec->requests->needs, need->resource))
            return false;
    return pdbs_selecting_by_label(search->cluster, a).len <= 1 &&
           pdbs_selecting_by_label(search->cluster, b).len <= 1;
}

/* Whether the cost of the node that was just tried depends neither on the time nor on the order of ties. */
static bool has_fixed_cost(const struct search *search, uint32_t node)
{
    const struct lower_pod *previous = NULL;
    EACH (pod, search->lower) {
        if (search->cluster->pods.at[pod->id].started == NEVER ||
            (previous && previous->priority == pod->priority && previous->started == pod->started &&
             !are_interchangeable(search, node, previous->shape, pod->shape)))
            return false;
        previous = pod;
    }
    return true;
}

static void add_candidate(struct search *search, uint32_t node)
{
    struct preemption *out = search->out;
    struct candidate candidate = { .node = node, .first_victim = out->victims.len };
    /* Unless they are sorted again, the victims are in the order of the reprieve. */
    bool sorted = release_has(search->framework->cycle.release, FEATURE_VICTIMS_SORTED);
    EACH (pod, search->lower) {
        candidate.victim_count += pod->evicted;
        candidate.violations += pod->evicted && pod->breaks_pdb;
        if (pod->evicted && (sorted || pod->breaks_pdb))
            vec_push(out->victims, pod->id);
    }
    EACH (pod, search->lower)
        if (pod->evicted && !sorted && !pod->breaks_pdb)
            vec_push(out->victims, pod->id);
    set_costs(search, &candidate);
    if (candidate.victim_count)
        vec_push(out->candidates, candidate);
}

static void count_status(struct preemption_cache *preemption_cache, filter_status marked, int delta)
{
    if (marked == NO_VICTIMS)
        preemption_cache->without_victims += (uint32_t)delta;
    else
        rejections_count(&preemption_cache->rejections, marked, delta);
}

static void cache_status(const struct search *search, uint32_t node, filter_status marked)
{
    struct preemption_cache *preemption_cache = &search->framework->diagnosis->preemption_cache;
    count_status(preemption_cache, preemption_cache->statuses[node], -1);
    count_status(preemption_cache, preemption_cache->statuses[node] = marked, 1);
}

static void try_node(struct search *search, uint32_t node)
{
    list_lower_pods(search, node);
    if (search->lower.len == 0) {
        cache_status(search, node, NO_VICTIMS);
        return;
    }
    EACH (pod, search->lower)
        set_evicted(search, pod, node, true);
    filter_status remaining = filter_node(search, node);
    cache_status(search, node, remaining);
    if (!remaining) {
        reprieve(search, node);
        add_candidate(search, node);
    }
    EACH (pod, search->lower)
        if (search->by_sums && pod->evicted)
            set_evicted(search, pod, node, false);
    cluster_undo_to(search->cluster, 0);
}

/* Like try_node, but the candidate may list no victims. */
static void weigh_node(struct search *search, uint32_t node)
{
    struct preemption *out = search->out;
    const struct candidate *known = search->reuses_costs ? victim_costs_find(search->framework, node) : NULL;
    if (known) {
        vec_push(out->candidates, *known);
        return;
    }
    size_t before = out->candidates.len;
    try_node(search, node);
    if (search->reuses_costs && out->candidates.len > before && has_fixed_cost(search, node))
        victim_costs_add(search->framework, &vec_last(out->candidates));
}

static bool is_resolvable(const struct refusal *refusal, uint32_t node)
{
    return refusal->statuses[node] && !(refusal->statuses[node] & UNRESOLVABLE);
}

/* A node on which preemption did not help stays so until it changes, or the diagnosis starts afresh.  The
 * nodes that did change are left in `touched`. */
static void forget_changed_nodes(const struct search *search, struct preemption_cache *preemption_cache)
{
    const struct cluster *cluster = search->cluster;
    if (preemption_cache->cursor) {
        cluster_touched_since(cluster, &preemption_cache->cursor, &search->framework->touched);
        EACH (node, search->framework->touched)
            cache_status(search, *node, 0);
        return;
    }
    size_t capacity = search->framework->node_snapshot.capacity;
    filter_status *statuses =
        preemption_cache->statuses ? preemption_cache->statuses : NEW(filter_status, capacity);
    *preemption_cache =
        (struct preemption_cache){ .cursor = cluster->touches,
                                   .statuses = memset(statuses, 0, capacity * sizeof *statuses) };
}

static bool changed_node_helps(struct search *search, const struct refusal *refusal)
{
    struct preemption *out = search->out;
    EACH (node, search->framework->touched)
        if (out->candidates.len == 0 && is_resolvable(refusal, *node))
            weigh_node(search, *node);
    bool helps = out->candidates.len;
    out->candidates.len = out->victims.len = 0;
    return helps;
}

/* Upstream visits the nodes in the random order of a Go map.  Each next node is drawn only when it is
 * needed. */
static void try_nodes(struct search *search, const struct refusal *refusal, const struct args *args)
{
    struct preemption *out = search->out;
    index_vec *nodes = &search->framework->touched;
    nodes->len = 0;
    EACH (node, search->cluster->nodes_by_rank)
        if (is_resolvable(refusal, *node))
            vec_push(*nodes, *node);
    size_t wanted = MAX((size_t)args->least, nodes->len * (size_t)args->percent / 100);
    bool has_non_violating = false;
    out->sample = wanted;
    while (nodes->len &&
           (search->options->every_node || !has_non_violating || out->candidates.len < wanted)) {
        size_t pick = drawn(search, DRAW_PREEMPTION_ORDER, nodes->len) % nodes->len;
        if (!search->framework->diagnosis->preemption_cache.statuses[nodes->at[pick]])
            weigh_node(search, nodes->at[pick]);
        vec_swap_out(*nodes, pick);
        has_non_violating |= out->candidates.len && vec_last(out->candidates).violations == 0;
    }
    cycle_refresh(search->framework);
}

int candidate_compare(const struct candidate *a, const struct candidate *b)
{
    for (size_t rule = 0; rule < ARRAY_LEN(a->cost); rule++)
        if (a->cost[rule] != b->cost[rule])
            return COMPARE(a->cost[rule], b->cost[rule]);
    return 0;
}

bool has_terminating_victims(const struct cluster *cluster, uint32_t node, int32_t priority)
{
    EACH (id, cluster->pods_on_node[node]) {
        const struct pod *pod = &cluster->pods.at[*id];
        if (pod->priority < priority && pod->terminating && pod->preempted)
            return true;
    }
    return false;
}

static bool awaits_victims(const struct framework *framework, const struct refusal *refusal)
{
    const struct pod *preemptor = framework->cycle.pod;
    uint32_t node = preemptor->nominated;
    return node != NONE && framework->cluster->nodes[node] && !(refusal->statuses[node] & UNRESOLVABLE) &&
           has_terminating_victims(framework->cluster, node, preemptor->priority);
}

bool cycle_may_preempt(const struct framework *framework)
{
    const struct tiers *tiers = framework->config->tiers;
    const struct pod *pod = framework->cycle.pod;
    return !pod->shape->never_preempts &&
           (!tiers || pod->group >= tiers->len || tiers->at[pod->group].preempts);
}

static void consult_extenders(const struct search *search)
{
    struct framework *framework = search->framework;
    struct preemption *out = search->out;
    EACH (index, framework->profile->preemption_extenders) {
        if (out->candidates.len)
            framework->call[*index].plugin->process_preemption(&framework->call[*index], out);
        EACH (candidate, out->candidates)
            set_costs(search, candidate);
    }
}

/* The nodes were tried in random order, so taking the first of equal candidates is a random choice. */
static void choose_candidate(struct search *search)
{
    struct preemption *out = search->out;
    EACH (candidate, out->candidates) {
        int order = out->chosen ? candidate_compare(candidate, out->chosen) : -1;
        if (order == 0 && search->question->seed == SEED_BY_NAME)
            order = catalog_node_order(search->cluster->catalog, candidate->node, out->chosen->node);
        if (order < 0)
            out->chosen = candidate;
    }
    if (out->chosen && search->reuses_costs) {
        uint32_t node = out->chosen->node;
        out->candidates.len = out->victims.len = 0;
        try_node(search, node);
        out->chosen = vec_address(out->candidates, 0);
    }
}

static void find_victims(struct search *search, const struct args *args)
{
    static const struct rejections none = { 0 };
    struct framework *framework = search->framework;
    struct diagnosis *diagnosis = framework->diagnosis;
    struct preemption_cache *preemption_cache = &diagnosis->preemption_cache;
    struct preemption *out = search->out;
    out->result = PREEMPTION_NOT_HELPFUL;
    if (framework->mode != DECIDE_REFERENCE &&
        !cluster_has_lower(search->cluster, framework->cycle.pod->priority)) {
        out->rejections = &none;
        out->without_victims = diagnosis->refusal.rejections.resolvable;
        return;
    }
    if (!preemption_cache->is_current) {
        search->reuses_costs =
            search->by_sums && !search->options->every_node && !search->options->run_with_pod_groups &&
            framework->profile->preemption_extenders.len == 0 && victim_costs_apply(framework);
        forget_changed_nodes(search, preemption_cache);
        if (!preemption_cache->is_complete || changed_node_helps(search, &diagnosis->refusal))
            try_nodes(search, &diagnosis->refusal, args);
        preemption_cache->is_complete = preemption_cache->is_current = out->candidates.len == 0;
    }
    out->rejections = &preemption_cache->rejections;
    out->without_victims = preemption_cache->without_victims;
    consult_extenders(search);
    choose_candidate(search);
    out->result = out->chosen ? PREEMPTION_FOUND : PREEMPTION_NOT_HELPFUL;
}

void preempt(struct framework *framework, const struct question *question,
             const struct preemption_options *options, struct preemption *preemption)
{
    const struct configured_plugin *configured =
        profile_plugin(framework->profile, &preemption_plugin, AT_POST_FILTER);
    preemption->chosen = NULL;
    preemption->candidates.len = preemption->victims.len = 0;
    if (!configured || framework->cluster->node_count == 0) {
        preemption->result = PREEMPTION_OFF;
    } else if (!cycle_may_preempt(framework)) {
        preemption->result = PREEMPTION_FORBIDDEN;
    } else if (awaits_victims(framework, &framework->diagnosis->refusal)) {
        preemption->result = PREEMPTION_UNDER_WAY;
    } else {
        struct search search = { .framework = framework,
                                 .cluster = framework->cluster,
                                 .question = question,
                                 .options = options,
                                 .out = preemption,
                                 .by_sums = framework->mode == DECIDE_FAST &&
                                            !framework->has_cluster_wide_filter &&
                                            !catalog_shares_gpus(framework->cluster->catalog) };
        find_victims(&search, configured->args);
        vec_release(search.lower);
        map_release(&search.disruptions);
    }
}
