#!/usr/bin/env python3
"""Installs a release under a fresh prefix, deletes its source, and uses it as an ordinary user."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]
NOBODY = 65534
scratch = tempfile.TemporaryDirectory(prefix="delcore-install-")
WORK, PREFIX, HOME = (Path(scratch.name, name) for name in ("work", "prefix", "home"))


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout


def make(*command):
    own = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "DESTDIR"))}
    return run(command, cwd=WORK, env=own | {"GIT_CONFIG_GLOBAL": os.devnull}, umask=0o022)


def as_user(script):
    """Runs shell commands with no environment but that of docs/install.md."""
    settings = read_blocks("install.md", "sh")[1].replace("/opt/delcore", shlex.quote(str(PREFIX)))
    identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    environment = {"PATH": os.environ["PATH"], "HOME": str(HOME)}
    return run(["bash", "-eo", "pipefail", "-c", settings + script], cwd=HOME, env=environment, timeout=300, **identity)


def read_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def read_tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts)
    return {path.relative_to(folder): (path.read_bytes(), path.stat().st_mode & 0o100) for path in files}


def leave_out_builds(folder, names):
    at_top = Path(folder) == ROOT
    return [n for n in names if at_top and n.startswith("build") or n == ".git" or Path(folder, n, "meson-private").exists()]


def test_tarball_is_the_git_checkout():
    """So one build stands for both. Uncommitted changes are part of it."""
    shutil.copytree(ROOT, WORK / "origin", symlinks=True, ignore=leave_out_builds)
    for command in ("init", "add -A", "-c user.name=test -c user.email=test@example.invalid commit -m Release"):
        make("git", "-C", "origin", *command.split())
    make("git", "clone", (WORK / "origin").as_uri(), "clone")
    make("meson", "setup", "clone-build", "clone")
    make("meson", "dist", "-C", "clone-build", "--no-tests", "--formats=gztar")
    (WORK / "release").mkdir()
    make("tar", "-xf", *WORK.glob("clone-build/meson-dist/*.tar.gz"), "-C", "release", "--strip-components=1")
    assert read_tree(WORK / "release") == read_tree(WORK / "clone")


def test_installs():
    make("meson", "setup", "build", "release", f"--prefix={PREFIX}", "--libdir=lib", "--buildtype=plain", "-Dtests=disabled")
    make("meson", "install", "-C", "build")
    shutil.rmtree(WORK)
    HOME.mkdir()
    HOME.chmod(0o777)
    HOME.parent.chmod(0o755)
    assert as_user("id -u") != "0\n"
    assert as_user("command -v delcore") == f"{PREFIX}/bin/delcore\n"
    for path in PREFIX.rglob("*"):
        assert path.is_dir() or bytes(WORK) not in path.read_bytes(), f"{path} names the source"


def test_soname():
    assert "soname: [libdelcore.so.0]" in as_user(f"readelf -d {PREFIX}/lib/libdelcore.so")


def test_every_element():
    names = [f"delcore{name}" for name in re.findall(r"'(\w+)': \[", (ROOT / "gst/meson.build").read_text())]
    listing = as_user("gst-inspect-1.0 delcore")
    assert f"{PREFIX}/lib/gstreamer-1.0/libgstdelcore.so" in listing
    assert names and sorted(names) == sorted(re.findall(r"^  (delcore\w+): ", listing, re.MULTILINE))
    for name in names:
        details = as_user(f"gst-inspect-1.0 {name}")
        source = "audiotestsrc" if "audio/x-raw" in details else "videotestsrc"
        # The plugin finds the library by itself.
        pipeline = f"{name} ! fakesink" if "SRC template" in details else f"fakesink {name}"
        as_user(f"env -u LD_LIBRARY_PATH gst-launch-1.0 {source} num-buffers=2 ! {pipeline}")


def test_images():
    """The dsp back end loads the installed images, through the installed preload library."""
    pipeline = "videotestsrc num-buffers=2 ! delcorebalance backend=dsp fallback=false timeout=60000000000 invert=true ! fakesink"
    assert re.search(r"backend=\(string\)dsp, .*jobs=\(guint64\)[1-9]", as_user(f"delcore emulate -- gst-launch-1.0 -v {pipeline}"))
    assert "failed 0, skipped 0" in as_user("delcore emulate -- delcore selftest --backend=dsp")


def test_command():
    assert as_user("delcore --version") == "delcore " + as_user("pkg-config --modversion delcore")
    assert "emulator" in as_user("delcore info")
    assert "L0" in as_user("delcore link train pcie")


def test_outside_program():
    outputs = []
    for program in read_blocks("library.md", "c") + read_blocks("multiscale.md", "c"):
        (HOME / "program.c").write_text(program)
        outputs.append(as_user(read_blocks("library.md", "sh")[0] + "./a.out"))
    assert outputs == ["", "42\n", ""]


def test_each_header_stands_alone():
    headers = sorted(path.name.removesuffix(".in") for path in ROOT.glob("*/include/delcore/*.h*"))
    assert headers == sorted(path.name for path in PREFIX.glob("include/delcore/*"))
    as_user(f"gcc -std=c99 -Wall -Wextra -Werror -fsyntax-only $(pkg-config --cflags delcore) -xc {PREFIX}/include/delcore/*")


def test_board_program():
    shutil.copy(ROOT / "tests/driver/board-program.c", HOME)
    (HOME / "board-program.c").chmod(0o644)
    as_user("gcc -D_GNU_SOURCE $(pkg-config --cflags delcore-uapi) board-program.c -o board-program")
    assert "all correct" in as_user("delcore emulate -- ./board-program")


def test_kernel_tutorial():
    tutorial = read_blocks("kernels.md", "sh")[0]
    assert len(tutorial.replace("\\\n", "").splitlines()) < 10
    as_user(tutorial)
    as_user("gst-launch-1.0 filesrc location=sharpened.png ! pngdec ! video/x-raw,format=RGB ! filesink location=after")
    as_user(re.search(r"gst-launch.*?!.*?!", tutorial)[0] + " filesink location=before")
    before, after, row = (HOME / "before").read_bytes(), (HOME / "after").read_bytes(), 640 * 3
    assert len(after) == 480 * row and after != before
    for at in range(200 * row + 3, 201 * row - 3):
        around = before[at - 3] + before[at + 3] + before[at - row] + before[at + row]
        assert after[at] == min(max(before[at] + 2 * (4 * before[at] - around), 0), 255), at


def test_kernel_in_the_manual():
    (HOME / "emboss.c").write_text(read_blocks("kernels.md", "c")[0])
    assert "I420  ok" in as_user("delcore kernel build emboss.c; delcore kernel check emboss.dck")


@functools.cache
def read_help(command="delcore"):
    """The help of each command that has no commands below it."""
    text = as_user(f"{command} --help")
    if not text.startswith(f"Usage: {command} COMMAND"):
        return {command: text}
    below = re.findall(r"^  ([a-z]+) ", text, re.MULTILINE)
    return {name: page for word in below for name, page in read_help(f"{command} {word}").items()}


def test_man_page():
    page = (PREFIX / "share/man/man1/delcore.1").read_text().replace("\\-", "-")
    assert set(re.findall(r"^\.B (delcore(?: [a-z]+)+)", page, re.MULTILINE)) == set(read_help())
    known = set(re.findall(r"--[a-z-]+", "".join(read_help().values()))) | {"--version"}
    assert set(re.findall(r"--[a-z][a-z-]+", page)) <= known
    assert (PREFIX / "share/doc/gst-delcore/kernels.md").exists()
    if not shutil.which("groff"):
        raise tap.Skip("groff is not installed")
    assert as_user(f"groff -man -ww -z {PREFIX}/share/man/man1/delcore.1 2>&1") == ""


def test_bash_completion():
    def complete(*words):
        return as_user(f"""set +e; source {PREFIX}/share/bash-completion/completions/delcore
            COMP_WORDS=(delcore {shlex.join(words)}) COMP_CWORD={len(words)}
            $(complete -p delcore | grep -o '_[a-z]*') delcore; echo "${{COMPREPLY[@]}}" """).split()

    assert complete("ke") == ["kernel"]
    assert complete("kernel", "") == ["new", "build", "check", "--help"]
    assert complete("link", "train", "p") == ["pcie"]
    assert complete("kernel", "build", "a.c", "--o") == ["--output"]
    assert complete("selftest", "--backend", "=", "e") == ["emulator"]
    assert complete("link", "watch", "--format", "=") == ["text", "json", "prometheus"]
    assert "gst-launch-1.0" in complete("emulate", "--", "gst-l")
    # Bash then offers files.
    assert complete("kernel", "build", "") == complete("nonsense", "") == []


with scratch:
    tap.run(tap.find_cases(globals()))
