#include "model/devices/omissions.h"

#include <stdio.h>

#include "model/devices/claims.h"
#include "model/devices/records_internal.h"

#define ADD_OBJECTS                                                                                          \
    "; add `kubectl get deviceclasses,resourceslices,resourceclaims,resourceclaimtemplates -A -o yaml` to "  \
    "the input"

/* The claim, template or resource that is being audited. */
struct subject {
    struct device_audit *audit;
    struct full_name name;
    struct map said;
};

void note_device_omission(struct notes *notes, const char *example, const char *what)
{
    char place[sizeof(struct full_name) + sizeof "ResourceClaim "];
    snprintf(place, sizeof place, "ResourceClaim %s", example);
    notes_count(notes, NOTE_UNMODELLED_FIELD, place, "%s, or give --ignore ResourceClaim", what);
}

/* `detail` is NULL if there is nothing to say.  Each text is counted once for a subject. */
static void say(struct subject *subject, const char *before, const char *detail, const char *after)
{
    struct text text = { 0 };
    if (!detail || map_add(&subject->said, hash_mix(hash_text(before), hash_text(detail)), 1) > 1)
        return;
    text_format(&text, "%s%s%s", before, detail, after);
    note_device_omission(subject->audit->notes, subject->name.text, text_string(&text));
    text_release(&text);
}

static void say_unmodelled(struct subject *subject, const char *field)
{
    say(subject, "claims depend on ", field, ", which podsim does not model; check those pods yourself");
}

static void need_feature(struct subject *subject, enum feature feature)
{
    if (!(subject->audit->features & BIT(feature)))
        say(subject, "claims depend on the feature gate ", feature_gate(feature),
            ", which is off by default in this release, and podsim acts as if it were on; check the gate");
}

static const void *last_decoded(const struct cluster *cluster, enum kind kind, uint32_t id)
{
    const struct object *object =
        cluster->devices ? map_pointer(&cluster->devices->last_versions, key_pair(kind, id)) : NULL;
    return object ? object->decoded : NULL;
}

static void audit_selectors(struct subject *subject, device_selectors selectors)
{
    EACH (selector, selectors)
        say(subject, "claims have a CEL selector with ", (*selector)->unsupported,
            ", which podsim cannot evaluate and takes to match every device; rewrite it as podsim-devices(7) "
            "allows");
}

static void audit_device(struct subject *subject, const struct resource_slice *slice,
                         const struct device *device)
{
    const struct cluster *cluster = subject->audit->cluster;
    say_unmodelled(subject, device->unmodelled);
    if (map_get(&cluster->devices->slice_counts, generation_key(slice)) &&
        !slice_is_obsolete(cluster, slice) && slice_is_incomplete(cluster, slice))
        say(subject,
            "claims match devices of a pool that lacks some of its ResourceSlices, which podsim leaves "
            "unused",
            "", ADD_OBJECTS);
}

static void audit_alternative(struct subject *subject, const struct device_alternative *alternative)
{
    const struct cluster *cluster = subject->audit->cluster;
    const struct device_class *class = last_decoded(
        cluster, KIND_DEVICE_CLASS, catalog_find(cluster->catalog, KIND_DEVICE_CLASS, 0, alternative->class));
    if (!class)
        return;
    audit_selectors(subject, class->selectors);
    audit_selectors(subject, alternative->selectors);
    for (uint32_t id = 0; id < catalog_count(cluster->catalog, KIND_RESOURCE_SLICE); id++) {
        const struct resource_slice *slice = last_decoded(cluster, KIND_RESOURCE_SLICE, id);
        for (size_t i = 0; slice && i < slice->devices.len; i++) {
            const struct device *device = &slice->devices.at[i];
            const char *error = NULL;
            if (!device_is_selected(cluster, device, class->selectors, &error) ||
                !device_is_selected(cluster, device, alternative->selectors, &error)) {
                say(subject, "claims have a CEL selector that fails on some device, because ", error,
                    "; podsim passes that device over, but kube-scheduler fails the whole attempt; guard the "
                    "selector with has()");
                continue;
            }
            say(subject, "claims have a CEL selector that podsim cannot evaluate, because ", error,
                "; podsim takes the device to match; rewrite the selector as podsim-devices(7) allows");
            audit_device(subject, slice, device);
        }
    }
}

static const char *absent_kind(const struct catalog *catalog)
{
    if (!catalog_count(catalog, KIND_RESOURCE_SLICE))
        return "ResourceSlices";
    return catalog_count(catalog, KIND_DEVICE_CLASS) ? NULL : "DeviceClasses";
}

static void audit_spec(struct subject *subject, const struct resource_claim_spec *spec)
{
    need_feature(subject, FEATURE_DYNAMIC_RESOURCE_ALLOCATION);
    say_unmodelled(subject, spec->unmodelled);
    EACH (request, spec->requests)
        EACH (alternative, request->alternatives)
            audit_alternative(subject, alternative);
}

static void audit_claim(struct device_audit *audit, sym namespace, const struct pod_resource_claim *entry)
{
    const struct catalog *catalog = audit->cluster->catalog;
    enum kind kind = entry->claim ? KIND_RESOURCE_CLAIM : KIND_RESOURCE_CLAIM_TEMPLATE;
    sym name = entry->claim ? entry->claim : entry->template;
    if (map_add(&audit->seen, hash_mix(kind, key_pair(namespace, name)), 1) > 1)
        return;
    if (!name) {
        note_device_omission(audit->notes, catalog_full_name(catalog, namespace, entry->name).text,
                             "device claims are taken to be met on any node, because they name no claim or "
                             "template; write resourceClaimName or resourceClaimTemplateName, and not under "
                             "`source` as before v1.31");
        return;
    }
    struct subject subject = { .audit = audit, .name = catalog_full_name(catalog, namespace, name) };
    uint32_t id = catalog_find(catalog, kind, namespace, name);
    const struct resource_claim_spec *spec = last_decoded(audit->cluster, kind, id);
    const char *absent = id == NONE ? "such claim or template" : absent_kind(catalog);
    say(&subject, "device claims are taken to be met on any node, because the input has no ", absent,
        ADD_OBJECTS);
    if (spec && !absent && map_add(&audit->seen, (uintptr_t)spec, 1) == 1)
        audit_spec(&subject, spec);
    audit->found_claims |= !absent;
    map_release(&subject.said);
}

static bool some_node_lacks(const struct cluster *cluster, uint32_t resource)
{
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node] && !cluster->allocatable[resource][node])
            return true;
    return false;
}

static bool some_node_provides(const struct cluster *cluster, uint32_t resource, sym class)
{
    for (uint32_t node = 0; node < cluster->node_slots; node++)
        if (cluster->nodes[node] && !cluster->allocatable[resource][node] &&
            allocator_supply(cluster, &(struct device_alternative){ .class = class }, node).selected)
            return true;
    return false;
}

static size_t classes_naming(const struct cluster *cluster, sym resource)
{
    size_t count = 0;
    for (uint32_t id = 0; id < catalog_count(cluster->catalog, KIND_DEVICE_CLASS); id++) {
        const struct device_class *class = last_decoded(cluster, KIND_DEVICE_CLASS, id);
        count += class && class->extended_resource == resource;
    }
    return count;
}

static void audit_resource(struct device_audit *audit, uint32_t resource)
{
    const struct cluster *cluster = audit->cluster;
    const struct catalog *catalog = cluster->catalog;
    if (resource < FIRST_SCALAR || map_add(&audit->seen, resource, 1) > 1)
        return;
    struct subject subject = { .audit = audit,
                               .name = catalog_full_name(catalog, 0, catalog->resources.at[resource]) };
    size_t classes = classes_naming(cluster, catalog->resources.at[resource]);
    const struct object *class =
        cluster->devices ? map_pointer(&cluster->devices->classes_by_resource, resource) : NULL;
    if ((classes || starts_with(subject.name.text, CLASS_RESOURCE_PREFIX)) &&
        some_node_lacks(cluster, resource))
        say(&subject, "resources that a DeviceClass may provide are requested, but the input has no ",
            absent_kind(catalog), ADD_OBJECTS);
    if (class && some_node_provides(cluster, resource, class->name)) {
        audit->found_claims = true;
        need_feature(&subject, FEATURE_DEVICE_EXTENDED_RESOURCES);
        say_unmodelled(&subject,
                       classes > 1 ? "the choice among classes with one extendedResourceName" : NULL);
        audit_alternative(&subject, &(struct device_alternative){ .class = class->name });
    }
    map_release(&subject.said);
}

void device_audit_shape(struct device_audit *audit, const struct shape *shape)
{
    EACH (entry, shape->spec->resource_claims)
        audit_claim(audit, shape->namespace, entry);
    EACH (need, shape->spec->requests->needs)
        audit_resource(audit, need->resource);
}

void device_audit_finish(struct device_audit *audit)
{
    const struct cluster *cluster = audit->cluster;
    const struct catalog *catalog = cluster->catalog;
    struct subject subject = { .audit = audit };
    for (uint32_t id = 0; audit->found_claims && id < cluster->node_slots; id++)
        if (cluster->nodes[id] && node_has_unknown_devices(cluster, cluster->nodes[id]))
            notes_count(audit->notes, NOTE_GUESS, catalog_node_name(catalog, id),
                        "new nodes have an instance type whose devices the input does not show, so they get "
                        "none; add such a node and its ResourceSlices to the input");
    for (uint32_t id = 0; audit->found_claims && id < catalog_count(catalog, KIND_RESOURCE_QUOTA); id++) {
        const struct object *quota = cluster_object(cluster, KIND_RESOURCE_QUOTA, id);
        if (!quota || !strstr(catalog_text(catalog, quota->body), ".resource.k8s.io"))
            continue;
        subject.name = catalog_full_name(catalog, quota->namespace, quota->name);
        say_unmodelled(&subject, "a ResourceQuota on devices or claims");
    }
    map_release(&subject.said);
    map_release(&audit->seen);
}
