/* config.c - reading the autoscaler's documents, and above all `kind: NodePools`; several are combined */
#include <strings.h>

#include "base/text.h"
#include "decode/autoscaler_flags.h"
#include "decode/prices.h"
#include "policy/cluster_autoscaler/declaration.h"
#include "policy/cluster_autoscaler/reading.h"

/* clang-format off */
static const struct field template_fields[] = {
    MAP("labels"), MAP("allocatable"), OBJECTS("taints", FIELDS(TEXT("key"), TEXT("value"), TEXT("effect"), DROP(""))),
    DROP(""),
};

static const struct field pool_fields[] = {
    TEXT("name"), MAP("labels"), TEXT("perHour"), INTEGER("min"), INTEGER("max"), TEXT("bootDelay"),
    OBJECT("template", template_fields), DROP(""),
};

static const struct field document_fields[] = {
    OBJECTS("pools", pool_fields),
    OBJECT("inferredPools", FIELDS(INTEGER("min"), INTEGER("max"), TEXT("bootDelay"), DROP(""))),
    OBJECTS("prices", price_fields), TEXT("pricesFile"), TEXT("expander"), TEXT("apiVersion"), TEXT("kind"),
    DROP("metadata"),
};
/* clang-format on */

static bool is_node_pools(struct value document)
{
    return !strcasecmp(text_at(document, "kind"), "NodePools");
}

static bool recognises(struct value document)
{
    return is_node_pools(document) || has_autoscaler_flags(document) || is_node_group(document) ||
           is_priority_expander_config(document);
}

static struct pool_plan decode_bounds(struct decoder *decoder, struct value entry)
{
    struct pool_plan plan = { .scales = value_exists(value_at(entry, "max")), .boot_delay = NEVER };
    const char *delay = text_at(entry, "bootDelay");
    struct error err;
    plan.max = decode_integer(decoder, entry, "max", 0, 0, LARGEST_POOL);
    plan.min = decode_integer(decoder, entry, "min", 0, 0, plan.scales ? plan.max : LARGEST_POOL);
    if (*delay && duration_parse(delay, &plan.boot_delay, &err))
        decode_fail(decoder, delay, "bootDelay: %s", err.message);
    return plan;
}

/* A template is not a node of the cluster, so it gets no id.  Decoding its body needs a separate decoder,
 * because `entry` still refers to the first decoder's parser. */
static const struct object *decode_template(struct decoder *decoder, struct value entry)
{
    struct catalog *catalog = decoder->catalog;
    struct value template = value_at(entry, "template");
    if (!value_length(value_at(template, "allocatable"))) {
        decode_fail(
            decoder, "template",
            "the pool's template has no allocatable; add one, such as allocatable: {cpu: 8, memory: 32Gi}");
        return NULL;
    }
    sym labels = catalog_intern(catalog, "kubernetes.io/os=linux");
    labels = decode_template_labels(decoder, labels, value_at(template, "labels"));
    labels = decode_template_labels(decoder, labels, value_at(entry, "labels"));
    if (!value_length(value_at(entry, "labels")))
        labels = catalog_labels_with(catalog, labels, "node-pool", text_at(entry, "name"));

    json_t *fields = field_filter_copy(template, &(struct field)OBJECT("", template_fields));
    json_t *allocatable = json_pack("{ss}", "pods", "110");
    json_object_update(allocatable, json_object_get(fields, "allocatable"));
    sym body =
        decode_intern(decoder, json_pack("{s{sO*}s{so}}", "spec", "taints", json_object_get(fields, "taints"),
                                         "status", "allocatable", allocatable));
    json_decref(fields);
    struct decoder inner;
    decoder_init(&inner, catalog, decoder->err);
    inner.failed = decoder->failed;
    struct object node = { .kind = KIND_NODE,
                           .id = NONE,
                           .name = decode_symbol(decoder, entry, "name"),
                           .labels = catalog_labels(catalog, labels),
                           .body = body,
                           .decoded = decode_body(&inner, KIND_NODE, body) };
    decoder->failed = inner.failed;
    decoder_release(&inner);
    return arena_copy(&catalog->arena, &node, sizeof node);
}

static void read_pool(const struct component_reading *reading, struct node_pools *pools, struct value entry)
{
    struct decoder *decoder = reading->decoder;
    struct arena *arena = &decoder->catalog->arena;
    struct pricing *pricing = &reading->policy->pricing;
    const char *name = text_at(entry, "name");
    struct pool pool = { decode_symbol(decoder, entry, "name"),
                         decode_label_map(decoder, value_at(entry, "labels")) };
    struct pool_plan plan = decode_bounds(decoder, entry);
    if (!*name || strpbrk(name, ",= "))
        decode_fail(decoder, *name ? name : "pools",
                    "a pool's name is \"%s\"; write one word, as in name: spot", name);
    EACH (earlier, pricing->pools)
        if (earlier->name == pool.name)
            decode_fail(decoder, name, "two pools are named %s; rename one", name);
    EACH_CHILD (field, entry)
        if (!plan.scales && is_one_of(field.key, "min bootDelay template"))
            decode_fail(decoder, field.key,
                        "the pool %s has %s but no max, so it would not scale; give it a max", name,
                        field.key);
    if (value_exists(value_at(entry, "template")))
        plan.template = decode_template(decoder, entry);
    if (value_exists(value_at(entry, "perHour")))
        APPEND(
            arena, pricing->prices[1],
            (struct price){ .traits[TRAIT_POOL] = pool.name, .per_hour = decode_per_hour(decoder, entry) });
    APPEND(arena, pricing->pools, pool);
    APPEND(arena, pools->plans, plan);
}

/* A relative path is relative to the policy file's folder. */
static void read_prices_file(const struct component_reading *reading, const char *file)
{
    struct decoder *decoder = reading->decoder;
    price_list *prices = &reading->policy->pricing.prices[1];
    const char *slash = reading->file && *file != '/' ? strrchr(reading->file, '/') : NULL;
    struct text path = { 0 };
    price_list more = { 0 };
    struct error err;
    text_format(&path, "%.*s%s", slash ? (int)(slash - reading->file) + 1 : 0, slash ? reading->file : "",
                file);
    if (prices_read_file(decoder->catalog, text_string(&path), &more, &err))
        decode_fail(decoder, "pricesFile", "%s", err.message);
    prices->at = arena_joined(&decoder->catalog->arena, prices->at, prices->len * sizeof(struct price),
                              more.at, more.len * sizeof(struct price));
    prices->len += more.len;
    text_release(&path);
}

static void read_node_pools(const struct component_reading *reading, struct node_pools *pools,
                            struct value original)
{
    static const struct field schema = OBJECT("", document_fields);
    struct decoder *decoder = reading->decoder;
    struct arena *arena = &decoder->catalog->arena;
    struct value document = decode_strictly(decoder, original, &schema);
    if (decoder->failed)
        return;
    EACH_CHILD (entry, value_at(document, "pools"))
        read_pool(reading, pools, entry.value);
    EACH_CHILD (entry, value_at(document, "prices"))
        APPEND(arena, reading->policy->pricing.prices[1], decode_price(decoder, entry.value));
    if (*text_at(document, "pricesFile"))
        read_prices_file(reading, text_at(document, "pricesFile"));
    if (value_exists(value_at(document, "inferredPools"))) {
        pools->infers = true;
        pools->inferred = decode_bounds(decoder, value_at(document, "inferredPools"));
    }
    if (value_exists(value_at(document, "expander")))
        pools->expanders = (struct expanders){
            { (enum expander)decode_choice(decoder, document, "expander", EXPANDER_NAMES, 0) }, 1
        };
    json_t *resolved = field_filter_copy(document, &schema);
    json_object_del(resolved, "pricesFile"); /* `explain` must not need this file to load a stored policy */
    json_array_append_new(reading->resolved, resolved);
}

static void *read_document(const struct component_reading *reading, void *config, struct value document)
{
    struct node_pools *pools =
        config ? config : ARENA_NEW(&reading->decoder->catalog->arena, struct node_pools, 1);
    if (is_node_pools(document))
        read_node_pools(reading, pools, document);
    else if (is_node_group(document))
        read_node_group(reading, pools, document);
    else if (is_priority_expander_config(document))
        read_priority_rules(reading, pools, document);
    else
        read_autoscaler_flags(reading, pools, document);
    return pools;
}

const struct component_type cluster_autoscaler_component = {
    .name = "node pools",
    .declaration = &cluster_autoscaler_declaration,
    .recognises = recognises,
    .read = read_document,
    .prepare = pools_prepare,
    .join = autoscaler_join,
};

bool policy_scales_node(const struct policy *policy, uint32_t node)
{
    const struct node_pools *pools = policy_component(policy, &cluster_autoscaler_component);
    return pools && node < pools->pool_of.len && pools->pool_of.at[node] != NONE;
}
