from typing import Annotated
from urllib.parse import urlencode
from uuid import UUID

from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.inputs import Body, CustomerId
from memory_admin.api.shapes import Read, Reply, about
from records.customers.details import find_customer
from records.errors import Invalid
from records.permissions import Permission
from retention.merging.duplicates import MOST_SHOWN, likely_duplicates, with_customers
from retention.merging.merge import merge_customers, preview_merge
from retention.merging.unmerge import preview_unmerge, unmerge_customer


class TwoCustomers(Body):
    customer: CustomerId = about("The id that ends, such as a guest's.")
    into: CustomerId = about("The id that stays, and gets the records.")


class OldId(Body):
    customer: CustomerId = about("The id that was merged into another.")


class MergeReply(Reply):
    moved: int = about("How many records moved, in every status.")
    replaced: int = about("How many values of either customer gave way to the other's.")
    duplicates: int = about("How many records ended because the other customer has the same.")
    review: int = about("How many records now wait for review.")
    barred: int = about("How many records leave recall because the other customer said no to their purpose.")


class ClashReply(Reply):
    record: Annotated[UUID, Read(lambda clash: clash.record.id)] = about("It leaves recall.")
    outcome: str = about("`replaced`, `duplicate` or `review`.")
    rival: Annotated[UUID | None, Read(lambda clash: clash.rival and clash.rival.id)] = about(
        "The record that holds instead. Null if the words were forgotten or rejected under the other id."
    )


class MergePreviewReply(MergeReply):
    clashes: list[ClashReply]


class UnmergeReply(Reply):
    moved: int = about("How many records went back.")
    restored: int = about("How many records that had given way have their time back.")
    deleted: int = about("How many records were drawn from both customers.")


class DuplicatesReply(Reply):
    customers: Annotated[list[str], Read(lambda group: [each.external_id for each in group.customers])] = about(
        f"At most {MOST_SHOWN} of them, the one with the most records first."
    )
    count: int = about("How many customers there are in all.")
    contacts: list[str] = about("The addresses and numbers that they share.")


class MergeCustomers(ApiView):
    @changes("Merge two customers", body=TwoCustomers, replies={200: MergeReply}, needs=Permission.MERGE)
    def post(self, body: Fields) -> Done:
        """The records move. The old id's tokens end, and a write under it gets 409 `merged`."""
        done = merge_customers(body["customer"], body["into"], actor=self.actor)
        return Done(200, done.counts, [done.customer.id, done.into.id])


class PreviewMerge(ApiView):
    @route("Preview a merge", body=TwoCustomers, replies={200: MergePreviewReply}, needs=Permission.INSPECT)
    def post(self, body: Fields) -> Fields:
        """Changes nothing, and is refused where the merge would be."""
        merging = preview_merge(body["customer"], body["into"], actor=self.actor)
        return {**merging.counts, "clashes": merging.clashes}


class UnmergeCustomer(ApiView):
    @changes("Undo a merge", body=OldId, replies={200: UnmergeReply}, needs=(Permission.REVIEW, Permission.FORGET))
    def post(self, body: Fields) -> Done:
        """The moved records go back with their later versions. Summaries drawn from both customers are deleted."""
        counts = unmerge_customer(body["customer"], actor=self.actor)
        old = find_customer(self.actor.workspace, body["customer"])
        return Done(200, counts, [old.id] if old else [])


class PreviewUnmerge(ApiView):
    @route("Preview the undo of a merge", body=OldId, replies={200: UnmergeReply}, needs=Permission.INSPECT)
    def post(self, body: Fields) -> dict[str, int]:
        """Changes nothing, and is refused where the undo would be."""
        return preview_unmerge(body["customer"], actor=self.actor).counts


class LikelyDuplicates(ApiView):
    @route(
        "List likely duplicates",
        query=paging.PageQuery,
        replies={200: paging.page_of(DuplicatesReply)},
        needs=Permission.INSPECT,
    )
    def get(self, query: Fields) -> Fields:
        """Groups of customers who share an e-mail address or a phone number. Nothing merges by itself."""
        cursor = query.get("cursor", "0")
        if not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 10):
            raise Invalid.at("cursor", "is not from this list. Follow `next` as it is.")
        groups, end = likely_duplicates(self.actor), int(cursor) + query["limit"]
        following = self.request.build_absolute_uri("?" + urlencode({"cursor": end, "limit": query["limit"]}))
        return {"results": with_customers(groups[int(cursor) : end]), "next": following if groups[end:] else None}


urlpatterns = [
    path("customers/merge", MergeCustomers.as_view()),
    path("customers/merge/preview", PreviewMerge.as_view()),
    path("customers/unmerge", UnmergeCustomer.as_view()),
    path("customers/unmerge/preview", PreviewUnmerge.as_view()),
    path("customers/duplicates", LikelyDuplicates.as_view()),
]
