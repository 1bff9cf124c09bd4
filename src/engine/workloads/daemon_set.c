/* daemon_set.c - one pod for each node that the template suits, updated a few nodes at a time */
#include "engine/workloads/workload_state.h"

/* A node's pods of the current revision and of any other. */
struct post {
    uint32_t current, outdated;
    bool wanted;
};

static bool is_available(const struct workload_state *owner, uint32_t pod)
{
    return pod != NONE && owner->engine->pod_states.at[pod].available;
}

static void order_deletion(struct workload_state *owner, uint32_t pod)
{
    if (pod != NONE && pod_is_active(owner->engine, pod))
        vec_push(owner->deletions, pod);
}

/* Without surge the old pod goes first, and the node is bare until the new one is available. */
static void replace_in_turn(struct workload_state *owner, const struct post *posts, size_t count,
                            int32_t limit)
{
    for (size_t node = 0; node < count; node++)
        limit -= posts[node].wanted && !is_available(owner, posts[node].current) &&
                 !is_available(owner, posts[node].outdated);
    for (size_t node = 0; node < count; node++)
        if (posts[node].wanted && (!is_available(owner, posts[node].outdated) || limit-- > 0))
            order_deletion(owner, posts[node].outdated);
}

static void replace_by_surge(struct workload_state *owner, const struct post *posts, size_t count,
                             int32_t limit)
{
    for (size_t node = 0; node < count; node++)
        limit -= posts[node].current != NONE && posts[node].outdated != NONE;
    for (uint32_t node = 0; node < count; node++) {
        if (!posts[node].wanted || posts[node].outdated == NONE)
            continue;
        if (is_available(owner, posts[node].current))
            order_deletion(owner, posts[node].outdated);
        else if (posts[node].current == NONE && (!is_available(owner, posts[node].outdated) || limit-- > 0))
            workload_order_creation(owner, owner->revision, node);
    }
}

static void sync_daemons(struct workload_state *owner)
{
    const struct cluster *cluster = owner->engine->cluster;
    const struct node_rules *rules = owner->workload->revisions.at[owner->revision].shape->spec->node_rules;
    struct post *posts = NEW(struct post, cluster->node_slots);
    for (size_t node = 0; node < cluster->node_slots; node++)
        posts[node] = (struct post){ NONE, NONE, false };
    EACH (pod, owner->pods) {
        const struct pod_state *state = &owner->engine->pod_states.at[*pod];
        if (state->place != NONE)
            *(state->revision == owner->revision ? &posts[state->place].current
                                                 : &posts[state->place].outdated) = *pod;
    }
    int32_t wanted = 0;
    for (uint32_t node = 0; node < cluster->node_slots; node++) {
        struct post *post = &posts[node];
        bool selected = cluster->nodes[node] && node_rules_select(rules, cluster->nodes[node]);
        post->wanted = selected && node_rules_tolerate_node(rules, cluster->nodes[node]);
        wanted += post->wanted;
        if (post->wanted && post->current == NONE && post->outdated == NONE)
            workload_order_creation(owner, owner->revision, node);
        if (!selected) {
            order_deletion(owner, post->current);
            order_deletion(owner, post->outdated);
        }
    }
    int32_t surge = int_or_percent_of(owner->spec->max_surge, wanted, true);
    if (owner->spec->strategy == UPDATE_ROLLING && surge)
        replace_by_surge(owner, posts, cluster->node_slots, surge);
    else if (owner->spec->strategy == UPDATE_ROLLING)
        replace_in_turn(owner, posts, cluster->node_slots,
                        MAX(1, int_or_percent_of(owner->spec->max_unavailable, wanted, true)));
    free(posts);
}

/* A sync looks at every node, and a pod becoming available matters only to a rollout. */
static void observe(struct workload_state *owner, uint32_t pod, enum pod_news news)
{
    if (news != NEWS_AVAILABLE || (size_t)owner->revisions[owner->revision].present < owner->pods.len)
        workload_sync_now(owner, pod, news);
}

const struct workload_ops daemon_set_ops = { .sync = sync_daemons,
                                             .observe = observe,
                                             .follows_nodes = true };
