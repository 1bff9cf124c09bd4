/* node_table.c - each node's scores or refusal, and what decided between the best two */
#include "report/text/explanation.h"

enum { MOST_SCORED = 8, MOST_REFUSED = 20 };

#define NOT_SAMPLED "passes the filters, but was not among the nodes sampled"

static const struct node_finding *find(const struct node_diagnosis *node_diagnosis, const char *node)
{
    EACH (finding, node_diagnosis->nodes)
        if (same(finding->node, node))
            return finding;
    return NULL;
}

static void print_margin(FILE *out, const struct node_diagnosis *node_diagnosis,
                         const struct node_finding *winner, const struct node_finding *loser,
                         const char *label)
{
    size_t decisive = 0;
    for (size_t plugin = 1; plugin < node_diagnosis->scorers.len; plugin++)
        if (winner->scores[plugin] - loser->scores[plugin] >
            winner->scores[decisive] - loser->scores[decisive])
            decisive = plugin;
    print_labelled(out, label, "%s, which gives %s %.9g more points than %s; the totals are %.9g and %.9g",
                   node_diagnosis->scorers.at[decisive], winner->node,
                   winner->scores[decisive] - loser->scores[decisive], loser->node, winner->total,
                   loser->total);
}

static void print_deciding_plugin(FILE *out, const struct node_diagnosis *node_diagnosis,
                                  const struct node_finding *chosen)
{
    const struct node_finding *best = node_diagnosis->nodes.at;
    size_t ties = 0;
    EACH (finding, node_diagnosis->nodes)
        ties += finding->scored && finding->total == best->total;
    if (chosen->plugin)
        print_labelled(out, "DISAGREEMENT", "the pod went to %s, which the filter %s rejects", chosen->node,
                       chosen->plugin);
    else if (node_diagnosis->nominated && chosen == best)
        print_labelled(out, "Decided by",
                       "nomination: the pod's nominated node, %s, was tried first and passed the filters",
                       chosen->node);
    else if (node_diagnosis->passing == 1)
        print_labelled(out, "Decided by", "the filters: only %s passed", chosen->node);
    else if (!chosen->scored || node_diagnosis->scorers.len == 0 || !best[1].scored)
        print_labelled(
            out, "Decided by",
            "node sampling: the scheduler scores only some nodes, and %s is not among those scored here",
            chosen->node);
    else if (chosen->total < best->total)
        print_margin(out, node_diagnosis, best, chosen, "Outscored on");
    else if (ties > 1 && node_diagnosis->ties_by_name)
        print_labelled(out, "Decided by", "name: %zu nodes tie at %.9g points, and %s comes first by name",
                       ties, best->total, chosen->node);
    else if (ties > 1)
        print_labelled(out, "Decided by",
                       "chance: %zu nodes tie at %.9g points; the winner is %s, and the runner-up is %s",
                       ties, best->total, chosen->node, best[1].node);
    else
        print_margin(out, node_diagnosis, best, best + 1, "Decided by");
}

static const char *without_prefix(const char *plugin)
{
    return starts_with(plugin, "NodeResourcesBalanced") ? plugin + strlen("NodeResources") : plugin;
}

static int decimals(double score)
{
    return score == (double)(int64_t)score ? 0 : 1;
}

static void print_column(FILE *out, const char *text, int width)
{
    fputs("  ", out);
    print_cell(out, text, width);
}

static void print_scores(FILE *out, const struct node_diagnosis *node_diagnosis,
                         const struct node_finding *finding, const char *mark)
{
    fprintf(out, " %6.*f", decimals(finding->total), finding->total);
    for (size_t plugin = 0; plugin < node_diagnosis->scorers.len; plugin++)
        fprintf(out, "  %*.*f", (int)strlen(without_prefix(node_diagnosis->scorers.at[plugin])),
                decimals(finding->scores[plugin]), finding->scores[plugin]);
    fprintf(out, "%s%s\n", *mark ? "  " : "", mark);
}

static void print_rejection(FILE *out, const struct node_finding *finding)
{
    struct text line = { 0 };
    text_format(&line, "  %s: %s", finding->plugin, text_string(&finding->reasons));
    print_cell(out, text_string(&line), 0);
    fputc('\n', out);
    text_release(&line);
}

/* "winner", "runner-up" or "" */
static const char *rank_of(const struct node_diagnosis *node_diagnosis, const struct node_finding *finding,
                           const struct node_finding *winner)
{
    bool second = winner == node_diagnosis->nodes.at && finding == winner + 1;
    return finding == winner ? "winner" : second ? "runner-up" : "";
}

void print_node_diagnosis(const struct explanation *explanation, const struct node_diagnosis *node_diagnosis,
                          const char *chosen)
{
    FILE *out = explanation->out;
    const struct node_finding *winner = chosen ? find(node_diagnosis, chosen) : NULL;
    size_t shown[2] = { 0, 0 }; /* nodes that pass the filters, and nodes that do not */
    int width = 4;
    EACH (finding, node_diagnosis->nodes)
        width = MAX(width, (int)strlen(finding->node));
    if (winner)
        print_deciding_plugin(out, node_diagnosis, winner);
    bool has_scores = node_diagnosis->nodes.len && node_diagnosis->nodes.at[0].scored;
    if (has_scores) {
        fprintf(out, "  %-*s  total", width, "node");
        EACH (plugin, node_diagnosis->scorers)
            print_column(out, without_prefix(*plugin), 0);
        fputc('\n', out);
    }
    EACH (finding, node_diagnosis->nodes) {
        size_t *count = &shown[finding->plugin != NULL];
        if (!explanation->all_nodes && finding != winner &&
            *count >= (finding->plugin ? MOST_REFUSED : MOST_SCORED))
            continue;
        ++*count;
        print_column(out, finding->node, width);
        if (finding->plugin)
            print_rejection(out, finding);
        else if (finding->scored)
            print_scores(out, node_diagnosis, finding, rank_of(node_diagnosis, finding, winner));
        else
            fputs("  " NOT_SAMPLED "\n", out);
    }
    if (shown[0] + shown[1] < node_diagnosis->nodes.len)
        fprintf(out, "  and %s more, which --all-nodes lists\n",
                count_text((double)(node_diagnosis->nodes.len - shown[0] - shown[1])).text);
}

void tabulate_node_diagnosis(FILE *out, struct table *table, const struct node_diagnosis *node_diagnosis,
                             const char *chosen)
{
    const struct node_finding *winner = chosen ? find(node_diagnosis, chosen) : NULL;
    bool has_scores = node_diagnosis->nodes.len && node_diagnosis->nodes.at[0].scored;
    if (winner)
        print_deciding_plugin(out, node_diagnosis, winner);
    table_heading(table, "Node", false);
    table_heading(table, "Result", false);
    for (size_t i = 0; has_scores && i <= node_diagnosis->scorers.len; i++)
        table_heading(table, i ? without_prefix(node_diagnosis->scorers.at[i - 1]) : "Total", true);
    EACH (finding, node_diagnosis->nodes) {
        table_add(table, "%s", finding->node);
        if (finding->plugin)
            table_add(table, "%s: %s", finding->plugin, text_string(&finding->reasons));
        else
            table_add(table, "%s", finding->scored ? rank_of(node_diagnosis, finding, winner) : NOT_SAMPLED)
                ->tone = finding == winner ? TONE_GOOD : TONE_PLAIN;
        for (size_t i = 0; has_scores && finding->scored && i <= node_diagnosis->scorers.len; i++) {
            double score = i ? finding->scores[i - 1] : finding->total;
            table_add(table, "%.*f", decimals(score), score);
        }
        while (table->cells.len % table->columns)
            table_add(table, "%s", "");
    }
}
