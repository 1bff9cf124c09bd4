/* demand_pvcs.c - decides where the volume of each PersistentVolumeClaim can be attached
 *
 * If a volume was provisioned for a pod during the trace, its location is an outcome of that pod's placement,
 * so a replay decides it again.  The location of a volume that already existed is demand. */
#include "input/demand/demand_builder.h"

struct evidence {
    const struct pvc_spec *pvc; /* the claim's last version; NULL if the claim is not in the input */
    const struct object *volume;
    usec bound;                       /* when the log first shows it bound; 0 if it always was */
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
            uint32_t reserved =
                catalog_find(catalog, KIND_PVC, object->volume->pvc_namespace, object->volume->pvc_name);
            if (reserved != NONE)
                evidence[reserved].volume = object;
        }
        if (object->kind == KIND_PVC) {
            struct evidence *pvc = &evidence[object->id];
            if (object->pvc->volume && !(pvc->pvc && pvc->pvc->volume) &&
                version->write->source == SOURCE_LOG)
                pvc->bound = version->time;
            pvc->pvc = object->pvc;
        }
    }
    for (size_t id = 0; id < catalog_count(catalog, KIND_PVC); id++)
        if (evidence[id].pvc && evidence[id].pvc->volume)
            evidence[id].volume = map_pointer(&volumes, evidence[id].pvc->volume);
    map_release(&volumes);
}

static void gather_pods(const struct trace *trace, struct evidence *evidence, const sym *zones)
{
    EACH (shape, trace->catalog.shapes)
        EACH (id, (*shape)->pvcs)
            evidence[*id].used = true;
    EACH (event, trace->history.events) {
        const struct recorded_pod *pod = &trace->history.pods.at[event->pod];
        if (!pod->shape)
            continue;
        EACH (id, pod->shape->pvcs) {
            struct evidence *pvc = &evidence[*id];
            if (!pvc->first)
                pvc->first = pod;
            if (event->type == POD_BOUND && !pvc->zone && pod->node != NONE)
                pvc->zone = zones[pod->node];
            if (event->type == POD_REFUSED)
                pvc->refused_as_unbound =
                    strstr(catalog_text(&trace->catalog, event->write->message), "unbound immediate");
            if (event->type == POD_BOUND)
                pvc->refused_as_unbound = false;
        }
    }
}

static struct pvc_topology topology_of(const struct evidence *pvc, const char **guess)
{
    if (pvc->first && !pvc->first->already_on_node && pvc->bound > MAX(0, pvc->first->created))
        return (struct pvc_topology){ .follows_first_pod = true };
    if (pvc->volume)
        return (struct pvc_topology){ .nodes = &pvc->volume->volume->node_affinity,
                                      .volume = pvc->volume->body };
    if (pvc->refused_as_unbound)
        return (struct pvc_topology){ .unbound = true };
    if (pvc->zone) {
        *guess = "PersistentVolumeClaims have no PersistentVolume in the input, so their pods are kept in "
                 "their recorded zone; add `kubectl get pv,pvc -A -o yaml` to the input";
        return (struct pvc_topology){ .zone = pvc->zone };
    }
    *guess = "PersistentVolumeClaims have no PersistentVolume in the input and no recorded zone, so each "
             "takes the zone in which its first pod is placed";
    return (struct pvc_topology){ .follows_first_pod = true };
}

void demand_build_pvcs(struct trace *trace)
{
    const struct catalog *catalog = &trace->catalog;
    size_t pvcs = catalog_count(catalog, KIND_PVC);
    struct evidence *evidence = NEW(struct evidence, pvcs);
    sym *zones = NEW(sym, catalog_count(catalog, KIND_NODE));
    gather_objects(trace, evidence, zones);
    gather_pods(trace, evidence, zones);
    for (size_t id = 0; id < pvcs; id++) {
        const char *guess = NULL;
        vec_push(trace->demand.pvcs, topology_of(&evidence[id], &guess));
        if (!evidence[id].used)
            continue;
        struct full_name name = catalog_full_name(catalog, catalog->names[KIND_PVC].at[id].namespace,
                                                  catalog->names[KIND_PVC].at[id].name);
        if (guess)
            notes_add(&trace->demand_notes, NOTE_GUESSED_VOLUME, 1, name.text, guess);
        if (evidence[id].pvc && evidence[id].pvc->single_pod)
            notes_add(&trace->demand_notes, NOTE_WARNING, 1, name.text,
                      "PersistentVolumeClaims are ReadWriteOncePod, which podsim does not model, so several "
                      "pods can use one at the same time");
        notes_add(&trace->demand_notes, NOTE_WARNING, 1, name.text,
                  "PersistentVolumeClaims are in use, and podsim places their pods without checking the "
                  "nodes' volume attach limits");
    }
    free(zones);
    free(evidence);
}
