from django.urls import path

from annotator.workbench import guidelines, items, labeling_api, linking_api, own_answers, pages, practice, study_page
from annotator.workflow.stages import PHASES, Stage

urlpatterns = [
    path("p/<slug:slug>/label/", pages.label, name="label"),
    path("p/<slug:slug>/review/", pages.review, name="review"),
    path("p/<slug:slug>/link/", pages.link, name="link"),
    path("p/<slug:slug>/answers/", own_answers.answers_page, name="own_answers"),
    path("p/<slug:slug>/practice/", practice.practice_page, name="practice"),
    path("go/<int:pk>/<int:number>/", pages.post_link, name="post_link"),
    path("study/<slug:key>/", study_page.study_page, name="study"),
    path("study/<slug:key>/progress/", study_page.progress, name="study_progress"),
    path("api/projects/<slug:slug>/guidelines/", guidelines.current_guidelines),
    path("api/projects/<slug:slug>/labeling/next/", labeling_api.next_to_label),
    path("api/projects/<slug:slug>/labeling/answers/", own_answers.list_answers, {"page": "label"}),
    path("api/labeling/<int:pk>/", labeling_api.labeling_item),
    path("api/labeling/<int:pk>/skip/", items.skip, {"stages": [Stage.LABEL]}),
    path("api/projects/<slug:slug>/review/next/", labeling_api.next_to_review),
    path("api/projects/<slug:slug>/review/answers/", own_answers.list_answers, {"page": "review"}),
    path("api/review/<int:pk>/", labeling_api.review_item),
    path("api/review/<int:pk>/skip/", items.skip, {"stages": [Stage.REVIEW]}),
    path("api/projects/<slug:slug>/linking/next/", linking_api.next_to_link),
    path("api/projects/<slug:slug>/linking/answers/", own_answers.list_answers, {"page": "link"}),
    path("api/linking/<int:pk>/", linking_api.linking_item),
    path("api/linking/<int:pk>/skip/", items.skip, {"stages": list(PHASES)}),
    path("api/linking/<int:pk>/related/", linking_api.related_posts),
]
