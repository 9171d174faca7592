"""Northwind, an invented shop whose last four months are played through the real actions."""
