"""Retention policies and their previews."""

from dataclasses import asdict
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers

from memory_admin.api import paging, strict, sweeps
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH
from records.vocabulary import Authority, Category
from retention.expiry import policies
from retention.expiry.policies import MAX_DAYS, PolicyDraft, get_policy
from retention.expiry.preview import Preview, Sample
from retention.models.policy import ATTRIBUTES, LIMITS, Policy, PolicyAction

MANAGE = Permission.MANAGE_POLICIES


class PolicyTerms(strict.Body):
    name = strict.Name()
    category = strict.Choice(Category.values, required=False)
    purpose = strict.Name(required=False)
    authority = strict.Choice(Authority.values, required=False)
    key = strict.Name(required=False, max_length=MAX_KEY_LENGTH)
    verified = strict.Boolean(required=False, help_text="Only records that a reviewer has, or has not, verified.")
    max_age_days = strict.Integer(required=False, max_value=MAX_DAYS, help_text="From when it was first stored.")
    idle_days = strict.Integer(required=False, max_value=MAX_DAYS, help_text="From when an agent last recalled it.")
    keep_after_end_days = strict.Integer(required=False, max_value=MAX_DAYS, help_text="0 means the next sweep.")
    action = strict.Choice(PolicyAction.values, required=False, help_text="`delete` by default.")


class PolicyProposal(PolicyTerms):
    name = strict.Name(required=False)


class PolicySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    name = serializers.CharField()
    category = serializers.ChoiceField(Category.values, allow_null=True)
    purpose = serializers.CharField(allow_null=True)
    authority = serializers.ChoiceField(Authority.values, allow_null=True)
    key = serializers.CharField(allow_null=True)
    verified = serializers.BooleanField(allow_null=True)
    max_age_days = serializers.IntegerField(allow_null=True)
    idle_days = serializers.IntegerField(allow_null=True)
    keep_after_end_days = serializers.IntegerField(allow_null=True)
    action = serializers.ChoiceField(PolicyAction.values)
    created_at = serializers.DateTimeField()


class PolicySampleSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    customer = serializers.CharField(allow_null=True)
    text = serializers.CharField()
    reason = serializers.CharField()


class PolicyPreviewSerializer(serializers.Serializer):
    delete_now = serializers.IntegerField(help_text="All that the next sweep would delete, under every policy.")
    newly = serializers.IntegerField(help_text="Of those, how many would stay without this change.")
    derived = serializers.IntegerField(help_text="Of those, how many go with a record that they were made from.")
    spared = serializers.IntegerField(help_text="Due now under the present policies, and not after this change.")
    held = serializers.IntegerField(help_text="Due now, and kept by a hold.")
    review_now = serializers.IntegerField(help_text="Records that would wait for an operator's decision.")
    delete_later = serializers.IntegerField(help_text="The sum of `days`.")
    days = inline_serializer(
        "PolicyPreviewDay",
        {
            "day": serializers.DateField(),
            "count": serializers.IntegerField(),
            "without_change": serializers.IntegerField(),
        },
        many=True,
    )
    samples = PolicySampleSerializer(many=True)
    held_samples = PolicySampleSerializer(many=True)


def show_policy(policy: Policy) -> Fields:
    matches = {name: policy.conditions.get(name) for name in ATTRIBUTES}
    rest = {name: getattr(policy, name) for name in (*LIMITS, "action", "created_at")}
    return {"id": policy.id, "name": policy.name} | matches | rest


def show_preview(preview: Preview) -> Fields:
    counts = ("delete_now", "newly", "derived", "spared", "held", "review_now", "delete_later")
    return {name: getattr(preview, name) for name in counts} | {
        "days": [asdict(day) for day in preview.days],
        "samples": [_show_sample(sample) for sample in preview.samples],
        "held_samples": [_show_sample(sample) for sample in preview.held_samples],
    }


def _show_sample(sample: Sample) -> Fields:
    record = sample.record
    customer = record.customer and record.customer.external_id
    return {"id": record.id, "customer": customer, "text": record.text, "reason": sample.deletion.reason}


class Policies(ApiView):
    @route(
        "List retention policies", query=paging.PageQuery, replies={200: paging.page_of(PolicySerializer)}, needs=MANAGE
    )
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, self.actor.workspace.policies.all(), show_policy)

    @changes("Add a retention policy", body=PolicyTerms, replies={201: PolicySerializer}, needs=MANAGE)
    def post(self, body: Fields) -> Done:
        """Nothing is deleted until the next sweep. Preview it first."""
        policy = policies.save_policy(PolicyDraft(**body), actor=self.actor)
        return Done(201, {"id": policy.id}, live=policy)

    def reply(self, done: Done, body: Fields) -> Fields:
        return show_policy(done.live or get_policy(self.actor, done.facts["id"]))


class OnePolicy(ApiView):
    @route("Read a retention policy", replies={200: PolicySerializer}, needs=MANAGE)
    def get(self, id: UUID) -> Fields:
        return show_policy(get_policy(self.actor, id))

    @route("Replace a retention policy", body=PolicyTerms, replies={200: PolicySerializer}, needs=MANAGE)
    def put(self, body: Fields, id: UUID) -> Fields:
        return show_policy(policies.save_policy(PolicyDraft(**body), id, actor=self.actor))

    @route("Remove a retention policy", replies={204: None}, needs=MANAGE)
    def delete(self, id: UUID) -> None:
        policies.remove_policy(id, actor=self.actor)


class PreviewNewPolicy(ApiView):
    @route("Preview a new policy", body=PolicyProposal, replies={200: PolicyPreviewSerializer}, needs=MANAGE)
    def post(self, body: Fields) -> Fields:
        """What sweeps would delete with this policy added. Saves nothing."""
        return show_preview(policies.preview_policy(PolicyDraft(**body), actor=self.actor))


class PreviewPolicyEdit(ApiView):
    @route("Preview an edit of a policy", body=PolicyProposal, replies={200: PolicyPreviewSerializer}, needs=MANAGE)
    def post(self, body: Fields, id: UUID) -> Fields:
        return show_preview(policies.preview_policy(PolicyDraft(**body), id, actor=self.actor))


class PreviewPolicyRemoval(ApiView):
    @route("Preview the removal of a policy", replies={200: PolicyPreviewSerializer}, needs=MANAGE)
    def get(self, id: UUID) -> Fields:
        """A broader, shorter policy may take over, so a removal can delete records too."""
        return show_preview(policies.preview_removal(id, actor=self.actor))


urlpatterns = [
    path("policies", Policies.as_view()),
    path("policies/preview", PreviewNewPolicy.as_view()),
    path("policies/<uuid:id>", OnePolicy.as_view()),
    path("policies/<uuid:id>/preview", PreviewPolicyEdit.as_view()),
    path("policies/<uuid:id>/removal-preview", PreviewPolicyRemoval.as_view()),
    *sweeps.urlpatterns,
]
