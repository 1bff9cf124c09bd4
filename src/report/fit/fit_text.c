#include "report/fit/fit_report.h"
#include "report/fit/sentences.h"
#include "report/fit/verdict.h"
#include "report/text/capacity.h"
#include "report/text/explanation.h"
#include "report/text/release.h"

struct printer {
    FILE *out;
    const char *label; /* the last one, which is not repeated */
};

static void print_line(void *context, const char *label, const char *text)
{
    struct printer *printer = context;
    print_labelled(printer->out, same(label, printer->label) ? "" : label, "%s", text);
    printer->label = label;
}

static void print_items(struct printer *printer, const struct fit_result *fit)
{
    struct text line = { 0 };
    size_t untouched = 0;
    EACH (item, fit->items)
        untouched += item_is_untouched(item);
    EACH (item, fit->items) {
        if (untouched > 1 && item_is_untouched(item))
            continue;
        text_reset(&line);
        text_format(&line, "%s %s (", item->kind, item->name.text);
        describe_effect(item, &line);
        text_format(&line, "): ");
        describe_outcome(item, &line);
        print_line(printer, "Manifests", text_string(&line));
    }
    text_reset(&line);
    text_format(&line, "%s keep their pods", counted_text((double)untouched, "workload").text);
    if (untouched > 1)
        print_line(printer, "Manifests", text_string(&line));
    text_release(&line);
}

static const struct obstacle *refusal_of(const struct fit_item *item)
{
    return item_fails(item) ? item->obstacle : NULL;
}

static bool is_refused_alike(const struct obstacle *a, const struct obstacle *b)
{
    return b && reasons_equal(a->reason, b->reason) &&
           same(text_string(&a->diagnosis.amounts), text_string(&b->diagnosis.amounts)) &&
           same(text_string(&a->diagnosis.message), text_string(&b->diagnosis.message));
}

/* Once a cluster is full, every later manifest gets the same answer, which is worth giving once. */
static void print_refusals(FILE *out, const struct fit_result *fit, bool all_nodes)
{
    bool *printed = NEW(bool, fit->items.len + 1);
    struct text line = { 0 };
    EACH (item, fit->items) {
        const struct obstacle *obstacle = refusal_of(item);
        if (!obstacle || printed[item - fit->items.at])
            continue;
        text_reset(&line);
        describe_obstacle(obstacle, &line);
        print_labelled(out, "Why not", "%s %s: %s", item->kind, item->name.text, text_string(&line));
        print_labelled(out, "", "%s", text_string(&obstacle->diagnosis.message));
        text_reset(&line);
        for (size_t i = (size_t)(item - fit->items.at) + 1; i < fit->items.len && !all_nodes; i++) {
            if (!is_refused_alike(obstacle, refusal_of(&fit->items.at[i])))
                continue;
            printed[i] = true;
            text_format(&line, "%s%s", line.len ? ", " : "", fit->items.at[i].name.text);
        }
        print_labelled(out, "The same for", "%s", text_string(&line));
    }
    text_release(&line);
    free(printed);
}

/* Return whether there were nodes to list. */
static bool print_nodes(const struct explanation *table, const struct fit_item *item)
{
    if (!item || !refusal_of(item) || item->obstacle->diagnosis.nodes.len == 0)
        return false;
    fputc('\n', table->out);
    print_labelled(table->out, "Each node", "for a pod of %s %s", item->kind, item->name.text);
    print_node_diagnosis(table, &item->obstacle->diagnosis, NULL);
    return true;
}

void print_fit(FILE *out, const struct fit_result *fit, bool all_nodes)
{
    struct explanation table = { .out = out, .all_nodes = all_nodes };
    struct printer printer = { out, "" };
    struct text verdict = { 0 };
    describe_fit_verdict(fit, &verdict);
    print_opening(out, text_string(&verdict));
    fputc('\n', out);
    if (fit->wanted && (fit->answer == ANSWER_YES || fit->placed < fit->wanted))
        print_labelled(out, "Fits", "%s: the replay places %s of %s", answer_name(fit->answer),
                       count_text((double)fit->placed).text, counted_text((double)fit->wanted, "pod").text);
    else
        print_labelled(out, "Fits", "%s", answer_name(fit->answer));
    text_release(&verdict);
    print_refusals(out, fit, all_nodes);
    if (fit->items.len != 1 || !item_fails(fit->items.at))
        print_items(&printer, fit);
    describe_consequences(fit, print_line, &printer);
    print_release(out, &fit->replay.policy->settings);

    EACH (item, fit->items)
        if (print_nodes(&table, item) && !all_nodes)
            break;
    if (all_nodes || fit->headroom.copies < fit->copies_wanted)
        print_nodes(&table, fit->headroom.limit);
    print_closing_notes(out, &fit->notes);
}
