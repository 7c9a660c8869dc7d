#!/usr/bin/env python3
"""Checks that every source file is listed in CMake and compiles outside the unity build.

usage: check_standalone.py BUILD_DIRECTORY [PATH_PREFIX...]     from the project's root

Parsing library headers dominates the time, so files that include similar ones share a precompiled
header. It holds only headers that every file of its group includes anyway, so it cannot hide a
missing #include.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

# Files form a group if they include the same subset of these slow headers.
GROUPING_HEADERS = ("format", "filesystem", "nlohmann/json.hpp", "qobject.h", "qwidget.h", "qtest.h")
# They must also agree on these macros, which change what <QTest> declares.
GROUPING_DEFINES = {"-DQT_GUI_LIB", "-DQT_WIDGETS_LIB"}
MIN_GROUP_SIZE = 3  # a precompiled header costs about as much as it saves on two files
# Only headers that may be included in any order, with no macro defined before them.
PRECOMPILABLE_INCLUDE = re.compile(r"^#include <([a-z_]+|Q\w+|nlohmann/json\.hpp)>", re.MULTILINE)


@dataclass
class Source:
    path: Path
    flags: list[str]
    included_names: set[str] = field(default_factory=set)
    precompiled_header: Path | None = None


def list_tracked_files(*patterns: str) -> list[Path]:
    output = subprocess.check_output(["git", "ls-files", *patterns, ":!*/fixtures/*"], text=True)
    return [Path(line).resolve() for line in output.splitlines()]


def read_sources(build_directory: Path) -> dict[Path, Source]:
    """Returns each source file with the preprocessor flags of the unity file that includes it."""
    sources = {}
    for entry in json.loads((build_directory / "compile_commands.json").read_text()):
        command = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        flags = [word for word in command if word.startswith(("-D", "-I", "-isystem", "-std"))]
        file = Path(entry["file"])
        names = [str(file)]
        if file.parent.name == "Unity":
            names = re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)
        for name in names:
            path = Path(name).resolve()
            sources[path] = Source(path, flags)
    return sources


def run_compiler(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    compiler = shlex.split(os.environ["CLANG_COMMAND"])
    return subprocess.run([*compiler, "-fPIC", "-w", *arguments], capture_output=True, text=True)


def scan_includes(source: Source) -> None:
    for word in run_compiler(*source.flags, "-M", source.path).stdout.split():
        path = Path(word)
        if path.parent.name not in ("experimental", "ext", "debug", "tr1"):  # same names, other headers
            source.included_names |= {path.name, f"{path.parent.name}/{path.name}"}


def precompile_common_headers(group: list[Source], candidates: set[str], header: Path) -> None:
    common = candidates.intersection(*(source.included_names for source in group))
    header.write_text("".join(f"#include <{name}>\n" for name in sorted(common)))
    flags = [flag for flag in group[0].flags if not flag.startswith("-D") or flag in GROUPING_DEFINES]
    output = header.with_suffix(".pch")
    run_compiler(*flags, "-fpch-instantiate-templates", "-xc++-header", header, "-o", output).check_returncode()
    for source in group:
        source.precompiled_header = output


def check_source(source: Source) -> bool:
    header = ["-include-pch", str(source.precompiled_header)] if source.precompiled_header else []
    result = run_compiler(*source.flags, *header, "-fsyntax-only", source.path)
    sys.stderr.write(result.stderr)
    return result.returncode == 0


def main() -> int:
    listed = read_sources(Path(sys.argv[1]).resolve())
    tracked = list_tracked_files(*(f"{prefix}*.cpp" for prefix in sys.argv[2:] or [""]))
    unlisted = [path for path in tracked if path not in listed]
    for path in unlisted:
        print(f"{path} is not listed in any CMakeLists.txt", file=sys.stderr)
    sources = [listed[path] for path in tracked if path in listed]
    candidates = {name for path in list_tracked_files("*.cpp", "*.h")
                  for name in PRECOMPILABLE_INCLUDE.findall(path.read_text())}

    with tempfile.TemporaryDirectory() as directory, ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(scan_includes, sources))
        groups = defaultdict(list)
        for source in sources:
            headers = source.included_names.intersection(GROUPING_HEADERS)
            groups[frozenset(headers | GROUPING_DEFINES.intersection(source.flags))].append(source)
        for task in [pool.submit(precompile_common_headers, group, candidates, Path(directory) / f"{index}.h")
                     for index, group in enumerate(groups.values()) if len(group) >= MIN_GROUP_SIZE]:
            task.result()
        compiled_count = sum(pool.map(check_source, sources))
    print(f"{compiled_count} of {len(tracked)} source files compile on their own")
    return int(compiled_count < len(tracked) or not tracked)


if __name__ == "__main__":
    sys.exit(main())
