"""Build this system's download in dist/. `python3 start.py package` runs this."""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from icons import write_icons
from launcher import IS_X86, PROCESSORS

from smarts import __version__
from smarts._jit.dispatcher import get_cache_directory

PACKAGING_DIRECTORY = Path(__file__).resolve().parent
ROOT = PACKAGING_DIRECTORY.parent
SYSTEM = {"win32": "windows", "darwin": "macos", "linux": "linux"}[sys.platform]
ARCHITECTURE = "x86_64" if IS_X86 else platform.machine().lower()
NAME = f"SMARTS-{__version__}-{SYSTEM}-{ARCHITECTURE}"
BUILD = ROOT / "build" / SYSTEM
DIST = ROOT / "dist"
BUNDLE = BUILD / ("SMARTS.app" if SYSTEM == "macos" else "SMARTS")
COMMAND = BUNDLE / {"windows": "smarts.exe", "macos": "Contents/MacOS/smarts"}.get(SYSTEM, "smarts")

# Together these use each compiled loop, the resources and multiprocessing.
SMOKE_TESTS = [
    ["run"],
    ["run", "--set", "hidden_units=4", "--set", "sight=2", "--set", "generation_length=50"],
    ["run", "--steps", "20", "--learner", ROOT / "resources" / "learners" / "replay.py"],
    ["run", "--steps", "1", "--learner", PACKAGING_DIRECTORY / "process_pool_learner.py"],
    ["maze", "dyna"],
    ["maze", "book-grid", "--solve"],
]


def run_command(*command: str | Path, **environment: str) -> bytes:
    return subprocess.check_output(command, env=os.environ | environment)


def compile_engine() -> None:
    """Compile into a cache that later builds reuse. Only the current engine's code is bundled."""
    for processor in PROCESSORS:
        print(f"Compiling the engine for {processor}", flush=True)
        environment = {"NUMBA_CPU_NAME": processor, "SMARTS_CACHE": str(BUILD / "machine_code")}
        run_command(
            sys.executable, PACKAGING_DIRECTORY / "launcher.py", "compile", "--all", **environment
        )


def build_bundle() -> None:
    print("Making the bundle", flush=True)
    options = ["--noconfirm", "--log-level=WARN", f"--workpath={BUILD / 'work'}"]
    code_directory = BUILD / "machine_code" / get_cache_directory().name
    spec = [f"--distpath={BUILD}", PACKAGING_DIRECTORY / "smarts.spec", "--", code_directory]
    run_command(sys.executable, "-m", "PyInstaller", *options, *spec)


def check_bundle() -> None:
    """Verify that the bundle compiles nothing, and gives the same runs for each CPU target."""
    print("Trying the bundle", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        for arguments in SMOKE_TESTS:
            command = [COMMAND, *arguments, "--seed", "1", "--json"]
            native_result = json.loads(run_command(*command, SMARTS_CACHE=cache))
            baseline_result = json.loads(
                run_command(*command, SMARTS_CACHE=cache, NUMBA_CPU_NAME=PROCESSORS[0])
            )
            if native_result != baseline_result:
                sys.exit(f"Two kinds of processor gave different results for {arguments}.")
        run_command(COMMAND, "compile", "--all", SMARTS_CACHE=cache)
        compiled_files = [path.name for path in Path(cache).rglob("*.nbc")]
        if compiled_files:
            sys.exit(f"The bundle had to compile {', '.join(compiled_files)}.")


def pack_for_windows() -> None:
    makensis = shutil.which("makensis") or os.path.expandvars(r"%ProgramFiles(x86)%\NSIS\makensis")
    run_command(makensis, "-V2", PACKAGING_DIRECTORY / "installer.nsi")


def pack_for_macos() -> None:
    """Create a disk image, from which the user drags the app to Applications."""
    with tempfile.TemporaryDirectory() as directory:
        run_command("ditto", BUNDLE, Path(directory, BUNDLE.name))
        Path(directory, "Applications").symlink_to("/Applications")
        options = ["-volname", "SMARTS", "-format", "ULMO", "-ov", "-srcfolder", directory]
        run_command("hdiutil", "create", *options, DIST / f"{NAME}.dmg")


def pack_for_linux() -> None:
    """Create a tarball with a versioned directory, so that releases do not overwrite each other."""
    rename = f"--transform=s/^{BUNDLE.name}/SMARTS-{__version__}/S"
    options = ["--owner=0", "--group=0", rename, "-C", BUILD]
    run_command("tar", "-cJf", DIST / f"{NAME}.tar.xz", *options, BUNDLE.name, XZ_OPT="-T0")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unpacked", action="store_true", help="stop at the bundle, in build/")
    options = parser.parse_args()
    for directory in BUILD, DIST:
        directory.mkdir(parents=True, exist_ok=True)
    write_icons(ROOT / "resources" / "icon.svg", BUILD)
    (BUILD / "names.nsh").write_text(f'!define VERSION "{__version__}"\n!define FILE "{NAME}"\n')
    compile_engine()
    build_bundle()
    check_bundle()
    if not options.unpacked:
        print(f"Packing {NAME} into {DIST}", flush=True)
        {"windows": pack_for_windows, "macos": pack_for_macos, "linux": pack_for_linux}[SYSTEM]()


if __name__ == "__main__":
    main()
