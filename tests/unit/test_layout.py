import ast
from collections import Counter, defaultdict
from pathlib import Path

import planharden

SOURCE = [path for path in Path(planharden.__file__).parent.rglob("*.py") if "migrations" not in path.parts]
# Each of these means the same wherever it stands.
CONVENTIONS = {"log", "T", "CHECKS"}


def defined_in(path):
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        targets = getattr(node, "targets", [getattr(node, "target", node)])
        yield from filter(None, (getattr(each, "id", getattr(each, "name", "")) for each in targets))


def test_no_public_name_has_two_meanings():
    homes = defaultdict(list)
    for path in SOURCE:
        for name in set(defined_in(path)) - CONVENTIONS:
            homes[name].append(path.name)
    assert homes["Finding"] == ["finding.py"]
    assert {name: files for name, files in homes.items() if len(files) > 1 and name[0] != "_"} == {}


def test_no_folder_has_more_than_twenty_modules():
    [(folder, count)] = Counter(path.parent for path in SOURCE if path.name != "__init__.py").most_common(1)
    assert count <= 20, folder
