#include "results/metrics/metric_sets.h"

#define METRICS(set) extern const struct metric_set set;
#include "results/metrics/metric_sets.def"
#undef METRICS

static const struct metric_set *const common_sets[] = {
#define METRICS(set) &(set),
#include "results/metrics/metric_sets.def"
#undef METRICS
};

bool metric_set_at(size_t index, struct listed_metrics *out)
{
    if (index < ARRAY_LEN(common_sets)) {
        *out = (struct listed_metrics){ common_sets[index], NULL };
        return true;
    }
    size_t position = ARRAY_LEN(common_sets);
    for (size_t component = 0; component_declaration(component); component++) {
        *out = (struct listed_metrics){ component_declaration(component)->metrics,
                                        component_declaration(component) };
        if (out->set && position++ == index)
            return true;
    }
    return false;
}
