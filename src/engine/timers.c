/* timers.c - controllers' timers, which are events with a callback */
#include "engine/state_internal.h"

struct timer {
    timer_callback *callback;
    struct controller *controller;
    uint32_t subject;
    event_handle event;
};

/* Timer numbers are never reused, so an old handle cannot refer to a newer timer. */
timer_handle engine_set_timer(struct engine *engine, usec when, timer_callback *callback,
                              struct controller *self, uint32_t subject)
{
    if (when == NEVER)
        return 0;
    uint64_t number = ++engine->timers_set;
    struct timer *timer = NEW(struct timer, 1);
    *timer =
        (struct timer){ callback, self, subject,
                        engine_plan(engine, when, EVENT_TIMER, (uint32_t)(number >> 32), (uint32_t)number) };
    map_set_pointer(&engine->timers, number, timer);
    return (timer_handle)number;
}

void engine_cancel_timer(struct engine *engine, timer_handle *timer)
{
    struct timer *pending = map_pointer(&engine->timers, (uint64_t)*timer);
    if (pending) {
        event_queue_cancel(&engine->event_queue, &pending->event);
        map_set(&engine->timers, (uint64_t)*timer, 0);
        free(pending);
    }
    *timer = 0;
}

void timer_handle_event(struct engine *engine, struct event event)
{
    uint64_t number = (uint64_t)event.subject << 32 | event.detail;
    struct timer *timer = map_pointer(&engine->timers, number);
    map_set(&engine->timers, number, 0);
    timer->callback(timer->controller, timer->subject);
    free(timer);
}

void timers_release(struct engine *engine)
{
    EACH (slot, engine->timers)
        if (slot->value)
            free(map_pointer(&engine->timers, slot->key));
    map_release(&engine->timers);
}
