/* disruption.c - the loop that proposes one command, validates it after a delay, and carries it out */
#include "policy/karpenter/karpenter.h"

/* Upstream's constants. */
#define POLLING_PERIOD (10 * SECOND)
#define VALIDATION_DELAY (15 * SECOND)

/* A real look takes a moment.  This also gives the scheduler time to place the pods of the last command. */
#define LOOK_TIME (250 * MILLISECOND)

/* Without --until, disruption stops once pods have needed new nodes after it this often, and once more for
 * each node of the trace. */
enum { SPARE_REVERSALS = 25 };

bool has_given_up(const struct karpenter *karpenter)
{
    return karpenter->reversals >= SPARE_REVERSALS + karpenter->config->node_facts.len;
}

/* A change calls for a look only after its instant.  So it makes no difference whether a look at that instant
 * was skipped, or came before the change. */
usec disruption_due(const struct karpenter *karpenter)
{
    usec wanted = karpenter->look_timer;
    if (karpenter->proposal.nodes.len)
        return karpenter->next_look;
    if (karpenter->looked_epoch != karpenter->epoch)
        wanted = MIN(wanted, karpenter->first_unseen_change + 1);
    else if (karpenter->reference)
        wanted = 0;
    return next_tick(karpenter->next_look, POLLING_PERIOD, MAX(wanted, karpenter_now(karpenter)));
}

static const char *purpose_of(struct karpenter *karpenter, const struct command *command)
{
    const char *first = catalog_node_name(karpenter->run->catalog, command->nodes.at[0]);
    if (command->method == METHOD_DRIFT)
        return run_format(karpenter->run, "to replace the drifted %s, for", first);
    if (command->nodes.len == 1)
        return run_format(karpenter->run, "to replace %s at a lower price, for", first);
    return run_format(karpenter->run, "to replace %zu nodes, such as %s, at a lower price, for",
                      command->nodes.len, first);
}

/* This takes over the command. */
static void begin_command(struct karpenter *karpenter, struct command command)
{
    static const char *const reasons[METHODS] = { "Empty", "Drifted", "Underutilized", "Underutilized" };
    EACH (node, command.nodes)
        mark_for_removal(karpenter, *node, reasons[command.method]);
    EACH (node, command.plan.new_nodes)
        vec_push(command.replacements, launch_node(karpenter, node, purpose_of(karpenter, &command)));
    plan_release(&command.plan);
    vec_push(karpenter->commands, command);
    karpenter->commands_begun++;
    karpenter->has_disrupted = true;
    karpenter->next_look = karpenter_now(karpenter) + LOOK_TIME;
    follow_commands(karpenter);
}

static void give_up_command(struct karpenter *karpenter, const struct command *command)
{
    EACH (node, command->nodes) {
        struct known_node *known = &karpenter->nodes.at[*node];
        if (known->stage != STAGE_ABSENT && known->drain_began == NEVER) {
            known->removal = NULL;
            engine_cordon(karpenter->engine, *node, false, KARPENTER);
        }
    }
}

void follow_commands(struct karpenter *karpenter)
{
    for (size_t i = 0; i < karpenter->commands.len;) {
        struct command command = karpenter->commands.at[i];
        enum node_stage slowest = STAGE_READY;
        EACH (node, command.replacements)
            slowest = MIN(slowest, karpenter->nodes.at[*node].stage);
        if (slowest != STAGE_READY && slowest != STAGE_ABSENT) {
            i++;
            continue;
        }
        vec_remove(karpenter->commands, i);
        if (slowest == STAGE_ABSENT)
            give_up_command(karpenter, &command);
        else
            EACH (node, command.nodes)
                begin_drain(karpenter, *node);
        command_release(&command);
    }
}

/* The replacement must still be able to be each offer that was proposed. */
static bool has_same_replacement(const struct plan *proposed, struct plan *current)
{
    if (proposed->new_nodes.len != current->new_nodes.len)
        return false;
    if (proposed->new_nodes.len == 0)
        return true;
    const struct new_node *before = &proposed->new_nodes.at[0];
    const struct new_node *now = &current->new_nodes.at[0];
    struct map types = { 0 };
    bool is_subset = true;
    EACH_OFFER (offer, now->index, now->offers)
        map_set(&types, now->index->pool->offers.at[offer].type->name, 1);
    EACH_OFFER (offer, before->index, before->offers)
        is_subset &= map_get(&types, before->index->pool->offers.at[offer].type->name) != 0;
    map_release(&types);
    return is_subset;
}

/* Empty nodes are judged one by one.  Any other command stands or falls as a whole. */
static bool carry_out_if_valid(struct karpenter *karpenter, const struct command *proposal)
{
    struct command command = { .method = proposal->method };
    EACH (node, proposal->nodes)
        if (!candidate_hindrance(karpenter, *node, command.method).reason)
            vec_push(command.nodes, *node);
    keep_within_budgets(karpenter, command.method, &command.nodes);
    bool is_valid = command.method == METHOD_EMPTINESS
                        ? command.nodes.len > 0
                        : command.nodes.len == proposal->nodes.len &&
                              !plan_command(karpenter, &command).reason &&
                              has_same_replacement(&proposal->plan, &command.plan);
    if (is_valid)
        begin_command(karpenter, command);
    else
        command_release(&command);
    return is_valid;
}

static void look_from(struct karpenter *karpenter, enum disruption_method method)
{
    karpenter->next_look = karpenter_now(karpenter) + POLLING_PERIOD;
    karpenter->look_timer = NEVER;
    karpenter->timer_acts = false;
    karpenter->looked_epoch = method == 0 ? karpenter->epoch : 0;
    for (; method < METHODS && !has_given_up(karpenter); method++) {
        struct command command = find_command(karpenter, method);
        if (command.nodes.len == 0) {
            command_release(&command);
            continue;
        }
        karpenter->looked_epoch = 0;
        if (method == METHOD_DRIFT) {
            begin_command(karpenter, command);
        } else {
            karpenter->proposal = command;
            karpenter->next_look = karpenter_now(karpenter) + VALIDATION_DELAY;
        }
        return;
    }
}

/* If a proposal is no longer valid, the next method has its turn. */
void disrupt(struct karpenter *karpenter)
{
    struct command proposal = karpenter->proposal;
    karpenter->proposal = (struct command){ 0 };
    if (proposal.nodes.len == 0)
        look_from(karpenter, 0);
    else if (!carry_out_if_valid(karpenter, &proposal))
        look_from(karpenter, proposal.method + 1);
    command_release(&proposal);
}
