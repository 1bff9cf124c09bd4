#include "report/text/sizing.h"

#include <math.h>

#include "report/render/causes.h"
#include "report/text/capacity.h"
#include "report/text/inspection.h"
#include "results/metrics/metric_info.h"

enum { BAR_WIDTH = 12, VALUE_WIDTH = 9, MOST_NAMED = 8 };

static struct phrase nodes_text(int64_t count)
{
    return counted_text((double)count, "node");
}

static const char *pod_rule_of(const char *plugin)
{
    static const char *const rules[][2] = {
        { "InterPodAffinity", "of a pod affinity or anti-affinity rule" },
        { "PodTopologySpread", "of its topology spread rule" },
        { "NodePorts", "its host port is taken" },
        { "NodeAffinity", "of its node selector or node affinity" },
        { "TaintToleration", "of taints that it does not tolerate" },
    };
    for (size_t i = 0; i < ARRAY_LEN(rules); i++)
        if (same(rules[i][0], plugin))
            return rules[i][1];
    return NULL;
}

/* Append a clause that can follow "because". */
static void describe_reason(const struct waiting_pods *pods, struct text *out)
{
    const char *rule = pods->cause == CAUSE_CONSTRAINT ? pod_rule_of(pods->detail) : NULL;
    if (pods->lost)
        text_format(out, "%s", pods->detail);
    else if (pods->on_lost_node)
        text_format(out, "its pod stays on a silent node until that Node is deleted");
    else if (rule)
        text_format(out, "%s (%s)", rule, pods->detail);
    else
        describe_cause(cause_name(pods->cause), pods->detail, out);
    if (pods->volume_zone)
        text_format(out, "; its volume is in %s", pods->volume_zone);
}

static void describe_waiting(const struct waiting_pods *pods, struct text *out)
{
    if (pods->lost)
        text_format(out, "%s stays %s short after the loss of %s", pods->owner_name,
                    counted_text((double)pods->count, "pod").text, pods->lost);
    else if (pods->waited != NEVER)
        text_format(out, "%s waits %s", pods->pod_name ? pods->pod_name : pods->owner_name,
                    duration_text(pods->waited).text);
    else if (pods->count == 1 && pods->pod_name)
        text_format(out, "%s never runs", pods->pod_name);
    else
        text_format(out, "%s of %s never run%s", counted_text((double)pods->count, "pod").text,
                    pods->owner_name, pods->count == 1 ? "s" : "");
    text_format(out, ", because ");
    describe_reason(pods, out);
}

static void describe_choice(const struct sizing *sizing, struct text *out)
{
    const struct size_curve *best = sizing->best;
    bool is_priced = !isnan(best->best->per_hour);
    text_format(out, "%s of %s", nodes_text(best->best->nodes).text, best->type.text);
    if (is_priced)
        text_format(out, ", at %s an hour", cost_text(best->best->per_hour).text);
    if (is_priced && (sizing->spot_share > 0 || sizing->pool_spot_share > 0))
        text_format(out, " with %.0f%% spot", 100 * sizing->spot_share);
    if (best->best->largest_first)
        text_format(out, ", if its pods are placed afresh, the largest first");
    if (sizing->curves.len > 1 && is_priced && sizing->lacks_price)
        text_format(out, "; of the types that have a price, this costs least");
    else if (sizing->curves.len > 1)
        text_format(out, "; of the %zu types, this %s", sizing->curves.len,
                    is_priced ? "is the cheapest" : "needs the fewest CPUs (not every type has a price)");
}

static void list_unpriced(const struct sizing *sizing, struct text *out)
{
    size_t count = 0;
    EACH (curve, sizing->curves)
        if (curve->best && isnan(curve->best->per_hour))
            text_format(out, "%s%s", count++ ? ", " : "", curve->type.text);
    text_format(out, " %s no price%s", count == 1 ? "has" : "have",
                sizing->spot_share > 0 && sizing->prices_tell_spot ? " for that share of spot nodes" : "");
}

static void print_answer(FILE *out, const struct sizing *sizing)
{
    const struct size_curve *best = sizing->best;
    struct text answer = { 0 };
    if (!best) {
        text_format(&answer, "none: no size up to %s meets the target", nodes_text(sizing->most_nodes).text);
    } else if (!size_curve_answers(best)) {
        text_format(&answer, "none: no number of nodes %s. For all the rest: ",
                    best->unrecovered.len ? "brings back the workloads under Unrecovered"
                                          : "serves the pods under Unserved, and they miss the target");
    } else if (sizing_answer(sizing) == ANSWER_CANNOT_TELL) {
        text_format(&answer, "cannot tell: %s", sizing->lacks_price ? "" : OMISSIONS_REASON);
        if (sizing->lacks_price)
            list_unpriced(sizing, &answer);
        text_format(&answer, ". Going by the rest, ");
    }
    if (best)
        describe_choice(sizing, &answer);
    print_labelled(out, "Size", "%s", text_string(&answer));
    text_release(&answer);
}

static void print_limits(FILE *out, const struct size_curve *curve)
{
    const struct size_trial *below = curve->best         ? size_curve_below_best(curve)
                                     : curve->trials.len ? &vec_last(curve->trials)
                                                         : NULL;
    struct text text = { 0 };
    if (below && below->obstacle.count)
        describe_waiting(&below->obstacle, &text);
    if (below && (text.len || curve->best))
        print_labelled(out, "Set by", "with %s, %s", nodes_text(below->nodes).text,
                       text.len ? text_string(&text)
                                : "the target is missed, though no pod waits for a node");
    int64_t gap = curve->best ? curve->best->nodes - curve->bound.nodes : 0;
    if (curve->bound.nodes)
        print_labelled(out, "Lower bound", "%s, because %s", nodes_text(curve->bound.nodes).text,
                       curve->bound.reason.text);
    else if (gap)
        print_labelled(
            out, "Lower bound",
            curve->bound.is_disproved
                ? "none: this policy places pods where their requests and rules do not seem to allow"
                : "none is known for this target and these pods");
    text_reset(&text);
    if (curve->best && curve->best->largest_first) {
        if (curve->nodes_in_order < 0)
            text_format(&text, "in the input's order, no size that was tried is enough");
        else
            text_format(&text, "with the nodes and pods in the input's order, it takes %s",
                        nodes_text(curve->nodes_in_order).text);
        if (curve->obstacle_in_order.count) {
            text_format(&text, ": with fewer, ");
            describe_waiting(&curve->obstacle_in_order, &text);
        }
    } else if (gap > 0 && below && below->obstacle.cause == CAUSE_FRAGMENTATION) {
        text_format(
            &text,
            "%s have the room in total, but earlier pods have split it before %s comes. Another order "
            "or a policy that packs, such as -p binpack, may need fewer nodes",
            nodes_text(below->nodes).text,
            below->obstacle.pod_name ? below->obstacle.pod_name : below->obstacle.owner_name);
    }
    print_labelled(out, "Order", "%s", text_string(&text));
    text_release(&text);
}

static void print_waiting_list(FILE *out, const waiting_list *list)
{
    struct text text = { 0 };
    for (size_t i = 0; i < MIN(list->len, MOST_NAMED); i++) {
        text_reset(&text);
        describe_waiting(&list->at[i], &text);
        print_labelled(out, "", "%s", text_string(&text));
    }
    if (list->len > MOST_NAMED)
        print_labelled(out, "", "and %zu more, which --json lists", list->len - MOST_NAMED);
    text_release(&text);
}

static void print_incurable(FILE *out, const struct size_curve *curve)
{
    if (curve->ample_unserved > 0 || curve->incurable.len)
        print_labelled(
            out, "Unserved", "at least %s at every size, even with %s%s",
            counted_text((double)MAX(curve->ample_unserved, (int64_t)curve->incurable.len), "pod").text,
            nodes_text(curve->ample_nodes).text, curve->incurable.len ? ":" : "; `podsim replay` shows why");
    print_waiting_list(out, &curve->incurable);
    if (curve->unrecovered.len)
        print_labelled(out, "Unrecovered",
                       "more nodes do not bring back %s, so the size has no room for these pods:",
                       counted_text((double)curve->unrecovered.len, "workload").text);
    print_waiting_list(out, &curve->unrecovered);
}

static void print_spot_share(FILE *out, const struct sizing *sizing)
{
    double share = 100 * sizing->spot_share;
    double own = 100 * sizing->pool_spot_share;
    if (!sizing->has_prices || !sizing->best)
        return;
    if (sizing->spot_basis == SPOT_AS_PRICED)
        print_labelled(
            out, "Spot share",
            "%.0f%% for every type, though the pool has %.0f%%, because the prices lack the %s price "
            "of some type; add it, or give --spot-share",
            share, own, share ? "on-demand" : "spot");
    else if (sizing->spot_basis == SPOT_AS_ASKED)
        print_labelled(out, "Spot share", "%.0f%% for every type, as given; the pool has %.0f%%", share, own);
    else
        print_labelled(out, "Spot share", "%.0f%% for every type, as in the pool; --spot-share sets another",
                       share);
    if (share > 0 && !sizing->prices_tell_spot)
        print_labelled(out, "", "the prices are the same for spot and on-demand nodes");
}

static void describe_type(const struct size_curve *curve, struct text *out)
{
    if (curve->best) {
        if (curve->best->largest_first)
            text_format(out, "with the largest pods first");
    } else if (curve->is_outdone) {
        const waiting_list *list = curve->incurable.len ? &curve->incurable : &curve->unrecovered;
        text_format(out, "at any size, it leaves more unserved than another type, such as %s",
                    list->at[0].owner_name);
    } else {
        text_format(out, "no size meets the target");
    }
}

static void print_types(FILE *out, const struct sizing *sizing)
{
    int width = (int)strlen("type");
    struct text remark = { 0 };
    EACH (curve, sizing->curves)
        width = MAX(width, (int)strlen(curve->type.text));
    fprintf(out, "\n  %-*s  nodes  lower bound%s\n", width, "type", sizing->has_prices ? "    cost/h" : "");
    EACH (curve, sizing->curves) {
        const struct size_trial *best = curve->best;
        fputs("  ", out);
        print_cell(out, curve->type.text, width);
        fprintf(out, "  %5s  %11s", best ? count_text((double)best->nodes).text : "-",
                curve->bound.nodes && !curve->is_outdone ? count_text((double)curve->bound.nodes).text : "-");
        if (sizing->has_prices)
            fprintf(out, "  %8s", best && !isnan(best->per_hour) ? cost_text(best->per_hour).text : "-");
        text_reset(&remark);
        describe_type(curve, &remark);
        fputs(remark.len ? "  " : "", out);
        print_cell(out, text_string(&remark), 0);
        fputc('\n', out);
    }
    text_release(&remark);
}

static bool is_endless(const struct rule *target, double value)
{
    return rule_is_on_waits(target) && wait_is_endless(value);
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

/* Only the lower bound shows that no fewer nodes can do. */
static void print_verdict(FILE *out, const struct size_curve *curve, const struct size_trial *trial)
{
    static const char *const verdicts[] = {
        [TRIAL_MEETS] = "meets the target",
        [TRIAL_PLACES_NO_POD] = "places no pod",
        [TRIAL_MISSES_TARGET] = "misses the target",
        [TRIAL_LEAVES_PODS] = "leaves more pods unplaced or lost",
        [TRIAL_FAILS_OUTAGE] = "does not survive the loss of ",
    };
    fprintf(out, "  %s", verdicts[trial->verdict]);
    if (trial->verdict == TRIAL_FAILS_OUTAGE)
        print_cell(out, trial->obstacle.lost, 0);
    if (trial->verdict == TRIAL_MEETS && (trial->only_for_the_rest || curve->unrecovered.len))
        fputs(" for the rest", out);
    if (trial == curve->best && trial->nodes == curve->bound.nodes)
        fputs(" with the fewest nodes", out);
    fputs(trial->largest_first ? " (largest first)\n" : "\n", out);
}

static void print_trials(FILE *out, const struct size_request *request, const struct size_curve *curve)
{
    bool priced = !isnan(vec_last(curve->trials).per_hour);
    double highest = request->targets[0].limit; /* so that a value far within it gets no full bar */
    fprintf(out, "  nodes%s  unserved", priced ? "    cost/h" : "");
    for (size_t i = 0; i < request->target_count; i++)
        fprintf(out, "  %*s", column_width(&request->targets[i]), request->targets[i].metric);
    fputc('\n', out);
    EACH (trial, curve->trials)
        highest = is_endless(request->targets, trial->values[0]) ? highest : fmax(highest, trial->values[0]);
    EACH (trial, curve->trials) {
        fprintf(out, "  %5s", count_text((double)trial->nodes).text);
        if (priced)
            fprintf(out, "  %8s", isnan(trial->per_hour) ? "-" : cost_text(trial->per_hour).text);
        fprintf(out, "  %8s", count_text((double)trial->unserved).text);
        for (size_t i = 0; i < request->target_count; i++)
            fprintf(out, "  %*s", column_width(&request->targets[i]),
                    value_text_of(&request->targets[i], trial->values[i]).text);
        fputs("  ", out);
        print_bar(out, trial->values[0] > 0 ? trial->values[0] / fmax(highest, trial->values[0]) : 0,
                  BAR_WIDTH);
        print_verdict(out, curve, trial);
    }
}

static void print_curve(FILE *out, const struct size_request *request, const struct size_curve *curve)
{
    amounts size = curve->model->node->allocatable;
    struct text unusable = { 0 };
    if (curve->unusable)
        text_format(&unusable, ", of which %s %s cordoned or not ready, and so replaced",
                    count_text((double)curve->unusable).text, curve->unusable == 1 ? "is" : "are");
    fputc('\n', out);
    print_labelled(out, "Type", "%s: %s CPUs and %s a node; the pool now has %s%s", curve->type.text,
                   quantity_text(RESOURCE_CPU, (double)amount_of(size, RESOURCE_CPU)).text,
                   quantity_text(RESOURCE_MEMORY, (double)amount_of(size, RESOURCE_MEMORY)).text,
                   curve->present ? count_text((double)curve->present).text : "none", text_string(&unusable));
    print_trials(out, request, curve);
    text_release(&unusable);
}

/* The type that is the answer, or else the first that was not outdone. */
static const struct size_curve *main_curve(const struct sizing *sizing)
{
    EACH (curve, sizing->curves)
        if (sizing->best ? curve == sizing->best : !curve->is_outdone)
            return curve;
    return sizing->curves.at;
}

static const struct notes *notes_of(const struct sizing *sizing)
{
    return sizing->best ? &sizing->best->best->notes : &main_curve(sizing)->notes;
}

void print_sizing(FILE *out, const struct size_request *request, const struct sizing *sizing,
                  const char *target)
{
    print_answer(out, sizing);
    print_labelled(out, "Target", "%s%s%s, by resizing the pool %s", target,
                   request->survive ? ", and every workload returns after the loss of any one " : "",
                   request->survive ? request->survive : "", sizing->pool.text);
    EACH (text, request->trace->demand.what_ifs)
        print_labelled(out, "What if", "%s", catalog_text(&request->trace->catalog, *text));
    if (sizing->best && sizing->best->best->zones)
        print_labelled(out, "Zones", "%s", sizing->best->best->zones);
    print_limits(out, main_curve(sizing));
    print_incurable(out, main_curve(sizing));
    print_spot_share(out, sizing);
    if (sizing->curves.len > 1)
        print_types(out, sizing);
    EACH (curve, sizing->curves)
        if (curve->trials.len)
            print_curve(out, request, curve);
    print_closing_notes(out, notes_of(sizing));
}

/* JSON cannot represent NaN. */
static json_t *number_or_null(double value)
{
    return isnan(value) ? json_null() : json_real(value);
}

static json_t *count_or_null(bool is_known, int64_t count)
{
    return is_known ? json_integer(count) : json_null();
}

static json_t *waiting_json(const struct waiting_pods *pods)
{
    if (!pods || !pods->count)
        return json_null();
    struct text text = { 0 };
    describe_waiting(pods, &text);
    json_t *tree = json_pack("{ssss?sIssssss?ss}", "workload", pods->owner_name, "pod", pods->pod_name,
                             "pods", (json_int_t)pods->count, "cause",
                             pods->on_lost_node || pods->lost ? "node-lost" : cause_name(pods->cause),
                             "detail", pods->detail, "lost", pods->lost, "text", text_string(&text));
    text_release(&text);
    return tree;
}

static json_t *waiting_list_json(const waiting_list *list)
{
    json_t *array = json_array();
    EACH (pods, *list)
        json_array_append_new(array, waiting_json(pods));
    return array;
}

static json_t *trial_json(const struct size_request *request, const struct size_curve *curve,
                          const struct size_trial *trial)
{
    json_t *values = json_object();
    bool meets = trial->verdict == TRIAL_MEETS;
    for (size_t i = 0; i < request->target_count; i++)
        json_object_set_new(values, request->targets[i].metric, number_or_null(trial->values[i]));
    return json_pack("{sIsbsbsbsIsoso}", "nodes", (json_int_t)trial->nodes, "meets",
                     meets && !trial->only_for_the_rest && !curve->unrecovered.len, "meets_for_the_rest",
                     meets, "largest_first", trial->largest_first, "unserved", (json_int_t)trial->unserved,
                     "cost_per_hour", number_or_null(trial->per_hour), "metrics", values);
}

/* The members that the whole answer and each type have alike. */
static void add_findings(json_t *tree, const struct size_curve *curve)
{
    const struct size_trial *best = curve->best;
    const struct size_trial *below = size_curve_below_best(curve);
    bool answers = size_curve_answers(curve);
    json_object_set_new(tree, "nodes", count_or_null(answers, best ? best->nodes : 0));
    json_object_set_new(tree, "cost_per_hour", number_or_null(answers ? best->per_hour : NAN));
    json_object_set_new(tree, "for_the_rest",
                        best && !answers ? json_pack("{sssIso}", "type", curve->type.text, "nodes",
                                                     (json_int_t)best->nodes, "cost_per_hour",
                                                     number_or_null(best->per_hour))
                                         : json_null());
    json_object_set_new(tree, "lower_bound", json_integer(curve->bound.nodes));
    json_object_set_new(tree, "lower_bound_reason", json_string(curve->bound.reason.text));
    json_object_set_new(tree, "set_by", waiting_json(below ? &below->obstacle : NULL));
    json_object_set_new(tree, "largest_first", json_boolean(best && best->largest_first));
    json_object_set_new(tree, "nodes_in_order",
                        count_or_null(curve->nodes_in_order >= 0, curve->nodes_in_order));
    json_object_set_new(tree, "set_by_in_order", waiting_json(&curve->obstacle_in_order));
    json_object_set_new(tree, "unserved", waiting_list_json(&curve->incurable));
    json_object_set_new(tree, "unrecovered", waiting_list_json(&curve->unrecovered));
}

static json_t *curve_json(const struct size_request *request, const struct size_curve *curve)
{
    json_t *tree = json_pack("{sssIsI}", "type", curve->type.text, "present", (json_int_t)curve->present,
                             "unusable", (json_int_t)curve->unusable);
    json_t *trials = json_array();
    EACH (trial, curve->trials)
        json_array_append_new(trials, trial_json(request, curve, trial));
    add_findings(tree, curve);
    json_object_set_new(tree, "curve", trials);
    return tree;
}

void print_sizing_json(FILE *out, const struct size_request *request, const struct sizing *sizing)
{
    enum answer answer = sizing_answer(sizing);
    json_t *tree = json_pack("{ssssss?}", "answer", answer_name(answer), "pool", sizing->pool.text, "type",
                             answer == ANSWER_NO ? NULL : sizing->best->type.text);
    json_t *types = json_array();
    add_findings(tree, main_curve(sizing));
    json_object_set_new(tree, "spot_share", json_real(sizing->spot_share));
    json_object_set_new(tree, "pool_spot_share", json_real(sizing->pool_spot_share));
    json_object_set_new(tree, "replays", json_integer(sizing->replays));
    EACH (curve, sizing->curves)
        json_array_append_new(types, curve_json(request, curve));
    json_object_set_new(tree, "types", types);
    add_notes_json(tree, notes_of(sizing));
    print_json(out, tree, true);
}
