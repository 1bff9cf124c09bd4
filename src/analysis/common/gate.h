/* gate.h - whether a run passes a rule of `--fail-if`
 *
 * A metric alone can flatter a run: a pod that is stuck may have waited only a moment when the run ends.  So
 * a gate also asks what the run left open.  One run and a comparison are judged by the same function. */
#ifndef ANALYSIS_COMMON_GATE_H
#define ANALYSIS_COMMON_GATE_H

#include "analysis/common/answer.h"
#include "analysis/common/paired.h"
#include "analysis/common/rule.h"
#include "base/text.h"

/* The metrics to judge.  `find` returns false if there is no such metric.  For a single run, it gives one
 * pair whose baseline is 0. */
struct gate_source {
    bool (*find)(const void *context, const char *metric, struct paired *out);
    const void *context;
    const char *withheld; /* why the rule's metric cannot support a yes, or NULL */
};

#define RECORDED_NODES_REASON "the nodes follow a recorded autoscaler; add autoscale to the policy"

struct gate_result {
    enum answer answer; /* yes means that the gate is passed, so that the rule does not hold */
    bool has_value;     /* the metric's value decided the answer */
    struct paired value;
    char reason[256]; /* empty if the value says it all */
};

/* Return false if the source lacks the rule's metric for no reason that the gate knows. */
bool gate_judge(const struct rule *rule, const struct gate_source *source, struct gate_result *out);

/* For a single run.  Return 0, or -1 with err set if there is no such metric. */
int gate_judge_run(const struct rule *rule, const struct metrics *metrics, struct gate_result *out,
                   struct error *err);

/* Call this for a run of a snapshot whose length the user did not choose.  A total over such a run means
 * nothing, so it passes no limit. */
void gate_doubt_totals(const struct rule *rule, struct gate_result *result);

/* The answer from the metric's value alone: cannot tell if its 95% interval lies on both sides of the limit.
 */
enum answer gate_answer_on(const struct rule *rule, const struct paired *paired);

#endif
