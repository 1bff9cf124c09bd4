#include "input/demand/devices/demand_devices.h"

#include "decode/kinds/devices/resource_claim.h"
#include "model/devices/specs.h"

/* What the input does with a claim or a template. */
enum use {
    USE_NAMED = 1, /* a pod or a pod template names it, or it holds devices for pods that the input lacks */
    USE_STRANDED = 2, /* a pod that names it was never bound */
    USE_TIDIED = 4,   /* a log deletes it */
};

static void mark(struct map *uses, enum kind kind, uint32_t id, enum use use)
{
    map_set(uses, key_pair(kind, id), map_get(uses, key_pair(kind, id)) | use);
}

static void mark_claims(struct map *uses, const struct catalog *catalog, const struct shape *shape,
                        enum use use)
{
    EACH (entry, shape->spec->resource_claims) {
        enum kind kind = entry->claim ? KIND_RESOURCE_CLAIM : KIND_RESOURCE_CLAIM_TEMPLATE;
        mark(uses, kind,
             catalog_find(catalog, kind, shape->namespace, entry->claim ? entry->claim : entry->template),
             use);
    }
}

static bool holds_devices(const struct object *object)
{
    return ((const struct resource_claim_spec *)object->decoded)->allocation.len;
}

static bool is_claim_or_template(const struct object *object)
{
    return object->kind == KIND_RESOURCE_CLAIM || object->kind == KIND_RESOURCE_CLAIM_TEMPLATE;
}

static struct map find_uses(const struct trace *trace)
{
    struct map uses = { 0 };
    EACH (shape, trace->catalog.shapes)
        mark_claims(&uses, &trace->catalog, *shape, USE_NAMED);
    EACH (pod, trace->history.pods)
        if (pod->shape && pod->node == NONE)
            mark_claims(&uses, &trace->catalog, pod->shape, USE_STRANDED);
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        if (is_claim_or_template(object) &&
            (holds_devices(object) || version->write->source == SOURCE_MANIFEST))
            mark(&uses, object->kind, object->id, USE_NAMED);
        if (is_claim_or_template(object) && version->gone && version->write->source != SOURCE_MANIFEST)
            mark(&uses, object->kind, object->id, USE_TIDIED);
    }
    return uses;
}

/* A claim that was made from a template for one pod is no demand.  Nor is a log's deletion that only tidies
 * up after pods, which a slower policy may not have run yet. */
static bool is_demand(const struct map *uses, const struct step *step)
{
    if ((step->type != STEP_PUT && step->type != STEP_DROP) || !is_claim_or_template(step->object))
        return true;
    int64_t use = map_get(uses, key_pair(step->object->kind, step->object->id));
    if (step->type == STEP_DROP && (use & (USE_TIDIED | USE_STRANDED)) == USE_TIDIED &&
        !holds_devices(step->object))
        return false;
    return use & USE_NAMED;
}

static void imply_template(struct trace *trace, struct decoder *decoder, const struct object *claim, sym name)
{
    json_t *body = json_loads(catalog_text(&trace->catalog, claim->body), 0, NULL);
    sym text = decode_intern(decoder, json_pack("{s{sO*}}", "spec", "spec", json_object_get(body, "spec")));
    const struct object *template = decode_object(decoder, KIND_RESOURCE_CLAIM_TEMPLATE,
                                                  (struct object_name){ claim->namespace, name }, 0, text);
    json_decref(body);
    vec_push(trace->demand.implied_storage, (struct change){ .type = CHANGE_PUT, .object = template });
    vec_insert(trace->demand.steps, 0, (struct step){ .type = STEP_PUT, .object = template });
}

/* The claims that were made for pods, by namespace, pod and the name in the pod. */
static struct map generated_claims(const struct trace *trace, struct decoder *decoder)
{
    struct map claims = { 0 };
    EACH (version, trace->history.versions) {
        if (version->object->kind != KIND_RESOURCE_CLAIM || !version->write->owner_name)
            continue;
        struct value annotations =
            value_at(decode_json(decoder, version->object->body), "metadata.annotations");
        sym name = catalog_intern(decoder->catalog, value_text(value_get(annotations, POD_CLAIM_ANNOTATION)));
        map_set_pointer(&claims,
                        hash_mix(name, key_pair(version->object->namespace, version->write->owner_name)),
                        version->object);
    }
    return claims;
}

/* A claim that was made for a pod shows what the template is, if the input lacks that. */
static void imply_templates(struct trace *trace, struct decoder *decoder)
{
    struct map claims = generated_claims(trace, decoder);
    EACH (pod, trace->history.pods) {
        for (size_t i = 0; pod->shape && i < pod->shape->spec->resource_claims.len; i++) {
            const struct pod_resource_claim *entry = &pod->shape->spec->resource_claims.at[i];
            const struct object *claim =
                map_pointer(&claims, hash_mix(entry->name, key_pair(pod->namespace, pod->name)));
            if (claim && entry->template &&
                catalog_find(&trace->catalog, KIND_RESOURCE_CLAIM_TEMPLATE, pod->namespace,
                             entry->template) == NONE)
                imply_template(trace, decoder, claim, entry->template);
        }
    }
    map_release(&claims);
}

void demand_build_devices(struct trace *trace, struct decoder *decoder)
{
    struct demand *demand = &trace->demand;
    if (!catalog_count(&trace->catalog, KIND_RESOURCE_CLAIM) &&
        !catalog_count(&trace->catalog, KIND_RESOURCE_CLAIM_TEMPLATE))
        return;
    EACH (pod, trace->history.pods)
        if (pod->task != NONE && pod->already_on_node && demand->tasks.at[pod->task].node == pod->node)
            demand->tasks.at[pod->task].devices = pod->devices;
    imply_templates(trace, decoder);
    struct map uses = find_uses(trace);
    size_t kept = 0;
    EACH (step, demand->steps) {
        if (!is_demand(&uses, step))
            continue;
        demand->steps.at[kept] = *step;
        demand->steps.at[kept].order = (uint32_t)kept;
        kept++;
    }
    demand->steps.len = kept;
    map_release(&uses);
}
