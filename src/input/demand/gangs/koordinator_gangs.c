/* koordinator_gangs.c - reads the gang groups and the match policies that Koordinator's annotations state */
#include "base/hash.h"
#include "base/text.h"
#include "input/demand/demand_builder.h"

struct group_reader {
    struct demand_builder *builder;
    struct map by_name; /* gang indices, by the hash of NAMESPACE/NAME */
};

static bool koordinator_knows(const struct gang *gang)
{
    return gang->source == GANG_KOORDINATOR || gang->source == GANG_COSCHEDULING;
}

static uint64_t key_of(const char *namespace, size_t namespace_size, const char *name)
{
    return hash_mix(hash_bytes(namespace, namespace_size), hash_text(name));
}

/* NONE if the input lacks the gang. */
static uint32_t gang_named(const struct group_reader *reader, const char *full_name)
{
    const char *slash = strchr(full_name, '/');
    return slash ? map_index(&reader->by_name, key_of(full_name, (size_t)(slash - full_name), slash + 1))
                 : NONE;
}

/* A PodGroup's annotations replace those of its pods. */
static const struct koordinator_tags *tags_of(struct demand_builder *builder, const struct gang_draft *draft)
{
    const struct write *declaration = draft->declaration;
    if (declaration && declaration->kind == KIND_COSCHEDULING_POD_GROUP)
        return &gang_tags_of(&builder->batch, declaration->labels, declaration->annotations)->koordinator;
    return &draft->pod_tags->koordinator;
}

static void read_gang_group(const struct group_reader *reader, uint32_t id, sym annotation)
{
    struct trace *trace = reader->builder->trace;
    struct catalog *catalog = &trace->catalog;
    struct gang *gang = &trace->demand.gangs.at[id];
    struct full_name name = catalog_full_name(catalog, gang->namespace, gang->name);
    struct value names = { 0 };
    if (parser_parse(reader->builder->admission->decoder->parser, catalog_text(catalog, annotation),
                     &names) ||
        value_type(names) != VALUE_LIST) {
        notes_add(
            &trace->demand_notes, NOTE_WARNING, 1, name.text,
            "gangs have a gang.scheduling.koordinator.sh/groups that is not a JSON list, so Koordinator "
            "schedules each by itself; write it like [\"ml/driver\", \"ml/workers\"]");
        return;
    }
    index_vec group = { 0 };
    vec_push(group, id);
    EACH_CHILD (entry, names) {
        uint32_t other = gang_named(reader, value_text(entry.value));
        if (other == NONE)
            gang->absent_from_group = catalog_intern(catalog, value_text(entry.value));
        else if (other != id)
            vec_push(group, other);
    }
    arena_keep(&catalog->arena, gang->gang_group, group);
}

/* The gangs of a group must all list the same gangs.  One that lists none would otherwise be bound alone. */
static void complete_gang_groups(struct demand *demand)
{
    EACH (gang, demand->gangs)
        EACH (other, gang->gang_group)
            if (demand->gangs.at[*other].gang_group.len == 0)
                demand->gangs.at[*other].gang_group = gang->gang_group;
}

void read_koordinator_gangs(struct demand_builder *builder, const struct gang_draft *drafts)
{
    struct trace *trace = builder->trace;
    struct group_reader reader = { .builder = builder };
    EACH (gang, trace->demand.gangs) {
        const char *namespace = catalog_text(&trace->catalog, gang->namespace);
        if (koordinator_knows(gang))
            map_set_index(&reader.by_name,
                          key_of(namespace, strlen(namespace), catalog_text(&trace->catalog, gang->name)),
                          (size_t)(gang - trace->demand.gangs.at));
    }
    EACH (gang, trace->demand.gangs) {
        uint32_t id = (uint32_t)(gang - trace->demand.gangs.at);
        if (!koordinator_knows(gang))
            continue;
        const struct koordinator_tags *tags = tags_of(builder, &drafts[id]);
        gang->match_policy = tags->match_policy;
        if (tags->groups)
            read_gang_group(&reader, id, tags->groups);
        if (tags->asks_for_topology)
            notes_count_unmodelled(&trace->demand_notes, "network-topology-spec",
                                   catalog_full_name(&trace->catalog, gang->namespace, gang->name).text,
                                   "gangs ask Koordinator for a network topology, which podsim does not "
                                   "model; check it by hand");
    }
    complete_gang_groups(&trace->demand);
    map_release(&reader.by_name);
}
