import hashlib
import secrets
import uuid
from typing import Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.contrib.auth.base_user import BaseUserManager
from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

_Row = TypeVar("_Row", bound=models.Model)


class Role(models.TextChoices):
    """From the most rights to the fewest. Each role can do all that the ones below it can."""

    ADMIN = "admin"
    ANALYST = "analyst"
    VIEWER = "viewer"
    FAN = "fan"

    def and_above(self) -> list[str]:
        return Role.values[: Role.values.index(self) + 1]


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str | None, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower() if email else None, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_superuser=True, is_staff=True, **fields)


class User(AbstractUser):
    """A superuser is the site admin, who runs the installation and is an admin of every team."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # A fan joins with a name alone.
    email = models.EmailField(unique=True, null=True)  # type: ignore[assignment]  # noqa: DJ001
    name = models.CharField(max_length=100, blank=True)
    # It was typed while anyone could sign up, so it may be someone else's.
    is_email_in_doubt = models.BooleanField(default=False)
    # The row stays, with nothing personal in it, so that the person's marks still count as one voter's.
    is_deleted = models.BooleanField(default=False)
    username = first_name = last_name = None  # type: ignore[assignment]

    USERNAME_FIELD = "email"
    REQUIRED_FIELDS = []

    objects: ClassVar[UserManager] = UserManager()

    def __str__(self) -> str:
        return "Deleted account" if self.is_deleted else self.name or self.email or ""


class TeamScoped(models.QuerySet[_Row]):
    """Rows that belong to a team. Every query for a page starts from `for_user`."""

    team_path = "team"

    def for_user(self, user: User | AnonymousUser, role: Role = Role.VIEWER) -> Self:
        if isinstance(user, AnonymousUser):
            return self.none()
        if user.is_superuser:
            return self.all()
        teams = Membership.objects.filter(user=user, role__in=role.and_above()).values("team_id")
        return self.filter(**{f"{self.team_path}__in": teams})


class TeamQuerySet(TeamScoped["Team"]):
    team_path = "id"


class Team(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    quota_gb = models.FloatField(
        "storage quota (GB)",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(1e9)],
        help_text="For its recordings, as they were uploaded. Leave it empty for the site's usual quota.",
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = TeamQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("matches", args=[self.slug])

    def role_of(self, user: User) -> str | None:
        return (
            Role.ADMIN
            if user.is_superuser
            else self.memberships.filter(user=user).values_list("role", flat=True).first()
        )

    def allows(self, user: User | AnonymousUser, role: Role) -> bool:
        return isinstance(user, User) and self.role_of(user) in role.and_above()


class MembershipQuerySet(TeamScoped["Membership"]):
    pass


class Membership(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    joined_at = models.DateTimeField(auto_now_add=True)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="one_role_per_team")]


def new_token() -> str:
    return secrets.token_urlsafe(16)


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class InvitationQuerySet(TeamScoped["Invitation"]):
    def usable(self) -> Self:
        return self.filter(models.Q(expires_at=None) | models.Q(expires_at__gt=timezone.now()), closed_at=None)

    def managed_by(self, user: User) -> Self:
        """Analysts invite fans, and admins anyone."""
        return self.for_user(user, Role.ANALYST).filter(role=Role.FAN) | self.for_user(user, Role.ADMIN)


class Invitation(models.Model):
    """A link into a team. A fan's can be shared widely; any other role's admits one person."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    # Kept readable, so that the link and its QR code can be shown again.
    token = models.CharField(max_length=40, unique=True, default=new_token)
    # The match that a fan is taken to. Not a foreign key, because matches lie above this app.
    match_id = models.UUIDField(null=True)
    uses = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = InvitationQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]

    @property
    def link(self) -> str:
        return f"{settings.PUBLIC_URL}{reverse('join', args=[self.token])}"


class SignInLink(models.Model):
    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    token_hash = models.CharField(max_length=64, unique=True)
    issued_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class ApiToken(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    token_hash = models.CharField(max_length=64, unique=True)
    is_read_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-created_at"]

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()


class KeyedRequest(models.Model):
    """An API request that came with an idempotency key. It has no status until it has been answered."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(null=True)
    body = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    location = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_request_per_key")]


class SigningKey(models.Model):
    """The one key that all of an installation's machines sign with, where they share nothing but the database."""

    key = models.TextField()
