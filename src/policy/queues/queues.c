/* queues.c - collect the queues of the policy and the trace, and find the queue of each gang */
#include "policy/queues/queues.h"

#include "base/hash.h"
#include "decode/batch_objects.h"
#include "policy/queues/batch_systems.h"
#include "policy/queues/queue_plan.h"

static const struct {
    const char *kind, *group;
    enum kind object_kind;
} kinds[QUEUE_KINDS] = {
    [QUEUE_VOLCANO] = { "Queue", "scheduling.volcano.sh/", KIND_VOLCANO_QUEUE },
    [QUEUE_CLUSTER] = { "ClusterQueue", "kueue.x-k8s.io/", KIND_KUEUE_CLUSTER_QUEUE },
    [QUEUE_LOCAL] = { "LocalQueue", "kueue.x-k8s.io/", KIND_KUEUE_LOCAL_QUEUE },
    [QUEUE_FLAVOR] = { "ResourceFlavor", "kueue.x-k8s.io/", KIND_KUEUE_FLAVOR },
    [QUEUE_COHORT] = { "Cohort", "kueue.x-k8s.io/", KIND_KUEUE_COHORT },
    [QUEUE_TOPOLOGY] = { "Topology", "kueue.x-k8s.io/", KIND_KUEUE_TOPOLOGY },
};

/* A queue manifest in a policy.  The manifests form a list, with the most recently read first. */
struct manifest {
    enum queue_kind kind;
    sym namespace, name, body, annotations;
    struct manifest *earlier;
};

static enum queue_kind kind_of(struct value document)
{
    const char *version = text_at(document, "apiVersion");
    enum queue_kind kind = 0;
    while (kind < QUEUE_KINDS && !(same(text_at(document, "kind"), kinds[kind].kind) &&
                                   (!*version || starts_with(version, kinds[kind].group))))
        kind++;
    return kind;
}

static bool recognises(struct value document)
{
    return kind_of(document) < QUEUE_KINDS;
}

static void *read_manifest(const struct component_reading *reading, void *earlier, struct value document)
{
    struct decoder *decoder = reading->decoder;
    struct manifest *manifest = ARENA_NEW(&decoder->catalog->arena, struct manifest, 1);
    const char *namespace = text_at(document, "metadata.namespace");
    json_t *body = field_filter_copy(document, &(struct field)OBJECT("", FIELDS(ANY("spec"), DROP("*"))));
    json_t *annotations =
        field_filter_copy(value_at(document, "metadata.annotations"), &(struct field)MAP(""));
    *manifest = (struct manifest){ .kind = kind_of(document),
                                   .name = decode_symbol(decoder, document, "metadata.name"),
                                   .body = decode_intern(decoder, body),
                                   .annotations = decode_intern(decoder, annotations),
                                   .earlier = earlier };
    if (manifest->kind == QUEUE_LOCAL)
        manifest->namespace = catalog_intern(decoder->catalog, *namespace ? namespace : "default");
    if (!manifest->name)
        decode_fail(decoder, "", "this %s has no name; give it metadata.name", kinds[manifest->kind].kind);
    return manifest;
}

const struct component_type queues_component = { .name = "queues",
                                                 .recognises = recognises,
                                                 .read = read_manifest };

static struct planned_queue *find(const struct queue_plan *plan, enum queue_kind kind, sym namespace,
                                  sym name)
{
    EACH (queue, plan->queues)
        if (queue->kind == kind && queue->namespace == namespace && queue->name == name)
            return queue;
    return NULL;
}

/* If a queue of the same kind and name was added earlier, the earlier one is kept. */
static struct planned_queue *add(struct queue_plan *plan, const struct manifest *manifest)
{
    struct planned_queue *earlier = find(plan, manifest->kind, manifest->namespace, manifest->name);
    if (earlier)
        return earlier;
    json_t *body = json_loads(catalog_text(plan->decoder->catalog, manifest->body), 0, NULL);
    json_t *spec = json_object_get(body, "spec");
    vec_push(plan->queues, (struct planned_queue){ manifest->kind, manifest->namespace, manifest->name,
                                                   manifest->annotations,
                                                   json_is_object(spec) ? json_incref(spec) : json_object(),
                                                   .assumed = !manifest->body });
    json_decref(body);
    return &vec_last(plan->queues);
}

static bool policy_defines(const struct queue_plan *plan, enum queue_kind kind, sym name)
{
    for (const struct manifest *each = policy_component(plan->policy, &queues_component); each;
         each = each->earlier)
        if (each->name == name &&
            (each->kind == kind || (queue_kind_has_quota(each->kind) && queue_kind_has_quota(kind))))
            return true;
    return false;
}

/* The models follow a stopPolicy and a state, and Volcano's controller fills in the default parent. */
static json_t *unfollowed_part(const struct catalog *catalog, sym text)
{
    json_t *body = json_loads(catalog_text(catalog, text), 0, NULL);
    json_t *spec = json_object_get(body, "spec");
    const char *parent = json_string_value(json_object_get(spec, "parent"));
    json_object_del(body, "status");
    json_object_del(spec, "stopPolicy");
    if (parent && same(parent, "root"))
        json_object_del(spec, "parent");
    return body;
}

static bool differ(const struct catalog *catalog, sym first, sym second)
{
    json_t *a = unfollowed_part(catalog, first);
    json_t *b = unfollowed_part(catalog, second);
    bool are_equal = first == second || json_equal(a, b);
    json_decref(a);
    json_decref(b);
    return !are_equal;
}

static void collect(struct queue_plan *plan)
{
    const struct history *history = &plan->trace->history;
    const struct catalog *catalog = plan->decoder->catalog;
    for (const struct manifest *each = policy_component(plan->policy, &queues_component); each;
         each = each->earlier)
        add(plan, each);
    EACH (queue, plan->queues)
        queue->is_of_policy = true;
    struct map bodies = { 0 };
    for (size_t i = history->versions.len; i-- > 0;) {
        const struct write *write = history->versions.at[i].write;
        for (enum queue_kind kind = 0; kind < QUEUE_KINDS; kind++) {
            if (write->kind != kinds[kind].object_kind ||
                (kind != QUEUE_LOCAL && policy_defines(plan, kind, write->name)))
                continue;
            add(plan, &(struct manifest){ kind, write->namespace, write->name, write->body,
                                          write->annotations, NULL });
            uint64_t key = (uint64_t)(find(plan, kind, write->namespace, write->name) - plan->queues.at);
            notes_add(&plan->policy->notes, NOTE_GUESS,
                      map_get(&bodies, key) && differ(catalog, (sym)map_get(&bodies, key), write->body),
                      catalog_text(catalog, write->name),
                      "changes to queues are not followed: podsim uses each queue's last version for the "
                      "whole run; to use another version, put its manifest in the policy");
            map_set(&bodies, key, write->body);
        }
    }
    map_release(&bodies);
}

static bool defines_any_queue(const struct queue_plan *plan)
{
    EACH (queue, plan->queues)
        if (queue_kind_has_quota(queue->kind) && !queue->assumed)
            return true;
    return false;
}

static void fail_unknown(const struct queue_plan *plan, const struct gang *gang, sym name)
{
    const struct catalog *catalog = plan->decoder->catalog;
    struct text known = { 0 };
    EACH (queue, plan->queues)
        if ((queue_kind_has_quota(queue->kind) || queue->kind == QUEUE_LOCAL) && !queue->assumed &&
            known.len < 400)
            text_format(&known, "%s%s %s", known.len ? ", " : "", kinds[queue->kind].kind,
                        catalog_full_name(catalog, queue->namespace, queue->name).text);
    decode_fail(
        plan->decoder, "",
        "%s is for the unknown queue \"%s\"; correct the name, or give that queue's manifest beside the "
        "input or in the policy (there are: %s)",
        catalog_full_name(catalog, gang->namespace, gang->name).text, catalog_text(catalog, name),
        text_string(&known));
    text_release(&known);
}

/* Add a queue that no manifest defines.  A recording may lack queues that were created before it began, so
 * there the queue is guessed.  A hand-written scenario that defines some queues must define all of them, so
 * there an unknown queue is an error. */
static struct planned_queue *assume(struct queue_plan *plan, const struct gang *gang, sym name,
                                    enum queue_kind native)
{
    const struct catalog *catalog = plan->decoder->catalog;
    const char *text = catalog_text(catalog, name);
    bool is_absent = native == QUEUE_CLUSTER && plan->trace->starts_at_snapshot &&
                     catalog_count(catalog, KIND_KUEUE_LOCAL_QUEUE) && kueue_is_in_use(plan->trace);
    if (!same(text, "default") && !is_absent && defines_any_queue(plan) && !trace_records_pods(plan->trace) &&
        plan->trace->log_events == 0)
        fail_unknown(plan, gang, name);
    if (!same(text, "default") && native == QUEUE_VOLCANO && plan->trace->starts_at_snapshot &&
        !gang->local_queue && gang_is_for_volcano(catalog, gang))
        notes_count_unmodelled(
            &plan->policy->notes, "Queue", text,
            "Volcano queues that jobs name are not in the snapshot, so those jobs may never "
            "start; correct the name, add `kubectl get queues.scheduling.volcano.sh -o yaml`");
    else if (!same(text, "default") && !is_absent)
        notes_count(&plan->policy->notes, NOTE_GUESS, "",
                    "the unknown queue \"%s\" is taken to have weight 1 and no limit; give its manifest "
                    "beside the input or in the policy",
                    text);
    struct planned_queue *queue = add(plan, &(struct manifest){ .kind = QUEUE_VOLCANO, .name = name });
    queue->is_absent = is_absent;
    return queue;
}

static sym resolve(struct queue_plan *plan, const struct gang *gang, enum queue_kind native)
{
    struct catalog *catalog = plan->decoder->catalog;
    sym name = gang->queue ? gang->queue : catalog_intern(catalog, "default");
    const struct planned_queue *local = find(plan, QUEUE_LOCAL, gang->namespace, name);
    const char *target = local ? json_string_value(json_object_get(local->spec, "clusterQueue")) : NULL;
    if (target && (gang->local_queue || native == QUEUE_CLUSTER || !find(plan, QUEUE_VOLCANO, 0, name)))
        name = catalog_intern(catalog, target);
    struct planned_queue *queue = find(plan, native, 0, name);
    queue = queue ? queue : find(plan, native == QUEUE_VOLCANO ? QUEUE_CLUSTER : QUEUE_VOLCANO, 0, name);
    queue = queue ? queue : assume(plan, gang, name, native);
    queue->used = true;
    return name;
}

static const sym *resolve_all(struct queue_plan *plan, enum queue_kind native)
{
    const struct demand *demand = &plan->trace->demand;
    sym *queue_of = ARENA_NEW(&plan->decoder->catalog->arena, sym, demand->gangs.len);
    /* Both maps are keyed by namespace and queue name.  The second is for gangs that name a LocalQueue. */
    struct map resolved[2] = { 0 };
    EACH (gang, demand->gangs) {
        uint64_t key = key_pair(gang->namespace, gang->queue);
        if (!map_get(&resolved[gang->local_queue], key))
            map_set(&resolved[gang->local_queue], key, resolve(plan, gang, native));
        queue_of[gang - demand->gangs.at] = (sym)map_get(&resolved[gang->local_queue], key);
    }
    map_release(&resolved[0]);
    map_release(&resolved[1]);
    return queue_of;
}

/* Warn if no job uses any of the policy's queues.  Otherwise quotas that are tried on a trace without queues
 * would seem to delay nothing. */
static void warn_of_idle_queues(const struct queue_plan *plan, sym fallback)
{
    EACH (queue, plan->queues)
        if (queue->used && (queue->name != fallback || !queue->assumed))
            return;
    for (const struct manifest *each = policy_component(plan->policy, &queues_component); each;
         each = each->earlier)
        notes_add(&plan->policy->notes, NOTE_WARNING, queue_kind_has_quota(each->kind),
                  catalog_text(plan->decoder->catalog, each->name),
                  "queues of the policy get no job, as every job is in the queue default; name one of them "
                  "default, or annotate jobs with podsim/queue");
}

static int by_kind_and_name(const void *left, const void *right, void *catalog)
{
    const struct planned_queue *a = left;
    const struct planned_queue *b = right;
    int order = strcmp(kinds[a->kind].kind, kinds[b->kind].kind);
    return order ? order : strcmp(catalog_text(catalog, a->name), catalog_text(catalog, b->name));
}

static void sort(struct queue_plan *plan)
{
    vec_sort_with(plan->queues, by_kind_and_name, plan->decoder->catalog);
}

struct resolved_queues resolve_queues(const struct component_reading *reading, struct trace *trace,
                                      enum queue_dialect dialect)
{
    struct queue_plan plan = { reading->decoder, reading->policy, trace, { 0 } };
    enum queue_kind native = dialect == DIALECT_VOLCANO ? QUEUE_VOLCANO : QUEUE_CLUSTER;
    sym fallback = catalog_intern(&trace->catalog, "default");
    reading->policy->has_queues = true;
    collect(&plan);
    struct resolved_queues resolved = { .queue_of = resolve_all(&plan, native) };
    warn_of_idle_queues(&plan, fallback);
    const struct planned_queue *foreign = find(&plan, QUEUE_CLUSTER, 0, fallback);
    if (!find(&plan, native, 0, fallback) && !(foreign && foreign->used))
        add(&plan, &(struct manifest){ .kind = QUEUE_VOLCANO, .name = fallback });
    sort(&plan);
    apply_queue_settings(&plan, native, true);
    (dialect == DIALECT_VOLCANO ? translate_to_volcano : translate_to_kueue)(&plan);
    apply_queue_settings(&plan, native, false);
    sort(&plan);
    VEC(struct queue_object) objects = { 0 };
    EACH (queue, plan.queues) {
        if (queue->kind == native || (queue->kind != QUEUE_VOLCANO && dialect == DIALECT_KUEUE))
            vec_push(objects,
                     (struct queue_object){
                         kinds[queue->kind].kind, queue->name,
                         decode_intern(plan.decoder, json_pack("{sO}", "spec", queue->spec)),
                         queue->annotations, queue->namespace, queue->is_of_policy, queue->assumed });
        json_decref(queue->spec);
    }
    arena_keep(&trace->catalog.arena, resolved.objects, objects);
    vec_release(plan.queues);
    return resolved;
}
