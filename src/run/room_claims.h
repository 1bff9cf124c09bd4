/* room_claims.h - the waits that claim room, and their answers, while shared_room.c passes through a run
 *
 * The claims of a joint wait begin and end with each stretch of its series.  Deep in a queue, they are short
 * of the same resource every time.  Such a claim is dormant: it stays closed, its series stands for it, and
 * its stretches are added to the totals later.  A round wakes it if that resource would be enough. */
#ifndef RUN_ROOM_CLAIMS_H
#define RUN_ROOM_CLAIMS_H

#include "base/heap.h"
#include "run/joint_waits.h"
#include "run/pooled_room.h"
#include "run/shortage_totals.h"

/* A wait whose cause claims room.  It is open during each of its stretches. */
struct claim {
    enum { CLAIM_CLOSED, CLAIM_NEW, CLAIM_JUDGED } state;
    uint32_t lacking; /* the resource that is short, or NONE if the pod gets room */
    uint32_t class;
    uint32_t gang;   /* NONE unless its pods must start together */
    double lacked;   /* the pod's need of `lacking` */
    bool is_listed;  /* in `open` or `fresh` */
    bool keeps_room; /* in the current round */
    uint32_t pod, wait, only_node;
    uint32_t suspect; /* the resource that the scheduler named, or NONE */
    amounts needs;
    const struct shape *shape;
    bool has_volumes; /* so its class may change */
    usec since;       /* when `lacking` began to apply */
    usec kept_until;  /* a stretch that begins before this gets the room that the last one had */
    uint32_t series;  /* that of its latest joint wait */
    bool is_dormant;
    uint32_t unsettled; /* while dormant: the first stretch of the series that is not in the totals */
};

/* The claims that follow one series at present. */
struct series_claims {
    const stretch_series *stretches;
    uint32_t current; /* the stretch that is open, or else the one after the last that was */
    index_vec awake;
    heap dormant; /* in queue order; may also hold claims that have left */
    size_t dormant_count;
    const struct claim *model; /* every dormant claim has its class, and its need of its suspect */
};

struct room_claims {
    struct pooled_room *room;
    struct shortage_totals *totals;
    usec now, last_round;
    VEC(struct claim) all; /* in queue order */
    index_vec fresh;       /* the claims that have begun or woken since the last round began */
    size_t round_size;     /* the stretches of the last round, and those that have begun since */
    struct series_claims *series;
    index_vec open_series;
    heap next_dormant; /* in a round: the open series, by their first dormant claim */
};

void claim_begin(struct room_claims *claims, uint32_t index);
void claim_end(struct room_claims *claims, struct claim *claim);

/* Give an open claim its answer.  A claim's first answer applies from its beginning. */
void claim_judge(struct room_claims *claims, struct claim *claim, uint32_t lacking);

/* A claim joins a series just before a stretch begins, and leaves it just after one has ended. */
void claim_join_series(struct room_claims *claims, uint32_t index, uint32_t series);
void claim_leave_series(struct room_claims *claims, uint32_t index);

/* Begin or end a stretch for every claim of the series, and return how many they are. */
size_t series_begin_stretch(struct room_claims *claims, uint32_t id);
size_t series_end_stretch(struct room_claims *claims, uint32_t id);

/* Call this when a round begins.  Return the number of dormant claims in open stretches. */
size_t dormant_claims_line_up(struct room_claims *claims);

/* Wake and return the round's next dormant claim that may get another answer.  Return NULL if there is none
 * before the claim `end`. */
struct claim *dormant_claims_next(struct room_claims *claims, uint32_t end);

#endif
