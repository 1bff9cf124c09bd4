/* default_evictor.h - the Kubernetes descheduler's DefaultEvictor: which pods no plugin may evict */
#ifndef POLICY_DESCHEDULER_DEFAULT_EVICTOR_H
#define POLICY_DESCHEDULER_DEFAULT_EVICTOR_H

#include "policy/descheduler/arguments.h"
#include "policy/descheduler/pod_index.h"
#include "policy/descheduler/skip_reason.h"

/* The checks that DefaultEvictor and MigrationController have in common. */
struct protections {
    uint64_t traits;  /* a pod with any of these is protected */
    int64_t priority; /* a pod with this priority or higher is protected */
    struct selector labels;
};

enum skip_reason protections_check(const struct protections *protections, const struct pod_info *info);

/* Read `priorityThreshold.value` and `labelSelector`.  `traits` is set to those that are protected by
 * default. */
struct protections protections_read(const struct args_reading *reading, struct value args,
                                    bool evicts_critical);

extern const struct field default_evictor_fields[], priority_threshold_fields[];

struct default_evictor *default_evictor_read(const struct args_reading *reading, struct value args);

/* Look up the PriorityClass in priorityThreshold.name.  Errors are reported through the decoder. */
void default_evictor_prepare(struct default_evictor *evictor, struct decoder *decoder,
                             const struct trace *trace);

/* Upstream's Filter.  If the pod is younger than minPodAge, *recheck_at is lowered to the time at which the
 * pod will be old enough. */
enum skip_reason default_evictor_filter(const struct default_evictor *evictor,
                                        const struct pod_index *pod_index, const struct pod_info *info,
                                        usec now, usec *recheck_at);

/* These two make up upstream's PreEvictionFilter.  The first applies namespaceLabelSelector.  The second
 * returns the selector of the nodes that nodeFit searches, or NULL if nodeFit is off. */
bool default_evictor_selects_namespace(const struct default_evictor *evictor, const struct cluster *cluster,
                                       sym namespace);
const struct selector *default_evictor_fit_nodes(const struct default_evictor *evictor);

/* See pass_filter_is_fixed. */
bool default_evictor_filter_is_fixed(const struct default_evictor *evictor);
bool default_evictor_prefilter_is_fixed(const struct default_evictor *evictor);

#endif
