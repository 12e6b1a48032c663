"""A page as a reader gets it."""

from html.parser import HTMLParser


class Page(HTMLParser):
    """The words of each section, the labels of the plots, and every tag."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.labels, self._words, self._section = [], [], {}, "header"
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._section = dict(attributes)["id"] if tag == "section" else self._section

    def handle_data(self, data):
        self._words[self._section] = self._words.get(self._section, "") + " " + data
        if self.lasttag == "text" and data.strip():
            self.labels.append(data)

    def __getitem__(self, section):
        return " ".join(self._words.get(section, "").split())
