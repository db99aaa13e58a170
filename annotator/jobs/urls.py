from django.urls import path

from annotator.jobs import views

urlpatterns = [
    path("p/<slug:slug>/activity/", views.activity, name="activity"),
    path("api/projects/<slug:slug>/jobs/<int:pk>/", views.job_status, name="job_status"),
    path("api/projects/<slug:slug>/jobs/<int:pk>/cancel/", views.change_job, {"action": "cancel"}),
    path("api/projects/<slug:slug>/jobs/<int:pk>/retry/", views.change_job, {"action": "retry"}),
]
