"""A target, package script or script file that the plan runs, and that neither the repository nor a step provides."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from posixpath import basename, dirname, join

from planharden.checks.claims.additions import plan_adds
from planharden.checks.claims.command_lines import Invocation, Runner, invocations
from planharden.checks.claims.inquiry import ClaimResult, CodeSeen, Doubt, Inquiry, Unjudged, Upheld, nearest_spelling
from planharden.checks.claims.manifests import files_called, json_object, lists_package
from planharden.checks.claims.mentions import AS_FILE, PlanText
from planharden.checks.lines import finding, replacement
from planharden.checks.missing_file import may_be_in_git
from planharden.checks.paths.files import bare_path
from planharden.checks.paths.typos import NearMatches
from planharden.checks.vocabulary import WORDS

_NAME = "unknown-command"
_MOST_CALLS = 500
_MOST_BUILD_FILES = 300
_BUILD_FILES: dict[Runner, re.Pattern[str]] = {
    "make": re.compile(r"(?:GNUm|M|m)akefile(?:\.\w+)?|.+\.(?:mk|make)"),
    "just": re.compile(r"\.?[Jj]ustfile|.+\.just"),
    "package": re.compile(r"package\.json"),
}
_KINDS: dict[Runner, tuple[str, str]] = {
    "make": ("target", "Makefile"),
    "just": ("recipe", "justfile"),
    "package": ("script", "package.json"),
}
_WRITES_MAKEFILES = re.compile(r"CMakeLists\.txt|Makefile\.(?:am|in|PL)|configure(?:\.ac)?")
_MAKE_RULE = re.compile(r"(?m)^([^\t\n#:=][^\n#:=]{0,300}+)::?(?![:=])")
_RECIPE = re.compile(r"(?m)^(?:alias |mod\?? )([\w-]+)|^@?([\w-]+)[^\n:]{0,300}+:(?!=)")
_ADDS_SOME = re.compile(r"(?i)\b(?:add|new|create|define)\b[^\n.]{0,40}\b(?:scripts|targets|recipes)\b(?!/)")
_STARTS_A_PROJECT = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun) (?:create|init)\b"
    r"|(?:npx|bunx|dlx) (?:-\S+ )?(?:create-|degit|\S+ (?:create|init|new)\b))"
)


class UnknownCommands(Inquiry):
    def __init__(self, plan: PlanText) -> None:
        super().__init__(plan)
        calls: dict[tuple[str, str, str], Invocation] = {}
        every = list(islice(invocations(plan), _MOST_CALLS + 1))
        self._is_cut = len(every) > _MOST_CALLS
        for call in every[:_MOST_CALLS]:
            calls.setdefault((call.runner, call.target, call.place), call)
        self._calls = list(calls.values())
        runners = sorted({call.runner for call in self._calls} & _BUILD_FILES.keys())
        self._build_files = {runner: files_called(plan.files, _BUILD_FILES[runner]) for runner in runners}
        self._near = NearMatches(plan.files)

    def paths(self) -> Iterable[str]:
        return [path for paths in self._build_files.values() for path in paths[:_MOST_BUILD_FILES]]

    def results(self, seen: CodeSeen) -> Iterator[ClaimResult]:
        if self._is_cut:
            yield Unjudged()
        offered = {
            path: {target for text in seen.versions(path) for target in _targets(runner, text)}
            for runner, paths in self._build_files.items()
            for path in paths
        }
        for call in self._calls:
            if result := self._file(call) if call.runner == "file" else self._target(call, offered, seen):
                yield result

    def _target(self, call: Invocation, offered: dict[str, set[str]], seen: CodeSeen) -> ClaimResult | None:
        everywhere = self._build_files[call.runner]
        chosen = self._chosen(call, seen)
        known = {target for path in chosen or everywhere for target in offered[path]}
        kind, home = _KINDS[call.runner]
        if call.target in known:
            return Upheld("command", f"{call.runner} {call.target}")
        if plan_adds(self.plan, "command", call.target) or _is_program(call, everywhere, seen):
            return None
        if not all(map(seen.versions, everywhere)):
            return Unjudged()
        home = f"`{chosen[0]}`" if chosen else f"any {home}"
        if self._is_doubtful(call, known, chosen, seen):
            return Doubt(f"There is no {kind} `{call.target}` in {home}.")
        near = nearest_spelling(call.target, known)
        return finding(
            _NAME,
            call.document,
            call.line,
            f"`{call.program}` has no {kind} `{call.target}`",
            f"The plan runs this {kind}, but it is not in {home}, and no step adds it.",
            f"Write `{near}`, if that is the {kind} meant." if near else f"Name a {kind} that exists, or add this one.",
            edit=replacement(call.document, call.line, f" {call.target}", f" {near}") if near else None,
            key=f"{call.runner} {call.target}",
        )

    def _chosen(self, call: Invocation, seen: CodeSeen) -> list[str]:
        """The build files of the folder or workspace that the command names."""
        if not call.place:
            return []
        paths = self._build_files[call.runner]
        found = [path for path in paths if f"/{dirname(path)}".endswith(f"/{call.place}")]
        if call.runner == "package":
            return found + [p for p in paths if any(json_object(t).get("name") == call.place for t in seen.versions(p))]
        includes = any(re.search(r"(?m)^-?(?:include|import)\b", t) for path in found for t in seen.versions(path))
        return paths if includes else found

    def _is_doubtful(self, call: Invocation, known: set[str], chosen: list[str], seen: CodeSeen) -> bool:
        if (
            call.is_hedged
            or self._is_in_a_new_folder(call)
            or (call.place not in ("", ".") and not chosen)
            or self._may_add_some
            or self.plan.reaches_unseen_code
            or self._is_listed_before(call)
        ):
            return True
        if any(_BUILD_FILES[call.runner].fullmatch(basename(path)) for path in self._new_files):
            return True
        if call.runner != "make":
            # Yarn runs a script with a colon in its name from any workspace.
            return call.program == "yarn" and bool(chosen) and ":" in call.target
        files, texts = self.plan.files, (t for path in self._build_files["make"] for t in seen.versions(path))
        included = (name for text in texts for name in re.findall(r"(?m)^include +(\S+)", text))
        return (
            any(fnmatchcase(call.target, re.sub(r"%|\$[({].*[)}]", "*", t)) for t in known if "%" in t or "-$" in t)
            or any(
                not _BUILD_FILES["make"].fullmatch(n := basename(name)) or not files.files.ending_in(n)
                for name in included
                if ".env" not in name
            )
            or "." in call.target
            or "/" in call.target
            or bool(files_called(files, _WRITES_MAKEFILES))
        )

    def _is_in_a_new_folder(self, call: Invocation) -> bool:
        """Whether its sentence names a folder that the repository lacks, as in "in `apps/new`, run…"."""
        named = (m.text for m in self.plan.mentions if m.line == call.line and m.before.endswith(" in "))
        folders = (text.rstrip("/") for text in named if re.fullmatch(r"[\w-]+/[\w/-]*", text))
        return not all(map(self.plan.files.has_folder, folders))

    def _is_listed_before(self, call: Invocation) -> bool:
        """A target that the plan names by itself before it runs it may be one of its deliverables."""
        return any(m.text == call.target and m.line < call.line for m in self.plan.mentions)

    @cached_property
    def _new_files(self) -> list[str]:
        documents = (document for plan in self.plan.series for document in plan.subject.documents)
        return [file.path for document in documents for file in document.plan.files if file.action == "create"]

    @cached_property
    def _may_add_some(self) -> bool:
        """Whether a step adds scripts or targets without naming them, or has a tool start a project."""
        text = "\n".join(plan.text for plan in self.plan.series)
        lines = (line for line in text.split("\n") if re.search(r"package\.json|Makefile|ustfile|npm", line))
        return any(map(_ADDS_SOME.search, lines)) or bool(_STARTS_A_PROJECT.search(text))

    def _file(self, call: Invocation) -> ClaimResult | None:
        files, document, path = self.plan.files, call.document.path, bare_path(call.target)
        if files.candidates(call.target, document) or files.has_folder(path):
            return Upheld("command", path)
        if not may_be_in_git(call.target, document) or files.hides(join(call.place, call.target), document):
            return None
        if plan_adds(self.plan, "file", path) or any(path + "/" in new for new in self._new_files):
            return None
        top = path.partition("/")[0]
        if top in WORDS["commands"]["outputs"] and not files.has_folder(top):
            return None
        near = self._near.misspelt(path)
        is_script = top in ("scripts", "script") or (call.target.startswith("./") and path.endswith(".sh"))
        belongs = is_script or ("/" in path and files.has_folder(top))
        is_elsewhere = call.place not in ("", ".") and not files.has_folder(call.place)
        # A file that the plan lists before it runs it may be one of its deliverables.
        first = next((m for m in self.plan.mentions if basename(path) in m.text), None)
        is_listed = first is not None and first.line != call.line and first.mark == AS_FILE
        if call.is_hedged or is_elsewhere or is_listed or not (near or belongs):
            return Doubt(f"No path in the repository ends in `{path}`.")
        near = near or self._near.misplaced(path)
        return finding(
            _NAME,
            call.document,
            call.line,
            f"`{path}` is not in the repository",
            "The plan runs this file, but no path in the repository ends so, and no step creates it.",
            f"Write `{near}`, if that is the file meant."
            if near
            else "Correct the path, or add a step that writes it.",
            edit=replacement(call.document, call.line, path, near) if near else None,
            key=path,
        )


def _targets(runner: Runner, text: str) -> set[str]:
    if runner == "package":
        scripts = json_object(text).get("scripts")
        return set(scripts) if isinstance(scripts, dict) else set()
    if runner == "just":
        return {alias or recipe for alias, recipe in _RECIPE.findall(text)}
    rules = {target for rule in _MAKE_RULE.findall(text) for target in rule.split()}
    # A rule whose targets come from a variable is usually listed as phony, or its names stand in the variable.
    if any(target.startswith("$") for target in rules):
        rules |= {word for line in re.findall(r"(?m)^(?:\.PHONY:|\w+ ?[:+?]?=)(.*)", text) for word in line.split()}
    return rules | ({"%"} if ".DEFAULT" in rules or "$(eval" in text else set())


def _is_program(call: Invocation, manifests: list[str], seen: CodeSeen) -> bool:
    if not call.may_be_program or ":" in call.target:
        return False
    manifest_texts = (text for path in manifests for text in seen.versions(path))
    tables = (value for text in manifest_texts for key, value in json_object(text).items() if key != "scripts")
    in_scripts = re.compile(rf"(?:: \"|&& ){re.escape(call.target)}[ \"]")
    return (
        call.target in WORDS["commands"]["programs"]
        or any(isinstance(table, dict) and lists_package(" ".join(table), call.target) for table in tables)
        or any(in_scripts.search(text) for path in manifests for text in seen.versions(path))
    )
