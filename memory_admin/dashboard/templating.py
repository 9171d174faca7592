"""Django's templates, in which a record is masked where it has to be."""

from typing import Any

from django.template.backends import django
from django.utils.safestring import SafeString

from records.sight import showing


class Template(django.Template):
    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        with showing():
            return super().render(*args, **kwargs)


class Templates(django.DjangoTemplates):
    def from_string(self, template_code: str) -> Template:
        return Template(super().from_string(template_code).template, self)

    def get_template(self, template_name: str) -> Template:
        return Template(super().get_template(template_name).template, self)
