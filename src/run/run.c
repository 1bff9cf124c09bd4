#include "run/run.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/text.h"

struct run *run_create(const struct trace *trace, const struct settings *settings)
{
    struct run *run = NEW(struct run, 1);
    run->trace = trace;
    run->catalog = &trace->catalog;
    run->settings = *settings;
    run->end = NEVER;
    run->gangs = NEW(struct run_gang, trace->demand.gangs.len);
    sym unnamed = symbols_find(&trace->catalog.symbols, "default");
    EACH (gang, trace->demand.gangs) {
        bool is_whole =
            gang->source == GANG_PLAIN && gang->batch && setting_flag(settings, SET_EVERY_JOB_A_GANG);
        run->gangs[gang - trace->demand.gangs.at] = (struct run_gang){
            .queue = gang->queue ? gang->queue : unnamed,
            .minimum = is_whole ? gang->size : gang->minimum,
            .admitted = NEVER,
            .last_wait = NONE,
        };
    }
    return run;
}

void run_destroy(struct run *run)
{
    if (!run)
        return;
    vec_release(run->pods);
    vec_release(run->waits);
    vec_release(run->stretches);
    vec_release(run->wait_periods);
    vec_release(run->queue_heads);
    vec_release(run->obstacles);
    vec_release(run->addable_nodes);
    vec_release(run->jobs);
    EACH (gang_wait, run->gang_waits)
        free(gang_wait->message);
    vec_release(run->gang_waits);
    vec_release(run->entitlements);
    vec_release(run->refused_pods);
    vec_release(run->readiness_changes);
    vec_release(run->scalings);
    free(run->gangs);
    vec_release(run->changes);
    vec_release(run->refusals);
    vec_release(run->cordons);
    vec_release(run->launches);
    vec_release(run->node_removals);
    vec_release(run->node_costs.lifetimes);
    map_release(&run->node_costs.latest);

    vec_release(run->node_groups);
    arena_release(&run->arena);
    if (run->overlay.base)
        catalog_release(&run->overlay);
    symbols_release(&run->node_costs.names);
    vec_release(run->node_costs.entries);
    EACH (component, run->components) {
        if (component->declaration->release_run_state)
            component->declaration->release_run_state(component->state);
        free(component->state);
    }
    vec_release(run->components);
    notes_release(&run->notes);
    free(run);
}

/* Until the first edit, the overlay shares every array with the trace's catalog. */
void run_open_catalog(struct run *run)
{
    run->overlay = run->trace->catalog;
    run->catalog = &run->overlay;
}

struct catalog *run_edit_catalog(struct run *run)
{
    assert(run->catalog == &run->overlay);
    if (!run->overlay.base)
        run->overlay = catalog_overlay(&run->trace->catalog);
    return &run->overlay;
}

void run_close_catalog(struct run *run)
{
    if (!run->overlay.base)
        run->catalog = &run->trace->catalog;
}

const void *run_find_state(const struct run *run, const struct declaration *component)
{
    EACH (each, run->components)
        if (each->declaration == component)
            return each->state;
    return NULL;
}

void *run_state(struct run *run, const struct declaration *component)
{
    if (!run_find_state(run, component))
        vec_push(run->components,
                 (struct run_component){ component, NEW(char, MAX(component->run_state_size, 1)) });
    return (void *)run_find_state(run, component);
}

void run_fail(struct run *run, const char *format, ...)
{
    if (run->failed)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(run->failure.message, sizeof run->failure.message, format, args);
    va_end(args);
    run->failed = true;
}

const struct run_pod_extras run_no_extras = {
    .only_node = NONE, .replaces = NONE, .evictor = NONE, .freed = NEVER
};

struct run_pod_extras *run_edit_extras(struct run *run, struct run_pod *pod)
{
    if (pod->extras == &run_no_extras)
        pod->extras =
            memcpy(ARENA_NEW(&run->arena, struct run_pod_extras, 1), &run_no_extras, sizeof run_no_extras);
    return (struct run_pod_extras *)pod->extras;
}

void run_add_idle(struct run *run, struct run_pod *pod, usec duration)
{
    if (duration > 0)
        run_edit_extras(run, pod)->idle += duration;
}

uint64_t run_pod_identity(const struct run *run, const struct run_pod *pod)
{
    uint64_t namespace = hash_text(catalog_text(run->catalog, pod->namespace));
    return hash_mix(hash_mix(namespace, hash_text(catalog_text(run->catalog, pod->name))), pod->serial);
}

uint32_t run_add_pod(struct run *run, sym namespace, sym name, uint32_t serial, usec created)
{
    vec_push(run->pods, (struct run_pod){
                            .extras = &run_no_extras,
                            .namespace = namespace,
                            .name = name,
                            .serial = serial,
                            .workload = NONE,
                            .node = NONE,
                            .member = { NONE, 0 },
                            .first_wait = NONE,
                            .created = created,
                            .scheduled = NEVER,
                            .started = NEVER,
                            .ready = NEVER,
                            .stopping = NEVER,
                            .ended = NEVER,
                            .choice = { NEVER, NONE, 0 },
                            .accounted_to = created,
                        });
    return (uint32_t)run->pods.len - 1;
}

/* Generate a suffix of five characters, like those of generateName.  The multiplier has no factor in common
 * with the alphabet's size, 27, so different serial numbers give different names. */
const char *run_pod_name(const struct run *run, const struct run_pod *pod, struct full_name *room)
{
    static const char alphabet[] = "bcdfghjklmnpqrstvwxz2456789";
    const uint64_t base = sizeof alphabet - 1;
    const char *name = catalog_text(run->catalog, pod->name);
    if (!pod->serial)
        return name;
    size_t size = strnlen(name, sizeof room->text - 8);
    uint64_t code = (hash_bytes(name, size) >> 8) + (uint64_t)pod->serial * 8868121;
    memcpy(room->text, name, size);
    room->text[size++] = '-';
    for (int i = 0; i < 5 + (pod->serial >= base * base * base * base * base); i++, code /= base)
        room->text[size++] = alphabet[code % base];
    room->text[size] = '\0';
    return room->text;
}

struct run_wait *run_wait_for(struct run *run, struct run_pod *pod, struct reason reason, usec began)
{
    for (uint32_t index = pod->first_wait; index != NONE; index = run->waits.at[index].next)
        if (reasons_equal(run->waits.at[index].reason, reason))
            return &run->waits.at[index];
    vec_push(run->waits, (struct run_wait){ reason, 0, began, pod->first_wait, began, began });
    pod->first_wait = (uint32_t)run->waits.len - 1;
    return &vec_last(run->waits);
}

void run_charge_wait(struct run *run, struct run_pod *pod, struct reason reason, usec duration)
{
    usec from = pod->accounted_to - duration;
    struct run_wait *wait = run_wait_for(run, pod, reason, from);
    if (wait->until != from && cause_claims_room(reason.cause))
        vec_push(run->stretches,
                 (struct run_stretch){ (uint32_t)(pod - run->pods.at), (uint32_t)(wait - run->waits.at),
                                       wait->since, wait->until });
    wait->since = wait->until == from ? wait->since : from;
    wait->until = pod->accounted_to;
    wait->reason.seen = reason.seen;
    wait->duration += duration;
}

void run_add_wait_period(struct run *run, struct run_wait_period period)
{
    struct run_pod *pod = &run->pods.at[period.pod];
    struct run_wait_period *last =
        pod->extras->last_period ? vec_address(run->wait_periods, pod->extras->last_period - 1) : NULL;
    if (last && last->to == period.from && reasons_equal(last->reason, period.reason)) {
        last->to = period.to;
        return;
    }
    vec_push(run->wait_periods, period);
    run_edit_extras(run, pod)->last_period = (uint32_t)run->wait_periods.len;
}

uint32_t run_add_gang_wait(struct run *run, uint32_t gang, struct reason reason, usec began)
{
    vec_push(run->gang_waits, (struct run_gang_wait){ .gang = gang,
                                                      .previous = run->gangs[gang].last_wait,
                                                      .reason = reason,
                                                      .began = began,
                                                      .ended = began });
    return run->gangs[gang].last_wait = (uint32_t)run->gang_waits.len - 1;
}

void run_set_queue_head(struct run *run, const char *queue, uint32_t gang)
{
    if (run->queue_heads.len == 0 || vec_last(run->queue_heads).gang != gang)
        vec_push(run->queue_heads, (struct run_queue_head){ run->now, queue, gang });
}

const char *run_format(struct run *run, const char *format, ...)
{
    struct text text = { 0 };
    va_list args;
    va_start(args, format);
    text_vformat(&text, format, args);
    va_end(args);
    const char *kept = arena_copy(&run->arena, text_string(&text), text.len);
    text_release(&text);
    return kept;
}

void run_add_jobs(struct run *run, const bool *unfinished)
{
    const struct demand *demand = &run->trace->demand;
    struct sums {
        usec last_binding, last_end;
        int32_t bound, succeeded, pending;
        bool lost_some;
    } *sums = NEW(struct sums, demand->workloads.len);
    EACH (pod, run->pods) {
        if (pod->workload == NONE)
            continue;
        struct sums *job = &sums[pod->workload];
        job->last_binding =
            pod->scheduled == NEVER ? job->last_binding : MAX(job->last_binding, pod->scheduled);
        job->last_end = MAX(job->last_end, pod->ended);
        job->bound += pod->scheduled != NEVER;
        /* A pod and its replacement count as one member. */
        job->bound -= pod->extras->replaces != NONE && run->pods.at[pod->extras->replaces].scheduled != NEVER;
        job->succeeded += pod->outcome == OUTCOME_SUCCEEDED;
        job->pending += pod->outcome == OUTCOME_PENDING;
        job->lost_some |=
            pod->outcome == OUTCOME_FAILED || pod->outcome == OUTCOME_EVICTED || pod->scheduled == NEVER;
    }
    for (size_t index = 0; index < demand->workloads.len; index++) {
        const struct workload *workload = &demand->workloads.at[index];
        const struct sums *job = &sums[index];
        if (!workload->batch || workload->submitted > run->end)
            continue;
        bool complete = job->succeeded >= (workload->needed ? workload->needed : workload->size);
        bool over = unfinished ? !unfinished[index] : complete || job->bound > 0;
        vec_push(run->jobs, (struct run_job){
                                .workload = workload,
                                .submitted = workload->submitted,
                                .placed = job->bound >= workload->size && !job->pending
                                              ? MAX(job->last_binding, workload->submitted)
                                              : NEVER,
                                .finished = over ? MAX(job->last_end, workload->submitted) : NEVER,
                                .failed = !complete && (workload->kind == KIND_JOB || job->lost_some),
                            });
    }
    free(sums);
}

const char *cause_name(enum cause cause)
{
    static const char *const names[CAUSES] = { "being scheduled",
                                               "behind other pods",
                                               "back-off",
                                               "request limit",
                                               "shortage",
                                               "fragmentation",
                                               "constraint",
                                               "waiting for victims",
                                               "gated",
                                               "gang incomplete",
                                               "queue quota",
                                               "next session",
                                               "reserved",
                                               "no such scheduler",
                                               "stale cache",
                                               "scheduler outage",
                                               "unobserved",
                                               "oversized request",
                                               "behind other pods",
                                               "enqueued job",
                                               "awaiting admission",
                                               "resource quota",
                                               "limit range" };
    return names[cause];
}
