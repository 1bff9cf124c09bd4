#include "input/readers/openb.h"

#include <math.h>
#include <strings.h>

#include "decode/gpu_annotations.h"
#include "format/csv.h"

enum { NAME, CPU, MEMORY, GPUS, MODEL, THOUSANDTHS, PHASE, CREATION, DELETION, SCHEDULING, COLUMNS };

static const struct csv_column node_columns[] = {
    { "sn", NULL, true },  { "cpu_milli", NULL, true }, { "memory_mib", NULL, true },
    { "gpu", NULL, true }, { "model", NULL, false },    { 0 },
};

static const struct csv_column pod_columns[] = {
    { "name", NULL, true },
    { "cpu_milli", NULL, true },
    { "memory_mib", NULL, true },
    { "num_gpu", NULL, true },
    { "gpu_spec", NULL, false },
    { "gpu_milli", NULL, true },
    { "pod_phase", NULL, false },
    { "creation_time", NULL, false },
    { "deletion_time", NULL, false },
    { "scheduled_time", NULL, false },
    { 0 },
};

bool starts_openb(const char *text, size_t size)
{
    return csv_columns_named(text, size, node_columns) >= 3 ||
           csv_columns_named(text, size, pod_columns) >= 3;
}

/* The data set's README writes a missing value as nan. */
static const char *cell_of(const struct csv_row *row, size_t column)
{
    return strcasecmp(row->cells[column], "nan") == 0 ? "" : row->cells[column];
}

/* Read the row's numbers, and check its name and model.  An optional cell that is empty gives -1. */
static int read_numbers(const struct csv_row *row, int64_t numbers[COLUMNS], struct error *err)
{
    for (size_t column = CPU; row->columns[column].name; column++) {
        double number = -1;
        bool wanted =
            column != MODEL && column != PHASE && (row->columns[column].required || *cell_of(row, column));
        if (wanted && csv_number(row, column, &number, err))
            return -1;
        if (wanted && (number < 0 || number > seconds(LONGEST) || number != floor(number)))
            return error_set(err, "%s is \"%s\"; write a whole number from 0 to %.0f",
                             row->columns[column].name, row->cells[column], seconds(LONGEST));
        numbers[column] = llround(number);
    }
    const char *name = row->cells[NAME];
    if (!*name || strpbrk(name, ",=") || strpbrk(row->cells[MODEL], ",="))
        return error_set(err, "the name is empty, or the name or the GPU model has a comma or an equals "
                              "sign; write a valid Kubernetes name");
    return 0;
}

static struct write row_write(struct reader *reader, const struct csv_row *row, enum kind kind)
{
    struct write write = write_blank(SOURCE_MANIFEST);
    reader->recognised++;
    write.id = ++reader->position;
    write.kind = (uint8_t)kind;
    write.flags = WRITE_WHOLE;
    write.name = catalog_intern(&reader->trace->catalog, row->cells[NAME]);
    return write;
}

static json_t *cpu_and_memory(const int64_t numbers[COLUMNS])
{
    return json_pack("{soso}", "cpu", json_sprintf("%lldm", (long long)numbers[CPU]), "memory",
                     json_sprintf("%lldMi", (long long)numbers[MEMORY]));
}

static json_t *count_json(int64_t count)
{
    return json_sprintf("%lld", (long long)count);
}

static int read_node(void *context, const struct csv_row *row, struct error *err)
{
    struct reader *reader = context;
    struct catalog *catalog = &reader->trace->catalog;
    int64_t numbers[COLUMNS] = { 0 };
    if (read_numbers(row, numbers, err))
        return -1;
    struct write write = row_write(reader, row, KIND_NODE);
    json_t *allocatable = cpu_and_memory(numbers);
    json_object_set_new(allocatable, "pods", count_json(1001));
    write.labels = catalog_labels_with(catalog, 0, HOSTNAME_LABEL, row->cells[NAME]);
    if (numbers[GPUS]) {
        json_object_set_new(allocatable, GPU_COUNT, count_json(numbers[GPUS]));
        json_object_set_new(allocatable, GPU_MILLI, count_json(numbers[GPUS] * WHOLE_GPU));
    }
    if (*cell_of(row, MODEL))
        write.labels = catalog_labels_with(catalog, write.labels, GPU_MODEL, cell_of(row, MODEL));
    write.body = decode_intern(&reader->decoder, json_pack("{s{so}}", "status", "allocatable", allocatable));
    vec_push(reader->trace->writes, write);
    return 0;
}

/* A pod that succeeded or failed needs its recorded run time in a replay.  Any other pod is deleted at its
 * recorded time, whether or not it has been placed. */
static void set_pod_times(struct write *pod, const struct csv_row *row, const int64_t numbers[COLUMNS])
{
    bool failed = strcasecmp(row->cells[PHASE], "Failed") == 0;
    pod->time = pod->received = MAX(0, numbers[CREATION]) * SECOND;
    if (numbers[SCHEDULING] >= 0)
        pod->scheduled = MAX(pod->time, numbers[SCHEDULING] * SECOND);
    if (numbers[DELETION] < 0)
        return;
    usec end = MAX(pod->scheduled == NEVER ? pod->time : pod->scheduled, numbers[DELETION] * SECOND);
    if (pod->scheduled != NEVER && (failed || strcasecmp(row->cells[PHASE], "Succeeded") == 0)) {
        pod->finished = end;
        pod->phase = failed ? PHASE_FAILED : PHASE_SUCCEEDED;
    } else {
        pod->deleted = end;
    }
}

static bool is_phase(const char *text)
{
    static const char *const phases[] = { "", "Pending", "Running", "Succeeded", "Failed", "Unknown" };
    for (size_t i = 0; i < ARRAY_LEN(phases); i++)
        if (strcasecmp(text, phases[i]) == 0)
            return true;
    return false;
}

static int read_pod(void *context, const struct csv_row *row, struct error *err)
{
    struct reader *reader = context;
    int64_t numbers[COLUMNS] = { 0 };
    if (read_numbers(row, numbers, err))
        return -1;
    if (numbers[THOUSANDTHS] > WHOLE_GPU)
        return error_set(
            err, "gpu_milli is %lld; write the thousandths of each GPU that the pod needs, up to 1000",
            (long long)numbers[THOUSANDTHS]);
    if (!is_phase(cell_of(row, PHASE)))
        return error_set(err, "pod_phase is \"%.60s\"; write Pending, Running, Succeeded or Failed",
                         row->cells[PHASE]);
    struct write pod = row_write(reader, row, KIND_POD);
    pod.namespace = catalog_intern(&reader->trace->catalog, "default");
    pod.pod_spec =
        decode_intern(&reader->decoder, json_pack("{s[{sss{so}}]}", "containers", "name", "main", "resources",
                                                  "requests", cpu_and_memory(numbers)));
    if (numbers[GPUS]) {
        json_t *annotations = json_pack("{soso}", GPU_COUNT, count_json(numbers[GPUS]), GPU_MILLI,
                                        count_json(numbers[THOUSANDTHS]));
        if (*cell_of(row, MODEL))
            json_object_set_new(annotations, GPU_MODEL, json_string(cell_of(row, MODEL)));
        pod.pod_annotations = decode_intern(&reader->decoder, annotations);
        pod.pod_spec = spec_with_gpus(&reader->decoder, pod.pod_spec, pod.pod_annotations);
    }
    set_pod_times(&pod, row, numbers);
    vec_push(reader->trace->writes, pod);
    add_later_write(reader, &pod, VERB_DELETE, pod.deleted);
    return 0;
}

int read_openb(struct reader *reader, const char *name, const char *text, size_t size)
{
    bool nodes = csv_columns_named(text, size, node_columns) > csv_columns_named(text, size, pod_columns);
    return csv_read(name, text, size, nodes ? node_columns : pod_columns, nodes ? read_node : read_pod,
                    reader, reader->decoder.err);
}
