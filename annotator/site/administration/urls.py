from django.urls import path

from annotator.site.administration import members, pilots, pins, project_settings, reopening, types

urlpatterns = [
    path("p/<slug:slug>/settings/", project_settings.settings_page, name="settings"),
    path("p/<slug:slug>/types/", types.types_page, name="types"),
    path("p/<slug:slug>/types/<int:pk>/", types.types_page, name="type"),
    path("p/<slug:slug>/types/merge/", types.merge_page, name="merge_types"),
    path("p/<slug:slug>/members/", members.members, name="members"),
    path("p/<slug:slug>/members/<int:pk>/", members.edit_member, name="member"),
    path("api/projects/<slug:slug>/members/", members.list_members),
    path("p/<slug:slug>/pilot/start/", pilots.start_pilot, name="start_pilot"),
    path("p/<slug:slug>/pilot/<int:pk>/close/", pilots.close_pilot, name="close_pilot"),
    path("p/<slug:slug>/progress/offer-again/", reopening.offer_again, name="offer_again"),
    path("p/<slug:slug>/posts/send-again/", reopening.send_again, name="send_again"),
    path("p/<slug:slug>/posts/<int:pk>/reopen/", reopening.reopen, name="reopen"),
    path("p/<slug:slug>/posts/<int:pk>/reopen/<int:mention>/", reopening.reopen, name="reopen"),
    path("p/<slug:slug>/gazetteers/replace-pin/", pins.replace, name="replace_pin"),
    path("p/<slug:slug>/gazetteers/restore-pin/", pins.undo, name="restore_pin"),
    path("p/<slug:slug>/gazetteers/resend/", pins.resend, name="resend_unresolvable"),
]
