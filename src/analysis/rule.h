/* rule.h - a condition on a metric, as `--fail-if` takes it: "pending.p99 > 30s" */
#ifndef ANALYSIS_RULE_H
#define ANALYSIS_RULE_H

#include "results/metrics.h"

struct rule {
    char metric[128];
    bool if_below, if_equal, if_above;
    double limit; /* a duration is in seconds */
};

/* Return 0, or -1 with err set. */
int rule_parse(const char *text, struct rule *rule, struct error *err);

/* Return 1 if the rule holds and 0 if not, with the metric's value in *value; or -1, with err set, if there
 * is no such metric. */
int rule_holds(const struct rule *rule, const struct metrics *metrics, double *value, struct error *err);

#endif
