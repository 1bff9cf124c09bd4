#include "run/queue_setting.h"

#include <stdio.h>

#include "base/text.h"
#include "model/quantity.h"

/* The names of queues and of resources may both contain dots, so split the key at a known field name. */
static bool split(const char *name, struct queue_setting *out)
{
    for (const char *stop = strchr(name, '.'); stop; stop = strchr(stop + 1, '.')) {
        int size = (int)strcspn(stop + 1, ".");
        const char *rest = stop + 1 + size;
        snprintf(out->field, sizeof out->field, "%.*s", size, stop + 1);
        if (*rest ? is_one_of(out->field, QUEUE_AMOUNTS) && rest[1] : same(out->field, "weight")) {
            snprintf(out->queue, sizeof out->queue, "%.*s", (int)(stop - name), name);
            snprintf(out->resource, sizeof out->resource, "%s", *rest ? rest + 1 : "");
            return true;
        }
    }
    return false;
}

int queue_setting_parse(const char *key, const char *text, struct queue_setting *out, struct error *err)
{
    int64_t number = 0;
    *out = (struct queue_setting){ 0 };
    snprintf(out->key, sizeof out->key, "%s", key);
    snprintf(out->value, sizeof out->value, "%s", text);
    if (!split(key + strlen(QUEUE_SETTING_PREFIX), out))
        return error_set(
            err,
            "there is no setting \"%s\"; write queues.NAME.weight, or queues.NAME.FIELD.RESOURCE as in "
            "queues.default.quota.cpu, where FIELD is one of: " QUEUE_AMOUNTS,
            key);
    if (*out->resource)
        return quantity_parse(out->value, &number, err) ? error_place(err, "%s", key) : 0;
    if (!parse_integer(text, &number) || number < 1 || number > INT32_MAX)
        return error_set(err, "%s: \"%s\" is not a valid weight; write a whole number of at least 1", key,
                         text);
    return 0;
}
