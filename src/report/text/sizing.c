#include "report/text/sizing.h"

#include <math.h>

#include "report/text/capacity.h"
#include "report/text/inspection.h"
#include "results/metrics/metric_info.h"

enum { BAR_WIDTH = 20, VALUE_WIDTH = 9 };

/* A stuck pod counts as waiting for LONGEST.  A mean that includes it is also far beyond any real wait. */
static bool is_endless(const struct rule *target, double value)
{
    return rule_is_on_waits(target) && value > seconds(LONGEST) / 100;
}

static struct brief value_text_of(const struct rule *target, double value)
{
    if (isnan(value))
        return (struct brief){ "-" };
    if (is_endless(target, value))
        return (struct brief){ "for ever" };
    return rule_is_on_waits(target) ? seconds_text(value)
                                    : amount_text(value, metric_info_of(target->metric).unit);
}

static int column_width(const struct rule *target)
{
    return MAX(VALUE_WIDTH, (int)strlen(target->metric));
}

static const char *verdict_of(const struct sizing *sizing, const struct size_curve *curve,
                              const struct size_trial *trial)
{
    if (trial == curve->best)
        return "meets the target with the fewest nodes";
    if (size_trial_meets(sizing, trial))
        return "meets the target";
    return trial->holds ? "leaves more pods unplaced or lost" : "misses the target";
}

static void print_curve(FILE *out, const struct size_request *request, const struct sizing *sizing,
                        const struct size_curve *curve)
{
    amounts size = curve->model->node->allocatable;
    bool priced = !isnan(vec_last(curve->trials).per_hour);
    double highest = 0;
    fputc('\n', out);
    print_labelled(out, "Type", "%s: %s CPUs and %s a node; the pool now has %s", curve->type.text,
                   quantity_text(RESOURCE_CPU, (double)amount_of(size, RESOURCE_CPU)).text,
                   quantity_text(RESOURCE_MEMORY, (double)amount_of(size, RESOURCE_MEMORY)).text,
                   curve->present ? count_text((double)curve->present).text : "none");
    fprintf(out, "  nodes%s  unserved", priced ? "    cost/h" : "");
    for (size_t i = 0; i < request->target_count; i++)
        fprintf(out, "  %*s", column_width(&request->targets[i]), request->targets[i].metric);
    fputc('\n', out);
    EACH (trial, curve->trials)
        highest = is_endless(request->targets, trial->values[0]) ? highest : fmax(highest, trial->values[0]);
    EACH (trial, curve->trials) {
        fprintf(out, "  %5s", count_text((double)trial->nodes).text);
        if (priced)
            fprintf(out, "  %8s", cost_text(trial->per_hour).text);
        fprintf(out, "  %8s", count_text((double)trial->unserved).text);
        for (size_t i = 0; i < request->target_count; i++)
            fprintf(out, "  %*s", column_width(&request->targets[i]),
                    value_text_of(&request->targets[i], trial->values[i]).text);
        fputs("  ", out);
        print_bar(out, trial->values[0] > 0 ? trial->values[0] / fmax(highest, trial->values[0]) : 0,
                  BAR_WIDTH);
        fprintf(out, "  %s\n", verdict_of(sizing, curve, trial));
    }
}

/* The notes of the run that is the answer, or else of the first type's largest pool. */
static const struct notes *notes_of(const struct sizing *sizing)
{
    return sizing->best ? &sizing->best->best->notes : &vec_last(sizing->curves.at[0].trials).notes;
}

void print_sizing(FILE *out, const struct size_request *request, const struct sizing *sizing,
                  const char *target)
{
    const struct size_curve *best = sizing->best;
    struct text answer = { 0 };
    if (sizing_answer(sizing) == ANSWER_CANNOT_TELL)
        text_format(&answer, "cannot tell: %s. Going by the rest, ",
                    sizing->lacks_price ? "a type has no price" : OMISSIONS_REASON);
    if (!best)
        text_format(&answer, "none: no size up to %s nodes meets the target",
                    count_text((double)sizing->most_nodes).text);
    else
        text_format(&answer, "%s node%s of %s", count_text((double)best->best->nodes).text,
                    best->best->nodes == 1 ? "" : "s", best->type.text);
    if (best && sizing->priced)
        text_format(&answer, ", at %s an hour", cost_text(best->best->per_hour).text);
    if (best && sizing->curves.len > 1)
        text_format(&answer, "; of the %zu types, this %s", sizing->curves.len,
                    sizing->priced ? "is the cheapest"
                                   : "needs the fewest CPUs (not every type has a price)");
    print_labelled(out, "Size", "%s", text_string(&answer));
    print_labelled(out, "Target", "%s, by resizing the pool %s", target, sizing->pool.text);
    EACH (text, request->trace->demand.what_ifs)
        print_labelled(out, "What if", "%s", catalog_text(&request->trace->catalog, *text));
    if (sizing->tolerated > 0 && sizing->tolerated < INT64_MAX)
        print_labelled(out, "Unserved", "at least %s at every size that was tried; `podsim replay` shows why",
                       counted_text((double)sizing->tolerated, "pod").text);
    EACH (curve, sizing->curves)
        print_curve(out, request, sizing, curve);
    print_closing_notes(out, notes_of(sizing));
    text_release(&answer);
}

/* JSON cannot represent NaN. */
static json_t *number_or_null(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *curve_json(const struct size_request *request, const struct sizing *sizing,
                          const struct size_curve *curve)
{
    json_t *trials = json_array();
    EACH (trial, curve->trials) {
        json_t *values = json_object();
        for (size_t i = 0; i < request->target_count; i++)
            json_object_set_new(values, request->targets[i].metric, number_or_null(trial->values[i]));
        json_array_append_new(trials, json_pack("{sIsbsIsoso}", "nodes", (json_int_t)trial->nodes, "meets",
                                                size_trial_meets(sizing, trial), "unserved",
                                                (json_int_t)trial->unserved, "cost_per_hour",
                                                number_or_null(trial->per_hour), "metrics", values));
    }
    return json_pack("{sssIsoso}", "type", curve->type.text, "present", (json_int_t)curve->present, "nodes",
                     curve->best ? json_integer(curve->best->nodes) : json_null(), "curve", trials);
}

void print_sizing_json(FILE *out, const struct size_request *request, const struct sizing *sizing)
{
    const struct size_curve *best = sizing->best;
    json_t *types = json_array();
    EACH (curve, sizing->curves)
        json_array_append_new(types, curve_json(request, sizing, curve));
    json_t *tree = json_pack("{ssssss?sososo}", "answer", answer_name(sizing_answer(sizing)), "pool",
                             sizing->pool.text, "type", best ? best->type.text : NULL, "nodes",
                             best ? json_integer(best->best->nodes) : json_null(), "cost_per_hour",
                             number_or_null(best ? best->best->per_hour : NAN), "types", types);
    add_notes_json(tree, notes_of(sizing));
    print_json(out, tree, true);
}
