#include "analysis/explain/amounts.h"

#include "analysis/explain/volumes.h"
#include "model/devices/claims.h"

struct describing {
    struct framework *framework;
    const struct cluster *cluster;
    const struct refusal *refusal;
    const struct amounts_request *request;
    const struct shape *shape;
    struct text *out;
};

int64_t spare_for_pod(const struct cluster *cluster, uint32_t pod, uint32_t resource, uint32_t node)
{
    int64_t spare = cluster_spare(cluster, resource, node);
    EACH (id, cluster->nominated_pods[node]) {
        const struct pod *nominee = cluster_pod(cluster, *id);
        if (*id != pod && nominee->priority >= cluster_pod(cluster, pod)->priority)
            spare -= amount_of(nominee->shape->spec->requests->needs, resource);
    }
    return MAX(spare, 0);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static bool selects_and_tolerates(const struct shape *shape, const struct object *node)
{
    return node && node_rules_select(shape->spec->node_rules, node) &&
           node_rules_tolerate_node(shape->spec->node_rules, node);
}

static bool is_refused_by(const struct describing *describing, const char *plugin, uint32_t node)
{
    return framework_status_from(describing->framework, describing->refusal, plugin, node);
}

static void describe_size(const struct describing *describing, struct amount need)
{
    const struct cluster *cluster = describing->cluster;
    const char *name = catalog_resource_name(cluster->catalog, need.resource);
    uint32_t largest = NONE;
    int64_t most = 0;
    size_t usable = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        if (!selects_and_tolerates(describing->shape, cluster->nodes[node]))
            continue;
        int64_t size = framework_node_size(describing->framework, node, need.resource);
        usable++;
        largest = largest == NONE || size > most ? node : largest;
        most = MAX(most, size);
    }
    text_format(describing->out, "it needs %s %s, so it is larger than any node%s",
                quantity_text(need.resource, (double)need.value).text, name,
                usable < cluster->node_count ? " that it may use" : "");
    if (most >= need.value)
        text_format(describing->out, ": those with that much have too little of another resource");
    else if (largest != NONE)
        text_format(describing->out, ": the largest has %s%s",
                    quantity_text(need.resource, (double)most).text,
                    most < cluster->allocatable[need.resource][largest] ? " beside its DaemonSet pods" : "");
}

/* The free room would do for this pod alone, so show who else waits for it. */
static void describe_rivals(const struct describing *describing, uint32_t resource)
{
    size_t waiting = 0;
    double needed = 0;
    for (uint32_t id = 0; id < describing->cluster->pods.len; id++) {
        const struct pod *pod = cluster_pod(describing->cluster, id);
        int64_t need = pod->shape && pod->node == NONE && !pod->shape->spec->gated
                           ? amount_of(pod->shape->spec->requests->needs, resource)
                           : 0;
        waiting += need > 0;
        needed += (double)need;
    }
    if (waiting > 1)
        text_format(describing->out, "; %s waiting pods need %s in all, and those ahead would take the room",
                    count_text((double)waiting).text, quantity_text(resource, needed).text);
}

static void describe_cordoned_room(const struct describing *describing)
{
    const struct cluster *cluster = describing->cluster;
    size_t count = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        bool would_do = cluster->nodes[node] &&
                        is_refused_by(describing, node_unschedulable_plugin.name, node) &&
                        node_rules_select(describing->shape->spec->node_rules, cluster->nodes[node]);
        EACH (need, describing->shape->spec->requests->needs)
            would_do = would_do && need->value <= cluster_spare(cluster, need->resource, node);
        count += would_do;
    }
    if (count)
        text_format(describing->out, "; %zu cordoned node%s %s room", count, plural(count),
                    count == 1 ? "has" : "have");
}

static void describe_room(const struct describing *describing, struct amount need)
{
    const struct cluster *cluster = describing->cluster;
    const char *name = catalog_resource_name(cluster->catalog, need.resource);
    const char *cause = describing->request->cause;
    struct brief needed = quantity_text(need.resource, (double)need.value);
    double total = 0;
    int64_t most = 0;
    size_t eligible = 0;
    if (cluster->capacity[need.resource] == 0 && cluster->node_count) {
        text_format(describing->out, "no node has any %s, needs %s", name, needed.text);
        return;
    }
    if (cause ? same(cause, cause_name(CAUSE_OVERSIZED))
              : framework_cause(describing->framework, describing->refusal).cause == CAUSE_OVERSIZED) {
        describe_size(describing, need);
        return;
    }
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        if (!framework_may_use(describing->framework, describing->refusal, node))
            continue;
        int64_t spare = spare_for_pod(cluster, describing->request->pod, need.resource, node);
        total += (double)spare;
        most = MAX(most, spare);
        eligible++;
    }
    text_format(describing->out, "%s %s free", quantity_text(need.resource, total).text,
                need.resource == RESOURCE_CPU ? "CPUs" : name);
    if (eligible < cluster->node_count)
        text_format(describing->out, " on the %zu node%s that it may use", eligible, plural(eligible));
    text_format(describing->out, ", at most %s on a node, needs %s",
                quantity_text(need.resource, (double)most).text, needed.text);
    if (cause && same(cause, cause_name(CAUSE_SHORTAGE)) && total >= (double)need.value)
        describe_rivals(describing, need.resource);
    describe_cordoned_room(describing);
}

/* Upstream's message does not say which label failed to match.  A label that no node has is usually a typing
 * mistake. */
static void describe_unmet_selector(const struct describing *describing)
{
    const struct cluster *cluster = describing->cluster;
    EACH (wanted, describing->shape->spec->node_rules->selector) {
        bool met = false;
        for (uint32_t node = 0; node < cluster->node_slots && !met; node++)
            met = cluster->nodes[node] && selector_matches(&(struct selector){ .at = wanted, .len = 1 },
                                                           cluster->nodes[node]->labels);
        if (!met && wanted->values.len == 1)
            text_format(describing->out, "; no node has the label %s=%s",
                        catalog_text(cluster->catalog, wanted->key),
                        catalog_text(cluster->catalog, wanted->values.at[0]));
    }
}

/* The taints of the nodes that the pod selects, each once. */
static void describe_taints(const struct describing *describing)
{
    enum { MOST_NAMED = 3 };
    const struct cluster *cluster = describing->cluster;
    const struct node_rules *rules = describing->shape->spec->node_rules;
    index_vec keys = { 0 };
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node] && node_rules_select(rules, cluster->nodes[node]))
            EACH (taint, cluster->nodes[node]->node->taints)
                if (taint->effect != EFFECT_PREFER_NO_SCHEDULE && !node_rules_tolerate(rules, taint) &&
                    !index_vec_has(&keys, taint->key))
                    vec_push(keys, taint->key);
    for (size_t i = 0; i < MIN(keys.len, MOST_NAMED); i++)
        text_format(describing->out, "%s%s", i ? ", " : "; it does not tolerate ",
                    catalog_text(cluster->catalog, keys.at[i]));
    if (keys.len > MOST_NAMED)
        text_format(describing->out, " and %zu more", keys.len - MOST_NAMED);
    vec_release(keys);
}

/* The node that comes closest shows best what is lacking. */
static void describe_devices(const struct describing *describing, filter_status example)
{
    const struct cluster *cluster = describing->cluster;
    uint32_t node = NONE;
    uint64_t most = 0;
    for (uint32_t other = 0; other < cluster->node_slots && !describing->refusal->pre_filter_reason;
         other++) {
        uint64_t rank = describing->refusal->statuses[other] == example
                            ? 1 + rank_by_supply(cluster, describing->shape, other)
                            : 0;
        node = rank > most ? other : node;
        most = MAX(most, rank);
    }
    if (node == NONE)
        return;
    describe_unmet_claims(cluster, describing->shape, node, describing->out);
    text_format(describing->out, ", as on %s", catalog_node_name(cluster->catalog, node));
}

static void describe_constraint(const struct describing *describing, const char *plugin)
{
    const struct cluster *cluster = describing->cluster;
    filter_status example = 0;
    size_t refused = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        filter_status status =
            framework_status_from(describing->framework, describing->refusal, plugin, node);
        refused += status != 0;
        example = example ? example : status;
    }
    if (!refused)
        return;
    text_format(describing->out, "%zu of %zu node%s: ", refused, cluster->node_count,
                plural(cluster->node_count));
    size_t before = describing->out->len;
    if (describing->refusal->pre_filter_reason)
        text_format(describing->out, "%s", describing->refusal->pre_filter_reason);
    framework_describe(describing->framework, example, describing->out);
    if (describing->out->len == before)
        text_format(describing->out, "the plugin gave no reason");
    if (same(plugin, node_affinity_plugin.name))
        describe_unmet_selector(describing);
    else if (same(plugin, taint_toleration_plugin.name))
        describe_taints(describing);
    else if (same(plugin, node_unschedulable_plugin.name))
        text_format(describing->out, "; every node that it could otherwise use is cordoned");
    else if (same(plugin, dynamic_resources_plugin.name))
        describe_devices(describing, example);
    describe_volumes(cluster, describing->request->run, describing->shape, plugin, describing->out);
}

void describe_amounts(struct framework *framework, const struct cluster *cluster,
                      const struct refusal *refusal, const struct amounts_request *request, struct text *out)
{
    struct describing describing = {
        framework, cluster, refusal, request, cluster_pod(cluster, request->pod)->shape, out
    };
    size_t passing = cluster->node_count - refusal->rejections.total;
    EACH (need, describing.shape->spec->requests->needs)
        if (same(request->detail, catalog_resource_name(cluster->catalog, need->resource)))
            describe_room(&describing, *need);
    describe_constraint(&describing, request->detail);
    if (!out->len && passing)
        text_format(out, "%zu of %zu node%s could take it", passing, cluster->node_count,
                    plural(cluster->node_count));
}
