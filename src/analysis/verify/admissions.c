/* admissions.c - check a recorded Kueue's admissions, flavors, topology assignments and preemptions */
#include "analysis/verify/admissions.h"

#include "analysis/verify/kueue_workloads.h"
#include "base/bits.h"
#include "policy/kueue/kueue.h"
#include "policy/recorded/timeline.h"

enum { MOST_UNMATCHED = 20, MOST_LAGGED_CHANGES = 32 };

#define ALL_OF_ADMISSION (BIT(CHECK_ADMISSION) | BIT(CHECK_FLAVORS) | BIT(CHECK_TOPOLOGY))

struct admission_walk {
    const struct trace *trace;
    struct kueue kueue;
    workload_changes changes;
    const struct workload_status **statuses; /* by job */
    const struct write **writes;             /* by job, for its name */
    struct cycle_entry entry;
    struct admission_findings *out;
};

static void set_status(struct admission_walk *walk, uint32_t id, const struct workload_status *status)
{
    struct job *job = &walk->kueue.jobs.at[id];
    if (job_has_quota(job))
        job_drop(&walk->kueue, id);
    walk->statuses[id] = status;
    job->phase = status->phase;
    job->priority = status->priority;
    job->admitted = status->admitted;
    job->placements.len = 0;
    EACH (placement, status->placements)
        vec_push(job->placements, *placement);
    if (status->sets)
        memcpy(job->sets, status->sets, job->plan.sets.len * sizeof *job->sets);
    if (job_has_quota(job))
        job_hold(&walk->kueue, id);
}

static bool is_admission(const struct workload_change *change)
{
    return change->before->phase == JOB_PENDING && status_has_quota(change->after);
}

static bool is_preemption(const struct workload_change *change)
{
    return change->before->phase == JOB_ADMITTED && change->after->is_preempted;
}

static const struct cycle_entry *decide(struct admission_walk *walk, uint32_t job, struct text *why)
{
    walk->entry.job = job;
    cycle_entry_assign(&walk->kueue, &walk->entry, walk->statuses[job]->min_count, why);
    return &walk->entry;
}

static bool has_same_domains(const struct cycle_entry *entry, const struct workload_status *recorded)
{
    size_t same_ones = 0;
    EACH (ours, entry->placements)
        EACH (theirs, recorded->placements)
            same_ones +=
                ours->set == theirs->set && ours->node == theirs->node && ours->count == theirs->count;
    return same_ones == entry->placements.len && same_ones == recorded->placements.len;
}

/* A bit for each check that the admission passes in the present state. */
static uint64_t check_admission(struct admission_walk *walk, const struct workload_change *change)
{
    const struct cycle_entry *entry = decide(walk, change->job, NULL);
    const struct job *job = &walk->kueue.jobs.at[change->job];
    if (entry->fit != FIT_NOW || entry->count != change->after->sets[0].count)
        return 0;
    uint64_t passed = BIT(CHECK_ADMISSION) | BIT(CHECK_FLAVORS);
    for (size_t set = 0; set < job->plan.sets.len; set++)
        if (memcmp(&job->sets[set].flavors, &change->after->sets[set].flavors,
                   queue_of(&walk->kueue, change->job)->groups.len) != 0)
            passed = BIT(CHECK_ADMISSION);
    return passed | (has_same_domains(entry, change->after) ? BIT(CHECK_TOPOLOGY) : 0);
}

static bool is_near(const struct workload_change *a, const struct workload_change *b)
{
    return b->version->received - a->version->time <= ADMISSION_LAG && b - a <= MOST_LAGGED_CHANGES;
}

/* Whether the job is being evicted, or the log shows that it is about to be. */
static bool is_leaving(const struct admission_walk *walk, const struct workload_change *change, uint32_t job)
{
    for (const struct workload_change *near = change; near >= walk->changes.at && is_near(near, change);
         near--)
        if (near->job == job && near->after->phase == JOB_EVICTED)
            return true;
    for (const struct workload_change *near = change;
         near <= &vec_last(walk->changes) && near->version->received - change->version->time <= ADMISSION_LAG;
         near++)
        if (near->job == job && near->after->phase != JOB_ADMITTED)
            return true;
    return walk->kueue.jobs.at[job].phase == JOB_EVICTED;
}

/* The model must choose this victim, and no victim that the real Kueue spared. */
static bool chooses_victim(struct admission_walk *walk, const struct workload_change *change,
                           uint32_t preemptor)
{
    const struct cycle_entry *entry = decide(walk, preemptor, NULL);
    EACH (victim, entry->victims)
        if (!is_leaving(walk, change, *victim))
            return false;
    return index_vec_has(&entry->victims, change->job);
}

/* Kueue knows the times of admissions only to the second, and breaks ties by UID, which is random.  With
 * `favoured`, the ties go as that preemption shows.  With NULL, the exact times apply again. */
static void set_admission_order(struct admission_walk *walk, const struct workload_change *favoured)
{
    for (size_t queue = 0; queue < walk->kueue.setup->queues.len; queue++) {
        EACH (job, walk->kueue.queues[queue].admitted) {
            const struct workload_status *status = walk->statuses[*job];
            walk->kueue.jobs.at[*job].admitted =
                favoured && status->stated_admitted != NEVER
                    ? status->stated_admitted - walk->trace->origin + is_leaving(walk, favoured, *job)
                    : status->admitted;
        }
    }
}

static bool preempts_as_recorded(struct admission_walk *walk, const struct workload_change *change,
                                 uint32_t preemptor)
{
    if (walk->kueue.jobs.at[preemptor].phase != JOB_PENDING)
        return false;
    if (chooses_victim(walk, change, preemptor))
        return true;
    set_admission_order(walk, change);
    bool matches = chooses_victim(walk, change, preemptor);
    set_admission_order(walk, NULL);
    return matches;
}

static uint64_t check_preemption(struct admission_walk *walk, const struct workload_change *change)
{
    if (change->preemptor != NONE)
        return preempts_as_recorded(walk, change, change->preemptor) ? BIT(CHECK_PREEMPTION) : 0;
    for (uint32_t job = 0; job < walk->kueue.jobs.len; job++)
        if (preempts_as_recorded(walk, change, job))
            return BIT(CHECK_PREEMPTION);
    return 0;
}

static uint64_t check(struct admission_walk *walk, const struct workload_change *change)
{
    return is_admission(change) ? check_admission(walk, change) : check_preemption(walk, change);
}

/* Undo the latest changes to other jobs, one by one.  Returns whether some such state passes every check. */
static bool passes_earlier(struct admission_walk *walk, const struct workload_change *change, uint64_t all)
{
    const struct workload_change *undone = change;
    bool passes = false;
    while (!passes && undone > walk->changes.at && is_near(undone - 1, change)) {
        if ((--undone)->job == change->job)
            continue;
        set_status(walk, undone->job, undone->before);
        passes = check(walk, change) == all;
    }
    for (; undone < change; undone++)
        if (undone->job != change->job)
            set_status(walk, undone->job, undone->after);
    return passes;
}

/* The same for the changes that are logged next, as requests that are sent together arrive in any order. */
static bool passes_later(struct admission_walk *walk, const struct workload_change *change, uint64_t all)
{
    const struct workload_change *done = change;
    bool passes = false;
    while (!passes && done < &vec_last(walk->changes) && is_near(change, done + 1)) {
        if ((++done)->job == change->job)
            continue;
        set_status(walk, done->job, done->after);
        passes = check(walk, change) == all;
    }
    for (; done > change; done--)
        if (done->job != change->job)
            set_status(walk, done->job, done->before);
    return passes;
}

static struct full_name name_of(const struct admission_walk *walk, uint32_t job)
{
    const struct write *write = walk->writes[job];
    return catalog_full_name(&walk->trace->catalog, write->namespace,
                             write->owner_name ? write->owner_name : write->name);
}

static void describe_preemption(struct admission_walk *walk, const struct workload_change *change,
                                struct text *out)
{
    if (change->preemptor == NONE || walk->kueue.jobs.at[change->preemptor].phase != JOB_PENDING) {
        text_format(out, " was preempted, which podsim would do for no waiting job");
        return;
    }
    const struct cycle_entry *entry = decide(walk, change->preemptor, NULL);
    text_format(out, " was preempted for %s, for which podsim would preempt",
                name_of(walk, change->preemptor).text);
    EACH (victim, entry->victims)
        text_format(out, "%s %s", victim == entry->victims.at ? "" : ",", name_of(walk, *victim).text);
    if (entry->victims.len == 0)
        text_format(out, " nothing%s", entry->fit == FIT_NOW ? ", as it fits" : "");
}

static void describe_admission(struct admission_walk *walk, const struct workload_change *change,
                               uint64_t passed, struct text *out)
{
    const struct catalog *catalog = &walk->trace->catalog;
    struct text why = { 0 };
    const struct cycle_entry *entry = decide(walk, change->job, &why);
    if (entry->fit != FIT_NOW) {
        text_format(out, " was admitted, although %s", text_string(&why));
    } else if (!(passed & BIT(CHECK_ADMISSION))) {
        text_format(out, " was admitted with %d pods, where podsim admits %d", change->after->sets[0].count,
                    entry->count);
    } else if (!(passed & BIT(CHECK_FLAVORS))) {
        text_format(out, " got other flavors than podsim's:");
        EACH (charge, entry->request) {
            const struct quota *quota = &walk->kueue.setup->quotas.at[charge->quota];
            text_format(out, "%s %s for %s", charge == entry->request.at ? "" : ",",
                        catalog_text(catalog, quota->flavor->name),
                        catalog_resource_name(catalog, quota->resource));
        }
    } else {
        text_format(out, " got other domains than podsim's:");
        EACH (placement, entry->placements)
            text_format(out, "%s %d at %s", placement == entry->placements.at ? "" : ",", placement->count,
                        catalog_node_name(catalog, placement->node));
    }
    text_release(&why);
}

static void judge(struct admission_walk *walk, const struct workload_change *change)
{
    struct admission_findings *out = walk->out;
    uint64_t all = is_admission(change) ? ALL_OF_ADMISSION : BIT(CHECK_PREEMPTION);
    uint64_t passed = check(walk, change);
    if (passed != all && (passes_earlier(walk, change, all) || passes_later(walk, change, all))) {
        passed = all;
        out->by_lag++;
    }
    EACH_BIT (kind, change->after->placements.len ? all : all & ~BIT(CHECK_TOPOLOGY)) {
        out->checked[kind]++;
        out->matched[kind] += (passed & BIT(kind)) != 0;
    }
    if (passed == all || out->unmatched.len == MOST_UNMATCHED)
        return;
    struct text account = { 0 };
    text_format(&account, "%s", name_of(walk, change->job).text);
    if (is_admission(change))
        describe_admission(walk, change, passed, &account);
    else
        describe_preemption(walk, change, &account);
    vec_push(out->unmatched, (struct unmatched_admission){ change->version->time, account.at });
}

/* A pod that Kueue has placed counts through its Workload, and so is kept out of the cluster. */
static void follow(const struct trace *trace, struct cluster *cluster, const struct change *change)
{
    const struct shape *shape = change_is_pod(change) ? trace->history.pods.at[change->id].shape : NULL;
    if (!shape || !strstr(catalog_text(&trace->catalog, shape->spec->text), "\"kueue.x-k8s.io/topology\""))
        cluster_apply(cluster, change);
}

static void walk_changes(struct admission_walk *walk, struct cluster *cluster, struct notes *notes)
{
    timeline entries = walk->kueue.setup->has_topology ? timeline_of(walk->trace) : (timeline){ 0 };
    size_t next = 0;
    EACH (change, walk->changes)
        walk->writes[change->job] = change->version->write;
    EACH (change, walk->changes) {
        for (; next < entries.len && entries.at[next].received <= change->version->received; next++)
            follow(walk->trace, cluster, &entries.at[next].change);
        if (is_admission(change) && !change->after->is_readable)
            notes_add(notes, NOTE_WARNING, 1, name_of(walk, change->job).text,
                      "admissions are not checked, as they name flavors, a Topology or nodes that podsim "
                      "lacks; add those to the input");
        else if (is_admission(change) || (is_preemption(change) && change->before->is_readable))
            judge(walk, change);
        set_status(walk, change->job, change->after);
    }
    vec_release(entries);
}

static void note_unread_workloads(const struct admission_walk *walk, struct notes *notes)
{
    size_t recorded = catalog_count(&walk->trace->catalog, KIND_KUEUE_WORKLOAD);
    notes_add(notes, NOTE_WARNING,
              recorded > walk->kueue.jobs.len ? (int64_t)(recorded - walk->kueue.jobs.len) : 0, "",
              "Workloads are not checked, as the input shows no admission from their LocalQueue to a "
              "ClusterQueue that podsim has; "
              "log workloads/status at level RequestResponse, and add the ClusterQueues");
}

void verify_admissions(const struct policy *policy, const struct trace *trace, struct admission_findings *out,
                       struct notes *notes)
{
    const struct kueue_setup *setup = policy_component(policy, &kueue_component);
    size_t workloads = catalog_count(&trace->catalog, KIND_KUEUE_WORKLOAD);
    if (!setup)
        notes_add(notes, NOTE_WARNING, (int64_t)workloads, "",
                  "Workloads are not checked, as the policy lacks Kueue; give Kueue's Configuration with -p");
    if (!setup || workloads == 0)
        return;
    struct admission_walk walk = { .trace = trace, .out = out };
    struct cluster *cluster = cluster_create(&trace->catalog, trace->demand.pvcs.at, TOPOLOGY_COUNTS_KEPT);
    struct catalog overlay = catalog_overlay(&trace->catalog);
    struct decoder decoder;
    struct error err;
    decoder_init(&decoder, &overlay, &err);
    kueue_init(&walk.kueue, setup, cluster);
    walk.changes = read_kueue_workloads(trace, &decoder, &walk.kueue);
    walk.statuses = ARENA_NEW(&walk.kueue.arena, const struct workload_status *, walk.kueue.jobs.len);
    walk.writes = ARENA_NEW(&walk.kueue.arena, const struct write *, walk.kueue.jobs.len);
    note_unread_workloads(&walk, notes);
    walk_changes(&walk, cluster, notes);
    cycle_entry_release(&walk.entry);
    vec_release(walk.changes);
    kueue_release(&walk.kueue);
    decoder_release(&decoder);
    catalog_release(&overlay);
    cluster_destroy(cluster);
}

void admission_findings_release(struct admission_findings *findings)
{
    EACH (unmatched, findings->unmatched)
        free(unmatched->account);
    vec_release(findings->unmatched);
}
