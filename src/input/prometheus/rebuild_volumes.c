/* rebuild_volumes.c - writes the claims and volumes whose reach metrics show
 *
 * Metrics lack a volume's node affinity.  But a local volume is on its pod's node, and every node reaches
 * NFS. Other claims are left out, so they get the guess of any claim that the input lacks. */
#include "input/history/history_builder.h"
#include "input/prometheus/rebuild_internal.h"

enum { LOCAL_PATH, HOST_PATH, NFS_SERVER };

static bool is_in_other_input(const struct rebuild *rebuild, const struct lifetime *lifetime)
{
    struct catalog *catalog = &rebuild->reader->trace->catalog;
    struct write write = { .kind = (uint8_t)lifetime->kind,
                           .namespace = catalog_intern(catalog, lifetime->namespace),
                           .name = catalog_intern(catalog, lifetime->name) };
    return map_get(&rebuild->other_input, write_identity(&write));
}

/* By a node's name.  Other input is written first, and knows the label best. */
static struct map find_hostnames(struct trace *trace)
{
    struct map hostnames = { 0 };
    EACH (write, trace->writes) {
        if (write->kind != KIND_NODE || map_get(&hostnames, write->name))
            continue;
        sym hostname =
            labels_get(catalog_labels(&trace->catalog, write->labels), trace->catalog.hostname_key);
        map_set(&hostnames, write->name, hostname == NONE ? 0 : hostname);
    }
    return hostnames;
}

static json_t *reach_json(const char *hostname)
{
    return json_pack("{s{s[{s[{sssss[s]}]}]}}", "required", "nodeSelectorTerms", "matchExpressions", "key",
                     HOSTNAME_LABEL, "operator", "In", "values", hostname);
}

static void add_bound_object(struct rebuild *rebuild, const struct rebuilt *object, json_t *spec)
{
    add_snapshot_write(
        rebuild,
        capture_rebuilt(rebuild, object, json_pack("{sos{ss}}", "spec", spec, "status", "phase", "Bound")));
}

/* A claim that was bound during a history follows the replay's first pod instead. */
static void write_claim(struct rebuild *rebuild, const struct rebuilt *claim, const char *hostname)
{
    const struct lifetime *lifetime = claim->lifetime;
    const char *name =
        label_text(&rebuild->lifetimes, series_at(lifetime, FAMILY_BOUND_VOLUME, lifetime->first_seen), 0);
    const struct rebuilt *volume = find_rebuilt(rebuild, KIND_VOLUME, "", name, lifetime->first_seen);
    const struct series *source = volume ? last_series(volume->lifetime, FAMILY_VOLUME_SOURCE) : NULL;
    if (!source || !is_there_at_start(rebuild, claim) || is_in_other_input(rebuild, lifetime) ||
        is_in_other_input(rebuild, volume->lifetime))
        return;
    bool is_local = *hostname && (source->labels[LOCAL_PATH] || source->labels[HOST_PATH]);
    if (!is_local && !source->labels[NFS_SERVER])
        return;
    const char *mode = is_local ? "ReadWriteOnce" : "ReadWriteMany";
    add_bound_object(rebuild, volume,
                     json_pack("{s[s]s{ssss}so*}", "accessModes", mode, "claimRef", "namespace",
                               lifetime->namespace, "name", lifetime->name, "nodeAffinity",
                               is_local ? reach_json(hostname) : NULL));
    add_bound_object(rebuild, claim, json_pack("{s[s]ss}", "accessModes", mode, "volumeName", name));
    if (is_local)
        rebuild_note(
            rebuild, NOTE_GUESS, claim,
            "PersistentVolumeClaims have a local or hostPath volume in the metrics, so their pods are kept "
            "on their recorded node; `kubectl get pv,pvc -A -o yaml` has the true node affinity");
}

/* By claim: the hostname of its pods' node, or NONE if they ran on several. */
static struct map find_hosts_of_claims(const struct rebuild *rebuild)
{
    struct trace *trace = rebuild->reader->trace;
    struct map hostnames = find_hostnames(trace);
    struct map hosts = { 0 };
    EACH_OF_KIND(pod, rebuild, KIND_POD)
    {
        int64_t host =
            pod->node ? map_get(&hostnames, symbols_find(&trace->catalog.symbols, pod->node_name)) : 0;
        series_list claims = series_of(pod->lifetime, FAMILY_VOLUME_CLAIM);
        for (size_t i = 0; host && i < claims.len; i++) {
            uintptr_t claim =
                (uintptr_t)find_rebuilt(rebuild, KIND_PVC, pod->lifetime->namespace,
                                        label_text(&rebuild->lifetimes, &claims.at[i], 1), pod->bound);
            int64_t known = map_get(&hosts, claim);
            map_set(&hosts, claim, known && known != host ? NONE : host);
        }
    }
    map_release(&hostnames);
    return hosts;
}

int rebuild_write_volumes(struct rebuild *rebuild)
{
    struct map hosts = find_hosts_of_claims(rebuild);
    EACH_OF_KIND(claim, rebuild, KIND_PVC)
    {
        sym host = (sym)map_get(&hosts, (uintptr_t)claim);
        bool is_made_again =
            claim < &vec_last(rebuild->objects) && have_one_name(claim->lifetime, claim[1].lifetime);
        if (!is_made_again)
            write_claim(rebuild, claim,
                        host == NONE ? "" : catalog_text(&rebuild->reader->trace->catalog, host));
    }
    map_release(&hosts);
    return rebuild->reader->decoder.failed ? -1 : 0;
}
