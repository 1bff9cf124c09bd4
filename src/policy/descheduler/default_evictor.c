#include "policy/descheduler/default_evictor.h"

#include "decode/selector_text.h"
#include "model/selection/selecting_objects.h"
#include "policy/kube/framework/tiers.h"

struct default_evictor {
    struct protections protections;
    sym threshold_class; /* or empty */
    bool needs_pdb, node_fit;
    int32_t min_replicas;
    usec min_age;
    struct selector fit_nodes, namespaces;
    sym namespace_name_key;
};

/* clang-format off */
const struct field priority_threshold_fields[] = { INTEGER("value"), TEXT("name"), DROP("") };

const struct field default_evictor_fields[] = {
    TEXT("nodeSelector"), OBJECT("labelSelector", selector_fields), OBJECT("namespaceLabelSelector", selector_fields),
    OBJECT("priorityThreshold", priority_threshold_fields), FLAG("nodeFit"), INTEGER("minReplicas"), TEXT("minPodAge"),
    TEXT("noEvictionPolicy"),
    OBJECT("podProtections", FIELDS(TEXTS("extraEnabled"), TEXTS("defaultDisabled"), ANY("config"), DROP(""))),
    FLAG("evictLocalStoragePods"), FLAG("evictDaemonSetPods"), FLAG("evictSystemCriticalPods"),
    FLAG("evictFailedBarePods"), FLAG("ignorePvcPods"), FLAG("ignorePodsWithoutPDB"), ARGS_END,
};
/* clang-format on */

#define DEFAULT_PROTECTIONS "PodsWithLocalStorage DaemonSetPods SystemCriticalPods FailedBarePods"
enum { LIFT_LOCAL_STORAGE, LIFT_DAEMONS, LIFT_CRITICAL, LIFT_FAILED };

#define EXTRA_PROTECTIONS "PodsWithPVC PodsWithoutPDB PodsWithResourceClaims"
enum { ADD_VOLUME_CLAIMS, ADD_UNBUDGETED, ADD_DEVICE_CLAIMS };

struct protections protections_read(const struct args_reading *reading, struct value args,
                                    bool evicts_critical)
{
    int32_t threshold = decode_integer(reading->decoder, args, "priorityThreshold.value", SYSTEM_PRIORITY,
                                       INT32_MIN, INT32_MAX);
    return (struct protections){ BIT(TRAIT_DAEMON) | BIT(TRAIT_STATIC) | BIT(TRAIT_BARE) |
                                     BIT(TRAIT_LOCAL_STORAGE),
                                 evicts_critical ? INT64_MAX : MIN(threshold, SYSTEM_PRIORITY),
                                 args_selector(reading, args, "labelSelector") };
}

enum skip_reason protections_check(const struct protections *protections, const struct pod_info *info)
{
    static const enum skip_reason by_trait[] = {
        [TRAIT_DAEMON] = NOT_A_CANDIDATE,
        [TRAIT_STATIC] = NOT_A_CANDIDATE,
        [TRAIT_BARE] = NO_OWNER,
        [TRAIT_LOCAL_STORAGE] = LOCAL_STORAGE,
        [TRAIT_VOLUME_CLAIM] = VOLUME_CLAIM,
        [TRAIT_DEVICE_CLAIM] = DEVICE_CLAIM,
        [TRAIT_PREFERS_TO_STAY] = PREFERS_TO_STAY,
    };
    if (!selector_matches(&protections->labels, info->shape->labels))
        return NOT_A_CANDIDATE;
    uint64_t protected = info->traits & protections->traits;
    if (protected)
        return by_trait[bits_lowest(protected)];
    return info->shape->priority >= protections->priority ? HIGH_PRIORITY : NO_SKIP_REASON;
}

/* Bit N of the result is set if flags[N] is true.  These flags predate podProtections, and are listed in the
 * same order as the protections that replace them. */
static uint64_t read_flags(struct value args, const char *const *flags, size_t count)
{
    uint64_t set = 0;
    for (size_t i = 0; i < count; i++)
        set |= args_flag(args, flags[i], false) ? BIT(i) : 0;
    return set;
}

static void read_protections(const struct args_reading *reading, struct default_evictor *evictor,
                             struct value args)
{
    static const char *const lifting[] = { "evictLocalStoragePods", "evictDaemonSetPods",
                                           "evictSystemCriticalPods", "evictFailedBarePods" };
    static const char *const adding[] = { "ignorePvcPods", "ignorePodsWithoutPDB" };
    uint64_t lifted = args_choices(reading, args, "podProtections.defaultDisabled", DEFAULT_PROTECTIONS);
    uint64_t added = args_choices(reading, args, "podProtections.extraEnabled", EXTRA_PROTECTIONS);
    if (lifted || added) {
        if (read_flags(args, lifting, ARRAY_LEN(lifting)) || read_flags(args, adding, ARRAY_LEN(adding)))
            decode_fail(reading->decoder, "podProtections",
                        "podProtections cannot be combined with the older evict and ignore flags; keep "
                        "podProtections, and remove the flags");
    } else {
        lifted = read_flags(args, lifting, ARRAY_LEN(lifting));
        added = read_flags(args, adding, ARRAY_LEN(adding));
    }
    struct protections *protections = &evictor->protections;
    *protections = protections_read(reading, args, lifted & BIT(LIFT_CRITICAL));
    protections->traits &= ~(lifted & BIT(LIFT_LOCAL_STORAGE) ? BIT(TRAIT_LOCAL_STORAGE) : 0);
    protections->traits &= ~(lifted & BIT(LIFT_DAEMONS) ? BIT(TRAIT_DAEMON) : 0);
    protections->traits |= added & BIT(ADD_VOLUME_CLAIMS) ? BIT(TRAIT_VOLUME_CLAIM) : 0;
    protections->traits |= added & BIT(ADD_DEVICE_CLAIMS) ? BIT(TRAIT_DEVICE_CLAIM) : 0;
    evictor->needs_pdb = added & BIT(ADD_UNBUDGETED);
    if (!(lifted & BIT(LIFT_CRITICAL)))
        evictor->threshold_class = decode_symbol(reading->decoder, args, "priorityThreshold.name");
    if (value_exists(value_at(args, "podProtections.config")))
        args_warn(reading, "podProtections.config",
                  "name storage classes, which podsim does not model; PodsWithPVC protects every pod that "
                  "has a PersistentVolumeClaim");
}

struct default_evictor *default_evictor_read(const struct args_reading *reading, struct value args)
{
    struct decoder *decoder = reading->decoder;
    struct default_evictor *evictor = ARGS_NEW(reading, struct default_evictor);
    if (value_exists(value_at(args, "priorityThreshold.value")) && *text_at(args, "priorityThreshold.name"))
        decode_fail(decoder, "priorityThreshold", "priorityThreshold has both a value and a name; keep one");
    read_protections(reading, evictor, args);
    if (decode_choice(decoder, args, "noEvictionPolicy", "Preferred Mandatory", 0))
        evictor->protections.traits |= BIT(TRAIT_PREFERS_TO_STAY);
    evictor->node_fit = args_flag(args, "nodeFit", false);
    evictor->fit_nodes = decode_selector_text(decoder, "nodeSelector", text_at(args, "nodeSelector"));
    evictor->min_replicas = decode_integer(decoder, args, "minReplicas", 0, 0, INT32_MAX);
    evictor->min_age = args_duration(reading, args, "minPodAge", 0);
    evictor->namespaces = args_selector(reading, args, "namespaceLabelSelector");
    evictor->namespace_name_key = catalog_intern(decoder->catalog, "kubernetes.io/metadata.name");
    return evictor;
}

void default_evictor_prepare(struct default_evictor *evictor, struct decoder *decoder,
                             const struct trace *trace)
{
    const char *name = catalog_text(&trace->catalog, evictor->threshold_class);
    bool found = !*name || is_one_of(name, "system-cluster-critical system-node-critical");
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        if (*name && object->kind == KIND_PRIORITY_CLASS && object->name == evictor->threshold_class) {
            evictor->protections.priority = MIN(object->priority_class->value, SYSTEM_PRIORITY);
            found = true;
        }
    }
    if (!found)
        decode_fail(decoder, name,
                    "DefaultEvictor: priorityThreshold.name is %s, and the input has no such PriorityClass; "
                    "add the PriorityClass to the input, or write priorityThreshold.value",
                    name);
}

enum skip_reason default_evictor_filter(const struct default_evictor *evictor,
                                        const struct pod_index *pod_index, const struct pod_info *info,
                                        usec now, usec *recheck_at)
{
    if (has_trait(info, TRAIT_ALWAYS_EVICTABLE))
        return NO_SKIP_REASON;
    enum skip_reason skip_reason = protections_check(&evictor->protections, info);
    if (skip_reason)
        return skip_reason;
    if (evictor->needs_pdb && pdbs_selecting(pod_index->cluster, info->shape).len == 0)
        return NO_DISRUPTION_BUDGET;
    if (evictor->min_replicas > 1 &&
        map_get(&pod_index->controlled, info->controller) < evictor->min_replicas)
        return TOO_FEW_REPLICAS;
    if (now >= info->bound + evictor->min_age)
        return NO_SKIP_REASON;
    *recheck_at = MIN(*recheck_at, info->bound + evictor->min_age);
    return TOO_YOUNG;
}

/* The API server labels every namespace with its name, even where the input does not show that. */
bool default_evictor_selects_namespace(const struct default_evictor *evictor, const struct cluster *cluster,
                                       sym namespace)
{
    const struct label name = { .key = evictor->namespace_name_key, .value = namespace };
    const struct labels named = { .at = &name, .len = 1 };
    const struct labels *given = map_pointer(&cluster->namespace_labels, namespace);
    EACH (requirement, evictor->namespaces)
        if (!selector_matches(&(struct selector){ .at = requirement, .len = 1 },
                              given && requirement->key != name.key ? given : &named))
            return false;
    return true;
}

const struct selector *default_evictor_fit_nodes(const struct default_evictor *evictor)
{
    return evictor->node_fit ? &evictor->fit_nodes : NULL;
}

bool default_evictor_filter_is_fixed(const struct default_evictor *evictor)
{
    return !evictor->needs_pdb && evictor->min_replicas <= 1 && evictor->min_age == 0;
}

bool default_evictor_prefilter_is_fixed(const struct default_evictor *evictor)
{
    return !evictor->node_fit && evictor->namespaces.len == 0;
}
