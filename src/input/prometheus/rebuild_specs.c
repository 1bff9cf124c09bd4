/* rebuild_specs.c - writes as much of a pod's spec, or of a template, as metrics show */
#include <math.h>

#include "base/hash.h"
#include "input/prometheus/names.h"
#include "input/prometheus/rebuild_internal.h"

#define TEMPLATE_HASH_LABEL "pod-template-hash"

json_t *quantity_json(double value)
{
    return value == floor(value) ? json_sprintf("%.0f", value) : json_sprintf("%.0fm", value * 1000);
}

json_t *amounts_json(const struct rebuild *rebuild, const struct lifetime *lifetime, enum family family,
                     usec seen)
{
    json_t *map = json_object();
    series_list list = series_of(lifetime, family);
    EACH (series, list) {
        const struct sample_span *span = span_at(lifetime, series, seen);
        if (span && series->labels[0])
            json_object_set_new(map, original_key(label_text(&rebuild->lifetimes, series, 0)).text,
                                quantity_json(span->value));
    }
    return map;
}

json_t *labels_json(const struct rebuild *rebuild, const struct lifetime *lifetime, enum family family,
                    usec seen)
{
    json_t *map = json_object();
    series_list list = series_of(lifetime, family);
    EACH (series, list)
        if (span_at(lifetime, series, seen) && series->labels[0])
            json_object_set_new(map, original_key(label_text(&rebuild->lifetimes, series, 0)).text,
                                json_string(label_text(&rebuild->lifetimes, series, 1)));
    return map;
}

/* Take over `value`, and leave it out if it is empty. */
static void set_unless_empty(json_t *object, const char *key, json_t *value)
{
    if (json_object_size(value) || json_array_size(value) || json_string_length(value))
        json_object_set(object, key, value);
    json_decref(value);
}

static uint64_t sidecar_key(const struct lifetime *pod, const char *container)
{
    return hash_mix(hash_text(pod->namespace), hash_text(container));
}

/* A pod's resources do not come and go, so each holds from the start until its next value. */
static void add_resources(const struct rebuild *rebuild, json_t *by_name, series_list list, const char *part,
                          usec seen)
{
    EACH (series, list) {
        const char *name = label_text(&rebuild->lifetimes, series, 1);
        const struct sample_span *span = series->spans.at;
        while (span < &vec_last(series->spans) && span[1].first <= seen)
            span++;
        json_t *container = member_or_create(by_name, name, json_object);
        json_object_set_new(container, "name", json_string(name));
        if (series->labels[0])
            json_object_set_new(
                member_or_create(member_or_create(container, "resources", json_object), part, json_object),
                original_key(label_text(&rebuild->lifetimes, series, 0)).text, quantity_json(span->value));
    }
}

/* Metrics lose the order of init containers.  Sidecars go first, which asks for the most. */
static json_t *containers_json(const struct rebuild *rebuild, const struct lifetime *pod, bool init,
                               usec seen)
{
    json_t *by_name = json_object();
    json_t *list = json_array();
    size_t sidecars = 0;
    add_resources(rebuild, by_name, series_of(pod, init ? FAMILY_INIT_REQUESTS : FAMILY_REQUESTS), "requests",
                  seen);
    add_resources(rebuild, by_name, series_of(pod, init ? FAMILY_INIT_LIMITS : FAMILY_LIMITS), "limits",
                  seen);
    for (void *at = json_object_iter(by_name); at; at = json_object_iter_next(by_name, at)) {
        bool is_sidecar = init && map_get(&rebuild->sidecars, sidecar_key(pod, json_object_iter_key(at)));
        if (is_sidecar)
            json_object_set_new(json_object_iter_value(at), "restartPolicy", json_string("Always"));
        json_array_insert(list, is_sidecar ? sidecars++ : json_array_size(list), json_object_iter_value(at));
    }
    if (!init && json_array_size(list) == 0)
        json_array_append_new(list, json_object());
    json_decref(by_name);
    return list;
}

static json_t *tolerations_json(const struct rebuild *rebuild, const struct rebuilt *pod)
{
    static const char *const keys[] = { "key", "operator", "value", "effect" };
    json_t *list = json_array();
    series_list tolerations = series_of(pod->lifetime, FAMILY_TOLERATION);
    EACH (series, tolerations) {
        json_t *toleration = json_object();
        int64_t limit;
        for (size_t i = 0; i < ARRAY_LEN(keys); i++)
            set_unless_empty(toleration, keys[i], json_string(label_text(&rebuild->lifetimes, series, i)));
        if (!series->labels[0])
            json_object_set_new(toleration, "operator", json_string("Exists"));
        if (parse_integer(label_text(&rebuild->lifetimes, series, ARRAY_LEN(keys)), &limit))
            json_object_set_new(toleration, "tolerationSeconds", json_integer(limit));
        json_array_append_new(list, toleration);
    }
    json_t *inferred = tolerations.len ? NULL : pod->top->tolerations;
    for (void *at = json_object_iter(inferred); at; at = json_object_iter_next(inferred, at))
        json_array_append_new(list,
                              json_pack("{ssss}", "key", json_object_iter_key(at), "operator", "Exists"));
    return list;
}

static json_t *claims_json(const struct rebuild *rebuild, const struct lifetime *pod, enum family family)
{
    json_t *list = json_array();
    series_list claims = series_of(pod, family);
    EACH (claim, claims) {
        json_t *item = json_pack("{ss}", "name", label_text(&rebuild->lifetimes, claim, 0));
        if (family == FAMILY_VOLUME_CLAIM)
            json_object_set_new(item, "persistentVolumeClaim",
                                json_pack("{ss}", "claimName", label_text(&rebuild->lifetimes, claim, 1)));
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *node_name_term(const char *node)
{
    return json_pack("{s[{sssss[s]}]}", "matchFields", "key", "metadata.name", "operator", "In", "values",
                     node);
}

static json_t *affinity_to(json_t *terms)
{
    return json_pack("{s{s{so}}}", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution",
                     "nodeSelectorTerms", terms);
}

static json_t *spec_json(const struct rebuild *rebuild, const struct rebuilt *pod, usec seen)
{
    const struct lifetimes *lifetimes = &rebuild->lifetimes;
    const struct lifetime *lifetime = pod->lifetime;
    json_t *spec = json_pack("{so}", "containers", containers_json(rebuild, lifetime, false, seen));
    set_unless_empty(spec, "initContainers", containers_json(rebuild, lifetime, true, seen));
    set_unless_empty(spec, "overhead", amounts_json(rebuild, lifetime, FAMILY_OVERHEAD, seen));
    set_unless_empty(spec, "nodeSelector", labels_json(rebuild, lifetime, FAMILY_NODE_SELECTOR, seen));
    set_unless_empty(spec, "tolerations", tolerations_json(rebuild, pod));
    set_unless_empty(spec, "volumes", claims_json(rebuild, lifetime, FAMILY_VOLUME_CLAIM));
    set_unless_empty(spec, "resourceClaims", claims_json(rebuild, lifetime, FAMILY_RESOURCE_CLAIM));
    set_unless_empty(spec, "priorityClassName", json_string(pod->priority_class));
    set_unless_empty(spec, "schedulerName",
                     json_string(label_text(lifetimes, last_series(lifetime, FAMILY_SCHEDULER), 0)));
    set_unless_empty(spec, "restartPolicy", json_string(same(pod->owner_kind, "Job") ? "Never" : ""));
    if (same(label_text(lifetimes, last_series(lifetime, FAMILY_POD_INFO), 4), "true"))
        json_object_set_new(spec, "hostNetwork", json_true());
    return spec;
}

static json_t *pod_labels_json(const struct rebuild *rebuild, const struct rebuilt *pod)
{
    json_t *labels = labels_json(rebuild, pod->lifetime, FAMILY_LABELS, pod->lifetime->first_seen);
    const char *dash = strrchr(pod->owner_name, '-');
    if (is_one_of(pod->owner_kind, "ReplicaSet StatefulSet DaemonSet ReplicationController"))
        json_object_set_new(labels, OWNER_LABEL,
                            json_string(pod->owner ? pod->top->lifetime->name : pod->owner_name));
    if (pod->top->lifetime->kind == KIND_DEPLOYMENT && dash)
        json_object_set_new(labels, TEMPLATE_HASH_LABEL, json_string(dash + 1));
    return labels;
}

json_t *pod_json(const struct rebuild *rebuild, const struct rebuilt *pod, usec seen)
{
    json_t *spec = spec_json(rebuild, pod, seen);
    if (same(pod->owner_kind, "DaemonSet") && *pod->node_name)
        json_object_set_new(spec, "affinity", affinity_to(json_pack("[o]", node_name_term(pod->node_name))));
    return json_pack("{s{so}so}", "metadata", "labels", pod_labels_json(rebuild, pod), "spec", spec);
}

static bool had_taints(const struct rebuild *rebuild, const struct rebuilt *node)
{
    series_list taints = series_of(node->lifetime, FAMILY_TAINT);
    EACH (taint, taints)
        if (span_at(node->lifetime, taint, node->lifetime->last_seen) &&
            !starts_with(label_text(&rebuild->lifetimes, taint, 0), "node.kubernetes.io/"))
            return true;
    return false;
}

/* If a DaemonSet left out a node for no visible reason, it has an affinity, so keep it to the nodes that it
 * had. */
static json_t *daemon_affinity(const struct rebuild *rebuild, const struct rebuilt *daemon_set)
{
    struct map used = { 0 };
    json_t *terms = json_array();
    bool leaves_out = false;
    int64_t waiting = 0;
    EACH (pod, daemon_set->pods) {
        waiting += (*pod)->bound == NEVER && (*pod)->gone == NEVER;
        if ((*pod)->node && map_add(&used, (uintptr_t)(*pod)->node, 1) == 1)
            json_array_append_new(terms, node_name_term((*pod)->node_name));
    }
    EACH (each, rebuild->nodes) {
        const struct rebuilt *node = *each;
        usec shared = MIN(node->lifetime->last_seen, daemon_set->lifetime->last_seen) -
                      MAX(node->lifetime->first_seen, daemon_set->lifetime->first_seen);
        if (shared >= rebuild->lifetimes.interval && !map_get(&used, (uintptr_t)node) &&
            !had_taints(rebuild, node))
            leaves_out |= waiting-- <= 0;
    }
    map_release(&used);
    if (leaves_out && json_array_size(terms))
        return affinity_to(terms);
    json_decref(terms);
    return NULL;
}

json_t *template_json(const struct rebuild *rebuild, const struct rebuilt *workload,
                      const struct template_change *template)
{
    const struct rebuilt *pod = template->example;
    json_t *labels = pod_labels_json(rebuild, pod);
    json_t *spec = spec_json(rebuild, pod, pod->lifetime->first_seen);
    if (workload->lifetime->kind == KIND_DEPLOYMENT)
        json_object_del(labels, TEMPLATE_HASH_LABEL);
    if (workload->lifetime->kind == KIND_DAEMON_SET)
        set_unless_empty(spec, "affinity", daemon_affinity(rebuild, workload));
    /* The name makes this a revision of its own, even if metrics show no other difference. */
    return json_pack("{s{ssso}so}", "metadata", "name", template->name, "labels", labels, "spec", spec);
}

/* A pod tolerates the lasting taints that its node had both when it came and afterwards. */
static void infer_tolerations(const struct rebuild *rebuild, const struct rebuilt *pod)
{
    const struct lifetime *node = pod->node->lifetime;
    series_list taints = series_of(node, FAMILY_TAINT);
    EACH (taint, taints) {
        const char *key = label_text(&rebuild->lifetimes, taint, 0);
        if (!*key || starts_with(key, "node.kubernetes.io/") || !span_at(node, taint, pod->bound) ||
            !span_at(node, taint, pod->bound + rebuild->lifetimes.interval) ||
            (is_cordoned(rebuild, pod->node, pod->bound) && pod->bound < node->first_seen))
            continue;
        pod->top->tolerations = pod->top->tolerations ? pod->top->tolerations : json_object();
        json_object_set_new(pod->top->tolerations, key, json_true());
    }
}

/* Only a pod that has reached its node shows which of its init containers are sidecars. */
void rebuild_infer_specs(struct rebuild *rebuild)
{
    EACH_OF_KIND(pod, rebuild, KIND_POD)
    {
        series_list policies = series_of(pod->lifetime, FAMILY_INIT_POLICY);
        EACH (policy, policies)
            if (same(label_text(&rebuild->lifetimes, policy, 0), "Always"))
                map_set(&rebuild->sidecars,
                        sidecar_key(pod->lifetime, label_text(&rebuild->lifetimes, policy, 1)), 1);
        if (pod->node && !series_of(pod->lifetime, FAMILY_TOLERATION).len)
            infer_tolerations(rebuild, pod);
        if (*pod->priority_class && !starts_with(pod->priority_class, "system-"))
            member_or_create(rebuild->priorities, pod->priority_class, json_null);
    }
}
