#include "analysis/rule.h"

#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"

int rule_parse(const char *text, struct rule *rule, struct error *err)
{
    char relation[4] = "";
    char limit[64] = "";
    char extra[2];
    usec duration = 0;
    bool split = sscanf(text, " %127[^<>=! ] %3[<>=!] %63s %1s", rule->metric, relation, limit, extra) == 3;
    if (split && !parse_real(limit, &rule->limit)) {
        split = duration_parse(limit, &duration, err) == 0;
        rule->limit = seconds(duration);
    }
    if (!split || !is_one_of(relation, "< <= > >= == = !="))
        return error_set(err,
                         "\"%s\" is not a rule; write a metric, a comparison and a number or duration, as in "
                         "'pending.p99 > 30s'",
                         text);
    rule->if_below = strpbrk(relation, "<!");
    rule->if_above = strpbrk(relation, ">!");
    rule->if_equal = strchr(relation, '=') && *relation != '!';
    return 0;
}

int rule_holds(const struct rule *rule, const struct metrics *metrics, double *value, struct error *err)
{
    const struct metric *found = metrics_find(metrics, rule->metric);
    if (!found) {
        struct suggestion nearest = { 0 };
        EACH (metric, metrics->summary)
            suggestion_consider(&nearest, rule->metric, metric->name);
        return error_set(err, "there is no metric \"%s\" here; %sthe command's manual page names them",
                         rule->metric, suggestion_text(&nearest).text);
    }
    *value = found->value;
    return (rule->if_below && *value < rule->limit) || (rule->if_equal && *value == rule->limit) ||
           (rule->if_above && *value > rule->limit);
}
