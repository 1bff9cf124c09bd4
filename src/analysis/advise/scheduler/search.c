#include "analysis/advise/scheduler/search.h"

#include "analysis/advise/trial.h"

enum { MOST_EDITS = 3, MOST_CANDIDATES_IN_STEP = 24 };

static bool load(const struct experiment *experiment, struct candidate *candidate, struct search *search)
{
    const struct advice_request *request = experiment->adviser->request;
    struct findings *findings = experiment->adviser->findings;
    if (!policy_documents_write(candidate->documents, findings, &candidate->remedy)) {
        search->refusal = "it would take too many files";
        return false;
    }
    candidate->policy = remedy_load_policy(request, &candidate->remedy, request->trace);
    candidate->series = (struct series){ .policy = candidate->policy, .trace = request->trace };
    if (!candidate->policy)
        search->refusal = findings_text(findings, "%s", request->err->message);
    return candidate->policy;
}

/* The share of the baseline's sum that remains, and a price for each edit of half the least gain. */
static double rank_of(const struct experiment *experiment, const struct candidate *candidate)
{
    double rank =
        series_sum(&candidate->series, 0, SEEN_PARTS) / series_sum(&experiment->baseline, 0, SEEN_PARTS);
    EACH (edit, candidate->edits)
        rank += edit->size * experiment->goal->least_gain / 2;
    return rank;
}

/* Compared on the same seeds, however few the series has. */
static bool does_less_work(const struct experiment *experiment, const struct series *series)
{
    struct series baseline = experiment->baseline;
    baseline.results.len = series->results.len;
    return series_does_less_work(series, &baseline);
}

/* Keep the `count` best, in order.  Of two with the same rank, the earlier stays first. */
static void keep_best(candidate_list *candidates, size_t count)
{
    for (size_t i = 1; i < candidates->len; i++) {
        for (size_t j = i; j > 0 && candidates->at[j].rank < candidates->at[j - 1].rank; j--) {
            struct candidate better = candidates->at[j];
            candidates->at[j] = candidates->at[j - 1];
            candidates->at[j - 1] = better;
        }
    }
    while (candidates->len > count)
        candidate_release(&candidates->at[--candidates->len]);
}

static int replay_and_rank(struct experiment *experiment, candidate_list *candidates, size_t seeds)
{
    struct series **series = NEW(struct series *, candidates->len);
    for (size_t i = 0; i < candidates->len; i++)
        series[i] = &candidates->at[i].series;
    int status = experiment_replay(experiment, series, candidates->len, seeds);
    free(series);
    EACH (candidate, *candidates)
        if (status == 0) /* one that does less work comes after the unchanged policy, whose rank is 1 */
            candidate->rank = rank_of(experiment, candidate) + does_less_work(experiment, &candidate->series);
    return status;
}

static void load_all(const struct experiment *experiment, candidate_list *candidates, struct search *search)
{
    size_t loaded = 0;
    EACH (candidate, *candidates) {
        search->passed_over += loaded == MOST_CANDIDATES_IN_STEP;
        if (loaded < MOST_CANDIDATES_IN_STEP && load(experiment, candidate, search))
            candidates->at[loaded++] = *candidate;
        else
            candidate_release(candidate);
    }
    candidates->len = loaded;
    search->tried += loaded;
}

/* Try to improve `best` by one more edit. */
static int take_step(struct experiment *experiment, struct search *search)
{
    struct candidate *best = &search->best;
    candidate_list candidates =
        propose_candidates(experiment, best, best->edits.len ? &best->series : &experiment->baseline);
    int status = 0;
    load_all(experiment, &candidates, search);
    for (size_t seeds = experiment->search_seeds / 4; seeds <= experiment->search_seeds && status == 0;
         seeds *= 2) {
        status = replay_and_rank(experiment, &candidates, seeds);
        keep_best(&candidates, MAX(2, (candidates.len + 2) / 3));
    }
    if (status == 0 && candidates.len && candidates.at[0].rank < best->rank) {
        candidate_release(best);
        *best = candidates.at[0];
        vec_remove(candidates, 0);
    }
    keep_best(&candidates, 0);
    vec_release(candidates);
    return status;
}

/* A policy that names no scheduler, such as a descheduler alone, runs with the default one. */
static bool implies_default(const struct policy *policy)
{
    return policy->places_by_kube && !strstr(policy->resolved, "\"kind\":\"KubeSchedulerConfiguration\"");
}

json_t *documents_of_request(const struct advice_request *request)
{
    json_t *documents = policy_documents_read(request->policy_name, request->err);
    if (documents && implies_default(request->policy))
        policy_documents_add_bundled(documents, "default");
    return documents;
}

int search_policies(struct experiment *experiment, struct search *search)
{
    json_t *documents = documents_of_request(experiment->adviser->request);
    *search = (struct search){ .best = { .documents = documents, .rank = 1 } };
    if (!documents)
        return -1;
    search->has_no_document = !policy_documents_has(documents, is_scheduler_configuration) &&
                              !policy_documents_has(documents, is_volcano_configuration);
    int status = 0;
    for (size_t step = 0; step < MOST_EDITS && search->best.edits.len == step && status == 0; step++)
        if (step == 0 ||
            series_sum(&search->best.series, 0, SEEN_PARTS) >
                series_sum(&experiment->baseline, 0, SEEN_PARTS) * experiment->goal->least_gain / 2)
            status = take_step(experiment, search);
    return status;
}
