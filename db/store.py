"""The files of the home folder: uploads by their content, and policies by their run."""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path, PureWindowsPath

from core.errors import InputError
from core.evaluation.archive import is_intact
from db.errors import StorageError

_LONGEST_NAME = 255  # bytes, on every usual file system


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    @property
    def policies(self) -> Path:
        return self.folder / "policies"

    def policy(self, study: int, run: int) -> Path:
        return self.policies / str(study) / f"{run}.npz"

    def add_upload(self, name: str, content: bytes) -> str:
        """Store a file, and return its stored name, "<hash>/<name>". A damaged copy of the same file is replaced."""
        stored = stored_name(name, content)
        try:
            check_upload(self.uploads / stored)
        except StorageError:
            write_atomically(self.uploads / stored, content)
        return stored

    def partial_files(self) -> set[Path]:
        """Return the temporary files that interrupted writes have left behind."""
        places = ("", "uploads/*/", "policies/*/")
        return {path for place in places for path in self.folder.glob(f"{place}.*.partial")}

    def keep_only(self, uploads: Collection[str], studies: Collection[int]) -> None:
        """Remove every upload but these, and the policies of every study but these."""
        for folder in list(self.uploads.glob("*/")):
            for path in list(folder.iterdir()):
                if f"{folder.name}/{path.name}" not in uploads:
                    path.unlink()
            if not any(folder.iterdir()):
                folder.rmdir()
        for folder in list(self.policies.glob("*/")):
            if folder.name.isdecimal() and int(folder.name) not in studies:
                shutil.rmtree(folder)


def stored_name(name: str, content: bytes) -> str:
    """Return the name under which an upload is stored: its content's hash, a slash, and its own name."""
    base = PureWindowsPath(name).name  # which splits at either kind of slash
    if base in ("", "..") or "\0" in base or len(os.fsencode(base)) > _LONGEST_NAME:
        raise InputError(
            f"'{name}' cannot be stored under that name. Give the file a short, plain name.",
            code="bad_option",
        )
    return f"{hashlib.sha256(content).hexdigest()}/{base}"


def check_upload(path: Path) -> None:
    """Refuse an upload whose content no longer has the hash that its folder is named after."""
    if fault := _fault(
        path, lambda file: hashlib.file_digest(file, "sha256").hexdigest() == path.parent.name
    ):
        raise StorageError(
            f"The stored copy of '{path.name}' {fault}. To repair it, start a study with the original file "
            f"under the same name, or restore {path} from a backup."
        )


def check_policy(path: Path) -> None:
    if fault := _fault(path, lambda file: is_intact(file.read())):
        raise StorageError(
            f"The stored policy of run {path.stem} {fault}. Restore {path} from a backup, or run the study again."
        )


def _fault(path: Path, is_sound: Callable[[BufferedReader], bool]) -> str | None:
    try:
        with path.open("rb") as file:
            return None if is_sound(file) else "is damaged"
    except OSError as error:
        return "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read ({error.strerror})"


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that, after a crash or on a full disk, it is either complete or absent."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{os.getpid()}.partial")
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
