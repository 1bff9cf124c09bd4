#include "analysis/common/paired.h"

#include <math.h>

#include "base/mem.h"
#include "base/text.h"

/* A relative difference this small is rounding error, from adding numbers in a different order. */
#define ROUNDING 1e-9

void paired_add(struct paired *paired, double baseline, double value)
{
    double difference = value - baseline;
    if (fabs(difference) <= ROUNDING * fabs(baseline))
        difference = 0;
    double pairs = (double)++paired->pairs;
    double deviation = difference - paired->difference;
    paired->rises += difference > 0;
    paired->falls += difference < 0;
    paired->baseline += (baseline - paired->baseline) / pairs;
    paired->value += (value - paired->value) / pairs;
    paired->difference += deviation / pairs;
    paired->squares += deviation * (difference - paired->difference);
}

/* A change in a duration never matters below this many seconds. */
#define LEAST_SECONDS 0.01

/* The chance that Student's t lies within ±sqrt(freedom) tan(angle): Abramowitz and Stegun, 26.7.3
 * and 26.7.4. */
static double chance_within(double angle, size_t freedom)
{
    double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1;
    double sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

static double critical_value(size_t pairs, double error_rate)
{
    if (pairs < 2)
        return 0;
    double low = 0;
    double high = M_PI_2;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(chance_within(middle, pairs - 1) < 1 - error_rate ? &low : &high) = middle;
    }
    return sqrt((double)(pairs - 1)) * tan(high);
}

/* Each time that the seeds are doubled is another chance of a false verdict, so each gets its share. */
static double share_of_error(size_t pairs)
{
    return pairs <= FEWEST_SEEDS ? 0.5 : pairs <= 2 * (size_t)FEWEST_SEEDS ? 0.25 : 0.0625;
}

struct criterion criterion_of_family(size_t pairs, size_t tests, double error_rate, double least_change)
{
    double each = error_rate * share_of_error(pairs) / (double)MAX(tests, 1);
    return (struct criterion){ critical_value(pairs, each), least_change };
}

struct criterion criterion_of_one(size_t pairs)
{
    return (struct criterion){ critical_value(pairs, 0.05), 0 };
}

double paired_margin(const struct paired *paired, struct criterion criterion)
{
    double pairs = (double)paired->pairs;
    return paired->pairs < 2 ? 0 : criterion.critical * sqrt(paired->squares / (pairs - 1) / pairs);
}

enum trend paired_trend(const struct paired *paired, struct criterion criterion,
                        const struct metric_info *info)
{
    double size = fabs(paired->difference);
    double margin = paired_margin(paired, criterion);
    double least =
        fmax(criterion.least_change * fabs(paired->baseline), same(info->unit, "s") ? LEAST_SECONDS : 0);
    if (size > margin && (size >= least || info->traits & METRIC_OF_WORK_DONE))
        return paired->difference > 0 ? TREND_RISE : TREND_FALL;
    return size + margin <= least ? TREND_FLAT : TREND_TOO_NOISY;
}

int paired_lean(const struct paired *paired, struct criterion criterion)
{
    bool unanimous = MAX(paired->rises, paired->falls) == paired->pairs;
    return unanimous || fabs(paired->difference) > paired_margin(paired, criterion)
               ? COMPARE(paired->difference, 0)
               : 0;
}
