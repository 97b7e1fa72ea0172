"""A repository's folders in a fixed space, in most detail near the files that a plan names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from planharden.text.strings import counted

MAP_CHARACTERS = 3_000
_LISTED_CHARACTERS = 300
_ROOT_CHARACTERS = 600


def repository_map(paths: Collection[str], near: Sequence[str]) -> str:
    """One line for each folder that there is room for. `near` holds paths, the most important first."""
    files: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        folder, _, name = path.rpartition("/")
        files[folder].append(name)
    counts: Counter[str] = Counter()
    for folder, names in files.items():
        for above in _down_to(folder):
            counts[above] += len(names)
    children: dict[str, list[str]] = defaultdict(list)
    for folder in filter(None, counts):
        children[folder.rpartition("/")[0]].append(folder)

    trails = [[folder for folder in _down_to(path) if folder in counts] for path in near] if counts else []
    nearest = dict.fromkeys(["", *(trail[-1] for trail in trails)])
    on_the_way = dict.fromkeys(folder for trail in trails for folder in trail)
    others = sorted(children, key=lambda folder: (folder.count("/"), -counts[folder], folder))
    lines: dict[str, str] = {}
    room = MAP_CHARACTERS
    for folder in nearest | on_the_way | dict.fromkeys(others):
        below = sorted(children.get(folder, ()), key=lambda child: (child not in on_the_way, -counts[child], child))
        entries = [f"{child.rpartition('/')[2]}/ ({counts[child]:,})" for child in below]
        if folder in nearest:
            entries += sorted(files.get(folder, ()), key=lambda name: (name.startswith("."), name))
        listed = _listed(entries, _LISTED_CHARACTERS if folder else _ROOT_CHARACTERS)
        line = f"{folder or '.'}/ ({counted(counts[folder], 'file')}): {listed}"
        if len(line) < room:
            lines[folder] = line
            room -= len(line) + 1
        elif room < _LISTED_CHARACTERS:
            break
    return "\n".join(lines[folder] for folder in sorted(lines))


def _down_to(path: str) -> list[str]:
    segments = path.split("/") if path else []
    return ["/".join(segments[:end]) for end in range(len(segments) + 1)]


def _listed(entries: Sequence[str], room: int) -> str:
    for index, entry in enumerate(entries):
        room -= len(entry) + 2
        if room < 0:
            return ", ".join([*entries[:index], f"and {len(entries) - index:,} more"])
    return ", ".join(entries)
