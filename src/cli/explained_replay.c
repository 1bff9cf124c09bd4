#include "cli/explained_replay.h"

#include <stdio.h>

#include "base/parallel.h"
#include "cli/progress_bar.h"
#include "report/render/format.h"
#include "results/db/rows.h"
#include "results/store.h"

/* --from must not cut the input, as pods that arrived earlier may wait in the span.  --until tells the loader
 * only for how long to list the Jobs of CronJobs. */
static int load_whole_trace(struct loaded_inputs *loaded, const struct explain_question *question,
                            struct invocation *call)
{
    arguments *from = &call->given[flag_values(call, "from") - call->given];
    arguments *until = &call->given[flag_values(call, "until") - call->given];
    usec length = question->until;
    if (question->to.form == TIME_AFTER_START)
        length = question->to.value;
    else if (question->to.form == TIME_LENGTH && !typed_time_is_real(question->from))
        length = question->from.value + question->to.value;
    struct brief text;
    snprintf(text.text, sizeof text.text, "%lldus", (long long)MAX(0, MIN(length, LONGEST)));
    from->len = until->len = call->operands.len = 0;
    if (length != NEVER)
        vec_push(*until, text.text);
    EACH (file, question->files)
        vec_push(call->operands, *file);
    int status = loaded_inputs_load_trace(loaded, call);
    until->len = 0;
    return status;
}

static bool changes_history(const struct trace *trace, const struct invocation *call)
{
    EACH (write, trace->writes)
        if (write->source == SOURCE_MANIFEST &&
            (write->kind == KIND_POD || kind_has(write->kind, KIND_IS_WORKLOAD)))
            return true;
    return trace->demand.what_ifs.len || flag_given(call, "reschedule") || flag_given(call, "seed");
}

/* A setting of the control plane means nothing to a recording, but the release does. */
static bool sets_simulation(const struct invocation *call)
{
    const arguments *settings = flag_values(call, "set");
    EACH (setting, *settings)
        if (!starts_with(*setting, "kubernetes.version="))
            return true;
    return false;
}

static const char *fitting_policy(const struct trace *trace, const struct explain_question *question,
                                  const struct invocation *call)
{
    bool asks_history = trace_records_pods(trace) && !changes_history(trace, call) && !sets_simulation(call);
    if (!trace->starts_at_snapshot)
        return asks_history && trace->origin ? "recorded" : "default";
    bool looks_back = typed_time_is_real(question->from) || typed_time_is_real(question->to) ||
                      trace_node_count(trace) == 0;
    return asks_history && looks_back ? "recorded" : "default";
}

static int load(struct explained_replay *replay, const struct explain_question *question,
                struct invocation *call)
{
    struct loaded_inputs *loaded = &replay->loaded;
    if (check_one_policy(call) || load_whole_trace(loaded, question, call))
        return -1;
    loaded->policy_name = flag_text(call, "policy", fitting_policy(loaded->trace, question, call));
    loaded->policy = loaded_inputs_policy(loaded, call, loaded->policy_name, flag_values(call, "set"));
    if (loaded->policy && loaded->policy->recorded && loaded->trace->starts_at_snapshot) {
        policy_destroy(loaded->policy);
        loaded->policy = NULL;
        if (loaded_inputs_look_back(loaded, call) == 0)
            loaded->policy =
                loaded_inputs_policy(loaded, call, loaded->policy_name, flag_values(call, "set"));
    }
    if (!loaded->policy)
        return -1;
    if (loaded->trace->starts_at_snapshot && !flag_given(call, "policy") &&
        loaded_inputs_join_batch_systems(loaded, call, &replay->policy_name))
        return -1;
    plugins_warn_of_unused(&loaded->policy, 1);
    loaded->policy->keeps_wait_periods = explain_question_has_span(question);
    return 0;
}

/* A simulation stops when nothing more happens, but its pods go on waiting.  Return when a span ends that
 * such a run stops short of, or NEVER.  A log's end is final, as later arrivals are unknown. */
static usec later_end(const struct run *run, const struct explain_question *question)
{
    struct run_clock clock = { run->trace->origin, run->end, question->zone };
    struct time_span span;
    struct error reported_later;
    bool is_open = !run->recorded && (run->trace->starts_at_snapshot || !run->trace->origin) &&
                   question->from.form != TIME_OF_DAY && question->from.form != TIME_BEFORE_END;
    if (!is_open || !explain_question_has_span(question) ||
        time_span_resolve(question->from, question->to, clock, &span, &reported_later))
        return NEVER;
    return span.asked_to > MAX(run->end, span.asked_from) && span.asked_to <= LONGEST ? span.asked_to : NEVER;
}

static int run_policy(struct explained_replay *replay, const struct explain_question *question,
                      struct invocation *call)
{
    const struct loaded_inputs *loaded = &replay->loaded;
    int64_t seed = 1;
    if (flag_integer(call, "seed", 0, INT64_MAX, &seed))
        return -1;
    struct replay_options options = { .seed = (uint64_t)seed,
                                      .until = question->until,
                                      .reference = flag_given(call, "reference"),
                                      .reschedule = flag_given(call, "reschedule"),
                                      .has_spare_processor = parallel_processors() > 1,
                                      .progress = call->progress };
    replay->run = policy_run(loaded->policy, loaded->trace, &options, &call->err);
    options.until = replay->run ? later_end(replay->run, question) : NEVER;
    if (options.until != NEVER) {
        run_destroy(replay->run);
        replay->run = policy_run(loaded->policy, loaded->trace, &options, &call->err);
    }
    return replay->run ? 0 : error_place(&call->err, "%s", loaded->inputs);
}

/* Return how many pods the snapshot shows Pending. */
static int64_t store_snapshot_pods(struct database *database, const struct trace *trace)
{
    int64_t count = 0;
    database_run(database, "CREATE TEMP TABLE snapshot_pods (run_id, namespace, name, created_s)");
    struct rows rows = rows_open(database, "snapshot_pods", 0);
    EACH (pod, trace->history.pods) {
        if (pod->source != SOURCE_SNAPSHOT || !pod->first || pod->bound != NEVER || pod->ended != NEVER)
            continue;
        rows_add(&rows, text_cell(catalog_text(&trace->catalog, pod->namespace)),
                 text_cell(catalog_text(&trace->catalog, pod->name)),
                 time_cell(trace_time(trace, pod->first, pod->first->created)));
        count++;
    }
    rows_close(&rows);
    return count;
}

static void describe(struct explained_replay *replay, struct database *database, bool was_chosen)
{
    const struct trace *trace = replay->loaded.trace;
    struct text *out = &replay->description;
    text_format(out, "%s", replay->loaded.policy_name);
    replay->starts_at_snapshot = trace->starts_at_snapshot && !replay->run->recorded;
    if (replay->starts_at_snapshot)
        text_format(out, ", simulated from the snapshot of %s, which shows %s Pending",
                    timestamp_text(trace->origin).text,
                    counted_text((double)store_snapshot_pods(database, trace), "pod").text);
    else if (replay->run->recorded && trace->snapshot && !trace->log_events)
        text_format(out, ": the times that the snapshot of %s states for the pods that still existed",
                    timestamp_text(trace->origin + trace->snapshot).text);
    else
        text_format(out, replay->run->recorded ? ": what really happened" : ", simulated");
    text_format(out, "%s", was_chosen ? "" : "; -p chooses another policy");
}

int64_t explained_replay_make(struct explained_replay *replay, const struct explain_question *question,
                              struct invocation *call, struct database *database)
{
    const struct loaded_inputs *loaded = &replay->loaded;
    if (load(replay, question, call) || run_policy(replay, question, call) ||
        database_open(database, NULL, ACCESS_WRITE, &call->err))
        return 0;
    database->path = loaded->inputs;
    struct metrics metrics = metrics_on_threads(replay->run, parallel_processors());
    struct run_heading heading = { loaded->policy_name, loaded->policy_name, loaded->policy->resolved,
                                   loaded->inputs, NULL };
    int64_t run_id = results_store(database, replay->run, &metrics, &heading, false, &call->progress);
    metrics_release(&metrics);
    progress_bar_clear(&call->progress);
    describe(replay, database, flag_given(call, "policy"));
    return run_id;
}

void explained_replay_release(struct explained_replay *replay)
{
    run_destroy(replay->run);
    loaded_inputs_release(&replay->loaded);
    text_release(&replay->policy_name);
    text_release(&replay->description);
}
