/* extender_client.h - put one question to an extender, under upstream's rules for its failures
 *
 * A live run asks the extender, and keeps the answer.  A run that was read back from results gives the answer
 * that was kept, and contacts nothing. */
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
    struct map last_answers; /* by pod and verb: a digest */
    int late_in_a_row[EXTENDER_VERBS];
};

void extender_client_release(void *state);

/* Whether the extender is to hear of this cycle's pod. */
bool extender_client_applies(const struct call *call);

/* Whether it is asked, and so needs a request. */
bool extender_client_is_live(const struct call *call);

/* The answer, in a form of replies.h, which the caller owns; or NULL if the extender is passed over or the
 * run has failed.  Takes the reference to `request`, to which the pod is added. */
json_t *extender_client_call(const struct call *call, enum extender_verb verb, json_t *request,
                             const uint32_t *nodes, size_t count);

/* Fail the run over an answer. */
void extender_client_fail(const struct call *call, enum extender_verb verb, const char *problem);

#endif
