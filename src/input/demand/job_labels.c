/* job_labels.c - the labels that the API server and the Job controller add to a Job's pods */
#include <stdio.h>

#include "base/hash.h"
#include "format/bounds.h"
#include "input/demand/demand_builder.h"

sym job_pod_labels(struct demand_builder *builder, const struct workload *job,
                   const struct workload_spec *spec, sym labels)
{
    static const char *const name_keys[] = { "batch.kubernetes.io/job-name", "job-name" };
    static const char *const uid_keys[] = { "batch.kubernetes.io/controller-uid", "controller-uid" };
    struct catalog *catalog = &builder->trace->catalog;
    const char *name = catalog_text(catalog, job->name);
    if (spec->manual_selector)
        return labels;
    labels = catalog_labels_with_both(catalog, labels, name_keys, name);
    for (size_t i = 0; i < ARRAY_LEN(uid_keys); i++) {
        if (!demand_selects_by(builder, uid_keys[i]) ||
            labels_get(catalog_labels(catalog, labels), catalog_intern(catalog, uid_keys[i])) != NONE)
            continue;
        struct brief uid;
        uint64_t hash = hash_mix(hash_text(name), hash_text(catalog_text(catalog, job->namespace)));
        snprintf(uid.text, sizeof uid.text, "%016llx",
                 (unsigned long long)hash_mix(hash, (uint64_t)job->submitted));
        labels = catalog_labels_with(catalog, labels, uid_keys[i], uid.text);
    }
    return labels;
}

void shape_job_indexes(struct demand_builder *builder, const struct workload_spec *spec,
                       struct revision *revision)
{
    struct catalog *catalog = &builder->trace->catalog;
    if (!spec->indexed || spec->completions <= 0 || !demand_selects_by(builder, COMPLETION_INDEX_LABEL))
        return;
    size_t count = (size_t)MIN(spec->completions, MOST_COPIES);
    const struct shape **shapes = ARENA_NEW(&catalog->arena, const struct shape *, count);
    for (size_t index = 0; index < count; index++) {
        struct shape_parts parts = shape_parts_of(revision->shape);
        struct brief number;
        snprintf(number.text, sizeof number.text, "%zu", index);
        parts.labels = catalog_labels_with(catalog, parts.labels, COMPLETION_INDEX_LABEL, number.text);
        shapes[index] = admit(builder->admission, parts);
    }
    revision->by_ordinal.at = shapes;
    revision->by_ordinal.len = count;
}
