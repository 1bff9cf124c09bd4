/* inflate.c - prepare a trace for the GPU packing experiment that engine/inflate_arrivals.h describes */
#include "model/gpus.h"
#include "whatif/node_edits.h"
#include "whatif/what_if.h"

static int check_inflatable(const struct trace *trace, double ratio, struct error *err)
{
    const struct catalog *catalog = &trace->catalog;
    const struct demand *demand = &trace->demand;
    double offered = 0;
    double asked = 0;
    node_list nodes = node_edits_at(trace, 0);
    EACH (node, nodes)
        offered +=
            (double)(amount_of((*node)->node->allocatable, catalog->gpus.resource) * catalog->gpus.unit);
    vec_release(nodes);
    EACH (task, demand->tasks)
        asked += (double)gpu_need(catalog, task->shape->spec->requests);
    if (demand->inflation > 0)
        return error_set(err, "the option is given twice; give one ratio");
    if (demand->workloads.len)
        return error_set(
            err,
            "this option needs pods without owners, but the input has the workload %s; give only such Pods, "
            "or a pod list as in podsim-gpus(7), or use --scale-load",
            catalog_full_name(catalog, demand->workloads.at[0].namespace, demand->workloads.at[0].name).text);
    if (offered == 0 || asked == 0)
        return error_set(err, "%s; give nodes and pods with GPUs, as in podsim-gpus(7), or use --scale-load",
                         offered == 0 ? "no node has GPUs" : "no pod asks for GPUs");
    if (ratio * offered / asked * (double)demand->tasks.len > MOST_REPLICAS)
        return error_set(err, "this ratio would create over %d pods; write a smaller ratio", MOST_REPLICAS);
    return 0;
}

int inflate_demand(struct trace *trace, double ratio, struct error *err)
{
    struct demand *demand = &trace->demand;
    size_t kept = 0;
    EACH (step, demand->steps) {
        if (step->type != STEP_PUT && step->type != STEP_DROP)
            continue;
        step->time = 0;
        step->order = (uint32_t)kept;
        demand->steps.at[kept++] = *step;
    }
    demand->steps.len = kept;
    if (check_inflatable(trace, ratio, err))
        return -1;
    EACH (task, demand->tasks)
        task->run_time = NEVER;
    trace->end = 0;
    demand->inflation = ratio;
    vec_push(
        demand->what_ifs,
        symbols_format(&trace->catalog.symbols,
                       "pods arrive in random order and never finish, until they ask for %g%% of the GPUs",
                       100 * ratio));
    return 0;
}
