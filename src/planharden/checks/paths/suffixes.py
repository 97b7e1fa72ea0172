"""Finds paths by their last segments without scanning them all."""

from collections.abc import Collection, Mapping, Sequence


class SuffixIndex:
    """A tree of segments from the end. Each branch is sorted out when first asked for."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths
        self._branches: dict[str, dict[str, list[str]]] = {}

    @property
    def names(self) -> Mapping[str, Sequence[str]]:
        return self._branch("", self._paths)

    def ending_in(self, suffix: str) -> Sequence[str]:
        paths, known = self._paths, ""
        found: Sequence[str] = ()
        for segment in reversed(suffix.split("/")):
            paths = found = self._branch(known, paths).get(segment, ())
            if not found:
                break
            known = f"/{segment}{known}"
        return found

    def _branch(self, known: str, paths: Collection[str]) -> Mapping[str, Sequence[str]]:
        if known not in self._branches:
            branch = self._branches[known] = {}
            for path in paths:
                branch.setdefault(path.removesuffix(known).rpartition("/")[2], []).append(path)
        return self._branches[known]


def suffixes(path: str) -> list[str]:
    """The longest first."""
    segments = path.split("/")
    return ["/".join(segments[start:]) for start in range(len(segments))]
