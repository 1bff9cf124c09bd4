/* drf_tree.c - hierarchical drf: the queues' annotations form a tree, with jobs as its leaves
 *
 * A branch holds the sum of what its children hold.  In that sum, the unsaturated children are scaled down to
 * the smallest share among them.  Otherwise a child that is far ahead in one resource would hold back a
 * sibling that needs another resource. */
#include "policy/volcano/plugins/drf.h"

struct branch {
    uint32_t parent; /* an earlier index; NONE for the root */
    struct drf_level level;
    double *saturated_sum;   /* what its saturated children hold */
    double *unsaturated_sum; /* what its other children would hold, each scaled to a share of 1 */
    double smallest_share;
    double share;
    bool saturated, has_jobs;
};

struct drf_tree {
    struct session *session;
    struct branch *branches;
    uint32_t branch_count;
    uint32_t **paths;  /* by queue: its branches, from the root down */
    uint64_t revision; /* the session's, when the shares were computed; 0 if for a trial */
    double *held, *total;
};

static uint32_t add_branch(struct drf_tree *tree, uint32_t parent, struct drf_level level)
{
    for (uint32_t index = 0; index < tree->branch_count; index++)
        if (tree->branches[index].parent == parent && tree->branches[index].level.name == level.name)
            return index;
    tree->branches[tree->branch_count] = (struct branch){ .parent = parent,
                                                          .level = level,
                                                          .saturated_sum = session_amounts(tree->session),
                                                          .unsaturated_sum = session_amounts(tree->session) };
    return tree->branch_count++;
}

struct drf_tree *drf_tree_create(struct session *session)
{
    struct drf_tree *tree = ARENA_NEW(&session->arena, struct drf_tree, 1);
    size_t levels = 1;
    EACH_QUEUE (queue, session)
        levels += queue->spec->drf_path.len;
    tree->session = session;
    tree->branches = ARENA_NEW(&session->arena, struct branch, levels);
    tree->paths = ARENA_NEW(&session->arena, uint32_t *, session->queue_count);
    tree->held = session_amounts(session);
    tree->total = session_amounts(session);
    add_branch(tree, NONE, (struct drf_level){ 0, 1 });
    EACH_QUEUE (queue, session) {
        uint32_t *path = tree->paths[queue->id] =
            ARENA_NEW(&session->arena, uint32_t, queue->spec->drf_path.len + 1);
        for (size_t depth = 0; depth < queue->spec->drf_path.len; depth++)
            path[depth + 1] = add_branch(tree, path[depth], queue->spec->drf_path.at[depth]);
    }
    return tree;
}

static void add_child(const struct drf_tree *tree, struct branch *branch, const double *held, bool saturated)
{
    double share = dominant_share(tree->session, held);
    branch->has_jobs = true;
    branch->saturated &= saturated;
    if (share == 0)
        return;
    branch->smallest_share = saturated ? branch->smallest_share : MIN(branch->smallest_share, share);
    EACH_RESOURCE (resource, tree->session)
        (saturated ? branch->saturated_sum : branch->unsaturated_sum)[resource] +=
            held[resource] / (saturated ? 1 : share);
}

static void add_trial(const struct session *session, const struct job_info *job, uint32_t task, int sign,
                      double *held)
{
    if (task != NONE && (!job || job == job_of(session, task)))
        EACH (need, task_needs(session, task))
            held[need->resource] += (double)(sign * need->value);
}

/* A job is saturated if it has all that it requests of some resource, or if it holds a resource that the
 * cluster has run out of. */
static void add_job(const struct drf_tree *tree, const struct job_info *job, uint32_t added_task,
                    uint32_t removed_task)
{
    const struct session *session = tree->session;
    double *held = memcpy(tree->held, job->allocated, session->resources * sizeof *held);
    bool saturated = false;
    add_trial(session, job, added_task, 1, held);
    add_trial(session, job, removed_task, -1, held);
    EACH_RESOURCE (resource, session)
        saturated |= held[resource] > 0 && (held[resource] >= job->requested[resource] ||
                                            tree->total[resource] >= session->view->capacity[resource]);
    add_child(tree, &tree->branches[tree->paths[job->queue->id][job->queue->spec->drf_path.len]], held,
              saturated);
}

static void work_out_shares(struct drf_tree *tree, uint32_t added_task, uint32_t removed_task)
{
    const struct session *session = tree->session;
    size_t size = session->resources * sizeof(double);
    memset(tree->total, 0, size);
    EACH_QUEUE (queue, session)
        EACH_RESOURCE (resource, session)
            tree->total[resource] += queue->jobs ? queue->allocated[resource] : 0;
    add_trial(session, NULL, added_task, 1, tree->total);
    add_trial(session, NULL, removed_task, -1, tree->total);
    for (struct branch *branch = tree->branches; branch < tree->branches + tree->branch_count; branch++) {
        memset(branch->saturated_sum, 0, size);
        memset(branch->unsaturated_sum, 0, size);
        branch->smallest_share = 1;
        branch->saturated = true;
        branch->has_jobs = false;
    }
    EACH (id, session->present)
        add_job(tree, session->jobs[*id], added_task, removed_task);
    for (struct branch *branch = tree->branches + tree->branch_count; branch-- > tree->branches + 1;) {
        EACH_RESOURCE (resource, session)
            tree->held[resource] =
                branch->saturated_sum[resource] + branch->unsaturated_sum[resource] * branch->smallest_share;
        branch->share = dominant_share(session, tree->held);
        if (branch->has_jobs)
            add_child(tree, &tree->branches[branch->parent], tree->held, branch->saturated);
    }
}

int drf_tree_order(struct drf_tree *tree, const struct volcano_queue *a, const struct volcano_queue *b,
                   uint32_t added_task, uint32_t removed_task)
{
    uint64_t revision = added_task == NONE && removed_task == NONE ? tree->session->revision : 0;
    if (revision == 0 || revision != tree->revision)
        work_out_shares(tree, added_task, removed_task);
    tree->revision = revision;
    int order = 0;
    for (size_t depth = 1; order == 0 && depth <= MIN(a->spec->drf_path.len, b->spec->drf_path.len);
         depth++) {
        const struct branch *left = &tree->branches[tree->paths[a->id][depth]];
        const struct branch *right = &tree->branches[tree->paths[b->id][depth]];
        order = COMPARE(left->saturated, right->saturated);
        order = order ? order : COMPARE(left->share / left->level.weight, right->share / right->level.weight);
    }
    return order;
}
