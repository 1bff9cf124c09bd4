/* queue_setting.h - a setting whose key names a queue: queues.NAME.weight, or queues.NAME.FIELD.RESOURCE */
#ifndef RUN_QUEUE_SETTING_H
#define RUN_QUEUE_SETTING_H

#include "base/error.h"

#define QUEUE_SETTING_PREFIX "queues."
#define QUEUE_AMOUNTS "quota deserved guarantee borrowingLimit lendingLimit"

struct queue_setting {
    char key[128], value[32];
    char queue[128], field[16], resource[128]; /* the parts of the key; a weight has no resource */
    int origin;                                /* an enum origin */
};

/* Return 0, or -1 with err set.  The caller sets `origin`. */
int queue_setting_parse(const char *key, const char *text, struct queue_setting *out, struct error *err);

#endif
