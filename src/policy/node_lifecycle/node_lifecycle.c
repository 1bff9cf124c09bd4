/* node_lifecycle.c - what the node lifecycle controller and the cloud do about the nodes that --lose silences
 *
 * After a grace period, the controller taints a silent node as unreachable with the effect NoSchedule.  The
 * effect NoExecute, which evicts the pods, follows at a limited rate in each zone.  The Node stays until it
 * returns, or the cloud deletes it. */
#include "policy/node_lifecycle/node_lifecycle.h"
#include "base/hash.h"
#include "base/text.h"
#include "engine/actions.h"
#include "policy/component/component.h"

/* The controller checks heartbeats every 5 s, so on average it notices half that time late. */
#define MEAN_DETECTION_LAG (5 * SECOND / 2)

/* Upstream's defaults. */
#define FORMER_GRACE_PERIOD (40 * SECOND)
#define SECONDARY_EVICTION_RATE 0.01
enum { LARGE_ZONE = 50, FEWEST_UNHEALTHY = 3 };

/* clang-format off */
static const struct setting_type grace_setting = { "nodes.monitorGracePeriod", SETTING_DURATION, 50 * SECOND, 0, LONGEST,
    "how long a node may be silent before it is tainted as unreachable" };
static const struct setting_type rate_setting = { "nodes.evictionRate", SETTING_NUMBER, 0.1, 0, 1e6,
    "how many unreachable nodes in one zone start to evict their pods in a second" };
static const struct setting_type threshold_setting = { "nodes.unhealthyZoneThreshold", SETTING_NUMBER, 0.55, 0, 1,
    "the share of a zone's nodes that, if they are not ready, slows or stops evictions there" };
static const struct setting_type delete_setting = { "nodes.deleteAfter", SETTING_DURATION, 0, 0, LONGEST,
    "if set, the cloud deletes a lost node this long after its loss" };
static const struct setting_type return_setting = { "nodes.returnAfter", SETTING_DURATION, 0, 0, LONGEST,
    "if set, a lost node returns this long after its loss" };
/* clang-format on */

enum node_stage { NODE_SPEAKS, NODE_SILENT, NODE_UNREACHABLE, NODE_EVICTING };

struct outage_state {
    const struct outage *plan;
    index_vec nodes;
    bool is_ongoing;
};

struct node_lifecycle {
    struct controller base;
    struct engine *engine;
    const struct settings *settings;
    VEC(struct outage_state) outages;
    struct map stages;      /* enum node_stage, by node */
    index_vec queue;        /* the nodes at NODE_UNREACHABLE, the earliest first */
    struct map ever_lost;   /* the nodes that --lose has silenced so far */
    struct map last_taints; /* by zone: when a node last reached NODE_EVICTING, plus 1 */
};

static struct node_lifecycle *lifecycle_of(struct controller *self)
{
    return (struct node_lifecycle *)self;
}

static json_t *taints_for(json_t *old, enum node_stage stage)
{
    json_t *taints = json_array();
    for (size_t i = 0; i < json_array_size(old); i++) {
        const char *key = json_string_value(json_object_get(json_array_get(old, i), "key"));
        if (!key || !same(key, UNREACHABLE_TAINT))
            json_array_append(taints, json_array_get(old, i));
    }
    if (stage == NODE_UNREACHABLE || stage == NODE_EVICTING)
        json_array_append_new(taints, json_pack("{ssss}", "key", UNREACHABLE_TAINT, "effect", "NoSchedule"));
    if (stage == NODE_EVICTING)
        json_array_append_new(taints, json_pack("{ssss}", "key", UNREACHABLE_TAINT, "effect", "NoExecute"));
    return taints;
}

/* The taints go into the node's JSON, because `explain` rebuilds nodes from that. */
static void set_stage(struct node_lifecycle *lifecycle, uint32_t id, enum node_stage stage)
{
    struct run *run = engine_run(lifecycle->engine);
    const struct object *node = engine_truth(lifecycle->engine)->nodes[id];
    struct decoder decoder;
    struct error err;
    decoder_init(&decoder, run_edit_catalog(run), &err);
    json_t *body = json_loads(catalog_text(run->catalog, node->body), 0, NULL);
    json_t *spec = member_or_create(body, "spec", json_object);
    json_object_set_new(spec, "taints", taints_for(json_object_get(spec, "taints"), stage));
    const struct object *next = decode_object(&decoder, KIND_NODE, (struct object_name){ 0, node->name },
                                              node->labels->text, decode_intern(&decoder, body));
    decoder_release(&decoder);
    if (next->node->unschedulable != node->node->unschedulable)
        next = node_with_cordon(&run->arena, next, run->catalog->cordon_key, node->node->unschedulable);
    map_set(&lifecycle->stages, id, stage);
    engine_put_object(lifecycle->engine, next);
}

static uint64_t zone_of(const struct catalog *catalog, const struct object *node)
{
    return key_pair(
        labels_get(node->labels, symbols_find(&catalog->symbols, "topology.kubernetes.io/region")),
        labels_get(node->labels, catalog->zone_key));
}

/* By zone. */
struct zone_health {
    struct map nodes, unhealthy;
    bool has_ready_node; /* in any zone */
};

static struct zone_health health_of(const struct cluster *cluster)
{
    const struct symbols *symbols = &cluster->catalog->symbols;
    sym unreachable = symbols_find(symbols, UNREACHABLE_TAINT);
    sym not_ready = symbols_find(symbols, NOT_READY_TAINT);
    struct zone_health health = { 0 };
    for (uint32_t id = 0; id < cluster->node_slots; id++) {
        const struct object *node = cluster->nodes[id];
        if (!node)
            continue;
        bool is_down = node_has_taint(node, unreachable) || node_has_taint(node, not_ready);
        map_add(&health.nodes, zone_of(cluster->catalog, node), 1);
        map_add(&health.unhealthy, zone_of(cluster->catalog, node), is_down);
        health.has_ready_node |= !is_down;
    }
    return health;
}

/* The controller suspects the network if most of a zone is down, but not all of it, or if the whole cluster
 * is. */
static double eviction_rate(const struct node_lifecycle *lifecycle, const struct zone_health *health,
                            uint64_t zone)
{
    int64_t nodes = map_get(&health->nodes, zone);
    int64_t unhealthy = map_get(&health->unhealthy, zone);
    if (!health->has_ready_node)
        return 0;
    if (unhealthy < nodes && unhealthy >= FEWEST_UNHEALTHY &&
        (double)unhealthy / (double)nodes >= own_value(lifecycle->settings, &threshold_setting))
        return nodes > LARGE_ZONE ? SECONDARY_EVICTION_RATE : 0;
    return own_value(lifecycle->settings, &rate_setting);
}

static void wake(struct controller *self)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    const struct cluster *cluster = engine_truth(lifecycle->engine);
    struct zone_health health = health_of(cluster);
    usec now = engine_now(lifecycle->engine);
    usec next = NEVER;
    size_t kept = 0;
    EACH (node, lifecycle->queue) {
        if (map_get(&lifecycle->stages, *node) != NODE_UNREACHABLE)
            continue;
        uint64_t zone = zone_of(cluster->catalog, cluster->nodes[*node]);
        double rate = eviction_rate(lifecycle, &health, zone);
        usec last = map_get(&lifecycle->last_taints, zone);
        usec due = rate <= 0 ? NEVER
                   : last    ? last - 1 + (usec)MIN((double)SECOND / rate, (double)LONGEST)
                             : now;
        if (due <= now) {
            map_set(&lifecycle->last_taints, zone, now + 1);
            set_stage(lifecycle, *node, NODE_EVICTING);
        } else {
            lifecycle->queue.at[kept++] = *node;
            next = MIN(next, due);
        }
    }
    lifecycle->queue.len = kept;
    self->wake_at = next;
    map_release(&health.nodes);
    map_release(&health.unhealthy);
}

static bool has_work(struct controller *self)
{
    return self->wake_at != NEVER;
}

static void observe(struct controller *self, const struct change *change)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    if (!change_node(change))
        return;
    if (change->type == CHANGE_DROP)
        map_set(&lifecycle->stages, change->object->id, NODE_SPEAKS);
    if (lifecycle->queue.len)
        self->wake_at = engine_now(lifecycle->engine);
}

static void mark_unreachable(struct controller *self, uint32_t outage)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    EACH (node, lifecycle->outages.at[outage].nodes) {
        if (map_get(&lifecycle->stages, *node) == NODE_SILENT) {
            vec_push(lifecycle->queue, *node);
            set_stage(lifecycle, *node, NODE_UNREACHABLE);
        }
    }
}

static void delete_nodes(struct controller *self, uint32_t outage)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    EACH (node, lifecycle->outages.at[outage].nodes) {
        if (map_get(&lifecycle->stages, *node) == NODE_SPEAKS)
            continue;
        vec_push(engine_run(lifecycle->engine)->node_removals,
                 (struct run_node_removal){ *node, REMOVED_AS_LOST, engine_now(lifecycle->engine) });
        engine_drop_object(lifecycle->engine, KIND_NODE, *node);
    }
}

static void end_outage(struct controller *self, uint32_t outage)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    lifecycle->outages.at[outage].is_ongoing = false;
    EACH (node, lifecycle->outages.at[outage].nodes) {
        enum node_stage stage = (enum node_stage)map_get(&lifecycle->stages, *node);
        if (stage == NODE_SILENT)
            engine_silence_node(lifecycle->engine, *node, false);
        if (stage != NODE_SPEAKS)
            set_stage(lifecycle, *node, NODE_SPEAKS);
    }
}

static int by_name(const void *left, const void *right, void *catalog)
{
    return catalog_node_order(catalog, *(const uint32_t *)left, *(const uint32_t *)right);
}

/* The outage's own nodes and the others in its domain, in order of name, unless they are unreachable. */
static index_vec nodes_hit(const struct node_lifecycle *lifecycle, const struct outage *outage)
{
    const struct cluster *cluster = engine_truth(lifecycle->engine);
    sym unreachable = symbols_find(&cluster->catalog->symbols, UNREACHABLE_TAINT);
    bool has_domain = outage->domain.patterns || !outage->domain.labels.matches_nothing;
    struct map own = { 0 };
    index_vec nodes = { 0 };
    EACH (id, outage->nodes) {
        map_set(&own, *id, 1);
        if (cluster->nodes[*id] && !node_has_taint(cluster->nodes[*id], unreachable))
            vec_push(nodes, *id);
    }
    for (uint32_t id = 0; has_domain && id < cluster->node_slots; id++)
        if (cluster->nodes[id] && !map_get(&own, id) && !node_has_taint(cluster->nodes[id], unreachable) &&
            node_query_matches(cluster->catalog, &outage->domain, cluster->nodes[id]))
            vec_push(nodes, id);
    vec_sort_with(nodes, by_name, cluster->catalog);
    map_release(&own);
    return nodes;
}

static usec if_set(const struct node_lifecycle *lifecycle, const struct setting_type *setting)
{
    return own_origin(lifecycle->settings, setting) == FROM_DEFAULT
               ? NEVER
               : engine_now(lifecycle->engine) + own_duration(lifecycle->settings, setting);
}

static usec grace_period(const struct settings *settings)
{
    bool is_former = own_origin(settings, &grace_setting) == FROM_DEFAULT &&
                     !release_has(settings_release(settings), FEATURE_LONGER_NODE_GRACE);
    return is_former ? FORMER_GRACE_PERIOD : own_duration(settings, &grace_setting);
}

static void begin_outage(struct controller *self, uint32_t index)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    struct engine *engine = lifecycle->engine;
    const struct outage *outage = lifecycle->outages.at[index].plan;
    lifecycle->outages.at[index] = (struct outage_state){ outage, nodes_hit(lifecycle, outage), true };
    EACH (node, lifecycle->outages.at[index].nodes) {
        engine_silence_node(engine, *node, true);
        map_add(&lifecycle->ever_lost, *node, !outage->recorded);
        if (!outage->recorded && map_get(&lifecycle->stages, *node) == NODE_SPEAKS)
            map_set(&lifecycle->stages, *node, NODE_SILENT);
    }
    if (outage->recorded)
        return;
    usec deleted = if_set(lifecycle, &delete_setting);
    usec marked = engine_now(engine) + grace_period(lifecycle->settings) + MEAN_DETECTION_LAG;
    engine_set_timer(engine, marked < deleted ? marked : NEVER, mark_unreachable, self, index);
    engine_set_timer(engine, deleted, delete_nodes, self, index);
    engine_set_timer(engine, if_set(lifecycle, &return_setting), end_outage, self, index);
}

static bool allows_node(struct controller *self, const struct object *node)
{
    const struct node_lifecycle *lifecycle = lifecycle_of(self);
    EACH (outage, lifecycle->outages)
        if (outage->is_ongoing &&
            node_query_matches(engine_run(lifecycle->engine)->catalog, &outage->plan->domain, node))
            return false;
    return true;
}

/* The demand cannot cordon a node that was lost, because its version of the node would lack the taints.  So
 * the cordon before a drain is set here. */
static bool overrules(struct controller *self, const struct step *step)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    if (step->type != STEP_DRAIN || !map_get(&lifecycle->ever_lost, step->subject))
        return false;
    engine_cordon(lifecycle->engine, step->subject, true, "drain");
    return !engine_truth(lifecycle->engine)->nodes[step->subject];
}

static void finish(struct controller *self)
{
    const struct node_lifecycle *lifecycle = lifecycle_of(self);
    struct run *run = engine_run(lifecycle->engine);
    EACH (slot, lifecycle->stages) {
        if (slot->value == NODE_UNREACHABLE && self->wake_at == NEVER)
            notes_add(&run->notes, NOTE_WARNING, 1, catalog_node_name(run->catalog, (uint32_t)slot->key),
                      "lost nodes keep their pods, as Kubernetes stops evicting when most of a zone, or "
                      "every node, is "
                      "down; if the cloud deletes such nodes, set nodes.deleteAfter");
    }
}

static void destroy(struct controller *self)
{
    struct node_lifecycle *lifecycle = lifecycle_of(self);
    EACH (outage, lifecycle->outages)
        vec_release(outage->nodes);
    vec_release(lifecycle->outages);
    map_release(&lifecycle->stages);
    map_release(&lifecycle->ever_lost);
    map_release(&lifecycle->last_taints);
    vec_release(lifecycle->queue);
    free(lifecycle);
}

static void add_controller(struct engine *engine, const struct outage *outages, size_t count)
{
    static const struct controller_ops ops = { .observe = observe,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .allows_node = allows_node,
                                               .overrules = overrules,
                                               .finish = finish,
                                               .destroy = destroy };

    struct node_lifecycle *lifecycle = NEW(struct node_lifecycle, 1);
    *lifecycle = (struct node_lifecycle){ .base = { &ops, NEVER },
                                          .engine = engine,
                                          .settings = &engine_run(engine)->settings };
    engine_add_controller(engine, &lifecycle->base);
    for (uint32_t index = 0; index < count; index++) {
        vec_push(lifecycle->outages, (struct outage_state){ .plan = &outages[index] });
        engine_set_timer(engine, outages[index].time, begin_outage, &lifecycle->base, index);
    }
}

void node_lifecycle_lose(struct engine *engine, const struct outage *outage)
{
    add_controller(engine, outage, 1);
}

static void join(const void *config, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    const struct demand *demand = &engine_run(engine)->trace->demand;
    (void)config, (void)policy, (void)options;
    if (demand->outages.len)
        add_controller(engine, demand->outages.at, demand->outages.len);
}

static const struct declaration declaration = {
    .settings = (const struct setting_type *const[]){ &grace_setting, &rate_setting, &threshold_setting,
                                                      &delete_setting, &return_setting, NULL },
};

const struct component_type node_lifecycle_component = {
    .name = "node-lifecycle", .is_built_in = true, .declaration = &declaration, .join = join
};
