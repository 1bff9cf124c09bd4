#include "report/lesson/lesson.h"

#include "report/lesson/cues.h"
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
    const struct run *run = showing->telling->steps.run;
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
    print_labelled(showing->easel.out, lesson->folder ? label : "Scenario", "%s%s%s", lesson_title(lesson),
                   is_edited ? ", from " : "", is_edited ? lesson->folder : "");
    lesson_conditions(showing, &conditions);
    print_labelled(showing->easel.out, "Policy", "%s", text_string(&conditions));
    text_release(&conditions);
}

static void print_paragraph(FILE *out, const char *label, const char *text)
{
    fputs(*text ? "\n" : "", out);
    print_prose(out, label, text);
}

void print_lesson_opening(const struct showing *showing)
{
    FILE *out = showing->easel.out;
    const struct steps *steps = &showing->telling->steps;
    EACH (paragraph, showing->lesson->story)
        print_paragraph(out, "", *paragraph);
    struct board board = opening_board(steps);
    fputs("\nNodes\n", out);
    print_board(showing->easel, steps, &board);
    board_release(&board);
    cue_list cues = cues_of(steps);
    fputs("\nTimeline\n", out);
    EACH (cue, cues) {
        struct text label = { 0 };
        text_format(&label, "%10s", step_time_text(cue->time).text);
        print_labelled(out, text_string(&label), "%s", text_string(&cue->text));
        text_release(&label);
    }
    cues_release(&cues);
    print_paragraph(out, "Question", showing->lesson->question);
    print_paragraph(out, "Predict", showing->lesson->predict);
}

void print_lesson_step(const struct showing *showing, size_t index, struct board *board)
{
    FILE *out = showing->easel.out;
    const struct steps *steps = &showing->telling->steps;
    moment told = steps->list.at[index];
    struct text headline = { 0 };
    char label[48];
    snprintf(label, sizeof label, "Step %zu/%zu", index + 1, steps->list.len);
    step_headline(steps, told, &headline);
    fputc('\n', out);
    print_labelled(out, label, "At %s, %s.", step_time_text(told.at->time).text, text_string(&headline));
    text_release(&headline);
    board_advance(board, steps, told);
    if (told.at->kind < TOLD_POD_WAITS)
        print_board(showing->easel, steps, board);
    print_step_reasons(out, showing->telling, told);
}

/* The first lasting state in which the most pods wait and, of those, the most is placed. */
static size_t busiest_step(const struct steps *steps)
{
    struct board board = board_make(steps);
    size_t busiest = 0;
    double most[2] = { -1, -1 };
    for (size_t i = 0; i < steps->list.len; i++) {
        board_advance(&board, steps, steps->list.at[i]);
        if (i + 1 < steps->list.len &&
            steps->list.at[i + 1].at->time - steps->list.at[i].at->time < STEP_RESOLUTION)
            continue;
        double placed = 0;
        EACH (pod, board.placed)
            placed += (double)steps_need(steps, *pod);
        double waiting = (double)board.waiting.len;
        if (waiting > most[0] || (waiting == most[0] && placed > most[1])) {
            most[0] = waiting;
            most[1] = placed;
            busiest = i;
        }
    }
    board_release(&board);
    return busiest;
}

void print_lesson_outcome(const struct showing *showing)
{
    FILE *out = showing->easel.out;
    const struct steps *steps = &showing->telling->steps;
    struct playing *playing = showing->telling->playing;
    struct board board = board_make(steps);
    size_t busiest = busiest_step(steps);
    for (size_t i = 0; i <= busiest && i < steps->list.len; i++)
        board_advance(&board, steps, steps->list.at[i]);
    fputc('\n', out);
    if (steps->list.len)
        print_labelled(out, "Nodes", "at %s, the busiest moment",
                       step_time_text(steps->list.at[busiest].at->time).text);
    print_board(showing->easel, steps, &board);
    board_release(&board);
    fputc('\n', out);
    print_timeline(showing->easel, steps);
    print_stored_notes(out, &playing->database, playing->run_id, 0);
}

void print_lesson_morals(const struct showing *showing)
{
    FILE *out = showing->easel.out;
    const struct marks *marks = showing->marks;
    print_paragraph(out, "Predict", showing->lesson->predict);
    print_labelled(out, "Answer", "%s", text_string(&marks->answer));
    for (size_t i = 0; i < marks->claims.len; i++) {
        struct text says = { 0 };
        text_format(&says, "%s%s", marks->claims.at[i] ? "" : BROKEN_CLAIM ": ",
                    showing->lesson->claims.at[i].says);
        print_paragraph(out, i ? "" : "It shows", text_string(&says));
        text_release(&says);
    }
}

static json_t *step_json(struct telling *telling, moment told)
{
    struct text headline = { 0 };
    struct capture reasons;
    step_headline(&telling->steps, told, &headline);
    print_step_reasons(capture_open(&reasons), telling, told);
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
    const struct marks *marks = showing->marks;
    json_t *claims = json_array();
    json_t *steps = json_array();
    for (size_t i = 0; i < marks->claims.len; i++)
        json_array_append_new(claims, json_pack("{so sb}", "says", json_text(lesson->claims.at[i].says),
                                                "holds", marks->claims.at[i]));
    EACH (told, showing->telling->steps.list)
        json_array_append_new(steps, step_json(showing->telling, *told));
    print_json(showing->easel.out,
               json_pack("{so so so so so so}", "title", json_text(lesson_title(lesson)), "policy",
                         json_text(showing->telling->playing->policy_name), "answer",
                         *lesson->answer ? json_text(text_string(&marks->answer)) : json_null(), "solved",
                         *lesson->goal ? json_boolean(marks->solved) : json_null(), "claims", claims, "steps",
                         steps),
               true);
}
