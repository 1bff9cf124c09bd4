#include "policy/kube/framework/preemption.h"

#include "base/hash.h"
#include "policy/kube/framework/decider_internal.h"

struct args {
    int32_t percent, least;
};

static const void *configure(struct decoder *decoder, struct value value)
{
    struct args args = { decode_integer(decoder, value, "minCandidateNodesPercentage", 10, 0, 100),
                         decode_integer(decoder, value, "minCandidateNodesAbsolute", 100, 0, INT32_MAX) };
    if (args.percent == 0 && args.least == 0)
        decode_fail(decoder, "minCandidateNodesAbsolute",
                    "minCandidateNodesPercentage and minCandidateNodesAbsolute are both 0; raise one");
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
    bool breaks_budget, evicted;
};

struct search {
    struct decider *decider;
    struct cluster *cluster;
    const struct question *question;
    const struct preemption_options *options;
    struct preemption *out;
    VEC(struct lower_pod) lower;
    bool by_sums;     /* the filters look only at what a node uses, so no pod need really move */
    struct map spent; /* of each budget, on the node in hand */
};

void preemption_release(struct preemption *preemption)
{
    vec_release(preemption->candidates);
    vec_release(preemption->victims);
}

static uint64_t drawn(const struct search *search, enum draw_purpose purpose, uint64_t object)
{
    return draw(search->question->seed, purpose, hash_mix(search->decider->cycle.pod->identity, object),
                search->question->attempt);
}

static int by_importance(const void *left, const void *right)
{
    const struct lower_pod *a = left;
    const struct lower_pod *b = right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    if (a->started != b->started)
        return COMPARE(a->started, b->started);
    return a->tie != b->tie ? COMPARE(a->tie, b->tie) : COMPARE(a->id, b->id);
}

static void list_lower_pods(struct search *search, uint32_t node)
{
    const struct preemption_options *options = search->options;
    search->lower.len = 0;
    EACH (id, search->cluster->residents[node]) {
        const struct pod *pod = &search->cluster->pods.at[*id];
        if (pod->priority >= search->decider->cycle.pod->priority)
            continue;
        vec_push(search->lower,
                 (struct lower_pod){ .id = *id,
                                     .priority = pod->priority,
                                     .shape = pod->shape,
                                     .started = pod->started == NEVER ? options->now : pod->started });
    }
}

static bool spend_budgets(struct search *search, const struct shape *shape)
{
    const struct cluster *cluster = search->cluster;
    bool overdrawn = false;
    for (size_t id = 0; id < catalog_count(cluster->catalog, KIND_BUDGET) && shape->labels->len; id++) {
        const struct object *budget = cluster->objects[KIND_BUDGET][id];
        if (budget && budget->namespace == shape->namespace && budget->budget->selector.len &&
            selector_matches(&budget->budget->selector, shape->labels))
            overdrawn |= map_add(&search->spent, id, 1) > cluster->allowance[id];
    }
    return overdrawn;
}

static verdict judge(const struct search *search, uint32_t node)
{
    if (!search->by_sums)
        cycle_refresh(search->decider);
    return cycle_filter(search->decider, node);
}

static void set_evicted(const struct search *search, struct lower_pod *pod, uint32_t node, bool evicted)
{
    pod->evicted = evicted;
    if (search->by_sums)
        cluster_shift_used(search->cluster, node, pod->shape->spec->requests, evicted ? -1 : 1);
    else if (evicted)
        cluster_try_removing(search->cluster, pod->id);
    else
        cluster_try_adding(search->cluster, pod->id, node);
}

/* Greedy, not minimal: put each pod back, those that a budget protects first, unless the preemptor then
 * fails. */
static void reprieve(struct search *search, uint32_t node)
{
    const index_vec *suspects = search->options->suspects;
    EACH (pod, search->lower)
        pod->tie = (uint64_t)(suspects && index_vec_has(suspects, pod->id)) << 63 |
                   drawn(search, DRAW_VICTIM_TIE, search->cluster->pods.at[pod->id].identity) >> 1;
    vec_sort(search->lower, by_importance);
    map_reset(&search->spent);
    EACH (pod, search->lower)
        pod->breaks_budget = spend_budgets(search, pod->shape);
    for (int protected = 1; protected >= 0; protected --) {
        EACH (pod, search->lower) {
            if (pod->breaks_budget != protected)
                continue;
            set_evicted(search, pod, node, false);
            if (judge(search, node))
                set_evicted(search, pod, node, true);
        }
    }
}

static void add_candidate(struct search *search, uint32_t node)
{
    struct preemption *out = search->out;
    struct candidate candidate = { .node = node, .first_victim = out->victims.len };
    EACH (pod, search->lower) {
        if (!pod->evicted)
            continue;
        candidate.victim_count++;
        candidate.violations += pod->breaks_budget;
        vec_push(out->victims, pod->id);
    }
    if (candidate.victim_count)
        vec_push(out->candidates, candidate);
}

/* Upstream takes the first victim for the most important, even in a list that an extender has written. */
static void price(const struct search *search, struct candidate *candidate)
{
    enum { VIOLATIONS, HIGHEST_PRIORITY, PRIORITY_SUM, VICTIMS, EARLIEST_START };
    candidate->cost[VIOLATIONS] = candidate->violations;
    candidate->cost[VICTIMS] = (int64_t)candidate->victim_count;
    for (size_t i = 0; i < candidate->victim_count; i++) {
        const struct pod *pod =
            &search->cluster->pods.at[search->out->victims.at[candidate->first_victim + i]];
        if (i == 0) {
            candidate->cost[HIGHEST_PRIORITY] = pod->priority;
            candidate->cost[EARLIEST_START] = -(pod->started == NEVER ? search->options->now : pod->started);
        }
        candidate->cost[PRIORITY_SUM] += (int64_t)pod->priority - INT32_MIN;
    }
}

static void count_futile(struct futility *futility, verdict marked, int delta)
{
    if (marked == NO_VICTIMS)
        futility->without_victims += (uint32_t)delta;
    else
        rejections_count(&futility->rejections, marked, delta);
}

static void note_futile(const struct search *search, uint32_t node, verdict marked)
{
    struct futility *futility = &search->decider->diagnosis->futility;
    count_futile(futility, futility->verdicts[node], -1);
    count_futile(futility, futility->verdicts[node] = marked, 1);
}

static void try_node(struct search *search, uint32_t node)
{
    list_lower_pods(search, node);
    if (search->lower.len == 0) {
        note_futile(search, node, NO_VICTIMS);
        return;
    }
    EACH (pod, search->lower)
        set_evicted(search, pod, node, true);
    verdict remaining = judge(search, node);
    note_futile(search, node, remaining);
    if (!remaining) {
        reprieve(search, node);
        add_candidate(search, node);
    }
    EACH (pod, search->lower)
        if (search->by_sums && pod->evicted)
            set_evicted(search, pod, node, false);
    cluster_undo_to(search->cluster, 0);
}

static bool is_resolvable(const struct refusal *refusal, uint32_t node)
{
    return refusal->verdicts[node] && !(refusal->verdicts[node] & UNRESOLVABLE);
}

/* Where no filter looks at other nodes, a node that was hopeless stays so until it changes.  Leaves the nodes
 * that have in `touched`. */
static void forget_changed_nodes(const struct search *search, struct futility *futility)
{
    const struct cluster *cluster = search->cluster;
    if (futility->cursor && !search->decider->has_live_filter) {
        cluster_touched_since(cluster, &futility->cursor, &search->decider->touched);
        EACH (node, search->decider->touched)
            note_futile(search, *node, 0);
        return;
    }
    verdict *verdicts = futility->verdicts ? futility->verdicts : NEW(verdict, cluster->node_slots);
    *futility = (struct futility){ .cursor = cluster->touches,
                                   .verdicts = memset(verdicts, 0, cluster->node_slots * sizeof *verdicts) };
}

static bool changed_node_helps(struct search *search, const struct refusal *refusal)
{
    struct preemption *out = search->out;
    EACH (node, search->decider->touched)
        if (out->candidates.len == 0 && is_resolvable(refusal, *node))
            try_node(search, *node);
    bool helps = out->candidates.len;
    out->candidates.len = out->victims.len = 0;
    return helps;
}

/* Upstream meets the nodes in a map's order, so they are shuffled, but only as far as they are tried. */
static void try_nodes(struct search *search, const struct refusal *refusal, const struct args *args)
{
    struct preemption *out = search->out;
    index_vec *nodes = &search->decider->touched;
    nodes->len = 0;
    for (uint32_t node = 0; node < search->cluster->node_slots; node++)
        if (is_resolvable(refusal, node))
            vec_push(*nodes, node);
    size_t wanted = MAX((size_t)args->least, nodes->len * (size_t)args->percent / 100);
    bool has_harmless = false;
    out->sample = wanted;
    while (nodes->len && (search->options->every_node || !has_harmless || out->candidates.len < wanted)) {
        size_t pick = drawn(search, DRAW_PREEMPTION_ORDER, nodes->len) % nodes->len;
        if (!search->decider->diagnosis->futility.verdicts[nodes->at[pick]])
            try_node(search, nodes->at[pick]);
        vec_swap_out(*nodes, pick);
        has_harmless |= out->candidates.len && vec_last(out->candidates).violations == 0;
    }
    cycle_refresh(search->decider);
}

int candidate_compare(const struct candidate *a, const struct candidate *b)
{
    for (size_t rule = 0; rule < ARRAY_LEN(a->cost); rule++)
        if (a->cost[rule] != b->cost[rule])
            return COMPARE(a->cost[rule], b->cost[rule]);
    return 0;
}

static bool awaits_victims(const struct decider *decider, const struct refusal *refusal)
{
    const struct pod *preemptor = decider->cycle.pod;
    uint32_t node = preemptor->nominated;
    if (node == NONE || !decider->cluster->nodes[node] || (refusal->verdicts[node] & UNRESOLVABLE))
        return false;
    EACH (id, decider->cluster->residents[node]) {
        const struct pod *pod = &decider->cluster->pods.at[*id];
        if (pod->priority < preemptor->priority && pod->terminating && pod->preempted)
            return true;
    }
    return false;
}

static bool may_preempt(const struct decider *decider)
{
    const struct tiers *tiers = decider->config->tiers;
    const struct pod *pod = decider->cycle.pod;
    return !pod->shape->never_preempts &&
           (!tiers || pod->group >= tiers->len || tiers->at[pod->group].preempts);
}

static void find_victims(struct search *search, const struct args *args)
{
    static const struct rejections none = { 0 };
    struct decider *decider = search->decider;
    struct diagnosis *diagnosis = decider->diagnosis;
    struct futility *futility = &diagnosis->futility;
    struct preemption *out = search->out;
    out->result = PREEMPTION_FUTILE;
    if (decider->mode != DECIDE_REFERENCE &&
        !cluster_has_lower(search->cluster, decider->cycle.pod->priority)) {
        out->rejections = &none;
        out->without_victims = diagnosis->refusal.rejections.resolvable;
        return;
    }
    if (!futility->is_current) {
        forget_changed_nodes(search, futility);
        if (!futility->is_complete || changed_node_helps(search, &diagnosis->refusal))
            try_nodes(search, &diagnosis->refusal, args);
        futility->is_complete = futility->is_current = out->candidates.len == 0;
    }
    out->rejections = &futility->rejections;
    out->without_victims = futility->without_victims;
    EACH (index, decider->profile->reviewers)
        if (out->candidates.len)
            decider->call[*index].plugin->review(&decider->call[*index], out);
    /* They were tried in a random order, so the first of equals is a random one. */
    EACH (candidate, out->candidates) {
        price(search, candidate);
        int order = out->chosen ? candidate_compare(candidate, out->chosen) : -1;
        if (order == 0 && search->question->seed == SEED_BY_NAME)
            order = catalog_node_order(search->cluster->catalog, candidate->node, out->chosen->node);
        if (order < 0)
            out->chosen = candidate;
    }
    out->result = out->chosen ? PREEMPTION_FOUND : PREEMPTION_FUTILE;
}

void preempt(struct decider *decider, const struct question *question,
             const struct preemption_options *options, struct preemption *preemption)
{
    const struct configured_plugin *configured =
        profile_plugin(decider->profile, &preemption_plugin, AT_POST_FILTER);
    preemption->chosen = NULL;
    preemption->candidates.len = preemption->victims.len = 0;
    if (!configured || decider->cluster->node_count == 0) {
        preemption->result = PREEMPTION_OFF;
    } else if (!may_preempt(decider)) {
        preemption->result = PREEMPTION_FORBIDDEN;
    } else if (awaits_victims(decider, &decider->diagnosis->refusal)) {
        preemption->result = PREEMPTION_UNDER_WAY;
    } else {
        struct search search = { .decider = decider,
                                 .cluster = decider->cluster,
                                 .question = question,
                                 .options = options,
                                 .out = preemption,
                                 .by_sums = decider->mode == DECIDE_FAST && !decider->has_live_filter &&
                                            !catalog_shares_gpus(decider->cluster->catalog) };
        find_victims(&search, configured->args);
        vec_release(search.lower);
        map_release(&search.spent);
    }
}
