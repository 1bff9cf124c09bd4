/* claims.c - find the objects behind a pod's claims, and whether a node can meet them */
#include "model/devices/claims.h"
#include "base/bits.h"
#include "model/devices/records_internal.h"

bool resource_is_of_devices(const struct cluster *cluster, uint32_t resource)
{
    return cluster->devices && map_get(&cluster->devices->classes_by_resource, resource);
}

bool requests_use_devices(const struct cluster *cluster, const struct requests *requests)
{
    for (size_t i = 0; cluster->devices->classes_by_resource.count && i < requests->needs.len; i++)
        if (resource_is_of_devices(cluster, requests->needs.at[i].resource))
            return true;
    return false;
}

uint64_t devices_revision(const struct cluster *cluster)
{
    return cluster->devices->revision;
}

static void check_classes(struct pod_claims *claims, const struct cluster *cluster,
                          const struct resource_claim_spec *spec)
{
    const struct catalog *catalog = cluster->catalog;
    EACH (request, spec->requests) {
        EACH (alternative, request->alternatives) {
            if (!claims->refusal.len && !named_object(cluster, KIND_DEVICE_CLASS, 0, alternative->class))
                text_format(&claims->refusal, "request %s: device class %s does not exist",
                            catalog_text(catalog, alternative->name),
                            catalog_text(catalog, alternative->class));
        }
    }
}

static void add_claim(struct pod_claims *claims, const struct cluster *cluster, struct resolved_claim claim)
{
    EACH (earlier, claims->claims)
        if (claim.id != NONE && earlier->id == claim.id)
            return;
    claim.is_allocated = claim.id != NONE && claim_record(cluster, claim.id)->is_allocated;
    claims->has_allocated |= claim.is_allocated;
    vec_push(claims->claims, claim);
    EACH (request, claim.spec->requests)
        claims->has_scores |= request->alternatives.at[0].score > 0;
    if (!claim.is_allocated) {
        claims->needs = hash_mix(claims->needs, (uintptr_t)claim.spec);
        check_classes(claims, cluster, claim.spec);
    } else if (claim_record(cluster, claim.id)->users >= MOST_CLAIM_USERS && !claims->refusal.len) {
        text_format(&claims->refusal, "resourceclaim in use");
    }
}

static void resolve(struct pod_claims *claims, const struct cluster *cluster, uint32_t index)
{
    const struct pod_resource_claim *entry = &claims->shape->spec->resource_claims.at[index];
    enum kind kind = entry->claim ? KIND_RESOURCE_CLAIM : KIND_RESOURCE_CLAIM_TEMPLATE;
    sym name = entry->claim ? entry->claim : entry->template;
    uint32_t id = catalog_find(cluster->catalog, kind, claims->shape->namespace, name);
    const struct object *object = cluster_object(cluster, kind, id);
    if (object)
        add_claim(claims, cluster,
                  (struct resolved_claim){ index, entry->claim ? id : NONE, object->decoded, false });
    else if (id != NONE && !claims->refusal.len)
        text_format(&claims->refusal, "%s.resource.k8s.io \"%s\" not found",
                    entry->claim ? "resourceclaim" : "resourceclaimtemplate",
                    catalog_text(cluster->catalog, name));
}

void pod_claims_resolve(struct pod_claims *claims, const struct cluster *cluster, const struct shape *shape)
{
    *claims = (struct pod_claims){ .shape = shape, .claims = claims->claims, .refusal = claims->refusal };
    claims->claims.len = 0;
    text_reset(&claims->refusal);
    if (!catalog_count(cluster->catalog, KIND_DEVICE_CLASS) ||
        !catalog_count(cluster->catalog, KIND_RESOURCE_SLICE))
        return;
    for (uint32_t index = 0; index < shape->spec->resource_claims.len; index++)
        resolve(claims, cluster, index);
    claims->has_extended_resources = requests_use_devices(cluster, shape->spec->requests);
    if (claims->has_extended_resources)
        claims->needs = hash_mix(claims->needs, (uintptr_t)shape->spec->requests);
}

void pod_claims_release(struct pod_claims *claims)
{
    vec_release(claims->claims);
    text_release(&claims->refusal);
}

static bool is_within_reach(const struct node_devices *node, const struct allocated_device *device,
                            bool is_bound)
{
    const struct node_device *found = find_node_device(node, device);
    return found && found->is_reachable && !(is_bound && found->device->binds_to_node);
}

bool claim_reaches(const struct cluster *cluster, uint32_t claim, uint32_t node)
{
    const struct claim_record *record = claim_record(cluster, claim);
    for (size_t i = 0; record->node != node && i < record->devices.len; i++)
        if (!is_within_reach(node_devices(cluster, node), &record->devices.at[i], record->node != NONE))
            return false;
    return true;
}

static bool meets(const struct claim_record *record, const struct device_alternative *alternative)
{
    EACH (device, record->devices)
        if (device->request == alternative->name)
            return true;
    return false;
}

static int32_t score_of_allocated(const struct cluster *cluster, const struct resolved_claim *claim)
{
    int32_t score = 0;
    EACH (request, claim->spec->requests)
        EACH (alternative, request->alternatives)
            score += meets(claim_record(cluster, claim->id), alternative) ? alternative->score : 0;
    return score;
}

static struct claims_fit cached_search(const struct pod_claims *claims, const struct cluster *cluster,
                                       uint32_t node)
{
    struct cluster_devices *devices = cluster->devices;
    uint64_t stamp = claims->needs + devices->revision + *node_revision(cluster, node);
    size_t kind = claims->needs % CACHED_KINDS_OF_POD;
    vec_extend(devices->fits[kind], cluster->node_slots);
    struct cached_fit *cached = vec_address(devices->fits[kind], node);
    if (cached->stamp != stamp)
        *cached = (struct cached_fit){ stamp, allocator_search(cluster, claims, node, NULL) };
    return cached->fit;
}

struct known_fits known_fits(const struct pod_claims *claims, const struct cluster *cluster,
                             const uint32_t *nodes, uint64_t mask)
{
    struct cluster_devices *devices = cluster->devices;
    struct known_fits known = { 0 };
    if (!claims->needs || claims->has_allocated)
        return known;
    size_t kind = claims->needs % CACHED_KINDS_OF_POD;
    vec_extend(devices->fits[kind], cluster->node_slots);
    vec_extend(devices->node_revisions, cluster->node_slots);
    const struct cached_fit *fits = devices->fits[kind].at;
    const uint64_t *revisions = devices->node_revisions.at;
    uint64_t shared_stamp = claims->needs + devices->revision;
    EACH_BIT (bit, mask) {
        const struct cached_fit *cached = &fits[nodes[bit]];
        bool is_current = cached->stamp == shared_stamp + revisions[nodes[bit]];
        known.met |= (uint64_t)(is_current & (cached->fit.verdict == CLAIMS_MET)) << bit;
        known.unmet |= (uint64_t)(is_current & (cached->fit.verdict == CLAIMS_UNMET)) << bit;
    }
    return known;
}

struct claims_fit pod_claims_fit(const struct pod_claims *claims, const struct cluster *cluster,
                                 uint32_t node, bool uses_cache)
{
    struct claims_fit fit = { CLAIMS_MET, 0 };
    if (claims->needs)
        fit =
            uses_cache ? cached_search(claims, cluster, node) : allocator_search(cluster, claims, node, NULL);
    for (size_t i = 0; claims->has_allocated && fit.verdict == CLAIMS_MET && i < claims->claims.len; i++) {
        const struct resolved_claim *claim = &claims->claims.at[i];
        if (claim->is_allocated && !claim_reaches(cluster, claim->id, node))
            fit.verdict = CLAIMS_ELSEWHERE;
        else if (claim->is_allocated && claims->has_scores && claims->needs)
            fit.score += score_of_allocated(cluster, claim);
    }
    return fit;
}
