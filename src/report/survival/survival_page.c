/* survival_page.c - survive's answer as an HTML page or as Markdown */
#include "report/survival/survival.h"
#include "report/text/capacity.h"

/* These keep a page of a large cluster small enough to open. */
enum { MOST_CASES = 200, MOST_DETAILED = 20, MOST_WORKLOADS = 100, MOST_UNFOLDED = 3 };

static void add_answer(struct table *table, const struct outage_case *outage)
{
    struct table_cell *cell = table_add(table, "%s", answer_name(outage->answer));
    cell->tone = outage->answer == ANSWER_YES  ? TONE_GOOD
                 : outage->answer == ANSWER_NO ? TONE_BAD
                                               : TONE_PLAIN;
}

static void write_cases(struct document *document, const struct survival *survival)
{
    struct table table = { 0 };
    table_heading(&table, "Lost", false);
    table_heading(&table, "Nodes", true);
    table_heading(&table, "Survives", false);
    table_heading(&table, "What happens", false);
    for (size_t i = 0; i < MIN(survival->cases.len, MOST_CASES); i++) {
        const struct outage_case *outage = &survival->cases.at[i];
        table_add(&table, "%s", outage->lost);
        table_add(&table, "%s", count_text((double)outage->nodes).text);
        add_answer(&table, outage);
        struct table_cell *outcome = table_add(&table, "%s", "");
        describe_outcome_of(outage, &outcome->text);
        describe_added_nodes(outage, &outcome->detail);
    }
    document_table(document, NULL, &table, TABLE_SHOWN);
    if (survival->cases.len > MOST_CASES)
        document_paragraph(document, COLOUR_NONE, NULL,
                           "These are the worst %d of %s. --json lists them all.", MOST_CASES,
                           counted_text((double)survival->cases.len, "case").text);
}

static void add_count(struct table *table, int32_t count, const struct hit_workload *workload)
{
    struct table_cell *cell =
        table_add(table, "%s of %s", count_text(count).text, count_text(workload->ready_before).text);
    cell->has_bar = workload->ready_before > 0;
    cell->bar = cell->has_bar ? MIN(1, (double)count / workload->ready_before) : 0;
    cell->colour = !cell->has_bar                   ? COLOUR_NONE
                   : count < workload->ready_before ? COLOUR_WAITING
                                                    : COLOUR_RUNNING;
}

static void write_workloads(struct document *document, const struct survival_report *report,
                            const struct outage_case *outage)
{
    struct table table = { 0 };
    struct text caption = { 0 };
    table_heading(&table, "Workload", false);
    table_heading(&table, "Lowest ready", false);
    table_heading(&table, "At the end", false);
    table_heading(&table, "Back after", false);
    for (size_t i = 0; i < MIN(outage->workloads.len, MOST_WORKLOADS); i++) {
        const struct hit_workload *workload = &outage->workloads.at[i];
        bool never = workload->recovery == NEVER;
        text_format(&table_add(&table, "%s", hit_workload_name(report, outage, workload).text)->detail,
                    "%s%s%s", workload->was_preempted ? "preempted" : "",
                    workload->was_preempted && *workload->cause ? "; " : "", workload->cause);
        add_count(&table, workload->lowest_ready, workload);
        add_count(&table, workload->ready_at_end, workload);
        struct table_cell *time =
            table_add(&table, "%s",
                      never                         ? "never"
                      : workload->ready_before == 0 ? "it had no ready pod"
                                                    : duration_text(workload->recovery).text);
        time->tone = never ? TONE_BAD : TONE_PLAIN;
    }
    text_format(&caption, "Without %s", outage->lost);
    if (outage->workloads.len > MOST_WORKLOADS)
        text_format(&caption, ": the worst %d of %s", MOST_WORKLOADS,
                    counted_text((double)outage->workloads.len, "workload").text);
    document_table(document, text_string(&caption), &table,
                   outage - report->survival->cases.at < MOST_UNFOLDED ? TABLE_SHOWN : TABLE_FOLDED);
    text_release(&caption);
}

static void write_notes(struct document *document, const struct survival *survival)
{
    if (survival_hint(survival))
        document_paragraph(document, COLOUR_NONE, "Lost nodes", "%s", survival_hint(survival));
    write_closing_notes(document, &survival->notes);
}

void write_survival_page(FILE *out, enum markup markup, const struct survival_report *report,
                         const char *command)
{
    const struct survival *survival = report->survival;
    struct text text = { 0 };
    text_format(&text, "%s · ", report->inputs);
    describe_cases(report, &text);
    struct document document = document_open(out, markup, "Does the cluster survive?", text_string(&text));
    document_section(&document, "summary", "Summary", NULL);
    text_reset(&text);
    describe_survival(report, &text);
    document_paragraph(&document, survival_answer(survival) == ANSWER_YES ? COLOUR_RUNNING : COLOUR_WAITING,
                       NULL, "%s", text_string(&text));
    EACH (what_if, report->trace->demand.what_ifs)
        document_paragraph(&document, COLOUR_NONE, "What if", "%s",
                           catalog_text(&report->trace->catalog, *what_if));
    document_section(
        &document, "cases", "Cases",
        "A case survives if every workload gets back as many ready pods as it had. The worst comes first.");
    write_cases(&document, survival);
    document_section(
        &document, "workloads", "Workloads",
        "The workloads that lose a pod in the worst cases. Times count from the loss, and include the five "
        "minutes for which pods usually tolerate an unreachable node.");
    for (size_t i = 0; i < MIN(survival->cases.len, MOST_DETAILED); i++)
        write_workloads(&document, report, &survival->cases.at[i]);
    document_section(&document, "guesses", "Warnings and guesses", NULL);
    write_notes(&document, survival);
    document_section(&document, "reproduce", "Reproduce", NULL);
    document_command(&document, command);
    document_close(&document, NULL);
    text_release(&text);
}
