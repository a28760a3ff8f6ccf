"""Remakes the JSON Schemas in this folder from the types that the program itself uses."""

import json
import types
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from mcreport.kinds.results import Results
from mcreport.study.settings import Study
from mcreport.version import FORMAT_VERSION

DIALECT = "https://json-schema.org/draft/2020-12/schema"

# A number that is unbounded or unknown is written as null.
_SIMPLE = {float: ["number", "null"], int: "integer", str: "string", bool: "boolean", types.NoneType: "null"}


def _schema_of(kind: Any, definitions: dict[str, Any]) -> dict[str, Any]:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return {}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, types.UnionType):
        return {"anyOf": [_schema_of(argument, definitions) for argument in arguments]}
    if origin in (tuple, list):
        return {"type": "array", "items": _schema_of(arguments[0], definitions)}
    if origin in (Mapping, dict):
        return {"type": "object", "additionalProperties": _schema_of(arguments[1], definitions)}
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return {"type": _SIMPLE[kind]}
    hints = get_type_hints(kind)
    properties = {
        f.name: _schema_of(hints[f.name], definitions) for f in fields(kind) if f.metadata.get("json", True)
    }
    definitions[kind.__name__] = {"type": "object", "properties": properties, "required": list(properties)}
    return {"$ref": f"#/$defs/{kind.__name__}"}


def results_schema() -> dict[str, Any]:
    definitions: dict[str, Any] = {}
    _schema_of(Results, definitions)
    top = definitions.pop(Results.__name__)
    top["properties"] = {"format_version": {"const": FORMAT_VERSION}, **top["properties"]}
    top["required"].insert(0, "format_version")
    return {"$schema": DIALECT, "title": "mcreport results.json", **top, "$defs": definitions}


def study_schema() -> dict[str, Any]:
    return {"$schema": DIALECT, **Study.model_json_schema(), "title": "mcreport study.toml"}


if __name__ == "__main__":
    for name, schema in (("results", results_schema()), ("study", study_schema())):
        text = json.dumps(schema, indent=1, ensure_ascii=False) + "\n"
        Path(__file__).with_name(f"{name}.schema.json").write_bytes(text.encode())
