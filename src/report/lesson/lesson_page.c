/* lesson_page.c - a lesson or any small scenario as a page that steps
 *
 * Every step is written out whole; reports/page/steps.js only chooses the one that shows. */
#include "report/lesson/cues.h"
#include "report/lesson/lesson.h"
#include "report/render/capture.h"
#include "report/render/document.h"
#include "report/render/escape.h"
#include "report/text/summary.h"

static void put_between(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    put_html(out, text);
    fputs(after, out);
}

static double percent(double part, double whole)
{
    return 100 * part / (whole > 0 ? whole : 1);
}

static bool is_about(moment told, uint32_t pod)
{
    EACH (happening, told)
        if (happening->subject == pod && happening->kind > TOLD_NODE_LEAVES &&
            happening->kind != TOLD_JOB_WAITS)
            return true;
    return false;
}

/* `whole` is what the width stands for; with 0 the pod is as wide as its name. */
static void put_pod(FILE *out, const struct steps *steps, uint32_t pod, moment told, int64_t whole)
{
    fprintf(out, "<span class=\"pod c%d%s\"", run_colour(steps->families.at[pod]),
            is_about(told, pod) ? " now" : "");
    if (whole)
        fprintf(out, " style=\"width:%.2f%%\"", percent((double)steps_need(steps, pod), (double)whole));
    put_between(out, " data-tip=\"", steps_pod_name(steps, pod), "\">");
    put_between(out, "", steps_pod_name(steps, pod), "</span>");
}

static void put_board(FILE *out, const struct steps *steps, const struct board *board, moment told)
{
    struct text load = { 0 };
    fputs("<div class=\"board\">\n", out);
    EACH (node, steps->nodes) {
        if (!board->nodes[*node])
            continue;
        int64_t capacity = board_capacity(steps, board, *node);
        put_between(out, "<b>", catalog_node_name(&steps->run->trace->catalog, *node), "</b>");
        fprintf(out, "<div class=\"room\" style=\"width:%.2f%%\">",
                percent((double)capacity, (double)steps->largest));
        EACH (pod, board->placed)
            if (steps->run->pods.at[*pod].node == *node)
                put_pod(out, steps, *pod, told, MAX(capacity, 1));
        text_reset(&load);
        board_load_text(steps, board, *node, &load);
        put_between(out, "</div><small>", text_string(&load), "</small>\n");
    }
    fputs("<b>waiting</b><div class=\"queue\">", out);
    EACH (pod, board->waiting)
        put_pod(out, steps, *pod, told, 0);
    fputs("</div></div>\n", out);
    text_release(&load);
}

static void put_steps(FILE *out, struct telling *telling)
{
    const struct steps *steps = &telling->steps;
    struct board board = board_make(steps);
    struct text headline = { 0 };
    EACH (told, steps->list) {
        struct capture reasons;
        board_advance(&board, steps, *told);
        text_reset(&headline);
        step_headline(steps, *told, &headline);
        fprintf(out, "<article data-reached=\"%.2f%%\"><h3>At %s, ",
                percent((double)MAX(told->at->time, 0), (double)time_axis_of(steps->run).end),
                step_time_text(told->at->time).text);
        put_between(out, "", text_string(&headline), ".</h3>\n");
        put_board(out, steps, &board, *told);
        print_step_reasons(capture_open(&reasons), telling, *told);
        char *why = capture_close(&reasons);
        if (*why) /* A table of scores cannot be wrapped on a phone, as sentences can. */
            put_between(out, strstr(why, "  total  ") ? "<pre class=\"columns\">" : "<pre>", why, "</pre>");
        free(why);
        fputs("</article>\n", out);
    }
    text_release(&headline);
    board_release(&board);
}

static void put_timeline(FILE *out, const struct steps *steps)
{
    static const char *const classes[SPELLS] = { "waiting", "idle", "running" };
    struct time_axis axis = time_axis_of(steps->run);
    bool some_idle = false;
    fputs("<div class=\"timeline\"><b></b><div class=\"ticks\">", out);
    for (usec time = 0; time < axis.end; time += axis.tick)
        fprintf(out, "<small>%s</small>", step_time_text(time).text);
    fputs("</div>\n", out);
    EACH (lane, steps->lanes) {
        uint32_t id = *lane;
        usec bounds[SPELLS + 1];
        pod_spells(steps->run, &steps->run->pods.at[id], bounds);
        some_idle |= steps->run->pods.at[id].idle >= STEP_RESOLUTION;
        put_between(out, "<b>", steps_pod_name(steps, id), "</b>");
        fprintf(out, "<div class=\"life c%d\">", run_colour(steps->families.at[id]));
        for (enum spell spell = 0; spell < SPELLS; spell++)
            if (bounds[spell + 1] - bounds[spell] >= STEP_RESOLUTION)
                fprintf(
                    out,
                    "<i class=\"%s\" style=\"left:%.2f%%;width:%.2f%%\" data-tip=\"%s\nfrom %s to %s\"></i>",
                    classes[spell], percent((double)bounds[spell], (double)axis.end),
                    percent((double)(bounds[spell + 1] - bounds[spell]), (double)axis.end), classes[spell],
                    step_time_text(bounds[spell]).text, step_time_text(bounds[spell + 1]).text);
        fputs("</div>\n", out);
    }
    fprintf(out,
            "</div>\n<p class=\"key c9\"><i class=\"waiting\"></i>waiting <i "
            "class=\"running\"></i>running%s</p>\n",
            some_idle ? " <i class=\"idle\"></i>placed, but idle until its gang is whole" : "");
}

static void write_opening(struct document *document, const struct showing *showing)
{
    const struct lesson *lesson = showing->lesson;
    struct table table = { 0 };
    document_section(document, "story", "The scenario", NULL);
    EACH (paragraph, lesson->story)
        document_paragraph(document, COLOUR_NONE, NULL, "%s", *paragraph);
    cue_list cues = cues_of(&showing->telling->steps);
    table_heading(&table, "At", true);
    table_heading(&table, "What comes", false);
    EACH (cue, cues) {
        table_add(&table, "%s", step_time_text(cue->time).text);
        table_add(&table, "%s", text_string(&cue->text));
    }
    cues_release(&cues);
    document_table(document, NULL, &table, TABLE_SHOWN);
    if (*lesson->question)
        document_paragraph(document, COLOUR_FIRST_RUN, "Question", "%s", lesson->question);
    if (*lesson->predict)
        document_paragraph(document, COLOUR_FIRST_RUN, "Predict", "%s", lesson->predict);
}

static void write_morals(struct document *document, const struct showing *showing)
{
    const struct marks *marks = showing->marks;
    document_section(document, "morals", "What it shows", NULL);
    if (marks->answer.len || marks->claims.len) {
        fputs("<details><summary>Open this once you have made your prediction</summary>\n",
              document_content(document));
        if (marks->answer.len)
            document_paragraph(document, COLOUR_FIRST_RUN, "Answer", "%s", text_string(&marks->answer));
        for (size_t i = 0; i < marks->claims.len; i++)
            document_paragraph(document, COLOUR_NONE, marks->claims.at[i] ? NULL : BROKEN_CLAIM, "%s",
                               showing->lesson->claims.at[i].says);
        fputs("</details>\n", document->out);
    }
    if (*showing->lesson->exercise)
        document_paragraph(document, COLOUR_FIRST_RUN, "Exercise", "%s", showing->lesson->exercise);
    struct capture capture;
    struct playing *playing = showing->telling->playing;
    print_stored_notes(capture_open(&capture), &playing->database, playing->run_id, 0);
    char *notes = capture_close(&capture);
    document_section(document, "guesses", "Warnings and guesses", NULL);
    if (*notes && marks->answer.len)
        put_between(document_content(document),
                    "<details><summary>These may give the answer away</summary><pre>", notes,
                    "</pre></details>\n");
    else if (*notes)
        document_command(document, notes);
    free(notes);
}

void write_lesson_page(FILE *out, const struct showing *showing)
{
    struct text subtitle = { 0 };
    text_format(&subtitle, "Policy ");
    lesson_conditions(showing, &subtitle);
    struct document document =
        document_open(out, MARKUP_HTML, lesson_title(showing->lesson), text_string(&subtitle));
    text_release(&subtitle);
    write_opening(&document, showing);
    document_section(&document, "steps", "Step by step", NULL);
    put_steps(document_content(&document), showing->telling);
    put_timeline(out, &showing->telling->steps);
    write_morals(&document, showing);
    document_close(&document, "reports/page/steps.js");
}
