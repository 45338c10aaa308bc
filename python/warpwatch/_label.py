"""Names for the values of params and the keys of catalogs."""


def label(value: object) -> str:
    """A param's value as the text that names it in results, which is the same in every process."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(map(label, value))) + "}"
    text = str(getattr(value, "__name__", value))
    if " at 0x" in text or text == "<lambda>":
        raise ValueError(f"{text} has no lasting name; give the values as a dict, by their names")
    return text.encode(errors="backslashreplace").decode()
