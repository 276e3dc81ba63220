"""The few figures that describe a data set: defaults follow from them, and so do drift checks."""

from pydantic import BaseModel


class SideProfile(BaseModel):
    """One column. In a script without spaces, each character counts as a word."""

    mean_words: float
    p99_words: float
    mean_characters: float
    script: str  # of most letters, as Unicode names it: Latin, Cyrillic, Han


class Profile(BaseModel):
    rows: int
    source: SideProfile
    target: SideProfile | None  # plain text has none
