/* gang_work.c - whether a gang's recorded pods waited for one another
 *
 * Members that wait for each other end together, however far apart they started, and their work began only
 * when the minimum was running.  Members that ended before then, or as far apart as they started, ran
 * independently. */
#include "input/demand/demand_builder.h"

/* Starts that are closer than this show nothing either way. */
#define NOTICEABLE_STAGGER (2 * SECOND)

struct stint {
    uint32_t gang, task;
    usec started, finished;
};

static int by_gang_and_start(const void *left, const void *right)
{
    const struct stint *a = left;
    const struct stint *b = right;
    if (a->gang != b->gang)
        return COMPARE(a->gang, b->gang);
    return a->started != b->started ? COMPARE(a->started, b->started) : COMPARE(a->task, b->task);
}

static void measure(struct demand *demand, const struct stint *stints, size_t count)
{
    struct gang *gang = &demand->gangs.at[stints->gang];
    size_t minimum = (size_t)(gang->source == GANG_PLAIN ? gang->size : MAX(gang->minimum, 1));
    usec assembled = count >= minimum ? stints[minimum - 1].started : NEVER;
    usec first_end = NEVER;
    usec last_end = 0;
    for (size_t i = 0; i < MIN(minimum, count); i++) {
        first_end = MIN(first_end, stints[i].finished);
        last_end = stints[i].finished == NEVER ? last_end : MAX(last_end, stints[i].finished);
    }
    if (first_end == NEVER)
        return;
    usec stagger = assembled == NEVER ? NEVER : assembled - stints->started;
    gang->independent =
        first_end < assembled || (stagger > NOTICEABLE_STAGGER && last_end - first_end > stagger / 2);
    if (gang->independent || gang->source == GANG_PLAIN)
        return;
    for (size_t i = 0; i < minimum; i++)
        if (stints[i].finished != NEVER)
            demand->tasks.at[stints[i].task].run_time = stints[i].finished - assembled;
}

void measure_gang_work(struct trace *trace)
{
    struct demand *demand = &trace->demand;
    VEC(struct stint) stints = { 0 };
    EACH (pod, trace->history.pods) {
        if (pod->task == NONE || pod->source == SOURCE_MANIFEST || pod->started == NEVER ||
            pod->removal != REMOVAL_NONE)
            continue;
        uint32_t gang = demand->tasks.at[pod->task].member.gang;
        if (demand->gangs.at[gang].size > 1)
            vec_push(stints, (struct stint){ gang, pod->task, pod->started,
                                             pod->outcome == OUTCOME_SUCCEEDED ? pod->ended : NEVER });
    }
    vec_sort(stints, by_gang_and_start);
    for (size_t first = 0, end = 0; first < stints.len; first = end) {
        while (end < stints.len && stints.at[end].gang == stints.at[first].gang)
            end++;
        measure(demand, stints.at + first, end - first);
    }
    EACH (gang, demand->gangs)
        if (gang->independent && gang->minimum > 1)
            notes_add(&trace->demand_notes, NOTE_GUESS, 1,
                      catalog_full_name(&trace->catalog, gang->namespace, gang->name).text,
                      "gangs' pods did not wait for one another in the recording, and do not in a replay");
    vec_release(stints);
}
