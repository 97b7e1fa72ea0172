"""The user's own checkout."""

import subprocess
from pathlib import Path


def find_root(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def list_files(root: Path) -> list[str]:
    """Tracked files, and new ones that git does not ignore: a plan is often reviewed before it is committed."""
    command = [
        "git",
        "-c",
        "core.fsmonitor=false",
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]
    try:
        listed = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return sorted(path.relative_to(root).as_posix() for path in root.glob("**/*.md"))
    return sorted({path for path in listed.decode(errors="replace").split("\0") if path})
