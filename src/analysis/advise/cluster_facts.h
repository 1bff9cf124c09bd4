/* cluster_facts.h - what several checks ask about the input and its baseline */
#ifndef ANALYSIS_ADVISE_CLUSTER_FACTS_H
#define ANALYSIS_ADVISE_CLUSTER_FACTS_H

#include "analysis/advise/check.h"

/* The name of the pod's workload, or its own if it has none. */
sym pod_owner_name(const struct run *run, const struct run_pod *pod);

bool workload_is_service(const struct workload *workload);
bool trace_has_services(const struct trace *trace);
#define NO_SERVICES "nothing, as the input has no Deployment or StatefulSet"

/* The latest version of each object that exists at the input's end, by version_key. */
struct map final_versions(const struct trace *trace);
uint64_t version_key(enum kind kind, sym namespace, sym name);

/* Whether the input shows a node autoscaler that the policy lacks. */
bool node_autoscaler_is_missing(const struct adviser *adviser);
#define MISSING_AUTOSCALER                                                                                   \
    "The cluster has a node autoscaler that might make room; add karpenter or autoscale to -p."

#endif
