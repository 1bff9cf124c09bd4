#include "policy/descheduler/pass.h"

#include "base/hash.h"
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
                           .position = NEW(uint32_t, cluster->node_slots),
                           .recheck_at = NEVER,
                           .unready_taints = { symbols_find(symbols, "node.kubernetes.io/not-ready"),
                                               symbols_find(symbols, "node.kubernetes.io/unreachable") },
                           .other_nodes.rules = FIT_KUBERNETES };
    roster_init(&pass->roster, engine);
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        vec_push(pass->by_name, node);
    vec_sort_with(pass->by_name, nodes_by_name, cluster->catalog);
}

void pass_release(struct pass *pass)
{
    roster_release(&pass->roster);
    destinations_release(&pass->other_nodes);
    vec_release(pass->nodes);
    vec_release(pass->by_name);
    map_release(&pass->evicted_from_node);
    map_release(&pass->evicted_from_namespace);
    map_release(&pass->plugin_states);
    map_release(&pass->clean);
    free(pass->position);
}

/* A trace keeps no conditions, so a node is ready unless it has the taint that follows from one. */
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

static void take_up(struct pass *pass, const struct deschedule_profile *profile, const index_vec *nodes)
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
    pass->now = engine_now(pass->engine);
    pass->recheck_at = NEVER;
    pass->evicted = 0;
    pass->profile = NULL;
    pass->other_nodes_selector = NULL;
    map_reset(&pass->evicted_from_node);
    map_reset(&pass->evicted_from_namespace);
    list_nodes(pass, &pass->config->nodes, &nodes);
    for (enum round round = 0; round < ROUNDS && nodes.len > 1; round++) {
        EACH (profile, pass->config->profiles) {
            EACH (strategy, profile->strategies[round]) {
                if (pass->profile != profile)
                    take_up(pass, profile, &nodes);
                pass->strategy = strategy;
                strategy->plugin->run(pass, strategy->args);
            }
        }
    }
    vec_release(nodes);
}

enum objection pass_filter(struct pass *pass, const struct resident *resident)
{
    const struct deschedule_profile *profile = pass->profile;
    enum objection objection = resident->leaving ? NOT_A_CANDIDATE : NO_OBJECTION;
    if (!objection && profile->migration_filter)
        objection = migrations_filter(pass->migrations, profile->migration_filter, resident);
    if (!objection && profile->default_filter)
        objection = default_evictor_filter(profile->default_filter, pass, resident);
    return objection;
}

enum objection pass_prefilter(struct pass *pass, const struct resident *resident)
{
    const struct migration_rules *rules = pass->profile->migration_filter;
    if (rules && rules->node_fit && !pass_fits_elsewhere(pass, resident, &rules->fit_nodes))
        return FITS_NOWHERE;
    const struct default_evictor *evictor = pass->profile->default_filter;
    return evictor ? default_evictor_prefilter(evictor, pass, resident) : NO_OBJECTION;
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

bool pass_fits_elsewhere(struct pass *pass, const struct resident *resident, const struct selector *nodes)
{
    if (pass->other_nodes_selector != nodes) {
        pass->other_nodes_selector = nodes;
        destinations_reset(&pass->other_nodes);
        list_nodes(pass, nodes, &pass->other_nodes.nodes);
    }
    return destinations_take(&pass->other_nodes, pass->cluster, resident, pass->reference);
}

bool pass_allows(struct pass *pass, struct resident *resident, enum objection objection)
{
    if (objection <= NOT_A_CANDIDATE)
        return objection == NO_OBJECTION;
    const char *cause = pass->strategy->name;
    bool known = resident->objections & BIT(objection);
    if (!known || resident->refused_by != cause)
        engine_refuse(pass->engine, resident->pod, cause, objection_name(objection));
    if (!known && objection_warning(objection))
        notes_add(&pass->run->notes, NOTE_WARNING, 1, roster_name(&pass->roster, resident),
                  objection_warning(objection));
    /* With a second cause, the bits no longer say which of them each objection was recorded for. */
    resident->refused_by = !resident->objections || resident->refused_by == cause ? cause : NULL;
    resident->objections |= BIT(objection);
    return false;
}

bool pass_may_evict(struct pass *pass, struct resident *resident)
{
    return pass_allows(pass, resident, pass_filter(pass, resident)) &&
           pass_allows(pass, resident, pass_prefilter(pass, resident));
}

static bool has_reached(int64_t count, int32_t limit)
{
    return limit != UNLIMITED && count >= limit;
}

static enum objection check_limits(const struct pass *pass, const struct resident *resident)
{
    const struct descheduler_config *config = pass->config;
    if (has_reached(pass->evicted, config->most_in_all))
        return TOTAL_LIMIT;
    if (has_reached(map_get(&pass->evicted_from_node, resident->node), config->most_per_node))
        return NODE_LIMIT;
    int64_t from_namespace = map_get(&pass->evicted_from_namespace, resident->shape->namespace);
    return has_reached(from_namespace, config->most_per_namespace) ? NAMESPACE_LIMIT : NO_OBJECTION;
}

static bool hand_over(struct pass *pass, struct resident *resident)
{
    const struct migration_rules *rules = pass->profile->migration;
    if (pass_is_dry(pass)) {
        pass_allows(pass, resident, DRY_RUN);
        return true;
    }
    if (rules)
        return pass_allows(
            pass, resident,
            migrations_submit(pass->migrations, rules, resident, pass->strategy->name, &pass->recheck_at));
    struct eviction eviction = pass->config->eviction;
    eviction.cause = pass->strategy->name;
    return engine_evict(pass->engine, resident->pod, &eviction);
}

enum answer pass_evict(struct pass *pass, struct resident *resident)
{
    enum objection limit = resident->leaving ? NOT_A_CANDIDATE : check_limits(pass, resident);
    if (pass_allows(pass, resident, limit) && hand_over(pass, resident)) {
        pass->evicted++;
        map_add(&pass->evicted_from_node, resident->node, 1);
        map_add(&pass->evicted_from_namespace, resident->shape->namespace, 1);
        return EVICTED;
    }
    /* Koordinator tells a plugin only that it was refused. */
    if (pass->profile->migration || (limit != TOTAL_LIMIT && limit != NODE_LIMIT))
        return SPARED;
    return limit == TOTAL_LIMIT ? PASS_IS_DONE : NODE_IS_DONE;
}

bool pass_evict_each(struct pass *pass, const resident_list *list)
{
    EACH (resident, *list)
        if (pass_evict(pass, *resident) == PASS_IS_DONE)
            return false;
    return true;
}

struct node_order {
    const uint32_t *position;
    int (*within)(const void *, const void *);
};

static int residents_by_node(const void *left, const void *right, void *context)
{
    const struct node_order *order = context;
    uint32_t a = order->position[(*(struct resident *const *)left)->node];
    uint32_t b = order->position[(*(struct resident *const *)right)->node];
    return a != b ? COMPARE(a, b) : order->within(left, right);
}

void pass_sort_by_node(const struct pass *pass, resident_list *list, int (*order)(const void *, const void *))
{
    vec_sort_with(*list, residents_by_node, &(struct node_order){ pass->position, order });
}

static uint64_t clean_key(const struct pass *pass, uint64_t subject)
{
    return hash_mix((uintptr_t)pass->strategy, subject);
}

void pass_mark_clean(struct pass *pass, uint64_t subject)
{
    if (!pass->reference)
        map_set(&pass->clean, clean_key(pass, subject), (int64_t)pass->roster.touches);
}

bool pass_is_clean(const struct pass *pass, uint64_t subject, uint64_t touch)
{
    return (uint64_t)map_get(&pass->clean, clean_key(pass, subject)) >= MAX(touch, pass->roster.nodes_touch);
}
