#!/usr/bin/env python3
"""The command keeps the release's flags, and its JSON and the trace file keep their members."""

import json
import os
import subprocess

import interface
import tap

DELCORE = os.environ["DELCORE_COMMAND"]


def assert_kept(file, facts):
    released = set((interface.BASELINE / file).read_text().splitlines())
    lost = released - set(facts)
    assert released and not lost, "no longer true:\n" + "\n".join(sorted(lost))


def test_commands_and_flags():
    assert_kept("flags.txt", interface.list_flags(DELCORE))


def test_json_members():
    assert_kept("reports.txt", interface.list_report_members(DELCORE))


def test_trace_members():
    assert_kept("trace.txt", interface.list_trace_members(os.environ["GST_PLUGIN_PATH"]))


def test_the_images_of_test_programs_run():
    command = [DELCORE, "selftest", f"--test-firmware={interface.BASELINE / 'images'}", "--format=json"]
    checks = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)["checks"]
    passed = {check["name"] for check in checks if check["result"] == "passed"}
    assert {"sum-1-core", "sum-2-cores", "cancel", "inversion-1-core", "inversion-2-cores"} <= passed, checks


tap.run(tap.find_cases(globals()))
