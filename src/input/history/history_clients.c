/* history_clients.c - recognises a scheduler of any name by its bindings
 *
 * The role goes into the client's text.  It therefore survives --anonymize, and a time range in which the
 * scheduler binds nothing. */
#include "base/hash.h"
#include "input/history/history_builder.h"
#include "model/clients.h"

/* Map each client that binds pods, and has no role by its name, to its text as a scheduler. */
static struct map find_unnamed_schedulers(struct trace *trace, const sorted_writes *sorted)
{
    struct map seen = { 0 };
    struct map schedulers = { 0 };
    EACH (entry, *sorted) {
        sym client = (*entry)->client;
        if ((*entry)->verb != VERB_BIND || !client || map_add(&seen, client, 1) > 1)
            continue;
        const char *text = catalog_text(&trace->catalog, client);
        /* An export may lack both the user and the user agent, and then all clients look alike. */
        if (client_role(text) == CLIENT_OTHER && !same(text, " "))
            map_set(&schedulers, client,
                    symbols_format(&trace->catalog.symbols, "%s %s", text,
                                   client_role_word(CLIENT_OTHER_SCHEDULER)));
    }
    map_release(&seen);
    return schedulers;
}

void history_mark_schedulers(struct trace *trace, sorted_writes *sorted)
{
    struct map schedulers = find_unnamed_schedulers(trace, sorted);
    struct map creators = { 0 }; /* by pod, for the pods that such clients created */
    for (size_t i = 0; schedulers.count && i < sorted->len; i++) {
        const struct write *write = sorted->at[i];
        sym as_scheduler = write->kind == KIND_POD ? (sym)map_get(&schedulers, write->client) : 0;
        if (!as_scheduler)
            continue;
        uint64_t pod = key_pair(write->namespace, write->name);
        if (write->verb == VERB_CREATE)
            map_set(&creators, pod, write->client);
        /* A client that deletes a pod of its own making acts as the pod's owner, and preempts nothing. */
        if (map_get(&creators, pod) == write->client || write->verb == VERB_DELETE_MATCHING)
            continue;
        struct write *marked = write_copy(trace, write);
        marked->client = as_scheduler;
        sorted->at[i] = marked;
    }
    map_release(&schedulers);
    map_release(&creators);
}
