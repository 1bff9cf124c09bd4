#include "analysis/verify/verification.h"

void verification_release(struct verification *verification)
{
    EACH (disagreement, verification->disagreements)
        free(disagreement->account);
    EACH (avoidable, verification->avoidable)
        free(avoidable->what_made_room);
    EACH (launch, verification->unmatched_launches)
        free(launch->account);
    vec_release(verification->unmatched_launches);
    admission_findings_release(&verification->kueue);
    vec_release(verification->disagreements);
    vec_release(verification->avoidable);
    vec_release(verification->comparisons);
    notes_release(&verification->notes);
}

int64_t verification_count(const struct verification *verification, enum act act, enum finding best,
                           enum finding worst)
{
    int64_t count = 0;
    for (enum finding finding = best; finding <= worst; finding++)
        count += verification->findings[act][finding];
    return count;
}

struct metrics verification_metrics(const struct verification *verification)
{
    static const struct {
        const char *name;
        enum act act;
        enum finding best, worst;
    } counts[] = {
        { "bindings", ACT_BINDING, FINDING_EXACT, FINDING_IMPOSSIBLE },
        { "best", ACT_BINDING, FINDING_EXACT, FINDING_LAGGED },
        { "best_by_sampling", ACT_BINDING, FINDING_SAMPLED, FINDING_SAMPLED },
        { "best_by_lag", ACT_BINDING, FINDING_LAGGED, FINDING_LAGGED },
        { "outscored", ACT_BINDING, FINDING_DIFFERENT, FINDING_DIFFERENT },
        { "infeasible", ACT_BINDING, FINDING_IMPOSSIBLE, FINDING_IMPOSSIBLE },
        { "refusals", ACT_REFUSAL, FINDING_EXACT, FINDING_IMPOSSIBLE },
        { "refusals_matched", ACT_REFUSAL, FINDING_EXACT, FINDING_LAGGED },
        { "refusals_by_lag", ACT_REFUSAL, FINDING_LAGGED, FINDING_LAGGED },
        { "refusals_with_room", ACT_REFUSAL, FINDING_IMPOSSIBLE, FINDING_IMPOSSIBLE },
        { "preemptions", ACT_PREEMPTION, FINDING_EXACT, FINDING_IMPOSSIBLE },
        { "preemptions_matched", ACT_PREEMPTION, FINDING_EXACT, FINDING_LAGGED },
        { "preemptions_by_sampling", ACT_PREEMPTION, FINDING_SAMPLED, FINDING_SAMPLED },
        { "preemptions_by_lag", ACT_PREEMPTION, FINDING_LAGGED, FINDING_LAGGED },
    };
    struct metrics metrics = { 0 };
    int64_t disagreements = 0;
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        metrics_add(&metrics,
                    (double)verification_count(verification, counts[i].act, counts[i].best, counts[i].worst),
                    "%s", counts[i].name);
    for (enum act act = 0; act < ACTS; act++)
        disagreements += verification_count(verification, act, FINDING_DIFFERENT, FINDING_IMPOSSIBLE);
    metrics_add(&metrics, (double)disagreements, "disagreements");
    metrics_add(&metrics, (double)verification->avoidable.len, "avoidable");
    metrics_add(&metrics, (double)verification->allocations, "allocations");
    metrics_add(&metrics, (double)verification->allocations_matched, "allocations_matched");
    metrics_add(&metrics, (double)verification->launches, "launches");
    metrics_add(&metrics, (double)verification->launches - (double)verification->unmatched_launches.len,
                "launches_matched");
    static const char *const checks[ADMISSION_CHECKS] = { "admissions", "flavors", "topologies",
                                                          "workload_preemptions" };
    for (enum admission_check check = 0; check < ADMISSION_CHECKS; check++) {
        metrics_add(&metrics, (double)verification->kueue.checked[check], "%s", checks[check]);
        metrics_add(&metrics, (double)verification->kueue.matched[check], "%s_matched", checks[check]);
    }
    metrics_add(&metrics, (double)verification->kueue.by_lag, "workloads_by_lag");
    return metrics;
}
