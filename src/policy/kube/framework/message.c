#include "policy/kube/framework/message.h"

#include "base/hash.h"
#include "model/devices/claims.h"
#include "policy/kube/framework/framework_internal.h"

#define FILTERED_OUT "node is filtered out by the prefilter result"

typedef VEC(struct text) clauses;

static void add_clause(clauses *list, uint32_t count, const char *reason)
{
    if (count == 0)
        return;
    vec_push(*list, (struct text){ 0 });
    text_format(&vec_last(*list), "%u %s", count, reason);
}

/* When a pre-filter limits the scan to named nodes, upstream's reason for the other nodes also names the
 * plugin that refused the pod's nominated node.  Return that plugin's name, or NULL. */
static const char *second_plugin_named(const struct framework *framework)
{
    uint32_t node = framework->cycle.pod->nominated;
    filter_status refused =
        framework->cycle.outside && node != NONE ? framework->diagnosis->refusal.statuses[node] : 0;
    return refused && filter_status_plugin(refused) != framework->narrowed_by
               ? framework->call[filter_status_plugin(refused)].plugin->name
               : NULL;
}

static void describe(struct framework *framework, filter_status marked, struct text *out)
{
    const char *first = framework->call[filter_status_plugin(marked)].plugin->name;
    const char *second = second_plugin_named(framework);
    if (!second || filter_status_plugin(marked) != framework->narrowed_by ||
        !(marked & framework->cycle.outside)) {
        framework_describe(framework, marked, out);
        return;
    }
    bool sorted = strcmp(first, second) < 0;
    text_format(out, "node(s) didn't satisfy plugin(s) [%s %s]", sorted ? first : second,
                sorted ? second : first);
}

static bool has(const struct framework *framework, enum feature feature)
{
    return release_has(framework->cycle.release, feature);
}

static const struct taint *first_untolerated(const struct framework *framework, uint32_t node)
{
    EACH (taint, framework->cluster->nodes[node]->node->taints)
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE &&
            !node_rules_tolerate(framework->cycle.shape->spec->node_rules, taint))
            return taint;
    return NULL;
}

/* A clause for each taint that TaintToleration, which is the profile's `plugin`, refused nodes for. */
static void add_named_taints(const struct framework *framework, clauses *list, size_t plugin)
{
    const struct cluster *cluster = framework->cluster;
    const filter_status *statuses = framework->diagnosis->refusal.statuses;
    struct map counts = { 0 };
    VEC(const struct taint *) taints = { 0 };
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        const struct taint *taint = statuses[node] && filter_status_plugin(statuses[node]) == plugin
                                        ? first_untolerated(framework, node)
                                        : NULL;
        if (taint && map_add(&counts, key_pair(taint->key, taint->value), 1) == 1)
            vec_push(taints, taint);
    }
    EACH (taint, taints) {
        add_clause(list, (uint32_t)map_get(&counts, key_pair((*taint)->key, (*taint)->value)), "");
        text_format(&vec_last(*list), "node(s) had untolerated taint {%s: %s}",
                    catalog_text(cluster->catalog, (*taint)->key),
                    catalog_text(cluster->catalog, (*taint)->value));
    }
    vec_release(taints);
    map_release(&counts);
}

static void add_reason(struct framework *framework, clauses *list, filter_status marked, uint32_t nodes)
{
    size_t plugin = filter_status_plugin(marked);
    bool is_outside = plugin == framework->narrowed_by && (marked & framework->cycle.outside);
    if (is_outside && !has(framework, FEATURE_TEXT_UNSATISFIED_PLUGINS)) {
        add_clause(list, has(framework, FEATURE_TEXT_FILTERED_OUT) ? nodes : 0, FILTERED_OUT);
    } else if (framework->call[plugin].plugin == &taint_toleration_plugin &&
               !has(framework, FEATURE_TEXT_HIDES_TAINTS)) {
        add_named_taints(framework, list, plugin);
    } else {
        add_clause(list, nodes, "");
        describe(framework, marked, &vec_last(*list));
    }
}

static void add_rejections(struct framework *framework, clauses *list, const struct rejections *rejections)
{
    for (filter_status plugin = 0; plugin < framework->profile->plugin_count; plugin++)
        for (size_t reason = 0; reason < MOST_REASONS; reason++)
            if (rejections->by_reason[plugin][reason])
                add_reason(framework, list, plugin << STATUS_PLUGIN_SHIFT | REASON(reason),
                           rejections->by_reason[plugin][reason]);
}

static int bytewise(const void *a, const void *b)
{
    return strcmp(text_string(a), text_string(b));
}

/* Upstream sorts the clauses as strings, so "10 x" comes before "2 y".  Releases the list. */
static void write_sentence(const struct framework *framework, clauses *list, struct text *out)
{
    vec_sort(*list, bytewise);
    text_format(out, "0/%zu nodes are available:", framework->cluster->node_count);
    EACH (clause, *list) {
        text_format(out, " %s%s", text_string(clause), clause == &vec_last(*list) ? "." : ",");
        text_release(clause);
    }
    vec_release(*list);
}

static void write_preemption(struct framework *framework, const struct preemption *preemption,
                             struct text *out)
{
    const struct rejections *filtered = &framework->diagnosis->refusal.rejections;
    clauses list = { 0 };
    text_format(out, "preemption: ");
    if (preemption->result == PREEMPTION_FORBIDDEN) {
        text_format(out, "not eligible due to preemptionPolicy=Never.");
    } else if (preemption->result == PREEMPTION_UNDER_WAY) {
        text_format(out, "not eligible due to a terminating pod on the nominated node.");
    } else {
        add_clause(&list, filtered->total - filtered->resolvable, "Preemption is not helpful for scheduling");
        add_clause(&list, preemption->without_victims, "No preemption victims found for incoming pod");
        add_rejections(framework, &list, preemption->rejections);
        write_sentence(framework, &list, out);
    }
}

static bool pre_filter_ran(const struct framework *framework, const struct kube_plugin *plugin)
{
    EACH (index, framework->profile->order[AT_PRE_FILTER])
        if (framework->call[*index].plugin == plugin || *index == framework->narrowed_by)
            return framework->call[*index].plugin == plugin;
    return false;
}

void refusal_message(struct framework *framework, const struct preemption *preemption, struct text *out)
{
    if (framework->config->write_refusal) {
        framework->config->write_refusal(framework, framework->cycle.pod_id, out);
        return;
    }
    const struct refusal *refusal = &framework->diagnosis->refusal;
    bool has_claims_plugin = has(framework, FEATURE_DYNAMIC_RESOURCE_ALLOCATION) &&
                             profile_plugin(framework->profile, &dynamic_resources_plugin, AT_POST_FILTER);
    bool has_claims =
        !refusal->pre_filter_reason && (framework->cycle.shape->spec->resource_claims.len ||
                                        pod_needs_devices(framework->cluster, framework->cycle.shape));
    clauses list = { 0 };
    if (framework->cluster->node_count == 0) {
        text_format(out, "no nodes available to schedule pods");
        return;
    }
    add_rejections(framework, &list, &refusal->rejections);
    write_sentence(framework, &list, out);
    if (refusal->pre_filter_reason)
        text_format(out, " %s.", refusal->pre_filter_reason);
    if (refusal->pre_filter_reason && has_claims_plugin &&
        !pre_filter_ran(framework, &dynamic_resources_plugin)) {
        /* The post-filter of DynamicResources fails, because its pre-filter never ran. */
        text_format(out, " not found");
    } else if (preemption->result != PREEMPTION_FOUND) {
        if (has_claims_plugin && has(framework, FEATURE_TEXT_NO_NEW_CLAIMS))
            text_format(out, " %s%s", has_claims ? "still not schedulable" : "no new claims to deallocate",
                        preemption->result == PREEMPTION_OFF ? "" : ",");
        if (preemption->result != PREEMPTION_OFF) {
            text_format(out, " ");
            write_preemption(framework, preemption, out);
        }
    } else if (has(framework, FEATURE_TEXT_PREEMPTION_FOUND)) {
        text_format(out,
                    " preemption: found a potential placement for pod on node %s, preempting %zu victims",
                    catalog_node_name(framework->cluster->catalog, preemption->chosen->node),
                    preemption->chosen->victim_count);
    }
}

static uint64_t mix_rejections(uint64_t digest, const struct rejections *rejections, uint64_t plugins)
{
    EACH_BIT (plugin, rejections->total ? plugins : 0)
        if (rejections->nodes[plugin])
            digest = hash_mix(digest + plugin, hash_bytes(rejections->by_reason[plugin],
                                                          sizeof rejections->by_reason[plugin]));
    return digest;
}

uint64_t refusal_digest(const struct framework *framework, const struct preemption *preemption)
{
    const struct refusal *refusal = &framework->diagnosis->refusal;
    uint64_t digest = hash_mix(framework->cluster->node_count,
                               key_pair(preemption->result, second_plugin_named(framework) != NULL));
    digest = mix_rejections(digest, &refusal->rejections, refusal->rejectors);
    if (preemption->chosen && has(framework, FEATURE_TEXT_PREEMPTION_FOUND))
        return hash_mix(digest, preemption->chosen->victim_count);
    if (preemption->result != PREEMPTION_NOT_HELPFUL)
        return digest;
    digest = hash_mix(digest, key_pair(refusal->rejections.resolvable, preemption->without_victims));
    return mix_rejections(digest, preemption->rejections, bits_below(framework->profile->plugin_count));
}

static bool is_known_reason(const char *reason)
{
    /* These reasons vary: they name a resource, a list of plugins or, in older releases, the taint. */
    if (starts_with(reason, "Insufficient ") || starts_with(reason, "Too many pods") ||
        starts_with(reason, "node(s) didn't satisfy plugin(s) [NodeAffinity ") ||
        starts_with(reason, "node(s) had untolerated taint") || starts_with(reason, FILTERED_OUT))
        return true;
    for (const struct kube_plugin *const *plugin = default_plugins; *plugin; plugin++)
        for (const char *const *known = (*plugin)->reasons; known && *known; known++)
            if (starts_with_any_wording(reason, *known))
                return true;
    return false;
}

bool message_is_modelled(const char *message)
{
    const char *clause = starts_with(message, "0/") ? strstr(message, "nodes are available: ") : NULL;
    if (!clause)
        return !*message || starts_with(message, "no nodes available");
    const char *end = strstr(clause, ". ");
    for (clause = strchr(clause, ':'); clause && (!end || clause < end); clause = strstr(clause + 1, ", "))
        if (!is_known_reason(clause + 2 + strspn(clause + 2, "0123456789 ")))
            return false;
    return true;
}
