/* extender_client.h - make one call to an extender, and handle failures as upstream does
 *
 * A live run calls the extender and stores the answer.  A run that was read back from a results file uses the
 * stored answer, and contacts nothing. */
#ifndef POLICY_EXTENDER_EXTENDER_CLIENT_H
#define POLICY_EXTENDER_EXTENDER_CLIENT_H

#include "policy/extender/extender.h"
#include "policy/extender/replies.h"
#include "policy/kube/framework/reasons.h"

/* The state of an extender's plugin. */
struct extender_client {
    struct wire wire;
    struct connection *connection;
    struct parser *parser;
    struct text reply;
    struct reasons reasons;
    struct map last_answers; /* by pod and verb: a digest of the last stored answer */
    int late_in_a_row[EXTENDER_VERBS];
};

void extender_client_release(void *state);

/* Whether the extender should be consulted about this cycle's pod. */
bool extender_client_applies(const struct call *call);

/* Whether the extender is really called, so that a request must be built. */
bool extender_client_is_live(const struct call *call);

/* Return the answer, in one of the forms in replies.h, which the caller owns.  Return NULL if a failed call
 * was ignored, no answer is stored, or the run has failed.  Takes the reference to `request`, and adds the
 * pod to it. */
json_t *extender_client_call(const struct call *call, enum extender_verb verb, json_t *request,
                             const uint32_t *nodes, size_t count);

/* Fail the run because of a problem with a call or its answer. */
void extender_client_fail(const struct call *call, enum extender_verb verb, const char *problem);

#endif
