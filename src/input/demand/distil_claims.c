/* distil_claims.c - where each claim's volume can go
 *
 * A volume that was provisioned for a pod is an outcome of that pod's placement, so a replay decides it
 * afresh. One that was there beforehand is demand. */
#include "input/history/fold.h"

struct evidence {
    const struct claim_spec *claim; /* its last version; NULL without a body */
    const struct object *volume;
    usec bound;                       /* when a log first shows it with a volume; 0 if it always had one */
    const struct recorded_pod *first; /* the first pod to use it */
    sym zone;                         /* of the first pod that was placed */
    bool used, refused_as_unbound;
};

static void gather_objects(const struct trace *trace, struct evidence *evidence, sym *zones)
{
    const struct catalog *catalog = &trace->catalog;
    struct map volumes = { 0 };
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        if (object->kind == KIND_NODE && labels_get(object->labels, catalog->zone_key) != NONE)
            zones[object->id] = labels_get(object->labels, catalog->zone_key);
        if (object->kind == KIND_VOLUME) {
            map_set_pointer(&volumes, object->name, object);
            uint32_t reserved = catalog_find(catalog, KIND_CLAIM, object->volume->claim_namespace,
                                             object->volume->claim_name);
            if (reserved != NONE)
                evidence[reserved].volume = object;
        }
        if (object->kind == KIND_CLAIM) {
            struct evidence *claim = &evidence[object->id];
            if (object->claim->volume && !(claim->claim && claim->claim->volume) &&
                version->write->source == SOURCE_LOG)
                claim->bound = version->time;
            claim->claim = object->claim;
        }
    }
    for (size_t id = 0; id < catalog_count(catalog, KIND_CLAIM); id++)
        if (evidence[id].claim && evidence[id].claim->volume)
            evidence[id].volume = map_pointer(&volumes, evidence[id].claim->volume);
    map_release(&volumes);
}

static void gather_pods(const struct trace *trace, struct evidence *evidence, const sym *zones)
{
    EACH (shape, trace->catalog.shapes)
        EACH (id, (*shape)->claims)
            evidence[*id].used = true;
    EACH (event, trace->history.events) {
        const struct recorded_pod *pod = &trace->history.pods.at[event->pod];
        if (!pod->shape)
            continue;
        EACH (id, pod->shape->claims) {
            struct evidence *claim = &evidence[*id];
            if (!claim->first)
                claim->first = pod;
            if (event->type == POD_BOUND && !claim->zone && pod->node != NONE)
                claim->zone = zones[pod->node];
            if (event->type == POD_REFUSED)
                claim->refused_as_unbound =
                    strstr(catalog_text(&trace->catalog, event->write->message), "unbound immediate");
            if (event->type == POD_BOUND)
                claim->refused_as_unbound = false;
        }
    }
}

static struct claim_reach judge(const struct evidence *claim, const char **guess)
{
    if (claim->first && !claim->first->in_place && claim->bound > MAX(0, claim->first->created))
        return (struct claim_reach){ .follows_first_pod = true };
    if (claim->volume)
        return (struct claim_reach){ .nodes = &claim->volume->volume->reach, .volume = claim->volume->body };
    if (claim->refused_as_unbound)
        return (struct claim_reach){ .unbound = true };
    if (claim->zone) {
        *guess = "claims' volumes are not in the input, and are kept to their pods' recorded zone";
        return (struct claim_reach){ .zone = claim->zone };
    }
    *guess = "claims have no volume in the input, and take the zone of their first pod";
    return (struct claim_reach){ .follows_first_pod = true };
}

void distil_claims(struct trace *trace)
{
    const struct catalog *catalog = &trace->catalog;
    size_t claims = catalog_count(catalog, KIND_CLAIM);
    struct evidence *evidence = NEW(struct evidence, claims);
    sym *zones = NEW(sym, catalog_count(catalog, KIND_NODE));
    gather_objects(trace, evidence, zones);
    gather_pods(trace, evidence, zones);
    for (size_t id = 0; id < claims; id++) {
        const char *guess = NULL;
        vec_push(trace->demand.claims, judge(&evidence[id], &guess));
        if (!evidence[id].used)
            continue;
        struct full_name name = catalog_full_name(catalog, catalog->names[KIND_CLAIM].at[id].namespace,
                                                  catalog->names[KIND_CLAIM].at[id].name);
        if (guess)
            notes_add(&trace->demand_notes, NOTE_GUESS, 1, name.text, guess);
        if (evidence[id].claim && evidence[id].claim->single_pod)
            notes_add(&trace->demand_notes, NOTE_WARNING, 1, name.text,
                      "claims are ReadWriteOncePod, which podsim does not model");
        notes_add(
            &trace->demand_notes, NOTE_WARNING, 1, name.text,
            "claims are placed without regard to nodes' volume attach limits, which podsim does not model");
    }
    free(zones);
    free(evidence);
}
