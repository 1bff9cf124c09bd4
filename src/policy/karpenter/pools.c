/* pools.c - matching NodePools to a trace: those of the policy, those of the input, and those that only
 * nodes' labels name */
#include "policy/karpenter/pools.h"

#include "base/text.h"
#include "whatif/node_edits.h"

struct preparing {
    struct karpenter_config *config;
    struct trace *trace;
    struct decoder *decoder;
    struct notes *notes;
    node_list nodes;
};

const struct node_pool *pool_named(const struct karpenter_config *config, sym name, usec time)
{
    EACH (pool, config->pools)
        if (pool->name == name && pool_exists_at(pool, time))
            return pool;
    return NULL;
}

bool is_boot_taint(const struct catalog *catalog, const struct node_pool_spec *pool,
                   const struct taint *taint)
{
    for (size_t i = 0; pool && i < pool->startup_taints.len; i++)
        if (pool->startup_taints.at[i].key == taint->key)
            return true;
    return is_one_of(catalog_text(catalog, taint->key), NOT_READY_TAINT
                     " karpenter.sh/unregistered node.cloudprovider.kubernetes.io/uninitialized");
}

bool node_is_booting(const struct catalog *catalog, const struct node_pool_spec *pool,
                     const struct object *node)
{
    EACH (taint, node->node->taints)
        if (is_boot_taint(catalog, pool, taint))
            return true;
    return false;
}

/* A NodePool of the policy stands for every version that the input has of it. */
static void add_pools_of_trace(struct preparing *preparing)
{
    struct karpenter_config *config = preparing->config;
    size_t joined = config->pools.len;
    EACH (version, preparing->trace->history.versions) {
        if (version->object->kind != KIND_NODE_POOL)
            continue;
        const struct node_pool *earlier = pool_named(config, version->object->name, version->time);
        size_t index = earlier ? (size_t)(earlier - config->pools.at) : joined;
        if (index < joined)
            continue;
        if (earlier)
            config->pools.at[index].until = version->time;
        if (!version->gone)
            vec_push(config->pools, (struct node_pool){ .name = version->object->name,
                                                        .from = version->time,
                                                        .until = NEVER,
                                                        .spec = version->object->decoded });
    }
}

static node_list members_of(const struct preparing *preparing, sym pool)
{
    node_list members = { 0 };
    EACH (node, preparing->nodes)
        if (pool_name_of(preparing->config, *node) == pool)
            vec_push(members, *node);
    return members;
}

/* A requirement for one of the values that the nodes have for the label, or NULL if they have none. */
static json_t *requirement_from(const struct catalog *catalog, const node_list *nodes, const char *key)
{
    json_t *values = json_array();
    struct map seen = { 0 };
    EACH (node, *nodes) {
        sym value = labels_get((*node)->labels, symbols_find(&catalog->symbols, key));
        if (value != NONE && map_add(&seen, value, 1) == 1)
            json_array_append_new(values, json_string_nocheck(catalog_text(catalog, value)));
    }
    map_release(&seen);
    json_t *requirement = json_array_size(values)
                              ? json_pack("{sssssO}", "key", key, "operator", "In", "values", values)
                              : NULL;
    json_decref(values);
    return requirement;
}

/* The labels that all the nodes share, apart from those that Kubernetes, Karpenter and clouds set. */
static sym shared_labels(struct catalog *catalog, const node_list *nodes)
{
    sym labels = 0;
    EACH (label, *nodes->at[0]->labels) {
        const char *key = catalog_text(catalog, label->key);
        bool is_shared = !starts_with(key, "karpenter.") && !strstr(key, "topology.") &&
                         (!strstr(key, "kubernetes.io/") || starts_with(key, "node-role."));
        EACH (node, *nodes)
            is_shared &= labels_get((*node)->labels, label->key) == label->value;
        if (is_shared)
            labels = catalog_labels_with(catalog, labels, key, catalog_text(catalog, label->value));
    }
    return labels;
}

static void copy_shared_taints(struct catalog *catalog, const node_list *nodes, struct node_pool_spec *spec)
{
    VEC(struct taint) taints = { 0 };
    EACH (taint, nodes->at[0]->node->taints) {
        const char *key = catalog_text(catalog, taint->key);
        bool is_shared = !starts_with(key, "node.kubernetes.io/") && !is_autoscaler_taint(key) &&
                         !is_boot_taint(catalog, NULL, taint);
        EACH (node, *nodes)
            is_shared &= node_has_taint(*node, taint->key);
        if (is_shared)
            vec_push(taints, *taint);
    }
    arena_keep(&catalog->arena, spec->taints, taints);
}

/* Give the pool a template like its nodes.  If the input lacks the NodePool itself, `spec` is NULL, and the
 * pool also keeps to the instance types that it has. */
static void infer_template(struct preparing *preparing, struct node_pool *pool, const node_list *nodes)
{
    static const char *const keys[] = { CAPACITY_TYPE_LABEL, "kubernetes.io/arch", INSTANCE_TYPE_LABEL };
    struct decoder *decoder = preparing->decoder;
    struct catalog *catalog = decoder->catalog;
    json_t *requirements = json_array();
    for (size_t i = 0; i < ARRAY_LEN(keys) - (pool->spec != NULL); i++)
        json_array_append_new(requirements, requirement_from(catalog, nodes, keys[i]));
    const struct node_pool_spec *like_nodes =
        decode_body(decoder, KIND_NODE_POOL,
                    decode_intern(decoder, json_pack("{s{s{s{sssO}}}}", "spec", "template", "spec",
                                                     "expireAfter", "Never", "requirements", requirements)));
    json_decref(requirements);
    struct node_pool_spec *spec =
        arena_copy(&catalog->arena, pool->spec ? pool->spec : like_nodes, sizeof *spec);
    spec->requirements = like_nodes->requirements;
    spec->labels = shared_labels(catalog, nodes);
    copy_shared_taints(catalog, nodes, spec);
    notes_add(preparing->notes, NOTE_GUESS, 1, catalog_text(catalog, pool->name),
              pool->spec ? "NodePools have no template, so podsim gave them the labels, taints and capacity "
                           "types of their nodes"
                         : "NodePools are named by nodes but are not in the input, so podsim assumed their "
                           "nodes' types, labels and taints, and Karpenter's defaults; add the output of "
                           "`kubectl get nodepools -o yaml`");
    pool->spec = spec;
    pool->is_inferred = true;
}

static void add_pools_of_nodes(struct preparing *preparing)
{
    struct karpenter_config *config = preparing->config;
    EACH (node, preparing->nodes) {
        sym name = pool_name_of(config, *node);
        bool is_known = name == NONE;
        EACH (pool, config->pools)
            is_known |= pool->name == name;
        if (!is_known)
            vec_push(config->pools, (struct node_pool){ .name = name, .until = NEVER });
    }
}

static void add_daemons(struct preparing *preparing, struct node_pool *pool, const struct object *example)
{
    task_list daemons = node_edits_daemons(preparing->trace, preparing->decoder, example);
    EACH (daemon, daemons) {
        vec_push(pool->daemons, (uint32_t)preparing->trace->demand.tasks.len);
        vec_push(preparing->trace->demand.tasks, *daemon);
    }
    vec_release(daemons);
}

static void complete_pool(struct preparing *preparing, struct node_pool *pool)
{
    struct catalog *catalog = preparing->decoder->catalog;
    const char *name = catalog_text(catalog, pool->name);
    node_list members = members_of(preparing, pool->name);
    if (!pool->spec || (members.len && !pool->spec->has_template))
        infer_template(preparing, pool, &members);
    if (!pool->spec->is_static)
        pool_list_offers(preparing->config, pool, catalog, preparing->notes);
    if (pool->offers.len)
        add_daemons(preparing, pool, members.len ? members.at[0] : &pool->offers.at[0].node);
    notes_add(preparing->notes, NOTE_WARNING, !pool->offers.len && !pool->spec->is_static, name,
              "NodePools allow none of the instance types that podsim knows, so they launch no node; list "
              "the cloud's types with --instance-types");
    notes_add(
        preparing->notes, NOTE_WARNING, pool->spec->is_static, name,
        "NodePools have spec.replicas, which podsim does not model; they keep the nodes that they have");
    notes_add(preparing->notes, NOTE_WARNING, pool->spec->consolidation == WHEN_BALANCED, name,
              "NodePools have the consolidationPolicy Balanced, which podsim treats as "
              "WhenEmptyOrUnderutilized; the real pools consolidate less");
    vec_release(members);
}

static int by_weight(const void *left, const void *right, void *catalog)
{
    const struct node_pool *a = left;
    const struct node_pool *b = right;
    int order = COMPARE(b->spec->weight, a->spec->weight);
    /* As upstream, the name that is later in the alphabet comes first. */
    order = order ? order : strcmp(catalog_text(catalog, b->name), catalog_text(catalog, a->name));
    return order ? order : COMPARE(a->from, b->from);
}

/* A node's versions do not track its annotations, so those of its last write apply to the whole run. */
static void find_node_facts(struct karpenter_config *config, const struct trace *trace)
{
    while (config->node_facts.len < catalog_count(&trace->catalog, KIND_NODE))
        vec_push(config->node_facts, (struct node_facts){ .created = NEVER });
    EACH (write, trace->writes) {
        uint32_t node = write->kind == KIND_NODE && (write->flags & WRITE_WHOLE)
                            ? catalog_find(&trace->catalog, KIND_NODE, 0, write->name)
                            : NONE;
        if (node == NONE)
            continue;
        const char *annotations = catalog_text(&trace->catalog, write->annotations);
        *vec_address(config->node_facts, node) = (struct node_facts){
            .created = trace_time(trace, write, write->created),
            .is_protected = strstr(annotations, "karpenter.sh/do-not-disrupt\":\"true\""),
            .is_not_consolidated = strstr(annotations, "karpenter.sh/do-not-consolidate\":\"true\""),
        };
    }
}

static void note_instance_types(const struct trace *trace, struct notes *notes)
{
    notes_add(notes, NOTE_GUESS, trace->instance_types.guessed ? (int64_t)trace->instance_types.len : 0, "",
              "instance types are taken from the input's nodes, so Karpenter launches no other; list the "
              "cloud's types with --instance-types");
    notes_add(notes, NOTE_GUESS, trace->instance_types.priced ? 0 : (int64_t)trace->instance_types.len, "",
              "instance types have no price, so Karpenter ranks them by their size; give --prices");
}

void karpenter_prepare(const struct component_reading *reading, void *state, struct trace *trace)
{
    struct karpenter_config *config = state;
    struct preparing preparing = { config, trace, reading->decoder, &reading->policy->notes,
                                   node_edits_ever(trace) };
    config->trace = trace;
    config->pricing = policy_pricing(reading->policy, trace);
    config->pool_key = catalog_intern(&trace->catalog, NODE_POOL_LABEL);
    EACH (type, trace->instance_types)
        map_set_pointer(&config->types, type->name, type);
    add_pools_of_trace(&preparing);
    add_pools_of_nodes(&preparing);
    if (config->pools.len == 0)
        decode_fail(
            reading->decoder, "",
            "Karpenter has no NodePool; add the output of `kubectl get nodepools -o yaml` to the input, "
            "or join a file of NodePools to the policy, as in -p karpenter,nodepools.yaml");
    EACH (pool, config->pools)
        complete_pool(&preparing, pool);
    vec_sort_with(config->pools, by_weight, &trace->catalog);
    EACH (step, trace->demand.steps)
        if ((step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE) &&
            trace->demand.workloads.at[step->subject].kind == KIND_DAEMON_SET)
            vec_push(config->daemon_steps, *step);
    find_node_facts(config, trace);
    EACH (node, preparing.nodes)
        vec_address(config->node_facts, (*node)->id)->is_managed = pool_name_of(config, *node) != NONE;
    EACH (request, trace->demand.drain_requests)
        EACH (drained, request->nodes)
            if (drained->replacement)
                vec_address(config->node_facts, drained->replacement->id)->is_managed =
                    pool_name_of(config, drained->replacement) != NONE;
    note_instance_types(trace, preparing.notes);
    vec_release(preparing.nodes);
}
