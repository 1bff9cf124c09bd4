/* The map, the heap, the agenda and the token bucket, against the plainest things that do the same. */
#include "base/hash.h"
#include "base/samples.h"
#include "engine/agenda.h"
#include "engine/bucket.h"
#include "tests/unit.h"

static void map_agrees_with_an_array(void **state)
{
    (void)state;
    enum { KEYS = 300 };
    int64_t plain[KEYS] = { 0 };
    struct map map = { 0 };
    for (uint64_t step = 0; step < 50000; step++) {
        uint64_t key = hash_mix(1, step) % KEYS;
        int64_t delta = hash_mix(2, step) % 2 ? 1 : -plain[key];
        assert_int_equal(map_add(&map, key << 20, delta), plain[key] += delta);
    }
    size_t present = 0;
    for (uint64_t key = 0; key < KEYS; key++) {
        assert_int_equal(map_get(&map, key << 20), plain[key]);
        present += plain[key] != 0;
    }
    assert_int_equal(map.count, present);
    map_release(&map);
}

static void events_leave_by_time_then_in_order_added(void **state)
{
    (void)state;
    struct agenda agenda = { 0 };
    for (uint32_t i = 0; i < 3000; i++) {
        ticket held = agenda_add(&agenda, (usec)(hash_mix(3, i) % 40), (struct event){ EVENT_START, i, 0 });
        if (i % 3 == 0)
            agenda_cancel(&agenda, &held);
    }
    size_t count = 0;
    for (int64_t last = -1; agenda_next(&agenda) != NEVER; count++) {
        usec time = agenda_next(&agenda);
        struct event event = agenda_pop(&agenda);
        assert_true(event.subject % 3 != 0 && time * 3000 + event.subject > last);
        last = time * 3000 + event.subject;
    }
    assert_int_equal(count, 2000);
    agenda_release(&agenda);
}

static void a_bucket_gives_its_burst_and_then_its_rate(void **state)
{
    (void)state;
    struct bucket bucket = bucket_make(50, 100);
    for (int64_t request = 1; request <= 1000; request++)
        assert_int_equal(bucket_take(&bucket, 0), MAX(0, request - 100) * 20 * MILLISECOND);
    for (int request = 1; request <= 101; request++)
        assert_int_equal(bucket_take(&bucket, HOUR), HOUR + (request > 100 ? 20 * MILLISECOND : 0));
}

static void long_lists_of_samples_are_sorted(void **state)
{
    (void)state;
    for (unsigned bits = 1; bits <= 64; bits += 7) {
        samples list = { 0 };
        uint64_t digest = 0;
        for (uint64_t i = 0; i < 5000; i++) {
            vec_push(list, (usec)hash_mix(bits, i) >> (64 - bits));
            digest += hash_mix(0, (uint64_t)vec_last(list));
        }
        samples_sort(&list);
        EACH (sample, list) {
            assert_true(sample == list.at || sample[-1] <= *sample);
            digest -= hash_mix(0, (uint64_t)*sample);
        }
        assert_int_equal(digest, 0);
        vec_release(list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(map_agrees_with_an_array),
                                        cmocka_unit_test(events_leave_by_time_then_in_order_added),
                                        cmocka_unit_test(long_lists_of_samples_are_sorted),
                                        cmocka_unit_test(a_bucket_gives_its_burst_and_then_its_rate) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
