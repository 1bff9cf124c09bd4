/* lesson_page.c - a lesson or any small scenario as a page that shows one step at a time
 *
 * Every step is written out whole; reports/page/lesson/steps.js only chooses the one that shows. */
#include "report/lesson/arrivals.h"
#include "report/lesson/cluster_facts.h"
#include "report/lesson/lesson.h"
#include "report/lesson/marks.h"
#include "report/render/capture.h"
#include "report/render/document.h"
#include "report/render/escape.h"
#include "report/text/assumptions.h"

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

static bool is_about(frame step, uint32_t pod)
{
    EACH (frame_event, step)
        if (frame_event->subject == pod && !is_node_event(frame_event->kind) &&
            frame_event->kind != FRAME_JOB_WAITS)
            return true;
    return false;
}

/* `whole` is the amount that the full width stands for.  If it is 0, the pod is as wide as its name. */
static void put_pod(FILE *out, const struct frames *frames, uint32_t pod, frame step, int64_t whole)
{
    fprintf(out, "<span class=\"pod c%d%s\"", run_colour(frames->pod_groups.at[pod]),
            is_about(step, pod) ? " now" : "");
    if (whole)
        fprintf(out, " style=\"width:%.2f%%\"", percent((double)frames_need(frames, pod), (double)whole));
    put_between(out, " data-tip=\"", frames_pod_name(frames, pod), "\">");
    put_between(out, "", frames_pod_name(frames, pod), "</span>");
}

static void put_node_diagram(FILE *out, const struct frames *frames, const struct node_diagram *node_diagram,
                             frame step)
{
    struct text load = { 0 };
    fputs("<div class=\"nodes\">\n", out);
    EACH (node, frames->nodes) {
        if (!node_diagram->nodes[*node])
            continue;
        int64_t capacity = node_diagram_capacity(frames, node_diagram, *node);
        put_between(out, "<b>", catalog_node_name(frames->run->catalog, *node), "</b>");
        fprintf(out, "<div class=\"room\" style=\"width:%.2f%%\">",
                percent((double)capacity, (double)frames->largest));
        EACH (pod, node_diagram->placed)
            if (frames->run->pods.at[*pod].node == *node)
                put_pod(out, frames, *pod, step, MAX(capacity, 1));
        text_reset(&load);
        node_diagram_load_text(frames, node_diagram, *node, &load);
        put_between(out, "</div><small>", text_string(&load), "</small>\n");
    }
    fputs("<b>waiting</b><div class=\"queue\">", out);
    EACH (pod, node_diagram->waiting)
        put_pod(out, frames, *pod, step, 0);
    fputs("</div></div>\n", out);
    text_release(&load);
}

static void write_steps(struct document *document, struct narration *narration)
{
    FILE *out = document_content(document);
    const struct frames *frames = &narration->frames;
    struct node_diagram node_diagram = node_diagram_make(frames);
    struct text headline = { 0 };
    EACH (step, frames->list) {
        struct capture reasons;
        struct table nodes = { 0 };
        node_diagram_advance(&node_diagram, frames, *step);
        text_reset(&headline);
        frame_headline(frames, *step, &headline);
        fprintf(out, "<article data-reached=\"%.2f%%\"><h3>At %s, ",
                percent((double)MAX(step->at->time, 0), (double)time_axis_of(frames->run).end),
                frame_instant_text(frames, step->at->time).text);
        put_between(out, "", text_string(&headline), ".</h3>\n");
        put_node_diagram(out, frames, &node_diagram, *step);
        print_frame_reasons(capture_open(&reasons), &nodes, narration, *step);
        document_labelled(document, &reasons);
        document_table(document, NULL, &nodes, TABLE_SHOWN);
        fputs("</article>\n", out);
    }
    text_release(&headline);
    node_diagram_release(&node_diagram);
}

static void put_timeline(FILE *out, const struct frames *frames)
{
    static const char *const classes[POD_STAGES] = { "waiting", "idle", "running" };
    struct time_axis axis = time_axis_of(frames->run);
    bool some_idle = false;
    fputs("<div class=\"timeline\"><b></b><div class=\"ticks\">", out);
    for (usec time = 0; time < axis.end; time += axis.tick)
        fprintf(out, "<small>%s</small>", frame_time_text(time).text);
    fputs("</div>\n", out);
    EACH (row, frames->pods_by_group) {
        uint32_t id = *row;
        usec bounds[POD_STAGES + 1];
        pod_stage_bounds(frames->run, &frames->run->pods.at[id], bounds);
        some_idle |= frames->run->pods.at[id].idle >= FRAME_RESOLUTION;
        put_between(out, "<b>", frames_pod_name(frames, id), "</b>");
        fprintf(out, "<div class=\"life c%d\">", run_colour(frames->pod_groups.at[id]));
        for (enum pod_stage stage = 0; stage < POD_STAGES; stage++)
            if (bounds[stage + 1] - bounds[stage] >= FRAME_RESOLUTION)
                fprintf(
                    out,
                    "<i class=\"%s\" style=\"left:%.2f%%;width:%.2f%%\" data-tip=\"%s\nfrom %s to %s\"></i>",
                    classes[stage], percent((double)bounds[stage], (double)axis.end),
                    percent((double)(bounds[stage + 1] - bounds[stage]), (double)axis.end), classes[stage],
                    frame_time_text(bounds[stage]).text, frame_time_text(bounds[stage + 1]).text);
        fputs("</div>\n", out);
    }
    fprintf(out,
            "</div>\n<p class=\"key c9\"><i class=\"waiting\"></i>waiting <i "
            "class=\"running\"></i>running%s</p>\n",
            some_idle ? " <i class=\"idle\"></i>placed, but idle until its gang is complete" : "");
}

static void write_cluster(struct document *document, const struct frames *frames)
{
    struct table table = { 0 };
    cluster_facts facts = cluster_facts_of(frames);
    table_heading(&table, "The cluster", false);
    table_heading(&table, "At the start", false);
    EACH (fact, facts) {
        table_add(&table, "%s", text_string(&fact->subject));
        table_add(&table, "%s", text_string(&fact->text));
    }
    cluster_facts_release(&facts);
    document_table(document, NULL, &table, TABLE_SHOWN);
}

static void write_opening(struct document *document, const struct lesson_view *view)
{
    const struct lesson *lesson = view->lesson;
    struct table table = { 0 };
    document_section(document, "story", "The scenario", NULL);
    EACH (paragraph, lesson->story)
        document_paragraph(document, COLOUR_NONE, NULL, "%s", *paragraph);
    write_cluster(document, &view->narration->frames);
    arrival_list arrivals = arrivals_of(&view->narration->frames);
    table_heading(&table, "At", true);
    table_heading(&table, "What happens", false);
    EACH (arrival, arrivals) {
        table_add(&table, "%s", frame_time_text(arrival->time).text);
        table_add(&table, "%s", text_string(&arrival->text));
    }
    arrivals_release(&arrivals);
    document_table(document, NULL, &table, TABLE_SHOWN);
    if (*lesson->question)
        document_paragraph(document, COLOUR_FIRST_RUN, "Question", "%s", lesson->question);
    if (*lesson->predict)
        document_paragraph(document, COLOUR_FIRST_RUN, "Predict", "%s", lesson->predict);
}

static void write_conclusions(struct document *document, const struct lesson_view *view)
{
    const struct grades *grades = view->grades;
    document_section(document, "conclusions", "What it shows", NULL);
    if (grades->answer.len || grades->claims.len) {
        fputs("<details><summary>Open this once you have made your prediction</summary>\n",
              document_content(document));
        if (grades->answer.len)
            document_paragraph(document, COLOUR_FIRST_RUN, "Answer", "%s", text_string(&grades->answer));
        for (size_t i = 0; i < grades->claims.len; i++)
            document_paragraph(document, COLOUR_NONE, grades->claims.at[i] ? NULL : BROKEN_CLAIM, "%s",
                               view->lesson->claims.at[i].says);
        fputs("</details>\n", document->out);
    }
    if (*view->lesson->exercise)
        document_paragraph(document, COLOUR_FIRST_RUN, "Exercise", "%s", view->lesson->exercise);
    struct text allowed = { 0 };
    allowed_changes_text(view->lesson, &allowed);
    if (allowed.len)
        document_paragraph(document, COLOUR_NONE, "May change", "%s", text_string(&allowed));
    text_release(&allowed);
    struct capture capture;
    struct lesson_run *lesson_run = view->narration->lesson_run;
    print_stored_notes(capture_open(&capture), &lesson_run->database, lesson_run->run_id);
    char *notes = capture_close(&capture);
    document_section(document, "guesses", "Warnings and guesses", NULL);
    if (*notes && grades->answer.len)
        put_between(document_content(document),
                    "<details><summary>These may give the answer away</summary><pre>", notes,
                    "</pre></details>\n");
    else if (*notes)
        document_command(document, notes);
    free(notes);
}

void write_lesson_page(FILE *out, const struct lesson_view *view)
{
    struct text subtitle = { 0 };
    text_format(&subtitle, "Policy ");
    lesson_conditions(view, &subtitle);
    struct document document =
        document_open(out, MARKUP_HTML, lesson_title(view->lesson), text_string(&subtitle));
    text_release(&subtitle);
    write_opening(&document, view);
    document_section(&document, "steps", "Step by step", NULL);
    write_steps(&document, view->narration);
    put_timeline(out, &view->narration->frames);
    write_conclusions(&document, view);
    document_close(&document, "reports/page/lesson/");
}
