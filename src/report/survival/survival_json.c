/* survival_json.c - survive's answer for a program */
#include <math.h>

#include "report/survival/survival.h"
#include "report/text/inspection.h"
#include "report/text/release.h"

static json_t *seconds_json(usec time)
{
    return time == NEVER ? json_null() : json_real(seconds(time));
}

static json_t *survives_json(enum answer answer)
{
    return answer == ANSWER_CANNOT_TELL ? json_null() : json_boolean(answer == ANSWER_YES);
}

static json_t *workload_json(const struct catalog *catalog, const struct hit_workload *workload)
{
    return json_pack("{sssssssisisisisosbss?}", "namespace", catalog_text(catalog, workload->namespace),
                     "name", catalog_text(catalog, workload->name), "kind",
                     workload->kind ? catalog_text(catalog, workload->kind) : "Pod", "desired",
                     workload->desired, "ready_before", workload->ready_before, "lowest_ready",
                     workload->lowest_ready, "ready_at_end", workload->ready_at_end, "recovery_s",
                     seconds_json(workload->recovery), "preempted", workload->was_preempted, "cause",
                     *workload->cause ? workload->cause : NULL);
}

static json_t *case_json(const struct catalog *catalog, const struct outage_case *outage)
{
    json_t *workloads = json_array();
    double per_hour = outage->figures.added_per_hour;
    EACH (workload, outage->workloads)
        json_array_append_new(workloads, workload_json(catalog, workload));
    return json_pack("{sssIsosssosIsoso}", "lost", outage->lost, "nodes", (json_int_t)outage->nodes,
                     "survives", survives_json(outage->answer), "answer", answer_name(outage->answer),
                     "recovery_s", seconds_json(outage->unrecovered ? NEVER : outage->recovery),
                     "nodes_added", (json_int_t)outage->figures.nodes_added, "added_per_hour",
                     isnan(per_hour) ? json_null() : json_real(per_hour), "workloads", workloads);
}

void print_survival_json(FILE *out, const struct survival_report *report)
{
    const struct survival *survival = report->survival;
    json_t *cases = json_array();
    EACH (outage, survival->cases)
        json_array_append_new(cases, case_json(&report->trace->catalog, outage));
    json_t *tree = json_pack("{sossssssso}", "survives", survives_json(survival_answer(survival)), "answer",
                             answer_name(survival_answer(survival)), "each", survival->each, "policy",
                             report->policy, "at_s", seconds_json(survival->at));
    json_object_set_new(tree, "cases", cases);
    add_release_json(tree, &survival->settings);
    add_notes_json(tree, &survival->notes);
    print_json(out, tree, true);
}
