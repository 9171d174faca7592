"""Northwind's team, keys, fields and policies."""

from itertools import count
from typing import Any

from memory_admin.accounts.actions import add_member
from memory_admin.accounts.actors import actor_for_member, actor_for_secret
from memory_admin.setup import create_workspace
from records.actor import Actor
from records.credentials import create_key
from records.models import Record
from records.permissions import KeyRole, MemberRole
from records.workspaces import Preferences, set_preferences
from records.writing.draft import Draft
from records.writing.fields import declare_field
from records.writing.write import write_record
from retention.expiry.policies import PolicyDraft, save_policy

ADMIN_EMAIL = "admin@northwind.example"
AGENT_KEY = "Support agent"
DELIVERY_CHOICES = ["courier", "locker", "PUDO-17", "PUDO-42"]
CHANNELS = ["email", "sms", "phone", "chat"]

FIELDS: dict[str, dict[str, Any]] = {
    "delivery": {"schema": {"enum": DELIVERY_CHOICES}, "description": "Where parcels go"},
    "language": {"schema": {"type": "string", "pattern": "^[a-z]{2}$"}, "description": "The language to answer in"},
    "contact_channel": {"schema": {"enum": CHANNELS}, "description": "How to reach them", "confirm_after_days": 108},
    "away": {"schema": {"type": "boolean"}, "description": "Hold parcels back"},
    "service_window": {
        "schema": {"type": "string", "pattern": r"^\d\d:\d\d-\d\d:\d\d$"},
        "description": "When a technician may come",
    },
    "loyalty_tier": {"schema": {"enum": ["basic", "silver", "gold"]}, "consequence": "high"},
    "order_status": {"schema": {"type": "string"}, "consequence": "owned", "owner": "the order system"},
}
PREFERENCES = Preferences(
    name="Northwind",
    time_zone="UTC",
    phone_region="GB",
    screened_terms=["chargeback"],
    backup_lifetime_days=35,
    require_second_approver=False,
    require_totp=False,
)
POLICIES = (
    PolicyDraft(name="Unverified model notes", authority="model", verified=False, max_age_days=90),
    PolicyDraft(name="Ended instructions", category="instruction", keep_after_end_days=7),
    PolicyDraft(name="Unused observations", category="observation", idle_days=150),
    PolicyDraft(name="Staff notes", category="observation", authority="staff", max_age_days=100, action="review"),
)


class Company:
    def __init__(self, password: str) -> None:
        self.workspace = create_workspace("northwind", "Northwind")
        self.admin = self._member(ADMIN_EMAIL, MemberRole.ADMINISTRATOR, "Alex Morgan", password)
        self.reviewer = self._member("reviewer@northwind.example", MemberRole.REVIEWER, "Sam Rivera", password)
        self.officer = self._member("privacy@northwind.example", MemberRole.PRIVACY_OFFICER, "Noor Haddad", password)
        self._member("viewer@northwind.example", MemberRole.VIEWER, "Jo Lindgren", password)
        self.secrets: dict[str, str] = {}
        self.agent = self._key(AGENT_KEY, KeyRole.AGENT)
        self.mail_agent = self._key("Mailbox agent", KeyRole.AGENT)
        self.crm = self._key("CRM and contracts", KeyRole.SOURCE)
        set_preferences(PREFERENCES, actor=self.admin)
        self._refs = count(40_100)
        for key, terms in FIELDS.items():
            declare_field(key, actor=self.admin, **dict(terms, consequence=terms.get("consequence", "low")))
        for policy in POLICIES:
            save_policy(policy, actor=self.admin)

    def draft(self, customer: str | None, category: str, authority: str, text: str = "", **parts: Any) -> Draft:
        system = {"system": "crm", "staff": "helpdesk", "tool": "carrier"}.get(authority, "chat")
        parts = {"source_system": system, "source_ref": f"{system}-{next(self._refs)}"} | parts
        return Draft(customer=customer, category=category, authority=authority, text=text, **parts)

    def write(self, customer: str | None, category: str, authority: str, text: str = "", **parts: Any) -> Record:
        actor = parts.pop("actor", {"system": self.crm, "staff": self.reviewer}.get(authority, self.agent))
        return write_record(self.draft(customer, category, authority, text, **parts), actor=actor).record

    def _member(self, email: str, role: str, name: str, password: str) -> Actor:
        return actor_for_member(add_member(self.workspace, email, role, password, name))

    def _key(self, name: str, role: str) -> Actor:
        _, self.secrets[name] = create_key(name, role, actor=self.admin)
        return actor_for_secret(self.secrets[name])
