#include "policy/hpa/declaration.h"

#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"
#include "run/metric_set.h"

/* clang-format off */
const struct setting_type hpa_period_setting = { "hpa.syncPeriod", SETTING_DURATION, 15 * SECOND, SECOND, HOUR,
    "how often each HorizontalPodAutoscaler looks at its metrics" };
const struct setting_type hpa_tolerance_setting = { "hpa.tolerance", SETTING_NUMBER, 0.1, 0, 1,
    "the share by which a metric may miss its target before a HorizontalPodAutoscaler acts" };
const struct setting_type hpa_window_setting = { "hpa.downscaleStabilization", SETTING_DURATION, 5 * MINUTE, 0, 24 * HOUR,
    "how long a HorizontalPodAutoscaler waits to scale down, unless its behavior says" };
/* clang-format on */

static const char *basis_of(const struct run *run, const struct hpa_figures *figures)
{
    if (figures->had_usage)
        return "usage";
    return run->trace->log_events ? "recording" : "bounds";
}

static void write_autoscalers(struct table_writer *writer, const struct run *run, const void *state)
{
    EACH (figures, *(const hpa_figures_list *)state) {
        if (!figures->had_target)
            continue;
        const struct hpa_spec *spec = figures->object->decoded;
        table_add_row(writer, text_cell(catalog_text(run->catalog, figures->object->namespace)),
                      text_cell(catalog_text(run->catalog, figures->object->name)),
                      text_cell(catalog_text(run->catalog, spec->target_name)),
                      text_cell(basis_of(run, figures)), integer_cell(spec->least), integer_cell(spec->most),
                      integer_cell(figures->fewest), integer_cell(figures->most),
                      integer_cell(figures->scalings), time_cell(figures->time_short),
                      real_cell(figures->missing_seconds), time_cell(figures->time_at_maximum));
    }
}

/* Without usage, the replicas say nothing about what the load needs, so there is nothing to compare. */
static void measure(struct metrics *metrics, const struct run *run)
{
    const hpa_figures_list *list = run_find_state(run, &hpa_declaration);
    struct hpa_figures sum = { 0 };
    EACH (figures, *list) {
        if (!figures->had_usage)
            continue;
        sum.had_usage = true;
        sum.scalings += figures->scalings;
        sum.time_short += figures->time_short;
        sum.time_at_maximum += figures->time_at_maximum;
        sum.missing_seconds += figures->missing_seconds;
    }
    if (!sum.had_usage)
        return;
    metrics_add(metrics, (double)sum.scalings, "hpa.scalings");
    metrics_add(metrics, seconds(sum.time_short), "hpa.short_seconds");
    metrics_add(metrics, sum.missing_seconds, "hpa.missing_replica_seconds");
    metrics_add(metrics, seconds(sum.time_at_maximum), "hpa.at_max_seconds");
}

static const struct metric_info infos[] = {
    { "hpa.scalings", "scalings by pod autoscalers", "", .direction = NEITHER_IS_BETTER },
    { "hpa.short_seconds", "time short of replicas", "s", LESS_IS_BETTER, METRIC_OVER_TIME, "Work", 72 },
    { "hpa.missing_replica_seconds", "time that autoscaled replicas were not ready", "s", LESS_IS_BETTER,
      .traits = METRIC_OVER_TIME },
    { "hpa.at_max_seconds", "time at maxReplicas", "s", LESS_IS_BETTER, METRIC_OVER_TIME, "Work", 74 },
    { 0 },
};

static void release(void *state)
{
    vec_release(*(hpa_figures_list *)state);
}

const struct declaration hpa_declaration = {
    .settings = (const struct setting_type *const[]){ &hpa_period_setting, &hpa_tolerance_setting,
                                                      &hpa_window_setting, NULL },
    .run_state_size = sizeof(hpa_figures_list),
    .release_run_state = release,
    .tables =
        (const struct table_type[]){
            { "pod_autoscalers",
              "namespace TEXT, name TEXT, workload TEXT, basis TEXT, min_replicas "
              "INTEGER, max_replicas INTEGER, fewest INTEGER, most INTEGER, scalings "
              "INTEGER, short_s REAL, missing_replica_s REAL, at_max_s REAL",
              write_autoscalers },
            { 0 } },
    .metrics = &(const struct metric_set){ infos, measure },
};
