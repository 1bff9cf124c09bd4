#include "input/prometheus/completion.h"

#include "base/hash.h"
#include "input/history/history_builder.h"
#include "input/objects/phases.h"
#include "input/prometheus/completion_internal.h"

sym annotations_with_mark(struct decoder *decoder, sym annotations, enum metrics_mark mark)
{
    if (!annotations)
        return symbols_format(&decoder->catalog->symbols, "{\"" METRICS_ANNOTATION "\":\"%d\"}", (int)mark);
    json_t *tree = json_loads(catalog_text(decoder->catalog, annotations), 0, NULL);
    tree = tree ? tree : json_object();
    json_object_set_new(tree, METRICS_ANNOTATION, json_sprintf("%d", (int)mark));
    return decode_intern(decoder, tree);
}

uint64_t owner_identity(const struct catalog *catalog, const struct write *write)
{
    if (!write->owner_kind)
        return 0;
    return write_identity(
        &(struct write){ .kind = (uint8_t)kind_qualified_as(catalog_text(catalog, write->owner_kind)),
                         .namespace = write->namespace,
                         .name = write->owner_name });
}

bool is_supplement(const struct catalog *catalog, const struct write *write)
{
    return (write->flags & WRITE_WHOLE) &&
           (write->source != SOURCE_MANIFEST || (write->time == 0 && !write->client)) &&
           !metrics_mark_of(catalog, write);
}

/* What objects of a kind lack.  An omission has a word for --ignore. */
static const struct {
    enum kind kind;
    const char *word, *text;
} lacks[] = {
    { KIND_POD, "affinity",
      "workloads or lone pods are known only from metrics, so podsim guesses that they have no affinity, "
      "spread "
      "rules or host ports; add their manifests or a snapshot to the input, as podsim-prometheus(7) shows" },
    { KIND_NODE, "labels",
      "nodes lack most of their labels, which metrics leave out by default; add `kubectl get nodes -o yaml` "
      "to the "
      "input" },
    { KIND_PRIORITY_CLASS, "PriorityClass",
      "PriorityClasses have no value in metrics, so podsim guesses one from the preemptions that it sees; "
      "add "
      "`kubectl get priorityclasses -o yaml` to the input" },
    { KIND_PDB, "PodDisruptionBudget",
      "PodDisruptionBudgets have no selector in metrics, so they protect no pod; add `kubectl get pdb -A -o "
      "yaml` to "
      "the input" },
    { KIND_RESOURCE_QUOTA, NULL,
      "ResourceQuotas have no scopes in metrics, so they apply to all pods of their namespace; add `kubectl "
      "get "
      "quota -A -o yaml` to the input" },
    { KIND_HPA, NULL,
      "HorizontalPodAutoscalers have no behavior in metrics, so they get the default; add `kubectl get hpa "
      "-A -o "
      "yaml` to the input" },
};

static void note_lack(struct trace *trace, const struct write *write, sym name)
{
    struct full_name example = catalog_full_name(&trace->catalog, write->namespace, name);
    for (size_t i = 0; i < ARRAY_LEN(lacks); i++) {
        if (lacks[i].kind != write->kind)
            continue;
        if (lacks[i].word)
            notes_count_unmodelled(&trace->history_notes, lacks[i].word, example.text, lacks[i].text);
        else
            notes_add(&trace->history_notes, NOTE_GUESS, 1, example.text, lacks[i].text);
    }
}

void note_what_metrics_lack(struct trace *trace)
{
    struct map counted = { 0 };
    EACH (write, trace->writes) {
        if (!(write->flags & WRITE_WHOLE) || metrics_mark_of(&trace->catalog, write) != FROM_METRICS_ALONE ||
            (write->source == SOURCE_SNAPSHOT && phase_has_ended(write->phase)))
            continue;
        bool by_owner = write->kind == KIND_POD && write->owner_kind;
        if (map_add(&counted, by_owner ? owner_identity(&trace->catalog, write) + 1 : write_identity(write),
                    1) == 1)
            note_lack(trace, write, by_owner ? write->owner_name : write->name);
    }
    map_release(&counted);
}

void complete_metrics(struct reader *reader)
{
    struct trace *trace = reader->trace;
    bool has_metrics = false;
    EACH (write, trace->writes)
        has_metrics = has_metrics || metrics_mark_of(&trace->catalog, write);
    if (!has_metrics)
        return;
    supply_specs(reader);
    drop_overlaps(trace);
}
