#include "input/objects/unknown_kinds.h"

#include "base/hash.h"
#include "base/text.h"
#include <ctype.h>

/* These kinds hold templates or requests, but only to describe, check or store other objects. */
#define KINDS_WITHOUT_PODS                                                                                   \
    "NodeClaim Machine "                                                                                     \
    "CustomResourceDefinition ConfigMap Secret Event PodTemplate ControllerRevision PodMetrics "             \
    "VerticalPodAutoscaler Policy ClusterPolicy MutatingAdmissionPolicy Instrumentation WorkflowTemplate "   \
    "ClusterWorkflowTemplate Task Pipeline AnalysisTemplate ClusterAnalysisTemplate ServingRuntime "         \
    "ClusterServingRuntime ClusterStorageContainer TrainingRuntime ClusterTrainingRuntime"

/* These kinds install other objects.  Once they are live, a snapshot shows those objects themselves. */
#define KINDS_THAT_INSTALL                                                                                   \
    "Application ApplicationSet HelmRelease HelmChart HelmChartConfig Kustomization IstioOperator "          \
    "ClusterServiceVersion"

#define QUEUE_KEYS                                                                                           \
    "kueue.x-k8s.io/queue-name volcano.sh/queue-name scheduling.volcano.sh/queue-name "                      \
    "yunikorn.apache.org/queue podsim/queue"

static bool requests_more_than_storage(struct value requests)
{
    EACH_CHILD (amount, requests)
        if (value_type(requests) == VALUE_OBJECT && !same(amount.key, "storage") &&
            !value_is_container(amount.value))
            return true;
    return false;
}

bool holds_template_or_requests(struct value value)
{
    EACH_CHILD (container, value_at(value, "containers"))
        if (*text_at(container.value, "image") || *text_at(container.value, "name"))
            return true;
    /* Argo Workflows write one `container`, and Spark writes its requests as `cores` and `memory`. */
    if (*text_at(value, "container.image") || *text_at(value, "script.image") ||
        (value_exists(value_at(value, "cores")) && value_exists(value_at(value, "memory"))) ||
        requests_more_than_storage(value_at(value, "resources.requests")) ||
        requests_more_than_storage(value_at(value, "resources.limits")))
        return true;
    EACH_CHILD (child, value)
        if (value_is_container(child.value) && holds_template_or_requests(child.value))
            return true;
    return false;
}

/* Whether an object of KINDS_THAT_INSTALL brings in or changes objects beyond those that lie beside it. */
static bool installs_more(struct value object)
{
    static const char *const paths[] = { "spec.chart",   "spec.chartRef",  "spec.source",
                                         "spec.sources", "spec.sourceRef", "spec.generators",
                                         "replicas",     "patches",        "patchesStrategicMerge",
                                         "bases",        "helmCharts" };
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        if (value_exists(value_at(object, paths[i])))
            return true;
    EACH_CHILD (resource, value_at(object, "resources"))
        if (starts_with(value_text(resource.value), "..") || strstr(value_text(resource.value), "//"))
            return true;
    return false;
}

/* An operator's database or server may state no requests, and still says how many pods it is to have. */
static bool counts_its_pods(struct value object, const char *kind)
{
    return !is_one_of(kind, "KafkaTopic Topic Stream KeyValue ObjectStore") &&
           (value_integer(value_at(object, "spec.replicas"), 0) > 0 ||
            value_integer(value_at(object, "spec.instances"), 0) > 0 ||
            value_length(value_at(object, "spec.nodeSets")));
}

/* Volcano's JobFlow and Argo's Workflow can start jobs that are described elsewhere, or in text. */
static bool starts_jobs(struct value object)
{
    EACH_CHILD (step, value_at(object, "spec.templates"))
        if (*text_at(step.value, "resource.manifest") || value_exists(value_at(step.value, "steps")))
            return true;
    return value_length(value_at(object, "spec.flows")) || *text_at(object, "spec.workflowTemplateRef.name");
}

static bool names_queue(struct value object)
{
    const struct value maps[] = { value_at(object, "metadata.labels"),
                                  value_at(object, "metadata.annotations") };
    for (size_t i = 0; i < ARRAY_LEN(maps); i++)
        EACH_CHILD (entry, maps[i])
            if (value_type(maps[i]) == VALUE_OBJECT && is_one_of(entry.key, QUEUE_KEYS))
                return true;
    return false;
}

bool object_has_finished(struct value object)
{
    static const char ends[] = "Succeeded Failed Complete Completed COMPLETED FAILED SUBMISSION_FAILED";
    EACH_CHILD (condition, value_at(object, "status.conditions"))
        if (is_one_of(text_at(condition.value, "type"), ends) &&
            same(text_at(condition.value, "status"), "True"))
            return true;
    return is_one_of(text_at(object, "status.phase"), ends) ||
           is_one_of(text_at(object, "status.jobDeploymentStatus"), ends) ||
           is_one_of(text_at(object, "status.applicationState.state"), ends);
}

/* `kind` may end in its API group, which is left out. */
static uint64_t key_of(const char *kind, const char *namespace, const char *name, size_t name_size)
{
    return hash_mix(hash_mix(hash_bytes(kind, strcspn(kind, ".")), hash_text(namespace)),
                    hash_bytes(name, name_size));
}

static bool is_live(struct value object)
{
    return *text_at(object, "metadata.creationTimestamp");
}

void unknown_objects_add_with_reason(unknown_objects *list, struct value object, const char *kind,
                                     const char *reason)
{
    struct unknown_object added = {
        .kind = mem_string(kind),
        .namespace = mem_string(text_at(object, "metadata.namespace")),
        .name = mem_string(text_at(object, "metadata.name")),
        .live = is_live(object),
        .reason = reason ? mem_string(reason) : NULL,
    };
    EACH_CHILD (owner, value_at(object, "metadata.ownerReferences")) {
        const char *name = text_at(owner.value, "name");
        added.owner = key_of(text_at(owner.value, "kind"), added.namespace, name, strlen(name));
    }
    vec_push(*list, added);
}

bool unknown_objects_add(unknown_objects *list, struct value object, const char *kind)
{
    if (is_one_of(kind, KINDS_WITHOUT_PODS) ||
        (is_live(object) && (is_one_of(kind, KINDS_THAT_INSTALL) || object_has_finished(object))) ||
        value_integer(value_at(object, "spec.replicas"), 1) == 0 ||
        !(names_queue(object) || starts_jobs(object) ||
          (is_one_of(kind, KINDS_THAT_INSTALL) && installs_more(object)) ||
          (!is_live(object) && counts_its_pods(object, kind)) ||
          holds_template_or_requests(value_at(object, "spec"))))
        return false;
    unknown_objects_add_with_reason(list, object, kind, NULL);
    return true;
}

static void release_object(struct unknown_object *object)
{
    free(object->kind);
    free(object->namespace);
    free(object->name);
    free(object->reason);
}

void unknown_objects_forget(unknown_objects *list, const struct map *positions)
{
    size_t kept = 0;
    EACH (object, *list) {
        if (map_get(positions, object->position))
            release_object(object);
        else
            list->at[kept++] = *object;
    }
    list->len = kept;
}

void unknown_objects_keep(unknown_objects *list, size_t count)
{
    for (; list->len > count; list->len--)
        release_object(&vec_last(*list));
}

void unknown_objects_release(unknown_objects *list)
{
    unknown_objects_keep(list, 0);
    vec_release(*list);
}

void note_unknown_workload(struct notes *notes, const char *kind, const char *name, const char *why)
{
    struct text example = { 0 };
    text_format(&example, "%s %s", kind, name);
    notes_count(notes, NOTE_UNKNOWN_WORKLOAD, text_string(&example),
                "objects of kind %s %s, or give --ignore %s if they do not matter", kind, why, kind);
    text_release(&example);
}

void note_unneeded_kind(struct notes *notes, const char *kind, const char *name, bool in_bundle)
{
    if (same(kind, "Event"))
        notes_add(notes, NOTE_UNNEEDED_KIND, 1, name,
                  "Events that are not a scheduler's or a node autoscaler's");
    else if (in_bundle)
        notes_add(notes, NOTE_UNNEEDED_KIND, 1, kind,
                  "objects in a bundle, of kinds that podsim does not need");
    else
        notes_count(notes, NOTE_UNNEEDED_KIND, name, "objects of kind %s, which podsim does not need", kind);
}

enum { IN_ANY_SOURCE = 1, OUTSIDE_SNAPSHOT = 2 };

/* The owners of the input's pods and workloads. */
static struct map owners_in(const struct trace *trace)
{
    struct map owners = { 0 };
    EACH (write, trace->writes) {
        if (!write->owner_kind || (write->kind != KIND_POD && !kind_makes_pods(write->kind)))
            continue;
        const char *kind = catalog_text(&trace->catalog, write->owner_kind);
        const char *namespace = catalog_text(&trace->catalog, write->namespace);
        const char *name = catalog_text(&trace->catalog, write->owner_name);
        uint64_t key = key_of(kind, namespace, name, strlen(name));
        map_set(
            &owners, key,
            MAX(map_get(&owners, key), write->source == SOURCE_SNAPSHOT ? IN_ANY_SOURCE : OUTSIDE_SNAPSHOT));
        map_set(&owners, key_of(kind, "", name, strlen(name)), IN_ANY_SOURCE);
    }
    return owners;
}

/* A snapshot's pods say nothing about a manifest, which may ask for more.  A snapshot may lack the object
 * between an owner and its pods, so a convention of naming counts too: an operator's StatefulSet is often
 * KIND-NAME, as with the Prometheus main and the StatefulSet prometheus-main. */
static bool shows_pods_of(const struct map *owners, const struct unknown_object *object)
{
    const char *namespace = *object->namespace || object->live ? object->namespace : "default";
    int64_t shown = map_get(owners, key_of(object->kind, namespace, object->name, strlen(object->name)));
    if (!object->live)
        return shown == OUTSIDE_SNAPSHOT;
    struct text set = { 0 };
    for (const char *letter = object->kind; *letter; letter++)
        text_format(&set, "%c", tolower((unsigned char)*letter));
    text_format(&set, "-%s", object->name);
    shown += map_get(owners, key_of("StatefulSet", namespace, text_string(&set), set.len));
    text_release(&set);
    return shown > 0;
}

static void note_unknown_kinds(struct notes *notes, const unknown_objects *unknown, struct map *owners)
{
    /* An object's pods also belong to its owner, as with a RayJob and its RayCluster. */
    for (size_t before = 0; before != owners->count;) {
        before = owners->count;
        EACH (object, *unknown)
            if (object->owner && !map_get(owners, object->owner) && shows_pods_of(owners, object))
                map_set(owners, object->owner, IN_ANY_SOURCE);
    }

    EACH (object, *unknown) {
        if (shows_pods_of(owners, object))
            notes_count(notes, NOTE_UNNEEDED_KIND, object->name,
                        "objects of kind %s, whose pods the input shows", object->kind);
        else
            note_unknown_workload(
                notes, object->kind, object->name,
                object->reason ? object->reason
                               : "may make pods, which podsim cannot work out and leaves out; add their pods "
                                 "to the input, or describe the kind as in podsim-workloads(7)");
    }
}

void note_unshown_pods(struct trace *trace, const unknown_objects *unknown)
{
    if (unknown->len == 0)
        return;
    struct map owners = owners_in(trace);
    note_unknown_kinds(&trace->reading_notes, unknown, &owners);
    map_release(&owners);
}
