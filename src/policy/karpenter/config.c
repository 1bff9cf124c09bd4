/* config.c - the documents of a policy that call for Karpenter: `kind: Karpenter`, and NodePools */
#include "base/text.h"
#include "policy/karpenter/declaration.h"
#include "policy/karpenter/karpenter.h"

static bool is_node_pool(struct value document)
{
    const char *version = text_at(document, "apiVersion");
    return same(text_at(document, "kind"), "NodePool") &&
           (!*version || starts_with(version, "karpenter.sh/"));
}

static bool recognises(struct value document)
{
    return same(text_at(document, "kind"), "Karpenter") || is_node_pool(document);
}

static void read_node_pool(const struct component_reading *reading, struct karpenter_config *config,
                           struct value document)
{
    const struct field schema = OBJECT("", karpenter_node_pool_kind.fields);
    struct decoder *decoder = reading->decoder;
    struct node_pool pool = { .name = decode_symbol(decoder, document, "metadata.name"), .until = NEVER };
    uint64_t digest = 0;
    if (!pool.name)
        decode_fail(decoder, "NodePool", "a NodePool has no name; give it a metadata.name");
    if (pool_named(config, pool.name, 0))
        decode_fail(decoder, text_at(document, "metadata.name"), "two NodePools are named %s; rename one",
                    text_at(document, "metadata.name"));
    decoder->failed = decoder->failed ||
                      field_filter_check(document, &schema, &digest, &reading->policy->notes, decoder->err);
    if (decoder->failed)
        return;
    pool.spec =
        decode_body(decoder, KIND_NODE_POOL, decode_intern(decoder, field_filter_copy(document, &schema)));
    vec_push(config->pools, pool);

    json_t *resolved = field_filter_copy(document, &schema);
    json_object_update_new(resolved,
                           json_pack("{sssss{ss}}", "apiVersion", "karpenter.sh/v1", "kind", "NodePool",
                                     "metadata", "name", text_at(document, "metadata.name")));
    json_array_append_new(reading->resolved, resolved);
}

static void *read_document(const struct component_reading *reading, void *state, struct value document)
{
    static const struct field own_fields[] = { DROP("apiVersion kind metadata") };
    struct karpenter_config *config =
        state ? state : ARENA_NEW(&reading->decoder->catalog->arena, struct karpenter_config, 1);
    if (is_node_pool(document)) {
        read_node_pool(reading, config, document);
    } else {
        decode_strictly(reading->decoder, document, &(struct field)OBJECT("", own_fields));
        json_array_append_new(reading->resolved,
                              json_pack("{ssss}", "apiVersion", "podsim/v1", "kind", "Karpenter"));
    }
    return config;
}

static void release(void *state)
{
    struct karpenter_config *config = state;
    EACH (pool, config->pools)
        vec_release(pool->daemons);
    vec_release(config->pools);
    vec_release(config->daemon_steps);
    vec_release(config->node_facts);
    map_release(&config->types);
}

const struct component_type karpenter_component = {
    .name = "karpenter",
    .declaration = &karpenter_declaration,
    .recognises = recognises,
    .read = read_document,
    .prepare = karpenter_prepare,
    .calibrate = karpenter_measure_boot_times,
    .join = karpenter_join,
    .release = release,
};

void karpenter_note_absence(struct policy *policy, const struct trace *trace)
{
    if (policy->recorded || policy_component(policy, &karpenter_component))
        return;
    EACH (pool, trace->catalog.names[KIND_NODE_POOL])
        notes_add(&policy->notes, NOTE_WARNING, 1, catalog_text(&trace->catalog, pool->name),
                  "Karpenter NodePools are in the input, but this policy has no Karpenter to launch or "
                  "consolidate nodes; add `karpenter` to -p");
}
