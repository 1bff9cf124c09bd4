/* wording.h - the sentences that every form of survive's report shares */
#ifndef REPORT_SURVIVAL_WORDING_H
#define REPORT_SURVIVAL_WORDING_H

#include "analysis/survive/outage.h"
#include "report/render/format.h"

struct survival_report {
    const struct survival *survival;
    const struct trace *trace;
    const char *policy, *inputs;
    bool verbose;
};

/* Append the verdict and the worst case. */
void describe_survival(const struct survival_report *report, struct text *out);

/* Append what was lost, and when. */
void describe_cases(const struct survival_report *report, struct text *out);

/* Append what became of the case, as in "3 of 21 workloads never recover". */
void describe_outcome_of(const struct outage_case *outage, struct text *out);

/* Append the nodes that an autoscaler added, and their price; nothing if it added none. */
void describe_added_nodes(const struct outage_case *outage, struct text *out);

/* A setting that would change the answer, as a sentence.  NULL if there is none, or the verdict gives it. */
const char *survival_hint(const struct survival *survival);

/* With its kind, if the case has another workload of that name. */
struct full_name hit_workload_name(const struct survival_report *report, const struct outage_case *outage,
                                   const struct hit_workload *workload);

#endif
