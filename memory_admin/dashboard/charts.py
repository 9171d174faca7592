"""Bar charts, drawn by static/js/charts.js from the data that `{% bar_chart %}` puts in the page."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Series:
    name: str
    values: list[int]
    tone: str = "blue"
    links: list[str] = field(default_factory=list)  # the list that each bar opens


@dataclass(frozen=True)
class BarChart:
    title: str
    labels: list[str]
    series: list[Series]  # stacked

    @property
    def total(self) -> int:
        return sum(sum(each.values) for each in self.series)

    @property
    def rows(self) -> list[tuple[str, list[tuple[int, str]]]]:
        """The same figures as a table, for the keyboard and screen readers."""
        return [
            (label, [(each.values[at], each.links[at] if each.links else "") for each in self.series])
            for at, label in enumerate(self.labels)
            if any(each.values[at] for each in self.series)
        ]
