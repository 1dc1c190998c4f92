"""What a reader sees of a report."""

import html
import re


def text_of(page):
    return html.unescape(re.sub("<[^>]*>", "", page))
