/* wait_reasons.c - record why gangs wait and what queues are entitled to, as schedulers report it */
#include "base/hash.h"
#include "base/text.h"
#include "engine/gang_lifecycle.h"

void wait_reason_charge(struct engine *engine, uint32_t pod)
{
    uint32_t wait_reason = gang_of_pod(engine, pod)->wait_reason;
    run_charge(engine->run, pod,
               wait_reason ? engine->run->gang_waits.at[wait_reason - 1].reason : because(CAUSE_SCHEDULING),
               engine->now);
}

void wait_reason_close(struct engine *engine, uint32_t id)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    if (gang->state.held)
        EACH (pod, gang->state.pods)
            if (engine->pod_states.at[*pod].withheld)
                wait_reason_charge(engine, *pod);
    if (gang->wait_reason)
        engine->run->gang_waits.at[gang->wait_reason - 1].duration += engine->now - gang->wait_reason_since;
    gang->wait_reason = 0;
}

void engine_set_gang_wait_reason(struct engine *engine, uint32_t id, struct reason reason,
                                 const char *message)
{
    engine_set_quoted_wait_reason(engine, id, reason, message, strlen(message));
}

void engine_set_quoted_wait_reason(struct engine *engine, uint32_t id, struct reason reason,
                                   const char *message, size_t cause_length)
{
    struct gang_lifecycle *gang = &engine->gangs[id];
    struct run *run = engine->run;
    uint64_t key = hash_mix(key_pair(id, reason.cause), (uintptr_t)reason.detail);
    if (!map_get(&engine->wait_reasons, key)) {
        vec_push(run->gang_waits, (struct run_gang_wait){ .gang = id, .reason = reason });
        map_set(&engine->wait_reasons, key, (int64_t)run->gang_waits.len);
    }
    uint32_t number = (uint32_t)map_get(&engine->wait_reasons, key);
    struct run_gang_wait *wait_reason = vec_address(run->gang_waits, number - 1);
    if (number == gang->wait_reason && same(wait_reason->message, message))
        return;
    free(wait_reason->message);
    wait_reason->message = mem_string(message);
    wait_reason->cause_length = cause_length;
    wait_reason->reason.seen = engine->now;
    if (number == gang->wait_reason)
        return;
    wait_reason_close(engine, id);
    gang->wait_reason = number;
    gang->wait_reason_since = engine->now;
}

void engine_entitle(struct engine *engine, sym queue, uint32_t resource, double amount)
{
    struct run *run = engine->run;
    uint32_t last = map_index(&engine->entitlements, key_pair(queue, resource));
    if (last != NONE && run->entitlements.at[last].amount == amount)
        return;
    map_set_index(&engine->entitlements, key_pair(queue, resource), run->entitlements.len);
    vec_push(run->entitlements, (struct run_entitlement){ engine->now, queue, resource, amount });
}
