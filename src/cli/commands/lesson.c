/* lesson.c - podsim lesson */
#include <unistd.h>

#include "cli/loaded_inputs.h"
#include "cli/output_file.h"
#include "report/lesson/lesson.h"
#include "report/lesson/marks.h"
#include "report/render/document.h"
#include "report/render/escape.h"
#include "report/render/format.h"
#include "report/text/inspection.h"

static int list_lessons(struct invocation *call)
{
    for (const struct flag *flag = call->command->flags; flag->name; flag++)
        if (flag_given(call, flag->name) && !same(flag->name, "json"))
            return error_set(&call->err,
                             "--%s needs a lesson or a scenario; `podsim lesson` lists the lessons",
                             flag->name);
    json_t *list = json_array();
    int status = 0;
    for (struct embedded_walk walk = BUNDLED_LESSONS; status == 0 && embedded_next(&walk);) {
        struct lesson lesson;
        status = lesson_load_bundled(&lesson, walk.name, &call->err);
        json_array_append_new(list, json_pack("{si ss ss ss}", "number", lesson.number, "name", lesson.name,
                                              "title", lesson.title, "question", lesson.question));
        if (!flag_given(call, "json"))
            printf("%2d  %-18s %s\n", lesson.number, lesson.name, lesson.question);
        lesson_release(&lesson);
    }
    if (flag_given(call, "json"))
        print_json(stdout, json_incref(list), true);
    else
        puts("\nStart with `podsim lesson 1`.");
    json_decref(list);
    return status;
}

/* A command that can be pasted, and what it is for. */
static void suggest(const char *label, const char *subject, const char *options, const char *purpose)
{
    struct text line = { 0 };
    text_format(&line, "podsim lesson");
    add_shell_word(&line, subject);
    text_format(&line, "%s%s", *options ? " " : "", options);
    print_cell(stdout, label, LABEL_WIDTH);
    print_cell(stdout, text_string(&line), 50);
    printf("  # %s\n", purpose);
    text_release(&line);
}

static void suggest_next_commands(const struct lesson *lesson)
{
    const char *typed = lesson->inputs.at[0];
    putchar('\n');
    if (*lesson->predict)
        suggest("Next", typed, "--answer ANSWER", "check your prediction");
    suggest(*lesson->predict ? "" : "Next", typed, "--step", "watch each decision");
    suggest("", typed, "--run", "go straight to the end");
}

static void print_exercise(const struct lesson *lesson)
{
    const char *typed = lesson->inputs.at[0];
    if (!*lesson->exercise)
        return;
    putchar('\n');
    print_prose(stdout, "Exercise", lesson->exercise);
    print_allowed_changes(stdout, lesson);
    putchar('\n');
    const struct allowed_changes *allowed = &lesson->may_change;
    bool takes_options = !allowed->stated || allowed->policy || allowed->settings.len;
    if (lesson->number && !takes_options)
        suggest("Next", typed, "--copy my-lesson", "to edit the scenario");
    else
        suggest("Next", typed, "--check",
                takes_options ? "with your own -p or --set" : "after you edit the scenario");
    if (lesson->number && takes_options)
        suggest("", typed, "--copy my-lesson", "to save your answer");
    if (*lesson->solution)
        suggest("", typed, "--solution", "if you are stuck");
}

static int copy_out(struct invocation *call, const struct lesson *lesson, const char *folder)
{
    if (!lesson->number)
        return error_set(
            &call->err,
            "--copy is for bundled lessons, and %s is not one; edit its files, or copy them with cp",
            lesson->inputs.at[0]);
    if (lesson_copy(lesson, folder, &call->err))
        return -1;
    print_labelled(
        stdout, "Copied",
        "edit %s/scenario.yaml; lesson.yaml beside it has the policy, the settings and the answers", folder);
    suggest("Next", folder, "--run", "see what happens");
    suggest("", folder, "--check", "is the exercise solved?");
    return EXIT_DONE;
}

static void print_solution(const struct lesson *lesson)
{
    print_prose(stdout, "Solution", lesson->solution);
    EACH (command, lesson->commands) {
        fputs(command == lesson->commands.at ? "\n" : "", stdout);
        print_cell(stdout, "", LABEL_WIDTH);
        print_cell(stdout, *command, 0);
        putchar('\n');
    }
}

/* It pauses between steps only at a terminal.  Return false if the user quits. */
static bool walk_through(const struct lesson_view *view)
{
    const struct frames *frames = &view->narration->frames;
    struct node_diagram node_diagram = node_diagram_make(frames);
    bool pauses = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    bool goes_on = true;
    for (size_t index = 0; index < frames->list.len && goes_on; index++) {
        print_lesson_frame(view, index, &node_diagram);
        if (!pauses)
            continue;
        char reply[256];
        fputs(index ? "> " : "\nEnter for the next step, a for all the rest, q to quit > ", stdout);
        fflush(stdout);
        goes_on = fgets(reply, sizeof reply, stdin) && !strchr("qQ", *reply);
        pauses = goes_on && !strchr("aA", *reply);
    }
    node_diagram_release(&node_diagram);
    return goes_on;
}

static int save_page(struct invocation *call, const struct lesson_view *view, const char *path)
{
    FILE *file = output_open(call, path, PAGE_SIGNATURE);
    if (!file)
        return -1;
    write_lesson_page(file, view);
    return output_close(call, path, file);
}

/* A wrong answer shows nothing more, so that it can be tried again. */
static void print_for_terminal(const struct invocation *call, const struct lesson_view *view, bool is_right)
{
    const struct lesson *lesson = view->lesson;
    const char *answer = flag_text(call, "answer", NULL);
    bool runs = flag_given(call, "run") || flag_given(call, "step") || flag_given(call, "check") ||
                (answer ? is_right : !lesson->folder || !variation_is_none(view->variation));
    if (runs || !answer)
        print_lesson_heading(view);
    if (answer)
        print_labelled(stdout, is_right ? "Right" : "Wrong", is_right ? "%s" : "The answer is not %s.",
                       answer);
    if (!runs && !answer)
        print_lesson_opening(view);
    if (!runs)
        suggest_next_commands(lesson);
    if (!runs || (flag_given(call, "step") && !walk_through(view)))
        return;
    print_lesson_outcome(view);
    if (flag_given(call, "check")) {
        putchar('\n');
        print_own_mark(stdout, lesson, &view->grades->mark);
        return;
    }
    print_lesson_conclusions(view);
    print_exercise(lesson);
}

static int show(struct invocation *call, const struct lesson_view *view)
{
    const char *page = flag_text(call, "html", NULL);
    const char *answer = flag_text(call, "answer", NULL);
    bool is_right = !answer || answer_is_right(view->grades, answer);
    bool asks_more =
        answer || flag_given(call, "run") || flag_given(call, "step") || flag_given(call, "check");
    if (page && same(page, "-") && (asks_more || flag_given(call, "json")))
        return error_set(&call->err,
                         "the page and the lesson cannot both go to standard output; give --html a file");
    if (page && save_page(call, view, page))
        return -1;
    if (flag_given(call, "json"))
        print_lesson_json(view);
    else if (!page || asks_more)
        print_for_terminal(call, view, is_right);
    if (page && !same(page, "-") && !flag_given(call, "json"))
        print_labelled(stdout, "Page", "%s", page);
    enum mark_result result = flag_given(call, "check") ? view->grades->mark.result : MARK_SOLVED;
    if (!is_right || result == MARK_NOT_SOLVED)
        return EXIT_CONDITION;
    return result == MARK_SOLVED ? EXIT_DONE : EXIT_CANNOT_TELL;
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal && !same(terminal, "dumb");
}

static int play(struct invocation *call, const struct lesson *lesson)
{
    const arguments *overrides = flag_values(call, "set");
    struct variation variation = { flag_text(call, "policy", NULL),
                                   { overrides->at, overrides->len },
                                   grants_of(call),
                                   NEVER,
                                   flag_given(call, "realistic"),
                                   false };
    if (check_one_policy(call) || flag_duration(call, "until", &variation.until))
        return -1;
    struct lesson_run lesson_run;
    struct grades grades = { 0 };
    int status = lesson_execute(lesson, &variation, &lesson_run, &call->err) ||
                         lesson_grade(lesson, &variation, &lesson_run, &grades, &call->err)
                     ? -1
                     : 0;
    if (status == 0) {
        struct narration narration;
        narration_open(&narration, &lesson_run, variation.permissions);
        if (!lesson_run.database.failed)
            status = show(call, &(struct lesson_view){
                                    { stdout, wants_colour() }, lesson, &variation, &grades, &narration });
        narration_close(&narration);
    }
    status = lesson_run.database.failed ? -1 : status;
    grades_release(&grades);
    lesson_run_release(&lesson_run);
    return status;
}

static int mark_class(struct invocation *call, const struct lesson *lesson)
{
    const char *format = flag_text(call, "format", flag_given(call, "json") ? "json" : "text");
    for (const struct flag *flag = call->command->flags; flag->name; flag++)
        if (flag_given(call, flag->name) && !is_one_of(flag->name, "mark format json check"))
            return error_set(&call->err, "--mark runs each submission as it is written; leave out --%s",
                             flag->name);
    if (flag_values(call, "mark")->len > 1)
        return error_set(&call->err, "--mark takes one folder; put every submission in it");
    if (!is_one_of(format, "text csv json"))
        return error_set(&call->err, "--format: \"%s\" is not a format; write text, csv or json", format);
    if (flag_given(call, "json") && !same(format, "json"))
        return error_set(&call->err, "--json and --format ask for different things; keep one");
    struct marks marks;
    int status = mark_submissions(lesson, flag_text(call, "mark", ""), &marks, &call->err);
    if (status == 0 && same(format, "text"))
        print_marks(stdout, lesson, &marks);
    else if (status == 0)
        (same(format, "csv") ? print_marks_csv : print_marks_json)(stdout, &marks);
    if (status == 0 && flag_given(call, "check") && marks.counts[MARK_SOLVED] < marks.rows.len)
        status = marks.counts[MARK_NOT_SOLVED] || marks.counts[MARK_CANNOT_RUN] ? EXIT_CONDITION
                                                                                : EXIT_CANNOT_TELL;
    marks_release(&marks);
    return status;
}

static int run_loaded_lesson(struct invocation *call, const struct lesson *lesson)
{
    const struct {
        const char *flag, *part, *text;
    } needs[] = { { "answer", "prediction", lesson->predict },
                  { "check", "exercise", lesson->exercise },
                  { "mark", "exercise", lesson->exercise },
                  { "solution", "solution", lesson->solution } };
    for (size_t i = 0; i < ARRAY_LEN(needs); i++)
        if (flag_given(call, needs[i].flag) && !*needs[i].text)
            return error_set(&call->err, "%s has no %s; leave out --%s, or name a lesson or its folder",
                             lesson->inputs.at[0], needs[i].part, needs[i].flag);
    if (flag_given(call, "mark"))
        return mark_class(call, lesson);
    if (flag_given(call, "format"))
        return error_set(&call->err, "--format is for the table of --mark; leave it out, or give --json");
    if (flag_given(call, "copy"))
        return copy_out(call, lesson, flag_text(call, "copy", ""));
    if (!flag_given(call, "solution"))
        return play(call, lesson);
    print_solution(lesson);
    return EXIT_DONE;
}

static int run_lesson(struct invocation *call)
{
    if (call->operands.len == 0)
        return list_lessons(call);
    struct lesson lesson;
    int status = lesson_load(&lesson, (text_list){ call->operands.at, call->operands.len }, &call->err)
                     ? -1
                     : run_loaded_lesson(call, &lesson);
    lesson_release(&lesson);
    return status;
}

const struct command lesson_command = {
    .name = "lesson",
    .operands = "[LESSON | INPUT...]",
    .purpose = "Learn scheduling by example, or step through any small scenario",
    .most_operands = SIZE_MAX,
    .flags =
        (const struct flag[]){
            { "answer", 0, "ANSWER", "check your prediction; exit with 1 if it is wrong" },
            { "step", 0, NULL, "go decision by decision, with the reasons" },
            { "run", 0, NULL, "draw what happens, and explain it" },
            { "check", 0, NULL, "exit with 1 unless the exercise is solved" },
            { "solution", 0, NULL, "print one way to solve the exercise" },
            { "copy", 0, "FOLDER", "copy the lesson's files out, to edit them" },
            { "mark", 0, "FOLDER", "mark each submission in the folder against this lesson's exercise" },
            { "format", 0, "FORMAT", "for --mark: text, csv or json (default: text)" },
            { "html", 0, "FILE", "write an HTML page that shows one step at a time" },
            { "json", 0, NULL, "print the list, the marks, or the answer, claims and steps, as JSON" },
            POLICY_FLAGS,
            { "until", 0, "DURATION", "simulate exactly this much time" },
            { "realistic", 0, NULL, "use a replay's timing assumptions and random tie-breaking" },
            { 0 },
        },
    .examples = "  podsim lesson\n"
                "  podsim lesson packing\n"
                "  podsim lesson packing --step\n"
                "  podsim lesson deadlock -p gang --check\n"
                "  podsim lesson fragmentation --mark submissions --format csv\n"
                "  podsim lesson scenario.yaml -p binpack --html steps.html\n",
    .run = run_lesson,
};
