"""Set SMARTS up, on a machine that has only Python, and start it.

python3 start.py                    open the app
python3 start.py run --steps 100    any other arguments go to `smarts`
python3 start.py test [ARGUMENTS]   run pytest, with no display
python3 start.py lint               run ruff, mypy and the import contracts
python3 start.py package            build this system's installer, in dist/
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

IS_WINDOWS = os.name == "nt"
HAS_NO_CONSOLE = IS_WINDOWS and sys.stderr is None  # under pythonw


def exit_with_error(message: str) -> NoReturn:
    if HAS_NO_CONSOLE:
        ctypes.windll.user32.MessageBoxW(None, message, "SMARTS", 0x10)  # MB_ICONERROR
    sys.exit(message)


if sys.version_info < (3, 14):
    exit_with_error(
        "SMARTS needs Python 3.14 or later, and this is " + platform.python_version() + "."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if IS_WINDOWS else "bin")
PYTHON = SCRIPTS / ("python.exe" if IS_WINDOWS else "python")
INSTALL_STAMP_PATH = VENV / "smarts-installed.txt"  # a fingerprint, then the extras; written last
COMPILE_STAMP_PATH = (
    VENV / "smarts-compiled.txt"
)  # a fingerprint of the sources that were last compiled

MAX_PYTHON_VERSION = (3, 15)  # the newest with wheels of PySide6 and of our numba version
# The oldest systems that PySide6's wheels support.
MIN_MACOS_VERSION = "14"
MIN_GLIBC_VERSIONS = {"x86_64": "2.34", "aarch64": "2.39"}

# Where the newest release has no wheel, pip would try to compile it, and not take an older one.
ONLY_BINARY_OPTION = "--only-binary=llvmlite,numba,numpy,PySide6-Essentials,shiboken6"

COMMANDS_WITHOUT_QT = {"compile", "lint", "run", "-h", "--help", "--version"}

# What Qt links to, and the Debian package that has it.
OFFSCREEN_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
WINDOW_LIBRARIES = OFFSCREEN_LIBRARIES | {
    "libwayland-client.so.0": "libwayland-client0",
    "libwayland-cursor.so.0": "libwayland-cursor0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def print_status(message: str) -> None:
    if sys.stderr:
        with suppress(OSError):  # ignore a closed pipe
            print(message, file=sys.stderr, flush=True)


def exit_after_command_failure(failure: str, advice: str = "") -> NoReturn:
    """Exit with `failure` and `advice`, after a command that has printed its own error."""
    hint = (
        "To see why, run `py start.py` in a terminal." if HAS_NO_CONSOLE else "The reason is above."
    )
    exit_with_error(f"{failure} {hint}{advice}")


def parse_version(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def find_system_incompatibility() -> str:
    """Return why the libraries have no wheels for this operating system, or ""."""
    if sys.platform == "darwin":
        if platform.machine() == "x86_64":
            return (
                "numba is not built for an Intel Mac, or for a Python that runs under Rosetta. "
                "Use a Mac with Apple silicon, and an arm64 Python."
            )
        system = "macOS"
        version = platform.mac_ver()[0]
        min_version = MIN_MACOS_VERSION
    elif sys.platform == "linux":
        system, version = platform.libc_ver()
        min_version = MIN_GLIBC_VERSIONS.get(platform.machine(), "0")
    else:
        return ""
    if system in ("macOS", "glibc") and parse_version(version) < parse_version(min_version):
        return f"PySide6 needs {system} {min_version} or later, and this system has {version}."
    return ""


def find_python_incompatibility() -> str:
    """Return why the libraries have no wheels for this Python, and which to install, or ""."""
    supported = f"Python {MAX_PYTHON_VERSION[0]}.{MAX_PYTHON_VERSION[1]}"
    if sys.implementation.name != "cpython":
        cause = f"numba and PySide6 are not built for {sys.implementation.name}"
        supported = f"the standard {supported}"
    elif sys.maxsize < 2**32:
        cause = "numba and PySide6 are not built for a 32-bit Python"
        supported = f"a 64-bit {supported}"
    elif sysconfig.get_config_var("Py_GIL_DISABLED"):
        cause = "PySide6 is not built for a free-threaded Python"
        supported = f"the standard {supported}"
    elif sys.version_info[:2] > MAX_PYTHON_VERSION:
        running = f"Python {sys.version_info[0]}.{sys.version_info[1]}"
        cause = f"the versions of numba that it works with are not built for {running}"
    else:
        return ""
    return f"{cause}. Install {supported}, and run start.py with that."


def find_incompatibility() -> str:
    reason = find_system_incompatibility() or find_python_incompatibility()
    return reason and f"SMARTS cannot be installed: {reason}"


def run_command(*command: str | Path, quiet: bool = False) -> bool:
    """Run `command`, and return True if it succeeds.

    Its output goes to stderr, so that `run --json` prints only JSON.
    """
    output = subprocess.DEVNULL if quiet else sys.stderr
    # Under pythonw each command gets a console window, which is of use only if it shows progress.
    flags = subprocess.CREATE_NO_WINDOW if HAS_NO_CONSOLE and quiet else 0
    # On Windows a pipe is not UTF-8, and pip fails if it cannot print the directory's name.
    environment = {"PYTHONIOENCODING": ":backslashreplace", **os.environ}
    try:
        return not subprocess.call(
            command, cwd=ROOT, env=environment, stdout=output, stderr=output, creationflags=flags
        )
    except OSError as error:
        if not quiet:
            print_status(f"Could not run {command[0]}: {error.strerror}.")
        return False


def can_load_library(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def find_missing_packages(libraries: dict[str, str]) -> list[str]:
    packages = [package for library, package in libraries.items() if not can_load_library(library)]
    if libraries and not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        packages.append("fonts-dejavu-core")
    if not INSTALL_STAMP_PATH.exists() and not importlib.util.find_spec("ensurepip"):
        packages.append(f"python3.{sys.version_info.minor}-venv")
    return packages


def install_packages(packages: list[str]) -> None:
    """Install `packages` with apt. Failure is not fatal: Wayland needs no X11 libraries."""
    sudo = ["sudo"] if os.geteuid() != 0 else []
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    print_status(f"Installing with {' '.join([*sudo, 'apt-get'])}: {' '.join(packages)}")
    if not sudo or run_command("sudo", "true"):
        run_command(*apt, "update")  # one unreachable source need not stop the install
        packages = [  # Ubuntu 24.04 and Debian 13 added "t64" to some names
            f"{name}t64" if run_command("apt-cache", "show", f"{name}t64", quiet=True) else name
            for name in packages
        ]
        if run_command(*apt, "install", "--yes", "--no-install-recommends", *packages):
            return
    print_status("Going on without them. If SMARTS does not start, ask an administrator to run:")
    print_status(f"    apt-get update && apt-get install {' '.join(packages)}")


def compute_fingerprint() -> str:
    """Return a hash of pyproject.toml, the project's path and the interpreter's path."""
    locations = os.fsencode(f"{ROOT} {PYTHON.resolve()} {PYTHON.exists()}")
    return hashlib.sha256(locations + (ROOT / "pyproject.toml").read_bytes()).hexdigest()


def is_venv_usable() -> bool:
    """Check the environment with its own Python, which may not be the one running this."""
    check_script = (
        "import runpy, sys; "
        "sys.exit(runpy.run_path(sys.argv[1])['find_incompatibility']() "
        "or sys.prefix == sys.base_prefix)"
    )
    checks = [("-c", check_script, Path(__file__).resolve()), ("-m", "pip", "--version")]
    return all(run_command(PYTHON, *check, quiet=True) for check in checks)


def install_project(extras: set[str]) -> None:
    stamp = INSTALL_STAMP_PATH.read_text().split() if INSTALL_STAMP_PATH.exists() else []
    if stamp[:1] == [compute_fingerprint()]:
        if extras <= set(stamp[1:]):
            return
        extras = extras | set(stamp[1:])
    INSTALL_STAMP_PATH.unlink(missing_ok=True)
    if not is_venv_usable():
        print_status(f"Making a virtual environment in {VENV}")
        if not run_command(sys.executable, "-m", "venv", "--clear", VENV):
            exit_after_command_failure("Could not make the virtual environment.")
    print_status(
        "Installing SMARTS and its libraries there. The first time, this takes a few minutes."
    )
    project = f".[{','.join(sorted(extras))}]" if extras else "."
    options = ["--disable-pip-version-check", ONLY_BINARY_OPTION, "-e" if HAS_NO_CONSOLE else "-qe"]
    if not run_command(PYTHON, "-m", "pip", "install", *options, project):
        exit_after_command_failure(
            "The install failed.",
            "\nIf pip found no version of numba, llvmlite or PySide6 that fits, there is none "
            f"for this Python on this system ({sysconfig.get_platform()}). Another Python may do."
            "\nOtherwise, check the network and the free disk space, then run this again."
            f"\nTo start afresh, or with another Python, delete {VENV}",
        )
    INSTALL_STAMP_PATH.write_text(" ".join([compute_fingerprint(), *sorted(extras)]))


def precompile_engine() -> None:
    """Compile the engine if its sources have changed. On failure the window compiles it."""
    sources = b"".join(path.read_bytes() for path in sorted((ROOT / "smarts").rglob("*.py")))
    expected_hash = hashlib.sha256(compute_fingerprint().encode() + sources).hexdigest()
    if COMPILE_STAMP_PATH.exists() and COMPILE_STAMP_PATH.read_text() == expected_hash:
        return
    print_status("Compiling the engine. This is done once, and again after an update.")
    run_command(PYTHON, "-m", "compileall", "-q", "smarts")
    if run_command(PYTHON, "-m", "smarts", "compile"):
        COMPILE_STAMP_PATH.write_text(expected_hash)


def run_linters() -> int:
    checks = ["ruff check", "ruff format --check", "mypy", "lint-imports"]
    failed = []
    for check in checks:
        print_status(f"== {check}")
        tool, *arguments = check.split()
        if not run_command(SCRIPTS / tool, *arguments):
            failed.append(check)
    print_status(f"Failed: {', '.join(failed)}" if failed else "All passed.")
    return 1 if failed else 0


def launch_module(module: str, arguments: list[str]) -> int:
    python = PYTHON.with_name("pythonw.exe") if HAS_NO_CONSOLE else PYTHON
    command = [str(python), "-m", module, *arguments]
    if not IS_WINDOWS:
        os.execv(python, command)
    # Ctrl+C reaches both processes. Here it would kill the other before that has stopped cleanly.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, stdout=sys.stdout, stderr=sys.stderr)


def main(arguments: list[str]) -> int:
    command = arguments[0] if arguments else ""
    if find_incompatibility() and not is_venv_usable():
        exit_with_error(find_incompatibility())
    if not IS_WINDOWS and Path("/etc/debian_version").exists() and shutil.which("apt-get"):
        libraries = OFFSCREEN_LIBRARIES if command == "test" else WINDOW_LIBRARIES
        packages = find_missing_packages({} if command in COMMANDS_WITHOUT_QT else libraries)
        if packages:
            install_packages(packages)
    install_project({command} & {"test", "lint", "package"})
    if command == "lint":
        return run_linters()
    if command == "package":
        return 0 if run_command(PYTHON, ROOT / "packaging" / "build.py", *arguments[1:]) else 1
    if command == "test":
        os.chdir(ROOT)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if IS_WINDOWS:  # offscreen, Qt finds no fonts there by itself
            os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%SystemRoot%\Fonts"))
        return launch_module("pytest", arguments[1:] or ["-n", "auto", "--maxprocesses", "4"])
    if command not in COMMANDS_WITHOUT_QT:
        precompile_engine()
    return launch_module("smarts", arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        print_status("Stopped. Run this again to carry on.")
        sys.exit(130)
    except OSError as error:
        exit_with_error(f"Could not set SMARTS up: {error}")
