"""Sends deliveries as fast as they are answered, each on a connection of its own, as GitHub does."""

import asyncio
import itertools
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor


def flood(port, deliveries, seconds=10, senders=8):
    """Gives the seconds taken, and each delivery's status and seconds. From another process than the fakes'."""
    requests = [_request(delivery) for delivery in deliveries]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_flood, port, requests, seconds, senders).result()


def _request(delivery):
    headers = delivery.headers | {"Host": "localhost", "Connection": "close", "Content-Length": len(delivery.body)}
    lines = ["POST /webhook HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode() + delivery.body


def _flood(port, requests, seconds, senders):
    end, results = time.monotonic() + seconds, []
    due = itertools.takewhile(lambda _: time.monotonic() < end, itertools.cycle(requests))

    async def sender():
        for request in due:
            start = time.perf_counter()
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(request)
            results.append((int((await reader.read()).split()[1]), time.perf_counter() - start))
            writer.close()

    async def everyone():
        start = time.perf_counter()
        await asyncio.gather(*(sender() for _ in range(senders)))
        return time.perf_counter() - start

    return asyncio.run(everyone()), results
