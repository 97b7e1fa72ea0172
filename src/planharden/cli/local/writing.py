"""Makes edits in the user's files."""

import os
import shutil
import tempfile
from pathlib import Path

from planharden import limits
from planharden.cli.targets import Local
from planharden.errors import InputError
from planharden.findings.edits.combine import Change
from planharden.findings.edits.write_file import rewrite
from planharden.text.decode import read_file


def write_changes(target: Local, changes: list[Change]) -> None:
    """Every file is checked before any is written."""
    contents = {}
    for name, (path, data) in target.saved.items():
        if edits := [change.edit for change in changes if change.path == name]:
            if not path.exists():
                raise InputError(f"{name} is not on disk, so nothing was written. Check it out, and run this again.")
            if read_file(path, limits.PLAN_BYTES) != data:
                raise InputError(f"{name} changed while it was being reviewed, so nothing was written. Run it again.")
            contents[path] = rewrite(data, edits)
    for path, data in contents.items():
        try:
            replace_file(path, data)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def replace_file(path: Path, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".planharden-") as folder:
        with (new := Path(folder) / path.name).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, new)
        new.replace(path)
