/* sections.h - the parts of a report, for report/page/page.c to put in order
 *
 * Each writes into the document's current section, and nothing if it has nothing to say.  Those named draw_
 * are for HTML alone. */
#ifndef REPORT_PAGE_SECTIONS_H
#define REPORT_PAGE_SECTIONS_H

#include "report/render/document.h"
#include "report/render/subject.h"
#include "report/render/svg_chart.h"
#include "report/sweep/figures.h"

struct report {
    struct document document;
    struct database *database;
    const struct subject *subject;
    SPAN(struct shown_run) runs; /* the subject's first runs, as many as there are colours */
    double end_s;                /* of the longest, so that all share one time axis */
    struct sweep_figures sweep;  /* zeroed unless the subject is a sweep */
    bool has_slider;
};

static inline struct axis time_axis(const struct report *report)
{
    return (struct axis){ "time since the trace's start", "s", MAX(report->end_s, 1e-6),
                          report->subject->origin };
}

static inline enum colour colour_of(const struct report *report, const struct shown_run *run)
{
    return run_colour((size_t)(run - report->runs.at));
}

/* verdict_tables.c */
void write_verdict(struct report *report);
void write_groups(struct report *report);
void write_first_differences(struct report *report);

/* drain_tables.c */
void write_drains(struct report *report);

/* openings.c */
void write_openings(struct report *report);
void write_loops(struct report *report, const struct shown_run *run);

/* sweep_section.c */
void write_sweep_conclusion(struct report *report);
void write_sweep_front(struct report *report);

/* sweep_charts.c */
void draw_sweep_settings(struct report *report);

/* slider/slider.c */
void draw_slider(struct report *report);

/* run_tables.c */
void write_what_ifs(struct report *report);
void write_figures(struct report *report);
void write_causes(struct report *report);
void write_gpus(struct report *report);
void write_evictions(struct report *report);
void write_stuck_jobs(struct report *report);
void write_worst_waits(struct report *report);
void write_assumptions(struct report *report);
void write_commands(struct report *report);

/* curves.c */
void draw_throughput(struct report *report);
void draw_waits(struct report *report);
void draw_queue(struct report *report);
void draw_utilisation(struct report *report);
void draw_gpus(struct report *report);
void draw_cost(struct report *report);
void draw_replicas(struct report *report);
void draw_shares(struct report *report);
void draw_evictions(struct report *report);

/* timeline_charts.c */
void draw_node_load(struct report *report);
void draw_jobs(struct report *report);

#endif
