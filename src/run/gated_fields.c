#include "run/gated_fields.h"

static bool is_on(const struct settings *settings, enum feature gate)
{
    return (settings->gates_in_use & BIT(gate)) || release_has(settings_release(settings), gate);
}

const struct shape *shape_in_release(const struct settings *settings, const struct shape *shape)
{
    while (shape->without_gated_field && !is_on(settings, shape->spec->gate))
        shape = shape->without_gated_field;
    return shape;
}

const struct shape *drop_gated_fields(struct run *run, const struct shape *shape)
{
    for (const struct shape *kept = shape_in_release(&run->settings, shape); shape != kept;
         shape = shape->without_gated_field)
        notes_count(
            &run->notes, NOTE_WARNING, catalog_text(run->catalog, shape->namespace),
            "pods in a namespace set fields that Kubernetes v%s drops, as its feature gate %s is off; "
            "podsim drops them too",
            version_text(settings_version(&run->settings)).text, feature_gate(shape->spec->gate));
    return shape;
}
