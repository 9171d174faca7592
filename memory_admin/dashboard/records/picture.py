"""Lays a record's lineage out for an SVG: inputs to the left, what derives from it to the right, versions between."""

from dataclasses import dataclass
from uuid import UUID

from records.history import Level, Lineage
from records.models import Record

WIDTH, HEIGHT = 210, 66
COLUMN, ROW = WIDTH + 48, HEIGHT + 10
VERSION_ROW = HEIGHT + 34
HEADING = 26


@dataclass(frozen=True)
class Node:
    record: Record
    x: int
    y: int


@dataclass(frozen=True)
class Label:
    text: str
    x: int
    y: int


@dataclass(frozen=True)
class Picture:
    nodes: list[Node]
    labels: list[Label]
    derivations: list[str]  # SVG paths
    replacements: list[str]
    width: int
    height: int
    node_width: int = WIDTH
    node_height: int = HEIGHT


def draw(record: Record, lineage: Lineage, versions: list[Record]) -> Picture | None:
    earlier = [each for each in versions if each.replaced_by_id == record.id][:1]
    later = [each for each in versions if each.id == record.replaced_by_id]
    chain = [*earlier, record, *later]
    columns = [
        *(("Made from", level, ROW) for level in reversed(lineage.inputs)),
        ("Versions" if len(chain) > 1 else "This record", Level(chain), VERSION_ROW),
        *(("Used in", level, ROW) for level in lineage.derived),
    ]
    if len(columns) == len(chain) == 1:
        return None

    tallest = max(_height(level, step) for _, level, step in columns)
    nodes: dict[UUID, Node] = {}
    labels = []
    for number, (heading, level, step) in enumerate(columns):
        x, top = number * COLUMN, HEADING + (tallest - _height(level, step)) // 2
        labels.append(Label(heading, x, 14))
        nodes |= {each.id: Node(each, x, top + row * step) for row, each in enumerate(level.records)}
        if level.has_more:
            labels.append(Label("and more", x, top + _height(level, step) - 6))

    derivations = [_curve(nodes[source], nodes[target]) for source, target in lineage.links]
    replacements = [f"M{nodes[each.id].x + WIDTH // 2} {nodes[each.id].y + HEIGHT}v32" for each in chain[:-1]]
    width = (len(columns) - 1) * COLUMN + WIDTH
    return Picture(list(nodes.values()), labels, [*filter(None, derivations)], replacements, width, HEADING + tallest)


def _height(level: Level, step: int) -> int:
    return (len(level.records) - 1) * step + HEIGHT + (HEADING if level.has_more else 0)


def _curve(source: Node, target: Node) -> str:
    if target.x - source.x != COLUMN:
        return ""  # it would run behind other records
    x1, y1, x2, y2 = source.x + WIDTH, source.y + HEIGHT // 2, target.x - 2, target.y + HEIGHT // 2
    middle = (x1 + x2) // 2
    return f"M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}"
