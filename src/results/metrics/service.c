/* service.c - how well a run served its demand: the work left undone, throughput, and the wait of each group
 * of pods */
#include "run/metric_set.h"

#include "base/text.h"

enum dimension { BY_NAMESPACE, BY_PRIORITY, BY_QUEUE, BY_POD_SIZE, BY_JOB_SIZE, DIMENSIONS };

static const struct workload *job_of(const struct run *run, const struct run_pod *pod)
{
    const struct workload *owner =
        pod->workload == NONE ? NULL : &run->trace->demand.workloads.at[pod->workload];
    return owner && owner->batch ? owner : NULL;
}

/* The pod named its own node, and the kubelet had no room for it. */
static bool was_rejected(const struct run *run, const struct run_pod *pod)
{
    return !run->recorded && pod->already_on_node && pod->outcome == OUTCOME_FAILED && pod->started == NEVER;
}

/* A job counts as a whole, so that a policy cannot hide undone work by holding the job back or placing only
 * part of it. */
static int64_t count_unserved(const struct run *run)
{
    bool *replaced = NEW(bool, run->pods.len);
    int32_t *succeeded = NEW(int32_t, run->trace->demand.workloads.len);
    int64_t unserved = 0;
    EACH (pod, run->pods) {
        if (pod->extras->replaces < run->pods.len)
            replaced[pod->extras->replaces] = true;
        if (job_of(run, pod))
            succeeded[pod->workload] += pod->outcome == OUTCOME_SUCCEEDED;
        unserved += job_of(run, pod) && pod->on_silent_node && pod->stopping == NEVER;
    }
    EACH (pod, run->pods)
        unserved += !job_of(run, pod) && !replaced[pod - run->pods.at] &&
                    (pod->scheduled == NEVER || removal_is_eviction(pod->removal) || was_rejected(run, pod) ||
                     (pod->on_silent_node && pod->stopping == NEVER));
    int64_t never_created = 0;
    EACH (refused, run->refused_pods)
        never_created += refused->workload != NONE && run->trace->demand.workloads.at[refused->workload].batch
                             ? 0
                             : refused->count;
    EACH (job, run->jobs)
        if (job->finished == NEVER ? job->placed == NEVER : job->failed)
            unserved +=
                MAX(0, job->workload->size - succeeded[job->workload - run->trace->demand.workloads.at]);
    free(replaced);
    free(succeeded);
    return unserved + never_created;
}

/* Replacements are left out: evicting a pod and binding it again is no progress. */
static void add_throughput(struct metrics *metrics, const struct run *run)
{
    int64_t bindings = 0;
    usec first = NEVER;
    usec last = 0;
    EACH (pod, run->pods) {
        if (pod->already_on_node || pod->extras->replaces != NONE)
            continue;
        first = MIN(first, MAX(0, pod->created));
        bindings += pod->scheduled != NEVER;
        last = MAX(last, run_wait_end(run, pod));
    }
    if (last > first)
        metrics_add(metrics, (double)bindings / seconds(last - first), "throughput");
}

static int64_t count_failed_creates(const struct trace *trace)
{
    EACH (note, trace->reading_notes)
        if (note->id == NOTE_FAILED_POD_CREATIONS)
            return note->count;
    return 0;
}

/* The smallest of `unit` times 1, 4, 16 and so on that is at least `size`. */
static int64_t size_class(int64_t size, int64_t unit)
{
    while (unit < size && unit < INT64_MAX / 4)
        unit *= 4;
    return unit;
}

/* False if the pod is in no group of this dimension. */
static bool group_key(const struct run *run, const struct run_pod *pod, enum dimension dimension,
                      int64_t *key)
{
    const struct workload *job = job_of(run, pod);
    if (dimension == BY_NAMESPACE)
        *key = pod->namespace;
    else if (dimension == BY_PRIORITY && pod->shape)
        *key = pod->shape->priority;
    else if (dimension == BY_QUEUE && pod->member.gang != NONE)
        *key = run->gangs[pod->member.gang].queue;
    else if (dimension == BY_POD_SIZE && pod->shape)
        *key = size_class(amount_of(pod->shape->spec->requests->needs, RESOURCE_CPU), 250);
    else if (dimension == BY_JOB_SIZE && job)
        *key = size_class(job->size, 1);
    else
        return false;
    return true;
}

static char *group_name(const struct run *run, enum dimension dimension, int64_t key)
{
    struct text name = { 0 };
    if (dimension == BY_NAMESPACE || dimension == BY_QUEUE)
        text_format(&name, "%s", catalog_text(run->catalog, (sym)key));
    else if (dimension == BY_PRIORITY)
        text_format(&name, "%lld", (long long)key);
    else if (dimension == BY_POD_SIZE && key == 250)
        text_format(&name, "up to 0.25 CPUs");
    else if (dimension == BY_POD_SIZE)
        text_format(&name, "over %g to %g CPUs", (double)key / 4000, (double)key / 1000);
    else if (key == 1)
        text_format(&name, "1 pod");
    else
        text_format(&name, "%lld to %lld pods", (long long)key / 4 + 1, (long long)key);
    return name.at;
}

static int by_group(const void *left, const void *right)
{
    const struct wait_group *a = left;
    const struct wait_group *b = right;
    return a->dimension != b->dimension ? strcmp(a->dimension, b->dimension) : strcmp(a->name, b->name);
}

static void add_groups(struct metrics *metrics, const struct run *run)
{
    static const char *const names[DIMENSIONS] = { "namespace", "priority", "queue", "pod size", "job size" };
    struct map indices = { 0 };
    EACH (pod, run->pods) {
        int64_t key;
        for (enum dimension dimension = 0; !pod->already_on_node && dimension < DIMENSIONS; dimension++) {
            if (!group_key(run, pod, dimension, &key))
                continue;
            uint64_t slot = (uint64_t)key << 3 | dimension;
            uint32_t index = map_index(&indices, slot);
            if (index == NONE) {
                map_set_index(&indices, slot, index = (uint32_t)metrics->groups.len);
                vec_push(metrics->groups, (struct wait_group){ .dimension = names[dimension],
                                                               .name = group_name(run, dimension, key) });
            }
            struct wait_group *group = vec_address(metrics->groups, index);
            group->pods++;
            group->never_placed += pod->scheduled == NEVER;
            group->seconds += seconds(run_wait_end(run, pod) - pod->created + pod->extras->held);
        }
    }
    vec_sort(metrics->groups, by_group);
    map_release(&indices);
}

static void measure(struct metrics *metrics, const struct run *run)
{
    metrics_add(metrics, (double)count_unserved(run), "pods.unserved");
    if (run->recorded)
        metrics_add(metrics, (double)count_failed_creates(run->trace), "pods.failed_creates");
    int64_t refused = 0;
    int64_t stranded = 0;
    EACH (pods, run->refused_pods)
        refused += pods->count;
    EACH (pod, run->pods)
        stranded += pod->on_silent_node && pod->stopping == NEVER;
    metrics_add(metrics, (double)refused, "pods.never_created");
    metrics_add(metrics, (double)stranded, "pods.on_lost_nodes");
    add_throughput(metrics, run);
    add_groups(metrics, run);
}

static const struct metric_info infos[] = {
    { "pods.unserved", "pods unplaced or lost", "", LESS_IS_BETTER, METRIC_OF_WORK_DONE | METRIC_HEADLINE,
      "Work", 10 },
    { "pods.failed_creates", "failed pod creations", "", LESS_IS_BETTER, METRIC_HEADLINE, "Work", 40 },
    { "pods.never_created", "pods that a quota or LimitRange kept from being created", "",
      .direction = LESS_IS_BETTER },
    { "pods.on_lost_nodes", "pods left on lost nodes without being evicted", "",
      .direction = LESS_IS_BETTER },
    { "throughput", "throughput", "/s", MORE_IS_BETTER, 0, "Work", 70 },
    { 0 },
};

const struct metric_set service_metrics = { infos, measure };
