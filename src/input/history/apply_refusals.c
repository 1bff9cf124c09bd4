#include "input/history/apply_refusals.h"

#include "base/hash.h"
#include "base/text.h"
#include "input/objects/applying.h"
#include "model/devices/specs.h"
#include "model/metrics_mark.h"
#include "model/storage/specs.h"

/* A digest of the fields of a StatefulSet's claim templates that the API server does not fill in. */
static uint64_t claim_templates_digest(struct decoder *decoder, sym body)
{
    uint64_t digest = 0;
    EACH_CHILD (claim, value_at(decode_json(decoder, body), "spec.volumeClaimTemplates")) {
        const struct pvc_spec *spec = persistent_volume_claim_kind.decode(decoder, claim.value);
        digest = hash_mix(digest, hash_text(text_at(claim.value, "metadata.name")));
        digest = hash_mix(hash_mix(digest, (uint64_t)spec->size), hash_mix(spec->class, spec->modes));
    }
    return digest;
}

static const char *invalid_workload(struct decoder *decoder, const struct write *manifest,
                                    const struct workload_spec *spec)
{
    if (manifest->kind != KIND_STATEFUL_SET && spec->strategy == UPDATE_ROLLING && !spec->max_surge.value &&
        !spec->max_unavailable.value)
        return "maxUnavailable may not be 0 when maxSurge is 0; raise one of them";
    if (!spec->selector)
        return NULL;
    struct selector selector = decode_selector(decoder, decode_json(decoder, spec->selector));
    return selector_matches(&selector, catalog_labels(decoder->catalog, manifest->pod_labels))
               ? NULL
               : "spec.selector does not match the template's labels; correct one of them";
}

static const char *service_refusal(struct decoder *decoder, const struct write *manifest,
                                   const struct write *live)
{
    const struct workload_spec *after = decode_body(decoder, manifest->kind, manifest->body);
    const struct workload_spec *before = live ? decode_body(decoder, live->kind, live->body) : after;
    if (before->selector && after->selector && before->selector != after->selector)
        return "spec.selector is immutable" DELETE_FIRST;
    if (live && manifest->kind == KIND_STATEFUL_SET) {
        if (before->ordered != after->ordered)
            return "spec.podManagementPolicy is immutable" DELETE_FIRST;
        uint64_t claims = claim_templates_digest(decoder, live->body);
        if (claims != claim_templates_digest(decoder, manifest->body))
            return "spec.volumeClaimTemplates is immutable" DELETE_FIRST;
    }
    return invalid_workload(decoder, manifest, after);
}

static const char *job_refusal(struct decoder *decoder, const struct write *manifest,
                               const struct write *live)
{
    const struct workload_spec *before = decode_body(decoder, KIND_JOB, live->body);
    const struct workload_spec *after = decode_body(decoder, KIND_JOB, manifest->body);
    const struct pod_spec *old_pod = decode_pod_spec(decoder, live->pod_spec);
    const struct pod_spec *new_pod = decode_pod_spec(decoder, manifest->pod_spec);
    /* Where a suspended Job's pods may go can be changed, and Kueue does so when it admits the Job. */
    bool may_move = before->paused || after->paused;
    bool only_moves = old_pod->requests == new_pod->requests && old_pod->node_rules != new_pod->node_rules &&
                      old_pod->images.len == new_pod->images.len;
    for (size_t i = 0; only_moves && i < old_pod->images.len; i++)
        only_moves = old_pod->images.at[i] == new_pod->images.at[i];
    if (live->revision != manifest->revision && !(may_move && only_moves))
        return "spec.template is immutable" DELETE_FIRST;
    if (before->indexed != after->indexed)
        return "spec.completionMode is immutable" DELETE_FIRST;
    bool is_elastic = after->indexed && after->completions == after->replicas;
    return before->completions != after->completions && !is_elastic
               ? "spec.completions is immutable" DELETE_FIRST
               : NULL;
}

/* Admission adds requests and containers to a pod, so only what the manifest states is compared. */
static const char *pod_refusal(struct decoder *decoder, const struct write *manifest,
                               const struct write *live)
{
    const struct pod_spec *before = decode_pod_spec(decoder, live->pod_spec);
    const struct pod_spec *after = decode_pod_spec(decoder, manifest->pod_spec);
    bool has_injected = before->images.len > after->images.len;
    bool differs = before->images.len < after->images.len;
    EACH (need, after->requests->needs) {
        int64_t had = amount_of(before->requests->needs, need->resource);
        differs |= has_injected ? need->value > had : need->value != had;
    }
    static const char *const fields[] = { "nodeSelector", "affinity" };
    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        uint64_t had = value_digest(value_get(decode_json(decoder, live->pod_spec), fields[i]), NULL);
        struct value wanted = value_get(decode_json(decoder, manifest->pod_spec), fields[i]);
        differs |= value_length(wanted) && value_digest(wanted, NULL) != had;
    }
    return differs ? "a pod's containers, requests and placement are immutable" DELETE_FIRST : NULL;
}

/* It is taken after decoding, which fills in the API server's defaults.  Equal selectors are one object. */
static uint64_t device_claim_digest(const struct resource_claim_spec *claim)
{
    uint64_t digest = 0;
    EACH (request, claim->requests) {
        EACH (each, request->alternatives) {
            digest = hash_mix(digest, key_pair(each->name, each->class));
            digest = hash_mix(digest, key_pair(each->count, each->constraints));
            EACH (selector, each->selectors)
                digest = hash_mix(digest, (uintptr_t)*selector);
        }
    }
    EACH (constraint, claim->constraints)
        digest = hash_mix(digest, key_pair(constraint->attribute, constraint->is_distinct));
    return digest;
}

static const char *object_refusal(struct decoder *decoder, const struct write *manifest,
                                  const struct write *live)
{
    struct object before = { .decoded = decode_body(decoder, live->kind, live->body) };
    struct object after = { .decoded = decode_body(decoder, manifest->kind, manifest->body) };
    if (live->kind == KIND_PRIORITY_CLASS &&
        (before.priority_class->value != after.priority_class->value ||
         before.priority_class->never_preempts != after.priority_class->never_preempts))
        return "value and preemptionPolicy are immutable" DELETE_FIRST;
    if (live->kind == KIND_STORAGE_CLASS &&
        (before.storage_class->driver != after.storage_class->driver ||
         before.storage_class->waits_for_pod != after.storage_class->waits_for_pod))
        return "provisioner and volumeBindingMode are immutable" DELETE_FIRST;
    if ((live->kind == KIND_RESOURCE_CLAIM || live->kind == KIND_RESOURCE_CLAIM_TEMPLATE) &&
        device_claim_digest(before.decoded) != device_claim_digest(after.decoded))
        return "spec is immutable" DELETE_FIRST;
    if (live->kind != KIND_PVC)
        return NULL;
    bool changes_class =
        before.pvc->class != NONE && !after.pvc->has_default_class && before.pvc->class != after.pvc->class;
    return changes_class || before.pvc->modes != after.pvc->modes || after.pvc->size < before.pvc->size
               ? "a claim can only grow, and its class and access modes are immutable" DELETE_FIRST
               : NULL;
}

static bool exceeds_a_limit(struct value resources)
{
    EACH_CHILD (request, value_at(resources, "requests")) {
        struct brief room;
        struct error unused;
        int64_t wanted;
        int64_t limit;
        if (quantity_parse(value_scalar(request.value, &room), &wanted, &unused) == 0 &&
            quantity_parse(value_scalar(value_get(value_at(resources, "limits"), request.key), &room), &limit,
                           &unused) == 0 &&
            wanted > limit)
            return true;
    }
    return false;
}

static bool has_request_above_limit(struct decoder *decoder, sym pod_spec)
{
    static const char *const lists[] = { "containers", "initContainers" };
    struct value spec = decode_json(decoder, pod_spec);
    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        EACH_CHILD (container, value_get(spec, lists[i]))
            if (exceeds_a_limit(value_at(container.value, "resources")))
                return true;
    return false;
}

const char *apply_refusal(struct decoder *decoder, const struct write *manifest, const struct write *live)
{
    enum kind kind = manifest->kind;
    if (kind != KIND_POD && manifest->message) /* see objects/sent_objects.h */
        return catalog_text(decoder->catalog, manifest->message);
    if (manifest->pod_spec && has_request_above_limit(decoder, manifest->pod_spec))
        return "a container's request is above its limit; raise the limit";
    if (live && metrics_mark_of(decoder->catalog, live) == FROM_METRICS_ALONE) /* its fields are guesses */
        live = NULL;
    if (kind == KIND_DEPLOYMENT || kind == KIND_STATEFUL_SET || kind == KIND_DAEMON_SET ||
        kind == KIND_REPLICA_SET)
        return service_refusal(decoder, manifest, live);
    if (!live)
        return NULL;
    if (kind == KIND_JOB)
        return job_refusal(decoder, manifest, live);
    return (kind == KIND_POD ? pod_refusal : object_refusal)(decoder, manifest, live);
}
