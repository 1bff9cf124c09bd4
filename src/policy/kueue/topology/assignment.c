/* assignment.c - choose the domains for a pod set
 *
 * A required or preferred set takes the domain of its level that has the least room and yet enough.  If there
 * is none, a preferred set tries the levels above, and then several of the widest domains.  Below that level,
 * the pods go to as few domains as possible.  An unconstrained set takes the fullest domain of the lowest
 * level that holds it whole, or else fills the fullest ones first. */
#include "policy/kueue/topology/topology.h"

/* A domain of the current level, and its room, or the pods that it takes. */
struct pick {
    uint32_t domain;
    int64_t pods;
};

typedef VEC(struct pick) picks;

static int most_room_first(const void *left, const void *right)
{
    const struct pick *a = left;
    const struct pick *b = right;
    return a->pods != b->pods ? COMPARE(b->pods, a->pods) : COMPARE(a->domain, b->domain);
}

static int least_room_first(const void *left, const void *right)
{
    const struct pick *a = left;
    const struct pick *b = right;
    return a->pods != b->pods ? COMPARE(a->pods, b->pods) : COMPARE(a->domain, b->domain);
}

static void offer(picks *offers, const domain_list *level, uint32_t first, size_t end)
{
    for (uint32_t domain = first; domain < end; domain++)
        if (level->at[domain].room > 0)
            vec_push(*offers, (struct pick){ domain, level->at[domain].room });
}

/* The first offer from `from` on with the least room that holds the pods, or NULL. */
static const struct pick *best_fit(const picks *offers, size_t from, int64_t pods)
{
    const struct pick *best = NULL;
    for (size_t i = from; i < offers->len; i++)
        if (offers->at[i].pods >= pods && (!best || offers->at[i].pods < best->pods))
            best = &offers->at[i];
    return best;
}

/* Reduce the offers, which together hold the pods, to those that are taken. */
static void take(picks *offers, int64_t pods, bool fullest_first)
{
    const struct pick *whole = best_fit(offers, 0, pods);
    if (whole)
        *offers = (picks){ memmove(offers->at, whole, sizeof *whole), 1, offers->cap };
    vec_sort(*offers, fullest_first ? least_room_first : most_room_first);
    for (size_t i = 0; i < offers->len; i++) {
        if (offers->at[i].pods >= pods) {
            offers->at[i] = (struct pick){ best_fit(offers, i, pods)->domain, pods };
            offers->len = i + 1;
        }
        pods -= offers->at[i].pods;
    }
}

static int64_t most_room(const domain_list *level)
{
    int64_t most = 0;
    EACH (domain, *level)
        most = MAX(most, domain->room);
    return most;
}

static int64_t total_room(const domain_list *level)
{
    int64_t total = 0;
    EACH (domain, *level)
        total += domain->room;
    return total;
}

static size_t first_level(const struct topology_tree *tree, const struct topology_search *search)
{
    struct topology_request request = search->set->topology;
    size_t level = tree->levels.len - 1;
    while (request.level && level > 0 && search->flavor->levels.at[level] != request.level)
        level--;
    while (request.mode == TOPOLOGY_PREFERRED && level > 0 &&
           most_room(&tree->levels.at[level]) < search->count)
        level--;
    return level;
}

static int by_domain(const void *left, const void *right)
{
    return COMPARE(((const struct pick *)left)->domain, ((const struct pick *)right)->domain);
}

int32_t topology_assign(struct topology_usage *usage, const struct topology_search *search, placements *out)
{
    const struct topology_tree *tree = topology_measure(usage, search);
    enum topology_mode mode = search->set->topology.mode;
    const domain_list *level = &tree->levels.at[first_level(tree, search)];
    int64_t room = mode == TOPOLOGY_REQUIRED ? most_room(level) : total_room(level);
    if (room < search->count)
        return (int32_t)room;
    picks taken = { 0 };
    offer(&taken, level, 0, level->len);
    take(&taken, search->count, mode == TOPOLOGY_UNCONSTRAINED);
    for (; level < &vec_last(tree->levels); level++) {
        picks children = { 0 };
        vec_sort(taken, by_domain);
        EACH (pick, taken)
            offer(&children, level + 1, level->at[pick->domain].first, level->at[pick->domain].end);
        take(&children, search->count, false);
        vec_release(taken);
        taken = children;
    }
    vec_sort(taken, by_domain);
    EACH (pick, taken)
        vec_push(*out,
                 (struct placement){ search->flavor, search->set->spec->requests, search->set_index,
                                     tree->nodes.at[level->at[pick->domain].first], (int32_t)pick->pods, 0 });
    vec_release(taken);
    return search->count;
}
