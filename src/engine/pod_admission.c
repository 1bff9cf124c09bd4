/* pod_admission.c - what the API server's admission plugins, and controllers in their place, do to a new pod
 */
#include "engine/refused_creators.h"
#include "run/gated_fields.h"

static bool is_refused(struct engine *engine, const struct creator *creator, const struct shape *shape,
                       struct reason *reason, struct text *why)
{
    const struct catalog *catalog = &engine->trace->catalog;
    const struct forbidden_spec *forbidden = demand_forbidden_spec(&engine->trace->demand, shape);
    if (forbidden) {
        *reason =
            (struct reason){ CAUSE_LIMIT_RANGE, catalog_text(catalog, forbidden->limit_range), engine->now };
        text_format(why, "%s", catalog_text(catalog, forbidden->reason));
        return true;
    }
    EACH (informer, engine->informers) {
        struct controller *controller = informer->controller;
        if (controller->ops->admit_pod &&
            !controller->ops->admit_pod(controller, &(struct pod_request){ shape, creator->workload })) {
            *reason = (struct reason){ CAUSE_ADMISSION, NULL, engine->now };
            text_format(why, "an admission plugin refused the pod");
            return true;
        }
    }
    const struct object *quota =
        quota_accounts_refusing(&engine->quota_accounts, engine->cluster->catalog,
                                shape_in_release(&engine->run->settings, shape), why);
    if (quota) {
        sym name = symbols_find(&catalog->symbols,
                                catalog_full_name(engine->run->catalog, quota->namespace, quota->name).text);
        *reason = (struct reason){ CAUSE_RESOURCE_QUOTA, name == NONE ? NULL : catalog_text(catalog, name),
                                   engine->now };
    }
    return quota;
}

bool pod_is_admitted(struct engine *engine, const struct creator *creator, const struct shape *shape)
{
    struct reason reason;
    struct text why = { 0 };
    if (!is_refused(engine, creator, shape, &reason, &why))
        return true;
    creator_refuse(engine, creator, reason, text_string(&why));
    text_release(&why);
    return false;
}

const struct shape *pod_mutate(struct engine *engine, const struct shape *shape)
{
    if (engine->mutates_pods)
        EACH (informer, engine->informers)
            if (informer->controller->ops->mutate_pod)
                shape = informer->controller->ops->mutate_pod(informer->controller, shape);
    return shape;
}
