"""Who may act for whom, across the projects “flood” and “other”."""

import pytest
from django.test import Client

from annotator.projects.models import Member, User
from annotator.projects.services import add_member
from tests.browser import serious_faults
from tests.team import Team


@pytest.fixture
def other(db):
    return Team("other")


def on_members_page(admin, **fields):
    return admin.client.post(f"/p/{admin.member.project.slug}/members/", fields)


def link_for(admin, member):
    return on_members_page(admin, link_for=member.pk).context["link"]


def invite(admin, name):
    return on_members_page(admin, username=name, roles=["annotator"]).context


def works(link):
    return Client().post(link).status_code == 302


def remove(admin, member):
    admin.client.post(f"/p/{member.project.slug}/members/{member.pk}/", {"roles": member.roles, "remove": ""})


def is_in(person, project):
    return person.client.get(f"/p/{project.slug}/guidelines/").status_code == 200


def test_a_new_name_gets_an_account_and_a_link(team):
    assert works(invite(team.person("admin"), "fresh")["link"])


@pytest.mark.parametrize("change", ["joins another project", "becomes operator", "maker removed", "maker demoted"])
def test_a_link_carries_no_more_than_its_maker_may_give_when_it_is_used(team, other, change):
    maker, bob = team.person("admin"), team.person(name="bob")
    link = link_for(maker, bob.member)
    if change == "joins another project":
        add_member(other.project, "bob", ["admin"])
    elif change == "becomes operator":
        User.objects.filter(username="bob").update(is_superuser=True)
    elif change == "maker removed":
        remove(team.person("admin"), maker.member)
    else:
        Member.objects.filter(pk=maker.member.pk).update(roles=["meta"])
    assert not works(link)


def test_only_an_admin_of_all_of_an_accounts_projects_or_the_operator_makes_its_link(team, other):
    bob, ada, both, operator = team.person(name="bob"), team.person("admin"), team.person("admin"), team.person("admin")
    add_member(other.project, "bob", ["annotator"])
    add_member(other.project, both.member.name, ["admin"])
    User.objects.filter(pk=operator.member.user_id).update(is_superuser=True)
    assert (link_for(ada, bob.member), link_for(ada, operator.member), link_for(ada, ada.member)) == (None, None, None)
    assert works(link_for(both, bob.member))
    assert works(link_for(operator, bob.member))


@pytest.mark.parametrize(("name", "typed"), [("sara", "Sara"), ("émile", "Émile")])
def test_inviting_a_members_namesake_changes_nothing(team, name, typed):
    sara = team.person("expert", name=name)
    page = on_members_page(team.person("admin"), username=typed, roles=["admin"])
    sara.member.refresh_from_db()
    assert ("is a member already" in page.text, "/sign-in/" in page.text, sara.member.roles) == (
        True,
        False,
        ["expert"],
    )


def test_an_existing_account_joins_only_when_its_holder_accepts_the_link(team, other):
    sara, admin = other.person(name="sara"), team.person("admin")
    add_member(other.project, admin.member.name, ["admin"])
    page = invite(admin, "Sara")
    invitation = page["invitation_link"]
    for client in (Client(), admin.client):
        assert "for the account “sara”" in client.post(invitation).text
    assert sara.client.get(invitation).status_code == 200
    assert (page["link"], is_in(sara, team.project)) == (None, False)
    assert [sara.client.post(invitation).status_code for _ in range(2)] == [302, 302]
    assert team.project.members.get(user=sara.member.user).roles == ["annotator"]


@pytest.mark.parametrize("end", ["declined", "withdrawn", "replaced", "maker removed"])
def test_an_invitation_that_has_ended_lets_nobody_in(team, other, end):
    sara, admin = other.person(name="sara"), team.person("admin")
    invitation = invite(admin, "sara")["invitation_link"]
    if end == "declined":
        sara.client.post(invitation, {"decline": ""})
    elif end == "withdrawn":
        on_members_page(admin, withdraw=team.project.invitations.get().pk)
    elif end == "replaced":
        invite(admin, "sara")
    else:
        remove(team.person("admin"), admin.member)
    sara.client.post(invitation)
    assert (sara.client.get(invitation).status_code, is_in(sara, team.project)) == (410, False)


def test_another_projects_admin_cannot_spoil_an_accounts_links(team, other):
    sara, theirs, admin = other.person(name="sara"), other.person("admin"), team.person("admin")
    invitation = invite(admin, "sara")["invitation_link"]
    assert works(link_for(theirs, sara.member))
    sara.client.post(invitation)
    joined = team.project.members.get(name="sara")
    remove(admin, joined)
    on_members_page(admin, bring_back=joined.pk)
    assert not is_in(sara, team.project)
    assert works(link_for(theirs, sara.member))


def test_a_removed_member_is_brought_back_on_purpose_and_never_by_their_name(team):
    sara, admin = team.person("expert", name="sara"), team.person("admin")
    old_link = link_for(admin, sara.member)
    remove(admin, sara.member)
    assert (invite(admin, "Sara")["link"], is_in(sara, team.project), works(old_link)) == (None, False, False)
    on_members_page(admin, bring_back=sara.member.pk)
    assert is_in(sara, team.project)
    assert not team.project.invitations.exists()


@pytest.mark.parametrize("field", ["link_for", "bring_back", "withdraw"])
@pytest.mark.parametrize("value", ["9" * 5000, "9" * 30, "", "²"], ids=["huge", "large", "empty", "odd"])
def test_an_id_that_names_nobody_is_a_404(team, field, value):
    assert on_members_page(team.person("admin"), **{field: value}).status_code == 404


def test_a_member_of_another_project_is_not_found(team, other):
    assert on_members_page(team.person("admin"), link_for=other.person().member.pk).status_code == 404


def test_an_invitation_is_sent_and_accepted_in_the_browser(team, other, open_as):
    sara = other.person(name="sara")
    page = open_as(team.person("admin"), "members/")
    page.get_by_label("Username").fill("Sara")
    page.get_by_role("button", name="Invite").click()
    invitation = page.locator("#invitation").input_value()
    assert serious_faults(page) == []
    hers = open_as(sara, viewport={"width": 375, "height": 667})
    hers.goto(invitation)
    assert serious_faults(hers) == []
    hers.get_by_role("button", name="Accept").click()
    hers.wait_for_url("**/p/flood/")
    assert is_in(sara, team.project)
