/* descheduler.c - the descheduler component: when it makes its passes, and when it stops
 *
 * Replacement pods may be evicted again and again, so without --until a descheduler has a deadline.  Only
 * work from the trace extends the deadline.  Work that the descheduler causes never does. */
#include <strings.h>

#include "policy/component/policy.h"
#include "policy/descheduler/declaration.h"
#include "policy/descheduler/koordinator/migrations.h"
#include "policy/descheduler/pass.h"

/* A pass takes no virtual time.  At a shorter interval than this, that would be far from realistic. */
#define SHORTEST_INTERVAL (10 * MILLISECOND)

/* PodMigrationJobs that are in progress at the deadline have this long to finish. */
#define JOB_GRACE_AFTER_DEADLINE (5 * MINUTE)

/* The default of descheduler.settle is raised, if necessary, to allow this many passes. */
enum { FEWEST_LATE_PASSES = 5 };

struct descheduler {
    struct controller base;
    struct pass pass;
    usec start, interval, settle, until;
    usec next_pass;       /* NEVER after a single pass */
    usec busy_until;      /* the end of the trace, or the latest known end of its pods' work */
    bool cluster_changed; /* the cluster has changed since the last pass began */
    uint64_t jobs_seen;
};

static usec deadline(const struct descheduler *descheduler)
{
    if (descheduler->until != NEVER)
        return descheduler->until;
    return MAX(descheduler->busy_until, descheduler->start) + descheduler->settle;
}

/* The time of the first remaining pass that is at or after `time`. */
static usec pass_from(const struct descheduler *descheduler, usec time)
{
    if (time <= descheduler->next_pass)
        return descheduler->next_pass;
    if (time == NEVER || descheduler->interval == 0)
        return NEVER;
    return descheduler->start + round_down(time - descheduler->start - 1, descheduler->interval) +
           descheduler->interval;
}

static bool has_changes(const struct descheduler *descheduler)
{
    const struct migrations *migrations = descheduler->pass.migrations;
    return descheduler->cluster_changed ||
           (migrations && migrations_revision(migrations) != descheduler->jobs_seen);
}

static usec jobs_due(const struct descheduler *descheduler)
{
    const struct migrations *migrations = descheduler->pass.migrations;
    return migrations ? MAX(migrations_due(migrations), engine_now(descheduler->pass.engine)) : NEVER;
}

/* The earlier of `pass` and the next step of a PodMigrationJob.  NEVER if both are past their deadlines. */
static usec next_in_time(const struct descheduler *descheduler, usec pass)
{
    usec jobs = jobs_due(descheduler);
    return MIN(pass <= deadline(descheduler) ? pass : NEVER,
               jobs <= deadline(descheduler) + JOB_GRACE_AFTER_DEADLINE ? jobs : NEVER);
}

/* The descheduler wakes even for a pass that it will skip, so that skipping does not change the order of
 * events. */
static void plan_wake(struct descheduler *descheduler)
{
    descheduler->base.wake_at =
        next_in_time(descheduler, pass_from(descheduler, engine_now(descheduler->pass.engine)));
}

static void follow_work(struct descheduler *descheduler, const struct change *change)
{
    struct engine *engine = descheduler->pass.engine;
    const struct run_pod *pod = &descheduler->pass.run->pods.at[change->id];
    usec work = change->type == CHANGE_POD_STARTED && pod->extras->replaces == NONE
                    ? engine_pod_work(engine, change->id)
                    : NEVER;
    if (change->type == CHANGE_POD_GONE && pod->outcome == OUTCOME_SUCCEEDED)
        work = 0;
    if (work != NEVER && engine_now(engine) + work > descheduler->busy_until) {
        descheduler->busy_until = engine_now(engine) + work;
        plan_wake(descheduler);
    }
}

static void observe(struct controller *self, const struct change *change)
{
    struct descheduler *descheduler = (struct descheduler *)self;
    pod_index_observe(&descheduler->pass.pod_index, change);
    if (descheduler->pass.migrations)
        migrations_observe(descheduler->pass.migrations, change);
    descheduler->cluster_changed = true;
    if (change_is_pod(change))
        follow_work(descheduler, change);
}

/* A start is the change that tells the pod index of a pod's readiness. */
static void observe_readiness(struct controller *self, uint32_t pod)
{
    struct descheduler *descheduler = (struct descheduler *)self;
    struct change start = { .type = CHANGE_POD_STARTED, .id = pod };
    pod_index_observe(&descheduler->pass.pod_index, &start);
    if (descheduler->pass.migrations)
        migrations_observe(descheduler->pass.migrations, &start);
    descheduler->cluster_changed = true;
}

static void make_pass(struct descheduler *descheduler, usec now)
{
    struct pass *pass = &descheduler->pass;
    descheduler->next_pass = descheduler->interval ? now + descheduler->interval : NEVER;
    /* A plugin from --plugin may keep state between passes, so no pass is skipped once such a plugin has
     * run. */
    if (!pass->reference && pass->plugin_states.count == 0 && !has_changes(descheduler) &&
        now < pass->recheck_at)
        return;
    descheduler->cluster_changed = false;
    descheduler->jobs_seen = pass->migrations ? migrations_revision(pass->migrations) : 0;
    pass_run(pass);
}

static void wake(struct controller *self)
{
    struct descheduler *descheduler = (struct descheduler *)self;
    usec now = engine_now(descheduler->pass.engine);
    if (jobs_due(descheduler) == now)
        migrations_advance(descheduler->pass.migrations);
    else
        make_pass(descheduler, now);
    plan_wake(descheduler);
}

static bool has_work(struct controller *self)
{
    const struct descheduler *descheduler = (struct descheduler *)self;
    usec now = engine_now(descheduler->pass.engine);
    usec needed =
        pass_from(descheduler, has_changes(descheduler) ? now : MAX(now, descheduler->pass.recheck_at));
    return next_in_time(descheduler, needed) != NEVER;
}

static void finish(struct controller *self)
{
    struct descheduler *descheduler = (struct descheduler *)self;
    struct run *run = descheduler->pass.run;
    bool had_more = (has_changes(descheduler) && descheduler->next_pass != NEVER) ||
                    jobs_due(descheduler) != NEVER ||
                    (descheduler->pass.recheck_at != NEVER && descheduler->next_pass != NEVER);
    if (had_more && descheduler->until == NEVER)
        notes_add(&run->notes, NOTE_WARNING, 1, "",
                  "deschedulers were stopped at the end of the run, and may have had more to do; give "
                  "--until or --set descheduler.settle to run them longer");
    pass_record_obstacles(&descheduler->pass);
    EACH (profile, descheduler->pass.config->profiles)
        for (enum descheduler_point point = 0; point < DESCHEDULER_POINTS; point++)
            EACH (strategy, profile->strategies[point])
                if (strategy->plugin->finish)
                    strategy->plugin->finish(&descheduler->pass, strategy->args);
}

static void destroy(struct controller *self)
{
    struct descheduler *descheduler = (struct descheduler *)self;
    if (descheduler->pass.migrations)
        migrations_destroy(descheduler->pass.migrations);
    pass_release(&descheduler->pass);
    free(descheduler);
}

static usec interval_of(const struct descheduler_config *config, const struct settings *settings)
{
    bool overridden = own_origin(settings, &descheduler_interval_setting) != FROM_DEFAULT;
    return overridden || config->interval == NEVER ? own_duration(settings, &descheduler_interval_setting)
                                                   : config->interval;
}

/* The demand after the end of a log is unknown, so by default the descheduler stops there.  A scenario or a
 * snapshot gives all of its demand. */
static usec time_to_settle(const struct settings *settings, const struct trace *trace, usec interval)
{
    usec settle = own_duration(settings, &descheduler_settle_setting);
    if (own_origin(settings, &descheduler_settle_setting) != FROM_DEFAULT)
        return settle;
    return trace->log_events ? 0 : MAX(settle, FEWEST_LATE_PASSES * interval);
}

static void start_migrations(struct pass *pass, const struct policy *policy)
{
    bool migrates = false;
    bool reserves = false;
    EACH (profile, pass->config->profiles) {
        migrates |= profile->migration || profile->migration_filter;
        reserves |= profile->migration && profile->migration->reserves;
    }
    if (migrates)
        pass->migrations = migrations_create(&pass->pod_index, policy, reserves, pass->reference);
}

static void join(const void *configs, const struct policy *policy, struct engine *engine,
                 const struct replay_options *options)
{
    static const struct controller_ops ops = { .observe = observe,
                                               .observe_readiness = observe_readiness,
                                               .wake = wake,
                                               .has_work = has_work,
                                               .finish = finish,
                                               .destroy = destroy };
    struct run *run = engine_run(engine);
    for (const struct descheduler_config *config = configs; config; config = config->next) {
        struct descheduler *descheduler = NEW(struct descheduler, 1);
        usec start = own_duration(&policy->settings, &descheduler_start_setting);
        *descheduler = (struct descheduler){ .base = { .ops = &ops },
                                             .start = start,
                                             .interval = interval_of(config, &policy->settings),
                                             .until = options->until,
                                             .next_pass = start,
                                             .busy_until = run->trace->end };
        descheduler->settle = time_to_settle(&policy->settings, run->trace, descheduler->interval);
        pass_init(&descheduler->pass, config, engine, options->reference);
        start_migrations(&descheduler->pass, policy);
        plan_wake(descheduler);
        if (config->interval != NEVER)
            settings_put(&run->settings, setting_of(&run->settings, &descheduler_interval_setting),
                         (double)descheduler->interval, FROM_POLICY);
        engine_add_controller(engine, &descheduler->base);
    }
}

static void check_interval(const struct component_reading *reading, const struct descheduler_config *config)
{
    const struct settings *settings = &reading->policy->settings;
    usec interval = interval_of(config, settings);
    if (interval && interval < SHORTEST_INTERVAL)
        decode_fail(reading->decoder, "",
                    "the descheduler's interval is %s; write 10ms or more, or 0 for a single pass",
                    duration_text(interval).text);
    if (interval == 0 && own_origin(settings, &descheduler_start_setting) == FROM_DEFAULT)
        notes_add(&reading->policy->notes, NOTE_WARNING, 1, "",
                  "deschedulers have no interval, so they make one pass at the very start; set "
                  "deschedulingInterval, descheduler.interval or descheduler.start");
    if (config->interval == NEVER && own_origin(settings, &descheduler_interval_setting) == FROM_DEFAULT)
        notes_count(&reading->policy->notes, NOTE_GUESS, "",
                    "deschedulers are assumed to run every %s, as in the Helm chart, because a "
                    "DeschedulerPolicy has no interval; give the real one with --set descheduler.interval",
                    duration_text(interval).text);
}

static void prepare(const struct component_reading *reading, void *configs, struct trace *trace)
{
    for (const struct descheduler_config *config = configs; config; config = config->next) {
        check_interval(reading, config);
        EACH (profile, config->profiles)
            if (profile->default_filter)
                default_evictor_prepare(profile->default_filter, reading->decoder, trace);
    }
}

/* A mistyped kind is recognised too, so that it causes an error instead of being ignored. */
static bool recognises(struct value document)
{
    const char *kind = text_at(document, "kind");
    return starts_with(text_at(document, "apiVersion"), "descheduler/") ||
           !strcasecmp(kind, "DeschedulerPolicy") || !strcasecmp(kind, "DeschedulerConfiguration");
}

static void *read_document(const struct component_reading *reading, void *configs, struct value document)
{
    struct descheduler_config *first = configs;
    struct descheduler_config **last = &first;
    while (*last)
        last = &(*last)->next;
    *last = descheduler_config_read(reading, document);
    return first;
}

const struct component_type descheduler_component = {
    .name = "descheduler",
    .declaration = &descheduler_declaration,
    .recognises = recognises,
    .read = read_document,
    .prepare = prepare,
    .join = join,
};
