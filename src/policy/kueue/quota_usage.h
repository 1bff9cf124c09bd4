/* quota_usage.h - how much of each quota is in use, and how much more its queue may have
 *
 * With a nominal quota of 10 and a lendingLimit of 4, a queue keeps 6 and lends 4 to its Cohort.  The queue
 * uses the 6 first.  It then draws on the Cohort, until it uses its nominal quota plus its borrowingLimit.  A
 * Cohort stands to its parent in the same way. */
#ifndef POLICY_KUEUE_QUOTA_USAGE_H
#define POLICY_KUEUE_QUOTA_USAGE_H

#include "policy/kueue/setup.h"

struct charge {
    uint32_t quota;
    double amount;
    bool lacking; /* in a request: the amount is not available without preemption */
};

/* A list with at most one charge for each quota. */
typedef VEC(struct charge) charges;

struct quota_usage {
    const struct kueue_setup *setup;
    double *used; /* by quota; a Cohort's usage is what its children draw from it */
};

struct quota_usage quota_usage_make(const struct kueue_setup *setup);
void quota_usage_release(struct quota_usage *quota_usage);

/* `sign` is 1 to add the charges to the usage, and -1 to subtract them. */
void quota_usage_apply(struct quota_usage *quota_usage, const charges *list, int sign);

/* Negative if the queue is above its limit. */
double quota_usage_available(const struct quota_usage *quota_usage, uint32_t quota);

/* What would be available if the whole cohort were idle. */
double quota_usage_ceiling(const struct quota_usage *quota_usage, uint32_t quota);

/* Whether this much more would put the queue above its nominal quota. */
bool quota_usage_would_borrow(const struct quota_usage *quota_usage, uint32_t quota, double amount);

/* The height of the lowest holder, from the quota's own up, whose nominal quota has room for this much more:
 * 0 if there is no need to borrow.  *is_below_root tells whether there is one below the root. */
int32_t quota_usage_borrowing_height(const struct quota_usage *quota_usage, uint32_t quota, double amount,
                                     bool *is_below_root);
/* The part of the amount that the quota's holder would draw from its Cohort. */
double quota_usage_drawn(const struct quota_usage *quota_usage, uint32_t quota, double amount);
bool quota_usage_fits(const struct quota_usage *quota_usage, const charges *list, bool may_borrow);

/* A holder's dominant resource share: the largest part that it borrows of any resource that its Cohort has.
 */
struct share {
    double ratio, weight;
    bool borrows;
};

struct share quota_usage_share(const struct quota_usage *quota_usage, uint32_t holder);
/* Compare ratios divided by weights.  A borrower without weight has the highest share. */
int share_compare(struct share a, struct share b);

/* The list's charge on a quota.  If the list has none, one is added with an amount of 0. */
struct charge *charges_entry(charges *list, uint32_t quota);

double charges_amount(const charges *list, uint32_t quota);

#endif
