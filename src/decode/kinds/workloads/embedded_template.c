#include "decode/kinds/workloads/embedded_template.h"

#include "decode/gpu_annotations.h"

const struct field embedded_metadata_fields[] = { MAP("labels"), MAP("annotations"), DROP("*") };

const struct field embedded_template_fields[] = { OBJECT("metadata", embedded_metadata_fields),
                                                  OBJECT("spec", pod_spec_fields), DROP("") };

sym decode_label_text(struct decoder *decoder, struct value labels)
{
    sym text = 0;
    EACH_CHILD (label, labels) {
        const char *value = value_text(label.value);
        if (!*label.key || strpbrk(label.key, ",=") || strchr(value, ','))
            decode_fail(decoder, label.key,
                        "the label \"%s\" is not valid; use letters, digits, -, _ and . in its key and value",
                        label.key);
        else
            text = catalog_labels_with(decoder->catalog, text, label.key, value);
    }
    return text;
}

sym decode_annotation_text(struct decoder *decoder, struct value annotations)
{
    return value_length(annotations) ? decode_intern(decoder, field_filter_copy_whole(annotations)) : 0;
}

usec decode_run_time(struct decoder *decoder, struct value annotations, usec fallback)
{
    const char *key =
        value_exists(value_get(annotations, "podsim/duration")) ? "podsim/duration" : KWOK_DELAY;
    struct value text = value_get(annotations, key);
    struct error err;
    if (value_exists(text) && duration_parse(value_text(text), &fallback, &err))
        decode_fail(decoder, key, "%s: %s", key, err.message);
    return fallback;
}

struct embedded_template decode_embedded_template(struct decoder *decoder, struct value template)
{
    struct value annotations = value_at(template, "metadata.annotations");
    struct embedded_template parts = { .duration = decode_run_time(decoder, annotations, NEVER) };
    parts.labels = decode_label_text(decoder, value_at(template, "metadata.labels"));
    parts.annotations = decode_annotation_text(decoder, annotations);
    parts.spec = decode_intern(
        decoder, field_filter_copy(value_at(template, "spec"), &(struct field)OBJECT("", pod_spec_fields)));
    return parts;
}

sym embedded_template_finish(struct decoder *decoder, sym spec, sym annotations)
{
    spec = spec_with_gpus(decoder, spec, annotations);
    if (!decoder->failed)
        decode_pod_spec(decoder, spec);
    return spec;
}
