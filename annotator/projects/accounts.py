"""Signing in, and a person's own account."""

from datetime import timedelta
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from annotator.projects.account_models import SignInAttempt
from annotator.projects.authority import account_named
from annotator.projects.models import User
from annotator.projects.tokens import new_token, use_sign_in_link, void_links, working_link

# A name is locked after this many wrong passwords within this time.
MAX_ATTEMPTS = 10
ATTEMPT_WINDOW = timedelta(minutes=15)


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        account = account_named(typed)
        return account.username if account else typed

    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "").lower()[:150]
        SignInAttempt.objects.filter(at__lt=timezone.now() - ATTEMPT_WINDOW).delete()
        # Stored before the password is tried, so that guesses sent all at once are counted too.
        SignInAttempt.objects.create(username=username)
        attempts = SignInAttempt.objects.filter(username=username)
        if attempts.count() > MAX_ATTEMPTS:
            raise ValidationError(_("Too many tries. Wait 15 minutes, or ask an admin for a sign-in link."))
        cleaned = super().clean()
        if self.get_user():
            attempts.delete()
        return cleaned


@never_cache
def use_link(request: HttpRequest, secret: str) -> HttpResponse:
    # Chat and mail programs fetch a link to preview it. Only a browser that opens it may use it up.
    opened = request.headers.get("Sec-Fetch-Mode") == "navigate" and "Sec-Purpose" not in request.headers
    if request.method != "POST":
        link = working_link(secret) if request.user.is_authenticated else None
        if link and link.user != request.user:
            return render(request, "projects/use_link.html", {"other": link.user})
        if not opened:
            return render(request, "projects/use_link.html")
    if user := use_sign_in_link(secret):
        login(request, user)
        request.session["came_by_link"] = True
    elif not request.user.is_authenticated:
        return render(request, "projects/use_link.html", {"spent": True}, status=410)
    else:
        messages.warning(request, _("That link was used already or has expired. You are still signed in as before."))
    return redirect("home")


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    action = request.POST.get("action")
    # A new link is how someone who forgot their password gets back in, so it must let them set another.
    knows_password = user.has_usable_password() and not request.session.get("came_by_link")
    form_class = PasswordChangeForm if knows_password else SetPasswordForm
    form = form_class(user, request.POST if action == "password" else None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        void_links(user)
        request.session.pop("came_by_link", None)
        messages.success(request, _("Your password is set."))
        return redirect("account")
    if action == "revoke":
        hints = [hint for hint in request.POST.getlist("hint") if hint.isalnum()]
        user.tokens.filter(hint__in=hints).delete()
        return redirect("account")
    token = new_token(user) if action == "token" else None
    context = {"form": form, "token": token, "tokens": user.tokens.order_by("id")}
    return render(request, "projects/account.html", context)
