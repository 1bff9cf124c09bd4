#include "model/object.h"

int32_t int_or_percent_of(struct int_or_percent share, int32_t total, bool round_up)
{
    if (!share.percent)
        return share.value;
    int64_t pods = ((int64_t)share.value * total + (round_up ? 99 : 0)) / 100;
    return (int32_t)MIN(pods, INT32_MAX / 4);
}
