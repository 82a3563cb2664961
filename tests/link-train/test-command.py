#!/usr/bin/env python3
"""`delcore link train` as a user runs it."""

import json
import os
import pathlib
import re
import shutil
import subprocess
import tempfile

import tap

EXAMPLES = [
    "pcie --lanes=8 --partner-lanes=4 --fault=invert:2",
    "pcie --fault=test-load",
    "pcie --lanes=1 --max-speed=8 --partner-max-speed=8 --channel-speed=5",
    "ib --widths=4 --partner-widths=1",
    "ib --widths=1 --partner-widths=1 --fault=errors:5@200ms",
]


def run(words, status=0, stdout=subprocess.PIPE):
    command = [os.environ["DELCORE_COMMAND"], "link", "train", *words.split()]
    result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True)
    assert result.returncode == status, result
    assert not (result.stdout if status else result.stderr), result
    return result.stderr if status else result.stdout


def report(words):
    return json.loads(run(words + " --format=json"))


def read_vcd(text):
    """Returns {"local.state": [(time, value), ...], ...}."""
    header, body = text.split("$enddefinitions $end")
    assert re.search(r"\$timescale\s+1ns\s+\$end", header)
    names, waves, time = {}, {}, -1
    for scope, variables in re.findall(r"\$scope module (\w+) \$end(.*?)\$upscope", header, re.S):
        for bits, code, name in re.findall(r"\$var wire (\d+) (\S+) (\w+)", variables):
            names[code] = (f"{scope}.{name}", int(bits))
    for line in body.split("\n"):
        if line.startswith("#"):
            assert int(line[1:]) > time
            time = int(line[1:])
        elif line and not line.startswith("$"):
            digits, code = line[1:].split() if line[0] == "b" else (line[0], line[1:])
            name, bits = names[code]
            assert len(digits) <= bits
            waves.setdefault(name, []).append((time, int(digits, 2)))
    assert len(waves) == len(names) and all(wave[0][0] == 0 for wave in waves.values())
    return waves


def test_pcie_json():
    result = report(EXAMPLES[0])
    assert (result["state"], result["width"], result["speed"]) == ("L0", 4, "2.5 GT/s")
    first = result["transitions"][0]
    assert first.pop("reason")
    assert first == {
        "port": "local", "from": "Detect.Quiet", "to": "Detect.Active", "time_ns": 12_000_000}


def test_compliance_json():
    result = report("pcie --lanes=1 --fault=modified-compliance --margin=2 --duration=20ms")
    keys = "state width speed pattern de_emphasis transmit_margin".split()
    assert [result[key] for key in keys] == [
        "Polling.Compliance", 0, "5 GT/s", "modified", "-6 dB", 2]


def test_ib_json():
    keys = "state physical_state logical_state width speed lid".split()
    for words, expected in {
        "--speeds=SDR,QDR,EDR --partner-speeds=DDR,QDR": ["LinkUp", "LinkUp", "Active", 4, "QDR", 2],
        "--no-sm": ["LinkUp", "LinkUp", "Initialize", 4, "HDR", 65535],
        "--widths=4 --partner-widths=1": ["Polling.Active", "Polling", "Down", 0, None, 65535],
        "--widths=1 --partner-widths=4":
            ["Config.RcvrCfg", "PortConfigurationTraining", "Down", 0, None, 65535],
        "--fault=unplug": ["Polling.Quiet", "Polling", "Down", 0, None, 65535],
    }.items():
        result = report("ib " + words)
        assert [result[key] for key in keys] == expected, result


def test_faults_add_up_and_repeat():
    words = "pcie --lanes=8 --fault=noise:6 --fault dead:3 --fault=invert:0"
    assert report(words)["width"] == 2
    assert run(words) == run(words)


def test_text_tells_every_step():
    for words in EXAMPLES:
        text, result = run(words), report(words)
        for step in result["transitions"] + result.get("logical_transitions", []):
            assert "{from} -> {to}: {reason}\n".format(**step) in text
        assert text.endswith(result["summary"] + "\n")


def test_vcd_follows_the_transitions():
    for words in EXAMPLES:
        waves, result = read_vcd(run(words + " --format=vcd")), report(words)
        for prefix in ("", "logical_"):
            for step in result.get(prefix + "transitions", []):
                port, time = step["port"], step["time_ns"]
                name = int.from_bytes(step["to"].encode(), "big")
                assert (time, name) in waves[f"{port}.{prefix}state"]
                assert (time, 1) in waves[f"{port}.in_{step['to'].replace('.', '_')}"]
                assert (time, 0) in waves[f"{port}.in_{step['from'].replace('.', '_')}"]


def test_vcd_shows_the_lanes():
    waves = read_vcd(run(EXAMPLES[0] + " --format=vcd"))
    assert waves["local.rx_inverted"][-1][1] == 0b0100
    stages = [waves["local." + name][-1] for name in ("rx_signal", "bit_lock", "symbol_lock")]
    assert [lanes for _, lanes in stages] == [0b1111] * 3
    assert stages[0][0] < stages[1][0] < stages[2][0]


def test_gtkwave_reads_the_vcd():
    if not shutil.which("vcd2fst"):
        raise tap.Skip("GTKWave is not installed")
    with tempfile.TemporaryDirectory() as folder:
        vcd, fst = pathlib.Path(folder, "a.vcd"), pathlib.Path(folder, "a.fst")
        for words in EXAMPLES:
            vcd.write_text(run(words + " --format=vcd"))
            subprocess.run(["vcd2fst", vcd, fst], check=True, capture_output=True)
            again = subprocess.run(["fst2vcd", fst], check=True, capture_output=True, text=True)
            assert read_vcd(again.stdout) == read_vcd(vcd.read_text())


def test_mistakes_are_named():
    for words, cause in {
        "": "pcie",
        "usb": "usb",
        "pcie --lanes=3": "1, 2, 4, 8, 12, 16, 32",
        "pcie --fault=dead:9": "no lane 9",
        "pcie --format=xml": "xml",
        "pcie --no-sm": "--no-sm",
        "ib extra": "extra",
    }.items():
        assert cause in run(words, 3)
    with open("/dev/full", "w") as full:
        assert "cannot write" in run("pcie", 3, full)


def test_the_manual_names_every_option_and_fault():
    manual = (pathlib.Path(__file__).parents[2] / "docs/link-training.md").read_text()
    for model in ("pcie", "ib"):
        options, faults = run(model + " --help").split("Faults are")
        names = re.findall(r"^  (--?[\w-]{2,}|[a-z][\w-]+(?=[:@ ]))", options + faults, re.M)
        assert len(names) > 20
        assert not [name for name in names if "`" + name not in manual and name != "delcore"]


tap.run(tap.find_cases(globals()))
