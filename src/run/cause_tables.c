#include "run/cause_tables.h"

#include "run/run.h"

static struct cell gang_namespace(const struct run *run, uint32_t gang)
{
    return text_cell(catalog_text(run->catalog, run->trace->demand.gangs.at[gang].namespace));
}

static struct cell gang_name(const struct run *run, uint32_t gang)
{
    return text_cell(catalog_text(run->catalog, run->trace->demand.gangs.at[gang].name));
}

static void write_periods(struct table_writer *writer, const struct run *run, const void *state)
{
    (void)state;
    EACH (wait, run->gang_waits)
        if (gang_wait_counts(wait))
            table_add_row(writer, gang_namespace(run, wait->gang), gang_name(run, wait->gang),
                          time_cell(wait->began), time_cell(wait->ended), time_cell(wait->duration),
                          text_cell(cause_name(wait->reason.cause)), text_cell(wait->reason.detail),
                          integer_cell(wait->held), integer_cell(wait->pods), integer_cell(wait->at_end),
                          time_cell(wait->reason.seen), text_cell(wait->message));
}

static void write_head(struct table_writer *writer, const struct run *run, const struct run_queue_head *head,
                       usec to)
{
    table_add_row(writer, text_cell(head->queue), gang_namespace(run, head->gang), gang_name(run, head->gang),
                  time_cell(head->time), time_cell(to));
}

static void write_heads(struct table_writer *writer, const struct run *run, const void *state)
{
    struct map current = { 0 }; /* by queue: the entry with which its head began */
    (void)state;
    EACH (head, run->queue_heads) {
        const struct run_queue_head *before = map_pointer(&current, (uintptr_t)head->queue);
        if (before && before->gang == head->gang)
            continue;
        if (before)
            write_head(writer, run, before, head->time);
        map_set_pointer(&current, (uintptr_t)head->queue, head);
    }
    EACH (head, run->queue_heads)
        if (map_pointer(&current, (uintptr_t)head->queue) == head)
            write_head(writer, run, head, run->end);
    map_release(&current);
}

static int in_order(const void *left, const void *right, void *catalog)
{
    const struct run_obstacle *a = left;
    const struct run_obstacle *b = right;
    int order = COMPARE(a->goal, b->goal);
    order = order ? order : strcmp(a->actor, b->actor);
    if (order == 0 && a->node != b->node)
        order = a->node == NONE || b->node == NONE ? COMPARE(a->node, b->node)
                                                   : catalog_node_order(catalog, a->node, b->node);
    order = order ? order : COMPARE(a->pod, b->pod);
    return order ? order : strcmp(a->reason, b->reason);
}

static void write_obstacles(struct table_writer *writer, const struct run *run, const void *state)
{
    static const char *const goals[] = { "add node", "remove node", "evict", "end loop", "place", "replace" };
    VEC(struct run_obstacle) sorted = { 0 };
    (void)state;
    EACH (obstacle, run->obstacles)
        vec_push(sorted, *obstacle);
    vec_sort_with(sorted, in_order, run->catalog);
    EACH (obstacle, sorted) {
        const struct run_pod *pod = obstacle->pod == NONE ? NULL : &run->pods.at[obstacle->pod];
        struct full_name room;
        table_add_row(writer, text_cell(obstacle->actor), text_cell(goals[obstacle->goal]),
                      node_cell(run->catalog, obstacle->node), index_cell(obstacle->pod),
                      text_cell(pod ? catalog_text(run->catalog, pod->namespace) : NULL),
                      text_cell(pod ? run_pod_name(run, pod, &room) : NULL), text_cell(obstacle->reason),
                      text_cell(obstacle->budget));
    }
    vec_release(sorted);
}

struct final_cause {
    struct reason reason;
    int64_t pods;
};

typedef VEC(struct final_cause) final_causes;

static void count_final_cause(final_causes *causes, struct reason reason, int64_t pods)
{
    EACH (cause, *causes) {
        if (reasons_equal(cause->reason, reason)) {
            cause->pods += pods;
            return;
        }
    }
    vec_push(*causes, (struct final_cause){ reason, pods });
}

static void write_final_causes(struct table_writer *writer, const struct run *run, const void *state)
{
    final_causes causes = { 0 };
    (void)state;
    EACH (pod, run->pods) {
        uint32_t index = pod->outcome == OUTCOME_PENDING ? pod->first_wait : NONE;
        while (index != NONE && run->waits.at[index].until != run_wait_end(run, pod))
            index = run->waits.at[index].next;
        if (index != NONE)
            count_final_cause(&causes, run->waits.at[index].reason, 1);
    }
    EACH (period, run->gang_waits)
        if (period->at_end && period->pods > 0)
            count_final_cause(&causes, period->reason, period->pods);
    EACH (cause, causes)
        table_add_row(writer, text_cell(cause_name(cause->reason.cause)), text_cell(cause->reason.detail),
                      integer_cell(cause->pods));
    vec_release(causes);
}

static const struct table_type tables[] = {
    { "job_periods",
      "namespace TEXT, name TEXT, from_s REAL, to_s REAL, seconds REAL, cause TEXT, detail TEXT, held "
      "INTEGER, "
      "pods INTEGER, at_end INTEGER, seen_s REAL, message TEXT",
      write_periods },
    { "queue_heads", "queue TEXT, namespace TEXT, name TEXT, from_s REAL, to_s REAL", write_heads },
    { "obstacles",
      "actor TEXT, goal TEXT, node TEXT, pod_id INTEGER, namespace TEXT, name TEXT, reason TEXT, budget TEXT",
      write_obstacles },
    { "final_causes", "cause TEXT, detail TEXT, pods INTEGER", write_final_causes },
    { 0 },
};

const struct declaration cause_tables_declaration = { .tables = tables };
