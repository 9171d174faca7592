"""Quarantine routes."""

urlpatterns: list = []
