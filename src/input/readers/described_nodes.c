/* described_nodes.c - parses the text
 *
 * Pasting changes indentation, so a line is understood by its words and by the last heading above it. */
#include "input/readers/described_nodes.h"

#include <ctype.h>
#include <time.h>

#include "base/hash.h"
#include "decode/well_known.h"
#include "format/bounds.h"
#include "input/objects/events.h"
#include "input/readers/pasted_lines.h"

enum { LINES_ABOVE_NAME = 200, LINES_TO_SECOND_HEADING = 12, MOST_WORDS = 16 };

struct parsing;

/* Takes what follows a heading on its line, or a line below it.  It may change the text. */
typedef void section_reader(struct parsing *parsing, char *text);

struct parsing {
    struct reader *reader;
    struct catalog *catalog;
    struct pasted_lines lines;
    struct described_node node;
    section_reader *section; /* or NULL */
    size_t section_indent;
    bool has_labels, has_resources, has_node_heading, has_other_heading;
    size_t failed_line; /* of the first fault, which counts only if the object turns out to be a node */
    struct error fault;
};

struct words {
    char
        *at[MOST_WORDS + 1]; /* the last of MOST_WORDS is the rest of the line; those after `len` are empty */
    size_t len;
};

static struct words split(char *text)
{
    struct words words = { 0 };
    char *end = text + strlen(text);
    for (; text && *text && words.len < MOST_WORDS; words.len++)
        words.at[words.len] = words.len + 1 < MOST_WORDS ? strsep(&text, " ") : text;
    for (size_t i = words.len; i <= MOST_WORDS; i++)
        words.at[i] = end;
    return words;
}

static void fail(struct parsing *parsing, const char *what, const char *text)
{
    if (parsing->failed_line)
        return;
    parsing->failed_line = parsing->lines.number;
    error_format(&parsing->fault,
                 "\"%.80s\" is not %s; paste the output of `kubectl describe nodes` unchanged", text, what);
}

static bool is_name(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || (text[size] && strchr("-._/:*", text[size])))
        size++;
    return size && !text[size];
}

static json_t *member(const struct parsing *parsing, const char *outer, const char *key,
                      json_t *(*make)(void))
{
    return member_or_create(member_or_create(parsing->node.object, outer, json_object), key, make);
}

/* The next time in the form "Wed, 30 Dec 2026 03:07:11 +0000", or 0.  *text moves past it. */
static usec take_time(const char **text)
{
    struct tm civil = { 0 };
    const char *comma = strchr(*text, ',');
    const char *end = comma ? strptime(comma, ", %d %b %Y %H:%M:%S %z", &civil) : NULL;
    if (!end)
        return 0;
    *text = end;
    usec offset = civil.tm_gmtoff * SECOND;
    usec time = timegm(&civil) * SECOND - offset;
    return MAX(time, 0);
}

/* kubectl writes 45s, 5m10s, 3d2h or 2y30d.  Anything else, such as <unknown>, gives 0. */
static usec age_of(const char *text)
{
    static const char letters[] = "smhdy";
    static const usec units[] = { SECOND, MINUTE, HOUR, 24 * HOUR, HOUR * 24 * 365 };
    usec age = 0;
    for (char *end; isdigit((unsigned char)*text); text = end + 1) {
        int64_t count = strtoll(text, &end, 10);
        const char *letter = *end ? strchr(letters, *end) : NULL;
        if (!letter || count > (LONGEST - age) / units[letter - letters])
            return 0;
        age += count * units[letter - letters];
    }
    return age;
}

static int64_t quantity_of(struct parsing *parsing, const char *text)
{
    int64_t milli = 0;
    struct error unused;
    if (quantity_parse(text, &milli, &unused))
        fail(parsing, "a quantity", text);
    return milli;
}

static void read_labels(struct parsing *parsing, char *text)
{
    parsing->has_labels = true;
    for (char *value; (value = strsep(&text, ",")) && *value && !same(value, "<none>");) {
        const char *key = strsep(&value, "=");
        if (!value || !is_name(key) || (*value && !is_name(value)))
            fail(parsing, "a label", key);
        else
            json_object_set_new(member(parsing, "metadata", "labels", json_object), key, json_string(value));
    }
}

static void read_annotation(struct parsing *parsing, char *text)
{
    const char *key = strsep(&text, ":=");
    if (text && is_scheduling_annotation(key) && !starts_with(key, "podsim/"))
        json_object_set_new(member(parsing, "metadata", "annotations", json_object), key,
                            json_string(text + (*text == ' ')));
}

static void read_taints(struct parsing *parsing, char *text)
{
    parsing->node.has_taints_line = true;
    for (char *effect; (effect = strsep(&text, ",")) && *effect && !same(effect, "<none>");) {
        char *value = strsep(&effect, ":");
        if (!effect || !is_one_of(effect, "NoSchedule PreferNoSchedule NoExecute")) {
            fail(parsing, "a taint", value);
            continue;
        }
        const char *key = strsep(&value, "=");
        if (!is_name(key) || (value && *value && !is_name(value)))
            fail(parsing, "a taint", key);
        else
            json_array_append_new(member(parsing, "spec", "taints", json_array),
                                  json_pack("{ssss*ss}", "key", key, "value", value, "effect", effect));
    }
}

static void read_creation(struct parsing *parsing, char *text)
{
    parsing->node.created = take_time(&(const char *){ text });
    parsing->section = NULL;
}

static void read_renewal(struct parsing *parsing, char *text)
{
    usec time = take_time(&(const char *){ text });
    parsing->node.last_heard = MAX(parsing->node.last_heard, time);
    parsing->section = NULL;
}

static void read_cordon(struct parsing *parsing, char *text)
{
    if (same(text, "true"))
        member(parsing, "spec", "unschedulable", json_true);
    else if (!same(text, "false"))
        fail(parsing, "true or false", text);
    parsing->section = NULL;
}

static void read_kubelet_version(struct parsing *parsing, char *text)
{
    json_object_set_new(member(parsing, "status", "nodeInfo", json_object), "kubeletVersion",
                        json_string(text));
    parsing->section = NULL;
}

static void read_condition(struct parsing *parsing, char *text)
{
    const char *rest = text;
    usec heard = take_time(&rest);
    usec changed = take_time(&rest);
    struct words words = split(text);
    if (!is_name(words.at[0]) || !is_one_of(words.at[1], "True False Unknown"))
        return;
    parsing->node.last_heard = MAX(parsing->node.last_heard, MAX(heard, changed));
    json_array_append_new(member(parsing, "status", "conditions", json_array),
                          json_pack("{ssss}", "type", words.at[0], "status", words.at[1]));
}

static void read_amount(struct parsing *parsing, char *text, const char *key)
{
    const char *resource = strsep(&text, ":");
    if (!text || !is_name(resource))
        return;
    text += *text == ' ';
    quantity_of(parsing, text);
    json_object_set_new(member(parsing, "status", key, json_object), resource, json_string(text));
    parsing->has_resources = true;
}

static void read_capacity(struct parsing *parsing, char *text)
{
    read_amount(parsing, text, "capacity");
}

static void read_allocatable(struct parsing *parsing, char *text)
{
    read_amount(parsing, text, "allocatable");
}

static bool is_share(const char *word)
{
    return *word == '(' && strstr(word, "%)");
}

/* NAMESPACE NAME, then the CPU and memory requests and limits, each followed by its share, and perhaps AGE.
 */
static void read_pod(struct parsing *parsing, char *text)
{
    enum { NAMESPACE, NAME, CPU, CPU_SHARE, MEMORY = 6, MEMORY_SHARE, AGE = 10 };
    struct words words = split(text);
    int64_t count;
    if (*words.at[0] == '(' && same(words.at[1], "in") && parse_integer(words.at[0] + 1, &count)) {
        if (count < 0 || count > MOST_DESCRIBED_PODS)
            fail(parsing, "a number of pods that one node can have", words.at[0] + 1);
        parsing->node.stated_pods = count;
    } else if (is_name(words.at[NAMESPACE]) && is_name(words.at[NAME]) && is_share(words.at[CPU_SHARE]) &&
               is_share(words.at[MEMORY_SHARE])) {
        struct described_pod pod = { catalog_intern(parsing->catalog, words.at[NAMESPACE]),
                                     catalog_intern(parsing->catalog, words.at[NAME]),
                                     { 0, 0 },
                                     age_of(words.at[AGE]) };
        pod.requests[RESOURCE_CPU] = quantity_of(parsing, words.at[CPU]);
        pod.requests[RESOURCE_MEMORY] = quantity_of(parsing, words.at[MEMORY]);
        vec_push(parsing->node.pods, pod);
    }
}

static void add_total(struct parsing *parsing, const char *resource, const char *amount)
{
    struct described_total total = { catalog_intern(parsing->catalog, resource),
                                     quantity_of(parsing, amount) };
    if (parsing->node.totals.len < MOST_RESOURCES)
        vec_push(parsing->node.totals, total);
}

/* A row for each resource, or before kubectl 1.11 one row for CPU and memory. */
static void read_total(struct parsing *parsing, char *text)
{
    struct words words = split(text);
    if (words.len == 8 && is_share(words.at[1]) && is_share(words.at[5])) {
        add_total(parsing, "cpu", words.at[0]);
        add_total(parsing, "memory", words.at[4]);
    } else if (is_name(words.at[0]) && isdigit((unsigned char)*words.at[1]) &&
               (is_share(words.at[2]) || (words.len == 3 && isdigit((unsigned char)*words.at[2])))) {
        add_total(parsing, words.at[0], words.at[1]);
    }
}

/* TYPE REASON AGE [(xCOUNT over AGE)] FROM MESSAGE */
static void read_event(struct parsing *parsing, char *text)
{
    const char *type = strsep(&text, " ");
    const char *reason = strsep(&text, " ");
    const char *age = strsep(&text, " ");
    int64_t count = 1;
    if (text && starts_with(text, "(x") && strstr(text, ") ")) {
        count = strtoll(text + 2, NULL, 10);
        text = strstr(text, ") ") + 2;
    }
    const char *source = strsep(&text, " ");
    if (!text || !is_one_of(type, "Normal Warning") || !is_scheduling_event(source, reason))
        return;
    vec_push(
        parsing->node.events,
        (struct reported_event){ .time = age_of(age),
                                 .id = hash_mix(hash_text(catalog_text(parsing->catalog, parsing->node.name)),
                                                hash_mix(hash_text(reason), hash_text(text))),
                                 .name = parsing->node.name,
                                 .source = catalog_intern(parsing->catalog, source),
                                 .reason = catalog_intern(parsing->catalog, reason),
                                 .message = catalog_intern(parsing->catalog, text),
                                 .count = (int32_t)MAX(1, MIN(count, INT32_MAX)) });
}

static const struct heading {
    const char *text;
    section_reader *read;
    enum { OF_ANY_KIND, OF_NODES, OF_OTHER_KINDS } sign;
} headings[] = {
    { "Roles:", NULL, OF_NODES },
    { "Role:", NULL, OF_ANY_KIND },
    { "Namespace:", NULL, OF_OTHER_KINDS },
    { "API Version:", NULL, OF_OTHER_KINDS },
    { "Labels:", read_labels, OF_ANY_KIND },
    { "Annotations:", read_annotation, OF_ANY_KIND },
    { "CreationTimestamp:", read_creation, OF_ANY_KIND },
    { "Taints:", read_taints, OF_NODES },
    { "Unschedulable:", read_cordon, OF_NODES },
    { "Phase:", NULL, OF_ANY_KIND },
    { "Lease:", NULL, OF_ANY_KIND },
    { "RenewTime:", read_renewal, OF_ANY_KIND },
    { "Conditions:", read_condition, OF_ANY_KIND },
    { "Addresses:", NULL, OF_ANY_KIND },
    { "Capacity:", read_capacity, OF_ANY_KIND },
    { "Allocatable:", read_allocatable, OF_NODES },
    { "System Info:", NULL, OF_NODES },
    { "Kubelet Version:", read_kubelet_version, OF_NODES },
    { "PodCIDR:", NULL, OF_ANY_KIND },
    { "PodCIDRs:", NULL, OF_ANY_KIND },
    { "ProviderID:", NULL, OF_ANY_KIND },
    { "ExternalID:", NULL, OF_ANY_KIND },
    { "Pods:", NULL, OF_ANY_KIND },
    { "Non-terminated Pods:", read_pod, OF_NODES },
    { "Allocated resources:", read_total, OF_NODES },
    { "Events:", read_event, OF_ANY_KIND },
};

static const struct heading *heading_of(const char *line)
{
    for (size_t i = 0; i < ARRAY_LEN(headings); i++)
        if (starts_with(line, headings[i].text))
            return &headings[i];
    return NULL;
}

/* The object's name, if the line starts one.  A code fence may come before it on the line. */
static const char *name_in(const char *line)
{
    line += strspn(line, "`");
    return starts_with(line, "Name: ") ? line + strlen("Name: ") : NULL;
}

bool starts_description(const char *text)
{
    struct pasted_lines lines = { .rest = text };
    bool found = false;
    bool has_name = false;
    for (int left = LINES_ABOVE_NAME; !found && left > 0 && pasted_lines_next(&lines); left--) {
        const char *line = lines.line.at;
        /* A manifest may quote such text. */
        if (!has_name &&
            (starts_with(line, "kind:") || starts_with(line, "apiVersion:") || starts_with(line, "data:")))
            break;
        found = has_name && heading_of(line);
        if (!has_name && name_in(line)) {
            has_name = true;
            left = LINES_TO_SECOND_HEADING;
        }
    }
    text_release(&lines.line);
    return found;
}

static bool marks_a_cut(const char *line)
{
    line += strspn(line, "[(<");
    return starts_with(line, "...") || starts_with(line, "…") || starts_with(line, "snip");
}

static void read_line(struct parsing *parsing, char *line, const struct heading *heading)
{
    if (heading) {
        parsing->section = heading->read;
        parsing->section_indent = parsing->lines.indent;
        parsing->has_node_heading |= heading->sign == OF_NODES;
        parsing->has_other_heading |= heading->sign == OF_OTHER_KINDS;
        line += strlen(heading->text);
        line += *line == ' ';
    }
    if (starts_with(line, "```") || starts_with(line, "~~~") || starts_with(line, "$ "))
        parsing->section = NULL;
    else if (marks_a_cut(line))
        parsing->node.is_shortened |= parsing->section == read_labels || parsing->section == read_taints ||
                                      parsing->section == read_allocatable;
    else if (parsing->section)
        parsing->section(parsing, line);
}

/* Keep the object that has just ended if it is a node, and count it in *others if it is of another kind. */
static int end_object(struct parsing *parsing, described_nodes *nodes, int64_t *others)
{
    struct reader *reader = parsing->reader;
    struct described_node *node = &parsing->node;
    bool is_node = node->name && parsing->has_node_heading && !parsing->has_other_heading;
    const char *file = node->file;
    const char *name = catalog_text(parsing->catalog, node->name);
    int status = 0;
    reader->recognised += is_node;
    if (is_node && parsing->failed_line)
        status =
            error_set(reader->decoder.err, "%s:%zu: %s", file, parsing->failed_line, parsing->fault.message);
    else if (is_node && !parsing->has_resources)
        status = error_set(
            reader->decoder.err,
            "%s:%zu: the node %s has no Allocatable; paste the whole output of `kubectl describe nodes`",
            file, node->line, name);
    if (is_node && status == 0)
        vec_push(*nodes, *node);
    else
        described_node_release(node);
    *others += !is_node && node->name && parsing->has_labels;
    return status;
}

static void begin_object(struct parsing *parsing, const char *file, const char *name)
{
    *parsing = (struct parsing){ parsing->reader, parsing->catalog, parsing->lines,
                                 .node = { .name = catalog_intern(parsing->catalog, name),
                                           .file = mem_string(file),
                                           .line = parsing->lines.number,
                                           .object = json_object(),
                                           .stated_pods = -1 } };
    if (!is_name(name))
        fail(parsing, "a node's name", name);
}

int read_description(struct reader *reader, described_nodes *nodes, const char *name, const char *text,
                     size_t size)
{
    struct error *err = reader->decoder.err;
    if (memchr(text, '\0', size))
        return error_set(
            err, "%s: the file has NUL bytes, so it is not UTF-8 text; convert it, or copy it again", name);
    struct parsing parsing = { reader, &reader->trace->catalog, .lines = { .rest = text } };
    size_t before = nodes->len;
    int64_t others = 0;
    int status = 0;
    while (status == 0 && pasted_lines_next(&parsing.lines)) {
        char *line = parsing.lines.line.at;
        /* An annotation's value may have lines that look like headings. */
        bool is_quoted = parsing.section == read_annotation && parsing.lines.indent > parsing.section_indent;
        if (!is_quoted && name_in(line)) {
            status = end_object(&parsing, nodes, &others);
            begin_object(&parsing, name, name_in(line));
        } else if (parsing.node.object) {
            read_line(&parsing, line, is_quoted ? NULL : heading_of(line));
        }
    }
    if (status == 0)
        status = end_object(&parsing, nodes, &others);
    else
        described_node_release(&parsing.node);
    text_release(&parsing.lines.line);
    if (status == 0 && nodes->len == before)
        return error_set(
            err,
            "%s: this is `kubectl describe` of something other than nodes, which leaves out "
            "scheduling rules; use `kubectl get nodes,pods -A -o yaml`, or `kubectl describe nodes`",
            name);
    notes_add(
        &reader->trace->reading_notes, NOTE_INCOMPLETE_INPUT, others, "",
        "objects in the text of `kubectl describe` are not nodes, and are left out; give them with `kubectl "
        "get -o yaml`");
    return status;
}

void described_node_release(struct described_node *node)
{
    json_decref(node->object);
    free(node->file);
    vec_release(node->pods);
    vec_release(node->totals);
    vec_release(node->events);
}

void described_nodes_release(described_nodes *nodes)
{
    EACH (node, *nodes)
        described_node_release(node);
    vec_release(*nodes);
}
