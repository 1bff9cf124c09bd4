#include "input/readers/clocks.h"

#include "base/hash.h"
#include "input/objects/phases.h"
#include "input/readers/log_gaps.h"

enum stage { CREATION, BINDING, START, END, STAGES };

#define TOLERANCE (20 * MILLISECOND)
#define UNBOUNDED INT64_MIN

/* The shift of the file `later` must exceed the shift of the file `earlier` by at least `lead`. */
struct bound {
    uint32_t earlier, later;
    usec lead;
};

struct observation {
    const struct write *write;
    uint32_t file;
};

struct pod_stages {
    struct observation at[STAGES];
};

typedef VEC(struct bound) bounds;

void reader_count_event(struct reader *reader, usec time)
{
    struct log_file *file = vec_address(reader->files, reader->files.len - 1);
    reader->trace->log_events++;
    file->from = MIN(file->from, time);
    file->to = MAX(file->to, time);
}

static enum stage stage_of(const struct write *write)
{
    if (write->source != SOURCE_LOG || write->kind != KIND_POD || !write->uid)
        return STAGES;
    if (write->verb == VERB_CREATE || write->verb == VERB_BIND)
        return write->verb == VERB_CREATE ? CREATION : BINDING;
    if (!(write->flags & WRITE_NEW_PHASE) || !phase_has_started(write->phase))
        return STAGES;
    return write->phase == PHASE_RUNNING ? START : END;
}

static void add_bound(bounds *list, struct map *by_files, struct observation cause, struct observation effect)
{
    if (!cause.write || !effect.write || cause.file == effect.file)
        return;
    struct bound bound = { cause.file, effect.file, cause.write->received - effect.write->received };
    uint32_t index = map_index(by_files, key_pair(cause.file, effect.file));
    if (index != NONE) {
        struct bound *known = vec_address(*list, index);
        known->lead = MAX(known->lead, bound.lead);
        return;
    }
    map_set_index(by_files, key_pair(cause.file, effect.file), list->len);
    vec_push(*list, bound);
}

static bounds find_bounds(const struct reader *reader)
{
    VEC(struct pod_stages) pods = { 0 };
    struct map indices = { 0 };
    EACH (file, reader->files) {
        for (size_t i = file->first; i < file->end; i++) {
            const struct write *write = vec_address(reader->trace->writes, i);
            enum stage stage = stage_of(write);
            if (stage == STAGES)
                continue;
            if (map_index(&indices, write->uid) == NONE) {
                map_set_index(&indices, write->uid, pods.len);
                vec_push(pods, (struct pod_stages){ 0 });
            }
            struct observation *observation = &vec_address(pods, map_index(&indices, write->uid))->at[stage];
            if (!observation->write || write->received < observation->write->received)
                *observation = (struct observation){ write, (uint32_t)(file - reader->files.at) };
        }
    }
    bounds list = { 0 };
    map_reset(&indices);
    EACH (pod, pods)
        for (enum stage stage = BINDING; stage < STAGES; stage++)
            add_bound(&list, &indices, pod->at[stage - 1], pod->at[stage]);
    vec_release(pods);
    map_release(&indices);
    return list;
}

/* Raise the shifts until every bound holds.  With `backwards`, `shifts` holds negated shifts.  Return false
 * if the bounds contradict one another. */
static bool raise_shifts(const bounds *list, usec *shifts, size_t count, bool backwards)
{
    bool moved = true;
    for (size_t round = 0; moved && round <= count; round++) {
        moved = false;
        EACH (bound, *list) {
            usec from = shifts[backwards ? bound->later : bound->earlier];
            usec *to = &shifts[backwards ? bound->earlier : bound->later];
            if (from == UNBOUNDED || from + bound->lead <= *to)
                continue;
            *to = from + bound->lead;
            moved = true;
            if (*to > LONGEST)
                return false;
        }
    }
    return !moved;
}

/* Shifts are relative to the file with the most writes, so that the order of the files does not matter.
 * Return false if no shifts satisfy all the bounds. */
static bool find_shifts(const struct reader *reader, const bounds *list, usec *shifts)
{
    size_t count = reader->files.len;
    usec *least = NEW(usec, 2 * count);
    usec *most_negated = least + count;
    const struct log_file *reference = reader->files.at;
    EACH (file, reader->files) {
        int order = COMPARE(file->end - file->first, reference->end - reference->first);
        if (order > 0 || (order == 0 && file->from < reference->from))
            reference = file;
    }
    for (size_t i = 0; i < count; i++)
        least[i] = most_negated[i] = reader->files.at + i == reference ? 0 : UNBOUNDED;
    bool consistent =
        raise_shifts(list, least, count, false) && raise_shifts(list, most_negated, count, true);
    for (size_t i = 0; i < count; i++) {
        shifts[i] = MAX(0, least[i]) - MAX(0, most_negated[i]);
        if (least[i] != UNBOUNDED && most_negated[i] != UNBOUNDED && -most_negated[i] - least[i] < SECOND)
            shifts[i] = (least[i] - most_negated[i]) / 2;
    }
    free(least);
    return consistent && raise_shifts(list, shifts, count, false);
}

static void shift_files(struct reader *reader, const usec *shifts)
{
    usec largest = 0;
    for (size_t i = 0; i < reader->files.len; i++)
        largest = MAX(largest, llabs(shifts[i]));
    EACH (file, reader->files) {
        usec shift = shifts[file - reader->files.at];
        if (shift == 0 || file->from == NEVER)
            continue;
        file->from += shift;
        file->to += shift;
        for (size_t i = file->first; i < file->end; i++) {
            struct write *write = vec_address(reader->trace->writes, i);
            write->time += write->source == SOURCE_LOG ? shift : 0;
            write->received += write->source == SOURCE_LOG ? shift : 0;
        }
        notes_count(&reader->trace->reading_notes, NOTE_GUESS, "",
                    "logs come from servers whose clocks disagree; podsim shifted their times by up to %s, "
                    "so that no effect is logged before its cause",
                    duration_text(largest).text);
    }
}

void align_clocks(struct reader *reader)
{
    struct trace *trace = reader->trace;
    size_t logs = 0;
    warn_of_log_gaps(reader);
    EACH (file, reader->files)
        logs += file->from != NEVER;
    bounds list = logs > 1 ? find_bounds(reader) : (bounds){ 0 };
    bool skewed = false;
    EACH (bound, list)
        skewed |= bound->lead > TOLERANCE;
    usec *shifts = NEW(usec, reader->files.len + 1);
    if (skewed && find_shifts(reader, &list, shifts))
        shift_files(reader, shifts);
    else if (skewed)
        reader_note(reader, NOTE_WARNING, "",
                    "sets of logs have clocks that drift apart, which podsim cannot correct, so short waits "
                    "are unreliable; synchronise the API servers' clocks");
    free(shifts);
    vec_release(list);
    EACH (file, reader->files) {
        trace->log_from = MIN(trace->log_from, file->from);
        trace->log_to = MAX(trace->log_to, file->to);
    }
}
