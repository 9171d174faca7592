"""Invented customers. Their addresses use reserved domains, and their numbers ranges that are kept for fiction."""

from dataclasses import dataclass
from itertools import product
from random import Random

from anyascii import anyascii


@dataclass(frozen=True)
class Language:
    code: str
    given_names: str
    family_names: str
    remarks: tuple[str, ...]
    wishes: tuple[str, ...]
    home: str
    towns: str
    full_name: str = "{given} {family}"


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    email: str
    phone: str
    language: Language


LANGUAGES = (
    Language(
        "en",
        "Ava Oliver Priya Tomasz Amara Liam Hannah Mateo Grace Noah",
        "Okafor Whitfield Nair Kowalski Bennett Osei Lindqvist Moreau Callahan Tanaka",
        (
            "The last parcel arrived with a crushed corner",
            "Asked whether the oak shelf comes in 80 cm",
            "Returned the blue kettle because the lid rattled",
            "The doorbell is broken, so the driver knocked",
            "Bought the espresso grinder as a birthday present",
            "Could not find the invoice for the desk lamp",
            "Was pleased that the replacement came in two days",
        ),
        ("Prefers paper packaging, no plastic filler", "No calls before ten, works night shifts"),
        "Lives in {}",
        "Leeds Bristol Cardiff Dundee Norwich",
    ),
    Language(
        "de",
        "Jürgen Anneliese Sören Maike",
        "Müller Weiß Köhler Brandt Schäfer",
        ("Das Paket lag beim Nachbarn im Erdgeschoss", "Fragte nach Ersatzteilen für die Kaffeemühle"),
        ("Möchte Rechnungen nur per E-Mail",),
        "Wohnt in {}",
        "Köln Lübeck Göttingen",
    ),
    Language(
        "es",
        "José Inés Ramón Lucía",
        "Muñoz Álvarez Peña Ibáñez Castaño",
        ("El pedido llegó un día antes de lo previsto", "Preguntó si la lámpara es regulable"),
        ("Prefiere las entregas por la tarde",),
        "Vive en {}",
        "Málaga Córdoba León",
    ),
    Language(
        "ru",
        "Фаррух Дмитрий Рустам Алексей",
        "Каримов Соколов Назаров Орлов Рахимов",
        ("Посылка пришла без гарантийного талона", "Спрашивал, есть ли чайник другого цвета"),
        ("Просит звонить за час до доставки",),
        "Живёт в городе {}",
        "Худжанд Хуҷанд Душанбе Алматы",
    ),
    Language(
        "ar",
        "ليلى عمر نورة يوسف",
        "الحربي القحطاني حداد منصور الزهراني",
        ("وصل الطلب متأخرًا يومين", "استفسار عن ضمان مطحنة القهوة"),
        ("يفضل التوصيل بعد صلاة العصر",),
        "السكن في {}",
        "الرياض جدة الدمام",
    ),
    Language(
        "fa",
        "مریم آرش نسرین",
        "احمدی کریمی رضایی",
        ("بسته سالم رسید اما جعبه خیس بود", "پرسید چراغ مطالعه کی موجود می\u200cشود"),
        ("ترجیح می\u200cدهد بسته را به نگهبان بدهید",),
        "ساکن {}",
        "شیراز تبریز",
    ),
    Language(
        "zh",
        "伟 秀英 静 磊",
        "王 李 张 陈 刘",
        ("上次的快递放在了小区门卫处", "询问台灯是否可以调节亮度"),
        ("请用快递送到家门口",),
        "住在{}",
        "成都 杭州 西安",
        full_name="{family}{given}",
    ),
    Language(
        "hi",
        "अनन्या राहुल कविता",
        "शर्मा वर्मा जोशी",
        ("पिछला पार्सल समय पर पहुँचा", "केतली की वारंटी के बारे में पूछा"),
        ("डिलीवरी शाम छह बजे के बाद पसंद है",),
        "निवास: {}",
        "जयपुर पुणे",
    ),
)
ENGLISH = LANGUAGES[0]


def crowd(random: Random) -> list[Person]:
    names = [
        (language.full_name.format(given=given, family=family), language)
        for language in LANGUAGES
        for given, family in product(language.given_names.split(), language.family_names.split())
    ]
    random.shuffle(names)
    names[:2] = [("Ava Nguyen", ENGLISH)] * 2  # names never identify
    return [
        Person(f"C-{1000 + 6 * number}", name, _email(name, number), f"+44 7700 900{number:03}", language)
        for number, (name, language) in enumerate(names[:200])
    ]


def _email(name: str, number: int) -> str:
    return (
        ".".join("".join(filter(str.isalpha, part)) for part in anyascii(name).lower().split())
        + f"{number}@example.com"
    )
