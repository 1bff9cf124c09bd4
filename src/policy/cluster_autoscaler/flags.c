/* flags.c - turning Cluster Autoscaler's flags into settings, expanders and limits */
#include "base/text.h"
#include "decode/autoscaler_flags.h"
#include "policy/cluster_autoscaler/reading.h"

static int parse_expanders(const char *value, struct expanders *out, struct error *err)
{
    struct expanders expanders = { 0 };
    char *copy = mem_string(value);
    int status = 0;
    for (char *rest = copy; rest && status == 0;) {
        const char *name = strsep(&rest, ",");
        int index = word_index(EXPANDER_NAMES, name);
        if (index < 0 || expanders.len == EXPANDERS)
            status = error_set(err, "podsim has no expander \"%.40s\"; write each of these at most once: %s",
                               name, EXPANDER_NAMES);
        else
            expanders.at[expanders.len++] = (enum expander)index;
    }
    free(copy);
    if (status == 0)
        *out = expanders;
    return status;
}

static int parse_limits(struct catalog *catalog, const char *value, struct autoscaler_flags *flags,
                        struct error *err)
{
    char *copy = mem_string(value);
    int status = 0;
    for (char *rest = copy; rest && status == 0;) {
        char *name = strsep(&rest, " ");
        const char *least = strsep(&name, ":");
        const char *most = strsep(&name, ":");
        int64_t min = 0;
        int64_t max = 0;
        if (!name || !parse_integer(least, &min) || !parse_integer(most, &max) || min < 0 || max < min)
            status =
                error_set(err, "it does not give a group's sizes; write MIN:MAX:NAME, as in 1:10:workers");
        else
            APPEND(&catalog->arena, flags->limits,
                   (struct group_limits){ catalog_intern(catalog, name), (int32_t)MIN(min, LARGEST_POOL),
                                          (int32_t)MIN(max, LARGEST_POOL) });
    }
    free(copy);
    return status;
}

static int apply_flag(const struct component_reading *reading, struct autoscaler_flags *flags,
                      struct child entry, enum origin origin, struct error *err)
{
    struct catalog *catalog = reading->decoder->catalog;
    const struct autoscaler_flag *flag = autoscaler_flag_of_key(entry.key);
    const char *value = value_text(entry.value);
    if (!flag)
        return 0;
    if (flag->setting)
        return settings_parse(&reading->policy->settings, flag->setting, value, origin, err);
    if (same(flag->name, "expander"))
        return parse_expanders(value, &flags->expanders, err);
    if (same(flag->name, "nodes"))
        return parse_limits(catalog, value, flags, err);
    if (same(flag->name, "balancing-label"))
        flags->balancing_labels = catalog_intern(catalog, value);
    if (same(flag->name, "balancing-ignore-label"))
        flags->ignored_labels = catalog_intern(catalog, value);
    flags->discovers_groups |= same(flag->name, "node-group-auto-discovery");
    notes_add(
        &reading->policy->notes, NOTE_UNMODELLED_PLUGIN, flag->form == FLAG_UNMODELLED, flag->name,
        "flags of Cluster Autoscaler limit its scaling in a way that podsim does not model, so it may add "
        "or remove nodes that the real one would not");
    return 0;
}

/* A wrong value is an error in a policy.  In the input, which is not the user's to correct, it is a warning.
 */
static void apply_flags(const struct component_reading *reading, struct node_pools *pools, sym set,
                        enum origin origin)
{
    struct decoder *decoder = reading->decoder;
    pools->flags = (struct autoscaler_flags){ .given = true };
    EACH_CHILD (entry, decode_json(decoder, set)) {
        struct error err;
        if (apply_flag(reading, &pools->flags, entry, origin, &err) == 0)
            continue;
        const char *name = entry.key + strlen(FLAG_PREFIX);
        if (origin == FROM_POLICY)
            decode_fail(decoder, name, "--%s: %s", name, err.message);
        else
            notes_add(
                &reading->policy->notes, NOTE_UNMODELLED_PLUGIN, 1, name,
                "flags of Cluster Autoscaler in the input have a value that podsim cannot use, so it assumes "
                "their defaults; add a file of the flags to -p");
    }
}

bool has_autoscaler_flags(struct value document)
{
    const char *kind = text_at(document, "kind");
    return same(kind, FLAGS_KIND) || (is_one_of(kind, "Deployment Pod") && runs_cluster_autoscaler(document));
}

static json_t *listed_flags(struct value flags)
{
    json_t *set = json_object();
    EACH_CHILD (entry, flags)
        if (autoscaler_flag_of_key(entry.key))
            json_object_set_new(set, entry.key, json_string(value_text(entry.value)));
    return set;
}

void read_autoscaler_flags(const struct component_reading *reading, struct node_pools *pools,
                           struct value document)
{
    json_t *set = same(text_at(document, "kind"), FLAGS_KIND) ? listed_flags(value_at(document, "flags"))
                                                              : autoscaler_flags_in_object(document);
    json_array_append_new(reading->resolved, json_pack("{sssO}", "kind", FLAGS_KIND, "flags", set));
    apply_flags(reading, pools, decode_intern(reading->decoder, set), FROM_POLICY);
}

static bool shows_cluster_autoscaler(const struct trace *trace)
{
    EACH (write, trace->writes)
        if (write->kind == KIND_NODE &&
            strstr(catalog_text(&trace->catalog, write->client), "cluster-autoscaler"))
            return true;
    return false;
}

/* The last Deployment decides, or else the last pod. */
void read_flags_of_trace(const struct component_reading *reading, struct node_pools *pools,
                         const struct trace *trace)
{
    const struct write *last = NULL;
    EACH (write, trace->writes) {
        bool may_win =
            write->kind == KIND_DEPLOYMENT || (write->kind == KIND_POD && (!last || last->kind == KIND_POD));
        if (may_win && write->annotations &&
            strstr(catalog_text(&trace->catalog, write->annotations), FLAG_PREFIX PROVIDER_FLAG))
            last = write;
    }
    if (last)
        apply_flags(reading, pools, last->annotations, FROM_TRACE);
    else if (shows_cluster_autoscaler(trace))
        notes_add(
            &reading->policy->notes, NOTE_GUESS, 1, "",
            "logs show a Cluster Autoscaler but not its flags, so podsim assumes the default of each setting "
            "that the policy does not give; add its Deployment, or a file of its flags, to -p");
}
