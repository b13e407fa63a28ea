"""A JSON Schema for plan files as people type them, for editors. The model takes more forms than its own types show."""

from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from conductor.plan.keys import typed_keys
from conductor.plan.model import Criterion, Keys, Settings, Task, TypedCriterion
from conductor.plan.syntax import MAX_TASKS
from conductor.plan.values import Duration, PositiveDuration, Share

Schema = dict[str, Any]

_DURATION: Schema = {"type": ["number", "string"], "minimum": 0, "pattern": r"^(never|(\d+\.?\d*|\.\d+) ?(ms|s|m|h)?)$"}
_SHARE: Schema = {"type": ["number", "string"], "minimum": 0, "maximum": 1, "pattern": r"^(\d+\.?\d*|\.\d+) ?%?$"}
_PLAIN: dict[type, Schema] = {
    str: {"type": ["string", "number", "boolean"]},  # `id: 1` and `run: true` are text as typed
    bool: {"type": "boolean"},
    int: {"type": "integer", "minimum": 0},
    float: {"type": "number"},
}


def json_schema() -> Schema:
    plan = _mapping(Settings)
    tasks = {"description": "The work.", **_one_or_more(_mapping(Task)), "maxItems": MAX_TASKS}
    plan["properties"] |= {"tasks": tasks, "$schema": {"type": "string"}}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Conductor plan", **plan}


def _mapping(model: type[Keys]) -> Schema:
    hints = get_type_hints(model, include_extras=True)
    properties = {}
    for key, (name, field) in zip(typed_keys(model), model.model_fields.items(), strict=True):
        properties[key] = {"description": field.description, **_value(hints[name])}
        if not field.is_required() and field.default not in (None, "", (), {}):
            properties[key]["default"] = field.default
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _one_or_more(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _value(hint: Any) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in (Duration, PositiveDuration):
        return _DURATION
    if hint == TypedCriterion:
        return {"anyOf": [_PLAIN[str], _mapping(Criterion)]}
    if hint == Share:
        return _SHARE
    if origin in (Annotated, Union, UnionType):
        return _value(next(argument for argument in arguments if argument is not NoneType))
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is tuple:
        return _one_or_more(_value(arguments[0]))
    if origin is dict:
        return {"type": "object", "additionalProperties": _value(arguments[1])}
    return _PLAIN.get(hint) or _mapping(hint)
