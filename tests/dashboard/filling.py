"""Filling in and sending a page's forms, as a browser would."""

from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from urllib.parse import urljoin

from django.core.files.uploadedfile import SimpleUploadedFile

A_FILE = b"customer,text,name\nC-1,Prefers mornings,Ann Lee\n"


@dataclass
class Control:
    kind: str
    is_required: bool = False
    values: list = field(default_factory=list)
    options: list = field(default_factory=list)

    def varied(self, step):
        """Other values that a person could give it."""
        now = self.values[0] if self.values else ""
        if self.options:
            return [self.options[((self.options.index(now) if self.values else -1) + step) % len(self.options)]]
        if self.kind == "number":
            return [str(int(now or 0) + step)]
        return [{"email": f"typed-{step}@example.com", "time": f"0{step}:15"}.get(self.kind, f"{now}typed{step}")]


@dataclass
class Form:
    """One form, with one of its buttons pressed."""

    action: str
    controls: dict
    button: dict

    @property
    def shown(self):
        return {name: each.values for name, each in self.controls.items() if each.kind != "hidden"}

    def typed(self, values):
        changed = {
            name: replace(self.controls[name], values=value if isinstance(value, list) else [str(value)])
            for name, value in values.items()
            if name in self.shown
        }
        return replace(self, controls=self.controls | changed)

    def filled(self):
        """With something in each required field that is empty."""
        empty = {name: each for name, each in self.controls.items() if each.is_required and not any(each.values)}
        return self.typed({name: each.varied(1) for name, each in empty.items()})

    def send(self, browser, **options):
        data = {
            name: SimpleUploadedFile("notes.csv", A_FILE) if each.kind == "file" else each.values
            for name, each in self.controls.items()
        }
        return browser.post(self.action, data | self.button, **options)


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.controls, self.buttons = {}, {}, []
        self.open_form = self.open_control = None

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        owner, kind = given.get("form", self.open_form), given.get("type", tag)
        if tag == "form":
            self.open_form = given.get("id", len(self.forms))
            self.forms[self.open_form] = given
        elif tag == "option" and self.open_control:
            self.open_control.options.append(given["value"])
            if "selected" in given or not self.open_control.values:
                self.open_control.values = [given["value"]]
        elif tag == "button" and given.get("type") != "button":
            self.buttons.append((owner, given))
        elif tag in ("input", "select", "textarea") and "name" in given and "disabled" not in given:
            control = self.controls.setdefault(owner, {}).setdefault(given["name"], Control(kind))
            control.is_required = "required" in given or kind == "radio"
            value = given.get("value", "on" if kind == "checkbox" else "")
            if kind in ("checkbox", "radio"):
                control.options.append(value)
                control.values += [value] * ("checked" in given)
            elif tag == "input":
                control.values.append(value)
            else:
                self.open_control = control

    def handle_data(self, text):
        if self.open_control and self.open_control.kind == "textarea":
            self.open_control.values = [text.removeprefix("\n")]

    def handle_endtag(self, tag):
        if tag == "form":
            self.open_form = None
        elif tag in ("select", "textarea"):
            self.open_control = None


def forms_on(page):
    """Each way to send a POST from the page."""
    reader, address = _Reader(), page.wsgi_request.get_full_path()
    reader.feed(page.text if page.status_code == 200 and "html" in page["Content-Type"] and not page.streaming else "")
    return [
        Form(
            urljoin(address, button.get("formaction", form.get("action", ""))),
            reader.controls.get(owner, {}),
            {button["name"]: button.get("value", "")} if "name" in button else {},
        )
        for owner, button in reader.buttons
        if (form := reader.forms.get(owner, {})).get("method") == "post"
    ]


def form_on(page, button=None):
    """The first form that goes to the page's own address, with its first button or the one of that name."""
    own = [form for form in forms_on(page) if form.action.partition("?")[0] == page.wsgi_request.path]
    return next(form for form in own if button is None or button in form.button)
