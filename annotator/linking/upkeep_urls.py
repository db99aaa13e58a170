from django.urls import path

from annotator.linking import upkeep

urlpatterns = [
    path("p/<slug:slug>/gazetteers/replace-pin/", upkeep.replace, name="replace_pin"),
    path("p/<slug:slug>/gazetteers/restore-pin/", upkeep.undo, name="restore_pin"),
    path("p/<slug:slug>/gazetteers/resend/", upkeep.resend, name="resend_unresolvable"),
]
