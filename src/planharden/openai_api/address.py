"""What an address says of who serves it. This module loads no SDK."""

import re

OPENAI_URL = "https://api.openai.com/v1"
_OPENAI = re.compile(r"https://([a-z]+\.)?api\.openai\.com(/.*)?", re.IGNORECASE)
_AZURE = re.compile(r"https://[a-z0-9.-]+\.azure\.(com|us|cn)(/.*)?", re.IGNORECASE)


def is_openai(url: str) -> bool:
    return bool(_OPENAI.fullmatch(url))


def is_hosted(url: str) -> bool:
    """OpenAI and Azure, which need a key and have the whole Responses API."""
    return is_openai(url) or bool(_AZURE.fullmatch(url))
