#include "report/lesson/node_diagram.h"

#include <math.h>

#include "report/lesson/frame_text.h"
#include "report/render/format.h"

enum { DIAGRAM_CELLS = 64, TIMELINE_CELLS = 60, MOST_TICKS = 6, NARROWEST_NAMES = LABEL_WIDTH - 3 };

int64_t node_diagram_capacity(const struct frames *frames, const struct node_diagram *node_diagram,
                              uint32_t node)
{
    return amount_of(node_diagram->nodes[node]->node->allocatable, frames->resource);
}

void node_diagram_load_text(const struct frames *frames, const struct node_diagram *node_diagram,
                            uint32_t node, struct text *out)
{
    double used = 0;
    EACH (pod, node_diagram->placed)
        used += frames->run->pods.at[*pod].node == node ? (double)frames_need(frames, *pod) : 0;
    text_format(
        out, "%s of %s %s%s", quantity_text(frames->resource, used).text,
        quantity_text(frames->resource, (double)node_diagram_capacity(frames, node_diagram, node)).text,
        catalog_resource_name(frames->run->catalog, frames->resource),
        node_diagram->nodes[node]->node->unschedulable ? ", cordoned" : "");
}

void pod_stage_bounds(const struct run *run, const struct run_pod *pod, usec bounds[POD_STAGES + 1])
{
    /* A pod that stays Terminating, as on a lost node, is not shown as running. */
    usec end = MAX(0, MIN(pod->ended == NEVER ? pod->stopping : pod->ended, run->end));
    bounds[STAGE_WAITING] = MIN(end, MAX(0, pod->created));
    bounds[STAGE_IDLE] = MIN(end, MAX(bounds[STAGE_WAITING], pod->scheduled));
    bounds[STAGE_RUNNING] = MIN(end, bounds[STAGE_IDLE] + pod->extras->idle);
    bounds[POD_STAGES] = end;
}

struct time_axis time_axis_of(const struct run *run)
{
    static const usec mantissas[] = { 1, 2, 3, 5 };
    usec span = MAX(FRAME_RESOLUTION, round_down(run->end + FRAME_RESOLUTION / 2, FRAME_RESOLUTION));
    usec tick = 0;
    for (usec decade = FRAME_RESOLUTION; tick * MOST_TICKS < span; decade *= 10)
        for (size_t i = 0; i < ARRAY_LEN(mantissas) && tick * MOST_TICKS < span; i++)
            tick = decade * mantissas[i];
    return (struct time_axis){ tick, round_down(span + tick - 1, tick) };
}

static void repeat(FILE *out, const char *cell, long count)
{
    while (count-- > 0)
        fputs(cell, out);
}

static void set_colour(struct terminal terminal, const struct frames *frames, uint32_t pod)
{
    static const int colours[] = { 36, 33, 35, 32, 34, 31 };
    if (terminal.colour)
        fprintf(terminal.out, "\033[%dm",
                pod == NONE ? 0 : colours[frames->pod_groups.at[pod] % ARRAY_LEN(colours)]);
}

static long cells_for(const struct frames *frames, double amount)
{
    return lround(fmin(amount / (double)MAX(frames->largest, 1), 1) * DIAGRAM_CELLS);
}

/* A pod whose name does not fit its box is named in `unnamed`. */
static void print_box(struct terminal terminal, const struct frames *frames, uint32_t pod, long cells,
                      struct text *unnamed)
{
    const char *name = frames_pod_name(frames, pod);
    bool fits = (long)strlen(name) < cells;
    set_colour(terminal, frames, pod);
    repeat(terminal.out, "▌", cells > 0);
    print_cell(terminal.out, fits ? name : "", 0);
    repeat(terminal.out, "━", cells - 1 - (fits ? (long)strlen(name) : 0));
    set_colour(terminal, frames, NONE);
    if (!fits)
        text_format(unnamed, "%s%s", unnamed->len ? ", " : "with ", name);
}

static void print_node(struct terminal terminal, const struct frames *frames,
                       const struct node_diagram *node_diagram, uint32_t node, int width)
{
    struct text unnamed = { 0 };
    struct text load = { 0 };
    double used = 0;
    fputs("  ", terminal.out);
    print_cell(terminal.out, catalog_node_name(frames->run->catalog, node), width + 1);
    EACH (pod, node_diagram->placed) {
        if (frames->run->pods.at[*pod].node != node)
            continue;
        long before = cells_for(frames, used);
        used += (double)frames_need(frames, *pod);
        print_box(terminal, frames, *pod, cells_for(frames, used) - before, &unnamed);
    }
    long drawn = MAX(cells_for(frames, used),
                     cells_for(frames, (double)node_diagram_capacity(frames, node_diagram, node)));
    repeat(terminal.out, "·", drawn - cells_for(frames, used));
    repeat(terminal.out, " ", DIAGRAM_CELLS - drawn + 2);
    node_diagram_load_text(frames, node_diagram, node, &load);
    print_cell(terminal.out, text_string(&load), 0);
    fputc('\n', terminal.out);
    print_labelled(terminal.out, "", "%s", text_string(&unnamed));
    text_release(&unnamed);
    text_release(&load);
}

void print_node_diagram(struct terminal terminal, const struct frames *frames,
                        const struct node_diagram *node_diagram)
{
    const struct catalog *catalog = frames->run->catalog;
    struct text waiting = { 0 };
    int width = NARROWEST_NAMES;
    EACH (node, frames->nodes)
        width = MAX(width, (int)strlen(catalog_node_name(catalog, *node)));
    EACH (node, frames->nodes)
        if (node_diagram->nodes[*node])
            print_node(terminal, frames, node_diagram, *node, width);
    EACH (pod, node_diagram->waiting)
        text_format(&waiting, "%s%s", waiting.len ? ", " : "", frames_pod_name(frames, *pod));
    print_labelled(terminal.out, "  waiting", "%s", text_string(&waiting));
    text_release(&waiting);
}

static long column_of(struct time_axis axis, usec time)
{
    return lround((double)time / (double)axis.end * TIMELINE_CELLS);
}

/* Returns a bit for each stage that shows. */
static unsigned print_timeline_row(struct terminal terminal, const struct frames *frames, uint32_t id,
                                   struct time_axis axis)
{
    static const char *const cells[POD_STAGES] = { "·", "░", "█" };
    const struct run_pod *pod = &frames->run->pods.at[id];
    usec bounds[POD_STAGES + 1];
    pod_stage_bounds(frames->run, pod, bounds);
    long column = column_of(axis, bounds[0]);
    unsigned shown = 0;
    repeat(terminal.out, " ", column);
    set_colour(terminal, frames, id);
    for (enum pod_stage stage = 0; stage < POD_STAGES; stage++) {
        bool must_show = !shown && stage == (pod->node == NONE ? STAGE_WAITING : STAGE_RUNNING);
        long count = MAX(column_of(axis, bounds[stage + 1]) - column, (long)must_show);
        repeat(terminal.out, cells[stage], count);
        shown |= (unsigned)(count > 0) << stage;
        column += count;
    }
    repeat(terminal.out, "×", pod->outcome == OUTCOME_EVICTED);
    set_colour(terminal, frames, NONE);
    repeat(terminal.out, " ", TIMELINE_CELLS + 2 - column - (pod->outcome == OUTCOME_EVICTED));
    return shown | (unsigned)(pod->outcome == OUTCOME_EVICTED) << POD_STAGES;
}

void print_timeline(struct terminal terminal, const struct frames *frames)
{
    static const char *const keys[] = { "· waiting", "░ placed, but idle until its gang is complete",
                                        "█ running", "× evicted" };
    struct time_axis axis = time_axis_of(frames->run);
    struct text text = { 0 };
    unsigned shown = 0;
    int width = NARROWEST_NAMES;
    EACH (name, frames->pod_names)
        width = MAX(width, (int)name->len);
    fprintf(terminal.out, "%-*s", width + 3, "Timeline");
    int cells_a_tick = (int)(TIMELINE_CELLS * axis.tick / MAX(axis.end, 1));
    for (usec time = 0; time <= axis.end; time += axis.tick)
        fprintf(terminal.out, "%-*s", time < axis.end ? cells_a_tick : 0, frame_time_text(time).text);
    EACH (row, frames->pods_by_group) {
        uint32_t id = *row;
        fputs("\n  ", terminal.out);
        print_cell(terminal.out, frames_pod_name(frames, id), width + 1);
        shown |= print_timeline_row(terminal, frames, id, axis);
        text_reset(&text);
        pod_result_text(frames, id, &text);
        print_cell(terminal.out, text_string(&text), 0);
    }
    fprintf(terminal.out, "\n%*s", width, "");
    for (size_t key = 0; key < ARRAY_LEN(keys); key++)
        if (shown >> key & 1)
            fprintf(terminal.out, "   %s", keys[key]);
    fputc('\n', terminal.out);
    text_release(&text);
}
