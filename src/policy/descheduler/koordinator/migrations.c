/* migrations.c - the steps of a PodMigrationJob, from submission to its end */
#include "engine/reservations.h"
#include "policy/descheduler/declaration.h"
#include "policy/descheduler/koordinator/migrations_internal.h"
#include "policy/descheduler/koordinator/reserver.h"

#define POLL_PERIOD (3 * SECOND)

/* The back-off with which a Kubernetes controller retries after an error. */
#define FIRST_BACKOFF (5 * MILLISECOND)
#define LONGEST_BACKOFF (1000 * SECOND)

struct migrations *migrations_create(const struct pod_index *pod_index, const struct policy *policy,
                                     bool reserves, bool reference)
{
    struct migrations *migrations = NEW(struct migrations, 1);
    *migrations =
        (struct migrations){ .engine = pod_index->engine,
                             .run = engine_run(pod_index->engine),
                             .log = run_state(engine_run(pod_index->engine), &descheduler_declaration),
                             .pod_index = pod_index,
                             .reserver =
                                 reserves ? reserver_create(policy, pod_index->engine, reference) : NULL,
                             .arbitration_at = NEVER };
    migrations->guessed = ARENA_NEW(&migrations->arena, bool, pod_index->run->trace->demand.workloads.len);
    return migrations;
}

void migrations_destroy(struct migrations *migrations)
{
    reserver_destroy(migrations->reserver);
    vec_release(migrations->jobs);
    vec_release(migrations->waiting);
    vec_release(migrations->holding);
    vec_release(migrations->steps);
    job_tally_release(&migrations->submitted);
    job_tally_release(&migrations->admitted);
    map_release(&migrations->by_pod);
    map_release(&migrations->buckets);
    arena_release(&migrations->arena);
    free(migrations);
}

uint64_t migrations_revision(const struct migrations *migrations)
{
    return migrations->revision;
}

static usec latency(const struct migrations *migrations)
{
    return setting_duration(&migrations->run->settings, SET_API_LATENCY);
}

static usec expiry(const struct migrations *migrations, const struct migration *job)
{
    usec time_to_live = job->rules->time_to_live;
    return time_to_live == NEVER ? NEVER : migration_row(migrations, job)->created + time_to_live;
}

/* Call this when a pod has taken the job's Reservation, or when the job gives it up. */
static void stop_holding(struct migrations *migrations, const struct migration *job)
{
    for (size_t i = 0; i < migrations->holding.len; i++) {
        if (migrations->holding.at[i] == job) {
            vec_swap_out(migrations->holding, i);
            reserver_remove(migrations->reserver, job->info);
            return;
        }
    }
}

static void notice_claim(struct migrations *migrations, uint32_t pod)
{
    EACH (job, migrations->holding) {
        if (engine_claimant(migrations->engine, (*job)->reservation) == pod) {
            migration_row(migrations, *job)->claimant = pod;
            stop_holding(migrations, *job);
            return;
        }
    }
}

/* A job refers to its pod by name, so it mistakes a StatefulSet's replacement for the same pod. */
static void notice_same_name_pod(struct migrations *migrations, uint32_t pod)
{
    const struct run_pod *pods = migrations->run->pods.at;
    struct migration *job = map_pointer(&migrations->by_pod, pods[pod].extras->replaces);
    if (job && job->same_name_pod == NONE &&
        run_pod_identity(migrations->run, &pods[pod]) ==
            run_pod_identity(migrations->run, &pods[job->info->pod])) {
        job->same_name_pod = pod;
        map_set_pointer(&migrations->by_pod, pod, job);
    }
}

void migrations_observe(struct migrations *migrations, const struct change *change)
{
    if (migrations->reserver)
        reserver_observe(migrations->reserver, change);
    if (change->type == CHANGE_POD_NOMINATED)
        notice_claim(migrations, change->id);
    if (change->type == CHANGE_POD_CREATED)
        notice_same_name_pod(migrations, change->id);
    if (change_alters_pod(change) && map_get(&migrations->by_pod, change->id))
        migration_recount(migrations, map_pointer(&migrations->by_pod, change->id));
}

static void plan_arbitration(struct migrations *migrations, const struct migration *job)
{
    usec period = job->rules->arbitration_period;
    migrations->arbitration_at =
        MIN(migrations->arbitration_at, round_down(engine_now(migrations->engine), period) + period);
}

enum skip_reason migrations_submit(struct migrations *migrations, const struct migration_rules *rules,
                                   struct pod_info *info, const char *cause, usec *retry_at)
{
    usec token_at = NEVER;
    enum skip_reason skip_reason = migrations_filter(migrations, rules, info);
    if (!skip_reason)
        skip_reason = migration_rate_limited(migrations, rules, info, &token_at);
    if (skip_reason) {
        *retry_at = MIN(*retry_at, token_at);
        return skip_reason;
    }
    struct migration *job = ARENA_NEW(&migrations->arena, struct migration, 1);
    *job = (struct migration){ .rules = rules,
                               .info = info,
                               .index = (uint32_t)migrations->jobs.len,
                               .row = (uint32_t)migrations->log->len,
                               .same_name_pod = NONE,
                               .reservation = NONE };
    vec_push(*migrations->log, (struct migration_record){ .pod = info->pod,
                                                          .cause = cause,
                                                          .reserves = rules->reserves,
                                                          .reserved_node = NONE,
                                                          .claimant = NONE,
                                                          .created = engine_now(migrations->engine),
                                                          .started = NEVER,
                                                          .reserved = NEVER,
                                                          .evicted = NEVER,
                                                          .ended = NEVER });
    vec_push(migrations->jobs, job);
    vec_push(migrations->waiting, job);
    map_set_pointer(&migrations->by_pod, info->pod, job);
    migration_recount(migrations, job);
    plan_arbitration(migrations, job);
    migrations->revision++;
    return NO_SKIP_REASON;
}

/* Each step below returns the time of the job's next step, or NEVER if the job has ended. */

/* `failure` is NULL for success. */
static usec end_job(struct migrations *migrations, struct migration *job, const char *failure)
{
    migration_row(migrations, job)->ended = engine_now(migrations->engine);
    migration_row(migrations, job)->failure = failure;
    map_set(&migrations->by_pod, job->info->pod, 0);
    if (job->same_name_pod != NONE)
        map_set(&migrations->by_pod, job->same_name_pod, 0);
    migration_recount(migrations, job);
    if (job->reservation != NONE && migration_row(migrations, job)->claimant == NONE) {
        stop_holding(migrations, job);
        engine_unreserve(migrations->engine, job->reservation);
    }
    migrations->revision++;
    return NEVER;
}

/* The time of the first poll at or after `time`.  Earlier polls would find nothing new, so they are
 * skipped. */
static usec poll_from(const struct migrations *migrations, usec time)
{
    usec now = engine_now(migrations->engine);
    usec period = POLL_PERIOD + latency(migrations);
    return now + MAX(1, (time - now + period - 1) / period) * period;
}

static usec next_poll(const struct migrations *migrations)
{
    return poll_from(migrations, engine_now(migrations->engine));
}

static void try_reserving(struct migrations *migrations, struct migration *job)
{
    if (job->tried_at == reserver_revision(migrations->reserver))
        return;
    job->tried_at = reserver_revision(migrations->reserver);
    uint32_t node = reserver_place(migrations->reserver, job->info);
    if (node == NONE)
        return;
    migration_row(migrations, job)->reserved_node = node;
    migration_row(migrations, job)->reserved = engine_now(migrations->engine);
    job->reservation = engine_reserve(migrations->engine, job->info->pod, node);
    vec_push(migrations->holding, job);
}

static enum eviction_method method_for(const struct migrations *migrations, const struct migration *job)
{
    sym label = labels_get(job->info->shape->labels, job->rules->method_key);
    int named =
        label == NONE ? -1 : word_index(EVICTION_METHODS, catalog_text(migrations->run->catalog, label));
    return named < 0 ? job->rules->method : (enum eviction_method)named;
}

static usec evict(struct migrations *migrations, struct migration *job, bool has_token)
{
    const struct migration_rules *rules = job->rules;
    usec now = engine_now(migrations->engine);
    usec token_at =
        has_token
            ? now
            : bucket_take(migration_bucket(migrations, rules, 0, bucket_make(rules->qps, rules->burst)), now);
    job->has_token = token_at > now;
    if (job->has_token)
        return token_at;
    struct eviction eviction = rules->eviction;
    eviction.cause = migration_row(migrations, job)->cause;
    eviction.deletes = method_for(migrations, job) == METHOD_DELETE;
    if (method_for(migrations, job) == METHOD_SOFT) {
        engine_refuse(migrations->engine, job->info->pod, eviction.cause, "SoftEviction");
    } else if (!engine_evict(migrations->engine, job->info->pod, &eviction)) {
        job->refusals++;
        return now + MIN(FIRST_BACKOFF << MIN(job->refusals - 1, 30), LONGEST_BACKOFF);
    }
    migration_row(migrations, job)->evicted = now;
    migration_take_tokens(migrations, job);
    return now + latency(migrations);
}

static usec await_replacement(struct migrations *migrations, struct migration *job)
{
    const struct migration_record *row = migration_row(migrations, job);
    if (!job->info->gone || (row->reserves && row->claimant == NONE))
        return next_poll(migrations);
    if (!row->reserves)
        return end_job(migrations, job, NULL);
    const struct run_pod *claimant = &migrations->run->pods.at[row->claimant];
    if (claimant->started == NEVER && claimant->ended == NEVER)
        return next_poll(migrations);
    if (claimant->node != NONE && claimant->node != row->reserved_node)
        notes_add(&migrations->run->notes, NOTE_WARNING, 1,
                  catalog_node_name(migrations->run->catalog, row->reserved_node),
                  "replacement pods were not placed on the node that was reserved for them; their "
                  "PodMigrationJobs still count as Succeeded");
    return end_job(migrations, job, NULL);
}

/* Upstream's reason for failing the job now, or NULL if the job can continue. */
static const char *failure_of(const struct migrations *migrations, const struct migration *job)
{
    const struct migration_record *row = migration_row(migrations, job);
    if (engine_now(migrations->engine) >= expiry(migrations, job))
        return "Timeout";
    if (row->evicted == NEVER && job->info->gone)
        return "MissingPod";
    if (row->evicted == NEVER && (row->claimant != NONE || row->reserved_node == job->info->node))
        return "ForbiddenMigratePod";
    bool lost_its_node = job->reservation != NONE && row->claimant == NONE &&
                         !migrations->pod_index->cluster->nodes[row->reserved_node];
    return lost_its_node ? "ReservationExpired" : NULL;
}

static usec step(struct migrations *migrations, struct migration *job)
{
    const struct migration_record *row = migration_row(migrations, job);
    bool has_token = job->has_token;
    job->has_token = false;
    if (failure_of(migrations, job))
        return end_job(migrations, job, failure_of(migrations, job));
    /* Once a Reservation has been created, the scheduler keeps trying to place it, even while a limiter
     * delays the job. */
    usec token_at;
    bool name_exists = !job->info->gone || (job->same_name_pod != NONE &&
                                            migrations->run->pods.at[job->same_name_pod].ended == NEVER);
    if (!job->tried_at || job->reservation != NONE)
        if (name_exists && migration_rate_limited(migrations, job->rules, job->info, &token_at))
            return poll_from(migrations, token_at);
    if (row->reserves && job->reservation == NONE) {
        try_reserving(migrations, job);
        return job->reservation == NONE ? next_poll(migrations)
                                        : engine_now(migrations->engine) + latency(migrations);
    }
    return row->evicted == NEVER ? evict(migrations, job, has_token) : await_replacement(migrations, job);
}

static void plan_step(struct migrations *migrations, uint32_t index, usec time)
{
    time = MIN(time, expiry(migrations, migrations->jobs.at[index]));
    heap_push(&migrations->steps, (struct heap_entry){ .first = MAX(time, engine_now(migrations->engine)),
                                                       .second = migrations->planned++,
                                                       .id = index });
}

/* Admit the job or fail it.  Return false if it must wait for the next arbitration. */
static bool arbitrate_job(struct migrations *migrations, struct migration *job)
{
    usec now = engine_now(migrations->engine);
    const char *failure = failure_of(migrations, job);
    if (!failure && migration_forbidden(migrations, job->rules, job->info))
        failure = "ForbiddenMigratePod";
    if (failure) {
        end_job(migrations, job, failure);
        return true;
    }
    if (migration_over_limit(migrations, job->rules, job->info, &migrations->admitted))
        return false;
    job->admitted = true;
    migration_row(migrations, job)->started = now;
    migration_recount(migrations, job);
    plan_step(migrations, job->index, now + latency(migrations));
    return true;
}

static void arbitrate(struct migrations *migrations)
{
    size_t kept = 0;
    migrations->arbitration_at = NEVER;
    arbitration_sort(migrations);
    EACH (job, migrations->waiting) {
        if (!arbitrate_job(migrations, *job)) {
            plan_arbitration(migrations, *job);
            migrations->waiting.at[kept++] = *job;
        }
    }
    migrations->waiting.len = kept;
}

usec migrations_due(const struct migrations *migrations)
{
    return MIN(migrations->arbitration_at, migrations->steps.len ? migrations->steps.at[0].first : NEVER);
}

void migrations_advance(struct migrations *migrations)
{
    if (migrations->arbitration_at <= engine_now(migrations->engine)) {
        arbitrate(migrations);
        return;
    }
    uint32_t index = heap_pop(&migrations->steps).id;
    usec next = step(migrations, migrations->jobs.at[index]);
    if (next != NEVER)
        plan_step(migrations, index, next);
}
