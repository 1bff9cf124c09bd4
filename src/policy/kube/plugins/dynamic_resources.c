/* dynamic_resources.c - DynamicResources: refuse nodes that cannot meet a pod's ResourceClaims, and prefer
 * those that meet an earlier choice of firstAvailable
 *
 * Preemption never helps, because upstream does not count on the devices that a victim would free. */
#include "model/devices/omissions.h"
#include "policy/kube/framework/plugin.h"

enum { CANNOT_ALLOCATE, NOT_AVAILABLE };

struct state {
    struct pod_claims claims;
    bool has_given_up;
};

static void release(void *state)
{
    pod_claims_release(&((struct state *)state)->claims);
}

static enum stage pre_filter(const struct call *call)
{
    struct cycle *cycle = call->cycle;
    struct pod_claims *claims = &((struct state *)call->state)->claims;
    if (!pod_needs_devices(cycle->cluster, cycle->shape)) {
        claims->shape = NULL;
        return STAGE_SKIP;
    }
    pod_claims_resolve(claims, cycle->cluster, cycle->shape);
    if (claims->refusal.len)
        cycle->refusal = text_string(&claims->refusal);
    return claims->needs || claims->has_allocated ? STAGE_RUN : STAGE_SKIP;
}

static void note_giving_up(const struct call *call)
{
    struct state *state = call->state;
    if (call->cycle->run && !state->has_given_up)
        note_device_omission(&call->cycle->run->notes,
                             catalog_text(call->cycle->cluster->catalog, call->cycle->shape->namespace),
                             "searches for devices had too many combinations to try, so podsim refused the "
                             "node; simplify the claims");
    state->has_given_up = true;
}

/* A profile may enable the filter without its pre-filter. */
static filter_status filter(const struct call *call, uint32_t node)
{
    const struct pod_claims *claims = &((const struct state *)call->state)->claims;
    if (claims->shape != call->cycle->shape)
        return 0;
    enum claims_verdict verdict =
        pod_claims_fit(claims, call->cycle->cluster, node, !call->cycle->reference).verdict;
    if (verdict == CLAIMS_TOO_COMPLEX)
        note_giving_up(call);
    if (verdict == CLAIMS_MET)
        return 0;
    return REASON(verdict == CLAIMS_ELSEWHERE ? NOT_AVAILABLE : CANNOT_ALLOCATE) | UNRESOLVABLE;
}

static uint64_t filter_among(const struct call *call, const uint32_t *nodes, uint64_t mask)
{
    const struct pod_claims *claims = &((const struct state *)call->state)->claims;
    if (claims->shape != call->cycle->shape)
        return mask;
    struct known_fits known = known_fits(claims, call->cycle->cluster, nodes, mask);
    mask &= ~known.unmet;
    EACH_BIT (bit, mask & ~known.met)
        if (filter(call, nodes[bit]))
            mask &= ~BIT(bit);
    return mask;
}

static uint64_t context_digest(const struct call *call)
{
    return call->cycle->cluster->devices ? devices_revision(call->cycle->cluster) : 1;
}

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    const struct pod_claims *claims = &((const struct state *)call->state)->claims;
    (void)nodes, (void)count;
    return claims->shape == call->cycle->shape && claims->has_scores && call_has(call, FEATURE_DEVICE_SCORE)
               ? STAGE_RUN
               : STAGE_SKIP;
}

static int64_t score(const struct call *call, uint32_t node)
{
    return pod_claims_fit(&((const struct state *)call->state)->claims, call->cycle->cluster, node,
                          !call->cycle->reference)
        .score;
}

static void normalize(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count)
{
    (void)call, (void)nodes;
    normalize_to_highest(scores, count, false);
}

/* Upstream hears of freed devices through their claim's update.  Here the pod's leaving stands for it. */
static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    if (event->type == CLUSTER_EVENT_POD_GONE)
        return pod_needs_devices(call->cycle->cluster, event->pod_before);
    return !event->node_before || event->node_before->labels != event->node_after->labels ||
           event->node_before->node->allocatable.len != event->node_after->node->allocatable.len;
}

const struct kube_plugin dynamic_resources_plugin = {
    .name = "DynamicResources",
    .points = BIT(AT_PRE_ENQUEUE) | FILTERING | BIT(AT_POST_FILTER) | BIT(AT_SCORE) | BIT(AT_RESERVE) |
              BIT(AT_PRE_BIND),
    .weight = 2,
    .skips_by_pod = true,
    .state_size = sizeof(struct state),
    .release = release,
    .pre_filter = pre_filter,
    .filter = filter,
    .filter_among = filter_among,
    .context_digest = context_digest,
    .reasons = REASONS("cannot allocate all claims", "resourceclaim not available on the node"),
    .pre_score = pre_score,
    .score = score,
    .normalize = normalize,
    .retry_events = BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) |
                    BIT(CLUSTER_EVENT_POD_GONE) | OBJECT_EVENTS,
    .retry_kinds = { [KIND_DEVICE_CLASS] = true,
                     [KIND_RESOURCE_SLICE] = true,
                     [KIND_DEVICE_TAINT_RULE] = true,
                     [KIND_RESOURCE_CLAIM] = true,
                     [KIND_RESOURCE_CLAIM_TEMPLATE] = true },
    .queueing_hint = queueing_hint,
};
