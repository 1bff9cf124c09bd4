#include "report/text/fit.h"

#include "report/text/capacity.h"
#include "report/text/explanation.h"
#include "report/text/inspection.h"
#include "report/text/release.h"

static struct phrase pods_text(int64_t count)
{
    return counted_text((double)count, "pod");
}

static void print_answer(FILE *out, const struct fit_result *fit, int64_t copies)
{
    if (fit->copies == 0)
        print_labelled(out, "Fits", "no: there is room for %s of %s", count_text((double)fit->placed).text,
                       pods_text(fit->wanted).text);
    else if (fit_answer(fit, copies) == ANSWER_CANNOT_TELL)
        print_labelled(out, "Fits", "cannot tell: " OMISSIONS_REASON "%s",
                       fit->wanted ? "; there is room for the rest" : "");
    else if (fit->copy_size == 0)
        print_labelled(out, "Fits", "yes: there is room for %s, all of DaemonSets",
                       pods_text(fit->wanted).text);
    else
        print_labelled(out, "Fits", "%s: there is room for %s%s %s of %s",
                       fit_suffices(fit, copies) ? "yes" : "no", fit->unbounded ? "at least " : "",
                       count_text((double)fit->copies).text, fit->copies == 1 ? "copy" : "copies",
                       pods_text(fit->copy_size).text);
    print_labelled(out, "Cluster", "%s with %s", counted_text((double)fit->nodes, "node").text,
                   pods_text((int64_t)fit->pods).text);
    if (fit->waiting)
        print_labelled(out, "", "%s in the cluster had no node yet and went first; %s of them found room",
                       pods_text(fit->waiting).text, count_text((double)fit->ahead).text);
    if (fit->replaced)
        print_labelled(out, "", "the manifests replace objects of the same name, which removes %s",
                       pods_text(fit->replaced).text);
}

static void print_unplaced(FILE *out, const char *label, const struct fit_item *item)
{
    const struct unplaced_workload *unplaced = item->unplaced_pod;
    print_labelled(
        out, label, "%s %s: %s%s%s; %s", item->kind, item->name.text, cause_name(unplaced->reason.cause),
        unplaced->reason.detail
            ? (unplaced->reason.cause == CAUSE_CONSTRAINT || *unplaced->refused_by.text ? " " : " of ")
            : "",
        unplaced->reason.detail ? unplaced->reason.detail : "",
        text_string(&unplaced->node_diagnosis.amounts));
    print_labelled(out, "", "%s", text_string(&unplaced->node_diagnosis.message));
    if (unplaced->victims)
        print_labelled(out, "", "The next pod would fit if it preempted %s of lower priority.",
                       pods_text((int64_t)unplaced->victims).text);
}

static bool is_refused_alike(const struct fit_item *a, const struct fit_item *b)
{
    return a->unplaced_pod && b->unplaced_pod && a->unplaced_pod->victims == b->unplaced_pod->victims &&
           same(text_string(&a->unplaced_pod->node_diagnosis.amounts),
                text_string(&b->unplaced_pod->node_diagnosis.amounts)) &&
           same(text_string(&a->unplaced_pod->node_diagnosis.message),
                text_string(&b->unplaced_pod->node_diagnosis.message));
}

/* Once a cluster is full, every later manifest gets the same answer, which is worth giving once. */
static void print_all_unplaced(const struct explanation *table, const struct fit_result *fit)
{
    bool *printed = NEW(bool, fit->items.len + 1);
    bool first = true;
    struct text others = { 0 };
    EACH (item, fit->items) {
        if (!item->unplaced_pod || printed[item - fit->items.at])
            continue;
        fputc('\n', table->out);
        print_unplaced(table->out, "Why not", item);
        bool has_nodes = !*item->unplaced_pod->refused_by.text;
        if (has_nodes && (first || table->all_nodes))
            print_node_diagnosis(table, &item->unplaced_pod->node_diagnosis, NULL);
        first &= !has_nodes;
        text_reset(&others);
        for (size_t i = (size_t)(item - fit->items.at) + 1; i < fit->items.len && !table->all_nodes; i++) {
            if (!is_refused_alike(item, &fit->items.at[i]))
                continue;
            printed[i] = true;
            text_format(&others, "%s%s", others.len ? ", " : "", fit->items.at[i].name.text);
        }
        print_labelled(table->out, "The same for", "%s", text_string(&others));
    }
    text_release(&others);
    free(printed);
}

void print_fit(FILE *out, const struct fit_result *fit, int64_t copies, bool all_nodes)
{
    struct explanation table = { .out = out, .all_nodes = all_nodes };
    print_answer(out, fit, copies);
    EACH (item, fit->items)
        print_labelled(out, item == fit->items.at ? "Manifests" : "", "%s %s: room for %s of %s", item->kind,
                       item->name.text, count_text((double)item->placed).text, pods_text(item->pods).text);
    print_all_unplaced(&table, fit);
    if (fit->limit.unplaced_pod) {
        fputc('\n', out);
        print_labelled(out, "Next copy", "there is room for %s of its %s",
                       count_text((double)fit->further).text, pods_text(fit->copy_size).text);
        print_unplaced(out, "Limited by", &fit->limit);
        if ((all_nodes || fit->copies < copies) && !*fit->limit.unplaced_pod->refused_by.text)
            print_node_diagnosis(&table, &fit->limit.unplaced_pod->node_diagnosis, NULL);
    }
    print_release(out, fit->settings);
    print_closing_notes(out, &fit->notes);
}

static json_t *refusal_json(const struct fit_item *item)
{
    const struct unplaced_workload *unplaced = item->unplaced_pod;
    if (!unplaced)
        return json_null();
    return json_pack("{ssssssss?sssssI}", "kind", item->kind, "name", item->name.text, "cause",
                     cause_name(unplaced->reason.cause), "detail", unplaced->reason.detail, "amounts",
                     text_string(&unplaced->node_diagnosis.amounts), "message",
                     text_string(&unplaced->node_diagnosis.message), "would_preempt",
                     (json_int_t)unplaced->victims);
}

void print_fit_json(FILE *out, const struct fit_result *fit, int64_t copies)
{
    json_t *items = json_array();
    EACH (item, fit->items)
        json_array_append_new(items, json_pack("{sssssIsIso}", "kind", item->kind, "name", item->name.text,
                                               "pods", (json_int_t)item->pods, "placed",
                                               (json_int_t)item->placed, "refusal", refusal_json(item)));
    json_t *tree = json_pack("{sbsssIsbsIsIsIsoso}", "fits", fit_answer(fit, copies) == ANSWER_YES, "answer",
                             answer_name(fit_answer(fit, copies)), "copies", (json_int_t)fit->copies,
                             "unbounded", fit->unbounded, "pods", (json_int_t)fit->wanted, "placed",
                             (json_int_t)fit->placed, "replaced", (json_int_t)fit->replaced, "manifests",
                             items, "limit", refusal_json(&fit->limit));
    add_release_json(tree, fit->settings);
    add_notes_json(tree, &fit->notes);
    print_json(out, tree, true);
}
