/* Detect: is anything at the other end? */
#include "link/train/pcie/port.h"

void pcie_detect_quiet(PciePort *port)
{
    DelcoreTraining *run = port->run;
    TrainLanes active = port->phy.status.signal;

    if (pcie_port_timed_out(port))
        pcie_port_enter(port, PCIE_DETECT_ACTIVE,
                        pcie_port_timeout_text(port, "time to look for receivers"));
    else if (active && train_reached(run, port->wait))
        pcie_port_enter(port, PCIE_DETECT_ACTIVE,
                        train_text(run, "%s left electrical idle", train_lanes_text(run, active)));
}

void pcie_detect_active(PciePort *port)
{
    DelcoreTraining *run = port->run;

    if (!train_reached(run, port->wait))
        return;

    TrainLanes all = train_first_lanes(port->design.lanes), found = port->terminated & all;
    const char *where = train_lanes_text(run, found);

    if (port->detected && found == port->detected) {
        pcie_port_enter(port, PCIE_POLLING_ACTIVE,
                        train_text(run, "a receiver on %s both times; the rest stay idle", where));
    } else if (port->detected) {
        const char *reason = train_text(run, "a receiver on %s at first, then on %s",
                                        train_lanes_text(run, port->detected), where);

        pcie_port_enter(port, PCIE_DETECT_QUIET,
                        train_setback(run, port->side, reason, "Look for a loose contact."));
    } else if (!found) {
        pcie_port_enter(port, PCIE_DETECT_QUIET,
                        train_setback(run, port->side, "no receiver on any lane",
                                      "The slot is empty, or the card has no power or is held in "
                                      "reset."));
    } else if (found == all) {
        port->detected = found;
        pcie_port_enter(port, PCIE_POLLING_ACTIVE, train_text(run, "a receiver on %s", where));
    } else {
        port->detected = found;
        port->wait = run->now + port->timeout + port->design.detect_time;
        train_record_event(run, port->side,
                           train_text(run, "a receiver on %s only: looking again in %s", where,
                                      train_time_text(run, port->timeout)));
    }
}
