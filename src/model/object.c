#include "model/object.h"

int32_t int_or_percent_of(struct int_or_percent amount, int32_t total, bool round_up)
{
    if (!amount.percent)
        return amount.value;
    int64_t pods = ((int64_t)amount.value * total + (round_up ? 99 : 0)) / 100;
    return (int32_t)MIN(pods, INT32_MAX / 4);
}
