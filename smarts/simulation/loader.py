"""Opening a file. The window, the commands and every `load` come through here."""

import re
from pathlib import Path
from typing import Any, ClassVar, Self

from smarts.errors import InputError, make_unknown_name_error
from smarts.params.learner_class_field import LearnerClass
from smarts.simulation.registry import ARCHIVE_CLASSES, LESSON_CLASSES, SPECS, find_scenario_spec
from smarts.storage.archive import is_archive, open_archive
from smarts.storage.files import PathLike, check_size, translate_file_errors
from smarts.storage.migrations import upgrade_archive
from smarts.storage.toml_io import is_toml, parse_toml, read_text

MAX_IMAGE_BYTES = 20_000_000
IMAGE_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{4}\0{4}|RIFF.{4}WEBP|P[1-6]\s+(#|\d+\s+\d+\s)", re.S
)
PNG_HINT = "Save the maze as a PNG picture"
ERROR_BY_UNSUPPORTED_SIGNATURE = {
    rb"%PDF": f"it is a PDF document. {PNG_HINT}",
    rb"\s*(<\?xml.*)?<svg": f"it is an SVG drawing. {PNG_HINT}",
    rb"II\*\0|MM\0\*|.{4}ftyp(hei|avif|mif)": f"it is a TIFF, HEIC or AVIF picture. {PNG_HINT}",
    rb"\x93NUMPY": "it is numpy's binary format. Write it with numpy.savetxt",
    rb"\{\\rtf": "it is rich text. Save it as plain text",
    rb"(?!\xff\xfe|\xfe\xff).*\0": "it is neither UTF-8 text nor a picture",
}
SUBMISSION_MESSAGE = (
    "it is a student's hand-in, which is for grading. To change your answers, use Lessons → "
    "Continue a homework, and hand in again. To mark it, use Lessons → For instructors → "
    "Grade a folder"
)
OFFICE_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".odt")
LearnerClasses = LearnerClass | list[LearnerClass] | tuple[LearnerClass, ...]


class Loadable:
    KIND: ClassVar[str]

    @classmethod
    def load(
        cls, path: PathLike, learner: LearnerClasses = (), *, allow_partial_state: bool = False
    ) -> Self:
        """Open `path`. A scenario or a lesson opens as its model, at step 0.

        `learner` supplies the class, or the classes, that the file names.
        `allow_partial_state` is passed to `use_learner`.
        """
        return cls._convert_loaded(open_file(path), path, learner, allow_partial_state)

    def use_learner(self, *learners: LearnerClass, allow_partial_state: bool = False) -> list[str]:
        raise InputError(f"A {self.KIND} is opened without a learner.")

    @classmethod
    def _convert_loaded(
        cls,
        loaded: Any,
        path: PathLike,
        learner: LearnerClasses = (),
        allow_partial_state: bool = False,
    ) -> Self:
        """Return `loaded`, which was read from `path`, as an instance of `cls`, or raise."""
        if loaded.KIND == "lesson" and cls.KIND != "lesson":
            loaded = loaded.scenario.start()
        if isinstance(loaded, cls):
            if learner:
                classes = learner if isinstance(learner, list | tuple) else [learner]
                loaded.use_learner(*classes, allow_partial_state=allow_partial_state)
            return loaded
        saved = "saved " if is_archive(path) else ""
        hint = ""
        if cls.KIND == "lesson":
            hint = " A lesson needs a table headed [lesson]."
        elif loaded.KIND in SPECS:
            hint = f" Run it with `smarts {SPECS[loaded.KIND].command}`."
        with translate_file_errors(path, "open"):
            raise InputError(f"it is a {saved}{loaded.KIND}, not a {saved}{cls.KIND}.{hint}")


def open_file(path: PathLike, **import_options: object) -> Any:
    """Return the model, Brain, Results or Lesson in `path`.

    `import_options` are the legend, start and goal of a maze's drawing or image.
    """
    if Path(path).suffix.lower() == ".py":
        with translate_file_errors(path, "open"):
            raise InputError("it is Python code. Use File → Load a Python learner, or --learner")
    if Path(path).suffix.lower() in OFFICE_SUFFIXES:
        with translate_file_errors(path, "open"):
            raise InputError("it is a spreadsheet or a document. Save it as CSV or plain text")
    if is_archive(path) or Path(path).suffix.lower() in (".smarts", ".critter"):
        reject_import_options(**import_options)
        with open_archive(path) as archive:
            archive_class = _find_archive_class(archive.kind)
            upgrade_archive(archive)
            return archive_class.from_archive(archive)
    with translate_file_errors(path, "open"):
        content = _read_content(path)
        if isinstance(content, bytes) or not is_toml(path, content):
            return _import_model(content, **import_options)
        reject_import_options(**import_options)
        document = parse_toml(content)
        if document.keys() & {"lesson", "questions"}:
            return LESSON_CLASSES["lesson"].from_dict(document, content)
        if "homework" in document:
            raise InputError(SUBMISSION_MESSAGE)
        return find_scenario_spec(document).scenario_class.from_dict(document).start()


def open_file_or_built_in(
    source: PathLike, seed: int | None = None, **import_options: object
) -> Any:
    """Like `open_file`, but `source` may also name a built-in scenario, started with `seed`."""
    if not is_built_in(source):
        return open_file(source, **import_options)
    reject_import_options(**import_options)
    name = str(source)
    specs = {kind: spec for kind, spec in SPECS.items() if spec.built_in_names}
    # One type's exact name takes precedence over another's abbreviation.
    for spec in sorted(specs.values(), key=lambda spec: name not in spec.built_in_names):
        if full_name := spec.match_built_in(name):
            return spec.start_built_in(full_name, seed)
    known_names = [known for spec in specs.values() for known in spec.built_in_names]
    raise make_unknown_name_error(" or ".join(specs), name, known_names)


def _find_archive_class(kind: str) -> Any:
    if kind in SPECS:
        return SPECS[kind].model_class
    if kind in ARCHIVE_CLASSES:
        return ARCHIVE_CLASSES[kind]
    for spec in SPECS.values():
        for archive_class in spec.extra_archive_classes:
            if kind == archive_class.KIND:
                return archive_class
    raise InputError("it is of an unknown kind")


def _import_model(content: str | bytes, **import_options: object) -> Any:
    for spec in SPECS.values():
        if scenario := spec.import_scenario(content, **import_options):
            return scenario.start()
    raise InputError("it is of an unknown kind")


def _read_content(path: PathLike) -> str | bytes:
    """Return the text in `path`, or its bytes if it is an image."""
    if not Path(path).is_file():
        return read_text(path)  # raises, and says what `path` is instead
    with Path(path).open("rb") as file:
        head = file.read(512)
    if IMAGE_SIGNATURE.match(head):
        check_size(path, MAX_IMAGE_BYTES)
        return Path(path).read_bytes()
    for pattern, error_message in ERROR_BY_UNSUPPORTED_SIGNATURE.items():
        if re.match(pattern, head, re.S):
            raise InputError(error_message)
    return read_text(path)


def reject_import_options(**import_options: object) -> None:
    """Raise InputError if any option is set. Call this for a source that is no drawing or image."""
    for name, value in import_options.items():
        if value is not None:
            raise InputError(f"A {name} can be given only for a maze's drawing or picture.")


def is_built_in(source: object) -> bool:
    """Return True if `source` is to be read as a built-in scenario's name, and not as a path."""
    return isinstance(source, str) and not (re.search(r"[./\\]", source) or Path(source).is_file())
