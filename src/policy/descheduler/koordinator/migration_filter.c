/* migration_filter.c - the pods that MigrationController never moves, and those that its limits delay */
#include "base/hash.h"
#include "policy/descheduler/koordinator/migrations_internal.h"

static void count(struct job_tally *tally, const struct migration *job, int delta)
{
    const struct pod_info *info = job->info;
    tally->all += delta;
    map_add(&tally->by_namespace, info->shape->namespace, delta);
    if (job->counted.exists) {
        map_add(&tally->by_node, info->node, delta);
        map_add(&tally->by_controller, info->controller, delta);
    }
    if (job->counted.ready)
        map_add(&tally->ready_by_workload, info->workload, delta);
}

static void count_in_both(struct migrations *migrations, const struct migration *job, int delta)
{
    if (job->counted.submitted)
        count(&migrations->submitted, job, delta);
    if (job->counted.admitted)
        count(&migrations->admitted, job, delta);
}

void migration_recount(struct migrations *migrations, struct migration *job)
{
    count_in_both(migrations, job, -1);
    job->counted.submitted = migration_row(migrations, job)->ended == NEVER;
    job->counted.admitted = job->counted.submitted && job->admitted;
    job->counted.exists = !job->info->gone;
    job->counted.ready = job->info->ready;
    count_in_both(migrations, job, 1);
}

void job_tally_release(struct job_tally *tally)
{
    map_release(&tally->by_namespace);
    map_release(&tally->by_node);
    map_release(&tally->by_controller);
    map_release(&tally->ready_by_workload);
}

static bool can_be_scaled(const struct catalog *catalog, const struct workload *workload)
{
    if (kind_is_workload(workload->kind))
        return workload->kind != KIND_JOB && workload->kind != KIND_DAEMON_SET;
    return is_one_of(catalog_text(catalog, workload_pod_owner_kind(workload)),
                     "StatefulSet CloneSet.apps.kruise.io StatefulSet.apps.kruise.io");
}

/* The replicas in the owner's scale subresource, or 0 if the owner has no such subresource. */
static int32_t expected_replicas(struct migrations *migrations, uint32_t id)
{
    const struct trace *trace = migrations->run->trace;
    const struct workload *workload = id == NONE ? NULL : &trace->demand.workloads.at[id];
    if (!workload || !can_be_scaled(&trace->catalog, workload))
        return 0;
    int32_t replicas = engine_replicas(migrations->engine, id);
    if (replicas >= 0)
        return replicas;
    if (!migrations->guessed[id])
        notes_add(&migrations->run->notes, NOTE_GUESS, 1,
                  catalog_full_name(&trace->catalog, workload->namespace, workload->name).text,
                  "owners have no known replica count, which Koordinator's limits need, so podsim counts "
                  "their pods instead; add the owners to the input");
    migrations->guessed[id] = true;
    return migrations->pod_index->present[id];
}

enum skip_reason migration_forbidden(struct migrations *migrations, const struct migration_rules *rules,
                                     const struct pod_info *info)
{
    if (has_trait(info, TRAIT_ALWAYS_EVICTABLE))
        return NO_SKIP_REASON;
    if (info->leaving || !choice_lists_allow(&rules->namespaces, info->shape->namespace))
        return NOT_A_CANDIDATE;
    enum skip_reason skip_reason = protections_check(&rules->protections, info);
    if (!skip_reason && info->facts->eviction_cost == INT32_MAX)
        skip_reason = HIGHEST_EVICTION_COST;
    if (skip_reason || !rules->checks_replicas || info->workload == NONE)
        return skip_reason;
    int32_t replicas = expected_replicas(migrations, info->workload);
    if (replicas == 0)
        return OWNER_WITHOUT_SCALE;
    bool would_move_all = replicas == workload_limit_of(rules->migrating, replicas) ||
                          replicas == workload_limit_of(rules->unavailable, replicas);
    return would_move_all ? EXPECTED_REPLICAS : NO_SKIP_REASON;
}

static enum skip_reason over_workload_limit(struct migrations *migrations,
                                            const struct migration_rules *rules, const struct pod_info *info,
                                            const struct job_tally *tally)
{
    int32_t replicas = expected_replicas(migrations, info->workload);
    int64_t migrating = map_get(&tally->by_controller, info->controller);
    if (rules->limits_migrating && migrating > 0 &&
        migrating >= workload_limit_of(rules->migrating, replicas))
        return MIGRATING_PER_WORKLOAD;
    int64_t unavailable =
        migrations->pod_index->unready[info->workload] + map_get(&tally->ready_by_workload, info->workload);
    if (!rules->limits_unavailable || unavailable < workload_limit_of(rules->unavailable, replicas))
        return NO_SKIP_REASON;
    return replicas ? UNAVAILABLE_PER_WORKLOAD : OWNER_WITHOUT_SCALE;
}

enum skip_reason migration_over_limit(struct migrations *migrations, const struct migration_rules *rules,
                                      const struct pod_info *info, const struct job_tally *tally)
{
    if (has_trait(info, TRAIT_ALWAYS_EVICTABLE))
        return NO_SKIP_REASON;
    if (rules->most_in_all && tally->all >= rules->most_in_all)
        return MIGRATING_GLOBALLY;
    if (rules->most_per_node && map_get(&tally->by_node, info->node) >= rules->most_per_node)
        return MIGRATING_PER_NODE;
    if (rules->most_per_namespace &&
        map_get(&tally->by_namespace, info->shape->namespace) >= rules->most_per_namespace)
        return MIGRATING_PER_NAMESPACE;
    return info->workload == NONE ? NO_SKIP_REASON : over_workload_limit(migrations, rules, info, tally);
}

/* Upstream checks schedulerNames first. podsim prefers any lasting reason, so that a pod which is protected
 * anyway does not cause the warning about schedulerNames. */
enum skip_reason migrations_filter(struct migrations *migrations, const struct migration_rules *rules,
                                   const struct pod_info *info)
{
    if (map_get(&migrations->by_pod, info->pod))
        return ALREADY_MIGRATING;
    enum skip_reason skip_reason = migration_forbidden(migrations, rules, info);
    bool other_scheduler =
        rules->reserves && !symbol_list_has(rules->schedulers, info->shape->spec->scheduler);
    if (other_scheduler && !skip_reason_lasts(skip_reason))
        return OTHER_SCHEDULER;
    return skip_reason ? skip_reason : migration_over_limit(migrations, rules, info, &migrations->submitted);
}

struct bucket *migration_bucket(struct migrations *migrations, const void *rule, uint64_t subject,
                                struct bucket fresh)
{
    uint64_t key = hash_mix((uintptr_t)rule, subject);
    if (!map_get(&migrations->buckets, key))
        map_set_pointer(&migrations->buckets, key, arena_copy(&migrations->arena, &fresh, sizeof fresh));
    return map_pointer(&migrations->buckets, key);
}

static struct bucket *limiter_bucket(struct migrations *migrations, const struct migration_rules *rules,
                                     const struct pod_info *info, int kind)
{
    const struct limiter *limiter = &rules->limiters[kind];
    return migration_bucket(migrations, limiter,
                            kind == PER_WORKLOAD ? info->controller : info->shape->namespace,
                            bucket_make(1, limiter->burst));
}

enum skip_reason migration_rate_limited(struct migrations *migrations, const struct migration_rules *rules,
                                        const struct pod_info *info, usec *token_at)
{
    enum skip_reason skip_reason = NO_SKIP_REASON;
    *token_at = engine_now(migrations->engine);
    for (int kind = 0; kind < LIMITERS; kind++) {
        if (!rules->limiters[kind].duration)
            continue;
        const struct bucket *bucket = limiter_bucket(migrations, rules, info, kind);
        double due = bucket->full_at - (bucket->burst - 1) * bucket->interval;
        if (due > (double)*token_at) {
            *token_at = (usec)ceil(due);
            skip_reason = kind == PER_WORKLOAD ? WORKLOAD_LIMITER : NAMESPACE_LIMITER;
        }
    }
    return skip_reason;
}

void migration_take_tokens(struct migrations *migrations, const struct migration *job)
{
    migrations->revision++;
    for (int kind = 0; kind < LIMITERS; kind++) {
        const struct limiter *limiter = &job->rules->limiters[kind];
        if (!limiter->duration)
            continue;
        int32_t rate =
            kind == PER_NAMESPACE
                ? limiter->rate.share.value
                : workload_limit_of(limiter->rate, expected_replicas(migrations, job->info->workload));
        if (rate == 0)
            continue;
        struct bucket *bucket = limiter_bucket(migrations, job->rules, job->info, kind);
        bucket->interval = (double)limiter->duration / rate;
        bucket_take(bucket, engine_now(migrations->engine));
    }
}
