/* node_claims.c - a node's life: its launch, its boot, its expiry and its interruption */
#include <math.h>

#include "base/hash.h"
#include "base/text.h"
#include "policy/karpenter/declaration.h"
#include "policy/karpenter/karpenter.h"
#include "whatif/node_edits.h"

#define POD_EVENT_INTERVAL (10 * SECOND) /* upstream records at most one pod event in this time */
#define INTERRUPTION_NOTICE (2 * MINUTE)

static void expect_event(struct karpenter *karpenter, usec time)
{
    karpenter->next_node_event = MIN(karpenter->next_node_event, time);
}

/* Interruptions arrive at a steady rate, whatever the node's age. */
static usec interruption_time(const struct karpenter *karpenter, const struct object *node)
{
    double rate = own_value(&karpenter->run->settings, &interruption_rate_setting);
    if (rate == 0)
        return NEVER;
    uint64_t name = hash_text(catalog_text(karpenter->run->catalog, node->name));
    double hours = -log(draw_fraction(draw(karpenter->seed, DRAW_INTERRUPTION, name, 0))) / rate;
    return hours * HOUR < LONGEST ? karpenter_now(karpenter) + (usec)ceil(hours * 3600) * SECOND : NEVER;
}

static void add_node(struct karpenter *karpenter, const struct object *node, enum node_stage stage)
{
    const struct catalog *catalog = karpenter->run->catalog;
    size_t place = karpenter->present.len;
    while (place > 0 && catalog_node_order(catalog, karpenter->present.at[place - 1], node->id) > 0)
        place--;
    vec_insert(karpenter->present, place, node->id);
    vec_extend(karpenter->residents, (size_t)node->id + 1);
    karpenter->residents.at[node->id].is_current = false;
    karpenter->nodes.at[node->id] = (struct known_node){ .stage = stage,
                                                         .pool = NONE,
                                                         .due = NEVER,
                                                         .expires = NEVER,
                                                         .interrupted = NEVER,
                                                         .termination_grace = NEVER,
                                                         .drain_began = NEVER,
                                                         .deadline = NEVER };
}

static void manage_node(struct karpenter *karpenter, const struct object *node, usec created)
{
    const struct catalog *catalog = karpenter->run->catalog;
    struct known_node *known = &karpenter->nodes.at[node->id];
    known->pool = pool_name_of(karpenter->config, node);
    known->type = instance_type_of(karpenter->config, catalog, node);
    known->is_spot = node_is_spot(catalog, node);
    known->interrupted = known->is_spot ? interruption_time(karpenter, node) : NEVER;
    known->settles_from = created;
    const struct node_pool *pool = pool_of_node(karpenter, node->id);
    if (pool) {
        known->expires = time_after(created, pool->spec->expire_after);
        known->termination_grace = pool->spec->termination_grace;
    }
    expect_event(karpenter, MIN(known->expires, known->interrupted));
}

void forget_node(struct karpenter *karpenter, uint32_t node)
{
    index_vec_remove(&karpenter->present, node);
    index_vec_remove(&karpenter->draining, node);
    karpenter->nodes.at[node].stage = STAGE_ABSENT;
    note_change(karpenter);
    if (karpenter->commands.len)
        expect_event(karpenter, karpenter_now(karpenter));
}

/* A node that the trace shows as being removed is drained, as the real one was. */
static void adopt_node(struct karpenter *karpenter, const struct object *node)
{
    const struct karpenter_config *config = karpenter->config;
    struct node_facts facts = node->id < config->node_facts.len ? config->node_facts.at[node->id]
                                                                : (struct node_facts){ .created = NEVER };
    struct known_node *known = &karpenter->nodes.at[node->id];
    manage_node(karpenter, node, MIN(facts.created, karpenter_now(karpenter)));
    known->price = node_price(config, karpenter->run->catalog, node);
    known->is_protected = facts.is_protected;
    known->is_not_consolidated = facts.is_not_consolidated;
    if (node_is_marked_for_removal(karpenter->run->catalog, node)) {
        known->removal = "Disrupted";
        known->expires = karpenter_now(karpenter);
        expect_event(karpenter, known->expires);
    }
}

void follow_node(struct karpenter *karpenter, const struct object *node, bool present)
{
    vec_extend(karpenter->nodes, (size_t)node->id + 1);
    if (!present) {
        forget_node(karpenter, node->id);
        return;
    }
    if (karpenter->nodes.at[node->id].stage == STAGE_ABSENT)
        add_node(karpenter, node, STAGE_READY);
    if (karpenter->nodes.at[node->id].pool == NONE && pool_name_of(karpenter->config, node) != NONE)
        adopt_node(karpenter, node);
}

void note_pod_event(struct karpenter *karpenter, uint32_t pod, uint32_t node)
{
    usec now = karpenter_now(karpenter);
    if (node >= karpenter->nodes.len || engine_stays_on_node(karpenter->engine, pod))
        return;
    struct known_node *known = &karpenter->nodes.at[node];
    if (!known->last_pod_event || now - known->last_pod_event >= POD_EVENT_INTERVAL)
        known->last_pod_event = known->settles_from = now;
}

static void append_taint(json_t *list, const struct catalog *catalog, const struct taint *taint)
{
    static const char *const effects[] = { "", "NoSchedule", "PreferNoSchedule", "NoExecute" };
    json_array_append_new(list, json_pack("{ssss*ss}", "key", catalog_text(catalog, taint->key), "value",
                                          taint->value ? catalog_text(catalog, taint->value) : NULL, "effect",
                                          effects[taint->effect]));
}

static sym node_body(struct karpenter *karpenter, const struct node_pool *pool, amounts resources,
                     bool is_booting)
{
    struct catalog *catalog = karpenter->decoder.catalog;
    json_t *taints = json_array();
    json_t *allocatable = json_object();
    EACH (taint, pool->spec->taints)
        append_taint(taints, catalog, taint);
    if (is_booting) {
        EACH (taint, pool->spec->startup_taints)
            append_taint(taints, catalog, taint);
        append_taint(taints, catalog,
                     &(struct taint){ catalog_intern(catalog, NOT_READY_TAINT), 0, EFFECT_NO_SCHEDULE });
    }
    EACH (amount, resources)
        json_object_set_new(
            allocatable, catalog_resource_name(catalog, amount->resource),
            json_sprintf("%lld%s", (long long)amount->value, amount->resource == RESOURCE_CPU ? "m" : ""));
    sym body = decode_intern(&karpenter->decoder, json_pack("{s{so}s{so}}", "spec", "taints", taints,
                                                            "status", "allocatable", allocatable));
    /* A new node has the attach limits of an earlier node, preferably one of its pool. */
    const struct object *example = NULL;
    for (size_t i = 0; catalog_count(catalog, KIND_CSI_NODE) && i < karpenter->run->trace->demand.steps.len;
         i++) {
        const struct object *node = step_node(&karpenter->run->trace->demand.steps.at[i]);
        if (node && (!example || pool_name_of(karpenter->config, node) == pool->name))
            example = node;
        if (example && pool_name_of(karpenter->config, example) == pool->name)
            break;
    }
    return example ? node_edits_with_csi_node(&karpenter->decoder, body, example) : body;
}

static const struct object *make_node(struct karpenter *karpenter, sym name, sym labels, sym body)
{
    const struct object *node =
        decode_object(&karpenter->decoder, KIND_NODE, (struct object_name){ 0, name }, labels, body);
    if (karpenter->decoder.failed)
        run_fail(karpenter->run, "the new node %s: %s", catalog_text(karpenter->run->catalog, name),
                 karpenter->error.message);
    return node;
}

static const struct object *node_for(struct karpenter *karpenter, const struct node_pool *pool,
                                     const struct offer *offer)
{
    if (!karpenter->decoder.catalog)
        decoder_init(&karpenter->decoder, run_edit_catalog(karpenter->run), &karpenter->error);
    struct catalog *catalog = karpenter->decoder.catalog;
    sym name;
    do
        name = symbols_format(&catalog->symbols, "%s-new-%lld", catalog_text(catalog, pool->name),
                              (long long)map_add(&karpenter->serials, pool->name, 1));
    while (catalog_find(catalog, KIND_NODE, 0, name) != NONE);
    sym labels = 0;
    for (size_t i = offer->node.labels->len; i-- > 0;)
        labels = catalog_labels_with(catalog, labels, catalog_text(catalog, offer->node.labels->at[i].key),
                                     catalog_text(catalog, offer->node.labels->at[i].value));
    labels = catalog_labels_with(catalog, labels, HOSTNAME_LABEL, catalog_text(catalog, name));
    return make_node(karpenter, name, labels, node_body(karpenter, pool, offer->type->allocatable, false));
}

/* One of the cheapest offers is drawn. */
static const struct offer *choose_offer(const struct karpenter *karpenter, const struct new_node *node)
{
    const struct offer *offers = node->index->pool->offers.at;
    size_t first = offers_next(node->index, node->offers, 0);
    size_t ties = 1;
    for (size_t offer = first; (offer = offers_next(node->index, node->offers, offer + 1)) != NONE &&
                               offers[offer].price == offers[first].price;)
        ties++;
    for (ties = draw(karpenter->seed, DRAW_OFFERING, karpenter->run->launches.len, 0) % ties; ties > 0;
         ties--)
        first = offers_next(node->index, node->offers, first + 1);
    return &offers[first];
}

static const char *describe_launch(struct karpenter *karpenter, const struct new_node *node,
                                   const struct offer *offer, const char *purpose)
{
    const struct catalog *catalog = karpenter->run->catalog;
    const struct run_pod *first = &karpenter->run->pods.at[node->pods.at[0]];
    struct full_name room;
    struct map types = { 0 };
    struct text why = { 0 };
    EACH_OFFER (each, node->index, node->offers)
        map_set(&types, node->index->pool->offers.at[each].type->name, 1);
    text_format(&why, "%s %s/%s", purpose, catalog_text(catalog, first->namespace),
                run_pod_name(karpenter->run, first, &room));
    if (node->pods.len > 1)
        text_format(&why, " and %zu more", node->pods.len - 1);
    text_format(&why, ", with requests of %s CPU and %s; %s %s is ",
                quantity_text(RESOURCE_CPU, (double)node->taken[RESOURCE_CPU]).text,
                quantity_text(RESOURCE_MEMORY, (double)node->taken[RESOURCE_MEMORY]).text,
                catalog_text(catalog, offer->offering->capacity_type),
                catalog_text(catalog, offer->type->name));
    if (types.count > 1)
        text_format(&why, "the cheapest of the %zu types in the NodePool %s that suit", types.count,
                    catalog_text(catalog, node->index->pool->name));
    else
        text_format(&why, "the only type in the NodePool %s that suits",
                    catalog_text(catalog, node->index->pool->name));
    const char *kept = run_format(karpenter->run, "%s", text_string(&why));
    map_release(&types);
    text_release(&why);
    return kept;
}

uint32_t launch_node(struct karpenter *karpenter, const struct new_node *node, const char *purpose)
{
    usec now = karpenter_now(karpenter);
    const struct offer *offer = choose_offer(karpenter, node);
    const struct object *object = node_for(karpenter, node->index->pool, offer);
    vec_extend(karpenter->nodes, (size_t)object->id + 1);
    add_node(karpenter, object, STAGE_LAUNCHED);
    manage_node(karpenter, object, now);
    struct known_node *known = &karpenter->nodes.at[object->id];
    known->price = offer->price;
    known->when_ready = object;
    known->launched_by = node->index->pool;
    known->is_protected = node->index->pool->spec->protects_nodes;
    known->launch = karpenter->run->launches.len;
    known->due = now + own_duration(&karpenter->run->settings, &registration_delay_setting);
    vec_push(karpenter->run->launches,
             (struct run_launch){ now, NEVER, object->id, describe_launch(karpenter, node, offer, purpose) });
    expect_event(karpenter, known->due);
    karpenter->awaits_event = true;
    note_change(karpenter);
    return object->id;
}

static void become_ready(struct karpenter *karpenter, uint32_t node)
{
    struct known_node *known = &karpenter->nodes.at[node];
    const struct object *object = known->when_ready;
    const struct node_pool *pool = known->launched_by;
    known->stage = STAGE_READY;
    known->due = NEVER;
    known->settles_from = karpenter->run->launches.at[known->launch].ready = karpenter_now(karpenter);
    engine_put_object(karpenter->engine, object);
    EACH (task, pool->daemons)
        if (node_rules_select(karpenter->run->trace->demand.tasks.at[*task].shape->spec->node_rules, object))
            engine_add_daemon(karpenter->engine, *task, node);
}

/* A node whose zone is lost while it boots never comes up. */
static void boot_further(struct karpenter *karpenter, uint32_t node)
{
    struct known_node *known = &karpenter->nodes.at[node];
    const struct object *object = known->when_ready;
    if (!engine_can_add_node(karpenter->engine, object)) {
        if (known->stage == STAGE_JOINED)
            engine_drop_object(karpenter->engine, KIND_NODE, node);
        forget_node(karpenter, node);
    } else if (known->stage == STAGE_LAUNCHED) {
        known->stage = STAGE_JOINED;
        known->due =
            karpenter_now(karpenter) + own_duration(&karpenter->run->settings, &node_ready_delay_setting);
        engine_put_object(karpenter->engine, make_node(karpenter, object->name, object->labels->text,
                                                       node_body(karpenter, known->launched_by,
                                                                 object->node->allocatable, true)));
    } else {
        become_ready(karpenter, node);
    }
}

/* Neither expiry nor an interruption waits for a budget or for a replacement. */
static void end_if_due(struct karpenter *karpenter, uint32_t node)
{
    struct known_node *known = &karpenter->nodes.at[node];
    usec now = karpenter_now(karpenter);
    bool is_interrupted = known->interrupted <= now;
    if (has_given_up(karpenter))
        known->expires = known->interrupted = NEVER;
    if (known->expires > now && known->interrupted > now)
        return;
    karpenter->has_disrupted = true;
    known->expires = NEVER;
    if (is_interrupted) {
        known->interrupted = NEVER;
        known->deadline = MIN(known->deadline, now + INTERRUPTION_NOTICE);
    }
    mark_for_removal(karpenter, node, is_interrupted ? "Interrupted" : "Expired");
    begin_drain(karpenter, node);
}

/* A change to a NodePool changes nothing in the cluster, but may give every loop work. */
static void follow_pools(struct karpenter *karpenter)
{
    usec now = karpenter_now(karpenter);
    EACH (pool, karpenter->config->pools) {
        if (pool->from == now || pool->until == now) {
            note_change(karpenter);
            add_trigger(karpenter, NONE);
        }
        if (pool->until > now)
            expect_event(karpenter, pool->from > now ? pool->from : pool->until);
        karpenter->awaits_event |= pool->from > now;
    }
}

void advance_nodes(struct karpenter *karpenter)
{
    index_vec nodes = karpenter->present;
    vec_unshare(nodes);
    EACH (node, nodes) {
        if (karpenter->nodes.at[*node].due <= karpenter_now(karpenter))
            boot_further(karpenter, *node);
        if (karpenter->nodes.at[*node].stage == STAGE_READY)
            end_if_due(karpenter, *node);
    }
    vec_release(nodes);
    karpenter->next_node_event = NEVER;
    karpenter->awaits_event = false;
    EACH (node, karpenter->present) {
        const struct known_node *known = &karpenter->nodes.at[*node];
        karpenter->awaits_event |= known->stage != STAGE_READY;
        expect_event(karpenter,
                     known->stage == STAGE_READY ? MIN(known->expires, known->interrupted) : known->due);
    }
    follow_pools(karpenter);
}
