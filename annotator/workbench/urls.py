from django.urls import path

from annotator.workbench import guidelines, own_answers

urlpatterns = [
    path("p/<slug:slug>/answers/", own_answers.answers_page, name="own_answers"),
    path("api/projects/<slug:slug>/labeling/answers/", own_answers.list_answers, {"page": "label"}),
    path("api/projects/<slug:slug>/review/answers/", own_answers.list_answers, {"page": "review"}),
    path("api/projects/<slug:slug>/linking/answers/", own_answers.list_answers, {"page": "link"}),
    path("api/projects/<slug:slug>/guidelines/", guidelines.current_guidelines),
]
