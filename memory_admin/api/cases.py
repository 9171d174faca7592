from django.urls import path

from memory_admin.api.base import ApiView, Done, Fields, changes
from memory_admin.api.inputs import Body, CustomerId, Name
from memory_admin.api.shapes import Reply, about
from records.customers.cases import close_case, reopen_case
from records.customers.details import find_customer
from records.permissions import Permission


class CaseName(Body):
    customer: CustomerId
    case: Name


class ClosedCaseReply(Reply):
    ended: int = about("How many records ended.")


class ReopenedCaseReply(Reply):
    reopened: bool


class CaseView(ApiView):
    def done(self, body: Fields, **facts: int) -> Done:
        customer = find_customer(self.actor.workspace, body["customer"])
        return Done(200, facts, [customer.id] if customer else [])


class CloseCase(CaseView):
    @changes("Close a case", body=CaseName, replies={200: ClosedCaseReply}, needs=Permission.CLOSE_CASES)
    def post(self, body: Fields) -> Done:
        """Ends the validity of its records, and refuses new ones. Retention decides when they are deleted."""
        return self.done(body, ended=close_case(body["customer"], body["case"], actor=self.actor))


class ReopenCase(CaseView):
    @changes("Reopen a case", body=CaseName, replies={200: ReopenedCaseReply}, needs=Permission.CLOSE_CASES)
    def post(self, body: Fields) -> Done:
        """It takes new records again. Those that ended with it stay ended."""
        reopen_case(body["customer"], body["case"], actor=self.actor)
        return self.done(body, reopened=True)


urlpatterns = [path("cases/close", CloseCase.as_view()), path("cases/reopen", ReopenCase.as_view())]
