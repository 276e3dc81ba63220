"""The error that users are meant to see."""

import difflib
import re
from collections.abc import Iterable


class UserError(Exception):
    """A mistake that the user can mend. The message says where it is and what to do."""


def without_credentials(text: object) -> str:
    """The text with the user and password of each address hidden."""
    hidden = re.sub(r"://\S*@", "://***@", str(text))
    return re.sub(r"(?i)([?&](?:\w*password|pwd|\w*token|odbc_connect)=)[^&\s]+", r"\1***", hidden)


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to `wrong`, or else all of them."""
    choices = {choice.casefold(): choice for choice in valid}
    if nearest := difflib.get_close_matches(wrong.casefold(), choices, n=1, cutoff=0.5):
        return f"Did you mean {choices[nearest[0]]!r}?"
    return f"Choose from: {', '.join(choices.values())}." if choices else "There are none here."
