from django.urls import path

from annotator.crowd import views

urlpatterns = [
    path("p/<slug:slug>/studies/", views.studies, name="studies"),
    path("p/<slug:slug>/studies/<int:pk>/", views.studies, name="change_study"),
    path("p/<slug:slug>/studies/<int:pk>/participants.csv", views.participants, name="participants"),
    path("p/<slug:slug>/checks/", views.checks, name="checks"),
    path("p/<slug:slug>/checks/new/", views.new_check, name="new_check"),
    path("p/<slug:slug>/checks/<int:pk>/", views.change_check, name="change_check"),
    path("p/<slug:slug>/people/", views.people, name="people"),
    path("p/<slug:slug>/people/<int:pk>/", views.change_person, name="change_person"),
]
