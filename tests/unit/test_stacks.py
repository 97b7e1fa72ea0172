import json

import pytest

from planharden.panel.stacks import MOST_MARKERS, detect_stacks, marker_files, technologies
from planharden.ports.repository import Tree


def repository(files):
    tree = Tree(frozenset(files))
    return tree, {path: files[path].encode() for path in marker_files(tree)}


def found(files):
    return [(s.name, s.folder, s.test, s.build, s.typecheck) for s in detect_stacks(*repository(files))]


def package(*scripts, **fields):
    return json.dumps({"scripts": dict.fromkeys(scripts, "run it"), **fields})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pom.xml": ""}, ("maven", "", "mvn test", "mvn package", "mvn compile")),
        (
            {"pom.xml": "<modules>", "core/pom.xml": "", "mvnw": ""},
            ("maven", "", "./mvnw test", "./mvnw package", "./mvnw compile"),
        ),
        (
            {"settings.gradle.kts": 'include("app")', "app/build.gradle.kts": "", "gradlew": ""},
            ("gradle", "", "./gradlew test", "./gradlew build", "./gradlew classes"),
        ),
        ({"go.mod": ""}, ("go", "", "go test ./...", "go build ./...", "go vet ./...")),
        ({"cli/Cargo.toml": ""}, ("rust", "cli", "cargo test", "cargo build", "cargo check")),
        (
            {"pyproject.toml": "[build-system]\n[tool.mypy]", "uv.lock": ""},
            ("python", "", "uv run pytest", "uv build", "uv run mypy ."),
        ),
        ({"requirements.txt": "", "manage.py": ""}, ("python", "", "python manage.py test", None, None)),
        (
            {"package.json": package("test", "build", "type-check"), "yarn.lock": ""},
            ("node", "", "yarn test", "yarn run build", "yarn run type-check"),
        ),
        (
            {"package.json": package("test"), "bun.lock": "", "tsconfig.json": ""},
            ("node", "", "bun run test", None, "bunx tsc --noEmit"),
        ),
        ({"package.json": package("test", packageManager="pnpm@9")}, ("node", "", "pnpm test", None, None)),
    ],
)
def test_commands(files, expected):
    assert found(files) == [expected]


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"scripts": 3}', "\0", "[" * 100_000, '{"scripts": {"test": "echo no test specified"}}']
)
def test_a_package_without_usable_scripts_has_no_commands(text):
    assert found({"package.json": text}) == [("node", "", None, None, None)]


def test_a_monorepo_shares_its_lock_file_and_has_its_primary_stack_first():
    files = {"pnpm-lock.yaml": "", "apps/web/package.json": package("test"), "apps/web/a.ts": ""}
    stacks = found(files | {"server/go.mod": "", "server/main.go": ""})
    assert [stack[:3] for stack in stacks] == [("go", "server", "go test ./..."), ("node", "apps/web", "pnpm test")]


def test_a_module_named_setup_is_no_project():
    files = ["setup.py", "__init__.py", "shop/setup.py", "shop/__init__.py", "plugin/setup.py"]
    assert [stack[1] for stack in found(dict.fromkeys(files, ""))] == ["", "plugin"]


def test_a_package_of_tools_is_not_the_primary_stack():
    assert found({"package.json": "{}", "api/pyproject.toml": "", "api/app.py": ""})[0][0] == "python"


@pytest.mark.parametrize("folder", ["node_modules/x", "vendor/x", "tests/fixtures/x", "Examples/x", ".venv/x"])
def test_what_is_not_the_repositorys_own_is_ignored(folder):
    files = {f"{folder}/package.json": package(dependencies={"react": "1"}), f"{folder}/Dockerfile": ""}
    assert not found(files)
    assert not technologies(*repository(files))


def test_marker_files_are_bounded_and_keep_the_top():
    markers = marker_files(Tree(frozenset({"pom.xml", *(f"p{n}/package.json" for n in range(999))})))
    assert (len(markers), markers[0]) == (MOST_MARKERS, "pom.xml")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"package.json": package(dependencies={"next": "1", "@neondatabase/serverless": "1"}), "vercel.json": ""},
            "node nextjs react neon postgres vercel",
        ),
        ({"package.json": package("next", description="react")}, "node"),
        ({"pyproject.toml": '[project]\nkeywords = ["flask"]\ndependencies = ["Django>=5"]'}, "python django"),
        ({"pyproject.toml": '[tool.poetry.dependencies]\nfastapi = "1"'}, "python fastapi"),
        ({"pyproject.toml": "[broken"}, "python"),
        ({"requirements.txt": "# flask\npsycopg[binary]==3"}, "python postgres"),
        ({"go.mod": "require (\n\tgithub.com/lib/pq v1.0.0\n\tk8s.io/api v1.0.0 // indirect\n)"}, "go postgres"),
        ({"pom.xml": "<groupId>org.springframework.boot</groupId>"}, "maven jvm spring"),
        ({"Dockerfile": "", "infra/main.tf": "", "chart/Chart.yaml": ""}, "docker terraform kubernetes"),
    ],
)
def test_technologies(files, expected):
    assert technologies(*repository(files)) == set(expected.split())
