"""What a migration's operations see, though Django builds fewer models for them."""

import pytest
from django.db import migrations, models
from django.db.migrations.state import ProjectState

KEY = ("id", models.AutoField(primary_key=True))


def apply(state, *operations):
    for operation in operations:
        operation.state_forwards("shop", state)
    return lambda name: state.apps.get_model("shop", name)


def to_shelf():
    return models.ForeignKey("shop.shelf", models.CASCADE)


@pytest.fixture
def state():
    state = ProjectState()
    apply(state, migrations.CreateModel("Shelf", [KEY]), migrations.CreateModel("Box", [KEY, ("shelf", to_shelf())]))
    assert len(state.apps.get_models()) == 2  # as in `migrate`, they are built from the start
    return state


def test_an_addition_builds_only_its_own_model_until_a_migrations_code_runs(state):
    box = state.apps.get_model("shop", "box")
    model = apply(
        state,
        migrations.AddField("shelf", "height", models.IntegerField()),
        migrations.AddIndex("shelf", models.Index(fields=["height"], name="by_height")),
        migrations.AddConstraint("shelf", models.UniqueConstraint(fields=["height"], name="one_height")),
        migrations.CreateModel("Jar", [KEY, ("shelf", to_shelf())]),
    )
    shelf = model("shelf")._meta
    assert model("box") is box
    assert [each.name for each in (*shelf.indexes, *shelf.constraints)] == ["by_height", "one_height"]
    assert {field.name for field in shelf.get_fields()} == {"id", "height", "box", "jar"}

    state.clear_delayed_apps_cache()  # as RunPython does
    assert model("box").shelf.field.related_model is model("shelf")


def test_an_heir_gets_an_added_field(state):
    heir = migrations.CreateModel("Ledge", [], {"proxy": True}, bases=("shop.shelf",))
    model = apply(state, heir, migrations.AddField("shelf", "height", models.IntegerField()))
    assert model("ledge")._meta.get_field("height")


def test_a_link_follows_an_added_key(state):
    code = models.CharField(primary_key=True)
    model = apply(state, migrations.RemoveField("shelf", "id"), migrations.AddField("shelf", "code", code))
    assert model("box").shelf.field.target_field.name == "code"


@pytest.mark.filterwarnings("error")  # Django warns of a model that is built twice
def test_the_table_in_between_is_built_with_its_owner(state):
    spares = migrations.AddField("box", "spares", models.ManyToManyField("shop.shelf", related_name="spare_for"))
    model = apply(state, spares, migrations.AddField("box", "weight", models.IntegerField()))
    assert model("box_spares").box.field.related_model is model("box")
