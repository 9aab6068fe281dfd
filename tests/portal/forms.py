"""Reading a page's forms, and sending them as a browser would."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

from django.test import Client


@dataclass
class Form:
    """One button of a form, with the values that the page gave its fields."""

    client: Client
    page: str
    action: str
    fields: dict = field(default_factory=dict)

    def submit(self, follow=True, **changes):
        headers = {"Referer": f"http://testserver{self.page}", "Accept": "text/html"}
        return self.client.post(self.action, self.fields | changes, follow=follow, headers=headers)


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms = []  # each one's attributes and fields
        self.buttons = []  # each one's attributes, and the form that it stands in
        self.token = None
        self._open = None
        self._select = None
        self._textarea = None

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        if tag == "form":
            self._open = attributes, {}
            self.forms.append(self._open)
        elif tag == "button" and attributes.get("type", "submit") == "submit":
            self.buttons.append((attributes, self._open))
        elif self._open:
            self._read_field(tag, attributes, self._open[1])

    def _read_field(self, tag, attributes, fields):
        name = attributes.get("name")
        if name == "csrfmiddlewaretoken":
            self.token = attributes["value"]
        if tag == "select":
            self._select = name
        elif tag == "option" and self._select and ("selected" in attributes or self._select not in fields):
            fields[self._select] = [attributes.get("value") or ""]
        elif tag == "textarea":
            self._textarea = fields.setdefault(name, [""])
        elif tag == "input" and name and (attributes.get("type") != "checkbox" or "checked" in attributes):
            fields.setdefault(name, []).append(attributes.get("value") or "")

    def handle_data(self, data):
        if self._textarea is not None:
            self._textarea[0] += data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._textarea = None
        if tag == "select":
            self._select = None
        elif tag == "form":
            self._open = None


def forms_on(client, path):
    """Return a `Form` for each button of the page that the browser itself, and no script, would post."""
    response = client.get(path, follow=True)
    assert response.status_code == 200, path
    path = response.redirect_chain[-1][0] if response.redirect_chain else path
    reader = _Reader()
    reader.feed(response.text)
    by_id = {form[0].get("id"): form for form in reader.forms}
    found = []
    for button, around in reader.buttons:
        attributes, fields = (by_id[button["form"]] if "form" in button else around) or ({}, {})
        if attributes.get("method") == "post" and "data-send" not in attributes:
            own = {button["name"]: [button["value"] or ""]} if "value" in button else {}
            action = urljoin(path, button.get("formaction") or attributes.get("action") or "")
            found.append(Form(client, path, action, {"csrfmiddlewaretoken": [reader.token], **fields, **own}))
    return found


def form_on(client, path, action=""):
    """Return the page's first form whose address ends in `action`, or by default is the page's own."""
    return next(form for form in forms_on(client, path) if form.action.endswith(action or path))
