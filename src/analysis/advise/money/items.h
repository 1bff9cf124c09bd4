/* items.h - the parts that all items of advice on money have */
#ifndef ANALYSIS_ADVISE_MONEY_ITEMS_H
#define ANALYSIS_ADVISE_MONEY_ITEMS_H

#include "analysis/advise/money/cost_plan.h"
#include "base/text.h"

/* What it takes to empty the nodes that an item removes. */
struct moves {
    double pods, of_jobs, alone, without_requests;
    const char *fullest; /* of the pools that fill up; or NULL */
    bool lower_unreached_maximum;
};

/* Start with the plan, and zero the rest.  Each sentence starts with a space. */
struct money_item {
    struct cost_plan *plan;
    const struct planned_pool *pool; /* the only one that it changes, or NULL; item_confirm sets it */
    struct advice advice;
    struct text text, drawback, how;
    struct bill before, saved;
    struct assessment after;
    struct moves moves;
};

/* Replay the item's own command, as cost_plan_replay_alone does, and take the savings of the pools that it
 * changes. If that replay does harm, return false and take nothing. */
bool item_confirm(struct money_item *item, struct planned_pool *pool);

/* Say how much the item saves.  `beyond` names the item that it comes on top of, or is NULL. */
void item_tell_saving(struct money_item *item, const char *beyond);

/* Count the pods, of those that start on a node, that must move if the pool loses its first `count` nodes. */
void item_count_moves(struct money_item *item, const struct planned_pool *pool, size_t count);

/* Say how to remove the pool's nodes from `from` to before `to`. */
void item_tell_drain(struct money_item *item, const struct planned_pool *pool, size_t from, size_t to);

/* Add the effects, the moves and what the input cannot show, advise the item, and release it. */
void item_advise(struct money_item *item);

#endif
