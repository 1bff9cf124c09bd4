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
        DROP("template selector ttlSecondsAfterFinished"))),
    DROP("*"),
};
/* clang-format on */

static bool matches_disruption(struct value rule)
{
    EACH_CHILD (condition, value_at(rule, "onPodConditions"))
        if (same(text_at(condition.value, "type"), "DisruptionTarget") &&
            !is_one_of(text_at(condition.value, "status"), "False false Unknown"))
            return true;
    return false;
}

/* The first rule that matches a pod applies. */
static void decode_failure_policy(struct workload_spec *job, struct value policy)
{
    bool matched = false;
    EACH_CHILD (rule, value_at(policy, "rules")) {
        const char *action = text_at(rule.value, "action");
        if (!matches_disruption(rule.value) || same(action, "FailIndex"))
            job->unmodelled = "podFailurePolicy rules that test more than disruptions, or that fail an index";
        if (!matches_disruption(rule.value) || matched)
            continue;
        matched = true;
        if (is_one_of(action, "Ignore FailJob"))
            job->on_disruption = same(action, "Ignore") ? DISRUPTION_IGNORED : DISRUPTION_FAILS_JOB;
    }
}

static void decode_success_policy(struct decoder *decoder, struct workload_spec *job, struct value policy)
{
    EACH_CHILD (rule, value_at(policy, "rules")) {
        int32_t count = decode_integer(decoder, rule.value, "succeededCount", 0, 0, MOST_REPLICAS);
        if (value_exists(value_at(rule.value, "succeededIndexes")))
            job->unmodelled = "a successPolicy with succeededIndexes";
        else if (!job->enough_successes || count < job->enough_successes)
            job->enough_successes = count;
    }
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
    job->backoff_limit_per_index = decode_integer(decoder, spec, "backoffLimitPerIndex", -1, -1, INT32_MAX);
    job->max_failed_indexes = decode_integer(decoder, spec, "maxFailedIndexes", INT32_MAX, 0, INT32_MAX);
    job->indexed = decode_choice(decoder, spec, "completionMode", "NonIndexed Indexed", 0);
    job->manual_selector = value_flag(value_at(spec, "manualSelector"));
    if (!same(text_at(spec, "managedBy"), "kubernetes.io/job-controller"))
        job->managed_by = decode_symbol(decoder, spec, "managedBy");
    decode_failure_policy(job, failure_policy);
    decode_success_policy(decoder, job, value_at(spec, "successPolicy"));
    return job;
}

const struct kind_type job_kind = {
    .name = "Job",
    .group = "batch",
    .resource = "jobs",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = JOB_PLAIN_FIELDS,
    .decode = decode,
};
