/* rule.h - a condition on a metric, as given to `--fail-if`
 *
 * A rule is absolute, as in "pending.p99 > 30s", or relative to a baseline, as in "pending.p99 > +10%". */
#ifndef ANALYSIS_COMMON_RULE_H
#define ANALYSIS_COMMON_RULE_H

#include "results/metrics/metrics.h"

struct rule {
    char metric[128];
    bool if_below, if_equal, if_above;
    enum { LIMIT_OF_VALUE, LIMIT_OF_DIFFERENCE, LIMIT_OF_PERCENT } limit_of;
    double limit; /* a duration is in seconds */
};

/* Both return 0, or -1 with err set.  For rule_parse_relative, a limit that starts with + or - applies to the
 * change from a baseline. */
int rule_parse(const char *text, struct rule *rule, struct error *err);
int rule_parse_relative(const char *text, struct rule *rule, struct error *err);

/* Whether the rule's metric grows for as long as a pod waits. */
bool rule_is_on_waits(const struct rule *rule);

/* A job that waits for admission has no Pending pods.  So a rule on pending.X is judged on wait.X, which
 * includes that time.  Any other rule is returned unchanged. */
struct rule rule_with_admission(const struct rule *rule);

/* Return 1 if the rule holds and 0 if it does not, and store the metric's value in *value.  Return -1 with
 * err set if there is no such metric. */
int rule_holds(const struct rule *rule, const struct metrics *metrics, double *value, struct error *err);

/* If the baseline is 0, any change counts as an infinite percentage. */
bool rule_holds_against(const struct rule *rule, double baseline, double difference);

#endif
