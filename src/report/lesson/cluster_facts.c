#include "report/lesson/cluster_facts.h"

#include "model/devices/specs.h"

/* The kubelet's default, which is not worth stating. */
enum { USUAL_PODS = 110 };

void describe_node(const struct catalog *catalog, const struct object *node, struct text *out)
{
    static const char *const effects[] = { "", "NoSchedule", "PreferNoSchedule", "NoExecute" };
    const char *separator = "";
    EACH (amount, node->node->allocatable) {
        if (amount->resource == RESOURCE_PODS && amount->value == USUAL_PODS)
            continue;
        text_format(out, "%s%s %s", separator, quantity_text(amount->resource, (double)amount->value).text,
                    catalog_resource_name(catalog, amount->resource));
        separator = ", ";
    }
    EACH (label, *node->labels)
        if (label->key != catalog->hostname_key)
            text_format(out, "; label %s=%s", catalog_text(catalog, label->key),
                        catalog_text(catalog, label->value));
    EACH (taint, node->node->taints)
        if (taint->key != catalog->cordon_key)
            text_format(out, "; taint %s%s%s:%s", catalog_text(catalog, taint->key), taint->value ? "=" : "",
                        catalog_text(catalog, taint->value), effects[taint->effect]);
    if (node->node->unschedulable)
        text_format(out, "; cordoned");
}

static struct cluster_fact *add_fact(cluster_facts *facts)
{
    vec_push(*facts, (struct cluster_fact){ 0 });
    return &vec_last(*facts);
}

static void add_node(cluster_facts *facts, const struct catalog *catalog, const struct object *node)
{
    struct text description = { 0 };
    struct cluster_fact *alike = NULL;
    describe_node(catalog, node, &description);
    EACH (fact, *facts)
        if (same(text_string(&fact->text), text_string(&description)))
            alike = fact;
    alike = alike ? alike : add_fact(facts);
    text_format(&alike->subject, "%s%s", alike->subject.len ? ", " : "", catalog_text(catalog, node->name));
    text_release(&alike->text);
    alike->text = description;
}

static void add_slice(cluster_facts *facts, const struct catalog *catalog, const struct resource_slice *slice)
{
    if (!slice->devices.len)
        return;
    struct cluster_fact *fact = add_fact(facts);
    text_format(&fact->subject, "devices of %s", catalog_text(catalog, slice->driver));
    if (slice->node)
        text_format(&fact->subject, " on %s", catalog_text(catalog, slice->node));
    EACH (device, slice->devices)
        text_format(&fact->text, "%s%s", fact->text.len ? ", " : "", catalog_text(catalog, device->name));
}

static void add_budget(cluster_facts *facts, const struct catalog *catalog, const struct object *budget)
{
    const struct pdb_spec *spec = budget->pdb;
    struct cluster_fact *fact = add_fact(facts);
    text_format(&fact->subject, "PodDisruptionBudget %s", catalog_text(catalog, budget->name));
    if (spec->has_limit)
        text_format(&fact->text, "%s %d%s", spec->limits_unavailable ? "maxUnavailable" : "minAvailable",
                    spec->limit.value, spec->limit.percent ? "%" : "");
    else
        text_format(&fact->text, "allows no eviction");
}

cluster_facts cluster_facts_of(const struct frames *frames)
{
    const struct catalog *catalog = frames->run->catalog;
    cluster_facts facts = { 0 };
    struct node_diagram opening = opening_node_diagram(frames);
    EACH (node, frames->nodes)
        if (opening.nodes[*node])
            add_node(&facts, catalog, opening.nodes[*node]);
    node_diagram_release(&opening);
    EACH (step, frames->run->trace->demand.steps) {
        if (step->time > 0 || step->type != STEP_PUT)
            continue;
        if (step->object->kind == KIND_RESOURCE_SLICE)
            add_slice(&facts, catalog, step->object->decoded);
        else if (step->object->kind == KIND_PDB)
            add_budget(&facts, catalog, step->object);
    }
    return facts;
}

void cluster_facts_release(cluster_facts *facts)
{
    EACH (fact, *facts) {
        text_release(&fact->subject);
        text_release(&fact->text);
    }
    vec_release(*facts);
}
