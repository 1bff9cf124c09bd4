#include "analysis/common/rule.h"

#include <math.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"

enum { LONGEST_LIMIT = 64 };

static bool split(const char *text, struct rule *rule, char limit[LONGEST_LIMIT])
{
    char relation[4] = "";
    char extra[2];
    *rule = (struct rule){ 0 };
    if (sscanf(text, " %127[^<>=! ] %3[<>=!] %63s %1s", rule->metric, relation, limit, extra) != 3)
        return false;
    rule->if_below = strpbrk(relation, "<!");
    rule->if_above = strpbrk(relation, ">!");
    rule->if_equal = strchr(relation, '=') && *relation != '!';
    return is_one_of(relation, "< <= > >= == = !=");
}

static bool parse_limit(const char *text, double *limit)
{
    usec duration = 0;
    struct error ignored;
    if (parse_real(text, limit))
        return true;
    bool parsed = duration_parse(text, &duration, &ignored) == 0;
    *limit = seconds(duration);
    return parsed;
}

int rule_parse(const char *text, struct rule *rule, struct error *err)
{
    char limit[LONGEST_LIMIT];
    if (split(text, rule, limit) && parse_limit(limit, &rule->limit))
        return 0;
    return error_set(err,
                     "\"%s\" is not a rule; write a metric, a comparison and a number or duration, as in "
                     "'pending.p99 > 30s'",
                     text);
}

int rule_parse_relative(const char *text, struct rule *rule, struct error *err)
{
    char limit[LONGEST_LIMIT];
    if (split(text, rule, limit)) {
        bool has_sign = strchr("+-", *limit);
        char *last = limit + strlen(limit) - 1;
        if (has_sign)
            rule->limit_of = *last == '%' ? LIMIT_OF_PERCENT : LIMIT_OF_DIFFERENCE;
        if (rule->limit_of == LIMIT_OF_PERCENT)
            *last = '\0';
        if (rule->limit_of == LIMIT_OF_PERCENT ? parse_real(limit + 1, &rule->limit)
                                               : parse_limit(limit + has_sign, &rule->limit)) {
            rule->limit *= *limit == '-' ? -1 : 1;
            return 0;
        }
    }
    return error_set(
        err,
        "\"%s\" is not a rule; write a metric, a comparison, and either a value or a change that starts with "
        "+ or -, as in 'pending.p99 > +10%%', 'pending.p99 > +5s' or 'evictions > 20'",
        text);
}

bool rule_is_on_waits(const struct rule *rule)
{
    static const char *const families[] = { "pending.",  "pending_of_placed.", "wait.",
                                            "job_wait.", "slowdown.",          "recovery." };
    for (size_t i = 0; i < ARRAY_LEN(families); i++)
        if (starts_with(rule->metric, families[i]))
            return true;
    return false;
}

struct rule rule_with_admission(const struct rule *rule)
{
    struct rule judged = *rule;
    if (starts_with(rule->metric, "pending."))
        snprintf(judged.metric, sizeof judged.metric, "wait.%.100s", rule->metric + strlen("pending."));
    return judged;
}

static bool compares(const struct rule *rule, double value)
{
    return (rule->if_below && value < rule->limit) || (rule->if_equal && value == rule->limit) ||
           (rule->if_above && value > rule->limit);
}

int rule_holds(const struct rule *rule, const struct metrics *metrics, double *value, struct error *err)
{
    const struct metric *found = metrics_find(metrics, rule->metric);
    if (!found) {
        struct suggestion nearest = { 0 };
        EACH (metric, metrics->summary)
            suggestion_consider(&nearest, rule->metric, metric->name);
        return error_set(err, "there is no metric \"%s\" here; %sthe command's manual page lists the metrics",
                         rule->metric, suggestion_text(&nearest).text);
    }
    *value = found->value;
    return compares(rule, *value);
}

bool rule_holds_against(const struct rule *rule, double baseline, double difference)
{
    if (rule->limit_of == LIMIT_OF_VALUE)
        return compares(rule, baseline + difference);
    if (rule->limit_of == LIMIT_OF_DIFFERENCE || difference == 0)
        return compares(rule, difference);
    return compares(rule, baseline == 0 ? copysign(INFINITY, difference) : 100 * difference / fabs(baseline));
}
