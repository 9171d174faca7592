from django.urls import path

from memory_admin.dashboard.runs import effect, listing, trace

app_name = "runs"
urlpatterns = [
    path("", listing.RunList.as_view(), name="index"),
    path("effect/", effect.EffectPage.as_view(), name="effect"),
    path("baseline/", effect.SetShare.as_view(), name="baseline"),
    path("<uuid:id>/", trace.RunPage.as_view(), name="detail"),
]
