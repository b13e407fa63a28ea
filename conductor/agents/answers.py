"""What each helper role answers, and how that is found in what an agent said."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from conductor.agents.adapter import Reading

_OPENING = re.compile(r'\{\s*"')
# Each failed try may read to the end of the text, so their number has a bound.
_MOST_TRIES = 200


class WrongAnswer(ValueError):
    """Its message tells the agent what to mend."""


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        keys = {key: value for key, value in keys.items() if value is not None}
        if isinstance(keys.get("verdict"), str):
            keys["verdict"] = keys["verdict"].strip().lower()
        return keys


class Advice(Answer):
    verdict: Literal["fix", "escalate"]
    root_cause: str = ""
    fix: str = ""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.verdict == "fix" and not (self.fix + self.root_cause).strip():
            raise ValueError('the verdict "fix" needs a `fix` that says what to change')
        return self


class Review(Answer):
    verdict: Literal["approve", "reject"]
    feedback: str = ""
    followups: list[str] = []


class Replan(Answer):
    verdict: Literal["revise", "escalate"]
    summary: str = ""
    departs_from_goal: bool = False
    revise: list[dict[str, Any]] = []
    add: list[dict[str, Any]] = []
    remove: list[str] = []


class Copy(Answer):
    tasks: list[dict[str, Any]]
    for_a_person: list[str] = []


class PlannedCriterion(Answer):
    text: str
    check: list[str] | str = []


class OpenQuestion(Answer):
    question: str
    assumption: str = ""


class Planned(Copy):
    accept: list[str | PlannedCriterion] = []
    setup: list[str] | str = []
    check: list[str] | str = []
    expect_red: bool = False
    assumptions: list[str] = []
    questions: list[str | OpenQuestion] = []


class Opinion(Answer):
    number: int
    verdict: Literal["met", "unmet", "unknown"]
    evidence: str = ""


class Critique(Answer):
    criteria: list[Opinion]


A = TypeVar("A", bound=Answer)


def schema_of(model: type[Answer]) -> dict[str, Any]:
    return model.model_json_schema()


def parse_answer(model: type[A], reading: Reading) -> A:
    wanted = f"Answer with one JSON object that has the keys {', '.join(model.model_fields)}."
    found = reading.answer if reading.answer is not None else _answer_in(reading.words, model)
    if found is None:
        raise WrongAnswer(f"Your reply holds no valid JSON object. {wanted}")
    try:
        # By way of bytes, since JSON can spell half of a surrogate pair, which nothing downstream can store.
        return model.model_validate(json.loads(json.dumps(dict(found), ensure_ascii=False).encode(errors="replace")))
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc'])) or 'the object'}: {fault['msg']}" for fault in error.errors())
        raise WrongAnswer(f"Your answer is not valid ({'; '.join(islice(faults, 10))}). {wanted}") from None
    except RecursionError:
        raise WrongAnswer(f"Your answer is nested too deeply. {wanted}") from None


def _answer_in(words: str, model: type[Answer]) -> Mapping[str, Any] | None:
    """The last object with the answer's first key: an agent may quote others before and after it."""
    key = next(iter(model.model_fields))
    objects = list(_objects_in(words))
    candidates = [(found, end) for found, end in objects if key in found]
    if not candidates:
        return objects[-1][0] if objects else None
    last, end = candidates[-1]
    # With prose after it, the last one may be a quotation from the work under review.
    if words[end:].strip().strip("`") and any(found[key] != last[key] for found, _ in candidates):
        raise WrongAnswer(f"Your reply holds objects whose `{key}` differs. End it with the one that is your answer.")
    return last


def _objects_in(words: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Each with the position at which it ends."""
    decoder = json.JSONDecoder(strict=False)  # models put real line breaks in strings
    position = tries = 0
    while tries < _MOST_TRIES and (opening := _OPENING.search(words, position)):
        try:
            found, position = decoder.raw_decode(words, opening.start())
        except (ValueError, RecursionError):
            position, tries = opening.start() + 1, tries + 1
        else:
            yield found, position
