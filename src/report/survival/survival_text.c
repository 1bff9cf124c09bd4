/* survival_text.c - survive's answer for a terminal */
#include "report/survival/survival.h"
#include "report/text/capacity.h"
#include "report/text/release.h"

enum { MOST_DETAILED = 3, MOST_LISTED = 8, MOST_WORKLOADS = 5, LONGEST_NAME = 36 };

static size_t workloads_shown(const struct survival_report *report, const struct outage_case *outage)
{
    return report->verbose ? outage->workloads.len : MIN(outage->workloads.len, MOST_WORKLOADS);
}

static void print_heading(FILE *out, const struct survival *survival, const struct outage_case *outage)
{
    struct text line = { 0 };
    text_format(&line, "%s", outage->lost);
    if (!same(survival->each, "node"))
        text_format(&line, " (%s)", counted_text((double)outage->nodes, "node").text);
    text_format(&line, ": ");
    describe_outcome_of(outage, &line);
    text_format(&line, "%s", outage->figures.nodes_added ? "; " : "");
    describe_added_nodes(outage, &line);
    print_labelled(out,
                   outage->answer == ANSWER_YES  ? "Survives"
                   : outage->answer == ANSWER_NO ? "Fails"
                                                 : "Cannot tell",
                   "%s", text_string(&line));
    text_release(&line);
}

static void print_workload(FILE *out, const char *name, const struct hit_workload *workload, int width)
{
    struct text line = { 0 };
    text_format(&line, "  %-*s  %s of %s", width, name, count_text(workload->lowest_ready).text,
                count_text(workload->ready_before).text);
    if (workload->ready_before == 0)
        text_format(&line, ": it had no ready pod before");
    else if (workload->recovery != NEVER)
        text_format(&line, ", back after %s", duration_text(workload->recovery).text);
    else if (workload->ready_at_end > workload->lowest_ready)
        text_format(&line, ", then %s for good", count_text(workload->ready_at_end).text);
    else
        text_format(&line, " for good");
    text_format(&line, "%s%s%s", workload->was_preempted ? ", as it is preempted" : "",
                !*workload->cause        ? ""
                : workload->ready_before ? ": "
                                         : "; ",
                workload->cause);
    print_labelled(out, "", "%s", text_string(&line));
    text_release(&line);
}

static void print_workloads(FILE *out, const struct survival_report *report, const struct outage_case *outage)
{
    size_t shown = workloads_shown(report, outage);
    size_t width = 0;
    for (size_t i = 0; i < shown; i++)
        width = MAX(width, strlen(hit_workload_name(report, outage, &outage->workloads.at[i]).text));
    for (size_t i = 0; i < shown; i++)
        print_workload(out, hit_workload_name(report, outage, &outage->workloads.at[i]).text,
                       &outage->workloads.at[i], (int)MIN(width, LONGEST_NAME));
    if (shown < outage->unrecovered)
        print_labelled(out, "", "  and %s more, of which %s for good",
                       count_text((double)(outage->workloads.len - shown)).text,
                       count_text((double)(outage->unrecovered - shown)).text);
    else if (shown < outage->workloads.len)
        print_labelled(out, "", "  and %s more, back within %s",
                       count_text((double)(outage->workloads.len - shown)).text,
                       duration_text(outage->recovery).text);
}

static void print_cases(FILE *out, const struct survival_report *report)
{
    const struct survival *survival = report->survival;
    size_t listed = report->verbose ? survival->cases.len : MIN(survival->cases.len, MOST_LISTED);
    size_t failing = 0;
    for (size_t i = 0; i < listed; i++) {
        print_heading(out, survival, &survival->cases.at[i]);
        if (report->verbose || i < MOST_DETAILED)
            print_workloads(out, report, &survival->cases.at[i]);
    }
    for (size_t i = listed; i < survival->cases.len; i++)
        failing += survival->cases.at[i].answer == ANSWER_NO;
    if (listed < survival->cases.len)
        print_labelled(out, "", "and %s, of which %s %s",
                       counted_text((double)(survival->cases.len - listed), "more case").text,
                       failing ? count_text((double)failing).text : "none", failing > 1 ? "fail" : "fails");
}

void print_survival(FILE *out, const struct survival_report *report)
{
    const struct survival *survival = report->survival;
    struct text text = { 0 };
    describe_survival(report, &text);
    print_opening(out, text_string(&text));
    fputc('\n', out);
    print_cases(out, report);
    fputc('\n', out);
    text_reset(&text);
    describe_cases(report, &text);
    print_labelled(out, "Cases", "%s", text_string(&text));
    EACH (what_if, report->trace->demand.what_ifs)
        print_labelled(out, "What if", "%s", catalog_text(&report->trace->catalog, *what_if));
    print_release(out, &survival->settings);
    if (survival_hint(survival))
        print_prose(out, "Lost nodes", survival_hint(survival));
    if (!report->verbose)
        print_labelled(out, "More", "--verbose lists every case and workload");
    print_closing_notes(out, &survival->notes);
    text_release(&text);
}
