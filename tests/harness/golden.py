"""Compares text with a file in tests/golden/. To accept a change, delete the file and run the test again."""

import re
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "golden"
_VARYING = {
    r"http://127\.0\.0\.1:\d+": "https://github.example",
    r"\b[0-9a-f]{40}\b": "HEAD",
    r"`[0-9a-f]{7}`": "`1234abc`",
    r"(issuecomment-|discussion_r)\d+": r"\g<1>1",
    r"[\d,]+ tokens in \([\d,]+ cached\), [\d,]+ out, (under )?\$[\d.]+\d": "N tokens in (N cached), N out, $N",
}


def assert_golden(name, text):
    for pattern, stable in _VARYING.items():
        text = re.sub(pattern, stable, text)
    path, text = FOLDER / name, text.rstrip("\n") + "\n"
    if not path.exists():
        path.write_text(text)
        raise AssertionError(f"{path.name} was missing and has been written: read it, then run again")
    assert text == path.read_text()
