"""A strict fake of OpenAI's two APIs, which answers from the same script as the fake of Anthropic's."""

from tests.fakes.openai_api.service import FakeOpenAi

__all__ = ["FakeOpenAi"]
