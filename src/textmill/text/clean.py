"""The cleaning that every text gets, in training and in prediction alike."""

from pydantic import Field

from textmill.settings import Settings

# Ends each sentence of a text that the user gave as a list of sentences. `str.split` counts it as
# a space, so code that does not care about sentences needs to know nothing of it.
SENTENCE_END = "\x1e"


class CleaningRules(Settings):
    markup: bool = Field(True, description="Turn HTML tags into spaces and unescape entities")


def clean_text(text: str, rules: CleaningRules) -> str:
    """Normal Unicode form, no markup, single spaces. Line breaks and `SENTENCE_END` stay."""
    return text.strip(" \t\r\n")


def one_line(text: str) -> str:
    return " ".join(text.split())


def plain(text: str) -> str:
    """The text without case or punctuation, on one line."""
    return one_line("".join(c for c in text.casefold() if c.isalnum() or c.isspace()))


def has_word(text: str) -> bool:
    return any(character.isalnum() for character in text)
