/* victim_search.h - what the two ways of choosing victims share
 *
 * Candidates are taken out of the usage until the job fits.  They are then put back in reverse order wherever
 * the job still fits.  The search commits nothing. */
#ifndef POLICY_KUEUE_PREEMPTION_VICTIM_SEARCH_H
#define POLICY_KUEUE_PREEMPTION_VICTIM_SEARCH_H

#include "policy/kueue/controller.h"

struct victim_search {
    struct kueue *kueue;
    uint32_t job, queue;
    const charges *request;
    bool needs_topology;
    index_vec *victims; /* those taken out so far */
};

/* Whether the holder uses more than its nominal quota of something that the job lacks. */
bool borrows_what_is_lacking(const struct victim_search *search, uint32_t holder);
/* Whether the queues' policies allow the eviction, and the other job holds something that is lacking. */
bool may_evict(const struct victim_search *search, uint32_t other);
/* Negative if job `a` is to be evicted before `b`. */
int eviction_order(const struct victim_search *search, uint32_t a, uint32_t b);
bool search_fits(const struct victim_search *search, bool may_borrow);
void take_victim(const struct victim_search *search, uint32_t job);
/* Put every victim back into the usage.  `victims` keeps those that are needed, or none unless `fits`. */
void settle_victims(const struct victim_search *search, bool fits, bool may_borrow);

void find_classical_victims(const struct victim_search *search);
void find_fair_victims(const struct victim_search *search);

#endif
