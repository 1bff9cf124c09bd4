#include "input/objects/unmodelled_kinds.h"

#include "base/text.h"
#include "input/objects/unknown_kinds.h"

/* Koordinator creates these ElasticQuotas by itself, without limits. */
#define UNLIMITED_QUOTAS "koordinator-default-quota koordinator-root-quota koordinator-system-quota"

static const struct unmodelled_kind {
    const char *name, *group, *effect;
} kinds[] = {
    { "Reservation", "scheduling.koordinator.sh/", "keep room on a node for certain pods" },
    { "PodMigrationJob", "scheduling.koordinator.sh/", "move a pod" },
    { "ClusterColocationProfile", "config.koordinator.sh/",
      "change the requests, the priority and the scheduler of new pods" },
    { "ElasticQuota", "scheduling.sigs.k8s.io/", "limit what pods may use" },
    { "ElasticQuota", "scheduling.x-k8s.io/", "limit what pods may use" },
    { "ElasticQuotaProfile", "quota.koordinator.sh/", "limit what pods may use" },
};

static void note_object(struct notes *notes, struct value object, const struct unmodelled_kind *kind)
{
    const char *name = text_at(object, "metadata.name");
    if (object_has_finished(object) || is_one_of(name, UNLIMITED_QUOTAS)) {
        notes_count(notes, NOTE_UNNEEDED_KIND, name, "objects of kind %s, which have no effect", kind->name);
        return;
    }
    struct text text = { 0 };
    text_format(&text, "objects of kind %s %s, which podsim does not model; check their effect by hand",
                kind->name, kind->effect);
    notes_count_unmodelled(notes, kind->name, name, text_string(&text));
    text_release(&text);
}

bool note_unmodelled_kind(struct notes *notes, struct value object, const char *kind)
{
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (same(kind, kinds[i].name) && starts_with(text_at(object, "apiVersion"), kinds[i].group)) {
            note_object(notes, object, &kinds[i]);
            return true;
        }
    }
    return false;
}
