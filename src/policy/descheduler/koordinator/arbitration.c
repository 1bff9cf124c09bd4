/* arbitration.c - the order in which Koordinator admits new PodMigrationJobs: the least important pod
 * first */
#include "policy/descheduler/koordinator/migrations_internal.h"
#include "policy/descheduler/koordinator/pod_order.h"

/* The first two ranks keep the pods of a batch Job together.  They are 0 in the first sort, whose result is
 * used to compute them. */
enum {
    RANK_JOB_MIGRATING,
    RANK_JOB_POSITION,
    RANK_IMPORTANCE,
    RANK_AGE = RANK_IMPORTANCE + IMPORTANCE_RANKS,
    RANKS
};

struct ranked {
    struct migration *job;
    int64_t ranks[RANKS];
};

static struct ranked rank(const struct catalog *catalog, struct migration *job)
{
    struct ranked ranked = { .job = job, .ranks[RANK_AGE] = -job->info->created };
    rank_by_importance(catalog, job->info, &ranked.ranks[RANK_IMPORTANCE]);
    return ranked;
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
