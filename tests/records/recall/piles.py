"""Twelve wordings of one preference, three other notes on its subject, and queries. The sentences are model-written."""

from typing import NamedTuple


class Pile(NamedTuple):
    queries: list[str]
    wordings: list[str]
    others: list[str]


def pile(*parts):
    return Pile(*([each.strip() for each in part.split("|")] for part in parts))


PILES = {
    "delivery": pile(
        "delivery | How does the customer prefer delivery? | delivery preferences",
        """Prefers courier delivery | The customer prefers delivery by courier | Likes parcels delivered by courier
        | Wants delivery by courier | Courier delivery is preferred | Prefers to get deliveries by courier
        | Would like courier delivery for orders | Always chooses courier delivery | Prefers a courier for delivery
        | Delivery by courier is what they prefer | Asked for courier delivery | Said that courier delivery is best""",
        """No deliveries on Mondays | The last delivery was left in the rain
        | The courier should ring twice before a delivery""",
    ),
    "contact": pile(
        "contact | how to contact the customer | preferred contact method",
        """Prefers to be contacted by email | Prefers email contact | Wants to be contacted via email
        | Email is the preferred contact method | Likes being contacted by e-mail | Contact by email is preferred
        | Asked us to contact them by email | Would rather be contacted through email | Best contacted by email
        | The customer's preferred way of contact is email | Favours email for contact | Please contact via email""",
        """Do not contact before 10 in the morning | Emergency contact is her sister Anna
        | Contacted support twice about a refund""",
    ),
    "seat": pile(
        "seat | Which seat do they like on a flight?",
        """Prefers an aisle seat | Likes aisle seats best | Always books an aisle seat on flights
        | Wants a seat on the aisle | Aisle seat preferred when flying | Asks for the aisle seat on every flight
        | Enjoys having an aisle seat | Has a preference for aisle seats | Usually picks a seat by the aisle
        | Would like an aisle seat if possible | Is happiest in an aisle seat | Requested aisle seating""",
        "Needs a seat with extra legroom | Travels with a child seat | Complained that the seat did not recline",
    ),
    "russian": pile(
        "доставка | Какую доставку предпочитает клиент?",
        """Предпочитает доставку курьером | Покупатель предпочитает курьерскую доставку | Хочет доставку курьером
        | Любит курьерскую доставку | Просит доставку курьером | Доставка курьером предпочтительна
        | Выбирает курьерскую доставку | Всегда заказывает доставку курьером | Ему удобнее доставка курьером
        | Клиент хочет курьерскую доставку | Курьерская доставка нравится больше | Нужна доставка через курьера""",
        "Доставка по понедельникам невозможна | Прошлая доставка опоздала на два дня | Для доставки нужен код ворот",
    ),
    "chinese": pile(
        "送货",
        """喜欢快递送货 | 客户喜欢快递送货 | 希望用快递送货 | 想要快递送货 | 更喜欢用快递送货 | 总是选择快递送货
        | 要求快递送货 | 快递送货最好 | 偏好快递送货 | 请用快递送货 | 他喜欢快递送货 | 首选快递送货""",
        "星期一不能送货 | 上次送货迟到了两天 | 送货时需要大门密码",
    ),
}
