"""The PyInstaller spec. build.py runs it, and passes the directory of machine code."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_submodules

PACKAGING_DIRECTORY = Path(CONF["specpath"])
ROOT = PACKAGING_DIRECTORY.parent
BUILD = Path(CONF["distpath"])
CODE_DIRECTORY = Path(sys.argv[1])
sys.path[:0] = [str(PACKAGING_DIRECTORY), str(ROOT)]

from notices import collect_licences  # noqa: E402

from smarts import __version__  # noqa: E402
from start import MIN_MACOS_VERSION  # noqa: E402

# A student's learner may import any of the standard library but these. Some link to GPL code.
EXCLUDED_STANDARD_MODULES = """
    _curses _curses_panel _dbm _gdbm _tkinter _uuid antigravity curses ensurepip idlelib pydoc_data
    readline test this tkinter turtle turtledemo venv
""".split()
# Libraries that ours would use if they happened to be installed.
EXCLUDED_LIBRARIES = """
    _pytest cffi gymnasium hypothesis IPython jinja2 matplotlib mypy pandas pettingzoo pkg_resources
    pygments pytest rich scipy setuptools yaml numba.np.ufunc.omppool numba.np.ufunc.tbbpool
    PIL._avif PIL._imagingft PIL._imagingtk PIL.ImageQt PySide6.QtDBus PySide6.QtNetwork
    PySide6.QtTest PySide6.QtUiTools smarts.envs smarts.resources
""".split()
EXCLUDED_FILES = re.compile(
    r"""
    PySide6/(Qt/)?translations/ | opengl32sw | pyqtgraph/(examples|icons/peegee)/
    | /plugins/(egldevice|generic|imageformats|network|tls|wayland-graphics|xcbgl)
    | /plugins/.*(direct2d|eglfs|gtk3|linuxfb|minimal|virtualkeyboard|vkkhr|vnc)
    | Qt6?(Egl|Network|Pdf|Qml|Quick|Virtual)
    | ^(api-ms-win|ucrtbase)  # part of Windows 10
    """,
    re.VERBOSE,
)
# Of Linux's own libraries, those that a desktop may lack or have in another version.
BUNDLED_SYSTEM_LIBRARIES = (
    "bz2 crypto expat ffi lzma mpdec sqlite3 ssl xcb-* xkbcommon* zstd".split()
)


def iter_standard_modules():
    for name in sorted(sys.stdlib_module_names - set(EXCLUDED_STANDARD_MODULES)):
        spec = None if name.startswith("_") else find_spec(name)
        if spec:
            yield from (
                collect_submodules(name, is_included) if spec.submodule_search_locations else [name]
            )


def is_included(module):
    return not re.search(r"\.(tests?|__main__|envs|resources)\b", module)


def filter_files(files):
    return [entry for entry in files if not EXCLUDED_FILES.search(Path(entry[0]).as_posix())]


resources = [
    (path, Path("smarts", path.parent.relative_to(ROOT)))
    for path in (ROOT / "resources").rglob("*.*")
    if path.suffix != ".pyc"
]
analysis = Analysis(
    [PACKAGING_DIRECTORY / "launcher.py"],
    pathex=[ROOT],
    datas=[*resources, (CODE_DIRECTORY, f"smarts/machine_code/{CODE_DIRECTORY.name}")],
    hiddenimports=[*collect_submodules("smarts", is_included), *iter_standard_modules()],
    excludes=EXCLUDED_STANDARD_MODULES + EXCLUDED_LIBRARIES,
    module_collection_mode={"smarts": "pyz+py"},  # the machine code's key is a hash of the sources
)
if sys.platform == "linux":
    analysis.exclude_system_libraries([f"lib{name}.so*" for name in BUNDLED_SYSTEM_LIBRARIES])
files = filter_files(analysis.binaries + analysis.datas)
# A link's source is its target in the bundle, and a namespace package's is "-".
entries = files + analysis.pure + analysis.scripts
sources = [
    source
    for _, source, entry_type in entries
    if entry_type != "SYMLINK" and source not in (None, "-")
]
files += [(f"licences/{name}", str(path), "DATA") for name, path in collect_licences(sources)]
modules = PYZ(analysis.pure)


def create_executable(name, console):
    icon = BUILD / "icon.ico" if sys.platform == "win32" else None
    return EXE(
        modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon
    )


# On Windows a program either has a console or has none, so there are two, as with pythonw.
executables = [create_executable("smarts", console=sys.platform != "darwin")]
if sys.platform == "win32":
    executables.append(create_executable("smartsw", console=False))
collection = COLLECT(*executables, files, name="SMARTS")

if sys.platform == "darwin":
    document_types = {"smarts": "SMARTS file", "critter": "SMARTS critter"}
    documents = [
        {
            "CFBundleTypeName": name,
            "CFBundleTypeExtensions": [extension],
            "CFBundleTypeIconFile": "icon.icns",
            "CFBundleTypeRole": "Editor",
            "LSHandlerRank": "Owner",
        }
        for extension, name in document_types.items()
    ]
    BUNDLE(
        collection,
        name="SMARTS.app",
        icon=str(BUILD / "icon.icns"),
        bundle_identifier="smarts-critters",
        version=__version__,
        info_plist={
            "CFBundleDocumentTypes": documents,
            "LSMinimumSystemVersion": MIN_MACOS_VERSION,
        },
    )
