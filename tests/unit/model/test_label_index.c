/* A label index must miss no match, and must leave out nearly all that does not match. */
#include "base/hash.h"
#include "model/selection/label_index.h"
#include "tests/support/unit.h"

enum { COUNT = 300, KEYS = 4, VALUES = 5, NAMESPACES = 3 };

struct sample {
    sym namespace, selector_namespace;
    struct label label_list[KEYS];
    struct labels labels;
    sym values[KEYS][2];
    struct requirement requirements[KEYS];
    struct selector selector;
};

static uint32_t roll(uint64_t *state, uint32_t sides)
{
    *state = hash_mix(*state, 1);
    return (uint32_t)(*state % sides);
}

static void fill_at_random(struct sample *sample, uint64_t *state)
{
    sample->namespace = roll(state, NAMESPACES);
    sample->selector_namespace = roll(state, 4) ? sample->namespace : ANY_NAMESPACE;
    sample->labels.at = sample->label_list;
    sample->selector =
        (struct selector){ .matches_nothing = roll(state, 20) == 0, .at = sample->requirements };
    for (sym key = 0; key < KEYS; key++) {
        if (roll(state, 4))
            sample->label_list[sample->labels.len++] =
                (struct label){ .key = key, .value = roll(state, VALUES) };
        sample->values[key][0] = roll(state, VALUES);
        sample->values[key][1] = roll(state, VALUES);
        enum selector_op op = roll(state, 2) ? OP_IN : (enum selector_op)roll(state, OP_GT);
        if (roll(state, 3) == 0)
            sample->requirements[sample->selector.len++] = (struct requirement){
                .key = key, .op = op, .values = { sample->values[key], 1 + roll(state, 2) }
            };
    }
}

static bool selects(const struct sample *selecting, const struct sample *labelled)
{
    return (selecting->selector_namespace == ANY_NAMESPACE ||
            selecting->selector_namespace == labelled->namespace) &&
           selector_matches(&selecting->selector, &labelled->labels);
}

static void assert_ascending(const index_vec *ids)
{
    for (size_t i = 1; i < ids->len; i++)
        assert_true(ids->at[i - 1] < ids->at[i]);
}

static void no_match_is_missed(void **unused)
{
    (void)unused;
    struct sample *samples = NEW(struct sample, COUNT);
    struct label_index label_sets = { 0 };
    struct label_index selectors = { 0 };
    uint64_t state = 1;
    for (uint32_t id = 0; id < COUNT; id++) {
        fill_at_random(&samples[id], &state);
        label_index_add_labels(&label_sets, samples[id].namespace, &samples[id].labels, id);
        label_index_add_selector(&selectors, samples[id].selector_namespace, &samples[id].selector, id);
    }
    struct label_index copy = label_index_copy(&label_sets);
    label_index_release(&label_sets);
    index_vec selected = { 0 };
    index_vec selecting = { 0 };
    size_t matches = 0;
    for (uint32_t id = 0; id < COUNT; id++) {
        label_index_find_labels(&copy, samples[id].selector_namespace, &samples[id].selector, &selected);
        label_index_find_selectors(&selectors, samples[id].namespace, &samples[id].labels, &selecting);
        assert_ascending(&selected);
        assert_ascending(&selecting);
        for (uint32_t other = 0; other < COUNT; other++) {
            assert_true(!selects(&samples[id], &samples[other]) || index_vec_has(&selected, other));
            assert_true(!selects(&samples[other], &samples[id]) || index_vec_has(&selecting, other));
            matches += selects(&samples[id], &samples[other]);
        }
    }
    assert_true(matches > COUNT);
    vec_release(selected);
    vec_release(selecting);
    label_index_release(&copy);
    label_index_release(&selectors);
    free(samples);
}

/* Each app has a label that all share.  Only its other label, or only its namespace, tells it from the rest.
 */
static void check_few_are_found(bool by_namespace)
{
    struct label_index label_sets = { 0 };
    struct label_index selectors = { 0 };
    index_vec found = { 0 };
    for (uint32_t step = 0; step < 2 * COUNT; step++) {
        uint32_t app = step % COUNT;
        sym namespace = by_namespace ? app : 0;
        const sym values[] = { 0, by_namespace ? 0 : app };
        const struct label label_list[] = { { .key = 0, .value = values[0] },
                                            { .key = 1, .value = values[1] } };
        const struct requirement requirements[] = { { .key = 0, .values = { &values[0], 1 } },
                                                    { .key = 1, .values = { &values[1], 1 } } };
        struct labels labels = { .at = label_list, .len = 2 };
        struct selector selector = { .at = requirements, .len = 2 };
        if (step < COUNT) {
            label_index_add_labels(&label_sets, namespace, &labels, app);
            label_index_add_selector(&selectors, namespace, &selector, app);
            continue;
        }
        label_index_find_labels(&label_sets, namespace, &selector, &found);
        assert_int_equal(found.len, 1);
        label_index_find_selectors(&selectors, namespace, &labels, &found);
        assert_in_range(found.len, 1, 3);
    }
    vec_release(found);
    label_index_release(&label_sets);
    label_index_release(&selectors);
}

static void shared_labels_do_not_widen_a_search(void **unused)
{
    (void)unused;
    check_few_are_found(false);
    check_few_are_found(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(no_match_is_missed),
                                        cmocka_unit_test(shared_labels_do_not_widen_a_search) };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
