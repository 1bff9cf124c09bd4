/* migrations_internal.h - the state that MigrationController's files share */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_INTERNAL_H
#define POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_INTERNAL_H

#include "base/bucket.h"
#include "base/heap.h"
#include "policy/descheduler/koordinator/migration_log.h"
#include "policy/descheduler/koordinator/migrations.h"

/* Counts of unfinished jobs. by_node and by_controller count only jobs whose pod still exists.
 * ready_by_workload counts only jobs whose pod is ready. */
struct job_tally {
    int64_t all;
    struct map by_namespace, by_node, by_controller, ready_by_workload;
};

struct migration {
    const struct migration_rules *rules;
    struct pod_info *info;
    uint32_t index, row;    /* its positions in `jobs` and in the run's log */
    uint32_t same_name_pod; /* the pod's replacement in a StatefulSet, which has the same name; or NONE */
    uint32_t reservation;   /* from engine_reserve, or NONE */
    uint64_t tried_at;      /* the reserver's revision when it found no room; 0 before the first try */
    unsigned refusals;      /* evictions refused by a PodDisruptionBudget, for the back-off */
    bool has_token;         /* the job has taken an evictQPS token, and is waiting to use it */
    bool admitted;
    struct {
        bool submitted, admitted, exists, ready;
    } counted;
};

typedef VEC(struct migration *) migration_list;

struct migrations {
    struct engine *engine;
    struct run *run;
    migration_log *log;
    const struct pod_index *pod_index;
    struct reserver *reserver; /* or NULL */
    uint64_t revision;

    migration_list jobs;    /* all, in order of submission */
    struct map by_pod;      /* the unfinished job of each pod, and of a replacement with the same name */
    migration_list waiting; /* for arbitration */
    migration_list holding; /* the jobs whose Reservation is on a node, and not yet taken by a pod */
    usec arbitration_at;
    heap steps; /* by time, and then in the order planned */
    int64_t planned;

    struct job_tally submitted, admitted;
    struct map buckets; /* in the arena */
    struct arena arena;
    bool *guessed; /* by workload: the note about its guessed replicas has been added */
};

static inline struct migration_record *migration_row(const struct migrations *migrations,
                                                     const struct migration *job)
{
    return &migrations->log->at[job->row];
}

/* In migration_filter.c.  Call migration_recount after any change to a job or its pod. */
void migration_recount(struct migrations *migrations, struct migration *job);
void job_tally_release(struct job_tally *tally);
enum skip_reason migration_forbidden(struct migrations *migrations, const struct migration_rules *rules,
                                     const struct pod_info *info);
enum skip_reason migration_over_limit(struct migrations *migrations, const struct migration_rules *rules,
                                      const struct pod_info *info, const struct job_tally *tally);

/* The skip reason of a limiter that has no token for the pod, if any. *token_at is set to the time at which
 * every limiter will have a token. */
enum skip_reason migration_rate_limited(struct migrations *migrations, const struct migration_rules *rules,
                                        const struct pod_info *info, usec *token_at);
void migration_take_tokens(struct migrations *migrations, const struct migration *job);

/* The token bucket for one rule and one subject, such as a namespace.  It starts as `fresh` on first use. */
struct bucket *migration_bucket(struct migrations *migrations, const void *rule, uint64_t subject,
                                struct bucket fresh);

/* In arbitration.c.  Sort the waiting jobs into the order of arbitration. */
void arbitration_sort(struct migrations *migrations);

#endif
