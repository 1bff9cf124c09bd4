#include "analysis/common/paired.h"

#include <math.h>

#include "base/mem.h"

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

/* The 97.5th percentile of Student's t.  Beyond the table, a series expansion around the normal distribution
 * is accurate to 0.001. */
static double student(size_t freedom)
{
    static const double table[] = { 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306,
                                    2.262,  2.228, 2.201, 2.179, 2.160, 2.145, 2.131 };
    double n = (double)freedom;
    return freedom <= ARRAY_LEN(table) ? table[freedom - 1] : 1.95996 + 2.37227 / n + 2.8225 / (n * n);
}

double paired_margin(const struct paired *paired)
{
    double pairs = (double)paired->pairs;
    return paired->pairs < 2 ? NAN : student(paired->pairs - 1) * sqrt(paired->squares / (pairs - 1) / pairs);
}

int paired_sign(const struct paired *paired)
{
    return paired->pairs > 1 && fabs(paired->difference) <= paired_margin(paired)
               ? 0
               : COMPARE(paired->difference, 0);
}

int paired_lean(const struct paired *paired)
{
    bool unanimous = MAX(paired->rises, paired->falls) == paired->pairs;
    return unanimous ? COMPARE(paired->difference, 0) : paired_sign(paired);
}
