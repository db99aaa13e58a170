from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from annotator.projects import accounts, invitations, views

sign_in = LoginView.as_view(template_name="projects/sign_in.html", form_class=accounts.SignInForm)

urlpatterns = [
    path("sign-in/", sign_in, name="sign_in"),
    path("sign-in/<slug:secret>/", accounts.use_link, name="use_link"),
    path("invitation/<slug:secret>/", invitations.invitation_page, name="invitation"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("account/", accounts.account, name="account"),
    path("new/", views.new_project, name="new_project"),
    path("p/<slug:slug>/guidelines/", views.guidelines, name="guidelines"),
    path("p/<slug:slug>/events/", views.events, name="events"),
    path("p/<slug:slug>/events/<int:pk>/", views.events, name="event"),
]
