/* case_message.c - a head, the workloads, and then each note with its two texts
 *
 * Both ends are the same program, so structs go as they are. */
#include "analysis/survive/case_message.h"

struct head {
    bool failed;
    struct error failure;
    struct outage_figures figures;
    size_t workloads, notes;
};

static const char *take(const char **at, void *into, size_t size)
{
    const char *taken = *at;
    if (into)
        memcpy(into, taken, size);
    *at += size;
    return taken;
}

void case_message_write(const struct outage_case *outage, const struct notes *notes,
                        const struct error *failure, struct text *out)
{
    struct head head = {
        .failed = failure, .figures = outage->figures, .workloads = outage->workloads.len, .notes = notes->len
    };
    if (failure)
        head.failure = *failure;
    text_append(out, (const char *)&head, sizeof head);
    EACH (workload, outage->workloads)
        text_append(out, (const char *)workload, sizeof *workload);
    EACH (note, *notes) {
        text_append(out, (const char *)note, sizeof *note);
        text_append(out, note->text, strlen(note->text) + 1);
        text_append(out, note->example, strlen(note->example) + 1);
    }
}

int case_message_read(const struct text *message, struct outage_case *outage, struct notes *notes,
                      struct error *err)
{
    const char *at = message->at;
    struct head head;
    take(&at, &head, sizeof head);
    if (head.failed)
        return error_set(err, "with %s lost: %s", outage->lost, head.failure.message);
    outage->figures = head.figures;
    vec_extend(outage->workloads, head.workloads);
    EACH (workload, outage->workloads)
        take(&at, workload, sizeof *workload);
    for (size_t i = 0; i < head.notes; i++) {
        struct note note;
        take(&at, &note, sizeof note);
        const char *text = take(&at, NULL, strlen(at) + 1);
        notes_add(notes, note.id, note.count, take(&at, NULL, strlen(at) + 1), text);
    }
    return 0;
}
