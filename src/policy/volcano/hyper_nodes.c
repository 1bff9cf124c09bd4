#include "policy/volcano/hyper_nodes.h"

#include "base/go_pattern.h"
#include "base/text.h"
#include "policy/component/policy.h"

struct member_link {
    sym parent, child;
};

struct tree_builder {
    struct decoder *decoder;
    struct notes *notes;
    VEC(struct hyper_node_spec) all;
    VEC(struct member_link) links;
};

int32_t highest_tier(const struct hyper_node_tree *tree, const struct network_request *request)
{
    if (request->mode != NETWORK_HARD)
        return request->mode == NETWORK_SOFT ? tree->all.at[tree->top].tier : ANY_TIER;
    if (request->highest_tier >= 0)
        return request->highest_tier;
    EACH (spec, tree->all)
        if (request->tier_name && spec->tier_name == request->tier_name)
            return spec->tier;
    return ANY_TIER;
}

/* A parent always comes after its children. */
uint32_t common_hyper_node(const struct hyper_node_tree *tree, uint32_t a, uint32_t b)
{
    if (a == NONE || b == NONE)
        return a == NONE ? b : a;
    while (a != b) {
        uint32_t *lower = a < b ? &a : &b;
        *lower = tree->all.at[*lower].parent;
    }
    return a;
}

static struct member_selector decode_member(struct decoder *decoder, struct value selector)
{
    struct member_selector member = { decode_symbol(decoder, selector, "exactMatch.name"),
                                      decode_symbol(decoder, selector, "regexMatch.pattern"),
                                      decode_selector(decoder, value_at(selector, "labelMatch")) };
    const char *pattern = catalog_text(decoder->catalog, member.pattern);
    regex_t compiled;
    member.labels.matches_nothing |= member.labels.len == 0;
    if (*pattern && go_pattern_compile(&compiled, pattern))
        decode_fail(decoder, pattern,
                    "podsim cannot read the pattern %s; write a POSIX extended regular expression", pattern);
    else if (*pattern)
        regfree(&compiled);
    return member;
}

static void decode_hyper_node(struct tree_builder *builder, const struct object *object)
{
    struct decoder *decoder = builder->decoder;
    struct value spec = value_at(decode_json(decoder, object->body), "spec");
    struct hyper_node_spec decoded = { .name = object->name,
                                       .tier_name = decode_symbol(decoder, spec, "tierName"),
                                       .tier = decode_integer(decoder, spec, "tier", 0, 0, INT32_MAX - 1),
                                       .parent = NONE };
    VEC(struct member_selector) nodes = { 0 };
    EACH_CHILD (member, value_at(spec, "members")) {
        struct member_selector selector = decode_member(decoder, value_at(member.value, "selector"));
        if (same(text_at(member.value, "type"), "Node"))
            vec_push(nodes, selector);
        else if (selector.name)
            vec_push(builder->links, (struct member_link){ object->name, selector.name });
        else
            notes_add(
                builder->notes, NOTE_WARNING, 1, catalog_text(decoder->catalog, object->name),
                "members of type HyperNode have no exactMatch, so Volcano and podsim ignore them; name each");
    }
    arena_keep(&decoder->catalog->arena, decoded.nodes, nodes);
    vec_push(builder->all, decoded);
    if (decoder->failed)
        error_prepend(decoder->err, "HyperNode %s", catalog_text(decoder->catalog, object->name));
}

static void collect(struct tree_builder *builder, const struct history *history)
{
    struct map bodies = { 0 };
    for (size_t i = history->versions.len; i-- > 0 && !builder->decoder->failed;) {
        const struct version *version = &history->versions.at[i];
        if (version->write->kind != KIND_VOLCANO_HYPER_NODE)
            continue;
        const struct object *object = version->object;
        sym last = (sym)map_get(&bodies, object->name);
        notes_add(
            builder->notes, NOTE_GUESS, version->gone || (last && last != object->body),
            catalog_text(builder->decoder->catalog, object->name),
            "changes to HyperNodes are not followed: podsim uses each one's last version for the whole run");
        if (last)
            continue;
        map_set(&bodies, object->name, object->body);
        decode_hyper_node(builder, object);
    }
    map_release(&bodies);
}

static int by_tier_and_name(const void *left, const void *right, void *catalog)
{
    const struct hyper_node_spec *a = left;
    const struct hyper_node_spec *b = right;
    int order = COMPARE(a->tier, b->tier);
    return order ? order : strcmp(catalog_text(catalog, a->name), catalog_text(catalog, b->name));
}

static void link_members(struct tree_builder *builder)
{
    const struct catalog *catalog = builder->decoder->catalog;
    struct map by_name = { 0 };
    EACH (spec, builder->all)
        map_set_index(&by_name, spec->name, (size_t)(spec - builder->all.at));
    EACH (link, builder->links) {
        const char *name = catalog_text(catalog, link->child);
        uint32_t parent = map_index(&by_name, link->parent);
        uint32_t index = map_index(&by_name, link->child);
        struct hyper_node_spec *child = index == NONE ? NULL : vec_address(builder->all, index);
        if (!child)
            notes_add(builder->notes, NOTE_MISSING_OBJECT, 1, name,
                      "members of HyperNodes name a HyperNode that is not in the input; add it");
        else if (child->tier >= builder->all.at[parent].tier)
            decode_fail(builder->decoder, name,
                        "the HyperNode %s has the member %s, whose tier is not lower; correct spec.tier",
                        catalog_text(catalog, link->parent), name);
        else if (child->parent != NONE && child->parent != parent)
            decode_fail(builder->decoder, name,
                        "the HyperNode %s is a member of both %s and %s; remove it from one", name,
                        catalog_text(catalog, link->parent),
                        catalog_text(catalog, builder->all.at[child->parent].name));
        else
            child->parent = parent;
    }
    map_release(&by_name);
}

static const char *warning_for(const struct hyper_node_tree *tree, const struct network_request *request,
                               bool keeps_to_tiers)
{
    int32_t tier = highest_tier(tree, request);
    if (request->mode == NETWORK_NONE)
        return NULL;
    if (!keeps_to_tiers)
        return "gangs ask for a network topology, which Volcano and podsim ignore; to use it, add the plugin "
               "network-topology-aware";
    if (tier == ANY_TIER)
        return "gangs ask for a hard network topology without a known tier, so it limits nothing; set "
               "highestTierAllowed, or add the HyperNodes with that tierName";
    return tier < tree->all.at[0].tier
               ? "gangs ask for a lower network tier than any HyperNode has, and can never "
                 "start; add the HyperNodes to the input"
               : NULL;
}

static bool requires_topology(const struct gang *gang)
{
    EACH (policy, gang->volcano.subgroups)
        if (policy->network.mode == NETWORK_HARD)
            return true;
    return gang->volcano.network.mode == NETWORK_HARD;
}

static struct full_name name_of(const struct trace *trace, const struct gang *gang)
{
    return catalog_full_name(&trace->catalog, gang->namespace, gang->name);
}

void note_ignored_topologies(struct notes *notes, const struct trace *trace)
{
    EACH (gang, trace->demand.gangs)
        if (requires_topology(gang))
            notes_add(
                notes, NOTE_WARNING, 1, name_of(trace, gang).text,
                "gangs require a network topology, which only Volcano keeps to; this policy ignores it");
}

static void note_missing_hyper_nodes(struct notes *notes, const struct trace *trace, const struct gang *gang)
{
    struct text example = { 0 };
    text_format(&example, "HyperNode %s", name_of(trace, gang).text);
    notes_add(
        notes, NOTE_UNMODELLED_FIELD, 1, text_string(&example),
        "gangs require a network topology, and the input has no HyperNode; add the output of `kubectl get "
        "hypernodes -o yaml`, or give --ignore HyperNode");
    text_release(&example);
}

static void check_requests(struct notes *notes, const struct hyper_node_tree *tree, const struct trace *trace,
                           bool keeps_to_tiers)
{
    EACH (gang, trace->demand.gangs) {
        const char *warning = warning_for(tree, &gang->volcano.network, keeps_to_tiers);
        EACH (policy, gang->volcano.subgroups)
            warning = warning ? warning : warning_for(tree, &policy->network, keeps_to_tiers);
        if (keeps_to_tiers && tree->top == 0 && requires_topology(gang))
            note_missing_hyper_nodes(notes, trace, gang);
        else if (warning)
            notes_add(notes, NOTE_WARNING, 1, name_of(trace, gang).text, warning);
    }
}

struct hyper_node_tree hyper_node_tree_for(const struct component_reading *reading, struct trace *trace,
                                           bool keeps_to_tiers)
{
    struct tree_builder builder = { .decoder = reading->decoder, .notes = &reading->policy->notes };
    collect(&builder, &trace->history);
    vec_sort_with(builder.all, by_tier_and_name, &trace->catalog);
    link_members(&builder);
    struct hyper_node_tree tree = { .top = (uint32_t)builder.all.len };
    EACH (spec, builder.all)
        spec->parent = spec->parent == NONE ? tree.top : spec->parent;
    struct hyper_node_spec top = { .tier = 1 + (tree.top ? vec_last(builder.all).tier : 0), .parent = NONE };
    vec_push(builder.all, top);
    arena_keep(&trace->catalog.arena, tree.all, builder.all);
    vec_release(builder.links);
    check_requests(builder.notes, &tree, trace, keeps_to_tiers);
    return tree;
}
