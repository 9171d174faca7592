from django.utils import timezone

from memory_admin.accounts.actions import add_member
from memory_admin.accounts.invitations import invite
from memory_admin.accounts.models import Invitation, Membership, User
from records.credentials import create_key
from records.models import ApiKey, Field
from records.permissions import Permission
from records.workspaces import set_policy_cells
from records.writing.fields import declare_field
from tests.cast import marker
from tests.pages import ARABIC, FORMULA, MARKUP, Visit

ADMINISTER, FIELDS = Permission.ADMINISTER, Permission.MANAGE_FIELDS


def visits(scene):
    admin = scene.actor()
    for number, name in enumerate((FORMULA, ARABIC, MARKUP)):
        field = {"id": declare_field(name, {"enum": [name]}, "low", description=name, actor=admin).id}
        key = {"id": create_key(name, "agent", purposes=[name], actor=admin)[0].id}
        member = {"id": add_member(scene.workspace, f"member-{number}@example.com", "viewer", name=name).user_id}
    invitation = {"id": invite("new@example.com", "reviewer", actor=admin)[0].id}
    set_policy_cells({("fact", "model"): "accept"}, actor=admin)
    scene.write()
    return [
        Visit("settings:index"),
        Visit("settings:index", permission=Permission.MANAGE_POLICIES, post={"restore": ""}),
        Visit("settings:review", permission=Permission.MANAGE_POLICIES),
        Visit("settings:sensitive", permission=Permission.MANAGE_POLICIES),
        Visit("settings:fields"),
        Visit("settings:field_new", permission=FIELDS),
        Visit("settings:field_new", permission=FIELDS, post={"key": "a", "kind": "text", "consequence": "low"}),
        Visit("settings:field_starter", permission=FIELDS, post={"key": "language"}),
        Visit("settings:field", field, FIELDS),
        Visit("settings:field_remove", field, FIELDS, post={}),
        Visit("settings:keys", permission=ADMINISTER),
        Visit("settings:key_new", permission=ADMINISTER),
        Visit("settings:key_new", permission=ADMINISTER, post={"name": MARKUP, "role": "agent", "purposes": MARKUP}),
        Visit("settings:key", key, ADMINISTER),
        Visit("settings:key_first_call", key, ADMINISTER, is_page=False),
        Visit("settings:key_revoke", key, ADMINISTER, post={}),
        Visit("settings:team"),
        Visit("settings:invite", permission=ADMINISTER),
        Visit("settings:invite", permission=ADMINISTER, post={"email": "a@example.com", "role": "administrator"}),
        Visit("settings:invitation_renew", invitation, ADMINISTER, post={}),
        Visit("settings:invitation_withdraw", invitation, ADMINISTER, post={}),
        Visit("settings:member", member, ADMINISTER),
        Visit("settings:member", member, ADMINISTER, post={"role": "administrator"}),
        Visit("settings:member_remove", member, ADMINISTER, post={}),
        Visit("settings:member_reset_password", member, ADMINISTER, post={}),
        Visit("settings:member_reset_two_step", member, ADMINISTER, post={}),
        Visit("settings:workspace", permission=ADMINISTER),
        Visit("settings:workspace", permission=ADMINISTER, post={"name": "Renamed", "time_zone": "UTC"}),
        Visit("settings:account"),
    ]


def grow(scene, count):
    here, names = {"workspace": scene.workspace}, [marker() for _ in range(count)]
    Field.objects.bulk_create(Field(key=name, schema={}, consequence="low", **here) for name in names)
    ApiKey.objects.bulk_create(ApiKey(name=name, digest=name, role="agent", **here) for name in names)
    users = User.objects.bulk_create(User(email=f"{name}@example.com") for name in names)
    Membership.objects.bulk_create(Membership(user=user, role="viewer", **here) for user in users)
    lapsed = {"role": "viewer", "expires_at": timezone.now(), **here}
    Invitation.objects.bulk_create(Invitation(email=f"{name}@example.org", digest=name, **lapsed) for name in names)
