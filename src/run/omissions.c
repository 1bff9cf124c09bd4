#include "run/omissions.h"

struct notes run_omissions(const struct run *run)
{
    struct notes omissions = { 0 };
    notes_merge_omissions(&omissions, &run->trace->reading_notes);
    notes_merge_omissions(&omissions, &run->trace->history_notes);
    notes_merge_omissions(&omissions, &run->notes);
    return omissions;
}

void run_note_missed_what_if(struct run *run)
{
    usec due = run->trace->demand.last_what_if;
    if (due > run->end)
        notes_count(&run->notes, NOTE_WHAT_IF_MISSED, "",
                    "what-ifs never happened, because the run ended before %s; give a longer --until",
                    duration_text(due).text);
}
