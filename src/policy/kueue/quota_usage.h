/* quota_usage.h - how much of each quota is in use, and how much more its queue may have
 *
 * With a nominal quota of 10 and a lendingLimit of 4, a queue keeps 6 and puts 4 in its cohort's pool.  The
 * queue uses the 6 first.  It then draws on the pool, until it uses its nominal quota plus its
 * borrowingLimit. */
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
    double *used;  /* by quota */
    double *drawn; /* by pool */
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

bool quota_usage_fits(const struct quota_usage *quota_usage, const charges *list, bool may_borrow);

/* The list's charge on a quota.  If the list has none, one is added with an amount of 0. */
struct charge *charges_entry(charges *list, uint32_t quota);

double charges_amount(const charges *list, uint32_t quota);

#endif
