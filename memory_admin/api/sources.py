from django.urls import path

from memory_admin.api.base import ApiView, Done, Fields, changes
from memory_admin.api.forgetting import ForgettingView, ForgottenReply
from memory_admin.api.inputs import Body, Key, Name
from memory_admin.api.shapes import Reply, about, optional
from records.permissions import Permission
from records.writing.sources import publish_source
from retention.forget import withdraw_source


class SourceVersion(Body):
    system: Name
    ref: Key
    version: Name


class SourceWithdrawal(SourceVersion):
    version: Name = optional("Left out: every version.")


class PublishedReply(Reply):
    stale: int = about("How many records became stale, derived ones included.")


class Publish(ApiView):
    @changes(
        "Publish a source's new version",
        body=SourceVersion,
        replies={200: PublishedReply},
        needs=Permission.MANAGE_SOURCES,
    )
    def post(self, body: Fields) -> Done:
        """The records from its other versions leave recall, and wait to be confirmed or replaced."""
        return Done(200, {"stale": publish_source(**body, actor=self.actor)})


class Withdraw(ForgettingView):
    @changes("Withdraw a source", body=SourceWithdrawal, replies={200: ForgottenReply}, needs=Permission.MANAGE_SOURCES)
    def post(self, body: Fields) -> Done:
        """Forgets the records that came from it, and all that derives from them."""
        return self.forgotten(withdraw_source(**body, actor=self.actor))


urlpatterns = [path("sources/publish", Publish.as_view()), path("sources/withdraw", Withdraw.as_view())]
