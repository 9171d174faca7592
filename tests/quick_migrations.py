"""Makes an empty database several times faster, with the same statements.

After each operation, Django builds the class of every related model again. All of ours are related, through the
workspace. An operation that only adds something changes nothing for the other models, so they are left as they are.
This reaches into Django's private parts, so the product does without it, and so do the tests of upgrades.
"""

from functools import cache, partial, wraps

from django.db.migrations.state import ProjectState

ADDITIONS = ("add_model", "add_field", "add_index", "add_constraint")


@cache
def rebuild_only_what_changes():
    for name in ADDITIONS:
        setattr(ProjectState, name, _narrowed(getattr(ProjectState, name)))


def _narrowed(add):
    @wraps(add)
    def narrowed(state, *arguments, **options):
        state._find_reload_model = partial(_to_rebuild, state)
        try:
            add(state, *arguments, **options)
        finally:
            del state._find_reload_model

    return narrowed


def _to_rebuild(state, app, name, delay):
    fields = state.models[app, name].fields.values()
    has_heirs = any(isinstance(base, str) for model in state.models.values() for base in model.bases)
    # These do show in other models: a table in between, an inherited field, a new key to point at.
    if has_heirs or any(field.many_to_many for field in fields) or _has_new_key(state, app, name):
        return ProjectState._find_reload_model(state, app, name, delay)
    state.is_delayed = True  # so Django builds them all before a migration's own code runs
    return {(app, name)}


def _has_new_key(state, app, name):
    before = state.apps.all_models[app].get(name)
    keys = [key for key, field in state.models[app, name].fields.items() if field.primary_key]
    return bool(before) and keys != [before._meta.pk.name]
