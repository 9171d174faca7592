from tests.pages import Visit


def visits(scene):
    return [Visit("overview:index")]
