"""The SDK's client for each place that serves the model."""

from dataclasses import dataclass
from typing import Any

import anthropic

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex


@dataclass(frozen=True, repr=False)
class Bedrock:
    """With neither a token nor keys, the SDK asks AWS's default credential chain."""

    region: str
    base_url: str = ""
    bearer_token: str = ""
    access_key: str = ""
    secret_key: str = ""
    session_token: str = ""

    def client(self, **options: Any) -> Client:
        # The SDK refuses to be given both kinds.
        keys = ("", "", "") if self.bearer_token else (self.access_key, self.secret_key, self.session_token)
        return anthropic.AsyncAnthropicBedrock(
            aws_region=self.region,
            base_url=self.base_url or None,
            api_key=self.bearer_token or None,
            aws_access_key=keys[0] or None,
            aws_secret_key=keys[1] or None,
            aws_session_token=keys[2] or None,
            **options,
        )


@dataclass(frozen=True, repr=False)
class Vertex:
    """With no token, the SDK asks for Google's application default credentials."""

    region: str
    project: str
    base_url: str = ""
    access_token: str = ""

    def client(self, **options: Any) -> Client:
        return anthropic.AsyncAnthropicVertex(
            region=self.region,
            project_id=self.project,
            base_url=self.base_url or None,
            access_token=self.access_token or None,
            **options,
        )


Cloud = Bedrock | Vertex


def lacks_credentials(error: Exception) -> bool:
    """Told by the module's name, since neither cloud's library need be installed."""
    by_library = type(error).__module__.startswith(("botocore.exceptions", "google.auth.exceptions"))
    return by_library or (isinstance(error, RuntimeError) and str(error).startswith("Could not resolve"))
