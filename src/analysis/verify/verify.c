/* verify.c - the three parts of a verification: checking decisions, finding avoidable waits, and comparing
 * replays with the recording */
#include "analysis/verify/verify.h"

#include "analysis/verify/verifier.h"

static void describe_labels(const struct catalog *catalog, const struct labels *before,
                            const struct labels *after, struct text *out)
{
    const char *separator = "";
    EACH (label, *after) {
        sym old = labels_get(before, label->key);
        if (old == label->value)
            continue;
        text_format(out, "%s%s=%s", separator, catalog_text(catalog, label->key),
                    catalog_text(catalog, label->value));
        if (old != NONE)
            text_format(out, " (was %s)", catalog_text(catalog, old));
        separator = ", ";
    }
    EACH (label, *before) {
        if (labels_get(after, label->key) == NONE) {
            text_format(out, "%swithout %s", separator, catalog_text(catalog, label->key));
            separator = ", ";
        }
    }
}

static void describe_node_change(const struct catalog *catalog, const struct object *before,
                                 const struct object *after, struct text *out)
{
    text_format(out, "%s ", catalog_text(catalog, after->name));
    if (!before) {
        text_format(out, "joined");
    } else if (before->node->unschedulable && !after->node->unschedulable) {
        text_format(out, "was uncordoned");
    } else if (before->labels != after->labels) {
        text_format(out, "was relabelled ");
        describe_labels(catalog, before->labels, after->labels, out);
    } else {
        text_format(out, node_taints_equal(before, after) ? "changed in size" : "had its taints changed");
    }
}

static char *describe_opening(const struct trace *trace, const struct avoidable_wait *wait)
{
    const struct catalog *catalog = &trace->catalog;
    const struct change *change = &wait->opening;
    struct text out = { 0 };
    if (change->type == CHANGE_PUT && change->object->kind == KIND_NODE) {
        describe_node_change(catalog, wait->node_before, change->object, &out);
    } else if (change->type == CHANGE_POD_GONE) {
        const struct recorded_pod *left = &trace->history.pods.at[change->id];
        text_format(&out, "%s left room on %s", catalog_full_name(catalog, left->namespace, left->name).text,
                    catalog_node_name(catalog, wait->node));
    } else {
        text_format(&out, "%s had room", catalog_node_name(catalog, wait->node));
    }
    return out.at;
}

static int by_scheduler(const void *left, const void *right, void *context)
{
    const struct trace *trace = context;
    const struct avoidable *a = left;
    const struct avoidable *b = right;
    int order = strcmp(catalog_text(&trace->catalog, trace->history.pods.at[a->pod].shape->spec->scheduler),
                       catalog_text(&trace->catalog, trace->history.pods.at[b->pod].shape->spec->scheduler));
    order = order ? order : COMPARE(a->from, b->from);
    return order ? order : COMPARE(a->pod, b->pod);
}

static struct run *find_avoidable(const struct policy *policy, struct verification *out)
{
    avoidable_waits waits = { 0 };
    struct run *run = recorded_run(policy, out->trace, NEVER, &waits);
    out->settings = run->settings;
    EACH (wait, waits)
        vec_push(out->avoidable, (struct avoidable){ wait->pod, wait->duration, wait->from,
                                                     describe_opening(out->trace, wait) });
    vec_sort_with(out->avoidable, by_scheduler, out->trace);
    vec_release(waits);
    return run;
}

static double metric_or_zero(const struct metrics *metrics, const char *name)
{
    const struct metric *metric = metrics_find(metrics, name);
    return metric ? metric->value : 0;
}

static int replay_freely(const struct policy *policy, const struct metrics *history,
                         const struct verify_options *options, struct verification *out, struct error *err)
{
    static const char *const compared[] = { "pending.mean", "pending.p90", "makespan", "wait.mean" };
    /* wait.mean differs from pending.mean only if admission delayed jobs, so it is compared only then. */
    bool held = metric_or_zero(history, "wait.mean") != metric_or_zero(history, "pending.mean");
    struct policy simulated = *policy;
    simulated.recorded = false;
    out->seeds = out->trace->demand.steps.len && out->trace->history.bindings ? options->seeds : 0;
    for (size_t i = 0; out->seeds && i < ARRAY_LEN(compared) - !held; i++)
        vec_push(out->comparisons,
                 (struct prediction_error){ compared[i], metric_or_zero(history, compared[i]), 0 });
    /* A replay would continue the work that the log leaves unfinished, so the replay is stopped at the end of
     * the log. */
    bool cut_short =
        metric_or_zero(history, "jobs.unfinished") > 0 || metric_or_zero(history, "outcome.succeeded") == 0;
    for (int64_t seed = 1; seed <= out->seeds; seed++) {
        struct replay_options replay = { .seed = (uint64_t)seed,
                                         .until = cut_short ? out->trace->end : NEVER };
        struct run *run = policy_run(&simulated, out->trace, &replay, err);
        if (!run)
            return -1;
        struct metrics metrics = metrics_of(run);
        EACH (comparison, out->comparisons)
            comparison->modelled += metric_or_zero(&metrics, comparison->metric) / (double)out->seeds;
        metrics_release(&metrics);
        run_destroy(run);
        progress_report(&options->progress, "replaying", (double)seed / (double)out->seeds);
    }
    return 0;
}

int verify(const struct policy *policy, const struct trace *trace, const struct verify_options *options,
           struct verification *out, struct error *err)
{
    *out = (struct verification){ .trace = trace };
    if (trace->demand.tasks.len == 0 || !trace_records_pods(trace))
        return error_set(err, "the input records no pods; collect an audit log with pods, pods/binding and "
                              "pods/status at level RequestResponse");
    if (trace_node_count(trace) == 0)
        return error_set(
            err, "the input has no nodes; add the output of `kubectl get nodes -o yaml` as another input");
    notes_merge(&out->notes, &trace->reading_notes);
    notes_merge(&out->notes, &trace->history_notes);
    notes_merge(&out->notes, &trace->demand_notes);
    notes_merge(&out->notes, &policy->notes);
    struct run *run = find_avoidable(policy, out);
    struct metrics history = metrics_of(run);
    verify_decisions(policy, run, options, out);
    verify_launches(policy, out);
    verify_admissions(policy, trace, &out->kueue, &out->notes);
    notes_merge(&out->notes, &run->notes);
    int status = run->failed ? error_set(err, "%s", run->failure.message)
                             : replay_freely(policy, &history, options, out, err);
    run_destroy(run);
    metrics_release(&history);
    return status;
}
