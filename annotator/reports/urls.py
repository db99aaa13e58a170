from django.urls import path

from annotator.reports.views import agreement, corpus, pilot, posts, progress

urlpatterns = [
    path("p/<slug:slug>/agreement/", agreement.page, name="agreement"),
    path("p/<slug:slug>/progress/", progress.page, name="progress"),
    path("p/<slug:slug>/posts/", posts.browse, name="posts"),
    path("p/<slug:slug>/posts/<int:pk>/", posts.post, name="post"),
    path("p/<slug:slug>/map/", corpus.mention_map, name="mention_map"),
    path("p/<slug:slug>/statistics/", corpus.statistics, name="statistics"),
    path("p/<slug:slug>/inconsistencies/", corpus.inconsistencies, name="inconsistencies"),
    path("p/<slug:slug>/pilot/", pilot.pilot_page, name="pilot"),
    path("p/<slug:slug>/pilot/<int:pk>/", pilot.pilot_page, name="pilot_round"),
    path("api/projects/<slug:slug>/agreement/", agreement.api),
]
