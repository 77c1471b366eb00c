import pytest
from jsonschema import Draft202012Validator

from suspect_commits.contracts import load_schema, schema_names


def nodes(value):
    if isinstance(value, dict):
        yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nodes(child)


@pytest.mark.parametrize("name", schema_names())
def test_a_schema_is_valid_strict_described_and_self_contained(name):
    schema = load_schema(name)
    Draft202012Validator.check_schema(schema)
    for node in nodes(schema):
        if "$ref" in node:
            assert node["$ref"].removeprefix("#/$defs/") in schema["$defs"]
        if node.get("type") in ("object", ["object", "null"]):
            assert node.get("additionalProperties", True) is not True, node
            for field, definition in node.get("properties", {}).items():
                assert definition.get("description"), field
