"""A program that follows an earlier release's docs keeps working."""

import pytest

from tests.installation import ROOT
from tests.releases.folders import BREAKS, RELEASES, checksums, deliberate_breaks
from tests.releases.interface import AREAS
from tests.releases.schemas import members_of
from tests.releases.snapshot import as_text, breaks, from_text

SERVED = pytest.mark.django_db(transaction=True)
NEEDS = {"mcp": SERVED, "webhooks": SERVED, "adapters": pytest.mark.peers}
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@pytest.mark.parametrize("area", [pytest.param(area, marks=NEEDS.get(area, ())) for area in AREAS])
def test_nothing_that_a_release_offered_is_lost_or_narrowed(area, request):
    if NEEDS.get(area) is SERVED:
        request.getfixturevalue("workspace")
    offered, snapshots = AREAS[area](), [path for each in RELEASES for path in each.glob(f"interface/{area}.txt")]
    assert snapshots
    for path in snapshots:
        release, old = path.parent.parent, from_text(path.read_text())
        found, meant = breaks(old, offered), deliberate_breaks(release)
        unmeant = [f"{name}  ({cause})" for name, cause in sorted(found.items()) if name not in meant]
        advice = f"If that is meant, name each in tests/releases/{release.name}/{BREAKS} and in CHANGELOG.md."
        assert not unmeant, "\n".join(["Broken:", *unmeant, advice])
        assert not [name for name in meant - found.keys() if name.partition(": ")[0] in old], "listed, but not broken"


@each_release
def test_the_changelog_names_each_deliberate_break(release):
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text().split())
    assert [name for name in deliberate_breaks(release) if f"`{name}`" not in changelog] == []


@each_release
def test_what_a_release_wrote_is_not_edited(release):
    assert checksums(release) == (release / "SHA256SUMS").read_text()


def body(required=(), **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def broken(old, new, verb):
    old, new = ({f"It {verb}": members_of(each, takes=verb == "takes")} for each in (old, new))
    return set(breaks(from_text(as_text(old)), new))


TEXT, NULL = {"type": "string"}, {"type": "null"}


@pytest.mark.parametrize(
    ("verb", "wide", "narrow"),
    [
        ("takes", body(a=TEXT), body()),
        ("takes", body(a=TEXT), body("a", a=TEXT)),
        ("takes", body(a={"anyOf": [TEXT, NULL]}), body(a=TEXT)),
        ("takes", body(a={}), body(a=TEXT)),
        ("takes", body(a={"type": "number"}), body(a={"type": "integer"})),
        ("takes", body(a={"enum": ["x", "y"]}), body(a={"const": "x"})),
        ("takes", body(a=TEXT), body(a={"enum": ["x"]})),
        ("takes", body(a=TEXT | {"maxLength": 10}), body(a=TEXT | {"maxLength": 9})),
        ("takes", body(a=TEXT), body(a=TEXT | {"minLength": 1})),
        ("takes", body(a=TEXT), body(a=TEXT | {"pattern": "^a b$"})),
        ("gives", body(a=TEXT), body()),
        ("gives", body("a", a=TEXT), body(a=TEXT)),
        ("gives", body(a=TEXT), body(a={"type": ["string", "null"]})),
        ("gives", body(a={"enum": ["x", "y"]}), body(a={"enum": ["x"]})),
    ],
)
def test_narrowing_is_a_break_and_widening_is_not(verb, wide, narrow):
    assert broken(wide, narrow, verb) == {f"It {verb}: a"}
    assert broken(narrow, wide, verb) == set()


def test_a_new_field_may_be_required_only_inside_a_new_optional_one():
    assert broken(body(), body("a", a=TEXT), "takes") == {"It takes: a"}
    assert broken(body(), body(a=body("b", b=TEXT)), "takes") == set()


def test_two_ways_to_write_a_schema_are_the_same():
    plain = body(a={"type": ["string", "null"], "enum": ["x", None], "maxLength": 5})
    referring = body(a={"anyOf": [{"$ref": "#/$defs/A"}, NULL], "default": None, "title": "A"})
    referring["$defs"] = {"A": {"allOf": [{"const": "x"}, {"maxLength": 5}]}}
    assert members_of(plain, takes=True) == members_of(referring, takes=True)
