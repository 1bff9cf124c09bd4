/* similar_pools.c - which pools --balance-similar-node-groups treats as one */
#include <math.h>

#include "base/text.h"
#include "policy/cluster_autoscaler/autoscaler.h"

#define MOST_ALLOCATABLE_DIFFERENCE 0.05

/* The labels that name a node, its place or its group, which upstream ignores on every cloud or on one. */
static const char ignored_labels[] = HOSTNAME_LABEL
    " " ZONE_LABEL " topology.kubernetes.io/region failure-domain.beta.kubernetes.io/zone "
    "failure-domain.beta.kubernetes.io/region beta.kubernetes.io/fluentd-ds-ready kops.k8s.io/instancegroup "
    "alpha.eksctl.io/instance-id alpha.eksctl.io/nodegroup-name eks.amazonaws.com/nodegroup "
    "k8s.amazonaws.com/eniConfig lifecycle topology.ebs.csi.aws.com/zone topology.k8s.aws/zone-id "
    "topology.gke.io/zone agentpool kubernetes.azure.com/agentpool topology.disk.csi.azure.com/zone "
    "aksEngineVersion creationSource poolName resourceNameSuffix kubernetes.azure.com/node-image-version "
    "kubernetes.azure.com/consolidated-additional-properties";

/* podsim gives the label node-pool to the template of a pool that lists no labels. */
static bool has_label_from_podsim(const struct autoscaler *autoscaler,
                                  const struct node_template *node_template)
{
    return autoscaler->pools->plans.at[node_template->pool].template &&
           autoscaler->pricing.pools.at[node_template->pool].nodes.len == 0;
}

static bool is_compared(const struct autoscaler *autoscaler, const struct node_template *node_template,
                        const char *key)
{
    const struct catalog *catalog = autoscaler->run->catalog;
    const struct autoscaler_flags *flags = &autoscaler->pools->flags;
    if (flags->balancing_labels)
        return is_one_of(key, catalog_text(catalog, flags->balancing_labels));
    return !is_one_of(key, ignored_labels) && !is_one_of(key, catalog_text(catalog, flags->ignored_labels)) &&
           !(same(key, "node-pool") && has_label_from_podsim(autoscaler, node_template));
}

/* Whether `b` has every label and amount of `a` that is compared. */
static bool has_all_of(const struct autoscaler *autoscaler, const struct node_template *a,
                       const struct node_template *b)
{
    EACH (label, *a->model->labels)
        if (labels_get(b->model->labels, label->key) != label->value &&
            is_compared(autoscaler, a, catalog_text(autoscaler->run->catalog, label->key)))
            return false;
    if (autoscaler->pools->flags.balancing_labels)
        return true;
    EACH (amount, a->model->node->allocatable) {
        double own = (double)amount->value;
        double other = (double)amount_of(b->model->node->allocatable, amount->resource);
        if (fabs(own - other) > MOST_ALLOCATABLE_DIFFERENCE * MAX(own, other))
            return false;
    }
    return true;
}

bool templates_are_similar(const struct autoscaler *autoscaler, const struct node_template *a,
                           const struct node_template *b)
{
    return has_all_of(autoscaler, a, b) && has_all_of(autoscaler, b, a);
}
