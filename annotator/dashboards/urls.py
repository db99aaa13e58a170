from django.urls import path

from annotator.dashboards.views import agreement, changes, corpus, posts, progress

urlpatterns = [
    path("p/<slug:slug>/agreement/", agreement.page, name="agreement"),
    path("p/<slug:slug>/progress/", progress.page, name="progress"),
    path("p/<slug:slug>/progress/offer-again/", progress.offer_again, name="offer_again"),
    path("p/<slug:slug>/posts/", posts.browse, name="posts"),
    path("p/<slug:slug>/posts/send-again/", posts.send_again, name="send_again"),
    path("p/<slug:slug>/posts/<int:pk>/", posts.post, name="post"),
    path("p/<slug:slug>/posts/<int:pk>/reopen/", posts.reopen, name="reopen"),
    path("p/<slug:slug>/posts/<int:pk>/reopen/<int:mention>/", posts.reopen, name="reopen"),
    path("p/<slug:slug>/map/", corpus.mention_map, name="mention_map"),
    path("p/<slug:slug>/statistics/", corpus.statistics, name="statistics"),
    path("p/<slug:slug>/inconsistencies/", corpus.inconsistencies, name="inconsistencies"),
    path("p/<slug:slug>/pilot/", changes.pilot_page, name="pilot"),
    path("p/<slug:slug>/pilot/<int:pk>/", changes.pilot_page, name="pilot_round"),
    path("p/<slug:slug>/pilot/start/", changes.start_pilot, name="start_pilot"),
    path("p/<slug:slug>/pilot/<int:pk>/close/", changes.close_pilot, name="close_pilot"),
    path("p/<slug:slug>/types/merge/", changes.merge_types, name="merge_types"),
    path("api/projects/<slug:slug>/agreement/", agreement.api),
]
