"""Spots what looks like a file's path in inline Markdown, and in a drawing of a folder tree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

# Without a folder, only its ending tells `index.ts` from `user.name`.
_ENDINGS = (
    "adoc astro bash bat bazel bzl c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart erb erl ex exs "
    "feature fs go gql gradle graphql groovy h hbs hcl heex hpp hs htm html ini ipynb j2 java jinja jl js json jsonc "
    "jsonl jsx kt kts less lock lua md mdc mdx mjs mk ml mod mts nix pbxproj php plist png prisma properties proto ps1 "
    "py pyi rake razor rb rs rst sass scala scss sh sln sol sql svelte svg swift tex tf tmpl toml ts tsv tsx txt vue "
    "xaml xml yaml yml zig zsh"
)
_KNOWN_ENDINGS = frozenset(_ENDINGS.split())
_KNOWN_NAMES = re.compile(
    r"(Docker|Container|Make|GNUmake|make|Gem|Rake|Proc|Just|just|Jenkins|Pod|Brew|Vagrant|Caddy|Tilt|Earth|Fast|Pip)file|"
    r"(Docker|Container)file\.[a-z]{2,12}|CODEOWNERS|LICENSE|gradlew|mvnw|"
    r"\.(\w+ignore|\w+rc|gitattributes|gitmodules|editorconfig|env(\.\w+)?)"
)
# With no ending, `bin/deploy` is written like a branch, a repository or a media type.
_NO_ENDING = re.compile(r"(?:\./)?(?:\.?\w[\w.-]*/)+\w[\w-]*|\./\w[\w-]*")
_USUAL_FOLDER = re.compile(r"(?:\./)?(?:\.\w[\w-]*|s?bin|exe|libexec|scripts?|tools|hack|hooks|src|lib|etc|debian)/")
_PRODUCT = re.compile(r"(?:^|/)(node|next|nuxt|vue|react|express|nest|three|chart|d3|alpine|ember)\.js$", re.IGNORECASE)
_HOST = re.compile(r"(\w[\w-]*\.)+(com|org|net|io|dev|ai|app|co)/")
_PATH = re.compile(r"[\w.@+~/\[(][\w.@+#$/\[\]() -]*")
_PLACE = re.compile(r"(?::L?|#L)(\d{1,7})(?:[-–]L?(\d{1,7}))?(?:[:,+~][\d:,– -]*)?$|::?[A-Za-z_][\w.:]*(?:\(\))?$")
_LINK = (
    r"\[[^\[\]\n]{0,300}+\]\((?P<target><[^<>\n]{1,300}>|(?:[^\s()]|\([^\s()]{0,60}\)){1,300}+)"
    r'(?: "[^"\n]{0,200}")?\)'
)
_CODE = r"(?<!`)(?P<ticks>`{1,3})(?P<code>[^`]{1,1000})(?P=ticks)"
_TOKEN = re.compile(
    rf"{_CODE}|{_LINK}|(?a:(?<![\w./@~$<>{{}}\\:%+-])(?<![\w/.]\*)(?<![À-ɏ])"
    r"(?P<bare>[\w./@~-]{3,300}+(?::\d+(?:-\d+)?)?)(?![({<\\]|\*[\w.]|://))"
)
_LINKS = re.compile(f"{_CODE}|{_LINK}")
_SCHEME = re.compile(r"[A-Za-z][\w+-]*:(?!\d)|//")
_STRUCK = re.compile(r"~~[^~]{1,2000}~~")
_BRANCH = re.compile(r"([ │|]*+(?:[├└]─+|[|`+]--+) ?| *+)(\S+)(.*)")
_LONGEST_PATH = 300


@dataclass(slots=True)
class Spot:
    path: str
    cited_line: int
    start: int
    end: int
    # It has no ending, so only the words around it can show that it is a file.
    doubtful: bool = False

    @property
    def in_usual_folder(self) -> bool:
        return _USUAL_FOLDER.match(self.path) is not None


def unstruck(text: str) -> str:
    """With blanks for what is struck through, so that offsets and lines stay as they are."""
    return _STRUCK.sub(lambda match: re.sub(".", " ", match[0]), text) if "~~" in text else text


def spot_paths(text: str, doubtful: bool = False) -> Iterator[Spot]:
    for match in _TOKEN.finditer(text):
        end = match.end()
        if bare := match["bare"]:
            written = bare.rstrip(".")
            end -= len(bare) - len(written)
            if ("." not in written and not ("/" in written and _USUAL_FOLDER.match(written))) or _PRODUCT.search(
                written
            ):
                continue
        elif target := match["target"]:
            written = _local(target)
        else:
            written = match["code"].strip()
        if found := _as_path(written):
            yield Spot(*found, match.start(), end)
        elif doubtful and "/" in written and (found := _without_ending(written)):
            yield Spot(*found, match.start(), end, doubtful=True)


def spot_links(text: str) -> Iterator[Spot]:
    """Links and images whose target is not a URL."""
    for match in _LINKS.finditer(text):
        if match["target"] and (path := _PLACE.sub("", _local(match["target"]))):
            yield Spot(path, 0, *match.span())


def tree_entries(code: str) -> Iterator[tuple[int, str, str]]:
    """For each file in a drawn tree: its line's offset, its whole path, and the remark after it."""
    if not any(branch in code for branch in ("├─", "└─", "|-- ", "`-- ")):
        return
    folders: list[tuple[int, str]] = []
    for offset, line in enumerate(code.split("\n")):
        if not (match := _BRANCH.match(line.replace("\xa0", " "))):
            continue
        indent, name, remark = match.groups()
        if name in ("│", "|"):
            continue
        while folders and folders[-1][0] >= len(indent):
            folders.pop()
        path = ((folders[-1][1] if folders else "") + name)[: _LONGEST_PATH + 1]
        if found := _as_path(path):
            yield offset, found[0], remark
        elif name.endswith("/") or name.replace("-", "_").isidentifier():
            folders.append((len(indent), path.rstrip("/") + "/"))


def _local(target: str) -> str:
    target = target.strip("<>")
    if _SCHEME.match(target):
        return ""
    return unquote(re.sub(r"\?.*|#(?!L\d).*", "", target))


def _as_path(written: str) -> tuple[str, int] | None:
    if len(written) > _LONGEST_PATH:
        return None
    cited = 0
    if (":" in written or "#" in written) and (place := _PLACE.search(written)):
        written, cited = written[: place.start()], int(place[2] or place[1] or 0)
    path = written.replace("\\", "/")
    if not _PATH.fullmatch(path) or _HOST.match(path) or (" " in path and _is_command(path)):
        return None
    folder, _, name = path.rpartition("/")
    stem, _, ending = name.rpartition(".")
    known = ending in _KNOWN_ENDINGS or (folder and stem and re.fullmatch("[a-z][a-z0-9]{0,9}", ending))
    return (path, cited) if (stem and known) or _KNOWN_NAMES.fullmatch(name) else None


def _without_ending(written: str) -> tuple[str, int] | None:
    place = _PLACE.search(written[:_LONGEST_PATH])
    path, cited = (written[: place.start()], int(place[2] or place[1] or 0)) if place else (written, 0)
    return (
        (path, cited) if len(path) <= _LONGEST_PATH and _NO_ENDING.fullmatch(path) and not _HOST.match(path) else None
    )


def _is_command(words: str) -> bool:
    first = words.split()[0]
    return (
        "/" not in first or "." in first.rpartition("/")[2] or first.endswith("/") or " -" in words or first[0] == "/"
    )
