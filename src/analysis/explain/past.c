#include "analysis/explain/past.h"

#include "base/hash.h"
#include "model/typical_pods.h"

struct loading {
    struct past *past;
    struct database *database;
    int64_t run_id;
    struct grants grants;
    struct decoder decoder;
};

static sqlite3_stmt *ask(const struct loading *loading, const char *sql)
{
    return database_query(loading->database, sql, loading->run_id);
}

static sym symbol_in(const struct loading *loading, sqlite3_stmt *query, int column)
{
    return catalog_intern(&loading->past->catalog, column_text(query, column));
}

static uint32_t node_in(const struct loading *loading, sqlite3_stmt *query, int column)
{
    sym name = symbol_in(loading, query, column);
    return name ? catalog_id(&loading->past->catalog, KIND_NODE, 0, name) : NONE;
}

static const struct shape *shape_in(const struct loading *loading, sqlite3_stmt *query, int column)
{
    uint32_t id = column_index(query, column);
    return id < loading->past->shapes.len ? loading->past->shapes.at[id] : NULL;
}

static void add(struct past *past, usec time, bool decided, struct change change)
{
    if (time != NEVER)
        vec_push(past->changes,
                 (struct past_change){ time, (uint32_t)past->changes.len, decided, change, 0, 0 });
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
        vec_push(loading->past->shapes, decode_shape(&loading->decoder, &parts));
    }
    query = ask(loading, "SELECT shape_id, pods FROM typical_pods WHERE run_id = ?1");
    while (database_step(loading->database, query))
        if (shape_in(loading, query, 0))
            typical_pods_add(&loading->past->catalog, shape_in(loading, query, 0),
                             sqlite3_column_int(query, 1));
}

static void load_claims(struct loading *loading)
{
    struct past *past = loading->past;
    sqlite3_stmt *query =
        ask(loading, "SELECT namespace, name, volume, zone, unbound FROM claims WHERE run_id = ?1");
    while (database_step(loading->database, query)) {
        uint32_t id = catalog_id(&past->catalog, KIND_CLAIM, symbol_in(loading, query, 0),
                                 symbol_in(loading, query, 1));
        sym body = symbol_in(loading, query, 2);
        const struct volume_spec *volume = body ? decode_body(&loading->decoder, KIND_VOLUME, body) : NULL;
        vec_extend(past->claims, (size_t)id + 1);
        past->claims.at[id] = (struct claim_reach){ .nodes = volume ? &volume->reach : NULL,
                                                    .zone = symbol_in(loading, query, 3),
                                                    .unbound = sqlite3_column_int(query, 4) };
    }
}

/* A cordon that the run made or lifted shows in a node's value, and not in its body. */
static const struct object *object_in(struct loading *loading, sqlite3_stmt *query, enum kind kind,
                                      struct object_name name)
{
    struct catalog *catalog = &loading->past->catalog;
    const struct object *object = decode_object(&loading->decoder, kind, name, symbol_in(loading, query, 5),
                                                symbol_in(loading, query, 6));
    uint32_t cordoned = column_index(query, 8);
    if (kind != KIND_NODE || cordoned == NONE || cordoned == object->node->unschedulable)
        return object;
    return node_with_cordon(&catalog->arena, object, catalog->cordon_key, cordoned);
}

static void load_changes(struct loading *loading)
{
    enum { PUT, DROP, ALLOWANCE, ZONE, UPDATE, NOMINATE, RESERVE, RELEASE };
    struct past *past = loading->past;
    sqlite3_stmt *query = ask(loading, "SELECT time_s, change, kind, namespace, name, labels, body, pod_id, "
                                       "value FROM changes WHERE run_id = ?1");
    while (database_step(loading->database, query)) {
        int what =
            word_index("put drop allowance zone update nominate reserve release", column_text(query, 1));
        usec time = column_time(query, 0);
        enum kind kind = kind_named(column_text(query, 2));
        sym namespace = symbol_in(loading, query, 3);
        sym name = symbol_in(loading, query, 4);
        sym body = symbol_in(loading, query, 6);
        if ((what == PUT || what == DROP) && kind >= KIND_NODE && kind <= KIND_BUDGET)
            add(past, time, false,
                (struct change){
                    .type = what == PUT ? CHANGE_PUT : CHANGE_DROP,
                    .object = object_in(loading, query, kind, (struct object_name){ namespace, name }) });
        else if (what == ALLOWANCE)
            add(past, time, false,
                (struct change){ .type = CHANGE_ALLOWANCE,
                                 .id = catalog_id(&past->catalog, KIND_BUDGET, namespace, name),
                                 .value = sqlite3_column_int(query, 8) });
        else if (what == ZONE)
            add(past, time, false,
                (struct change){ .type = CHANGE_CLAIM_ZONE,
                                 .id = catalog_id(&past->catalog, KIND_CLAIM, namespace, name),
                                 .value = body });
        else if (what == UPDATE && shape_in(loading, query, 8))
            add(past, time, false,
                (struct change){ .type = CHANGE_POD_UPDATED,
                                 .id = column_index(query, 7),
                                 .shape = shape_in(loading, query, 8) });
        else if (what >= RESERVE && shape_in(loading, query, 8))
            add(past, time, false,
                (struct change){ .type = CHANGE_RESERVED,
                                 .node = node_in(loading, query, 4),
                                 .shape = shape_in(loading, query, 8),
                                 .value = what == RESERVE ? 1 : -1 });
        else if (what == NOMINATE)
            add(past, time, true,
                (struct change){ .type = CHANGE_POD_NOMINATED,
                                 .id = column_index(query, 7),
                                 .node = node_in(loading, query, 4) });
    }
}

static void load_pods(struct loading *loading)
{
    struct past *past = loading->past;
    sqlite3_stmt *query =
        ask(loading,
            "SELECT p.pod_id, shape_id, only_node, p.node, min(created_s, coalesce(decided_s, created_s)), "
            "decided_s, scheduled_s, started_s, stopping_s, coalesce(freed_s, ended_s), p.pod_id IN (SELECT "
            "pod_id FROM evictions WHERE run_id = ?1 AND cause = 'preemption'), p.namespace, p.name, "
            "created_s, gpu FROM pods p WHERE run_id = ?1");
    for (uint32_t id = 0; database_step(loading->database, query); id++) {
        const struct shape *shape = shape_in(loading, query, 1);
        uint32_t node = node_in(loading, query, 3);
        usec created = column_time(query, 4);
        usec decided = column_time(query, 5);
        usec started = column_time(query, 7);
        vec_push(past->run->pods, (struct run_pod){ .shape = shape,
                                                    .namespace = symbol_in(loading, query, 11),
                                                    .name = symbol_in(loading, query, 12),
                                                    .created = column_time(query, 13) });
        if (!shape || column_index(query, 0) != id)
            continue;
        add(past, created, false,
            (struct change){ .type = CHANGE_POD_CREATED,
                             .id = id,
                             .node = node_in(loading, query, 2),
                             .shape = shape,
                             .identity = hash_mix(id, 0) });
        if (node != NONE) {
            add(past, decided != NEVER ? decided : column_time(query, 6), decided != NEVER,
                (struct change){
                    .type = CHANGE_POD_BOUND,
                    .id = id,
                    .node = node,
                    .gpu = (uint8_t)MIN(MOST_SHARED_GPUS, (unsigned)sqlite3_column_int(query, 14)) });
            vec_last(past->changes).waited = vec_last(past->changes).time - created;
            vec_last(past->changes).bound = decided != NEVER ? column_time(query, 6) : 0;
        }
        if (started != NEVER)
            add(past, started, false,
                (struct change){ .type = CHANGE_POD_STARTED,
                                 .id = id,
                                 .value = round_down(past->origin + started, SECOND) });
        add(past, column_time(query, 8), false,
            (struct change){ .type = CHANGE_POD_STOPPING, .id = id, .value = sqlite3_column_int(query, 10) });
        add(past, column_time(query, 9), false, (struct change){ .type = CHANGE_POD_GONE, .id = id });
    }
}

static void load_policy(struct loading *loading)
{
    struct past *past = loading->past;
    sqlite3_stmt *query = ask(loading, "SELECT resolved_policy FROM runs WHERE run_id = ?1");
    while (database_step(loading->database, query))
        past->policy =
            policy_load_stored(column_text(query, 0), loading->grants, &past->catalog, loading->decoder.err);
    loading->decoder.failed |= !past->policy;
    for (query = ask(loading, "SELECT key, value FROM settings WHERE run_id = ?1");
         database_step(loading->database, query);)
        loading->decoder.failed = loading->decoder.failed ||
                                  settings_parse(&past->settings, column_text(query, 0),
                                                 column_text(query, 1), FROM_POLICY, loading->decoder.err);
}

static int in_order(const void *left, const void *right)
{
    const struct past_change *a = left;
    const struct past_change *b = right;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    if (a->decided != b->decided)
        return COMPARE(a->decided, b->decided);
    return a->bound != b->bound ? COMPARE(a->bound, b->bound) : COMPARE(a->order, b->order);
}

void past_load(struct past *past, struct database *database, int64_t run_id, struct grants grants)
{
    struct error err;
    struct loading loading = { .past = past, .database = database, .run_id = run_id, .grants = grants };
    *past = (struct past){ .settings = settings_default(),
                           .database = database,
                           .run_id = run_id,
                           .run = NEW(struct run, 1),
                           .origin = database_number(database, "SELECT origin_us FROM runs WHERE run_id = ?1",
                                                     run_id) };
    catalog_init(&past->catalog);
    decoder_init(&loading.decoder, &past->catalog, &err);
    load_shapes(&loading);
    load_claims(&loading);
    load_changes(&loading);
    load_pods(&loading);
    load_policy(&loading);
    vec_extend(past->claims, catalog_count(&past->catalog, KIND_CLAIM));
    vec_sort(past->changes, in_order);
    decoder_release(&loading.decoder);
    if (loading.decoder.failed && !database->failed)
        error_format(database->err, "%s: the run cannot be rebuilt (%.600s); replay it again", database->path,
                     err.message);
    database->failed |= loading.decoder.failed;
}

void past_release(struct past *past)
{
    panel_release(&past->panel);
    policy_destroy(past->policy);
    run_destroy(past->run);
    vec_release(past->shapes);
    vec_release(past->claims);
    vec_release(past->changes);
    catalog_release(&past->catalog);
}

static bool is_due(const struct past_change *change, usec time)
{
    return change->time < time || (change->time == time && !change->decided);
}

static void prepare_binding(struct past *past, const struct past_change *binding)
{
    const struct tiers *tiers = past->policy->schedulers.at[0]->tiers;
    const struct pod *pod = &past->panel.cluster->pods.at[binding->change.id];
    usec ageing = setting_duration(&past->settings, SET_AGEING);
    if (!pod->shape)
        return;
    decider_snapshot(panel_seat(&past->panel, pod->shape).decider);
    if (tiers && ageing)
        cluster_rank(past->panel.cluster, binding->change.id,
                     tier_priority(tiers, pod->shape, pod->group, binding->waited / ageing), pod->group);
}

static void apply_next(struct past *past)
{
    const struct past_change *next = &past->changes.at[past->applied++];
    if (next->decided && next->change.type == CHANGE_POD_BOUND)
        prepare_binding(past, next);
    panel_apply(&past->panel, &next->change);
}

void past_seek(struct past *past, usec time)
{
    if (!past->panel.cluster || (past->applied && !is_due(&past->changes.at[past->applied - 1], time))) {
        panel_release(&past->panel);
        panel_init(&past->panel, past->policy, &past->catalog, past->claims.at, DECIDE_IN_DETAIL);
        panel_report_to(&past->panel, past->run);
        past->applied = 0;
    }
    past->run->now = time;
    while (past->applied < past->changes.len && is_due(&past->changes.at[past->applied], time))
        apply_next(past);
}

void past_seek_turn(struct past *past, uint32_t pod)
{
    for (size_t turn = past->applied;
         turn < past->changes.len && past->changes.at[turn].time == past->run->now; turn++) {
        const struct change *change = &past->changes.at[turn].change;
        while (change->type == CHANGE_POD_BOUND && change->id == pod && past->applied < turn)
            apply_next(past);
    }
}

void past_recall(struct past *past, uint32_t pod)
{
    struct run *run = past->run;
    if (past->policy->extenders.len == 0 || (run->answers.len && run->answers.at[0].pod == pod))
        return;
    while (run->answers.len)
        free(run->answers.at[--run->answers.len].json);
    sqlite3_stmt *query = database_query(
        past->database,
        "SELECT time_s, extender, verb, answer FROM extender_answers WHERE run_id = ?1 AND pod_id = ?2",
        past->run_id);
    sqlite3_bind_int64(query, 2, pod);
    while (database_step(past->database, query)) {
        sym extender = catalog_intern(&past->catalog, column_text(query, 1));
        sym verb = catalog_intern(&past->catalog, column_text(query, 2));
        vec_push(run->answers, (struct run_answer){
                                   pod, column_time(query, 0), catalog_text(&past->catalog, extender),
                                   catalog_text(&past->catalog, verb), mem_string(column_text(query, 3)) });
    }
}
