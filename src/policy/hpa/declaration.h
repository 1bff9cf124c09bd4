/* declaration.h - the pod autoscalers' settings, and what the results store of each autoscaler */
#ifndef POLICY_HPA_DECLARATION_H
#define POLICY_HPA_DECLARATION_H

#include "run/run.h"

extern const struct setting_type hpa_period_setting, hpa_tolerance_setting, hpa_window_setting;
extern const struct declaration hpa_declaration;

struct hpa_figures {
    const struct object *object; /* its last version; NULL if the run never had it */
    bool had_target;
    bool had_usage; /* a metric of its was known when it looked */
    int32_t fewest, most;
    int64_t scalings; /* by the model */
    usec time_short, time_at_maximum;
    double missing_seconds; /* the sum over time of the replicas that were not ready */
};

/* The run's state, by the autoscaler's id. */
typedef VEC(struct hpa_figures) hpa_figures_list;

#endif
