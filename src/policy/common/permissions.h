/* permissions.h - plugins to load and hosts to contact, which only the command line may allow, never a
 * file */
#ifndef POLICY_COMMON_PERMISSIONS_H
#define POLICY_COMMON_PERMISSIONS_H

#include "base/vec.h"

/* A zeroed struct allows nothing.  The texts must last until the policy is prepared. */
struct permissions {
    SPAN(const char *) plugin_files;
    SPAN(const char *) hosts; /* loopback is always allowed */
};

#endif
