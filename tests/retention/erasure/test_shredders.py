from django.apps import apps

from retention.erasure.shredders import NO_CUSTOMER_DATA, SHREDDERS

# Sign-in, the team and the schedule.
OTHER_APPS = {"account", "accounts", "auth", "contenttypes", "django_celery_beat", "mfa", "sessions", "socialaccount"}


def test_each_model_has_a_shredder_or_a_reason_to_need_none():
    shredded = {model._meta.label for shredder in SHREDDERS for model in shredder.models}
    models = {model._meta.label for model in apps.get_models() if model._meta.app_label not in OTHER_APPS}
    assert models - shredded == set(NO_CUSTOMER_DATA)


def test_no_model_that_refers_to_a_customer_or_a_record_is_excused():
    shredded = {model for shredder in SHREDDERS for model in shredder.models}
    referring = {
        model._meta.label
        for model in set(apps.get_models()) - shredded
        for field in model._meta.concrete_fields
        if "customer" in field.column or field.column in ("record_id", "record_ids")
    }
    assert referring == {"records.AuditEvent"}  # internal ids only, which the hash chain must keep
