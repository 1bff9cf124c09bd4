/* sifting.c - the plugins that judge a scan's nodes all together, as extenders do
 *
 * Each sees what the one before left.  The scan is not resumed if they leave nothing. */
#include "policy/kube/framework/decider_internal.h"

static void sift_by(struct decider *decider, uint8_t plugin)
{
    const struct call *call = &decider->call[plugin];
    index_vec *nodes = &decider->feasible;
    verdict *verdicts = NEW(verdict, nodes->len);
    size_t kept = 0;
    call->plugin->sift(call, nodes->at, verdicts, nodes->len);
    for (size_t i = 0; i < nodes->len; i++) {
        if (verdicts[i])
            vec_push(decider->sifted,
                     (struct sifted){ nodes->at[i], verdicts[i] | (verdict)plugin << VERDICT_PLUGIN_SHIFT });
        else
            nodes->at[kept++] = nodes->at[i];
    }
    nodes->len = kept;
    free(verdicts);
}

void cycle_sift(struct decider *decider)
{
    EACH (plugin, decider->profile->sifters) {
        decider->rules_sieve = NULL; /* the totals that came with the nodes no longer hold */
        if (decider->feasible.len)
            sift_by(decider, *plugin);
    }
}
