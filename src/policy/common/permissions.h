/* permissions.h - what only a command line may allow, and never a file: code to load, and hosts to contact */
#ifndef POLICY_COMMON_PERMISSIONS_H
#define POLICY_COMMON_PERMISSIONS_H

#include "base/vec.h"

/* A zeroed one grants nothing.  Its texts must last until the policy is prepared. */
struct permissions {
    SPAN(const char *) plugin_files;
    SPAN(const char *) hosts; /* beyond loopback */
};

#endif
