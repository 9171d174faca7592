"""Retention policies and their previews."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Annotated, Any
from uuid import UUID

from django.urls import path

from memory_admin.api import paging, sweeps
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import Body, Boolean, Integer, Key, Name
from memory_admin.api.shapes import Read, Reply, TextOrNull, about, optional
from records.permissions import Permission
from records.vocabulary import Authority, Category, Sensitive
from retention.expiry import policies
from retention.expiry.policies import MAX_DAYS, PolicyDraft, get_policy
from retention.models.policy import Policy, PolicyAction

MANAGE = Permission.MANAGE_POLICIES


class PolicyTerms(Body):
    name: Name
    category: Category = optional()
    purpose: Name = optional()
    authority: Authority = optional()
    key: Key = optional()
    verified: Boolean = optional("Only records that a reviewer has, or has not, verified.")
    sensitive: Sensitive = optional("Only records that have this label.")
    max_age_days: Integer = optional("From when it was first stored.", ge=0, le=MAX_DAYS)
    idle_days: Integer = optional("From when an agent last recalled it.", ge=0, le=MAX_DAYS)
    keep_after_end_days: Integer = optional("0 means the next sweep.", ge=0, le=MAX_DAYS)
    action: PolicyAction = optional("`delete` by default.")


class PolicyProposal(PolicyTerms):
    name: Name = optional()


def _condition(name: str) -> Callable[[Policy], Any]:
    return lambda policy: policy.conditions.get(name)


class PolicyReply(Reply):
    id: UUID
    name: str
    category: Annotated[Category | None, Read(_condition("category"))]
    purpose: Annotated[TextOrNull, Read(_condition("purpose"))]
    authority: Annotated[Authority | None, Read(_condition("authority"))]
    key: Annotated[TextOrNull, Read(_condition("key"))]
    verified: Annotated[bool | None, Read(_condition("verified"))]
    sensitive: Annotated[Sensitive | None, Read(_condition("sensitive"))]
    max_age_days: int | None
    idle_days: int | None
    keep_after_end_days: int | None
    action: PolicyAction
    created_at: datetime


class PolicySampleReply(Reply):
    id: Annotated[UUID, Read("record.id")]
    customer: Annotated[TextOrNull, Read(lambda each: each.record.customer and each.record.customer.external_id)]
    text: Annotated[str, Read("record.text")]
    reason: Annotated[str, Read("deletion.reason")]


class PolicyPreviewDayReply(Reply):
    day: date
    count: int
    without_change: int


class OverruledLimitReply(Reply):
    policy: Annotated[str, Read("policy.name")]
    limit: str = about("Such as `max_age_days`.")
    by: Annotated[list[str], Read(lambda each: [policy.name for policy in each.by])]


class PolicyPreviewReply(Reply):
    next_sweep_at: datetime | None = about("The time that the counts are for. Null: none is scheduled, so for now.")
    delete_now: int = about("All that the next sweep would delete, under every policy.")
    newly: int = about("Of those, how many would stay without this change.")
    derived: int = about("Of those, how many go with a record that they were made from.")
    spared: int = about("Due then under the present policies, and not after this change.")
    held: int = about("Due then, and kept by a hold.")
    review_now: int = about("Records that would wait for an operator's decision.")
    delete_later: int = about("The sum of `days`.")
    days: list[PolicyPreviewDayReply]
    samples: list[PolicySampleReply]
    held_samples: list[PolicySampleReply]
    overruled: list[OverruledLimitReply] = about("This policy's limits that never apply, and those that it overrules.")


class Policies(ApiView):
    @route("List retention policies", query=paging.PageQuery, replies={200: paging.page_of(PolicyReply)}, needs=MANAGE)
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, self.actor.workspace.policies.all())

    @changes("Add a retention policy", body=PolicyTerms, replies={201: PolicyReply}, needs=MANAGE)
    def post(self, body: Fields) -> Done:
        """Nothing is deleted until the next sweep. Preview it first."""
        policy = policies.save_policy(PolicyDraft(**body), actor=self.actor)
        return Done(201, {"id": policy.id}, live=policy)

    def reply(self, done: Done, body: Fields) -> object:
        return done.live or get_policy(self.actor, done.facts["id"])


class OnePolicy(ApiView):
    @route("Read a retention policy", replies={200: PolicyReply}, needs=MANAGE)
    def get(self, id: UUID) -> object:
        return get_policy(self.actor, id)

    @route("Replace a retention policy", body=PolicyTerms, replies={200: PolicyReply}, needs=MANAGE)
    def put(self, body: Fields, id: UUID) -> object:
        return policies.save_policy(PolicyDraft(**body), id, actor=self.actor)

    @route("Remove a retention policy", replies={204: None}, needs=MANAGE)
    def delete(self, id: UUID) -> None:
        policies.remove_policy(id, actor=self.actor)


class PreviewNewPolicy(ApiView):
    @route("Preview a new policy", body=PolicyProposal, replies={200: PolicyPreviewReply}, needs=MANAGE)
    def post(self, body: Fields) -> object:
        """What sweeps would delete with this policy added. Saves nothing."""
        return policies.preview_policy(PolicyDraft(**body), actor=self.actor).as_seen_by(self.actor)


class PreviewPolicyEdit(ApiView):
    @route("Preview an edit of a policy", body=PolicyProposal, replies={200: PolicyPreviewReply}, needs=MANAGE)
    def post(self, body: Fields, id: UUID) -> object:
        return policies.preview_policy(PolicyDraft(**body), id, actor=self.actor).as_seen_by(self.actor)


class PreviewPolicyRemoval(ApiView):
    @route("Preview the removal of a policy", replies={200: PolicyPreviewReply}, needs=MANAGE)
    def get(self, id: UUID) -> object:
        """A broader, shorter policy may take over, so a removal can delete records too."""
        return policies.preview_removal(id, actor=self.actor).as_seen_by(self.actor)


urlpatterns = [
    path("policies", Policies.as_view()),
    path("policies/preview", PreviewNewPolicy.as_view()),
    path("policies/<uuid:id>", OnePolicy.as_view()),
    path("policies/<uuid:id>/preview", PreviewPolicyEdit.as_view()),
    path("policies/<uuid:id>/removal-preview", PreviewPolicyRemoval.as_view()),
    *sweeps.urlpatterns,
]
