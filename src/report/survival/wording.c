#include "report/survival/wording.h"

#include <math.h>

#define NODE_DELETION_HINT                                                                                   \
    "podsim assumes that a lost Node is never deleted. If your cloud deletes it, add --set "                 \
    "nodes.deleteAfter=10m."

enum { MOST_NAMED = 3 };

struct full_name hit_workload_name(const struct survival_report *report, const struct outage_case *outage,
                                   const struct hit_workload *workload)
{
    const struct catalog *catalog = &report->trace->catalog;
    struct full_name name = catalog_full_name(catalog, workload->namespace, workload->name);
    size_t length = strlen(name.text);
    EACH (other, outage->workloads)
        if (other->namespace == workload->namespace && other->name == workload->name &&
            other->kind != workload->kind)
            snprintf(name.text + length, sizeof name.text - length, " (%.64s)",
                     workload->kind ? catalog_text(catalog, workload->kind) : "Pod");
    return name;
}

/* "3 zones", or "3 values of LABEL". */
static void count_domains(const struct survival *survival, size_t count, struct text *out)
{
    bool is_label = !is_one_of(survival->each, "zone node pool");
    text_format(out, "%s%s%s", counted_text((double)count, is_label ? "value" : survival->each).text,
                is_label ? " of " : "", is_label ? survival->each : "");
}

static size_t count_answers(const struct survival *survival, enum answer answer)
{
    size_t count = 0;
    EACH (outage, survival->cases)
        count += outage->answer == answer;
    return count;
}

static void describe_verdict(const struct survival *survival, struct text *out)
{
    size_t cases = survival->cases.len;
    size_t failures = count_answers(survival, ANSWER_NO);
    if (failures == 0)
        text_format(out, "%s workload recovers from the loss of %s its ",
                    survival_answer(survival) == ANSWER_YES ? "Yes: every"
                                                            : "Cannot tell. In the model, every",
                    cases == 1 ? "all of" : "any one of");
    else if (failures == cases)
        text_format(out, "No: the cluster does not survive the loss of %sits ", cases == 1 ? "" : "any of ");
    else
        text_format(out, "No: the cluster does not survive the loss of %s of its ",
                    count_text((double)failures).text);
    count_domains(survival, cases, out);
    text_format(out, ".");
}

static void describe_unrecovered(const struct survival_report *report, const struct outage_case *outage,
                                 struct text *out)
{
    text_format(out, "%s never %s. ", counted_text((double)outage->unrecovered, "workload").text,
                outage->unrecovered == 1 ? "recovers" : "recover");
    size_t named = MIN(outage->unrecovered, MOST_NAMED);
    for (size_t i = 0; i < named; i++) {
        const struct hit_workload *workload = &outage->workloads.at[i];
        text_format(out, "%s %s of %s", hit_workload_name(report, outage, workload).text,
                    count_text(workload->ready_at_end).text, count_text(workload->ready_before).text);
        if (i + 1 < named && same(workload->cause, workload[1].cause))
            text_format(out, ", ");
        else
            text_format(out, ": %s%s", workload->cause, i + 1 < named ? "; " : "");
    }
    if (outage->unrecovered > named)
        text_format(out, "; and %s more", count_text((double)(outage->unrecovered - named)).text);
    text_format(out, ".");
}

static void describe_recovered(const struct survival_report *report, const struct outage_case *outage,
                               struct text *out)
{
    const struct hit_workload *worst = &outage->workloads.at[0];
    size_t down = 0;
    EACH (workload, outage->workloads)
        down += workload->lowest_ready == 0 && workload->ready_before > 0;
    text_format(out, "%s falls to %s of %s ready pods", hit_workload_name(report, outage, worst).text,
                count_text(worst->lowest_ready).text, count_text(worst->ready_before).text);
    if (down > 1)
        text_format(out, ", %s to none as well", counted_text((double)down - 1, "more workload").text);
    text_format(out, ", and all is back after %s.", duration_text(outage->recovery).text);
}

static void describe_doubt(const struct survival *survival, struct text *out)
{
    const struct outage_case *first = &survival->cases.at[0];
    if (survival_answer(survival) != ANSWER_CANNOT_TELL)
        return;
    if (first->loses_control_plane && first->workloads.len)
        text_format(out, " But %s holds half of the control plane or more, which may then replace no pod.",
                    first->lost);
    else
        text_format(out, " But " OMISSIONS_REASON ".");
}

static bool loses_ready_pod(const struct outage_case *outage)
{
    EACH (workload, outage->workloads)
        if (workload->ready_before > 0)
            return true;
    return false;
}

/* Whether the answer is no only because pods wait for lost Nodes to be deleted. */
static bool rests_on_node_deletion(const struct survival *survival)
{
    EACH (outage, survival->cases)
        for (size_t i = 0; i < outage->unrecovered; i++)
            if (!outage->workloads.at[i].awaits_node_deletion)
                return false;
    return survival->cases.at[0].unrecovered > 0;
}

void describe_survival(const struct survival_report *report, struct text *out)
{
    const struct outage_case *worst = &report->survival->cases.at[0];
    describe_verdict(report->survival, out);
    describe_doubt(report->survival, out);
    if (worst->workloads.len == 0) {
        text_format(out, "%s", worst->answer == ANSWER_YES ? " No workload loses a pod." : "");
        return;
    }
    if (!loses_ready_pod(worst)) {
        text_format(out, " But none of the workloads that lose a pod had a ready one.");
        return;
    }
    text_format(out, " The worst is %s, where ", worst->lost);
    (worst->unrecovered ? describe_unrecovered : describe_recovered)(report, worst, out);
    if (rests_on_node_deletion(report->survival))
        text_format(out, " " NODE_DELETION_HINT);
}

void describe_cases(const struct survival_report *report, struct text *out)
{
    const struct survival *survival = report->survival;
    count_domains(survival, survival->cases.len, out);
    if (!same(survival->each, "node"))
        text_format(out, " with %s",
                    counted_text((double)(survival->nodes - survival->unlabelled), "node").text);
    if (survival->at <= SECOND && report->trace->starts_at_snapshot)
        text_format(out, ", each lost at the time of the snapshot");
    else
        text_format(out, ", each lost at %s", duration_text(survival->at).text);
    text_format(out, "%s, under the policy %s", real_time_text(report->trace->origin, survival->at).text,
                report->policy);
    if (survival->unlabelled)
        text_format(out, "; %s without the label %s never lost",
                    counted_text((double)survival->unlabelled, "node").text,
                    survival->unlabelled == 1 ? "is" : "are");
}

void describe_outcome_of(const struct outage_case *outage, struct text *out)
{
    struct phrase hit = counted_text((double)outage->workloads.len, "workload");
    if (outage->workloads.len == 0)
        text_format(out, "no workload %sloses a pod",
                    outage->answer == ANSWER_YES ? "" : "that podsim knows ");
    else if (outage->unrecovered == outage->workloads.len)
        text_format(out, "%s hit, and none recovers", hit.text);
    else if (outage->unrecovered)
        text_format(out, "%s hit, of which %s never %s", hit.text,
                    count_text((double)outage->unrecovered).text,
                    outage->unrecovered == 1 ? "recovers" : "recover");
    else if (!loses_ready_pod(outage))
        text_format(out, "%s hit, which had no ready pod", hit.text);
    else
        text_format(out, "%s hit, all back after %s", hit.text, duration_text(outage->recovery).text);
    if (outage->loses_control_plane)
        text_format(out, "; half of the control plane or more is lost");
}

void describe_added_nodes(const struct outage_case *outage, struct text *out)
{
    if (outage->figures.nodes_added == 0)
        return;
    text_format(out, "an autoscaler adds %s", counted_text((double)outage->figures.nodes_added, "node").text);
    if (!isnan(outage->figures.added_per_hour))
        text_format(out, " for %s an hour", cost_text(outage->figures.added_per_hour).text);
}

const char *survival_hint(const struct survival *survival)
{
    EACH (outage, survival->cases)
        EACH (workload, outage->workloads)
            if (workload->awaits_node_deletion)
                return rests_on_node_deletion(survival) ? NULL : NODE_DELETION_HINT;
    return NULL;
}
