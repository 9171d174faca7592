from django.urls import path

from memory_admin.dashboard.retention import decisions, policies, proposals, sweeps

app_name = "retention"
urlpatterns = [
    path("", policies.Policies.as_view(), name="index"),
    path("policies/new/", proposals.NewPolicy.as_view(), name="policy_new"),
    path("policies/<uuid:id>/", proposals.EditPolicy.as_view(), name="policy"),
    path("policies/<uuid:id>/remove/", proposals.RemovePolicy.as_view(), name="policy_remove"),
    path("defaults/", proposals.EditDefaults.as_view(), name="defaults"),
    path("decisions/", decisions.Decisions.as_view(), name="decisions"),
    path("decisions/delete/", decisions.Delete.as_view(), name="delete"),
    path("decisions/extend/", decisions.Extend.as_view(), name="extend"),
    path("sweeps/", sweeps.Sweeps.as_view(), name="sweeps"),
    path("sweeps/schedule/", sweeps.EditSchedule.as_view(), name="schedule"),
    path("sweeps/run/", sweeps.RunNow.as_view(), name="run"),
    path("sweeps/unpause/", sweeps.Unpause.as_view(), name="unpause"),
]
