#include "policy/extender/extender.h"
#include "policy/component/policy.h"
#include "policy/extender/declaration.h"

enum { MOST_WEIGHT = 1000000 };

struct extenders_reading {
    const struct component_reading *reading;
    struct decoder *decoder;
    extender_list extenders;
    VEC(sym) managed;
    VEC(sym) ignored;
    size_t binders;
};

static void read_managed(struct extenders_reading *state, struct extender *extender, struct value list)
{
    struct decoder *decoder = state->decoder;
    VEC(sym) names = { 0 };
    EACH_CHILD (entry, list) {
        const char *text = text_at(entry.value, "name");
        sym name = catalog_intern(decoder->catalog, text);
        if (!strchr(text, '/'))
            decode_fail(
                decoder, "managedResources",
                "\"%s\" is not an extended resource, so no extender can manage it; write a name with a "
                "domain, such as example.com/fpga",
                text);
        EACH (earlier, state->managed)
            if (*earlier == name)
                decode_fail(decoder, text,
                            "managedResources lists %s twice; list it once, under one extender", text);
        vec_push(names, name);
        vec_push(state->managed, name);
        if (value_flag(value_at(entry.value, "ignoredByScheduler")))
            vec_push(state->ignored, name);
    }
    arena_keep(&decoder->catalog->arena, extender->managed, names);
}

static void read_extender(struct extenders_reading *state, struct value original, const char *name)
{
    static const char *const verb_keys[EXTENDER_VERBS] = { "filterVerb", "prioritizeVerb", "preemptVerb" };
    struct decoder *decoder = state->decoder;
    struct extender *extender = ARENA_NEW(&decoder->catalog->arena, struct extender, 1);
    extender->plugin = extender_plugin(name);
    extender->endpoint = endpoint_decode(decoder, original);
    struct value value =
        decode_strictly(decoder, original, &(struct field)OBJECT("extenders", extender_fields));
    for (enum extender_verb verb = 0; verb < EXTENDER_VERBS; verb++)
        extender->verbs[verb] =
            catalog_text(decoder->catalog, decode_symbol(decoder, value, verb_keys[verb]));
    extender->weight = decode_integer(decoder, value, "weight", 0, 0, MOST_WEIGHT);
    extender->caches_nodes = value_flag(value_at(value, "nodeCacheCapable"));
    extender->ignorable = value_flag(value_at(value, "ignorable"));
    read_managed(state, extender, value_at(value, "managedResources"));
    if (*extender->verbs[EXTENDER_PRIORITIZE] && extender->weight == 0)
        decode_fail(decoder, "prioritizeVerb",
                    "the extender %s has a prioritizeVerb but no weight; add weight: 1",
                    extender->endpoint.prefix);
    if (*text_at(value, "bindVerb") && state->binders++)
        decode_fail(decoder, "bindVerb",
                    "two extenders have a bindVerb, but only one may bind; remove the bindVerb of the other");
    notes_add(&state->reading->policy->notes, NOTE_WARNING, *text_at(value, "bindVerb") != '\0',
              extender->endpoint.prefix,
              "extenders have a bindVerb, which would write to a real cluster; podsim never calls it, and "
              "binds the pods itself");
    vec_push(state->extenders, extender);
}

static void add_if_verb_is_set(struct plugin_order *order, const char *verb, size_t index)
{
    if (*verb)
        order->at[order->len++] = (uint8_t)index;
}

static void join_profile(struct decoder *decoder, struct profile *profile, const struct extender *extender)
{
    size_t index = profile->plugin_count;
    if (index + 1 >= MOST_PLUGINS) { /* one slot stays free for TierReservation */
        decode_fail(decoder, "extenders",
                    "a profile has too many plugins and extenders to add the extender %s; remove some",
                    extender->endpoint.prefix);
        return;
    }
    profile->plugins[profile->plugin_count++] = (struct configured_plugin){ .plugin = &extender->plugin,
                                                                            .args = extender,
                                                                            .weight = extender->weight };
    add_if_verb_is_set(&profile->filter_extenders, extender->verbs[EXTENDER_FILTER], index);
    add_if_verb_is_set(&profile->order[AT_SCORE], extender->verbs[EXTENDER_PRIORITIZE], index);
    add_if_verb_is_set(&profile->preemption_extenders, extender->verbs[EXTENDER_PREEMPT], index);
}

static void extend_profile(const struct extenders_reading *state, struct profile *profile, bool skip)
{
    for (size_t index = 0; index < profile->plugin_count && state->ignored.len; index++) {
        struct configured_plugin *configured = &profile->plugins[index];
        if (configured->plugin == &resources_fit_plugin)
            configured->args = resources_fit_ignoring(&state->decoder->catalog->arena, configured->args,
                                                      state->ignored.at, state->ignored.len);
    }
    for (int ignorable = 0; ignorable <= 1 && !skip; ignorable++)
        EACH (extender, state->extenders)
            if ((*extender)->ignorable == ignorable)
                join_profile(state->decoder, profile, *extender);
}

static void add_extender(const struct component_reading *reading, extender_list *all,
                         struct extender *extender)
{
    notes_add(&reading->policy->notes, NOTE_GUESS, 1, extender->endpoint.prefix,
              "extenders are sent pods and nodes without annotations, which traces do not keep; check that "
              "they do not rely on annotations");
    vec_push(*all, extender);
}

static void *read_scheduler(const struct component_reading *reading, void *earlier,
                            struct kube_config *config, struct value document)
{
    extender_list *all = earlier;
    bool skip = own_flag(&reading->policy->settings, &skip_extenders_setting);
    struct catalog *catalog = reading->decoder->catalog;
    struct extenders_reading state = { .reading = reading, .decoder = reading->decoder };
    struct value list = value_at(document, "extenders");
    EACH_CHILD (entry, list) {
        sym name = value_length(list) == 1
                       ? catalog_intern(catalog, "Extender")
                       : symbols_format(&catalog->symbols, "Extender%zu", state.extenders.len + 1);
        read_extender(&state, entry.value, catalog_text(catalog, name));
    }
    for (size_t profile = 0; profile < config->profile_count; profile++)
        extend_profile(&state, &config->profiles[profile], skip);
    EACH (extender, state.extenders) {
        if (!skip && !all)
            all = ARENA_NEW(&catalog->arena, extender_list, 1);
        if (skip)
            notes_add(&reading->policy->notes, NOTE_WARNING, 1, (*extender)->endpoint.prefix,
                      "extenders are skipped because extenders.skip is set; podsim schedules without their "
                      "filters and scores");
        else
            add_extender(reading, all, *extender);
    }
    vec_release(state.extenders);
    vec_release(state.managed);
    vec_release(state.ignored);
    return all;
}

static void prepare(const struct component_reading *reading, void *all, struct trace *trace)
{
    (void)trace;
    struct decoder *decoder = reading->decoder;
    EACH (extender, *(extender_list *)all)
        decoder->failed = decoder->failed || endpoint_permit(&(*extender)->endpoint,
                                                             &reading->policy->permissions, decoder->err);
}

static void release(void *all)
{
    vec_release(*(extender_list *)all);
}

const struct component_type extender_component = {
    .name = "extenders",
    .declaration = &extender_declaration,
    .read_scheduler = read_scheduler,
    .prepare = prepare,
    .release = release,
};
