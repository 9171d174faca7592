import json
import random
import unicodedata
from itertools import pairwise
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from records import normal_forms
from records.errors import Invalid
from records.models import IndexEntry
from records.normal_forms import normalise
from records.writing import field_schemas

ROOT = Path(__file__).parents[2]
MARKS = "\u0301\u0316\u0327\u0344\u0f73\u0f71\u0f72\uff9e\u3099\u093f\u034f\u0345"


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
def test_the_normal_forms_are_pythons_so_stored_fingerprints_still_match(form):
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.choices("aéǖか가ﬁ " + MARKS * chance.choice([1, 30]), k=120))
        assert normalise(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0f73", "\u0301\uff9e", "\u0301\u200b\u0316"])
def test_python_is_never_left_to_sort_a_long_run_of_marks(api, monkeypatch, marks):
    swaps, normalize = [], unicodedata.normalize

    def counting(form, text):
        apart = "".join(normalize(form.replace("C", "D"), each) for each in text)
        classes = list(map(unicodedata.combining, apart))
        swaps.append(sum(0 < after < before for before, after in pairwise(classes)))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", counting)
    text = "a" + marks * 500
    api.agent.write(text=text, metadata={"note": text})
    api.agent.recall(query=text)
    api.agent.write(customer=text, status=400)
    assert 0 < max(swaps) < 100


@pytest.mark.parametrize("phrase", ["\ufdfa", "\ufdfb"])
def test_a_character_that_stands_for_a_phrase_does_not_multiply_a_text(api, phrase):
    note = api.agent.write(text=f"{phrase} " * 1000)
    assert len(IndexEntry.objects.get().folded) < 2500
    assert [each["id"] for each in api.agent.recall(query=phrase)] == [note["id"]]


def test_nothing_else_normalises():
    sources = (each for package in ("records", "retention", "memory_admin") for each in (ROOT / package).rglob("*.py"))
    assert [each for each in sources if "unicodedata.normalize" in each.read_text()] == [Path(normal_forms.__file__)]


def fits(schema, value):
    try:
        field_schemas.check_value(schema, value)
    except Invalid:
        return False
    return True


WORDS, ENDLESS = "^([A-Za-z]+ ?)*$", "^(a|aa)+$"


@pytest.mark.timeout(20)  # each would take years
@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        ({"pattern": WORDS}, "a" * 80 + "!", False),
        ({"pattern": WORDS}, "Two words " * 6000, True),
        ({"pattern": f"{ENDLESS}|!"}, "a" * 80 + "!", True),
        ({"pattern": f"(?=a){ENDLESS}"}, "a" * 80 + "!", False),
        ({"propertyNames": {"pattern": ENDLESS}}, {"a" * 80 + "!": 1}, False),
        ({"patternProperties": {ENDLESS: False}}, {"a" * 80 + "!": 1}, True),
        ({"patternProperties": {ENDLESS: {}}, "additionalProperties": False}, {"a" * 80 + "!": 1}, False),
        ({"allOf": [{"patternProperties": {ENDLESS: {}}}], "unevaluatedProperties": False}, {"a" * 80 + "!": 1}, False),
        ({"allOf": [{"items": {"$ref": "#"}}] * 4}, json.loads("[" * 30 + "]" * 30), False),
    ],
    ids=lambda each: str(each)[:40],
)
def test_no_schema_takes_for_ever(schema, value, expected):
    assert fits(schema, value) is expected


SCHEMAS = [
    *({"pattern": each} for each in (r"^\w+$", r"^\d{2}$", r"^(?!ab)[a-z]{2}\Z", r"(.)\1", r"(?i)^ЖУК$", "^[^]a]+$")),
    {"uniqueItems": True},
    {"multipleOf": 0.5},
    {"patternProperties": {"^a": {"type": "integer"}, "b$": {"minimum": 2}}, "additionalProperties": False},
    {"allOf": [{"patternProperties": {"^a": {}}}], "unevaluatedProperties": False},
    {"properties": {"$schema": False, "enum": {"pattern": "^a"}}},
]
VALUES = [
    *("жук", "١٢", "12", "12\n", "ab", "aa", "a b", 1.5, 1.25, {}, {"a": 1}, {"ab": 1}, {"ab": 2, "a\n": 1}, {"c": 1}),
    *({"a": 1, "aa": 2, "x": 3}, {"$schema": "x"}, {"enum": "b"}, [1, 1.0], [1, True], [0, False], ["1", 1], [[], {}]),
    *([{"a": 1, "b": 2}, {"b": 2, "a": 1.0}], [[1, 2], [2, 1]], [None, "None"]),
]


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda each: str(each)[:40])
def test_a_schema_means_what_the_library_takes_it_to(schema):
    assert [fits(schema, each) for each in VALUES] == [Draft202012Validator(schema).is_valid(each) for each in VALUES]
