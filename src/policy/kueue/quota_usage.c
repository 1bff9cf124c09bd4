#include "policy/kueue/quota_usage.h"

#include <math.h>

struct quota_usage quota_usage_make(const struct kueue_setup *setup)
{
    return (struct quota_usage){ setup, NEW(double, setup->quotas.len) };
}

void quota_usage_release(struct quota_usage *quota_usage)
{
    free(quota_usage->used);
}

void quota_usage_apply(struct quota_usage *quota_usage, const charges *list, int sign)
{
    const struct quota *quotas = quota_usage->setup->quotas.at;
    EACH (charge, *list) {
        double change = sign * charge->amount;
        for (uint32_t quota = charge->quota; quota != NONE; quota = quotas[quota].parent) {
            double drawn = MAX(0, quota_usage->used[quota] - quotas[quota].kept);
            quota_usage->used[quota] += change;
            change = MAX(0, quota_usage->used[quota] - quotas[quota].kept) - drawn;
        }
    }
}

/* `used` is NULL for an idle tree. */
static double available_with(const struct quota *quotas, const double *used, uint32_t index)
{
    double limit = INFINITY;
    double kept_below = 0;
    for (;; index = quotas[index].parent) {
        const struct quota *quota = &quotas[index];
        double in_use = used ? used[index] : 0;
        if (quota->parent == NONE)
            return MIN(limit, kept_below + quota->nominal - in_use);
        limit = MIN(limit, kept_below + quota->nominal + quota->borrowing_limit - in_use);
        kept_below += MAX(0, quota->kept - in_use);
    }
}

double quota_usage_available(const struct quota_usage *quota_usage, uint32_t quota)
{
    return available_with(quota_usage->setup->quotas.at, quota_usage->used, quota);
}

double quota_usage_ceiling(const struct quota_usage *quota_usage, uint32_t quota)
{
    return available_with(quota_usage->setup->quotas.at, NULL, quota);
}

double quota_usage_drawn(const struct quota_usage *quota_usage, uint32_t quota, double amount)
{
    return MAX(0, amount - MAX(0, quota_usage->setup->quotas.at[quota].kept - quota_usage->used[quota]));
}

int32_t quota_usage_borrowing_height(const struct quota_usage *quota_usage, uint32_t quota, double amount,
                                     bool *is_below_root)
{
    const struct quota *quotas = quota_usage->setup->quotas.at;
    while (quotas[quota].parent != NONE && quota_usage_would_borrow(quota_usage, quota, amount)) {
        amount = quota_usage_drawn(quota_usage, quota, amount);
        quota = quotas[quota].parent;
    }
    *is_below_root = quotas[quota].parent != NONE;
    return quota_usage->setup->holders.at[quotas[quota].holder].height;
}

static double borrowed_in_all_flavors(const struct quota_usage *quota_usage,
                                      const struct quota_holder *holder, uint32_t resource)
{
    const struct quota *quotas = quota_usage->setup->quotas.at;
    double borrowed = 0;
    EACH (quota, holder->quotas)
        if (quotas[*quota].resource == resource)
            borrowed += MAX(0, quota_usage->used[*quota] - quotas[*quota].nominal);
    return borrowed;
}

struct share quota_usage_share(const struct quota_usage *quota_usage, uint32_t holder)
{
    const struct quota_holder *terms = &quota_usage->setup->holders.at[holder];
    struct share share = { .weight = terms->weight };
    EACH (index, terms->quotas) {
        const struct quota *quota = &quota_usage->setup->quotas.at[*index];
        if (quota->parent == NONE || !quota_usage_would_borrow(quota_usage, *index, 0))
            continue;
        share.borrows = true;
        if (quota->lendable > 0)
            share.ratio = fmax(share.ratio, borrowed_in_all_flavors(quota_usage, terms, quota->resource) *
                                                1000 / quota->lendable);
    }
    return share;
}

static double weighted(struct share share)
{
    if (share.ratio == 0)
        return 0;
    return share.weight == 0 ? INFINITY : share.ratio / share.weight;
}

int share_compare(struct share a, struct share b)
{
    if (isinf(weighted(a)) && isinf(weighted(b)))
        return COMPARE(a.ratio, b.ratio);
    return COMPARE(weighted(a), weighted(b));
}

bool quota_usage_would_borrow(const struct quota_usage *quota_usage, uint32_t quota, double amount)
{
    return quota_usage->used[quota] + amount > quota_usage->setup->quotas.at[quota].nominal;
}

bool quota_usage_fits(const struct quota_usage *quota_usage, const charges *list, bool may_borrow)
{
    EACH (charge, *list)
        if (charge->amount > 0 &&
            (charge->amount > quota_usage_available(quota_usage, charge->quota) ||
             (!may_borrow && quota_usage_would_borrow(quota_usage, charge->quota, charge->amount))))
            return false;
    return true;
}

struct charge *charges_entry(charges *list, uint32_t quota)
{
    EACH (charge, *list)
        if (charge->quota == quota)
            return charge;
    vec_push(*list, (struct charge){ .quota = quota });
    return &vec_last(*list);
}

double charges_amount(const charges *list, uint32_t quota)
{
    EACH (charge, *list)
        if (charge->quota == quota)
            return charge->amount;
    return 0;
}
