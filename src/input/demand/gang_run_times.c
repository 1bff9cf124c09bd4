/* gang_run_times.c - decides whether a gang's recorded pods waited for one another
 *
 * Pods that wait for one another end together, however far apart they started.  Their work began only when
 * the gang's minimum was running, so their run times are measured from then.  The pods ran independently if
 * one ended before that time, or if their ends were spread out much like their starts. */
#include "input/demand/demand_builder.h"

/* If the starts are closer together than this, the spread of the ends proves nothing. */
#define NOTICEABLE_START_SPREAD (2 * SECOND)

struct member_run {
    uint32_t gang, task;
    usec started, finished;
};

static int by_gang_and_start(const void *left, const void *right)
{
    const struct member_run *a = left;
    const struct member_run *b = right;
    if (a->gang != b->gang)
        return COMPARE(a->gang, b->gang);
    return a->started != b->started ? COMPARE(a->started, b->started) : COMPARE(a->task, b->task);
}

static void measure(struct demand *demand, const struct member_run *runs, size_t count)
{
    struct gang *gang = &demand->gangs.at[runs->gang];
    size_t minimum = (size_t)(gang->source == GANG_PLAIN ? gang->size : MAX(gang->minimum, 1));
    usec assembled = count >= minimum ? runs[minimum - 1].started : NEVER;
    usec first_end = NEVER;
    usec last_end = 0;
    for (size_t i = 0; i < MIN(minimum, count); i++) {
        first_end = MIN(first_end, runs[i].finished);
        last_end = runs[i].finished == NEVER ? last_end : MAX(last_end, runs[i].finished);
    }
    if (first_end == NEVER)
        return;
    usec start_spread = assembled == NEVER ? NEVER : assembled - runs->started;
    gang->independent = first_end < assembled ||
                        (start_spread > NOTICEABLE_START_SPREAD && last_end - first_end > start_spread / 2);
    if (gang->independent || gang->source == GANG_PLAIN)
        return;
    for (size_t i = 0; i < minimum; i++)
        if (runs[i].finished != NEVER)
            demand->tasks.at[runs[i].task].run_time = runs[i].finished - assembled;
}

void measure_gang_run_times(struct trace *trace)
{
    struct demand *demand = &trace->demand;
    VEC(struct member_run) runs = { 0 };
    EACH (pod, trace->history.pods) {
        if (pod->task == NONE || pod->source == SOURCE_MANIFEST || pod->started == NEVER ||
            pod->removal != REMOVAL_NONE)
            continue;
        uint32_t gang = demand->tasks.at[pod->task].member.gang;
        if (demand->gangs.at[gang].size > 1)
            vec_push(runs, (struct member_run){ gang, pod->task, pod->started,
                                                pod->outcome == OUTCOME_SUCCEEDED ? pod->ended : NEVER });
    }
    vec_sort(runs, by_gang_and_start);
    for (size_t first = 0, end = 0; first < runs.len; first = end) {
        while (end < runs.len && runs.at[end].gang == runs.at[first].gang)
            end++;
        measure(demand, runs.at + first, end - first);
    }
    EACH (gang, demand->gangs)
        if (gang->independent && gang->minimum > 1)
            notes_add(&trace->demand_notes, NOTE_GUESS, 1,
                      catalog_full_name(&trace->catalog, gang->namespace, gang->name).text,
                      "gangs have pods that did not wait for one another in the recording, so in a replay "
                      "each pod also starts its work without waiting");
    vec_release(runs);
}
