"""An installed planharden carries its critics, templates and migrations with it."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.harness.plans import OWNERSHIP, PLAN
from tests.isolation import child_environment

CHECKOUT = Path(__file__).parents[2]


def test_a_wheel_reviews_a_plan_outside_the_checkout(model, script, tmp_path):
    environment = child_environment(tmp_path, ANTHROPIC_API_KEY=model.api_key, ANTHROPIC_BASE_URL=model.url)

    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    # Building through the source distribution shows that nothing the wheel needs is left out of it.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", str(CHECKOUT))
    venv.create(tmp_path / "env")
    python = str(tmp_path / "env" / "bin" / "python")
    [wheel] = (tmp_path / "dist").glob("*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", str(wheel))
    # Dependencies are borrowed, to stay off the network. A path file's own path files are not read,
    # so the editable checkout stays out of sight.
    [packages] = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert run(python, "-c", "import planharden.resources as r; print(r.MANIFEST)").startswith(str(packages))

    script.finds("security", OWNERSHIP)
    (tmp_path / "plan.md").write_text(PLAN)
    command = shutil.which("planharden", path=tmp_path / "env" / "bin")
    assert OWNERSHIP["title"] in run(command, "review", "plan.md", "--format", "markdown")
    assert json.loads(run(command, "review", "plan.md", "--format", "json"))["reports"][0]["verdict"] == "needs-work"
