/* queue_translation.c - translate Volcano's Queues into Kueue's ClusterQueues, and back
 *
 *   Volcano                                              Kueue
 *   deserved, else the weight's share of the cluster     nominalQuota
 *   capability                                           nominalQuota + borrowingLimit
 *   guarantee                                            nominalQuota - lendingLimit */
#include <math.h>

#include "policy/queues/queue_plan.h"

#define TRANSLATED "translated" /* the name of the cohort and of the flavor */

/* A quantity in the resource's own units, or `fallback` if the quantity is absent. */
static double queue_amount(const struct queue_plan *plan, uint32_t resource, const json_t *quantity,
                           double fallback)
{
    struct brief room;
    snprintf(room.text, sizeof room.text, "%.17g", json_number_value(quantity));
    if (!json_is_number(quantity) && !json_is_string(quantity))
        return fallback;
    return (double)quantity_scale(
        resource, decode_quantity(plan->decoder, catalog_resource_name(plan->decoder->catalog, resource),
                                  json_is_string(quantity) ? json_string_value(quantity) : room.text));
}

static json_t *queue_quantity(uint32_t resource, double amount)
{
    return json_sprintf("%.0f%s", amount, resource == RESOURCE_CPU ? "m" : "");
}

static const char *name_of(const struct queue_plan *plan, uint32_t resource)
{
    return catalog_resource_name(plan->decoder->catalog, resource);
}

static int by_resource_name(const void *a, const void *b, void *plan)
{
    return strcmp(name_of(plan, *(const uint32_t *)a), name_of(plan, *(const uint32_t *)b));
}

/* CPU, and every other resource that some pod requests, sorted by name. */
static index_vec requested_resources(struct queue_plan *plan)
{
    index_vec resources = { 0 };
    vec_push(resources, RESOURCE_CPU);
    EACH (shape, plan->decoder->catalog->shapes)
        EACH (need, (*shape)->spec->requests->needs)
            if (need->resource != RESOURCE_PODS && !index_vec_has(&resources, need->resource))
                vec_push(resources, need->resource);
    vec_sort_with(resources, by_resource_name, plan);
    return resources;
}

static void describe(struct text *line, const struct queue_plan *plan, uint32_t resource, double amount,
                     double limit)
{
    text_format(line, "%s%s %s", line->len ? ", " : "", name_of(plan, resource),
                quantity_text(resource, amount).text);
    if (isfinite(limit))
        text_format(line, " (at most %s)", quantity_text(resource, limit).text);
}

/* The largest total that the trace's nodes have allocatable at any one time. */
static double peak_capacity(const struct trace *trace, uint32_t resource)
{
    double *offered = NEW(double, catalog_count(&trace->catalog, KIND_NODE));
    double total = 0;
    double peak = 0;
    EACH (step, trace->demand.steps) {
        if (!step_node(step))
            continue;
        total -= offered[step->object->id];
        offered[step->object->id] =
            step->type == STEP_PUT ? (double)amount_of(step->object->node->allocatable, resource) : 0;
        total += offered[step->object->id];
        peak = MAX(peak, total);
    }
    free(offered);
    return peak;
}

struct translation {
    struct planned_queue *queue;
    double weight; /* 0 for a queue that no gang uses */
    json_t *quotas;
    struct text line;
};

typedef VEC(struct translation) translations;

static double stated(const struct queue_plan *plan, const json_t *list, uint32_t resource, double fallback)
{
    return queue_amount(plan, resource, json_object_get(list, name_of(plan, resource)), fallback);
}

static void add_quota(const struct queue_plan *plan, struct translation *to, uint32_t resource,
                      double nominal)
{
    const json_t *spec = to->queue->spec;
    double limit = stated(plan, json_object_get(spec, "capability"), resource, INFINITY);
    double kept = stated(plan, json_object_get(json_object_get(spec, "guarantee"), "resource"), resource, 0);
    json_t *quota = json_pack("{ssso}", "name", name_of(plan, resource), "nominalQuota",
                              queue_quantity(resource, nominal));
    if (isfinite(limit))
        json_object_set_new(quota, "borrowingLimit", queue_quantity(resource, MAX(0, limit - nominal)));
    if (kept > 0)
        json_object_set_new(quota, "lendingLimit", queue_quantity(resource, MAX(0, nominal - kept)));
    json_array_append_new(to->quotas, quota);
    describe(&to->line, plan, resource, nominal, limit);
}

/* Divide the cluster's capacity of one resource among the queues.  Whatever rounding and capabilities leave
 * over goes to the first queue without a capability, which can lend it to the others. */
static void share_out(const struct queue_plan *plan, translations *all, uint32_t resource)
{
    double total = peak_capacity(plan->trace, resource);
    double *nominal = NEW(double, all->len);
    double weights = 0;
    double left = total;
    size_t remainder_owner = all->len;
    EACH (each, *all)
        weights += each->weight;
    for (size_t i = 0; i < all->len; i++) {
        const json_t *spec = all->at[i].queue->spec;
        double limit = stated(plan, json_object_get(spec, "capability"), resource, INFINITY);
        double kept =
            stated(plan, json_object_get(json_object_get(spec, "guarantee"), "resource"), resource, 0);
        double share = weights > 0 ? floor(total * all->at[i].weight / weights) : 0;
        nominal[i] =
            fmin(limit, fmax(kept, stated(plan, json_object_get(spec, "deserved"), resource, share)));
        left -= nominal[i];
        remainder_owner = remainder_owner == all->len && !isfinite(limit) ? i : remainder_owner;
    }
    for (size_t i = 0; i < all->len; i++)
        add_quota(plan, &all->at[i], resource, nominal[i] + (i == remainder_owner ? MAX(0, left) : 0));
    free(nominal);
}

static bool has_cluster_queue(const struct queue_plan *plan, sym name)
{
    EACH (queue, plan->queues)
        if (queue->kind == QUEUE_CLUSTER && queue->name == name)
            return true;
    return false;
}

static void become_cluster_queue(struct queue_plan *plan, struct translation *to, json_t *covered)
{
    struct planned_queue *queue = to->queue;
    if (queue->used && !queue->is_absent)
        notes_count(&plan->policy->notes, NOTE_GUESS, "",
                    "the queue %s %s a ClusterQueue in the cohort \"" TRANSLATED "\" with %s",
                    catalog_text(plan->decoder->catalog, queue->name),
                    queue->assumed ? "is modelled as" : "is translated from a Volcano Queue to",
                    text_string(&to->line));
    json_decref(queue->spec);
    queue->kind = QUEUE_CLUSTER;
    queue->spec =
        json_pack("{sss{}s[{sOs[{ssso}]}]}", "cohort", TRANSLATED, "namespaceSelector", "resourceGroups",
                  "coveredResources", covered, "flavors", "name", TRANSLATED, "resources", to->quotas);
    text_release(&to->line);
}

void translate_to_kueue(struct queue_plan *plan)
{
    translations all = { 0 };
    EACH (queue, plan->queues) {
        const json_t *weight = json_object_get(queue->spec, "weight");
        bool wanted = queue->used || same(catalog_text(plan->decoder->catalog, queue->name), "default");
        if (queue->kind == QUEUE_VOLCANO && wanted && !has_cluster_queue(plan, queue->name))
            vec_push(all, (struct translation){ .queue = queue,
                                                .weight = queue->used * MAX(1, json_number_value(weight)),
                                                .quotas = json_array() });
    }
    index_vec resources = requested_resources(plan);
    json_t *covered = json_array();
    EACH (resource, resources) {
        json_array_append_new(covered, json_string(name_of(plan, *resource)));
        share_out(plan, &all, *resource);
    }
    EACH (each, all)
        become_cluster_queue(plan, each, covered);
    if (all.len)
        vec_push(plan->queues,
                 (struct planned_queue){ .kind = QUEUE_FLAVOR,
                                         .name = catalog_intern(plan->decoder->catalog, TRANSLATED),
                                         .spec = json_object(),
                                         .assumed = true });
    json_decref(covered);
    vec_release(resources);
    vec_release(all);
}

json_t *queue_quotas(const json_t *spec, const char *resource)
{
    json_t *found = json_array();
    json_t *group;
    json_t *flavor;
    json_t *quota;
    size_t i;
    size_t j;
    size_t k;
    json_array_foreach(json_object_get(spec, "resourceGroups"), i, group)
        json_array_foreach(json_object_get(group, "flavors"), j, flavor)
            json_array_foreach(json_object_get(flavor, "resources"), k, quota)
    {
        const char *name = json_string_value(json_object_get(quota, "name"));
        if (name && same(name, resource))
            json_array_append(found, quota);
    }
    return found;
}

/* The sum, over all flavors, of one field of a resource's quotas.  A quota without that field counts as
 * `absent`. */
static double over_flavors(const struct queue_plan *plan, const json_t *spec, uint32_t resource,
                           const char *field, double absent)
{
    json_t *quotas = queue_quotas(spec, name_of(plan, resource));
    double sum = 0;
    for (size_t i = 0; i < json_array_size(quotas); i++)
        sum += queue_amount(plan, resource, json_object_get(json_array_get(quotas, i), field), absent);
    json_decref(quotas);
    return sum;
}

static const char *cohort_of(const json_t *spec)
{
    const char *name = json_string_value(json_object_get(spec, "cohort"));
    name = name ? name : json_string_value(json_object_get(spec, "cohortName"));
    return name ? name : "";
}

/* The total nominal quota of `cohort` and its ClusterQueues, or of all of both if `cohort` is NULL. */
static double nominal_of_all(const struct queue_plan *plan, uint32_t resource, const char *cohort)
{
    double sum = 0;
    EACH (queue, plan->queues)
        if ((queue->kind == QUEUE_CLUSTER && (!cohort || same(cohort, cohort_of(queue->spec)))) ||
            (queue->kind == QUEUE_COHORT &&
             (!cohort || same(cohort, catalog_text(plan->decoder->catalog, queue->name)))))
            sum += over_flavors(plan, queue->spec, resource, "nominalQuota", 0);
    return sum;
}

static json_t *as_volcano_spec(struct queue_plan *plan, const struct planned_queue *queue,
                               const index_vec *resources)
{
    const char *cohort = cohort_of(queue->spec);
    json_t *deserved = json_object();
    json_t *capability = json_object();
    json_t *guarantee = json_object();
    struct text line = { 0 };
    double share = 0;
    EACH (each, *resources) {
        uint32_t resource = *each;
        double nominal = over_flavors(plan, queue->spec, resource, "nominalQuota", 0);
        double borrowed = over_flavors(plan, queue->spec, resource, "borrowingLimit", INFINITY);
        double lent = over_flavors(plan, queue->spec, resource, "lendingLimit", INFINITY);
        double limit = *cohort ? fmin(nominal + borrowed, nominal_of_all(plan, resource, cohort)) : nominal;
        if (limit == 0)
            continue;
        share = fmax(share, nominal / nominal_of_all(plan, resource, NULL));
        json_object_set_new(deserved, name_of(plan, resource), queue_quantity(resource, nominal));
        json_object_set_new(capability, name_of(plan, resource), queue_quantity(resource, limit));
        if (lent < nominal)
            json_object_set_new(guarantee, name_of(plan, resource), queue_quantity(resource, nominal - lent));
        describe(&line, plan, resource, nominal, limit);
    }
    const json_t *set = json_object_get(queue->spec, "weight");
    json_int_t weight = set ? json_integer_value(set) : MAX(1, llround(100 * share));
    notes_count(&plan->policy->notes, NOTE_GUESS, "",
                "the queue %s is translated from a ClusterQueue, without its flavors, to a Volcano Queue "
                "with weight %lld that deserves %s",
                catalog_text(plan->decoder->catalog, queue->name), (long long)weight,
                line.len ? text_string(&line) : "nothing");
    text_release(&line);
    return json_pack("{sIsosos{so}}", "weight", weight, "deserved", deserved, "capability", capability,
                     "guarantee", "resource", guarantee);
}

void translate_to_volcano(struct queue_plan *plan)
{
    index_vec resources = requested_resources(plan);
    for (size_t i = 0, count = plan->queues.len; i < count; i++) {
        struct planned_queue queue = plan->queues.at[i];
        if (queue.kind != QUEUE_CLUSTER || !queue.used)
            continue;
        queue.spec = as_volcano_spec(plan, &queue, &resources);
        queue.kind = QUEUE_VOLCANO;
        vec_push(plan->queues, queue);
    }
    vec_release(resources);
}
