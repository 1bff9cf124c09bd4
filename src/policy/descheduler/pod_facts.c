#include "policy/descheduler/pod_facts.h"

#include "base/bits.h"
#include "base/hash.h"
#include "base/text.h"

enum { UNSTATED = -1 };

static const char *const compute_resources[] = { [RESOURCE_CPU] = "cpu", [RESOURCE_MEMORY] = "memory" };

/* Parsing cannot fail, because these texts were parsed when they entered the catalog. */
static struct value parse(struct parser *parser, const struct catalog *catalog, sym text)
{
    struct value root = { 0 };
    if (text)
        parser_parse(parser, catalog_text(catalog, text), &root);
    return root;
}

static int64_t stated(struct value holder, const char *path, uint32_t resource)
{
    struct error err;
    int64_t milli;
    const char *text = value_text(value_get(value_at(holder, path), compute_resources[resource]));
    return *text && quantity_parse(text, &milli, &err) == 0 ? milli : UNSTATED;
}

/* The API server defaults a missing request to the container's limit. */
static int64_t request_of(struct value holder, uint32_t resource)
{
    int64_t request = stated(holder, "resources.requests", resource);
    return request != UNSTATED ? request : MAX(0, stated(holder, "resources.limits", resource));
}

struct qos_evidence {
    bool asks, falls_short;
};

static void add_qos_evidence(struct qos_evidence *evidence, struct value holder)
{
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++) {
        int64_t limit = stated(holder, "resources.limits", resource);
        evidence->asks |= limit > 0 || request_of(holder, resource) > 0;
        evidence->falls_short |= limit <= 0 || request_of(holder, resource) != limit;
    }
}

static enum qos qos_of(struct value spec)
{
    struct qos_evidence evidence = { 0 };
    if (value_length(value_at(spec, "resources"))) {
        add_qos_evidence(&evidence, spec);
    } else {
        EACH_CHILD (container, value_at(spec, "containers"))
            add_qos_evidence(&evidence, container.value);
        EACH_CHILD (container, value_at(spec, "initContainers"))
            add_qos_evidence(&evidence, container.value);
    }
    if (!evidence.asks)
        return QOS_BEST_EFFORT;
    return evidence.falls_short ? QOS_BURSTABLE : QOS_GUARANTEED;
}

static void read_spec(struct pod_facts *facts, struct value spec)
{
    facts->qos = qos_of(spec);
    facts->traits |= value_length(value_at(spec, "resourceClaims")) ? BIT(TRAIT_DEVICE_CLAIM) : 0;
    EACH_CHILD (container, value_at(spec, "containers"))
        facts->images += hash_text(text_at(container.value, "image"));
    for (uint32_t resource = RESOURCE_CPU; resource <= RESOURCE_MEMORY; resource++) {
        int64_t sum = 0;
        EACH_CHILD (container, value_at(spec, "containers"))
            sum = MIN(sum + request_of(container.value, resource), LARGEST_QUANTITY);
        facts->containers[resource] = quantity_scale(resource, sum);
    }
}

/* As upstream, a cost that is not a valid 32-bit integer counts as 0. */
static int32_t cost(struct value annotations, const char *key)
{
    int64_t number;
    bool valid = parse_integer(value_text(value_get(annotations, key)), &number);
    return valid && number >= INT32_MIN && number <= INT32_MAX ? (int32_t)number : 0;
}

static void read_annotations(struct pod_facts *facts, struct value annotations)
{
    if (value_exists(value_get(annotations, "descheduler.alpha.kubernetes.io/evict")))
        facts->traits |= BIT(TRAIT_ALWAYS_EVICTABLE);
    if (value_exists(value_get(annotations, "descheduler.alpha.kubernetes.io/prefer-no-eviction")))
        facts->traits |= BIT(TRAIT_PREFERS_TO_STAY);
    if (value_exists(value_get(annotations, "kubernetes.io/config.mirror")))
        facts->traits |= BIT(TRAIT_STATIC);
    facts->deletion_cost = cost(annotations, "controller.kubernetes.io/pod-deletion-cost");
    facts->eviction_cost = cost(annotations, "scheduling.koordinator.sh/eviction-cost");
}

struct pod_facts pod_facts_read(struct parser *parser, const struct catalog *catalog,
                                const struct pod_spec *spec, sym annotations)
{
    struct pod_facts facts = { .traits = (spec->local_storage ? BIT(TRAIT_LOCAL_STORAGE) : 0) |
                                         (spec->pvc_names.len ? BIT(TRAIT_VOLUME_CLAIM) : 0) };
    read_spec(&facts, parse(parser, catalog, spec->text));
    read_annotations(&facts, parse(parser, catalog, annotations));
    return facts;
}
