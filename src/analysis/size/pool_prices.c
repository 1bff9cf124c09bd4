#include "analysis/size/pool_prices.h"

#include <math.h>

static double price_of(struct catalog *catalog, const struct pricing *pricing, const struct object *node,
                       enum capacity_type capacity)
{
    struct node_price quote =
        pricing_lookup(catalog, pricing, node_with_capacity_type(catalog, node, capacity));
    return quote.found ? quote.per_hour : NAN;
}

/* A row for a pool or a zone gives the price of the nodes that are there now.  It would give every other type
 * that same price, whatever its size. */
static bool is_price_of_any_type(const struct resizing *resizing, const struct pricing *pricing,
                                 enum capacity_type capacity, double price)
{
    struct catalog *catalog = &resizing->trace->catalog;
    const struct object *unknown =
        node_with_label(catalog, resizing->pool.members.at[0], INSTANCE_TYPE_LABEL, "unknown-type");
    return price_of(catalog, pricing, unknown, capacity) == price;
}

void pool_prices_look_up(const struct resizing *resizing, const struct pool_type *type,
                         const struct policy *policy, struct size_trial *trial)
{
    struct catalog *catalog = &resizing->trace->catalog;
    struct pricing pricing = policy_pricing(policy, resizing->trace);
    for (enum capacity_type capacity = 0; capacity < CAPACITY_TYPES; capacity++) {
        double *sum = &trial->prices[capacity];
        *sum = pricing_has_prices(&pricing) ? 0 : NAN;
        if (!type->is_in_pool && resizing->nodes.len &&
            is_price_of_any_type(resizing, &pricing, capacity,
                                 price_of(catalog, &pricing, pool_type_example(type), capacity)))
            *sum = NAN;
        for (size_t i = 0; i < resizing->nodes.len && !isnan(*sum); i++)
            *sum += price_of(catalog, &pricing, resizing->nodes.at[i], capacity);
    }
}

static bool has_spot_price(const struct size_trial *trial)
{
    return !isnan(trial->prices[SPOT]) && trial->prices[SPOT] != trial->prices[ON_DEMAND];
}

/* Where some type has a spot price of its own, a price for any capacity type is an on-demand price. */
static double price_at(const struct sizing *sizing, const struct size_trial *trial, double share)
{
    bool lacks_spot = sizing->prices_tell_spot && trial->nodes && !has_spot_price(trial);
    double spot = lacks_spot ? NAN : trial->prices[SPOT];
    return (share > 0 ? share * spot : 0) + (share < 1 ? (1 - share) * trial->prices[ON_DEMAND] : 0);
}

static size_t count_priced(const struct sizing *sizing, double share)
{
    size_t count = 0;
    EACH (curve, sizing->curves)
        count += curve->best && !isnan(price_at(sizing, curve->best, share));
    return count;
}

static void choose_share(struct sizing *sizing, double share_asked)
{
    static const double pure_shares[] = { 0, 1 };
    EACH (curve, sizing->curves)
        sizing->prices_tell_spot |= curve->best && has_spot_price(curve->best);
    sizing->spot_basis = isnan(share_asked) ? SPOT_AS_IN_POOL : SPOT_AS_ASKED;
    sizing->spot_share = isnan(share_asked) ? sizing->pool_spot_share : share_asked;
    for (size_t i = 0; isnan(share_asked) && i < ARRAY_LEN(pure_shares); i++) {
        if (count_priced(sizing, pure_shares[i]) > count_priced(sizing, sizing->spot_share)) {
            sizing->spot_share = pure_shares[i];
            sizing->spot_basis = SPOT_AS_PRICED;
        }
    }
}

static double cpus_of(const struct size_curve *curve)
{
    return (double)curve->best->nodes * (double)amount_of(curve->model->node->allocatable, RESOURCE_CPU);
}

static bool is_better(const struct size_curve *a, const struct size_curve *b)
{
    double price_a = a->best->per_hour;
    double price_b = b->best->per_hour;
    if (size_curve_answers(a) != size_curve_answers(b))
        return size_curve_answers(a);
    if (isnan(price_a) || isnan(price_b)) {
        if (!isnan(price_a) || !isnan(price_b))
            return isnan(price_b);
        if (cpus_of(a) != cpus_of(b))
            return cpus_of(a) < cpus_of(b);
    } else if (fabs(price_a - price_b) > 1e-9 * price_b) {
        return price_a < price_b;
    }
    if (a->best->largest_first != b->best->largest_first)
        return b->best->largest_first;
    return a->best->nodes < b->best->nodes;
}

void pool_prices_choose(struct sizing *sizing, double share_asked)
{
    size_t choices = 0;
    choose_share(sizing, share_asked);
    EACH (curve, sizing->curves) {
        EACH (trial, curve->trials)
            trial->per_hour = price_at(sizing, trial, sizing->spot_share);
        choices += curve->best != NULL;
        if (curve->best && (!sizing->best || is_better(curve, sizing->best)))
            sizing->best = curve;
    }
    sizing->lacks_price =
        sizing->has_prices && choices > 1 && count_priced(sizing, sizing->spot_share) < choices;
}
