/* gpu_overview.h - the table with which a comparison of a GPU cluster leads
 *
 * It has a column for each policy, and its figures are means over the seeds. */
#ifndef REPORT_RENDER_GPU_OVERVIEW_H
#define REPORT_RENDER_GPU_OVERVIEW_H

#include "report/render/document.h"
#include "report/render/subject.h"

/* The table is empty unless a pod waited for GPUs under some policy.  Otherwise `caption` gets a sentence
 * that says what the rows mean.  The caller releases both. */
struct table gpu_overview(struct database *database, const struct subject *comparison, struct text *caption);

#endif
