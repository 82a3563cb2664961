#!/usr/bin/env python3
"""`delcore link status`, `explain` and `watch` as a user runs them."""

import functools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tarfile
import tempfile
import time
from pathlib import Path

import tap

DELCORE = os.environ["DELCORE_COMMAND"]
EXIT = {"healthy": 0, "degraded": 1, "down": 2, "unknown": 3}
AWKWARD_NAME = 'hca"\\ $(x)\u00e9'


def link(*args, text=b""):
    return subprocess.run(
        [DELCORE, "link", *map(str, args)], input=text, capture_output=True, timeout=120
    )


def report(*args, text=b""):
    result = link(*args, "--format=json", text=text)
    parsed = json.loads(result.stdout)
    assert result.returncode == EXIT[parsed["verdict"]], result
    return parsed


def write(root, files):
    for name, text in files.items():
        path = root / "sys" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (root / "draft").write_text(f"{text}\n", encoding="utf-8")
        (root / "draft").rename(path)


def make_machine(root):
    port = "devices/pci0000:00/0000:00:01.0"
    for path, kind in (port, "0x060400"), (f"{port}/0000:01:00.0", "0x040000"):
        write(root, {
            f"{path}/class": kind,
            f"{path}/max_link_speed": "5.0 GT/s PCIe",
            f"{path}/max_link_width": 4,
            f"{path}/current_link_speed": "5.0 GT/s PCIe",
            f"{path}/current_link_width": 2,
            f"{path}/aer_dev_correctable": "RxErr 3\nTOTAL_ERR_COR 3",
        })
    for name in "hca_0", AWKWARD_NAME:
        path = f"class/infiniband/{name}/ports/1"
        write(root, {
            f"{path}/state": "4: ACTIVE",
            f"{path}/phys_state": "5: LinkUp",
            f"{path}/rate": "100 Gb/sec (4X EDR)",
            f"{path}/counters/port_xmit_discards": 65535,
            f"{path}/counters/port_xmit_data": 2**63 + 5,
        })


def cases():
    for path in sorted((Path(__file__).parent / "pastes").glob("*.txt")):
        for section in re.split(r"(?m)^=== ", path.read_text(encoding="utf-8"))[1:]:
            yield section.partition("\n")[2].partition("\n? ")[0].encode()


def samples():
    folder = Path(os.environ.get("DELCORE_TEST_DATA", "/nonexistent"), "link-samples")
    if not folder.is_dir():
        raise tap.Skip("DELCORE_TEST_DATA has no link-samples")
    return folder


def test_exit_codes_and_first_line(_):
    for state, verdict in (
        ("State: Active", "healthy"),
        ("SymbolErrorCounter:....5000", "degraded"),
        ("State: Down", "down"),
        ("LnkSta: Speed 8GT/s, Width x4", "unknown"),
    ):
        result = link("explain", "-", text=state.encode())
        assert result.returncode == EXIT[verdict]
        assert result.stdout.decode().startswith(f"Verdict: {verdict} (1 {verdict})\n")


def test_a_finding_explains_itself(root):
    make_machine(root)
    output = link("status", f"--root={root}").stdout.decode()
    for line in (
        "Verdict: degraded (1 degraded, 2 healthy)",
        "degraded  0000:01:00.0: 5 GT/s x2 where both ends can do 5 GT/s x4",
        "evidence:  port 0000:00:01.0 can do 5 GT/s x4, reports 5 GT/s x2",
        "causes:    1. a lane has a poor contact",
        "next:      reseat the card",
        "reproduce: delcore link train pcie --lanes=4 --fault=dead:2",
    ):
        assert line in output, output


def test_status_as_json_writes_nothing(root):
    make_machine(root)

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in root.rglob("*")}

    before = snapshot()
    parsed = report("status", f"--root={root}")
    assert snapshot() == before
    assert parsed == report("status", f"--root={root}/sys")
    pcie, awkward, _ = parsed["links"]
    assert (pcie["partner"], pcie["width"], pcie["expected_width"]) == ("0000:00:01.0", 2, 4)
    assert pcie["capacity_bytes_per_second"] == 10**9
    assert pcie["counters"]["aer_correctable"] == {"value": 6, "saturated": False}
    assert awkward["name"] == f"{AWKWARD_NAME}/1"


def test_refusals_name_their_cause(root):
    with open(root / "huge", "wb") as huge:
        huge.truncate(64 * 2**20 + 1)
    for args, text, cause in (
        (["explain", "-"], b"hello\n", "lspci -vv, lspci -x dumps, ibstat, ibstatus, iblinkinfo"),
        (["explain", "-"], b"", "nothing about a link"),
        (["explain", "-"], "State: Down".encode("utf-16"), "UTF-8"),
        (["explain", root / "huge"], b"", "64 MiB"),
        (["explain", "/dev/zero"], b"", "64 MiB"),
        (["explain", root / "absent"], b"", "No such file"),
        (["explain", root], b"", "Is a directory"),
        (["explain"], b"", "name one file"),
        (["explain", "-", "--format=xml"], b"", "text or json"),
        (["status", f"--root={root}/absent"], b"", "no sys folder"),
        (["status", "extra"], b"", "unexpected"),
        (["status", "--expect=x3"], b"", 'cannot take "x3"'),
        (["status", "--expect=x8,x4"], b"", 'cannot take "x4"'),
        (["status", "--expect=7GT/s"], b"", "x8,16GT/s"),
        (["status", "--expect=4X,"], b"", "4X,NDR"),
        (["status", "--expect="], b"", "--expect"),
        (["explain", "-"], b"CA 'a'\n" * 100001, "limit of 100000 devices and ports"),
        (["watch", f"--root={root}/absent"], b"", "no sys folder"),
        (["watch", "--interval=0"], b"", "--interval"),
        (["watch", "--interval=nan"], b"", "--interval"),
        (["watch", "--output=x"], b"", "prometheus"),
        (["stats"], b"", "no command"),
    ):
        result = link(*args, text=text)
        assert (result.returncode, result.stdout) == (3, b""), result
        assert cause in result.stderr.decode(), result
    assert report("explain", "-", text=b"hello")["links"] == []


def test_commands_reproduce_their_findings(root):
    findings = [one for text in cases() for one in report("explain", "-", text=text)["links"]]
    for code in *range(7), 0x0D, 0x21:
        findings += report("explain", "-", text=b"LTSSM is 0x%x" % code)["links"]
    by_command = {}
    for finding in findings:
        if finding["reproduce"]:
            by_command.setdefault(finding["reproduce"], []).append(finding)
    assert len(by_command) >= 15, by_command.keys()

    # The model names substates where the tools name states.
    substates = {"PortConfigurationTraining": "Config.", "LinkErrorRecovery": "Recovery."}
    for command, group in by_command.items():
        words = shlex.split(command)
        assert words[:3] == ["delcore", "link", "train"]
        model = json.loads(link(*words[2:], "--format=json").stdout)
        visited = [step["to"] for step in model["transitions"] if step["port"] == "local"]
        for finding in group:
            context = (command, finding["summary"], model["state"])
            logical, _, state = (finding["state"] or "").rpartition("/")
            if finding["reason"] == "enter-compliance":
                assert model["state"] == "Polling.Compliance", context
            elif finding["reason"] == "recovery" and finding["kind"] == "infiniband":
                assert any(name.startswith(substates[state]) for name in visited), context
            elif finding["verdict"] == "degraded" and finding["reason"] != "recovery":
                assert model["state"] in ("L0", "LinkUp"), context
                if finding["reason"] == "narrow":
                    assert model["width"] == finding["width"], context
                else:
                    assert model["speed"] == (finding["speed"] or "2.5 GT/s"), context
            elif finding["kind"] == "pcie":
                assert state in visited, context
                assert model["state"].split(".")[0] == state.split(".")[0], context
            else:
                assert model["state"].startswith(substates.get(state, state)), context
                assert model["logical_state"] == (logical or model["logical_state"]), context


def judged(parsed):
    return [f"{one['name']} {one['verdict']} {one['reason']}" for one in parsed["links"]]


def test_links_and_expectations(root):
    make_machine(root)
    card, hca = "0000:01:00.0", "hca_0/1"
    for options, expected in {
        "--links=hca_0": [f"{hca} healthy ok"],
        "--links=01:00.0,nothing": [f"{card} degraded narrow", "nothing unknown missing"],
        "--links=hca_0 --expect=4X,EDR": [f"{hca} healthy ok"],
        "--links=hca_0 --expect=4x,ndr": [f"{hca} degraded below-expected"],
        "--links=hca_0 --expect=8X": [f"{hca} degraded below-expected"],
        "--links=hca_0 --expect=x8": ["PCIe unknown missing", f"{hca} healthy ok"],
        # The user knows that only two lanes are wired; a speed alone excuses no width.
        "--links=01:00.0 --expect=x2,5GT/s": [f"{card} healthy ok"],
        "--links=01:00.0 --expect=Gen2": [f"{card} degraded narrow"],
        "--links=01:00.0 --expect=x2,8.0GT/s": [f"{card} degraded narrow"],
    }.items():
        assert judged(report("status", f"--root={root}", *options.split())) == expected, options

    path = f"devices/pci0000:00/0000:00:01.0/{card}"
    write(root, {f"{path}/aer_dev_fatal": "SDES 1\nTOTAL_ERR_FATAL 1"})
    assert report("status", f"--root={root}", "--expect=x2,5GT/s")["verdict"] == "degraded"


def test_expectations_of_a_paste(_):
    slot = b"LnkCap: Port #0, Speed 8GT/s, Width x4\nLnkSta: Speed 8GT/s, Width x4"
    gpu = b"PCIe Generation\nMax : 4\nCurrent : 1\nLink Width\nMax : 16x\nCurrent : 16x"
    ibstat = b"State: Active\nRate: 200"
    for text, expect, verdict in (
        (slot, "x4,8GT/s", "healthy"),
        (slot, "x8,16GT/s", "degraded"),
        (slot, "16GT/s", "degraded"),
        (gpu, "x16,16GT/s", "healthy"),
        (ibstat, "4X,HDR", "healthy"),
        (ibstat, "4X,NDR", "degraded"),
        (ibstat, "NDR", "unknown"),
    ):
        assert report("explain", "-", f"--expect={expect}", text=text)["verdict"] == verdict, expect
    unread = ibstat + b"\nibwarn: [7] mad_rpc: recv failed"
    assert report("explain", "-", "--links=Infini*port", text=unread)["verdict"] == "unknown"


def test_devices_and_slots_are_named(root):
    make_machine(root)
    path = "devices/pci0000:00/0000:00:01.0/0000:01:00.0"
    write(root, {
        f"{path}/vendor": "0xabcd",
        f"{path}/device": "0x0002",
        "bus/pci/slots/7/address": "0000:01:00",
        "pci.ids": "# IDs\nabcc  Other\n\t0002  Disk\nabcd  Acme\n\t0002  Grabber\n\t\t0002 0001  Sub",
    })
    (root / "sys" / path / "driver").symlink_to("../drivers/grab")
    result = subprocess.run([DELCORE, "link", "status", f"--root={root}", "--format=json"],
                            capture_output=True, env={**os.environ, "XDG_DATA_DIRS": f"{root}/sys"})
    card = json.loads(result.stdout)["links"][0]
    assert card["slot"] == "7"
    assert card["description"] == (
        "Acme Grabber: Multimedia device [abcd:0002], driver grab, in slot 7")


def test_floods_stay_within_ten_times_their_size(root):
    if b"__asan_init" in Path(DELCORE).read_bytes() or b"__tsan_init" in Path(DELCORE).read_bytes():
        raise tap.Skip("a sanitizer's memory is not the program's")
    size = 20_000_000
    for line, status in (
        (b"CA '\n", 3),
        (b"LnkSta: Speed 8GT/s, Width x4\n", 3),
        (b"pcieport 0000:00:01.0: AER: Corrected error received: 0000:01:00.0\n", 1),
    ):
        # Written in pieces, as a child starts with its parent's peak.
        with open(root / "flood", "wb") as flood:
            for _ in range(100):
                flood.write(line * (size // 100 // len(line)))
        child = subprocess.Popen([DELCORE, "link", "explain", root / "flood"],
                                 stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, code, usage = os.wait4(child.pid, 0)
        child.returncode = os.WEXITSTATUS(code) if os.WIFEXITED(code) else -1
        assert child.returncode == status and usage.ru_maxrss * 1024 < 10 * size, (line, usage)


def metrics_of(text):
    label = r'[a-z_]+="(?:[^"\\\n]|\\["\\n])*"'
    values = {}
    for line in text.splitlines():
        if not line.startswith(("# HELP ", "# TYPE ")):
            match = re.fullmatch(rf"([a-z_]+(?:\{{{label}(?:,{label})*\}})?) (\d+)", line)
            assert match and match[1] not in values, line
            values[match[1]] = int(match[2])
    return values


def test_metrics(root):
    make_machine(root)
    result = link("watch", f"--root={root}", "--format=prometheus")
    values = metrics_of(result.stdout.decode())
    pcie, hca = '{link="0000:01:00.0",kind="pcie"', '{link="hca_0/1",kind="infiniband"'
    assert result.returncode == 0
    assert values["delcore_link_worst_verdict"] == values[f"delcore_link_verdict{pcie}}}"] == 1
    assert values[f"delcore_link_lanes{pcie}}}"] == 2
    assert values[f"delcore_link_capacity_bytes_per_second{hca}}}"] == 12_500_000_000
    assert values[f'delcore_link_events_total{hca},counter="port_xmit_data"}}'] == 2**63 + 5
    assert values[f'delcore_link_saturated{hca},counter="port_xmit_discards"}}'] == 1
    assert 'delcore_link_lanes{link="hca\\"\\\\ $(x)\u00e9/1",kind="infiniband"}' in values


def test_promtool_accepts_the_metrics(root):
    if not shutil.which("promtool"):
        raise tap.Skip("promtool (Debian's prometheus package) is not on PATH")
    for prepare in (lambda _: write(root, {"class/empty": ""})), make_machine:
        prepare(root)
        text = link("watch", f"--root={root}", "--format=prometheus").stdout
        check = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True)
        assert text and (check.returncode, check.stdout, check.stderr) == (0, b"", b""), check


def start_watch(root, *args):
    return subprocess.Popen(
        [DELCORE, "link", "watch", f"--root={root}", "--links=hca_0", "--interval=0.01", *args],
        stdout=subprocess.PIPE,
    )


def test_watch_prints_events_as_they_happen(root):
    make_machine(root)
    with start_watch(root, "--format=json") as watch:
        try:
            events = [json.loads(watch.stdout.readline()) for _ in range(2)]
            write(root, {"class/infiniband/hca_0/ports/1/phys_state": "3: Disabled"})
            events.append(json.loads(watch.stdout.readline()))
        finally:
            watch.send_signal(signal.SIGINT)
    assert watch.returncode == 0
    assert [(event["event"], event["verdict"]) for event in events] == [
        ("found", "healthy"), ("saturated", "healthy"), ("changed", "down")
    ]
    text = link("watch", f"--root={root}", "--count=2", "--interval=0.01").stdout.decode()
    assert len(re.findall(r"(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z  found ", text)) == 3, text


def test_watch_keeps_a_metrics_file(root):
    make_machine(root)
    path = root / "links.prom"

    def wait_for(verdict):
        deadline = time.monotonic() + 60
        while not path.exists() or (
            metrics_of(path.read_text())["delcore_link_worst_verdict"] != verdict
        ):
            assert time.monotonic() < deadline
            time.sleep(0.005)

    with start_watch(root, "--format=prometheus", f"--output={path}") as watch:
        try:
            wait_for(0)
            write(root, {"class/infiniband/hca_0/ports/1/phys_state": "3: Disabled"})
            wait_for(2)
        finally:
            watch.terminate()
    assert watch.returncode == 0
    assert sorted(entry.name for entry in root.iterdir()) == ["links.prom", "sys"]
    result = link("watch", f"--root={root}", "--format=prometheus", f"--output={root}/no/file")
    assert result.returncode == 3 and b"No such file" in result.stderr


def test_agrees_with_the_labelled_samples(root):
    folder = samples()
    # Its label overlooks the Enter Compliance bit, which its dump and its listing both show.
    corrected = {"pciutils/cap-pcie-1": "degraded"}
    with tarfile.open(folder / "sysfs.tar.gz") as archive:
        archive.extractall(root)
    rows = [line.split("\t") for line in (folder / "verdicts.tsv").read_text().splitlines()[1:]]
    wrong = []
    for name, label, _ in rows:
        if name.startswith("sysfs/"):
            found = report("status", f"--root={root / name}")
        else:
            found = report("explain", folder / name)
        if found["verdict"] != corrected.get(name, label):
            wrong.append((name, label, found["verdict"]))
    assert rows and not wrong, wrong


def test_agrees_with_the_samples_that_were_misread(_):
    folder = samples() / "misread"
    rows = [line.split("\t") for line in (folder / "verdicts.tsv").read_text().splitlines()[1:]]
    for name, label, cause in rows:
        found = report("explain", folder / name)
        assert found["links"], name
        assert found["verdict"] == label or f"{found['verdict']} is acceptable" in cause, name


def test_dumps_agree_with_lspci(_):
    """The config-space decoder against lspci's, on real devices."""
    dumps = sorted((samples() / "pciutils").iterdir())
    if not shutil.which("lspci"):
        raise tap.Skip("lspci is not on PATH")

    def findings(text):
        links = report("explain", "-", text=text)["links"]
        keys = "name", "partner", "verdict", "reason", "width", "speed", "evidence"
        return sorted([str(one[key]) for key in keys] for one in links)

    for dump in dumps:
        listing = subprocess.run(["lspci", "-F", dump, "-vvn"], capture_output=True).stdout
        assert findings(dump.read_bytes()) == findings(listing), dump


def in_new_folder(case):
    with tempfile.TemporaryDirectory() as root:
        case(Path(root))


tap.run([(name, functools.partial(in_new_folder, case)) for name, case in tap.find_cases(globals())])
