from django.urls import path

from annotator.crowd.views import checks, people, studies

urlpatterns = [
    path("p/<slug:slug>/studies/", studies.studies_page, name="studies"),
    path("p/<slug:slug>/studies/<int:pk>/", studies.studies_page, name="change_study"),
    path("p/<slug:slug>/studies/<int:pk>/participants.csv", studies.participants_csv, name="participants"),
    path("p/<slug:slug>/checks/", checks.checks_page, name="checks"),
    path("p/<slug:slug>/checks/new/", checks.new_check, name="new_check"),
    path("p/<slug:slug>/checks/<int:pk>/", checks.change_check, name="change_check"),
    path("p/<slug:slug>/people/", people.people_page, name="people"),
    path("p/<slug:slug>/people/<int:pk>/", people.change_person, name="change_person"),
]
