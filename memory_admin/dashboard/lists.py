"""A list that filters, sorts, pages and exports, with all of that in its URL."""

from typing import Any

import django_tables2 as tables
from django.core.paginator import InvalidPage
from django.db.models import QuerySet
from django.http import HttpRequest
from django_filters import FilterSet
from django_tables2.paginators import LazyPaginator

from memory_admin.dashboard.export import csv_response
from memory_admin.dashboard.views import Page
from records.change import change

LAST_PAGE = 100_000


class ListPage(Page):
    template_name = "dashboard/list.html"
    table_class: type[tables.Table]
    filterset_class: type[FilterSet] | None = None
    per_page = 50
    visible_filters = 5  # the others fold away under "More filters"
    empty_icon = "inbox"
    empty_title = "Nothing here yet"
    empty_text = ""  # what to do next

    def get_queryset(self) -> Any:
        """The workspace's rows in their default order: a queryset, or a list if there is no filter set."""
        raise NotImplementedError

    def prepare_rows(self, rows: list[Any]) -> None:
        """Loads what a page or a chunk of an export needs beside its rows, in a fixed number of queries."""

    def get_filterset(self, rows: QuerySet[Any]) -> FilterSet | None:
        return self.filterset_class(self.request.GET, rows, request=self.request) if self.filterset_class else None

    def get_table(self, rows: Any) -> tables.Table:
        return self.table_class(rows, request=None)

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        rows = self.get_queryset()
        self.filterset = self.get_filterset(rows)
        if self.filterset:
            # Ignoring a filter that cannot be read would pass every row off as a match.
            rows = self.filterset.qs if self.filterset.is_valid() else rows.none()
        self.table = self._sorted_table(rows)
        if request.GET.get("export") == "csv":
            return self._export()
        self._turn_to(request.GET.get("page", "1"))
        self.prepare_rows([row.record for row in self.table.page.object_list])
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        fields = self.filterset.form.visible_fields() if self.filterset else []
        folded = fields[self.visible_filters :]
        return super().get_context_data(
            table=self.table,
            filter=self.filterset,
            main_filters=fields[: self.visible_filters],
            more_filters=folded,
            more_filters_in_use=any(field.data for field in folded),
            is_filtered=bool(self.filterset and any(field.data for field in self.filterset.form)),
            **kwargs,
        )

    def _sorted_table(self, rows: Any) -> tables.Table:
        table = self._table_of(rows)
        if sort := self.request.GET.get("sort"):
            table.order_by = sort
            if table.order_by and isinstance(rows, QuerySet):
                # Without a last key, rows that tie could turn up on two pages or on none.
                by_column = table.data.data
                table.data.data = by_column.order_by(*by_column.query.order_by, "pk")
        return table

    def _table_of(self, rows: Any) -> tables.Table:
        table = self.get_table(rows)
        table.request = self.request
        return table

    def _turn_to(self, number: str) -> None:
        try:
            self.table.paginate(LazyPaginator, self.per_page, min(int(number), LAST_PAGE))
        except (ValueError, InvalidPage):
            self.table.paginate(LazyPaginator, self.per_page, 1)

    def _export(self) -> Any:
        def table_of(chunk: list[Any]) -> tables.Table:
            self.prepare_rows(chunk)
            return self._table_of(chunk)

        assert self.request.resolver_match
        name = self.request.resolver_match.view_name
        with change(self.actor) as tx:
            tx.audit("list.exported", list=name)
        return csv_response(name.removesuffix(":index").replace(":", "-"), self.table.data.data, table_of, self.actor)
