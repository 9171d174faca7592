from django.urls import path

from memory_admin.dashboard.review import bulk, decisions, views
from memory_admin.dashboard.review.queues import CANDIDATES, STALE

app_name = "review"
urlpatterns = [
    path("", views.QueuePage.as_view(queue=CANDIDATES), name="index"),
    path("all/", bulk.DecideAll.as_view(queue=CANDIDATES), name="index_all"),
    path("stale/", views.QueuePage.as_view(queue=STALE), name="stale"),
    path("stale/all/", bulk.DecideAll.as_view(queue=STALE), name="stale_all"),
    path("decide/", decisions.decide, name="decide"),
    path("selection/", bulk.DecideSelection.as_view(), name="selection"),
    path("<uuid:id>/context/", views.Context.as_view(), name="context"),
]
