/* verifier.c - go through the recording, and check each decision against the policy before applying it */
#include "analysis/verify/verifier.h"

#include "analysis/verify/prebind.h"
#include "analysis/verify/reservations.h"
#include "model/devices/omissions.h"

enum { MOST_DISAGREEMENTS = 10, PROGRESS_EVERY = 1 << 12 };

struct walk {
    struct verifier verifier;
    struct rebuilt_cluster rebuilt;
    struct lagged_view lagged_view;
    uint32_t *scan_starts; /* by scheduler */
    const struct verify_options *options;
    struct verification *out;
    const struct run *history;
};

/* An explanation needs each plugin's scores, which are slow to get.  So the decision is checked again for it.
 */
static void add_disagreement(struct walk *walk, const struct recorded_decision *recorded_decision)
{
    struct check_result result = { .explains = true };
    check_decision(&walk->verifier, &walk->rebuilt, recorded_decision, &result);
    vec_push(walk->out->disagreements,
             (struct disagreement){ recorded_decision->act, recorded_decision->entry->change.id,
                                    recorded_decision->entry->time, result.plugin,
                                    mem_string(text_string(&result.account)) });
    text_release(&result.account);
}

/* Return where the scheduler's next scan would begin. */
static uint32_t check_and_count(struct walk *walk, const struct recorded_decision *recorded_decision)
{
    struct check_result result = { 0 };
    check_decision(&walk->verifier, &walk->rebuilt, recorded_decision, &result);
    text_release(&result.account);
    if (finding_disagrees(result.finding) &&
        lagged_view_allows(&walk->lagged_view, &walk->verifier, recorded_decision))
        result.finding = FINDING_LAGGED;
    walk->out->findings[recorded_decision->act][result.finding]++;
    if (finding_disagrees(result.finding) && walk->out->disagreements.len < MOST_DISAGREEMENTS)
        add_disagreement(walk, recorded_decision);
    return result.next_start;
}

/* Kubernetes' own gangs are turned on by a feature gate, which no profile shows. */
static bool is_refused_with_its_gang(const struct walk *walk, const struct profile_ref *profile_ref,
                                     uint32_t pod)
{
    uint32_t gang = walk->history->pods.at[pod].member.gang;
    return run_is_pod_group(walk->history, gang) &&
           (profile_ref->profile->order[AT_PERMIT].len ||
            walk->history->trace->demand.gangs.at[gang].source == GANG_NATIVE);
}

static void check_allocation(struct walk *walk, const struct change *binding, const char *name)
{
    const struct cluster *cluster = walk->rebuilt.cluster;
    if (!pod_needs_devices(cluster, cluster->pods.at[binding->id].shape))
        return;
    struct plan_check found = check_planned_devices(cluster, binding->id, binding->node);
    walk->out->allocations += found.claims;
    walk->out->allocations_matched += found.matched;
    notes_add(&walk->out->notes, NOTE_WARNING, found.claims - found.matched, name,
              "claims got other devices than podsim would give them");
}

static void note_device_omissions(const struct walk *walk)
{
    struct device_audit audit = { .cluster = walk->rebuilt.cluster,
                                  .features = settings_release(&walk->out->settings).features |
                                              walk->out->settings.gates_in_use,
                                  .notes = &walk->out->notes };
    EACH (pod, walk->out->trace->history.pods)
        if (pod->shape && (pod->shape->spec->resource_claims.len || audit.cluster->devices))
            device_audit_shape(&audit, pod->shape);
    device_audit_finish(&audit);
}

static void verify_decision(struct walk *walk, const struct timeline_entry *entry)
{
    const struct cluster *cluster = walk->rebuilt.cluster;
    const struct recorded_pod *recorded = &walk->verifier.trace->history.pods.at[entry->change.id];
    const struct pod *pod = entry->change.id < cluster->pods.len ? &cluster->pods.at[entry->change.id] : NULL;
    struct full_name name = catalog_full_name(cluster->catalog, recorded->namespace, recorded->name);
    if (!pod || !pod->shape || pod->node != NONE) {
        notes_add(
            &walk->out->notes, NOTE_SKIPPED, 1, name.text,
            "refusals were not checked, because they were logged after their pod's binding or deletion");
        return;
    }
    struct profile_ref profile_ref = rebuilt_cluster_profile(&walk->rebuilt, pod->shape);
    if (!profile_ref.is_named)
        notes_count(&walk->out->notes, NOTE_WARNING, name.text,
                    "decisions were made by %s, which the policy lacks, so they are checked against the "
                    "policy's first profile; give that scheduler's configuration with -p",
                    catalog_text(cluster->catalog, pod->shape->spec->scheduler));
    if (entry->change.type != CHANGE_POD_BOUND &&
        is_refused_with_its_gang(walk, &profile_ref, entry->change.id)) {
        walk->out->gang_refusals++;
        notes_add(&walk->out->notes, NOTE_SKIPPED, 1, name.text,
                  "refusals of gangs' members were not checked, because a log does not show where the other "
                  "members were tried");
        return;
    }
    struct recorded_decision recorded_decision = { .act = entry->change.type == CHANGE_POD_BOUND
                                                              ? ACT_BINDING
                                                              : ACT_REFUSAL,
                                                   .entry = entry,
                                                   .scan_start = walk->scan_starts[profile_ref.scheduler] };
    if (walk->options->on_decision)
        walk->options->on_decision(walk->options->context,
                                   decision_json(&walk->verifier, &walk->rebuilt, &recorded_decision));
    walk->scan_starts[profile_ref.scheduler] = check_and_count(walk, &recorded_decision);
    if (recorded_decision.act == ACT_BINDING)
        check_allocation(walk, &entry->change, name.text);
    recorded_decision.nomination = map_pointer(&walk->verifier.nomination_of, (uintptr_t)entry->event);
    recorded_decision.act = ACT_PREEMPTION;
    if (recorded_decision.nomination && profile_ref.config->explains_only)
        notes_add(&walk->out->notes, NOTE_SKIPPED, 1, name.text,
                  "nominations were not checked, because only kube-scheduler's preemption can be");
    else if (recorded_decision.nomination)
        check_and_count(walk, &recorded_decision);
}

void verify_decisions(const struct policy *policy, struct run *history, const struct verify_options *options,
                      struct verification *out)
{
    const struct trace *trace = out->trace;
    struct walk walk = { .verifier = { .trace = trace,
                                       .settings = &out->settings,
                                       .moments = with_reservations(
                                           trace, with_bindings_before_prebind(trace, timeline_of(trace))) },
                         .scan_starts = NEW(uint32_t, policy->schedulers.len),
                         .options = options,
                         .out = out,
                         .history = history };
    /* A view lags by tens of milliseconds on an idle API server.  It lags more on a busy server, where
     * requests are slower too. */
    walk.verifier.lag = 100 * MILLISECOND + 20 * setting_duration(&out->settings, SET_API_LATENCY);
    out->lag = walk.verifier.lag;
    find_nominations(&walk.verifier);
    rebuilt_cluster_init(&walk.rebuilt, policy, &trace->catalog, trace->demand.pvcs.at, DECIDE_FAST);
    rebuilt_cluster_init(&walk.lagged_view.rebuilt, policy, &trace->catalog, trace->demand.pvcs.at,
                         DECIDE_FAST);
    rebuilt_cluster_report_to(&walk.rebuilt, history);
    rebuilt_cluster_report_to(&walk.lagged_view.rebuilt, history);
    EACH (entry, walk.verifier.moments) {
        if (timeline_entry_is_decision(entry))
            verify_decision(&walk, entry);
        rebuilt_cluster_apply(&walk.rebuilt, &entry->change);
        lagged_view_follow(&walk.lagged_view, entry);
        if (walk.lagged_view.inverses.len % PROGRESS_EVERY == 0)
            progress_report(&options->progress, "verifying",
                            (double)walk.lagged_view.inverses.len / (double)walk.verifier.moments.len);
    }
    note_device_omissions(&walk);
    rebuilt_cluster_release(&walk.rebuilt);
    rebuilt_cluster_release(&walk.lagged_view.rebuilt);
    vec_release(walk.lagged_view.inverses);
    release_nominations(&walk.verifier);
    preemption_release(&walk.verifier.preemption);
    vec_release(walk.verifier.moments);
    free(walk.scan_starts);
}
