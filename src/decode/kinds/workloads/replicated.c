#include "decode/kinds/workloads/replicated.h"

#include "decode/kinds/storage/fields.h"

/* clang-format off */
static const struct field strategy_fields[] = {
    TEXT("type"),
    OBJECT("rollingUpdate", FIELDS(TEXT("maxSurge"), TEXT("maxUnavailable"), INTEGER("partition"), DROP(""))),
    DROP(""),
};

const struct field replicated_fields[] = {
    OBJECT("spec", FIELDS(
        INTEGER("replicas"), OBJECT("selector", selector_fields), INTEGER("minReadySeconds"), FLAG("paused"),
        OBJECT("strategy", strategy_fields), OBJECT("updateStrategy", strategy_fields), TEXT("podManagementPolicy"),
        OBJECT("ordinals", FIELDS(INTEGER("start"), DROP(""))),
        OBJECTS("volumeClaimTemplates", claim_template_fields), INTEGER("progressDeadlineSeconds"),
        DROP("template revisionHistoryLimit serviceName "
             "persistentVolumeClaimRetentionPolicy"))),
    DROP("*"),
};
/* clang-format on */

static void decode_strategy(struct decoder *decoder, struct workload_spec *workload, bool deployment,
                            struct value spec)
{
    struct value strategy = value_at(spec, deployment ? "strategy" : "updateStrategy");
    struct value rolling = value_at(strategy, "rollingUpdate");
    const struct int_or_percent quarter = { 25, true };
    if (decode_choice(decoder, strategy, "type",
                      deployment ? "RollingUpdate Recreate" : "RollingUpdate OnDelete", 0))
        workload->strategy = deployment ? UPDATE_RECREATE : UPDATE_ON_DELETE;
    workload->max_surge = decode_int_or_percent(decoder, rolling, "maxSurge",
                                                deployment ? quarter : (struct int_or_percent){ 0 });
    workload->max_unavailable = decode_int_or_percent(
        decoder, rolling, "maxUnavailable", deployment ? quarter : (struct int_or_percent){ 1, false });
    workload->partition = decode_integer(decoder, rolling, "partition", 0, 0, INT32_MAX);
}

static const void *decode(struct decoder *decoder, struct value spec, bool deployment)
{
    struct workload_spec *workload = ARENA_NEW(&decoder->catalog->arena, struct workload_spec, 1);
    struct value selector = value_at(spec, "selector");
    decode_selector(decoder, selector); /* only to report errors in the selector */
    if (value_exists(selector))
        workload->selector =
            decode_intern(decoder, field_filter_copy(selector, &(struct field)OBJECT("", selector_fields)));
    workload->replicas = decode_integer(decoder, spec, "replicas", 1, 0, MOST_REPLICAS);
    workload->min_ready = decode_seconds(decoder, spec, "minReadySeconds", 0);
    workload->paused = value_flag(value_at(spec, "paused"));
    decode_strategy(decoder, workload, deployment, spec);
    workload->ordered = decode_choice(decoder, spec, "podManagementPolicy", "Parallel OrderedReady", 1);
    workload->first_ordinal = decode_integer(decoder, spec, "ordinals.start", 0, 0, MOST_REPLICAS);
    VEC(sym) pvcs = { 0 };
    EACH_CHILD (pvc, value_at(spec, "volumeClaimTemplates")) {
        vec_push(pvcs, decode_symbol(decoder, pvc.value, "metadata.name"));
        persistent_volume_claim_kind.decode(decoder, pvc.value); /* only to report errors in the template */
    }
    arena_keep(&decoder->catalog->arena, workload->pvc_templates, pvcs);
    return workload;
}

const void *decode_deployment(struct decoder *decoder, struct value object)
{
    return decode(decoder, value_at(object, "spec"), true);
}

const void *decode_replicated(struct decoder *decoder, struct value object)
{
    return decode(decoder, value_at(object, "spec"), false);
}
