/* boot_times.c - how long the trace's Karpenter nodes took to join the cluster, and to become ready */
#include "base/samples.h"
#include "policy/karpenter/declaration.h"
#include "policy/karpenter/pools.h"

/* Karpenter gives up on a node that takes longer to register.  A later change to a snapshot's conditions is
 * therefore not the node's boot. */
#define LONGEST_BOOT (15 * MINUTE)

struct boots {
    const struct trace *trace;
    struct map first_nodes, first_claims; /* struct version, by name */
    struct map measured_nodes, measured_claims;
    samples registration, readiness;
};

/* When the object was created, or NEVER if that is not known. */
static usec creation_of(const struct trace *trace, const struct version *first)
{
    if (first->write->source == SOURCE_MANIFEST)
        return NEVER;
    return first->found ? trace_time(trace, first->write, first->write->created) : first->time;
}

static void add_sample(samples *list, usec from, usec to)
{
    if (from != NEVER && to != NEVER && to > from && to - from < LONGEST_BOOT)
        vec_push(*list, to - from);
}

static void measure_node(struct boots *boots, const struct version *version)
{
    const struct object *node = version->object;
    if (!map_get(&boots->first_nodes, node->name))
        map_set_pointer(&boots->first_nodes, node->name, version);
    const struct version *first = map_pointer(&boots->first_nodes, node->name);
    if (labels_get(node->labels, symbols_find(&boots->trace->catalog.symbols, NODE_POOL_LABEL)) == NONE ||
        node_is_booting(&boots->trace->catalog, NULL, node) ||
        map_add(&boots->measured_nodes, node->name, 1) > 1)
        return;
    if (version->write->source == SOURCE_SNAPSHOT)
        add_sample(&boots->readiness, version->write->created, version->write->finished);
    else if (!first->found)
        add_sample(&boots->readiness, creation_of(boots->trace, first), version->time);
}

static void measure_claim(struct boots *boots, const struct version *version)
{
    const struct object *claim = version->object;
    if (!map_get(&boots->first_claims, claim->name))
        map_set_pointer(&boots->first_claims, claim->name, version);
    const struct version *node = map_pointer(&boots->first_nodes, *(const sym *)claim->decoded);
    if (node && map_add(&boots->measured_claims, claim->name, 1) == 1)
        add_sample(&boots->registration,
                   creation_of(boots->trace, map_pointer(&boots->first_claims, claim->name)),
                   creation_of(boots->trace, node));
}

static void put_median(struct settings *settings, const struct setting_type *type, samples *list)
{
    if (list->len)
        settings_put(settings, setting_of(settings, type), (double)samples_median(list), FROM_TRACE);
    vec_release(*list);
}

void karpenter_measure_boot_times(const struct trace *trace, struct settings *settings)
{
    struct boots boots = { .trace = trace };
    if (symbols_find(&trace->catalog.symbols, NODE_POOL_LABEL) == NONE)
        return;
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE)
            measure_node(&boots, version);
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE_CLAIM)
            measure_claim(&boots, version);
    put_median(settings, &registration_delay_setting, &boots.registration);
    put_median(settings, &node_ready_delay_setting, &boots.readiness);
    map_release(&boots.first_nodes);
    map_release(&boots.first_claims);
    map_release(&boots.measured_nodes);
    map_release(&boots.measured_claims);
}
