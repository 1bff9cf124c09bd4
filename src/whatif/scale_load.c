/* scale_load.c - multiply a trace's load by a factor
 *
 * Work is copied or dropped in whole units: a job with its gang, or a single pod.  Units of the same sort are
 * taken in order, and the rounding remainder carries over from each to the next.  A factor of 1.5 therefore
 * copies every second unit, and the total is correct to within one unit. */
#include <math.h>

#include "base/text.h"
#include "whatif/claim_copies.h"
#include "whatif/what_if.h"

/* The submission time given to dropped work.  Unlike NEVER, it can be added to without overflow. */
#define AFTER_EVERY_RUN (20 * LONGEST)

struct scaling {
    struct trace *trace;
    struct demand *demand;
    struct decoder *decoder;
    struct claim_copies *claims;
    double factor;
    size_t steps, tasks, workloads, gangs; /* the counts before scaling */
    /* By gang: a union-find forest.  Gangs that share a workload have the same root, and are copied or
     * dropped together. */
    uint32_t *parent;
    /* How many times each gang and each task appears after scaling.  A gang has the same count as its
     * root. */
    uint32_t *gang_times, *task_times;
};

/* Whether the workload is a service whose pods are not a gang.  Such a workload is scaled by changing its
 * number of pods, not by copying it. */
static bool scales_by_replicas(const struct demand *demand, uint32_t index)
{
    const struct workload *workload = index == NONE ? NULL : &demand->workloads.at[index];
    return workload && !workload->batch && workload->gang != NONE &&
           workload->kind != KIND_OPERATOR_WORKLOAD && demand->gangs.at[workload->gang].source == GANG_PLAIN;
}

static bool follows_nodes(const struct demand *demand, const struct task *task)
{
    return task->is_static ||
           (task->workload != NONE && demand->workloads.at[task->workload].kind == KIND_DAEMON_SET);
}

static uint32_t root_of(const struct scaling *scaling, uint32_t gang)
{
    while (scaling->parent[gang] != gang)
        gang = scaling->parent[gang];
    return gang;
}

static uint32_t workload_times(const struct scaling *scaling, size_t workload)
{
    uint32_t gang = scaling->demand->workloads.at[workload].gang;
    return gang == NONE ? 1 : scaling->gang_times[gang];
}

static uint32_t next_copy_count(const struct scaling *scaling, int64_t *seen)
{
    double before = (double)(*seen)++;
    return (uint32_t)(llround((before + 1) * scaling->factor) - llround(before * scaling->factor));
}

static void count_copies(struct scaling *scaling)
{
    const struct demand *demand = scaling->demand;
    bool *fixed = NEW(bool, scaling->gangs);
    int64_t seen[3] = { 0 }; /* counts of single pods, jobs, and pods of services */
    for (uint32_t gang = 0; gang < scaling->gangs; gang++) {
        uint32_t workload = demand->gangs.at[gang].workload;
        scaling->parent[gang] = gang;
        fixed[gang] = scales_by_replicas(demand, workload);
    }
    EACH (task, demand->tasks) {
        if (task->workload != NONE) {
            uint32_t a = root_of(scaling, task->member.gang);
            uint32_t b = root_of(scaling, demand->workloads.at[task->workload].gang);
            scaling->parent[MAX(a, b)] = MIN(a, b);
            fixed[MIN(a, b)] = fixed[a] || fixed[b];
        }
        fixed[root_of(scaling, task->member.gang)] |= follows_nodes(demand, task);
    }
    for (uint32_t gang = 0; gang < scaling->gangs; gang++) {
        if (scaling->parent[gang] != gang)
            scaling->gang_times[gang] = scaling->gang_times[root_of(scaling, gang)];
        else
            scaling->gang_times[gang] =
                fixed[gang] ? 1 : next_copy_count(scaling, &seen[demand->gangs.at[gang].batch]);
    }
    EACH (task, demand->tasks) {
        bool alone = scales_by_replicas(demand, task->workload) &&
                     !demand->workloads.at[task->workload].modelled && !follows_nodes(demand, task);
        scaling->task_times[task - demand->tasks.at] =
            alone ? next_copy_count(scaling, &seen[2]) : scaling->gang_times[task->member.gang];
    }
    free(fixed);
}

static sym copy_name(const struct scaling *scaling, sym name, uint32_t round)
{
    struct catalog *catalog = &scaling->trace->catalog;
    return symbols_format(&catalog->symbols, "%s-x%u", catalog_text(catalog, name), round + 1);
}

static const struct shape *relabelled(const struct scaling *scaling, const struct shape *shape, sym labels)
{
    struct shape_parts parts = { shape->namespace,           labels,          shape->spec->text,
                                 shape->owner_selector_text, shape->priority, shape->never_preempts };
    return decode_shape(scaling->decoder, &parts);
}

/* Give a revision `count` shapes, one for each ordinal, because a StatefulSet's pods take their names from
 * their shapes.  Additional ordinals get claims of their own. */
static void name_ordinals(const struct scaling *scaling, const struct workload *workload,
                          struct revision *revision, size_t count)
{
    struct catalog *catalog = &scaling->trace->catalog;
    const struct shape **shapes = ARENA_NEW(&catalog->arena, const struct shape *, count);
    size_t known = revision->by_ordinal.len;
    for (size_t ordinal = 0; known && ordinal < count; ordinal++) {
        const struct shape *original = revision->by_ordinal.at[ordinal % known];
        original = original ? original : revision->by_ordinal.at[known - 1];
        sym name =
            symbols_format(&catalog->symbols, "%s-%zu", catalog_text(catalog, workload->name), ordinal);
        if (original && labels_get(original->labels, catalog_intern(catalog, POD_NAME_LABEL)) != name)
            original = claim_copies_shape(scaling->claims, original, name);
        if (original)
            shapes[ordinal] = relabelled(scaling, original,
                                         catalog_labels_with(catalog, original->labels->text, POD_NAME_LABEL,
                                                             catalog_text(catalog, name)));
    }
    revision->by_ordinal.at = shapes;
    revision->by_ordinal.len = known ? count : 0;
}

/* The copies made in one round.  Each array maps the index of an original to that of its copy, or to NONE. */
struct copies {
    uint32_t round;
    uint32_t *gangs, *workloads, *tasks;
};

static uint32_t copy_or_original(const uint32_t *copies, uint32_t index)
{
    return index != NONE && copies[index] != NONE ? copies[index] : index;
}

static void copy_workload(const struct scaling *scaling, const struct copies *copies, uint32_t index)
{
    struct workload workload = scaling->demand->workloads.at[index];
    const struct workload *original = &scaling->demand->workloads.at[index];
    workload.name = copy_name(scaling, workload.name, copies->round);
    workload.gang = copies->gangs[workload.gang];
    workload.first_of_name = copy_or_original(copies->workloads, workload.first_of_name);
    if (workload.cron_run.cron_job) /* the copies belong to a CronJob of their own */
        workload.cron_run.cron_job += (uint64_t)copies->round << 32;
    memset(&workload.revisions, 0, sizeof workload.revisions);
    EACH (each, original->revisions) {
        struct revision revision = *each;
        revision.prefix = copy_name(scaling, revision.prefix, copies->round);
        revision.tasks = (index_vec){ 0 };
        EACH (task, each->tasks)
            vec_push(revision.tasks, copies->tasks[*task]);
        name_ordinals(scaling, &workload, &revision, revision.by_ordinal.len);
        vec_push(workload.revisions, revision);
    }
    vec_push(scaling->demand->workloads, workload);
}

static void copy_task(const struct scaling *scaling, const struct copies *copies, uint32_t index)
{
    struct task task = scaling->demand->tasks.at[index];
    task.name = copy_name(scaling, task.name, copies->round);
    task.workload = copy_or_original(copies->workloads, task.workload);
    task.member.gang = copy_or_original(copies->gangs, task.member.gang);
    task.node = NONE;
    if (task.creation == CREATION_PAST)
        task.creation = CREATION_RETRIED;
    task.shape =
        claim_copies_shape(scaling->claims, task.shape,
                           symbols_format(&scaling->trace->catalog.symbols, "x%u", copies->round + 1));
    vec_push(scaling->demand->tasks, task);
}

static bool is_task_step(const struct step *step)
{
    return step->type == STEP_ARRIVE || step->type == STEP_UPDATE || step->type == STEP_DELETE;
}

static bool is_workload_step(const struct step *step)
{
    return step->type == STEP_WORKLOAD || step->type == STEP_WORKLOAD_GONE;
}

static void copy_steps(const struct scaling *scaling, const struct copies *copies)
{
    struct demand *demand = scaling->demand;
    for (size_t index = 0; index < scaling->steps; index++) {
        struct step step = demand->steps.at[index];
        if (!is_task_step(&step) && !is_workload_step(&step))
            continue;
        step.subject = (is_task_step(&step) ? copies->tasks : copies->workloads)[step.subject];
        if (step.subject == NONE)
            continue;
        /* The original may have been Pending since before the trace began, but a copy waits only from its
         * arrival. */
        if (step.type == STEP_ARRIVE)
            demand->tasks.at[step.subject].created = step.time;
        demand_add_step(demand, step);
    }
}

static void copy_round(const struct scaling *scaling, const struct copies *copies)
{
    struct demand *demand = scaling->demand;
    uint32_t next[3] = { (uint32_t)demand->gangs.len, (uint32_t)demand->workloads.len,
                         (uint32_t)demand->tasks.len };
    for (size_t i = 0; i < scaling->gangs; i++)
        copies->gangs[i] = scaling->gang_times[i] > copies->round ? next[0]++ : NONE;
    for (size_t i = 0; i < scaling->workloads; i++)
        copies->workloads[i] = workload_times(scaling, i) > copies->round ? next[1]++ : NONE;
    for (size_t i = 0; i < scaling->tasks; i++)
        copies->tasks[i] = scaling->task_times[i] > copies->round ? next[2]++ : NONE;

    for (uint32_t i = 0; i < scaling->gangs; i++) {
        struct gang gang = demand->gangs.at[i];
        if (copies->gangs[i] == NONE)
            continue;
        gang.name = copy_name(scaling, gang.name, copies->round);
        gang.workload = copy_or_original(copies->workloads, gang.workload);
        vec_push(demand->gangs, gang);
    }
    for (uint32_t i = 0; i < scaling->workloads; i++)
        if (copies->workloads[i] != NONE)
            copy_workload(scaling, copies, i);
    for (uint32_t i = 0; i < scaling->tasks; i++)
        if (copies->tasks[i] != NONE)
            copy_task(scaling, copies, i);
    copy_steps(scaling, copies);
}

static bool is_dropped(const struct scaling *scaling, const struct step *step)
{
    if (is_task_step(step))
        return step->subject < scaling->tasks && scaling->task_times[step->subject] == 0;
    return is_workload_step(step) && step->subject < scaling->workloads &&
           workload_times(scaling, step->subject) == 0;
}

/* Dropped work keeps its index, but never arrives. */
static void drop_the_rest(const struct scaling *scaling)
{
    struct demand *demand = scaling->demand;
    size_t kept = 0;
    EACH (step, demand->steps) {
        if (!is_dropped(scaling, step)) {
            step->order = (uint32_t)kept;
            demand->steps.at[kept++] = *step;
        }
    }
    demand->steps.len = kept;
    for (size_t i = 0; i < scaling->workloads; i++)
        if (workload_times(scaling, i) == 0)
            demand->workloads.at[i].submitted = AFTER_EVERY_RUN;
    for (size_t i = 0; i < scaling->gangs; i++)
        if (scaling->gang_times[i] == 0)
            demand->gangs.at[i].submitted = AFTER_EVERY_RUN;
}

/* The rounding remainder carries over from each service to the next.  Otherwise a factor such as 1.2 would
 * never add a pod to services that have one replica. */
static void scale_replicas(const struct scaling *scaling)
{
    struct demand *demand = scaling->demand;
    struct map offsets = { 0 }; /* by workload: the replicas of the services before it, plus 1 */
    int64_t total = 0;
    for (size_t index = 0; index < demand->steps.len; index++) {
        struct step *step = &demand->steps.at[index]; /* naming ordinals adds steps, which moves them */
        struct workload *workload = step->type == STEP_WORKLOAD ? &demand->workloads.at[step->subject] : NULL;
        if (!workload || !scales_by_replicas(demand, step->subject) || workload->kind == KIND_DAEMON_SET)
            continue;
        if (!map_get(&offsets, step->subject)) {
            map_set(&offsets, step->subject, total + 1);
            total += step->workload.replicas;
            if (workload->first_of_name == step->subject)
                usage_multiply(&scaling->trace->usage, workload, scaling->factor);
        }
        double before = (double)(map_get(&offsets, step->subject) - 1);
        int64_t replicas =
            llround((before + step->workload.replicas) * scaling->factor) - llround(before * scaling->factor);
        step->workload.replicas = (int32_t)MIN(replicas, MOST_REPLICAS);
        size_t ordinals = (size_t)step->workload.spec->first_ordinal + (size_t)step->workload.replicas;
        EACH (revision, workload->revisions)
            if (revision->by_ordinal.len && revision->by_ordinal.len < ordinals)
                name_ordinals(scaling, workload, revision, ordinals);
    }
    map_release(&offsets);
}

void scale_load(struct trace *trace, struct decoder *decoder, double factor)
{
    struct demand *demand = &trace->demand;
    struct scaling scaling = { .trace = trace,
                               .demand = demand,
                               .decoder = decoder,
                               .claims = &(struct claim_copies){ .trace = trace, .decoder = decoder },
                               .factor = factor,
                               .steps = demand->steps.len,
                               .tasks = demand->tasks.len,
                               .workloads = demand->workloads.len,
                               .gangs = demand->gangs.len,
                               .parent = NEW(uint32_t, demand->gangs.len),
                               .gang_times = NEW(uint32_t, demand->gangs.len),
                               .task_times = NEW(uint32_t, demand->tasks.len) };
    struct copies copies = { 1, NEW(uint32_t, scaling.gangs), NEW(uint32_t, scaling.workloads),
                             NEW(uint32_t, scaling.tasks) };
    count_copies(&scaling);
    for (; copies.round < ceil(factor); copies.round++)
        copy_round(&scaling, &copies);
    drop_the_rest(&scaling);
    scale_replicas(&scaling);
    claim_copies_release(scaling.claims);
    free(copies.gangs);
    free(copies.workloads);
    free(copies.tasks);
    free(scaling.parent);
    free(scaling.gang_times);
    free(scaling.task_times);
}
