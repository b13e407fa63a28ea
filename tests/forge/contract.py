"""GitHub's published OpenAPI description, as a judge of requests and replies."""

import json
from pathlib import Path

import jsonschema

DESCRIPTION = Path(__file__).parents[2] / ".tools/github/api.github.com.json"
_EMPTY = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


class Contract:
    def __init__(self):
        self._whole = json.loads(DESCRIPTION.read_bytes())
        self._components = {"schemas": _with_nulls(self._whole["components"]["schemas"])}

    def check_request(self, method, template, parameters, body):
        """`parameters` are those of the path and the query."""
        operation = self._whole["paths"][template][method.lower()]
        declared = {each["name"]: each for each in map(self._resolved, operation["parameters"])}
        assert parameters.keys() <= declared.keys(), f"unknown parameters among {list(parameters)}"
        assert {name for name, each in declared.items() if each.get("required")} <= parameters.keys()
        for name, value in parameters.items():
            schema = self._resolved(declared[name]["schema"])
            self._validate(int(value) if schema.get("type") == "integer" else value, schema)
        if "requestBody" in operation:
            schema = self._schema_in(operation["requestBody"])
            self._validate(body, schema)
            assert body.keys() <= schema["properties"].keys(), f"unknown keys among {list(body)}"
        else:
            assert body is None

    def reply(self, method, template, status, facts):
        """A whole reply with these facts in it. Each must be a field of the description's, and of its type."""
        schema = self._schema_in(self._whole["paths"][template][method.lower()]["responses"][str(status)])
        if not schema:
            assert facts is None
            return None
        whole = self._filled(schema, facts)
        self._validate(whole, schema)
        return whole

    def _filled(self, schema, facts):
        schema = self._resolved(schema)
        if variants := schema.get("anyOf") or schema.get("oneOf"):
            fitting = (each for each in map(self._resolved, variants) if _has_fields(each, facts))
            return self._filled(next(fitting), facts)
        if isinstance(facts, list):
            return [self._filled(schema["items"], each) for each in facts]
        if not isinstance(facts, dict):
            return facts
        fields = schema.get("properties", {})
        assert facts.keys() <= fields.keys(), f"{facts.keys() - fields.keys()} is no field of {schema.get('title')}"
        blanks = {name: self._blank(fields[name]) for name in schema.get("required", ()) if name not in facts}
        return blanks | {name: self._filled(fields[name], value) for name, value in facts.items()}

    def _blank(self, schema):
        schema = self._resolved(schema)
        if schema.get("nullable"):
            return None
        if "enum" in schema:
            return schema["enum"][0]
        return _EMPTY[schema["type"]] if schema.get("type") in _EMPTY else self._filled(schema, {})

    def _schema_in(self, holder):
        content = self._resolved(holder).get("content")
        return content and self._resolved(content["application/json"]["schema"])

    def _resolved(self, node):
        while "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            node = self._whole["components"][kind][name]
        return node

    def _validate(self, value, schema):
        jsonschema.Draft4Validator({**_with_nulls(schema), "components": self._components}).validate(value)


def _has_fields(schema, facts):
    return facts.keys() <= schema.get("properties", {}).keys() if isinstance(facts, dict) else True


def _with_nulls(node):
    """OpenAPI 3.0 says `nullable`, which JSON Schema does not know."""
    if isinstance(node, list):
        return [_with_nulls(each) for each in node]
    if not isinstance(node, dict):
        return node
    schema = {key: _with_nulls(value) for key, value in node.items()}
    return {"anyOf": [{"type": "null"}, schema]} if node.get("nullable") is True else schema
