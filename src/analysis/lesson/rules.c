#include "analysis/lesson/rules.h"

#include <fnmatch.h>

#include "analysis/lesson/manifest_changes.h"
#include "base/hash.h"
#include "format/stream.h"
#include "run/node_history.h"

static int digest_of(struct lesson_file file, uint64_t *digest, struct error *err)
{
    *digest = file.text ? hash_text(file.text) : 0;
    if (file.text || !file.path)
        return 0;
    struct stream *stream = stream_open_whole(file.path, err);
    size_t size = 0;
    if (!stream)
        return -1;
    *digest = hash_text(stream_window(stream, &size));
    stream_close(stream);
    return 0;
}

int rules_open(struct exercise_rules *rules, const struct lesson *lesson, struct permissions permissions,
               struct error *err)
{
    *rules = (struct exercise_rules){ .lesson = lesson };
    if (!lesson->may_change.stated)
        return 0;
    if (lesson_execute(lesson, &(struct variation){ .permissions = permissions, .until = NEVER },
                       &rules->unchanged, err))
        return -1;
    rules->manifests = fixed_manifests(lesson->scenario, lesson->may_change.objects, err);
    return rules->manifests ? digest_of(lesson->usage, &rules->usage_digest, err) : -1;
}

void rules_close(struct exercise_rules *rules)
{
    if (rules->unchanged.trace)
        lesson_run_release(&rules->unchanged);
    json_decref(rules->manifests);
}

int rules_check_files(const struct exercise_rules *rules, const struct lesson *attempt, struct text *breach,
                      struct error *err)
{
    uint64_t usage_digest = 0;
    if (!rules->manifests)
        return 0;
    if (digest_of(attempt->usage, &usage_digest, err))
        return -1;
    json_t *manifests = fixed_manifests(attempt->scenario, rules->lesson->may_change.objects, err);
    if (!manifests)
        return -1;
    describe_manifest_change(rules->manifests, manifests, breach);
    json_decref(manifests);
    if (!breach->len && usage_digest != rules->usage_digest)
        text_format(breach, "it changes usage.csv");
    return 0;
}

/* The settings in a policy's files are a part of that policy. */
static bool is_fixed(const struct allowed_changes *allowed, const char *key, bool is_set_directly)
{
    EACH (pattern, allowed->settings)
        if (fnmatch(*pattern, key, 0) == 0)
            return false;
    return is_set_directly || !allowed->policy;
}

static const char *changed_queue_setting(const struct allowed_changes *allowed, const struct settings *one,
                                         const struct settings *other)
{
    for (size_t i = 0; i < one->queue_count; i++) {
        const struct queue_setting *setting = &one->queues[i];
        bool is_kept = false;
        for (size_t j = 0; j < other->queue_count; j++)
            is_kept |=
                same(setting->key, other->queues[j].key) && same(setting->value, other->queues[j].value);
        if (!is_kept && is_fixed(allowed, setting->key, setting->origin == FROM_COMMAND_LINE))
            return setting->key;
    }
    return NULL;
}

static const char *changed_setting(const struct allowed_changes *allowed, const struct settings *given,
                                   const struct settings *used)
{
    for (enum setting setting = 0; setting < given->count; setting++) {
        struct brief rooms[2];
        bool is_set_directly = MAX(given->origin[setting], used->origin[setting]) == FROM_COMMAND_LINE;
        if (!same(setting_text(given, setting, &rooms[0]), setting_text(used, setting, &rooms[1])) &&
            is_fixed(allowed, given->types[setting]->key, is_set_directly))
            return given->types[setting]->key;
    }
    const char *key = changed_queue_setting(allowed, used, given);
    return key ? key : changed_queue_setting(allowed, given, used);
}

static void check_conditions(const struct exercise_rules *rules, const struct lesson *attempt,
                             const struct variation *variation, const struct policy *used,
                             struct text *breach)
{
    const struct allowed_changes *allowed = &rules->lesson->may_change;
    const struct policy *given = rules->unchanged.policy;
    const char *key = changed_setting(allowed, &given->settings, &used->settings);
    if ((variation->until != NEVER ? variation->until : attempt->until) != rules->lesson->until)
        text_format(breach, "it changes the length of the run");
    else if (variation->realistic)
        text_format(breach, "it changes the timing, with --realistic");
    else if (!allowed->policy && given->digest != used->digest)
        text_format(breach, "it changes the policy");
    else if (key)
        text_format(breach, "it changes the setting %s", key);
}

static const struct object *node_at(const struct run *run, uint32_t id, usec time)
{
    const struct object *node = NULL;
    for (struct node_history at = { .run = run }; node_history_next(&at, time);)
        if (at.node->id == id)
            node = at.present ? at.node : NULL;
    return node;
}

static void check_node(const struct run *run, const struct object *node, usec time, struct text *breach)
{
    for (uint32_t resource = 0; node && resource < run->catalog->resources.len && !breach->len; resource++) {
        int64_t offered = amount_of(node->node->allocatable, resource);
        /* The scheduler may meet such a request from a ResourceSlice. */
        bool is_from_devices = offered == 0 && is_extended_resource(run->catalog, resource);
        double requested = 0;
        EACH (pod, run->pods)
            if (pod->node == node->id && pod->shape && pod->scheduled <= time && time < pod->ended &&
                (pod->already_on_node || !is_from_devices))
                requested += (double)amount_of(pod->shape->spec->requests->needs, resource);
        if (requested > (double)offered)
            text_format(breach, "it overcommits %s at %g s, with %s of %s %s",
                        catalog_node_name(run->catalog, node->id), seconds(MAX(time, 0)),
                        quantity_text(resource, requested).text,
                        quantity_text(resource, (double)offered).text,
                        catalog_resource_name(run->catalog, resource));
    }
}

/* A node becomes too full either when it gains a pod, or when it joins or shrinks. */
static void check_load(const struct run *run, struct text *breach)
{
    EACH (pod, run->pods) {
        if (pod->node == NONE || breach->len)
            continue;
        struct full_name room;
        const struct object *node = node_at(run, pod->node, MAX(pod->scheduled, 0));
        bool is_rejected = run->conflicts && pod->outcome == OUTCOME_FAILED && pod->started == NEVER;
        if (pod->already_on_node && (is_rejected || !node))
            text_format(breach, "it puts the pod %s on %s, which %s", run_pod_name(run, pod, &room),
                        catalog_node_name(run->catalog, pod->node),
                        node ? "has no room for it" : "is not in the cluster");
        check_node(run, node, pod->scheduled, breach);
    }
    for (struct node_history at = { .run = run }; node_history_next(&at, NEVER);)
        check_node(run, node_at(run, at.node->id, at.time), at.time, breach);
}

void rules_check_run(const struct exercise_rules *rules, const struct lesson *attempt,
                     const struct variation *variation, const struct lesson_run *lesson_run,
                     struct text *breach)
{
    if (rules->manifests)
        check_conditions(rules, attempt, variation, lesson_run->policy, breach);
    check_load(lesson_run->run, breach);
}
