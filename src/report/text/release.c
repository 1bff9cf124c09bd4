#include "report/text/release.h"

#include "report/render/format.h"
#include "report/render/release.h"

#define LABEL "Kubernetes"

void print_release(FILE *out, const struct settings *settings)
{
    struct text line = { 0 };
    describe_release(settings_version(settings), setting_origin_name(settings, SET_KUBERNETES_VERSION),
                     &line);
    print_labelled(out, LABEL, "%s", text_string(&line));
    text_release(&line);
}

void add_release_json(json_t *object, const struct settings *settings)
{
    json_object_set_new(object, "kubernetes",
                        json_pack("{ssssss}", "version", version_text(settings_version(settings)).text,
                                  "source", setting_origin_name(settings, SET_KUBERNETES_VERSION),
                                  "modelled_as", version_text(settings_release(settings).version).text));
}

void print_stored_release(FILE *out, struct database *database, int64_t run_id)
{
    struct text line = { 0 };
    if (describe_stored_release(database, run_id, &line))
        print_labelled(out, LABEL, "%s", text_string(&line));
    text_release(&line);
}

static void print_changes(FILE *out, struct kube_release baseline, struct kube_release other)
{
    EACH_BIT (bit, baseline.features ^ other.features) {
        enum feature feature = (enum feature)bit;
        kube_version holder = release_has(other, feature) ? other.version : baseline.version;
        if (feature_effect(feature))
            print_labelled(out, "", "only in v%s: %s", version_text(holder).text, feature_effect(feature));
    }
}

void print_compared_releases(FILE *out, struct database *database, const struct subject *comparison)
{
    struct text line = { 0 };
    kube_version baseline = describe_stored_release(database, comparison->runs.at[0].id, &line);
    print_stored_release(out, database, comparison->runs.at[0].id);
    EACH (run, comparison->runs) {
        text_reset(&line);
        kube_version version = describe_stored_release(database, run->id, &line);
        if (!baseline || !version || version == baseline)
            continue;
        print_labelled(out, "", "under %s: v%s", run->name, version_text(version).text);
        print_changes(out, release_of(baseline), release_of(version));
    }
    text_release(&line);
}
