#include "input/readers/repeated_preemption.h"

#include "base/text.h"

/* A refusal that preempts ends with the filters' reasons.  Any other goes on to say why nothing helped. */
static bool is_left_by_preemption(const char *message)
{
    return starts_with(message, "0/") && !strstr(message, ". ");
}

bool is_repeated_preemption(struct value patch, struct value pod, kube_version scheduler)
{
    /* A message that names the node changes along with it. */
    if (!*text_at(patch, "status.nominatedNodeName") ||
        (scheduler && release_has(release_of(scheduler), FEATURE_TEXT_PREEMPTION_FOUND)))
        return false;
    EACH_CHILD (condition, value_at(pod, "status.conditions"))
        if (is_left_by_preemption(text_at(condition.value, "message")))
            return true;
    return false;
}
