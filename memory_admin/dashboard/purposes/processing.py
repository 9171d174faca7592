"""One page to print, with the facts for a record of processing."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from memory_admin.dashboard.retention.forms import DefaultsForm
from memory_admin.dashboard.retention.wording import conditions_of, counted, limits_of
from memory_admin.dashboard.views import Page
from retention.connectors.config import connectors_of
from retention.rules.processing import processing_of


class ProcessingFacts(Page):
    template_name = "purposes/processing.html"
    title = "Facts for a record of processing"
    lead = "What is stored about customers for each purpose, for how long, who reads it, and where else it goes."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        endpoints = {"Embedding model": settings.EMBEDDINGS, "Chat model": settings.EXTRACTION_URL}
        return super().get_context_data(
            purposes=[
                (each, [(policy, conditions_of(policy), limits_of(policy)) for policy in each.policies])
                for each in processing_of(self.actor)
            ],
            periods=[
                (field.label, counted(getattr(self.workspace, name), "day"))
                for name, field in DefaultsForm.base_fields.items()
            ],
            copies=connectors_of(self.workspace),
            # The rest of an address may hold a key.
            models=[(use, host) for use, url in endpoints.items() if (host := urlsplit(url).hostname)],
            **kwargs,
        )
