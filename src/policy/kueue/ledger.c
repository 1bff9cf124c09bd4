#include "policy/kueue/ledger.h"

struct ledger ledger_make(const struct kueue_setup *setup)
{
    return (struct ledger){ setup, NEW(double, setup->quotas.len), NEW(double, setup->pools.len) };
}

void ledger_release(struct ledger *ledger)
{
    free(ledger->used);
    free(ledger->drawn);
}

void ledger_post(struct ledger *ledger, const charges *list, int sign)
{
    EACH (charge, *list) {
        const struct quota *quota = &ledger->setup->quotas.at[charge->quota];
        double *used = &ledger->used[charge->quota];
        ledger->drawn[quota->pool] -= MAX(0, *used - quota->kept);
        *used += sign * charge->amount;
        ledger->drawn[quota->pool] += MAX(0, *used - quota->kept);
    }
}

static double available_with(const struct ledger *ledger, const struct quota *quota, double used,
                             double drawn)
{
    double within_reach = MAX(0, quota->kept - used) + ledger->setup->pools.at[quota->pool] - drawn;
    return MIN(within_reach, quota->nominal + quota->borrowing_limit - used);
}

double ledger_available(const struct ledger *ledger, uint32_t quota)
{
    const struct quota *terms = &ledger->setup->quotas.at[quota];
    return available_with(ledger, terms, ledger->used[quota], ledger->drawn[terms->pool]);
}

double ledger_ceiling(const struct ledger *ledger, uint32_t quota)
{
    return available_with(ledger, &ledger->setup->quotas.at[quota], 0, 0);
}

bool ledger_would_borrow(const struct ledger *ledger, uint32_t quota, double amount)
{
    return ledger->used[quota] + amount > ledger->setup->quotas.at[quota].nominal;
}

bool ledger_fits(const struct ledger *ledger, const charges *list, bool may_borrow)
{
    EACH (charge, *list)
        if (charge->amount > 0 &&
            (charge->amount > ledger_available(ledger, charge->quota) ||
             (!may_borrow && ledger_would_borrow(ledger, charge->quota, charge->amount))))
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
