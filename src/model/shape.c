#include "model/shape.h"

#include "base/hash.h"

void pod_matcher_seal(struct pod_matcher *matcher)
{
    matcher->digest =
        hash_mix(selector_digest(&matcher->labels), selector_digest(&matcher->namespace_labels));
    EACH (namespace, matcher->namespaces)
        matcher->digest = hash_mix(matcher->digest, *namespace);
}

bool pod_matcher_matches(const struct pod_matcher *matcher, const struct shape *shape,
                         const struct labels *namespace_labels)
{
    bool listed = false;
    EACH (namespace, matcher->namespaces)
        listed |= *namespace == shape->namespace;
    return (listed || selector_matches(&matcher->namespace_labels, namespace_labels)) &&
           selector_matches(&matcher->labels, shape->labels);
}

bool host_ports_conflict(struct kube_release release, const struct pod_spec *a, const struct pod_spec *b)
{
    EACH (left, a->ports)
        EACH (right, b->ports)
            if (left->port == right->port && left->protocol == right->protocol &&
                (!left->address || !right->address || left->address == right->address) &&
                (release_has(release, FEATURE_SIDECAR_HOST_PORTS) ||
                 !(left->of_sidecar || right->of_sidecar)))
                return true;
    return false;
}
