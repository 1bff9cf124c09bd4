#include "policy/kueue/quota_usage.h"

struct quota_usage quota_usage_make(const struct kueue_setup *setup)
{
    return (struct quota_usage){ setup, NEW(double, setup->quotas.len), NEW(double, setup->pools.len) };
}

void quota_usage_release(struct quota_usage *quota_usage)
{
    free(quota_usage->used);
    free(quota_usage->drawn);
}

void quota_usage_apply(struct quota_usage *quota_usage, const charges *list, int sign)
{
    EACH (charge, *list) {
        const struct quota *quota = &quota_usage->setup->quotas.at[charge->quota];
        double *used = &quota_usage->used[charge->quota];
        quota_usage->drawn[quota->pool] -= MAX(0, *used - quota->kept);
        *used += sign * charge->amount;
        quota_usage->drawn[quota->pool] += MAX(0, *used - quota->kept);
    }
}

static double available_with(const struct quota_usage *quota_usage, const struct quota *quota, double used,
                             double drawn)
{
    double within_reach = MAX(0, quota->kept - used) + quota_usage->setup->pools.at[quota->pool] - drawn;
    return MIN(within_reach, quota->nominal + quota->borrowing_limit - used);
}

double quota_usage_available(const struct quota_usage *quota_usage, uint32_t quota)
{
    const struct quota *terms = &quota_usage->setup->quotas.at[quota];
    return available_with(quota_usage, terms, quota_usage->used[quota], quota_usage->drawn[terms->pool]);
}

double quota_usage_ceiling(const struct quota_usage *quota_usage, uint32_t quota)
{
    return available_with(quota_usage, &quota_usage->setup->quotas.at[quota], 0, 0);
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
