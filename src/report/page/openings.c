/* openings.c - what the terminal concludes about each run
 *
 * The lines are the terminal's own, printed into memory and read back, so that the two cannot disagree. */
#include "report/page/sections.h"
#include "report/render/format.h"
#include "report/render/opening.h"
#include "report/text/disruptions.h"
#include "report/text/summary.h"

struct loops {
    struct document *document;
    const char *run; /* NULL if it is the only one */
};

static void write_loop(void *context, const char *label, const char *text)
{
    const struct loops *loops = context;
    struct text heading = { 0 };
    text_format(&heading, "%s%s%s", label, loops->run ? " under " : "", loops->run ? loops->run : "");
    document_paragraph(loops->document, COLOUR_WAITING, text_string(&heading), "%s", text);
    text_release(&heading);
}

/* A loop hardly shows in the waits, so it stands out from the other findings. */
void write_loops(struct report *report, const struct shown_run *run)
{
    struct capture lines;
    print_loops(&(struct summary){ capture_open(&lines), report->database, run->id, false });
    char *printed = capture_close(&lines);
    visit_labelled(printed, write_loop,
                   &(struct loops){ &report->document, report->runs.len > 1 ? run->name : NULL });
    free(printed);
}

/* A comparison opens with its verdicts instead. */
void write_openings(struct report *report)
{
    if (report->subject->comparison_id)
        return;
    EACH (run, report->runs) {
        struct text opening = { 0 };
        struct capture findings;
        describe_run(report->database, run->id, &opening);
        document_paragraph(&report->document, colour_of(report, run), report->runs.len > 1 ? run->name : NULL,
                           "%s", text_string(&opening));
        write_loops(report, run);
        print_findings(capture_open(&findings), report->database, run->id);
        document_labelled(&report->document, &findings);
        text_release(&opening);
    }
}
