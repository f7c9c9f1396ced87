import unicodedata


def alike_key(name: str) -> str:
    """What is left of a code or name without its case, spacing and width."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())
