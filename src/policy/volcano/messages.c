#include "policy/volcano/messages.h"

#include "policy/volcano/session.h"

typedef VEC(struct text) clauses;

/* Return the clause, or NULL if there is none to add. */
static struct text *add_clause(clauses *list, int64_t count, const char *words)
{
    if (count == 0)
        return NULL;
    vec_push(*list, (struct text){ 0 });
    text_format(&vec_last(*list), "%lld %s", (long long)count, words);
    return &vec_last(*list);
}

static int bytewise(const void *a, const void *b)
{
    return strcmp(text_string(a), text_string(b));
}

/* Upstream sorts the clauses as strings, so "10 x" comes before "2 y".  Releases the list. */
static void write_list(clauses *list, struct text *out)
{
    vec_sort(*list, bytewise);
    EACH (clause, *list) {
        text_format(out, "%s%s", clause == list->at ? "" : ", ", text_string(clause));
        text_release(clause);
    }
    vec_release(*list);
}

void volcano_word_refusal(struct framework *framework, uint32_t pod, struct text *out)
{
    const struct refusal *refusal = framework_examine(framework, pod, PROFILE_WORDING);
    clauses list = { 0 };
    if (refusal->outright)
        add_clause(&list, refusal->rejections.total, refusal->outright);
    EACH_BIT (plugin, refusal->rejectors) {
        for (size_t reason = 0; reason < MOST_REASONS; reason++) {
            struct text *clause = add_clause(&list, refusal->rejections.by_reason[plugin][reason], "");
            if (clause)
                framework_describe(framework, (filter_status)plugin << STATUS_PLUGIN_SHIFT | REASON(reason),
                                   clause);
        }
    }
    bool any = list.len;
    text_format(out, "0/%u nodes are unavailable%s", refusal->rejections.total, any ? ": " : "");
    write_list(&list, out);
    text_format(out, "%s", any ? "." : "");
}

void volcano_word_job(const struct session *session, const struct job_info *job, struct text *out)
{
    const struct task_counts *counts = &job->counts;
    const struct job_wait_reason *found = &job->wait_reason;
    int32_t pending = counts->in[TASK_PENDING];
    clauses list = { 0 };
    if (!job_has_minimum(job))
        text_format(out, "%d/%d tasks in gang unschedulable: ",
                    job->minimum - count_ready(counts) - found->schedulable, count_all(counts));
    add_clause(&list, pending, "Pending");
    add_clause(&list, counts->in[TASK_ALLOCATED], "Binding");
    add_clause(&list, counts->in[TASK_BOUND], "Bound");
    add_clause(&list, counts->in[TASK_RUNNING], "Running");
    add_clause(&list, counts->in[TASK_RELEASING], "Releasing");
    add_clause(&list, counts->succeeded, "Succeeded");
    add_clause(&list, counts->failed, "Failed");
    vec_push(list, (struct text){ 0 });
    text_format(&vec_last(list), "%d minAvailable", job->minimum);
    text_format(out, "pod group is not ready, ");
    write_list(&list, out);
    add_clause(&list, found->schedulable, "Schedulable");
    add_clause(&list, pending - found->schedulable, "Unschedulable");
    text_format(out, "%s", pending ? "; Pending: " : "");
    write_list(&list, out);
    if (found->fit_error == NONE)
        return;
    struct full_name room;
    const struct run_pod *fit_error = &session->run->pods.at[job->pending.at[found->fit_error]];
    text_format(out, ". Origin reason is %s: %s", run_pod_name(session->run, fit_error, &room),
                text_string(&found->refusal));
}
