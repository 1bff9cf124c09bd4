#include "input/objects/sent_objects.h"

#include "base/hash.h"
#include "input/objects/claim_checks.h"
#include "input/objects/stored_template.h"
#include "input/objects/three_way_merge.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"
#define GUESSED_HOOK_DURATION "10s"
enum { KEDA_MAX_REPLICAS = 100 };

struct live_workload {
    uint64_t immutable; /* see immutable_digest */
    int64_t replicas;
    bool applied_replicas; /* the last apply stated spec.replicas */
    /* The pod template as it is and as it was last applied, in JSON; NULL unless someone has edited it. */
    const char *template, *applied_template;
};

/* One manifest on its way. */
struct sending {
    struct reader *reader;
    struct value manifest;
    enum kind kind;
    const char *name, *namespace;
    const struct live_workload *live; /* or NULL */
    json_t *edited;                   /* NULL until something changes */
};

static uint64_t workload_key(enum kind kind, const char *namespace, const char *name)
{
    return hash_mix(kind, hash_mix(hash_text(*namespace ? namespace : "default"), hash_text(name)));
}

/* Of a StatefulSet's immutable fields, those that a trace does not keep. */
static uint64_t immutable_digest(struct value object)
{
    uint64_t digest = hash_text(text_at(object, "spec.serviceName"));
    EACH_CHILD (claim, value_at(object, "spec.volumeClaimTemplates"))
        digest = hash_mix(digest, stored_template_digest(value_at(claim.value, "metadata"), NULL));
    return digest;
}

static const char *keep_as_text(struct applying *applying, struct value value)
{
    char *text = canonical_json(field_filter_copy_whole(value));
    const char *kept = arena_copy(&applying->arena, text, strlen(text) + 1);
    free(text);
    return kept;
}

static void remember_last_apply(struct applying *applying, struct live_workload *live, struct value object,
                                struct value applied)
{
    struct value template = value_at(object, "spec.template");
    struct value applied_template = value_at(applied, "spec.template");
    live->applied_replicas = value_exists(value_at(applied, "spec.replicas"));
    if (!value_exists(template) || !value_exists(applied_template) ||
        stored_template_digest(template, NULL) == stored_template_digest(applied_template, NULL))
        return;
    live->template = keep_as_text(applying, template);
    live->applied_template = keep_as_text(applying, applied_template);
}

void remember_live_workload(struct applying *applying, enum kind kind, struct value object)
{
    if (kind == KIND_REPLICA_SET && value_length(value_at(object, "metadata.ownerReferences")))
        return;
    struct live_workload *live = ARENA_NEW(&applying->arena, struct live_workload, 1);
    const char *text = value_text(value_get(value_at(object, "metadata.annotations"), LAST_APPLIED));
    struct parser *parser = *text ? parser_create() : NULL;
    struct value applied;
    live->immutable = immutable_digest(object);
    live->replicas = value_integer(value_at(object, "spec.replicas"), 1);
    if (parser && !parser_parse(parser, text, &applied))
        remember_last_apply(applying, live, object, applied);
    parser_destroy(parser);
    map_set_pointer(
        &applying->live_workloads,
        workload_key(kind, text_at(object, "metadata.namespace"), text_at(object, "metadata.name")), live);
}

/* The member of the edited object at the top level, such as its metadata. */
static json_t *edit(struct sending *sending, const char *member)
{
    if (!sending->edited)
        sending->edited = field_filter_copy_whole(sending->manifest);
    return member_or_create(sending->edited, member, json_object);
}

static void note(const struct sending *sending, enum note_id id, const char *text)
{
    reader_note(sending->reader, id, sending->name, text);
}

/* Of the kinds that podsim does not read, those without a namespace can only be told by their names. */
static bool is_namespaced(enum kind kind, const char *kind_text)
{
    return kind == KIND_OTHER ? !starts_with(kind_text, "Cluster") && !same(kind_text, DESCRIPTION_KIND)
                              : kind_has(kind, KIND_NAMESPACED);
}

/* Charts often put a RoleBinding or a Service into another namespace, which does no harm to the answer. */
static void set_namespace(struct sending *sending, const char *kind_text, const char *namespace)
{
    const char *stated = sending->namespace;
    if (!*stated) {
        json_object_set_new(edit(sending, "metadata"), "namespace", json_string(namespace));
        sending->namespace = namespace;
    } else if (!same(stated, namespace) && (sending->kind == KIND_POD || kind_makes_pods(sending->kind))) {
        decode_fail(&sending->reader->decoder, stated,
                    "%s %s is in the namespace \"%s\", and -n gives \"%s\", which kubectl refuses; leave out "
                    "-n, or the object's namespace",
                    kind_text, sending->name, stated, namespace);
    }
}

static void merge_with_live(struct sending *sending)
{
    const struct live_workload *live = sending->live;
    if (live->applied_replicas && live->replicas > 1 &&
        !value_exists(value_at(sending->manifest, "spec.replicas")))
        note(sending, NOTE_WARNING,
             "manifests drop the spec.replicas that was last applied; podsim keeps the live number, but a "
             "client-side `kubectl apply` resets it to 1 once, unless you run `kubectl apply "
             "set-last-applied` first");
    if (!live->template)
        return;
    json_t *template = json_loads(live->template, 0, NULL);
    json_t *applied = json_loads(live->applied_template, 0, NULL);
    three_way_merge(json_object_get(edit(sending, "spec"), "template"), applied, template);
    json_decref(template);
    json_decref(applied);
}

enum hook { NOT_A_HOOK, HOOK_AT_OTHER_TIMES, HOOK_BEFORE, HOOK_DURING_OR_AFTER };

/* When Helm or Argo CD runs the object, in an installation or an upgrade. */
static enum hook hook_of(struct value object)
{
    struct value annotations = value_at(object, "metadata.annotations");
    const char *events = value_text(value_get(annotations, "argocd.argoproj.io/hook"));
    enum hook hook = NOT_A_HOOK;
    if (!*events)
        events = value_text(value_get(annotations, "helm.sh/hook"));
    for (events += strspn(events, ", "); *events; events += strspn(events, ", ")) {
        struct brief event;
        size_t size = strcspn(events, ", ");
        snprintf(event.text, sizeof event.text, "%.*s", (int)size, events);
        enum hook time = HOOK_AT_OTHER_TIMES;
        if (is_one_of(event.text, "pre-install pre-upgrade PreSync"))
            time = HOOK_BEFORE;
        else if (is_one_of(event.text, "post-install post-upgrade Sync PostSync"))
            time = HOOK_DURING_OR_AFTER;
        hook = MAX(hook, time);
        events += size;
    }
    return hook;
}

static bool states_duration(struct value object)
{
    return value_exists(value_get(value_at(object, "metadata.annotations"), "podsim/duration")) ||
           value_exists(value_get(value_at(object, "spec.template.metadata.annotations"), "podsim/duration"));
}

/* Such a hook has ended before the rollouts begin, so it must not hold its room for ever. */
static void limit_early_hook(struct sending *sending)
{
    if (states_duration(sending->manifest))
        return;
    json_object_set_new(member_or_create(edit(sending, "metadata"), "annotations", json_object),
                        "podsim/duration", json_string(GUESSED_HOOK_DURATION));
    note(sending, NOTE_GUESS,
         "hooks that run before a release are taken to last " GUESSED_HOOK_DURATION "; set podsim/duration");
}

/* KEDA's autoscaler never goes below 1; KEDA itself scales to and from 0. */
static void convert_scaled_object(struct sending *sending)
{
    struct value spec = value_at(sending->manifest, "spec");
    const char *name = text_at(spec, "advanced.horizontalPodAutoscalerConfig.name");
    const char *kind = text_at(spec, "scaleTargetRef.kind");
    const char *version = text_at(spec, "scaleTargetRef.apiVersion");
    json_object_set_new(edit(sending, "metadata"), "name",
                        *name ? json_string(name) : json_sprintf("keda-hpa-%s", sending->name));
    json_object_update_new(
        sending->edited,
        json_pack("{sssss{sIsIs{ssssss}}}", "apiVersion", "autoscaling/v2", "kind", kind_name(KIND_HPA),
                  "spec", "minReplicas",
                  (json_int_t)MAX(1, value_integer(value_at(spec, "minReplicaCount"), 1)), "maxReplicas",
                  (json_int_t)value_integer(value_at(spec, "maxReplicaCount"), KEDA_MAX_REPLICAS),
                  "scaleTargetRef", "apiVersion", *version ? version : "apps/v1", "kind",
                  *kind ? kind : "Deployment", "name", text_at(spec, "scaleTargetRef.name")));
    json_object_del(sending->edited, "status");
}

/* Kubernetes v1.26 removed the last of these.  v1.37 serves scheduling.k8s.io/v1beta1 again, for gangs. */
static bool has_retired_version(const struct sending *sending)
{
    const char *version = text_at(sending->manifest, "apiVersion");
    if (sending->kind == KIND_PRIORITY_CLASS)
        return same(version, "scheduling.k8s.io/v1beta1");
    return sending->kind != KIND_OTHER &&
           is_one_of(version, "extensions/v1beta1 apps/v1beta1 apps/v1beta2 batch/v1beta1 policy/v1beta1 "
                              "autoscaling/v2beta1 autoscaling/v2beta2");
}

static const char *refusal_of(const struct sending *sending)
{
    if (has_retired_version(sending))
        return "Kubernetes no longer serves its apiVersion; write the stable one, such as apps/v1";
    if (sending->kind == KIND_STATEFUL_SET && sending->live &&
        sending->live->immutable != immutable_digest(sending->manifest))
        return "spec.serviceName and the metadata of spec.volumeClaimTemplates are immutable" DELETE_FIRST;
    return check_device_claims(sending->manifest, sending->kind, &sending->reader->trace->reading_notes);
}

static void finish(struct sending *sending, struct sent_object *sent)
{
    sent->object = sending->manifest;
    if (!sending->edited)
        return;
    char *text = canonical_json(sending->edited);
    struct value edited;
    sent->parser = parser_create();
    if (!parser_parse(sent->parser, text, &edited))
        sent->object = edited;
    free(text);
}

struct sent_object object_to_send(struct reader *reader, struct value manifest, const char *kind_text,
                                  const char *namespace)
{
    struct brief room;
    struct sending sending = { .reader = reader,
                               .manifest = manifest,
                               .kind = kind_of_object(manifest, kind_text),
                               .name = text_at(manifest, "metadata.name"),
                               .namespace = value_scalar(value_at(manifest, "metadata.namespace"), &room) };
    struct sent_object sent = { 0 };
    enum hook hook = hook_of(manifest);
    if (hook == HOOK_AT_OTHER_TIMES) {
        note(&sending, NOTE_SKIPPED, "hooks that no installation or upgrade runs, such as tests");
        return sent;
    }
    if (namespace && is_namespaced(sending.kind, kind_text))
        set_namespace(&sending, kind_text, namespace);
    sending.live = map_pointer(&reader->applying.live_workloads,
                               workload_key(sending.kind, sending.namespace, sending.name));
    sent.recreates = sending.live && hook != NOT_A_HOOK && sending.kind == KIND_JOB;
    if (hook == HOOK_BEFORE && (sending.kind == KIND_JOB || sending.kind == KIND_POD))
        limit_early_hook(&sending);
    if (sending.live && !sent.recreates)
        merge_with_live(&sending);
    if (same(kind_text, "ScaledObject") && starts_with(text_at(manifest, "apiVersion"), "keda.sh/"))
        convert_scaled_object(&sending);
    sent.refusal = refusal_of(&sending);
    finish(&sending, &sent);
    return sent;
}
