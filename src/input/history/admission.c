#include "input/history/admission.h"

#include "base/hash.h"
#include "base/text.h"

void admission_init(struct admission *admission, struct trace *trace, struct decoder *decoder)
{
    static const struct priority_class cluster_critical = { .value = 2000000000 };
    static const struct priority_class node_critical = { .value = 2000001000 };
    *admission = (struct admission){ .trace = trace, .decoder = decoder };
    map_set_pointer(&admission->classes, catalog_intern(&trace->catalog, "system-cluster-critical"),
                    &cluster_critical);
    map_set_pointer(&admission->classes, catalog_intern(&trace->catalog, "system-node-critical"),
                    &node_critical);
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        if (kind_is_workload(object->kind))
            map_set_pointer(&admission->latest, key_pair(object->kind, object->id), version);
        if (object->kind == KIND_LIMIT_RANGE || object->kind == KIND_RUNTIME_CLASS)
            admission_add_defaults(admission, version);
        if (object->kind != KIND_PRIORITY_CLASS)
            continue;
        map_set_pointer(&admission->classes, object->name, object->priority_class);
        if (object->priority_class->global_default)
            map_set_pointer(&admission->classes, 0, object->priority_class);
    }
}

void admission_release(struct admission *admission)
{
    map_release(&admission->classes);
    map_release(&admission->latest);
    map_release(&admission->defaulted);
    vec_release(admission->defaults);
}

const struct version *admission_workload(const struct admission *admission, enum kind kind, sym namespace,
                                         sym name)
{
    return map_pointer(&admission->latest,
                       key_pair(kind, catalog_find(&admission->trace->catalog, kind, namespace, name)));
}

/* A snapshot may lack the PriorityClasses, but each of its pods has the value of the class that it names. */
static void add_classes_of_pods(struct admission *admission)
{
    admission->has_classes_of_pods = true;
    EACH (write, admission->trace->writes) {
        if (write->kind != KIND_POD || write->source != SOURCE_SNAPSHOT)
            continue;
        const struct pod_spec *spec = decode_pod_spec(admission->decoder, write->pod_spec);
        if (!spec->has_priority || !spec->priority_class ||
            map_get(&admission->classes, spec->priority_class))
            continue;
        struct priority_class class = { .value = spec->priority, .never_preempts = spec->never_preempts };
        map_set_pointer(&admission->classes, spec->priority_class,
                        arena_copy(&admission->trace->catalog.arena, &class, sizeof class));
    }
}

const struct shape *admit(struct admission *admission, struct shape_parts parts)
{
    const struct pod_spec *spec = decode_pod_spec(admission->decoder, parts.spec);
    if (!spec->has_priority) /* an API server always sets spec.priority, so none has admitted this pod */
        parts.spec = admission_with_defaults(admission, parts.namespace, parts.spec);
    if (!spec->has_priority && spec->priority_class && !admission->has_classes_of_pods &&
        !map_get(&admission->classes, spec->priority_class))
        add_classes_of_pods(admission);
    const struct priority_class *class =
        spec->has_priority ? NULL : map_pointer(&admission->classes, spec->priority_class);
    parts.priority = class ? class->value : spec->priority;
    parts.never_preempts = spec->never_preempts || (class && class->never_preempts);
    if (!class && !spec->has_priority && spec->priority_class)
        notes_count(&admission->trace->history_notes, NOTE_MISSING_OBJECT,
                    catalog_text(&admission->trace->catalog, spec->priority_class),
                    "pods or templates name a PriorityClass that is not in the input, and get priority 0; "
                    "add the PriorityClass to the input");
    return decode_shape(admission->decoder, &parts);
}

/* If the owner is not in the input, guess its selector: the pod's labels, except those that differ between
 * the pods of one owner. */
static sym guess_selector(struct admission *admission, const struct write *pod)
{
    struct catalog *catalog = &admission->trace->catalog;
    uint64_t key = key_pair(MEMO_GUESSED_SELECTOR, pod->pod_labels);
    if (map_get(&catalog->decoded, key))
        return (sym)map_get(&catalog->decoded, key);
    json_t *shared = json_object();
    const struct labels *labels = catalog_labels(catalog, pod->pod_labels);
    EACH (label, *labels)
        if (!is_one_of(catalog_text(catalog, label->key),
                       POD_NAME_LABEL " apps.kubernetes.io/pod-index controller-revision-hash"))
            json_object_set_new(shared, catalog_text(catalog, label->key),
                                json_string(catalog_text(catalog, label->value)));
    sym selector = decode_intern(admission->decoder, json_pack("{so}", "matchLabels", shared));
    map_set(&catalog->decoded, key, selector);
    notes_add(&admission->trace->history_notes, NOTE_GUESS, 1,
              catalog_full_name(catalog, pod->namespace, pod->owner_name).text,
              "owners are not in the input, so the selectors for default topology spreading are guessed from "
              "their pods' labels; add the owners to the input");
    return selector;
}

const struct shape *admit_pod(struct admission *admission, const struct write *pod)
{
    struct shape_parts parts = { .namespace = pod->namespace,
                                 .labels = pod->pod_labels,
                                 .spec = pod->pod_spec };
    const char *owner_kind = catalog_text(&admission->trace->catalog, pod->owner_kind);
    if (is_one_of(owner_kind, "ReplicaSet StatefulSet ReplicationController")) {
        const struct version *owner =
            admission_workload(admission, kind_qualified_as(owner_kind), pod->namespace, pod->owner_name);
        parts.owner_selector = owner ? owner->object->workload->selector : guess_selector(admission, pod);
    }
    return admit(admission, parts);
}
