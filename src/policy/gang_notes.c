#include "policy/gang_notes.h"

#include "policy/kube/framework/plugin.h"

#define RETIRED_LABEL "pod-group.scheduling.x-k8s.io/name"

/* NULL if no kube-scheduler places the gang. */
static const struct profile *profile_of(const struct policy *policy, const struct gang *gang)
{
    uint32_t profile = NONE;
    size_t scheduler = policy_scheduler_for(policy, gang->parts.at->shape, &profile);
    return !policy->places_by_kube || profile == NONE ? NULL
                                                      : &policy->schedulers.at[scheduler]->profiles[profile];
}

static void note_omission(struct policy *policy, const char *field, struct full_name name, const char *text)
{
    struct text example = { 0 };
    text_format(&example, "%s %s", field, name.text);
    notes_add(&policy->notes, NOTE_UNMODELLED_FIELD, 1, text_string(&example), text);
    text_release(&example);
}

static void note_native_gang(struct policy *policy, const struct gang *gang, struct full_name name)
{
    struct kube_release release = settings_release(&policy->settings);
    const struct profile *profile = profile_of(policy, gang);
    bool is_native = profile && profile_plugin(profile, &gang_scheduling_plugin, AT_PERMIT);
    if (gang->topology_key && (!is_native || release_has(release, FEATURE_GANGS_WAIT_AT_PERMIT)))
        note_omission(policy, "schedulingConstraints", name,
                      "PodGroups must stay within one topology domain, which only the policy `native-gang` "
                      "ensures, from v1.36");
    if (gang->has_priority_conflict && !is_native && !release_has(release, FEATURE_GANGS_OF_MIXED_PRIORITY))
        note_omission(
            policy, "priority", name,
            "PodGroups would be refused for their priority, which only the policy `native-gang` does");
    if (gang->minimum > 1 && profile && profile->order[AT_PERMIT].len == 0)
        notes_count(&policy->notes, NOTE_WARNING, name.text,
                    "gangs are Kubernetes' own, but the policy places their pods one by one; use "
                    "-p native-gang, or enable GangScheduling in the scheduler's profile");
}

void note_ignored_gangs(struct policy *policy, const struct trace *trace)
{
    const struct catalog *catalog = &trace->catalog;
    sym retired_label = symbols_find(&catalog->symbols, RETIRED_LABEL);
    EACH (gang, trace->demand.gangs) {
        if (gang->parts.len == 0 || policy->recorded)
            continue;
        if (gang->source == GANG_NATIVE)
            note_native_gang(policy, gang, catalog_full_name(catalog, gang->namespace, gang->name));
        else if (gang->source == GANG_PLAIN && retired_label != NONE &&
                 labels_get(gang->parts.at->shape->labels, retired_label) != NONE)
            notes_count(
                &policy->notes, NOTE_WARNING, catalog_full_name(catalog, gang->namespace, gang->name).text,
                "workloads have the label " RETIRED_LABEL ", which Coscheduling no longer reads, so "
                "their pods start one by one; use a PodGroup, and the label scheduling.x-k8s.io/pod-group");
    }
}
