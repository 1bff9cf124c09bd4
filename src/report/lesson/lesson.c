#include "report/lesson/lesson.h"

#include "report/lesson/arrivals.h"
#include "report/render/capture.h"
#include "report/render/escape.h"
#include "report/render/format.h"
#include "report/text/inspection.h"
#include "report/text/summary.h"

const char *lesson_title(const struct lesson *lesson)
{
    return *lesson->title ? lesson->title : lesson->inputs.at[0];
}

void lesson_conditions(const struct showing *showing, struct text *out)
{
    const struct run *run = showing->telling->frames.run;
    struct brief room;
    bool has_settings = false;
    text_format(out, "%s", showing->telling->playing->policy_name);
    for (size_t i = 0; i < showing->lesson->settings.len + showing->variation->overrides.len; i++) {
        text_list own = showing->lesson->settings;
        const char *setting = i < own.len ? own.at[i] : showing->variation->overrides.at[i - own.len];
        bool overridden = false;
        EACH (override, showing->variation->overrides)
            overridden |= i < own.len && !strncmp(*override, setting, strcspn(setting, "=") + 1);
        if (!overridden)
            text_format(out, "%s%s", has_settings ? ", " : " with ", setting);
        has_settings |= !overridden;
    }
    if (showing->variation->realistic)
        text_format(out, "; costs and ties are as in a replay, with scheduler.cycle=%s",
                    setting_text(&run->settings, SET_CYCLE, &room));
    else if (!run->recorded)
        text_format(out, "; %sdecisions take no time, and ties go by name", has_settings ? "otherwise " : "");
}

void print_lesson_heading(const struct showing *showing)
{
    const struct lesson *lesson = showing->lesson;
    struct text conditions = { 0 };
    char label[32] = "Lesson";
    if (lesson->number)
        snprintf(label, sizeof label, "Lesson %d", lesson->number);
    bool is_edited = lesson->folder && !lesson->number;
    print_labelled(showing->terminal.out, lesson->folder ? label : "Scenario", "%s%s%s", lesson_title(lesson),
                   is_edited ? ", from " : "", is_edited ? lesson->folder : "");
    lesson_conditions(showing, &conditions);
    print_labelled(showing->terminal.out, "Policy", "%s", text_string(&conditions));
    text_release(&conditions);
}

static void print_paragraph(FILE *out, const char *label, const char *text)
{
    fputs(*text ? "\n" : "", out);
    print_prose(out, label, text);
}

void print_lesson_opening(const struct showing *showing)
{
    FILE *out = showing->terminal.out;
    const struct frames *frames = &showing->telling->frames;
    EACH (paragraph, showing->lesson->story)
        print_paragraph(out, "", *paragraph);
    struct node_diagram node_diagram = opening_node_diagram(frames);
    fputs("\nNodes\n", out);
    print_node_diagram(showing->terminal, frames, &node_diagram);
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
    print_paragraph(out, "Question", showing->lesson->question);
    print_paragraph(out, "Predict", showing->lesson->predict);
}

void print_lesson_frame(const struct showing *showing, size_t index, struct node_diagram *node_diagram)
{
    FILE *out = showing->terminal.out;
    const struct frames *frames = &showing->telling->frames;
    frame told = frames->list.at[index];
    struct text headline = { 0 };
    char label[48];
    snprintf(label, sizeof label, "Step %zu/%zu", index + 1, frames->list.len);
    frame_headline(frames, told, &headline);
    fputc('\n', out);
    print_labelled(out, label, "At %s, %s.", frame_time_text(told.at->time).text, text_string(&headline));
    text_release(&headline);
    node_diagram_advance(node_diagram, frames, told);
    if (told.at->kind < FRAME_POD_WAITS)
        print_node_diagram(showing->terminal, frames, node_diagram);
    print_frame_reasons(out, showing->telling, told);
}

/* The first lasting state in which the most pods wait and, of those, the most is placed. */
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

void print_lesson_outcome(const struct showing *showing)
{
    FILE *out = showing->terminal.out;
    const struct frames *frames = &showing->telling->frames;
    struct playing *playing = showing->telling->playing;
    struct node_diagram node_diagram = node_diagram_make(frames);
    size_t busiest = busiest_step(frames);
    for (size_t i = 0; i <= busiest && i < frames->list.len; i++)
        node_diagram_advance(&node_diagram, frames, frames->list.at[i]);
    fputc('\n', out);
    if (frames->list.len)
        print_labelled(out, "Nodes", "at %s, the busiest moment",
                       frame_time_text(frames->list.at[busiest].at->time).text);
    print_node_diagram(showing->terminal, frames, &node_diagram);
    node_diagram_release(&node_diagram);
    fputc('\n', out);
    print_timeline(showing->terminal, frames);
    print_stored_notes(out, &playing->database, playing->run_id, 0);
}

void print_lesson_morals(const struct showing *showing)
{
    FILE *out = showing->terminal.out;
    const struct grades *grades = showing->grades;
    print_paragraph(out, "Predict", showing->lesson->predict);
    print_labelled(out, "Answer", "%s", text_string(&grades->answer));
    for (size_t i = 0; i < grades->claims.len; i++) {
        struct text says = { 0 };
        text_format(&says, "%s%s", grades->claims.at[i] ? "" : BROKEN_CLAIM ": ",
                    showing->lesson->claims.at[i].says);
        print_paragraph(out, i ? "" : "It shows", text_string(&says));
        text_release(&says);
    }
}

static json_t *step_json(struct telling *telling, frame told)
{
    struct text headline = { 0 };
    struct capture reasons;
    frame_headline(&telling->frames, told, &headline);
    print_frame_reasons(capture_open(&reasons), telling, told);
    char *why = capture_close(&reasons);
    json_t *tree = json_pack("{sf so so}", "time_s", seconds(told.at->time), "what",
                             json_text(text_string(&headline)), "why", json_text(why));
    free(why);
    text_release(&headline);
    return tree;
}

void print_lesson_json(const struct showing *showing)
{
    const struct lesson *lesson = showing->lesson;
    const struct grades *grades = showing->grades;
    json_t *claims = json_array();
    json_t *frames = json_array();
    for (size_t i = 0; i < grades->claims.len; i++)
        json_array_append_new(claims, json_pack("{so sb}", "says", json_text(lesson->claims.at[i].says),
                                                "holds", grades->claims.at[i]));
    EACH (told, showing->telling->frames.list)
        json_array_append_new(frames, step_json(showing->telling, *told));
    print_json(showing->terminal.out,
               json_pack("{so so so so so so}", "title", json_text(lesson_title(lesson)), "policy",
                         json_text(showing->telling->playing->policy_name), "answer",
                         *lesson->answer ? json_text(text_string(&grades->answer)) : json_null(), "solved",
                         *lesson->goal ? json_boolean(grades->solved) : json_null(), "claims", claims,
                         "steps", frames),
               true);
}
