#include "analysis/capacity/fit_admission.h"

#include "analysis/capacity/desired_storage.h"
#include "model/storage/claims.h"
#include "policy/common/extended_resources.h"
#include "run/gated_fields.h"

static void add_tolerations(struct fit_admission *admission, struct decoder *decoder,
                            const struct map *taints, const desired_pods_list *list)
{
    EACH (wanted, *list) {
        const struct shape *shapes[] = { wanted->shape, wanted->copy_shape };
        for (size_t i = 0; i < ARRAY_LEN(shapes); i++)
            if (shapes[i] && !map_get(&admission->tolerant_shapes, shapes[i]->id))
                map_set_pointer(&admission->tolerant_shapes, shapes[i]->id,
                                with_extended_resource_tolerations(decoder, shapes[i], taints));
    }
}

int fit_admission_prepare(struct fit_admission *admission, const struct trace *manifests,
                          struct trace *cluster, const desired_pods_list *wanted,
                          const struct settings *settings, struct error *err)
{
    struct decoder decoder;
    struct map taints = { 0 };
    *admission =
        (struct fit_admission){ .trace = cluster, .accounts.unseen = &cluster->demand.unseen_quota_use };
    decoder_init(&decoder, &cluster->catalog, err);
    EACH (version, manifests->history.versions)
        if (version->object->kind == KIND_RESOURCE_QUOTA && !version->gone)
            vec_push(admission->new_quotas, restate_object(&decoder, &manifests->catalog, version->object));
    EACH (version, cluster->history.versions)
        if (version->object->kind == KIND_NODE)
            add_resource_taints(&cluster->catalog, version->object, &taints);
    if (taints.count && own_flag(settings, &extended_resource_toleration_setting)) {
        desired_pods_list own = desired_pods_of_workloads(cluster, NEVER);
        add_tolerations(admission, &decoder, &taints, wanted);
        add_tolerations(admission, &decoder, &taints, &own);
        vec_release(own);
    }
    map_release(&taints);
    decoder_release(&decoder);
    return decoder.failed ? -1 : 0;
}

void fit_admission_release(struct fit_admission *admission)
{
    vec_release(admission->new_quotas);
    map_release(&admission->tolerant_shapes);
    quota_accounts_release(&admission->accounts);
}

void fit_admission_start(struct fit_admission *admission, const struct cluster *cluster)
{
    for (uint32_t id = 0; id < catalog_count(cluster->catalog, KIND_RESOURCE_QUOTA); id++)
        if (cluster_object(cluster, KIND_RESOURCE_QUOTA, id))
            quota_accounts_set(&admission->accounts, cluster_object(cluster, KIND_RESOURCE_QUOTA, id), true);
    EACH (quota, admission->new_quotas)
        quota_accounts_set(&admission->accounts, *quota, true);
    EACH (pod, cluster->pods)
        if (pod->shape)
            quota_accounts_count(&admission->accounts, cluster->catalog, pod->shape, 1);
}

const struct shape *fit_admission_admit(struct fit_admission *admission, const struct shape *shape,
                                        const struct settings *settings,
                                        const struct forbidden_spec *forbidden,
                                        struct admission_refusal *refusal)
{
    const struct catalog *catalog = &admission->trace->catalog;
    text_reset(&refusal->why);
    if (forbidden) {
        refusal->cause = CAUSE_LIMIT_RANGE;
        refusal->by = catalog_full_name(catalog, 0, forbidden->limit_range);
        text_format(&refusal->why, "%s", catalog_text(catalog, forbidden->reason));
        return NULL;
    }
    const struct object *quota = quota_accounts_refusing(&admission->accounts, catalog,
                                                         shape_in_release(settings, shape), &refusal->why);
    if (quota) {
        refusal->cause = CAUSE_RESOURCE_QUOTA;
        refusal->by = catalog_full_name(catalog, quota->namespace, quota->name);
        return NULL;
    }
    quota_accounts_count(&admission->accounts, catalog, shape_in_release(settings, shape), 1);
    const struct shape *tolerant = map_pointer(&admission->tolerant_shapes, shape->id);
    return tolerant ? tolerant : shape;
}

/* Note each quota that limits claims, or else workloads, in a namespace where the manifests have some. */
static void note_unchecked(const struct fit_admission *admission, const desired_pods_list *wanted,
                           bool of_claims, struct notes *notes)
{
    struct map concerned = { 0 }; /* namespaces */
    EACH (pods, *wanted)
        map_add(&concerned, pods->namespace,
                of_claims ? shape_claim_count(pods->shape) > 0 : pods->workload != NONE);
    EACH (account, admission->accounts.all) {
        const struct object *quota = account->quota;
        if (quota &&
            (of_claims ? quota_spec_of(quota)->limits_claims : quota_spec_of(quota)->limits_workloads) &&
            map_get(&concerned, quota->namespace))
            notes_count(notes, NOTE_INCOMPLETE_INPUT,
                        catalog_full_name(&admission->trace->catalog, quota->namespace, quota->name).text,
                        "ResourceQuotas limit %s, which podsim does not check; "
                        "check that with `kubectl describe quota`, then remove those limits from the input",
                        of_claims ? "the storage of the manifests' claims" : "the number of workloads");
    }
    map_release(&concerned);
}

void fit_admission_note_unchecked(const struct fit_admission *admission, const desired_pods_list *wanted,
                                  struct notes *notes)
{
    note_unchecked(admission, wanted, true, notes);
    note_unchecked(admission, wanted, false, notes);
}
