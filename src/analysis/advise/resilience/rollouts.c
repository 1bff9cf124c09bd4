/* rollouts.c - Deployments whose next rollout cannot complete, found by restarting them
 *
 * All are restarted in one replay.  Those that fail are restarted again without the others, which may have
 * taken their room. */
#include "analysis/advise/resilience/changes.h"
#include "analysis/advise/resilience/cures.h"
#include "analysis/advise/resilience/services.h"
#include "base/hash.h"

static json_t *restart_of(const struct catalog *catalog, sym namespace, sym name)
{
    return patch_to_restart(KIND_DEPLOYMENT, catalog_text(catalog, namespace), catalog_text(catalog, name));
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
    int64_t lacking = item->pods - item->had_placed;
    if (lacking > 0) {
        observation->fault = findings_text(
            findings, "%s already lacks %s pod%s, so no rollout of it can complete: %s.%s",
            observation->subject, count_text((double)lacking).text, plural(lacking), cause, doubt);
        return;
    }
    observation->fault =
        findings_text(findings,
                      "The next rollout of %s never completes. It needs a new pod before it stops "
                      "an old one, and in a replay %s.%s",
                      observation->subject, cause, doubt);
    json_t *patch = observation_patch(observation, findings, catalog, write);
    if (!patch)
        return;
    json_t *without_surge = json_deep_copy(patch);
    patch_set(patch, "spec.strategy.rollingUpdate", json_pack("{si}", "maxUnavailable", 1));
    patch_set(without_surge, "spec.strategy.rollingUpdate",
              json_pack("{sisi}", "maxSurge", 0, "maxUnavailable", 1));
    observation_add_cure(observation, (struct cure){ patch, "sets maxUnavailable to 1", NULL });
    observation_add_cure(observation,
                         (struct cure){ without_surge, "sets maxSurge to 0 and maxUnavailable to 1", NULL });
}

static struct observation observe(struct adviser *adviser, const struct change_replay *replay,
                                  const struct fit_item *item, bool is_patched)
{
    struct findings *findings = adviser->findings;
    struct observation observation = {
        .subject = findings_text(findings, "%s", item->name.text),
        .kind = KIND_DEPLOYMENT,
        .is_faulty = is_patched ? item->outcome != ITEM_COMPLETES : item_fails(item),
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
    else if (item->outcome == ITEM_LACKS_ROOM)
        describe_lack_of_room(adviser, replay, item, &observation);
    else if (observation.is_faulty)
        observation.fault =
            findings_text(findings, "A rollout of %s fails in a replay, because %s.", observation.subject,
                          item->outcome == ITEM_PAST_DEADLINE ? "it passes its progressDeadlineSeconds"
                          : item->outcome == ITEM_REFUSED     ? "the API server refuses it"
                                                              : "a pod never becomes ready");
    return observation;
}

/* Set *absent to the number of Deployments of which the input has only the pods. */
static json_t *restarts_of_all(const struct trace *trace, int64_t *absent)
{
    json_t *restarts = json_array();
    struct map versions = final_versions(trace);
    struct map seen = { 0 };
    EACH (workload, trace->demand.workloads) {
        uint64_t key = version_key(workload->kind, workload->namespace, workload->name);
        if (!workload_is_service(workload) || workload->kind == KIND_STATEFUL_SET || workload->operated ||
            map_add(&seen, key, 1) > 1)
            continue;
        if (workload->kind == KIND_DEPLOYMENT && map_get(&versions, key))
            json_array_append_new(restarts, restart_of(&trace->catalog, workload->namespace, workload->name));
        else
            *absent += !workload->modelled;
    }
    map_release(&versions);
    map_release(&seen);
    return restarts;
}

static int restart_in_two_rounds(struct change_trial *trial, struct adviser *adviser, const char *patch,
                                 const json_t *all, struct survey *survey)
{
    json_t *suspects = json_array();
    int status = change_trial_run(trial, adviser, patch, all);
    size_t count = trial->items.len;
    for (size_t i = 0; status == 0 && i < count; i++) {
        const struct fit_item *item = &trial->items.at[i];
        const struct write *write = item->applied->write;
        if (item_fails(item))
            json_array_append_new(suspects,
                                  restart_of(&trial->replay.trace->catalog, write->namespace, write->name));
        else
            vec_push(survey->observations, observe(adviser, &trial->replay, item, patch));
    }
    if (json_array_size(suspects) && json_array_size(suspects) < count) {
        change_trial_release(trial);
        status = change_trial_run(trial, adviser, patch, suspects);
    }
    for (size_t i = 0; status == 0 && json_array_size(suspects) && i < trial->items.len; i++)
        vec_push(survey->observations, observe(adviser, &trial->replay, &trial->items.at[i], patch));
    json_decref(suspects);
    return status;
}

static int probe_rollouts(struct adviser *adviser, const char *patch, struct survey *survey)
{
    struct findings *findings = adviser->findings;
    struct change_trial trial = { 0 };
    int64_t absent = 0;
    json_t *restarts = restarts_of_all(adviser->request->trace, &absent);
    int64_t count = (int64_t)json_array_size(restarts);
    int status = count ? restart_in_two_rounds(&trial, adviser, patch, restarts, survey) : 0;
    json_decref(restarts);
    change_trial_release(&trial);
    if (status || patch)
        return status;

    if (count)
        findings_looked_at(findings, "a restart of %s Deployment%s", count_text((double)count).text,
                           plural(count));
    else
        findings_looked_at(findings, "nothing, as the input has no Deployment");
    if (absent)
        findings_gap(findings, GAP_CANNOT_TELL, NULL,
                     "The input has only the pods of %s Deployment%s, so podsim cannot try a rollout. Add "
                     "`kubectl get deploy,rs,sts -A -o yaml` to the input.",
                     count_text((double)absent).text, plural(absent));
    return 0;
}

static int check_rollouts(struct adviser *adviser)
{
    static const struct probe probe = { .run = probe_rollouts,
                                        .measure = "pods that a rollout replaces",
                                        .risk = RISK_LASTING,
                                        .title = { "Give the rollouts of ", " room" },
                                        .noun = "Deployments" };
    find_cures(adviser, &probe);
    return 0;
}

const struct check rollouts_check = { "rollouts", check_rollouts };
