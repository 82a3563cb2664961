"""`delcore link` on a real kernel's PCIe ports and soft RoCE. Runs in the guest."""

import json
import os
import queue
import struct
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import tap

DELCORE = os.environ["DELCORE_COMMAND"]
CARD, USED_PORT, EMPTY_PORT = "0000:01:00.0", "0000:00:10.0", "0000:00:11.0"
RECEIVER_ERROR = 1


def shell(command):
    subprocess.run(command, shell=True, check=True)


def tell_qemu(command):
    shell(f"echo '{command}' >/dev/ttyS1")


def links(*arguments, text=None):
    done = subprocess.run([DELCORE, "link", *arguments, "--format=json"], input=text, capture_output=True)
    return {link["name"]: link for link in json.loads(done.stdout)["links"]}


def judgement(link):
    return link["verdict"], link["reason"]


@contextmanager
def watch(name):
    """Gives a function that waits for an event with the given members."""
    events, seen = queue.Queue(), []
    command = [DELCORE, "link", "watch", "--format=json", "--interval=0.2", "--polling-limit=0.5"]

    def wait_for(**wanted):
        while True:
            try:
                seen.append(json.loads(events.get(timeout=60)))
            except queue.Empty:
                raise AssertionError(f"no {wanted} among {seen}") from None
            if wanted.items() <= seen[-1].items():
                return seen[-1]

    with subprocess.Popen([*command, f"--links={name}"], stdout=subprocess.PIPE) as process:
        threading.Thread(target=lambda: [*map(events.put, process.stdout)], daemon=True).start()
        try:
            wait_for(event="found")
            yield wait_for
        finally:
            process.terminate()


def test_ports():
    found = links("status")
    assert found[CARD]["verdict"] == "healthy" and found[CARD]["partner"] == USED_PORT, found
    assert (found[CARD]["width"], found[CARD]["speed"]) == (1, "2.5 GT/s"), found
    assert judgement(found[EMPTY_PORT]) == ("healthy", "empty"), found


def test_uncorrectable_error():
    with watch(CARD) as wait_for:
        tell_qemu("pcie_aer_inject_error card POISON_TLP")
        event = wait_for(event="errors", counter="aer_nonfatal")
    assert event["verdict"] == "degraded", event
    # The kernel's own words for it.
    found = links("explain", "-", text=subprocess.check_output(["dmesg"]))
    assert judgement(found[CARD]) == ("degraded", "uncorrectable-errors"), found


# Last of the two: once used, the kernel's injector hides the port's own reports.
def test_correctable_errors():
    # The uncorrectable error keeps the card degraded until the kernel forgets its counts.
    shell(f"echo 1 >/sys/bus/pci/devices/{CARD}/remove && echo 1 >/sys/bus/pci/rescan")
    with watch(CARD) as wait_for, open("/dev/aer_inject", "wb", buffering=0) as injector:
        for count in range(1, 13):
            injector.write(struct.pack("BBBxII16xI", 1, 0, 0, 0, RECEIVER_ERROR, 0))
            # Errors that arrive together are counted as one.
            event = wait_for(event="errors", counter="aer_correctable")
            assert event["link"]["counters"]["aer_correctable"]["value"] == count, event
            assert event["verdict"] == ("degraded" if count >= 10 else "healthy"), event


def test_unplugged_card():
    with watch(CARD) as wait_for:
        tell_qemu("device_del card")
        assert wait_for(event="vanished")["verdict"] == "down"
    assert not Path("/sys/bus/pci/devices", CARD).exists() and CARD not in links("status")


def test_roce_link_taken_down():
    shell("ip link add near type veth peer name far && ip link set near up && ip link set far up")
    shell("rdma link add rxe0 type rxe netdev near")
    assert judgement(links("status")["rxe0/1"]) == ("healthy", "ok")
    with watch("rxe0") as wait_for:
        shell("ip link set near down")
        wait_for(verdict="down")
        assert links("status")["rxe0/1"]["state"] == "Down/Disabled"
        shell("ip link set near up")
        wait_for(event="flapped")
        shell("ip link set far down")
        wait_for(verdict="down")
        port = links("status")["rxe0/1"]
        assert (port["reason"], port["state"]) == ("no-carrier", "Down/Polling"), port
        shell("rdma link delete rxe0")
        wait_for(event="vanished")


tap.run(tap.find_cases(globals()))
