/* migrations.h - Koordinator's MigrationController at work: PodMigrationJobs from submission to their end
 *
 * A job waits for arbitration, may reserve room elsewhere, evicts its pod, and is then followed until it
 * succeeds, fails or runs out of time.  Its row in the run is kept up to date throughout. */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_H
#define POLICY_DESCHEDULER_KOORDINATOR_MIGRATIONS_H

#include "policy/component/policy.h"
#include "policy/descheduler/koordinator/migration_rules.h"

/* `reserves` is whether any job will.  The roster and the policy must outlive it. */
struct migrations *migrations_create(const struct pod_index *pod_index, const struct policy *policy,
                                     bool reserves, bool reference);
void migrations_destroy(struct migrations *migrations);

/* After the roster has. */
void migrations_observe(struct migrations *migrations, const struct change *change);

/* The controller's filter, concurrency limits included. */
enum skip_reason migrations_filter(struct migrations *migrations, const struct migration_rules *rules,
                                   const struct pod_info *info);

/* Make a job, unless the filter or a limiter objects.  A limiter lowers *retry_at to its next token. */
enum skip_reason migrations_submit(struct migrations *migrations, const struct migration_rules *rules,
                                   struct pod_info *info, const char *cause, usec *retry_at);

/* When migrations_advance is next due; NEVER without jobs. */
usec migrations_due(const struct migrations *migrations);

/* Take the one step that is due now. */
void migrations_advance(struct migrations *migrations);

/* Counts the jobs that have begun or ended, and the limiters' tokens taken: what a filter sees and a cluster
 * does not show. */
uint64_t migrations_revision(const struct migrations *migrations);

#endif
