from django.db import models


class SecretCheck(models.Model):
    """A hash of one of the installation's secrets, by which a start with another one is noticed."""

    name = models.CharField(max_length=30, primary_key=True)
    digest = models.CharField(max_length=64)
