#include "whatif/node_removals.h"

#include "base/hash.h"
#include "base/text.h"
#include "whatif/node_pins.h"
#include "whatif/node_room.h"

enum reluctance { IS_EMPTY, IS_FREE, IS_PINNED, IS_LAST };

struct candidate {
    const struct object *node;
    enum reluctance reluctance;
    double load;
    int64_t left_in_zone; /* when its turn comes, counting itself */
};

typedef VEC(struct candidate) candidate_list;

static int easiest_first(const void *left, const void *right, void *catalog)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    int order = COMPARE(a->reluctance, b->reluctance);
    order = order ? order : COMPARE(b->left_in_zone, a->left_in_zone);
    order = order ? order : COMPARE(a->load, b->load);
    return order ? order : catalog_node_order(catalog, a->node->id, b->node->id);
}

/* Pods weigh what the input says, so that --requests does not change the order. */
static candidate_list weigh_nodes(const struct trace *trace, const node_list *nodes)
{
    candidate_list candidates = { 0 };
    struct map indices = { 0 };
    struct map stated_shapes = { 0 };
    pin_list pins = node_pins_find(trace);
    EACH (pod, trace->history.pods)
        map_set_pointer(&stated_shapes, pod->task, pod->shape);
    EACH (node, *nodes) {
        map_set_index(&indices, (*node)->id, candidates.len);
        vec_push(candidates, (struct candidate){ .node = *node });
    }
    EACH (task, trace->demand.tasks) {
        uint32_t index = map_index(&indices, task->node);
        if (index == NONE || task_follows_node(&trace->demand, task))
            continue;
        struct candidate *candidate = vec_address(candidates, index);
        const struct shape *stated = map_pointer(&stated_shapes, (uint64_t)(task - trace->demand.tasks.at));
        candidate->reluctance = IS_FREE;
        candidate->load += share_of_node(stated ? stated : task->shape, candidate->node);
    }
    EACH (pin, pins) {
        uint32_t index = map_index(&indices, pin->node);
        if (index != NONE)
            vec_address(candidates, index)->reluctance = IS_PINNED;
    }
    vec_release(pins);
    map_release(&stated_shapes);
    map_release(&indices);
    return candidates;
}

static void level_zones(const struct catalog *catalog, candidate_list *candidates)
{
    struct map counts = { 0 };
    EACH (candidate, *candidates)
        candidate->left_in_zone = 0;
    vec_sort_with(*candidates, easiest_first, catalog);
    for (size_t i = candidates->len; i-- > 0;) {
        struct candidate *candidate = &candidates->at[i];
        candidate->left_in_zone = map_add(&counts, labels_get(candidate->node->labels, catalog->zone_key), 1);
        if (candidate->left_in_zone == 1 && candidate->reluctance != IS_EMPTY)
            candidate->reluctance = IS_LAST;
    }
    vec_sort_with(*candidates, easiest_first, catalog);
    map_release(&counts);
}

static void keep_last_suitable(const struct trace *trace, const struct shape *shape, const node_list *others,
                               candidate_list *candidates)
{
    EACH (other, *others)
        if (pod_suits_node(trace, shape, *other))
            return;
    for (size_t i = candidates->len; i-- > 0;) {
        if (pod_suits_node(trace, shape, candidates->at[i].node)) {
            candidates->at[i].reluctance = IS_LAST;
            return;
        }
    }
}

/* Otherwise the one node that a pod can use might come early, and no larger count could be removed. */
static void keep_a_node_for_each_pod(const struct trace *trace, candidate_list *candidates)
{
    struct map is_candidate = { 0 };
    struct map seen = { 0 };
    node_list others = node_edits_ever(trace);
    size_t kept = 0;
    EACH (candidate, *candidates)
        map_set(&is_candidate, candidate->node->id, 1);
    EACH (node, others)
        if (!map_get(&is_candidate, (*node)->id))
            others.at[kept++] = *node;
    others.len = kept;
    EACH (task, trace->demand.tasks)
        if (!task_follows_node(&trace->demand, task) && map_add(&seen, suitability_key(task->shape), 1) == 1)
            keep_last_suitable(trace, task->shape, &others, candidates);
    vec_release(others);
    map_release(&seen);
    map_release(&is_candidate);
}

void node_removals_sort(const struct trace *trace, node_list *nodes)
{
    candidate_list candidates = weigh_nodes(trace, nodes);
    level_zones(&trace->catalog, &candidates);
    keep_a_node_for_each_pod(trace, &candidates);
    level_zones(&trace->catalog, &candidates);
    nodes->len = 0;
    EACH (candidate, candidates)
        vec_push(*nodes, candidate->node);
    vec_release(candidates);
}

void node_removals_erase(struct trace *trace, const node_list *nodes)
{
    struct map ids = { 0 };
    EACH (node, *nodes)
        map_set(&ids, (*node)->id, 1);
    node_edits_drop_terminating_pods(&trace->demand, &ids);
    node_edits_erase(trace, &ids);
    map_release(&ids);
}

static bool describes_machine(const char *key)
{
    return starts_with(key, "karpenter.k8s.aws/instance-") ||
           starts_with(key, "karpenter.kwok.sh/instance-") || starts_with(key, "karpenter.azure.com/sku-") ||
           same(key, "beta.kubernetes.io/instance-type") || same(key, "cloud.google.com/machine-family");
}

static sym labels_as_type(struct catalog *catalog, const struct object *original,
                          const struct instance_type *type)
{
    sym labels = 0;
    EACH (label, *original->labels)
        if (!describes_machine(catalog_text(catalog, label->key)))
            labels = catalog_labels_with(catalog, labels, catalog_text(catalog, label->key),
                                         catalog_text(catalog, label->value));
    EACH (label, *type->labels)
        labels = catalog_labels_with(catalog, labels, catalog_text(catalog, label->key),
                                     catalog_text(catalog, label->value));
    return labels;
}

static void set_amount(json_t *allocatable, const struct catalog *catalog, struct amount amount)
{
    json_object_set_new(
        allocatable, catalog_resource_name(catalog, amount.resource),
        json_sprintf("%lld%s", (long long)amount.value, amount.resource == RESOURCE_CPU ? "m" : ""));
}

/* The size of the disk is the pool's choice, whatever the type. */
const struct object *node_as_type(struct decoder *decoder, const struct object *original,
                                  const struct instance_type *type)
{
    struct catalog *catalog = decoder->catalog;
    struct object *node = arena_copy(&catalog->arena, original, sizeof *original);
    json_t *body = json_loads(catalog_text(catalog, original->body), 0, NULL);
    json_t *allocatable = json_object();
    EACH (amount, type->allocatable)
        set_amount(allocatable, catalog, *amount);
    EACH (amount, original->node->allocatable)
        if (amount->resource == RESOURCE_STORAGE)
            set_amount(allocatable, catalog, *amount);
    body = body ? body : json_object();
    json_object_set_new(body, "status", json_pack("{so}", "allocatable", allocatable));
    node->labels = catalog_labels(catalog, labels_as_type(catalog, original, type));
    node->body = decode_intern(decoder, body);
    node->decoded = decode_body(decoder, KIND_NODE, node->body);
    return node;
}

/* The old nodes of one zone that new ones copy: an on-demand one and a spot one, either of which may be NULL.
 */
struct zone_originals {
    const struct object *of[2];
};

typedef VEC(struct zone_originals) originals_by_zone;

static originals_by_zone choose_originals(const struct catalog *catalog, const node_list *nodes, size_t *spot)
{
    originals_by_zone zones = { 0 };
    struct map indices = { 0 };
    EACH (node, *nodes) {
        sym zone = labels_get((*node)->labels, catalog->zone_key);
        if (map_index(&indices, zone) == NONE) {
            map_set_index(&indices, zone, zones.len);
            vec_push(zones, (struct zone_originals){ 0 });
        }
        vec_address(zones, map_index(&indices, zone))->of[node_is_spot(catalog, *node)] = *node;
        *spot += node_is_spot(catalog, *node);
    }
    map_release(&indices);
    return zones;
}

void node_removals_replace(struct trace *trace, struct decoder *decoder, const node_list *nodes, size_t count,
                           const struct instance_type *type)
{
    size_t old_spot = 0;
    size_t new_spot = 0;
    originals_by_zone zones = choose_originals(&trace->catalog, nodes, &old_spot);
    struct model {
        const struct object *node;
        task_list daemons;
    } *models = NEW(struct model, 2 * zones.len);
    struct map taken = node_edits_names(trace);
    uint32_t serial = 0;
    for (size_t i = 0; zones.len && i < count; i++) {
        const struct zone_originals *zone = &zones.at[i % zones.len];
        bool is_spot = !zone->of[0] || (zone->of[1] && (new_spot + 1) * nodes->len <= (i + 1) * old_spot);
        struct model *model = &models[2 * (i % zones.len) + is_spot];
        bool is_first = !model->node;
        new_spot += is_spot;
        model->node = is_first ? node_as_type(decoder, zone->of[is_spot], type) : model->node;
        const struct object *node =
            node_edits_copy(decoder, model->node, node_edits_new_name(trace, &taken, "added", &serial));
        if (is_first) {
            task_list copied = node_edits_daemons(trace, decoder, model->node);
            model->daemons = new_node_daemons(trace, node, &copied);
            vec_release(copied);
        }
        node_edits_add(trace, node, &model->daemons, 0);
    }
    node_removals_erase(trace, nodes);
    for (size_t i = 0; i < 2 * zones.len; i++)
        vec_release(models[i].daemons);
    free(models);
    vec_release(zones);
    map_release(&taken);
}
