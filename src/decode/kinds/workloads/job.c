/* job.c - Job: podsim keeps its parallelism, completions, deadline and failure rules, to model its
 * controller */
#include "decode/kinds/workloads/job.h"

#include "base/text.h"

/* clang-format off */
static const struct field failure_rule_fields[] = {
    TEXT("action"), OBJECT("onExitCodes", FIELDS(TEXT("containerName"), TEXT("operator"), TEXTS("values"), DROP(""))),
    OBJECTS("onPodConditions", FIELDS(TEXT("type"), TEXT("status"), DROP(""))), DROP("name"),
};

const struct field pod_failure_policy_fields[] = { OBJECTS("rules", failure_rule_fields), DROP("") };

const struct field success_policy_fields[] = {
    OBJECTS("rules", FIELDS(TEXT("succeededIndexes"), INTEGER("succeededCount"), DROP(""))), DROP(""),
};

static const struct field fields[] = {
    OBJECT("spec", FIELDS(
        JOB_SPEC_FIELDS,
        DROP("template selector manualSelector completionMode ttlSecondsAfterFinished maxFailedIndexes managedBy"))),
    DROP("*"),
};
/* clang-format on */

static bool ignores_disruption(struct value rule)
{
    EACH_CHILD (condition, value_at(rule, "onPodConditions"))
        if (same(text_at(condition.value, "type"), "DisruptionTarget"))
            return same(text_at(rule, "action"), "Ignore");
    return false;
}

static const void *decode(struct decoder *decoder, struct value object)
{
    struct workload_spec *job = ARENA_NEW(&decoder->catalog->arena, struct workload_spec, 1);
    struct value spec = value_at(object, "spec");
    bool per_index = value_exists(value_at(spec, "backoffLimitPerIndex"));
    struct value failure_policy = value_at(spec, "podFailurePolicy");
    job->replicas = decode_integer(decoder, spec, "parallelism", 1, 0, MOST_REPLICAS);
    if (value_exists(value_at(spec, "parallelism")) && !value_exists(value_at(spec, "completions")))
        job->completions = -1;
    else
        job->completions = decode_integer(decoder, spec, "completions", 1, 0, MOST_REPLICAS);
    job->backoff_limit =
        decode_integer(decoder, spec, "backoffLimit", per_index ? INT32_MAX : 6, 0, INT32_MAX);
    job->deadline = decode_seconds(decoder, spec, "activeDeadlineSeconds", NEVER);
    job->paused = value_flag(value_at(spec, "suspend"));
    job->replaces_when_gone = decode_choice(decoder, spec, "podReplacementPolicy",
                                            "TerminatingOrFailed Failed", value_exists(failure_policy));
    EACH_CHILD (rule, value_at(failure_policy, "rules")) {
        if (ignores_disruption(rule.value))
            job->ignores_disruption = true;
        else
            job->unmodelled = "podFailurePolicy rules other than ignoring disruptions";
    }
    if (per_index || value_exists(value_at(spec, "successPolicy")))
        job->unmodelled = "backoffLimitPerIndex or successPolicy";
    return job;
}

const struct kind_type job_kind = {
    .name = "Job",
    .group = "batch",
    .resource = "jobs",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "podReplacementPolicy action type status",
    .decode = decode,
};
