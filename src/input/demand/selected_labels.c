#include "input/demand/selected_labels.h"

#include "base/hash.h"
#include "base/text.h"
#include "decode/kinds/workloads/cron_job.h"
#include "input/demand/operator_owners.h"

static void add_spec(struct selected_labels *selected, struct decoder *decoder, sym spec)
{
    if (spec && decode_pod_spec(decoder, spec)->has_pod_rules)
        map_set(&selected->texts, spec, 1);
}

static void gather(struct selected_labels *selected, const struct trace *trace, struct decoder *decoder)
{
    selected->is_gathered = true;
    EACH (pod, trace->history.pods)
        if (pod->shape && pod->shape->spec->has_pod_rules)
            map_set(&selected->texts, pod->shape->spec->text, 1);
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        add_spec(selected, decoder, version->write->pod_spec);
        if (object->kind == KIND_PDB || object->kind == KIND_SERVICE)
            map_set(&selected->texts, object->body, 1);
        else if (object->kind == KIND_CRON_JOB)
            add_spec(selected, decoder, ((const struct cron_job_spec *)object->decoded)->template.spec);
        else if (object->kind == KIND_OPERATOR_WORKLOAD)
            EACH (role, operated_by(version)->roles)
                add_spec(selected, decoder, role->spec);
    }
}

bool label_is_selected(struct selected_labels *selected, const struct trace *trace, struct decoder *decoder,
                       const char *key)
{
    if (!selected->is_gathered)
        gather(selected, trace, decoder);
    if (selected->texts.count == 0)
        return false;
    if (!map_get(&selected->answers, hash_text(key))) {
        struct text quoted = { 0 };
        bool found = false;
        text_format(&quoted, "\"%s\"", key);
        EACH (slot, selected->texts)
            found = found || (slot->value &&
                              strstr(catalog_text(&trace->catalog, (sym)slot->key), text_string(&quoted)));
        text_release(&quoted);
        map_set(&selected->answers, hash_text(key), 1 + found);
    }
    return map_get(&selected->answers, hash_text(key)) == 2;
}

void selected_labels_release(struct selected_labels *selected)
{
    map_release(&selected->texts);
    map_release(&selected->answers);
}
