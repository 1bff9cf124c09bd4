#include "input/objects/applying.h"

#include "base/hash.h"
#include "base/text.h"
#include "input/objects/stored_template.h"

struct template_digests {
    uint64_t stored;
    uint64_t unrestarted; /* without the annotation that `kubectl rollout restart` adds */
    uint64_t defaulted;   /* see defaulted_revision; 0 if it is not needed */
};

struct value applying_with_namespace(const struct applying *applying, struct decoder *decoder,
                                     struct value object, struct parser **parser)
{
    struct brief room;
    const char *stated = value_scalar(value_at(object, "metadata.namespace"), &room);
    if (*stated && !same(stated, applying->namespace))
        decode_fail(decoder, stated,
                    "%s %s is in the namespace \"%s\", and -n gives \"%s\", which kubectl refuses; leave out "
                    "-n, or the object's namespace",
                    text_at(object, "kind"), text_at(object, "metadata.name"), stated, applying->namespace);
    if (*stated)
        return object;
    json_t *tree = field_filter_copy_whole(object);
    json_object_set_new(member_or_create(tree, "metadata", json_object), "namespace",
                        json_string(applying->namespace));
    char *text = canonical_json(tree);
    struct value named;
    *parser = parser_create();
    bool failed = parser_parse(*parser, text, &named);
    free(text);
    return failed ? object : named;
}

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
    arena_release(&applying->arena);
}
