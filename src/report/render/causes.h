/* causes.h - the stored causes of a wait, in plain words */
#ifndef REPORT_RENDER_CAUSES_H
#define REPORT_RENDER_CAUSES_H

#include "results/db/database.h"

/* A shorter wait needs no explanation. */
#define NOTABLE_WAIT_S 1.0

/* Append a clause that can follow "because", such as "no single node had enough free cpu".  `cause` and
 * `detail` are the columns of those names in a results file; `detail` may be empty. */
void describe_cause(const char *cause, const char *detail, struct text *out);

/* The cause of most waiting may only have delayed pods that something else then blocks for good.  If another
 * cause blocks at least half as many pods at the run's end, append its clause and return true. */
bool describe_final_cause(struct database *database, int64_t run_id, struct text *out);
/* Whether the cause says why pods could not be placed, and not just that scheduling takes time. */
bool cause_blocks_pods(const char *cause);

/* False for the time of a pod's own scheduling cycle, and for time that podsim cannot account for. */
bool cause_explains_delay(const char *cause);

#endif
