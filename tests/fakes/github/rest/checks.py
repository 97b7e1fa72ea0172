"""Check runs and commit statuses."""

from functools import partial

from .. import shapes
from ..records import CheckRun, timestamp
from ..wire import ApiError, invalid, json_response
from .routing import REPO, field, first, route

RUN = REPO + r"/check-runs/(?P<run_id>\d+)"
STATUSES = ("queued", "in_progress", "completed")
CONCLUSIONS = ("action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out")
OUTPUT_BYTES = 65_535
ANNOTATIONS, ACTIONS = 50, 3
ACTION_CHARACTERS = {"label": 20, "description": 40, "identifier": 20}
ANNOTATION_FIELDS = {"path": str, "start_line": int, "end_line": int, "message": str}


def _run(call, run_id):
    return first(run for run in call.repo.check_runs if run.id == int(run_id))


def _require_app(call):
    if call.caller.kind != "installation":
        raise ApiError(403, "You must authenticate via a GitHub App.")


def _output(output):
    values = {name: field(output, name, str, required=name != "text") for name in ("title", "summary", "text")}
    for name in ("summary", "text"):
        if (size := len((values[name] or "").encode(errors="replace"))) > OUTPUT_BYTES:
            raise invalid(f"Only {OUTPUT_BYTES} characters are allowed; {size} were supplied.")
    values["annotations"] = field(output, "annotations", list) or []
    if len(values["annotations"]) > ANNOTATIONS:
        raise invalid(f"No more than {ANNOTATIONS} annotations are allowed.")
    for annotation in values["annotations"]:
        field(annotation, "annotation_level", str, required=True, choices=("notice", "warning", "failure"))
        for name, kind in ANNOTATION_FIELDS.items():
            field(annotation, name, kind, required=True)
    return values


def _actions(actions):
    if len(actions) > ACTIONS:
        raise invalid(f"No more than {ACTIONS} actions are allowed.")
    for action in actions:
        for name, limit in ACTION_CHARACTERS.items():
            if len(field(action, name, str, required=True)) > limit:
                raise invalid(f"Only {limit} characters are allowed in an action's {name}.")
    return actions


def _validated(data):
    """The fields that a request sets. All are checked before any is stored."""
    names = ("name", "external_id", "details_url", "started_at", "completed_at")
    values = {name: field(data, name, str) for name in names}
    values["status"] = field(data, "status", str, choices=STATUSES)
    values["conclusion"] = field(data, "conclusion", str, choices=CONCLUSIONS)
    if values["conclusion"]:
        values |= {"status": "completed", "completed_at": values["completed_at"] or timestamp()}
    elif values["status"] == "completed" or values["completed_at"]:
        raise invalid('"conclusion" wasn\'t supplied.')
    if "output" in data:
        values |= _output(field(data, "output", dict))
    if "actions" in data:
        values["actions"] = _actions(field(data, "actions", list))
    return {name: value for name, value in values.items() if value is not None}


def _announce_completion(call, run):
    call.repo.announce_check("check_run", run, "completed", call.caller.login)
    if all(other.status == "completed" for other in call.repo.check_runs if other.head_sha == run.head_sha):
        call.repo.announce_check("check_suite", run, "completed", call.caller.login)


@route("POST", REPO + "/check-runs", needs="checks")
def create_run(call):
    _require_app(call)
    field(call.json, "name", str, required=True)
    if (sha := field(call.json, "head_sha", str, required=True)) not in call.repo.store.commits:
        raise ApiError(422, f"No commit found for SHA: {sha}")
    run = CheckRun(call.github.next_id(), head_sha=sha, **_validated(call.json))
    call.repo.check_runs.append(run)
    call.repo.announce_check("check_run", run, "created", call.caller.login)
    if run.conclusion:
        _announce_completion(call, run)
    return json_response(shapes.check_run(call.repo, run), 201)


@route("PATCH", RUN, needs="checks")
def update_run(call, run_id):
    """Fields left out keep their values. A completed run stays completed, though the request succeeds."""
    _require_app(call)
    run, values = _run(call, run_id), _validated(call.json)
    values["annotations"] = run.annotations + values.get("annotations", [])
    if run.status == "completed":
        values["status"] = "completed"
    # One update, so that a test that polls never sees half of it.
    vars(run).update(values)
    if values.get("conclusion"):
        _announce_completion(call, run)
    return json_response(shapes.check_run(call.repo, run))


@route("GET", RUN, needs="checks")
def get_run(call, run_id):
    return json_response(shapes.check_run(call.repo, _run(call, run_id)))


@route("GET", REPO + "/commits/(?P<ref>.+)/check-runs", needs="checks")
def list_runs(call, ref):
    query = call.request.query
    if not (sha := call.repo.store.resolve(ref)):
        raise ApiError(422, f"No commit found for SHA: {ref}")
    runs = [run for run in call.repo.check_runs if run.head_sha == sha]
    if query.get("filter") != "all":
        runs = list({run.name: run for run in runs}.values())
    runs = [
        run
        for run in reversed(runs)
        if query.get("check_name", run.name) == run.name
        and query.get("status", run.status) == run.status
        and query.get("app_id") in (None, str(call.github.app_id))
    ]
    return call.page(runs, partial(shapes.check_run, call.repo), key="check_runs")


@route("POST", REPO + "/statuses/(?P<sha>[0-9a-f]{40})", needs="statuses")
def create_status(call, sha):
    if sha not in call.repo.store.commits:
        raise ApiError(422, f"No commit found for SHA: {sha}")
    field(call.json, "state", str, required=True, choices=("error", "failure", "pending", "success"))
    if len(field(call.json, "description", str) or "") > 140:
        raise invalid("description is too long (maximum is 140 characters)")
    call.repo.statuses.append({"context": "default", **call.json, "sha": sha})
    return json_response(call.repo.statuses[-1], 201)
