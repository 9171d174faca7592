from django.urls import path

from memory_admin.portal import views

app_name = "portal"
urlpatterns = [
    path("<str:secret>/", views.Home.as_view(), name="home"),
    path("<str:secret>/download/", views.Download.as_view(), name="download"),
    path("<str:secret>/erase/", views.Erase.as_view(), name="erase"),
    path("<str:secret>/purposes/<uuid:id>/", views.Answer.as_view(), name="answer"),
    path("<str:secret>/records/<uuid:id>/forget/", views.Forget.as_view(), name="forget"),
    path("<str:secret>/records/<uuid:id>/correct/", views.Correct.as_view(), name="correct"),
]
