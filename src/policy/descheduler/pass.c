#include "policy/descheduler/pass.h"

#include "base/hash.h"
#include "base/text.h"
#include "policy/descheduler/default_evictor.h"
#include "policy/descheduler/koordinator/migrations.h"

static int nodes_by_name(const void *a, const void *b, void *catalog)
{
    return strcmp(catalog_node_name(catalog, *(const uint32_t *)a),
                  catalog_node_name(catalog, *(const uint32_t *)b));
}

void pass_init(struct pass *pass, const struct descheduler_config *config, struct engine *engine,
               bool reference)
{
    const struct cluster *cluster = engine_truth(engine);
    const struct symbols *symbols = &cluster->catalog->symbols;
    *pass = (struct pass){ .config = config,
                           .engine = engine,
                           .run = engine_run(engine),
                           .cluster = cluster,
                           .reference = reference,
                           .recheck_at = NEVER,
                           .idle_reason = "the run ended before the descheduler's first pass",
                           .unready_taints = { symbols_find(symbols, "node.kubernetes.io/not-ready"),
                                               symbols_find(symbols, "node.kubernetes.io/unreachable") },
                           .other_nodes.rules = FIT_KUBERNETES };
    pod_index_init(&pass->pod_index, engine);
}

static void follow_new_nodes(struct pass *pass)
{
    const struct cluster *cluster = pass->cluster;
    if (pass->by_name.len == cluster->node_slots)
        return;
    for (uint32_t node = (uint32_t)pass->by_name.len; node < cluster->node_slots; node++)
        vec_push(pass->by_name, node);
    vec_sort_with(pass->by_name, nodes_by_name, cluster->catalog);
    pass->position = mem_resize(pass->position, cluster->node_slots, sizeof *pass->position);
}

void pass_release(struct pass *pass)
{
    pod_index_release(&pass->pod_index);
    destinations_release(&pass->other_nodes);
    vec_release(pass->nodes);
    vec_release(pass->by_name);
    map_release(&pass->evicted_from_node);
    map_release(&pass->evicted_from_namespace);
    map_release(&pass->plugin_states);
    map_release(&pass->node_states);
    map_release(&pass->clean);
    map_release(&pass->acted);
    map_release(&pass->idle_reasons);
    free(pass->position);
}

/* A trace does not store node conditions, so a node counts as ready unless it has the not-ready or
 * unreachable taint. */
static bool is_ready(const struct pass *pass, const struct object *node)
{
    EACH (taint, node->node->taints)
        if (taint->key == pass->unready_taints[0] || taint->key == pass->unready_taints[1])
            return false;
    return true;
}

static void list_nodes(const struct pass *pass, const struct selector *selector, index_vec *list)
{
    list->len = 0;
    EACH (id, pass->by_name) {
        const struct object *node = pass->cluster->nodes[*id];
        if (node && is_ready(pass, node) && selector_matches(selector, node->labels))
            vec_push(*list, *id);
    }
}

static void select_profile(struct pass *pass, const struct deschedule_profile *profile,
                           const index_vec *nodes)
{
    pass->profile = profile;
    pass->nodes.len = 0;
    memset(pass->position, 0xff, pass->cluster->node_slots * sizeof *pass->position);
    EACH (node, *nodes) {
        if (selector_matches(&profile->nodes, pass->cluster->nodes[*node]->labels)) {
            pass->position[*node] = (uint32_t)pass->nodes.len;
            vec_push(pass->nodes, *node);
        }
    }
}

void pass_run(struct pass *pass)
{
    index_vec nodes = { 0 };
    follow_new_nodes(pass);
    pod_index_follow_catalog(&pass->pod_index);
    pass->now = engine_now(pass->engine);
    pass->recheck_at = NEVER;
    pass->evicted = 0;
    pass->profile = NULL;
    pass->other_nodes_selector = NULL;
    map_reset(&pass->evicted_from_node);
    map_reset(&pass->evicted_from_namespace);
    map_reset(&pass->idle_reasons);
    list_nodes(pass, &pass->config->nodes, &nodes);
    pass->idle_reason =
        nodes.len > 1 ? NULL : "the descheduler needs at least two ready nodes that it selects";
    for (enum descheduler_point point = 0; point < DESCHEDULER_POINTS && nodes.len > 1; point++) {
        EACH (profile, pass->config->profiles) {
            EACH (strategy, profile->strategies[point]) {
                if (pass->profile != profile)
                    select_profile(pass, profile, &nodes);
                pass->strategy = strategy;
                strategy->plugin->run(pass, strategy->args);
                if (pass->nodes.len == 0)
                    pass_explain(pass, "its profile's nodeSelector matches no ready node");
            }
        }
    }
    vec_release(nodes);
}

void pass_explain(struct pass *pass, const char *reason)
{
    map_set_pointer(&pass->idle_reasons, (uintptr_t)pass->strategy, reason);
}

/* NULL if the plugin evicted a pod. */
static const char *why_idle(const struct pass *pass, const struct strategy *strategy)
{
    bool refused = false;
    EACH (pod, pass->run->pods)
        if (pod->extras->eviction_cause && same(pod->extras->eviction_cause, strategy->name))
            return NULL;
    EACH (refusal, pass->run->refusals)
        refused |= same(refusal->cause, strategy->name);
    if (refused)
        return "every eviction that it considered was refused";
    if (map_get(&pass->acted, (uintptr_t)strategy))
        return "none of its PodMigrationJobs came to an eviction";
    const char *reason =
        pass->idle_reason ? pass->idle_reason : map_pointer(&pass->idle_reasons, (uintptr_t)strategy);
    reason = reason ? reason : strategy->plugin->nothing_to_do;
    return reason ? reason : "it chose no pod";
}

void pass_record_obstacles(struct pass *pass)
{
    EACH (profile, pass->config->profiles) {
        for (enum descheduler_point point = 0; point < DESCHEDULER_POINTS; point++) {
            EACH (strategy, profile->strategies[point]) {
                const char *reason = why_idle(pass, strategy);
                if (reason)
                    vec_push(pass->run->obstacles,
                             (struct run_obstacle){ strategy->name, GOAL_EVICT, NONE, NONE, reason, NULL });
            }
        }
    }
}

enum skip_reason pass_filter(struct pass *pass, const struct pod_info *info)
{
    const struct deschedule_profile *profile = pass->profile;
    enum skip_reason skip_reason = info->leaving ? NOT_A_CANDIDATE : NO_SKIP_REASON;
    if (!skip_reason && profile->migration_filter)
        skip_reason = migrations_filter(pass->migrations, profile->migration_filter, info);
    if (!skip_reason && profile->default_filter)
        skip_reason = default_evictor_filter(profile->default_filter, &pass->pod_index, info, pass->now,
                                             &pass->recheck_at);
    return skip_reason;
}

enum skip_reason pass_prefilter(struct pass *pass, const struct pod_info *info)
{
    const struct migration_rules *rules = pass->profile->migration_filter;
    if (rules && rules->node_fit && !pass_fits_elsewhere(pass, info, &rules->fit_nodes))
        return FITS_NOWHERE;
    const struct default_evictor *evictor = pass->profile->default_filter;
    if (!evictor)
        return NO_SKIP_REASON;
    if (!default_evictor_selects_namespace(evictor, pass->cluster, info->shape->namespace))
        return NOT_A_CANDIDATE;
    const struct selector *nodes = default_evictor_fit_nodes(evictor);
    if (nodes && pass->config->nodes.len)
        nodes = &pass->config->nodes;
    return nodes && !pass_fits_elsewhere(pass, info, nodes) ? FITS_NOWHERE : NO_SKIP_REASON;
}

bool pass_filter_is_fixed(const struct pass *pass)
{
    const struct default_evictor *evictor = pass->profile->default_filter;
    return !pass->profile->migration_filter && (!evictor || default_evictor_filter_is_fixed(evictor));
}

bool pass_prefilter_is_fixed(const struct pass *pass)
{
    const struct migration_rules *rules = pass->profile->migration_filter;
    const struct default_evictor *evictor = pass->profile->default_filter;
    return (!rules || !rules->node_fit) && (!evictor || default_evictor_prefilter_is_fixed(evictor));
}

bool pass_is_dry(const struct pass *pass)
{
    return pass->config->dry_run || (pass->profile->migration && pass->profile->migration->dry_run);
}

bool pass_fits_elsewhere(struct pass *pass, const struct pod_info *info, const struct selector *nodes)
{
    if (pass->other_nodes_selector != nodes) {
        pass->other_nodes_selector = nodes;
        destinations_reset(&pass->other_nodes);
        list_nodes(pass, nodes, &pass->other_nodes.nodes);
    }
    return destinations_take(&pass->other_nodes, pass->cluster, info, pass->reference);
}

bool pass_allows(struct pass *pass, struct pod_info *info, enum skip_reason skip_reason)
{
    if (!skip_reason_is_recorded(skip_reason))
        return skip_reason == NO_SKIP_REASON;
    const char *cause = pass->strategy->name;
    bool known = info->skip_reasons & BIT(skip_reason);
    if (!known || info->refused_by != cause)
        engine_refuse(pass->engine, info->pod, cause, skip_reason_name(skip_reason));
    if (!known && skip_reason_warning(skip_reason))
        notes_add(&pass->run->notes, NOTE_WARNING, 1, pod_index_name(&pass->pod_index, info),
                  skip_reason_warning(skip_reason));
    /* Once a second plugin has skipped the pod, the bits no longer show which plugin each reason was recorded
     * for. */
    info->refused_by = !info->skip_reasons || info->refused_by == cause ? cause : NULL;
    info->skip_reasons |= BIT(skip_reason);
    return false;
}

bool pass_may_evict(struct pass *pass, struct pod_info *info)
{
    return pass_allows(pass, info, pass_filter(pass, info)) &&
           pass_allows(pass, info, pass_prefilter(pass, info));
}

static bool has_reached(int64_t count, int32_t limit)
{
    return limit != UNLIMITED && count >= limit;
}

static enum skip_reason check_limits(const struct pass *pass, const struct pod_info *info)
{
    const struct descheduler_config *config = pass->config;
    if (has_reached(pass->evicted, config->most_in_all))
        return TOTAL_LIMIT;
    if (has_reached(map_get(&pass->evicted_from_node, info->node), config->most_per_node))
        return NODE_LIMIT;
    int64_t from_namespace = map_get(&pass->evicted_from_namespace, info->shape->namespace);
    return has_reached(from_namespace, config->most_per_namespace) ? NAMESPACE_LIMIT : NO_SKIP_REASON;
}

static bool evict_or_migrate(struct pass *pass, struct pod_info *info)
{
    const struct migration_rules *rules = pass->profile->migration;
    if (pass_is_dry(pass)) {
        pass_allows(pass, info, DRY_RUN);
        return true;
    }
    if (rules)
        return pass_allows(
            pass, info,
            migrations_submit(pass->migrations, rules, info, pass->strategy->name, &pass->recheck_at));
    struct eviction eviction = pass->config->eviction;
    eviction.cause = pass->strategy->name;
    return engine_evict(pass->engine, info->pod, &eviction);
}

enum evict_result pass_evict(struct pass *pass, struct pod_info *info)
{
    enum skip_reason limit = info->leaving ? NOT_A_CANDIDATE : check_limits(pass, info);
    if (pass_allows(pass, info, limit) && evict_or_migrate(pass, info)) {
        pass->evicted++;
        map_set(&pass->acted, (uintptr_t)pass->strategy, 1);
        map_add(&pass->evicted_from_node, info->node, 1);
        map_add(&pass->evicted_from_namespace, info->shape->namespace, 1);
        return EVICTED;
    }
    /* Koordinator does not tell a plugin which limit refused the eviction, so the plugin carries on. */
    if (pass->profile->migration || (limit != TOTAL_LIMIT && limit != NODE_LIMIT))
        return NOT_EVICTED;
    return limit == TOTAL_LIMIT ? TOTAL_LIMIT_REACHED : NODE_LIMIT_REACHED;
}

bool pass_evict_each(struct pass *pass, const pod_info_list *list)
{
    EACH (info, *list)
        if (pass_evict(pass, *info) == TOTAL_LIMIT_REACHED)
            return false;
    return true;
}

struct node_order {
    const uint32_t *position;
    int (*within)(const void *, const void *);
};

static int pods_by_node(const void *left, const void *right, void *context)
{
    const struct node_order *order = context;
    uint32_t a = order->position[(*(struct pod_info *const *)left)->node];
    uint32_t b = order->position[(*(struct pod_info *const *)right)->node];
    return a != b ? COMPARE(a, b) : order->within(left, right);
}

void pass_sort_by_node(const struct pass *pass, pod_info_list *list, int (*order)(const void *, const void *))
{
    vec_sort_with(*list, pods_by_node, &(struct node_order){ pass->position, order });
}

static uint64_t clean_key(const struct pass *pass, uint64_t subject)
{
    return hash_mix((uintptr_t)pass->strategy, subject);
}

void pass_mark_clean(struct pass *pass, uint64_t subject)
{
    if (!pass->reference)
        map_set(&pass->clean, clean_key(pass, subject), (int64_t)pass->pod_index.revision);
}

bool pass_is_clean(const struct pass *pass, uint64_t subject, uint64_t revision)
{
    return (uint64_t)map_get(&pass->clean, clean_key(pass, subject)) >=
           MAX(revision, pass->pod_index.nodes_revision);
}
