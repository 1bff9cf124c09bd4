#include "report/lesson/board.h"

#include <math.h>

#include "report/lesson/step_words.h"
#include "report/render/format.h"

enum { BOARD_CELLS = 64, TIMELINE_CELLS = 60, MOST_TICKS = 6, NARROWEST_NAMES = LABEL_WIDTH - 3 };

struct board opening_board(const struct steps *steps)
{
    struct board board = board_make(steps);
    EACH (each, steps->list)
        if (each->at->kind == TOLD_NODE_JOINS && each->at->time <= 0)
            board_advance(&board, steps, *each);
    return board;
}

int64_t board_capacity(const struct steps *steps, const struct board *board, uint32_t node)
{
    return amount_of(board->nodes[node]->node->allocatable, steps->resource);
}

void board_load_text(const struct steps *steps, const struct board *board, uint32_t node, struct text *out)
{
    double used = 0;
    EACH (pod, board->placed)
        used += steps->run->pods.at[*pod].node == node ? (double)steps_need(steps, *pod) : 0;
    text_format(out, "%s of %s %s%s", quantity_text(steps->resource, used).text,
                quantity_text(steps->resource, (double)board_capacity(steps, board, node)).text,
                catalog_resource_name(&steps->run->trace->catalog, steps->resource),
                board->nodes[node]->node->unschedulable ? ", cordoned" : "");
}

void pod_spells(const struct run *run, const struct run_pod *pod, usec bounds[SPELLS + 1])
{
    usec end = MAX(0, MIN(pod->ended, run->end));
    bounds[SPELL_WAITING] = MIN(end, MAX(0, pod->created));
    bounds[SPELL_IDLE] = MIN(end, MAX(bounds[SPELL_WAITING], pod->scheduled));
    bounds[SPELL_RUNNING] = MIN(end, bounds[SPELL_IDLE] + pod->idle);
    bounds[SPELLS] = end;
}

struct time_axis time_axis_of(const struct run *run)
{
    static const usec mantissas[] = { 1, 2, 3, 5 };
    usec span = MAX(STEP_RESOLUTION, round_down(run->end + STEP_RESOLUTION / 2, STEP_RESOLUTION));
    usec tick = 0;
    for (usec decade = STEP_RESOLUTION; tick * MOST_TICKS < span; decade *= 10)
        for (size_t i = 0; i < ARRAY_LEN(mantissas) && tick * MOST_TICKS < span; i++)
            tick = decade * mantissas[i];
    return (struct time_axis){ tick, round_down(span + tick - 1, tick) };
}

static void repeat(FILE *out, const char *cell, long count)
{
    while (count-- > 0)
        fputs(cell, out);
}

static void set_colour(struct easel easel, const struct steps *steps, uint32_t pod)
{
    static const int colours[] = { 36, 33, 35, 32, 34, 31 };
    if (easel.colour)
        fprintf(easel.out, "\033[%dm",
                pod == NONE ? 0 : colours[steps->families.at[pod] % ARRAY_LEN(colours)]);
}

static long cells_for(const struct steps *steps, double amount)
{
    return lround(fmin(amount / (double)MAX(steps->largest, 1), 1) * BOARD_CELLS);
}

/* A pod whose name does not fit its box is named in `unnamed`. */
static void print_box(struct easel easel, const struct steps *steps, uint32_t pod, long cells,
                      struct text *unnamed)
{
    const char *name = steps_pod_name(steps, pod);
    bool fits = (long)strlen(name) < cells;
    set_colour(easel, steps, pod);
    repeat(easel.out, "▌", cells > 0);
    print_cell(easel.out, fits ? name : "", 0);
    repeat(easel.out, "━", cells - 1 - (fits ? (long)strlen(name) : 0));
    set_colour(easel, steps, NONE);
    if (!fits)
        text_format(unnamed, "%s%s", unnamed->len ? ", " : "with ", name);
}

static void print_node(struct easel easel, const struct steps *steps, const struct board *board,
                       uint32_t node, int width)
{
    struct text unnamed = { 0 };
    struct text load = { 0 };
    double used = 0;
    fputs("  ", easel.out);
    print_cell(easel.out, catalog_node_name(&steps->run->trace->catalog, node), width + 1);
    EACH (pod, board->placed) {
        if (steps->run->pods.at[*pod].node != node)
            continue;
        long before = cells_for(steps, used);
        used += (double)steps_need(steps, *pod);
        print_box(easel, steps, *pod, cells_for(steps, used) - before, &unnamed);
    }
    long drawn = MAX(cells_for(steps, used), cells_for(steps, (double)board_capacity(steps, board, node)));
    repeat(easel.out, "·", drawn - cells_for(steps, used));
    repeat(easel.out, " ", BOARD_CELLS - drawn + 2);
    board_load_text(steps, board, node, &load);
    print_cell(easel.out, text_string(&load), 0);
    fputc('\n', easel.out);
    print_labelled(easel.out, "", "%s", text_string(&unnamed));
    text_release(&unnamed);
    text_release(&load);
}

void print_board(struct easel easel, const struct steps *steps, const struct board *board)
{
    const struct catalog *catalog = &steps->run->trace->catalog;
    struct text waiting = { 0 };
    int width = NARROWEST_NAMES;
    EACH (node, steps->nodes)
        width = MAX(width, (int)strlen(catalog_node_name(catalog, *node)));
    EACH (node, steps->nodes)
        if (board->nodes[*node])
            print_node(easel, steps, board, *node, width);
    EACH (pod, board->waiting)
        text_format(&waiting, "%s%s", waiting.len ? ", " : "", steps_pod_name(steps, *pod));
    print_labelled(easel.out, "  waiting", "%s", text_string(&waiting));
    text_release(&waiting);
}

static long column_of(struct time_axis axis, usec time)
{
    return lround((double)time / (double)axis.end * TIMELINE_CELLS);
}

/* Returns a bit for each spell that shows. */
static unsigned print_lane(struct easel easel, const struct steps *steps, uint32_t id, struct time_axis axis)
{
    static const char *const cells[SPELLS] = { "·", "░", "█" };
    const struct run_pod *pod = &steps->run->pods.at[id];
    usec bounds[SPELLS + 1];
    pod_spells(steps->run, pod, bounds);
    long column = column_of(axis, bounds[0]);
    unsigned shown = 0;
    repeat(easel.out, " ", column);
    set_colour(easel, steps, id);
    for (enum spell spell = 0; spell < SPELLS; spell++) {
        bool must_show = !shown && spell == (pod->node == NONE ? SPELL_WAITING : SPELL_RUNNING);
        long count = MAX(column_of(axis, bounds[spell + 1]) - column, (long)must_show);
        repeat(easel.out, cells[spell], count);
        shown |= (unsigned)(count > 0) << spell;
        column += count;
    }
    repeat(easel.out, "×", pod->outcome == OUTCOME_EVICTED);
    set_colour(easel, steps, NONE);
    repeat(easel.out, " ", TIMELINE_CELLS + 2 - column - (pod->outcome == OUTCOME_EVICTED));
    return shown | (unsigned)(pod->outcome == OUTCOME_EVICTED) << SPELLS;
}

void print_timeline(struct easel easel, const struct steps *steps)
{
    static const char *const keys[] = { "· waiting", "░ placed, but idle until its gang is whole",
                                        "█ running", "× evicted" };
    struct time_axis axis = time_axis_of(steps->run);
    struct text text = { 0 };
    unsigned shown = 0;
    int width = NARROWEST_NAMES;
    EACH (name, steps->pod_names)
        width = MAX(width, (int)name->len);
    fprintf(easel.out, "%-*s", width + 3, "Timeline");
    int cells_a_tick = (int)(TIMELINE_CELLS * axis.tick / MAX(axis.end, 1));
    for (usec time = 0; time <= axis.end; time += axis.tick)
        fprintf(easel.out, "%-*s", time < axis.end ? cells_a_tick : 0, step_time_text(time).text);
    EACH (lane, steps->lanes) {
        uint32_t id = *lane;
        fputs("\n  ", easel.out);
        print_cell(easel.out, steps_pod_name(steps, id), width + 1);
        shown |= print_lane(easel, steps, id, axis);
        text_reset(&text);
        pod_course(steps, id, &text);
        print_cell(easel.out, text_string(&text), 0);
    }
    fprintf(easel.out, "\n%*s", width, "");
    for (size_t key = 0; key < ARRAY_LEN(keys); key++)
        if (shown >> key & 1)
            fprintf(easel.out, "   %s", keys[key]);
    fputc('\n', easel.out);
    text_release(&text);
}
