/* session_run.h - run one scheduling session */
#ifndef POLICY_VOLCANO_SESSION_RUN_H
#define POLICY_VOLCANO_SESSION_RUN_H

#include "policy/volcano/session.h"

/* Open a session, run the configured actions, and close the session.  Afterwards `session->clock` is the time
 * at which the session ended. */
void session_run(struct session *session);

#endif
