/* Compare the map, the sparse array, the event queue, blocks, the token bucket and sample sorting with simple
 * reference implementations. */
#include "base/bucket.h"
#include "base/hash.h"
#include "base/samples.h"
#include "base/sparse_array.h"
#include "engine/event_queue.h"
#include "policy/kube/framework/block.h"
#include "tests/support/unit.h"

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

static size_t pages_in_use(const struct sparse_array *array)
{
    size_t pages = 0;
    EACH (page, array->pages)
        pages += page->items != NULL;
    return pages;
}

/* Items come and go within a window that moves up, as pods do. */
static void the_sparse_array_agrees_with_an_array(void **state)
{
    (void)state;
    enum { ITEMS = 2000, WINDOW = 3 * SPARSE_PAGE_ITEMS };
    static const int64_t blank = -1;
    int64_t plain[ITEMS];
    struct sparse_array array = sparse_array_make(&blank, sizeof blank);
    for (uint32_t index = 0; index < ITEMS; index++)
        plain[index] = blank;
    for (uint32_t first = 0; first + WINDOW < ITEMS; first++) {
        uint32_t edited = first + (uint32_t)(hash_mix(1, first) % WINDOW);
        int64_t *item = sparse_array_edit(&array, edited, sizeof blank);
        assert_int_equal(*item, plain[edited]);
        *item = plain[edited] = first;
        const uint32_t removed[] = { first, first + (uint32_t)(hash_mix(2, first) % WINDOW) };
        for (size_t i = 0; i < ARRAY_LEN(removed); i++) {
            sparse_array_remove(&array, removed[i]);
            plain[removed[i]] = blank;
        }
        for (uint32_t index = 0; index <= first + WINDOW; index++) {
            assert_int_equal(*(const int64_t *)sparse_array_get(&array, index, sizeof blank), plain[index]);
            assert_int_equal(sparse_array_has(&array, index), plain[index] != blank);
        }
        assert_in_range(pages_in_use(&array) + array.spare_pages.len, 0, WINDOW / SPARSE_PAGE_ITEMS + 1);
    }
    assert_ptr_equal(sparse_array_get(&array, NONE, sizeof blank), &blank);
    sparse_array_release(&array);
}

static void events_leave_by_time_then_in_order_added(void **state)
{
    (void)state;
    struct event_queue event_queue = { 0 };
    for (uint32_t i = 0; i < 3000; i++) {
        event_handle held =
            event_queue_add(&event_queue, (usec)(hash_mix(3, i) % 40), (struct event){ EVENT_START, i, 0 });
        if (i % 3 == 0)
            event_queue_cancel(&event_queue, &held);
    }
    size_t count = 0;
    for (int64_t last = -1; event_queue_next(&event_queue) != NEVER; count++) {
        usec time = event_queue_next(&event_queue);
        struct event event = event_queue_pop(&event_queue);
        assert_true(event.subject % 3 != 0 && time * 3000 + event.subject > last);
        last = time * 3000 + event.subject;
    }
    assert_int_equal(count, 2000);
    event_queue_release(&event_queue);
}

/* Delays range from microseconds to years.  The test asks for the next event's time before it adds earlier
 * events. */
static void the_event_queue_agrees_with_one_heap(void **state)
{
    (void)state;
    struct event_queue event_queue = { 0 };
    heap plain = { 0 };
    usec now = 0;
    for (uint32_t step = 0; step < 20000 || plain.len; step++) {
        assert_int_equal(event_queue_next(&event_queue), plain.len ? plain.at[0].first : NEVER);
        if (step < 20000 && (!plain.len || hash_mix(4, step) % 5 < 3)) {
            usec time = now + (usec)(hash_mix(5, step) >> (16 + hash_mix(6, step) % 48));
            event_queue_add(&event_queue, time, (struct event){ EVENT_START, step, 0 });
            heap_push(&plain, (struct heap_entry){ .first = time, .id = step });
        } else {
            now = plain.at[0].first;
            assert_int_equal(event_queue_pop(&event_queue).subject, heap_pop(&plain).id);
        }
    }
    event_queue_release(&event_queue);
    vec_release(plain);
}

static void blocks_agree_with_a_loop(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 500; round++) {
        int32_t values[BLOCK];
        uint32_t places[BLOCK];
        uint32_t selected[BLOCK];
        for (uint32_t i = 0; i < BLOCK; i++) {
            values[i] = (int32_t)(hash_mix(round, i) % (1 + round % 9)) - 1;
            places[i] = i;
        }
        uint64_t equal = block_equal(values, -1);
        block_select(selected, places, equal);
        for (uint32_t i = 0, found = 0; i < BLOCK; i++) {
            assert_int_equal(equal >> i & 1, values[i] == -1);
            if (values[i] == -1)
                assert_int_equal(selected[found++], i);
        }
    }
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
                                        cmocka_unit_test(the_sparse_array_agrees_with_an_array),
                                        cmocka_unit_test(events_leave_by_time_then_in_order_added),
                                        cmocka_unit_test(long_lists_of_samples_are_sorted),
                                        cmocka_unit_test(the_event_queue_agrees_with_one_heap),
                                        cmocka_unit_test(blocks_agree_with_a_loop),
                                        cmocka_unit_test(a_bucket_gives_its_burst_and_then_its_rate) };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
