/* manifest_checks.c - finds common mistakes in manifests that would otherwise go unnoticed */
#include <strings.h>

#include "input/objects/reader.h"

#define METADATA_KEYS                                                                                        \
    "name generateName namespace labels annotations uid resourceVersion generation creationTimestamp "       \
    "deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields selfLink "        \
    "clusterName"
#define NODE_STATUS_KEYS                                                                                     \
    "allocatable capacity images conditions addresses daemonEndpoints nodeInfo phase volumesInUse "          \
    "volumesAttached config runtimeHandlers features declaredFeatures"

/* The field filters check only inside the fields that they keep.  So they miss a field that is indented too
 * little, and this function warns of it. */
static void check_keys(struct reader *reader, struct value object, const char *place, const char *keys)
{
    EACH_CHILD (member, object)
        if (!is_one_of(member.key, keys) && !starts_with(member.key, "x-"))
            notes_count(&reader->trace->reading_notes, NOTE_UNKNOWN_FIELD, "", UNKNOWN_FIELD_NOTE("%s%s"),
                        place, member.key);
}

static void check_metadata(struct reader *reader, struct value object, const char *place)
{
    check_keys(reader, value_at(object, "metadata"), place, METADATA_KEYS);
    EACH_CHILD (label, value_at(object, "metadata.labels"))
        if (starts_with(label.key, "podsim/") && is_one_of(label.key + strlen("podsim/"), OUR_ANNOTATIONS))
            decode_fail(&reader->decoder, label.key, "%s is written as a label; move it to the annotations",
                        label.key);
    EACH_CHILD (annotation, value_at(object, "metadata.annotations"))
        if (strncasecmp(annotation.key, "podsim", strlen("podsim")) == 0 &&
            !starts_with(annotation.key, "podsim/"))
            decode_fail(&reader->decoder, annotation.key, UNKNOWN_ANNOTATION, annotation.key);
}

static void check_structure(struct reader *reader, enum kind kind, struct value object)
{
    struct value template = value_at(object, "spec.template");
    check_metadata(reader, object, "metadata.");
    if (kind_has(kind, KIND_HAS_ONLY_SPEC_AND_STATUS))
        check_keys(reader, object, "", "apiVersion kind metadata spec status");
    if (kind == KIND_NODE)
        check_keys(reader, value_at(object, "status"), "status.", NODE_STATUS_KEYS);
    if (kind_is_workload(kind)) {
        check_keys(reader, template, "spec.template.", "metadata spec");
        check_metadata(reader, template, "spec.template.metadata.");
    }
}

static void check_template(struct reader *reader, struct value object)
{
    EACH_CHILD (annotation, value_at(object, "spec.template.metadata.annotations"))
        if (starts_with(annotation.key, "podsim/") && !same(annotation.key, "podsim/duration") &&
            is_one_of(annotation.key + strlen("podsim/"), TIMING_ANNOTATIONS))
            decode_fail(&reader->decoder, annotation.key,
                        "%s is on the pod template; move it to the workload's own annotations",
                        annotation.key);
}

static void check_gang(struct reader *reader, const struct write *write, struct value annotations)
{
    struct decoder *decoder = &reader->decoder;
    struct value minimum = value_get(annotations, "podsim/gang-minimum");
    const struct workload_spec *job =
        write->kind == KIND_JOB ? decode_body(decoder, KIND_JOB, write->body) : NULL;
    int32_t most = job && job->replicas ? job->replicas : MOST_REPLICAS;
    most = job && job->completions > 0 ? MIN(most, job->completions) : most;
    struct brief buffer;
    int64_t count;
    usec estimate;
    if (value_exists(minimum) &&
        (!parse_integer(value_scalar(minimum, &buffer), &count) || count < 1 || count > most))
        decode_fail(decoder, "podsim/gang-minimum",
                    "podsim/gang-minimum is \"%s\"; write a whole number from 1 to %d%s",
                    value_scalar(minimum, &buffer), most,
                    job ? ", or raise the Job's parallelism and completions" : "");
    capture_duration(reader, annotations, "podsim/estimate", &estimate);
}

static void check_selector(struct reader *reader, const struct write *write)
{
    struct decoder *decoder = &reader->decoder;
    const struct workload_spec *spec =
        kind_is_workload(write->kind) ? decode_body(decoder, write->kind, write->body) : NULL;
    if (!spec || !spec->selector || reader->applying.first_position) /* a change is refused for it */
        return;
    struct selector selector = decode_selector(decoder, decode_json(decoder, spec->selector));
    notes_add(&reader->trace->reading_notes, NOTE_WARNING,
              !selector_matches(&selector, catalog_labels(decoder->catalog, write->pod_labels)),
              catalog_text(decoder->catalog, write->name),
              "workloads' selectors do not match their pod templates' labels, which an API server "
              "refuses; correct the selector or the labels");
}

/* A scheduler looks at a node's taints and not at its conditions.  podsim does not model the node lifecycle
 * controller, which would taint a node that is not Ready. */
static void check_readiness(struct reader *reader, const struct write *write, struct value node)
{
    bool unready = false;
    EACH_CHILD (condition, value_at(node, "status.conditions"))
        unready |= same(text_at(condition.value, "type"), "Ready") &&
                   !value_flag(value_at(condition.value, "status")) &&
                   !same(text_at(condition.value, "status"), "True");
    EACH_CHILD (taint, value_at(node, "spec.taints"))
        unready &= !is_one_of(text_at(taint.value, "key"),
                              "node.kubernetes.io/not-ready node.kubernetes.io/unreachable");
    notes_add(&reader->trace->reading_notes, NOTE_WARNING, unready,
              catalog_text(&reader->trace->catalog, write->name),
              "nodes are not Ready but lack the taint for that, so pods can be placed on them; add the taint "
              "node.kubernetes.io/not-ready");
}

int check_manifest(struct reader *reader, const struct write *write, struct value object)
{
    if (write->created == NEVER) { /* no API server has validated the object */
        check_structure(reader, write->kind, object);
        if (kind_types[write->kind]->check)
            kind_types[write->kind]->check(&reader->decoder, decode_json(&reader->decoder, write->body));
    }
    if (write->kind == KIND_NODE)
        check_readiness(reader, write, object);
    check_selector(reader, write);
    check_template(reader, object);
    check_gang(reader, write, value_at(object, "metadata.annotations"));
    check_gang(reader, write, value_at(object, "spec.template.metadata.annotations"));
    return reader->decoder.failed ? -1 : 0;
}
