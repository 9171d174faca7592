from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from memory_admin.accounts.repeats import FORM_BYTES
from memory_admin.dashboard.imports.base import steps_at
from memory_admin.dashboard.views import FormPage
from records.errors import TooLarge
from records.importing.jobs import upload_file
from records.importing.readers.source import check_size
from records.permissions import Permission


class UploadForm(forms.Form):
    file = forms.FileField(widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.json,.jsonl,.ndjson"}))


# The middleware's check of the token would read the whole body first, so it is made after the check of the size.
@method_decorator(csrf_exempt, name="dispatch")
class FilePage(FormPage):
    permission = Permission.IMPORT

    def is_saving(self) -> bool:
        return False  # looking for a version would read the body

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            check_size(int(request.headers.get("Content-Length") or 0) - FORM_BYTES, "The upload is about")
        except TooLarge as problem:
            context = self.get_context_data(form=self.get_form_class()(), too_large=problem.detail)
            return self.render_to_response(context, status=problem.status)
        return csrf_protect(super().post)(request, **kwargs)


class Upload(FilePage):
    template_name = "imports/upload.html"
    title = "Import a file"
    lead = "Nothing is stored until you have seen a dry run. Every row goes through the write policy."
    form_class = UploadForm

    def act(self, form: UploadForm) -> str:
        return reverse("imports:match", args=[upload_file(form.cleaned_data["file"], actor=self.actor).id])

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        limit = settings.MAX_IMPORT_BYTES
        return super().get_context_data(steps=steps_at(1), limit=limit, limit_mb=f"{limit / 1e6:g}", **kwargs)
