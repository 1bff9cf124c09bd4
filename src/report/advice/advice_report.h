/* advice_report.h - what advise found, for a terminal, a program or a browser
 *
 * A policy's file may hold keys, so no report shows its text. */
#ifndef REPORT_ADVICE_ADVICE_REPORT_H
#define REPORT_ADVICE_ADVICE_REPORT_H

#include "analysis/advise/advice.h"
#include "report/render/document.h"
#include "run/settings.h"

/* Where an item's files are, and the commands that show its effect.  Each text may be NULL. */
struct delivery {
    const char *patch, *script; /* paths */
    const char *policy;         /* for -p */
    const char *policy_files;   /* the paths in it that were written, as a phrase */
    const char *apply;          /* the command that runs the script */
    const char *before, *after; /* commands; a single one that shows both is `after` */
};

struct advice_report {
    const struct findings *findings;
    const struct delivery *deliveries; /* one for each item */
    const struct settings *settings;
    const char *inputs, *policy;
    const char *folder; /* of --write, or NULL */
    size_t stale_files; /* in it, from an earlier run */
    bool verbose;
};

void print_advice(FILE *out, const struct advice_report *report);
void print_advice_json(FILE *out, const struct advice_report *report);
void write_advice_page(FILE *out, enum markup markup, const struct advice_report *report,
                       const char *command);

#endif
