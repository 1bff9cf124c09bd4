/* gang_tags.c - read the labels and annotations that each batch system puts on its pods and jobs */
#include "base/hash.h"
#include "base/text.h"
#include "decode/batch_objects.h"

#define KUEUE "kueue.x-k8s.io/"
#define YUNIKORN "yunikorn.apache.org/"
#define KOORDINATOR "gang.scheduling.koordinator.sh/"
#define LIGHTWEIGHT "pod-group.scheduling.sigs.k8s.io/" /* older keys, which Koordinator prefers */

enum { UID_LENGTH = 36 };

struct metadata {
    struct decoder *decoder;
    const struct labels *labels;
    struct value annotations;
};

/* The value of the annotation with this key, or else of the label, or else "". */
static const char *tag(const struct metadata *metadata, const char *key)
{
    const struct catalog *catalog = metadata->decoder->catalog;
    const char *annotation = value_text(value_get(metadata->annotations, key));
    if (*annotation)
        return annotation;
    EACH (label, *metadata->labels)
        if (same(catalog_text(catalog, label->key), key))
            return catalog_text(catalog, label->value);
    return "";
}

/* The value of the first of several keys that is set, or "". */
#define first_tag(metadata, ...) first_of(metadata, (const char *const[]){ __VA_ARGS__, NULL })
static const char *first_of(const struct metadata *metadata, const char *const *keys)
{
    const char *text = "";
    for (; *keys && !*text; keys++)
        text = tag(metadata, *keys);
    return text;
}

static sym symbol(const struct metadata *metadata, const char *text)
{
    return catalog_intern(metadata->decoder->catalog, text);
}

/* Return false if the text is not a 32-bit integer.  The batch systems ignore such a value, and so does
 * podsim. */
static bool whole_number(const char *text, int32_t *out)
{
    int64_t number;
    if (!parse_integer(text, &number) || number < INT32_MIN || number > INT32_MAX)
        return false;
    *out = (int32_t)number;
    return true;
}

static void read_group(const struct metadata *metadata, struct gang_tags *tags)
{
    static const struct {
        const char *key;
        enum gang_source source;
    } keys[] = {
        { "scheduling.x-k8s.io/pod-group", GANG_COSCHEDULING },
        { "pod-group.scheduling.sigs.k8s.io", GANG_COSCHEDULING },
        { LIGHTWEIGHT "name", GANG_KOORDINATOR },
        { KOORDINATOR "name", GANG_KOORDINATOR },
        { KUEUE "pod-group-name", GANG_KUEUE },
        { "scheduling.k8s.io/group-name", GANG_VOLCANO_GROUP },
        { "scheduling.volcano.sh/group-name", GANG_VOLCANO_GROUP },
    };
    for (size_t i = 0; i < ARRAY_LEN(keys) && !tags->group; i++) {
        /* Volcano puts each pod without a group in an automatic group named podgroup-UID.  That is not a
         * gang. */
        const char *name = tag(metadata, keys[i].key);
        bool automatic = starts_with(name, "podgroup-") && strlen(name) == strlen("podgroup-") + UID_LENGTH;
        tags->group = automatic ? 0 : symbol(metadata, name);
        tags->source = tags->group ? keys[i].source : GANG_PLAIN;
    }
    tags->task_groups = symbol(metadata, tag(metadata, YUNIKORN "task-groups"));
    if (!tags->group && (tags->task_groups || *tag(metadata, YUNIKORN "task-group-name"))) {
        tags->group =
            symbol(metadata, first_tag(metadata, YUNIKORN "app-id", "applicationId", "spark-app-selector"));
        tags->source = GANG_YUNIKORN;
    }
    whole_number(first_tag(metadata, KUEUE "pod-group-total-count", "scheduling.volcano.sh/group-min-member"),
                 &tags->minimum);
    const char *ours = tag(metadata, "podsim/gang-minimum");
    if (*ours && (!whole_number(ours, &tags->minimum) || tags->minimum < 1))
        decode_fail(metadata->decoder, ours, "podsim/gang-minimum is \"%s\"; write a whole number from 1",
                    ours);
}

/* Koordinator takes its default in place of a value that it cannot read. */
static struct koordinator_tags read_koordinator_tags(const struct metadata *metadata)
{
    const char *match_policy = first_tag(metadata, KOORDINATOR "match-policy", LIGHTWEIGHT "match-policy");
    struct koordinator_tags tags = {
        .match_policy = (enum match_policy)(word_index(MATCH_POLICIES, match_policy) + 1),
        .groups = symbol(metadata, tag(metadata, KOORDINATOR "groups")),
        .asks_for_topology = *tag(metadata, KOORDINATOR "network-topology-spec"),
    };
    struct error err;
    if (whole_number(first_tag(metadata, LIGHTWEIGHT "min-available", KOORDINATOR "min-available"),
                     &tags.minimum))
        tags.minimum = MAX(1, MIN(tags.minimum, MOST_REPLICAS));
    if (duration_parse(tag(metadata, KOORDINATOR "waiting-time"), &tags.waiting_time, &err))
        tags.waiting_time = NEVER;
    return tags;
}

/* Volcano takes any value but a true one to mean that the pods may not be evicted. */
static void read_volcano_tags(const struct metadata *metadata, struct gang_tags *tags)
{
    const char *preemptable = tag(metadata, "volcano.sh/preemptable");
    const char *mode = tag(metadata, "volcano.sh/network-topology-mode");
    const char *tier = tag(metadata, "volcano.sh/network-topology-highest-tier");
    tags->states_preemptable = *preemptable;
    tags->unpreemptable = *preemptable && !is_one_of(preemptable, "true True TRUE t T 1");
    if (*mode || *tier)
        tags->network =
            (struct network_request){ strcasecmp(mode, "soft") ? NETWORK_HARD : NETWORK_SOFT, -1, 0 };
    whole_number(tier, &tags->network.highest_tier);
}

static void read_times(const struct metadata *metadata, struct gang_tags *tags)
{
    static const char timeout_key[] = "placeholderTimeoutInSeconds=";
    const char *timeout = strstr(tag(metadata, YUNIKORN "schedulingPolicyParameters"), timeout_key);
    const char *estimate = tag(metadata, "podsim/estimate");
    struct error err;
    int32_t limit;
    if (timeout)
        tags->timeout = MAX(0, MIN(strtoll(timeout + strlen(timeout_key), NULL, 10), INT32_MAX)) * SECOND;
    if (duration_parse(first_tag(metadata, "volcano.sh/sla-waiting-time", "sla-waiting-time"), &tags->sla,
                       &err))
        tags->sla = NEVER;
    if (whole_number(tag(metadata, KUEUE "max-exec-time-seconds"), &limit) && limit > 0)
        tags->estimate = tags->kueue.max_execution = limit * SECOND;
    if (*estimate && duration_parse(estimate, &tags->estimate, &err))
        decode_fail(metadata->decoder, estimate, "podsim/estimate: %s", err.message);
}

static struct topology_request read_topology(const struct metadata *metadata)
{
    const char *required = tag(metadata, KUEUE "podset-required-topology");
    const char *preferred = tag(metadata, KUEUE "podset-preferred-topology");
    if (*required)
        return (struct topology_request){ TOPOLOGY_REQUIRED, symbol(metadata, required) };
    if (*preferred)
        return (struct topology_request){ TOPOLOGY_PREFERRED, symbol(metadata, preferred) };
    bool is_unconstrained = same(tag(metadata, KUEUE "podset-unconstrained-topology"), "true");
    return (struct topology_request){ is_unconstrained ? TOPOLOGY_UNCONSTRAINED : TOPOLOGY_NONE, 0 };
}

static void read_kueue_terms(const struct metadata *metadata, struct kueue_terms *terms)
{
    static const char *const unmodelled[] = { KUEUE "podset-slice-required-topology",
                                              KUEUE "podset-slice-required-topology-constraints",
                                              KUEUE "podset-group-name", KUEUE "admission-gated-by",
                                              KUEUE "job-completions-equal-parallelism" };
    whole_number(tag(metadata, KUEUE "job-min-parallelism"), &terms->min_count);
    terms->is_elastic = same(tag(metadata, KUEUE "elastic-job"), "true");
    for (size_t i = 0; i < ARRAY_LEN(unmodelled); i++)
        if (*tag(metadata, unmodelled[i]))
            terms->unmodelled = unmodelled[i] + strlen(KUEUE);
}

static struct gang_tags read_tags(const struct metadata *metadata)
{
    struct gang_tags tags = { .timeout = NEVER, .sla = NEVER, .estimate = NEVER };
    read_group(metadata, &tags);
    read_volcano_tags(metadata, &tags);
    read_times(metadata, &tags);
    tags.koordinator = read_koordinator_tags(metadata);
    tags.role = symbol(metadata, first_tag(metadata, "volcano.sh/task-spec", YUNIKORN "task-group-name"));
    tags.local_queue = *first_tag(metadata, KUEUE "queue-name", KUEUE "local-queue-name");
    tags.queue = symbol(metadata, first_tag(metadata, KUEUE "queue-name", KUEUE "local-queue-name",
                                            "podsim/queue", "volcano.sh/queue-name",
                                            "scheduling.volcano.sh/queue-name", YUNIKORN "queue"));
    if (!tags.queue && tags.source == GANG_YUNIKORN)
        tags.queue = symbol(metadata, tag(metadata, "queue"));
    tags.priority_class = symbol(metadata, tag(metadata, KUEUE "priority-class"));
    tags.has_task_priority = whole_number(tag(metadata, "volcano.sh/task-priority"), &tags.task_priority);
    tags.placeholder =
        same(first_tag(metadata, YUNIKORN "placeholder", "internal." YUNIKORN "placeholder"), "true");
    tags.topology = read_topology(metadata);
    read_kueue_terms(metadata, &tags.kueue);
    return tags;
}

const struct gang_tags *gang_tags_of(struct batch_objects *objects, sym labels, sym annotations)
{
    struct gang_tags *tags = map_pointer(&objects->tags, key_pair(labels, annotations));
    if (tags)
        return tags;
    struct decoder *decoder = objects->decoder;
    tags = ARENA_NEW(&objects->arena, struct gang_tags, 1);
    *tags = read_tags(&(struct metadata){ decoder, catalog_labels(decoder->catalog, labels),
                                          decode_json(decoder, annotations) });
    map_set_pointer(&objects->tags, key_pair(labels, annotations), tags);
    return tags;
}
