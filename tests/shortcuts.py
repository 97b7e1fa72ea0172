"""A pytest plugin that spares this process the slow work that is the same in every test.

It is loaded before planharden, which therefore imports the remembering functions. Subprocesses take no shortcut.
"""

import functools
import gc
import sqlite3
import ssl

from cryptography.hazmat.primitives import serialization
from sqlalchemy import Engine, event

# Every new HTTP client would load the machine's certificates, and every new App would check its key's primes.
ssl.create_default_context = functools.cache(ssl.create_default_context)
serialization.load_pem_private_key = functools.cache(serialization.load_pem_private_key)

# The SDKs' classes are many and live for good, so searching them for garbage finds none.
gc.set_threshold(20_000)


def pytest_collection_finish():
    gc.freeze()


@event.listens_for(Engine, "connect")
def _never_wait_for_the_disk(connection, _):
    """What SQLite commits this way is lost only if the whole machine stops."""
    if isinstance(connection, sqlite3.Connection):
        connection.execute("PRAGMA synchronous=OFF")
