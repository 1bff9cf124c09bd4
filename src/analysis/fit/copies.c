#include "analysis/fit/copies.h"

#include "input/objects/cron_jobs.h"

static bool is_copied(const struct trace *trace, const struct fit_item *item)
{
    return item->applied && item->pods &&
           (item->type != ITEM_SERVICE ||
            trace->demand.workloads.at[item->workloads.at[0]].kind != KIND_DAEMON_SET);
}

int64_t copy_size_of(const struct trace *trace, const fit_items *items)
{
    int64_t pods = 0;
    EACH (item, *items)
        pods += is_copied(trace, item) ? item->pods : 0;
    return pods;
}

static sym copy_name(const struct copier *copier, const char *name, int64_t number)
{
    return symbols_format(&copier->decoder->catalog->symbols, "%s-copy%lld", name, (long long)number);
}

void drop_copy_suffix(struct full_name *name)
{
    char *dash = strrchr(name->text, '-');
    if (dash && starts_with(dash, "-copy"))
        *dash = '\0';
}

static json_t *load(const struct copier *copier, sym text)
{
    json_t *tree = json_loads(catalog_text(copier->decoder->catalog, text), 0, NULL);
    return tree ? tree : json_object();
}

/* A claim that names its volume cannot have a copy. */
static bool is_copied_claim(const struct copier *copier, const struct applied_manifest *applied)
{
    const struct write *write = applied->write;
    return applied->effect == APPLY_CREATED &&
           (write->kind == KIND_RESOURCE_CLAIM ||
            (write->kind == KIND_PVC &&
             ((const struct pvc_spec *)decode_body(copier->decoder, KIND_PVC, write->body))->volume == NONE));
}

/* A member of a pod's spec that names a claim. */
struct claim_reference {
    enum kind kind;
    json_t *holder;
    const char *key;
};

static void refer_to_copy(const struct copier *copier, sym namespace, struct claim_reference reference,
                          int64_t number)
{
    struct catalog *catalog = copier->decoder->catalog;
    const char *name = json_string_value(json_object_get(reference.holder, reference.key));
    sym claim = name ? symbols_find(&catalog->symbols, name) : NONE;
    EACH (applied, copier->replay->applied) {
        if (applied->write->kind != reference.kind || applied->write->name != claim ||
            applied->write->namespace != namespace || !is_copied_claim(copier, applied))
            continue;
        sym own = copy_name(copier, catalog_text(catalog, claim), number);
        json_object_set_new(reference.holder, reference.key, json_string(catalog_text(catalog, own)));
    }
}

static sym with_own_claims(const struct copier *copier, const struct write *write, int64_t number)
{
    const struct pod_spec *decoded =
        write->pod_spec ? decode_pod_spec(copier->decoder, write->pod_spec) : NULL;
    if (!decoded || decoded->pvc_names.len + decoded->resource_claims.len == 0)
        return write->pod_spec;
    json_t *spec = load(copier, write->pod_spec);
    json_t *volumes = json_object_get(spec, "volumes");
    json_t *claims = json_object_get(spec, "resourceClaims");
    for (size_t i = 0; i < json_array_size(volumes); i++) {
        json_t *source = json_object_get(json_array_get(volumes, i), "persistentVolumeClaim");
        refer_to_copy(copier, write->namespace, (struct claim_reference){ KIND_PVC, source, "claimName" },
                      number);
    }
    for (size_t i = 0; i < json_array_size(claims); i++)
        refer_to_copy(
            copier, write->namespace,
            (struct claim_reference){ KIND_RESOURCE_CLAIM, json_array_get(claims, i), "resourceClaimName" },
            number);
    return decode_intern(copier->decoder, spec);
}

static void add_write(const struct copier *copier, struct write write, int64_t number, usec time)
{
    if (number > 1) {
        write.name = copy_name(copier, catalog_text(copier->decoder->catalog, write.name), number);
        write.pod_spec = with_own_claims(copier, &write, number);
    }
    write.time = write.received = time;
    write.deleted = NEVER;
    vec_push(*copier->writes, write);
}

static void add_runs(const struct copier *copier, const struct fit_item *item, int64_t number, usec time)
{
    struct catalog *catalog = copier->decoder->catalog;
    const struct write *cron_job = item->applied->write;
    for (int64_t run = 1; run <= item->overlap; run++) {
        sym name = symbols_format(&catalog->symbols, "%s-run%lld", catalog_text(catalog, cron_job->name),
                                  (long long)run);
        struct write job = cron_job_make_job(copier->decoder, cron_job, name, time);
        job.client = cron_job->client;
        job.owner_kind = job.owner_name = 0;
        add_write(copier, job, number, time);
    }
}

void add_cron_runs_as_jobs(const struct copier *copier)
{
    EACH (item, *copier->items)
        if (item->type == ITEM_CRON_JOB)
            add_runs(copier, item, 1, item->from);
}

/* The manifest may leave the replicas to the live object, or to an autoscaler. */
static struct write with_replicas(const struct copier *copier, const struct fit_item *item)
{
    struct write write = *item->applied->write;
    json_t *body = load(copier, write.body);
    json_object_set_new(member_or_create(body, "spec", json_object), "replicas", json_integer(item->pods));
    write.body = decode_intern(copier->decoder, body);
    return write;
}

void add_copy(const struct copier *copier, int64_t number, usec time)
{
    EACH (applied, copier->replay->applied)
        if (is_pod_of_change(applied) || is_copied_claim(copier, applied))
            add_write(copier, *applied->write, number, time);
    EACH (item, *copier->items) {
        if (!is_copied(copier->replay->trace, item) || item->type == ITEM_PODS)
            continue;
        if (item->type == ITEM_CRON_JOB)
            add_runs(copier, item, number, time);
        else
            add_write(copier,
                      item->type == ITEM_SERVICE ? with_replicas(copier, item) : *item->applied->write,
                      number, time);
    }
}
