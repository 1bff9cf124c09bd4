#include "report/lesson/arrivals.h"

#include "report/lesson/cluster_facts.h"
#include "report/lesson/frame_text.h"

enum { MOST_LOADS = 10 };

static struct text *add_arrival(arrival_list *arrivals, usec time)
{
    vec_push(*arrivals, (struct arrival){ time, arrivals->len, { 0 } });
    return &vec_last(*arrivals).text;
}

static void describe_work(const struct trace *trace, const struct shape *shape, usec run_time,
                          uint32_t gang_id, struct text *out)
{
    const struct catalog *catalog = &trace->catalog;
    const char *separator = ": ";
    EACH (need, shape->spec->requests->needs) {
        if (need->resource == RESOURCE_PODS)
            continue;
        text_format(out, "%s%s %s", separator, quantity_text(need->resource, (double)need->value).text,
                    catalog_resource_name(catalog, need->resource));
        separator = " and ";
    }
    if (run_time == NEVER)
        text_format(out, ", never finishes");
    else
        text_format(out, ", runs for %s", frame_time_text(run_time).text);
    if (shape->priority)
        text_format(out, "; priority %d", shape->priority);
    EACH (claim, shape->spec->resource_claims)
        text_format(out, "; claims %s", catalog_text(catalog, claim->claim ? claim->claim : claim->template));
    if (gang_id == NONE)
        return;
    const struct gang *gang = &trace->demand.gangs.at[gang_id];
    if (gang->estimate != NEVER)
        text_format(out, "; estimated at %s", frame_time_text(gang->estimate).text);
    if (gang->minimum > 1)
        text_format(out, "; gang %s needs %d", catalog_text(catalog, gang->name), gang->minimum);
    if (gang->queue)
        text_format(out, "; queue %s", catalog_text(catalog, gang->queue));
}

static bool are_alike(const struct task *a, const struct task *b)
{
    return a->created == b->created && a->shape == b->shape && a->run_time == b->run_time &&
           a->workload == b->workload;
}

static void add_bare_pods(arrival_list *arrivals, const struct trace *trace)
{
    const struct demand *demand = &trace->demand;
    for (size_t first = 0, end = 0; first < demand->tasks.len; first = end) {
        const struct task *task = &demand->tasks.at[first];
        while (end < demand->tasks.len && are_alike(task, &demand->tasks.at[end]))
            end++;
        if (task->workload != NONE && demand->workloads.at[task->workload].modelled)
            continue;
        struct text *line = add_arrival(arrivals, task->created);
        text_format(line, "%s", catalog_text(&trace->catalog, task->name));
        if (end - first > 1)
            text_format(line, " and %zu more of the same", end - first - 1);
        describe_work(trace, task->shape, task->run_time, task->member.gang, line);
    }
}

static int32_t first_replicas(const struct demand *demand, const struct workload *workload)
{
    EACH (step, demand->steps)
        if (step->type == STEP_WORKLOAD && &demand->workloads.at[step->subject] == workload &&
            workload->kind != KIND_DAEMON_SET && !workload->operated)
            return step->workload.replicas;
    return demand->gangs.at[workload->gang].size;
}

static void add_workloads(arrival_list *arrivals, const struct trace *trace)
{
    EACH (workload, trace->demand.workloads) {
        if (!workload->modelled || workload->gang == NONE || !workload->revisions.len)
            continue;
        struct text *line = add_arrival(arrivals, workload->submitted);
        int32_t size = workload->batch ? workload->size : first_replicas(&trace->demand, workload);
        text_format(line, "%s %s, with %d pod%s", catalog_text(&trace->catalog, workload->kind_name),
                    catalog_text(&trace->catalog, workload->name), size, size == 1 ? "" : "s");
        describe_work(trace, workload->revisions.at->shape, workload->revisions.at->run_time, workload->gang,
                      line);
    }
}

static int in_order(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* These come from the demand, since what an autoscaler does to the nodes may be the answer. */
static void add_node_changes(arrival_list *arrivals, const struct run *run)
{
    const struct trace *trace = run->trace;
    index_vec present = { 0 };
    EACH (step, trace->demand.steps) {
        const struct object *node = step_node(step);
        bool was_present = node && index_vec_remove(&present, node->id);
        if (node && step->type == STEP_PUT)
            vec_push(present, node->id);
        if (step->type != STEP_DRAIN &&
            (!node || step->time <= 0 || (step->by_autoscaler && run->scales_nodes)))
            continue;
        struct text *line = add_arrival(arrivals, step->time);
        text_format(line, "%s ", catalog_node_name(&trace->catalog, node ? node->id : step->subject));
        if (step->type == STEP_PUT) {
            text_format(line, was_present ? "changes to: " : "joins: ");
            describe_node(&trace->catalog, node, line);
        } else {
            text_format(line, node ? "leaves" : "begins to be drained");
        }
    }
    vec_release(present);
}

static void add_loads(arrival_list *arrivals, const struct trace *trace)
{
    EACH (series, trace->usage.series) {
        for (size_t i = 0; i < MIN(series->samples.len, (size_t)MOST_LOADS); i++) {
            const struct usage_sample *sample = &series->samples.at[i];
            struct text *line = add_arrival(arrivals, MAX(sample->time, 0));
            const char *separator = "";
            text_format(line, "the load on %s is", catalog_text(&trace->catalog, series->workload));
            for (uint32_t resource = 0; resource < USAGE_RESOURCES; resource++) {
                if (sample->amounts[resource] == USAGE_UNKNOWN)
                    continue;
                text_format(line, "%s %s %s", separator,
                            quantity_text(resource, (double)sample->amounts[resource]).text,
                            catalog_resource_name(&trace->catalog, resource));
                separator = " and";
            }
            if (i + 1 == MOST_LOADS && series->samples.len > MOST_LOADS)
                text_format(line, "; its %zu later changes are not listed", series->samples.len - MOST_LOADS);
        }
    }
}

arrival_list arrivals_of(const struct frames *frames)
{
    arrival_list arrivals = { 0 };
    add_node_changes(&arrivals, frames->run);
    add_bare_pods(&arrivals, frames->run->trace);
    add_workloads(&arrivals, frames->run->trace);
    add_loads(&arrivals, frames->run->trace);
    vec_sort(arrivals, in_order);
    return arrivals;
}

void arrivals_release(arrival_list *arrivals)
{
    EACH (arrival, *arrivals)
        text_release(&arrival->text);
    vec_release(*arrivals);
}
