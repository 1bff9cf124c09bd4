#include "analysis/explain/stored_cluster.h"

#include "analysis/explain/stored_devices.h"
#include "base/hash.h"
#include "model/typical_pods.h"
#include "policy/backfill/backfill.h"
#include "policy/extender/declaration.h"
#include "policy/extender/extender.h"
#include "results/db/stored_change.h"

struct loading {
    struct stored_cluster *stored;
    struct database *database;
    int64_t run_id;
    struct permissions permissions;
    usec until;
    struct decoder decoder;
};

static sqlite3_stmt *ask(const struct loading *loading, const char *sql)
{
    return database_query(loading->database, sql, loading->run_id);
}

static sym symbol_in(const struct loading *loading, sqlite3_stmt *query, int column)
{
    return catalog_intern(&loading->stored->catalog, column_text(query, column));
}

static uint32_t node_in(const struct loading *loading, sqlite3_stmt *query, int column)
{
    sym name = symbol_in(loading, query, column);
    return name ? catalog_id(&loading->stored->catalog, KIND_NODE, 0, name) : NONE;
}

static const struct shape *shape_in(const struct loading *loading, sqlite3_stmt *query, int column)
{
    uint32_t id = column_index(query, column);
    return id < loading->stored->shapes.len ? loading->stored->shapes.at[id] : NULL;
}

static void add(struct stored_cluster *stored, usec time, bool decided, struct change change)
{
    if (time != NEVER)
        vec_push(stored->changes, (struct stored_cluster_change){ time, (uint32_t)stored->changes.len,
                                                                  decided, change, 0, 0 });
}

static void load_shapes(struct loading *loading)
{
    sqlite3_stmt *query =
        ask(loading, "SELECT namespace, labels, json, owner_selector, priority, never_preempts FROM shapes "
                     "JOIN specs USING (run_id, spec_id) WHERE run_id = ?1 ORDER BY shape_id");
    while (database_step(loading->database, query)) {
        struct shape_parts parts = { symbol_in(loading, query, 0), symbol_in(loading, query, 1),
                                     symbol_in(loading, query, 2), symbol_in(loading, query, 3),
                                     sqlite3_column_int(query, 4), sqlite3_column_int(query, 5) };
        vec_push(loading->stored->shapes, decode_shape(&loading->decoder, &parts));
    }
    query = ask(loading, "SELECT shape_id, pods FROM typical_pods WHERE run_id = ?1");
    while (database_step(loading->database, query))
        if (shape_in(loading, query, 0))
            typical_pods_add(&loading->stored->catalog, shape_in(loading, query, 0),
                             sqlite3_column_int(query, 1));
}

static void load_pvcs(struct loading *loading)
{
    struct stored_cluster *stored = loading->stored;
    sqlite3_stmt *query =
        ask(loading, "SELECT namespace, name, volume, zone, unbound FROM claims WHERE run_id = ?1");
    while (database_step(loading->database, query)) {
        uint32_t id = catalog_id(&stored->catalog, KIND_PVC, symbol_in(loading, query, 0),
                                 symbol_in(loading, query, 1));
        sym body = symbol_in(loading, query, 2);
        const struct volume_spec *volume = body ? decode_body(&loading->decoder, KIND_VOLUME, body) : NULL;
        vec_extend(stored->pvcs, (size_t)id + 1);
        stored->pvcs.at[id] = (struct pvc_topology){ .nodes = volume ? &volume->node_affinity : NULL,
                                                     .zone = symbol_in(loading, query, 3),
                                                     .unbound = sqlite3_column_int(query, 4) };
    }
}

/* If the run cordoned or uncordoned a node, that shows in the row's `value` column, not in the node's
 * body. */
static const struct object *object_in(struct loading *loading, sqlite3_stmt *query, enum kind kind,
                                      struct object_name name)
{
    struct catalog *catalog = &loading->stored->catalog;
    const struct object *object = decode_object(&loading->decoder, kind, name, symbol_in(loading, query, 5),
                                                symbol_in(loading, query, 6));
    uint32_t cordoned = column_index(query, 8);
    if (kind != KIND_NODE || cordoned == NONE || cordoned == object->node->unschedulable)
        return object;
    return node_with_cordon(&catalog->arena, object, catalog->cordon_key, cordoned);
}

/* A row of an earlier release gives the zone, which the node of the claim's first pod gives as well. */
static struct change binding_in(struct catalog *catalog, enum stored_change what, struct object_name claim,
                                sym body)
{
    return (struct change){ .type = CHANGE_PVC_BOUND,
                            .id = catalog_id(catalog, KIND_PVC, claim.namespace, claim.name),
                            .node = what == STORED_PROVISION && body ? catalog_id(catalog, KIND_NODE, 0, body)
                                                                     : NONE,
                            .value = what == STORED_BIND ? catalog_id(catalog, KIND_VOLUME, 0, body) : NONE };
}

static void load_changes(struct loading *loading)
{
    struct stored_cluster *stored = loading->stored;
    sqlite3_stmt *query = ask(loading, "SELECT time_s, change, kind, namespace, name, labels, body, pod_id, "
                                       "value FROM changes WHERE run_id = ?1");
    while (database_step(loading->database, query)) {
        enum stored_change what = stored_change_named(column_text(query, 1));
        usec time = column_time(query, 0);
        enum kind kind = kind_qualified_as(column_text(query, 2));
        sym namespace = symbol_in(loading, query, 3);
        sym name = symbol_in(loading, query, 4);
        sym body = symbol_in(loading, query, 6);
        if ((what == STORED_PUT || what == STORED_DROP) && kind_has(kind, KIND_IN_VIEW))
            add(stored, time, false,
                (struct change){
                    .type = what == STORED_PUT ? CHANGE_PUT : CHANGE_DROP,
                    .object = object_in(loading, query, kind, (struct object_name){ namespace, name }) });
        else if (what == STORED_ALLOWANCE)
            add(stored, time, false,
                (struct change){ .type = CHANGE_ALLOWANCE,
                                 .id = catalog_id(&stored->catalog, KIND_PDB, namespace, name),
                                 .value = sqlite3_column_int(query, 8) });
        else if (what == STORED_BIND || what == STORED_PROVISION || what == STORED_ZONE)
            add(stored, time, false,
                binding_in(&stored->catalog, what, (struct object_name){ namespace, name }, body));
        else if (what == STORED_UPDATE && shape_in(loading, query, 8))
            add(stored, time, false,
                (struct change){ .type = CHANGE_POD_UPDATED,
                                 .id = column_index(query, 7),
                                 .shape = shape_in(loading, query, 8) });
        else if ((what == STORED_RESERVE || what == STORED_RELEASE) && shape_in(loading, query, 8))
            add(stored, time, false,
                (struct change){ .type = CHANGE_RESERVED,
                                 .node = node_in(loading, query, 4),
                                 .shape = shape_in(loading, query, 8),
                                 .value = what == STORED_RESERVE ? 1 : -1 });
        else if (what == STORED_NOMINATE)
            add(stored, time, true,
                (struct change){ .type = CHANGE_POD_NOMINATED,
                                 .id = column_index(query, 7),
                                 .node = node_in(loading, query, 4) });
    }
}

static void load_pods(struct loading *loading)
{
    struct stored_cluster *stored = loading->stored;
    sqlite3_stmt *query =
        ask(loading,
            "SELECT p.pod_id, shape_id, only_node, p.node, min(created_s, coalesce(decided_s, created_s)), "
            "decided_s, scheduled_s, started_s, stopping_s, coalesce(freed_s, ended_s), p.pod_id IN (SELECT "
            "pod_id FROM evictions WHERE run_id = ?1 AND cause = 'preemption'), p.namespace, p.name, "
            "created_s, gpu FROM pods p WHERE run_id = ?1 AND (?2 IS NULL OR pod_id <= (SELECT max(pod_id) "
            "FROM pods "
            "WHERE run_id = ?1 AND min(created_s, coalesce(decided_s, created_s)) <= ?2))");
    if (loading->until != NEVER)
        sqlite3_bind_double(query, 2, seconds(loading->until));
    for (uint32_t id = 0; database_step(loading->database, query); id++) {
        const struct shape *shape = shape_in(loading, query, 1);
        uint32_t node = node_in(loading, query, 3);
        usec created = column_time(query, 4);
        usec decided = column_time(query, 5);
        usec started = column_time(query, 7);
        vec_push(stored->run->pods, (struct run_pod){ .shape = shape,
                                                      .namespace = symbol_in(loading, query, 11),
                                                      .name = symbol_in(loading, query, 12),
                                                      .only_node = node_in(loading, query, 2),
                                                      .created = column_time(query, 13) });
        if (!shape || column_index(query, 0) != id)
            continue;
        add(stored, created, false,
            (struct change){ .type = CHANGE_POD_CREATED,
                             .id = id,
                             .node = node_in(loading, query, 2),
                             .shape = shape,
                             .identity = hash_mix(id, 0) });
        if (node != NONE) {
            add(stored, decided != NEVER ? decided : column_time(query, 6), decided != NEVER,
                (struct change){
                    .type = CHANGE_POD_BOUND,
                    .id = id,
                    .node = node,
                    .gpu = (uint8_t)MIN(MOST_SHARED_GPUS, (unsigned)sqlite3_column_int(query, 14)) });
            vec_last(stored->changes).waited = vec_last(stored->changes).time - created;
            vec_last(stored->changes).bound = decided != NEVER ? column_time(query, 6) : 0;
        }
        if (started != NEVER)
            add(stored, started, false,
                (struct change){ .type = CHANGE_POD_STARTED,
                                 .id = id,
                                 .value = round_down(stored->origin + started, SECOND) });
        add(stored, column_time(query, 8), false,
            (struct change){ .type = CHANGE_POD_STOPPING, .id = id, .value = sqlite3_column_int(query, 10) });
        add(stored, column_time(query, 9), false, (struct change){ .type = CHANGE_POD_GONE, .id = id });
    }
}

static void load_devices(struct loading *loading)
{
    struct stored_cluster *stored = loading->stored;
    device_changes changes =
        stored_devices_load(loading->database, loading->run_id, stored->run, &stored->catalog);
    EACH (change, changes)
        add(stored, INT64_MIN, false, *change);
    vec_release(changes);
}

static void load_policy(struct loading *loading)
{
    struct stored_cluster *stored = loading->stored;
    sqlite3_stmt *query = ask(loading, "SELECT resolved_policy FROM runs WHERE run_id = ?1");
    while (database_step(loading->database, query))
        stored->policy = policy_load_stored(column_text(query, 0), loading->permissions, &stored->catalog,
                                            loading->decoder.err);
    loading->decoder.failed |= !stored->policy;
    for (query = ask(loading, "SELECT key, value FROM settings WHERE run_id = ?1");
         database_step(loading->database, query);)
        loading->decoder.failed = loading->decoder.failed ||
                                  settings_parse(&stored->settings, column_text(query, 0),
                                                 column_text(query, 1), FROM_POLICY, loading->decoder.err);
    settings_put(&stored->settings, SET_KUBERNETES_VERSION, FORMER_VERSION, FROM_DEFAULT);
    if (stored->policy && policy_component(stored->policy, &backfill_component)) /* it does not sample */
        settings_put(&stored->settings, SET_PERCENTAGE_OF_NODES, 100, FROM_POLICY);
    if (stored->policy)
        policy_set_release(stored->policy, settings_release(&stored->settings));
}

static int in_order(const void *left, const void *right)
{
    const struct stored_cluster_change *a = left;
    const struct stored_cluster_change *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    if (a->decided != b->decided)
        return COMPARE(a->decided, b->decided);
    return a->bound != b->bound ? COMPARE(a->bound, b->bound) : COMPARE(a->order, b->order);
}

void stored_cluster_load(struct stored_cluster *stored, struct database *database, int64_t run_id,
                         struct permissions permissions)
{
    stored_cluster_load_until(stored, database, run_id, permissions, NEVER);
}

static void load(struct loading *loading, bool only_objects)
{
    struct error err;
    struct stored_cluster *stored = loading->stored;
    struct database *database = loading->database;
    *stored = (struct stored_cluster){
        .settings = settings_default(),
        .database = database,
        .run_id = loading->run_id,
        .run = NEW(struct run, 1),
        .origin = database_number(database, "SELECT origin_us FROM runs WHERE run_id = ?1", loading->run_id)
    };
    catalog_init(&stored->catalog);
    stored->run->catalog = &stored->catalog;
    decoder_init(&loading->decoder, &stored->catalog, &err);
    load_shapes(loading);
    load_pvcs(loading);
    load_changes(loading);
    if (!only_objects) {
        load_pods(loading);
        load_devices(loading);
        load_policy(loading);
    }
    vec_extend(stored->pvcs, catalog_count(&stored->catalog, KIND_PVC));
    vec_sort(stored->changes, in_order);
    decoder_release(&loading->decoder);
    if (loading->decoder.failed && !database->failed)
        error_format(database->err, "%s: the run cannot be rebuilt (%.600s); replay it again", database->path,
                     err.message);
    database->failed |= loading->decoder.failed;
}

void stored_cluster_load_until(struct stored_cluster *stored, struct database *database, int64_t run_id,
                               struct permissions permissions, usec until)
{
    struct loading loading = {
        .stored = stored, .database = database, .run_id = run_id, .permissions = permissions, .until = until
    };
    load(&loading, false);
}

void stored_cluster_load_objects(struct stored_cluster *stored, struct database *database, int64_t run_id)
{
    load(&(struct loading){ .stored = stored, .database = database, .run_id = run_id }, true);
}

void stored_cluster_release(struct stored_cluster *stored)
{
    rebuilt_cluster_release(&stored->rebuilt);
    policy_destroy(stored->policy);
    run_destroy(stored->run);
    vec_release(stored->shapes);
    vec_release(stored->pvcs);
    vec_release(stored->changes);
    catalog_release(&stored->catalog);
}

static bool is_due(const struct stored_cluster_change *change, usec time)
{
    return change->time < time || (change->time == time && !change->decided);
}

static void prepare_binding(struct stored_cluster *stored, const struct stored_cluster_change *binding)
{
    const struct tiers *tiers = stored->policy->schedulers.at[0]->tiers;
    const struct pod *pod = &stored->rebuilt.cluster->pods.at[binding->change.id];
    usec ageing = setting_duration(&stored->settings, SET_AGEING);
    if (!pod->shape)
        return;
    framework_snapshot(rebuilt_cluster_profile(&stored->rebuilt, pod->shape).framework);
    if (tiers && ageing)
        cluster_rank(stored->rebuilt.cluster, binding->change.id,
                     tier_priority(tiers, pod->shape, pod->group, binding->waited / ageing), pod->group);
}

static void apply_next(struct stored_cluster *stored)
{
    const struct stored_cluster_change *next = &stored->changes.at[stored->applied++];
    if (next->decided && next->change.type == CHANGE_POD_BOUND)
        prepare_binding(stored, next);
    rebuilt_cluster_apply(&stored->rebuilt, &next->change);
}

void stored_cluster_seek(struct stored_cluster *stored, usec time)
{
    if (!stored->rebuilt.cluster ||
        (stored->applied && !is_due(&stored->changes.at[stored->applied - 1], time))) {
        rebuilt_cluster_release(&stored->rebuilt);
        rebuilt_cluster_init(&stored->rebuilt, stored->policy, &stored->catalog, stored->pvcs.at,
                             DECIDE_IN_DETAIL);
        rebuilt_cluster_report_to(&stored->rebuilt, stored->run);
        stored->applied = 0;
    }
    stored->run->now = time;
    while (stored->applied < stored->changes.len && is_due(&stored->changes.at[stored->applied], time))
        apply_next(stored);
}

void stored_cluster_seek_turn(struct stored_cluster *stored, uint32_t pod)
{
    for (size_t turn = stored->applied;
         turn < stored->changes.len && stored->changes.at[turn].time == stored->run->now; turn++) {
        const struct change *change = &stored->changes.at[turn].change;
        while (change->type == CHANGE_POD_BOUND && change->id == pod && stored->applied < turn)
            apply_next(stored);
    }
}

void stored_cluster_load_extender_answers(struct stored_cluster *stored, uint32_t pod)
{
    extender_answers *answers = run_state(stored->run, &extender_declaration);
    if (!policy_component(stored->policy, &extender_component) || (answers->len && answers->at[0].pod == pod))
        return;
    extender_answers_release(answers);
    sqlite3_stmt *query = database_query(
        stored->database,
        "SELECT time_s, extender, verb, answer FROM extender_answers WHERE run_id = ?1 AND pod_id = ?2",
        stored->run_id);
    sqlite3_bind_int64(query, 2, pod);
    while (database_step(stored->database, query)) {
        sym extender = catalog_intern(&stored->catalog, column_text(query, 1));
        sym verb = catalog_intern(&stored->catalog, column_text(query, 2));
        vec_push(*answers, (struct extender_answer){
                               pod, column_time(query, 0), catalog_text(&stored->catalog, extender),
                               catalog_text(&stored->catalog, verb), mem_string(column_text(query, 3)) });
    }
}
