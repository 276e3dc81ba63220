"""The cleaning that every text gets, in training and in prediction alike."""

import functools
import html
import re
import unicodedata
from html.entities import html5

from pydantic import Field

from textmill.settings import Settings

# Ends each sentence of a text that the user gave as a list of sentences. `str.split` counts it as
# a space, so code that does not care about sentences needs to know nothing of it.
SENTENCE_END = "\x1e"

# Controls, soft hyphens, direction marks and the like. The joiners U+200C and U+200D are spelling.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064"
    "\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_ODD_SPACE = re.compile("[\t\x1c\x1d\x1f\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_ODD_BREAK = re.compile("[\r\x0b\x0c\x85\u2028]")
_SPACES = re.compile("  +")
_BLANK_LINES = re.compile("\n\n\n+")

_HIDDEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b[^<>]*>(?:(?!<\1).)*?</\1>|<(?:!doctype|\?xml)[^<>]*>",
    re.DOTALL | re.IGNORECASE,
)
# Attributes need a value, so that "a<b and c>d" is no tag.
_TAG = re.compile(r"""</?([A-Za-z][\w:-]*+)(\s++[\w:-]++(?:=|[^<>=]*+=\s*+["'])[^<>]*+|\s*+/?)>""")
_CLOSING_TAG = re.compile(r"</([A-Za-z][\w:-]*+)>")
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z]\w{1,31};)")
_BLOCK_TAG = re.compile("p|div|h[1-6]|[oud]l|table|blockquote|pre|hr|section|article")
_LINE_TAG = re.compile("br|li|tr|d[dt]")
_INLINE_TAG = re.compile(
    "[abiqu]|abbr|big|body|center|cite|code|del|em|font|head|html|img|ins|mark|small|span|strike"
    "|strong|su[bp]|t[dht]|tbody|thead|wbr"
)
_MARKUP_DEPTH = 5  # how often a text may have been escaped over again

_ASCII_PUNCTUATION = bytes(c for c in range(128) if not (chr(c).isalnum() or chr(c).isspace()))
_NOT_LETTERS = re.compile(r"[^\x00-\x7f\w\s]+")
_LETTER = re.compile(r"[^\W_]")
_JOINERS = "\u200c\u200d"


class CleaningRules(Settings):
    markup: bool = Field(True, description="Turn HTML tags into spaces and unescape entities")


def clean_text(text: str, rules: CleaningRules) -> str:
    """Normal Unicode form, no markup, single spaces. Line breaks and `SENTENCE_END` stay.

    Cleaning a clean text changes nothing.
    """
    text = _tidy(text)
    if rules.markup and ("<" in text or "&" in text):
        for _ in range(_MARKUP_DEPTH):
            bare = _without_markup(text)
            if bare == text:
                break
            text = _tidy(bare)
    return text


def one_line(text: str) -> str:
    is_spaced = text.isprintable() and "  " not in text  # only " " is both a space and printable
    return text.strip() if is_spaced else " ".join(text.split())


def plain(text: str) -> str:
    """The text without case or punctuation, on one line. Letters keep their marks."""
    # Deleting bytes is many times faster than any pattern, and is all that most texts need.
    text = text.casefold().encode(errors="ignore").translate(None, _ASCII_PUNCTUATION).decode()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _NOT_LETTERS.sub(_marks_of_a_letter, text))
    return one_line(text)


def has_word(text: str) -> bool:
    return _LETTER.search(text) is not None


def _tidy(text: str) -> str:
    if text.isprintable():
        text = _single_spaced(text)
    else:
        text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\u2029", "\n\n")
        text = _ODD_BREAK.sub("\n", _ODD_SPACE.sub(" ", text))
        text = "\n".join(map(_single_spaced, text.split("\n")))
        text = _BLANK_LINES.sub("\n\n", text).strip("\n")
    return unicodedata.normalize("NFC", text)


def _single_spaced(line: str) -> str:
    return (_SPACES.sub(" ", line) if "  " in line else line).strip(" ")


def _without_markup(text: str) -> str:
    closed = set(_CLOSING_TAG.findall(text))

    def gap(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        if _BLOCK_TAG.fullmatch(name):
            return "\n\n"
        if _LINE_TAG.fullmatch(name):
            return "" if tag[0].startswith("</") and name != "br" else "\n"
        # What is left is a word in angle brackets, as in "press <Enter>".
        return " " if tag[2].strip() or tag[1] in closed or _INLINE_TAG.fullmatch(name) else tag[0]

    return _ENTITY.sub(_unescaped, _TAG.sub(gap, _HIDDEN.sub(" ", text)))


def _unescaped(entity: re.Match[str]) -> str:
    # `html.unescape` alone would also find "&not" in "this&nothing;".
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")


def _marks_of_a_letter(run: re.Match[str]) -> str:
    follows_letter = run.start() > 0 and run.string[run.start() - 1].isalpha()
    return _leading_marks(run[0]) if follows_letter else ""


@functools.lru_cache(maxsize=4096)
def _leading_marks(run: str) -> str:
    for index, character in enumerate(run):
        if not (unicodedata.category(character)[0] == "M" or character in _JOINERS):
            return run[:index]
    return run
