"""How django-allauth behaves here."""

from collections.abc import Sequence
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.http import HttpRequest
from django.urls import reverse


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def get_reset_password_from_key_url(self, key: str) -> str:
        # Not from the Host header, which the person asking for the reset controls.
        user, _, token = key.partition("-")
        path = reverse("account_reset_password_from_key", kwargs={"uidb36": user, "key": token})
        return f"{settings.PUBLIC_URL}{path}"

    def add_message(self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any) -> None:
        if not message_template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, message_template, *args, **kw)


class TerminalEmailBackend(BaseEmailBackend):
    """Prints mail as plain text. Django's console backend encodes it, which can break a link in two."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            print(f"\nTo: {', '.join(message.to)}\nSubject: {message.subject}\n\n{message.body}\n", flush=True)
        return len(email_messages)
