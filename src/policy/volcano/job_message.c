#include "policy/volcano/job_message.h"

#include "policy/volcano/clauses.h"

void volcano_job_message(const struct session *session, const struct job_info *job, struct text *out)
{
    const struct task_counts *counts = &job->counts;
    const struct job_wait_reason *found = &job->wait_reason;
    int32_t pending = counts->in[TASK_PENDING];
    clauses list = { 0 };
    if (!job_has_minimum(job))
        text_format(out, "%d/%d tasks in gang unschedulable: ",
                    job->minimum - count_ready(counts) - found->schedulable, count_all(counts));
    clauses_add(&list, pending, "Pending");
    clauses_add(&list, counts->in[TASK_ALLOCATED], "Binding");
    clauses_add(&list, counts->in[TASK_BOUND], "Bound");
    clauses_add(&list, counts->in[TASK_RUNNING], "Running");
    clauses_add(&list, counts->in[TASK_RELEASING], "Releasing");
    clauses_add(&list, counts->succeeded, "Succeeded");
    clauses_add(&list, counts->failed, "Failed");
    vec_push(list, (struct text){ 0 });
    text_format(&vec_last(list), "%d minAvailable", job->minimum);
    text_format(out, "pod group is not ready, ");
    clauses_write(&list, out);
    clauses_add(&list, found->schedulable, "Schedulable");
    clauses_add(&list, pending - found->schedulable, "Unschedulable");
    text_format(out, "%s", pending ? "; Pending: " : "");
    clauses_write(&list, out);
    if (found->fit_error == NONE)
        return;
    struct full_name room;
    const struct run_pod *fit_error = &session->run->pods.at[job->pending.at[found->fit_error]];
    text_format(out, ". Origin reason is %s: %s", run_pod_name(session->run, fit_error, &room),
                text_string(&found->refusal));
}
