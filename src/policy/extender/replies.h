/* replies.h - read an extender's replies as kube-scheduler reads them
 *
 * Keys match in any letter case, unknown keys are ignored, and null counts as empty.  Each function reduces a
 * reply to an answer in the form shown, which the caller owns.  For an invalid reply it returns NULL, with
 * `problem` set. */
#ifndef POLICY_EXTENDER_REPLIES_H
#define POLICY_EXTENDER_REPLIES_H

#include "format/value.h"
#include "policy/extender/wire.h"

/* The request that a reply belongs to. */
struct extender_request {
    const struct wire *wire;
    const uint32_t *nodes; /* the nodes that were sent */
    size_t count;
    bool by_name; /* nodeCacheCapable */
    struct error problem;
};

/* {"refused": {NODE: REASON}, "unresolvable": {NODE: REASON}, "returnedNodes": BOOLEAN} */
json_t *filter_answer(struct extender_request *extender_request, struct value reply);

/* {NODE: SCORE}, without the nodes that score 0 */
json_t *prioritize_answer(struct extender_request *extender_request, struct value reply);

/* {NODE: {"victims": [POD ID], "violations": INTEGER}} */
json_t *preempt_answer(struct extender_request *extender_request, struct value reply);

/* The id of a node that is present, or NONE. */
uint32_t node_named(const struct cluster *cluster, const char *name);

#endif
