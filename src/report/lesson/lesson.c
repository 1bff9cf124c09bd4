#include "report/lesson/lesson.h"

#include "report/lesson/arrivals.h"
#include "report/lesson/cluster_facts.h"
#include "report/render/capture.h"
#include "report/render/escape.h"
#include "report/render/format.h"
#include "report/text/assumptions.h"
#include "report/text/inspection.h"

const char *lesson_title(const struct lesson *lesson)
{
    return *lesson->title ? lesson->title : lesson->inputs.at[0];
}

void lesson_conditions(const struct lesson_view *view, struct text *out)
{
    const struct run *run = view->narration->frames.run;
    struct brief room;
    bool has_settings = false;
    text_format(out, "%s", view->narration->lesson_run->policy_name);
    for (size_t i = 0; i < view->lesson->settings.len + view->variation->overrides.len; i++) {
        text_list own = view->lesson->settings;
        const char *setting = i < own.len ? own.at[i] : view->variation->overrides.at[i - own.len];
        bool overridden = false;
        EACH (override, view->variation->overrides)
            overridden |= i < own.len && !strncmp(*override, setting, strcspn(setting, "=") + 1);
        if (!overridden)
            text_format(out, "%s%s", has_settings ? ", " : " with ", setting);
        has_settings |= !overridden;
    }
    if (view->variation->realistic)
        text_format(out, "; timing and tie-breaking are as in a replay, with scheduler.cycle=%s",
                    setting_text(&run->settings, SET_CYCLE, &room));
    else if (!run->recorded)
        text_format(out, "; %sdecisions take no time, and ties are broken by name",
                    has_settings ? "otherwise " : "");
}

void print_lesson_heading(const struct lesson_view *view)
{
    const struct lesson *lesson = view->lesson;
    struct text conditions = { 0 };
    char label[32] = "Lesson";
    if (lesson->number)
        snprintf(label, sizeof label, "Lesson %d", lesson->number);
    bool is_edited = lesson->folder && !lesson->number;
    print_labelled(view->terminal.out, lesson->folder ? label : "Scenario", "%s%s%s", lesson_title(lesson),
                   is_edited ? ", from " : "", is_edited ? lesson->folder : "");
    lesson_conditions(view, &conditions);
    print_labelled(view->terminal.out, "Policy", "%s", text_string(&conditions));
    text_release(&conditions);
}

static void print_paragraph(FILE *out, const char *label, const char *text)
{
    fputs(*text ? "\n" : "", out);
    print_prose(out, label, text);
}

void print_lesson_opening(const struct lesson_view *view)
{
    FILE *out = view->terminal.out;
    const struct frames *frames = &view->narration->frames;
    EACH (paragraph, view->lesson->story)
        print_paragraph(out, "", *paragraph);
    cluster_facts facts = cluster_facts_of(frames);
    fputc('\n', out);
    EACH (fact, facts)
        print_labelled(out, fact == facts.at ? "Cluster" : "", "%s: %s", text_string(&fact->subject),
                       text_string(&fact->text));
    cluster_facts_release(&facts);
    struct node_diagram node_diagram = opening_node_diagram(frames);
    fputs("\nNodes\n", out);
    print_node_diagram(view->terminal, frames, &node_diagram);
    node_diagram_release(&node_diagram);
    arrival_list arrivals = arrivals_of(frames);
    fputs("\nTimeline\n", out);
    EACH (arrival, arrivals) {
        struct text label = { 0 };
        text_format(&label, "%10s", frame_time_text(arrival->time).text);
        print_labelled(out, text_string(&label), "%s", text_string(&arrival->text));
        text_release(&label);
    }
    arrivals_release(&arrivals);
    print_paragraph(out, "Question", view->lesson->question);
    print_paragraph(out, "Predict", view->lesson->predict);
}

void print_lesson_frame(const struct lesson_view *view, size_t index, struct node_diagram *node_diagram)
{
    FILE *out = view->terminal.out;
    const struct frames *frames = &view->narration->frames;
    frame step = frames->list.at[index];
    struct text headline = { 0 };
    char label[48];
    snprintf(label, sizeof label, "Step %zu/%zu", index + 1, frames->list.len);
    frame_headline(frames, step, &headline);
    fputc('\n', out);
    print_labelled(out, label, "At %s, %s.", frame_instant_text(frames, step.at->time).text,
                   text_string(&headline));
    text_release(&headline);
    node_diagram_advance(node_diagram, frames, step);
    if (!is_wait_event(step.at->kind))
        print_node_diagram(view->terminal, frames, node_diagram);
    print_frame_reasons(out, NULL, view->narration, step);
}

/* The step after which the most pods wait.  Ties go to the fullest cluster, and then to the earliest step.
 * States that last only an instant are passed over. */
static size_t busiest_step(const struct frames *frames)
{
    struct node_diagram node_diagram = node_diagram_make(frames);
    size_t busiest = 0;
    double most[2] = { -1, -1 };
    for (size_t i = 0; i < frames->list.len; i++) {
        node_diagram_advance(&node_diagram, frames, frames->list.at[i]);
        if (i + 1 < frames->list.len &&
            frames->list.at[i + 1].at->time - frames->list.at[i].at->time < FRAME_RESOLUTION)
            continue;
        double placed = 0;
        EACH (pod, node_diagram.placed)
            placed += (double)frames_need(frames, *pod);
        double waiting = (double)node_diagram.waiting.len;
        if (waiting > most[0] || (waiting == most[0] && placed > most[1])) {
            most[0] = waiting;
            most[1] = placed;
            busiest = i;
        }
    }
    node_diagram_release(&node_diagram);
    return busiest;
}

void print_lesson_outcome(const struct lesson_view *view)
{
    FILE *out = view->terminal.out;
    const struct frames *frames = &view->narration->frames;
    struct lesson_run *lesson_run = view->narration->lesson_run;
    struct node_diagram node_diagram = node_diagram_make(frames);
    size_t busiest = busiest_step(frames);
    for (size_t i = 0; i <= busiest && i < frames->list.len; i++)
        node_diagram_advance(&node_diagram, frames, frames->list.at[i]);
    fputc('\n', out);
    if (frames->list.len)
        print_labelled(out, "Nodes", "at %s, the busiest moment",
                       frame_instant_text(frames, frames->list.at[busiest].at->time).text);
    print_node_diagram(view->terminal, frames, &node_diagram);
    node_diagram_release(&node_diagram);
    fputc('\n', out);
    print_timeline(view->terminal, frames);
    print_stored_notes(out, &lesson_run->database, lesson_run->run_id);
}

void print_lesson_conclusions(const struct lesson_view *view)
{
    FILE *out = view->terminal.out;
    const struct grades *grades = view->grades;
    print_paragraph(out, "Predict", view->lesson->predict);
    print_labelled(out, "Answer", "%s", text_string(&grades->answer));
    for (size_t i = 0; i < grades->claims.len; i++) {
        struct text says = { 0 };
        text_format(&says, "%s%s", grades->claims.at[i] ? "" : BROKEN_CLAIM ": ",
                    view->lesson->claims.at[i].says);
        print_paragraph(out, i ? "" : "It shows", text_string(&says));
        text_release(&says);
    }
}

static json_t *step_json(struct narration *narration, frame step)
{
    struct text headline = { 0 };
    struct capture reasons;
    frame_headline(&narration->frames, step, &headline);
    print_frame_reasons(capture_open(&reasons), NULL, narration, step);
    char *why = capture_close(&reasons);
    json_t *tree = json_pack("{sf so so}", "time_s", seconds(step.at->time), "what",
                             json_text(text_string(&headline)), "why", json_text(why));
    free(why);
    text_release(&headline);
    return tree;
}

void print_lesson_json(const struct lesson_view *view)
{
    const struct lesson *lesson = view->lesson;
    const struct grades *grades = view->grades;
    json_t *claims = json_array();
    json_t *frames = json_array();
    for (size_t i = 0; i < grades->claims.len; i++)
        json_array_append_new(claims, json_pack("{so sb}", "says", json_text(lesson->claims.at[i].says),
                                                "holds", grades->claims.at[i]));
    EACH (step, view->narration->frames.list)
        json_array_append_new(frames, step_json(view->narration, *step));
    print_json(view->terminal.out,
               json_pack("{so so so so so so so}", "title", json_text(lesson_title(lesson)), "policy",
                         json_text(view->narration->lesson_run->policy_name), "answer",
                         *lesson->answer ? json_text(text_string(&grades->answer)) : json_null(), "solved",
                         *lesson->goal ? json_boolean(grades->mark.result == MARK_SOLVED) : json_null(),
                         "reason",
                         grades->mark.reason.len ? json_text(text_string(&grades->mark.reason)) : json_null(),
                         "claims", claims, "steps", frames),
               true);
}
