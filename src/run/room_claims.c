#include "run/room_claims.h"

/* When a node has room for one of many waiting pods, a recording interrupts all their claims until it is
 * taken. */
#define BRIEF_INTERRUPTION SECOND

/* The steps double as the shortage grows, so a range of any length takes few of them. */
static void settle_dormant(struct room_claims *claims, struct claim *claim)
{
    const struct series_claims *series = &claims->series[claim->series];
    for (uint32_t step = 1; claim->unsettled < series->current;) {
        uint32_t first = claim->unsettled;
        uint32_t end = MIN(first + step, series->current);
        struct run_stretch span = { claim->pod, claim->wait, series->stretches->at[first].from,
                                    series->stretches->at[end - 1].to };
        if (step == 1)
            shortage_totals_add(claims->totals, span, claim->suspect);
        if (step == 1 ||
            shortage_totals_add_brief(claims->totals, span, series_total(series->stretches, first, end),
                                      claim->suspect)) {
            claim->unsettled = end;
            step *= 2;
        } else {
            step /= 2;
        }
    }
}

/* When a claim's first stretch began that has ended and is not in the totals; or NEVER. */
static usec unsettled_since(const struct room_claims *claims, const struct claim *claim)
{
    if (!claim->is_dormant || claim->unsettled == claims->series[claim->series].current)
        return NEVER;
    return claims->series[claim->series].stretches->at[claim->unsettled].from;
}

/* Settle all the dormant claims of this claim's pod, because the totals take a pod's parts in order of time.
 */
static void settle_dormant_claims(struct room_claims *claims, struct claim *claim)
{
    const struct claim *end = claims->all.at + claims->all.len;
    struct claim *first = claim;
    if (!claims->series)
        return;
    while (first > claims->all.at && first[-1].pod == claim->pod)
        first--;
    for (;;) {
        struct claim *earliest = first;
        for (struct claim *other = first + 1; other < end && other->pod == claim->pod; other++)
            if (unsettled_since(claims, other) < unsettled_since(claims, earliest))
                earliest = other;
        if (unsettled_since(claims, earliest) == NEVER)
            return;
        settle_dormant(claims, earliest);
    }
}

static void settle(struct room_claims *claims, struct claim *claim)
{
    struct run_stretch part = { claim->pod, claim->wait, claim->since, claims->now };
    settle_dormant_claims(claims, claim);
    shortage_totals_add(claims->totals, part, claim->lacking);
    claim->since = claims->now;
}

void claim_judge(struct room_claims *claims, struct claim *claim, uint32_t lacking)
{
    bool changes = (lacking == NONE) != (claim->lacking == NONE);
    if (changes && claim->state == CLAIM_JUDGED)
        settle(claims, claim);
    if (changes || claim->state == CLAIM_NEW) {
        shortage_totals_count(claims->totals, claim->pod, claim->lacking, -1, claims->now);
        shortage_totals_count(claims->totals, claim->pod, lacking, 1, claims->now);
        claim->lacking = lacking;
        claim->lacked = (double)amount_of(claim->needs, lacking);
    }
    claim->state = CLAIM_JUDGED;
}

static void open_claim(struct room_claims *claims, struct claim *claim, usec since, uint32_t lacking)
{
    claim->state = CLAIM_NEW;
    claim->since = since;
    claim->lacking = lacking;
    shortage_totals_count(claims->totals, claim->pod, lacking, 1, claims->now);
    if (!claim->is_listed)
        vec_push(claims->fresh, (uint32_t)(claim - claims->all.at));
    claim->is_listed = true;
}

/* Rounds are skipped only while the queue is long, so a claim that no round has seen counts as short. */
void claim_begin(struct room_claims *claims, uint32_t index)
{
    struct claim *claim = &claims->all.at[index];
    if (claim->has_volumes)
        claim->class = pooled_room_class(claims->room, claim->shape, claim->only_node, claims->now);
    uint32_t lacking = claim->suspect != NONE ? claim->suspect : claim->needs.at[0].resource;
    open_claim(claims, claim, claims->now, claims->now < claim->kept_until ? NONE : lacking);
    claims->round_size++;
}

void claim_end(struct room_claims *claims, struct claim *claim)
{
    settle(claims, claim);
    shortage_totals_count(claims->totals, claim->pod, claim->lacking, -1, claims->now);
    claim->state = CLAIM_CLOSED;
    claim->kept_until = claim->lacking == NONE ? claims->now + BRIEF_INTERRUPTION : 0;
}

void claim_join_series(struct room_claims *claims, uint32_t index, uint32_t series)
{
    claims->all.at[index].series = series;
    vec_push(claims->series[series].awake, index);
}

static void end_dormancy(struct room_claims *claims, struct claim *claim)
{
    settle_dormant_claims(claims, claim);
    claim->is_dormant = false;
    claims->series[claim->series].dormant_count--;
}

void claim_leave_series(struct room_claims *claims, uint32_t index)
{
    struct claim *claim = &claims->all.at[index];
    if (claim->is_dormant)
        end_dormancy(claims, claim);
    else
        index_vec_remove(&claims->series[claim->series].awake, index);
}

static int64_t need_of_suspect(const struct claim *claim)
{
    return amount_of(claim->needs, claim->suspect);
}

static bool may_be_dormant(const struct room_claims *claims, const struct claim *claim)
{
    const struct claim *model = claims->series[claim->series].model;
    if (claim->gang != NONE || claim->has_volumes || claim->suspect == NONE ||
        claims->now < claim->kept_until)
        return false;
    return !model || (claim->class == model->class && need_of_suspect(claim) == need_of_suspect(model));
}

size_t series_begin_stretch(struct room_claims *claims, uint32_t id)
{
    struct series_claims *series = &claims->series[id];
    while (series->stretches->at[series->current].from < claims->now)
        series->current++;
    for (size_t place = series->awake.len; place-- > 0;) {
        uint32_t index = series->awake.at[place];
        struct claim *claim = &claims->all.at[index];
        if (!may_be_dormant(claims, claim)) {
            claim_begin(claims, index);
            continue;
        }
        claim->is_dormant = true;
        claim->unsettled = series->current;
        series->model = claim;
        series->dormant_count++;
        heap_push(&series->dormant, (struct heap_entry){ .first = index, .id = index });
        vec_swap_out(series->awake, place);
    }
    vec_push(claims->open_series, id);
    claims->round_size += series->dormant_count;
    return series->awake.len + series->dormant_count;
}

size_t series_end_stretch(struct room_claims *claims, uint32_t id)
{
    struct series_claims *series = &claims->series[id];
    EACH (index, series->awake)
        claim_end(claims, &claims->all.at[*index]);
    series->current++;
    index_vec_remove(&claims->open_series, id);
    return series->awake.len + series->dormant_count;
}

/* What is left only shrinks during a round, so this holds for the rest of it. */
static bool stays_short(const struct room_claims *claims, const struct series_claims *series)
{
    const struct claim *model = series->model;
    return pooled_room_left(claims->room, model->class, model->suspect) < (double)need_of_suspect(model);
}

static void line_up(struct room_claims *claims, uint32_t id)
{
    struct series_claims *series = &claims->series[id];
    if (!series->dormant_count || stays_short(claims, series))
        return;
    const struct claim *all = claims->all.at;
    while (!all[series->dormant.at[0].id].is_dormant || all[series->dormant.at[0].id].series != id)
        heap_pop(&series->dormant);
    heap_push(&claims->next_dormant, (struct heap_entry){ .first = series->dormant.at[0].id, .id = id });
}

size_t dormant_claims_line_up(struct room_claims *claims)
{
    size_t count = 0;
    EACH (id, claims->open_series) {
        count += claims->series[*id].dormant_count;
        line_up(claims, *id);
    }
    return count;
}

/* Give the series' first dormant claim the state that it would have had if it had been awake. */
static struct claim *wake_first(struct room_claims *claims, struct series_claims *series)
{
    uint32_t index = series->dormant.at[0].id;
    struct claim *claim = &claims->all.at[index];
    end_dormancy(claims, claim);
    vec_push(series->awake, index);
    open_claim(claims, claim, series->stretches->at[series->current].from, claim->suspect);
    if (claims->last_round >= claim->since)
        claim_judge(claims, claim, claim->suspect);
    return claim;
}

struct claim *dormant_claims_next(struct room_claims *claims, uint32_t end)
{
    while (claims->next_dormant.len && claims->next_dormant.at[0].first < end) {
        uint32_t id = claims->next_dormant.at[0].id;
        heap_pop(&claims->next_dormant);
        if (stays_short(claims, &claims->series[id]))
            continue;
        struct claim *claim = wake_first(claims, &claims->series[id]);
        line_up(claims, id);
        return claim;
    }
    return NULL;
}
