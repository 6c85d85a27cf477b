from tallystick.models.schema import portable_schema

TEXT, COUNT = {"type": "string"}, {"type": "integer"}


def test_a_root_made_of_other_schemas_takes_their_properties():
    schema = {
        "allOf": [{"properties": {"a": TEXT}, "required": ["a"]}],
        "oneOf": [{"properties": {"b": TEXT}, "required": ["b"]}, {"properties": {"b": COUNT}}],
    }
    properties = {"a": TEXT, "b": {"anyOf": [TEXT, COUNT]}}
    expected = {"type": "object", "properties": properties, "required": ["a"]}
    assert portable_schema(schema) == expected


def test_the_keywords_of_old_drafts_and_wrong_ones_are_dropped():
    old = COUNT | {"required": True, "exclusiveMinimum": True, "anyOf": None}
    assert portable_schema({"properties": {"n": old}})["properties"] == {"n": COUNT}
    assert portable_schema({"properties": None}) == {"type": "object", "properties": {}}


def test_a_long_chain_of_references_comes_to_an_end():
    chain = {f"d{n}": {"properties": {"x": {"$ref": f"#/$defs/d{n + 1}"}}} for n in range(2_000)}
    assert "$ref" not in str(portable_schema({"$ref": "#/$defs/d0", "$defs": chain}))
