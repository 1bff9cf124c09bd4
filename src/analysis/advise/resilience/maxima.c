/* maxima.c - HorizontalPodAutoscalers whose maxReplicas does not fit, each scaled up by itself */
#include "analysis/advise/resilience/changes.h"
#include "analysis/advise/resilience/cures.h"
#include "analysis/advise/resilience/services.h"
#include "analysis/fit/headroom.h"
#include "base/hash.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"
#include "model/quota.h"

/* fit needs a change, so it gets a patch of the autoscaler that changes nothing. */
static json_t *mention_of(const struct catalog *catalog, sym namespace, sym name)
{
    return patch_of(KIND_HPA, catalog_text(catalog, namespace), catalog_text(catalog, name));
}

static const struct version *quota_named(const struct trace *trace, const char *name)
{
    const struct version *found = NULL;
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_RESOURCE_QUOTA &&
            same(catalog_full_name(&trace->catalog, version->object->namespace, version->object->name).text,
                 name))
            found = version;
    return found;
}

/* What the namespace would use of each of the quota's limits, if the workload had all its pods. */
static int64_t *use_at_maximum(const struct run *run, const struct object *quota,
                               const struct autoscaled *autoscaled)
{
    int64_t *used = NEW(int64_t, quota_spec_of(quota)->limits.len + 1);
    usec time = autoscaled->scaled_until - 1;
    const struct shape *own = NULL;
    for (size_t i = 0; i < quota_spec_of(quota)->limits.len; i++)
        used[i] = map_get(&run->trace->demand.unseen_quota_use,
                          key_pair(quota->id, quota_spec_of(quota)->limits.at[i].key));
    EACH (pod, run->pods) {
        if (!pod->shape || pod->namespace != quota->namespace || pod->created > time || pod->ended <= time)
            continue;
        quota_count(run->catalog, quota, pod->shape, 1, used);
        const struct workload *workload =
            pod->workload == NONE ? NULL : &run->trace->demand.workloads.at[pod->workload];
        if (workload && same(catalog_full_name(run->catalog, workload->namespace, workload->name).text,
                             autoscaled->name.text))
            own = pod->shape;
    }
    for (int64_t more = autoscaled->reachable; own && more < autoscaled->most; more++)
        quota_count(run->catalog, quota, own, 1, used);
    return used;
}

static json_t *quantity_json(const char *resource, int64_t amount)
{
    enum { MEBIBYTE = 1 << 20 };
    if (same(resource, "cpu"))
        return json_sprintf("%lld", (long long)(amount + 999) / 1000);
    return amount < MEBIBYTE ? json_sprintf("%lld", (long long)amount)
                             : json_sprintf("%lldMi", (long long)(amount + MEBIBYTE - 1) / MEBIBYTE);
}

static void add_larger_quota(struct observation *observation, struct findings *findings,
                             const struct change_replay *replay, const struct autoscaled *autoscaled)
{
    const struct catalog *catalog = &replay->trace->catalog;
    const char *name = autoscaled->obstacle->reason.detail;
    const struct version *quota = quota_named(replay->trace, name);
    json_t *patch = quota ? observation_patch(observation, findings, catalog, quota->write) : NULL;
    if (!patch)
        return;
    patch_restate(patch, catalog, quota->object);
    const struct quota_spec *spec = quota_spec_of(quota->object);
    int64_t *used = use_at_maximum(replay->run, quota->object, autoscaled);
    struct text raised = { 0 };
    for (size_t i = 0; i < spec->limits.len; i++) {
        const struct quota_limit *limit = &spec->limits.at[i];
        if (used[i] <= limit->hard)
            continue;
        json_t *quantity = quantity_json(catalog_text(catalog, limit->resource), used[i]);
        text_format(&raised, "%s%s to %s", raised.len ? " and " : "", catalog_text(catalog, limit->key),
                    json_string_value(quantity));
        json_object_set_new(json_object_get(json_object_get(patch, "spec"), "hard"),
                            catalog_text(catalog, limit->key), quantity);
    }
    if (raised.len)
        observation_add_cure(
            observation,
            (struct cure){ json_incref(patch),
                           findings_text(findings, "raises that quota's %s", text_string(&raised)),
                           "The namespace can then take that much more of the cluster." });
    json_decref(patch);
    text_release(&raised);
    free(used);
}

static void add_lower_maximum(struct observation *observation, struct findings *findings,
                              const struct catalog *catalog, const struct autoscaled *autoscaled)
{
    json_t *patch = observation_patch(observation, findings, catalog, autoscaled->autoscaler);
    if (!patch)
        return;
    patch_set(patch, "spec.maxReplicas", json_integer(autoscaled->reachable));
    observation_add_cure(
        observation,
        (struct cure){ patch,
                       findings_text(findings,
                                     "lowers maxReplicas to %lld, so that the autoscaler reports the "
                                     "limit that it really has",
                                     (long long)autoscaled->reachable),
                       "It adds no room, and the autoscaler will not use room that you add later. If the "
                       "service needs its maximum, make room instead." });
}

static bool is_held_by_quota(const struct autoscaled *autoscaled)
{
    return autoscaled->obstacle && autoscaled->obstacle->reason.cause == CAUSE_RESOURCE_QUOTA;
}

/* `autoscaled` has its symbols in `catalog`, which is not that of the replay that scaled it. */
static void describe_fault(struct adviser *adviser, const struct catalog *catalog,
                           const struct change_replay *replay, const struct autoscaled *autoscaled,
                           struct observation *observation)
{
    struct findings *findings = adviser->findings;
    if (!autoscaled->workload->operated && autoscaled->workload->kind != KIND_REPLICA_SET)
        observation->proof =
            (struct proof){ .command = "fit",
                            .flags = findings_text(findings, "--restart %s",
                                                   findings_shell_word(findings, autoscaled->name.text)) };
    observation->fault = findings_text(
        findings, "The HorizontalPodAutoscaler %s may ask for %s pods. In a replay only %s ran, because %s.",
        observation->subject, count_text((double)autoscaled->most).text,
        count_text((double)autoscaled->reachable).text, obstacle_clause(adviser, autoscaled->obstacle));
    if (is_held_by_quota(autoscaled)) {
        add_larger_quota(observation, findings, replay, autoscaled);
    } else if (node_autoscaler_is_missing(adviser)) {
        observation->is_in_doubt = true;
        observation->hint = MISSING_AUTOSCALER;
        return;
    }
    /* A maximum with no room to grow would switch the autoscaler off. */
    if (autoscaled->reachable > autoscaled->replicas)
        add_lower_maximum(observation, findings, catalog, autoscaled);
}

static void observe_all(struct adviser *adviser, const struct catalog *catalog,
                        const struct headroom *headroom, bool is_patched, struct survey *survey)
{
    struct findings *findings = adviser->findings;
    EACH (autoscaled, headroom->autoscaled) {
        const struct write *autoscaler = autoscaled->autoscaler;
        struct observation observation = {
            .subject = findings_text(
                findings, "%s", catalog_full_name(catalog, autoscaler->namespace, autoscaler->name).text),
            .kind = KIND_HPA,
            .is_faulty = autoscaled->reachable < autoscaled->most,
            .has_other_cause = !is_held_by_quota(autoscaled),
            .count = autoscaled->reachable,
            .of = autoscaled->most,
            .share = (double)autoscaled->replicas / (double)MAX(adviser->baseline->pods.len, 1),
        };
        if (observation.is_faulty && !is_patched)
            describe_fault(adviser, catalog, &headroom->replays[0], autoscaled, &observation);
        vec_push(survey->observations, observation);
    }
}

static int examine_maxima(struct adviser *adviser, const char *patch, struct survey *survey)
{
    const struct trace *trace = adviser->request->trace;
    struct map autoscalers = final_autoscalers(trace);
    json_t *mentions = json_array();
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_HPA &&
            map_pointer(&autoscalers, hpa_target_key(&trace->catalog, version->object)) == version)
            json_array_append_new(
                mentions, mention_of(&trace->catalog, version->object->namespace, version->object->name));
    map_release(&autoscalers);

    struct change_trial trial = { 0 };
    struct headroom headroom = { 0 };
    int64_t count = (int64_t)json_array_size(mentions);
    int status = count && (change_trial_run(&trial, adviser, patch, mentions) ||
                           headroom_measure(&headroom, &trial.setup, &trial.replay, &trial.items, 0))
                     ? -1
                     : 0;
    adviser->findings->replays += count > 0;
    if (status == 0 && count)
        observe_all(adviser, &trial.replay.trace->catalog, &headroom, patch, survey);
    int64_t tried = (int64_t)headroom.autoscaled.len;
    if (status == 0 && !patch && count == 0)
        findings_looked_at(adviser->findings, "nothing, as the input has no HorizontalPodAutoscaler");
    else if (status == 0 && !patch)
        findings_looked_at(adviser->findings, "%s at maxReplicas, one at a time%s",
                           counted((double)tried, "HorizontalPodAutoscaler").text,
                           tried < count
                               ? findings_text(adviser->findings,
                                               "; not the %s whose workload is absent or scaled to 0",
                                               count_text((double)(count - tried)).text)
                               : "");
    if (status == 0 && !patch && headroom.untried)
        findings_gap(adviser->findings, GAP_CANNOT_TELL, NULL,
                     "The maxReplicas of %s is invalid, or too large to try.",
                     counted((double)headroom.untried, "autoscaler").text);
    json_decref(mentions);
    headroom_release(&headroom);
    change_trial_release(&trial);
    return status;
}

static int check_maxima(struct adviser *adviser)
{
    static const struct fault_finder finder = { .run = examine_maxima,
                                                .measure = "pods that run at the maximum",
                                                .risk = RISK_PASSING,
                                                .title = { "Make the maximum of ", " fit" },
                                                .noun = "autoscalers" };
    find_cures(adviser, &finder);
    return 0;
}

const struct check maxima_check = { "maxima", check_maxima };
