/* arbitration.c - the order in which Koordinator admits new PodMigrationJobs: the least important pod
 * first */
#include "policy/descheduler/koordinator/migrations_internal.h"

enum { RANKS = 9 };

/* The first two ranks keep the pods of a batch Job together.  They are 0 in the first sort, whose result is
 * used to compute them. */
enum { RANK_JOB_MIGRATING, RANK_JOB_POSITION };

struct ranked {
    struct migration *job;
    int64_t ranks[RANKS];
};

/* The position of a label's value among `values`, or -1. */
static int label_index(const struct catalog *catalog, const struct shape *shape, sym key, const char *values)
{
    sym value = labels_get(shape->labels, key);
    return value == NONE ? -1 : word_index(values, catalog_text(catalog, value));
}

/* Koordinator's classes free, batch, mid and prod cover 1,000 priorities each, from 3000, 5000, 7000 and
 * 9000. */
static int priority_class(const struct catalog *catalog, const struct migration *job)
{
    enum { UNCLASSED = 4 };
    const struct shape *shape = job->info->shape;
    int named =
        label_index(catalog, shape, job->rules->class_key, "koord-free koord-batch koord-mid koord-prod");
    int thousands = shape->priority / 1000;
    if (named >= 0)
        return named;
    return thousands >= 3 && thousands <= 9 && thousands % 2 ? (thousands - 3) / 2 : UNCLASSED;
}

static struct ranked rank(const struct catalog *catalog, struct migration *job)
{
    const struct pod_info *info = job->info;
    int qos = label_index(catalog, info->shape, job->rules->qos_key, "BE LS LSR LSE SYSTEM");
    return (struct ranked){ job,
                            { 0, 0, priority_class(catalog, job), info->shape->priority, info->facts->qos,
                              qos < 0 ? INT32_MAX : qos, info->facts->deletion_cost,
                              info->facts->eviction_cost, -info->created } };
}

static int by_ranks(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    for (size_t i = 0; i < RANKS; i++)
        if (a->ranks[i] != b->ranks[i])
            return COMPARE(a->ranks[i], b->ranks[i]);
    return COMPARE(a->job->row, b->job->row);
}

void arbitration_sort(struct migrations *migrations)
{
    const struct trace *trace = migrations->run->trace;
    VEC(struct ranked) list = { 0 };
    struct map first_positions = { 0 };
    EACH (job, migrations->waiting)
        vec_push(list, rank(&trace->catalog, *job));
    vec_sort(list, by_ranks);
    EACH (item, list) {
        const struct pod_info *info = item->job->info;
        item->ranks[RANK_JOB_POSITION] = item - list.at;
        if (info->workload == NONE || trace->demand.workloads.at[info->workload].kind != KIND_JOB)
            continue;
        if (map_index(&first_positions, info->workload) == NONE)
            map_set_index(&first_positions, info->workload, (size_t)(item - list.at));
        item->ranks[RANK_JOB_POSITION] = map_index(&first_positions, info->workload);
        item->ranks[RANK_JOB_MIGRATING] = -map_get(&migrations->admitted.by_controller, info->controller);
    }
    vec_sort(list, by_ranks);
    EACH (item, list)
        migrations->waiting.at[item - list.at] = item->job;
    vec_release(list);
    map_release(&first_positions);
}
