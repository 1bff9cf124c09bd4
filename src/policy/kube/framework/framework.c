/* framework.c - the scheduling cycle: pre-filter, try the nominated node, scan a sample, score and choose */
#include "base/hash.h"
#include "policy/kube/framework/framework_internal.h"

enum { SMALLEST_SAMPLE = 100 };

static void allocate_by_node(struct framework *framework)
{
    vec_reserve(framework->feasible, framework->node_snapshot.capacity + BLOCK);
    vec_extend(framework->totals, framework->node_snapshot.capacity + BLOCK);
    vec_reserve(framework->raw, framework->node_snapshot.capacity);
    plugin_caches_init(framework);
    diagnoses_init(framework);
}

/* The caches are sized by the number of nodes, so they are rebuilt when the cluster outgrows them. */
static void follow_nodes(struct framework *framework)
{
    if (framework->cluster->node_slots >= framework->node_snapshot.capacity) {
        node_snapshot_grow(&framework->node_snapshot);
        plugin_caches_release(framework);
        diagnoses_release(framework);
        allocate_by_node(framework);
    }
    node_snapshot_follow(&framework->node_snapshot);
}

struct framework *framework_create(const struct kube_config *config, struct cluster *cluster,
                                   enum framework_mode mode)
{
    struct framework *framework = NEW(struct framework, 1);
    framework->config = config;
    framework->cluster = framework->cycle.cluster = cluster;
    framework->mode = mode;
    framework->cycle.release = config->release;
    framework->cycle.reference = mode == DECIDE_REFERENCE;
    framework->calls = mem_alloc(config->profile_count, sizeof *framework->calls);
    framework->own_plugins = NEW(uint64_t, config->profile_count);
    for (size_t profile = 0; profile < config->profile_count; profile++) {
        for (size_t index = 0; index < config->profiles[profile].plugin_count; index++) {
            const struct configured_plugin *configured = &config->profiles[profile].plugins[index];
            struct call *call = &framework->calls[profile][index];
            *call = (struct call){ configured->plugin, &framework->cycle, configured->args,
                                   NEW(char, configured->plugin->state_size) };
            if (configured->plugin->checks_resources ||
                builtin_plugin(configured->plugin->name) == configured->plugin)
                framework->own_plugins[profile] |= BIT(index);
            if (configured->plugin->follow && configured->points)
                vec_push(framework->snapshot_calls, call);
        }
    }
    node_snapshot_init(&framework->node_snapshot, cluster);
    node_snapshot_score_sidecars(&framework->node_snapshot,
                                 release_has(config->release, FEATURE_SIDECARS_IN_NODE_SCORE));
    allocate_by_node(framework);
    return framework;
}

void framework_destroy(struct framework *framework)
{
    if (!framework)
        return;
    for (size_t profile = 0; profile < framework->config->profile_count; profile++) {
        for (struct call *call = framework->calls[profile];
             call < framework->calls[profile] + framework->config->profiles[profile].plugin_count; call++) {
            if (call->plugin->release)
                call->plugin->release(call->state);
            free(call->state);
        }
    }
    for (size_t plugin = 0; plugin < MOST_PLUGINS; plugin++)
        vec_release(framework->detail[plugin]);
    plugin_caches_release(framework);
    diagnoses_release(framework);
    victim_costs_release(framework);
    vec_release(framework->spare_nodes.overcommitted);
    vec_release(framework->spare_nodes.with_spare);
    node_snapshot_release(&framework->node_snapshot);
    vec_release(framework->snapshot_calls);
    vec_release(framework->cycle.named);
    vec_release(framework->feasible);
    vec_release(framework->totals);
    vec_release(framework->raw);
    vec_release(framework->touched);
    vec_release(framework->filtered);
    vec_release(framework->name_hashes);
    vec_release(framework->daemon_room.taken);
    vec_release(framework->daemon_room.sums);
    vec_release(framework->daemon_room.touched);
    free(framework->own_plugins);
    free(framework->calls);
    free(framework);
}

void framework_report_to(struct framework *framework, struct run *run)
{
    framework->cycle.run = run;
    framework_explain_for(framework, run);
}

void framework_set_version(struct framework *framework, kube_version version)
{
    if (version == framework->cycle.release.version)
        return;
    framework->cycle.release = release_of(version);
    node_snapshot_score_sidecars(&framework->node_snapshot,
                                 release_has(framework->cycle.release, FEATURE_SIDECARS_IN_NODE_SCORE));
}

struct kube_release framework_release(const struct framework *framework)
{
    return framework->cycle.release;
}

void framework_set_mode(struct framework *framework, enum framework_mode mode)
{
    assert(framework->mode != DECIDE_REFERENCE && mode != DECIDE_REFERENCE);
    framework->mode = mode;
}

void framework_set_dry_run(struct framework *framework, bool dry_run)
{
    framework->cycle.dry_run = dry_run;
}

usec framework_delay(const struct framework *framework)
{
    return framework->cycle.filter_time + framework->cycle.score_time;
}

size_t framework_sample_size(const struct profile *profile, int32_t sample_percent, size_t nodes)
{
    int64_t percent = sample_percent < 0 ? profile->sample_percent : sample_percent;
    if (profile->order[AT_SCORE].len == 0 && profile->filter_extenders.len == 0)
        return 1;
    if (percent == 0)
        percent = MAX(5, 50 - (int64_t)nodes / 125);
    return MIN(nodes, MAX(SMALLEST_SAMPLE, nodes * (size_t)percent / 100));
}

/* The scan stops when it finds one more feasible node than is wanted.  The next scan starts at that node. */
static size_t plain_scan(struct framework *framework, const index_vec *nodes, size_t start, size_t wanted)
{
    for (size_t examined = 0; examined < nodes->len; examined++) {
        uint32_t node = nodes->at[(start + examined) % nodes->len];
        if (cycle_filter(framework, node))
            continue;
        if (framework->feasible.len == wanted)
            return examined;
        vec_push(framework->feasible, node);
    }
    return nodes->len;
}

static const index_vec *candidates(struct framework *framework, const index_vec *within)
{
    index_vec *named = &framework->cycle.named;
    if (!framework->cycle.outside)
        return within ? within : &framework->node_snapshot.order;
    for (size_t i = named->len; i-- > 0;)
        if (!framework->cluster->nodes[named->at[i]] || (within && !index_vec_has(within, named->at[i])))
            vec_swap_out(*named, i);
    return named;
}

/* Fill `feasible` with up to `wanted` nodes, and return how many were examined. */
static size_t scan(struct framework *framework, const index_vec *nodes, size_t start, size_t wanted,
                   bool only_best)
{
    if (nodes != &framework->node_snapshot.order || framework->mode != DECIDE_FAST ||
        !framework->node_snapshot.exact)
        return plain_scan(framework, nodes, start, wanted);
    return diagnose_if_cheap(framework) ? nodes->len
                                        : plugin_cache_scan(framework, start % nodes->len, wanted, only_best);
}

/* Return false if there is nothing to scan. */
static bool open_cycle(struct framework *framework, uint32_t pod, uint32_t profile)
{
    cycle_begin(framework, pod, profile);
    follow_nodes(framework);
    cycle_pre_filter(framework);
    framework->feasible.len = framework->filtered.len = 0;
    framework->rules_cache = NULL;
    framework->has_only_best = false;
    return !framework->cycle.refusal && framework->cluster->node_count;
}

static void search(struct framework *framework, const struct question *question, struct decision *decision)
{
    uint32_t nominated = framework->cycle.pod->nominated;
    bool has_nomination = nominated != NONE && framework->cluster->nodes[nominated] &&
                          (!question->within || index_vec_has(question->within, nominated));
    if (has_nomination && !cycle_filter(framework, nominated)) {
        vec_push(framework->feasible, nominated);
        cycle_run_extender_filters(framework);
        if (framework->feasible.len)
            return;
        framework->filtered.len = 0;
    }
    size_t all = framework->cluster->node_count;
    const index_vec *nodes = candidates(framework, question->within);
    size_t examined = scan(framework, nodes, question->scan_start,
                           framework_sample_size(framework->profile, question->sample_percent, nodes->len),
                           question->only_best && !cycle_breaks_ties_by_position(framework));
    /* The refused nominated node counts as examined, even if it lies outside the scanned range. */
    if (has_nomination && !framework->cycle.outside)
        examined += (framework->node_snapshot.position[nominated] + all - question->scan_start % all) % all >=
                    examined;
    decision->next_start = (uint32_t)((question->scan_start + examined) % all);
    if (nodes->len && nodes->len < all &&
        release_has(framework->cycle.release, FEATURE_SCAN_WRAPS_AT_NAMED_NODES))
        decision->next_start = (uint32_t)((question->scan_start + examined + all - nodes->len) % nodes->len);
    cycle_run_extender_filters(framework);
}

void framework_snapshot(struct framework *framework)
{
    EACH (call, framework->snapshot_calls)
        (*call)->plugin->follow(*call);
    follow_nodes(framework);
}

static uint32_t best_by_name(const struct catalog *catalog, const struct decision *decision, uint32_t except)
{
    uint32_t best = NONE;
    int32_t highest = INT32_MIN;
    for (size_t i = 0; i < decision->feasible_count; i++) {
        uint32_t node = decision->feasible[i];
        int32_t total = decision->totals[i];
        if (node != except &&
            (total > highest || (total == highest && catalog_node_order(catalog, node, best) < 0))) {
            best = node;
            highest = total;
        }
    }
    return best;
}

void decide(struct framework *framework, const struct question *question, bool score_lone_node,
            struct decision *decision)
{
    *decision = (struct decision){ .node = NONE, .runner_up = NONE, .next_start = question->scan_start };
    framework_snapshot(framework);
    if (open_cycle(framework, question->pod, question->profile))
        search(framework, question, decision);
    decision->feasible = framework->feasible.at;
    decision->feasible_count = framework->feasible.len;
    if (decision->feasible_count == 0) {
        decision->refusal = question->within ? NULL : diagnose(framework);
    } else if (decision->feasible_count == 1 && !score_lone_node) {
        decision->node = decision->feasible[0];
    } else {
        cycle_score(framework, decision);
        cycle_choose(framework, question, decision);
        if (question->seed == SEED_BY_NAME) {
            decision->node = best_by_name(framework->cluster->catalog, decision, NONE);
            decision->runner_up = best_by_name(framework->cluster->catalog, decision, decision->node);
        }
    }
    if (decision->node != NONE && requests_share_gpu(framework->cycle.shape->spec->requests))
        decision->gpu = cycle_choose_gpu(framework, decision->node);
}

/* An extender may refuse any node, so it is sent every feasible node. */
static void find_room(struct framework *framework)
{
    scan(framework, candidates(framework, NULL), 0,
         framework->profile->filter_extenders.len ? framework->cluster->node_count : 1, false);
    cycle_run_extender_filters(framework);
}

const struct refusal *framework_examine(struct framework *framework, uint32_t pod, uint32_t profile)
{
    if (open_cycle(framework, pod, profile) && framework->profile->filter_extenders.len)
        find_room(framework);
    return diagnose(framework);
}

const struct refusal *framework_probe(struct framework *framework, uint32_t pod, uint32_t profile,
                                      uint32_t *room)
{
    if (open_cycle(framework, pod, profile))
        find_room(framework);
    *room = framework->feasible.len ? framework->feasible.at[0] : NONE;
    return framework->feasible.len ? NULL : diagnose(framework);
}

/* The pod's CPU and memory, if a node that lacks either is sure to be refused; otherwise no amounts. */
static amounts basic_needs(const struct framework *framework)
{
    amounts needs = framework->cycle.shape->spec->requests->needs;
    size_t basic = 0;
    while (basic < needs.len && needs.at[basic].resource <= RESOURCE_MEMORY)
        basic++;
    EACH (index, framework->filters)
        if (framework->call[*index].plugin == &resources_fit_plugin && framework->mode == DECIDE_FAST)
            return (amounts){ needs.at, basic };
    return (amounts){ 0 };
}

static bool has_room_for(const struct cluster *cluster, amounts needs, uint32_t node)
{
    EACH (need, needs)
        if (need->value > cluster_spare(cluster, need->resource, node))
            return false;
    return true;
}

uint32_t framework_first_fit(struct framework *framework, uint32_t pod, uint32_t profile,
                             const index_vec *nodes, size_t from)
{
    const struct cluster *cluster = framework->cluster;
    cycle_begin(framework, pod, profile);
    cycle_pre_filter(framework);
    /* The first nodes fill up, and a comparison passes over them much faster than the filters do. */
    amounts needs = basic_needs(framework);
    for (size_t position = from; position < nodes->len && !framework->cycle.refusal; position++) {
        uint32_t node = nodes->at[position];
        if (cluster->nodes[node] && has_room_for(cluster, needs, node) && !cycle_filter(framework, node))
            return (uint32_t)position;
    }
    return NONE;
}

void framework_set_scheduler(struct framework *framework, struct kube_scheduler *scheduler)
{
    framework->cycle.scheduler = scheduler;
}

const struct call *framework_call(struct framework *framework, uint32_t pod, uint32_t profile, size_t plugin)
{
    if (pod != NONE)
        cycle_begin(framework, pod, profile);
    return &framework->calls[profile][plugin];
}

bool framework_used_other_nodes(const struct framework *framework)
{
    return framework->has_cluster_wide_filter || framework->profile->filter_extenders.len;
}

void framework_describe(struct framework *framework, filter_status marked, struct text *out)
{
    const struct call *call = &framework->call[filter_status_plugin(marked)];
    const char *separator = "";
    EACH_BIT (reason, filter_status_reasons(marked)) {
        text_format(out, "%s%s", separator,
                    call->plugin->reasons
                        ? release_wording(framework->cycle.release, call->plugin->reasons[reason])
                        : "");
        if (call->plugin->describe)
            call->plugin->describe(call, (unsigned)reason, out);
        separator = ", ";
    }
}
