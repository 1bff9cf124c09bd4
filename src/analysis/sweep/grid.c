#include "analysis/sweep/grid.h"

/* Without the spaces around it. */
static char *copy_trimmed(const char *text, size_t size)
{
    struct text copy = { 0 };
    size_t leading = MIN(size, strspn(text, " "));
    while (size > leading && text[size - 1] == ' ')
        size--;
    text_append(&copy, text + leading, size - leading);
    return copy.at;
}

static int check_last_axis(struct grid *grid, struct error *err)
{
    const struct sweep_axis *axis = &vec_last(grid->axes);
    for (const struct sweep_axis *earlier = grid->axes.at; earlier < axis; earlier++)
        if (same(earlier->key, axis->key))
            return error_set(err, "%s is given twice; write its values in one list, as in --set %s=A,B",
                             axis->key, axis->key);
    if (axis->values.len > MOST_POINTS / grid->points)
        return error_set(err, "the grid has over %d points; vary fewer settings, or in larger steps",
                         MOST_POINTS);
    grid->points *= axis->values.len;
    EACH (value, axis->values)
        for (char **earlier = axis->values.at; earlier < value; earlier++)
            if (same(*earlier, *value))
                return error_set(err, "%s has the value \"%s\" twice; give it once", axis->key, *value);
    return 0;
}

static int add_setting(struct grid *grid, const char *setting, struct error *err)
{
    const char *separator = strchr(setting, '=');
    if (!separator)
        return error_set(err, "--set %s has no values; write KEY=VALUE,VALUE, as in scheduler.qps=50,200",
                         setting);
    struct sweep_axis axis = { .key = copy_trimmed(setting, (size_t)(separator - setting)) };
    for (; separator; separator = strchr(separator + 1, ','))
        vec_push(axis.values, copy_trimmed(separator + 1, strcspn(separator + 1, ",")));
    vec_push(grid->axes, axis);
    return check_last_axis(grid, err);
}

int grid_parse(struct grid *grid, const char *const *policies, size_t policy_count,
               const char *const *settings, size_t setting_count, struct error *err)
{
    struct sweep_axis first = { .key = mem_string("policy") };
    for (size_t i = 0; i < MAX(policy_count, 1); i++)
        vec_push(first.values, mem_string(policy_count ? policies[i] : "default"));
    *grid = (struct grid){ .points = 1 };
    vec_push(grid->axes, first);
    if (check_last_axis(grid, err))
        return -1;
    for (size_t i = 0; i < setting_count; i++)
        if (add_setting(grid, settings[i], err))
            return -1;
    return grid->points > 1 ? 0
                            : error_set(err, "nothing varies; give a setting several values, as in --set "
                                             "scheduler.qps=50,200, or give -p twice");
}

void grid_release(struct grid *grid)
{
    EACH (axis, grid->axes) {
        EACH (value, axis->values)
            free(*value);
        vec_release(axis->values);
        free(axis->key);
    }
    vec_release(grid->axes);
}

const char *grid_value(const struct grid *grid, size_t point, const struct sweep_axis *axis)
{
    for (const struct sweep_axis *later = &vec_last(grid->axes); later > axis; later--)
        point /= later->values.len;
    return axis->values.at[point % axis->values.len];
}

char *grid_name(const struct grid *grid, size_t point)
{
    struct text name = { 0 };
    EACH (axis, grid->axes) {
        if (axis->values.len > 1 && axis == grid->axes.at)
            text_format(&name, "%s", grid_value(grid, point, axis));
        else if (axis->values.len > 1)
            text_format(&name, "%s%s=%s", name.len ? " " : "", axis->key, grid_value(grid, point, axis));
    }
    return name.at;
}

char *grid_spec(const struct grid *grid, size_t point)
{
    struct text spec = { 0 };
    EACH (axis, grid->axes) {
        if (axis > grid->axes.at)
            text_format(&spec, ",%s=", axis->key);
        text_format(&spec, "%s", grid_value(grid, point, axis));
    }
    return spec.at;
}

size_t grid_corner(const struct grid *grid, unsigned corner)
{
    size_t point = 0;
    unsigned bit = 1;
    EACH (axis, grid->axes) {
        point = point * axis->values.len + (corner & bit ? axis->values.len - 1 : 0);
        if (axis->values.len > 1 && 2 * bit < GRID_CORNERS)
            bit *= 2;
    }
    return point;
}
