#include "analysis/survive/outage.h"

#include <math.h>

#include "analysis/survive/baseline.h"
#include "analysis/survive/case_message.h"
#include "analysis/survive/domains.h"
#include "analysis/survive/loss_time.h"
#include "base/hash.h"
#include "base/processes.h"
#include "engine/actions.h"
#include "policy/common/recovery.h"
#include "policy/node_lifecycle/node_lifecycle.h"
#include "run/described_pods.h"
#include "run/volcano_policies.h"

/* The controller that divides the run into its cases.  The parent's own run ends there. */
struct trial {
    struct controller base;
    const struct survival_request *request;
    struct survival *survival;
    struct engine *engine;
    struct domains domains;

    bool has_every_case; /* in the parent */
    struct child_process child;
    struct outage_case *own; /* a child's case; NULL in the parent */
    struct outage outage;
    struct map silenced;         /* the case's nodes, without those that were unreachable already */
    struct outage_case baseline; /* the case in which no node is lost */
};

static void keep_highest_counts(struct notes *all, const struct notes *notes)
{
    EACH (note, *notes) {
        int64_t known = 0;
        EACH (other, *all)
            known = same(other->text, note->text) ? other->count : known;
        if (note->count > known)
            notes_add(all, note->id, note->count - known, note->example, note->text);
    }
}

static int take_case(void *context, size_t index, const struct text *output, struct error *err)
{
    struct trial *trial = context;
    struct survival *survival = trial->survival;
    struct notes notes = { 0 };
    int status = case_message_read(output, &survival->cases.at[index], &notes, err);
    keep_highest_counts(&survival->notes, &notes);
    notes_release(&notes);
    progress_report(&trial->request->options.progress, "losing nodes",
                    (double)(index + 1) / (double)survival->cases.len);
    return status;
}

static int take_baseline(void *context, size_t index, const struct text *output, struct error *err)
{
    struct notes notes = { 0 };
    (void)index;
    int status = case_message_read(output, &((struct trial *)context)->baseline, &notes, err);
    notes_release(&notes);
    return status;
}

/* Such pods really go back to their lost node, whereas a replay lets the scheduler place them. */
static void note_pinned_templates(struct run *run)
{
    struct map noted = { 0 };
    EACH (write, run->trace->writes) {
        if (!kind_is_workload(write->kind) || !write->node ||
            map_add(&noted, key_pair(write->namespace, write->name), 1) > 1)
            continue;
        notes_add(
            &run->notes, NOTE_UNMODELLED_FIELD, 1,
            run_format(run, "nodeName %s",
                       catalog_full_name(run->catalog, write->namespace, write->name).text),
            "workloads cannot leave the node that their template names, although they do in podsim; use a "
            "nodeSelector instead, or give --ignore nodeName");
    }
    map_release(&noted);
}

static int list_cases(struct trial *trial, struct error *err)
{
    struct survival *survival = trial->survival;
    const struct run *run = engine_run(trial->engine);
    if (run->pods.len == 0 && trial->request->at != NEVER)
        return error_set(err, "no pod exists yet at %s; give a later --at", duration_text(survival->at).text);
    int status = domains_find(trial->engine, trial->request->policy->pricing.pools, trial->request->each,
                              &trial->domains, err);
    survival->each = trial->domains.each;
    survival->nodes = engine_truth(trial->engine)->node_count;
    survival->unlabelled = trial->domains.unlabelled;
    survival->settings = run->settings;
    EACH (domain, trial->domains.all)
        vec_push(survival->cases,
                 (struct outage_case){ .lost = mem_string(catalog_text(run->catalog, domain->name)),
                                       .nodes = domain->nodes.len,
                                       .loses_control_plane = domain->holds_control_plane });
    return status;
}

static void begin_case(struct trial *trial)
{
    const struct cluster *cluster = engine_truth(trial->engine);
    const struct domain *domain = &trial->domains.all.at[trial->child.index];
    sym unreachable = symbols_find(&cluster->catalog->symbols, UNREACHABLE_TAINT);
    trial->own = &trial->survival->cases.at[trial->child.index];
    trial->outage.nodes.at = domain->nodes.at;
    trial->outage.nodes.len = domain->nodes.len;
    trial->outage.domain = domain->query;
    EACH (node, domain->nodes)
        map_set(&trial->silenced, *node, !node_has_taint(cluster->nodes[*node], unreachable));
    node_lifecycle_lose(trial->engine, &trial->outage);
}

static enum fork_result fork_cases(struct trial *trial, struct error *err)
{
    enum fork_result side = processes_fork(
        &(struct process_work){ trial->domains.all.len, trial->request->processes, trial, take_case },
        &trial->child, err);
    if (side == FORK_IN_CHILD)
        begin_case(trial);
    if (side != FORK_IN_PARENT || !baseline_is_needed(trial->survival))
        return side;
    side = processes_fork(&(struct process_work){ 1, 1, trial, take_baseline }, &trial->child, err);
    if (side == FORK_IN_CHILD)
        trial->own = &trial->baseline;
    return side;
}

static void lose_nodes(struct controller *self)
{
    struct trial *trial = (struct trial *)self;
    struct error err;
    self->wake_at = NEVER;
    engine_end_demand(trial->engine);
    note_pinned_templates(engine_run(trial->engine));
    enum fork_result side = list_cases(trial, &err) ? FORK_FAILED : fork_cases(trial, &err);
    if (side == FORK_IN_CHILD)
        return;
    trial->has_every_case = side == FORK_IN_PARENT;
    run_fail(engine_run(trial->engine), "%s", trial->has_every_case ? "" : err.message);
}

static bool has_work(struct controller *self)
{
    return self->wake_at != NEVER;
}

static struct hit_workload hit_workload_of(const struct recovery *recovery, usec at)
{
    struct hit_workload hit = { .kind = recovery->kind,
                                .namespace = recovery->namespace,
                                .name = recovery->name,
                                .desired = recovery->desired,
                                .ready_before = recovery->ready_before,
                                .lowest_ready = recovery->lowest_ready,
                                .ready_at_end = recovery->ready_at_end,
                                .was_on_nodes = recovery->was_on_nodes,
                                .was_preempted = recovery->was_preempted,
                                .awaits_node_deletion = recovery->awaits_node_deletion,
                                .recovery = recovery->recovered == NEVER ? NEVER : recovery->recovered - at };
    snprintf(hit.cause, sizeof hit.cause, "%s", recovery->cause ? recovery->cause : "");
    return hit;
}

static void count_added_nodes(const struct trial *trial, struct outage_figures *figures)
{
    const struct run *run = engine_run(trial->engine);
    struct pricing pricing = policy_pricing(trial->request->policy, run->trace);
    struct map counted = { 0 };
    EACH (launch, run->launches) {
        const struct object *node = cluster_object(engine_truth(trial->engine), KIND_NODE, launch->node);
        if (launch->time < trial->outage.time || !node || map_add(&counted, launch->node, 1) > 1)
            continue;
        struct node_price price = pricing_lookup(run->catalog, &pricing, node);
        figures->nodes_added++;
        figures->added_per_hour += price.found ? price.per_hour : NAN;
    }
    map_release(&counted);
}

/* A child ends here, because freeing the run would make it copy most of the memory that it shares. */
static void finish(struct controller *self)
{
    struct trial *trial = (struct trial *)self;
    struct run *run = engine_run(trial->engine);
    struct outage_case *own = trial->own;
    struct text message = { 0 };
    if (!own)
        return;
    recoveries list =
        recoveries_after(trial->engine, &(struct node_loss){ &trial->silenced, trial->outage.time, true });
    EACH (recovery, list)
        vec_push(own->workloads, hit_workload_of(recovery, trial->outage.time));
    count_added_nodes(trial, &own->figures);
    bool lacks_owners = run_note_described_pods(run);
    run_note_volcano_policies(run);
    ignore_omissions(&run->notes, trial->request->policy->ignored, (word_list){ 0 });
    own->figures.has_omissions = notes_have_omission(&run->notes);
    if (lacks_owners && own->figures.has_omissions) /* the pods only seem to have no controller */
        own->workloads.len = 0;

    case_message_write(own, &run->notes, run->failed ? &run->failure : NULL, &message);
    process_exit(&trial->child, &message);
}

static void destroy(struct controller *self)
{
    domains_release(&((struct trial *)self)->domains);
}

static void join(void *context, struct engine *engine)
{
    static const struct controller_ops ops = {
        .wake = lose_nodes, .has_work = has_work, .finish = finish, .destroy = destroy
    };
    struct trial *trial = context;
    trial->base = (struct controller){ &ops, trial->survival->at };
    trial->engine = engine;
    engine_add_controller(engine, &trial->base);
}

static void judge(struct outage_case *outage, bool input_has_omissions)
{
    EACH (workload, outage->workloads) {
        outage->unrecovered += workload->recovery == NEVER;
        outage->recovery =
            workload->recovery == NEVER ? outage->recovery : MAX(outage->recovery, workload->recovery);
    }
    outage->answer =
        answer_of(outage->unrecovered == 0, input_has_omissions || outage->figures.has_omissions ||
                                                (outage->loses_control_plane && outage->workloads.len));
}

struct harm {
    int64_t pods_for_good, workloads_down;
};

static struct harm harm_of(const struct outage_case *outage)
{
    struct harm harm = { 0 };
    EACH (workload, outage->workloads) {
        harm.pods_for_good +=
            workload->recovery == NEVER ? workload->ready_before - workload->ready_at_end : 0;
        harm.workloads_down += workload->ready_before > 0 && workload->lowest_ready == 0;
    }
    return harm;
}

static int worst_first(const void *left, const void *right)
{
    const struct outage_case *a = left;
    const struct outage_case *b = right;
    int order = COMPARE(b->unrecovered, a->unrecovered);
    order = order ? order : COMPARE(b->answer != ANSWER_YES, a->answer != ANSWER_YES);
    order = order ? order : COMPARE(harm_of(b).pods_for_good, harm_of(a).pods_for_good);
    order = order ? order : COMPARE(harm_of(b).workloads_down, harm_of(a).workloads_down);
    order = order ? order : COMPARE(b->recovery, a->recovery);
    return order ? order : strverscmp(a->lost, b->lost);
}

int survival_find(const struct survival_request *request, struct survival *out, struct error *err)
{
    *out = (struct survival){ .at = request->at };
    if (request->policy->recorded)
        return error_set(
            err, "-p recorded shows history as it happened, so it can lose no nodes; choose a simulated "
                 "policy, such as -p default");
    if (out->at == NEVER && (out->at = usual_loss_time(request, err)) == NEVER)
        return -1;
    struct trial trial = {
        .request = request, .survival = out, .outage.time = out->at, .baseline.lost = (char[]){ "no node" }
    };
    struct replay_options options = request->options;
    options.extension = (struct run_extension){ join, &trial };
    options.progress = (struct progress){ 0 };
    options.has_spare_processor = false;
    run_destroy(policy_run(request->policy, request->trace, &options, err));
    baseline_excuse(&trial.baseline, &request->trace->catalog, out);
    vec_release(trial.baseline.workloads);
    if (!trial.has_every_case)
        return -1;
    struct notes common = { 0 };
    notes_merge(&common, &request->trace->reading_notes);
    notes_merge(&common, &request->trace->history_notes);
    notes_merge(&common, &request->trace->demand_notes);
    notes_merge(&common, &request->policy->notes);
    EACH (outage, out->cases)
        judge(outage, notes_have_omission(&common));
    vec_sort(out->cases, worst_first);
    notes_merge(&out->notes, &common);
    notes_release(&common);
    return 0;
}

enum answer survival_answer(const struct survival *survival)
{
    enum answer answer = ANSWER_YES;
    EACH (outage, survival->cases)
        answer = answer_to_both(answer, outage->answer);
    return answer;
}

void survival_release(struct survival *survival)
{
    EACH (outage, survival->cases) {
        free(outage->lost);
        vec_release(outage->workloads);
    }
    vec_release(survival->cases);
    notes_release(&survival->notes);
}
