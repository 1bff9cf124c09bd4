/* rollouts.c - workloads whose next rollout cannot complete, found by restarting them
 *
 * All are restarted in one replay.  Those that fail are restarted again without the others, which may have
 * taken their room. */
#include "analysis/advise/resilience/changes.h"
#include "analysis/advise/resilience/cures.h"
#include "analysis/advise/resilience/services.h"
#include "base/hash.h"

static json_t *restart_of(const struct catalog *catalog, enum kind kind, sym namespace, sym name)
{
    return patch_to_restart(kind, catalog_text(catalog, namespace), catalog_text(catalog, name));
}

static void describe_lack_of_room(struct adviser *adviser, const struct change_replay *replay,
                                  const struct fit_item *item, struct observation *observation)
{
    struct findings *findings = adviser->findings;
    const struct catalog *catalog = &replay->trace->catalog;
    const struct write *write = item->applied->write;
    struct obstacle_finder finder = { .replay = replay, .examines_nodes = true };
    struct obstacle *obstacle = obstacle_at(&finder, &item->run_pods, &item->gangs, item->stuck_at);
    const char *cause = obstacle_clause(adviser, obstacle);
    bool autoscaler_may_help =
        node_autoscaler_is_missing(adviser) && !(obstacle && obstacle->reason.cause == CAUSE_RESOURCE_QUOTA);
    obstacle_destroy(obstacle);
    obstacle_finder_release(&finder);

    observation->is_in_doubt = autoscaler_may_help;
    const char *doubt = autoscaler_may_help ? " " MISSING_AUTOSCALER : "";
    const struct workload_spec *spec = item->step->workload.spec;
    bool surges =
        write->kind == KIND_DAEMON_SET
            ? spec->max_surge.value != 0
            : write->kind == KIND_DEPLOYMENT && spec->strategy == UPDATE_ROLLING &&
                  int_or_percent_of(spec->max_unavailable, item->step->workload.replicas, false) == 0;
    observation->fault = findings_text(
        findings, "The next rollout of %s never completes. %s, and in a replay %s.%s", observation->subject,
        surges ? "It needs a new pod before it stops an old one" : "It stops an old pod first", cause, doubt);
    json_t *patch = surges ? observation_patch(observation, findings, catalog, write) : NULL;
    if (!patch)
        return;
    const char *path =
        write->kind == KIND_DEPLOYMENT ? "spec.strategy.rollingUpdate" : "spec.updateStrategy.rollingUpdate";
    if (write->kind == KIND_DEPLOYMENT) {
        json_t *with_surge = json_deep_copy(patch);
        patch_set(with_surge, path, json_pack("{si}", "maxUnavailable", 1));
        observation_add_cure(observation, (struct cure){ with_surge, "sets maxUnavailable to 1", NULL });
    }
    patch_set(patch, path, json_pack("{sisi}", "maxSurge", 0, "maxUnavailable", 1));
    observation_add_cure(observation,
                         (struct cure){ patch, "sets maxSurge to 0 and maxUnavailable to 1", NULL });
}

/* The check on Pending pods reports a workload that lacks some already. */
static bool can_be_judged(const struct fit_item *item)
{
    return item->outcome == ITEM_LACKS_ROOM ? item->had_placed >= item->pods
                                            : item_fails(item) || item->outcome <= ITEM_MAKES_NO_PODS;
}

static struct observation observe(struct adviser *adviser, const struct change_replay *replay,
                                  const struct fit_item *item, bool is_patched)
{
    struct findings *findings = adviser->findings;
    struct observation observation = {
        .subject = findings_text(findings, "%s", item->name.text),
        .kind = item->applied->write->kind,
        .is_faulty = is_patched ? item->outcome != ITEM_COMPLETES : item_fails(item) && can_be_judged(item),
        .count = item->placed,
        .proof = { .command = "fit",
                   .flags = findings_text(findings, "--restart %s",
                                          findings_shell_word(findings, item->name.text)) },
        .of = item->pods,
        .share = (double)item->pods / (double)MAX(adviser->baseline->pods.len, 1),
    };
    if (is_patched)
        observation.cost = findings_text(findings, "During a rollout, %s falls to %s of %s available pods.",
                                         observation.subject, count_text((double)item->lowest_ready).text,
                                         count_text((double)item->pods).text);
    else if (observation.is_faulty && item->outcome == ITEM_LACKS_ROOM)
        describe_lack_of_room(adviser, replay, item, &observation);
    else if (observation.is_faulty)
        observation.fault = findings_text(
            findings, "A rollout of %s fails in a replay, because %s.", observation.subject,
            item->outcome == ITEM_PAST_DEADLINE   ? "it passes its progressDeadlineSeconds"
            : item->outcome == ITEM_REFUSED       ? "the API server refuses it"
            : item->outcome == ITEM_OLD_PODS_STAY ? "an old pod never stops, as on an unreachable node"
                                                  : "a pod never becomes ready");
    return observation;
}

/* The workloads whose rollouts are not judged. */
struct left_out {
    double deployments_absent, others_absent; /* the input has only their pods */
    double held_back;
};

static json_t *restarts_of_all(const struct trace *trace, struct left_out *left_out)
{
    json_t *restarts = json_array();
    struct map versions = final_versions(trace);
    struct map seen = { 0 };
    EACH (workload, trace->demand.workloads) {
        uint64_t key = version_key(workload->kind, workload->namespace, workload->name);
        if ((!workload_is_service(workload) && workload->kind != KIND_DAEMON_SET) || workload->operated ||
            map_add(&seen, key, 1) > 1)
            continue;
        if (workload->kind != KIND_REPLICA_SET && map_get(&versions, key))
            json_array_append_new(
                restarts, restart_of(&trace->catalog, workload->kind, workload->namespace, workload->name));
        else if (workload->kind == KIND_STATEFUL_SET || workload->kind == KIND_DAEMON_SET)
            left_out->others_absent += !workload->modelled;
        else
            left_out->deployments_absent += !workload->modelled;
    }
    map_release(&versions);
    map_release(&seen);
    return restarts;
}

static int restart_in_two_rounds(struct change_trial *trial, struct adviser *adviser, const char *patch,
                                 const json_t *all, struct survey *survey, struct left_out *left_out)
{
    json_t *suspects = json_array();
    int status = change_trial_run(trial, adviser, patch, all);
    for (size_t i = 0; status == 0 && i < trial->items.len; i++) {
        const struct fit_item *item = &trial->items.at[i];
        const struct write *write = item->applied->write;
        left_out->held_back += !can_be_judged(item);
        if (item_fails(item) && can_be_judged(item))
            json_array_append_new(suspects, restart_of(&trial->replay.trace->catalog, write->kind,
                                                       write->namespace, write->name));
        else
            vec_push(survey->observations, observe(adviser, &trial->replay, item, patch));
    }
    if (json_array_size(suspects) && json_array_size(suspects) < trial->items.len) {
        change_trial_release(trial);
        status = change_trial_run(trial, adviser, patch, suspects);
    }
    for (size_t i = 0; status == 0 && json_array_size(suspects) && i < trial->items.len; i++)
        vec_push(survey->observations, observe(adviser, &trial->replay, &trial->items.at[i], patch));
    json_decref(suspects);
    return status;
}

static void say_what_was_seen(struct findings *findings, double restarted, const struct left_out *left_out)
{
    struct text text = { 0 };
    if (restarted > 0)
        text_format(&text, "a restart of %s", counted(restarted - left_out->held_back, "workload").text);
    else
        text_format(&text, "nothing, as the input has no Deployment, StatefulSet or DaemonSet");
    if (left_out->held_back > 0)
        text_format(&text, "; not the %s with a pause, OnDelete, or pods that are missing or unready",
                    count_text(left_out->held_back).text);
    if (left_out->others_absent > 0)
        text_format(&text, "; not the %s of which it has only the pods",
                    count_text(left_out->others_absent).text);
    findings_looked_at(findings, "%s", findings_keep(findings, &text));
    if (left_out->deployments_absent > 0)
        findings_gap(findings, GAP_CANNOT_TELL, NULL,
                     "The input has only the pods of %s, so podsim cannot try a rollout. Add "
                     "`kubectl get deploy,rs,sts,ds -A -o yaml` to the input.",
                     counted(left_out->deployments_absent, "Deployment").text);
}

static int examine_rollouts(struct adviser *adviser, const char *patch, struct survey *survey)
{
    struct change_trial trial = { 0 };
    struct left_out left_out = { 0 };
    json_t *restarts = restarts_of_all(adviser->request->trace, &left_out);
    size_t count = json_array_size(restarts);
    int status = count ? restart_in_two_rounds(&trial, adviser, patch, restarts, survey, &left_out) : 0;
    json_decref(restarts);
    change_trial_release(&trial);
    if (status == 0 && !patch)
        say_what_was_seen(adviser->findings, (double)count, &left_out);
    return status;
}

static int check_rollouts(struct adviser *adviser)
{
    static const struct fault_finder finder = { .run = examine_rollouts,
                                                .measure = "pods that a rollout replaces",
                                                .risk = RISK_LASTING,
                                                .title = { "Give the rollouts of ", " room" },
                                                .noun = "workloads" };
    find_cures(adviser, &finder);
    return 0;
}

const struct check rollouts_check = { "rollouts", check_rollouts };
