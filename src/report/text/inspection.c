#include "report/text/inspection.h"

#include "base/hash.h"
#include "base/text.h"
#include "report/text/release.h"
#include "run/calibration.h"
#include "run/release_detection.h"

enum total { ALLOCATABLE, REQUESTED, UNFINISHED };

struct contents {
    int64_t objects[KINDS]; /* distinct names; for pods, distinct pods */
    int64_t outcomes[OUTCOMES];
    int64_t already_on_node, refusals, preempted;
    struct settings measured;
    struct notes notes;
};

static struct contents contents_of(const struct trace *trace)
{
    struct contents contents = { .objects[KIND_POD] = (int64_t)trace->history.pods.len,
                                 .measured = settings_default() };
    struct map seen = { 0 };
    EACH (version, trace->history.versions)
        contents.objects[version->object->kind] +=
            map_add(&seen, key_pair(version->object->kind, version->object->id), 1) == 1;
    map_release(&seen);
    EACH (pod, trace->history.pods) {
        contents.outcomes[pod->outcome]++;
        contents.already_on_node += pod->already_on_node;
        contents.preempted += pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM;
    }
    EACH (event, trace->history.events)
        contents.refusals += event->type == POD_REFUSED;
    calibrate(trace, &contents.measured);
    detect_release(trace, &contents.measured, &contents.notes);
    notes_merge(&contents.notes, &trace->reading_notes);
    notes_merge(&contents.notes, &trace->history_notes);
    notes_merge(&contents.notes, &trace->demand_notes);
    return contents;
}

static bool is_unfinished(const struct recorded_pod *pod)
{
    return pod->outcome == OUTCOME_PENDING || pod->outcome == OUTCOME_RUNNING;
}

/* Totals by resource: the allocatable of the nodes that exist at the end, or the requests of pods.  The
 * caller frees the result. */
static double *totals_of(const struct trace *trace, enum total total)
{
    double *sums = NEW(double, trace->catalog.resources.len);
    struct map last = { 0 };
    EACH (version, trace->history.versions)
        if (total == ALLOCATABLE && version->object->kind == KIND_NODE)
            map_set_pointer(&last, version->object->id, version);
    EACH (version, trace->history.versions)
        if (version == map_pointer(&last, version->object->id) && !version->gone)
            EACH (amount, version->object->node->allocatable)
                sums[amount->resource] += (double)amount->value;
    EACH (pod, trace->history.pods)
        if (pod->shape && (total == REQUESTED || (total == UNFINISHED && is_unfinished(pod))))
            EACH (amount, pod->shape->spec->requests->needs)
                sums[amount->resource] += (double)amount->value;
    map_release(&last);
    return sums;
}

static void add_totals(struct text *line, const struct trace *trace, enum total total)
{
    double *sums = totals_of(trace, total);
    for (uint32_t resource = 0; resource < trace->catalog.resources.len; resource++)
        if (sums[resource] > 0 && resource != RESOURCE_PODS)
            text_format(line, "%s%s %s", line->len ? ", " : "", quantity_text(resource, sums[resource]).text,
                        catalog_resource_name(&trace->catalog, resource));
    free(sums);
}

static json_t *totals_json(const struct trace *trace, enum total total)
{
    double *sums = totals_of(trace, total);
    json_t *totals = json_object();
    for (uint32_t resource = 0; resource < trace->catalog.resources.len; resource++)
        if (sums[resource] > 0)
            json_object_set_new(totals, catalog_resource_name(&trace->catalog, resource),
                                json_integer((json_int_t)MIN(sums[resource], 9e18)));
    free(sums);
    return totals;
}

static void add_count(struct text *line, int64_t count, const char *what)
{
    if (count)
        text_format(line, "%s%s %s", line->len ? ", " : "", count_text((double)count).text, what);
}

static void print_line(FILE *out, const char *label, struct text *line)
{
    print_labelled(out, label, "%s", text_string(line));
    text_reset(line);
}

static void add_counted(struct text *line, int64_t count, const char *noun, const char *suffix)
{
    if (count)
        text_format(line, "%s%s%s", line->len ? ", " : "", counted_text((double)count, noun).text, suffix);
}

static void print_span(FILE *out, const struct trace *trace)
{
    if (trace->origin)
        print_labelled(out, "Time span", "%s, from %s to %s", duration_text(trace->end).text,
                       timestamp_text(trace->origin).text, timestamp_text(trace->origin + trace->end).text);
    else
        print_labelled(out, "Time span", "%s", duration_text(trace->end).text);
}

/* Lines are broken here, so that a kind is never separated from its count. */
static void print_objects(FILE *out, const struct contents *contents)
{
    const char *label = "Objects";
    struct text line = { 0 };
    struct text item = { 0 };
    for (enum kind kind = 0; kind < KINDS; kind++) {
        if (kind == KIND_POD || kind == KIND_NODE || !contents->objects[kind])
            continue;
        text_reset(&item);
        text_format(&item, "%s (%s)",
                    kind_named(kind_name(kind), NULL) == kind ? kind_name(kind) : kind_qualified(kind).text,
                    count_text((double)contents->objects[kind]).text);
        if (line.len && line.len + item.len + strlen(", ,") > LINE_WIDTH - LABEL_WIDTH) {
            text_format(&line, ",");
            print_line(out, label, &line);
            label = "";
        }
        text_format(&line, "%s%s", line.len ? ", " : "", text_string(&item));
    }
    print_line(out, label, &line);
    text_release(&line);
    text_release(&item);
}

static void print_totals(FILE *out, const char *label, const struct trace *trace, enum total total,
                         const char *scope)
{
    struct text line = { 0 };
    add_totals(&line, trace, total);
    if (line.len)
        print_labelled(out, label, "%s (%s)", text_string(&line), scope);
    text_release(&line);
}

void print_inspection(FILE *out, const struct trace *trace)
{
    struct contents contents = contents_of(trace);
    struct text line = { 0 };
    struct brief room;
    print_span(out, trace);
    if (trace->log_events)
        print_labelled(out, "Log", "%s", counted_text((double)trace->log_events, "event").text);
    print_release(out, &contents.measured);
    print_labelled(out, "Nodes", "%s", count_text((double)contents.objects[KIND_NODE]).text);
    for (unsigned outcome = 0; outcome < OUTCOMES; outcome++)
        add_count(&line, contents.outcomes[outcome], outcome_name(outcome));
    print_labelled(out, "Pods", "%s%s%s", count_text((double)contents.objects[KIND_POD]).text,
                   line.len ? ": " : "", text_string(&line));
    text_reset(&line);
    print_objects(out, &contents);
    if (trace->usage.rows.len)
        print_labelled(out, "Usage", "%s for %s", counted_text((double)trace->usage.rows.len, "row").text,
                       counted_text((double)trace->usage.series.len, "workload").text);
    print_totals(out, "Allocatable", trace, ALLOCATABLE, "all nodes, at the end");
    bool some_ended =
        contents.outcomes[OUTCOME_PENDING] + contents.outcomes[OUTCOME_RUNNING] < contents.objects[KIND_POD];
    print_totals(out, "Requested", trace, REQUESTED,
                 some_ended ? "all pods, including those that have ended" : "all pods");

    add_counted(&line, (int64_t)trace->history.bindings, "binding", "");
    add_counted(&line, contents.already_on_node, "pod", " already on a node");
    add_counted(&line, contents.refusals, "failed scheduling attempt", "");
    add_counted(&line, contents.preempted, "pod", " preempted");
    add_counted(&line, (int64_t)trace->history.eviction_calls, "eviction request", "");
    add_counted(&line, (int64_t)trace->history.drains.len, "node drain", "");
    print_line(out, "Scheduling", &line);
    for (enum setting setting = 0; setting < TIMING_SETTINGS; setting++)
        if (contents.measured.origin[setting] == FROM_TRACE)
            text_format(&line, "%s %s=%s", line.len ? "" : "measured from the trace:", setting_key(setting),
                        setting_text(&contents.measured, setting, &room));
    print_line(out, "Timing", &line);
    EACH (note, contents.notes)
        print_note(out, note, note == contents.notes.at || note[-1].kind != note->kind);
    text_release(&line);
    notes_release(&contents.notes);
}

void add_notes_json(json_t *object, const struct notes *notes)
{
    static const char *const keys[NOTE_KINDS] = { "warnings", "guesses", "skipped" };
    for (size_t kind = 0; kind < NOTE_KINDS; kind++)
        json_object_set_new(object, keys[kind], json_array());
    EACH (note, *notes)
        json_array_append_new(json_object_get(object, keys[note->kind]),
                              json_pack("{sIso?so?}", "count", (json_int_t)note->count, "text",
                                        json_string(note->text), "example", json_string(note->example)));
}

void print_json(FILE *out, json_t *tree, bool indented)
{
    json_dumpf(tree, out, JSON_REAL_PRECISION(15) | (indented ? JSON_INDENT(2) : 0));
    fputc('\n', out);
    json_decref(tree);
}

/* `objects` has a fixed set of keys, the last of which is `other`.  `other_objects` breaks `other` down by
 * kind. */
static void add_objects_json(json_t *root, const struct contents *contents)
{
    json_t *objects = json_object();
    json_t *others = json_object();
    int64_t other_count = 0;
    for (enum kind kind = 0; kind < KINDS; kind++) {
        int64_t count = contents->objects[kind];
        if (kind_code(kind) != KIND_CODE_OTHER) {
            json_object_set_new(objects, kind_name(kind), json_integer(count));
        } else if (count) {
            json_object_set_new(others, kind_qualified(kind).text, json_integer(count));
            other_count += count;
        }
    }
    json_object_set_new(objects, kind_name(KIND_OTHER), json_integer(other_count));
    json_object_set_new(root, "objects", objects);
    json_object_set_new(root, "other_objects", others);
}

void print_inspection_json(FILE *out, const struct trace *trace)
{
    struct contents contents = contents_of(trace);
    json_t *root = json_object();
    json_t *outcomes = json_object();
    json_t *measured = json_object();
    struct brief room;
    const struct {
        const char *key;
        int64_t count;
    } counts[] = { { "nodes", contents.objects[KIND_NODE] },
                   { "pods", contents.objects[KIND_POD] },
                   { "bindings", (int64_t)trace->history.bindings },
                   { "events", trace->log_events },
                   { "usage_rows", (int64_t)trace->usage.rows.len },
                   { "found_in_place", contents.already_on_node },
                   { "refusals", contents.refusals },
                   { "preempted", contents.preempted },
                   { "eviction_calls", (int64_t)trace->history.eviction_calls },
                   { "drains", (int64_t)trace->history.drains.len } };
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        json_object_set_new(root, counts[i].key, json_integer(counts[i].count));
    add_objects_json(root, &contents);
    for (unsigned outcome = 0; outcome < OUTCOMES; outcome++)
        json_object_set_new(outcomes, outcome_name(outcome), json_integer(contents.outcomes[outcome]));
    for (enum setting setting = 0; setting < TIMING_SETTINGS; setting++)
        if (contents.measured.origin[setting] == FROM_TRACE)
            json_object_set_new(measured, setting_key(setting),
                                json_string(setting_text(&contents.measured, setting, &room)));
    json_object_update_new(
        root, json_pack("{ss?sfsoso}", "start", trace->origin ? timestamp_text(trace->origin).text : NULL,
                        "span_s", seconds(trace->end), "outcomes", outcomes, "measured", measured));
    json_object_set_new(root, "allocatable", totals_json(trace, ALLOCATABLE));
    json_object_set_new(root, "requested", totals_json(trace, REQUESTED));
    json_object_set_new(root, "requested_unfinished", totals_json(trace, UNFINISHED));
    add_release_json(root, &contents.measured);
    add_notes_json(root, &contents.notes);
    print_json(out, root, true);
    notes_release(&contents.notes);
}
