#include "policy/kube/framework/koordinator.h"

#define COSCHEDULING_STAGES "preEnqueue preScore score preBind"
#define COSCHEDULING_ARGUMENTS                                                                               \
    "defaultTimeout defaultMatchPolicy controllerWorkers skipCheckScheduleCycle enablePreemption "           \
    "awareNetworkTopology"

/* It only saves the annotations that the other plugins have put on the pod. */
static const struct kube_plugin default_pre_bind_plugin = { .name = "DefaultPreBind",
                                                            .points = BIT(AT_PRE_BIND) };

static bool names_coscheduling(struct value entry)
{
    return same(text_at(entry, "name"), koordinator_coscheduling_plugin.name);
}

static struct value coscheduling_arguments(struct value profile)
{
    EACH_CHILD (entry, value_at(profile, "pluginConfig"))
        if (names_coscheduling(entry.value))
            return value_at(entry.value, "args");
    return (struct value){ 0 };
}

bool is_koordinator_profile(struct value profile)
{
    EACH_CHILD (stage, value_at(profile, "plugins"))
        EACH_CHILD (entry, value_at(stage.value, "enabled"))
            if (is_one_of(text_at(entry.value, "name"), KOORDINATOR_PLUGINS) ||
                (names_coscheduling(entry.value) && is_one_of(stage.key, COSCHEDULING_STAGES)))
                return true;
    struct value arguments = coscheduling_arguments(profile);
    EACH_CHILD (argument, arguments)
        if (value_type(arguments) == VALUE_OBJECT && is_one_of(argument.key, COSCHEDULING_ARGUMENTS))
            return true;
    return false;
}

const struct kube_plugin *koordinator_plugin(const char *name)
{
    if (same(name, koordinator_coscheduling_plugin.name))
        return &koordinator_coscheduling_plugin;
    return same(name, default_pre_bind_plugin.name) ? &default_pre_bind_plugin : builtin_plugin(name);
}

void note_koordinator_arguments(struct notes *notes, struct value profile)
{
    notes_add(
        notes, NOTE_UNMODELLED_PLUGIN,
        value_flag(value_at(coscheduling_arguments(profile), "enablePreemption")), "enablePreemption",
        "profiles set Coscheduling's enablePreemption, which is not modelled; a gang's pods preempt one "
        "at a time instead");
}
