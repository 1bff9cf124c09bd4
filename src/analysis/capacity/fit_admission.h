/* fit_admission.h - what the API server's admission does to the pods that `fit` creates */
#ifndef ANALYSIS_CAPACITY_FIT_ADMISSION_H
#define ANALYSIS_CAPACITY_FIT_ADMISSION_H

#include "analysis/capacity/desired_pods.h"
#include "model/cluster.h"
#include "model/quota_accounts.h"
#include "run/run.h"

struct admission_refusal {
    enum cause cause;
    struct full_name by; /* the ResourceQuota or the LimitRange */
    struct text why;
};

struct fit_admission {
    const struct trace *trace;
    VEC(const struct object *) new_quotas; /* the manifests' own */
    struct map tolerant_shapes;            /* what ExtendedResourceToleration makes of a shape, by its id */
    struct quota_accounts accounts;
};

/* Call this after desired_pods_convert, and before anything else holds the cluster's catalog.  Return 0, or
 * -1 with err set.  Release the result in both cases. */
int fit_admission_prepare(struct fit_admission *admission, const struct trace *manifests,
                          struct trace *cluster, const desired_pods_list *wanted,
                          const struct settings *settings, struct error *err);
void fit_admission_release(struct fit_admission *admission);

/* Count the cluster's pods against its quotas and those of the manifests. */
void fit_admission_start(struct fit_admission *admission, const struct cluster *cluster);

/* Return the shape that a new pod gets, and count that pod.  If the pod is refused, return NULL and fill in
 * `refusal`, whose text the caller releases. */
const struct shape *fit_admission_admit(struct fit_admission *admission, const struct shape *shape,
                                        const struct settings *settings,
                                        const struct forbidden_spec *forbidden,
                                        struct admission_refusal *refusal);

/* Note the quotas that might refuse the claims or the workloads of the wanted pods. */
void fit_admission_note_unchecked(const struct fit_admission *admission, const desired_pods_list *wanted,
                                  struct notes *notes);

#endif
