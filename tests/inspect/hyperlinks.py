#!/usr/bin/env python3
"""Every relative link in README.md and docs/ leads somewhere, and the README leads to every page."""

import re
import tempfile
from pathlib import Path

import tap

ROOT = Path(__file__).resolve().parents[2]


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    """As GitHub makes them: a repeated heading is numbered."""
    names = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"^#+ (.*)", prose_of(page), re.M)]
    return {f"{name}-{names[:i].count(name)}" if name in names[:i] else name for i, name in enumerate(names)}


def find_faults(root):
    """Walks the links from the README."""
    reached, faults = [root / "README.md"], []
    for page in reached:
        if page.suffix != ".md":
            continue
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", re.sub("`[^`\n]*`", "", prose_of(page))):
            path, _, anchor = link.partition("#")
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                faults.append(f"{page.name}: {link} leads nowhere")
            if target.exists() and target not in reached:
                reached.append(target)
    return faults + [f"nothing leads to {file.name}" for file in root.glob("docs/**/*.*") if file not in reached]


def test_the_manual_is_whole():
    assert not find_faults(ROOT), "\n".join(find_faults(ROOT))


def test_faults_are_noticed():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        (root / "docs").mkdir()
        (root / "README.md").write_text("[a](docs/a.md#2-the-way) [b](docs/b.md) [c](docs/a.md#comment) [d](https://example.org)")
        (root / "docs/a.md").write_text("## 2. The `way`\n```sh\n# comment\n```\n")
        (root / "docs/lost.md").write_text("[a](a.md)")
        assert find_faults(root) == [
            "README.md: docs/b.md leads nowhere", "README.md: docs/a.md#comment leads nowhere", "nothing leads to lost.md"]


tap.run(tap.find_cases(globals()))
