/* stored_change.h - the values of the column `change` in the table `changes`, for its writer and its
 * readers */
#ifndef RESULTS_DB_STORED_CHANGE_H
#define RESULTS_DB_STORED_CHANGE_H

#include "base/text.h"

enum stored_change {
    STORED_PUT,
    STORED_DROP,
    STORED_ALLOWANCE,
    STORED_ZONE, /* only earlier releases write this */
    STORED_UPDATE,
    STORED_NOMINATE,
    STORED_RESERVE,
    STORED_RELEASE,
    STORED_BIND,
    STORED_PROVISION,
    STORED_CHANGES
};

static inline const char *stored_change_name(enum stored_change change)
{
    static const char *const names[STORED_CHANGES] = {
        [STORED_PUT] = "put",
        [STORED_DROP] = "drop",
        [STORED_ALLOWANCE] = "allowance",
        [STORED_ZONE] = "zone",
        [STORED_UPDATE] = "update",
        [STORED_NOMINATE] = "nominate",
        [STORED_RESERVE] = "reserve",
        [STORED_RELEASE] = "release",
        [STORED_BIND] = "bind",
        [STORED_PROVISION] = "provision",
    };
    return names[change];
}

/* Return STORED_CHANGES for a name that only a later release knows. */
static inline enum stored_change stored_change_named(const char *name)
{
    enum stored_change change = 0;
    while (change < STORED_CHANGES && !same(name, stored_change_name(change)))
        change++;
    return change;
}

#endif
