"""Small changes to text that is shown or compared."""


def split_lines(text: str) -> list[str]:
    """Lines as git counts them. str.splitlines would also break at form feeds and U+2028."""
    return text.removesuffix("\n").split("\n")


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters, ending in an ellipsis if anything was left out."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
