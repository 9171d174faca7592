"""One person, and the ways in which others write her."""

import base64
from urllib.parse import quote

from retention.erasure.preview import preview_erasure
from tests.erasing import approve, describe, run, verified

ID, ADDRESS, PHONE = "cust-48201937", "odile.brandvik@fernpost.example", "+47 912 34 567"
LOCAL, DOMAIN = ADDRESS.split("@")

# Nobody else's, so they need no tick.
CERTAIN = [
    *(ADDRESS, ADDRESS.upper(), f"{LOCAL}+shop@{DOMAIN}", f"{LOCAL}%40{DOMAIN}", f"{LOCAL}%2Bx%2540{DOMAIN}"),
    *(f"{LOCAL}&#64;{DOMAIN}", f"{LOCAL}&commat;{DOMAIN}", f"{LOCAL}\\u0040{DOMAIN}", f"{LOCAL}=40{DOMAIN}"),
    *(f"{LOCAL} [at] fernpost [dot] example", "odile dot brandvik at fernpost dot example"),
    *(f"odile.brand\u200bvik@{DOMAIN}", f"ｏｄｉｌｅ.ｂｒａｎｄｖｉｋ@{DOMAIN}", f"odile.bran=\ndvik@{DOMAIN}"),
    *("".join(f"&#x{ord(each):x};" for each in ADDRESS), "".join(f"%{ord(each):02X}" for each in ADDRESS)),
    *(PHONE, "0047 91234567", "912-34-567", quote(PHONE), "912&nbsp;34&nbsp;567", "٩١٢٣٤٥٦٧"),
]
DOUBTFUL = [
    *("Odile Brandvik", "Brandvik, Odile", "BRANDVIK Odile", "O. Brandvik", "Brandvik, O", "Odile Brandviks"),
    *("Odile M. Brandvik", "Odile Marie Brandvik", "odile_brandvik", "OdileBrandvik", "odilebrandvik"),
    *("Odile%20Brandvik", "Odile+Brandvik", "Odíle Brändvik", "Odile Brandwick", "Одиль Брандвик", "أوديل براندفيك"),
    *("Марина Зотова", "Марины Зотовой", "Зотову Марину", "М. Зотова", "Marina Zotova", "Zotowa Marina", "Zotova"),
    *("Μαρίνα Ζότοβα", "\\u041c\\u0430\\u0440\\u0438\\u043d\\u0430 Zotova", quote("Марина Зотова")),
    *("Odile<br>Brandvik", ID, ID.upper(), base64.b64encode(f"to:{ADDRESS}".encode()).decode()),
]
# What stands before a mention, the mention, and what stands after it.
WRAPPED = [
    *(("email-", ADDRESS, ""), ("reply_", ADDRESS, ""), ("", ADDRESS, ".Please"), ("mailto", ADDRESS, "thanks")),
    *(
        ("reply_", f"{LOCAL}%40{DOMAIN}", ""),
        ("Mrs ", "Brandvik", ""),
        ("Ask ", "Brandvik", ""),
        ("г-же ", "Зотовой", ""),
    ),
    *(("", "Odile Brandvik", "'s"), ("", "Odile Brandvik", "’s"), ("order", ID, "x"), ("ref55", "91234567", "00")),
]
STRANGERS = [
    *("Erik Brandvik", "E. Brandvik", "Odile Hansen", "Brandvik, Erik", "Марина Петрова", "the marina"),
    *(f"erik.brandvik@{DOMAIN}", "+47 912 34 568", "cust-4820193", "a brand new kit", "Mrs Odile Hansen"),
]


def meet(cast):
    describe(cast, ID, name="Odile Brandvik", aliases=["Марина Зотова"], emails=[ADDRESS], phones=[PHONE])


def offered(cast, *ids):
    """The request, and its preview's mentions by id."""
    request = verified(cast, *(ids or [ID]))
    return request, {each.id: each for each in preview_erasure(request.id, actor=cast.operator).mentions}


def erase_ticking_all(cast, *ids):
    request, mentions = offered(cast, *ids)
    request = run(approve(cast, request, list(mentions)))
    assert request.status == "completed"
    return request
