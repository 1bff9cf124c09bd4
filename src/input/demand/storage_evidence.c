#include "input/demand/storage_evidence.h"

#include "base/hash.h"
#include "base/text.h"
#include "decode/kinds/storage/fields.h"

const struct version *evidence_class_of(const struct storage_evidence *evidence, const struct pvc_spec *claim)
{
    if (claim->has_default_class)
        return evidence->default_class;
    const version_list *versions =
        claim->class < evidence->classes.len ? &evidence->classes.at[claim->class] : NULL;
    return versions && versions->len ? vec_last(*versions) : NULL;
}

const struct version *evidence_volume(const struct storage_evidence *evidence, uint32_t id)
{
    return id < evidence->volumes.len && evidence->volumes.at[id].len ? evidence->volumes.at[id].at[0] : NULL;
}

/* A snapshot that has one class has them all, and so have manifests alone.  A log shows only those that
 * changed, and manifests beside a recording only those that they add. */
static void gather_class(struct storage_evidence *evidence, const struct trace *trace,
                         const struct version *version)
{
    const struct storage_class_spec *class = version->object->storage_class;
    version_list *versions = vec_address(evidence->classes, version->object->id);
    enum source source = version->write->source;
    vec_push(*versions, version);
    if (class->is_default)
        evidence->default_class = version;
    if (class->driver != UNKNOWN_DRIVER)
        evidence->has_every_class |=
            source == SOURCE_SNAPSHOT || (source == SOURCE_MANIFEST && !trace->origin);
}

static void gather_objects(struct storage_evidence *evidence, const struct trace *trace)
{
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        version_list *versions = NULL;
        if (object->kind == KIND_STORAGE_CLASS)
            gather_class(evidence, trace, version);
        else if (object->kind == KIND_PVC)
            versions = &vec_address(evidence->claims, object->id)->versions;
        else if (object->kind == KIND_VOLUME)
            versions = vec_address(evidence->volumes, object->id);
        if (versions)
            vec_push(*versions, version);
        if (object->kind == KIND_VOLUME && object->volume->claim != NONE && !object->volume->is_unavailable)
            vec_address(evidence->claims, object->volume->claim)->volume = object;
    }
    EACH (claim, evidence->claims) {
        uint32_t named = claim->versions.len ? vec_last(claim->versions)->object->pvc->volume : NONE;
        if (named != NONE)
            claim->volume =
                evidence_volume(evidence, named) ? vec_last(evidence->volumes.at[named])->object : NULL;
    }
}

static uint64_t template_key(sym namespace, const char *stem, size_t size)
{
    return hash_mix(namespace, hash_bytes(stem, size));
}

static void add_templates(struct map *templates, struct decoder *decoder, const struct object *set)
{
    static const struct field template = OBJECT("", claim_template_fields);
    struct text stem = { 0 };
    EACH_CHILD (item, value_at(decode_json(decoder, set->body), "spec.volumeClaimTemplates")) {
        text_reset(&stem);
        text_format(&stem, "%s-%s", text_at(item.value, "metadata.name"),
                    catalog_text(decoder->catalog, set->name));
        map_set(templates, template_key(set->namespace, stem.at, stem.len),
                decode_intern(decoder, field_filter_copy(item.value, &template)));
    }
    text_release(&stem);
}

/* A StatefulSet's claim is named TEMPLATE-SET-ORDINAL. */
static void gather_templates(struct storage_evidence *evidence, const struct trace *trace,
                             struct decoder *decoder)
{
    const struct catalog *catalog = &trace->catalog;
    struct map templates = { 0 };
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_STATEFUL_SET && version->object->workload->pvc_templates.len)
            add_templates(&templates, decoder, version->object);
    for (size_t id = 0; id < evidence->claims.len; id++) {
        struct object_name name = catalog->names[KIND_PVC].at[id];
        const char *text = catalog_text(catalog, name.name);
        const char *dash = strrchr(text, '-');
        int64_t ordinal;
        if (dash && parse_integer(dash + 1, &ordinal))
            evidence->claims.at[id].template =
                (sym)map_get(&templates, template_key(name.namespace, text, (size_t)(dash - text)));
    }
    map_release(&templates);
}

static bool says_missing(const char *message, const char *claim)
{
    static const char lead[] = "persistentvolumeclaim \"";
    const char *name = strstr(message, lead);
    if (!name || !starts_with(name + strlen(lead), claim))
        return false;
    const char *rest = name + strlen(lead) + strlen(claim);
    return starts_with(rest, "\" not found") || starts_with(rest, "\" is being deleted");
}

static void gather_refusal(struct claim_evidence *claim, const char *name, const char *message, usec time)
{
    claim->stays_unbound = strstr(message, "unbound immediate");
    claim->stays_missing = says_missing(message, name);
    claim->finds_no_volume = strstr(message, "didn't find available persistent volumes");
    if (claim->stays_unbound)
        claim->refused_as_unbound = MIN(claim->refused_as_unbound, time);
}

static void gather_pods(struct storage_evidence *evidence, const struct trace *trace)
{
    const struct catalog *catalog = &trace->catalog;
    sym *zones = NEW(sym, catalog_count(catalog, KIND_NODE));
    EACH (version, trace->history.versions)
        if (version->object->kind == KIND_NODE &&
            labels_get(version->object->labels, catalog->zone_key) != NONE)
            zones[version->object->id] = labels_get(version->object->labels, catalog->zone_key);
    EACH (event, trace->history.events) {
        const struct recorded_pod *pod = &trace->history.pods.at[event->pod];
        for (size_t i = 0; pod->shape && i < pod->shape->pvcs.len; i++) {
            struct claim_evidence *claim = vec_address(evidence->claims, pod->shape->pvcs.at[i]);
            claim->first = claim->first ? claim->first : pod;
            if (event->type == POD_REFUSED || (event->type == POD_CREATED && pod->first->message))
                gather_refusal(
                    claim, catalog_text(catalog, pod->shape->spec->pvc_names.at[i]),
                    catalog_text(catalog, (event->type == POD_REFUSED ? event->write : pod->first)->message),
                    event->time);
            if (event->type != POD_BOUND || pod->node == NONE)
                continue;
            claim->placed = MIN(claim->placed, event->time);
            claim->zone = claim->zone ? claim->zone : zones[pod->node];
            claim->stays_unbound = claim->stays_missing = claim->finds_no_volume = false;
        }
    }
    free(zones);
}

void storage_evidence_gather(struct storage_evidence *evidence, const struct trace *trace,
                             struct decoder *decoder)
{
    const struct catalog *catalog = &trace->catalog;
    *evidence = (struct storage_evidence){ 0 };
    while (evidence->claims.len < catalog_count(catalog, KIND_PVC))
        vec_push(evidence->claims, (struct claim_evidence){ .placed = NEVER, .refused_as_unbound = NEVER });
    vec_extend(evidence->volumes, catalog_count(catalog, KIND_VOLUME));
    vec_extend(evidence->classes, catalog_count(catalog, KIND_STORAGE_CLASS));
    gather_objects(evidence, trace);
    if (evidence->claims.len == 0)
        return;
    EACH (shape, catalog->shapes)
        EACH (id, (*shape)->pvcs)
            evidence->claims.at[*id].used = true;
    gather_templates(evidence, trace, decoder);
    gather_pods(evidence, trace);
}

void storage_evidence_release(struct storage_evidence *evidence)
{
    EACH (claim, evidence->claims)
        vec_release(claim->versions);
    EACH (versions, evidence->volumes)
        vec_release(*versions);
    EACH (versions, evidence->classes)
        vec_release(*versions);
    vec_release(evidence->claims);
    vec_release(evidence->volumes);
    vec_release(evidence->classes);
}
