/* volcano_policies.h - when it matters that podsim does not follow the policies of a Volcano Job
 *
 * A Job may ask to be aborted when it loses a pod, whereas podsim replaces the pod.  That changes an answer
 * only if the run takes one of the Job's pods. */
#ifndef RUN_VOLCANO_POLICIES_H
#define RUN_VOLCANO_POLICIES_H

#include "run/run.h"

/* Add an omission for each such Job that has lost a pod in the run. */
void run_note_volcano_policies(struct run *run);

#endif
