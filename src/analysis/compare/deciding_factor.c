#include "analysis/compare/deciding_factor.h"

#include "analysis/explain/node_diagnosis.h"
#include "policy/backfill/backfill.h"
#include "results/db/rows.h"

/* If the two runs have different reasons for their nodes, the later one in this list is what parted them. */
enum factor {
    FACTOR_TIE,
    FACTOR_SCORE,
    FACTOR_SAMPLING,
    FACTOR_RESERVATION,
    FACTOR_UNKNOWN,
    FACTOR_NOMINATION,
    FACTOR_FILTER,
    FACTOR_NODES,
    FACTOR_ORDER,
    FACTOR_TIMING,
    FACTOR_WAIT,
    FACTOR_GANG,
    FACTOR_ADMISSION,
    FACTOR_EVICTION,
    FACTORS
};

static const struct {
    const char *name, *lead;
} factors[FACTORS] = {
    [FACTOR_TIE] = { "tie", "It was a tie" },
    [FACTOR_SCORE] = { "score", "Scores decided" },
    [FACTOR_SAMPLING] = { "sampling", "They sampled different nodes" },
    [FACTOR_RESERVATION] = { "reservation", "A reservation decided" },
    [FACTOR_UNKNOWN] = { "unknown", "podsim cannot tell why" },
    [FACTOR_NOMINATION] = { "nomination", "A nomination decided" },
    [FACTOR_FILTER] = { "filter", "A filter decided" },
    [FACTOR_NODES] = { "nodes", "They have different nodes" },
    [FACTOR_ORDER] = { "order", "They take the pods in another order" },
    [FACTOR_TIMING] = { "timing", "Only the timing differs" },
    [FACTOR_WAIT] = { "wait", "Only one of them binds a pod" },
    [FACTOR_GANG] = { "gang", "Gang scheduling decided" },
    [FACTOR_ADMISSION] = { "admission", "Admission decided" },
    [FACTOR_EVICTION] = { "eviction", "An eviction parts them" },
};

/* One of the two runs, at its decision. */
struct side {
    const char *name;
    int64_t run_id;
    const struct stored_decision *decision;
    bool recorded;
    usec decided; /* when the node was chosen, which is before the binding */
    uint32_t scan_start;
    struct error failure;
    struct database database; /* the comparison's connection, but a failure stays here */
    struct stored_cluster cluster;
    bool has_diagnosis;
    struct node_diagnosis diagnosis;
};

static bool binds(const struct side *side)
{
    return side->decision->time != NEVER && !side->decision->evicts;
}

static sqlite3_stmt *query_own_pod(struct side *side, const char *sql)
{
    sqlite3_stmt *query = database_query(&side->database, sql, side->run_id);
    sqlite3_bind_int64(query, 2, side->decision->pod_id);
    return query;
}

static void open_side(struct side *side, const struct run_pair *pair, size_t index,
                      const struct stored_decision *decision)
{
    *side = (struct side){ .name = pair->names[index],
                           .run_id = pair->run_ids[index],
                           .decision = decision,
                           .decided = decision->time,
                           .database = *pair->database };
    side->database.err = &side->failure;
    side->recorded =
        database_number(&side->database, "SELECT recorded FROM runs WHERE run_id = ?1", side->run_id);
    if (!binds(side))
        return;
    sqlite3_stmt *query = query_own_pod(side, "SELECT coalesce(decided_s, scheduled_s), scan_start FROM pods "
                                              "WHERE run_id = ?1 AND pod_id = ?2 LIMIT 1");
    while (database_step(&side->database, query)) {
        side->decided = column_time(query, 0);
        side->scan_start = (uint32_t)sqlite3_column_int64(query, 1);
    }
}

static bool diagnose(struct side *side, uint32_t pod, usec time, struct node_diagnosis *out)
{
    struct node_diagnosis_request request = { .pod = pod,
                                              .time = time,
                                              .scan_start = side->scan_start,
                                              .winner = side->decision->node,
                                              .runner_up = "",
                                              .detail = "" };
    return !side->database.failed && diagnose_nodes(&side->cluster, &request, out);
}

static const struct node_finding *finding_of(const struct side *side, const char *node)
{
    EACH (finding, side->diagnosis.nodes)
        if (same(finding->node, node))
            return finding;
    return NULL;
}

static void describe_margin(const struct side *side, const struct node_finding *higher,
                            const struct node_finding *lower, struct text *out)
{
    size_t most = 0;
    for (size_t plugin = 1; plugin < side->diagnosis.scorers.len; plugin++)
        if (higher->scores[plugin] - lower->scores[plugin] > higher->scores[most] - lower->scores[most])
            most = plugin;
    text_format(out, "%s leads by %.6g", higher->node, higher->total - lower->total);
    if (side->diagnosis.scorers.len)
        text_format(out, ", helped most by %s", side->diagnosis.scorers.at[most]);
}

static enum factor judge_scores(const struct side *side, const struct node_finding *own,
                                const struct node_finding *rival, struct text *out)
{
    if (own->total == rival->total) {
        if (side->recorded)
            text_format(out, "the nodes tie by podsim's scores");
        else
            text_format(out, "the nodes tie and the %s chose",
                        side->diagnosis.ties_by_name ? "name" : "seed");
        return FACTOR_TIE;
    }
    if (own->total > rival->total) {
        describe_margin(side, own, rival, out);
        return FACTOR_SCORE;
    }
    describe_margin(side, rival, own, out);
    if (policy_component(side->cluster.policy, &backfill_component)) {
        text_format(out, ", but is kept for an earlier job");
        return FACTOR_RESERVATION;
    }
    text_format(
        out, side->recorded
                 ? " (by podsim's scores), so the real scheduler had another configuration, sample or cache"
                 : " in the true cluster, so the scheduler saw another state");
    return FACTOR_UNKNOWN;
}

/* Why this run did not take the node that the other one chose. */
static enum factor judge_nodes(const struct side *side, const char *other_node, struct text *out)
{
    const struct node_finding *own = finding_of(side, side->decision->node);
    const struct node_finding *rival = finding_of(side, other_node);
    if (!side->has_diagnosis || !own || !*other_node) {
        text_format(out, "the nodes cannot be checked%s",
                    side->database.failed ? ", as `podsim explain` will show" : "");
        return FACTOR_UNKNOWN;
    }
    if (!rival) {
        text_format(out, "%s is not in the cluster", other_node);
        return FACTOR_NODES;
    }
    if (rival->plugin) {
        text_format(out, "%s refuses %s (%s)", rival->plugin, other_node, text_string(&rival->reasons));
        return FACTOR_FILTER;
    }
    if (side->diagnosis.nominated && own == side->diagnosis.nodes.at) {
        text_format(out, "the pod is nominated to %s", own->node);
        return FACTOR_NOMINATION;
    }
    if (!own->scored) {
        text_format(out, "podsim finds that %s %s", own->node,
                    own->plugin ? "fails a filter" : "was not sampled");
        return FACTOR_UNKNOWN;
    }
    if (!rival->scored) {
        text_format(out, "%s is not in the sample", other_node);
        return FACTOR_SAMPLING;
    }
    return judge_scores(side, own, rival, out);
}

/* The number of pods on a node when the run decided; -1 if unknown. */
static int64_t pods_on(const struct side *side, const char *name)
{
    const struct catalog *catalog = &side->cluster.catalog;
    uint32_t node = catalog_find(catalog, KIND_NODE, 0, symbols_find(&catalog->symbols, name));
    return node != NONE && finding_of(side, name)
               ? (int64_t)side->cluster.rebuilt.cluster->pods_on_node[node].len
               : -1;
}

/* Runs that decide at different instants may see different clusters, so the same plugin may disagree with
 * itself. */
static void describe_other_load(const struct side sides[2], struct text *out)
{
    for (size_t chooser = 0; chooser < 2; chooser++) {
        const char *node = sides[chooser].decision->node;
        int64_t pods[2] = { pods_on(&sides[0], node), pods_on(&sides[1], node) };
        if (pods[0] >= 0 && pods[1] >= 0 && pods[0] != pods[1])
            text_format(out, "; by then the pods on %s differ: %lld against %lld", node, (long long)pods[0],
                        (long long)pods[1]);
    }
}

static enum factor judge_same_pod(const struct side sides[2], struct text *out)
{
    struct text reasons[2] = { { 0 }, { 0 } };
    enum factor first = judge_nodes(&sides[0], sides[1].decision->node, &reasons[0]);
    enum factor second = judge_nodes(&sides[1], sides[0].decision->node, &reasons[1]);
    if (same(text_string(&reasons[0]), text_string(&reasons[1])))
        text_format(out, "under both, %s", text_string(&reasons[0]));
    else
        text_format(out, "under %s %s; under %s %s", sides[0].name, text_string(&reasons[0]), sides[1].name,
                    text_string(&reasons[1]));
    describe_other_load(sides, out);
    text_release(&reasons[0]);
    text_release(&reasons[1]);
    return MAX(first, second);
}

/* The pod that one run binds, as it fares in the other run. */
struct counterpart {
    uint32_t id; /* NONE if that run never has it */
    usec created, pending;
    bool is_bound;
    char cause[64], detail[256]; /* of most of its wait, or else of its job's hold */
    bool is_held;
};

static void read_hold(struct side *late, const struct side *early, struct counterpart *pod)
{
    sqlite3_stmt *query = database_query(
        &late->database,
        "WITH p AS (SELECT namespace, name, owner FROM pods WHERE run_id = ?3 AND pod_id = ?2 LIMIT 1) "
        "SELECT cause, detail FROM p JOIN job_periods j USING (namespace) WHERE run_id = ?1 AND held AND "
        "(j.name IN (p.name, owner) OR j.name IN (SELECT gang FROM jobs WHERE run_id = ?1 AND name = owner)) "
        "AND from_s <= ?4 AND (to_s >= ?4 OR at_end) ORDER BY seconds DESC LIMIT 1",
        late->run_id);
    sqlite3_bind_int64(query, 2, early->decision->pod_id);
    sqlite3_bind_int64(query, 3, early->run_id);
    sqlite3_bind_double(query, 4, seconds(early->decided));
    for (; database_step(&late->database, query); pod->is_held = true) {
        sqlite3_snprintf(sizeof pod->cause, pod->cause, "%s", column_text(query, 0));
        sqlite3_snprintf(sizeof pod->detail, pod->detail, "%s", column_text(query, 1));
    }
}

/* A name can be used again, so take the first pod that is still to be bound. */
static struct counterpart counterpart_in(struct side *late, const struct side *early)
{
    struct counterpart pod = { .id = NONE, .created = NEVER };
    sqlite3_stmt *query = database_query(
        &late->database,
        "WITH p AS (SELECT * FROM pods WHERE run_id = ?1 AND namespace || '/' || name = ?2 AND "
        "coalesce(scheduled_s, ended_s, ?3) >= ?3 LIMIT 1) SELECT pod_id, created_s, pending_s, scheduled_s "
        "NOT NULL, "
        "cause, detail FROM p LEFT JOIN (SELECT * FROM causes WHERE run_id = ?1 AND pod_id = (SELECT pod_id "
        "FROM p)) "
        "USING (pod_id) ORDER BY seconds DESC LIMIT 1",
        late->run_id);
    bool is_same = binds(late) && same(late->decision->identity, early->decision->identity);
    sqlite3_bind_text(query, 2, (is_same ? late : early)->decision->pod, -1, SQLITE_STATIC);
    sqlite3_bind_double(query, 3, seconds(MIN(early->decision->time, late->decision->time) - 1));
    while (database_step(&late->database, query)) {
        pod = (struct counterpart){ .id = column_index(query, 0),
                                    .created = column_time(query, 1),
                                    .pending = column_time(query, 2),
                                    .is_bound = sqlite3_column_int(query, 3) };
        sqlite3_snprintf(sizeof pod.cause, pod.cause, "%s", column_text(query, 4));
        sqlite3_snprintf(sizeof pod.detail, pod.detail, "%s", column_text(query, 5));
    }
    read_hold(late, early, &pod);
    return pod;
}

/* The two runs may free the same room up to a second apart, so `late` is checked that much later.  It is
 * never checked after its own decision, which might have taken the room. */
static bool describe_refusal(struct side *late, const struct side *early, const struct counterpart *pod,
                             enum factor *factor, struct text *out)
{
    struct node_diagnosis diagnosis = { 0 };
    usec time = MIN(early->decided + SECOND, late->decided);
    bool refused =
        pod->created <= time && diagnose(late, pod->id, time, &diagnosis) && diagnosis.passing == 0;
    const struct node_finding *wanted = NULL;
    EACH (finding, diagnosis.nodes)
        wanted = same(finding->node, early->decision->node) ? finding : wanted;
    if (refused && wanted)
        text_format(out, "finds no node, and %s refuses %s (%s)", wanted->plugin, wanted->node,
                    text_string(&wanted->reasons));
    else if (refused)
        text_format(out, "finds no node, and %s is not in the cluster",
                    *early->decision->node ? early->decision->node : "the other's");
    if (refused)
        *factor = wanted ? FACTOR_FILTER : FACTOR_NODES;
    node_diagnosis_release(&diagnosis);
    return refused;
}

/* Why `late` does not bind, at that time, the pod that `early` binds. */
static enum factor judge_delay(struct side *late, const struct side *early, struct text *out)
{
    struct counterpart pod = counterpart_in(late, early);
    bool is_same = binds(late) && same(late->decision->identity, early->decision->identity);
    enum factor factor = is_same ? FACTOR_TIMING : binds(late) ? FACTOR_ORDER : FACTOR_WAIT;
    text_format(out, "under %s %s ", late->name, is_same ? "the pod" : early->decision->pod);
    if (pod.is_held) {
        text_format(out, "is held");
        factor = same(pod.cause, "next session") ? factor : FACTOR_ADMISSION;
    } else if (describe_refusal(late, early, &pod, &factor, out)) {
        return factor;
    } else if (pod.id == NONE) {
        text_format(out, "does not exist");
    } else if (pod.created > early->decided && pod.created - early->decided > pod.pending) {
        text_format(out, "is created only at %.3f s", seconds(pod.created));
        return factor;
    } else {
        text_format(out, pod.is_bound ? "waits %s" : "waits %s and is never bound",
                    duration_text(pod.pending).text);
    }
    if (*pod.cause)
        text_format(out, " (%s%s%s)", pod.cause, *pod.detail ? ": " : "", pod.detail);
    if (same(pod.cause, "gang incomplete"))
        return FACTOR_GANG;
    return same(pod.cause, "queue quota") ? FACTOR_ADMISSION : factor;
}

static enum factor judge_eviction(struct side *side, struct text *out)
{
    sqlite3_stmt *query = query_own_pod(
        side,
        "SELECT cause || coalesce(' for ' || (SELECT namespace || '/' || name FROM pods WHERE run_id = ?1 "
        "AND pod_id = by_pod_id), '') FROM evictions WHERE run_id = ?1 AND pod_id IS nullif(?2, 4294967295) "
        "LIMIT 1");
    text_format(out, "under %s its cause is ", side->name);
    while (database_step(&side->database, query))
        text_format(out, "%s", column_text(query, 0));
    return FACTOR_EVICTION;
}

static enum factor judge(struct side sides[2], struct text *out)
{
    struct side *early = &sides[sides[1].decision->time < sides[0].decision->time];
    struct side *late = &sides[early == sides];
    bool together = late->decision->time - MAX(0, early->decision->time) < SECOND;
    if (early->decision->evicts || (late->decision->evicts && together))
        return judge_eviction(early->decision->evicts ? early : late, out);
    if (binds(late) && same(early->decision->identity, late->decision->identity) &&
        !same(early->decision->node, late->decision->node))
        return judge_same_pod(sides, out);
    enum factor factor = judge_delay(late, early, out);
    if (factor != FACTOR_ORDER || !together)
        return factor;
    /* The earlier run may have passed over the other's pod only because it could not bind it. */
    struct text reverse = { 0 };
    enum factor other = judge_delay(early, late, &reverse);
    if (other != FACTOR_ORDER) {
        text_reset(out);
        text_format(out, "%s", text_string(&reverse));
    }
    text_release(&reverse);
    return other;
}

static void store_node_scores(struct rows rows, const struct side *side, const struct cell place[2],
                              const char *node)
{
    const struct node_finding *finding = finding_of(side, node);
    struct cell chosen = integer_cell(same(node, side->decision->node));
    bool scored = finding && finding->scored;
    struct text status = { 0 };
    if (finding && finding->plugin)
        text_format(&status, "refused by %s", finding->plugin);
    else
        text_format(&status, "%s", scored ? "scored" : finding ? "not sampled" : "not in the cluster");
    struct cell total = scored ? real_cell(finding->total) : text_cell(NULL);
    size_t plugins = scored ? side->diagnosis.scorers.len : 0;
    for (size_t plugin = 0; plugin < MAX(plugins, 1); plugin++)
        rows_add(&rows, place[0], place[1], text_cell(node), chosen, text_cell(status.at), total,
                 text_cell(plugins ? side->diagnosis.scorers.at[plugin] : NULL),
                 plugins ? real_cell(finding->scores[plugin]) : text_cell(NULL));
    rows_close(&rows);
    text_release(&status);
}

static void store_side(const struct run_pair *pair, const struct side sides[2], size_t index,
                       enum factor factor, const char *reason)
{
    const struct side *side = &sides[index];
    const struct stored_decision *decision = side->decision;
    const struct cell place[2] = { integer_cell(pair->position), integer_cell((int64_t)index) };
    bool decides = decision->time != NEVER;
    struct rows rows = rows_open(pair->database, "first_decisions", pair->comparison_id);
    rows_add(&rows, place[0], place[1], text_cell(side->name), integer_cell(side->run_id),
             text_cell(binds(side) ? "bind"
                       : decides   ? "evict"
                                   : NULL),
             text_cell(decides ? decision->pod : NULL), text_cell(*decision->node ? decision->node : NULL),
             time_cell(decision->time), text_cell(factors[factor].name), text_cell(reason));
    rows_close(&rows);
    for (size_t chooser = 0; chooser < 2 && side->has_diagnosis; chooser++) {
        const char *node = sides[chooser].decision->node;
        bool is_repeated = chooser && binds(&sides[0]) && same(node, sides[0].decision->node);
        if (!binds(&sides[chooser]) || !*node || is_repeated)
            continue;
        store_node_scores(rows_open(pair->database, "first_decision_scores", pair->comparison_id), side,
                          place, node);
    }
}

void store_deciding_factor(const struct run_pair *pair, const struct stored_decision decisions[2],
                           struct text *out)
{
    struct side *sides = NEW(struct side, 2);
    struct text reason = { 0 };
    open_side(&sides[0], pair, 0, &decisions[0]);
    open_side(&sides[1], pair, 1, &decisions[1]);
    for (struct side *side = sides; side < sides + 2; side++) {
        usec until = binds(side) ? side->decision->time : MIN(decisions[0].time, decisions[1].time) + SECOND;
        stored_cluster_load_until(&side->cluster, &side->database, side->run_id, pair->permissions, until);
        if (side->recorded) /* a log does not show which nodes the real scheduler sampled */
            settings_put(&side->cluster.settings, SET_PERCENTAGE_OF_NODES, 100, FROM_POLICY);
        side->has_diagnosis =
            binds(side) && diagnose(side, side->decision->pod_id, side->decided, &side->diagnosis);
    }
    enum factor factor = judge(sides, &reason);
    text_format(out, "%s.", factors[factor].lead);
    for (size_t index = 0; index < 2; index++)
        store_side(pair, sides, index, factor, text_string(&reason));
    for (struct side *side = sides; side < sides + 2; side++) {
        node_diagnosis_release(&side->diagnosis);
        stored_cluster_release(&side->cluster);
    }
    text_release(&reason);
    free(sides);
}
