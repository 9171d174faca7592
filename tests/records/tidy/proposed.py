from records.change import change
from records.models import Pair
from records.tidy.pairs import propose
from records.vocabulary import Verdict
from tests.cast import days


def pair_of(cast, older, newer, verdict=Verdict.OUTDATED):
    with change(cast.system) as tx:
        propose(tx, newer, {older: verdict})
    return Pair.objects.get(older=older, newer=newer)


def moved(cast, customer="C-1", old="Lives in Ghent", new="Has moved to Porto", **older):
    first = cast.write(customer, text=old, valid_from=days(-60), **older)
    return pair_of(cast, first, cast.write(customer, text=new, valid_from=days(-5)))
