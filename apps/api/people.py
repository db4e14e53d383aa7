"""Teams' members and invitations, and the caller's own tokens."""

from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import exceptions, serializers, views
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts import members, tokens
from apps.accounts.models import ApiToken, Invitation, Membership, Role, User
from apps.api.base import Resource, filter_set, gone, one_of
from apps.api.fields import Reference, TeamField, team_slug
from apps.matches.models import Match


class UserSerializer(serializers.ModelSerializer[User]):
    is_site_admin = serializers.BooleanField(source="is_superuser", read_only=True)

    class Meta:
        model = User
        fields = read_only_fields = ("id", "name", "email", "is_site_admin")


class Me(views.APIView):
    @extend_schema(responses=UserSerializer)
    def get(self, request: Request) -> Response:
        """Read the user whose token this is."""
        return Response(UserSerializer(request.user).data)  # type: ignore[arg-type]


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = read_only_fields = ("id", "name", "is_read_only", "expires_at", "last_used_at", "created_at")


class Tokens(Resource):
    model, serializer_class = ApiToken, TokenSerializer

    def rows(self, role: Role) -> Any:
        return self.user.tokens.all()

    def destroy(self, request: Request, **_: Any) -> Response:
        """Revoke a token. New ones are made in the browser or with `sadc token`."""
        tokens.revoke_token(self.get_object())
        return gone()


class MemberSerializer(serializers.ModelSerializer[Membership]):
    team, user = team_slug(), UserSerializer(read_only=True)

    class Meta:
        model = Membership
        fields = ("id", "team", "user", "role", "joined_at")
        read_only_fields = ("id",)


class Members(Resource):
    model, serializer_class = Membership, MemberSerializer
    read_role = write_role = Role.ADMIN
    orderings, ordering = ("joined_at", "role"), "joined_at"
    filterset_class = filter_set("Member", role=one_of("role", Role.choices))

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team", "user")

    def holds_secrets_in(self, action: str) -> bool:
        return action == "sign_in_link"

    def partial_update(self, request: Request, **_: Any) -> Response:
        """Change a member's role."""
        member = self.get_object()
        members.change_role(member, Role(self.sent(MemberSerializer).get("role", member.role)))
        return Response(MemberSerializer(Membership.objects.get(id=member.id)).data)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Remove a member. Their marks stay."""
        members.remove(self.get_object())
        return gone()

    @extend_schema(request=None, responses={201: inline_serializer("SignInLink", {"link": serializers.CharField()})})
    @action(detail=True, methods=["post"], url_path="sign-in-link")
    def sign_in_link(self, request: Request, **_: Any) -> Response:
        """Make a link that signs another member in once."""
        if (member := self.get_object()).user == self.user:
            raise exceptions.PermissionDenied("A token cannot be turned into a way to sign in as its own user.")
        return Response({"link": members.issue_sign_in_link(member.user, by=self.user)}, 201)


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    team, link = team_slug(), serializers.CharField(read_only=True)
    match = serializers.UUIDField(source="match_id", read_only=True, allow_null=True)

    class Meta:
        model = Invitation
        fields = read_only_fields = ("id", "team", "role", "link", "match", "uses", "expires_at", "created_at")


class NewInvitationSerializer(serializers.Serializer[Any]):
    team = TeamField(Role.ANALYST, settled_by="match")
    role = serializers.ChoiceField(Role.choices, default=Role.FAN)
    days = serializers.IntegerField(
        min_value=1, max_value=3650, default=7, allow_null=True, help_text="Null for no end."
    )
    match = Reference(
        lambda user: Match.objects.for_user(user, Role.ANALYST), required=False, help_text="Where a fan is taken."
    )


class Invitations(Resource):
    model, serializer_class, holds_secrets = Invitation, InvitationSerializer, True
    filterset_class = filter_set("Invitation", role=one_of("role", Role.choices))

    def rows(self, role: Role) -> Any:
        return Invitation.objects.managed_by(self.user).usable()

    def prepared(self, rows: Any) -> Any:
        return rows.select_related("team")

    @extend_schema(request=NewInvitationSerializer)
    def create(self, request: Request) -> Response:
        """Make a link into a team. Analysts can invite only fans, to a match."""
        sent = self.sent(NewInvitationSerializer)
        team, role, match = sent["team"], Role(sent["role"]), sent.get("match")
        if (role != Role.FAN or not match) and not team.allows(self.user, Role.ADMIN):
            raise exceptions.PermissionDenied("Analysts can invite only fans, and must name a match.")
        return self.shown(members.invite(team, role, days=sent["days"], by=self.user, match_id=match and match.id), 201)

    def destroy(self, request: Request, **_: Any) -> Response:
        """Revoke an invitation."""
        members.revoke(self.get_object())
        return gone()
