import uuid
from typing import Any, ClassVar, Self, TypeVar

from django.contrib.auth.base_user import BaseUserManager
from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.db import models
from django.urls import reverse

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
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.strip().lower(), **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(email, password, is_superuser=True, is_staff=True, **fields)


class User(AbstractUser):
    """A superuser is the site admin, who runs the installation and is an admin of every team."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    username = first_name = last_name = None  # type: ignore[assignment]

    USERNAME_FIELD = "email"
    REQUIRED_FIELDS = []

    objects: ClassVar[UserManager] = UserManager()

    def __str__(self) -> str:
        return self.name or self.email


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
    created_at = models.DateTimeField(auto_now_add=True)

    objects = TeamQuerySet.as_manager()

    class Meta:
        ordering = ["name"]

    def get_absolute_url(self) -> str:
        return reverse("matches", args=[self.slug])

    def allows(self, user: User | AnonymousUser, role: Role) -> bool:
        return Team.objects.for_user(user, role).filter(id=self.id).exists()


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "team"], name="one_role_per_team")]
