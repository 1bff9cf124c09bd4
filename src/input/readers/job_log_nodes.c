/* job_log_nodes.c - makes up nodes for a batch trace, from its header or else from its peak usage */
#include "format/bounds.h"
#include "input/readers/job_log.h"

/* The start or the end of a job's pods on one node.  If `node` is 0, the change is to the whole cluster. */
struct level_change {
    usec time;
    const struct logged_job *job;
    sym node;
    int64_t pods; /* negative when the pods end */
};

struct usage {
    sym node;
    int64_t now[JOB_NEEDS], peak[JOB_NEEDS];
};

typedef VEC(struct usage) usages;

static void add_node(struct reader *reader, sym name, const int64_t size[JOB_NEEDS])
{
    struct catalog *catalog = &reader->trace->catalog;
    struct write write = write_blank(SOURCE_MANIFEST);
    json_t *allocatable = job_resources_json(size);
    json_object_set_new(allocatable, "pods",
                        json_sprintf("%lld", (long long)MAX(110, size[NEED_CPU] / 1000)));
    write.id = ++reader->position;
    write.kind = KIND_NODE;
    write.flags = WRITE_WHOLE;
    write.name = name;
    write.labels = catalog_labels_with(catalog, 0, HOSTNAME_LABEL, catalog_text(catalog, name));
    write.body = decode_intern(&reader->decoder, json_pack("{s{so}}", "status", "allocatable", allocatable));
    vec_push(reader->trace->writes, write);
}

static void add_numbered_node(struct reader *reader, int64_t number, const int64_t size[JOB_NEEDS])
{
    add_node(reader, symbols_format(&reader->trace->catalog.symbols, "node-%lld", (long long)number), size);
}

/* At equal times, ends sort before starts, so that freed resources are reused. */
static int by_time(const void *left, const void *right)
{
    const struct level_change *a = left;
    const struct level_change *b = right;
    int order = a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->pods, b->pods);
    return order ? order : COMPARE(a->job, b->job);
}

/* Return amount + pods * need, limited to the largest quantity so that no input can make it overflow. */
static int64_t with_pods(int64_t amount, int64_t pods, int64_t need)
{
    const int64_t most = LARGEST_QUANTITY / 1000;
    int64_t change = need && llabs(pods) > most / need ? (pods < 0 ? -most : most) : pods * need;
    return MAX(0, MIN(amount + change, most));
}

static usages find_peaks(const struct job_log *log, bool by_node)
{
    VEC(struct level_change) changes = { 0 };
    struct map index_of = { 0 };
    usages all = { 0 };
    EACH (job, log->jobs) {
        usec start = job->started == NEVER ? job->submitted : job->started;
        for (size_t i = 0; i < (by_node ? job->nodes.len : 1); i++) {
            struct level_change change = { start, job, by_node ? job->nodes.at[i] : 0,
                                           by_node ? 1 : job->pods };
            vec_push(changes, change);
            vec_push(changes,
                     (struct level_change){ start + MAX(job->run_time, 1), job, change.node, -change.pods });
            if (map_index(&index_of, change.node) == NONE) {
                map_set_index(&index_of, change.node, all.len);
                vec_push(all, (struct usage){ .node = change.node });
            }
        }
    }
    vec_sort(changes, by_time);
    EACH (change, changes) {
        struct usage *usage = vec_address(all, map_index(&index_of, change->node));
        for (enum job_need need = 0; need < JOB_NEEDS; need++) {
            usage->now[need] = with_pods(usage->now[need], change->pods, change->job->needs[need]);
            usage->peak[need] = MAX(usage->peak[need], usage->now[need]);
        }
    }
    vec_release(changes);
    map_release(&index_of);
    return all;
}

/* Add identical nodes, each large enough for the largest pod.  Add enough for the job with the most pods, and
 * for the cluster's peak usage. */
static void add_equal_nodes(struct reader *reader, const struct job_log *log, const struct usage *cluster)
{
    int64_t size[JOB_NEEDS] = { 0 };
    int64_t count = 1;
    EACH (job, log->jobs) {
        count = MAX(count, job->pods);
        for (enum job_need need = 0; need < JOB_NEEDS; need++)
            size[need] = MAX(size[need], job->needs[need]);
    }
    for (enum job_need need = 0; need < JOB_NEEDS; need++)
        count = size[need] ? MAX(count, (cluster->peak[need] + size[need] - 1) / size[need]) : count;
    notes_add(&reader->trace->reading_notes, NOTE_WARNING, MAX(0, count - MOST_MADE_NODES), "",
              "more nodes are needed than podsim will make up, so jobs wait longer than they should; add "
              "Node manifests to the input");
    for (int64_t number = 0; number < MIN(count, MOST_MADE_NODES); number++) {
        add_numbered_node(reader, number, size);
        reader_note(reader, NOTE_GUESS, "",
                    "nodes are made up, enough for the trace's peak usage; add Node manifests to the input "
                    "to use the real nodes");
    }
}

void job_log_add_nodes(struct reader *reader, const struct job_log *log)
{
    bool all_by_processor = true;
    bool all_placed = true;
    EACH (job, log->jobs) {
        all_by_processor &= job->by_processor;
        all_placed &= (int64_t)job->nodes.len == job->pods;
    }
    if (all_by_processor && log->processors) {
        int64_t count = MIN(log->nodes ? MIN(log->nodes, log->processors) : log->processors, MOST_MADE_NODES);
        for (int64_t number = 0; number < count; number++)
            add_numbered_node(reader, number,
                              (int64_t[JOB_NEEDS]){
                                  (log->processors / count + (number < log->processors % count)) * 1000 });
        return;
    }
    usages all = find_peaks(log, all_placed);
    EACH (usage, all) {
        if (!all_placed) {
            add_equal_nodes(reader, log, usage);
            continue;
        }
        add_node(reader, usage->node, usage->peak);
        reader_note(reader, NOTE_GUESS, catalog_text(&reader->trace->catalog, usage->node),
                    "nodes have no known size, so each gets the most that jobs ever used on it; add Node "
                    "manifests to the input to use the real sizes");
    }
    vec_release(all);
}
