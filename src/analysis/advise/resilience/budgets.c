/* budgets.c - PodDisruptionBudgets that block drains for good, in an upgrade of every node */
#include "analysis/advise/resilience/cures.h"
#include "analysis/advise/resilience/services.h"
#include "base/hash.h"
#include "engine/actions.h"
#include "policy/drains/declaration.h"
#include "whatif/node_edits.h"

/* What one budget refuses when the upgrade has come to a stop. */
struct refusals {
    int64_t nodes, pods, unready_pods;
    uint32_t last_node;
    const char *lasting_reason; /* if it would refuse even with all its pods ready */
    const char *partner;        /* a second budget that covers one of its pods */
};

struct upgrade {
    struct adviser *adviser;
    struct advice_trial trial;
    const char *flags;
    struct map refusals; /* by the hash of a budget's name */
    const struct drain_figures *figures;
};

static void count_refusal(struct upgrade *upgrade, const char *budget, uint32_t node, struct refusals one)
{
    if (!map_get(&upgrade->refusals, hash_text(budget)))
        map_set_pointer(&upgrade->refusals, hash_text(budget),
                        ARENA_NEW(&upgrade->adviser->findings->arena, struct refusals, 1));
    struct refusals *all = map_pointer(&upgrade->refusals, hash_text(budget));
    all->nodes += all->pods == 0 || all->last_node != node;
    all->last_node = node;
    all->pods++;
    all->unready_pods += one.unready_pods;
    all->lasting_reason = one.lasting_reason ? one.lasting_reason : all->lasting_reason;
    all->partner = one.partner ? one.partner : all->partner;
}

static void ask_eviction(struct upgrade *upgrade, struct engine *engine, uint32_t node, uint32_t pod)
{
    struct findings *findings = upgrade->adviser->findings;
    bool for_good = false;
    if (engine_stays_on_node(engine, pod) || engine_truth(engine)->pods.at[pod].terminating)
        return;
    const char *reason = engine_pdb_refusal(engine, pod, &for_good);
    if (!reason)
        return;
    /* Several budgets are "A and B". */
    const char *names = engine_pdb_names(engine, pod);
    const char *other = strstr(names, " and ");
    int size = (int)(other ? (size_t)(other - names) : strlen(names));
    count_refusal(upgrade, findings_text(findings, "%.*s", size, names), node,
                  (struct refusals){ .unready_pods = !engine_pod_is_ready(engine, pod),
                                     .lasting_reason = for_good ? reason : NULL,
                                     .partner = other ? findings_text(findings, "%s", other + strlen(" and "))
                                                      : NULL });
}

/* The upgrade stops at the first budget, so ask about the nodes whose turn never came too. */
static void ask_evictions(void *context, struct engine *engine)
{
    struct upgrade *upgrade = context;
    upgrade->figures = run_find_state(engine_run(engine), &drains_declaration);
    EACH (drain, upgrade->figures->nodes)
        if (drain->done == NEVER && drain->emptied == NEVER)
            EACH (pod, engine_truth(engine)->pods_on_node[drain->plan->node])
                ask_eviction(upgrade, engine, drain->plan->node, *pod);
}

static int upgrade_every_node(struct upgrade *upgrade)
{
    const struct advice_request *request = upgrade->adviser->request;
    struct findings *findings = upgrade->adviser->findings;
    struct trace *trace = upgrade->trial.trace;
    usec time = trial_settled_time(&upgrade->trial, upgrade->adviser, request->seed);
    if (time == NEVER)
        return -1;
    node_list nodes = node_edits_at(trace, time);
    bool has_control_plane = false;
    EACH (node, nodes)
        has_control_plane |= node_is_control_plane(&trace->catalog, *node);
    vec_release(nodes);

    const char *what = findings_text(findings, "%s@%llds", has_control_plane ? WORKERS : "*",
                                     (long long)((time + SECOND - 1) / SECOND));
    upgrade->flags = findings_text(findings, "--upgrade '%s'", what);
    policy_destroy(upgrade->trial.policy);
    upgrade->trial.policy = what_if_apply(trace, WHAT_IF_UPGRADE, what, request->err)
                                ? NULL
                                : remedy_load_policy(request, NULL, trace);
    return upgrade->trial.policy ? trial_look(&upgrade->trial, upgrade->adviser,
                                              &(struct look){ NEVER, request->seed, ask_evictions, upgrade })
                                 : -1;
}

static void add_cure(struct observation *observation, const json_t *base, json_t *changes, const char *change,
                     const char *drawback)
{
    json_t *patch = json_deep_copy(base);
    json_object_update_new(json_object_get(patch, "spec"), changes);
    observation_add_cure(observation, (struct cure){ patch, change, drawback });
}

static void add_cures(struct upgrade *upgrade, struct observation *observation, const struct version *version,
                      const struct refusals *refusals)
{
    static const char one_down[] = "One of its pods can then be down during a drain.";
    struct findings *findings = upgrade->adviser->findings;
    const struct catalog *catalog = &upgrade->trial.trace->catalog;
    json_t *base = observation_patch(observation, findings, catalog, version->write);
    if (!base)
        return;
    patch_restate(base, catalog, version->object);
    if (refusals->lasting_reason) {
        observation->hint =
            "Loosening it is not enough: some of its pods are not ready, or have nowhere to go.";
        add_cure(observation, base, json_pack("{snsi}", "minAvailable", "maxUnavailable", 1),
                 "makes it maxUnavailable: 1", one_down);
        add_cure(observation, base,
                 json_pack("{snsiss}", "minAvailable", "maxUnavailable", 1, "unhealthyPodEvictionPolicy",
                           "AlwaysAllow"),
                 "makes it maxUnavailable: 1, and lets unready pods be evicted", one_down);
        /* The only form that works for the pods of Jobs, and for those without an owner. */
        add_cure(observation, base,
                 json_pack("{snsI}", "maxUnavailable", "minAvailable", (json_int_t)refusals->pods - 1),
                 findings_text(findings, "makes it minAvailable: %lld", (long long)refusals->pods - 1),
                 one_down);
    } else if (refusals->unready_pods == refusals->pods) {
        add_cure(observation, base, json_pack("{ss}", "unhealthyPodEvictionPolicy", "AlwaysAllow"),
                 "sets unhealthyPodEvictionPolicy to AlwaysAllow",
                 "A pod that is only slow to become ready can then be evicted too.");
    } else {
        observation->hint = "Find out why those pods are not ready.";
    }
    json_decref(base);
}

static void describe_fault(struct upgrade *upgrade, struct observation *observation,
                           const struct version *version, const struct refusals *refusals)
{
    struct findings *findings = upgrade->adviser->findings;
    const char *nodes = findings_text(findings, "%s", counted((double)refusals->nodes, "node").text);
    if (refusals->partner) {
        observation->fault = findings_text(findings,
                                           "The budgets %s and %s cover the same pods. The Eviction API "
                                           "refuses such pods, so %s can never be "
                                           "drained.",
                                           observation->subject, refusals->partner, nodes);
        observation->hint = "Delete one budget, or narrow its selector.";
        return;
    }
    observation->fault = findings_text(
        findings, "The PodDisruptionBudget %s keeps %s from ever being drained, because %s.",
        observation->subject, nodes,
        refusals->lasting_reason ? refusals->lasting_reason : "it waits for pods that never become ready");
    add_cures(upgrade, observation, version, refusals);
}

/* If a workload that the budget covers is without a ready pod for a time, say so. */
static const char *cost_of(const struct upgrade *upgrade, const struct object *budget)
{
    const struct run *run = upgrade->trial.run;
    EACH (recovery, upgrade->figures->workloads) {
        if (recovery->namespace != budget->namespace || recovery->lowest_ready > 0 || !recovery->ready_before)
            continue;
        EACH (pod, run->pods) {
            if (pod->namespace != budget->namespace || pod_owner_name(run, pod) != recovery->name ||
                !pod->shape || !selector_matches(&budget->pdb->selector, pod->shape->labels))
                continue;
            struct full_name name = catalog_full_name(run->catalog, recovery->namespace, recovery->name);
            return recovery->recovered == NEVER
                       ? findings_text(upgrade->adviser->findings,
                                       "%s does not come back after its eviction.", name.text)
                       : findings_text(
                             upgrade->adviser->findings,
                             "%s has no ready pod for %s during the upgrade. A second replica would "
                             "avoid that, if the program can run twice.",
                             name.text, duration_text(recovery->time_short).text);
        }
    }
    return NULL;
}

/* Return why the upgrade does not finish, or NULL if it does. */
static const char *sum_up(const struct upgrade *upgrade, struct survey *survey)
{
    struct findings *findings = upgrade->adviser->findings;
    const char *obstacle = NULL;
    int64_t left = 0;
    usec took = 0;
    EACH (drain, upgrade->figures->nodes) {
        left += drain->done == NEVER;
        took = drain->done == NEVER ? took : MAX(took, drain->done - drain->requested);
        obstacle = obstacle ? obstacle : drain->obstacle;
    }
    survey->whole = (struct effect){
        .measure = "an upgrade of every node",
        .after = left ? findings_text(findings, "stops with %s left", count_text((double)left).text)
                      : findings_text(findings, "takes %s", duration_text(took).text),
    };
    return !left ? NULL : obstacle ? obstacle : "a node never becomes empty";
}

static void observe_budgets(struct upgrade *upgrade, bool is_patched, struct survey *survey)
{
    struct findings *findings = upgrade->adviser->findings;
    const struct trace *trace = upgrade->trial.trace;
    struct map versions = final_versions(trace);
    int64_t nodes = (int64_t)upgrade->figures->nodes.len;
    EACH (name, trace->catalog.names[KIND_PDB]) {
        const struct version *version =
            map_pointer(&versions, version_key(KIND_PDB, name->namespace, name->name));
        if (!version)
            continue;
        const char *subject = findings_text(
            findings, "%s", catalog_full_name(&trace->catalog, name->namespace, name->name).text);
        const struct refusals *refusals = map_pointer(&upgrade->refusals, hash_text(subject));
        struct observation observation = { .subject = subject,
                                           .kind = KIND_PDB,
                                           .is_faulty = refusals,
                                           .count = refusals ? refusals->nodes : 0,
                                           .of = nodes,
                                           .proof = { .command = "replay", .flags = upgrade->flags } };
        /* One node is enough to stop the whole upgrade. */
        observation.share = 0.25 + 0.75 * (double)observation.count / (double)MAX(nodes, 1);
        if (refusals && !is_patched)
            describe_fault(upgrade, &observation, version, refusals);
        observation.cost = is_patched ? cost_of(upgrade, version->object) : NULL;
        vec_push(survey->observations, observation);
    }
    map_release(&versions);
}

static int examine_budgets(struct adviser *adviser, const char *patch, struct survey *survey)
{
    struct upgrade upgrade = { .adviser = adviser };
    int status = trial_prepare(&upgrade.trial, adviser, &(struct remedy){ .patch = patch }, NULL) ||
                         upgrade_every_node(&upgrade)
                     ? -1
                     : 0;
    const char *obstacle = status ? NULL : sum_up(&upgrade, survey);
    if (status == 0)
        observe_budgets(&upgrade, patch, survey);
    if (status == 0 && !patch)
        findings_looked_at(adviser->findings, "%s, in an upgrade of %s",
                           counted((double)survey->observations.len, "PodDisruptionBudget").text,
                           counted((double)upgrade.figures->nodes.len, "node").text);
    if (obstacle && !patch && !survey_has_fault(survey))
        findings_gap(adviser->findings, GAP_NO_REMEDY, NULL,
                     "An upgrade of every node does not finish, because %s. `podsim replay %s` shows more.",
                     obstacle, upgrade.flags);
    map_release(&upgrade.refusals);
    trial_release(&upgrade.trial);
    return status;
}

static int check_budgets(struct adviser *adviser)
{
    static const struct fault_finder finder = { .run = examine_budgets,
                                                .measure = "nodes that it blocks",
                                                .risk = RISK_LASTING,
                                                .title = { "Let ", " allow a drain" },
                                                .noun = "budgets" };
    if (catalog_count(&adviser->request->trace->catalog, KIND_PDB)) {
        find_cures(adviser, &finder);
        return 0;
    }
    findings_looked_at(adviser->findings, "nothing, as the input has no PodDisruptionBudget");
    EACH (note, adviser->findings->notes)
        if (note->id == NOTE_UNLISTED_BUDGETS)
            findings_gap(adviser->findings, GAP_CANNOT_TELL, NULL,
                         "This form of input lists no PodDisruptionBudgets, so one may block drains. Add "
                         "`kubectl get pdb -A -o yaml` to the input.");
    return 0;
}

const struct check budgets_check = { "budgets", check_budgets };
