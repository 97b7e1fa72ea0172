"""Finds credentials within one line, such as a command or a setting. masking.py does whole texts."""

import re

MASK = "[masked secret]"

# Each pattern opens with a literal or a word boundary and has bounded repeats, so a scan is linear.
_TOKENS = {
    "an Anthropic API key": r"sk-ant-[\w-]{20,300}",
    "an OpenAI API key": r"sk-(?:proj-|svcacct-)[\w-]{32,300}|sk-[A-Za-z0-9]{32,200}",
    "a GitHub token": r"ghs_\d+_[\w.-]{20,2000}|gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}",
    "a GitLab token": r"glpat-[\w-]{20,100}",
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a Google API key": r"AIza[\w-]{35}",
    "a Slack token": r"xox[abeprs]-\d[\w-]{20,200}",
    "a Slack webhook address": r"hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/\w{20,40}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{20,200}|whsec_[A-Za-z0-9]{24,100}",
    "a SendGrid key": r"SG\.[\w-]{20,30}\.[\w-]{40,50}",
    "a package registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{50,500}|hf_[A-Za-z0-9]{34}",
    "a signed web token": r"eyJ[\w-]{10,1000}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}",
}
_TOKEN = re.compile(r"(?<![A-Za-z0-9])(?:" + "|".join(f"({pattern})" for pattern in _TOKENS.values()) + ")", re.ASCII)
_TOKEN_KINDS = list(_TOKENS)
_IN_URL = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/]{3,200})@(?P<host>[\w.-]{1,200})")
_ASSIGNED = re.compile(
    r"(?:(?:passw(?:or)?d|_pass|pwd|secret|token|(?:api|access|private|secret|signing)[_ -]?key)"
    r"""[*`"']{0,3} {0,40}(?:[:=|]|is)[* ]{0,40}|--(?:password|token|secret|api-key) |bearer |basic )[`"']?"""
    r"""(?P<value>[^\s`"',;()<>\[\]{}]{10,300})(?![^\s`"',;)])""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"example|your|xxxx|\*\*\*|\.\.\.|…|change.?(me|this)|placeholder|redacted|dummy|replace|[<{]|^[$%\[]",
    re.IGNORECASE,
)
_STAND_IN = re.compile(r"test|fake|mock|sample|secret|passw|token|abcdef|123456|^[a-z]+://", re.IGNORECASE)
_STOCK_PASSWORDS = re.compile(
    r"(my|db|the)?[_-]?(pass(word|wd)?|pwd?|secret|token|key|postgres|root|admin|test|dev|guest|user)\d{0,4}",
    re.IGNORECASE,
)


def masked_line(line: str) -> str:
    return mask_line(line, {})[0]


def mask_line(line: str, values: dict[str, None]) -> tuple[str, list[str]]:
    """The masked line, and the kinds of secret in it. Their values are added to `values`."""
    kinds: list[str] = []

    def blank(match: re.Match[str], group: int | str, kind: str, real: bool) -> str:
        if not real or _PLACEHOLDER.search(match[group]):
            return match[0]
        kinds.append(kind)
        values[match[group]] = None
        start, end = match.start(group) - match.start(), match.end(group) - match.start()
        return match[0][:start] + MASK + match[0][end:]

    line = _TOKEN.sub(lambda m: blank(m, 0, _TOKEN_KINDS[(m.lastindex or 1) - 1], len(set(m[0])) > 8), line)
    line = _IN_URL.sub(lambda m: blank(m, "value", "a password in an address", _is_real_password(m)), line)
    line = _ASSIGNED.sub(lambda m: blank(m, "value", "a password or key", _looks_random(m["value"])), line)
    return line, kinds


def _is_real_password(match: re.Match[str]) -> bool:
    value, host = match["value"], match["host"]
    if _STOCK_PASSWORDS.fullmatch(value) or re.fullmatch(r"[A-Z_]+|[a-z]+[_-]pass(?:word)?", value):
        return False
    local = "." not in host or host == "127.0.0.1"
    return _looks_random(value) or not local


def _looks_random(value: str) -> bool:
    """Names in code and paths also follow `token =`; a credential mixes letters and digits throughout."""
    if _STAND_IN.search(value) or re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)+\.?|[~.]?/.*|[\d.:TZ+-]+", value):
        return False
    runs = len(re.findall(r"\d+", value))
    mixed = value.lower() != value != value.upper() and bool(re.search(r"[!@#$%^&*+]", value))
    return bool(re.search(r"[A-Za-z]", value)) and (runs >= 3 or (runs >= 1 and mixed))
