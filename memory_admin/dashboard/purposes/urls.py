from django.urls import path

from memory_admin.dashboard.purposes import answers, declaring, processing, restrictions

app_name = "purposes"
urlpatterns = [
    path("", declaring.Purposes.as_view(), name="index"),
    path("new/", declaring.PurposeEditor.as_view(), name="new"),
    path("<uuid:id>/", declaring.PurposeEditor.as_view(), name="edit"),
    path("<uuid:id>/remove/", declaring.RemovePurpose.as_view(), name="remove"),
    path("requirement/", declaring.Requirement.as_view(), name="requirement"),
    path("processing/", processing.ProcessingFacts.as_view(), name="processing"),
    path("answers/", answers.Answers.as_view(), name="answers"),
    path("restrictions/", restrictions.Restrictions.as_view(), name="restrictions"),
    path("restrictions/<uuid:id>/lift/", restrictions.Lift.as_view(), name="lift"),
]
