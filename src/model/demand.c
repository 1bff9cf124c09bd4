#include "model/demand.h"

void demand_add_step(struct demand *demand, struct step step)
{
    step.order = (uint32_t)demand->steps.len;
    vec_push(demand->steps, step);
}

static int by_time(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

void demand_sort_steps(struct demand *demand)
{
    vec_sort(demand->steps, by_time);
}

void demand_release(struct demand *demand)
{
    EACH (workload, demand->workloads) {
        EACH (revision, workload->revisions)
            vec_release(revision->tasks);
        vec_release(workload->revisions);
    }
    vec_release(demand->workloads);
    vec_release(demand->steps);
    vec_release(demand->tasks);
    vec_release(demand->gangs);
    vec_release(demand->pvcs);
    vec_release(demand->outages);
    map_release(&demand->forbidden_specs);
    vec_release(demand->implied_storage);
    vec_release(demand->what_ifs);
}
