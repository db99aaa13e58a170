from django.urls import path

from annotator.operations import job_views, removal_views

urlpatterns = [
    path("p/<slug:slug>/activity/", job_views.activity, name="activity"),
    path("api/projects/<slug:slug>/jobs/<int:pk>/", job_views.job_status, name="job_status"),
    path("api/projects/<slug:slug>/jobs/<int:pk>/cancel/", job_views.change_job, {"action": "cancel"}),
    path("api/projects/<slug:slug>/jobs/<int:pk>/retry/", job_views.change_job, {"action": "retry"}),
    path("p/<slug:slug>/imports/delete/", removal_views.delete_posts, name="delete_posts"),
    path("p/<slug:slug>/posts/<int:pk>/delete/", removal_views.delete_post, name="delete_post"),
    path("api/projects/<slug:slug>/posts/delete/", removal_views.delete_by_api),
]
