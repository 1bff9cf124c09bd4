/* cause.c - reduce the filter results of all nodes to one cause of a pod's wait
 *
 * A cause is what a cure would remove.  If the pod could use no node even in an empty cluster,
 * lasting_cause.c says why.  Otherwise only the nodes that it selects and tolerates count.  A filter that
 * refuses such a node although the node has room is the cause.  Failing that, the cause is a lack of room on
 * the nodes that pass every other filter: fragmentation if they have enough together, and otherwise a
 * shortage. */
#include "policy/kube/framework/framework_internal.h"

/* The free room on some nodes, and how many of those nodes lack each of the pod's needs. */
struct free_room {
    double spare[MOST_REASONS];
    uint32_t lacking[MOST_REASONS];
    uint32_t nodes;
};

/* What every filter says about one node, and not only the first that refuses it. */
struct full_status {
    bool excluded;            /* by the pod's selector, a taint or a cordon */
    filter_status constraint; /* marked; from any other filter but that for room */
    filter_status room;
};

static const struct kube_plugin *plugin_of(const struct framework *framework, filter_status marked)
{
    return framework->call[filter_status_plugin(marked)].plugin;
}

static bool is_refused_by(const struct refusal *refusal, size_t plugin, uint32_t node)
{
    return refusal->statuses[node] && filter_status_plugin(refusal->statuses[node]) == plugin;
}

static bool is_outside(const struct framework *framework, uint32_t node)
{
    return framework->cycle.refusal ||
           (framework->cycle.outside && !index_vec_has(&framework->cycle.named, node));
}

/* A loaded plugin may have side effects, so it is never asked about a node that the cycle kept from it. */
static bool may_ask_again(const struct framework *framework, size_t index)
{
    return framework->own_plugins[framework->profile_index] & BIT(index);
}

static filter_status ask_again(const struct framework *framework, size_t index, uint32_t node)
{
    const struct call *call = &framework->call[index];
    filter_status found = may_ask_again(framework, index) ? call->plugin->filter(call, node) : 0;
    return found ? found | (filter_status)index << STATUS_PLUGIN_SHIFT : 0;
}

static void add_status(const struct framework *framework, struct full_status *status, filter_status marked)
{
    const struct kube_plugin *plugin = plugin_of(framework, marked);
    if (is_node_rule(plugin))
        status->excluded = true;
    else if (plugin->checks_resources)
        status->room = marked;
    else if (!status->constraint || is_volume_reach(plugin))
        status->constraint = marked;
}

static struct full_status full_status_of(const struct framework *framework, const struct refusal *refusal,
                                         uint32_t node)
{
    filter_status first = refusal->statuses[node];
    struct full_status status = { .excluded =
                                      !framework->cluster->nodes[node] || is_outside(framework, node) };
    bool is_later = false;
    if (first)
        add_status(framework, &status, first);
    for (size_t i = 0; first && i < framework->filters.len && !status.excluded; i++) {
        filter_status found = is_later ? ask_again(framework, framework->filters.at[i], node) : 0;
        if (found)
            add_status(framework, &status, found);
        is_later |= framework->filters.at[i] == filter_status_plugin(first);
    }
    return status;
}

bool framework_may_use(const struct framework *framework, const struct refusal *refusal, uint32_t node)
{
    struct full_status status = full_status_of(framework, refusal, node);
    return !status.excluded && !status.constraint;
}

filter_status framework_status_from(const struct framework *framework, const struct refusal *refusal,
                                    const char *plugin, uint32_t node)
{
    filter_status first = refusal->statuses[node];
    if (first && same(plugin_of(framework, first)->name, plugin))
        return first;
    EACH (index, framework->filters)
        if (first && !is_outside(framework, node) && same(framework->call[*index].plugin->name, plugin))
            return ask_again(framework, *index, node);
    return 0;
}

/* A shortage of any resource takes precedence over fragmentation.  Among resources with the same cause,
 * choose the resource that most nodes lack. */
struct reason cause_of_lack(const struct catalog *catalog, amounts needs, const double *spare,
                            const uint32_t *lacking)
{
    struct reason reason = because(CAUSE_FRAGMENTATION);
    uint32_t most = 0;
    for (size_t i = 0; i < needs.len; i++) {
        if (lacking[i] == 0)
            continue;
        bool is_short = spare[i] < (double)needs.at[i].value;
        enum cause cause = is_short ? CAUSE_SHORTAGE : CAUSE_FRAGMENTATION;
        if (cause == reason.cause ? lacking[i] > most : is_short) {
            reason = (struct reason){ cause, catalog_resource_name(catalog, needs.at[i].resource), NEVER };
            most = lacking[i];
        }
    }
    return reason;
}

static struct reason lack_of_room(const struct framework *framework, const double *spare,
                                  const uint32_t *lacking)
{
    return cause_of_lack(framework->cluster->catalog, framework->cycle.shape->spec->requests->needs, spare,
                         lacking);
}

static double spare_where_refused(const struct cluster *cluster, const struct refusal *refusal, size_t fit,
                                  uint32_t resource)
{
    if (refusal->rejections.nodes[fit] == cluster->node_count)
        return cluster->capacity[resource] - cluster->usage[resource];
    double spare = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (is_refused_by(refusal, fit, node))
            spare += (double)cluster_spare(cluster, resource, node);
    return spare;
}

/* The usual case, in which the nodes that the pod may use are those that the resource filter `fit` refused.
 */
static struct reason lack_of_room_alone(const struct framework *framework, const struct refusal *refusal,
                                        size_t fit)
{
    amounts needs = framework->cycle.shape->spec->requests->needs;
    const uint32_t *lacking = refusal->rejections.by_reason[fit];
    double spare[MOST_REASONS];
    for (size_t i = 0; i < needs.len; i++)
        spare[i] =
            lacking[i] ? spare_where_refused(framework->cluster, refusal, fit, needs.at[i].resource) : 0;
    return lack_of_room(framework, spare, lacking);
}

static void add_to_pool(const struct framework *framework, struct free_room *pool, uint32_t node,
                        filter_status room)
{
    amounts needs = framework->cycle.shape->spec->requests->needs;
    pool->nodes++;
    for (size_t i = 0; i < needs.len; i++) {
        pool->spare[i] += (double)cluster_spare(framework->cluster, needs.at[i].resource, node);
        pool->lacking[i] += (room & REASON(i)) != 0;
    }
}

/* Of the nodes whose bits are set in `mask`, those that every filter after `fit` accepts. */
static uint64_t pass_later_filters(const struct framework *framework, size_t fit, const uint32_t *nodes,
                                   uint64_t mask)
{
    for (size_t i = framework->filters.len; mask && framework->filters.at[--i] != fit;) {
        size_t index = framework->filters.at[i];
        const struct call *call = &framework->call[index];
        if (call->plugin->filter_among && bits_count(mask) > 1)
            mask = call->plugin->filter_among(call, nodes, mask);
        else
            EACH_BIT (bit, mask)
                mask &= ask_again(framework, index, nodes[bit]) ? ~BIT(bit) : mask;
    }
    return mask;
}

static bool lacks_only_room(const struct framework *framework, const struct refusal *refusal, size_t fit,
                            uint32_t node)
{
    return is_refused_by(refusal, fit, node) && pass_later_filters(framework, fit, &node, 1);
}

static const struct spare_nodes *spare_nodes_of(struct framework *framework, uint32_t resource)
{
    const struct cluster *cluster = framework->cluster;
    struct spare_nodes *nodes = &framework->spare_nodes;
    if (nodes->resource == resource && nodes->revision == cluster->revision)
        return nodes;
    nodes->resource = resource;
    nodes->revision = cluster->revision;
    nodes->overcommitted.len = nodes->with_spare.len = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        int64_t spare = cluster_spare(cluster, resource, node);
        if (spare > 0)
            vec_push(nodes->with_spare, node);
        else if (spare < 0)
            vec_push(nodes->overcommitted, node);
    }
    return nodes;
}

/* Whether the nodes that lack only room have enough of one need together.  A few nodes usually settle that.
 */
static bool have_enough_together(struct framework *framework, const struct refusal *refusal, size_t fit,
                                 struct amount need)
{
    const struct spare_nodes *nodes = spare_nodes_of(framework, need.resource);
    double spare = 0;
    EACH (node, nodes->overcommitted)
        if (lacks_only_room(framework, refusal, fit, *node))
            spare += (double)cluster_spare(framework->cluster, need.resource, *node);
    EACH (node, nodes->with_spare) {
        if (lacks_only_room(framework, refusal, fit, *node))
            spare += (double)cluster_spare(framework->cluster, need.resource, *node);
        if (spare >= (double)need.value)
            return true;
    }
    return false;
}

/* The one need that nodes lack, or NULL if they lack several. */
static const struct amount *only_lacking_need(const struct framework *framework,
                                              const struct refusal *refusal, size_t fit)
{
    amounts needs = framework->cycle.shape->spec->requests->needs;
    const struct amount *only = NULL;
    for (size_t i = 0; i < needs.len; i++) {
        if (refusal->rejections.by_reason[fit][i] && only)
            return NULL;
        only = refusal->rejections.by_reason[fit][i] ? &needs.at[i] : only;
    }
    return only;
}

/* A faster weigh_all_filters, if `fit` refused all the nodes that the pod may use.  The cause is CAUSES if
 * the later filters accept none of them. */
static struct reason lack_of_room_before_other_filters(struct framework *framework,
                                                       const struct refusal *refusal, size_t fit)
{
    size_t slots = framework->cluster->node_slots;
    const struct amount *need = only_lacking_need(framework, refusal, fit);
    for (uint32_t node = 0; need && node < MIN(slots, BLOCK); node++)
        if (lacks_only_room(framework, refusal, fit, node))
            return (struct reason){ have_enough_together(framework, refusal, fit, *need) ? CAUSE_FRAGMENTATION
                                                                                         : CAUSE_SHORTAGE,
                                    catalog_resource_name(framework->cluster->catalog, need->resource),
                                    NEVER };
    struct free_room usable = { 0 };
    for (uint32_t node = 0; node < slots;) {
        uint32_t full[BLOCK];
        size_t count = 0;
        for (; node < slots && count < BLOCK; node++)
            if (is_refused_by(refusal, fit, node))
                full[count++] = node;
        EACH_BIT (bit, pass_later_filters(framework, fit, full, bits_below(count)))
            add_to_pool(framework, &usable, full[bit], refusal->statuses[full[bit]]);
    }
    return usable.nodes ? lack_of_room(framework, usable.spare, usable.lacking) : because(CAUSES);
}

/* A volume decides which nodes count at all, so it is blamed only if no other filter refuses the rest. */
static const struct kube_plugin *most_refusing(const struct framework *framework, const uint32_t *refused)
{
    const struct kube_plugin *worst = NULL;
    uint32_t most = 0;
    for (size_t index = 0; index < framework->profile->plugin_count; index++) {
        const struct kube_plugin *plugin = framework->call[index].plugin;
        uint32_t weight = is_volume_reach(plugin) ? 1 : 1 + refused[index];
        if (refused[index] && weight > most) {
            worst = plugin;
            most = weight;
        }
    }
    return worst;
}

/* If every node is both full and refused for the pods on it, as by anti-affinity, more nodes would cure both.
 */
static struct reason weigh_all_filters(const struct framework *framework, const struct refusal *refusal,
                                       size_t closest)
{
    struct free_room usable = { 0 };
    struct free_room crowded = { 0 };
    uint32_t with_room[MOST_PLUGINS] = { 0 };
    uint32_t without_room[MOST_PLUGINS] = { 0 };
    for (uint32_t node = 0; node < framework->cluster->node_slots; node++) {
        struct full_status status = full_status_of(framework, refusal, node);
        if (status.excluded)
            continue;
        if (status.constraint)
            (status.room ? without_room : with_room)[filter_status_plugin(status.constraint)]++;
        if (status.room && !(status.constraint & UNRESOLVABLE))
            add_to_pool(framework, status.constraint ? &crowded : &usable, node, status.room);
    }
    if (most_refusing(framework, with_room))
        return ruled_out_by(most_refusing(framework, with_room));
    const struct free_room *pool = usable.nodes ? &usable : &crowded;
    struct reason reason = lack_of_room(framework, pool->spare, pool->lacking);
    const struct kube_plugin *blocker = most_refusing(framework, without_room);
    if (usable.nodes || reason.cause == CAUSE_SHORTAGE)
        return reason;
    return ruled_out_by(blocker ? blocker : framework->call[closest].plugin);
}

static struct reason lasting_cause_of(struct framework *framework)
{
    struct diagnosis *diagnosis = framework->diagnosis;
    uint64_t stamp = lasting_cause_stamp(framework);
    if (diagnosis->lasting_stamp != stamp || framework->cycle.shape->spec->volumes)
        diagnosis->lasting_cause = cycle_lasting_cause(framework);
    diagnosis->lasting_stamp = stamp;
    return diagnosis->lasting_cause;
}

static struct reason find_cause(struct framework *framework, const struct refusal *refusal)
{
    if (framework->filtered.len)
        return ruled_out_by(plugin_of(framework, vec_last(framework->filtered).marked));
    size_t closest = framework->narrowed_by; /* the last filter that refused a node */
    size_t fit = NONE;
    bool only_room = true; /* only node rules refused nodes before `fit`, and no filter after it */
    size_t unasked = 0;    /* the filters after `fit` that are to be asked about the nodes that it refused */
    EACH (index, framework->filters) {
        const struct kube_plugin *plugin = framework->call[*index].plugin;
        bool refused = refusal->rejections.nodes[*index] &&
                       !(framework->cycle.outside && *index == framework->narrowed_by);
        closest = refused ? *index : closest;
        if (!plugin->checks_resources)
            only_room &= !refused || (fit == NONE && is_node_rule(plugin));
        unasked += fit != NONE && !plugin->checks_resources && may_ask_again(framework, *index);
        fit = plugin->checks_resources ? *index : fit;
    }
    struct reason lasting = lasting_cause_of(framework);
    if (lasting.cause != CAUSES)
        return lasting;
    if (only_room && closest == fit && unasked == 0)
        return lack_of_room_alone(framework, refusal, fit);
    if (only_room && closest == fit && framework->mode != DECIDE_REFERENCE) {
        struct reason reason = lack_of_room_before_other_filters(framework, refusal, fit);
        if (reason.cause != CAUSES)
            return reason;
    }
    /* The nodes that reached the last filter have passed every other, so no filter need be asked again. */
    const struct kube_plugin *last = framework->call[closest].plugin;
    if (framework->filters.len && closest == vec_last(framework->filters) && closest != fit &&
        !is_node_rule(last) && !is_volume_reach(last))
        return ruled_out_by(last);
    return weigh_all_filters(framework, refusal, closest);
}

struct reason framework_cause(struct framework *framework, const struct refusal *refusal)
{
    struct diagnosis *diagnosis = framework->diagnosis;
    if (framework->borrows_diagnosis)
        return find_cause(framework, refusal);
    if (!diagnosis->has_cause)
        diagnosis->cause = find_cause(framework, refusal);
    diagnosis->has_cause = true;
    return diagnosis->cause;
}
