/* node_groups.c - pools from the node templates of Cluster Autoscaler's KWOK provider */
#include "decode/node_groups.h"

#include "base/text.h"
#include "policy/cluster_autoscaler/reading.h"

/* The provider's default. */
enum { DEFAULT_GROUP_MAX = 200 };

static int32_t size_at(struct decoder *decoder, struct value annotations, const char *key, int32_t fallback)
{
    struct value value = value_get(annotations, key);
    int64_t size = value_exists(value) ? value_integer(value, -1) : fallback;
    if (size < 0 || size > LARGEST_POOL)
        decode_fail(decoder, key, "the annotation %s is not a number of nodes; write one from 0 to %d", key,
                    LARGEST_POOL);
    return (int32_t)MAX(0, MIN(size, LARGEST_POOL));
}

static void decode_limits_of_group(struct decoder *decoder, struct value annotations, struct pool_plan *plan)
{
    plan->scales = true;
    plan->min = size_at(decoder, annotations, NODE_GROUP_MIN, 0);
    plan->max = size_at(decoder, annotations, NODE_GROUP_MAX, DEFAULT_GROUP_MAX);
    if (plan->min > plan->max)
        decode_fail(decoder, NODE_GROUP_MIN,
                    "a node group's min-count of %d is above its max-count of %d; lower it", plan->min,
                    plan->max);
}

static bool describes_group(struct value annotations)
{
    return value_exists(value_get(annotations, NODE_GROUP_NAME)) ||
           value_exists(value_get(annotations, NODE_GROUP_MIN)) ||
           value_exists(value_get(annotations, NODE_GROUP_MAX));
}

void read_group_limits(struct decoder *decoder, sym annotations, struct pool_plan *plan)
{
    struct value stated = decode_json(decoder, annotations);
    if (describes_group(stated))
        decode_limits_of_group(decoder, stated, plan);
}

/* `node` has the template's labels and body.  The group's nodes are those with all its labels but the
 * hostname. */
static void add_group(const struct component_reading *reading, struct node_pools *pools, sym name,
                      struct pool_plan plan, struct object node)
{
    struct decoder *decoder = reading->decoder;
    struct catalog *catalog = decoder->catalog;
    EACH (pool, reading->policy->pricing.pools)
        if (pool->name == name)
            return;
    json_t *shared = json_object();
    EACH (label, *node.labels)
        if (label->key != catalog->hostname_key)
            json_object_set_new(shared, catalog_text(catalog, label->key),
                                json_string(catalog_text(catalog, label->value)));
    struct pool pool = { name,
                         decode_label_map(decoder, decode_json(decoder, decode_intern(decoder, shared))) };
    if (pool.nodes.len == 0)
        decode_fail(decoder, catalog_text(catalog, name),
                    "the node group %s has no labels, so its nodes cannot be told from others; give it one, "
                    "such as node-pool",
                    catalog_text(catalog, name));
    /* A copy of a node replaces its name wherever a label has it, and the group's label must stay. */
    node.name = symbols_format(&catalog->symbols, "%s-template", catalog_text(catalog, name));
    node.kind = KIND_NODE;
    node.id = NONE;
    node.decoded = decode_body(decoder, KIND_NODE, node.body);
    plan.template = arena_copy(&catalog->arena, &node, sizeof node);
    APPEND(&catalog->arena, reading->policy->pricing.pools, pool);
    APPEND(&catalog->arena, pools->plans, plan);
}

sym decode_template_labels(struct decoder *decoder, sym labels, struct value map)
{
    EACH_CHILD (label, map) {
        if (!*label.key || strpbrk(label.key, ",=") || strchr(value_text(label.value), ','))
            decode_fail(decoder, label.key,
                        "the label \"%s\" is not valid; use letters, digits, -, _ and . in its key and value",
                        label.key);
        labels = catalog_labels_with(decoder->catalog, labels, label.key, value_text(label.value));
    }
    return labels;
}

bool is_node_group(struct value document)
{
    return same(text_at(document, "kind"), "Node") &&
           describes_group(value_at(document, "metadata.annotations"));
}

void read_node_group(const struct component_reading *reading, struct node_pools *pools, struct value document)
{
    const struct field schema = OBJECT("", kind_types[KIND_NODE]->fields);
    struct decoder *decoder = reading->decoder;
    struct value annotations = value_at(document, "metadata.annotations");
    const char *name = value_text(value_get(annotations, NODE_GROUP_NAME));
    struct pool_plan plan = { .boot_delay = NEVER };
    uint64_t digest = 0;
    sym labels = decode_template_labels(decoder, 0, value_at(document, "metadata.labels"));
    decode_limits_of_group(decoder, annotations, &plan);
    if (decoder->failed ||
        field_filter_check(document, &schema, &digest, &reading->policy->notes, decoder->err)) {
        decoder->failed = true;
        return;
    }
    add_group(reading, pools,
              catalog_intern(decoder->catalog, *name ? name : text_at(document, "metadata.name")), plan,
              (struct object){ .labels = catalog_labels(decoder->catalog, labels),
                               .body = decode_intern(decoder, field_filter_copy(document, &schema)) });
}

void read_node_groups_of_trace(const struct component_reading *reading, struct node_pools *pools,
                               const struct trace *trace)
{
    EACH (write, trace->writes) {
        if (!(write->flags & WRITE_WHOLE) || !is_node_group_template(&trace->catalog, write))
            continue;
        struct pool_plan plan = { .boot_delay = pools->inferred.boot_delay };
        read_group_limits(reading->decoder, write->annotations, &plan);
        add_group(reading, pools, write->name, plan,
                  (struct object){ .labels = catalog_labels(reading->decoder->catalog, write->labels),
                                   .body = write->body });
    }
}
