#include "report/text/verification.h"

#include "report/text/inspection.h"
#include "report/text/release.h"

enum { MOST_LISTED = 20 };

static const char *const act_names[ACTS] = { "binding", "refusal", "preemption" };

static struct full_name pod_name(const struct verification *verification, uint32_t pod)
{
    const struct recorded_pod *recorded = &verification->trace->history.pods.at[pod];
    return catalog_full_name(&verification->trace->catalog, recorded->namespace, recorded->name);
}

static const char *scheduler_of(const struct verification *verification, uint32_t pod)
{
    return catalog_text(&verification->trace->catalog,
                        verification->trace->history.pods.at[pod].shape->spec->scheduler);
}

static void print_allowances(FILE *out, const struct verification *verification, const int64_t *counts)
{
    if (counts[FINDING_SAMPLED])
        print_labelled(out, "", "%s of them only if the scheduler looked at another sample of the nodes",
                       count_text((double)counts[FINDING_SAMPLED]).text);
    if (counts[FINDING_LAGGED])
        print_labelled(
            out, "", "%s of them only if the scheduler's cache lagged by up to %s, plus throttling",
            count_text((double)counts[FINDING_LAGGED]).text, duration_text(verification->lag).text);
}

static void print_findings(FILE *out, const struct verification *verification, enum act act)
{
    static const char *const words[ACTS][4] = {
        { "Bindings", "are on a node that the policy could have chosen", "outscored by another node",
          "infeasible (a filter rejects the node)" },
        { "Refusals", "have the message that podsim computes", "with another message",
          "although some node had room" },
        { "Preemptions", "have a node and victims that the policy allows", "with other victims",
          "where none was needed" },
    };
    const int64_t *counts = verification->findings[act];
    double agreed = (double)(counts[FINDING_EXACT] + counts[FINDING_SAMPLED] + counts[FINDING_LAGGED]);
    double all = agreed + (double)(counts[FINDING_DIFFERENT] + counts[FINDING_IMPOSSIBLE]);
    if (all == 0) {
        print_labelled(out, words[act][0], "none recorded");
        return;
    }
    print_labelled(out, words[act][0], "%s of %s (%.1f%%) %s", count_text(agreed).text, count_text(all).text,
                   100 * agreed / all, words[act][1]);
    print_allowances(out, verification, counts);
    if (agreed < all)
        print_labelled(out, "", "the others: %s %s, %s %s",
                       count_text((double)counts[FINDING_DIFFERENT]).text, words[act][2],
                       count_text((double)counts[FINDING_IMPOSSIBLE]).text, words[act][3]);
}

static void print_avoidable(FILE *out, const struct verification *verification)
{
    const struct avoidable *end = verification->avoidable.at + verification->avoidable.len;
    if (verification->avoidable.len == 0)
        print_labelled(out, "Avoidable",
                       "none found: no pod is shown to have stayed Pending while a node could take it, apart "
                       "from back-off and request limits");
    for (const struct avoidable *first = verification->avoidable.at, *next = first; first && first < end;
         first = next) {
        const char *scheduler = scheduler_of(verification, first->pod);
        while (next < end && same(scheduler, scheduler_of(verification, next->pod)))
            next++;
        print_labelled(out, "Avoidable", "%s left %s Pending although a node had room:", scheduler,
                       counted_text((double)(next - first), "pod").text);
        for (const struct avoidable *wait = first; wait < next && wait < first + MOST_LISTED; wait++) {
            if (wait == first || wait->from != wait[-1].from)
                print_labelled(out, "", "at %s, it did not react to this: %s",
                               instant_text(verification->trace->origin, wait->from).text,
                               wait->what_made_room);
            print_labelled(out, "", "  %-9s %s", duration_text(wait->duration).text,
                           pod_name(verification, wait->pod).text);
        }
        if (next - first > MOST_LISTED)
            print_labelled(out, "", "and more, which --json lists");
    }
}

static void print_launches(FILE *out, const struct verification *verification)
{
    double all = (double)verification->launches;
    double matched = all - (double)verification->unmatched_launches.len;
    if (all > 0)
        print_labelled(out, "Launches",
                       "%s of %s (%.1f%%) have a type that podsim's Karpenter finds the cheapest",
                       count_text(matched).text, count_text(all).text, 100 * matched / all);
    for (size_t i = 0; i < MIN(verification->unmatched_launches.len, MOST_LISTED); i++) {
        const struct unmatched_launch *launch = &verification->unmatched_launches.at[i];
        print_labelled(out, "", "at %s, %s %s", instant_text(verification->trace->origin, launch->time).text,
                       catalog_text(&verification->trace->catalog, launch->node_claim), launch->account);
    }
}

static void print_admissions(FILE *out, const struct verification *verification)
{
    static const char *const words[ADMISSION_CHECKS][2] = {
        { "Admissions", "fit the quota and the room that podsim finds" },
        { "Flavors", "are those that podsim chooses" },
        { "Topologies", "are the domains that podsim chooses" },
        { "Preempted", "Workloads are the victims that podsim chooses" },
    };
    const struct admission_findings *findings = &verification->kueue;
    for (enum admission_check check = 0; check < ADMISSION_CHECKS; check++) {
        double all = (double)findings->checked[check];
        double matched = (double)findings->matched[check];
        if (all > 0)
            print_labelled(out, words[check][0], "%s of %s (%.1f%%) %s", count_text(matched).text,
                           count_text(all).text, 100 * matched / all, words[check][1]);
    }
    if (findings->by_lag)
        print_labelled(out, "", "%s of Kueue's decisions match only if its cache was up to %s off the log",
                       count_text((double)findings->by_lag).text, duration_text(ADMISSION_LAG).text);
    EACH (unmatched, findings->unmatched)
        print_labelled(out, "", "at %s, %s", instant_text(verification->trace->origin, unmatched->time).text,
                       unmatched->account);
}

void print_verification(FILE *out, const struct verification *verification, const char *policy)
{
    print_labelled(out, "Policy", "%s", policy);
    print_release(out, &verification->settings);
    for (enum act act = 0; act < ACTS; act++)
        print_findings(out, verification, act);
    EACH (found, verification->disagreements)
        print_labelled(out, found == verification->disagreements.at ? "Differences" : "", "at %s, %s %s",
                       instant_text(verification->trace->origin, found->time).text,
                       pod_name(verification, found->pod).text, found->account);
    if (verification->allocations)
        print_labelled(out, "Devices", "%s of %s claims got the devices that podsim would give them",
                       count_text((double)verification->allocations_matched).text,
                       count_text((double)verification->allocations).text);
    print_launches(out, verification);
    print_admissions(out, verification);
    fputc('\n', out);
    print_avoidable(out, verification);
    if (verification->comparisons.len)
        fprintf(out, "\n%-*s%-14s %10s %10s %10s   (mean of %s)\n", LABEL_WIDTH, "Prediction", "", "recorded",
                "replayed", "error", counted_text((double)verification->seeds, "seed").text);
    EACH (figure, verification->comparisons) {
        fprintf(out, "%-*s%-14s %10s %10s", LABEL_WIDTH, "", figure->metric,
                seconds_text(figure->recorded).text, seconds_text(figure->modelled).text);
        if (figure->recorded > 0)
            fprintf(out, " %+9.1f%%", 100 * (figure->modelled / figure->recorded - 1));
        fputc('\n', out);
    }
    EACH (note, verification->notes)
        if (note->kind != NOTE_SKIPPED)
            print_note(out, note, note == verification->notes.at || note[-1].kind != note->kind);
}

void print_verification_json(FILE *out, const struct verification *verification)
{
    json_t *root = json_object();
    json_t *avoidable = json_array();
    json_t *differences = json_array();
    json_t *replay = json_object();
    struct metrics metrics = verification_metrics(verification);
    EACH (metric, metrics.summary)
        json_object_set_new(root, metric->name, json_integer((json_int_t)metric->value));
    metrics_release(&metrics);
    EACH (wait, verification->avoidable)
        json_array_append_new(
            avoidable,
            json_pack("{sosfsssfss}", "pod", json_string_nocheck(pod_name(verification, wait->pod).text),
                      "seconds", seconds(wait->duration), "scheduler", scheduler_of(verification, wait->pod),
                      "from_s", seconds(wait->from), "unnoticed", wait->what_made_room));
    EACH (found, verification->disagreements)
        json_array_append_new(
            differences, json_pack("{sssosfss?ss}", "act", act_names[found->act], "pod",
                                   json_string_nocheck(pod_name(verification, found->pod).text), "time_s",
                                   seconds(found->time), "plugin", found->plugin, "account", found->account));
    EACH (figure, verification->comparisons)
        json_object_set_new(replay, figure->metric,
                            json_pack("{sfsf}", "recorded", figure->recorded, "model", figure->modelled));
    json_object_update_new(root,
                           json_pack("{sososfso}", "avoidable", avoidable, "first_disagreements", differences,
                                     "lag_allowed_s", seconds(verification->lag), "free_replay", replay));
    add_release_json(root, &verification->settings);
    add_notes_json(root, &verification->notes);
    print_json(out, root, true);
}
