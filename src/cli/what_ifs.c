#include "cli/what_ifs.h"

#include "decode/prices.h"
#include "input/instance_types/instance_types.h"
#include "whatif/what_if.h"

int what_ifs_apply(struct invocation *call, struct trace *trace)
{
    const arguments *prices = flag_values(call, "prices");
    if (prices->len > 1)
        return error_set(&call->err, "--prices is given twice; put all the prices in one file");
    if (prices->len && prices_read_file(&trace->catalog, prices->at[0], &trace->prices, &call->err))
        return -1;
    const arguments *types = flag_values(call, "instance-types");
    if (types->len > 1)
        return error_set(&call->err, "--instance-types is given twice; put all the types in one file");
    if (instance_types_load(trace, types->len ? types->at[0] : NULL, &call->err))
        return -1;
    for (enum what_if kind = 0; kind < WHAT_IFS; kind++) {
        const arguments *given = flag_values(call, what_if_name(kind));
        EACH (text, *given)
            if (what_if_apply(trace, kind, *text, &call->err))
                return -1;
    }
    return 0;
}
