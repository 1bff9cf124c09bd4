/* migrations.h - Koordinator's MigrationController, which runs PodMigrationJobs
 *
 * A job waits for arbitration, may make a Reservation on another node, and evicts its pod.  It then polls
 * until it succeeds, fails or times out.  Its record in the run is updated at each step. */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_H
#define POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_H

#include "policy/component/policy.h"
#include "policy/descheduler/koordinator/migration_rules.h"

/* `reserves` is whether any job will make a Reservation.  The pod index and the policy must outlive the
 * result. */
struct migrations *migrations_create(const struct pod_index *pod_index, const struct policy *policy,
                                     bool reserves, bool reference);
void migrations_destroy(struct migrations *migrations);

/* Call this after pod_index_observe. */
void migrations_observe(struct migrations *migrations, const struct change *change);

/* The controller's filter, concurrency limits included. */
enum skip_reason migrations_filter(struct migrations *migrations, const struct migration_rules *rules,
                                   const struct pod_info *info);

/* Create a job, unless the filter or a limiter gives a reason to skip the pod.  A limiter also lowers
 * *retry_at to the time of its next token. */
enum skip_reason migrations_submit(struct migrations *migrations, const struct migration_rules *rules,
                                   struct pod_info *info, const char *cause, usec *retry_at);

/* The time at which migrations_advance must next be called.  NEVER if no job is in progress. */
usec migrations_due(const struct migrations *migrations);

/* Take the one step that is due now. */
void migrations_advance(struct migrations *migrations);

/* A counter that rises when a job is created or ends, and when a limiter's token is taken.  Those events
 * affect the filter, but do not show as changes to the cluster. */
uint64_t migrations_revision(const struct migrations *migrations);

#endif
