/* slider.c - the time slider's section: its data, kept within a size that opens quickly
 *
 * reports/page/slider/ draws it. */
#include <math.h>

#include "report/page/sections.h"
#include "report/page/slider/slider_internal.h"
#include "report/render/escape.h"

/* For all the runs of a page together.  podsim-report(1) states them. */
enum {
    MOST_PODS = 15000,
    MOST_HOLDS = 5000,
    MOST_TOTALS = 615000,
    MOST_BYTES = 4300000,
    MOST_SHRINKING = 16
};

typedef VEC(struct slider_run) run_list;

static json_t *run_json(struct slider_run *run, const char *name, struct slider_limits limits,
                        struct symbols *texts)
{
    struct slider_writer writer = { .run = run, .limits = limits, .texts = texts };
    writer.json = json_pack("{so sI sI sI sI}", "name", json_shown_text(name), "id", (json_int_t)run->id,
                            "end", (json_int_t)run->end, "origin", (json_int_t)run->stored.origin, "allPods",
                            (json_int_t)run->pods);
    add_resources(&writer);
    add_pods(&writer);
    add_holds(&writer);
    add_left_out(&writer);
    add_nodes(&writer);
    symbols_release(&writer.amounts);
    map_release(&writer.shown);
    return writer.json;
}

/* The caller frees the text. */
static char *page_json(const struct report *report, const run_list *runs, size_t shrinking)
{
    size_t shares = runs->len * shrinking;
    struct slider_limits limits = { MOST_PODS / shares, MOST_HOLDS / shares, MOST_TOTALS / shares };
    struct symbols texts = { 0 };
    json_t *text_list = json_array();
    json_t *json_runs = json_array();
    EACH (run, *runs)
        EACH (shown, report->runs)
            if (shown->id == run->id)
                json_array_append_new(json_runs, run_json(run, shown->name, limits, &texts));
    for (sym text = 0; text <= texts.texts.len; text++)
        json_array_append_new(text_list, json_shown_text(symbols_text(&texts, text)));
    json_t *whole = json_pack("{so so}", "texts", text_list, "runs", json_runs);
    char *dumped = json_dumps(whole, JSON_COMPACT);
    if (!dumped)
        mem_exhausted();
    struct capture escaped;
    put_script_json(capture_open(&escaped), dumped);
    free(dumped);
    json_decref(whole);
    symbols_release(&texts);
    return capture_close(&escaped);
}

/* The runs of a sweep store no pods, and so have no slider. */
static run_list load_runs(const struct report *report)
{
    run_list runs = { 0 };
    vec_reserve(runs, report->runs.len); /* a stored cluster points into itself, and must not move */
    EACH (shown, report->runs) {
        if (!database_number(report->database,
                             "SELECT EXISTS (SELECT 1 FROM pods WHERE run_id = ?1 UNION ALL "
                             "SELECT 1 FROM changes WHERE run_id = ?1)",
                             shown->id))
            continue;
        vec_push(runs, (struct slider_run){
                           .database = report->database,
                           .id = shown->id,
                           .end = llround(shown->end_s * (double)SECOND),
                           .pods = (size_t)fmax(0, stored_metric(report->database, shown->id, "pods")) });
        slider_run_load(&vec_last(runs));
    }
    return runs;
}

static void write_data(struct report *report, const char *json)
{
    fprintf(document_content(&report->document),
            "<noscript><p>The time slider needs scripts.</p></noscript>\n"
            "<script type=\"application/json\" id=\"slider-data\">%s</script>\n",
            json);
    report->has_slider = true;
}

/* Long names or messages may take more room than the limits allow for.  Then the limits shrink. */
void draw_slider(struct report *report)
{
    run_list runs = load_runs(report);
    for (size_t shrinking = 1; runs.len && !report->has_slider && !report->database->failed; shrinking *= 2) {
        if (shrinking > MOST_SHRINKING) {
            document_paragraph(
                &report->document, COLOUR_WAITING, NULL,
                "There are too many nodes for a time slider. To look at one instant, use podsim "
                "explain with --at.");
            break;
        }
        char *json = page_json(report, &runs, shrinking);
        if (strlen(json) <= MOST_BYTES)
            write_data(report, json);
        free(json);
    }
    EACH (run, runs)
        slider_run_release(run);
    vec_release(runs);
}
