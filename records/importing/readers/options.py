import codecs
from dataclasses import dataclass, field

from records.errors import Invalid
from records.importing.readers.columns import FIELDS
from records.importing.readers.dates import ORDERS
from records.validation import check_choice
from records.vocabulary import Authority, Category


@dataclass(frozen=True, kw_only=True)
class Options:
    """What a person says about a file. Whatever is left empty is found from the file, or has a default."""

    encoding: str = ""
    sheet: str = ""
    date_order: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # a column's name -> a field, "metadata" or "ignore"
    namespace_label: int | None = None  # which label of a LangGraph namespace is the customer, counted from 1
    # For rows that do not say:
    customer: str = ""  # only where the file has no place for one
    category: str = ""
    authority: str = ""
    purpose: str = ""

    def __post_init__(self) -> None:
        for name, choices in (("date_order", ORDERS), ("category", Category.values), ("authority", Authority.values)):
            if getattr(self, name):
                check_choice(name, getattr(self, name), list(choices))
        for column, target in self.columns.items():
            check_choice(f"column {column}", target, [*FIELDS, "ignore"])
        if self.namespace_label is not None and self.namespace_label < 1:
            raise Invalid.at("namespace_label", "is counted from 1.")
        if self.encoding:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, ValueError):
                raise Invalid.at("encoding", "is not one that Python knows. Try utf-8 or windows-1252.") from None
