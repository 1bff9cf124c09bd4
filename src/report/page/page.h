/* page.h - a whole report, as one HTML page that needs no network, or as Markdown, which has no charts */
#ifndef REPORT_PAGE_PAGE_H
#define REPORT_PAGE_PAGE_H

#include "report/render/document.h"
#include "report/render/subject.h"

/* Only the time slider grows with the number of pods and nodes, and only up to a limit.  Errors are left in
 * the database or the stream. */
void write_page(FILE *out, enum markup markup, struct database *database, const struct subject *subject);

#endif
