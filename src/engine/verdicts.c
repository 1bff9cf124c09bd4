/* verdicts.c - what schedulers say of gangs and queues, kept for the results */
#include "base/hash.h"
#include "base/text.h"
#include "engine/gang_life.h"

void verdict_charge(struct engine *engine, uint32_t pod)
{
    uint32_t verdict = gang_of_pod(engine, pod)->verdict;
    run_charge(engine->run, pod,
               verdict ? engine->run->verdicts.at[verdict - 1].reason : because(CAUSE_SCHEDULING),
               engine->now);
}

void verdict_close(struct engine *engine, uint32_t id)
{
    struct gang_life *gang = &engine->gangs[id];
    if (gang->state.held)
        EACH (pod, gang->state.pods)
            if (engine->lives.at[*pod].withheld)
                verdict_charge(engine, *pod);
    if (gang->verdict)
        engine->run->verdicts.at[gang->verdict - 1].duration += engine->now - gang->verdict_since;
    gang->verdict = 0;
}

void engine_judge_gang(struct engine *engine, uint32_t id, struct reason reason, const char *message)
{
    struct gang_life *gang = &engine->gangs[id];
    struct run *run = engine->run;
    uint64_t key = hash_mix(key_pair(id, reason.cause), (uintptr_t)reason.detail);
    if (!map_get(&engine->verdicts, key)) {
        vec_push(run->verdicts, (struct run_verdict){ .gang = id, .reason = reason });
        map_set(&engine->verdicts, key, (int64_t)run->verdicts.len);
    }
    uint32_t number = (uint32_t)map_get(&engine->verdicts, key);
    struct run_verdict *verdict = vec_address(run->verdicts, number - 1);
    if (number == gang->verdict && same(verdict->message, message))
        return;
    free(verdict->message);
    verdict->message = mem_string(message);
    verdict->reason.seen = engine->now;
    if (number == gang->verdict)
        return;
    verdict_close(engine, id);
    gang->verdict = number;
    gang->verdict_since = engine->now;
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
