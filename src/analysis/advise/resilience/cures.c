#include "analysis/advise/resilience/cures.h"

#include "analysis/advise/json_paths.h"
#include "base/hash.h"

/* Beyond the first of these, like items are joined into one. */
enum { MOST_SEPARATE_ITEMS = 3, MOST_NAMED = 5, MOST_CONFIRMATIONS = 4 };

/* To cure one faulty object. */
struct attempt {
    const struct observation *before;
    const struct cure *cure; /* the one that is being tried or has worked, or NULL */
    bool is_cured;
    struct observation after; /* without its cures */
};

struct search {
    struct adviser *adviser;
    const struct fault_finder *finder;
    struct survey first;
    VEC(struct attempt) attempts; /* the faulty objects, the worst first */
    /* The latest patch that was replayed, and what came of it. */
    const char *patch;
    struct survey latest;
};

void observation_add_cure(struct observation *observation, struct cure cure)
{
    size_t count = 0;
    while (observation->cures[count].patch)
        count++;
    assert(count < MOST_CURES);
    observation->cures[count] = cure;
}

void observation_add_rollout(struct observation *observation, struct findings *findings, struct cure cure)
{
    if (observation->recreates)
        cure.drawback = findings_text(
            findings, "%s Its strategy is Recreate, so it is down during the restart.", cure.drawback);
    observation_add_cure(observation, cure);
    if (observation->kind != KIND_DEPLOYMENT || observation->recreates)
        return;
    cure.patch = json_deep_copy(cure.patch);
    patch_set(cure.patch, "spec.strategy.rollingUpdate.maxUnavailable", json_integer(1));
    cure.change = findings_text(
        findings, "%s. It also sets maxUnavailable to 1, so that the rollout has room", cure.change);
    cure.drawback = findings_text(findings, "%s Rollouts run with one pod fewer.", cure.drawback);
    observation_add_cure(observation, cure);
}

json_t *observation_patch(struct observation *observation, struct findings *findings,
                          const struct catalog *catalog, const struct write *write)
{
    if (write && !write->owner_kind) {
        json_t *body = json_loads(catalog_text(catalog, write->body), 0, NULL);
        observation->recreates = same(member_text(body, "spec.strategy.type"), "Recreate");
        json_decref(body);
        return patch_of(write->kind, catalog_text(catalog, write->namespace),
                        catalog_text(catalog, write->name));
    }
    observation->hint =
        write ? findings_text(
                    findings, "It belongs to the %s %s, whose operator would undo a patch; change that.",
                    catalog_text(catalog, write->owner_kind), catalog_text(catalog, write->owner_name))
              : "podsim can try a patch only on a Deployment or a StatefulSet that is in the input.";
    return NULL;
}

bool survey_has_fault(const struct survey *survey)
{
    EACH (observation, survey->observations)
        if (observation->is_faulty)
            return true;
    return false;
}

static void survey_release(struct survey *survey)
{
    EACH (observation, survey->observations)
        for (size_t i = 0; i < MOST_CURES; i++)
            json_decref(observation->cures[i].patch);
    vec_release(survey->observations);
    *survey = (struct survey){ 0 };
}

static uint64_t key_of(const struct observation *observation)
{
    return hash_mix(observation->kind, hash_text(observation->subject));
}

static int worst_first(const void *left, const void *right)
{
    const struct observation *a = ((const struct attempt *)left)->before;
    const struct observation *b = ((const struct attempt *)right)->before;
    return a->share != b->share ? COMPARE(b->share, a->share) : strcmp(a->subject, b->subject);
}

static bool shows_cure(const struct observation *before, const struct observation *after)
{
    bool gains = after->has_other_cause && !before->has_other_cause && after->count > before->count;
    return (!after->is_faulty || gains) && after->waiting <= before->waiting;
}

/* Replay the cures of these attempts together.  Return how many they do not cure, or -1 on failure. */
static int try_cures(struct search *search, struct attempt *attempts, size_t count)
{
    json_t *manifests = json_array();
    for (size_t i = 0; i < count; i++)
        if (attempts[i].cure)
            json_array_append(manifests, attempts[i].cure->patch);
    const char *patch = patches_text(search->adviser->findings, manifests);
    json_decref(manifests);
    if (*patch && !(search->patch && same(patch, search->patch))) {
        survey_release(&search->latest);
        search->patch = patch;
        if (search->finder->run(search->adviser, patch, &search->latest))
            return -1;
    }

    struct map observed = { 0 };
    int failures = 0;
    EACH (observation, search->latest.observations)
        map_set_pointer(&observed, key_of(observation), observation);
    for (struct attempt *attempt = attempts; attempt < attempts + count; attempt++) {
        const struct observation *after =
            attempt->cure ? map_pointer(&observed, key_of(attempt->before)) : NULL;
        attempt->is_cured = after && shows_cure(attempt->before, after);
        attempt->after = after ? *after : (struct observation){ 0 };
        failures += attempt->cure && !attempt->is_cured;
    }
    map_release(&observed);
    return failures;
}

/* Leave a cure only with the attempts that it cures, in a replay that has no other cure in it. */
static int choose_cures(struct search *search)
{
    for (size_t round = 0; round < MOST_CURES + MOST_CONFIRMATIONS; round++) {
        EACH (attempt, search->attempts) {
            const struct cure *next = round < MOST_CURES ? &attempt->before->cures[round] : NULL;
            if (!attempt->is_cured)
                attempt->cure = next && next->patch ? next : NULL;
        }
        int failures = try_cures(search, search->attempts.at, search->attempts.len);
        if (failures <= 0)
            return failures;
    }
    EACH (attempt, search->attempts)
        attempt->is_cured = false;
    return 0;
}

static const char *measure_text(struct findings *findings, int64_t count, int64_t of)
{
    return findings_text(findings, "%s of %s", count_text((double)count).text, count_text((double)of).text);
}

static void add_effects(const struct search *search, const struct attempt *worst, bool has_others,
                        struct advice *item)
{
    struct findings *findings = search->adviser->findings;
    const struct effect *whole = &search->latest.whole;
    item->effects[0] =
        (struct effect){ findings_text(findings, "%s%s%s", search->finder->measure,
                                       has_others ? ", for " : "", has_others ? worst->before->subject : ""),
                         measure_text(findings, worst->before->count, worst->before->of),
                         measure_text(findings, worst->after.count, worst->after.of) };
    if (whole->measure && !same(whole->after, search->first.whole.after))
        item->effects[1] = (struct effect){ whole->measure, search->first.whole.after, whole->after };
}

/* It is not always the faulty object: an autoscaler may be cured by a patch of its quota. */
static const char *patched_name(struct findings *findings, const json_t *patch)
{
    const json_t *metadata = json_object_get(patch, "metadata");
    return findings_text(findings, "%s/%s", json_string_value(json_object_get(metadata, "namespace")),
                         json_string_value(json_object_get(metadata, "name")));
}

/* The latest replay was of these attempts' cures, and they all worked. */
static struct advice item_of(const struct search *search, const struct attempt *attempts, size_t count)
{
    struct findings *findings = search->adviser->findings;
    const struct fault_finder *finder = search->finder;
    const struct attempt *worst = attempts;
    const char **others = ARENA_NEW(&findings->arena, const char *, count);
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        others[i] = patched_name(findings, attempts[i].cure->patch);
        share += attempts[i].before->share;
    }
    struct advice item = {
        .subject = others[0],
        .other_subjects = { others + 1, count - 1 },
        .drawback = worst->after.cost ? worst->after.cost : worst->cure->drawback,
        .value = value_of_risk(finder->risk, share),
        .remedy.patch = search->patch,
        .proof = worst->before->proof,
    };
    const char *subject =
        count == 1 ? worst->before->subject
                   : findings_text(findings, "%s %s", count_text((double)count).text, finder->noun);
    struct text text = { 0 };
    text_format(&text, "%s The patch %s.", worst->before->fault, worst->cure->change);
    if (count > 1) {
        text_format(&text, " It also has a cure for ");
        for (size_t i = 1; i < count; i++)
            append_listed(&text, attempts[i].before->subject, i - 1, count - 1, MOST_NAMED);
        text_format(&text, ".");
    }
    item.title = findings_text(findings, "%s%s%s", finder->title[0], subject, finder->title[1]);
    item.text = findings_keep(findings, &text);
    if (count > 1 && item.drawback)
        item.drawback = findings_text(findings, "%s The same goes for the others.", item.drawback);
    add_effects(search, worst, count > 1, &item);
    return item;
}

/* The cured attempts are the first `count`.  A cure may work only together with another. */
static int add_items(struct search *search, size_t count)
{
    struct attempt *attempts = search->attempts.at;
    struct advice together = item_of(search, attempts, count);
    struct advice separate[MOST_SEPARATE_ITEMS];
    size_t confirmed = 0;
    for (; count <= MOST_SEPARATE_ITEMS && confirmed < count; confirmed++) {
        struct attempt alone = attempts[confirmed];
        if (try_cures(search, &alone, 1) < 0)
            return -1;
        if (!alone.is_cured)
            break;
        separate[confirmed] = item_of(search, &alone, 1);
    }
    if (confirmed < count)
        findings_advise(search->adviser->findings, together);
    for (size_t i = 0; confirmed == count && i < count; i++)
        findings_advise(search->adviser->findings, separate[i]);
    return 0;
}

static void add_gap(struct findings *findings, const struct observation *fault)
{
    const char *hint = fault->cures[0].patch ? "No patch that podsim tried cures that." : "";
    hint = fault->hint ? fault->hint : hint;
    findings_gap(findings, fault->is_in_doubt ? GAP_CANNOT_TELL : GAP_NO_REMEDY, fault->subject, "%s%s%s",
                 fault->fault, *hint ? " " : "", hint);
}

static int cured_first(const void *left, const void *right)
{
    int order = COMPARE(((const struct attempt *)right)->is_cured, ((const struct attempt *)left)->is_cured);
    return order ? order : worst_first(left, right);
}

static int cure_faults(struct search *search)
{
    EACH (observation, search->first.observations)
        if (observation->is_faulty)
            vec_push(search->attempts, (struct attempt){ .before = observation });
    if (search->attempts.len == 0)
        return 0;
    vec_sort(search->attempts, worst_first);
    int status = choose_cures(search);
    size_t cured = 0;
    EACH (attempt, search->attempts) {
        attempt->is_cured &= status == 0;
        cured += attempt->is_cured;
    }
    vec_sort(search->attempts, cured_first);
    for (size_t i = cured; i < search->attempts.len; i++)
        add_gap(search->adviser->findings, search->attempts.at[i].before);
    return cured ? add_items(search, cured) : status;
}

void find_cures(struct adviser *adviser, const struct fault_finder *finder)
{
    struct search search = { .adviser = adviser, .finder = finder };
    if (finder->run(adviser, NULL, &search.first) || cure_faults(&search))
        findings_gap(adviser->findings, GAP_CANNOT_TELL, NULL, "A replay to check the %s failed: %s.",
                     finder->noun, adviser->request->err->message);
    survey_release(&search.first);
    survey_release(&search.latest);
    vec_release(search.attempts);
}
