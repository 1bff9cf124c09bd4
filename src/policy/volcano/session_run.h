/* session_run.h - run one scheduling session */
#ifndef POLICY_VOLCANO_SESSION_RUN_H
#define POLICY_VOLCANO_SESSION_RUN_H

#include "policy/volcano/session.h"

/* Open a session, run the actions, and close it.  It ends at `clock`. */
void session_run(struct session *session);

#endif
