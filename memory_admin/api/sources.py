from django.urls import path
from rest_framework import serializers as described

from memory_admin.api import strict
from memory_admin.api.base import ApiView, Done, Fields, changes
from memory_admin.api.forgetting import ForgettingView, ForgottenSerializer
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH
from records.writing.sources import publish_source
from retention.forget import withdraw_source


class SourceVersion(strict.Body):
    system = strict.Name()
    ref = strict.Name(max_length=MAX_KEY_LENGTH)
    version = strict.Name()


class SourceWithdrawal(SourceVersion):
    version = strict.Name(required=False, help_text="Left out: every version.")


class PublishedSerializer(described.Serializer):
    stale = described.IntegerField(help_text="How many records became stale, derived ones included.")


class Publish(ApiView):
    @changes(
        "Publish a source's new version",
        body=SourceVersion,
        replies={200: PublishedSerializer},
        needs=Permission.MANAGE_SOURCES,
    )
    def post(self, body: Fields) -> Done:
        """The records from its other versions leave recall, and wait to be confirmed or replaced."""
        return Done(200, {"stale": publish_source(**body, actor=self.actor)})


class Withdraw(ForgettingView):
    @changes(
        "Withdraw a source", body=SourceWithdrawal, replies={200: ForgottenSerializer}, needs=Permission.MANAGE_SOURCES
    )
    def post(self, body: Fields) -> Done:
        """Forgets the records that came from it, and all that derives from them."""
        return self.forgotten(withdraw_source(**body, actor=self.actor))


urlpatterns = [path("sources/publish", Publish.as_view()), path("sources/withdraw", Withdraw.as_view())]
