#include "analysis/fit/fit.h"

#include "analysis/fit/caveats.h"
#include "analysis/fit/outcomes.h"
#include "analysis/fit/starting_point.h"

/* A wait that is worth explaining. */
#define LONG_WAIT MINUTE

/* A day of a CronJob's runs shows their overlap only if they are much shorter.  Return the time that is
 * needed instead, or NEVER. */
static usec longer_end_of_cron_jobs(const struct trace *trace, const fit_items *items)
{
    usec needed = 0;
    EACH (item, *items) {
        usec length = item->type == ITEM_CRON_JOB && item->step ? cron_run_length(trace, item) : NEVER;
        if (length != NEVER && length > 12 * HOUR)
            needed =
                MAX(needed, trace->demand.workloads.at[item->workloads.at[0]].submitted + 2 * length + 1);
    }
    return needed ? MAX(needed, trace->end + 1) : NEVER;
}

static int replay_change(struct fit_result *fit, const struct replay_setup *setup,
                         const struct starting_point *start)
{
    if (change_replay_build(&fit->replay, setup, start->source, &start->writes, end_of_cron_jobs(start)))
        return -1;
    fit->items = items_of_change(&fit->replay);
    usec until = longer_end_of_cron_jobs(fit->replay.trace, &fit->items);
    if (until != NEVER) {
        items_release(&fit->items);
        change_replay_release(&fit->replay);
        if (change_replay_build(&fit->replay, setup, start->source, &start->writes, until))
            return -1;
        fit->items = items_of_change(&fit->replay);
    }
    return change_replay_run(&fit->replay, setup, NEVER);
}

static const char *only_namespace(const struct trace *trace)
{
    sym only = 0;
    EACH (write, trace->writes) {
        if (write->kind != KIND_POD || write->source != SOURCE_SNAPSHOT)
            continue;
        if (only && write->namespace != only)
            return NULL;
        only = write->namespace;
    }
    return only ? catalog_text(&trace->catalog, only) : NULL;
}

static void count_cluster(struct fit_result *fit, usec time)
{
    const struct trace *trace = fit->replay.trace;
    struct map nodes = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE && !write_is_applied(version->write))
            map_set(&nodes, version->object->id, !version->gone);
    fit->nodes = nodes.count;
    fit->only_namespace = only_namespace(trace);
    map_release(&nodes);
    EACH (pod, trace->history.pods) {
        bool is_live = pod->source == SOURCE_SNAPSHOT && time == 0 && MIN(pod->deleted, pod->ended) == NEVER;
        fit->pods += is_live;
        fit->pending += is_live && pod->node == NONE;
    }
    EACH (pod, fit->replay.run->pods) {
        bool is_live = time > 0 && pod->created < time && MIN(pod->stopping, pod->ended) >= time;
        fit->pods += is_live;
        fit->pending += is_live && pod->scheduled >= time;
    }
}

/* Return whether every item completes. */
static bool sum_up_items(struct fit_result *fit, usec time)
{
    struct obstacle_finder finder = { .replay = &fit->replay, .examines_nodes = true };
    struct obstacle_finder brief = { .replay = &fit->replay };
    bool complete = true;
    EACH (item, fit->items) {
        if (item_fails(item) || item->longest_wait >= LONG_WAIT)
            item->obstacle = obstacle_at(item_fails(item) ? &finder : &brief, &item->run_pods, &item->gangs,
                                         item->stuck_at);
        complete &= !item_fails(item);
        fit->wanted += item->pods;
        fit->placed += item->placed;
        fit->replaced += item->replaced;
        if (item->type != ITEM_CRON_JOB && item->took)
            fit->took = MAX(fit->took, item->from + item->took - time);
    }
    obstacle_finder_release(&finder);
    return complete;
}

/* Nodes that the cluster would have got without the change do not count. */
static int find_added_nodes(struct fit_result *fit, const struct replay_setup *setup,
                            const struct starting_point *start)
{
    count_added_nodes(&fit->added_nodes, fit->replay.run, &fit->items, start->time, 1);
    if (fit->added_nodes.len == 0 || fit->pending == 0)
        return 0;

    struct change_replay unchanged = { 0 };
    int status = starting_point_replay(start, setup, start->time + 1, &unchanged);
    if (status == 0)
        count_added_nodes(&fit->added_nodes, unchanged.run, &(fit_items){ 0 }, start->time, -1);
    change_replay_release(&unchanged);
    return status;
}

static void gather_notes(struct fit_result *fit, const struct fit_request *request)
{
    const struct run *copied = fit->headroom.replays[1].run;
    notes_merge(&fit->notes, &fit->replay.trace->reading_notes);
    notes_merge(&fit->notes, &fit->replay.trace->history_notes);
    notes_merge(&fit->notes, &fit->replay.run->notes);
    note_caveats(&fit->notes, &fit->replay, &fit->items);
    if (copied && !notes_have_omission(&fit->notes))
        EACH (note, copied->notes)
            if (note->id == NOTE_UNMODELLED_FIELD)
                notes_copy(&fit->notes, note);
    ignore_omissions(&fit->notes, request->ignored, (word_list){ 0 });
}

static int answer(struct fit_result *fit, const struct fit_request *request,
                  const struct starting_point *start)
{
    const struct replay_setup *setup = &request->setup;
    items_judge(&fit->items, &fit->replay);
    count_cluster(fit, start->time);
    bool holds = sum_up_items(fit, start->time);
    if (fit->replay.run->failed) /* a plugin or an extender was asked about an obstacle */
        return error_set(setup->err, "%s", fit->replay.run->failure.message);
    fit->victims = victims_of_change(&fit->replay, &fit->items);
    EACH (victim, fit->victims)
        holds &= victim->is_preempted || victim->away != NEVER;
    if (find_added_nodes(fit, setup, start) ||
        (holds && headroom_measure(&fit->headroom, setup, &fit->replay, &fit->items, request->copies)))
        return -1;
    bool has_too_few = fit->headroom.copy_size && fit->headroom.copies < request->copies;
    notes_add(&fit->notes, NOTE_INCOMPLETE_INPUT, has_too_few && fit->headroom.unbounded, "",
              "counts of copies stopped short, at a million pods or at a job whose pods wait for one another "
              "to finish; ask for fewer copies");
    gather_notes(fit, request);
    holds &= !has_too_few || fit->headroom.unbounded;
    fit->answer = answer_of(holds, notes_have_omission(&fit->notes));
    return 0;
}

int fit_manifests(const struct fit_request *request, struct fit_result *fit)
{
    struct starting_point start;
    *fit = (struct fit_result){ .copies_wanted = request->copies };
    int status = starting_point_find(&start, &request->setup, request->input, request->at) ||
                         replay_change(fit, &request->setup, &start) || answer(fit, request, &start)
                     ? -1
                     : 0;
    starting_point_release(&start);
    return status;
}

void fit_release(struct fit_result *fit)
{
    headroom_release(&fit->headroom);
    items_release(&fit->items);
    vec_release(fit->victims);
    vec_release(fit->added_nodes);
    notes_release(&fit->notes);
    change_replay_release(&fit->replay);
}
