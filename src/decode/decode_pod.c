/* decode_pod.c - decode pod specs, and combine them with a namespace and labels into shapes */
#include "base/hash.h"
#include "base/text.h"
#include "decode/decode.h"
#include "decode/kinds/storage/pod_volumes.h"

struct container_lists {
    VEC(struct host_port) ports;
    VEC(sym) images;
};

static void add_container(struct decoder *decoder, struct container_lists *lists, struct value container,
                          bool keeps_running, bool host_network)
{
    vec_push(lists->images, decode_image(decoder, text_at(container, "image")));
    EACH_CHILD (item, value_at(container, "ports")) {
        struct host_port port = { .port = decode_integer(decoder, item.value, "hostPort", 0, 0, 65535) };
        if (host_network && port.port == 0)
            port.port = decode_integer(decoder, item.value, "containerPort", 0, 0, 65535);
        port.protocol = decode_choice(decoder, item.value, "protocol", "TCP UDP SCTP", 0);
        if (!same(text_at(item.value, "hostIP"), "0.0.0.0"))
            port.address = decode_symbol(decoder, item.value, "hostIP");
        if (port.port && keeps_running)
            vec_push(lists->ports, port);
    }
}

static void decode_containers(struct decoder *decoder, struct pod_spec *spec, struct value value)
{
    struct container_lists lists = { 0 };
    bool host_network = value_flag(value_at(value, "hostNetwork"));
    EACH_CHILD (init, value_at(value, "initContainers"))
        add_container(decoder, &lists, init.value, same(text_at(init.value, "restartPolicy"), "Always"),
                      host_network);
    EACH (port, lists.ports)
        port->of_sidecar = true;
    EACH_CHILD (container, value_at(value, "containers"))
        add_container(decoder, &lists, container.value, true, host_network);
    if (value_length(value_at(value, "containers")) == 0)
        decode_fail(decoder, "",
                    "the pod has no containers; give spec.containers, with the resources that they request");
    arena_keep(&decoder->catalog->arena, spec->ports, lists.ports);
    arena_keep(&decoder->catalog->arena, spec->images, lists.images);
}

/* Merge matchLabelKeys or mismatchLabelKeys into the selector, as the API server does.  It is harmless if the
 * API server has already merged them. */
static void narrow_by_own_labels(struct decoder *decoder, struct selector *selector,
                                 const struct shape *shape, struct value keys, enum selector_op op)
{
    if (value_length(keys) == 0 || selector->matches_nothing)
        return;
    VEC(struct requirement) list = { 0 };
    EACH (requirement, *selector)
        vec_push(list, *requirement);
    EACH_CHILD (item, keys) {
        sym key = catalog_intern(decoder->catalog, value_text(item.value));
        EACH (label, *shape->labels)
            if (label->key == key)
                vec_push(list, (struct requirement){ .key = key, .op = op, .values = { &label->value, 1 } });
    }
    arena_keep(&decoder->catalog->arena, *selector, list);
}

static struct pod_matcher decode_matcher(struct decoder *decoder, const struct shape *shape,
                                         struct value rule)
{
    struct pod_matcher matcher = { .labels = decode_selector(decoder, value_at(rule, "labelSelector")) };
    narrow_by_own_labels(decoder, &matcher.labels, shape, value_at(rule, "matchLabelKeys"), OP_IN);
    narrow_by_own_labels(decoder, &matcher.labels, shape, value_at(rule, "mismatchLabelKeys"), OP_NOT_IN);
    matcher.namespace_labels = decode_selector(decoder, value_at(rule, "namespaceSelector"));
    VEC(sym) namespaces = { 0 };
    EACH_CHILD (name, value_at(rule, "namespaces"))
        vec_push(namespaces, catalog_intern(decoder->catalog, value_text(name.value)));
    if (namespaces.len == 0 && matcher.namespace_labels.matches_nothing)
        vec_push(namespaces, shape->namespace);
    arena_keep(&decoder->catalog->arena, matcher.namespaces, namespaces);
    pod_matcher_seal(&matcher);
    return matcher;
}

static sym decode_topology(struct decoder *decoder, struct value rule)
{
    if (!*text_at(rule, "topologyKey"))
        decode_fail(decoder, "",
                    "a pod affinity term or topology spread constraint has no topologyKey; name a node "
                    "label, such as " HOSTNAME_LABEL);
    return decode_symbol(decoder, rule, "topologyKey");
}

static struct affinity_term decode_term(struct decoder *decoder, const struct shape *shape,
                                        struct value value, enum term_kind kind, int32_t weight)
{
    struct affinity_term term = { .kind = kind,
                                  .weight = weight,
                                  .topology = decode_topology(decoder, value) };
    term.pods = term.incoming = decode_matcher(decoder, shape, value);
    /* kube-scheduler also tests the incoming pod's namespace selector against an empty set of labels.  A
     * selector that matches the empty set therefore selects every namespace. */
    if (selector_matches(&term.pods.namespace_labels, &(struct labels){ 0 })) {
        term.incoming.namespace_labels = (struct selector){ 0 };
        pod_matcher_seal(&term.incoming);
    }
    return term;
}

struct spread_rule decode_spread_rule(struct decoder *decoder, struct value value)
{
    struct spread_rule rule = { .topology = decode_topology(decoder, value) };
    rule.max_skew = decode_integer(decoder, value, "maxSkew", 0, 1, INT32_MAX);
    rule.min_domains = decode_integer(decoder, value, "minDomains", 1, 1, INT32_MAX);
    rule.hard = decode_choice(decoder, value, "whenUnsatisfiable", "ScheduleAnyway DoNotSchedule", 1);
    rule.honours_affinity = decode_choice(decoder, value, "nodeAffinityPolicy", "Ignore Honor", 1);
    rule.honours_taints = decode_choice(decoder, value, "nodeTaintsPolicy", "Ignore Honor", 0);
    return rule;
}

static void decode_pod_rules(struct decoder *decoder, struct shape *shape, struct value spec)
{
    VEC(struct affinity_term) terms = { 0 };
    for (int sign = 1; sign >= -1; sign -= 2) {
        struct value side = value_at(spec, sign > 0 ? "affinity.podAffinity" : "affinity.podAntiAffinity");
        EACH_CHILD (item, value_at(side, REQUIRED))
            vec_push(terms,
                     decode_term(decoder, shape, item.value, sign > 0 ? TERM_REQUIRED : TERM_FORBIDDEN, 0));
        EACH_CHILD (item, value_at(side, PREFERRED)) {
            int32_t weight = sign * decode_integer(decoder, item.value, "weight", 0, 1, 100);
            vec_push(terms, decode_term(decoder, shape, value_at(item.value, "podAffinityTerm"),
                                        TERM_PREFERRED, weight));
        }
    }
    arena_keep(&decoder->catalog->arena, shape->terms, terms);

    VEC(struct spread_rule) spread = { 0 };
    EACH_CHILD (item, value_at(spec, "topologySpreadConstraints")) {
        struct spread_rule rule = decode_spread_rule(decoder, item.value);
        rule.pods = decode_matcher(decoder, shape, item.value);
        vec_push(spread, rule);
    }
    arena_keep(&decoder->catalog->arena, shape->spread, spread);
}

static void decode_resource_claims(struct decoder *decoder, struct pod_spec *spec, struct value list)
{
    VEC(struct pod_resource_claim) claims = { 0 };
    EACH_CHILD (item, list) {
        struct pod_resource_claim claim = { .name = decode_symbol(decoder, item.value, "name") };
        claim.claim = decode_symbol(decoder, item.value, "resourceClaimName");
        claim.template = decode_symbol(decoder, item.value, "resourceClaimTemplateName");
        vec_push(claims, claim);
    }
    if (claims.len)
        arena_keep(&decoder->catalog->arena, spec->resource_claims, claims);
}

const struct pod_spec *decode_pod_spec(struct decoder *decoder, sym text)
{
    struct catalog *catalog = decoder->catalog;
    uint64_t key = key_pair(MEMO_POD_SPEC, text);
    struct pod_spec *spec = map_pointer(&catalog->decoded, key);
    if (spec)
        return spec;
    struct value value = decode_json(decoder, text);
    const char *scheduler = text_at(value, "schedulerName");
    spec = ARENA_NEW(&catalog->arena, struct pod_spec, 1);
    spec->text = text;
    spec->requests = decode_requests(decoder, value);
    decode_limits(decoder, value, spec->limits);
    spec->node_rules = decode_node_rules(decoder, value);
    decode_containers(decoder, spec, value);
    decode_newer_fields(decoder, spec, value);
    decode_pod_volumes(decoder, spec, value_at(value, "volumes"));
    spec->scheduler = catalog_intern(catalog, *scheduler ? scheduler : "default-scheduler");
    spec->priority_class = decode_symbol(decoder, value, "priorityClassName");
    spec->has_priority = value_exists(value_at(value, "priority"));
    spec->priority = decode_integer(decoder, value, "priority", 0, INT32_MIN, INT32_MAX);
    spec->never_preempts = decode_choice(decoder, value, "preemptionPolicy", "PreemptLowerPriority Never", 0);
    spec->gated = value_length(value_at(value, "schedulingGates")) > 0;
    spec->grace = decode_seconds(decoder, value, "terminationGracePeriodSeconds", DEFAULT_GRACE);
    spec->guessed_delays = decode_guessed_delays(decoder, value, spec->grace);
    spec->quota_charge = decode_quota_charge(decoder, value);
    spec->deadline = decode_seconds(decoder, value, "activeDeadlineSeconds", NEVER);
    decode_resource_claims(decoder, spec, value_at(value, "resourceClaims"));
    if (*text_at(value, "runtimeClassName") && !spec->has_priority &&
        !value_exists(value_at(value, "overhead"))) {
        spec->unmodelled = "the overhead of a RuntimeClass that is not in the input";
        spec->unmodelled_note = NOTE_MISSING_OBJECT;
    }

    /* Affinity terms and spread constraints depend on the pod's labels, so each shape decodes its own.
     * Decode them here too, so that an error is found while its file and line are still known. */
    struct shape trial = { .labels = catalog_labels(catalog, 0) };
    decode_pod_rules(decoder, &trial, value);
    spec->has_pod_rules = trial.terms.len + trial.spread.len > 0;
    map_set_pointer(&catalog->decoded, key, decoder->failed ? NULL : spec);
    return spec;
}

const struct shape *decode_shape(struct decoder *decoder, const struct shape_parts *parts)
{
    struct catalog *catalog = decoder->catalog;
    uint64_t key = hash_mix(MEMO_SHAPE, key_pair(parts->namespace, parts->labels));
    key = hash_mix(key, key_pair(parts->spec, parts->owner_selector));
    key = hash_mix(key, key_pair((uint32_t)parts->priority, parts->never_preempts));
    const struct shape *known = map_pointer(&catalog->decoded, key);
    if (known)
        return known;
    struct shape shape = {
        .namespace = parts->namespace,
        .priority = parts->priority,
        .never_preempts = parts->never_preempts,
        .owner_selector_text = parts->owner_selector,
    };
    shape.labels = catalog_labels(catalog, parts->labels);
    shape.spec = decode_pod_spec(decoder, parts->spec);
    if (shape.spec->has_pod_rules)
        decode_pod_rules(decoder, &shape, decode_json(decoder, parts->spec));
    if (parts->owner_selector)
        shape.owner_selector = decode_selector(decoder, decode_json(decoder, parts->owner_selector));
    index_vec pvcs = { 0 };
    EACH (name, shape.spec->pvc_names)
        vec_push(pvcs, catalog_id(catalog, KIND_PVC, shape.namespace, *name));
    arena_keep(&catalog->arena, shape.pvcs, pvcs);
    struct shape_parts older = *parts;
    older.spec = shape.spec->text_without_gated_field;
    shape.without_gated_field = older.spec ? decode_shape(decoder, &older) : NULL;
    known = catalog_add_shape(catalog, &shape);
    map_set_pointer(&catalog->decoded, key, known);
    return known;
}
