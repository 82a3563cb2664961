"""Reads the interface of a build: the library's types and symbols, and the command's flags and JSON."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BASELINE = HERE / "baseline"
INCLUDE_FOLDERS = ("libdelcore/include", "dsp_kernels/include", "link/include", "libdelcore/uapi")
# The library fills these in and a kernel only reads them, so they may grow at their ends.
MAY_GROW = {"DelcoreKernelEnv", "DelcoreKernelTile"}
REPORTS = {
    "info": ["info"],
    "selftest": ["selftest"],
    "plan": ["plan", "convert", "NV12:1920x1080", "BGRx:1280x720"],
    "link-explain": ["link", "explain", HERE / "links.txt"],
    "link-train-pcie": ["link", "train", "pcie"],
    "link-train-ib": ["link", "train", "ib"],
}


def run(*command: object, **options: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True, **options)


def list_headers(source: Path) -> list[Path]:
    return sorted(path for folder in INCLUDE_FOLDERS for path in (source / folder).glob("*/*.h"))


def compile_with_headers(source: Path, code: str, *flags: object) -> subprocess.CompletedProcess:
    includes = "".join(f"#include <{path.parent.name}/{path.name}>\n" for path in list_headers(source))
    command = ["gcc", "-xc", "-", *(f"-I{source / folder}" for folder in INCLUDE_FOLDERS),
               *run("pkg-config", "--cflags", "glib-2.0").split(), *map(str, flags)]
    return subprocess.run(command, input="#include <stddef.h>\n" + includes + code, text=True, capture_output=True)


def read_abi(source: Path, library: Path) -> str:
    """libabigail's description of what the headers show."""
    headers = [word for folder in INCLUDE_FOLDERS for word in ("--headers-dir", source / folder)]
    text = run("abidw", *headers, "--drop-private-types", "--exported-interfaces-only", "--drop-undefined-syms",
               "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--short-locs", "--no-elf-needed",
               "--no-parameter-names", library)
    return re.sub(r"^ +", "", text, flags=re.M)


def list_members(structure: ElementTree.Element) -> Iterator[tuple[str, int]]:
    for member in structure.findall("data-member"):
        yield member[0].get("name"), int(member.get("layout-offset-in-bits")) // 8


def list_header_facts(source: Path) -> Iterator[str]:
    """C that compiles for as long as the headers keep their functions, layouts and constants."""
    text = "".join(path.read_text() for path in list_headers(source))
    words = set(re.findall(r"\w+", text))
    for declaration in re.findall(r"^DELCORE_API\s+([^;]*;)", text, re.M):
        yield " ".join(declaration.split())
    for name, value in re.findall(r"^#define (DELCORE_\w+) (\d\w*)", text, re.M):
        yield f"KEEP({name} {'>=' if re.search('_MAX_|_INTERFACE$', name) else '=='} {value});"

    with tempfile.NamedTemporaryFile() as probe:
        compile_with_headers(source, "int probe;", "-g", "-fno-eliminate-unused-debug-types", "-shared",
                             "-o", probe.name).check_returncode()
        types = ElementTree.fromstring(run("abidw", "--load-all-types", probe.name))
    for enumerator in types.iter("enumerator"):
        if re.match("DELCORE|SDMA", enumerator.get("name")):
            yield f"KEEP({enumerator.get('name')} == {enumerator.get('value')});"
    for structure in types.iter("class-decl"):
        name = structure.get("name")
        if name in words and re.match("Delcore|delcore|sdma", name) and structure.get("size-in-bits"):
            spelling = name if name[0].isupper() else f"struct {name}"
            yield f"KEEP(sizeof({spelling}) {'>=' if name in MAY_GROW else '=='} {int(structure.get('size-in-bits')) // 8});"
            for member, offset in list_members(structure):
                if member != "reserved":
                    yield f"KEEP(offsetof({spelling}, {member}) == {offset});"


def list_flags(delcore: Path, *command: str) -> Iterator[str]:
    text = run(delcore, *command, "--help")
    name = " ".join(("delcore", *command))
    yield name
    if "COMMAND [OPTION" in text:
        for word in re.findall(r"^  (\w+)  ", text, re.M):
            yield from list_flags(delcore, *command, word)
    for options in re.findall(r"^  ((?:-\w, )?--[\w-]+=?)", text, re.M):
        yield from (f"{name} {option}" for option in options.split(", "))


def list_json_members(path: str, value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from list_json_members(f"{path}.{name}", member)
    elif isinstance(value, list):
        yield f"{path} is a list"
        for item in value:
            yield from list_json_members(f"{path}[]", item)
    elif path.endswith(".version"):
        yield f"{path} is {value}"
    else:
        yield f"{path} is present"
        if value is not None:
            yield f"{path} is {({bool: 'a boolean', str: 'a string'}).get(type(value), 'a number')}"


def list_report_members(delcore: Path) -> Iterator[str]:
    for name, arguments in REPORTS.items():
        # The exit status of some is their verdict.
        output = subprocess.run([delcore, *arguments, "--format=json"], stdout=subprocess.PIPE).stdout
        yield from list_json_members(name, json.loads(output))


def list_trace_members(plugin_folder: Path) -> Iterator[str]:
    invert = "delcorebalance invert=true timeout=60000000000"
    pipeline = f"videotestsrc num-buffers=2 ! {invert} output-memory=system ! {invert} backend=cpu ! fakesink"
    with tempfile.TemporaryDirectory() as folder:
        # The registry is a copy, since GST_TRACERS changes it.
        registry = Path(os.environ.get("GST_REGISTRY", ""))
        if registry.is_file():
            Path(folder, "registry").write_bytes(registry.read_bytes())
        variables = {"GST_TRACERS": "delcore(file=trace.json)", "GST_PLUGIN_PATH": str(plugin_folder),
                     "GST_REGISTRY": f"{folder}/registry"}
        run("gst-launch-1.0", *pipeline.split(), cwd=folder, env=os.environ | variables, stderr=subprocess.DEVNULL)
        for event in json.loads(Path(folder, "trace.json").read_text()):
            yield from list_json_members(f"trace.{event['ph']}", event)


def drop_implied(facts: Iterator[str]) -> list[str]:
    """Sorted, and without "is present" where the member's type is known."""
    unique = set(facts)
    typed = {fact.partition(" is a ")[0] + " is present" for fact in unique if " is a " in fact}
    return sorted(unique - typed)
