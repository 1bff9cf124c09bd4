/* variants.c - pods as admission leaves them: bound to their flavors' nodes, and tolerant of their taints
 *
 * A run may not add to the catalog, so a shape is made beforehand for each choice of flavors that it could
 * get. */
#include "base/bits.h"
#include "base/hash.h"
#include "policy/kueue/setup.h"

enum { MOST_CHOICES = 4096 }; /* for one pod set */

struct maker {
    struct decoder *decoder;
    struct kueue_setup *setup;
    struct map specs; /* the text of a spec with one flavor's additions, by both */
};

/* Flavors that add nothing make no difference.  0 if none adds anything. */
static uint64_t variant_key(const struct cluster_queue *queue, const struct shape *shape,
                            const struct flavor_choice *choice)
{
    uint64_t key = 0;
    for (size_t group = 0; group < queue->groups.len; group++)
        if (choice->at[group] != NO_FLAVOR &&
            queue->groups.at[group].flavors.at[choice->at[group]]->additions)
            key = hash_mix(key + 1,
                           key_pair(shape->id, queue->groups.at[group].flavors.at[choice->at[group]]->name));
    return key;
}

const struct shape *variant_of(const struct kueue_setup *setup, uint32_t queue, const struct shape *shape,
                               const struct flavor_choice *choice)
{
    return map_pointer(&setup->variants, variant_key(&setup->queues.at[queue], shape, choice));
}

static json_t *member_or(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static sym spec_with(struct maker *maker, sym spec, const struct flavor *flavor)
{
    const struct catalog *catalog = maker->decoder->catalog;
    uint64_t key = key_pair(spec, flavor->additions);
    if (!flavor->additions || map_get(&maker->specs, key))
        return flavor->additions ? (sym)map_get(&maker->specs, key) : spec;
    json_t *tree = json_loads(spec ? catalog_text(catalog, spec) : "{}", 0, NULL);
    json_t *additions = json_loads(catalog_text(catalog, flavor->additions), 0, NULL);
    if (json_object_get(additions, "nodeLabels"))
        json_object_update(member_or(tree, "nodeSelector", json_object),
                           json_object_get(additions, "nodeLabels"));
    if (json_object_get(additions, "tolerations"))
        json_array_extend(member_or(tree, "tolerations", json_array),
                          json_object_get(additions, "tolerations"));
    json_decref(additions);
    sym made = decode_intern(maker->decoder, tree);
    map_set(&maker->specs, key, made);
    return made;
}

static void make_variant(struct maker *maker, const struct cluster_queue *queue, const struct shape *shape,
                         const struct flavor_choice *choice)
{
    uint64_t key = variant_key(queue, shape, choice);
    struct shape_parts parts = { shape->namespace,           shape->labels->text, shape->spec->text,
                                 shape->owner_selector_text, shape->priority,     shape->never_preempts };
    if (!key || map_pointer(&maker->setup->variants, key))
        return;
    for (size_t group = 0; group < queue->groups.len; group++)
        if (choice->at[group] != NO_FLAVOR)
            parts.spec = spec_with(maker, parts.spec, queue->groups.at[group].flavors.at[choice->at[group]]);
    map_set_pointer(&maker->setup->variants, key, decode_shape(maker->decoder, &parts));
}

/* Every choice for the groups from `group` on. */
static void make_choices(struct maker *maker, const struct cluster_queue *queue, const struct pod_set *set,
                         struct flavor_choice choice, size_t group)
{
    if (group == queue->groups.len) {
        EACH (shape, set->shapes)
            make_variant(maker, queue, *shape, &choice);
    } else if (!pod_set_asks_of(set, &queue->groups.at[group])) {
        choice.at[group] = NO_FLAVOR;
        make_choices(maker, queue, set, choice, group + 1);
    } else {
        EACH_BIT (flavor, set->flavors[group]) {
            choice.at[group] = (uint8_t)flavor;
            make_choices(maker, queue, set, choice, group + 1);
        }
    }
}

static void make_for_set(struct maker *maker, const struct cluster_queue *queue, const struct pod_set *set)
{
    double choices = 1;
    for (size_t group = 0; group < queue->groups.len; group++)
        choices *=
            pod_set_asks_of(set, &queue->groups.at[group]) ? MAX(1, bits_count(set->flavors[group])) : 1;
    if (choices > MOST_CHOICES)
        decode_fail(
            maker->decoder, "",
            "ClusterQueue %s: a job could get %.0f combinations of flavors, and podsim models up to %d; "
            "merge resource groups or remove flavors",
            catalog_text(maker->decoder->catalog, queue->name), choices, MOST_CHOICES);
    else
        make_choices(maker, queue, set, (struct flavor_choice){ 0 }, 0);
}

struct use {
    struct pod_set *set;
    uint32_t gang;
    const struct shape *shape;
};
typedef VEC(struct use) use_list;

static int by_set_and_shape(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;
    if (a->gang != b->gang)
        return COMPARE(a->gang, b->gang);
    return a->set != b->set ? COMPARE(a->set, b->set) : COMPARE(a->shape->id, b->shape->id);
}

static void add_use(use_list *uses, const struct job_plan *plans, struct pod_set *const *sets_by_gang,
                    struct membership member, const struct shape *shape)
{
    const struct job_plan *plan = &plans[member.gang];
    if (shape && plan->sets.len &&
        (uses->len == 0 || vec_last(*uses).shape != shape || vec_last(*uses).gang != member.gang))
        vec_push(*uses,
                 (struct use){ &sets_by_gang[member.gang][plan->set_of[member.part]], member.gang, shape });
}

static use_list list_uses(const struct demand *demand, const struct job_plan *plans,
                          struct pod_set *const *sets_by_gang)
{
    use_list uses = { 0 };
    EACH (task, demand->tasks)
        add_use(&uses, plans, sets_by_gang, task->member, task->shape);
    EACH (step, demand->steps)
        if (step->type == STEP_UPDATE)
            add_use(&uses, plans, sets_by_gang, demand->tasks.at[step->subject].member, step->shape);
    EACH (workload, demand->workloads) {
        EACH (revision, workload->revisions) {
            struct membership member = { workload->gang, revision->part };
            add_use(&uses, plans, sets_by_gang, member, revision->shape);
            EACH (shape, revision->by_ordinal)
                add_use(&uses, plans, sets_by_gang, member, *shape);
        }
    }
    vec_sort(uses, by_set_and_shape);
    return uses;
}

void make_variants(const struct component_reading *reading, struct kueue_setup *setup,
                   const struct trace *trace, struct pod_set *const *sets_by_gang)
{
    struct maker maker = { reading->decoder, .setup = setup };
    struct arena *arena = &reading->decoder->catalog->arena;
    bool some_flavor_adds = false;
    EACH (quota, setup->quotas)
        some_flavor_adds |= quota->flavor->additions != 0;
    if (!some_flavor_adds)
        return;
    use_list uses = list_uses(&trace->demand, setup->plans, sets_by_gang);
    VEC(const struct shape *) shapes = { 0 };
    EACH (use, uses) {
        if (shapes.len == 0 || vec_last(shapes) != use->shape)
            vec_push(shapes, use->shape);
        if (use < &vec_last(uses) && use[1].set == use->set)
            continue;
        arena_keep(arena, use->set->shapes, shapes);
        make_for_set(&maker, &setup->queues.at[setup->plans[use->gang].queue], use->set);
    }
    vec_release(uses);
    vec_release(shapes);
    map_release(&maker.specs);
    /* A part is never destroyed, so the table moves to the arena. */
    struct map made = setup->variants;
    setup->variants.at = arena_copy(arena, made.at, made.len * sizeof *made.at);
    map_release(&made);
}
