from django.urls import path

from annotator.crowd import views, workers

urlpatterns = [
    path("study/<slug:key>/", workers.study_page, name="study"),
    path("study/<slug:key>/progress/", workers.progress, name="study_progress"),
    path("p/<slug:slug>/studies/", views.studies, name="studies"),
    path("p/<slug:slug>/studies/<int:pk>/", views.studies, name="change_study"),
    path("p/<slug:slug>/studies/<int:pk>/participants.csv", views.participants, name="participants"),
    path("p/<slug:slug>/checks/", views.checks, name="checks"),
    path("p/<slug:slug>/checks/new/", views.new_check, name="new_check"),
    path("p/<slug:slug>/checks/<int:pk>/", views.change_check, name="change_check"),
    path("p/<slug:slug>/practice/", views.practice, name="practice"),
    path("p/<slug:slug>/people/", views.people, name="people"),
    path("p/<slug:slug>/people/<int:pk>/", views.change_person, name="change_person"),
]
