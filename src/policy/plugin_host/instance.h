/* instance.h - one instance of a loaded plugin: its state, and what its current stage may read and do */
#ifndef POLICY_PLUGIN_HOST_INSTANCE_H
#define POLICY_PLUGIN_HOST_INSTANCE_H

#include "policy/kube/framework/reasons.h"
#include "policy/plugin_host/loaded_plugin.h"

/* What an accessor reads in addition to the Node object. */
enum reads {
    READS_NODE_RULES = 1,
    READS_USAGE = 2,
    READS_THE_REST = 4,
    READS_EVERYTHING = 7,
};

/* A zeroed instance has not been started. */
struct podsim_call {
    const struct loaded_plugin *plugin;
    const struct cluster *cluster;
    struct run *run;
    void *state;
    unsigned reads, declared_reads;
    json_t *args, *unread_args; /* keyed by dotted path, such as "a.b.0" */

    /* These fields describe the current stage. */
    const struct call *loop;                    /* NULL unless the stage may allow and reject pods */
    bool (*evict)(void *context, uint32_t pod); /* NULL unless the stage may evict pods */
    void *evict_context;
    struct text reason;
    usec permit_timeout;

    struct reasons reasons;
    bool had_score_out_of_range;      /* some score was out of range, and was cached as 1 */
    struct map failed_binds, victims; /* counts, by pod */
    index_vec nodes, pods;
    VEC(int32_t) gpu_room;
    VEC(uint8_t) gpu_numbers; /* parallel to gpu_room; 0 for a GPU that cannot be shared */
    struct symbols names;
};

/* `args` is JSON, or empty. */
void instance_start(podsim_call *call, const struct loaded_plugin *plugin, const char *args,
                    const struct cluster *cluster, struct run *run);
void instance_release(void *state);

/* "namespace/name", for messages. */
struct full_name instance_pod_name(podsim_call *call, uint32_t pod);

#endif
