/* instance.h - one instance of a loaded plugin: what its accessors read, and what it has asked for */
#ifndef POLICY_PLUGIN_HOST_INSTANCE_H
#define POLICY_PLUGIN_HOST_INSTANCE_H

#include "policy/kube/framework/reasons.h"
#include "policy/plugin_host/loaded_plugin.h"

/* What an accessor reads, beyond the node object. */
enum reads {
    READS_NODE_RULES = 1,
    READS_USAGE = 2,
    READS_THE_REST = 4,
    READS_EVERYTHING = 7,
};

/* A zeroed one has not started. */
struct podsim_call {
    const struct loaded_plugin *plugin;
    const struct cluster *cluster;
    struct run *run;
    void *state;
    unsigned reads, declared_reads;
    json_t *args, *unread_args; /* flat */

    /* Of the stage in hand. */
    const struct call *loop;                    /* where it may allow and reject; else NULL */
    bool (*evict)(void *context, uint32_t pod); /* or NULL */
    void *evict_context;
    struct text reason;
    usec permit_timeout;

    struct reasons reasons;
    bool had_score_out_of_range;      /* one that could not be cached has been given as 1 */
    struct map failed_binds, victims; /* counts, by pod */
    index_vec nodes, pods;
    VEC(int32_t) gpu_room;
    VEC(uint8_t) gpu_numbers; /* in the same order; 0 for one that cannot be shared */
    struct symbols names;
};

/* `args` is JSON, or empty. */
void instance_start(podsim_call *call, const struct loaded_plugin *plugin, const char *args,
                    const struct cluster *cluster, struct run *run);
void instance_release(void *state);

/* "namespace/name", for messages. */
struct full_name instance_pod_name(podsim_call *call, uint32_t pod);

#endif
