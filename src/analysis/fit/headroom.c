#include "analysis/fit/headroom.h"

#include "analysis/fit/copies.h"
#include "analysis/fit/outcomes.h"
#include "decode/kinds/workloads/horizontal_pod_autoscaler.h"

/* Time enough for nodes to boot and for pods to start, and for one more pod of a StatefulSet. */
#define TIME_TO_SETTLE (30 * MINUTE)
#define TIME_PER_ORDINAL (5 * MINUTE)

/* Of the autoscaled workloads outside the change, only so many are tried. */
enum { MOST_OTHER_AUTOSCALED = 20, COPIES_GROWTH = 8 };

struct measuring {
    struct headroom *headroom;
    const struct replay_setup *setup;
    struct change_replay *first;
    const fit_items *items;
    struct decoder decoder;
    usec applied_at, settled_at;
    usec copy_interval;
    bool tries_all;
};

static struct map final_replicas(const struct run *run)
{
    struct map replicas = { 0 };
    EACH (scaling, run->scalings)
        map_set(&replicas, scaling->workload, scaling->replicas);
    return replicas;
}

/* An autoscaler leaves a workload with 0 replicas alone. */
static void list_autoscaled(struct measuring *measuring, bool in_change)
{
    struct headroom *headroom = measuring->headroom;
    const struct trace *trace = measuring->first->trace;
    struct map autoscalers = final_autoscalers(trace);
    struct map replicas = final_replicas(measuring->first->run);
    struct map own = { 0 };
    int64_t others = 0;
    int64_t others_pods = 0;
    EACH (item, *measuring->items)
        map_set(&own, (uintptr_t)item->autoscaler, 1);
    for (uint32_t index = 0; autoscalers.count && index < trace->demand.workloads.len; index++) {
        const struct workload *workload = &trace->demand.workloads.at[index];
        const struct version *version =
            map_pointer(&autoscalers, hpa_workload_key(&trace->catalog, workload));
        if (!version || !map_get(&replicas, index) ||
            (bool)map_get(&own, (uintptr_t)version->object) != in_change)
            continue;
        const struct hpa_spec *spec = version->object->decoded;
        int64_t growth = MAX(0, spec->most - map_get(&replicas, index));
        if (spec->most < spec->least || growth > MOST_FITTED_PODS ||
            (!in_change && !measuring->tries_all &&
             (others == MOST_OTHER_AUTOSCALED || others_pods + growth > USUAL_FITTED_PODS))) {
            headroom->untried++;
            continue;
        }
        others++;
        others_pods += growth;
        vec_push(headroom->autoscaled,
                 (struct autoscaled){
                     .kind = catalog_text(&trace->catalog, workload->kind_name),
                     .name = catalog_full_name(&trace->catalog, workload->namespace, workload->name),
                     .is_in_change = in_change,
                     .replicas = map_get(&replicas, index),
                     .most = spec->most,
                     .workload = workload,
                     .autoscaler = version->write });
    }
    map_release(&autoscalers);
    map_release(&replicas);
    map_release(&own);
}

static struct write autoscaler_fixed_at(struct measuring *measuring, const struct write *original,
                                        int64_t replicas, usec time)
{
    struct write write = write_of_kind(KIND_HPA, SOURCE_MANIFEST);
    json_t *body = json_loads(catalog_text(measuring->decoder.catalog, original->body), 0, NULL);
    json_object_update_new(
        json_object_get(body, "spec"),
        json_pack("{sIsI}", "minReplicas", (json_int_t)replicas, "maxReplicas", (json_int_t)replicas));
    write.body = decode_intern(&measuring->decoder, body);
    write.flags = WRITE_WHOLE;
    write.namespace = original->namespace;
    write.name = original->name;
    write.time = write.received = time;
    return write;
}

/* Return when the last of them is back at its size. */
static usec add_scalings(struct measuring *measuring, write_list *writes)
{
    usec time = measuring->settled_at;
    EACH (each, measuring->headroom->autoscaled) {
        usec length = TIME_TO_SETTLE + each->most * SECOND +
                      (each->workload->kind == KIND_STATEFUL_SET ? each->most * TIME_PER_ORDINAL : 0);
        each->scaled_from = time;
        each->scaled_until = time + length;
        vec_push(*writes, autoscaler_fixed_at(measuring, each->autoscaler, each->most, each->scaled_from));
        vec_push(*writes,
                 autoscaler_fixed_at(measuring, each->autoscaler, each->replicas, each->scaled_until));
        time += 2 * length;
    }
    return time;
}

static void stop_work_from_ending(struct trace *trace)
{
    EACH (task, trace->demand.tasks)
        task->run_time = NEVER;
    EACH (workload, trace->demand.workloads)
        EACH (revision, workload->revisions)
            revision->run_time = NEVER;
    EACH (step, trace->demand.steps) {
        if (step->type != STEP_WORKLOAD || !step->workload.spec ||
            !trace->demand.workloads.at[step->subject].batch)
            continue;
        struct workload_spec *spec = arena_copy(&trace->catalog.arena, step->workload.spec, sizeof *spec);
        spec->deadline = NEVER;
        step->workload.spec = spec;
    }
}

static int64_t preempted_between(const struct run *run, usec from, usec to)
{
    int64_t victims = 0;
    EACH (pod, run->pods)
        victims += (pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM) &&
                   pod->stopping >= from && pod->stopping < to;
    return victims;
}

static void judge_autoscaled(struct autoscaled *autoscaled, const struct change_replay *replay)
{
    const struct run *run = replay->run;
    const struct demand *demand = &replay->trace->demand;
    usec time = autoscaled->scaled_until - 1;
    index_vec pods = { 0 };
    index_vec gangs = { 0 };
    struct map workloads = { 0 };
    EACH (workload, demand->workloads) {
        if (!same(catalog_text(run->catalog, workload->kind_name), autoscaled->kind) ||
            !same(catalog_full_name(run->catalog, workload->namespace, workload->name).text,
                  autoscaled->name.text))
            continue;
        map_set(&workloads, (uint64_t)(workload - demand->workloads.at), 1);
        if (workload->gang != NONE)
            vec_push(gangs, workload->gang);
    }
    EACH (pod, run->pods) {
        if (!map_get(&workloads, pod->workload))
            continue;
        vec_push(pods, (uint32_t)(pod - run->pods.at));
        autoscaled->reachable += pod->scheduled <= time && MIN(pod->stopping, pod->ended) > time;
    }
    autoscaled->victims = preempted_between(run, autoscaled->scaled_from, time);
    if (autoscaled->reachable < autoscaled->most)
        autoscaled->obstacle =
            obstacle_at(&(struct obstacle_finder){ .replay = replay }, &pods, &gangs, time);
    vec_release(pods);
    vec_release(gangs);
    map_release(&workloads);
}

/* When the first pod was preempted from `from` on, or NEVER. */
static usec first_preemption(const struct run *run, usec from)
{
    usec first = NEVER;
    EACH (pod, run->pods)
        if ((pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM) && pod->stopping >= from)
            first = MIN(first, pod->stopping);
    return first;
}

/* A copy counts if it completes and preempts nothing. */
static void judge_copies(struct measuring *measuring, const struct change_replay *replay, usec from,
                         int64_t further)
{
    struct headroom *headroom = measuring->headroom;
    usec interval = measuring->copy_interval;
    usec preempts = first_preemption(replay->run, from);
    struct fit_item *limit = NULL;
    headroom->next_copy = items_of_change(replay);
    items_judge(&headroom->next_copy, replay);
    EACH (item, headroom->next_copy) {
        bool is_in_the_way = item->from >= from && (item_fails(item) || item->outcome == ITEM_NOT_TRIED ||
                                                    preempts < item->from + interval);
        if (is_in_the_way &&
            (!limit || (item->from == limit->from && !item_fails(limit) && item_fails(item))))
            limit = item;
    }
    headroom->copies = 1 + (limit ? (limit->from - from) / interval : further);
    headroom->unbounded = !limit || (!item_fails(limit) && preempts >= limit->from + interval);
    headroom->limit = headroom->unbounded ? NULL : limit;
    if (!headroom->limit)
        return;

    drop_copy_suffix(&limit->name);
    EACH (item, headroom->next_copy)
        headroom->further += item->from == limit->from ? item->placed : 0;
    struct obstacle_finder finder = { .replay = replay, .examines_nodes = true };
    if (item_fails(limit)) {
        limit->obstacle = obstacle_at(&finder, &limit->run_pods, &limit->gangs,
                                      MIN(limit->stuck_at, limit->from + interval - 1));
    } else {
        limit->obstacle = NEW(struct obstacle, 1);
        limit->obstacle->reason = because(CAUSE_VICTIMS);
        limit->obstacle->victims = (size_t)preempted_between(replay->run, preempts, limit->from + interval);
    }
    obstacle_finder_release(&finder);
}

/* Replay the change with the autoscaled workloads' scalings, with further copies, or with both. */
static int try_growth(struct measuring *measuring, struct change_replay *replay, bool scales, int64_t further)
{
    const struct trace *source = measuring->first->trace;
    write_list writes = { source->writes.at, source->writes.len, 0 };
    struct copier copier = { &measuring->decoder, measuring->first, measuring->items, &writes };
    vec_unshare(writes);
    add_cron_runs_as_jobs(&copier);
    usec from = scales ? add_scalings(measuring, &writes) : measuring->settled_at;
    measuring->copy_interval = MIN(measuring->copy_interval, LONGEST / 2 / MAX(further, 1));
    for (int64_t copy = 0; copy < further; copy++)
        add_copy(&copier, copy + 2, from + copy * measuring->copy_interval);
    int status = change_replay_build(replay, measuring->setup, source, &writes, measuring->applied_at);
    vec_release(writes);
    if (status)
        return -1;
    stop_work_from_ending(replay->trace);
    if (change_replay_run(replay, measuring->setup, from))
        return -1;

    for (size_t i = 0; scales && i < measuring->headroom->autoscaled.len; i++)
        judge_autoscaled(&measuring->headroom->autoscaled.at[i], replay);
    if (further)
        judge_copies(measuring, replay, from, further);
    return 0;
}

/* Try more and more copies, until one fails or there are enough. */
static int search_copies(struct measuring *measuring, int64_t further, int64_t wanted)
{
    struct headroom *headroom = measuring->headroom;
    int64_t most = MIN(wanted, MOST_FITTED_PODS / headroom->copy_size + 1);
    for (;; further = MIN(further * COPIES_GROWTH, most)) {
        items_release(&headroom->next_copy);
        change_replay_release(&headroom->replays[1]);
        if (try_growth(measuring, &headroom->replays[1], false, further))
            return -1;
        if (headroom->copies <= further || further >= most)
            return 0;
    }
}

static void choose_times(struct measuring *measuring)
{
    usec longest = 0;
    measuring->applied_at = measuring->first->applied.len ? measuring->first->applied.at[0].write->time : 0;
    measuring->settled_at = measuring->applied_at;
    EACH (item, *measuring->items) {
        bool is_ordered = item->type == ITEM_SERVICE && same(item->kind, kind_name(KIND_STATEFUL_SET));
        usec took = item->type == ITEM_SERVICE ? item->took : 0;
        longest = MAX(longest, MAX(2 * took, item->pods * (is_ordered ? TIME_PER_ORDINAL : SECOND)));
        measuring->settled_at = MAX(measuring->settled_at, item->from + took);
    }
    measuring->settled_at = round_down(measuring->settled_at, SECOND) + TIME_TO_SETTLE;
    measuring->copy_interval = round_down(longest, SECOND) + TIME_TO_SETTLE;
}

int headroom_measure(struct headroom *headroom, const struct replay_setup *setup, struct change_replay *first,
                     const fit_items *items, int64_t copies)
{
    struct measuring measuring = {
        .headroom = headroom, .setup = setup, .first = first, .items = items, .tries_all = copies == 0
    };
    *headroom = (struct headroom){ .copies = 1, .copy_size = copy_size_of(first->trace, items) };
    headroom->unbounded = headroom->copy_size > 0;
    decoder_init(&measuring.decoder, &first->trace->catalog, setup->err);
    choose_times(&measuring);
    list_autoscaled(&measuring, true);
    list_autoscaled(&measuring, false);

    /* Where an autoscaler adds nodes, the count would show only its limits. */
    int64_t usual = headroom->copy_size ? MAX(1, USUAL_FITTED_PODS / headroom->copy_size) : 0;
    int64_t further = copies != 1 || first->run->scales_nodes ? 0 : usual;
    int status = 0;
    if (further || headroom->autoscaled.len)
        status = try_growth(&measuring, &headroom->replays[0], true, further);
    if (status == 0 && copies > 1 && usual)
        status =
            search_copies(&measuring, first->run->scales_nodes ? MIN(usual, copies - 1) : usual, copies - 1);
    decoder_release(&measuring.decoder);
    return status;
}

void headroom_release(struct headroom *headroom)
{
    EACH (each, headroom->autoscaled)
        obstacle_destroy(each->obstacle);
    vec_release(headroom->autoscaled);
    items_release(&headroom->next_copy);
    for (size_t i = 0; i < ARRAY_LEN(headroom->replays); i++)
        change_replay_release(&headroom->replays[i]);
}
