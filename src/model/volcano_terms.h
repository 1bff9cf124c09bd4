/* volcano_terms.h - what a gang asks of Volcano beyond a minimum: a network topology, and subgroups */
#ifndef MODEL_VOLCANO_TERMS_H
#define MODEL_VOLCANO_TERMS_H

#include "model/shape.h"

enum network_mode { NETWORK_NONE, NETWORK_HARD, NETWORK_SOFT };

/* A networkTopology: the pods must, or should, lie within one HyperNode. */
struct network_request {
    enum network_mode mode;
    int32_t highest_tier; /* -1 if it is not stated as a number */
    sym tier_name;        /* highestTierName, or empty */
};

/* A task's partitionPolicy, or an entry of a PodGroup's subGroupPolicy. */
struct subgroup_policy {
    sym role; /* for a partitionPolicy: the task, whose pods are divided by their index */
    /* Otherwise the selected pods are divided by their values of these labels. */
    struct selector selector;
    SPAN(sym) keys;
    int32_t size;    /* how many pods of a subgroup must start together */
    int32_t minimum; /* how many subgroups must start together */
    struct network_request network;
};

struct volcano_terms {
    struct network_request network;
    SPAN(struct subgroup_policy) subgroups;
    /* For a Volcano Job: the part of the gang's min_resources that its templates state only as limits; a
     * resource may be listed more than once.  Volcano's controller leaves that out of the PodGroup, because
     * it reads the templates before they get defaults. */
    amounts only_limited;
    bool unpreemptable;  /* volcano.sh/preemptable is false on the PodGroup */
    bool overrides_pods; /* a Volcano Job states it, and its controller copies that over the pods' own */
};

#endif
