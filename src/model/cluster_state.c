#include "model/cluster_state.h"

/* A namespace that is not in the cluster has no labels. */
static const struct labels *namespace_labels(const struct cluster *cluster, sym namespace)
{
    static const struct labels none = { 0 };
    const struct labels *labels = map_pointer(&cluster->namespace_labels, namespace);
    return labels ? labels : &none;
}

bool cluster_matches(const struct cluster *cluster, const struct pod_matcher *matcher,
                     const struct shape *shape)
{
    return pod_matcher_matches(matcher, shape, namespace_labels(cluster, shape->namespace));
}
