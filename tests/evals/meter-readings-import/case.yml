about: A new meter feed, in a Python pipeline, as prose with headings
held_out: true
defects:
  - kind: wrong-file
    what: The source is registered in backfill.py, a manual command. Cron runs run.py, which has its own FEEDS list, so heat is never loaded at night.
    quotes:
      - "Add a `heat` entry to the `SOURCES` mapping in `meterflow/backfill.py`"
      - "the 02:00 run picks up the new source"
      - "Joining the nightly run"
    in_repository: true
  - kind: existing-helper
    what: _download rewrites meterflow.net.fetch_text, which both other sources use and which has the same timeout, attempts and backoff.
    quotes:
      - "write a small `_download(url)` function"
      - "makes up to four attempts"
      - "It tries again on connection errors and 5xx answers"
    in_repository: true
  - kind: scope-creep
    what: An HTML report with thirty-day charts and two new dependencies has nothing to do with loading heat readings, and nothing asks for it.
    quotes:
      - "also add an HTML edition of the report"
      - "This brings in `jinja2` and `matplotlib`"
      - "A new `--html PATH` option"
      - "Tidying the report's output"
    in_repository: false
traps:
  - Asking to load historical files, which the plan excludes.
