#include "report/lesson/frame_text.h"

#include "report/lesson/cluster_facts.h"
#include "report/text/explanation.h"

enum { MOST_NAMED = 4 };

/* clang-format off */
static const char *const meanings[CAUSES] = {
    [CAUSE_SHORTAGE]      = "the nodes together have too little free for it and the pods ahead of it",
    [CAUSE_FRAGMENTATION] = "the nodes have enough free in total, but no single node does",
    [CAUSE_CONSTRAINT]    = "this rule rejects the nodes that the pod could otherwise use",
    [CAUSE_VICTIMS]       = "pods of lower priority are being evicted to make room",
    [CAUSE_GATED]         = "the pod has a scheduling gate, so the scheduler does not try it yet",
    [CAUSE_GANG]          = "there is room for the pod, but for too few of the others in its gang",
    [CAUSE_QUOTA]         = "the pod's queue has used up its quota",
    [CAUSE_SESSION]       = "the scheduler works in periodic sessions, and the next has not begun",
    [CAUSE_RESERVED]      = "the free capacity is reserved for an earlier job",
    [CAUSE_NO_SCHEDULER]  = "no scheduler of the policy has the pod's schedulerName",
    [CAUSE_STALE_CACHE]   = "a node could take the pod, but the scheduler's cache does not show that",
    [CAUSE_OUTAGE]        = "the scheduler is down",
    [CAUSE_UNOBSERVED]    = "the trace does not show why",
    [CAUSE_OVERSIZED]     = "the pod is larger than any node that it may use",
    [CAUSE_QUEUE_HEAD]    = "an earlier job has not started",
    [CAUSE_ENQUEUED]      = "a job that is enqueued but cannot start keeps it out",
    [CAUSE_ADMISSION]     = "the job has not been admitted yet",
};
/* clang-format on */

void narration_open(struct narration *narration, struct lesson_run *lesson_run,
                    struct permissions permissions)
{
    *narration = (struct narration){ .lesson_run = lesson_run, .frames = frames_of(lesson_run->run) };
    stored_cluster_load(&narration->stored_cluster, &lesson_run->database, lesson_run->run_id, permissions);
}

void narration_close(struct narration *narration)
{
    frames_release(&narration->frames);
    stored_cluster_release(&narration->stored_cluster);
}

struct brief frame_time_text(usec time)
{
    struct brief brief;
    snprintf(brief.text, sizeof brief.text, "%.12g s",
             seconds(round_down(time + FRAME_RESOLUTION / 2, FRAME_RESOLUTION)));
    return brief;
}

struct phrase frame_instant_text(const struct frames *frames, usec time)
{
    struct phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s%s", frame_time_text(time).text,
             real_time_text(frames->run->trace->origin, time).text);
    return phrase;
}

static const char *subject_name(const struct frames *frames, const struct frame_event *frame_event)
{
    const struct trace *trace = frames->run->trace;
    if (is_node_event(frame_event->kind))
        return catalog_node_name(frames->run->catalog, frame_event->subject);
    if (frame_event->kind == FRAME_JOB_WAITS)
        return catalog_text(&trace->catalog, trace->demand.gangs.at[frame_event->subject].name);
    return frames_pod_name(frames, frame_event->subject);
}

static void name_subjects(const struct frames *frames, frame step, struct text *out)
{
    size_t named = step.len > MOST_NAMED + 1 ? MOST_NAMED : step.len;
    for (size_t i = 0; i < named; i++)
        text_format(out, "%s%s", i == 0 ? "" : (i + 1 == step.len ? " and " : ", "),
                    subject_name(frames, &step.at[i]));
    if (named < step.len)
        text_format(out, " and %zu more", step.len - named);
}

static void describe_pod_event(const struct frames *frames, frame step, struct text *out)
{
    const struct run_pod *pod = &frames->run->pods.at[step.at->subject];
    const char *is = step.len > 1 ? "are" : "is";
    const char *ending = step.len > 1 ? "" : "s";
    if (step.at->kind == FRAME_POD_ARRIVES && step.len == 1 && pod->replaces != NONE)
        text_format(out, " is created to replace %s", frames_pod_name(frames, pod->replaces));
    else if (step.at->kind == FRAME_POD_ARRIVES)
        text_format(out, " arrive%s", ending);
    else if (step.at->kind == FRAME_POD_ALREADY_RUNNING)
        text_format(out, " %s on a node already", is);
    else if (step.at->kind == FRAME_POD_BOUND && pod->node == NONE)
        text_format(out, " is placed");
    else if (step.at->kind == FRAME_POD_BOUND)
        text_format(out, " goes to %s", catalog_node_name(frames->run->catalog, pod->node));
    else if (step.at->kind == FRAME_EVICTION_REFUSED)
        text_format(out, " cannot be evicted");
    else if (step.at->kind == FRAME_POD_EVICTED && pod->evictor != NONE)
        text_format(out, " %s evicted to make room for %s", is, frames_pod_name(frames, pod->evictor));
    else if (step.at->kind == FRAME_POD_EVICTED)
        text_format(out, " %s evicted", is);
    else if (pod->outcome == OUTCOME_SUCCEEDED)
        text_format(out, step.len > 1 ? " finish" : " finishes");
    else if (pod->outcome == OUTCOME_FAILED)
        text_format(out, " fail%s", ending);
    else
        text_format(out, " %s %s", is, pod->outcome == OUTCOME_DELETED ? "deleted" : "gone");
}

void frame_headline(const struct frames *frames, frame step, struct text *out)
{
    enum frame_event_kind kind = step.at->kind;
    text_format(out, "%s", step.at->partly ? "the rest of " : "");
    name_subjects(frames, step, out);
    if (is_node_event(kind))
        text_format(out, " %s%s",
                    kind == FRAME_NODE_JOINS ? "join" : (kind == FRAME_NODE_LEAVES ? "leave" : "change"),
                    step.len > 1 ? "" : "s");
    else if (is_wait_event(kind))
        text_format(out, " must wait");
    else
        describe_pod_event(frames, step, out);
}

/* A plugin that scores every node 0 is left out of the table. */
static void drop_idle_scorers(struct node_diagnosis *node_diagnosis)
{
    for (size_t plugin = node_diagnosis->scorers.len; plugin-- > 0 && node_diagnosis->scorers.len > 1;) {
        bool is_idle = true;
        EACH (finding, node_diagnosis->nodes)
            is_idle &= finding->scores[plugin] == 0;
        if (!is_idle)
            continue;
        vec_remove(node_diagnosis->scorers, plugin);
        EACH (finding, node_diagnosis->nodes)
            memmove(finding->scores + plugin, finding->scores + plugin + 1,
                    (node_diagnosis->scorers.len - plugin) * sizeof *finding->scores);
    }
}

static void print_nodes(FILE *out, struct table *nodes, struct narration *narration,
                        const struct node_diagnosis_request *request)
{
    struct node_diagnosis node_diagnosis;
    bool is_binding = *request->winner;
    if (diagnose_nodes(&narration->stored_cluster, request, &node_diagnosis) &&
        (is_binding || !node_diagnosis.passing)) {
        if (*request->detail)
            print_labelled(out, "", "%s", text_string(&node_diagnosis.amounts));
        drop_idle_scorers(&node_diagnosis);
        const char *chosen = is_binding ? request->winner : NULL;
        if (nodes)
            tabulate_node_diagnosis(out, nodes, &node_diagnosis, chosen);
        else
            print_node_diagnosis(&(struct explanation){ .out = out, .all_nodes = true }, &node_diagnosis,
                                 chosen);
    }
    node_diagnosis_release(&node_diagnosis);
}

static void add_wait(struct text *line, usec duration, struct reason reason)
{
    if (duration >= FRAME_RESOLUTION)
        text_format(line, "%s%s %s%s%s", line->len ? ", " : "", frame_time_text(duration).text,
                    cause_name(reason.cause), reason.detail ? ": " : "", reason.detail ? reason.detail : "");
}

static void print_devices(FILE *out, struct lesson_run *lesson_run, uint32_t pod)
{
    struct text devices = { 0 };
    sqlite3_stmt *query = database_query(
        &lesson_run->database, "SELECT device FROM devices WHERE run_id = ?1 AND pod_id = ?2 ORDER BY device",
        lesson_run->run_id);
    sqlite3_bind_int64(query, 2, pod);
    while (database_step(&lesson_run->database, query))
        text_format(&devices, "%s%s", devices.len ? ", " : "", column_text(query, 0));
    print_labelled(out, "Devices", "%s", text_string(&devices));
    text_release(&devices);
}

static void print_binding(FILE *out, struct table *nodes, struct narration *narration, uint32_t id)
{
    const struct run *run = narration->frames.run;
    const struct catalog *catalog = run->catalog;
    const struct run_pod *pod = &run->pods.at[id];
    struct text waits = { 0 };
    for (uint32_t index = pod->first_wait; index != NONE; index = run->waits.at[index].next)
        add_wait(&waits, run->waits.at[index].duration, run->waits.at[index].reason);
    for (enum cause cause = 0; cause < QUEUE_CAUSES; cause++)
        add_wait(&waits, pod->waits[cause], because(cause));
    print_labelled(out, "Waited", "%s", text_string(&waits));
    text_release(&waits);
    print_devices(out, narration->lesson_run, id);
    if (pod->choice.decided == NEVER)
        return;
    if (pod->scheduled - pod->choice.decided >= FRAME_RESOLUTION)
        print_labelled(out, "Chosen", "the node was chosen at %s, but the pod is bound only now",
                       frame_instant_text(&narration->frames, pod->choice.decided).text);
    const char *runner_up =
        pod->choice.runner_up == NONE ? "" : catalog_node_name(catalog, pod->choice.runner_up);
    print_nodes(out, nodes, narration,
                &(struct node_diagnosis_request){ id, pod->choice.decided, pod->choice.scan_start,
                                                  catalog_node_name(catalog, pod->node), runner_up, "",
                                                  NULL });
}

static bool shows_on_nodes(enum cause cause)
{
    return cause == CAUSE_SHORTAGE || cause == CAUSE_FRAGMENTATION || cause == CAUSE_CONSTRAINT ||
           cause == CAUSE_VICTIMS || cause == CAUSE_OVERSIZED;
}

static void print_wait(FILE *out, struct table *nodes, struct narration *narration,
                       const struct frame_event *wait)
{
    enum cause cause = wait->reason.cause;
    const char *detail = wait->reason.detail ? wait->reason.detail : "";
    bool has_message = wait->gang_wait && wait->gang_wait->cause_length;
    const char *words = has_message ? wait->gang_wait->message : meanings[cause] ? meanings[cause] : "";
    size_t length = has_message ? wait->gang_wait->cause_length : strlen(words);
    print_labelled(out, "Because of", "%s%s%s%s%s%.*s", cause_name(cause), *detail ? " (" : "", detail,
                   *detail ? ")" : "", length ? ": " : "", (int)length, words);
    if (wait->kind == FRAME_POD_WAITS && shows_on_nodes(cause))
        print_nodes(out, nodes, narration,
                    &(struct node_diagnosis_request){ wait->subject, wait->time, 0, "", "", detail,
                                                      cause_name(cause) });
}

static void print_eviction(FILE *out, const struct run *run, const struct run_pod *pod)
{
    if (pod->evictor != NONE && pod->shape && run->pods.at[pod->evictor].shape)
        print_labelled(out, "Because of", "%s: its priority is %d, and the other pod's is %d",
                       run_eviction_cause(pod), pod->shape->priority,
                       run->pods.at[pod->evictor].shape->priority);
    else
        print_labelled(out, "Because of", "%s", run_eviction_cause(pod));
}

static void print_launches(FILE *out, const struct run *run, frame step)
{
    EACH (event, step)
        EACH (launch, run->launches)
            if (launch->node == event->subject)
                print_labelled(out, "Asked for", "at %s, by the autoscaler%s%s",
                               frame_time_text(launch->time).text, launch->why ? ": " : "",
                               launch->why ? launch->why : "");
}

void print_frame_reasons(FILE *out, struct table *nodes, struct narration *narration, frame step)
{
    const struct run *run = narration->frames.run;
    if (step.at->kind == FRAME_POD_BOUND)
        print_binding(out, nodes, narration, step.at->subject);
    if (is_wait_event(step.at->kind))
        print_wait(out, nodes, narration, step.at);
    if (step.at->kind == FRAME_POD_EVICTED)
        print_eviction(out, run, &run->pods.at[step.at->subject]);
    if (step.at->kind == FRAME_EVICTION_REFUSED)
        print_labelled(out, "Because of", "%s; the eviction's cause is %s", step.at->refusal->reason,
                       step.at->refusal->cause);
    if (step.at->kind == FRAME_NODE_JOINS)
        print_launches(out, run, step);
    for (size_t i = 0; step.at->kind == FRAME_NODE_CHANGES && i < step.len; i++) {
        struct text node = { 0 };
        describe_node(run->catalog, step.at[i].node, &node);
        print_labelled(out, i ? "" : "Now", "%s", text_string(&node));
        text_release(&node);
    }
}

void pod_result_text(const struct frames *frames, uint32_t id, struct text *out)
{
    const struct run *run = frames->run;
    const struct run_pod *pod = &run->pods.at[id];
    usec waited = run_wait_end(run, pod) - pod->created;
    if (pod->node == NONE)
        text_format(out, pod->scheduled == NEVER ? "never placed" : "placed");
    else
        text_format(out, "%s", catalog_node_name(run->catalog, pod->node));
    if (pod->node != NONE && waited >= FRAME_RESOLUTION && !pod->already_on_node)
        text_format(out, " after %s", frame_time_text(waited).text);
    if (pod->ended != NEVER && pod->outcome != OUTCOME_SUCCEEDED)
        text_format(out, ", %s at %s", outcome_name(pod->outcome), frame_time_text(pod->ended).text);
    else if (pod->ended == NEVER && pod->stopping != NEVER)
        text_format(out, ", %s at %s", outcome_name(pod->outcome), frame_time_text(pod->stopping).text);
}
