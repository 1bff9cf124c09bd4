/* default_evictor.h - the Kubernetes descheduler's DefaultEvictor: which pods no plugin may evict */
#ifndef POLICY_DESCHEDULER_DEFAULT_EVICTOR_H
#define POLICY_DESCHEDULER_DEFAULT_EVICTOR_H

#include "policy/descheduler/pass.h"

/* The part of it that MigrationController has too. */
struct protections {
    uint64_t traits;  /* a pod with any of these is protected */
    int64_t priority; /* so is one of this priority or more */
    struct selector labels;
};

enum skip_reason protections_check(const struct protections *protections, const struct pod_info *info);

/* From `priorityThreshold.value` and `labelSelector`, with the traits that are protected unless lifted. */
struct protections protections_read(const struct args_reading *reading, struct value args,
                                    bool evicts_critical);

extern const struct field default_evictor_fields[], priority_threshold_fields[];

struct default_evictor *default_evictor_read(const struct args_reading *reading, struct value args);

/* Look up the PriorityClass that it names.  Failure is the decoder's. */
void default_evictor_prepare(struct default_evictor *evictor, struct decoder *decoder,
                             const struct trace *trace);

enum skip_reason default_evictor_filter(const struct default_evictor *evictor, struct pass *pass,
                                        const struct pod_info *info);
enum skip_reason default_evictor_prefilter(const struct default_evictor *evictor, struct pass *pass,
                                           const struct pod_info *info);

/* See pass_filter_is_fixed. */
bool default_evictor_filter_is_fixed(const struct default_evictor *evictor);
bool default_evictor_prefilter_is_fixed(const struct default_evictor *evictor);

#endif
