/* The link state that software sees, and the subnet manager that advances it. */
#include "link/train/ib/port.h"

void ib_logical_enter(IbPort *port, IbLogicalState state, const char *reason)
{
    static const char *const names[] = {"Down", "Initialize", "Armed", "Active", "ActiveDefer"};

    port->logical_state = state;
    port->logical_entered = port->run->now;
    train_record_state(port->run, DELCORE_TRAINING_STEP_LOGICAL, port->side, names[state], reason);
    train_record_sample(port->run, port->side, "lid", 16, port->lid);
}

void ib_logical_step(IbPort *port)
{
    DelcoreTraining *run = port->run;
    IbLogicalState state = port->logical_state;
    gboolean up = port->state == IB_LINK_UP, recovering = port->state > IB_LINK_UP;
    gint64 patience = port->limits->defer_timeout;

    if (state != IB_DOWN && !up && !recovering)
        ib_logical_enter(port, IB_DOWN, "the physical link is lost");
    else if (state == IB_DOWN && up)
        ib_logical_enter(port, IB_INITIALIZE, "the physical link is up: management packets only");
    else if (state == IB_ACTIVE && recovering)
        ib_logical_enter(port, IB_ACTIVE_DEFER, "the physical link is recovering");
    else if (state == IB_ACTIVE_DEFER && up)
        ib_logical_enter(port, IB_ACTIVE, "the physical link recovered in time");
    else if (state == IB_ACTIVE_DEFER && train_reached(run, port->logical_entered + patience))
        ib_logical_enter(port, IB_DOWN,
                         train_text(run, "no recovery within %s", train_time_text(run, patience)));
}

static void advance_port(IbPort *port, IbLogicalState from)
{
    if (port->logical_state != from)
        return;
    if (from == IB_ARMED) {
        ib_logical_enter(port, IB_ACTIVE, "the subnet manager has set up routes: data may flow");
        return;
    }
    /* The manager numbers its own end first. */
    port->lid = port->side == DELCORE_TRAINING_PARTNER ? 1 : 2;
    ib_logical_enter(port, IB_ARMED,
                     train_text(port->run, "the subnet manager assigned LID %u", port->lid));
}

void ib_manager_step(IbManager *manager, IbPort ports[TRAIN_PORTS])
{
    DelcoreTraining *run = ports[0].run;
    IbLogicalState least = MIN(ports[0].logical_state, ports[1].logical_state);
    gboolean reachable = ports[0].state == IB_LINK_UP && ports[1].state == IB_LINK_UP;

    if (!manager->running || !reachable || least >= IB_ACTIVE) {
        if (manager->running && manager->due != TRAIN_NEVER)
            train_record_event(run, DELCORE_TRAINING_PARTNER,
                               "the subnet manager lost the link half way, and will try again");
        manager->due = TRAIN_NEVER;
    } else if (manager->due == TRAIN_NEVER) {
        manager->due = run->now + manager->delay;
    } else if (train_reached(run, manager->due)) {
        manager->due = TRAIN_NEVER;
        advance_port(&ports[DELCORE_TRAINING_PARTNER], least);
        advance_port(&ports[DELCORE_TRAINING_LOCAL], least);
    }
}
