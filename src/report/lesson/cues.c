#include "report/lesson/cues.h"

#include "report/lesson/step_words.h"

static struct text *add_cue(cue_list *cues, usec time)
{
    vec_push(*cues, (struct cue){ time, cues->len, { 0 } });
    return &vec_last(*cues).text;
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
    text_format(out, ", for %s", run_time == NEVER ? "ever" : step_time_text(run_time).text);
    if (shape->priority)
        text_format(out, "; priority %d", shape->priority);
    if (gang_id == NONE)
        return;
    const struct gang *gang = &trace->demand.gangs.at[gang_id];
    if (gang->estimate != NEVER)
        text_format(out, "; estimated at %s", step_time_text(gang->estimate).text);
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

static void add_lone_pods(cue_list *cues, const struct trace *trace)
{
    const struct demand *demand = &trace->demand;
    for (size_t first = 0, end = 0; first < demand->tasks.len; first = end) {
        const struct task *task = &demand->tasks.at[first];
        while (end < demand->tasks.len && are_alike(task, &demand->tasks.at[end]))
            end++;
        if (task->workload != NONE && demand->workloads.at[task->workload].modelled)
            continue;
        struct text *line = add_cue(cues, task->created);
        text_format(line, "%s", catalog_text(&trace->catalog, task->name));
        if (end - first > 1)
            text_format(line, " and %zu like it", end - first - 1);
        describe_work(trace, task->shape, task->run_time, task->member.gang, line);
    }
}

static void add_workloads(cue_list *cues, const struct trace *trace)
{
    EACH (workload, trace->demand.workloads) {
        if (!workload->modelled || workload->gang == NONE || !workload->revisions.len)
            continue;
        struct text *line = add_cue(cues, workload->submitted);
        int32_t size = workload->batch ? workload->size : trace->demand.gangs.at[workload->gang].size;
        text_format(line, "%s %s, with %d pod%s", catalog_text(&trace->catalog, workload->kind_name),
                    catalog_text(&trace->catalog, workload->name), size, size == 1 ? "" : "s");
        describe_work(trace, workload->revisions.at->shape, workload->revisions.at->run_time, workload->gang,
                      line);
    }
}

static int in_order(const void *left, const void *right)
{
    const struct cue *a = left;
    const struct cue *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

cue_list cues_of(const struct steps *steps)
{
    cue_list cues = { 0 };
    EACH (each, steps->list) {
        const struct happening *first = each->at;
        if (first->kind > TOLD_NODE_LEAVES || first->time <= 0)
            continue;
        struct text *line = add_cue(&cues, first->time);
        step_headline(steps, *each, line);
        if (first->kind == TOLD_NODE_JOINS)
            text_format(line, ", with %s %s",
                        quantity_text(steps->resource,
                                      (double)amount_of(first->node->node->allocatable, steps->resource))
                            .text,
                        catalog_resource_name(&steps->run->trace->catalog, steps->resource));
    }
    add_lone_pods(&cues, steps->run->trace);
    add_workloads(&cues, steps->run->trace);
    vec_sort(cues, in_order);
    return cues;
}

void cues_release(cue_list *cues)
{
    EACH (cue, *cues)
        text_release(&cue->text);
    vec_release(*cues);
}
