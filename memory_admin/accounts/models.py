import secrets
import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from memory_admin.addresses import home_of
from records.db.joined import fetch_all_joined
from records.models import Workspace
from records.models.columns import Identified, JSONText
from records.permissions import MemberRole


class User(AbstractBaseUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    time_zone = models.CharField(max_length=64, blank=True)  # empty means the workspace's
    wants_review_mail = models.BooleanField(default=False)
    is_active = models.BooleanField(default=True)
    sign_in_stamp = models.CharField(max_length=32, blank=True)  # sessions and reset links hold only while it stays
    # Reset links for this user, and those that they made, hold only while this stays too.
    link_stamp = models.CharField(max_length=32, blank=True, default="", db_default="")

    objects = BaseUserManager["User"]()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    @property
    def display_name(self) -> str:
        return self.name or self.email

    @property
    def is_unclaimed(self) -> bool:
        """Only a name that a loaded export brought along: it opens nothing, and nobody has used it."""
        return not (self.last_login or self.has_usable_password() or self.memberships.exists())

    def is_administered_by(self, user_id: uuid.UUID | None) -> bool:
        """One account opens all of a user's workspaces, so resetting it takes an administrator of each."""
        administered = Membership.objects.filter(user=user_id, role=MemberRole.ADMINISTRATOR).values("workspace")
        if self.memberships.exists():
            return not self.memberships.exclude(workspace__in=administered).exists()
        # Someone who is in none any more is in the hands of whoever administers all that they left, and invites them.
        left = Membership.past_and_present.filter(user=self)
        is_invited_back = self.invitations().filter(workspace__in=left.values("workspace")).exists()
        return is_invited_back and not left.exclude(workspace__in=administered).exists()

    def invitations(self) -> models.QuerySet["Invitation"]:
        return Invitation.objects.filter(email=self.email, expires_at__gt=timezone.now())

    def get_session_auth_hash(self) -> str:
        return salted_hmac(self.sign_in_stamp, super().get_session_auth_hash(), algorithm="sha256").hexdigest()

    def end_sessions(self) -> None:
        self.sign_in_stamp = secrets.token_hex(16)
        self.save(update_fields=["sign_in_stamp"])

    def end_reset_links(self) -> None:
        self.link_stamp = secrets.token_hex(16)
        self.save(update_fields=["link_stamp"])


class CurrentMemberships(models.Manager["Membership"]):
    def get_queryset(self) -> models.QuerySet["Membership"]:
        return super().get_queryset().filter(left_at=None)

    def with_workspaces(self, user: User) -> list["Membership"]:
        """Written out, since every page asks it."""
        current = "r.user_id = %(user)s AND r.left_at IS NULL ORDER BY r.id"
        memberships = fetch_all_joined(Membership, ("workspace",), current, user=user.id)
        for each in memberships:
            each.user = user
        return memberships


class Membership(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=MemberRole.choices)
    purposes = JSONText(default=list)  # empty means any
    left_at = models.DateTimeField(null=True, blank=True)  # the row stays, so that the audit log can name them
    hides_checklist = models.BooleanField(default=False)

    objects = CurrentMemberships()
    past_and_present = models.Manager["Membership"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "workspace"], name="one_role_in_a_workspace")]

    @property
    def home(self) -> str:
        return home_of(self.workspace.slug)


class Invitation(Identified):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=20, choices=MemberRole.choices)
    purposes = JSONText(default=list)
    digest = models.CharField(max_length=64, unique=True)  # of the secret in the link
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workspace", "email"], name="one_invitation_per_address")]

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class RetiredSecrets(models.Model):
    """A pair of the installation's secrets that `rotate_secrets` replaced. Nothing starts with either again."""

    public_key = models.CharField(max_length=64, primary_key=True)  # of the receipt key
    secret_digest = models.CharField(max_length=64)


class SealedNote(models.Model):
    """What a sent form came to, encrypted with a key that only the browser can bring. See `notes.py`."""

    digest = models.CharField(max_length=64, primary_key=True)  # of that key
    sealed = models.TextField(blank=True)
    expires_at = models.DateTimeField(db_index=True)
