from django.urls import path

from memory_admin.dashboard.review import bulk, decisions, groups, spot_checks, tidy, views
from memory_admin.dashboard.review.queues import CANDIDATES, STALE

app_name = "review"
urlpatterns = [
    path("", views.QueuePage.as_view(queue=CANDIDATES), name="index"),
    path("all/", bulk.DecideAll.as_view(queue=CANDIDATES), name="index_all"),
    path("stale/", views.QueuePage.as_view(queue=STALE), name="stale"),
    path("stale/all/", bulk.DecideAll.as_view(queue=STALE), name="stale_all"),
    path("groups/", groups.GroupsPage.as_view(), name="groups"),
    path("groups/decide/", groups.decide, name="decide_groups"),
    path("groups/context/", groups.GroupContext.as_view(), name="group_context"),
    path("spot-checks/", spot_checks.SpotChecksPage.as_view(), name="spot_checks"),
    path("spot-checks/decide/", spot_checks.decide, name="decide_spot_checks"),
    path("spot-checks/<uuid:id>/context/", spot_checks.SpotCheckContext.as_view(), name="spot_check_context"),
    path("tidy/", tidy.TidyPage.as_view(), name="tidy"),
    path("tidy/decide/", tidy.decide, name="decide_pairs"),
    path("tidy/<uuid:id>/context/", tidy.PairContext.as_view(), name="pair_context"),
    path("decide/", decisions.decide, name="decide"),
    path("selection/", bulk.DecideSelection.as_view(), name="selection"),
    path("<uuid:id>/context/", views.Context.as_view(), name="context"),
]
