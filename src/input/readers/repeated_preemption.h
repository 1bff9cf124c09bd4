/* repeated_preemption.h - tell the two meanings of a status patch that sets only nominatedNodeName
 *
 * Such a patch usually announces a binding, and is then no refusal.  But it is also all that changes when a
 * pod preempts a second time, on another node. */
#ifndef INPUT_READERS_REPEATED_PREEMPTION_H
#define INPUT_READERS_REPEATED_PREEMPTION_H

#include "format/value.h"
#include "model/release.h"

/* `pod` is the patch's result, and may be absent.  `scheduler` is the version that sent the patch, or 0. */
bool is_repeated_preemption(struct value patch, struct value pod, kube_version scheduler);

#endif
