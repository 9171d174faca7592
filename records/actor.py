"""Who is acting, and within what reach."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from records import permissions
from records.errors import Forbidden, Invalid
from records.models import ActorKind, ApiKey, Customer, Run, Token, Workspace
from records.permissions import Permission
from records.purpose_spelling import general_if_meant
from records.validation import clean_name
from records.vocabulary import GENERAL_PURPOSE, Authority


@dataclass(frozen=True)
class InRun:
    """The run that a call belongs to."""

    customer: str
    name: str
    baseline: bool
    chosen: bool
    id: UUID | None = None  # None during its first call

    @classmethod
    def of(cls, run: Run, customer: str) -> "InRun":
        return cls(customer, run.name, run.baseline, run.chosen, run.id)


@dataclass(frozen=True, kw_only=True)
class Actor:
    workspace: Workspace
    kind: str
    id: UUID | None  # the user, the key (also for its tokens), or the customer
    permissions: frozenset[Permission]
    authorities: frozenset[str] = frozenset()
    purposes: tuple[str, ...] = ()  # empty means any
    systems: tuple[str, ...] = ()  # empty means any
    customer: Customer | None = None  # set when bound to one customer
    only_customer: str = ""  # the id of the one customer to whom a key holds this call
    case: str = ""
    run: InRun | None = None
    token_id: UUID | None = None
    may_change_general: bool = True  # whether it may correct or hide the `general` records that it reads
    is_only_reviewer: bool = False

    @classmethod
    def for_member(
        cls,
        workspace: Workspace,
        user_id: UUID,
        role: str,
        *,
        purposes: Sequence[str] = (),
        is_only_reviewer: bool = False,
    ) -> "Actor":
        return cls(
            workspace=workspace,
            kind=ActorKind.USER,
            id=user_id,
            permissions=permissions.ROLE_PERMISSIONS[role],
            authorities=permissions.ROLE_AUTHORITIES[role],
            purposes=tuple(purposes),
            may_change_general=not purposes or GENERAL_PURPOSE in purposes,
            is_only_reviewer=is_only_reviewer,
        )

    @classmethod
    def for_key(cls, key: ApiKey, *, is_only_reviewer: bool = False) -> "Actor":
        return cls(
            workspace=key.workspace,
            kind=ActorKind.KEY,
            id=key.id,
            permissions=permissions.ROLE_PERMISSIONS[key.role],
            authorities=permissions.ROLE_AUTHORITIES[key.role],
            purposes=tuple(key.purposes),
            systems=tuple(key.systems),
            may_change_general=key.writes_general,
            is_only_reviewer=is_only_reviewer,
        )

    @classmethod
    def for_token(cls, token: Token) -> "Actor":
        return cls(
            workspace=token.key.workspace,
            kind=ActorKind.TOKEN,
            id=token.key_id,
            permissions=permissions.READ_ONLY_TOKEN_PERMISSIONS if token.read_only else permissions.TOKEN_PERMISSIONS,
            authorities=frozenset() if token.read_only else permissions.ROLE_AUTHORITIES[token.key.role],
            purposes=(token.purpose,),
            customer=token.customer,
            case=token.case,
            run=InRun.of(token.run, token.customer.external_id) if token.run else None,
            token_id=token.id,
            may_change_general=token.key.writes_general,
        )

    @classmethod
    def for_customer(cls, customer: Customer) -> "Actor":
        """The customer, on their own page."""
        return cls(
            workspace=customer.workspace,
            kind=ActorKind.CUSTOMER,
            id=customer.id,
            permissions=permissions.CUSTOMER_PERMISSIONS,
            authorities=frozenset({Authority.CUSTOMER}),
            customer=customer,
        )

    @classmethod
    def system(cls, workspace: Workspace) -> "Actor":
        """A job, or a command run on the server."""
        return cls(
            workspace=workspace,
            kind=ActorKind.SYSTEM,
            id=None,
            permissions=frozenset(Permission),
            authorities=frozenset(Authority.values),
        )

    @property
    def is_in_baseline(self) -> bool:
        return self.run is not None and self.run.baseline

    def can(self, permission: Permission) -> bool:
        return permission in self.permissions

    def require(self, permission: Permission) -> None:
        if permission not in self.permissions:
            raise Forbidden(f"This credential may not {permission.value}.")

    def require_every_purpose(self) -> None:
        if self.purposes:
            raise Forbidden(
                "This is about all of a customer's records, and you are limited to some purposes.",
                code="purpose_not_allowed",
            )

    def reads_purpose(self, purpose: str) -> bool:
        return not self.purposes or purpose in (*self.purposes, GENERAL_PURPOSE)

    def require_system(self, system: str) -> None:
        if self.systems and system not in self.systems:
            raise Forbidden(f"This key speaks only for: {', '.join(self.systems)}.", code="system_not_allowed")

    def customer_named(self, external_id: str | None) -> str:
        """The id of the customer that a call is about. A bound credential may leave it out, and name no other."""
        named = None if external_id is None else clean_name("customer", external_id)
        if self.customer and named not in (None, self.customer.external_id):
            raise Forbidden("This token is bound to another customer.", code="customer_not_allowed", field="customer")
        if self.only_customer and named not in (None, self.only_customer):
            raise Forbidden("This call is bound to another customer.", code="customer_not_allowed", field="customer")
        if self.customer:
            return self.customer.external_id
        named = named or self.only_customer or None
        if named is None:
            raise Invalid.at("customer", "is required.")
        return named

    def purpose_to_read(self, purpose: str = "") -> str:
        purpose = clean_name("purpose", purpose, required=False)
        return self._own_purpose(purpose, also=GENERAL_PURPOSE)

    def purpose_to_write(self, purpose: str = "") -> str:
        return self._own_purpose(purpose)

    def _own_purpose(self, purpose: str, also: str = "") -> str:
        purpose = purpose if purpose in self.purposes else general_if_meant(self.workspace, purpose)
        purpose = purpose or (self.purposes[0] if len(self.purposes) == 1 else GENERAL_PURPOSE)
        if self.purposes and purpose not in (*self.purposes, also):
            raise Forbidden(
                f"This credential is limited to these purposes: {', '.join(self.purposes)}. Name one of them.",
                code="purpose_not_allowed",
                field="purpose",
            )
        return purpose

    def case_to_read(self, case: str = "") -> str:
        return self.case_to_write(clean_name("case", case, required=False))

    def case_to_write(self, case: str = "") -> str:
        if self.kind == ActorKind.TOKEN and case not in ("", self.case):
            raise Forbidden("This token was not issued for that case.", code="case_not_allowed", field="case")
        return case or self.case
