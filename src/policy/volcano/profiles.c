#include "policy/volcano/profiles.h"

#include "policy/volcano/clauses.h"
#include "policy/volcano/room.h"

enum { FINEST_UNIT = 100000 };

static const enum volcano_profile scoring_profiles[] = { PROFILE_IDLE, PROFILE_FUTURE, PROFILE_EVICTION };

/* If a profile has no score, the framework takes the first feasible node, but Volcano picks one at random.
 * This empty score makes all nodes tie, so that the framework picks at random too. */
static const struct kube_plugin tie_for_all_nodes = { .name = "chance" };

void volcano_refusal_message(struct framework *framework, uint32_t pod, struct text *out)
{
    const struct refusal *refusal = framework_examine(framework, pod, PROFILE_MESSAGE);
    clauses list = { 0 };
    if (refusal->pre_filter_reason)
        clauses_add(&list, refusal->rejections.total, refusal->pre_filter_reason);
    EACH_BIT (plugin, refusal->rejectors) {
        for (size_t reason = 0; reason < MOST_REASONS; reason++) {
            struct text *clause = clauses_add(&list, refusal->rejections.by_reason[plugin][reason], "");
            if (clause)
                framework_describe(framework, (filter_status)plugin << STATUS_PLUGIN_SHIFT | REASON(reason),
                                   clause);
        }
    }
    bool any = list.len;
    text_format(out, "0/%u nodes are unavailable%s", refusal->rejections.total, any ? ": " : "");
    clauses_write(&list, out);
    text_format(out, "%s", any ? "." : "");
}

static void add(struct profile_builder *builder, size_t index, struct configured_plugin configured)
{
    struct profile *profile = &builder->config->profiles[index];
    if (profile->plugin_count == MOST_PLUGINS) {
        decode_fail(&builder->decoder, "tiers", "the tiers have more than %d filters and scores; remove some",
                    MOST_PLUGINS);
        return;
    }
    for (enum point point = 0; point < POINTS; point++)
        if (configured.points & BIT(point))
            profile->order[point].at[profile->order[point].len++] = (uint8_t)profile->plugin_count;
    profile->plugins[profile->plugin_count++] = configured;
}

static void add_filter(struct profile_builder *builder, enum volcano_profile profile,
                       const struct kube_plugin *plugin, const void *args)
{
    add(builder, profile, (struct configured_plugin){ plugin, args, 0, FILTERING });
}

/* Add the resource filters, once.  They get the position that NodeResourcesFit has in kube-scheduler, in
 * which the cause of a wait is cheapest to find. */
static void add_room(struct profile_builder *builder)
{
    if (builder->has_room)
        return;
    builder->has_room = true;
    add_filter(builder, PROFILE_IDLE, &idle_room_plugin, NULL);
    add_filter(builder, PROFILE_FUTURE, &future_room_plugin, NULL);
}

void profile_builder_begin(struct profile_builder *builder, const struct decoder *decoder)
{
    struct catalog *catalog = decoder->catalog;
    struct kube_config *config = ARENA_NEW(&catalog->arena, struct kube_config, 1);
    *builder = (struct profile_builder){ .config = config };
    decoder_init(&builder->decoder, catalog, decoder->err);
    *config = (struct kube_config){ .profiles = ARENA_NEW(&catalog->arena, struct profile, VOLCANO_PROFILES),
                                    .profile_count = VOLCANO_PROFILES,
                                    .parallelism = 1,
                                    .release = release_of(KUBE_VERSION(35, LATEST_PATCH)),
                                    .explains_only = true,
                                    .write_refusal = volcano_refusal_message };
    for (size_t profile = 0; profile < VOLCANO_PROFILES; profile++)
        config->profiles[profile].name = catalog_intern(catalog, VOLCANO_SCHEDULER);
    add_filter(builder, PROFILE_MESSAGE, &first_shortage_plugin, NULL);
}

struct kube_plugin *profile_builder_adapt(struct profile_builder *builder, const struct kube_plugin *plugin)
{
    return arena_copy(&builder->decoder.catalog->arena, plugin, sizeof *plugin);
}

const void *profile_builder_configure(struct profile_builder *builder, const struct kube_plugin *plugin,
                                      const char *json)
{
    struct decoder *decoder = &builder->decoder;
    return plugin->configure
               ? plugin->configure(decoder, decode_json(decoder, catalog_intern(decoder->catalog, json)))
               : NULL;
}

void profile_builder_add_filter(struct profile_builder *builder, const struct kube_plugin *plugin,
                                const struct kube_plugin *unresolvable, const void *args)
{
    if (plugin->dependence != DEPENDS_ON_NODE && plugin != &volume_binding_plugin)
        add_room(builder);
    add_filter(builder, PROFILE_IDLE, plugin, args);
    add_filter(builder, PROFILE_FUTURE, plugin, args);
    add_filter(builder, PROFILE_MESSAGE, plugin, args);
    if (unresolvable)
        add_filter(builder, PROFILE_EVICTION, unresolvable, args);
}

void profile_builder_add_score(struct profile_builder *builder, struct node_score score)
{
    if (score.weight == 0)
        return;
    builder->highest_total += (int64_t)score.weight * score.highest;
    builder->coarse |= score.fine ? 0 : BIT(builder->config->profiles->order[AT_SCORE].len);
    for (size_t i = 0; i < ARRAY_LEN(scoring_profiles); i++)
        add(builder, scoring_profiles[i],
            (struct configured_plugin){ score.plugin, score.args, score.weight, SCORING });
}

struct kube_config *profile_builder_finish(struct profile_builder *builder)
{
    struct kube_config *config = builder->config;
    add_room(builder);
    if (builder->highest_total == 0)
        profile_builder_add_score(builder, (struct node_score){ .plugin = &tie_for_all_nodes, .weight = 1 });
    config->score_unit = FINEST_UNIT;
    while (config->score_unit > 1 && builder->highest_total * config->score_unit >= INT32_MAX)
        config->score_unit /= 10;
    for (size_t i = 0; i < ARRAY_LEN(scoring_profiles); i++) {
        struct profile *profile = &config->profiles[scoring_profiles[i]];
        EACH_BIT (position, builder->coarse)
            profile->plugins[profile->order[AT_SCORE].at[position]].weight *= config->score_unit;
    }
    decoder_release(&builder->decoder);
    return config;
}
