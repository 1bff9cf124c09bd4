/* migrations_internal.h - the state that MigrationController's files share */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_INTERNAL_H
#define POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_INTERNAL_H

#include "base/bucket.h"
#include "base/heap.h"
#include "policy/descheduler/koordinator/migration_log.h"
#include "policy/descheduler/koordinator/migrations.h"

/* Of unfinished jobs.  The last three count only those whose pod still exists, and the last only ready pods.
 */
struct job_tally {
    int64_t all;
    struct map by_namespace, by_node, by_controller, ready_by_workload;
};

struct migration {
    const struct migration_rules *rules;
    struct pod_info *info;
    uint32_t index, row;    /* among the jobs, and in the run */
    uint32_t same_name_pod; /* a StatefulSet's replacement, or NONE */
    uint32_t reservation;   /* the engine's, or NONE */
    uint64_t tried_at;      /* the reserver's revision when it found no room; 0 before the first try */
    unsigned refusals;      /* by disruption budgets, for the back-off */
    bool has_token;         /* under evictQPS */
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
    struct map by_pod;      /* the unfinished job for each pod of its name */
    migration_list waiting; /* for arbitration */
    migration_list holding; /* those whose reservation is on a node and unclaimed */
    usec arbitration_at;
    heap steps; /* by time, and then in the order planned */
    int64_t planned;

    struct job_tally submitted, admitted;
    struct map buckets; /* in the arena */
    struct arena arena;
    bool *guessed; /* by workload: its replicas have been guessed, and that has been noted */
};

static inline struct migration_record *migration_row(const struct migrations *migrations,
                                                     const struct migration *job)
{
    return &migrations->log->at[job->row];
}

/* migration_filter.c */
void migration_recount(struct migrations *migrations,
                       struct migration *job); /* after any change to it or its pod */
void job_tally_release(struct job_tally *tally);
enum skip_reason migration_forbidden(struct migrations *migrations, const struct migration_rules *rules,
                                     const struct pod_info *info);
enum skip_reason migration_over_limit(struct migrations *migrations, const struct migration_rules *rules,
                                      const struct pod_info *info, const struct job_tally *tally);

/* The limiter that has no token for the pod, if any, with *token_at set to when all will have. */
enum skip_reason migration_rate_limited(struct migrations *migrations, const struct migration_rules *rules,
                                        const struct pod_info *info, usec *token_at);
void migration_take_tokens(struct migrations *migrations, const struct migration *job);

/* The bucket of one subject under something in the rules, made on first use. */
struct bucket *migration_bucket(struct migrations *migrations, const void *rule, uint64_t subject,
                                struct bucket fresh);

/* arbitration.c: put the waiting jobs in the order in which they are judged. */
void arbitration_sort(struct migrations *migrations);

#endif
