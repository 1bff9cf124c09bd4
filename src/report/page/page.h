/* page.h - a whole report, as one HTML page that needs no network, or as Markdown, which has no charts */
#ifndef REPORT_PAGE_PAGE_H
#define REPORT_PAGE_PAGE_H

#include "report/render/document.h"
#include "report/render/subject.h"

/* Its size does not grow with the number of pods or nodes.  Errors are left in the database or the stream. */
void write_page(FILE *out, enum markup markup, struct database *database, const struct subject *subject);

#endif
