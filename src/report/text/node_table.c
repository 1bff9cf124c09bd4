/* node_table.c - each node's scores or refusal, and what decided between the best two */
#include "report/text/explanation.h"

enum { MOST_SCORED = 8, MOST_REFUSED = 20 };

static const struct node_finding *find(const struct examination *examination, const char *node)
{
    EACH (finding, examination->nodes)
        if (same(finding->node, node))
            return finding;
    return NULL;
}

static void print_margin(FILE *out, const struct examination *examination, const struct node_finding *winner,
                         const struct node_finding *loser, const char *label)
{
    size_t decisive = 0;
    for (size_t plugin = 1; plugin < examination->scorers.len; plugin++)
        if (winner->scores[plugin] - loser->scores[plugin] >
            winner->scores[decisive] - loser->scores[decisive])
            decisive = plugin;
    print_labelled(out, label, "%s, which gives %s %.9g more than %s; the totals are %.9g and %.9g",
                   examination->scorers.at[decisive], winner->node,
                   winner->scores[decisive] - loser->scores[decisive], loser->node, winner->total,
                   loser->total);
}

static void print_decider(FILE *out, const struct examination *examination, const struct node_finding *chosen)
{
    const struct node_finding *best = examination->nodes.at;
    size_t ties = 0;
    EACH (finding, examination->nodes)
        ties += finding->scored && finding->total == best->total;
    if (chosen->plugin)
        print_labelled(out, "DISAGREEMENT", "it went to %s, which %s refuses", chosen->node, chosen->plugin);
    else if (examination->nominated && chosen == best)
        print_labelled(out, "Decided by", "its nomination: %s was tried first, and passed", chosen->node);
    else if (examination->passing == 1)
        print_labelled(out, "Decided by", "the filters: only %s passed", chosen->node);
    else if (!chosen->scored || examination->scorers.len == 0 || !best[1].scored)
        print_labelled(out, "Decided by", "which nodes the scan reached: %s is not among those scored here",
                       chosen->node);
    else if (chosen->total < best->total)
        print_margin(out, examination, best, chosen, "Outscored on");
    else if (ties > 1 && examination->ties_by_name)
        print_labelled(out, "Decided by", "name: %zu nodes tie at %.9g, and %s is the first", ties,
                       best->total, chosen->node);
    else if (ties > 1)
        print_labelled(out, "Decided by",
                       "chance: %zu nodes tie at %.9g; the winner is %s, and the runner-up %s", ties,
                       best->total, chosen->node, best[1].node);
    else
        print_margin(out, examination, best, best + 1, "Decided by");
}

static const char *without_prefix(const char *plugin)
{
    return starts_with(plugin, "NodeResourcesBalanced") ? plugin + strlen("NodeResources") : plugin;
}

static int decimals(double score)
{
    return score == (double)(int64_t)score ? 0 : 1;
}

static void print_scores(FILE *out, const struct examination *examination, const struct node_finding *finding,
                         int width, const char *mark)
{
    fprintf(out, "  %-*s %6.*f", width, finding->node, decimals(finding->total), finding->total);
    for (size_t plugin = 0; plugin < examination->scorers.len; plugin++)
        fprintf(out, "  %*.*f", (int)strlen(without_prefix(examination->scorers.at[plugin])),
                decimals(finding->scores[plugin]), finding->scores[plugin]);
    fprintf(out, "%s\n", mark);
}

void print_examination(const struct explanation *explanation, const struct examination *examination,
                       const char *chosen)
{
    FILE *out = explanation->out;
    const struct node_finding *winner = chosen ? find(examination, chosen) : NULL;
    size_t shown[2] = { 0, 0 }; /* that pass, and that do not */
    int width = 4;
    EACH (finding, examination->nodes)
        width = MAX(width, (int)strlen(finding->node));
    if (winner)
        print_decider(out, examination, winner);
    if (examination->nodes.len && examination->nodes.at[0].scored) {
        fprintf(out, "  %-*s  total", width, "node");
        EACH (plugin, examination->scorers)
            fprintf(out, "  %s", without_prefix(*plugin));
        fputc('\n', out);
    }
    EACH (finding, examination->nodes) {
        size_t *count = &shown[finding->plugin != NULL];
        if (!explanation->all_nodes && finding != winner &&
            *count >= (finding->plugin ? MOST_REFUSED : MOST_SCORED))
            continue;
        ++*count;
        bool second = winner == examination->nodes.at && finding == winner + 1;
        if (finding->plugin)
            fprintf(out, "  %-*s  %s: %s\n", width, finding->node, finding->plugin,
                    text_string(&finding->reasons));
        else if (finding->scored)
            print_scores(out, examination, finding, width,
                         finding == winner ? "  winner" : (second ? "  runner-up" : ""));
        else
            fprintf(out, "  %-*s  passes, but the scan did not reach it\n", width, finding->node);
    }
    if (shown[0] + shown[1] < examination->nodes.len)
        fprintf(out, "  and %s more, which --all-nodes lists\n",
                count_text((double)(examination->nodes.len - shown[0] - shown[1])).text);
}
