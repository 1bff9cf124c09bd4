/* decode_objects.c - the bodies of every kind but pods */
#include "base/hash.h"
#include "base/text.h"
#include "decode/decode.h"

static const void *decode_node(struct decoder *decoder, struct value value)
{
    struct catalog *catalog = decoder->catalog;
    struct node_spec *node = ARENA_NEW(&catalog->arena, struct node_spec, 1);
    node->unschedulable = value_flag(value_at(value, "spec.unschedulable"));

    VEC(struct taint) taints = { 0 };
    EACH_CHILD (item, value_at(value, "spec.taints")) {
        struct taint taint = { .key = decode_symbol(decoder, item.value, "key") };
        taint.value = decode_symbol(decoder, item.value, "value");
        taint.effect = decode_effect(decoder, item.value, true);
        vec_push(taints, taint);
    }
    arena_keep(&catalog->arena, node->taints, taints);

    VEC(struct amount) allocatable = { 0 };
    struct value offered = value_at(value, "status.allocatable");
    EACH_CHILD (entry, value_exists(offered) ? offered : value_at(value, "status.capacity")) {
        uint32_t resource = decode_resource(decoder, entry.key);
        int64_t milli = decode_quantity(decoder, entry.key, value_text(entry.value));
        vec_push(allocatable, (struct amount){ resource, quantity_scale(resource, milli) });
    }
    arena_keep(&catalog->arena, node->allocatable, allocatable);

    VEC(struct image) images = { 0 };
    EACH_CHILD (image, value_at(value, "status.images"))
        EACH_CHILD (name, value_at(image.value, "names"))
            vec_push(images, (struct image){ catalog_intern(catalog, value_text(name.value)),
                                             value_integer(value_at(image.value, "sizeBytes"), 0) });
    arena_keep(&catalog->arena, node->images, images);
    return node;
}

static const void *decode_service(struct decoder *decoder, struct value value)
{
    struct selector selector = decode_label_map(decoder, value_at(value, "spec.selector"));
    return arena_copy(&decoder->catalog->arena, &selector, sizeof selector);
}

static const void *decode_priority_class(struct decoder *decoder, struct value value)
{
    struct priority_class *class = ARENA_NEW(&decoder->catalog->arena, struct priority_class, 1);
    class->value = decode_integer(decoder, value, "value", 0, INT32_MIN, INT32_MAX);
    class->global_default = value_flag(value_at(value, "globalDefault"));
    class->never_preempts =
        decode_choice(decoder, value, "preemptionPolicy", "PreemptLowerPriority Never", 0);
    return class;
}

struct int_or_percent decode_int_or_percent(struct decoder *decoder, struct value from, const char *key,
                                            struct int_or_percent fallback)
{
    const char *text = text_at(from, key);
    if (!*text)
        return fallback;
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || number < 0 || number > MOST_REPLICAS || (*end && !same(end, "%"))) {
        decode_fail(decoder, key, "%s is \"%s\"; write a number of pods or a percentage, as in 2 or 25%%",
                    key, text);
        return fallback;
    }
    return (struct int_or_percent){ (int32_t)number, *end == '%' };
}

static const void *decode_pdb(struct decoder *decoder, struct value value)
{
    struct pdb_spec *pdb = ARENA_NEW(&decoder->catalog->arena, struct pdb_spec, 1);
    struct value spec = value_at(value, "spec");
    pdb->selector = decode_selector(decoder, value_at(spec, "selector"));
    pdb->limits_unavailable = value_exists(value_at(spec, "maxUnavailable"));
    if (pdb->limits_unavailable && value_exists(value_at(spec, "minAvailable")))
        decode_fail(decoder, "maxUnavailable", "minAvailable and maxUnavailable are both set; keep one");
    pdb->limit =
        decode_int_or_percent(decoder, spec, pdb->limits_unavailable ? "maxUnavailable" : "minAvailable",
                              (struct int_or_percent){ 0 });
    pdb->recorded_allowance =
        decode_integer(decoder, value, "status.disruptionsAllowed", 0, INT32_MIN, INT32_MAX);
    return pdb;
}

static const void *decode_volume(struct decoder *decoder, struct value value)
{
    struct volume_spec *volume = ARENA_NEW(&decoder->catalog->arena, struct volume_spec, 1);
    volume->reach = decode_node_selector(decoder, value_at(value, "spec.nodeAffinity.required"));
    volume->pvc_namespace = decode_symbol(decoder, value, "spec.claimRef.namespace");
    volume->pvc_name = decode_symbol(decoder, value, "spec.claimRef.name");
    return volume;
}

static const void *decode_pvc(struct decoder *decoder, struct value value)
{
    struct pvc_spec *pvc = ARENA_NEW(&decoder->catalog->arena, struct pvc_spec, 1);
    pvc->volume = decode_symbol(decoder, value, "spec.volumeName");
    EACH_CHILD (mode, value_at(value, "spec.accessModes"))
        pvc->single_pod |= same(value_text(mode.value), "ReadWriteOncePod");
    return pvc;
}

static void decode_strategy(struct decoder *decoder, struct workload_spec *workload, enum kind kind,
                            struct value spec)
{
    bool deployment = kind == KIND_DEPLOYMENT;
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

static void decode_replicated(struct decoder *decoder, struct workload_spec *workload, enum kind kind,
                              struct value spec)
{
    struct value selector = value_at(spec, "selector");
    decode_selector(decoder, selector); /* for its mistakes */
    if (value_exists(selector))
        workload->selector =
            decode_intern(decoder, field_filter_copy(selector, &(struct field)OBJECT("", selector_fields)));
    workload->replicas = decode_integer(decoder, spec, "replicas", 1, 0, MOST_REPLICAS);
    workload->min_ready = decode_seconds(decoder, spec, "minReadySeconds", 0);
    workload->paused = value_flag(value_at(spec, "paused"));
    decode_strategy(decoder, workload, kind, spec);
    workload->ordered = decode_choice(decoder, spec, "podManagementPolicy", "Parallel OrderedReady", 1);
    workload->first_ordinal = decode_integer(decoder, spec, "ordinals.start", 0, 0, MOST_REPLICAS);
    VEC(sym) pvcs = { 0 };
    EACH_CHILD (pvc, value_at(spec, "volumeClaimTemplates"))
        vec_push(pvcs, decode_symbol(decoder, pvc.value, "metadata.name"));
    arena_keep(&decoder->catalog->arena, workload->pvc_templates, pvcs);
}

static bool ignores_disruption(struct value rule)
{
    EACH_CHILD (condition, value_at(rule, "onPodConditions"))
        if (same(text_at(condition.value, "type"), "DisruptionTarget"))
            return same(text_at(rule, "action"), "Ignore");
    return false;
}

static void decode_job(struct decoder *decoder, struct workload_spec *job, struct value spec)
{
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
}

static const void *decode_workload(struct decoder *decoder, enum kind kind, struct value value)
{
    struct workload_spec *workload = ARENA_NEW(&decoder->catalog->arena, struct workload_spec, 1);
    if (kind == KIND_JOB)
        decode_job(decoder, workload, value_at(value, "spec"));
    else
        decode_replicated(decoder, workload, kind, value_at(value, "spec"));
    return workload;
}

const void *decode_body(struct decoder *decoder, enum kind kind, sym text)
{
    static const void *(*const decoders[KINDS])(struct decoder *, struct value) = {
        [KIND_NODE] = decode_node,
        [KIND_SERVICE] = decode_service,
        [KIND_PRIORITY_CLASS] = decode_priority_class,
        [KIND_PDB] = decode_pdb,
        [KIND_VOLUME] = decode_volume,
        [KIND_PVC] = decode_pvc,
    };
    uint64_t key = key_pair(kind, text);
    const void *body = map_pointer(&decoder->catalog->decoded, key);
    if (body || (!decoders[kind] && !kind_is_workload(kind)))
        return body;
    struct value value = decode_json(decoder, text);
    body = decoders[kind] ? decoders[kind](decoder, value) : decode_workload(decoder, kind, value);
    map_set_pointer(&decoder->catalog->decoded, key, body);
    return body;
}

const struct object *decode_object(struct decoder *decoder, enum kind kind, struct object_name name,
                                   sym labels, sym body)
{
    struct catalog *catalog = decoder->catalog;
    struct object *object = ARENA_NEW(&catalog->arena, struct object, 1);
    *object = (struct object){ .kind = kind, .namespace = name.namespace, .name = name.name, .body = body };
    object->id = catalog_id(catalog, kind, name.namespace, name.name);
    object->labels = catalog_labels(catalog, labels);
    object->decoded = decode_body(decoder, kind, body);
    return object;
}
