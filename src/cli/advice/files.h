/* files.h - the files of `podsim advise --write`
 *
 * Item N has N.yaml and N.sh for its patch, and N-NAME for each file of its policy.  Functions return 0, or
 * -1 with the invocation's error set. */
#ifndef CLI_ADVICE_FILES_H
#define CLI_ADVICE_FILES_H

#include "cli/command.h"
#include "report/advice/advice_report.h"

/* Call this before the work starts, so that a mistake costs no time. */
int make_advice_folder(struct invocation *call, const char *folder);

/* Write the files, and put their paths into the deliveries.  If any file is in the way, none
 * is written.  Set *stale to the number of files of earlier advice that remain. */
int write_advice_files(struct invocation *call, const char *folder, struct findings *findings,
                       struct delivery *deliveries, size_t *stale);

#endif
