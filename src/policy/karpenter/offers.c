/* offers.c - the nodes that a NodePool can launch, and what they cost */
#include "base/text.h"
#include "policy/karpenter/pools.h"

/* The combinations of values that a pool's own requirements may give to labels that no instance type has. */
enum { MOST_VARIANTS = 64 };

typedef VEC(struct label) label_list;

struct listing {
    const struct karpenter_config *config;
    const struct node_pool *pool;
    struct catalog *catalog;
    VEC(struct requirement) requirements; /* those that podsim can test */
    VEC(sym) variants;                    /* the pool's own label sets */
    struct map zones;                     /* struct labels, by zone */
    sym capacity_key;
    VEC(struct offer) offers;
};

/* Without prices, only the order of sizes matters.  These are typical weights of a CPU, a GiB and a GPU. */
static double price_by_size(const struct catalog *catalog, amounts resources, bool is_spot)
{
    double price = 0.032 * (double)amount_of(resources, RESOURCE_CPU) / 1000 +
                   0.004 * (double)amount_of(resources, RESOURCE_MEMORY) / (1 << 30);
    EACH (amount, resources)
        if (amount->resource == catalog->gpus.resource)
            price += (double)amount->value * (double)catalog->gpus.unit / WHOLE_GPU;
    return is_spot ? 0.4 * price : price;
}

const struct instance_type *instance_type_of(const struct karpenter_config *config,
                                             const struct catalog *catalog, const struct object *node)
{
    return map_pointer(&config->types, symbols_find(&catalog->symbols, node_type(catalog, node).text));
}

double node_price(const struct karpenter_config *config, const struct catalog *catalog,
                  const struct object *node)
{
    const struct instance_type *type = instance_type_of(config, catalog, node);
    if (!config->trace->instance_types.priced)
        return price_by_size(catalog, type ? type->allocatable : node->node->allocatable,
                             node_is_spot(catalog, node));
    return pricing_lookup(catalog, &config->pricing, node).per_hour;
}

static bool is_providers_label(const char *key)
{
    return starts_with(key, "karpenter.k8s.aws/") || starts_with(key, "karpenter.azure.com/") ||
           starts_with(key, "karpenter.kwok.sh/") || starts_with(key, "eks.amazonaws.com/") ||
           starts_with(key, "topology.") || starts_with(key, "kubernetes.io/");
}

/* Whether the instance types, their offerings or the pool's template give nodes this label. */
static bool is_given(const struct listing *listing, sym key)
{
    EACH (type, listing->config->trace->instance_types)
        if (labels_get(type->labels, key) != NONE)
            return true;
    return key == listing->catalog->zone_key || key == listing->capacity_key ||
           labels_get(catalog_labels(listing->catalog, listing->variants.at[0]), key) != NONE;
}

static void add_values(const struct selector *selector, sym key, index_vec *values)
{
    EACH (requirement, *selector)
        if (requirement->key == key && requirement->op == OP_IN)
            EACH (value, requirement->values)
                if (values->len < MOST_VARIANTS && !index_vec_has(values, *value))
                    vec_push(*values, *value);
}

/* A node gets a value of the pool's own label that its pods ask for, or else any value that the pool lists.
 */
static void add_variants(struct listing *listing, const struct requirement *requirement)
{
    struct catalog *catalog = listing->catalog;
    index_vec values = { 0 };
    add_values(&listing->pool->spec->requirements, requirement->key, &values);
    if (values.len == 0) {
        vec_push(values, catalog_intern(catalog, "any"));
        EACH (shape, catalog->shapes) {
            add_values(&(*shape)->spec->node_rules->selector, requirement->key, &values);
            EACH (term, (*shape)->spec->node_rules->affinity.required)
                add_values(&term->labels, requirement->key, &values);
        }
    }
    size_t earlier = listing->variants.len;
    const char *key = catalog_text(catalog, requirement->key);
    for (size_t i = 0; i < earlier * values.len && i < MOST_VARIANTS; i++) {
        sym labels = catalog_labels_with(catalog, listing->variants.at[i % earlier], key,
                                         catalog_text(catalog, values.at[i / earlier]));
        vec_extend(listing->variants, i + 1);
        listing->variants.at[i] = labels;
    }
    vec_release(values);
}

static void sort_requirements(struct listing *listing, struct notes *notes)
{
    EACH (requirement, listing->pool->spec->requirements) {
        const char *key = catalog_text(listing->catalog, requirement->key);
        bool is_open = requirement->op != OP_DOES_NOT_EXIST && !is_given(listing, requirement->key);
        if (is_open && is_providers_label(key)) {
            notes_add(notes, NOTE_GUESS, requirement->op != OP_NOT_IN, key,
                      "requirements of NodePools are on a label that no instance type has, so podsim assumes "
                      "that every type meets them");
            continue;
        }
        if (is_open && !selector_op_is_numeric(requirement->op))
            add_variants(listing, requirement);
        vec_push(listing->requirements, *requirement);
    }
}

/* Drivers give a node further labels for its zone, by which volumes select it.  The trace's nodes show them.
 */
static const struct labels *labels_of_zone(struct listing *listing, sym zone)
{
    struct catalog *catalog = listing->catalog;
    if (map_get(&listing->zones, zone))
        return map_pointer(&listing->zones, zone);
    sym labels = zone ? catalog_labels_with(catalog, 0, ZONE_LABEL, catalog_text(catalog, zone)) : 0;
    struct map seen = { 0 };
    EACH (step, listing->config->trace->demand.steps) {
        const struct object *node = zone ? step_node(step) : NULL;
        sym own = node ? labels_get(node->labels, catalog->zone_key) : NONE;
        for (size_t i = 0; own != NONE && i < node->labels->len; i++) {
            const struct label *label = &node->labels->at[i];
            const char *key = catalog_text(catalog, label->key);
            if (strstr(key, "/zone") && (label->value == own || own == zone) &&
                map_add(&seen, label->key, 1) == 1)
                labels = catalog_labels_with(
                    catalog, labels, key, catalog_text(catalog, label->value == own ? zone : label->value));
        }
    }
    map_release(&seen);
    map_set_pointer(&listing->zones, zone, catalog_labels(catalog, labels));
    return map_pointer(&listing->zones, zone);
}

static void add_labels(label_list *list, const struct labels *labels)
{
    EACH (label, *labels)
        vec_push(*list, *label);
}

/* If two of the sets have one key, the first counts. */
static void add_offer(struct listing *listing, struct offer offer, sym variant)
{
    struct catalog *catalog = listing->catalog;
    label_list list = { 0 };
    vec_push(list, (struct label){ .key = listing->capacity_key, .value = offer.offering->capacity_type });
    add_labels(&list, labels_of_zone(listing, offer.offering->zone));
    add_labels(&list, offer.type->labels);
    add_labels(&list, catalog_labels(catalog, variant));
    struct labels labels = { .at = list.at, .len = list.len };
    struct selector requirements = { .at = listing->requirements.at, .len = listing->requirements.len };
    bool is_allowed = selector_matches(&requirements, &labels);
    EACH (label, *catalog_labels(catalog, listing->pool->spec->labels))
        is_allowed &= labels_get(&labels, label->key) == label->value;
    if (is_allowed) {
        arena_keep(&catalog->arena, labels, list);
        offer.node.labels = arena_copy(&catalog->arena, &labels, sizeof labels);
        offer.is_spot = same(catalog_text(catalog, offer.offering->capacity_type), "spot");
        offer.price = listing->config->trace->instance_types.priced
                          ? offer.offering->per_hour
                          : price_by_size(catalog, offer.type->allocatable, offer.is_spot);
        vec_push(listing->offers, offer);
    }
    vec_release(list);
}

static int cheapest_first(const void *left, const void *right, void *catalog)
{
    const struct offer *a = left;
    const struct offer *b = right;
    int order = COMPARE(a->price, b->price);
    order =
        order ? order : strcmp(catalog_text(catalog, a->type->name), catalog_text(catalog, b->type->name));
    order = order ? order : COMPARE(a->offering, b->offering);
    for (size_t i = 0; !order && i < MIN(a->node.labels->len, b->node.labels->len); i++)
        order = strcmp(catalog_text(catalog, a->node.labels->at[i].value),
                       catalog_text(catalog, b->node.labels->at[i].value));
    return order;
}

void pool_list_offers(const struct karpenter_config *config, struct node_pool *pool, struct catalog *catalog,
                      struct notes *notes)
{
    struct listing listing = { .config = config,
                               .pool = pool,
                               .catalog = catalog,
                               .capacity_key = catalog_intern(catalog, CAPACITY_TYPE_LABEL) };
    sym labels =
        catalog_labels_with(catalog, pool->spec->labels, NODE_POOL_LABEL, catalog_text(catalog, pool->name));
    labels = catalog_labels_with(catalog, labels, "karpenter.sh/registered", "true");
    vec_push(listing.variants, catalog_labels_with(catalog, labels, "karpenter.sh/initialized", "true"));
    sort_requirements(&listing, notes);
    EACH (type, config->trace->instance_types) {
        struct node_spec *spec = ARENA_NEW(&catalog->arena, struct node_spec, 1);
        spec->allocatable = type->allocatable;
        spec->taints.at = pool->spec->taints.at;
        spec->taints.len = pool->spec->taints.len;
        struct object node = { .kind = KIND_NODE, .id = NONE, .node = spec };
        EACH (offering, type->offerings)
            EACH (variant, listing.variants)
                add_offer(&listing, (struct offer){ .node = node, .type = type, .offering = offering },
                          *variant);
    }
    vec_sort_with(listing.offers, cheapest_first, catalog);
    arena_keep(&catalog->arena, pool->offers, listing.offers);
    vec_release(listing.requirements);
    vec_release(listing.variants);
    map_release(&listing.zones);
}
