#include "run/unlisted_budgets.h"

static bool lacks_budgets(const struct trace *trace)
{
    bool is_unlisted = false;
    EACH (note, trace->reading_notes)
        is_unlisted |= note->id == NOTE_UNLISTED_BUDGETS;
    for (size_t i = 0; is_unlisted && i < trace->writes.len; i++)
        is_unlisted = trace->writes.at[i].kind != KIND_PDB;
    return is_unlisted;
}

void run_note_unlisted_budgets(struct run *run)
{
    if (!lacks_budgets(run->trace))
        return;
    int64_t evicted = 0;
    EACH (pod, run->pods)
        evicted += pod->removal == REMOVAL_DRAIN || pod->removal == REMOVAL_EVICTION;
    notes_add(
        &run->notes, NOTE_UNMODELLED_FIELD, evicted, "PodDisruptionBudget",
        "pods were evicted, and the input cannot show whether a PodDisruptionBudget protects them; add "
        "`kubectl get pdb -A -o yaml` to the input, or if there are none, give --ignore PodDisruptionBudget");
}
