/* variants.c - the shapes of admitted pods, which gain the node labels and tolerations of their flavors
 *
 * Such a variant of a shape is added to the run's catalog when a pod set first gets that choice of
 * flavors. */
#include "base/hash.h"
#include "policy/component/policy.h"
#include "policy/kueue/controller.h"
#include "run/gated_fields.h"

/* A key for the spec together with the chosen flavors that change it. 0 if no chosen flavor changes it. */
static uint64_t variant_key(const struct cluster_queue *queue, sym spec, const struct flavor_choice *choice)
{
    uint64_t key = 0;
    for (size_t group = 0; group < queue->groups.len; group++)
        if (choice->at[group] != NO_FLAVOR &&
            queue->groups.at[group].flavors.at[choice->at[group]]->additions)
            key = hash_mix(key + 1,
                           key_pair(spec, queue->groups.at[group].flavors.at[choice->at[group]]->name));
    return key;
}

static void add_flavor(json_t *spec, const struct catalog *catalog, const struct flavor *flavor)
{
    json_t *additions = json_loads(catalog_text(catalog, flavor->additions), 0, NULL);
    if (json_object_get(additions, "nodeLabels"))
        json_object_update(member_or_create(spec, "nodeSelector", json_object),
                           json_object_get(additions, "nodeLabels"));
    if (json_object_get(additions, "tolerations"))
        json_array_extend(member_or_create(spec, "tolerations", json_array),
                          json_object_get(additions, "tolerations"));
    json_decref(additions);
}

static sym spec_with_flavors(struct kueue *kueue, const struct cluster_queue *queue, sym spec,
                             const struct flavor_choice *choice)
{
    const struct catalog *catalog = kueue->decoder.catalog;
    uint64_t key = variant_key(queue, spec, choice);
    if (map_get(&kueue->variant_specs, key))
        return (sym)map_get(&kueue->variant_specs, key);
    json_t *tree = json_loads(spec ? catalog_text(catalog, spec) : "{}", 0, NULL);
    for (size_t group = 0; group < queue->groups.len; group++)
        if (choice->at[group] != NO_FLAVOR)
            add_flavor(tree, catalog, queue->groups.at[group].flavors.at[choice->at[group]]);
    sym made = decode_intern(&kueue->decoder, tree);
    map_set(&kueue->variant_specs, key, made);
    return made;
}

static void start_decoder(struct kueue *kueue)
{
    if (!kueue->decoder.catalog)
        decoder_init(&kueue->decoder, run_edit_catalog(kueue->run), &kueue->decoding_error);
}

static const struct shape *with_spec(struct kueue *kueue, const struct cluster_queue *queue,
                                     const struct shape *shape, sym spec)
{
    struct shape_parts parts = { shape->namespace,           shape->labels->text, spec,
                                 shape->owner_selector_text, shape->priority,     shape->never_preempts };
    const struct shape *variant = decode_shape(&kueue->decoder, &parts);
    if (kueue->decoder.failed)
        run_fail(kueue->run,
                 "ClusterQueue %s: adding its flavors' nodeLabels and tolerations makes a pod invalid: %s",
                 catalog_text(kueue->run->catalog, queue->name), kueue->decoding_error.message);
    return variant;
}

const struct shape *variant_of(struct kueue *kueue, uint32_t queue_index, const struct shape *shape,
                               const struct flavor_choice *choice)
{
    const struct cluster_queue *queue = &kueue->setup->queues.at[queue_index];
    if (!variant_key(queue, shape->spec->text, choice))
        return NULL;
    start_decoder(kueue);
    return with_spec(kueue, queue, shape, spec_with_flavors(kueue, queue, shape->spec->text, choice));
}

const struct shape *variant_in_domain(struct kueue *kueue, uint32_t queue, const struct shape *shape,
                                      const struct placement *placement)
{
    const struct flavor *flavor = placement->flavor;
    const struct labels *labels = kueue->topology.cluster->nodes[placement->node]->labels;
    start_decoder(kueue);
    const struct catalog *catalog = kueue->decoder.catalog;
    uint64_t key = hash_mix(key_pair(shape->spec->text, labels->text), flavor->name);
    if (!map_get(&kueue->variant_specs, key)) {
        json_t *tree =
            json_loads(shape->spec->text ? catalog_text(catalog, shape->spec->text) : "{}", 0, NULL);
        bool is_host = vec_last(flavor->levels) == catalog->hostname_key;
        EACH (level, flavor->levels)
            if (labels_get(labels, *level) != NONE && (!is_host || *level == catalog->hostname_key))
                json_object_set_new(member_or_create(tree, "nodeSelector", json_object),
                                    catalog_text(catalog, *level),
                                    json_string(catalog_text(catalog, labels_get(labels, *level))));
        map_set(&kueue->variant_specs, key, decode_intern(&kueue->decoder, tree));
    }
    return with_spec(kueue, &kueue->setup->queues.at[queue], shape, (sym)map_get(&kueue->variant_specs, key));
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

static use_list list_uses(const struct settings *settings, const struct demand *demand,
                          const struct job_plan *plans, struct pod_set *const *sets_by_gang)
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
    EACH (use, uses)
        use->shape = shape_in_release(settings, use->shape);
    vec_sort(uses, by_set_and_shape);
    return uses;
}

void list_pod_set_shapes(const struct component_reading *reading, const struct kueue_setup *setup,
                         const struct trace *trace, struct pod_set *const *sets_by_gang)
{
    struct arena *arena = &reading->decoder->catalog->arena;
    bool some_flavor_adds = false;
    EACH (quota, setup->quotas)
        some_flavor_adds |= quota->flavor->additions != 0;
    if (!some_flavor_adds)
        return;
    use_list uses = list_uses(&reading->policy->settings, &trace->demand, setup->plans, sets_by_gang);
    VEC(const struct shape *) shapes = { 0 };
    EACH (use, uses) {
        if (shapes.len == 0 || vec_last(shapes) != use->shape)
            vec_push(shapes, use->shape);
        if (use < &vec_last(uses) && use[1].set == use->set)
            continue;
        arena_keep(arena, use->set->shapes, shapes);
    }
    vec_release(uses);
    vec_release(shapes);
}
