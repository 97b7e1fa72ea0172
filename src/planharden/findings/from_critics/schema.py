"""What a critic call answers. The schema asks for every field; the reader salvages what it can."""

import json
import re
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from planharden.findings.finding import CATEGORIES, SEVERITIES, Category, Severity
from planharden.text.masking import masked, masked_json

_FENCE_OPENS = re.compile(r"```[a-zA-Z]*\s*(?=\{)")
_FENCE_CLOSES = re.compile(r"(.*\})\s*```", re.DOTALL)
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


class MalformedError(Exception):
    """A reply that is not the answer asked for."""


def _require_everything(schema: dict[str, Any]) -> None:
    # The API allows few optional properties, and may skip one that comes before a required one.
    schema["required"] = list(schema["properties"])
    schema["additionalProperties"] = False
    for field in (schema, *schema["properties"].values()):
        field.pop("default", None)
        field.pop("description", None)


class ModelAnswer(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_extra=_require_everything)


def one_of(choices: tuple[str, ...], otherwise: str) -> BeforeValidator:
    def choose(value: object) -> str:
        word = str(value).strip().lower().replace("_", "-")
        return word if word in choices else otherwise

    return BeforeValidator(choose)


def _text(value: object) -> str:
    return masked(_UNSTORABLE.sub("", str(value))) if isinstance(value, str | int | float) else ""


def _confidence(value: object) -> int | None:
    try:
        return min(100, max(0, int((float(str(value).rstrip("%")) + 12.5) // 25) * 25))
    except (ValueError, OverflowError):
        return None


Flag = Annotated[bool, BeforeValidator(lambda value: value is True)]
Text = Annotated[str, BeforeValidator(_text)]
Id = Annotated[str, BeforeValidator(lambda value: str(value).strip().upper())]
Objects = BeforeValidator(lambda value: [v for v in value if isinstance(v, dict)] if isinstance(value, list) else [])
Object = BeforeValidator(lambda value: value if isinstance(value, dict) else {})
Confidence = Annotated[
    int | None,
    BeforeValidator(_confidence),
    WithJsonSchema({"type": "integer", "enum": [0, 25, 50, 75, 100]}),
]


class CitedFile(ModelAnswer):
    path: Text = ""
    quote: Text = ""


class Replacement(ModelAnswer):
    old: Text = ""
    new: Text = ""


class Claim(ModelAnswer):
    critic: Text = ""
    anchor: Text = ""
    quote: Text = ""
    severity: Annotated[Severity, one_of(SEVERITIES, "medium")] = "medium"
    confidence: Confidence = None
    category: Annotated[Category, one_of(CATEGORIES, "other")] = "other"
    title: Text = ""
    explanation: Text = ""
    suggestion: Text = ""
    evidence: Annotated[list[CitedFile], Objects] = []
    edit: Annotated[Replacement, Object] = Replacement()
    exists_already: Flag = False
    objects_to_approach: Flag = False
    conflicts_with: Text = ""
    follows_from: Text = ""
    _rerated: bool = False

    @property
    def rerated(self) -> bool:
        """Whether its severity or confidence had to be salvaged."""
        return self._rerated

    @model_validator(mode="wrap")
    @classmethod
    def _note_rating(cls, given: Any, read: ModelWrapValidatorHandler[Self]) -> Self:
        claim = read(given)
        if isinstance(given, dict):
            claim._rerated = (given.get("severity"), given.get("confidence")) != (claim.severity, claim.confidence)
        return claim

    @property
    def has_words(self) -> bool:
        return bool((self.title + self.explanation + self.suggestion).strip())


class Remark(ModelAnswer):
    critic: Text = ""
    anchor: Text = ""
    text: Text = ""


class BrokenPremise(ModelAnswer):
    ticket: Text = ""
    premise: Text = ""
    resolution: Text = ""


class Stance(ModelAnswer):
    """What a critic makes of one of the lead's findings."""

    critic: Text = ""
    id: Id = ""
    stance: Annotated[Literal["second", "dispute", "neither"], one_of(("second", "dispute"), "neither")] = "neither"
    reason: Text = ""


class CriticAnswer(ModelAnswer):
    findings: list[Claim]
    on_lead: Annotated[list[Stance], Objects] = []
    sound: Annotated[list[Remark], Objects] = []
    clean: Annotated[list[Remark], Objects] = []
    broken_premises: Annotated[list[BrokenPremise], Objects] = []

    @property
    def seconded(self) -> list[Stance]:
        return [stance for stance in self.on_lead if stance.stance == "second"]

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        # Dropping every entry would let a broken answer pass for a clean one.
        if self.findings and not any(claim.has_words for claim in self.findings):
            raise ValueError("findings with no words")
        return self


AnswerT = TypeVar("AnswerT", bound=ModelAnswer)


def read_answer(shape: type[AnswerT], reply: str) -> AnswerT:
    try:
        return shape.model_validate(json_in(reply))
    except (ValidationError, RecursionError):
        raise MalformedError from None


def json_in(reply: str) -> Any:
    """The JSON that a reply is, or holds in a fence, with its secrets masked."""
    opening = None if reply.lstrip().startswith("{") else _FENCE_OPENS.search(reply)
    fenced = _FENCE_CLOSES.match(reply, opening.end()) if opening else None
    try:
        return masked_json(json.loads(fenced[1] if fenced else reply))
    except (ValueError, RecursionError):
        raise MalformedError from None
