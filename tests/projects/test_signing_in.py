from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.projects.account_models import ApiToken, SignInLink
from annotator.projects.tokens import new_sign_in_path, new_token

BROWSER = {"Sec-Fetch-Mode": "navigate"}
PASSWORD = "a long enough phrase"


def signed_in(client):
    return client.get("/account/").status_code == 200


def test_a_visitor_gets_the_sign_in_page(client, db):
    assert "Sign in" in client.get("/", follow=True).text


def test_a_link_works_once_and_a_preview_does_not_use_it_up(team):
    path, preview, first, second = new_sign_in_path(team.person().member.user), Client(), Client(), Client()
    assert preview.get(path).status_code == 200
    first.get(path, headers=BROWSER)
    assert second.post(path).status_code == 410
    assert [signed_in(client) for client in (preview, first, second)] == [False, True, False]


def test_a_link_expires(team, client):
    path = new_sign_in_path(team.person().member.user)
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post(path).status_code == 410


def test_a_token_is_stored_hashed_and_can_be_revoked(team, client):
    admin = team.person("admin")
    token = new_token(admin.member.user)
    headers = {"Authorization": f"Token {token}"}
    assert token not in str(list(ApiToken.objects.values()))
    assert client.get("/api/projects/flood/members/", headers=headers).status_code == 200
    admin.client.post("/account/", {"action": "revoke", "hint": token[:6]})
    assert client.get("/api/projects/flood/members/", headers=headers).status_code == 401


def test_a_password_can_be_set_and_guessing_it_is_cut_short(team):
    person = team.person(name="nour")
    person.client.post("/account/", {"action": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})

    def sign_in(password):
        return Client().post("/sign-in/", {"username": "nour", "password": password})

    assert sign_in(PASSWORD).status_code == 302
    for guess in range(10):
        sign_in(str(guess))
    assert "Too many tries" in sign_in(PASSWORD).text


def test_a_session_needs_the_csrf_token(team):
    client = Client(enforce_csrf_checks=True)
    client.force_login(team.person().member.user)
    assert client.post("/api/projects/flood/labeling/next/").status_code == 403


@pytest.mark.parametrize(("name", "typed"), [("nour", "Nour"), ("Émile", "éMILE"), ("a.b+c", "A.B+C")])
def test_letter_case_does_not_matter_when_signing_in(team, name, typed):
    user = team.person(name=name).member.user
    user.set_password(PASSWORD)
    user.save()
    assert Client().post("/sign-in/", {"username": typed, "password": PASSWORD}).status_code == 302


def test_a_new_link_or_a_new_password_voids_older_links(team):
    person = team.person()
    first, second = (new_sign_in_path(person.member.user) for _ in range(2))
    assert Client().post(first).status_code == 410
    person.client.post("/account/", {"action": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
    assert Client().post(second).status_code == 410


def test_someone_who_is_signed_in_is_asked_before_becoming_another(team):
    admin, path = team.person("admin", name="ada"), new_sign_in_path(team.person(name="sara").member.user)
    assert "this link is for “sara”" in admin.client.get(path, headers=BROWSER).text
    assert admin.client.get("/account/").context["user"].username == "ada"
    admin.client.post(path)
    assert admin.client.get("/account/").context["user"].username == "sara"
