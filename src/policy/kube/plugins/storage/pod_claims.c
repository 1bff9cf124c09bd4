#include "policy/kube/plugins/storage/pod_claims.h"

void refuse_for_claim(const struct call *call, uint32_t claim, const char *format, ...)
{
    const struct catalog *catalog = call->cycle->cluster->catalog;
    struct claim_refusal *refusal = call->state;
    int size = snprintf(refusal->text, sizeof refusal->text, "persistentvolumeclaim \"%.253s\" ",
                        catalog_text(catalog, catalog->names[KIND_PVC].at[claim].name));
    va_list args;
    va_start(args, format);
    vsnprintf(refusal->text + size, sizeof refusal->text - (size_t)size, format, args);
    va_end(args);
    call->cycle->refusal = refusal->text;
}

bool is_about_own_claim(const struct call *call, const struct cluster_event *event)
{
    EACH (id, call->cycle->shape->pvcs)
        if (event->object_after->kind == KIND_PVC && event->object_after->id == *id)
            return true;
    return false;
}
