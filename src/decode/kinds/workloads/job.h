/* job.h - the fields of a Job's spec, which a CronJob's jobTemplate shares */
#ifndef DECODE_KINDS_WORKLOADS_JOB_H
#define DECODE_KINDS_WORKLOADS_JOB_H

#include "decode/kinds/scheduling/native_gangs.h"

extern const struct field pod_failure_policy_fields[], success_policy_fields[];

/* clang-format off */
#define JOB_SPEC_FIELDS \
    INTEGER("parallelism"), INTEGER("completions"), INTEGER("backoffLimit"), INTEGER("activeDeadlineSeconds"), \
    FLAG("suspend"), TEXT("podReplacementPolicy"), OBJECT("podFailurePolicy", pod_failure_policy_fields), \
    OBJECT("successPolicy", success_policy_fields), INTEGER("backoffLimitPerIndex"), INTEGER("maxFailedIndexes"), \
    TEXT("completionMode"), FLAG("manualSelector"), TEXT("managedBy"), OBJECT("scheduling", job_scheduling_fields)
/* clang-format on */

#define JOB_PLAIN_FIELDS "podReplacementPolicy action type status completionMode succeededIndexes"

#endif
