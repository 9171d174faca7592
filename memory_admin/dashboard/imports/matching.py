from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from memory_admin.dashboard.imports.base import ImportView, steps_at, without_flags
from memory_admin.dashboard.imports.forms import ENCODINGS, MatchForm, ReadingForm
from memory_admin.dashboard.views import FormPage, go_to
from records.errors import Invalid
from records.importing.jobs import check_import
from records.importing.readers.options import Options
from records.importing.readers.refusals import cells_of
from records.importing.uploads import survey_upload
from records.purpose_spelling import spelling_in_use


class MatchColumns(ImportView, FormPage):
    template_name = "imports/match.html"
    title = "Match columns"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.job.is_waiting:
            return redirect(self.url_of("detail"))
        options = Options(**self.job.options)
        self.layout, fault = survey_upload(self.job, options)
        form = MatchForm(initial=asdict(options), layout=self.layout, chosen=options.columns)
        return self.render_to_response(self.get_context_data(form=form, fault=self.job.error or fault))

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if not self.job.is_waiting:
            return go_to(request, self.url_of("detail"))
        reading = ReadingForm(request.POST)
        options = Options(**reading.cleaned_data) if reading.is_valid() else Options()
        self.layout, fault = survey_upload(self.job, options)
        if "read_again" not in request.POST:
            return super().post(request, **kwargs)
        form = MatchForm(initial=request.POST.dict(), layout=self.layout, chosen={})
        return self.render_to_response(self.get_context_data(form=form, fault=fault))

    def get_form(self, form_class: Any = None) -> MatchForm:
        return MatchForm(self.request.POST, layout=self.layout, chosen={})

    def act(self, form: MatchForm) -> str:
        form.cleaned_data["purpose"] = spelling_in_use(self.workspace, form.cleaned_data["purpose"])
        options = form.options()
        if fault := survey_upload(self.job, options)[1]:
            raise Invalid(without_flags(fault))
        check_import(self.job.id, options, actor=self.actor)
        return self.url_of("detail")

    def get_context_data(self, fault: str = "", **kwargs: Any) -> dict[str, Any]:
        layout = self.layout
        return super().get_context_data(
            job=self.job,
            steps=steps_at(2),
            layout=layout,
            encoding=ENCODINGS.get(layout.encoding, layout.encoding.upper()),
            preview=[cells_of(row.fields) for row in layout.preview],
            fault=without_flags(fault),
            **kwargs,
        )
