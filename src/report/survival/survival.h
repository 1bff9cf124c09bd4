/* survival.h - the answer of podsim survive, as text, as JSON, and as a page */
#ifndef REPORT_SURVIVAL_SURVIVAL_H
#define REPORT_SURVIVAL_SURVIVAL_H

#include "report/render/document.h"
#include "report/survival/wording.h"

void print_survival(FILE *out, const struct survival_report *report);
void print_survival_json(FILE *out, const struct survival_report *report);

/* `command` is the command line, for the reader to repeat. */
void write_survival_page(FILE *out, enum markup markup, const struct survival_report *report,
                         const char *command);

#endif
