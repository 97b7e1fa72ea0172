"""CPU time and memory of each refusal, and of input made to be slow: python -m tests.benchmarks.refusals"""

import asyncio
import contextlib
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

import httpx
from starlette.applications import Starlette
from starlette.routing import Route

from planharden import limits
from planharden.checks.paths.files import RepoFiles
from planharden.errors import InputError
from planharden.git.worktree import WorkingTree
from planharden.review.tools.use import use_tool
from planharden.server.webhook import Webhook
from tests.harness.plans import PLAN
from tests.promises.oversized import ANSWERED, REFUSED, plan

RUNS = 3


def measured(attempt):
    """Tracing slows the code, so memory has a run of its own."""

    def run():
        started = time.process_time()
        with contextlib.suppress(InputError):
            attempt()
        return time.process_time() - started

    seconds = statistics.median(run() for _ in range(RUNS))
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds * 1000:,.0f} | {peak / limits.MIB:.1f}"


async def endless_webhook():
    async def chunks():
        while True:
            yield b" " * limits.MIB

    routes = [Route("/webhook", Webhook("secret", None).receive, methods=["POST"])]
    transport = httpx.ASGITransport(Starlette(routes=routes, max_body_size=limits.WEBHOOK_BYTES))
    async with httpx.AsyncClient(transport=transport, base_url="http://app") as client:
        assert (await client.post("/webhook", content=chunks())).status_code == 413


async def searched(folder, arguments):
    repository = WorkingTree(folder, None)
    return await use_tool(repository, RepoFiles(await repository.tree()), "search", arguments, 16_000)


def main():
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "a.txt").write_text("a" * limits.MIB)
        search = {"text": "(a+)+$" * 100, "folder": ""}
        cases = {name: attempt for name, (attempt, _) in REFUSED.items()} | {
            "Nesting too deep at the end of a 235 KB plan": lambda: plan(PLAN * (235_000 // len(PLAN)) + ">" * 100),
            "A webhook body that never ends": lambda: asyncio.run(endless_webhook()),
            **ANSWERED,
            "A search for `(a+)+$` in 1 MiB of `a`": lambda: asyncio.run(searched(Path(folder), search)),
        }
        print("| Input | CPU, ms | Peak, MiB |\n|---|---|---|")
        for name, attempt in cases.items():
            print(f"| {name} | {measured(attempt)} |", flush=True)


if __name__ == "__main__":
    main()
