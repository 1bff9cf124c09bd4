#include "results/metrics/metric_info.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

#define LESS LESS_IS_BETTER
#define MORE MORE_IS_BETTER
#define NEITHER NEITHER_IS_BETTER

/* clang-format off */
const struct metric_info metric_infos[] = {
    { "Work",       "pods.unserved",         "pods left unserved",        "",   LESS,    METRIC_OF_WORK_DONE | METRIC_HEADLINE },
    { "Work",       "outcome.succeeded",     "pods succeeded",            "",   MORE,    METRIC_OF_WORK_DONE },
    { "Work",       "pods.never_placed",     "pods never placed",         "",   LESS,    0 },
    { "Work",       "pods.failed_creates",   "failed creates",            "",   LESS,    METRIC_HEADLINE },
    { "Work",       "jobs.unfinished",       "jobs unfinished",           "",   LESS,    0 },
    { "Work",       "jobs.failed",           "jobs failed",               "",   LESS,    0 },
    { "Work",       "throughput",            "throughput",                "/s", MORE,    0 },
    { "Work",       "makespan",              "makespan",                  "s",  LESS,    METRIC_HEADLINE },
    { "Waiting",    "wait.mean",             "mean wait",                 "s",  LESS,    METRIC_HEADLINE },
    { "Waiting",    "wait.p50",              "p50 wait",                  "s",  LESS,    0 },
    { "Waiting",    "wait.p90",              "p90 wait",                  "s",  LESS,    0 },
    { "Waiting",    "wait.p99",              "p99 wait",                  "s",  LESS,    METRIC_HEADLINE },
    { "Waiting",    "pending.mean",          "mean Pending",              "s",  LESS,    METRIC_HEADLINE },
    { "Waiting",    "pending.p50",           "p50 Pending",               "s",  LESS,    0 },
    { "Waiting",    "pending.p90",           "p90 Pending",               "s",  LESS,    0 },
    { "Waiting",    "pending.p99",           "p99 Pending",               "s",  LESS,    METRIC_HEADLINE },
    { "Waiting",    "job_wait.mean",         "mean job wait",             "s",  LESS,    METRIC_HEADLINE },
    { "Waiting",    "job_wait.p99",          "p99 job wait",              "s",  LESS,    0 },
    { "Work",       "gpu_allocation_percent", "GPUs allocated at the end", "%",  NEITHER, 0 },
    { "Use",        "gpu_fragmentation_percent", "GPUs fragmented at the end", "%", NEITHER, 0 },
    { "Use",        "utilisation.",          "utilisation",               "%",  NEITHER, METRIC_OVER_TIME },
    { "Use",        "fragmentation.",        "fragmentation",             "%",  LESS,    METRIC_OVER_TIME },
    { "Use",        "nodes.occupied",        "nodes occupied",            "",   NEITHER, METRIC_OVER_TIME },
    { "Disruption", "evictions",             "evictions",                 "",   LESS,    METRIC_HEADLINE | METRIC_OF_SCALING },
    { "Disruption", "work_lost.cpu_seconds", "CPU-seconds lost",          "",   LESS,    METRIC_OF_SCALING },
    { "Cost",       "cost",                  "cost",                      "",   LESS,    METRIC_HEADLINE | METRIC_OVER_TIME | METRIC_OF_SCALING },
    { "Cost",       "node_hours",            "node-hours",                "",   LESS,    METRIC_OVER_TIME | METRIC_OF_SCALING },
    { "Risk",       "limits.",               "limits, worst node",        "%",  LESS,    METRIC_OVER_TIME },
    { "Risk",       "replicas_lost.node",    "replicas lost with a node", "%",  LESS,    METRIC_HEADLINE },
    { "Risk",       "replicas_lost.zone",    "replicas lost with a zone", "%",  LESS,    0 },
    { "Risk",       "services_lost.node",    "services on one node",      "",   LESS,    METRIC_OVER_TIME },
    { "Risk",       "services_lost.zone",    "services in one zone",      "",   LESS,    METRIC_OVER_TIME },
    { 0 },
};
/* clang-format on */

bool metric_info_covers(const struct metric_info *info, const char *metric)
{
    if (info->metric[strlen(info->metric) - 1] != '.')
        return same(metric, info->metric);
    return starts_with(metric, info->metric) && !same(metric, "utilisation.pods");
}

struct metric_info metric_info_of(const char *metric)
{
    for (const struct metric_info *info = metric_infos; info->topic; info++)
        if (metric_info_covers(info, metric))
            return *info;
    const char *statistic = strrchr(metric, '.');
    bool is_time =
        statistic && (is_one_of(statistic, ".mean .p50 .p90 .p95 .p99 .max") || starts_with(metric, "time."));
    return (struct metric_info){ NULL, metric, metric, is_time ? "s" : "", LESS_IS_BETTER, 0 };
}

/* Not negative. */
static struct brief digits_text(double value)
{
    struct brief brief;
    if (value >= 1e15 || (value > 0 && value < 99.95))
        snprintf(brief.text, sizeof brief.text, value < 0.1 ? "%.2g" : "%.3g", value);
    else
        brief = count_text(value);
    return brief;
}

struct brief amount_text(double value, const char *unit)
{
    struct brief brief;
    struct brief size = same(unit, "s") ? seconds_text(fabs(value)) : digits_text(fabs(value));
    snprintf(brief.text, sizeof brief.text, "%s%.30s%.4s", value < 0 ? "-" : "", size.text,
             same(unit, "s") ? "" : unit);
    return brief;
}

struct brief change_text(double difference, double baseline, const char *unit)
{
    struct brief brief;
    const char *sign = difference < 0 ? "-" : difference > 0 ? "+" : "";
    double percent = baseline == 0 ? 0 : 100 * fabs(difference / baseline);
    if (difference < 0 && percent > 99.9 && percent < 100 - 1e-9)
        percent = 99.9; /* "-100%" is kept for what falls to nothing */
    if (same(unit, "%"))
        snprintf(brief.text, sizeof brief.text, "%s%.*f pt", sign, fabs(difference) < 0.1 ? 2 : 1,
                 fabs(difference));
    else if (baseline == 0)
        snprintf(brief.text, sizeof brief.text, "%s%.30s", sign, amount_text(fabs(difference), unit).text);
    else if (difference > 0 && percent >= 900)
        snprintf(brief.text, sizeof brief.text, "x%.30s", digits_text(1 + percent / 100).text);
    else
        snprintf(brief.text, sizeof brief.text, "%s%.*f%%", sign,
                 percent < 0.1 ? 2 : percent < 10 || (percent > 99 && percent < 100), percent);
    return brief;
}
