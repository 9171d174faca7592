"""Importing customers' details. The file stays in the browser between the check and the import."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.http import HttpResponse
from django.urls import reverse_lazy

from memory_admin.dashboard import results
from memory_admin.dashboard.imports.upload import FilePage, UploadForm
from records.errors import TooLarge
from records.importing.customers import import_customers
from records.importing.readers.people import MAX_BYTES, read_people
from records.validation import MAX_NAME_LENGTH

MAX_ROWS = 10_000
ERRORS_SHOWN = 100


class CustomerFileForm(UploadForm):
    id_column = forms.CharField(
        required=False,
        max_length=MAX_NAME_LENGTH,
        label="Column with the id",
        help_text="Leave it empty if that column has a usual name, such as customer or id.",
    )
    encoding = forms.CharField(
        required=False, max_length=40, help_text="Such as windows-1252. Leave it empty to have it detected."
    )
    sheet = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, help_text="If the workbook has several.")


class ImportCustomers(FilePage):
    template_name = "customers/import.html"
    form_class = CustomerFileForm
    title = "Import customers"
    lead = "Names and contacts from your CRM, so that search and privacy requests find each person."
    cancel_url = reverse_lazy("customers:index")

    def act(self, form: CustomerFileForm) -> HttpResponse:
        given, is_check = form.cleaned_data, "import" not in self.request.POST
        columns = {given["id_column"]: "customer"} if given["id_column"] else {}
        upload = given["file"]
        people = read_people(
            upload.file, upload.name, encoding=given["encoding"], sheet=given["sheet"], columns=columns
        )
        if len(people.rows) > MAX_ROWS:
            raise TooLarge(f"This page takes {MAX_ROWS:,} rows. Split the file, or use the command import_customers.")
        report = asdict(import_customers(people, actor=self.actor, dry_run=is_check))
        report |= {"errors": report["errors"][:ERRORS_SHOWN], "is_check": is_check}
        if not is_check:
            return results.go_to_result(self.request, self.request.path, **report | {"sample": []})
        report |= {"columns": people.columns, "encoding": people.guessed_encoding}
        return self.render_to_response(self.get_context_data(form=form, report=report))

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**{"report": self.result, "limit_mb": MAX_BYTES // 10**6} | kwargs)
