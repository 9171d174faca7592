"""Reading a page as a person would."""

import html
import re

from django.contrib.messages import get_messages
from django.utils.html import strip_tags


def words(response):
    """The text of the page's main part, on one line."""
    assert response.status_code == 200
    page = response.content.decode()
    main = page.partition("<main")[2].partition(">")[2].partition("</main>")[0] or page
    spaced = re.sub(r"</(div|td|dt|dd|h\d|li)>", r" \g<0>", main)
    return " ".join(html.unescape(strip_tags(spaced)).split())


def hidden_field(response, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', response.content.decode())[1])


def told(response):
    return " ".join(map(str, get_messages(response.wsgi_request)))
