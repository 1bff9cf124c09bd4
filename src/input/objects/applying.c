#include "input/objects/applying.h"

#include "base/hash.h"
#include "base/text.h"
#include "input/objects/stored_template.h"

struct template_digests {
    uint64_t stored;
    uint64_t unrestarted; /* without the annotation that `kubectl rollout restart` adds */
    uint64_t defaulted;   /* see defaulted_revision; 0 if it is not needed */
};

void applying_add_template(struct applying *applying, const struct trace *trace, const struct write *write,
                           struct value template)
{
    if (write->owner_kind && write->kind == KIND_REPLICA_SET)
        return;
    struct template_digests *digests = map_pointer(&applying->templates, write->revision);
    if (!digests) {
        digests = ARENA_NEW(&applying->arena, struct template_digests, 1);
        bool was_restarted =
            value_exists(value_get(value_at(template, "metadata.annotations"), RESTARTED_AT));
        digests->stored = stored_template_digest(template, NULL);
        digests->unrestarted =
            was_restarted ? stored_template_digest(template, RESTARTED_AT) : digests->stored;
        map_set_pointer(&applying->templates, write->revision, digests);
    }
    /* Of a template in a log or a trace file, only the revision is known. */
    bool follows_recording = trace->writes.len && trace->writes.at[0].source != SOURCE_MANIFEST;
    if (!digests->defaulted && write->source == SOURCE_MANIFEST && follows_recording)
        digests->defaulted = defaulted_revision(template);
}

static uint64_t key_of(const struct write *write, uint64_t digest)
{
    return hash_mix(hash_mix(write->kind, key_pair(write->namespace, write->name)), digest);
}

static void add_recorded(const struct applying *applying, const struct write *write, struct map *revisions)
{
    const struct template_digests *digests = map_pointer(&applying->templates, write->revision);
    map_set(revisions, key_of(write, digests ? digests->stored : write->revision), (int64_t)write->revision);
    if (digests)
        map_set(revisions, key_of(write, digests->unrestarted), (int64_t)write->revision);
}

static void match(const struct applying *applying, struct write *write, struct map *revisions)
{
    const struct template_digests *digests = map_pointer(&applying->templates, write->revision);
    if (!digests)
        return;
    int64_t known = map_get(revisions, key_of(write, digests->stored));
    known = known ? known : map_get(revisions, key_of(write, digests->defaulted));
    if (known)
        write->revision = (uint64_t)known;
    else
        map_set(revisions, key_of(write, digests->stored), (int64_t)write->revision);
}

void applying_match_templates(const struct applying *applying, struct trace *trace)
{
    struct map revisions = { 0 }; /* by object and digest */
    if (applying->templates.count == 0)
        return;
    EACH (write, trace->writes)
        if (write->source != SOURCE_MANIFEST && (write->flags & WRITE_WHOLE) && kind_is_workload(write->kind))
            add_recorded(applying, write, &revisions);
    EACH (write, trace->writes)
        if (write->source == SOURCE_MANIFEST && kind_is_workload(write->kind))
            match(applying, write, &revisions);
    map_release(&revisions);
}

void applying_release(struct applying *applying)
{
    map_release(&applying->templates);
    map_release(&applying->live_workloads);
    arena_release(&applying->arena);
}
