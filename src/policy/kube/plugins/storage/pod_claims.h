/* pod_claims.h - what the plugins for volumes have in common */
#ifndef POLICY_KUBE_PLUGINS_STORAGE_POD_CLAIMS_H
#define POLICY_KUBE_PLUGINS_STORAGE_POD_CLAIMS_H

#include "model/storage/claims.h"
#include "policy/kube/framework/plugin.h"

/* The state of a plugin whose refusals name a claim. */
struct claim_refusal {
    char text[640];
};

/* Refuse the cycle's pod with the words `persistentvolumeclaim "NAME"` and then the format's. */
PRINTF_LIKE(3) void refuse_for_claim(const struct call *call, uint32_t claim, const char *format, ...);

/* Whether the event is about a claim that the cycle's pod names. */
bool is_about_own_claim(const struct call *call, const struct cluster_event *event);

/* For events about nodes: whether the node is new, or its labels have changed. */
static inline bool has_new_labels(const struct cluster_event *event)
{
    return !event->node_before || event->node_before->labels != event->node_after->labels;
}

#endif
